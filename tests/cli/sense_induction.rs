//! Definitions, the concordance, saved inventories, `induce`, `compare` and official scores.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::senses::{count_two_sense_corpus, generate_line};
use crate::shell::Shell;

/// Returns the cells of the column `name` of a TSV text without quotes.
fn read_column(table: &str, name: &str) -> Vec<String> {
    let mut rows = table.lines().map(|line| Vec::from_iter(line.split('\t')));
    let index = rows.next().unwrap().iter().position(|cell| *cell == name).unwrap();
    rows.map(|row| row[index].to_owned()).collect()
}

/// Counts `NAME.psm` from 6,000 lines of four topics. `get_prefix` takes the index of a line.
fn count_corpus(shell: &Shell, name: &str, get_prefix: impl Fn(usize) -> &'static str) {
    let mut rng = fastrand::Rng::with_seed(name.len() as u64);
    let lines = (0..6000).map(|index| {
        format!(
            "{}{}\n",
            get_prefix(index),
            generate_line(["a", "b", "c", "d"][index % 4], &mut rng)
        )
    });
    shell.write(&format!("{name}.txt"), String::from_iter(lines));
    shell.run(&format!("count {name}.txt -o {name}.psm"));
}

#[test]
fn definitions_are_closed_in_the_concordance() {
    let shell = count_two_sense_corpus("Bank,", "");
    let report = &shell.run_json("senses bank -m m.psm --concordance bank.tsv")[0];
    let table = shell.read_text("bank.tsv");
    let features = read_column(&table, "features");
    let rows = Vec::from_iter(features.iter().map(|cell| BTreeSet::from_iter(cell.split(' '))));
    for (sense, topic) in report["senses"].as_array().unwrap().iter().zip(['a', 'b']) {
        let words = sense["definition"]["intent"].as_array().unwrap().iter();
        let intent = BTreeSet::from_iter(words.map(|word| word.as_str().unwrap()));
        let extent = Vec::from_iter(rows.iter().filter(|row| row.is_superset(&intent)));
        let closure = extent.iter().fold(extent[0].clone(), |shared, row| &shared & row);
        assert_eq!(
            (json!(extent.len()), &closure),
            (sense["definition"]["support"].clone(), &intent)
        );
        assert!(intent.iter().all(|word| word.starts_with(topic)), "{intent:?}");
    }

    let corpus = shell.read_text("text.txt");
    let corpus_lines = Vec::from_iter(corpus.lines());
    let [forms, right_contexts, lines, senses] =
        ["form", "after", "line", "sense"].map(|name| read_column(&table, name));
    assert_eq!(lines.len(), 1500);
    for (row, line) in lines.iter().enumerate() {
        let expected = corpus_lines[line.parse::<usize>().unwrap() - 1];
        assert_eq!(forms[row].clone() + &right_contexts[row], expected.trim_end());
        assert_eq!(senses[row], if expected.contains(" a") { "1" } else { "2" });
    }
    let citation = &report["senses"][1]["citations"][0];
    let cited_line = corpus_lines[citation["line"].as_u64().unwrap() as usize - 1];
    assert_eq!(citation["source"], "text.txt");
    assert_eq!(report["senses"][1]["examples"][0], cited_line.trim_end().replace("Bank", "[Bank]"));
    shell.assert_fails(
        "senses bass --concordance bass.tsv",
        "--concordance needs a model of word windows",
    );
}

#[test]
fn senses_splits_at_the_reported_detail() {
    let shell = count_two_sense_corpus("bank", "");
    let count_senses = |options: &str| {
        shell.run_json(&format!("senses bank -m m.psm {options}"))[0]["senses"]
            .as_array()
            .unwrap()
            .len()
    };
    let single_sense = &shell.run_json("senses bank -m m.psm --detail 0")[0]["senses"][0];
    assert_eq!(count_senses(&format!("--detail {}", single_sense["split"]["detail"])), 2);
    assert!(single_sense["split"]["parts"][1][0].as_str().unwrap().starts_with('b'));
    assert_eq!([1, 3, 12].map(|count| count_senses(&format!("--senses {count}"))), [1, 3, 12]);
}

