//! Each stage from weights to scores, replaced by the caller's own.

use ndarray::{Array2, array};
use polysem_concepts::{ConceptRef, Context, Miner};
use polysem_io::{Error, Labels, Progress, Source};
use polysem_matrix::sprs::CsMat;
use polysem_matrix::{Matrix, Model, Weight, Weighting};
use polysem_subspace::{
    Association, AssociationModel, CompareOptions, Comparer, ContextFilter, Measure, Norms, Panel,
    SalienceFitOptions, SenseFinder, Space, Subspace, SubspaceBasis, WordPairs,
};

const BASS: u32 = 0;
const TROUT: u32 = 1;

/// "bass" has the three contexts of the fish, and less often the three of the instruments.
fn build_matrix() -> Matrix {
    let words = Labels::from_iter(["bass", "trout", "perch", "carp", "guitar", "cello", "banjo"]);
    let contexts = Labels::from_iter(["river", "swim", "fin", "band", "play", "string"]);
    let values: Array2<f32> = array![
        [9., 8., 7., 2., 3., 6.],
        [8., 9., 6., 0., 0., 0.],
        [7., 6., 9., 0., 0., 0.],
        [9., 7., 8., 0., 0., 0.],
        [0., 0., 0., 9., 8., 7.],
        [0., 0., 0., 6., 9., 9.],
        [0., 0., 0., 7., 8., 6.],
    ];
    Matrix::from_dense(words, contexts, values.view()).unwrap()
}

fn build_weight_model() -> Model {
    Model::from_weights(build_matrix()).unwrap()
}

/// Returns a model that has counts, and uses them as its weights.
fn build_count_model() -> Model {
    let weighting = Weighting { weight: Weight::Count, ..Weighting::default() };
    Model::from_matrix(build_matrix()).unwrap().with_weighting(weighting).unwrap()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-6, "expected {expected}, got {actual}");
}

#[test]
fn handles_are_send_sync_and_static() {
    fn check_bounds<T: Send + Sync + 'static>(handle: T) -> T {
        handle
    }
    let _: fn(_) -> (Space, SenseFinder, Association, Panel) = check_bounds;
    let comparer = check_bounds(Comparer::new(&build_weight_model()).unwrap());
    let scorer =
        comparer.panel(&[BASS, TROUT]).build_scorer(Measure::Trace, None, &Progress::default());
    drop(comparer);
    let thread = std::thread::spawn(move || scorer.unwrap().score(BASS, TROUT));
    assert!(thread.join().unwrap().is_some());
}

#[test]
fn custom_weights_reach_vectors_senses_and_measures() {
    for model in [build_weight_model(), build_count_model()] {
        assert_eq!(Space::new(&model).unwrap().compute_ppmi(BASS).data(), [9., 8., 7., 2., 3., 6.]);
        let senses = SenseFinder::new(&model).unwrap().senses("bass").unwrap();
        assert_eq!(senses.len(), 2);
        assert_close(senses[0].share, 24.0 / 35.0);
        let comparer = Comparer::new(&model).unwrap();
        let cosine = comparer.compare("bass", "trout", Measure::Cosine).unwrap().unwrap().forward;
        assert_close(cosine, 186.0 / (243.0f64 * 181.0).sqrt());
    }
}

#[test]
fn weight_model_rejects_operations_that_need_counts() {
    let model = build_weight_model();
    let comparer = Comparer::new(&model).unwrap();
    for &measure in Measure::ALL.iter().filter(|&&measure| measure != Measure::Metric) {
        match comparer.compare("bass", "trout", measure) {
            Err(Error::InvalidParameter { name: "measure", .. }) => assert!(measure.needs_counts()),
            result => assert!(result.unwrap().is_some() && !measure.needs_counts()),
        }
    }
    let options = CompareOptions { min_context_count: Some(5), ..CompareOptions::default() };
    let error = comparer.configure(&options).unwrap_err();
    assert!(matches!(error, Error::InvalidParameter { name: "min_context_count", .. }));
    let error = Association::new(&model, None, &[], &Progress::default()).unwrap_err();
    assert!(matches!(error, Error::InvalidParameter { name: "model", .. }));
}

