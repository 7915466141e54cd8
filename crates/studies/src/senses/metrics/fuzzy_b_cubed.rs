//! Fuzzy B-cubed, for graded labels.

use super::graded::{GradedLabel, normalize_label};
use super::{PrecisionRecall, assert_equal_lengths, divide_or_zero};

/// Computes fuzzy B-cubed (Jurgens and Klapaftis 2013) in O(n² k²) time for n instances with at
/// most k senses each.
///
/// The agreement of two instances is the sum of `1 - |w₁ - w₂|` over the senses that both list,
/// even with weight 0. A pair scores the smaller of its gold and predicted agreements, divided by
/// the agreement in the reference labelling. These scores are averaged over each instance's pairs
/// that share a reference sense, and then over instances.
///
/// Two details follow the official scorer, and differ from [`compute_b_cubed`](super::compute_b_cubed):
/// - The reference is `gold` for precision and `predicted` for recall, so the names are exchanged.
/// - An instance forms no pair with itself, so a singleton scores 0.
///
/// # Panics
///
/// Panics if `gold` and `predicted` differ in length.
pub fn compute_fuzzy_b_cubed(gold: &[GradedLabel], predicted: &[GradedLabel]) -> PrecisionRecall {
    assert_equal_lengths(gold, predicted);
    let gold: Vec<_> = gold.iter().map(|label| normalize_label(label)).collect();
    let predicted: Vec<_> = predicted.iter().map(|label| normalize_label(label)).collect();
    PrecisionRecall {
        precision: compute_mean_pair_score(&gold, &predicted),
        recall: compute_mean_pair_score(&predicted, &gold),
    }
}

/// Returns the mean proportion of the agreement in `reference` that `other` reproduces.
fn compute_mean_pair_score(reference: &[GradedLabel], other: &[GradedLabel]) -> f64 {
    let instance_count = reference.len();
    let mut instance_score_sum = 0.0;
    for first in 0..instance_count {
        let mut pair_score_sum = 0.0;
        let mut pair_count = 0.0;
        for second in (0..instance_count).filter(|&second| second != first) {
            let Some(agreement) = compute_agreement(&reference[first], &reference[second]) else {
                continue;
            };
            let other_agreement = compute_agreement(&other[first], &other[second]).unwrap_or(0.0);
            pair_score_sum += divide_or_zero(agreement.min(other_agreement), agreement);
            pair_count += 1.0;
        }
        instance_score_sum += divide_or_zero(pair_score_sum, pair_count);
    }
    divide_or_zero(instance_score_sum, instance_count as f64)
}

/// Returns the agreement of two normalized labels, or `None` if they share no sense.
fn compute_agreement(first: &[(u32, f64)], second: &[(u32, f64)]) -> Option<f64> {
    let mut agreement = None;
    for &(first_sense, first_weight) in first {
        for &(second_sense, second_weight) in second {
            if first_sense == second_sense {
                *agreement.get_or_insert(0.0) += 1.0 - (first_weight - second_weight).abs();
            }
        }
    }
    agreement
}
