//! `senses --all`, its page and its vectors, `tag --all`, `complete` and `study`.

use serde_json::{Value, json};

use crate::shell::{Shell, get_test_score};

const TOPICS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

pub fn generate_line(topic: &str, rng: &mut fastrand::Rng) -> String {
    (0..6).map(|_| format!("{topic}{} ", rng.u8(..30))).collect()
}

/// Counts `m.psm` from six topics. `word` starts some lines of the first two, so it has two senses.
pub fn count_two_sense_corpus(word: &str, options: &str) -> Shell {
    let shell = Shell::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let line = |number: usize| {
        let has_word = matches!(number % 18, 0 | 1 | 6);
        format!(
            "{} {}\n",
            if has_word { word } else { "" },
            generate_line(TOPICS[number % 6], &mut rng)
        )
    };
    shell.write("text.txt", (0..9000).map(line).collect::<String>());
    shell.run(&format!("count text.txt -o m.psm{options}"));
    shell
}

#[test]
fn senses_all_writes_reports_and_vectors() {
    let shell = count_two_sense_corpus("bank", "");
    shell.run("senses --all -m m.psm -o all.jsonl --vectors all.txt");
    let all: Vec<Value> = shell
        .read_text("all.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let ambiguous = all.iter().filter(|word| word["senses"].as_array().unwrap().len() != 1);
    assert!(all.len() == 181 && ambiguous.map(|word| &word["word"]).eq(["bank"]));

    let vectors = shell.read_text("all.txt");
    let rows: Vec<Vec<&str>> = vectors.lines().map(|line| line.split(' ').collect()).collect();
    assert_eq!((&rows[0][..], rows.len(), rows[2][0]), (&["182", "192"][..], 183, "bank#2"));
    shell.run("senses bank -m m.psm --vectors bank.bin");
    let binary = shell.read("bank.bin");
    let floats = binary.strip_prefix(b"2 192\nbank#1 ").unwrap().as_chunks().0.iter();
    let written = rows[1][1..].iter().map(|value| value.parse::<f32>().unwrap());
    assert!(
        rows[1].len() == 193
            && written.zip(floats).all(|(a, b)| (a - f32::from_le_bytes(*b)).abs() < 1e-5)
    );

    let bank = &shell.run_json("senses bank -m m.psm")[0];
    assert_eq!([&bank["senses"][0]["share"], &bank["senses"][1]["share"]], [2.0 / 3.0, 1.0 / 3.0]);
    assert!(bank["senses"][1]["examples"][0].as_str().unwrap().starts_with("[bank] b"));
    assert!(
        bank["senses"][1]["part"]
            .as_object()
            .unwrap()
            .keys()
            .all(|context| context.starts_with('b'))
    );
}

#[test]
fn tag_all_appends_sense_numbers() {
    let shell = count_two_sense_corpus("bank", "");
    shell.run("tag --all text.txt -m m.psm -o tagged.txt");
    let expected =
        shell.read_text("text.txt").replace("bank a", "bank#1 a").replace("bank b", "bank#2 b");
    assert!(shell.read_text("tagged.txt") == expected);
    assert_eq!(
        shell.run_with_input(0, "tag --all -m m.psm", "b1 b2, Bank.\n")[0],
        "b1 b2, Bank#2.\n"
    );

    shell.write("broken.txt", b"bank a1\n\xff");
    shell.write("records", r#"{"bank": "a1"}"#);
    for (command, message) in [
        ("tag --all text.txt -o text.txt", "would replace an input"),
        ("senses bank -o other.psm", "reserved for stored files"),
        ("senses --all -o all.html", "cannot be used with --all"),
        ("senses bank -o x.txt --vectors ./x.txt", "needs a separate file"),
        ("tag --all records", "but the input is JSON Lines"),
        ("tag --all broken.txt -o tagged.txt", "broken.txt, line 2"),
    ] {
        shell.assert_fails(&format!("{command} -m m.psm"), message);
    }
    assert!(shell.read_text("tagged.txt") == expected);
}

#[test]
fn complete_ranks_category_members() {
    let shell = Shell::with_toy();
    let ranking = shell.run_json("complete king woman --method closure -m toy.psm");
    assert!(ranking.iter().map(|row| &row["word"]).eq(["man", "queen"]));
    assert!(Shell::new().run("complete trout bass").contains("fish"));
}

#[test]
fn study_senses_scores_every_method() {
    let shell = count_two_sense_corpus("bank", "");
    let mut rng = fastrand::Rng::with_seed(2);
    let sentence = |number: usize| {
        format!(
            "bank/{};Banks, {};{}\r\n",
            number % 2,
            generate_line(TOPICS[number % 2], &mut rng),
            ["bank", "Bank", "BANK"][number % 3]
        )
    };
    shell.write(
        "gold.csv",
        format!(
            "Sense;Sentence;Word\r\n{}x;a heron;heron\r\n",
            (0..20).map(sentence).collect::<String>()
        ),
    );
    let substitutes =
        |topic| (0..30).map(|number| format!("{topic}{number}:2")).collect::<Vec<_>>().join(", ");
    shell.write(
        "listed.tsv",
        ["a", "b", "c"].map(|topic| format!("bank\t{topic}\t{}\n", substitutes(topic))).concat(),
    );
    shell.write("nouns.txt", shell.run("words -m m.psm").replace("bank", ""));

    let results = &shell.run_json("study senses -m m.psm --data gold.csv --data listed.tsv --nouns nouns.txt --pseudo-words 3 -o out")[0];
    assert_eq!(
        *results,
        serde_json::from_str::<Value>(&shell.read_text("out/results.json")).unwrap()
    );
    assert!(
        results["notes"]
            .as_array()
            .unwrap()
            .contains(&json!("gold: left out 1 words that the model lacks."))
    );
    for (test, expected, one_sense) in [
        ("single nouns", 1.0, 1.0),
        ("pseudo-words of 2", 1.0, 0.0),
        ("pseudo-words of 3", 1.0, 0.0),
        ("gold", 1.0, 0.0),
        ("listed", 0.8, 0.5),
    ] {
        assert_eq!(
            ["polysem", "one sense"].map(|method| get_test_score(results, test, method)),
            [expected, one_sense],
            "{test}"
        );
    }
    assert!(shell.read_text("out/items.tsv").contains("\ngold\tbank\ttest\tpolysem\t1\n"));

    shell.run("count text.txt --keep-text 0 -o bare.psm");
    shell.assert_fails("study senses -m bare.psm -o out", "no item can be scored");
}

#[test]
fn study_categories_scores_every_method() {
    let shell = count_two_sense_corpus("bank", "");
    let members = |topic: &str| {
        (0..30).map(|number| format!("{number},{topic},{topic}{number}\n")).collect::<String>()
    };
    shell.write("kinds.csv", format!(",category,word\n0,a,\n{}", TOPICS.map(members).concat()));
    let results = &shell.run_json("study categories -m m.psm --data kinds.csv -o out")[0];
    assert_eq!(get_test_score(results, "kinds, among its words", "fuzzy"), 1.0);
    assert!(get_test_score(results, "kinds", "fuzzy") > 0.9);
}

/// `explorer.js` simulates user input on the page, and reports the resulting state.
#[test]
#[ignore = "needs chromium on PATH"]
fn senses_page_works_in_a_browser_and_escapes_words() {
    const WORD: &str = "</script><img/src=x>&amp;\"猫";
    let shell = count_two_sense_corpus(WORD, " --tokens whitespace");
    shell.run(&format!("senses {WORD} -m m.psm -o page.html"));
    let script = concat!("<script>", include_str!("explorer.js"), "</script>");
    let page = shell.render_in_browser(&(shell.read_text("page.html") + script));
    let title =
        page.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).unwrap().0;
    let bytes = Vec::from_iter(title.split(' ').map(|byte| byte.parse::<u8>().expect(title)));

    let corpus = shell.read_text("text.txt");
    let match_count =
        corpus.lines().filter(|line| line.starts_with(WORD) && line.contains("b7 ")).count();
    let expected = json!({
        "images": 0, "cards": 2, "labelsFit": true, "words": [WORD, WORD, WORD],
        "circles": 1500, "colours": 2, "secondSense": "500",
        "searchMatches": match_count, "highlightedCircles": match_count,
        "selectedSource": "text.txt:1", "coarseColours": 1,
    });
    assert_eq!(serde_json::from_slice::<Value>(&bytes).unwrap(), expected);
}
