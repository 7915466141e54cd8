//! `--within` and `--without`, `choose`, `recall`, `coin`, and the learned metric.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::shell::{Shell, find_sense_index, get_measure_results, get_test_score};

/// The coordinates are sky, metal and weight.
fn create_vector_file() -> Shell {
    let shell = Shell::new();
    shell.write(
        "v.txt",
        "mercury 4 3 0\nvenus 1 0 0\nmars 9 0 1\nzinc 0 1 0\nlead 0 4 3\n<b>&水 0 0 1\n",
    );
    shell
}

fn join_words(rows: Vec<Value>) -> String {
    Vec::from_iter(rows.iter().map(|row| row["word"].as_str().unwrap())).join(" ")
}

#[test]
fn neighbours_applies_projection_and_candidate_filters() {
    let shell = create_vector_file();
    let find_neighbours = |options: &str| {
        join_words(shell.run_json(&format!("neighbours mercury -m v.txt --top 2{options}")))
    };
    assert_eq!(find_neighbours(""), "venus mars");
    assert_eq!(find_neighbours(" --without venus,VENUS"), "zinc lead");
    assert_eq!(find_neighbours(" --within zinc,lead"), "zinc lead");
    assert_eq!(find_neighbours(" --among lead,zinc,tin"), "zinc lead");
    assert_eq!(find_neighbours(" --except venus"), "mars zinc");
    shell.write("planets.txt", "Venus\r\nmars\r\n");
    assert_eq!(find_neighbours(" --except planets.txt"), "zinc lead");
    let cosine = &shell.run_json("similarity mercury lead -m v.txt --without venus")[0];
    assert_eq!([&cosine["measure"], &cosine["forward"]], [&json!("cosine"), &json!(0.8)]);

    shell.assert_fails(
        "neighbours venus -m v.txt --without venus",
        "\"venus\" is zero after the projection",
    );
    shell
        .assert_fails("neighbours mercury -m v.txt --within venus#1", "requires a model of counts");
    shell.assert_fails(
        "neighbours mercury -m v.txt --within zinc,lead --without lead,zinc",
        "the span of --without contains that of --within",
    );
    shell.assert_fails(
        "similarity mercury lead -m v.txt --measure trace",
        "--measure must be cosine",
    );
}

#[test]
fn neighbours_projects_onto_a_sense_or_a_concept() {
    let shell = Shell::new();
    let senses = &shell.run_json("senses bass")[0];
    let [fish, voice] =
        [["fish"], ["voice"]].map(|context_words| find_sense_index(senses, &context_words) + 1);
    let candidates = "trout,salmon,perch,sunfish,tenor,soprano,baritone,contralto";
    let rank_candidates = |context: String| {
        join_words(
            shell.run_json(&format!("neighbours bass --top 4 --among {candidates} {context}")),
        )
    };
    for context in [
        format!("--within bass#{fish}"),
        format!("--without bass#{voice}"),
        "--within trout+salmon".into(),
    ] {
        assert!(
            rank_candidates(context.clone())
                .split(' ')
                .take(2)
                .all(|word| candidates[..26].contains(word)),
            "{context}"
        );
    }
    assert!(
        rank_candidates(format!("--within bass#{voice}"))
            .split(' ')
            .all(|word| candidates[26..].contains(word))
    );
    shell.assert_fails("neighbours bass --within bass#99", "senses of \"bass\", got 99");
}

#[test]
fn choose_scores_each_method_and_writes_svg() {
    let shell = create_vector_file();
    let choice = &shell.run_json("choose mercury zinc venus <b>&水 -m v.txt -o choice.svg")[0];
    assert_eq!(choice["choice"], "venus");
    assert!((choice["options"][0]["regression"].as_f64().unwrap() - 0.6).abs() < 1e-6);
    let svg = shell.read_text("choice.svg");
    assert_eq!(svg.matches(">&lt;b&gt;&amp;水<").count(), 2);
    assert_eq!(shell.run_json("choose venus zinc lead -m v.txt")[0]["choice"], Value::Null);
    shell.assert_fails("choose venus zinc lead -m v.txt -o v.txt", "v.txt");
}

