//! Text that is not UTF-8.

use crate::shell::Shell;

/// An encoding, two words in that encoding, and the same words in UTF-8.
type Words = (&'static str, [&'static [u8]; 2], [&'static str; 2]);

const WORDS: [Words; 3] = [
    ("Latin-1", [b"\xe9", b"\xfc"], ["é", "ü"]),
    ("Shift_JIS", [b"\x89\x4a", b"\x8a\x43"], ["雨", "海"]),
    ("euc_jp", [b"\xb1\xab", b"\xb3\xa4"], ["雨", "海"]),
];

#[test]
fn encoding_applies_to_every_text_format() {
    let shell = Shell::new();
    let files = [
        ("a.txt", "@ & rain\n& @ sea\n", "count a.txt -o a.psm", "convert a.psm - --to tsv"),
        ("b.csv", ",@,&\n@,X,\n&,X,X\n", "info b.csv", "concepts b.csv"),
        ("c.cxt", "B\n\n1\n1\n\n@\n&\nX\n", "info c.cxt", "concepts c.cxt"),
        ("d.tsv", "@\tlike\t&\n", "tensor d.tsv -o d.pst", "triconcepts d.tsv"),
        ("e.csv", "@,&\n", "info a.psm", "similarity --pairs e.csv --measure frequency -m a.psm"),
        ("f.txt", "@\n", "info a.psm", "recall --among f.txt -m a.psm"),
        ("g.txt", "@(SUBJ: &)\n", "info a.psm", "dcs tree g.txt"),
    ];
    for (encoding, encoded_words, utf8_words) in WORDS {
        for (name, text, prepare, query) in files {
            let run_query = |[first, second]: [&[u8]; 2], option: &str| {
                let substitute = |byte: &'static u8| match byte {
                    b'@' => first,
                    b'&' => second,
                    _ => std::slice::from_ref(byte),
                };
                shell.write(
                    name,
                    Vec::from_iter(text.as_bytes().iter().flat_map(substitute).copied()),
                );
                shell.run(&format!("{prepare}{option}"));
                shell.run(&format!("{query}{option}"))
            };
            let expected = run_query(utf8_words.map(str::as_bytes), "");
            assert!(expected.contains(utf8_words[0]), "{expected}");
            assert_eq!(run_query(encoded_words, &format!(" --encoding {encoding}")), expected);
        }
    }
}

#[test]
fn count_reports_the_line_of_a_decoding_error() {
    let shell = Shell::new();
    shell.write("a.txt", b"rain sea\n\x89\x4a \x8a\x43\n");
    shell.assert_fails("count a.txt -o a.psm", "a.txt, line 2: this is not UTF-8");
    shell.assert_fails(
        "count a.txt -o a.psm --encoding euc-jp",
        "a.txt, line 2: this is not EUC-JP",
    );
    shell.assert_fails("count a.txt -o a.psm --encoding klingon", "must be a known encoding");
}

#[test]
fn byte_order_mark_overrides_encoding() {
    let shell = Shell::new();
    shell.write("a.csv", "\u{feff},é\notter,X\n");
    assert!(shell.run("concepts a.csv --encoding latin1").contains('é'));
}

#[test]
fn convert_reads_utf16_with_a_title() {
    let shell = Shell::new();
    let text = "\u{feff}Pond\r\n\r\nWord\tContext\tCount\r\nhéron\tflies\t2\r\n";
    shell.write("a.txt", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(shell.run("convert a.txt -"), "row\tcolumn\tvalue\nhéron\tflies\t2\n");
}

#[test]
fn usf_norms_ignore_the_corpus_encoding() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("usf")).unwrap();
    shell.write("usf/pairs", b"<PRE>\nCUE, TARGET, NORMED?, FSG, BSG\nTEA, JAM, NO, .25, \xa5\n");
    shell.write("utf8.txt", "海 海 tea jam oats\n");
    shell.write("sjis.txt", b"\x8a\x43 \x8a\x43 tea jam oats\n");
    for corpus in ["utf8.txt", "sjis.txt --encoding shift_jis"] {
        shell.run(&format!("count {corpus} --vocab 1 --include usf -o m.psm"));
        let words = shell.run_json("words -m m.psm");
        assert!(words.iter().map(|entry| &entry["word"]).eq(["海", "jam", "tea"]), "{words:?}");
    }
}

#[test]
fn count_rejects_utf8_input_with_another_encoding() {
    let shell = Shell::new();
    shell.write("a.txt", "tea jam\ncafé crème\n");
    shell.assert_fails(
        "count a.txt -o a.psm --encoding latin1",
        "a.txt, line 2: this is UTF-8 text",
    );
    shell.write("a.txt", "naïve café déjà été\n");
    shell.assert_fails(
        "count a.txt -o a.psm --encoding euc-kr",
        "a.txt, line 1: this is UTF-8 text",
    );
}
