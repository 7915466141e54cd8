//! The studies of word spaces and shapes.

use serde_json::{Value, json};

use crate::shell::Shell;

const QUESTIONS: &str = "\
: gender
King Queen man woman
king queen kings queens
man woman men women
king queen otter mink
: gram-number
king kings man men
king kings queen woman
";

#[test]
fn study_analogy_scores_sections_in_each_format() {
    let shell = Shell::with_toy();
    let mut table = "D;C;B;A;Section\r\n".to_owned();
    for (index, line) in QUESTIONS.lines().filter(|line| !line.starts_with(':')).enumerate() {
        let section = if index < 4 { "gender" } else { "gram-number" };
        table += &format!("{};{section}\r\n", Vec::from_iter(line.rsplit(' ')).join(";"));
    }
    for contents in [QUESTIONS, &QUESTIONS.replace(' ', "\t"), &table] {
        shell.write("q.txt", contents);
        let test = &shell.run_json("study analogy -m toy.psm --data q.txt -o out")[0]["tests"][0];
        let summarize_section = |part: &Value| {
            json!([part["name"], part["questions"], part["asked"], part["accuracy"]["3cosmul"]])
        };
        let sections =
            Vec::from_iter(test["sections"].as_array().unwrap().iter().map(summarize_section));
        assert_eq!(
            json!(sections[..2]),
            json!([["gender", 4, 3, 1.0], ["gram-number", 2, 2, 0.5]])
        );
        assert_eq!(
            (summarize_section(test), &sections[3][0]),
            (json!(["q", 6, 5, 0.8]), &json!("syntactic"))
        );
        assert!(
            shell
                .read_text("out/items.tsv")
                .contains("king\tkings\tqueen\twoman\tqueens\tqueens\t")
        );
    }
}

#[test]
fn study_analogy_excludes_case_variants_of_query_words() {
    let shell = Shell::new();
    shell.write("v.txt", "a 1 0 0\nb 1 1 0\nC 0 0 1\nc -0.3 0.7 1\nD 0 1 1\nd 0 -1 0\n");
    shell.write("q.txt", "a b c d\nA B C D\na b c d\n");
    let test = &shell.run_json("study analogy -m v.txt --data q.txt -o out")[0]["tests"][0];
    assert_eq!(test["accuracy"]["3cosadd"], 1.0);
}

#[test]
fn study_similarity_correlates_known_pairs() {
    let shell = Shell::new();
    shell.write("v.txt", "otter 1 0\nmink 3 1\nnewt 1 1\n<b> 0 1\nnone 0 0\n");
    let rows = "Otter\tmink\t9\notter\tnewt\t2\notter\t<b>\t4\notter\tnone\t1\notter\towl\t5\n";
    for header in ["", "# Ratings\n# Word 1\tWord 2\tHuman (mean)\n"] {
        shell.write("<i>.tsv", format!("{header}{rows}"));
        let test =
            &shell.run_json("study similarity -m v.txt --data <i>.tsv -o out")[0]["tests"][0];
        assert_eq!(json!([test["pairs"], test["scored"], test["spearman"]]), json!([5, 3, 0.5]));
    }
    assert!(!shell.read_text("out/report.html").contains("<i>"));
}

#[test]
fn study_parallelograms_separates_synthetic_analogies_from_controls() {
    let shell = Shell::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut vectors = String::new();
    for word in 0..100 {
        let base = [(); 12].map(|()| rng.f64());
        for (name, shift) in [("a", 0.0), ("b", 1.0)] {
            let coordinates = base.map(|x| format!(" {:.3}", x + shift + 0.05 * rng.f64()));
            vectors += &format!("{name}{word}{}\n", coordinates.concat());
        }
    }
    shell.write("v.txt", vectors);
    // The last pair is reversed.
    let questions = (1..12).map(|word| format!("a0 b0 a{word} b{word}\n"));
    shell.write("q.txt", format!(": shift\n{}a0 b0 b12 a12\n", String::from_iter(questions)));

    let run = |threads| {
        shell.run_json(&format!(
            "study parallelograms -m v.txt --data q.txt --sizes 200 -o out --threads {threads}"
        ))
    };
    let results = &run(1)[0];
    let repeated_results = &run(3)[0];
    assert_eq!(results, repeated_results);
    let space = &results["spaces"][0];
    assert!(space["analogy"]["count"] == 78 && space["analogy"]["mean"].as_f64().unwrap() < 0.03);
    for control in ["random", "matched", "shuffled"] {
        let contrast = &space[control]["contrast"];
        assert!(
            contrast["auc"].as_f64().unwrap() > 0.9
                && contrast["difference"]["low"].as_f64().unwrap() > 0.0
        );
    }
    assert_eq!(results["sections"][0]["pairings"], json!([66.0 / 78.0, 12.0 / 78.0, 0.0]));
    assert!(shell.read_text("out/report.html").contains("<td>b12–a12 (100%)</td>"));
    assert_eq!(shell.read_text("out/items.tsv").lines().count(), 1 + 4 * 78);
}

#[test]
fn study_parallelograms_builds_four_spaces_from_a_model() {
    let shell = Shell::with_toy();
    shell.write("q.txt", QUESTIONS);
    let results = &shell.run_json("study parallelograms -m toy.psm --data q.txt -o out")[0];
    let names = results["spaces"].as_array().unwrap().iter().map(|space| &space["name"]);
    assert!(names.eq(&["logfreq10000", "logfreq1000", "svd10000", "svd1000"]));
    assert_eq!(
        json!([results["sections"][0]["mean"], results["spaces"][0]["analogy"]["thesis_mean"]]),
        json!([0.0, 0.331])
    );
}

#[test]
fn study_toy_writes_its_figures() {
    let shell = Shell::new();
    assert!(
        shell
            .run("study toy -o out")
            .contains("king wear tie, man wear tie, kings wear tie, men wear tie")
    );
    for (figure, word) in [
        ("3.3-uniform", "queens"),
        ("3.4-random", "men"),
        ("3.8-tetrahedron", "north"),
        ("3.10-pentagon", "friday"),
        ("3.12-prism", "came"),
    ] {
        let svg = shell.read_text(&format!("out/figure-{figure}.svg"));
        assert!(
            svg.contains(&format!(">{word}<")) && shell.read_text("out/report.html").contains(&svg)
        );
    }
}

#[test]
fn space_studies_reject_invalid_input() {
    let shell = Shell::with_toy();
    shell.write("short.txt", ": one\nking queen man woman\nking queen man\n");
    shell.write("long.txt", ": one\nold king queen man woman\n");
    shell.write("far.txt", "otter mink heron newt\n");
    shell.write("q.txt", QUESTIONS);
    for (command, message) in [
        ("analogy --data q.txt", "--model"),
        ("analogy -m toy.psm", "expected a file with four words"),
        ("analogy -m toy.psm --data short.txt", "short.txt, line 3"),
        (
            "analogy -m toy.psm --data long.txt",
            "long.txt, line 2: expected four words on every line",
        ),
        ("analogy -m toy.psm --data far.txt", "no question has all its words"),
        ("similarity -m toy.psm --data far.txt", "far.txt, line 1"),
        ("parallelograms -m toy.psm --data far.txt", "no analogy has all its words"),
        ("parallelograms -m toy.psm --data q.txt --section gendre", "did you mean \"gender\""),
        ("toy --data toy.txt", "shape --corpus"),
    ] {
        shell.assert_fails(&format!("study {command} -o out"), message);
    }
}
