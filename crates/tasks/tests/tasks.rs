//! Lenses, multiple choice, recall and word generation, mostly on seeded random vectors.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, array};
use polysem_geometry::WordSpace;
use polysem_io::{Error, Labels, Progress};
use polysem_matrix::Matrix;
use polysem_senses::Vector;
use polysem_subspace::{Lens, LensTerms, LensView, NeighbourOptions, Subspace};
use polysem_tasks::{
    CandidateFilter, Choice, ChoiceMethod, Coiner, CoinerOptions, GenerationOptions, Recall,
};
use serde_json::{json, to_value};

const WORD_COUNT: u32 = 14;
const DIMENSIONS: usize = 9;

/// Returns a dense space for an even `seed`, and a sparse one for an odd `seed`. Word 2 is a linear
/// combination of words 0 and 1.
fn generate_space(seed: u64) -> WordSpace {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut vectors = Array2::from_shape_fn((WORD_COUNT as usize, DIMENSIONS), |(word, column)| {
        if column == word % DIMENSIONS || rng.bool() { rng.f32() + 0.1 } else { 0.0 }
    });
    let combination = &vectors.row(0) * 0.3 + &vectors.row(1) * 0.7;
    vectors.row_mut(2).assign(&combination);
    let words = Labels::from_numbers(0..WORD_COUNT.into());
    if seed.is_multiple_of(2) {
        return WordSpace::from_dense(words, vectors.view()).unwrap();
    }
    let entries = vectors
        .indexed_iter()
        .map(|((word, column), &value)| (&words[word as u32], &words[column as u32], value.into()));
    WordSpace::from_matrix(&Matrix::from_labelled(entries).unwrap()).unwrap()
}

fn build_planet_space() -> WordSpace {
    let words = ["mercury", "venus", "zinc", "lead"].into_iter().collect();
    let vectors = array![[4., 3., 0.], [1., 0., 0.], [0., 1., 0.], [0., 3., 4.]];
    WordSpace::from_dense(words, vectors.view()).unwrap()
}

fn build_lens(space: &WordSpace, within: &[&str], without: &[&str]) -> Lens {
    let [within, without] =
        [within, without].map(|terms| terms.iter().map(|term| term.to_string()).collect());
    LensTerms { within, without }.to_lens(space, None).unwrap()
}

fn compute_projection_matrix(lens: &Lens) -> Array2<f64> {
    let mut matrix = Array2::eye(DIMENSIONS);
    for mut row in matrix.outer_iter_mut() {
        let basis_vector = Vector::new(DIMENSIONS, (0..DIMENSIONS).collect(), row.to_vec());
        row.assign(&lens.apply(&basis_vector).unwrap().to_dense());
    }
    matrix
}

#[track_caller]
fn assert_close<'a>(
    actual: impl IntoIterator<Item = &'a f64>,
    expected: impl IntoIterator<Item = &'a f64>,
) {
    for (actual, expected) in actual.into_iter().zip(expected) {
        assert!((actual - expected).abs() < 4e-3, "expected {expected}, got {actual}");
    }
}

#[test]
fn within_and_without_are_complementary_orthogonal_projections() {
    for seed in 0..200 {
        let space = generate_space(seed);
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut words = vec![0, 1, 2, 1];
        words.extend((0..rng.usize(..12)).map(|_| rng.u32(..WORD_COUNT)));
        assert_eq!(Subspace::from_words(&space, &words[..4]).unwrap().dimension(), 2);
        let span = Subspace::from_words(&space, &words).unwrap();
        let [within, without] = [Lens::Within(span.clone()), Lens::Without(span)]
            .map(|lens| compute_projection_matrix(&lens));
        for matrix in [&within, &without] {
            assert_close(&matrix.dot(matrix), matrix);
            assert_close(matrix.t(), matrix);
        }
        assert_close(&(&within + &without), &Array2::eye(DIMENSIONS));
        for word in words {
            let vector = space.vector(word).mapv(f64::from);
            assert_close(&within.dot(&vector), &vector);
        }
    }
}

#[test]
fn lens_view_cosines_match_those_of_projected_vectors() {
    let cases: [(&[&str], &[&str]); 3] =
        [(&["3", "4", "5"], &[]), (&[], &["0", "1"]), (&["3", "4", "5"], &["0", "1"])];
    for seed in 0..60 {
        let space = generate_space(seed);
        for (within, without) in cases {
            let lens = build_lens(&space, within, without);
            let matrix = compute_projection_matrix(&lens);
            let Ok(cosines) = lens.view(&space, true).compute_cosines(3) else { continue };
            for (word, actual) in (0..).zip(cosines) {
                let [a, b] = [3, word].map(|word| matrix.dot(&space.vector(word).mapv(f64::from)));
                assert_eq!(actual.is_nan(), lens.compute_cosine(&space, 3, word).is_none());
                assert!(
                    actual.is_nan() || word > 2 || without.is_empty(),
                    "words 0 to 2 must project to zero"
                );
                if b.dot(&b) > 0.01 {
                    let expected = a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt();
                    assert_close(
                        &[actual.into(), lens.compute_cosine(&space, 3, word).unwrap()],
                        &[expected; 2],
                    );
                }
            }
        }
    }
}

