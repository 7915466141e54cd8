//! Metrics for hard labels: one sense and one cluster for each instance.

use super::contingency::ContingencyTable;
use super::{PrecisionRecall, compute_entropy, compute_harmonic_mean, divide_or_zero};

/// Computes the V-measure (Rosenberg and Hirschberg 2007) in O(n log n) time for n instances.
///
/// It is the harmonic mean of homogeneity, I(gold; predicted) / H(gold), and completeness,
/// I(gold; predicted) / H(predicted). A ratio whose entropy is 0 is defined as 1, so a single
/// cluster scores 1 if there is a single sense, and otherwise 0.
///
/// # Panics
///
/// Panics if `gold` and `predicted` differ in length.
pub fn compute_v_measure(gold: &[u32], predicted: &[u32]) -> f64 {
    let table = ContingencyTable::new(gold, predicted);
    let instance_count = gold.len() as f64;
    let mut mutual_information = 0.0;
    for entry in &table.entries {
        let count = entry.count as f64;
        let expected_count = entry.sense_size as f64 * entry.cluster_size as f64 / instance_count;
        mutual_information += count / instance_count * (count / expected_count).ln();
    }
    let homogeneity = normalize_information(mutual_information, &table.sense_sizes);
    let completeness = normalize_information(mutual_information, &table.cluster_sizes);
    compute_harmonic_mean(homogeneity, completeness)
}

/// Divides `mutual_information` by the entropy of `sizes`, or returns 1 if that entropy is 0.
fn normalize_information(mutual_information: f64, sizes: &[usize]) -> f64 {
    if sizes.len() <= 1 {
        return 1.0;
    }
    // Rounding error can put the ratio just outside its range.
    (mutual_information / compute_entropy(sizes)).clamp(0.0, 1.0)
}

/// Computes the paired F-score (Manandhar et al. 2010) in O(n log n) time for n instances.
///
/// It is the F-score of the instance pairs that share a cluster, against those that share a sense.
/// As in the official scorer, but not in the paper, the only instance of a cluster or of a sense
/// forms a pair with itself. Returns 0 if there are no instances.
///
/// # Panics
///
/// Panics if `gold` and `predicted` differ in length.
pub fn compute_paired_f_score(gold: &[u32], predicted: &[u32]) -> f64 {
    let table = ContingencyTable::new(gold, predicted);
    let mut shared_pair_count = 0.0;
    for entry in &table.entries {
        // A self-pair is shared only if the instance is a singleton in both labellings.
        if entry.count > 1 || (entry.sense_size == 1 && entry.cluster_size == 1) {
            shared_pair_count += count_pairs(entry.count);
        }
    }
    let gold_pair_count: f64 = table.sense_sizes.into_iter().map(count_pairs).sum();
    let predicted_pair_count: f64 = table.cluster_sizes.into_iter().map(count_pairs).sum();
    divide_or_zero(2.0 * shared_pair_count, gold_pair_count + predicted_pair_count)
}

/// Counts the unordered pairs in a nonempty set of `size` instances. A singleton has one self-pair.
fn count_pairs(size: usize) -> f64 {
    let size = size as f64;
    (size * (size - 1.0) / 2.0).max(1.0)
}

/// Computes B-cubed precision and recall (Bagga and Baldwin 1998) in O(n log n) time for n instances.
///
/// An instance's precision is the proportion of its cluster that has its sense, and its recall is
/// the proportion of its sense that is in its cluster. Both include the instance itself. The
/// results are means over instances, or 0 if there are none. Their [`PrecisionRecall::f_score`] is
/// the metric of SemCor-WSI (Mosolova, Candito and Ramisch 2025).
///
/// # Panics
///
/// Panics if `gold` and `predicted` differ in length.
pub fn compute_b_cubed(gold: &[u32], predicted: &[u32]) -> PrecisionRecall {
    let mut precision_sum = 0.0;
    let mut recall_sum = 0.0;
    for entry in ContingencyTable::new(gold, predicted).entries {
        let squared_count = (entry.count as f64).powi(2);
        precision_sum += squared_count / entry.cluster_size as f64;
        recall_sum += squared_count / entry.sense_size as f64;
    }
    PrecisionRecall {
        precision: divide_or_zero(precision_sum, gold.len() as f64),
        recall: divide_or_zero(recall_sum, gold.len() as f64),
    }
}
