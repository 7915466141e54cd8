//! `fit`, `associates`, `study usf` and `study order-effects`.

use polysem::studies::{UsfStudy, study_usf};
use polysem::subspace::{Norms, Scorer};
use polysem::{Model, Progress, Source};
use serde_json::json;

use crate::shell::{Shell, get_measure_results};

const TOPICS: [char; 6] = ['a', 'b', 'c', 'd', 'e', 'f'];

/// Returns each cue, a target of its topic, and its response count out of 100. Even-numbered
/// targets have higher counts.
fn generate_responses() -> impl Iterator<Item = (String, String, u32)> {
    let pairs = (0..20).flat_map(|cue| (1..20).map(move |step| (cue, (cue + step) % 20)));
    let generate_topic_pairs = move |topic| {
        pairs.clone().map(move |(cue, target)| {
            (format!("{topic}{cue:02}"), format!("{topic}{target:02}"), 8 - 6 * (target % 2))
        })
    };
    TOPICS.into_iter().flat_map(generate_topic_pairs)
}

/// Creates `m.psm`, in which even-numbered words co-occur with "vivid", and `norms.csv`.
fn create_model_and_norms() -> Shell {
    let shell = Shell::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for topic in TOPICS.repeat(300) {
        for _ in 0..6 {
            text += &format!("{topic}{:02} ", rng.u8(..20));
        }
        text += &format!(
            "\n{topic}{:02} vivid\n{topic}{:02} dull\n",
            2 * rng.u8(..10),
            2 * rng.u8(..10) + 1
        );
    }
    shell.run_with_input(0, "count - -o m.psm", text);
    let row = |(cue, target, count)| format!("{cue},{target},0.0{count}\n");
    shell.write("norms.csv", generate_responses().map(row).collect::<String>());
    shell
}

#[test]
fn fit_ranks_frequent_responses_first() {
    let shell = create_model_and_norms();
    shell.run("fit norms.csv -m m.psm -o fit.psf");
    assert_eq!(shell.run_json("info fit.psf")[0]["origin"]["pairs"], 6 * 190);
    let ranked = shell.run_json("associates A01 -m m.psm --fitted fit.psf --top 1000");
    let sum: f64 = ranked.iter().map(|row| row["score"].as_f64().unwrap()).sum();
    let first = ranked[0]["word"].as_str().unwrap();
    assert!(
        (sum - 1.0).abs() < 1e-5
            && first.starts_with('a')
            && first.ends_with(['0', '2', '4', '6', '8'])
    );

    let scores = &shell.run_json(&format!(
        "similarity a01 {first} --measure association -m m.psm --fitted fit.psf"
    ))[0];
    let [forward, backward] =
        ["forward", "backward"].map(|direction| scores[direction].as_f64().unwrap());
    assert!(
        forward > 2.0 * backward && (forward - ranked[0]["score"].as_f64().unwrap()).abs() < 1e-5
    );
    shell.assert_fails("associates river --fitted fit.psf", "fitted to a model with other words");
    shell.assert_fails("fit norms.csv -m m.psm -o norms.csv", "norms.csv");
}

#[test]
fn fit_reads_each_published_norms_format() {
    let shell = create_model_and_norms();
    let mut usf = b"<HTML>\r\n<PRE>\r\nCUE, TARGET, NORMED?, #G, #P, FSG, BSG\r\n".to_vec();
    let mut swow = "cue\tresponse\tR1\tN\tR1.Strength\n".to_owned();
    for (cue, target, count) in generate_responses() {
        usf.extend(
            format!("{cue}, {target}, YES, 100, {count}, .0{count}0, ").to_uppercase().bytes(),
        );
        usf.extend(b"\xa5\r\n");
        swow += &format!("{cue}\t{target}\t{count}\t100\t0.0{count}\n");
    }
    shell.write("Pairs.A-F", [&usf[..], b"</PRE>\r\n</HTML>\r\n"].concat());
    shell.write("swow.tsv", swow);
    let [plain, others @ ..] = ["norms.csv", "Pairs.A-F", "swow.tsv"].map(|file| {
        shell.run(&format!("fit {file} -m m.psm -o fit.psf"));
        shell.read("fit.psf")
    });
    assert!(others.iter().all(|other| *other == plain));

    shell.write("bad.csv", "a00,a01,0.5\na01,a00,often\n");
    shell.assert_fails("fit bad.csv -m m.psm -o fit.psf", "bad.csv, line 2");
    shell.write("disjoint.csv", "a00,otter,0.5\n");
    shell.assert_fails("fit disjoint.csv -m m.psm -o fit.psf", "none is a response to another");
}

