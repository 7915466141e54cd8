//! Every measure against its definition, and association fitted to planted norms.

use std::collections::BTreeSet;

use polysem_corpus::count;
use polysem_io::{Error, Progress, Source};
use polysem_matrix::{Matrix, Model};
use polysem_senses::{Space, Vector};
use polysem_subspace::{
    Association, CompareOptions, Comparer, Fitted, LensTerms, Measure, Norms, Scorer,
};

const TOPICS: [char; 4] = ['a', 'b', 'c', 'd'];

/// Returns a model of four topics of 40 words. The even words of each also co-occur with "vivid".
fn build_model() -> Model {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = "hermit alone\n".to_owned();
    for topic in TOPICS.repeat(700) {
        for _ in 0..6 {
            text += &format!("{topic}{:02} ", rng.u8(..40));
        }
        text += &format!("\n{topic}{:02} vivid\n", 2 * rng.u8(..20));
    }
    count(&[Source::text(text)], &Default::default(), &Progress::default()).unwrap()
}

fn list_all_words(model: &Model) -> Vec<u32> {
    (0..model.words().len() as u32).collect()
}

/// Fits norms whose responses are the even words of a topic. Only the first three topics are normed.
fn fit_salience(model: &Model) -> Fitted {
    let mut table = String::new();
    for topic in &TOPICS[..3] {
        for (cue, step) in (0..40).flat_map(|cue| [(cue, 2), (cue, 4), (cue, 6)]) {
            table += &format!("{topic}{cue:02},{topic}{:02},0.3\n", (cue / 2 * 2 + step) % 40);
        }
    }
    let progress = Progress::default();
    let norms = Norms::read(&[Source::text(table)], &progress).unwrap().index_by(model.words());
    Fitted::new(model, &norms, None, &list_all_words(model), &progress).unwrap()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, label: impl std::fmt::Display) {
    assert!(
        (actual - expected).abs() <= 1e-9 + 1e-3 * expected.abs(),
        "{label}: expected {expected}, got {actual}"
    );
}

#[test]
fn compare_matches_the_definitions_of_context_measures() {
    let model = build_model();
    let space = Space::new(&model).unwrap();
    let comparer = Comparer::new(&model).unwrap();
    let crosses = &model.top_ppmi().unwrap().by_word;
    let cosine = |a: &Vector, b: &Vector| a.dot(b) / (a.l2_norm() * b.l2_norm()).max(1e-30);
    for (cue, target) in [("a01", "a02"), ("b04", "vivid"), ("vivid", "c06"), ("a00", "d00")] {
        let [a, b] = [cue, target].map(|word| model.lookup_word(word).unwrap());
        let [cue_attributes, target_attributes] =
            [a, b].map(|word| BTreeSet::from_iter(crosses.row(word)));
        let common = cue_attributes.intersection(&target_attributes).count() as f64;
        let distinctive = 0.8 * cue_attributes.difference(&target_attributes).count() as f64
            + 0.2 * target_attributes.difference(&cue_attributes).count() as f64;
        let cosine_with_cue = |other| cosine(&space.compute_ppmi(a), &space.compute_ppmi(other));
        let [x, y] = [a, b].map(|word| space.compute_vector(word));
        let included_weights =
            x.iter().filter(|&(column, _)| y.get(column).is_some()).map(|(_, value)| value);
        let frequencies = model.frequencies();
        for (measure, expected) in [
            (Measure::Cosine, cosine(&x, &y)),
            (Measure::Frequency, frequencies[b as usize] / frequencies.iter().sum::<f64>()),
            (
                Measure::Luce,
                cosine_with_cue(b)
                    / list_all_words(&model).into_iter().map(cosine_with_cue).sum::<f64>(),
            ),
            (Measure::Contrast, common - distinctive),
            (Measure::Ratio, common / (common + distinctive)),
            (Measure::Weeds, included_weights.sum::<f64>() / x.data().iter().sum::<f64>()),
        ] {
            let actual = comparer.compare(cue, target, measure).unwrap().unwrap().forward;
            assert_close(actual, expected, format!("{measure} of {cue} and {target}"));
        }
    }
}

#[test]
fn score_matrix_equals_pairwise_scores() {
    let model = build_model();
    let progress = Progress::default();
    let comparer = Comparer::new(&model).unwrap();
    let fitted = fit_salience(&model);
    let words = Vec::from_iter(list_all_words(&model).into_iter().rev().step_by(7));
    let panel = comparer.panel(&words);
    for &measure in Measure::ALL.iter().filter(|&&measure| comparer.allows(measure)) {
        let scorer = panel.build_scorer(measure, Some(&fitted), &progress).unwrap();
        for ((a, b), &value) in scorer.score_matrix(&words, &words[1..]).indexed_iter() {
            match scorer.score(words[a], words[b + 1]) {
                Some(score) => assert_close(value.into(), score, measure),
                None => assert!(value.is_nan(), "{measure}"),
            }
        }
    }
}

