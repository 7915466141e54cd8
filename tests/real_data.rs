//! The whole pipeline on Wikipedia and on public benchmark contexts.
//!
//! `POLYSEM_DATA` names the directory that contains them. Without it, these tests are skipped.

#[allow(dead_code)]
#[path = "cli/shell.rs"]
mod shell;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use polysem::concepts::SimdLevel;
use polysem::studies::Analogies;
use polysem::{Context, Miner, Progress};
use serde_json::{Value, json};
use shell::{Shell, find_sense_index, get_benchmark_score, get_measure_results, get_test_score};

/// A test that takes the data directory.
type DataTest = fn(&Path);

const TESTS: [(&str, DataTest); 7] = [
    ("text_pipeline_meets_quality_bounds", text_pipeline_meets_quality_bounds),
    ("triple_pipeline_gives_known_results", triple_pipeline_gives_known_results),
    ("read_analogies_gives_known_counts", read_analogies_gives_known_counts),
    ("study_usf_meets_quality_bounds", study_usf_meets_quality_bounds),
    ("count_gives_known_treebank_sizes", count_gives_known_treebank_sizes),
    ("miner_gives_known_concept_counts", miner_gives_known_concept_counts),
    ("lattice_and_basis_have_known_sizes", lattice_and_basis_have_known_sizes),
];

