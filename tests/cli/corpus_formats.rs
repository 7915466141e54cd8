//! `count` and `tag` on vertical files, markup, Aozora Bunko and hard-wrapped text.

use polysem::Model;

use crate::counting::count_entries;
use crate::shell::Shell;

const VERTICAL: &str = include_str!("../cases/corpora/vertical.vert");
const WIKIEXTRACTOR: &str = include_str!("../cases/corpora/wikiextractor.txt");
const SUBTITLES: &str = include_str!("../cases/corpora/subtitles.srt");

/// Returns the entries of the model of the plain `text`.
fn count_plain_text(shell: &Shell, text: &str, options: &str) -> Vec<String> {
    shell.write("plain.txt", text);
    count_entries(shell, &format!("plain.txt --from text{options}"))
}

#[test]
fn count_reads_only_the_text_however_the_file_is_saved() {
    let shell = Shell::new();
    for (name, format, contents, text) in [
        ("a.VERT", "vertical", VERTICAL, "Otters eat eels"),
        ("a.txt", "markup", WIKIEXTRACTOR, "Otter\nOtters eat eels."),
        ("a.SRT", "markup", SUBTITLES, "Otters eat eels.\nMinks eat voles."),
    ] {
        let expected = count_plain_text(&shell, text, "");
        shell.write(name, contents);
        assert_eq!(count_entries(&shell, name), expected);
        shell.write("unnamed", format!("\u{feff}{}", contents.trim_end().replace('\n', "\r\n")));
        assert_eq!(count_entries(&shell, "unnamed"), expected);
        assert_eq!(count_entries(&shell, &format!("unnamed --from {format}")), expected);
        assert_ne!(count_entries(&shell, "unnamed --from text"), expected);
    }
}

#[test]
fn count_decodes_aozora_as_cp932() {
    let shell = Shell::new();
    let expected = count_plain_text(&shell, "川獺が鰻を食べた。", "");
    shell.write("aozora.txt", include_bytes!("../cases/corpora/aozora.txt"));
    for options in ["", " --from aozora", " --encoding cp932", " --encoding Windows_31J"] {
        assert_eq!(count_entries(&shell, &format!("aozora.txt{options}")), expected);
    }
}

#[test]
fn count_finds_the_lemmas_and_tags_of_vertical_files() {
    let shell = Shell::new();
    let expected = count_plain_text(&shell, "otter/NOUN eat/VERB eel/NOUN", " --tokens whitespace");
    let reordered = "<s>\n1\tNNS\tOtters\totter\n2\tVBP\teat\teat\n3\tNNS\teels\teel\n</s>\n";
    for (contents, options) in [
        (VERTICAL, ""),
        ("<s>\nOtters\totter\tNOUN\neat\t|eat|ate|\tVERB\neels\teel\tNOUN\n</s>\n", ""),
        ("Otters otter-n\neat eat-v\neels eel-n\n", ""),
        (reordered, " --columns id,tag,word,lemma"),
        (&format!("<!-- #vrt positional-attributes: ref pos word lemma -->\n{reordered}"), ""),
    ] {
        shell.write("a.vrt", contents);
        assert_eq!(count_entries(&shell, &format!("a.vrt --unit lemma-pos{options}")), expected);
    }
}

#[test]
fn count_rejects_vertical_files_that_lack_columns() {
    let shell = Shell::new();
    shell.write("tags.vrt", "Otters\tNNS\neat\tVBP\n");
    shell.write("short.vrt", VERTICAL.replace("</s>", "fast\n</s>"));
    shell.write("prose.vrt", "The old otter ate eels all day\n");
    for (arguments, message) in [
        (
            "tags.vrt --unit lemma",
            "tags.vrt: no column of lemmas was found; name the columns with --columns",
        ),
        ("tags.vrt --columns word,lemma --unit lemma-pos", "no column of tags"),
        ("tags.vrt --columns a,b", "--columns must be the names of the columns"),
        (
            "short.vrt --columns word,tag,lemma --unit lemma",
            "short.vrt, line 6: expected at least 3 columns",
        ),
        ("prose.vrt", "prose.vrt, line 1: expected one token on each line"),
    ] {
        shell.assert_fails(&format!("count {arguments} -o out.psm"), message);
    }
    shell.run("count short.vrt --columns word,tag,lemma --unit lemma --skip-bad -o out.psm");
}

#[test]
fn count_skips_the_rest_of_a_truncated_page_with_skip_bad() {
    let shell = Shell::new();
    shell.write("page.html", "<p>Otters eat eels.\n<script>var heron");
    shell.assert_fails("count page.html -o out.psm", "page.html, line 2: <script> has no end tag");
    let expected = count_plain_text(&shell, "Otters eat eels.", "");
    assert_eq!(count_entries(&shell, "page.html --skip-bad"), expected);
}

