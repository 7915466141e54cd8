//! Vertical files, markup and Aozora Bunko, checked against the same text in a plain file.

use fastrand::Rng;
use polysem_corpus::internal::{RunningTextReader, open_corpus_file, peek_sample};
use polysem_corpus::{
    Boundary, CorpusFormat, CountOptions, Model, Progress, Result, Source, count,
};

/// Documents of paragraphs of sentences of words.
type Corpus = Vec<Vec<Vec<Vec<&'static str>>>>;

/// The strings that surround each level of a [`Corpus`] in one format.
struct Template {
    file: &'static str,
    document: [&'static str; 2],
    paragraph: [&'static str; 2],
    sentence: [&'static str; 2],
    word: [&'static str; 2],
}

const PLAIN: Template = Template {
    file: "plain.txt",
    document: ["", ""],
    paragraph: ["", "\n"],
    sentence: ["", "?\n"],
    word: ["", " "],
};
const TEMPLATES: [Template; 3] = [
    Template {
        file: "corpus.vert",
        document: ["<doc id=\"1\">\n", "</doc>\n"],
        paragraph: ["<p>\n", "</p>\n"],
        sentence: ["<s>\n", "<g/>\n?\tSENT\t?\n</s>\n"],
        word: ["", "\tNN\t<unknown>\n<name>\n</name>\n"],
    },
    Template {
        file: "corpus.xml",
        document: ["<TEI><teiHeader>\n<p>header words</p></teiHeader><text>\n", "</text></TEI>"],
        paragraph: ["<p\n>", "</p><!-- <p>a\ncomment</p> -->"],
        sentence: ["<s>", "<pc>?</pc></s>\n"],
        word: ["<w lemma=\"a > b\">", "</w><note>a <note>b</note> c</note>"],
    },
    Template {
        file: "corpus.html",
        document: ["<html><title>a b</title><script>if (a<b) c('</p>')</script>", "</html>\n"],
        paragraph: ["<p>", ""],
        sentence: ["", "&#63;<br>"],
        word: ["<b class=x></b><i>", "</i>\n"],
    },
];

fn generate_corpus(rng: &mut Rng) -> Corpus {
    // Long words make the running text span several blocks with few tokens.
    const WORDS: [&str; 5] = [
        "Eel",
        "Café",
        "Выдра",
        "Donaudampfschifffahrtsgesellschaftskapitän",
        "Pneumonoultramicroscopicsilicovolcanoconiosis",
    ];
    let mut corpus = vec![vec![Vec::new(); 200]; 4];
    for paragraph in corpus.iter_mut().flatten() {
        for _ in 0..rng.usize(1..8) {
            paragraph.push((0..rng.usize(1..9)).map(|_| rng.choice(WORDS).unwrap()).collect());
        }
    }
    corpus
}

fn render_corpus(corpus: &[Vec<Vec<Vec<&str>>>], template: &Template) -> Source {
    let mut text = String::new();
    for document in corpus {
        text += template.document[0];
        for paragraph in document {
            text += template.paragraph[0];
            for sentence in paragraph {
                text += template.sentence[0];
                for word in sentence {
                    text.extend([template.word[0], word, template.word[1]]);
                }
                text += template.sentence[1];
            }
            text += template.paragraph[1];
        }
        text += template.document[1];
    }
    Source::memory(template.file, text)
}

fn count_sources(sources: &[Source], stop_at: Boundary) -> Model {
    let mut options = CountOptions::default();
    options.rules.stop_at = vec![stop_at];
    count(sources, &options, &Progress::default()).unwrap()
}

fn collect_counts(model: &Model) -> Vec<f64> {
    let mut counts = Vec::new();
    for word in model.words().iter() {
        for context in model.words().iter() {
            counts.push(model.counts().unwrap().get(word, context).unwrap());
        }
    }
    counts
}

/// Returns the line number and the text of each occurrence of `word`.
fn locate_word(model: &Model, word: &str) -> Vec<(u64, String)> {
    let index = model.occurrence_index().unwrap().unwrap();
    let positions = index.tokens().unwrap().find_positions(model.lookup_word(word).unwrap());
    let occurrences =
        positions.into_iter().map(|position| index.locate(position).unwrap().unwrap());
    occurrences.map(|occurrence| (occurrence.line, occurrence.text)).collect()
}

fn extract_text(contents: impl AsRef<[u8]>) -> Result<String> {
    let source = Source::memory("file", contents.as_ref().to_vec());
    let mut reader = open_corpus_file(&source, None, &Progress::default())?;
    let format = CorpusFormat::detect(&source, peek_sample(&mut reader)?);
    assert_ne!(format, CorpusFormat::Text, "{}", String::from_utf8_lossy(contents.as_ref()));
    let reader = RunningTextReader::new(&source, reader, format, None, Boundary::Line)?;
    let mut text = String::new();
    reader.for_each_block(
        1,
        |text| text.rfind(' '),
        |block| {
            text += block;
            Ok(())
        },
    )?;
    Ok(text)
}

#[test]
fn count_equals_that_of_plain_text_at_each_boundary() {
    let corpus = generate_corpus(&mut Rng::with_seed(1));
    let plain_files =
        Vec::from_iter(corpus.chunks(1).map(|document| render_corpus(document, &PLAIN)));
    for stop_at in [Boundary::Line, Boundary::Sentence, Boundary::Paragraph, Boundary::Document] {
        let expected = count_sources(&plain_files, stop_at);
        for template in &TEMPLATES {
            let model = count_sources(&[render_corpus(&corpus, template)], stop_at);
            assert!(model.words().iter().eq(expected.words().iter()), "{}", template.file);
            assert_eq!(
                collect_counts(&model),
                collect_counts(&expected),
                "{} {stop_at}",
                template.file
            );
            model.occurrence_index().unwrap().unwrap().verify().unwrap();
        }
    }
}

#[test]
fn index_has_running_text_with_source_lines() {
    // The filler takes the last sentence into a later block.
    let filler = "Pneumonoultramicroscopicsilicovolcanoconiosis".repeat(20);
    for (prefix, separator, suffix, expected_line) in [
        ("<TEI>\n<p\nn='1'>", "</p>\n<p>", "<hi>Ot</hi>ters\n  eat\n<!--\n-->eels.</p></TEI>", 403),
        ("<text>\n<p>", ".\n", "Otters\neat eels.</p></text>", 402),
        ("<doc url=\"u\">\n", "\n", "Otters <a href=\"b\">eat</a> eels.\n</doc>", 402),
        ("<s>\n", "\tX\n</s><s>\n", "Otters\tN\neat\tV\neels\tN\n<g/>\n.\t.\n</s>", 802),
    ] {
        let text = [prefix, &[&filler, separator].concat().repeat(400), suffix].concat();
        for stop_at in [Boundary::Line, Boundary::Document] {
            let model = count_sources(&[Source::text(text.clone())], stop_at);
            assert_eq!(locate_word(&model, "eels"), [(expected_line, "Otters eat eels.".into())]);
        }
    }
}

#[test]
fn running_text_reader_removes_each_kind_of_markup() {
    for (contents, expected) in [
        (
            "<html><p>caf&eacute; &amp; t<b>ea</b>, 1 < 2<p>next<br>line",
            "café & tea, 1 < 2\nnext\nline",
        ),
        ("<html><style/><ruby>鰻<rp>(<rt>うなぎ<rp>)</ruby>を<nav>Home</nav>", "鰻を"),
        ("<TEI><p>ot\n<lb break=\"no\"/>ter<lb/>eel</p></TEI>", "otter eel"),
        (
            "<TEI><p><choice><sic>eal</sic><corr>eel</corr></choice> <abbr>Dr</abbr></p></TEI>",
            "eel Dr",
        ),
        ("<tei:TEI><tei:l>one</tei:l><tei:l><![CDATA[a <b>]]></tei:l></tei:TEI>", "one\na <b>"),
        ("<r><name>Otter</name><note>eats <x>eels</x></note></r>", "Otter\neats eels"),
        ("<context>It is\n<head>hard</head> work.\nVery.\n</context>", "It is hard work.\nVery."),
        ("<html>本<span class=\"notes\">［＃注］</span>文", "本文"),
        ("<s>\nA\tDT\n \tSPACE\t-\neel\tNN\t\n</s>\n<s>\nB\tX\nC\tX\nD\tX\n</s>", "A eel\nB C D"),
        ("<s>\n\t\tAn\tDT\n\t\teel\tNN\n</s>", "An eel"),
        (
            "<doc url=\"u\">\nif a <b then\nc&lt;br&gt;d &amp;amp; e\n</doc>\n",
            "if a <b then\nc d & e",
        ),
        (
            "1\n0:00:01,0 --> 0:00:02,0\n{\\an8}I <3\neels\n\n2\n0:00:03,0 --> 0:00:04,0\n1984",
            "I <3 eels\n1984",
        ),
        ("WEBVTT\n\nNOTE a\nb\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Ann>Hello</v>\n", "Hello"),
        ("WEBVTT\n\n0:1 --> 0:2\n \na<00:01.500><c> b</c>\n\n0:2 --> 0:3\na b\nc\n", "a b\nc"),
        (
            "題\n----------\n【テキスト中に現れる記号について】\n例\n----------\n　本文\n底本：甲\n入力：乙\n",
            "題\n本文",
        ),
        ("一［＃改頁］\n底本：甲\nボランティアの皆さんです。\n二\n", "一\n二"),
        (
            "※［＃「魚＋師」、U+9C24］と※［＃1-2-3］［＃「※［＃1-2-3］」に傍点］［注］《",
            "鰤と〓［注］《",
        ),
        ("A\tDT\n<\tSYM\t<unknown>\nR&amp;D\tNN\n.\tSENT\nGo\tVB\n", "A < R&D .\nGo"),
        ("猫\tネコ\nが\tガ\n、\t、\n鳴く\tナク\nEOS\n犬\tイヌ\nEOS\n", "猫が、鳴く\n犬"),
    ] {
        assert_eq!(extract_text(contents).unwrap(), expected);
    }
}

#[test]
fn open_corpus_file_applies_the_declared_encoding() {
    let xml = b"<?xml version='1.0' encoding='ISO-8859-1'?><p>caf\xe9</p>";
    let html = b"<html><meta content=\"text/html; charset=Shift_JIS\"><p>\x89\x4a";
    assert_eq!(extract_text(xml).unwrap(), "café");
    assert_eq!(extract_text(html).unwrap(), "雨");
    assert_eq!(extract_text("<?xml version='1.0' encoding='latin1'?><p>café</p>").unwrap(), "café");
}

#[test]
fn running_text_reader_rejects_markup_that_hides_the_rest() {
    for (contents, expected) in [
        ("<TEI>\n<p>a<note>b</p>\n</TEI>", "file, line 2: <note> has no end tag"),
        ("<html>a\n\n<!-- b\n</html>", "file, line 3: a tag or comment is not closed"),
        ("<html>a\n<a href=\"b>c</a>\n</html>", "file, line 2: a tag or comment is not closed"),
        ("<mediawiki xml:lang=\"en\">\n", "convert it with WikiExtractor"),
    ] {
        let message = extract_text(contents).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn detect_leaves_similar_plain_text_alone() {
    for text in [
        "<unk> is a word\n",
        "<ann> hello\n<bob> hello\n",
        "<bob>\tthe otter swims\n<ann>\tit eats eels\n",
        "otter\teel\nheron\tnewt\nmink\tvole\nowl\tshrew\nfox\thare\n",
        "1\tThe otter eats , and sleeps .\n0\tIt does not .\n",
        "他读了《红楼梦》。\n",
        "1984\nwas a year --> or a book\n",
    ] {
        assert_eq!(CorpusFormat::detect(&Source::text(""), text), CorpusFormat::Text, "{text}");
    }
}
