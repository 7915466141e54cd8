//! `vectors` and `neighbours`, on every kind of word space.

use serde_json::json;

use crate::shell::Shell;

const VEC: &str = "3 2\notter 1.0 0.0\nheron 0.5 -2.0\nnewt 0.0 0.25\n";

/// Converts a file of `tests/cases/vectors` to word2vec text, and returns standard output and
/// error.
fn convert_case(code: i32, name: &str) -> [String; 2] {
    let shell = Shell::new();
    let case = format!("{}/tests/cases/vectors/{name}", env!("CARGO_MANIFEST_DIR"));
    shell.write(name, std::fs::read(case).unwrap());
    shell.run_with_input(code, &format!("vectors {name} -o -"), "")
}

#[test]
fn vectors_reads_each_format_variant() {
    for name in [
        "header.txt",
        "header_trailing_space.txt",
        "no_header.txt",
        "newline.bin",
        "no_newline.bin",
    ] {
        assert_eq!(convert_case(0, name), [VEC, ""], "{name}");
    }
    let replace_words = |heron, newt| VEC.replace("heron", heron).replace("newt", newt);
    for name in ["token_nbsp.txt", "token_nbsp.bin"] {
        assert_eq!(convert_case(0, name), [&replace_words("\u{a0}", "otter\u{a0}"), ""]);
    }
    for (name, expected, warning) in [
        (
            "token_with_space.txt",
            replace_words("grey_heron", "pond_7"),
            "written as _ in \"grey heron\"",
        ),
        ("cut_utf8.bin", replace_words("h\u{fffd}", "newt"), "cut_utf8.bin, entry 2"),
        ("duplicate_token.txt", "2 2\notter 1.0 0.0\nheron 0.5 -2.0\n".into(), "line 4: \"otter\""),
    ] {
        let [text, warnings] = convert_case(0, name);
        assert!(text == expected && warnings.contains(warning), "{name}: {text}{warnings}");
    }
    let [_, error] = convert_case(2, "bad_fewer_rows.txt");
    assert!(
        error.contains(
            "bad_fewer_rows.txt, line 1: the header declares 4 vectors, but the file has 3"
        )
    );
}

#[test]
fn full_rank_svd_preserves_neighbours_in_every_format() {
    let shell = Shell::with_toy();
    let spaces = ["v.psv", "v.txt", "v.bin.gz", "v.glove"].map(|name| {
        shell.run(&format!("vectors toy.psm --weight count --power 1 -o {name}"));
        name
    });
    for space in spaces {
        let summary = &shell.run_json(&format!("info {space}"))[0];
        assert_eq!(json!([summary["kind"], summary["shape"]]), json!(["vectors", [17, 13]]));
    }
    for space in spaces.into_iter().chain(["toy.psm --weight count"]) {
        let neighbours = shell.run_json(&format!("neighbours king --top 3 --model {space}"));
        let mut words =
            Vec::from_iter(neighbours.iter().map(|neighbour| neighbour["word"].as_str().unwrap()));
        words.sort();
        assert_eq!(words, ["kings", "man", "queen"]);
        assert!(
            neighbours
                .iter()
                .all(|neighbour| (neighbour["score"].as_f64().unwrap() - 5.0 / 6.0).abs() < 1e-5)
        );
    }
    let truncated = shell.run("vectors --model v.psv --vocab 5 --rank 2 -o -");
    assert!(truncated.starts_with("5 2\n") && truncated.lines().count() == 6);
}

#[test]
fn bundled_model_has_related_neighbours() {
    let neighbours = Shell::new().run("neighbours violin river");
    let (violin, river) = neighbours.split_once("\nriver\n").unwrap();
    assert!(violin.contains("  stringed\n") && river.contains("  tributary\n"), "{neighbours}");
}

#[test]
fn vectors_and_neighbours_reject_invalid_arguments() {
    let shell = Shell::with_toy();
    shell.write("v.txt", "otter 1 0\nnothing 0 0\n");
    for (command, message) in [
        ("neighbours oter -m v.txt", "did you mean \"otter\""),
        ("neighbours nothing -m v.txt", "the vector of \"nothing\" is zero"),
        ("neighbours otter -m v.txt --weight log", "a weighting requires a model with counts"),
        ("neighbours king -m toy.txt", "toy.txt, line 1: expected a polysem model, or vectors"),
        ("vectors v.txt -o v.txt", "would replace an input"),
        ("vectors v.txt -o toy.psm", "reserved for stored files"),
        ("convert v.txt v.tsv", "use `polysem vectors`"),
        ("vectors v.txt -o v.dat", "unknown format"),
        ("vectors v.txt -o v.bin --to fasttext", "word2vec, glove, binary, stored"),
        ("vectors toy.psm --power 2 -o v.vec", "from 0 to 1"),
        ("vectors toy.psm --threshold 99 -o v.vec", "every vector is zero"),
    ] {
        shell.assert_fails(command, message);
    }
}
