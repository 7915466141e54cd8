//! Converts the lemma and tag columns of annotated corpora to lemmas and universal tags.

use std::sync::LazyLock;

use foldhash::HashMap;
use polysem_io::internal::{UNIVERSAL_TAGS, find_tag_index};

/// A universal tag, and the tags of another tagset that map to it, separated by spaces.
type TagTable = &'static [(&'static str, &'static str)];

/// The Penn Treebank, with the variants of TreeTagger and Sketch Engine.
const PENN_TAGS: TagTable = &[
    ("NOUN", "NN NNS NNZ NNSZ"),
    ("PROPN", "NNP NNPS NP NPS NPZ NPSZ"),
    ("VERB", "VB VBD VBG VBN VBP VBZ VH VHD VHG VHN VHP VHZ VV VVD VVG VVN VVP VVZ"),
    ("AUX", "MD"),
    ("ADJ", "JJ JJR JJS"),
    ("ADV", "RB RBR RBS WRB"),
    ("ADP", "IN RP"),
    ("CCONJ", "CC"),
    ("DET", "DT PDT WDT"),
    ("INTJ", "UH"),
    ("NUM", "CD CDZ"),
    ("PART", "POS TO"),
    ("PRON", "EX PP PPZ WP WPZ"),
    ("PUNCT", "SENT HYPH NFP"),
    ("X", "FW LS ADD AFX GW XX"),
];

/// CLAWS 5 and 7, without their final digits.
const CLAWS_TAGS: TagTable = &[
    ("NOUN", "ND NNA NNB NNL NNO NNT NNU"),
    ("PROPN", "NPD NPM"),
    ("VERB", "VBB VBDR VBDZ VBI VBM VBR VD VDB VDD VDG VDI VDN VDZ VHB VHI VVB VVGK VVI VVNK"),
    ("AUX", "VM VMK"),
    ("ADJ", "AJ AJC AJS JJT JK ORD"),
    ("ADV", "AV AVQ RA REX RG RGQ RGQV RGR RGT RL RPK RR RRQ RRQV RRR RRT RT"),
    ("ADP", "AVP IF II IO IW"),
    ("CCONJ", "CCB CJC"),
    ("SCONJ", "BCL CJS CJT CS CSA CSN CST CSW"),
    ("DET", "AT DA DAR DAT DB DD DDQ DDQGE DDQV DTQ"),
    ("INTJ", "ITJ"),
    ("NUM", "CRD MC MCGE MCMC MF"),
    ("PART", "GE"),
    ("PRON", "APPGE DPS PN PNI PNP PNQ PNQO PNQS PNQV PNX PPGE PPH PPHO PPHS PPIO PPIS PPX PPY"),
    ("PUNCT", "PUL PUN PUQ PUR"),
    ("X", "FO FU UNC ZZ"),
];

/// The Stuttgart-Tübingen tagset of German.
const STTS_TAGS: TagTable = &[
    ("PROPN", "NE"),
    ("VERB", "VVFIN VVIMP VVINF VVIZU VVPP"),
    ("AUX", "VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP"),
    ("ADJ", "ADJA ADJD"),
    ("ADV", "PAV PROAV PROP PWAV"),
    ("ADP", "APPO APPR APPRART APZR PTKVZ"),
    ("CCONJ", "KON KOKOM"),
    ("SCONJ", "KOUI KOUS"),
    ("DET", "ART PDAT PIAT PIDAT PPOSAT PRELAT PWAT"),
    ("NUM", "CARD"),
    ("PART", "PTKA PTKANT PTKNEG PTKZU"),
    ("PRON", "PDS PIS PPER PPOSS PRELS PWS"),
    ("X", "FM TRUNC XY"),
];

/// TreeTagger's French and Italian, and version 1 of Universal Dependencies.
const OTHER_TAGS: TagTable = &[
    ("NOUN", "NOM"),
    ("PROPN", "NAM NPR"),
    ("VERB", "VER"),
    ("ADP", "PRE"),
    ("CCONJ", "CON CONJ"),
    ("INTJ", "INT"),
    ("PRON", "PRO"),
    ("X", "ABR"),
];

/// The prefixes of the tags of IPADIC, UniDic and JUMAN, whose levels are joined by hyphens. The
/// first match applies.
const JAPANESE_TAGS: TagTable = &[
    ("PROPN", "名詞-固有名詞 名詞-人名 名詞-地名 名詞-組織名"),
    ("PRON", "名詞-代名詞 代名詞 指示詞"),
    ("NUM", "名詞-数"),
    ("AUX", "助動詞 判定詞 動詞-接尾 動詞-非自立- 形状詞-助動詞語幹 接尾辞-動詞性"),
    ("ADJ", "形容詞 形状詞 名詞-形容動詞語幹 名詞-ナイ形容詞語幹"),
    ("NOUN", "名詞 接頭 接尾辞"),
    ("VERB", "動詞"),
    ("ADV", "副詞"),
    ("SCONJ", "助詞-接続助詞 助詞-準体助詞"),
    ("PART", "助詞-終助詞"),
    ("ADP", "助詞"),
    ("CCONJ", "接続詞"),
    ("DET", "連体詞"),
    ("INTJ", "感動詞 フィラー"),
    ("SYM", "記号 補助記号 特殊 空白"),
    ("X", "その他 未知語 未定義語"),
];