#[test]
fn compute_scores_matches_explicit_projection() {
    // For each method, the number of seeds at which it disagrees with the plain cosine.
    let mut disagreements = [0; 4];
    let options = [4, 5, 6, 7];
    for seed in 0..300 {
        let space = generate_space(seed);
        let choice = Choice::new(&space, 3, &options).unwrap();
        let lens = Lens::Within(Subspace::from_words(&space, &options).unwrap());
        let cosines = options.map(|option| lens.compute_cosine(&space, 3, option).unwrap_or(0.0));
        assert_close(&choice.compute_scores(ChoiceMethod::Projection), &cosines);

        let get_unit_vector = |word| space.unit_vector(word).unwrap().mapv(f64::from);
        let projection = compute_projection_matrix(&lens).dot(&get_unit_vector(3));
        let mut combination = Array1::<f64>::zeros(DIMENSIONS);
        let mut mean = Array1::<f64>::zeros(DIMENSIONS);
        for (&word, coefficient) in
            options.iter().zip(choice.compute_scores(ChoiceMethod::Regression))
        {
            combination += &(get_unit_vector(word) * coefficient);
            mean += &(get_unit_vector(word) / 4.0);
        }
        assert_close(&combination, &projection);
        let centred_cosines = options.map(|word| {
            let centred = get_unit_vector(word) - &mean;
            centred.dot(&projection)
                / (centred.dot(&centred) * projection.dot(&projection)).sqrt().max(1e-9)
        });
        assert_close(&choice.compute_scores(ChoiceMethod::Centred), &centred_cosines);

        for (count, &method) in disagreements.iter_mut().zip(ChoiceMethod::ALL) {
            *count +=
                usize::from(choice.select_best(method) != choice.select_best(ChoiceMethod::Cosine));
        }
    }
    assert_eq!(disagreements.map(|count| count > 0), [false, false, true, true]);
}

#[test]
fn sample_sequence_follows_the_softmax_distribution() {
    let space = generate_space(0);
    let candidates = Vec::from_iter(0..WORD_COUNT);
    let recall = Recall {
        length: 20_000,
        temperature: Some(0.2),
        span: Some(0),
        stays_on_cue: true,
        seed: 1,
    };
    let steps =
        recall.sample_sequence(&Lens::Identity.view(&space, true), Some(3), &candidates).unwrap();
    let weights = Array1::from_iter(
        candidates.iter().map(|&word| (space.cosine(3, word).unwrap() / 0.2).exp()),
    );
    for (word, probability) in candidates.into_iter().zip(&weights / weights.sum()) {
        let occurrences = Vec::from_iter(steps.iter().filter(|step| step.0 == word));
        assert!((occurrences.len() as f64 / 20_000.0 - probability).abs() < 0.012);
        assert_close([&occurrences[0].1], [&probability]);
    }
}

#[test]
fn sample_sequence_repeats_no_word_within_the_span() {
    let space = generate_space(2);
    let candidates = Vec::from_iter(0..WORD_COUNT);
    let sample_words = |span| {
        let recall = Recall { length: 60, span, temperature: Some(0.0), ..Recall::default() };
        let steps = recall
            .sample_sequence(&Lens::Identity.view(&space, true), Some(3), &candidates)
            .unwrap();
        Vec::from_iter([3].into_iter().chain(steps.iter().map(|&(word, _)| word)))
    };
    for span in 0..6 {
        let words = sample_words(Some(span));
        let has_repeat = |gap: usize| words.windows(gap + 1).any(|window| window[0] == window[gap]);
        assert_eq!(words.len(), 61);
        assert!(!(1..span + 1).any(has_repeat) && (span + 1..15).any(has_repeat), "{words:?}");
    }
    assert_eq!(sample_words(None).len(), WORD_COUNT as usize);
}

#[test]
fn to_lens_ignores_a_duplicate_term() {
    let space = generate_space(0);
    let actual = compute_projection_matrix(&build_lens(&space, &["3", " 3"], &[]));
    assert_eq!(actual, compute_projection_matrix(&build_lens(&space, &["3"], &[])));
}

#[test]
fn compute_cosine_is_none_for_a_zero_vector() {
    let vectors = array![[1.0, 2.0], [0.0, 0.0]];
    let space = WordSpace::from_dense(Labels::from_numbers(0..2), vectors.view()).unwrap();
    assert_eq!(
        [0, 1].map(|word| Lens::Identity.compute_cosine(&space, 0, word)),
        [Some(1.0), None]
    );
}

