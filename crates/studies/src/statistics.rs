//! Data splits, agreement scores and confidence intervals.

use std::hash::Hash;
use std::ops::Range;

use fastrand::Rng;
use foldhash::HashMap;
use ndarray::Array1;
use rayon::prelude::*;
use serde::Serialize;
use strum::Display;

/// The standard normal quantile of a two-sided 95% interval.
const Z_95: f64 = 1.96;
/// Each tail outside a 95% interval holds 1/40 of the resamples.
const TAIL_DIVISOR: usize = 40;

/// The half of a gold set that an item belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Split {
    /// The items for tuning settings.
    Dev,
    /// The items for reporting results.
    Test,
}

impl Split {
    /// Both splits.
    pub const ALL: [Self; 2] = [Self::Dev, Self::Test];

    /// Returns `Test` if the first byte of the MD5 digest of `name` is odd, and otherwise `Dev`.
    ///
    /// ```
    /// use polysem_studies::Split;
    ///
    /// assert_eq!(["a", "apple"].map(Split::from_name), [Split::Dev, Split::Test]);
    /// ```
    pub fn from_name(name: &str) -> Self {
        Self::ALL[usize::from(md5::compute(name)[0] & 1)]
    }
}

/// A mean or another statistic, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The value of the statistic on all items.
    pub mean: f64,
    /// The lower bound of the interval.
    pub low: f64,
    /// The upper bound of the interval.
    pub high: f64,
}

impl Estimate {
    /// Returns the proportion of ones in `scores` with its Wilson score interval (Wilson 1927), or
    /// `None` if `scores` is empty. Each score is 0 or 1.
    ///
    /// ```
    /// let accuracy = polysem_studies::Estimate::from_binary_scores(&[1.0; 10]).unwrap();
    /// assert_eq!(format!("{:.3} to {:.3}", accuracy.low, accuracy.high), "0.722 to 1.000");
    /// ```
    pub fn from_binary_scores(scores: &[f64]) -> Option<Self> {
        let mean = compute_mean(scores.iter().copied())?;
        let correction = Z_95.powi(2) / scores.len() as f64;
        let centre = mean + correction / 2.0;
        let margin = (correction * (mean * (1.0 - mean) + correction / 4.0)).sqrt();
        let low = (centre - margin) / (1.0 + correction);
        let high = (centre + margin) / (1.0 + correction);
        Some(Self { mean, low: low.max(0.0), high: high.min(1.0) })
    }

    /// Returns `value` with the percentile interval of its finite bootstrap `replicates`, or `None`
    /// if `value` or every replicate is not finite.
    pub(crate) fn from_replicates(
        value: f64,
        replicates: impl Iterator<Item = f64>,
    ) -> Option<Self> {
        let mut sorted: Vec<f64> = replicates.filter(|value| value.is_finite()).collect();
        sorted.sort_by(f64::total_cmp);
        let tail_length = sorted.len() / TAIL_DIVISOR;
        let low = *sorted.get(tail_length)?;
        let high = *sorted.iter().nth_back(tail_length)?;
        value.is_finite().then_some(Self { mean: value, low, high })
    }
}

/// The percentile bootstrap, with its number of resamples. The seeds are fixed, so the intervals
/// are reproducible.
#[derive(Clone, Copy)]
pub enum Bootstrap {
    /// Draws all resamples from one generator.
    Serial(u64),
    /// Draws the resamples on all threads, with one generator for each resample.
    Parallel(u64),
}

impl Bootstrap {
    /// Returns `statistic` of each stratified resample of the item indices in `strata`.
    pub fn compute_replicates<T: Send>(
        self,
        strata: &[Range<usize>],
        statistic: impl Fn(&[usize]) -> T + Sync,
    ) -> Vec<T> {
        match self {
            Self::Serial(count) => {
                let mut rng = Rng::with_seed(0);
                (0..count).map(|_| statistic(&draw_resample(strata, &mut rng))).collect()
            }
            Self::Parallel(count) => (0..count)
                .into_par_iter()
                .map(|seed| statistic(&draw_resample(strata, &mut Rng::with_seed(seed))))
                .collect(),
        }
    }

    /// Returns an estimate of each value that `statistics` computes from item indices below
    /// `item_count`, or `None` for a value that is missing or not finite.
    pub fn compute_estimates<const N: usize>(
        self,
        item_count: usize,
        statistics: impl Fn(&[usize]) -> [Option<f64>; N] + Sync,
    ) -> [Option<Estimate>; N] {
        let observed = statistics(&Vec::from_iter(0..item_count));
        let replicates =
            self.compute_replicates(std::slice::from_ref(&(0..item_count)), statistics);
        std::array::from_fn(|index| {
            let values = replicates.iter().filter_map(|replicate| replicate[index]);
            Estimate::from_replicates(observed[index]?, values)
        })
    }
}

