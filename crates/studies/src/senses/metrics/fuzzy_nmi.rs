//! Fuzzy normalized mutual information, for graded labels.

use std::collections::BTreeMap;

use super::graded::{GradedLabel, normalize_label};
use super::{assert_equal_lengths, compute_entropy, compute_entropy_term, divide_or_zero};

/// The number of equal-width bins into which the official scorer discretizes weights.
const BIN_COUNT: usize = 10;

/// Computes fuzzy NMI (Jurgens and Klapaftis 2013) in O(n g p) time for n instances, g gold senses
/// and p predicted senses.
///
/// Each sense is a random variable: its normalized weight on an instance, discretized into the bins
/// `[0, 0.1]`, `(0.1, 0.2]`, ..., `(0.9, 1]`. The entropy of a labelling is the sum over its senses.
/// A sense's conditional entropy is the minimum over the admissible senses of the other labelling
/// (Lancichinetti, Fortunato and Kertész 2009). The mutual information is the mean of both
/// directions, and is divided by the larger entropy (McDaid, Greene and Hurley 2011).
///
/// A single cluster scores 0. Returns 0 if both entropies are 0, where the official scorer
/// returns NaN.
///
/// # Panics
///
/// Panics if `gold` and `predicted` differ in length.
pub fn compute_fuzzy_nmi(gold: &[GradedLabel], predicted: &[GradedLabel]) -> f64 {
    assert_equal_lengths(gold, predicted);
    let gold = discretize_senses(gold);
    let predicted = discretize_senses(predicted);
    let mutual_information =
        sum_information(&gold, &predicted).midpoint(sum_information(&predicted, &gold));
    divide_or_zero(mutual_information, sum_entropies(&gold).max(sum_entropies(&predicted)))
}

/// The discretized weight of one sense on every instance.
struct SenseVariable {
    bins: Vec<usize>,
    /// Whether each weight is positive. Bin 0 also holds positive weights up to 0.1.
    is_member: Vec<bool>,
    entropy: f64,
}

impl SenseVariable {
    fn from_weights(weights: &[f64]) -> Self {
        let bins: Vec<_> = weights.iter().map(|&weight| find_bin(weight)).collect();
        let mut bin_counts = [0; BIN_COUNT];
        for &bin in &bins {
            bin_counts[bin] += 1;
        }
        let is_member = weights.iter().map(|&weight| weight > 0.0).collect();
        Self { bins, is_member, entropy: compute_entropy(&bin_counts) }
    }
}

fn discretize_senses(labels: &[GradedLabel]) -> Vec<SenseVariable> {
    let mut weights_by_sense = BTreeMap::new();
    for (index, label) in labels.iter().enumerate() {
        for (sense, weight) in normalize_label(label) {
            weights_by_sense.entry(sense).or_insert_with(|| vec![0.0; labels.len()])[index] =
                weight;
        }
    }
    weights_by_sense.values().map(|weights| SenseVariable::from_weights(weights)).collect()
}

/// Returns the index of the first bin whose inclusive upper bound is at least `weight`.
fn find_bin(weight: f64) -> usize {
    // `ceil(weight * 10)` can round a weight that is just above a bound into the lower bin.
    (1..BIN_COUNT).take_while(|&bound| weight > bound as f64 / BIN_COUNT as f64).count()
}

fn sum_entropies(senses: &[SenseVariable]) -> f64 {
    senses.iter().map(|sense| sense.entropy).sum()
}

/// Sums, over `senses`, the largest mutual information with an admissible sense of `candidates`.
fn sum_information(senses: &[SenseVariable], candidates: &[SenseVariable]) -> f64 {
    let mut information_sum = 0.0;
    for sense in senses {
        let mut max_information: f64 = 0.0;
        for candidate in candidates {
            if is_admissible(sense, candidate) {
                max_information = max_information.max(compute_mutual_information(sense, candidate));
            }
        }
        information_sum += max_information;
    }
    information_sum
}

/// Tests that the instances on which two senses agree contribute at least as much entropy as those
/// on which they differ. This excludes a sense that is informative by being the other's complement.
fn is_admissible(first: &SenseVariable, second: &SenseVariable) -> bool {
    let mut counts = [0; 4];
    for (&in_first, &in_second) in first.is_member.iter().zip(&second.is_member) {
        counts[2 * usize::from(in_first) + usize::from(in_second)] += 1;
    }
    let [neither, only_second, only_first, both] =
        counts.map(|count| compute_entropy_term(count, first.is_member.len()));
    both + neither >= only_first + only_second
}

fn compute_mutual_information(first: &SenseVariable, second: &SenseVariable) -> f64 {
    let mut joint_counts = [0; BIN_COUNT * BIN_COUNT];
    for (&first_bin, &second_bin) in first.bins.iter().zip(&second.bins) {
        joint_counts[first_bin * BIN_COUNT + second_bin] += 1;
    }
    first.entropy + second.entropy - compute_entropy(&joint_counts)
}