/// The suffixes of Sketch Engine's lempos that identify a universal tag.
const LEMPOS_SUFFIXES: [(&str, &str); 8] = [
    ("-n", "NOUN"),
    ("-v", "VERB"),
    ("-j", "ADJ"),
    ("-a", "ADV"),
    ("-c", "CCONJ"),
    ("-d", "PRON"),
    ("-i", "ADP"),
    ("-m", "NUM"),
];

/// Penn's `PRP` is one of these pronouns. That of CLAWS 5 and of French is a preposition.
const ENGLISH_PRONOUNS: &str = "i me my mine you your yours he him his she her hers it its we us \
    our ours they them their theirs one thou thee thy ye 's 'em em u ya";

/// Returns the lemma of a token, which is `form` if the corpus has none, and its universal tag if
/// `tag` or a lempos such as `otter-n` gives one.
pub fn parse_annotation<'a>(
    form: &'a str,
    lemma: &'a str,
    tag: &str,
) -> (&'a str, Option<&'static str>) {
    let (lemma, suffix) = split_lempos(form, lemma);
    let lempos_tag = LEMPOS_SUFFIXES.iter().find(|row| row.0 == suffix).map(|row| row.1);
    let lemma = if is_placeholder(lemma) { form } else { lemma };
    (lemma, convert_tag(tag, form).or(lempos_tag))
}

/// Splits off a final hyphen and letter, unless `form` has them too, as `vitamin-c` does.
fn split_lempos<'a>(form: &str, lemma: &'a str) -> (&'a str, &'a str) {
    match lemma.as_bytes() {
        [_, .., b'-', b'a'..=b'z'] => {
            let (stem, suffix) = lemma.split_at(lemma.len() - 2);
            let form = form.to_lowercase();
            if form.starts_with(&lemma.to_lowercase()) { (lemma, "") } else { (stem, suffix) }
        }
        _ => (lemma, ""),
    }
}

/// Returns whether `lemma` is a tagger's substitute for one, such as `<unknown>` or `@card@`.
fn is_placeholder(lemma: &str) -> bool {
    let is_enclosed =
        matches!(lemma.as_bytes(), [b'<', _, .., b'>'] | [b'@', _, .., b'@'] | [b'[', _, .., b']']);
    is_enclosed || matches!(lemma, "" | "_" | "-PRON-")
}

/// Returns the universal tag for the `tag` of `form`.
pub fn convert_tag(tag: &str, form: &str) -> Option<&'static str> {
    static TAGS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let rows = [PENN_TAGS, CLAWS_TAGS, STTS_TAGS, OTHER_TAGS].into_iter().flatten();
        rows.flat_map(|&(universal, tags)| tags.split(' ').map(move |tag| (tag, universal)))
            .collect()
    });
    if !tag.is_ascii() {
        // The final hyphen distinguishes IPADIC's 動詞-非自立 from UniDic's 動詞-非自立可能.
        let tag = format!("{tag}-");
        let mut rows = JAPANESE_TAGS.iter();
        return rows
            .find(|row| row.1.split(' ').any(|prefix| tag.starts_with(prefix)))
            .map(|row| row.0);
    }
    // Features and alternatives follow the category, as in `VER:pres`, `NN1-VVB` and `PRP$`.
    let category = tag.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    match category.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "PRP" if is_english_pronoun(form) => Some("PRON"),
        "PRF" if !form.eq_ignore_ascii_case("of") => Some("PRON"),
        "PRP" | "PRF" => Some("ADP"),
        category => find_tag_index(category)
            .map(|index| UNIVERSAL_TAGS[index])
            .or_else(|| TAGS.get(category).copied()),
    }
}

fn is_english_pronoun(form: &str) -> bool {
    let form = form.to_lowercase();
    form.contains("sel") && form != "selon" || ENGLISH_PRONOUNS.split(' ').any(|word| word == form)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_annotation_converts_each_tagset() {
        for (token, expected) in [
            ("ran run VERB", "run VERB"),
            ("ran run VBD", "run VERB"),
            ("Otters otter-n NNS", "otter NOUN"),
            ("vidry vidra-n k1gFnP", "vidra NOUN"),
            ("vitamin-C vitamin-c NN", "vitamin-c NOUN"),
            ("vitamin-c vitamin-c-n _", "vitamin-c NOUN"),
            ("Zork <unknown> NP", "Zork PROPN"),
            ("runs run NN2-VVZ", "run NOUN"),
            ("Her she PRP$", "she PRON"),
            ("with with PRP", "with ADP"),
            ("of of PRF", "of ADP"),
            ("sich sich PRF", "sich PRON"),
            ("lief laufen VVFIN", "laufen VERB"),
            ("court courir VER:pres", "courir VERB"),
            ("い いる 動詞-非自立", "いる AUX"),
            ("見 見る 動詞-非自立可能", "見る VERB"),
            ("corre correr VMIP3S0", "correr unknown"),
        ] {
            let fields = Vec::from_iter(token.split(' '));
            let (lemma, tag) = parse_annotation(fields[0], fields[1], fields[2]);
            assert_eq!(format!("{lemma} {}", tag.unwrap_or("unknown")), expected);
        }
    }
}
