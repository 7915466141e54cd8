//! Senses from the triples of a tensor.

use serde_json::{Value, json};

use crate::shell::{Shell, find_sense_index, get_test_score};

/// The subjects, verbs and objects of two topics, which share the verb `play` and the noun `pitch`.
const TOPICS: [[&str; 3]; 2] = [
    ["team club player side squad", "play win lose", "game match final derby cup tie"],
    ["band singer choir trio", "play sing record", "song waltz hymn tune aria"],
];

/// Returns a row for each combination of the space-separated words.
fn format_combinations([subjects, verbs, objects]: [&str; 3]) -> String {
    let mut rows = String::new();
    for subject in subjects.split(' ') {
        for verb in verbs.split(' ') {
            rows.extend(objects.split(' ').map(|object| format!("{subject}\t{verb}\t{object}\n")));
        }
    }
    rows
}

/// Returns a shell with `triples.pst`, which has every combination within each topic.
fn create_shell() -> Shell {
    let mut table = String::from("team\tleave\tpitch\nclub\tleave\tpitch\nside\tleave\tpitch\n");
    table += "team\tleave\tgame\nband\tchange\tsong\nband\tchange\tpitch\nchoir\tchange\tpitch\n";
    table.extend(TOPICS.map(format_combinations));
    let shell = Shell::new();
    shell.write("triples.tsv", format!("subject\tverb\tobject\n{table}band\twin\trecord\n"));
    shell.run("tensor triples.tsv -o triples.pst");
    shell
}

fn sort_words(words: &Value) -> Vec<&str> {
    let mut words = Vec::from_iter(words.as_array().unwrap().iter().filter_map(Value::as_str));
    words.sort_unstable();
    words
}

#[test]
fn senses_of_a_verb_have_frames_and_triconcepts() {
    let shell = create_shell();
    let play = &shell.run_json("senses Play -m triples.pst")[0];
    assert_eq!([&play["role"], &play["triples"]], [&json!("verb"), &json!(50)]);
    let senses = play["senses"].as_array().unwrap();
    assert_eq!(Vec::from_iter(senses.iter().map(|sense| &sense["share"])), [0.6, 0.4]);
    for (sense, topic) in senses.iter().zip(TOPICS) {
        for (mode, words) in ["subject", "verb", "object"].into_iter().zip(topic) {
            let expected = json!(Vec::from_iter(words.split(' ')));
            assert_eq!(sort_words(&sense["triconcept"][mode]), sort_words(&expected));
            if mode != "verb" {
                assert_eq!(sort_words(&sense["frames"][0][mode]), sort_words(&expected));
            }
        }
        assert_eq!([&sense["definition"]["precision"], &sense["definition"]["coverage"]], [1.0; 2]);
        assert!(sense["examples"][0].as_str().unwrap().contains(" [play] "));
    }
    assert!(sort_words(&senses[1]["similar"]).ends_with(&["record", "sing"]));
    assert!(shell.run("senses play -m triples.pst").starts_with("play  (verb, triples: 50)\n"));
    for (flags, count) in [("--detail 0", 1), ("--senses 3", 3)] {
        let report = &shell.run_json(&format!("senses play -m triples.pst {flags}"))[0];
        assert_eq!(report["senses"].as_array().unwrap().len(), count);
    }
}

#[test]
fn senses_selects_the_role_of_a_word() {
    let shell = create_shell();
    let pitch = &shell.run_json("senses pitch -m triples.pst")[0];
    assert_eq!(pitch["role"], "noun");
    assert_ne!(find_sense_index(pitch, &["leave"]), find_sense_index(pitch, &["change"]));
    let record = &shell.run_json("senses record -m triples.pst --role noun")[0];
    assert_eq!(record["senses"][0]["examples"], json!(["band win [record]"]));
    assert_eq!(shell.run_json("senses --all -m triples.pst --role verb").len(), 7);
    shell.assert_fails("senses pitch -m triples.pst --role verb", r#"verb "pitch""#);
}

#[test]
fn senses_separates_triples_without_substitutes() {
    let shell = Shell::new();
    let pairs = ["team game", "team match", "club game", "band song", "band tune"];
    shell.write("a.tsv", pairs.map(|pair| pair.replace(' ', "\tplay\t") + "\n").concat());
    shell.run("tensor a.tsv --no-header -o a.pst");
    shell.run("senses play -m a.pst --concordance lines.tsv");
    let table = shell.read_text("lines.tsv");
    let senses = table.lines().skip(1).map(|line| line.rsplit('\t').nth(1).unwrap());
    assert_eq!(Vec::from_iter(senses), ["1", "1", "1", "2", "2"]);
}

#[test]
fn senses_rejects_what_needs_another_kind_of_model() {
    let shell = create_shell();
    shell.assert_fails("senses play -m triples.pst -o a.html", "HTML output requires a model");
    shell.assert_fails("senses play -m triples.pst --forms win", "--forms requires a model");
    shell.run("tensor triples.pst --keep verb,object -o pairs.pst");
    shell.assert_fails("senses play -m pairs.pst", "modes");
    for flags in ["--mode verb", "--mode verb --direct-sum"] {
        shell.run(&format!("unfold triples.pst {flags} -o verbs.psm"));
        let [_, messages] = shell.run_with_input(0, "senses play -m verbs.psm", "");
        assert!(messages.contains("query the tensor (.pst) itself"), "{messages}");
    }
    shell.assert_fails("senses play -m verbs.psm --role verb", "--role requires a tensor");
}

#[test]
fn study_senses_scores_the_triples_of_a_tensor() {
    let mut table = String::from("subject\tverb\tobject\n");
    for topic in 0..6 {
        let words = [('s', 7), ('v', 9), ('o', 3)].map(|(prefix, count)| {
            Vec::from_iter((0..count).map(|index| format!("{prefix}{topic}x{index}"))).join(" ")
        });
        table += &format_combinations(words.each_ref().map(String::as_str));
    }
    let shell = Shell::new();
    shell.write("triples.tsv", table);
    shell.write("nouns.txt", String::from_iter((0..6).map(|topic| format!("o{topic}x0\n"))));
    shell.run("tensor triples.tsv triples.tsv -o triples.pst");
    shell.run("study senses -m triples.pst --nouns nouns.txt -o study");
    let results = serde_json::from_str(&shell.read_text("study/results.json")).unwrap();
    assert_eq!(get_test_score(&results, "pseudo-words of 2", "polysem"), 1.0);
    assert_eq!(get_test_score(&results, "single nouns", "polysem"), 1.0);
    assert!(get_test_score(&results, "pseudo-words of 2", "unfolded model") <= 1.0);
}