#[test]
fn count_joins_the_lines_of_a_hard_wrapped_book() {
    let shell = Shell::new();
    let paragraph = include_str!("../cases/corpora/hard_wrapped.txt");
    let pair = "eels|caught|30".to_owned();
    for separator in ["\n", ""] {
        shell.write("book.txt", [paragraph; 30].join(separator));
        assert!(count_entries(&shell, "book.txt").contains(&pair));
        assert!(!count_entries(&shell, "book.txt --stop-at line").contains(&pair));
        let [_, notes] = shell.run_with_input(0, "count book.txt -o out.psm", "");
        assert!(
            notes.contains("book.txt is hard-wrapped") && notes.contains("--stop-at"),
            "{notes}"
        );
    }
    for line in [
        "on a cold morning by the river the old otter slept .\n",
        "on a cold morning by the river the old otter slept\n",
        "The otter slept. Beside the river, cold and deep,\n",
    ] {
        shell.write("lines.txt", line.repeat(30));
        assert_eq!(
            count_entries(&shell, "lines.txt"),
            count_entries(&shell, "lines.txt --stop-at line")
        );
    }
}

#[test]
fn tag_reads_the_running_text() {
    let shell = Shell::with_toy();
    let word = shell.read_text("toy.txt").split(' ').next().unwrap().to_owned();
    let command = format!("tag {word} -m toy.psm");
    for (contents, text) in
        [(VERTICAL, "Otters eat eels\n"), (SUBTITLES, "Otters eat eels.\nMinks eat voles.\n")]
    {
        let expected = String::from_iter(text.lines().map(|line| format!("0\t{line}\n")));
        assert_eq!(shell.run_with_input(0, &command, contents)[0], expected);
        assert_eq!(shell.run_with_input(0, "tag --all -m toy.psm", contents)[0], text);
        assert_eq!(
            shell.run_with_input(0, "tag --all -m toy.psm --from text", contents)[0],
            contents
        );
    }
    shell.write("a.srt", SUBTITLES);
    shell.assert_fails("tag --all a.srt -m toy.psm -o b.srt", "cannot be written as .srt");
}

#[test]
fn count_reads_markdown_and_language_model_text_as_text() {
    let shell = Shell::new();
    let markdown = "<p align=\"center\">Otters</p>\n\nUse a Vec<Eel> here.\n";
    for (name, text, options) in [
        ("a.md", markdown, ""),
        ("a.MARKDOWN", markdown, ""),
        ("a.rst", markdown, ""),
        ("a.txt", "<s> the <unk> eats fish </s>\n", " --tokens whitespace"),
    ] {
        shell.write(name, text);
        let expected = count_plain_text(&shell, text, options);
        assert_eq!(count_entries(&shell, &format!("{name}{options}")), expected, "{name}");
    }
}

#[test]
fn count_and_tag_report_a_format_detected_from_contents() {
    let shell = Shell::with_toy();
    for name in ["a.txt", "b.txt", "a.srt"] {
        shell.write(name, SUBTITLES);
    }
    for (arguments, expected) in [
        ("count a.txt -o out.psm", Some("a.txt is detected as markup")),
        ("count a.srt a.txt b.txt -o out.psm", Some("2 files is detected")),
        ("tag --all a.txt -m toy.psm", Some("a.txt is detected as markup")),
        ("count a.srt -o out.psm", None),
        ("count a.txt --from markup -o out.psm", None),
        ("tag --all a.srt -m toy.psm", None),
    ] {
        let [_, notes] = shell.run_with_input(0, arguments, "");
        let note_count = notes.matches("set --from to override").count();
        assert_eq!(note_count, usize::from(expected.is_some()), "{arguments}: {notes}");
        assert!(expected.is_none_or(|text| notes.contains(text)), "{arguments}: {notes}");
    }
}

#[test]
fn tag_uses_the_named_columns() {
    let shell = Shell::with_toy();
    shell.write("a.vrt", "<s>\n1\tOtters\tNNS\totter\n2\tswim\tVBP\tswim\n</s>\n");
    let options = "a.vrt -m toy.psm --columns id,word,tag,lemma";
    assert_eq!(shell.run(&format!("tag --all {options}")), "Otters swim\n");
    assert_eq!(shell.run(&format!("tag king {options}")), "0\tOtters swim\n");
}

#[test]
fn count_does_not_join_records_without_paragraphs() {
    let shell = Shell::new();
    for indentation in ["", " "] {
        let line = format!("{indentation}the old otter slept. it woke and ate eels by the river\n");
        shell.write("records.txt", line.repeat(200) + "\n");
        let expected = count_entries(&shell, "records.txt --stop-at line");
        assert_eq!(count_entries(&shell, "records.txt"), expected);
    }
}

#[test]
fn count_and_merge_record_the_unwrapped_files() {
    let shell = Shell::new();
    let paragraph = include_str!("../cases/corpora/hard_wrapped.txt");
    shell.write("a.txt", paragraph.repeat(30));
    shell.write("b.txt", paragraph.repeat(31));
    shell.run("count a.txt -o a.psm");
    shell.run("count b.txt -o b.psm");
    shell.run("merge a.psm b.psm -o sum.psm");
    shell.run("count a.txt --stop-at line -o lines.psm");
    for (name, expected) in [("a.psm", Some(1)), ("sum.psm", Some(2)), ("lines.psm", None)] {
        let origin = serde_json::json!(Model::open(shell.path(name)).unwrap().origin());
        assert_eq!(origin["unwrapped_file_count"].as_u64(), expected, "{name}");
    }
}
