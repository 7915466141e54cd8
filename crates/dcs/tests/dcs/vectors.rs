use std::time::Duration;

use fastrand::Rng;
use polysem_dcs::{
    CheckpointOptions, Field, Model, TrainOptions, Trainer, Tree, TreeCorpus, TripleRow, train,
};
use polysem_io::store::StoreReader;
use polysem_io::{Array, MemoryBudget, Progress, Result, Source};
use serde_json::{json, to_value};

use crate::random;

/// Hunters eat fish, and fish eat bugs, so a fish is as often a subject as an object.
fn generate_corpus(seed: u64) -> Source {
    let [hunters, fish, bugs] = [["otter", "mink"], ["eel", "perch"], ["larva", "snail"]];
    let mut rng = Rng::with_seed(seed);
    let generate_line = |_| {
        let (subjects, verb, field, objects) = rng
            .choice([
                (hunters, "eat", "COMP", fish),
                (fish, "nibble", "COMP", bugs),
                (fish, "flee", "COMP", hunters),
                (hunters, "live", "in", ["den", "holt"]),
            ])
            .unwrap();
        format!(
            "{verb}(SUBJ: {}, {field}: {})\n",
            subjects[rng.usize(..2)],
            objects[rng.usize(..2)]
        )
    };
    Source::text((0..60).map(generate_line).collect::<String>())
}

fn create_options() -> TrainOptions {
    TrainOptions { dimension: 12, ..TrainOptions::default() }
}

fn run_single_threaded<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

pub fn train_test_model() -> Model {
    run_single_threaded(|| {
        train(&[generate_corpus(0)], &create_options(), &Progress::default()).unwrap()
    })
}

fn serialize_model(model: &Model) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    model.save(file.path(), &Progress::default()).unwrap();
    std::fs::read(file.path()).unwrap()
}

fn parse_tree(text: &str) -> Tree {
    text.parse().unwrap()
}

#[test]
fn train_learns_argument_roles() {
    let parallel_model =
        train(&[generate_corpus(0)], &create_options(), &Progress::default()).unwrap();
    for model in [train_test_model(), parallel_model] {
        for (question, expected) in [
            ("eat(SUBJ: ?)", ["mink", "otter"]),
            ("eats(COMP: ?)", ["eel", "perch"]),
            ("flee(COMP: ?)", ["mink", "otter"]),
            ("live(SUBJ: otters, in: ?)", ["den", "holt"]),
        ] {
            let answers = model.answers(&parse_tree(question), 2).unwrap();
            let mut words = Vec::from_iter(answers.iter().map(|answer| answer.word.as_str()));
            words.sort();
            assert_eq!(words, expected, "{question}");
        }
        for [subject, verb, object] in
            [["otter", "eat", "eel"], ["eel", "flee", "otter"], ["Mink", "live_in", "den"]]
        {
            let triple =
                TripleRow { subject: subject.into(), verb: verb.into(), object: object.into() };
            assert!(
                model.score_triple(&triple).unwrap()
                    > model.score_triple(&triple.swap_arguments()).unwrap()
            );
        }
        let compute_similarity = |model: &Model, other| {
            model.similarity(&parse_tree("otter eat eel"), &parse_tree(other)).unwrap()
        };
        assert!(
            compute_similarity(&model, "mink eat perch")
                > compute_similarity(&model, "eel eat otter")
        );
        assert!(compute_similarity(&model.without_matrices(), "eel eat otter") > 0.9999);
        let nearest = model.neighbours(&parse_tree("eat(COMP: eel)"), 1).unwrap();
        assert_eq!(nearest[0].tree.to_string(), "eat(COMP: perch)");
        assert!(
            model
                .compose_query(&parse_tree("oter"))
                .unwrap_err()
                .to_string()
                .contains("did you mean \"otter\"")
        );
    }
}