#[test]
fn mined_concepts_span_subspaces_with_asymmetric_scores() {
    let model = build_weight_model();
    let space = Space::new(&model).unwrap();
    let context = Context::from_model(&model).unwrap();
    let concepts = Miner::new(&context).min_extent(2).collect().unwrap();
    let bass = Subspace::from_concepts(&space, BASS, concepts.iter()).unwrap();
    let trout = Subspace::from_concepts(&space, TROUT, concepts.iter()).unwrap();
    assert_eq!([bass.dimension(), trout.dimension()], [2, 1]);
    let scores = trout.compare(&bass, Measure::Trace).unwrap();
    assert_close(scores.forward, 186.0 * 186.0 / (194.0 * 181.0));
    assert_close(scores.backward, scores.forward / 2.0);

    let options = CompareOptions { basis: SubspaceBasis::Concepts, ..CompareOptions::default() };
    let comparer = Comparer::with_options(&model, &options).unwrap();
    let custom_comparers = [
        comparer.with_concepts(concepts.iter()).unwrap(),
        comparer.with_subspaces([(BASS, bass.clone()), (TROUT, trout.clone())]).unwrap(),
    ];
    for &measure in
        Measure::ALL.iter().filter(|measure| measure.needs_subspace() && !measure.needs_counts())
    {
        let expected = trout.compare(&bass, measure).unwrap();
        for comparer in &custom_comparers {
            let actual = comparer.compare("trout", "bass", measure).unwrap().unwrap();
            assert_close(actual.forward, expected.forward);
            assert_close(actual.backward, expected.backward);
        }
    }
    assert_eq!(custom_comparers[1].compare("carp", "bass", Measure::Trace).unwrap(), None);
}

#[test]
fn custom_concepts_replace_the_default_ones_for_every_basis() {
    let model = build_weight_model();
    let fish = ConceptRef { extent: &[0, 1, 2, 3], intent: &[0, 1, 2] };
    let default = Comparer::new(&model).unwrap();
    let custom = default.with_concepts([fish]).unwrap();
    for basis in [SubspaceBasis::Concepts, SubspaceBasis::Senses] {
        let options = CompareOptions { basis, ..CompareOptions::default() };
        let dimensions = [&default, &custom].map(|comparer| {
            comparer
                .configure(&options)
                .unwrap()
                .find_subspace("bass")
                .unwrap()
                .unwrap()
                .dimension()
        });
        assert_eq!(dimensions, [2, 1]);
    }
    assert!(custom.find_subspace("guitar").unwrap().is_none());
    let panel = default.panel(&[BASS, TROUT]).select_words(&custom, |_| true);
    let walk = panel.build_scorer(Measure::Walk, None, &Progress::default()).unwrap();
    assert_close(walk.score(BASS, TROUT).unwrap(), 1.0 / 3.0);
}

#[test]
fn select_concepts_divides_shared_weights_and_sorts_by_gain() {
    let space = Space::new(&build_weight_model()).unwrap();
    let concepts = [
        ConceptRef { extent: &[0, 4], intent: &[2, 3] },
        ConceptRef { extent: &[1, 2], intent: &[0] },
        ConceptRef { extent: &[0, 1], intent: &[1, 2] },
    ];
    let selected = space.select_concepts(BASS, concepts).unwrap();
    assert!(selected.iter().map(|concept| concept.gain).eq([11.5, 5.5]));
    assert_eq!(selected[0].intent, [1, 2]);
}

#[test]
fn restrict_to_concepts_reads_weights_beyond_the_stored_vector() {
    let weights = Array2::from_shape_fn((1, 1200), |(_, column)| column as f32 + 1.0);
    let contexts = Labels::from_iter((0..1200).map(|column| column.to_string()));
    let matrix = Matrix::from_dense(Labels::from_iter(["word"]), contexts, weights.view()).unwrap();
    let space = Space::new(&Model::from_weights(matrix).unwrap()).unwrap();
    let concept = ConceptRef { extent: &[0], intent: &[4, 1199] };
    assert_eq!(space.restrict_to_concepts(0, [concept]).unwrap()[0].data(), [5.0, 1200.0]);
}

#[test]
fn context_filter_matches_the_comparer_subspace_dimension() {
    let model = build_count_model();
    let comparer = Comparer::new(&model).unwrap();
    let space = comparer.space();
    let concepts = space.find_concepts(BASS);
    let vectors = space.restrict_to_concepts(BASS, concepts.iter().map(Into::into)).unwrap();
    for (min_context_count, expected_nonzeros) in [(2, &[3, 3][..]), (3, &[3, 2]), (4, &[3])] {
        let filter = ContextFilter { min_context_count, ..ContextFilter::default() };
        let filtered = filter.apply(space, BASS, &vectors).unwrap();
        assert_eq!(Vec::from_iter(filtered.iter().map(|vector| vector.nnz())), expected_nonzeros);
        let options = CompareOptions {
            basis: SubspaceBasis::Concepts,
            min_context_count: Some(min_context_count),
            ..CompareOptions::default()
        };
        let subspace =
            comparer.configure(&options).unwrap().find_subspace("bass").unwrap().unwrap();
        assert_eq!(subspace.dimension(), filtered.len());
    }
}