#[test]
fn study_usf_scores_fitted_measures_on_held_out_words() {
    let shell = create_model_and_norms();
    let counts = generate_responses().map(|(_, target, count)| format!("{target},{count}\n"));
    shell.write("speech.csv", counts.collect::<String>());
    let results =
        &shell.run_json("study usf -m m.psm --data norms.csv --frequencies speech.csv -o out")[0];
    let direction =
        |name| get_measure_results(results, name)["direction"]["mean"].as_f64().unwrap();
    assert_eq!(
        (direction("cosine"), &get_measure_results(results, "cosine")["ties"]),
        (0.5, &json!(1.0))
    );
    assert!(direction("frequency") < 0.7 && direction("association") > 0.95);
    assert_eq!(direction("association, with outside frequencies"), 1.0);
    assert!(get_measure_results(results, "association")["rank"].as_f64().unwrap() <= 10.0);
    let page = shell.read_text("out/report.html");
    assert_eq!(page.matches("<svg").count(), 2 + results["measures"].as_array().unwrap().len());
}

#[test]
fn study_usf_accepts_a_custom_scorer() {
    struct Evenness<'a>(&'a Model);
    impl Scorer for Evenness<'_> {
        fn score(&self, _cue: u32, target: u32) -> Option<f64> {
            Some(2.0 - self.0.words()[target][1..].parse::<f64>().ok()? % 2.0)
        }
    }
    let shell = create_model_and_norms();
    let progress = Progress::default();
    let model = Model::open(shell.path("m.psm")).unwrap();
    let norms = Norms::read(&[Source::from(shell.path("norms.csv"))], &progress).unwrap();
    let scorer = Evenness(&model);
    let study = UsfStudy { custom: vec![("evenness", &scorer)], ..Default::default() };
    let outcomes = study_usf(&model, &norms, &study, &progress).unwrap().results.outcomes;
    assert!(outcomes.iter().map(|outcome| &outcome.name).eq(["frequency", "evenness"]));
    assert!((outcomes[1].both.rho.unwrap().mean - 1.0).abs() < 1e-12);
    // The first associate ties with the 59 other even words, or 58 if the cue is one of them.
    assert!((30.0..=30.5).contains(&outcomes[1].both.rank.unwrap()));
}

#[test]
fn similarity_lists_shared_senses() {
    let shell = Shell::new();
    let output = shell.run("similarity bass trout");
    let shared = output.split_once("Senses that they share:\n").unwrap().1;
    assert!(shared.lines().next().unwrap().contains("fish"), "{shared}");
}

#[test]
fn study_order_effects_is_deterministic_for_a_seed() {
    let shell = Shell::new();
    let run =
        |options: &str| shell.run(&format!("study order-effects --trials 50 -o out {options}"));
    assert_eq!(run("--seed 1"), run("--seed 1 --threads 1"));
    assert_ne!(run("--seed 1"), run("--seed 2"));
    assert_eq!(shell.read_text("out/items.tsv").lines().count(), 1 + 21 * 50);
}

#[test]
fn similarity_and_associates_share_one_distribution() {
    // The 8,000 most frequent words are responses, so the two rare ones at the end are not.
    let shell = Shell::new();
    let mut text = String::new();
    for number in 0..8000 {
        text += &format!("w{number} w{} w{number} w{}\n", (number + 1) % 8000, (number + 2) % 8000);
    }
    shell.run_with_input(0, "count - -o m.psm --keep-text 0", text + "abel cain w1\n");
    shell.write("norms.csv", "cue,target,strength\nw1,w2,0.5\nw2,w1,0.2\nw3,w1,0.1\n");
    shell.write("responses.txt", "cain\n");
    shell.write("pairs.csv", "word1,word2\nabel,cain\nabel,w1\nw1,cain\nw1,w2\n");
    shell.run("fit norms.csv -m m.psm --responses responses.txt -o fit.psf");

    for (options, abel_is_response) in [("-m m.psm", true), ("-m m.psm --fitted fit.psf", false)] {
        for row in
            shell.run_json(&format!("similarity --pairs pairs.csv --measure association {options}"))
        {
            for (cue, target, direction) in [("a", "b", "forward"), ("b", "a", "backward")] {
                let cue = row[cue].as_str().unwrap();
                let ranked = shell.run_json(&format!("associates {cue} --top 9000 {options}"));
                let associate = ranked.iter().find(|entry| entry["word"] == row[target]);
                assert_eq!(associate.is_some(), abel_is_response || row[target] != "abel");
                match associate.map(|entry| entry["score"].as_f64().unwrap()) {
                    Some(expected) => {
                        assert!((row[direction].as_f64().unwrap() / expected - 1.0).abs() < 1e-4)
                    }
                    None => assert!(row[direction].is_null(), "{row}"),
                }
            }
        }
    }
    let [_, errors] = shell.run_with_input(
        0,
        "similarity abel cain --measure association -m m.psm --fitted fit.psf",
        "",
    );
    assert!(errors.contains("\"abel\". `fit --responses FILE` adds words"), "{errors}");
}
