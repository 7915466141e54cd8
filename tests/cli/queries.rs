//! `words`, `senses`, `tag` and `similarity`.

use polysem::Measure;
use serde_json::json;

use crate::shell::{Shell, find_sense_index};

#[test]
fn bundled_model_separates_senses_of_bass() {
    let shell = Shell::new();
    let [output, notes] = shell.run_with_input(0, "senses bass", "");
    assert!(output.starts_with("bass  (its senses explain ") && notes.contains("bundled"));

    let report = &shell.run_json("senses Bass")[0];
    let [fish, voice] =
        [["fish"], ["voice"]].map(|context_words| find_sense_index(report, &context_words) + 1);
    assert_ne!(fish, voice);
    let lines = [
        "A freshwater BASS, caught in the lake.",
        "",
        "He sings bass, not tenor.",
        "bass",
        "No fish.",
    ];
    let [tagged, _] = shell.run_with_input(0, "tag bass", lines.join("\r\n"));
    let expected =
        [fish, 0, voice, 0, 0].into_iter().zip(lines).map(|(n, line)| format!("{n}\t{line}"));
    assert!(tagged.lines().eq(expected), "{tagged}");
}

#[test]
fn bundled_model_is_small_and_has_no_text() {
    let shell = Shell::new();
    shell.write("bundled.psm.zst", include_bytes!("../../datasets/wordnet.psm.zst"));
    assert!(shell.read("bundled.psm.zst").len() <= 5_000_000);
    assert_eq!(shell.run_json("info bundled.psm.zst")[0]["kept_tokens"], 0);
}

#[test]
fn words_lists_frequencies_and_contexts() {
    let shell = Shell::with_toy();
    let vocabulary = shell.run_json("words --model toy.psm");
    assert_eq!((vocabulary.len(), &vocabulary[0]), (17, &json!({"word": "eat", "frequency": 8})));
    assert_eq!(shell.run("words --top 1 --model toy.psm"), "         8  eat\n");
    let expected = json!([{"context": "wear", "ppmi": 4.5f64.ln(), "count": 4}]);
    assert_eq!(shell.run_json("words tie --top 1 --model toy.psm")[0]["contexts"], expected);
}

#[test]
fn similarity_scores_both_directions() {
    let shell = Shell::with_toy();
    let rows = shell.run_json("similarity king wear --model toy.psm");
    assert!(
        rows.iter().map(|row| row["measure"].as_str().unwrap().parse()).eq(Measure::ALL
            .iter()
            .copied()
            .filter(|&measure| measure != Measure::Metric)
            .map(Ok))
    );
    assert_eq!([&rows[2]["forward"], &rows[2]["backward"]], [1.0 / 6.0, 1.0 / 16.0]);
    let output = shell.run("similarity king wear --measure conditional --model toy.psm");
    assert_eq!(
        output,
        "measure           king → wear  wear → king\nconditional          0.166667     0.062500\n"
    );
}

#[test]
fn similarity_reads_pairs_from_each_table_format() {
    let shell = Shell::with_toy();
    let expected = "a\tb\tmeasure\tforward\tbackward\n\
                    Tie\twear\tconditional\t0.5\t0.25\n\
                    tie\t'=cravat\tconditional\t\t\n";
    for table in [
        "Tie wear\ntie =cravat",
        "# pairs\nTie\twear\t9.1\ntie\t=cravat\t8\n",
        "Target;Cue\r\nwear;Tie;a note\r\n=cravat;tie\r\n",
    ] {
        let [scores, notes] = shell.run_with_input(
            0,
            "similarity --pairs - --measure conditional --model toy.psm",
            table,
        );
        assert_eq!(scores, expected);
        assert!(notes.contains("Not in the model: \"=cravat\""));
    }
}

#[test]
fn similarity_keeps_pairs_that_resemble_a_header() {
    let shell = Shell::with_toy();
    for table in [
        "king,queen,royal\nman,men\nfirst,second\n",
        "king\tqueen\tthe first and second\nman\tmen\ntie\tdress\n",
    ] {
        let [scores, _] =
            shell.run_with_input(0, "similarity --pairs - --measure cosine --model toy.psm", table);
        assert_eq!(scores.lines().count(), 4, "{scores}");
    }
}

#[test]
fn queries_report_a_word_without_concepts() {
    let shell = Shell::new();
    shell.run_with_input(0, "count - -o tiny.psm", "otters eat eels\n");
    let assert_reported =
        |text: &str| assert!(text.contains("\"otters\" has no concept"), "{text}");
    assert_reported(&shell.run("senses otters --model tiny.psm"));
    assert_eq!(
        shell.run_json("senses otters --model tiny.psm"),
        [json!({"word": "otters", "senses": []})]
    );
    assert_reported(&shell.run_with_input(0, "similarity otters eels --model tiny.psm", "")[1]);
    let [tagged, notes] = shell.run_with_input(0, "tag otters --model tiny.psm", "otters eat");
    assert_eq!(tagged, "0\totters eat\n");
    assert_reported(&notes);
}

#[test]
fn queries_accept_unfolded_tensors() {
    let shell = Shell::new();
    let mut triples = String::new();
    for (verbs, subjects, objects) in [
        ("play strum tune pluck", "band duo trio", "guitar banjo lute"),
        ("play win lose host", "team club side", "match game final"),
    ] {
        for (subject, object) in subjects.split(' ').zip(objects.split(' ')) {
            for verb in verbs.split(' ') {
                triples += &format!("{subject},{verb},{object}\n");
            }
        }
    }
    shell.run_with_input(0, "tensor - -o play.pst", triples + "actor,act_in,play\n");
    for (mode, context_words) in
        [("", ["guitar", "match"]), (" --mode verb", ["band guitar", "team match"])]
    {
        shell.run(&format!("unfold play.pst -o play.psm{mode}"));
        let report = &shell.run_json("senses play --model play.psm")[0];
        let [music, sport] =
            context_words.map(|context_word| find_sense_index(report, &[context_word]) + 1);
        let [tagged, _] =
            shell.run_with_input(0, "tag play --model play.psm", "play banjo\nplay a game\n");
        assert_eq!(tagged, format!("{music}\tplay banjo\n{sport}\tplay a game\n"));
        let trace = &shell.run_json("similarity strum play --measure trace --model play.psm")[0];
        assert!(trace["forward"].as_f64() > trace["backward"].as_f64(), "{trace}");
    }
}

#[test]
fn completions_include_commands_and_flags() {
    for name in ["bash", "zsh", "fish"] {
        let script = Shell::new().run(&format!("completions {name}"));
        assert!(script.contains("triconcepts") && script.contains("min-extent"), "{name}");
    }
}