#[test]
fn resume_on_one_thread_reproduces_uninterrupted_model() {
    let progress = Progress::default();
    let expected_bytes = serialize_model(&train_test_model());
    let read_corpus = |seed, budget| {
        TreeCorpus::read(&[generate_corpus(seed)], false, &budget, &progress).unwrap()
    };
    let corpus = read_corpus(0, MemoryBudget::from(1));
    let mut losses = Vec::new();
    let mut model = Trainer::new(&corpus, &create_options()).unwrap().to_model();
    let error = Trainer::resume(&read_corpus(1, MemoryBudget::default()), &model).unwrap_err();
    assert!(error.to_string().contains("trained on a different corpus"), "{error}");
    run_single_threaded(|| {
        while model.history().steps_done < model.history().steps {
            let checkpoint =
                Model::open(Source::memory("checkpoint", serialize_model(&model))).unwrap();
            let mut trainer = Trainer::resume(&corpus, &checkpoint).unwrap();
            losses.push(trainer.advance(&progress).unwrap().unwrap().loss);
            model = trainer.to_model();
        }
    });
    assert!(serialize_model(&model) == expected_bytes);
    assert!(losses.len() > 10 && losses[losses.len() - 1] < 0.8 * losses[0], "{losses:?}");
    let reseeded =
        train(&[generate_corpus(0)], &TrainOptions { seed: 1, ..create_options() }, &progress)
            .unwrap();
    assert_ne!(
        reseeded.compose_query(&parse_tree("otter")).unwrap(),
        model.compose_query(&parse_tree("otter")).unwrap()
    );
}

/// Returns the product of a row vector with matrix number `index` of `matrices`.
fn multiply_naively(vector: &[f32], matrices: &[f32], index: usize) -> Vec<f32> {
    let dimension = vector.len();
    let matrix = &matrices[index * dimension * dimension..];
    (0..dimension)
        .map(|j| (0..dimension).map(|i| vector[i] * matrix[i * dimension + j]).sum())
        .collect()
}

#[test]
fn compose_query_matches_equation_4() {
    let model = train_test_model();
    let mut rng = Rng::with_seed(3);
    let reader =
        StoreReader::new(Source::memory("pond", serialize_model(&model)).open().unwrap()).unwrap();
    let matrices: Array<f32> = reader.read("matrices").unwrap();
    for _ in 0..100 {
        let tree = random::generate_tree(rng.usize(2..7), &mut rng);
        let children = Vec::from_iter(tree.edges().filter(|(_, edge)| edge.parent == 0));
        let mut expected =
            model.compose_query(&Tree::from_word(&tree.nodes()[0].word, None)).unwrap();
        for (child, edge) in &children {
            let [child_field, parent_field] = [&edge.child_field, &edge.parent_field]
                .map(|field| model.fields().position(|name| name == field.as_str()).unwrap());
            let child_query = model.compose_query(&tree.subtree(*child)).unwrap();
            let projected = multiply_naively(&child_query, &matrices, 2 * child_field);
            let transformed = multiply_naively(&projected, &matrices, 2 * parent_field + 1);
            for (sum, term) in expected.iter_mut().zip(transformed) {
                *sum += term / children.len() as f32;
            }
        }
        let actual = model.compose_query(&tree).unwrap();
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{tree}");
    }
}

fn train_on_text(text: &str, options: TrainOptions) -> Result<Model> {
    run_single_threaded(|| train(&[Source::text(text)], &options, &Progress::default()))
}

#[test]
fn neighbours_scores_by_similarity_and_excludes_parts_of_query() {
    let model = train_test_model();
    let query = parse_tree("Otters eat eel");
    let neighbours = model.neighbours(&query, usize::MAX).unwrap();
    let is_neighbour =
        |text: &str| neighbours.iter().any(|neighbour| neighbour.tree.to_string() == text);
    assert_eq!(["eat", "otter", "eat(COMP: eel)"].map(is_neighbour), [false; 3]);
    assert_eq!(["mink", "eat(COMP: perch)", "flee(COMP: otter)"].map(is_neighbour), [true; 3]);
    assert!(
        neighbours
            .iter()
            .all(|neighbour| neighbour.score == model.similarity(&query, &neighbour.tree).unwrap())
    );
}

#[test]
fn answers_infers_word_classes_before_rerooting() {
    let text = "clean/v(SUBJ: maid, COMP: floor)\nclean/v(SUBJ: maid, COMP: shirt)\n\
                shirt(SUBJ of clean/a)\nshirt(SUBJ of white/a)\nwear(SUBJ: maid, COMP: shirt)";
    let model = train_on_text(text, create_options()).unwrap();
    let rank_answers = |question: &str| model.answers(&parse_tree(question), 9).unwrap();
    assert_eq!(rank_answers("clean(SUBJ: ?)"), rank_answers("clean/v(SUBJ: ?)"));
    assert_ne!(rank_answers("clean(SUBJ: ?)"), rank_answers("clean/a(SUBJ: ?)"));
    assert_eq!(rank_answers("shirt(SUBJ of ?)"), rank_answers("shirt(SUBJ of ?/a)"));
}

