//! `analogy` and `shape`.

use serde_json::{Value, json};

use crate::shell::{Shell, find_sense_index};

const SUBJECTS: &str = "king queen man woman kings queens men women";

#[track_caller]
fn assert_near(actual: &Value, expected: f64) {
    assert!(
        (actual.as_f64().unwrap() - expected).abs() < 1e-5,
        "expected {expected}, got {actual}"
    );
}

#[test]
fn analogy_supports_each_space_and_method() {
    let shell = Shell::with_toy();
    shell.run("vectors toy.psm -o toy.bin");
    for options in ["toy.psm", "toy.bin", "toy.psm --rank 9", "toy.psm --method 3cosmul"] {
        let answers = shell.run_json(&format!("analogy man woman king --top 20 --model {options}"));
        assert_eq!((&answers[0]["word"], answers.len()), (&json!("queen"), 14), "{options}");
    }
    let table =
        shell.run("analogy queen king woman --keep-given --top 5 -m toy.psm --weight count");
    assert!(table.lines().map(|line| &line[..5]).eq(["1.000", "0.833", "0.833", "0.833", "0.667"]));
}

#[test]
fn shape_parallelogram_reports_the_best_pairing() {
    let shell = Shell::new();
    shell.write("v.txt", "a 0 0\nb 2 0\nc 0 1\nd 3 2\n");
    for (words, pairing) in [("a b c d", 1), ("a b d c", 2), ("a d b c", 3)] {
        let result = &shell.run_json(&format!("shape parallelogram {words} --model v.txt"))[0];
        assert_eq!(
            (&result["pairing"], &result["corners"]),
            (&json!(pairing), &json!(["a", "b", "c", "d"]))
        );
        assert_near(&result["distance"], 0.5f64.sqrt());
        assert_near(&result["normalized"], 0.229416);
        assert_near(&result["corrected"], 0.778028);
    }
    let given = &shell.run_json("shape parallelogram a b d c --order given -m v.txt")[0];
    let custom = &shell.run_json("shape linear a b d c --equation -1,1,1,-1 -m v.txt")[0];
    assert_near(&given["distance"], 2.549510);
    assert!(given["pairing"] == 1 && given["corrected"].as_f64().unwrap() > 1.0, "{given}");
    let [_, warning] = shell.run_with_input(0, "shape parallelogram a b a d -m v.txt", "");
    assert!(warning.contains("\"a\" is at more than one corner"), "{warning}");
    assert_near(&custom["distance"], 2.549510);
    assert!(
        shell
            .run("shape parallelogram a b a d -m v.txt")
            .contains("corrected               none\n")
    );
}

#[test]
fn shape_fits_affine_subspaces() {
    let shell = Shell::new();
    shell.write("v.txt", "a 1 2 3\nb 3 0 3\nc 0 3 3\nd 0 0 3\ne 0 0 9\n");
    let is_exact =
        |shape: &str| shell.run_json(&format!("shape {shape} -m v.txt"))[0]["distance"] == 0.0;
    let exact = ["collinear a b c", "affine a b c", "coplanar a b c d", "affine a b c d e"];
    let inexact =
        ["collinear a b c d", "affine a b d", "coplanar a b c d e", "affine a b c --norm unit"];
    assert_eq!([exact.map(is_exact), inexact.map(is_exact)], [[true; 4], [false; 4]]);
    assert_near(
        &shell.run_json("shape affine a b c -m v.txt")[0]["weights"][0],
        3.0 / 14f64.sqrt(),
    );
}

#[test]
fn shape_svg_has_every_edge_and_escapes_labels() {
    let shell = Shell::with_toy();
    let cube = shell.run(&format!("shape parallelepiped {SUBJECTS} -m toy.psm -o -"));
    assert!(SUBJECTS.split(' ').all(|word| cube.contains(&format!(">{word}</text>"))));
    assert_eq!(["dasharray", "linecap"].map(|edge| cube.matches(edge).count()), [3, 9]);

    shell.write("v.txt", "<b> 0 0\nx&y 2 0\nc 0 1\n");
    assert!(shell.run("shape polygon <b> x&y c -m v.txt -o p.svg").contains("normalized"));
    let svg = shell.read_text("p.svg");
    assert!(svg.starts_with("<svg") && svg.contains(">&lt;b&gt;<") && svg.contains(">x&amp;y<"));
}

