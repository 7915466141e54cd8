//! Compares the metrics with the official scorers on small fixed keys, and with naive versions.

use std::collections::BTreeSet;

use super::*;

/// The SemEval-2010 scorers print 3 decimals, except for the total F-score.
const ROUNDING_TOLERANCE: f64 = 5e-4;
const TOLERANCE: f64 = 1e-12;

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "expected {expected}, got {actual}");
}

/// Parses space-separated graded labels with numeric senses. `-` is an unlabelled instance.
fn parse_labels(text: &str) -> Vec<GradedLabel> {
    let mut labels = Vec::new();
    for label in text.split(' ') {
        let senses = parse_graded_label(label.trim_matches('-')).unwrap();
        labels.push(senses.iter().map(|&(id, weight)| (id.parse().unwrap(), weight)).collect());
    }
    labels
}

fn generate_hard_labels(rng: &mut fastrand::Rng, instance_count: usize) -> Vec<u32> {
    let sense_count = rng.u32(1..12);
    (0..instance_count).map(|_| u32::MAX - rng.u32(..sense_count)).collect()
}

/// Generates `(gold, predicted)` hard labels.
fn generate_hard_case(seed: u64) -> (Vec<u32>, Vec<u32>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let instance_count = rng.usize(1..40);
    (generate_hard_labels(&mut rng, instance_count), generate_hard_labels(&mut rng, instance_count))
}

fn generate_graded_labels(rng: &mut fastrand::Rng, instance_count: usize) -> Vec<GradedLabel> {
    let mut labels = vec![Vec::new(); instance_count];
    for label in &mut labels {
        for sense in 0..4 {
            if rng.bool() {
                label.push((sense, f64::from(rng.u8(1..=10))));
            }
        }
    }
    labels
}

fn to_graded(labels: &[u32]) -> Vec<GradedLabel> {
    labels.iter().map(|&sense| vec![(sense, 1.0)]).collect()
}

/// Returns the indices of the instances that have the label of instance `index`.
fn collect_members<T: PartialEq>(labels: &[T], index: usize) -> BTreeSet<usize> {
    (0..labels.len()).filter(|&other| labels[other] == labels[index]).collect()
}

/// Returns the index pairs with equal labels, and a self-pair for each singleton.
fn collect_pairs(labels: &[u32]) -> BTreeSet<(usize, usize)> {
    let mut pairs = BTreeSet::new();
    for first in 0..labels.len() {
        let members = collect_members(labels, first);
        for &second in &members {
            if first < second || members.len() == 1 {
                pairs.insert((first, second));
            }
        }
    }
    pairs
}

/// Computes the entropy as the mean surprisal of the instances.
fn compute_naive_entropy<T: PartialEq>(labels: &[T]) -> f64 {
    let instance_count = labels.len() as f64;
    let mut surprisal_sum = 0.0;
    for index in 0..labels.len() {
        surprisal_sum -= (collect_members(labels, index).len() as f64 / instance_count).ln();
    }
    surprisal_sum / instance_count
}

/// Averages, over instances, the proportion of pairs in `reference` that are also in `other`.
fn compute_naive_b_cubed(reference: &[u32], other: &[u32], includes_self_pair: bool) -> f64 {
    let mut sum = 0.0;
    for index in 0..reference.len() {
        let mut members = collect_members(reference, index);
        if !includes_self_pair {
            members.remove(&index);
        }
        let shared_count = members.intersection(&collect_members(other, index)).count();
        sum += shared_count as f64 / members.len().max(1) as f64;
    }
    sum / reference.len() as f64
}