/// Draws, with replacement, as many indices from each stratum as it contains.
fn draw_resample(strata: &[Range<usize>], rng: &mut Rng) -> Vec<usize> {
    let mut resample = Vec::new();
    for stratum in strata {
        resample.extend(stratum.clone().map(|_| rng.usize(stratum.clone())));
    }
    resample
}

/// Returns the multiplicity of each item index in `resample`.
pub fn count_draws(resample: &[usize]) -> Vec<f64> {
    let mut counts = vec![0.0; resample.len()];
    for &index in resample {
        counts[index] += 1.0;
    }
    counts
}

/// Returns the arithmetic mean, or `None` if there are no values.
pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Returns the rank of each value, from 1. Tied values get the mean of their ranks.
pub fn compute_ranks(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.clone().collect();
    sorted.sort_by(f64::total_cmp);
    values
        .map(|value| {
            let first_rank = sorted.partition_point(|&other| other < value) + 1;
            let last_rank = sorted.partition_point(|&other| other <= value);
            (first_rank + last_rank) as f64 / 2.0
        })
        .collect()
}

/// Returns Spearman's rank correlation, corrected for ties, or `None` if either variable is
/// constant. Takes O(n log n) time for n pairs.
///
/// ```
/// let pairs = [[1.0, 10.0], [2.0, 30.0], [2.0, 20.0], [5.0, 40.0]];
/// let rho = polysem_studies::compute_spearman(&pairs).unwrap();
/// assert!((rho - 0.9f64.sqrt()).abs() < 1e-12);
/// ```
pub fn compute_spearman(pairs: &[[f64; 2]]) -> Option<f64> {
    let mean_rank = (pairs.len() + 1) as f64 / 2.0;
    let [x, y] = [0, 1].map(|column| {
        Array1::from(compute_ranks(pairs.iter().map(|pair| pair[column]))) - mean_rank
    });
    let rho = x.dot(&y) / (x.dot(&x) * y.dot(&y)).sqrt();
    rho.is_finite().then_some(rho)
}

/// Returns the adjusted Rand index (Hubert and Arabie 1985) of two labellings of the same items.
///
/// It is 1 for identical partitions, and its expected value is 0 for random ones. Takes O(n) time
/// for n items.
///
/// ```
/// let labels = [("fish", 1), ("fish", 1), ("voice", 2), ("voice", 2)];
/// assert_eq!(polysem_studies::compute_adjusted_rand_index(&labels), 1.0);
/// ```
pub fn compute_adjusted_rand_index<A: Hash + Eq, B: Hash + Eq>(labels: &[(A, B)]) -> f64 {
    let first_pair_count = count_equal_pairs(labels.iter().map(|(first, _)| first));
    let second_pair_count = count_equal_pairs(labels.iter().map(|(_, second)| second));
    let shared_pair_count = count_equal_pairs(labels.iter());
    if shared_pair_count == first_pair_count.max(second_pair_count) {
        return 1.0;
    }
    let total_pair_count = count_equal_pairs(labels.iter().map(|_| ()));
    let expected = first_pair_count * second_pair_count / total_pair_count.max(1.0);
    (shared_pair_count - expected) / (first_pair_count.midpoint(second_pair_count) - expected)
}

/// Counts the unordered pairs of items with equal labels.
fn count_equal_pairs<T: Hash + Eq>(labels: impl Iterator<Item = T>) -> f64 {
    // Each item forms a pair with every earlier item that has its label.
    let mut earlier_counts: HashMap<T, f64> = HashMap::default();
    labels
        .map(|label| *earlier_counts.entry(label).and_modify(|count| *count += 1.0).or_default())
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adjusted_rand_index_matches_naive_pair_counting() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..200 {
            let labels: Vec<_> =
                (0..rng.usize(10..40)).map(|_| (rng.u8(..3), rng.u8(..4))).collect();
            let mut pair_counts = [[0.0; 2]; 2];
            for (index, a) in labels.iter().enumerate() {
                for b in &labels[..index] {
                    pair_counts[usize::from(a.0 == b.0)][usize::from(a.1 == b.1)] += 1.0;
                }
            }
            let [[d, c], [b, a]] = pair_counts;
            let expected = 2.0 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d));
            assert!((compute_adjusted_rand_index(&labels) - expected).abs() < 1e-12);
        }
        assert_eq!(compute_adjusted_rand_index(&[(0, 0), (0, 0), (1, 0)]), 0.0);
    }

    #[test]
    fn bootstrap_intervals_have_nominal_coverage() {
        for bootstrap in [Bootstrap::Serial(1000), Bootstrap::Parallel(1000)] {
            let mut rng = Rng::with_seed(2);
            let mut covering_count = 0;
            for _ in 0..200 {
                let values = [(); 50].map(|()| rng.f64());
                let [estimate] = bootstrap.compute_estimates(values.len(), |resample| {
                    [compute_mean(resample.iter().map(|&index| values[index]))]
                });
                let Estimate { low, high, .. } = estimate.unwrap();
                covering_count += usize::from((low..=high).contains(&0.5));
            }
            assert!((180..198).contains(&covering_count), "{covering_count} of 200");
        }
    }
}
