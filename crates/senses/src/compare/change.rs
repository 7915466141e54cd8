//! Measures of the change in a word's senses between two groups of occurrences.

use ndarray::Array2;
use serde::Serialize;

use crate::InducedSenses;

/// How the senses of a word differ between two groups of its occurrences.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SenseChange {
    /// For each sense, its number of occurrences in each group.
    #[serde(skip)]
    pub counts: Vec<[usize; 2]>,
    /// The Jensen-Shannon distance of the two groups' sense proportions, in bits: 0 if they are
    /// equal, and 1 if no sense is shared.
    pub change: f64,
    /// The proportion of random regroupings of the occurrences that give as large a `change`. A
    /// small sample has a large `change` by chance, and then a large p-value.
    pub p_value: f64,
    /// The mean cosine distance between an occurrence of one group and one of the other. It does
    /// not depend on the clustering, but is also high for a word whose contexts always vary.
    pub distance: f64,
}

impl InducedSenses {
    /// Compares the occurrences for which `is_second` is false with those for which it is true.
    /// Returns `None` if a group has no occurrence with a sense.
    pub fn compare_groups(&self, is_second: &[bool]) -> Option<SenseChange> {
        let mut counts = vec![[0; 2]; self.senses.len()];
        for (label, &is_second) in self.labels.iter().zip(is_second) {
            if let Some(sense) = label.sense {
                counts[sense][usize::from(is_second)] += 1;
            }
        }
        let rows = &self.clustered_rows;
        let points = &self.points;
        let mut sums = Array2::<f32>::zeros((2, points.ncols()));
        let mut sizes = [0.0; 2];
        for (&row, point) in rows.iter().zip(points.outer_iter()) {
            let group = usize::from(*is_second.get(row)?);
            sums.row_mut(group).scaled_add(1.0, &point);
            sizes[group] += 1.0;
        }
        let mean_cosine = f64::from(sums.row(0).dot(&sums.row(1))) / (sizes[0] * sizes[1]);
        let change = compute_jensen_shannon_distance(&counts)?;
        let p_value = compute_p_value(&counts, change);
        mean_cosine.is_finite().then_some(SenseChange {
            counts,
            change,
            p_value,
            distance: 1.0 - mean_cosine,
        })
    }
}

impl SenseChange {
    /// Returns the number of occurrences with a sense in each group.
    pub fn compute_totals(&self) -> [usize; 2] {
        sum_counts(&self.counts)
    }
}

fn sum_counts(counts: &[[usize; 2]]) -> [usize; 2] {
    [0, 1].map(|group| counts.iter().map(|pair| pair[group]).sum())
}

/// Returns the p-value of `change` by a permutation test with a fixed seed. `counts` has each
/// sense's number of occurrences in the two groups.
fn compute_p_value(counts: &[[usize; 2]], change: f64) -> f64 {
    const PERMUTATION_COUNT: u32 = 999;
    let mut senses = Vec::new();
    for (sense, pair) in counts.iter().enumerate() {
        senses.resize(senses.len() + pair[0] + pair[1], sense);
    }
    let [first_size, _] = sum_counts(counts);
    let mut rng = fastrand::Rng::with_seed(0);
    // The observed grouping counts as one permutation.
    let mut extreme_count = 1;
    for _ in 0..PERMUTATION_COUNT {
        rng.shuffle(&mut senses);
        let mut permuted = vec![[0; 2]; counts.len()];
        for (index, &sense) in senses.iter().enumerate() {
            permuted[sense][usize::from(index >= first_size)] += 1;
        }
        extreme_count +=
            u32::from(compute_jensen_shannon_distance(&permuted) >= Some(change - 1e-9));
    }
    f64::from(extreme_count) / f64::from(PERMUTATION_COUNT + 1)
}

fn compute_jensen_shannon_distance(counts: &[[usize; 2]]) -> Option<f64> {
    let totals = Some(sum_counts(counts)).filter(|totals| !totals.contains(&0))?;
    let mut divergence = 0.0;
    for pair in counts {
        let proportions = [0, 1].map(|group| pair[group] as f64 / totals[group] as f64);
        let mean = proportions[0].midpoint(proportions[1]);
        for proportion in proportions.into_iter().filter(|&proportion| proportion > 0.0) {
            divergence += proportion * (proportion / mean).log2() / 2.0;
        }
    }
    Some(divergence.clamp(0.0, 1.0).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_value_is_near_the_exact_one() {
        // Two of the 20 ways to choose three of six occurrences separate the senses.
        assert!((compute_p_value(&[[3, 0], [0, 3]], 1.0) - 0.1).abs() < 0.03);
        assert_eq!(compute_p_value(&[[3, 3], [2, 2]], 0.0), 1.0);
    }

    #[test]
    fn jensen_shannon_distance_has_known_values() {
        assert_eq!(compute_jensen_shannon_distance(&[[1, 2], [3, 6]]), Some(0.0));
        assert_eq!(compute_jensen_shannon_distance(&[[4, 0], [0, 9]]), Some(1.0));
        assert_eq!(compute_jensen_shannon_distance(&[[4, 0]]), None);
        // The divergence of (1, 0) and (1/2, 1/2) is 3/2 - 3/4 log2(3).
        let distance = compute_jensen_shannon_distance(&[[2, 1], [0, 1]]).unwrap();
        assert!((distance.powi(2) - (1.5 - 0.75 * 3f64.log2())).abs() < 1e-12);
    }
}