fn main() -> std::process::ExitCode {
    let data_directory = PathBuf::from(std::env::var_os("POLYSEM_DATA").unwrap_or_default());
    let is_ignored = data_directory.as_os_str().is_empty();
    let trials = TESTS.map(|(name, run_test)| {
        let data_directory = data_directory.clone();
        let trial = Trial::test(name, move || {
            run_test(&data_directory);
            Ok(())
        });
        trial.with_ignored_flag(is_ignored)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}

/// Returns a shell whose directory contains a copy of `file`, named `input`.
fn create_shell(file: &Path) -> Shell {
    let shell = Shell::new();
    std::fs::copy(file, shell.path("input")).unwrap();
    shell
}

fn to_f64(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Asserts that the two lists of related words select different senses of `word`.
fn assert_distinct_senses(shell: &Shell, word: &str, first: &[&str], second: &[&str]) {
    let senses = &shell.run_json(&format!("senses {word} --model wiki.psm"))[0];
    assert_ne!(find_sense_index(senses, first), find_sense_index(senses, second), "{word}");
}

fn assert_asymmetric(shell: &Shell, pair: &str) {
    let scores =
        &shell.run_json(&format!("similarity {pair} --measure centroid --model wiki.psm"))[0];
    let [forward, backward] = ["forward", "backward"].map(|key| to_f64(&scores[key]));
    assert!(forward > 0.0 && backward > 0.0 && forward != backward, "{scores}");
}

fn text_pipeline_meets_quality_bounds(data_directory: &Path) {
    let shell = create_shell(&data_directory.join("corpus/enwiki.txt.zst"));
    shell.run("count input -o wiki.psm");
    assert_distinct_senses(&shell, "bass", &["trout", "fish"], &["guitar", "drums"]);
    assert_distinct_senses(&shell, "java", &["bytecode", "javascript"], &["sumatra", "island"]);
    assert_distinct_senses(&shell, "apple", &["macintosh", "microsoft"], &["fruit", "pear"]);
    assert_distinct_senses(&shell, "tie", &["game", "win"], &["shirt", "dress"]);
    assert_asymmetric(&shell, "japan china");
    check_geometry_studies(&shell, data_directory);

    std::fs::copy(data_directory.join("senses/coarse.tsv.zst"), shell.path("coarse.tsv.zst"))
        .unwrap();
    std::fs::copy(data_directory.join("categories/battig.csv"), shell.path("battig.csv")).unwrap();
    let senses = &shell
        .run_json("study senses -m wiki.psm --data coarse.tsv.zst --pseudo-words 40 -o out")[0];
    for (test, min_score) in
        [("pseudo-words of 2", 0.6), ("pseudo-words of 3", 0.6), ("coarse", 0.27)]
    {
        let score = get_test_score(senses, test, "polysem");
        let baseline = get_test_score(senses, test, "Chinese Whispers");
        assert!(score > min_score && score > baseline, "{test}: got {score}, baseline {baseline}");
    }
    check_sense_benchmarks(&shell, data_directory);
    let categories = &shell.run_json("study categories -m wiki.psm --data battig.csv -o out")[0];
    assert!(
        get_test_score(categories, "battig", "fuzzy")
            > get_test_score(categories, "battig", "cosine")
    );
}

fn check_sense_benchmarks(shell: &Shell, data_directory: &Path) {
    for (file, name) in [
        ("induction/homonyms.tsv", "homonyms.tsv"),
        ("senses/Dataset-SemEval-2013-13.csv.gz", "semeval.csv.gz"),
        ("change/dwug_en.tar.zst", "dwug.tar.zst"),
    ] {
        std::fs::copy(data_directory.join(file), shell.path(name)).unwrap();
    }
    let study = "study senses -m wiki.psm -o out --protocol";
    let tagged = &shell.run_json(&format!("{study} tagging --data homonyms.tsv"))[0];
    assert!(get_benchmark_score(tagged, "homonyms", "separated") >= 0.9);
    let clustered = &shell
        .run_json(&format!("{study} clustering --data semeval.csv.gz --data dwug.tar.zst"))[0];
    assert!(get_benchmark_score(clustered, "semeval", "SemEval-2013 AVG") > 0.2);
    assert!(get_benchmark_score(clustered, "dwug", "graded change rho") > 0.2);
}

fn check_geometry_studies(shell: &Shell, data_directory: &Path) {
    for file in ["analogy/questions-words.txt", "similarity/bruni_men.txt"] {
        std::fs::copy(data_directory.join(file), shell.path(file.split('/').next().unwrap()))
            .unwrap();
    }
    let options = "-m wiki.psm --data analogy -o out";
    let results =
        &shell.run_json(&format!("study parallelograms {options} --sizes 10000 --rank 8"))[0];
    let space = &results["spaces"][0];
    let means =
        ["analogy", "shuffled", "matched", "random"].map(|kind| to_f64(&space[kind]["mean"]));
    assert!(means.is_sorted() && means[0] < 0.45 && means[3] > 0.5, "{means:?}");
    let analogies = &shell.run_json(&format!("study analogy {options} --vocab 8000"))[0]["tests"]
        [0]["accuracy"];
    assert!(
        to_f64(&analogies["3cosmul"]) > to_f64(&analogies["nearest to c"]) + 0.15,
        "{analogies}"
    );
    let similarity =
        &shell.run_json("study similarity -m wiki.psm --data similarity -o out")[0]["tests"][0];
    assert!(to_f64(&similarity["spearman"]) > 0.65, "{similarity}");
}

fn read_analogies_gives_known_counts(data_directory: &Path) {
    let file = data_directory.join("analogy/questions-words.txt").into();
    let relations = Analogies::read(&file, &Progress::default()).unwrap().relations;
    let pairs = Vec::from_iter(relations.iter().map(|relation| relation.list_pairs()));
    assert!(
        pairs.iter().map(Vec::len).eq([23, 116, 30, 68, 23, 32, 29, 37, 34, 33, 41, 40, 37, 30])
    );
    let mut analogies = Vec::new();
    for section in &pairs {
        for (index, &pair) in section.iter().enumerate() {
            analogies.extend(section[..index].iter().map(|&other| BTreeSet::from([other, pair])));
        }
    }
    let repeated_word_count = analogies
        .iter()
        .filter(|analogy| BTreeSet::from_iter(analogy.iter().flatten()).len() < 4)
        .count();
    assert_eq!(analogies.len(), 15_247);
    assert_eq!(BTreeSet::from_iter(&analogies).len(), 14_994);
    assert_eq!(repeated_word_count, 159);
    let distinct_pairs = BTreeSet::from_iter(pairs.concat());
    assert_eq!(distinct_pairs.len(), 550);
    assert_eq!(BTreeSet::from_iter(distinct_pairs.iter().flatten()).len(), 905);
}

fn study_usf_meets_quality_bounds(data_directory: &Path) {
    let shell = create_shell(&data_directory.join("corpus/enwiki.txt.zst"));
    std::fs::create_dir(shell.path("usf")).unwrap();
    for file in std::fs::read_dir(data_directory.join("usf")).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), shell.path("usf").join(file.file_name())).unwrap();
    }
    shell.run("count input --include usf --keep-text 0 -o wiki.psm");
    let results =
        &shell.run_json("study usf -m wiki.psm --data usf --measure association -o out")[0];
    let expected_example = json!({"a": "assist", "b": "help", "forward": 0.842, "backward": 0.016});
    assert_eq!(results["normed_words"], 5018);
    assert_eq!(results["examples"][2], expected_example);

    let frequency = get_measure_results(results, "frequency");
    assert!((to_f64(&frequency["rho"]["mean"]) - 0.35).abs() < 0.03);
    let association = get_measure_results(results, "association");
    for (metric, min_score) in [("direction", 0.72), ("rho", 0.47), ("partial", 0.33)] {
        assert!(to_f64(&association[metric]["mean"]) > min_score, "{metric}");
    }
    assert!(to_f64(&association["rank"]) <= 20.0);
}