#[test]
fn shape_find_returns_parallel_pairs() {
    let result = Shell::with_toy().run_json("shape --find king queen --top 3 -m toy.psm");
    let mut pairs = Vec::from_iter(result.iter().map(|pair| pair["words"].to_string()));
    pairs.sort();
    assert_eq!(pairs, [r#"["kings","queens"]"#, r#"["man","woman"]"#, r#"["men","women"]"#]);
    for pair in &result {
        assert_near(&pair["distance"], 0.0);
    }
}

#[test]
fn shape_find_restricts_candidates_to_a_sense() {
    let shell = Shell::new();
    let senses = &shell.run_json("senses bass")[0];
    let find_pairs = |context_words: &[&str], other: &str| {
        let sense = 1 + find_sense_index(senses, context_words);
        shell.run(&format!("shape --find bass {other} --sense {sense} --top 30 --candidates 60"))
    };
    let [fish, voice] = [&["fish", "freshwater"], &["voice", "singing"]]
        .map(|context_words| find_pairs(context_words, "tenor"));
    assert!(fish.contains("mullet") && !voice.contains("mullet"), "{fish}{voice}");
    assert!(voice.contains("guitar") && !fish.contains("guitar"), "{fish}{voice}");
    shell.assert_fails("shape --find bass tenor --sense 99", "--sense must be one of the");
}

#[test]
fn shape_corpus_reads_text_and_triples() {
    let shell = Shell::with_toy();
    for corpus in ["toy.txt", "toy.tsv"] {
        let words = "men King woman queens women man queen kings";
        let result = &shell.run_json(&format!("shape parallelepiped {words} --corpus {corpus}"))[0];
        let degrees_of_freedom =
            ["joint", "conditional"].map(|counting| &result["conditions"][counting]["freedom"]);
        assert_eq!(json!([result["distance"], degrees_of_freedom]), json!([0.0, [6, 3]]));
    }
    shell.write("few.txt", "A sings.\nB sings.\nC sings.\nD sings.\nD snores.\nA meets B.\n");
    let [text, notes] = shell.run_with_input(0, "shape parallelogram a b c d --corpus few.txt", "");
    assert!(text.contains("d4 = − d1 + d2 + d3  d sings") && text.contains("d snores"), "{text}");
    assert!(notes.contains("more than one of the words: 1."));
}

#[test]
fn shape_and_analogy_reject_invalid_arguments() {
    let shell = Shell::with_toy();
    shell.write("v.svg", "a 1 0\nb 1 0\nc 0 0\n");
    for (command, message) in [
        ("shape parallelogram king queen man -m toy.psm", "a list of 4 for this shape, got 3"),
        (
            "shape prism king queen man woman kings -m toy.psm",
            "6, 8, 10 or more for this shape, got 5",
        ),
        ("shape polygon king king king -m toy.psm", "all the vectors are the same"),
        ("shape polygon king queen man -m toy.psm -o p.png", "must have the extension .svg"),
        ("shape polygon a b c -m v.svg -o v.svg", "would replace an input"),
        ("shape linear a b c -m v.svg", "--equation is required"),
        ("shape linear a b c -m v.svg --equation 1,-1", "--equation: expected 3, got 2"),
        ("shape linear a b c -m v.svg --equation 1,1,nan", "must sum to 0"),
        ("shape --find a b -m v.svg", "the same vector"),
        ("shape prism --find a b -m v.svg", "only the shape parallelogram"),
        ("analogy a b c -m v.svg", "the vector of \"c\" is zero"),
        ("analogy a b c -m v.svg --power 1", "--power must be omitted unless --rank is given"),
        (
            "shape parallelogram king queen man otter --corpus toy.txt",
            "no sentence contains \"otter\"",
        ),
        ("shape tetrahedron king queen man woman --corpus toy.txt", "defined by linear equations"),
        (
            "shape parallelogram king queen man woman --corpus toy.txt --weight log",
            "cannot be used",
        ),
    ] {
        shell.assert_fails(command, message);
    }
}
