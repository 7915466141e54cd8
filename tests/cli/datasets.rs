//! `count`, `tensor`, `unfold`, `info` and `convert`.

use std::io::Write;

use serde_json::{Value, json};

use crate::shell::Shell;

fn read_summary(shell: &Shell, file: &str) -> Value {
    let summary = &shell.run_json(&format!("info {file}"))[0];
    json!([summary["kind"], summary["shape"], summary["nonzeros"], summary["total"]])
}

fn read_sorted_entries(shell: &Shell, file: &str) -> Vec<String> {
    let mut lines: Vec<_> =
        shell.run(&format!("convert {file} -")).lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

#[test]
fn count_ignores_compression_case_and_encoding() {
    let shell = Shell::with_toy();
    let text = shell.read("toy.txt");
    let expected = shell.run("convert toy.psm -");
    assert!(expected.starts_with("row\tcolumn\tvalue\n") && expected.contains("\nwear\ttie\t4\n"));

    let gzip = |part: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(part).unwrap();
        encoder.finish().unwrap()
    };
    let uppercase_text = String::from_utf8_lossy(&text).to_uppercase().replace('\n', "!\r\n");
    let encodings = [
        [gzip(&text[..20]), gzip(&text[20..])].concat(),
        zstd::encode_all(&text[..], 0).unwrap(),
        format!("\u{feff}{}", uppercase_text.trim_end()).into_bytes(),
        format!("\u{feff}{uppercase_text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encoded in encodings {
        shell.write("form", &encoded);
        for input in ["form", "-"] {
            shell.run_with_input(0, &format!("count {input} -o form.psm"), encoded.clone());
            assert_eq!(shell.run("convert form.psm -"), expected);
        }
    }
}

#[test]
fn count_is_identical_for_any_thread_count() {
    let shell = Shell::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut generate_word =
        || format!("w{}{}", rng.u16(..3000), rng.choice([" ", " ", " ", "\n"]).unwrap());
    shell.write("text.txt", (0..300_000).map(|_| generate_word()).collect::<String>());
    shell.run("count text.txt --vocab 2000 -o one.psm --threads 1");
    shell.run("count text.txt --vocab 2000 -o three.psm --threads 3");
    assert!(shell.read("one.psm") == shell.read("three.psm"));
}

#[test]
fn unfold_matches_the_counts_of_the_text() {
    let shell = Shell::with_toy();
    shell.run("tensor toy.tsv -o toy.pst");
    shell.run("unfold toy.pst -o words.psm");
    assert_eq!(read_sorted_entries(&shell, "words.psm"), read_sorted_entries(&shell, "toy.psm"));
    for (mode, shape) in [("subject", [8, 18]), ("verb", [3, 48]), ("object", [6, 24])] {
        shell.run(&format!("unfold toy.pst --mode {mode} -o mode.psm"));
        assert_eq!(read_summary(&shell, "mode.psm"), json!(["model", shape, 24, 24]));
    }
    shell.run("tensor toy.tsv toy.tsv -o twice.pst");
    assert_eq!(read_summary(&shell, "twice.pst"), json!(["tensor", [8, 3, 6], 24, 48]));
}

#[test]
fn info_describes_every_kind_of_file() {
    let shell = Shell::with_toy();
    shell.write("pond.dat", "0\n1 2\n0 2\n");
    shell.write("cells.csv", "otter,swims,1.5\nnewt,swims,-1\n");
    shell.write("bare.csv", "otter,eat,eel\nnewt,eat,3\nheron,eat,eel\n");
    assert_eq!(read_summary(&shell, "toy.psm"), json!(["model", [17, 17], 108, 144]));
    assert_eq!(read_summary(&shell, "toy.tsv"), json!(["tensor", [8, 3, 6], 24, 24]));
    assert_eq!(read_summary(&shell, "bare.csv"), json!(["tensor", [3, 1, 2], 3, 3]));
    assert_eq!(read_summary(&shell, "pond.dat"), json!(["context", [3, 3], 5, 5]));
    assert_eq!(read_summary(&shell, "cells.csv"), json!(["matrix", [2, 1], 2, 0.5]));

    let origin = &shell.run_json("info toy.psm")[0]["origin"];
    assert_eq!(
        json!([origin["files"], origin["window"], origin["tokens_read"]]),
        json!([["toy.txt"], 5, 72])
    );
    assert!(shell.run("info toy.psm").contains("shape             17 × 17\n"));
}

#[test]
fn convert_round_trips_each_format() {
    let shell = Shell::with_toy();
    for table in ["cells.tsv", "cells.csv.gz", "cells.TSV.zst", "cells.tsv.bz2", "cells.csv.xz"] {
        shell.run(&format!("convert toy.psm {table}"));
        shell.run(&format!("convert {table} back.psm"));
        assert_eq!(read_sorted_entries(&shell, "back.psm"), read_sorted_entries(&shell, "toy.psm"));
    }
    shell.run("convert toy.tsv toy.pst");
    shell.run("convert toy.pst triples.csv");
    assert!(shell.run("convert triples.csv -").contains("\nking\twear\ttie\t1\n"));
    assert_eq!(read_sorted_entries(&shell, "triples.csv"), read_sorted_entries(&shell, "toy.tsv"));

    shell.run("convert toy.psm strong.dat --weight count --threshold 2");
    assert_eq!(shell.run("concepts strong.dat --min-intent 1 --min-extent 1 --count"), "6\n");
    shell.run("convert toy.psm pruned.psm --min-count 2");
    assert_eq!(read_summary(&shell, "pruned.psm"), json!(["model", [17, 17], 12, 48]));

    // An object without attributes must survive conversion to a table and a pipe.
    let [table, _] = shell.run_with_input(0, "convert - -", "1 2\n\n2 1\n");
    assert_eq!(shell.run_with_input(0, "concepts - --count", table)[0], "2\n");
    let pmi = shell.run("convert toy.psm - --weight pmi");
    assert!(pmi.contains(&format!("\nking\ttie\t{}\n", 3f64.ln())));
}

#[test]
fn convert_preserves_labels_in_matrix_market_and_npz() {
    let shell = Shell::with_toy();
    let concepts = shell.run("concepts toy.psm --weight count --count");
    for (name, format) in [("toy.mtx", "mtx"), ("toy.MTX.gz", "mtx"), ("toy.npz", "npz")] {
        shell.run(&format!("convert toy.psm {name}"));
        shell.run(&format!("convert {name} back.psm"));
        assert_eq!(shell.run("convert back.psm -"), shell.run("convert toy.psm -"));
        assert_eq!(shell.run(&format!("concepts {name} --count")), concepts);
        shell.run(&format!("convert toy.psm unnamed --to {format}"));
        assert_eq!(read_summary(&shell, "unnamed"), json!(["matrix", [17, 17], 108, 144]));
        let [piped, _] = shell.run_with_input(0, "convert - -", shell.read(name));
        assert_eq!(piped, shell.run("convert toy.psm -"));
    }
    shell.write("pond.mtx", include_str!("../cases/mtx/pattern_general.mtx"));
    assert_eq!(shell.run("concepts pond.mtx --count"), "6\n");
}

#[test]
fn help_has_an_example_for_each_command() {
    let commands = "count merge tensor unfold factor triconcepts info words convert concepts \
                    senses tag complete similarity associates fit choose recall coin study";
    for command in commands.split(' ') {
        let help = Shell::new().run(&format!("{command} --help"));
        assert!(help.split_once("Example").unwrap().1.contains(&format!("polysem {command} ")));
    }
}