#[test]
fn regression_has_minimum_norm_for_dependent_options() {
    for seed in 0..100 {
        let space = generate_space(seed);
        let coefficients =
            Choice::new(&space, 3, &[0, 1, 2]).unwrap().compute_scores(ChoiceMethod::Regression);
        // The minimum-norm solution is orthogonal to the null space of the three unit vectors.
        let null_vector = [0.3, 0.7, -1.0]
            .into_iter()
            .zip(space.norms())
            .map(|(weight, &norm)| weight * f64::from(norm));
        assert_close(&[null_vector.zip(coefficients).map(|(a, b)| a * b).sum()], &[0.0]);
        assert_eq!(
            Choice::new(&space, 3, &[4, 4]).unwrap().select_best(ChoiceMethod::Regression),
            None
        );
    }
}

#[test]
fn sample_word_switches_script_only_where_a_known_word_does() {
    let iter_words = |kana: &'static str| {
        kana.chars().flat_map(move |a| kana.chars().map(move |b| format!("{a}ー{b}")))
    };
    let words =
        iter_words("ぱきとる").chain(iter_words("パキトッ")).chain(["パッと".to_owned()]).collect();
    let options = CoinerOptions { hidden: 4, ..CoinerOptions::default() };
    let mut coiner = Coiner::train(&words, &options, &Progress::default()).unwrap();
    let mut switches = BTreeSet::new();
    for _ in 0..500 {
        let kana = Vec::from_iter(coiner.sample_word("", 10.0).unwrap().replace('ー', "").chars());
        switches.extend(
            kana.windows(2)
                .filter(|pair| (pair[0] < 'ァ') != (pair[1] < 'ァ'))
                .map(String::from_iter),
        );
    }
    assert!(switches.iter().eq(["ッと"]), "{switches:?}");
}

#[test]
fn handles_are_send_sync_and_static() {
    fn assert_shareable<T: Send + Sync + 'static>() {}
    assert_shareable::<(WordSpace, Lens, LensView, Choice, Coiner)>();
}

#[test]
fn find_neighbours_applies_the_lens_and_the_filter() {
    let space = build_planet_space();
    let lens = Lens::Without(Subspace::from_words(&space, &[1]).unwrap());
    let mut options = NeighbourOptions::default();
    let lists = lens.find_neighbours(&space, &["Mercury"], &options).unwrap();
    let first = to_value(lists[0].records().next()).unwrap();
    assert_eq!(first, json!({"query": "mercury", "word": "zinc", "score": 1.0}));

    options.candidates.except = vec!["zinc".into()];
    let lists = lens.find_neighbours(&space, &["mercury"], &options).unwrap();
    assert!(lists[0].records().map(|record| record.word).eq(["lead"]));
    assert_close(&[lists[0].neighbours[0].score], &[0.6]);
}

#[test]
fn summarize_has_every_score() {
    let choice = Choice::from_words(&build_planet_space(), "mercury", &["zinc", "venus"]).unwrap();
    let summary = choice.summarize(ChoiceMethod::Cosine);
    assert_eq!(summary.choice.as_deref(), Some("venus"));
    assert_close(&[summary.options[0].cosine, summary.explained], &[0.6, 1.0]);
    for &method in ChoiceMethod::ALL {
        assert!(
            summary
                .options
                .iter()
                .map(|option| option.score(method))
                .eq(choice.compute_scores(method))
        );
    }
}

#[test]
fn recall_generates_only_candidates() {
    let view = Lens::Identity.view(&build_planet_space(), true);
    let recall = Recall { temperature: Some(0.0), ..Recall::default() };
    let filter = CandidateFilter { except: vec!["zinc".into()], ..CandidateFilter::default() };
    let steps = recall.generate_words(&view, Some("venus"), &filter, &Progress::default()).unwrap();
    let expected = json!([{"word": "mercury", "chance": 1.0}, {"word": "lead", "chance": 1.0}]);
    assert_eq!(to_value(steps).unwrap(), expected);
}

#[test]
fn sample_sequence_rejects_an_out_of_range_candidate() {
    let view = Lens::Identity.view(&build_planet_space(), true);
    let result = Recall::default().sample_sequence(&view, Some(0), &[4]);
    assert!(matches!(result, Err(Error::InvalidParameter { name: "word", .. })));
}

#[test]
fn generate_words_matches_deduplicated_draws() {
    let words = Labels::from_numbers(100..140);
    let options = CoinerOptions { hidden: 4, ..CoinerOptions::default() };
    let mut coiner = Coiner::train(&words, &options, &Progress::default()).unwrap();
    let mut reference = coiner.clone();
    let options = GenerationOptions { limit: 15, prefix: "1".into(), temperature: 1.0 };
    let generated = coiner.generate_words(&options, &Progress::default()).unwrap();

    let draws = (0..generated.draw_count).map(|_| reference.sample_word("1", 1.0).unwrap());
    let novel_words = Vec::from_iter(draws.filter(|word| !words.contains(word)));
    assert_eq!([generated.words.len(), generated.novel_count], [15, novel_words.len()]);
    assert!(Labels::from_distinct(&novel_words).iter().eq(&generated.words));
}