#[test]
fn semeval_2010_scores_match_official_scorers() {
    // Gold, predicted, and the outputs of vmeasure.jar and fscore.jar.
    let cases: [(&[u32], &[u32], f64, f64); 4] = [
        (&[0, 0, 0, 1, 1, 1, 2, 2], &[0, 0, 1, 1, 1, 2, 2, 3], 0.558, 0.308),
        // The last instance is a singleton in both labellings.
        (&[0, 0, 1, 2, 3], &[0, 0, 1, 1, 2], 0.884, 0.571),
        (&[0, 0, 0], &[0, 0, 0], 1.0, 1.0),
        (&[0, 0, 1, 1], &[0, 0, 0, 0], 0.0, 0.5),
    ];
    let mut words = Vec::new();
    for (gold, predicted, v_measure, paired_f_score) in cases {
        let scores = SemEval2010Scores::from_labels(gold, predicted);
        assert_close(scores.v_measure, v_measure, ROUNDING_TOLERANCE);
        assert_close(scores.paired_f_score, paired_f_score, ROUNDING_TOLERANCE);
        words.push(scores);
    }
    let total = aggregate_semeval_2010(&words);
    assert_close(total.v_measure, 0.594, ROUNDING_TOLERANCE);
    assert_close(total.paired_f_score, 0.5159340659340659, TOLERANCE);
    assert_close(total.geometric_mean(), 0.5536, ROUNDING_TOLERANCE);
}

#[test]
fn semeval_2013_scores_match_official_scorers() {
    // Gold, predicted, and the output of fuzzy-nmi.jar, then the precision and recall of
    // fuzzy-bcubed.jar.
    let cases = [
        // Weights on bin bounds, in the lowest bin, and equal to 0.
        (
            "0/4 0/4,1/2 0/5,1/1 1/3 1/4,2/4 2/5 2/2,0/1 1/5",
            "0/0.9,1/0.1 0/10,1/3 0/10,1/1 1/1 1/0.5,2/0.5 2/7,0/0 2/3,0/2 1/20,2/1",
            [0.9174461889883869, 0.86875, 0.615390449958759],
        ),
        // A missing weight, an unlabelled instance and a repeated sense.
        (
            "0 0 0 1 1 1",
            "0 0/9,1 - 1 1/2,1/3,0/1 2",
            [0.11827475532996294, 0.3333333333333333, 0.27777777777777773],
        ),
        ("0 0 0 1 1 2", "0 0 0 0 0 0", [0.0, 0.8333333333333334, 0.26666666666666666]),
        ("0 0 1 1", "0 1 2 3", [0.2877664099472582, 0.0, 0.0]),
    ];
    let mut words = Vec::new();
    for (gold, predicted, [nmi, precision, recall]) in cases {
        let scores = SemEval2013Scores::from_labels(&parse_labels(gold), &parse_labels(predicted));
        assert_close(scores.fuzzy_nmi, nmi, TOLERANCE);
        assert_close(scores.fuzzy_b_cubed.precision, precision, TOLERANCE);
        assert_close(scores.fuzzy_b_cubed.recall, recall, TOLERANCE);
        words.push(scores);
    }
    let total = aggregate_semeval_2013(&words);
    assert_close(total.fuzzy_nmi, 0.330871838566402, TOLERANCE);
    assert_close(total.fuzzy_b_cubed.f_score(), 0.36941493174005385, TOLERANCE);
    assert_close(total.geometric_mean(), 0.3496, ROUNDING_TOLERANCE);
}

#[test]
fn paired_f_score_matches_naive_pair_counting() {
    for seed in 0..200 {
        let (gold, predicted) = generate_hard_case(seed);
        let gold_pairs = collect_pairs(&gold);
        let predicted_pairs = collect_pairs(&predicted);
        let shared_count = gold_pairs.intersection(&predicted_pairs).count() as f64;
        let expected = PrecisionRecall {
            precision: shared_count / predicted_pairs.len() as f64,
            recall: shared_count / gold_pairs.len() as f64,
        };
        assert_close(compute_paired_f_score(&gold, &predicted), expected.f_score(), TOLERANCE);
    }
}

#[test]
fn v_measure_matches_naive_entropies() {
    for seed in 0..200 {
        let (gold, predicted) = generate_hard_case(seed);
        let joint: Vec<_> = gold.iter().zip(&predicted).collect();
        let entropy_sum = compute_naive_entropy(&gold) + compute_naive_entropy(&predicted);
        let information = entropy_sum - compute_naive_entropy(&joint);
        let expected = if entropy_sum == 0.0 { 1.0 } else { 2.0 * information / entropy_sum };
        assert_close(compute_v_measure(&gold, &predicted), expected, TOLERANCE);
    }
}