#[test]
fn dense_and_sparse_bases_give_the_same_subspace() {
    let rows = array![[1.0f32, 0.0, 2.0], [0.0, 3.0, 0.0], [1.0, 3.0, 2.0]];
    let dense = Subspace::from_dense(rows.view()).unwrap();
    let by_column = CsMat::csc_from_dense(rows.view(), 0.0);
    let sparse = Subspace::from_sprs(by_column.view()).unwrap();
    assert_eq!([dense.dimension(), sparse.dimension()], [2, 2]);
    let scores = dense.compare_weighted(&sparse, Measure::WeightedTrace, [1.0, 0.5]).unwrap();
    assert_close(scores.forward, 0.25);
    assert_close(scores.backward, 0.5);
    assert!(matches!(dense.compare(&sparse, Measure::Luce), Err(Error::InvalidParameter { .. })));
}

#[test]
fn invalid_concepts_and_subspaces_are_errors() {
    let comparer = Comparer::new(&build_weight_model()).unwrap();
    let sides: [[&[u32]; 2]; 3] = [[&[0, 7], &[1]], [&[0], &[6]], [&[0], &[2, 1]]];
    for [extent, intent] in sides {
        let concept = ConceptRef { extent, intent };
        assert!(matches!(comparer.with_concepts([concept]), Err(Error::InvalidEntry { .. })));
        let result = Subspace::from_concepts(comparer.space(), BASS, [concept]);
        assert!(matches!(result, Err(Error::InvalidEntry { .. })));
    }
    assert!(matches!(Subspace::from_concepts(comparer.space(), BASS, []), Err(Error::Empty(_))));
    let result = Subspace::from_dense(array![[1.0, 0.0], [f64::NAN, 0.0]].view());
    assert!(matches!(result, Err(Error::InvalidEntry { index, .. }) if index == [1]));
    let lines = [2, 3].map(|size| Subspace::from_dense(Array2::<f32>::ones((1, size)).view()));
    let result = comparer.with_subspaces((0..).zip(lines.map(Result::unwrap)));
    assert!(matches!(result, Err(Error::DimensionMismatch { expected: 2, actual: 3, .. })));
    let result = comparer.panel(&[7]).build_scorer(Measure::Cosine, None, &Progress::default());
    assert!(matches!(result, Err(Error::InvalidParameter { name: "word", .. })));
}

#[test]
fn compare_pairs_serializes_rows_and_explains_missing_scores() {
    let progress = Progress::default();
    let model = build_count_model();
    let fish = ConceptRef { extent: &[0, 1], intent: &[0, 1] };
    let comparer = Comparer::new(&model).unwrap().with_concepts([fish]).unwrap();
    let table = Source::text("cue,target\nbass,trout\ncello,yeti\n");
    let pairs = WordPairs::read(table, &progress).unwrap();
    assert_eq!(pairs.find_unknown_words(model.words()), ["yeti"]);
    let scores = comparer.compare_pairs(&pairs, &[Measure::ConceptRatio], None, &progress).unwrap();
    assert_eq!(
        serde_json::to_string(&scores).unwrap(),
        r#"[{"a":"bass","b":"trout","measure":"concept-ratio","forward":1.0,"backward":1.0},"#
            .to_owned()
            + r#"{"a":"cello","b":"yeti","measure":"concept-ratio","forward":null,"backward":null}]"#
    );
    assert_eq!(comparer.explain_missing_scores(&scores, None).words_without_concepts, ["cello"]);
}

#[test]
fn fit_salience_summarizes_the_norms_and_ranks_associates() {
    let progress = Progress::default();
    let model = build_count_model();
    let table = Source::text("cue,target,strength\ntrout,bass,0.6\nbass,trout,0.1\nyeti,bass,0.2");
    let norms = Norms::read(&[table], &progress).unwrap();
    let options = SalienceFitOptions::default();
    let (fitted, summary) =
        AssociationModel::fit_salience(&model, &norms, &options, &progress).unwrap();
    assert_eq!([summary.cue_count, summary.known_cue_count, summary.pair_count], [3, 2, 1]);
    let salience = fitted.salience().unwrap().salience();
    assert!(salience[BASS as usize] > salience[TROUT as usize]);
    let association = Association::new(&model, fitted.salience(), &[], &progress).unwrap();
    let ranking = association.find_associates("trout", 10).unwrap();
    assert_close(ranking.iter().map(|scored| scored.score).sum(), 1.0);
    assert!(matches!(association.find_associates("yeti", 1), Err(Error::UnknownLabel { .. })));
}