#[test]
fn compose_query_rejects_overflowing_vector() {
    let unstable_options = TrainOptions { matrix_rate: 1.0, inverse_pull: 0.0, ..create_options() };
    let model = run_single_threaded(|| {
        train(&[generate_corpus(0)], &unstable_options, &Progress::default()).unwrap()
    });
    let mut deep_tree = parse_tree("eel");
    for _ in 0..1000 {
        deep_tree = parse_tree("eat").with_child(Field::Comp, Field::Arg, deep_tree);
    }
    let errors =
        [model.similarity(&deep_tree, &deep_tree).err(), model.answers(&deep_tree, 1).err()];
    assert!(errors.iter().all(|error| error.as_ref().unwrap().to_string().contains("overflows")));
    assert!(model.find_nearest(&parse_tree("eel"), &[deep_tree], 1).unwrap().is_empty());
}

#[test]
fn train_fails_on_divergence_or_without_paths() {
    let chain = format!("{}eel{}", "eat(COMP: ".repeat(33), ")".repeat(33));
    let unstable_options =
        TrainOptions { matrix_rate: 1.0, path_length: 32, epochs: Some(2), ..create_options() };
    let error = train_on_text(&chain, unstable_options).unwrap_err();
    assert!(error.to_string().contains("diverged"), "{error}");

    let disconnected = "eat(COMP: eel)\neat(COMP: newt)\nflee(SUBJ: perch)\nflee(SUBJ: frog)";
    let error = train_on_text(disconnected, TrainOptions { vocabulary: 2, ..create_options() })
        .unwrap_err();
    assert!(error.to_string().contains("no path joins"), "{error}");
}

#[test]
fn run_with_checkpoints_resumes_to_the_uninterrupted_model() {
    fn assert_shareable<T: Send + Sync + 'static>(_: &T) {}
    let progress = Progress::default();
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("pond.psm");
    let corpus =
        TreeCorpus::read(&[generate_corpus(0)], false, &MemoryBudget::default(), &progress)
            .unwrap();
    let mut reports = Vec::new();
    for time_limit in [Some(Duration::ZERO), None] {
        let mut trainer = match time_limit {
            Some(_) => Trainer::new(&corpus, &create_options()).unwrap(),
            None => Trainer::resume(&corpus, &Model::open(&path).unwrap()).unwrap(),
        };
        assert_shareable(&trainer);
        let checkpoints = CheckpointOptions { time_limit, ..CheckpointOptions::default() };
        run_single_threaded(|| {
            trainer.run_with_checkpoints(&(&path).into(), &checkpoints, &progress, &mut |report| {
                reports.push(*report)
            })
        })
        .unwrap();
    }
    let model = Model::open(&path).unwrap();
    assert_eq!([reports[0].completed, reports[reports.len() - 1].completed], [0.05, 1.0]);
    assert_eq!(reports.iter().map(|report| report.path_count).sum::<u64>(), model.history().paths);
    assert!(serialize_model(&model) == serialize_model(&train_test_model()));
}

#[test]
fn score_table_and_compare_trees_label_their_results() {
    let model = train_test_model();
    let table = Source::memory("t.tsv", "subject\tverb\tobject\notter\teat\teel\nyak\teat\teel\n");
    let rows = model.score_table(table, &Progress::default()).unwrap();
    assert_eq!(rows[0].score, Some(model.score(&parse_tree("otter eat eel")).unwrap()));
    let expected = json!({"subject": "yak", "verb": "eat", "object": "eel", "score": null});
    assert_eq!(to_value(&rows[1]).unwrap(), expected);

    let similarity =
        model.compare_trees(parse_tree("otter eat eel"), parse_tree("otter eat eel")).unwrap();
    assert!((similarity.cosine - 1.0).abs() < 1e-6);
    assert_eq!(to_value(similarity).unwrap()["a"], "eat(SUBJ: otter, COMP: eel)");
}
