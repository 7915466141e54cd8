//! Tests of the calls that take options and return serialisable results.

use std::num::NonZeroUsize;

use ndarray::array;
use polysem_geometry::{
    AnalogyOptions, CandidateFilter, CornerOrder, Error, Labels, Progress, Sentences, Shape,
    ShapeOptions, Source, Weighting, WordSpace, WordSpaceOptions,
};
use serde_json::{json, to_value};

const VECTORS: &str = "man 1 0 1\nwoman -1 0 1\nking 1 1 1\nqueen -1 1 1\nnewt 0 -1 0\n";

fn open_space(options: &WordSpaceOptions) -> Result<WordSpace, Error> {
    WordSpace::open(Source::text(VECTORS), options, &Progress::default())
}

#[test]
fn open_truncates_before_it_reduces() {
    let options = WordSpaceOptions {
        max_words: NonZeroUsize::new(2),
        rank: NonZeroUsize::new(3),
        power: Some(1.0),
        ..WordSpaceOptions::default()
    };
    let space = open_space(&options).unwrap();
    assert_eq!([space.len(), space.dimensions()], [2, 2]);
    assert!(space.norms().iter().all(|norm| (norm - 2f32.sqrt()).abs() < 1e-5));
}

#[test]
fn open_rejects_inapplicable_options() {
    let power = WordSpaceOptions { power: Some(1.0), ..WordSpaceOptions::default() };
    assert!(matches!(open_space(&power), Err(Error::InvalidParameter { name: "power", .. })));
    let weighting =
        WordSpaceOptions { weighting: Some(Weighting::default()), ..Default::default() };
    assert!(matches!(open_space(&weighting), Err(Error::Malformed { .. })));
}

#[test]
fn checked_accessors_reject_an_index_out_of_range() {
    let space = open_space(&WordSpaceOptions::default()).unwrap();
    assert_eq!(space.get_vector(4), Some(array![0.0, -1.0, 0.0]));
    assert!(space.get_vector(5).is_none() && space.get_points(&[0, 5]).is_none());
    assert_eq!(space.cosine(0, 5), None);
    assert!(matches!(space.neighbours(5, 1), Err(Error::InvalidParameter { name: "word", .. })));
    let products = space.try_compute_dot_products(array![1.0].view());
    assert!(matches!(products, Err(Error::DimensionMismatch { expected: 3, actual: 1, .. })));
}

#[test]
fn candidate_filter_intersects_its_conditions() {
    let vocabulary = Labels::from_iter(["otter", "owl", "Osprey", "heron"]);
    let mut filter: CandidateFilter =
        serde_json::from_value(json!({"among": ["Owl", "Osprey", "heron", "yak"], "prefix": "o"}))
            .unwrap();
    assert_eq!(filter.to_mask(&vocabulary).unwrap(), [false, true, true, false]);
    filter.except = vec!["owl".into(), "Osprey".into()];
    assert!(matches!(filter.to_mask(&vocabulary), Err(Error::Empty(_))));
}

#[test]
fn solve_analogy_excludes_the_given_words_by_default() {
    let space = open_space(&WordSpaceOptions::default()).unwrap();
    for (keep_given, expected_count) in [(false, 2), (true, 5)] {
        let options = AnalogyOptions { keep_given, ..AnalogyOptions::default() };
        let answers = space.solve_analogy(["man", "woman", "king"], &options).unwrap();
        assert_eq!((&*answers[0].word, answers.len()), ("queen", expected_count));
    }
}

#[test]
fn measure_shape_reports_the_pairing_and_the_corners() {
    let space = open_space(&WordSpaceOptions::default()).unwrap();
    let words = ["Man", "woman", "queen", "king"];
    let best = space
        .measure_shape(
            &Shape::Parallelogram,
            &words,
            &ShapeOptions::default(),
            &Progress::default(),
        )
        .unwrap();
    let fields = to_value(&best).unwrap();
    assert_eq!(
        json!([fields["shape"], fields["distance"], fields["pairing"]]),
        json!(["parallelogram", 0.0, 2])
    );
    assert_eq!(best.corners, ["man", "woman", "king", "queen"]);

    let options = ShapeOptions { order: Some(CornerOrder::Given), unit: false };
    let linear = Shape::from_equations(&[vec![1.0, -1.0, -1.0, 1.0]], 4).unwrap();
    let given = space.measure_shape(&linear, &words, &options, &Progress::default()).unwrap();
    assert!((given.distance - 2.0).abs() < 1e-9 && given.details.is_none(), "{given:?}");
}

#[test]
fn measure_shape_solves_conditions_of_sentences_from_text() {
    let text = Source::text("A sings.\nB sings.\nC works.\nD works.\nA meets B.\n");
    let sentences = Sentences::read(&text, &["A", "b", "c", "d"], &Progress::default()).unwrap();
    assert_eq!(sentences.skipped_count(), 1);
    let order = Some(CornerOrder::Given);
    let result =
        sentences.measure_shape(&Shape::Parallelogram, order, &Progress::default()).unwrap();
    assert_eq!(result.measurement.distance, 0.0);
    let conditions = to_value(&result.conditions).unwrap();
    assert_eq!(conditions["R"], json!([[1.0, -1.0, -1.0, 1.0]]));
    assert_eq!(conditions["sentences"][0], json!({"text": "a sings", "count": 1.0}));
    assert_eq!(conditions["joint"]["groups"][1], json!({"sentences": [2, 3], "sum_of": null}));
}

#[test]
fn reorder_targets_rejects_non_permutation() {
    for order in [&[0, 0][..], &[0], &[0, 1, 2], &[0, 2]] {
        let result = Sentences::new(&["a", "b"]).unwrap().reorder_targets(order);
        assert!(matches!(result, Err(Error::InvalidParameter { name: "order", .. })), "{order:?}");
    }
}