#[test]
fn recall_repeats_only_words_outside_the_span() {
    let shell = create_vector_file();
    let recall = |options: &str| join_words(shell.run_json(&format!("recall -m v.txt {options}")));
    assert_eq!(recall("venus --temperature 0"), "mars mercury zinc lead <b>&水");
    assert_eq!(recall("venus --temperature 0 --span 1 --length 3"), "mars venus mars");
    assert_eq!(recall("venus --temperature 0 --span 0 --length 3"), "venus venus venus");
    assert_eq!(recall("zinc --prefix M --temperature 0"), "mercury mars");
    let orders =
        BTreeSet::from_iter((0..8).map(|seed| recall(&format!("--among zinc,lead --seed {seed}"))));
    assert!(orders.iter().eq(["lead zinc", "zinc lead"]));
    shell.assert_fails("recall -m v.txt --span 0 --length 9000000000", "at most 100000");
    shell.assert_fails("recall -m v.txt --prefix q", "excludes every word");
}

/// Responses stay within a word's group, which only 2 of its 12 coordinates weakly encode.
#[test]
fn fit_metric_learns_the_informative_coordinates() {
    let shell = Shell::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut vectors = String::new();
    let mut norms = String::new();
    let mut text = String::new();
    for word in 0..400 {
        let (sine, cosine) = (f64::from(word % 10) * std::f64::consts::TAU / 10.0).sin_cos();
        let noise = String::from_iter((0..10).map(|_| format!(" {}", rng.f64() - 0.5)));
        vectors += &format!("w{word} {} {}{noise}\n", 0.4 * sine, 0.4 * cosine);
        for step in 1..9 {
            norms += &format!("w{word},w{},{}\n", (word + 10 * step) % 400, 10 - step);
        }
        text += &format!("w{word} w{}\n", rng.u32(..400));
    }
    shell.write("v.txt", vectors);
    shell.write("norms.csv", norms);
    shell.run_with_input(0, "count - -o m.psm", text);
    let results = &shell
        .run_json("study usf -m m.psm --vectors v.txt --data norms.csv --measure metric -o out")[0];
    for metric in ["divergence", "rank"] {
        let [plain, kl, squares] = ["dense cosine", "metric", "metric, least squares"]
            .map(|name| get_measure_results(results, name)[metric].as_f64().unwrap());
        assert!(
            kl < plain && (metric == "divergence" || squares < plain),
            "{metric}: {plain}, {kl}, {squares}"
        );
    }

    shell.run("fit norms.csv --measure metric -m v.txt -o metric.psf");
    assert_eq!(shell.run_json("info metric.psf")[0]["shape"], json!([12, 12]));
    let ranked = shell.run_json("associates w3 --fitted metric.psf --top 1000");
    let get_number = |row: &Value, key: &str| row[key].as_f64().unwrap();
    assert!((ranked.iter().map(|row| get_number(row, "score")).sum::<f64>() - 1.0).abs() < 1e-4);
    let pair = &shell
        .run_json(&format!("similarity w3 {} --fitted metric.psf", join_words(ranked[..1].into())))
        [0];
    assert!((get_number(pair, "forward") - get_number(&ranked[0], "score")).abs() < 1e-5);
    assert_eq!(
        join_words(shell.run_json("recall w3 --fitted metric.psf --temperature 0 --length 1")),
        join_words(ranked[..1].into())
    );

    let choices = &shell.run_json("study choice -m v.txt --data norms.csv -o out")[0];
    let [cosine, projection] =
        ["cosine", "projection"].map(|method| get_test_score(choices, "unrelated options", method));
    assert!(cosine > 0.3 && cosine == projection);
}

/// Each word ends with its first character, a dependency that a bigram model cannot represent.
#[test]
fn coin_learns_a_long_range_dependency() {
    let shell = Shell::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut choose_letter = |letters: &str| rng.choice(Vec::from_iter(letters.chars())).unwrap();
    let list = BTreeSet::from_iter((0..500).map(|_| {
        let marker = choose_letter("ポキガ");
        String::from_iter([
            marker,
            choose_letter("abcdefgh"),
            choose_letter("ijklmnop"),
            choose_letter("qrstuvwx"),
            marker,
        ])
    }));
    shell.write("list.txt", Vec::from_iter(list.iter().map(String::as_str)).join("\n"));
    let result = &shell.run_json("coin list.txt --hidden 32 --limit 40 --prefix キ")[0];
    let bits = |model: &str| result["held_out"][model].as_f64().unwrap();
    assert!(bits("network_bits") < bits("bigram_bits") - 0.3, "{result}");
    let generated = Vec::from_iter(
        result["words"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()),
    );
    assert!(
        generated.len() == 40
            && generated.iter().all(|&word| word.starts_with('キ') && !list.contains(word))
    );
    assert!(generated.iter().filter(|word| word.ends_with('キ')).count() > 30, "{generated:?}");
    assert!(shell.run_with_input(2, "coin -", "too few")[1].contains("at least 20 distinct words"));
}