#[test]
fn score_matrix_is_the_same_across_cue_blocks() {
    let model = build_model();
    let comparer = Comparer::new(&model).unwrap();
    let words = [3, 30, 60];
    let panel = comparer.panel(&words);
    let scorer = panel.build_scorer(Measure::Centroid, None, &Progress::default()).unwrap();
    let [small, large] = [1, 1500]
        .map(|word_list_copies| scorer.score_matrix(&words.repeat(word_list_copies), &words));
    let to_bits = |value: &f32| value.to_bits();
    assert!(small.iter().any(|&value| value > 0.0));
    assert!(large.iter().map(to_bits).eq(small.iter().map(to_bits).cycle().take(4500 * 3)));
}

#[test]
fn score_sums_to_one_for_probabilistic_measures() {
    let model = build_model();
    let comparer = Comparer::new(&model).unwrap();
    let fitted = fit_salience(&model);
    let words = list_all_words(&model);
    let panel = comparer.panel(&words);
    let cue = model.lookup_word("b07").unwrap();
    for measure in [Measure::Conditional, Measure::Luce, Measure::Walk, Measure::Association] {
        for fitted in [None, Some(&fitted)] {
            let scorer = panel.build_scorer(measure, fitted, &Progress::default()).unwrap();
            let sum = words.iter().filter_map(|&word| scorer.score(cue, word)).sum();
            assert_close(sum, 1.0, measure);
        }
    }
}

#[test]
fn fitted_salience_generalizes_to_unnormed_words() {
    let model = build_model();
    let progress = Progress::default();
    let fitted = fit_salience(&model);
    let association =
        Association::new(&model, Some(&fitted), &list_all_words(&model), &progress).unwrap();
    let get_word = |number: u32| model.lookup_word(&format!("d{number:02}")).unwrap();
    for [odd, even] in (0..20).map(|index| [get_word(2 * index + 1), get_word(2 * index)]) {
        let scores = association.score_both_directions(odd, even).unwrap();
        let salience_difference =
            fitted.salience()[even as usize] - fitted.salience()[odd as usize];
        assert!(salience_difference > 0.0);
        assert_close((scores.forward / scores.backward).ln(), salience_difference, "the log ratio");
    }
    for (response, probability) in association.rank_associates(get_word(1), 5) {
        assert!(model.words()[response].starts_with('d'));
        assert_close(probability, association.score(get_word(1), response).unwrap(), "a response");
    }
}

#[test]
fn compare_projects_onto_the_subspace_of_a_context_word() {
    let model = build_model();
    let compute_cosine_within = |within: &[&str]| {
        let within = within.iter().map(|word| word.to_string()).collect();
        let options = CompareOptions {
            context: LensTerms { within, without: Vec::new() },
            ..Default::default()
        };
        let comparer = Comparer::with_options(&model, &options).unwrap();
        comparer.compare("vivid", "a01", Measure::Cosine).unwrap().unwrap().forward
    };
    assert!(compute_cosine_within(&["a03"]) > 1.5 * compute_cosine_within(&[]));
    assert_eq!(compute_cosine_within(&["a03", " A03"]), compute_cosine_within(&["a03"]));
}

#[test]
fn norms_read_accepts_latin_1_and_utf_8() {
    for target in ["CAFÉ".as_bytes(), b"CAF\xc9"] {
        let file = [b"CUE, TARGET, NORMED?, FSG\nTEA, ", target, b", NO, .25\n"].concat();
        let norms = Norms::read(&[Source::memory("usf", file)], &Progress::default()).unwrap();
        assert_eq!(norms.strength("tea", "café"), Some(0.25));
    }
}

#[test]
fn score_is_finite_or_none_for_degenerate_models() {
    let progress = Progress::default();
    for text in ["a a", "a\nb c"] {
        let model = count(&[Source::text(text)], &Default::default(), &progress).unwrap();
        let comparer = Comparer::new(&model).unwrap();
        let words = list_all_words(&model);
        let panel = comparer.panel(&words);
        for &measure in Measure::ALL.iter().filter(|&&measure| comparer.allows(measure)) {
            let scorer = panel.build_scorer(measure, None, &progress).unwrap();
            let mut pairs = words.iter().flat_map(|&a| words.iter().map(move |&b| (a, b)));
            assert!(pairs.all(|(a, b)| scorer.score(a, b).is_none_or(f64::is_finite)), "{measure}");
        }
    }
}

#[test]
fn association_rejects_an_overflowing_total_count() {
    let counts = Matrix::from_labelled([("a", "b", 1e60), ("b", "a", 1e60)]).unwrap();
    let result =
        Association::new(&Model::from_matrix(counts).unwrap(), None, &[], &Progress::default());
    assert!(matches!(result, Err(Error::LimitExceeded { .. })));
}

#[test]
fn compare_returns_none_if_required_concepts_are_missing() {
    let comparer = Comparer::new(&build_model()).unwrap();
    for &measure in Measure::ALL.iter().filter(|&&measure| comparer.allows(measure)) {
        let scores = comparer.compare("hermit", "a01", measure).unwrap();
        assert_eq!(scores.is_none(), measure.needs_concepts(), "{measure}");
    }
}