#[test]
fn senses_skips_an_unknown_word_in_a_list() {
    let shell = Shell::new();
    let [output, errors] = shell.run_with_input(0, "senses guitra bass --json", "");
    assert!(output.starts_with(r#"{"word":"bass""#) && output.lines().count() == 1);
    assert!(errors.contains(r#"warning: unknown word "guitra""#), "{errors}");
    shell.assert_fails("senses guitra", r#"unknown word "guitra""#);
}

#[test]
fn senses_pools_forms_and_detects_proper_names() {
    let shell = Shell::new();
    count_corpus(&shell, "m", |index| match index % 16 {
        0 | 4 => "a1 cranes ",
        1 => "b1 Crane ",
        _ => "",
    });
    let report = &shell.run_json("senses crane --forms cranes -m m.psm")[0];
    let senses = report["senses"].as_array().unwrap();
    assert!(senses.iter().map(|sense| &sense["is_name"]).eq([false, true].iter()), "{senses:?}");
    assert_eq!((&report["forms"], &senses[0]["share"]), (&json!(["cranes"]), &json!(2.0 / 3.0)));
    let [output, _] =
        shell.run_with_input(0, "tag crane --forms cranes -m m.psm", "b2 cranes b3\na2 crane a3\n");
    assert_eq!(output, "2\tb2 cranes b3\n1\ta2 crane a3\n");
    shell.assert_fails("senses crane a1 --forms cranes -m m.psm", "exactly one word");
}

#[test]
fn tag_prints_scores_and_rejects_unrelated_contexts() {
    let shell = count_two_sense_corpus("bank", "");
    let input = "bank b1 b2 b3 b4\nbank e1 e2 e3 e4\n";
    let [output, _] = shell.run_with_input(0, "tag bank -m m.psm --json", input);
    let lines: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines[0]["sense"] == 2 && lines[0]["score"].as_f64().unwrap() > 0.5, "{output}");
    assert_eq!(lines[1]["sense"], 0, "{output}");
    let [output, _] = shell.run_with_input(0, "tag bank -m m.psm --scores --min-score -1", input);
    assert!(
        output.starts_with(&format!("2\t{}\tbank b1", lines[0]["score"]))
            && !output.contains("\n0\t")
    );
    shell
        .assert_fails("tag bank -m m.psm --min-score 2", "--min-score must be from -1 to 1, got 2");
}

#[test]
fn tag_all_skips_function_words_and_urls() {
    let text = "b1 https://x.org/bank/b2 bank@b3.org bank b4\n";
    let [output, _] =
        count_two_sense_corpus("bank", "").run_with_input(0, "tag --all -m m.psm", text);
    assert_eq!(output, text.replace("bank b4", "bank#2 b4"));
    let shell = count_two_sense_corpus("whose", "");
    assert_eq!(shell.run_json("senses whose -m m.psm")[0]["senses"].as_array().unwrap().len(), 2);
    assert_eq!(shell.run_with_input(0, "tag --all -m m.psm", "whose b1 b2\n")[0], "whose b1 b2\n");
}

#[test]
fn tag_is_identical_with_a_saved_inventory() {
    for options in ["", " --keep-text 0"] {
        let shell = count_two_sense_corpus("bank", options);
        shell.run("senses bank a1 -m m.psm --senses 2 --save-inventory saved.jsonl");
        let expected = shell.run("tag bank text.txt -m m.psm --senses 2 --scores");
        assert!(
            shell.run("tag bank text.txt -m m.psm --inventory saved.jsonl --scores") == expected
        );
        let [output, _] =
            shell.run_with_input(0, "tag --all -m m.psm --inventory saved.jsonl", "b1 bank b2\n");
        assert!(output.starts_with("b1 bank#") && output.ends_with(" b2\n"), "{output}");

        shell.write("cut.jsonl", shell.read_text("saved.jsonl").trim_end().trim_end_matches('}'));
        shell.assert_fails(
            "tag bank --inventory cut.jsonl -m m.psm",
            "cut.jsonl, line 3: invalid tagger",
        );
        shell.assert_fails("tag bank --inventory saved.jsonl", "saved from another model");
        shell.assert_fails(
            "tag bank --inventory text.txt -m m.psm",
            "text.txt, line 1: expected the header",
        );
        shell.assert_fails("tag b1 --inventory saved.jsonl -m m.psm", r#"has no word "b1""#);
    }
}

#[test]
fn induce_labels_every_row_in_order() {
    let shell = count_two_sense_corpus("bank", "");
    shell.write(
        "rows.csv",
        "Sentence,ID,Word,Group,Position\r\n\
         \"b1, b2 Banks b3\",r1,bank,old,\r\n\
         a1 bank a2 a3,r2,Bank,new,\"3,7\"\r\n\
         c1 c2 c3,r3,c2,old,\r\n\
         a4 a5 bnk a6,r4,bank,new,6\r\n\
         =no such word,r5,bank,old,\r\n\
         a7 bank a8 a9,r6,bank,new,\r\n",
    );
    let [summary, errors] =
        shell.run_with_input(0, "induce rows.csv -m m.psm -o out.tsv --json", "");
    assert!(
        errors.contains("1 of 6 sentences lack their word") && errors.contains("line 6"),
        "{errors}"
    );
    let table = shell.read_text("out.tsv");
    assert_eq!(read_column(&table, "id"), ["r1", "r2", "r3", "r4", "r5", "r6"]);
    assert_eq!(read_column(&table, "sense"), ["2", "1", "1", "1", "0", "1"]);
    assert_eq!(read_column(&table, "sentence")[4], "'=no such word");
    let bank: Value = serde_json::from_str(summary.lines().next().unwrap()).unwrap();
    assert_eq!(
        (&bank["groups"], &bank["change"]),
        (&json!([["old", [0, 1]], ["new", [3, 0]]]), &json!(1.0))
    );

    let fixed = shell.run("induce rows.csv -m m.psm --senses 4");
    assert_eq!(BTreeSet::from_iter(read_column(&fixed, "sense")).len(), 5);
    shell.write("bad.tsv", "word\tsentence\tposition\nbank\ta bank\t2\nbank\ta bank\tsecond\n");
    shell.assert_fails("induce bad.tsv -m m.psm", "bad.tsv, line 3");
    shell.write("comma.csv", "word,sentence\nbank,a1 bank a2\nbank,The bank, by the river\n");
    shell.assert_fails("induce comma.csv -m m.psm", "comma.csv, line 3");
    shell.assert_fails("induce rows.csv -m m.psm -o rows.csv", "would replace an input");
}

#[test]
fn compare_finds_a_new_sense_and_no_change_in_a_stable_word() {
    let shell = Shell::new();
    count_corpus(&shell, "old", |index| {
        ["bank ", "", "stable ", "stable ", "", "", "", ""][index % 8]
    });
    count_corpus(&shell, "later", |index| {
        ["bank ", "bank ", "stable ", "stable ", "", "", "", ""][index % 8]
    });
    let results = shell.run_json("compare bank absent stable -m old.psm --against later.psm");
    let [bank, stable] = &results[..] else { panic!("{results:?}") };
    let new_sense = &bank["senses"][1];
    assert_eq!(new_sense["shares"][0], 0.0);
    assert!((new_sense["shares"][1].as_f64().unwrap() - 0.5).abs() < 0.1, "{new_sense}");
    assert!(
        new_sense["examples"][0].is_null() && new_sense["citations"][1]["source"] == "later.txt"
    );
    assert!(bank["change"].as_f64().unwrap() > 0.5 && stable["change"].as_f64().unwrap() < 0.1);

    shell.run("count old.txt --keep-text 0 -o bare.psm");
    shell.assert_fails(
        "compare bank -m old.psm --against bare.psm",
        "--against needs a model of word windows",
    );
    shell.assert_fails("compare absent -m old.psm --against later.psm", "in the first corpus");
}

#[test]
fn study_senses_reads_dwug_and_reports_the_protocol() {
    let shell = count_two_sense_corpus("bank", "");
    let mut statistics = "lemma\tchange_graded\n".to_owned();
    let mut rng = fastrand::Rng::with_seed(3);
    // Of the last six occurrences, this many have the second sense.
    for (lemma, new_count) in [("bank_nn", 6), ("bank_vb", 3), ("bank_jj", 1)] {
        let mut uses = "identifier\tgrouping\tcontext\tindexes_target_token\n".to_owned();
        let mut clusters = "identifier\tcluster\n".to_owned();
        for index in 0..12 {
            let sense = usize::from(index >= 12 - new_count);
            let context = generate_line(["a", "b"][sense], &mut rng);
            uses += &format!("u{index}\t{}\tbank {context}\t0:4\n", 1 + index / 6);
            clusters += &format!("u{index}\t{}\n", if index == 0 { -1 } else { sense as i32 });
        }
        statistics += &format!("{lemma}\t0.{new_count}\n");
        for directory in [&format!("data/{lemma}"), "clusters/opt", "stats/opt"] {
            std::fs::create_dir_all(shell.path("wug").join(directory)).unwrap();
        }
        shell.write(&format!("wug/data/{lemma}/uses.csv"), uses);
        shell.write(&format!("wug/clusters/opt/{lemma}.csv"), clusters);
    }
    shell.write("wug/stats/opt/stats_groupings.csv", statistics);
    let results =
        &shell.run_json("study senses -m m.psm --data wug --protocol clustering -o out")[0];
    let benchmark = &results["benchmarks"][0];
    assert_eq!(
        [&benchmark["name"], &benchmark["protocol"], &benchmark["encoder"]],
        ["wug", "clustering", "counts"]
    );
    for metric in ["ARI", "V-measure", "graded change rho"] {
        let score = crate::shell::get_benchmark_score(results, "wug", metric);
        assert!((score - 1.0).abs() < 1e-9, "{metric}: {score}");
    }
    assert_eq!(benchmark["metrics"][0]["one_sense"][2], 0.0);
}

#[test]
#[cfg(not(feature = "transformer"))]
fn transformer_requires_its_cargo_feature() {
    count_two_sense_corpus("bank", "")
        .assert_fails("senses bank -m m.psm --transformer some/name", "--features transformer");
}

#[test]
#[cfg(feature = "transformer")]
#[ignore = "downloads DistilBERT"]
fn distilbert_separates_homonyms_in_every_command() {
    const OPTION: &str = "--transformer distilbert/distilbert-base-uncased";
    let shell = Shell::new();
    let homonyms = include_str!("../cases/homonyms.tsv");
    shell.write("homonyms.tsv", homonyms);
    let senses = read_column(&shell.run(&format!("induce homonyms.tsv {OPTION}")), "sense");
    let is_separated = |word: &&[String]| word[..3].iter().all(|sense| !word[3..].contains(sense));
    assert!(senses.chunks(6).filter(is_separated).count() >= 17, "{senses:?}");

    let fish = "We caught a large bass in the lake.\nThe bass swam among the trout.\nAnglers fish for bass and perch.\n";
    let music = "She plays bass in a jazz band.\nThe song has drums, bass and guitar.\n";
    shell.write("fish.txt", fish);
    shell.write("both.txt", [fish, music].concat());
    for name in ["fish", "both"] {
        shell.run(&format!("count {name}.txt -o {name}.psm"));
    }
    let report = &shell
        .run_json(&format!("senses bass -m both.psm --senses 2 --save-inventory i.jsonl {OPTION}"))
        [0];
    assert!(
        report["senses"][1]["definition"]["intent"].as_array().unwrap().contains(&json!("guitar"))
    );
    let input = "He tuned his bass before the concert.\nThe river is full of bass and pike.\n";
    let [tags, _] = shell.run_with_input(
        0,
        &format!("tag bass -m both.psm --inventory i.jsonl {OPTION}"),
        input,
    );
    assert!(tags.starts_with("2\t") && tags.contains("\n1\t"), "{tags}");
    shell.assert_fails("tag bass -m both.psm --inventory i.jsonl", "but this run uses \"counts\"");
    let change = &shell
        .run_json(&format!("compare bass -m fish.psm --against both.psm --senses 2 {OPTION}"))[0];
    assert_eq!(change["senses"][1]["shares"], json!([0.0, 0.4]));
}
