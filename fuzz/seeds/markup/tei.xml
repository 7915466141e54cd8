<?xml version="1.0"?>
<TEI><teiHeader>x</teiHeader><p>Ot<lb break="no"/>ters <!-- a --><![CDATA[eat]]> &eacute;els<script>b</script></p></TEI>