#[test]
fn b_cubed_matches_naive_pair_counting() {
    for seed in 0..200 {
        let (gold, predicted) = generate_hard_case(seed);
        let scores = compute_b_cubed(&gold, &predicted);
        assert_close(scores.precision, compute_naive_b_cubed(&predicted, &gold, true), TOLERANCE);
        assert_close(scores.recall, compute_naive_b_cubed(&gold, &predicted, true), TOLERANCE);
    }
}

#[test]
fn fuzzy_b_cubed_matches_naive_pair_counting_on_hard_labels() {
    for seed in 0..200 {
        let (gold, predicted) = generate_hard_case(seed);
        let scores = compute_fuzzy_b_cubed(&to_graded(&gold), &to_graded(&predicted));
        assert_close(scores.precision, compute_naive_b_cubed(&gold, &predicted, false), TOLERANCE);
        assert_close(scores.recall, compute_naive_b_cubed(&predicted, &gold, false), TOLERANCE);
    }
}

#[test]
fn fuzzy_nmi_is_symmetric_and_is_one_for_equal_labels() {
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let gold = generate_graded_labels(&mut rng, 20);
        let predicted = generate_graded_labels(&mut rng, 20);
        let nmi = compute_fuzzy_nmi(&gold, &predicted);
        assert!((0.0..=1.0).contains(&nmi), "seed {seed}: fuzzy NMI is {nmi}");
        assert_close(compute_fuzzy_nmi(&predicted, &gold), nmi, TOLERANCE);
        assert_close(compute_fuzzy_nmi(&gold, &gold), 1.0, TOLERANCE);
    }
}

#[test]
fn aggregate_b_cubed_averages_f_scores() {
    let perfect = compute_b_cubed(&[0, 1], &[1, 0]);
    let merged = compute_b_cubed(&[0, 0, 1, 1], &[0; 4]);
    let totals = aggregate_b_cubed(&[(perfect, 2), (merged, 4)]);
    assert_close(totals.mean, 5.0 / 6.0, TOLERANCE);
    assert_close(totals.weighted_mean, 7.0 / 9.0, TOLERANCE);
}

#[test]
fn degenerate_input_scores_zero_instead_of_nan() {
    assert_eq!(compute_paired_f_score(&[], &[]), 0.0);
    assert_eq!(compute_b_cubed(&[], &[]).f_score(), 0.0);
    assert_eq!(SemEval2013Scores::from_labels(&[], &[]).geometric_mean(), 0.0);
    assert_eq!(compute_fuzzy_nmi(&parse_labels("0 0"), &parse_labels("0/0 0/0")), 0.0);
    assert_eq!(aggregate_semeval_2010(&[]).geometric_mean(), 0.0);
    assert_eq!(aggregate_semeval_2013(&[]).geometric_mean(), 0.0);
    assert_eq!(aggregate_b_cubed(&[]), aggregate::BCubedTotals { mean: 0.0, weighted_mean: 0.0 });
}

#[test]
#[should_panic(expected = "`gold` and `predicted` must have the same length")]
fn v_measure_panics_on_unequal_lengths() {
    compute_v_measure(&[0, 1], &[0]);
}

#[test]
fn parse_graded_label_returns_senses_in_input_order() {
    assert_eq!(
        parse_graded_label("add%2:32:01::/4,add%2:30:00::/2"),
        Ok(vec![("add%2:32:01::", 4.0), ("add%2:30:00::", 2.0)])
    );
    assert_eq!(parse_graded_label("river bank"), Ok(vec![("river bank", 1.0)]));
    assert_eq!(parse_graded_label(""), Ok(Vec::new()));
}

#[test]
fn parse_graded_label_rejects_invalid_weights() {
    for entry in ["a/", "a/high", "a/-1", "a/NaN", "a/inf", "a/1/2"] {
        assert_eq!(
            parse_graded_label(entry),
            Err(graded::InvalidWeight { entry: entry.to_owned() })
        );
    }
}