fn count_gives_known_treebank_sizes(data_directory: &Path) {
    for (name, sentence_count, token_count) in [
        ("enwiki-spacy", 36_517, 963_494),
        ("en_ewt", 16_622, 254_818),
        ("ja_gsd-dev", 507, 12_287),
    ] {
        let shell = create_shell(&data_directory.join(format!("treebanks/{name}.conllu.zst")));
        shell.run(
            "count input --tokens whitespace --contexts documents --vocab 1000000 -o trees.psm",
        );
        let summary = &shell.run_json("info trees.psm")[0];
        assert_eq!(
            [&summary["shape"][1], &summary["total"]],
            [sentence_count, token_count],
            "{name}"
        );
        shell.run("tensor input --prepositions -o trees.pst");
    }
}

fn triple_pipeline_gives_known_results(data_directory: &Path) {
    let shell = create_shell(&data_directory.join("corpus/enwiki-svo.tsv.zst"));
    shell.run("tensor input -o wiki.pst");
    let summary = &shell.run_json("info wiki.pst")[0];
    assert_eq!(
        json!([summary["shape"], summary["nonzeros"], summary["total"]]),
        json!([[96_598, 41_259, 83_886], 1_597_972, 1_775_392])
    );
    assert_eq!(shell.run("triconcepts wiki.pst --min-size 2,2,2 --count"), "4609\n");
    shell.run("unfold wiki.pst -o wiki.psm");
    let concepts = shell.run_json("concepts wiki.psm --object play --min-extent 4 --min-intent 5");
    assert!(!concepts.is_empty());
    assert!(
        concepts
            .iter()
            .all(|concept| concept["extent"].as_array().unwrap().contains(&json!("play")))
    );
    assert_distinct_senses(
        &shell,
        "play",
        &["guitar/object", "piano/object"],
        &["game/object", "match/object"],
    );
    assert_asymmetric(&shell, "japan china");
}

fn miner_gives_known_concept_counts(data_directory: &Path) {
    for (name, min_extent, min_intent, count) in [
        ("ppmi_t5", 1, 1, 564_344),
        ("ppmi_t4", 1, 1, 4_935_938),
        ("ppmi_t3", 10, 10, 347_160),
        ("ppmi_t2", 40, 5, 751_619),
        ("marvel", 1, 1, 206_135),
        ("bms2", 1, 1, 1_691_049),
        ("retail", 2, 1, 2_109_005),
        ("mushroom", 1, 1, 238_709),
        ("chess", 600, 1, 27_701_005),
        ("connect", 5000, 1, 14_475_835),
    ] {
        let file = data_directory.join(format!("benchmarks/{name}.dat.zst"));
        let options = format!("--min-extent {min_extent} --min-intent {min_intent} --count");
        assert_eq!(
            create_shell(&file).run(&format!("concepts input {options}")),
            format!("{count}\n"),
            "{name}"
        );

        let context = Context::open_fimi(&file, &Progress::default()).unwrap();
        let objects = context.objects().clone();
        let attributes = context.attributes().clone();
        let transposed = Context::new(attributes, objects, context.crosses().transpose()).unwrap();
        // The largest results are counted at one SIMD level only, to limit the time.
        let levels = Vec::from_iter(SimdLevel::available());
        for level in levels.into_iter().rev().take(if count > 4_000_000 { 1 } else { usize::MAX }) {
            let miner = Miner::new(&transposed).min_extent(min_intent).min_intent(min_extent);
            assert_eq!(miner.max_simd(level).count().unwrap(), count, "{name} transposed, {level}");
        }
    }
}

#[track_caller]
fn assert_lattice_sizes(shell: &Shell, [concept_count, edge_count, implication_count]: [u32; 3]) {
    let expected = json!({"concepts": concept_count, "edges": edge_count});
    assert_eq!(shell.run_json("lattice input --count"), [expected]);
    assert_eq!(shell.run("implications input --count"), format!("{implication_count}\n"));
}

fn lattice_and_basis_have_known_sizes(data_directory: &Path) {
    for (name, sizes) in [
        ("animals_en", [35, 66, 29]),
        ("bodiesofwater_de", [28, 62, 3]),
        ("driveconcepts_en", [24, 50, 31]),
        ("livingbeings_en", [19, 32, 10]),
        ("music_en", [163, 507, 19]),
        ("planets_en", [12, 18, 10]),
        ("seasoningplanner_de", [532, 1593, 553]),
        ("tealady", [65, 148, 23]),
    ] {
        assert_lattice_sizes(
            &create_shell(&data_directory.join(format!("contexts/{name}.cxt"))),
            sizes,
        );
    }
    let shell = create_shell(&data_directory.join("benchmarks/mushroom.dat.zst"));
    assert_lattice_sizes(&shell, [238_710, 1_370_991, 2323]);
    let rows = shell.run("convert input - --to fimi");
    shell.write("input", rows.split_inclusive('\n').take(500).collect::<String>());
    assert_lattice_sizes(&shell, [17_782, 83_101, 2024]);
}
