//! Metrics of the agreement between a measure's asymmetry and that of human association.

use itertools::izip;
use serde::Serialize;

use crate::Estimate;
use crate::statistics::{Bootstrap, compute_mean, count_draws};

const BOOTSTRAP: Bootstrap = Bootstrap::Parallel(400);
/// The minimum ratio of the two human strengths of a pair that has a clear direction.
const MIN_STRENGTH_RATIO: f64 = 2.0 - 1e-9;
/// The magnitude below which a value is treated as zero.
const TOLERANCE: f64 = 1e-9;
/// Keeps the log ratio finite for a score of 0.
const LOG_SMOOTHING: f64 = 1e-30;
/// The inclusive upper bound of each bin of ranks in Asakawa and Kondo's table 1.
const RANK_BIN_BOUNDS: [f64; 4] = [1.0, 10.0, 100.0, f64::INFINITY];

/// A word pair with its human strengths and a measure's scores.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct UsfPair {
    /// The indices of the two words among the normed words.
    pub words: [usize; 2],
    /// The forward and the backward human strength.
    pub human: [f64; 2],
    /// The forward and the backward score of the measure.
    pub model: [f64; 2],
    /// The log ratio of the second word's frequency to the first word's.
    pub frequency_ratio: f64,
}

/// The quality of a measure's ranking of the normed words for one cue.
#[derive(Clone, Copy, Debug)]
pub struct CueRanking {
    /// The rank of the first associate, from 1.
    pub rank: f64,
    /// Whether `rank` is estimated from a sample of the words, which is too coarse for low ranks.
    pub is_sampled: bool,
    /// The KL divergence. It is not finite if a response has score 0, or if a score is negative.
    pub divergence: f64,
}

/// The metrics of one measure on a set of pairs.
#[derive(Clone, Debug, Serialize)]
pub struct UsfMetrics {
    /// The number of pairs with a positive human strength in both directions.
    pub pairs: usize,
    /// The proportion of those pairs on which the measure is symmetric.
    pub ties: Option<f64>,
    /// The accuracy of the measure's direction, on the pairs whose human strengths differ by a
    /// factor of at least 2. A tie scores 0.5.
    pub direction: Option<Estimate>,
    /// Spearman's correlation of the measure's log ratios with the human log ratios.
    pub rho: Option<Estimate>,
    /// The partial correlation that controls for the log ratio of the word frequencies.
    pub partial: Option<Estimate>,
    /// The median rank of the first associate among the normed words.
    pub rank: Option<f64>,
    /// The number of cues in that median.
    pub ranked_cues: usize,
    /// The numbers of cues with rank 1, 2 to 10, 11 to 100, and above 100. `None` if the ranks are
    /// estimates.
    pub rank_bins: Option<[usize; 4]>,
    /// The mean KL divergence, in nats, of the normalized scores from the human response
    /// distribution, over the words of the split. `None` if a response has probability 0.
    pub divergence: Option<f64>,
    /// Pearson's correlation of the raw forward and backward scores, over all listed pairs.
    pub symmetry: Option<f64>,
}

impl UsfMetrics {
    /// Computes all metrics. The bootstrap resamples words, since pairs that share one are dependent.
    pub(super) fn compute(listed_pairs: &[UsfPair], rankings: &[CueRanking]) -> Self {
        let asymmetries = Asymmetries::new(listed_pairs);
        let word_count =
            listed_pairs.iter().flat_map(|pair| pair.words).max().map_or(0, |index| index + 1);
        let [direction, rho, partial] = BOOTSTRAP
            .compute_estimates(word_count, |resample| asymmetries.compute_statistics(resample));

        let mut ranks = Vec::from_iter(rankings.iter().map(|ranking| ranking.rank));
        ranks.sort_by(f64::total_cmp);
        let median_rank =
            ranks.get(ranks.len() / 2).map(|upper| upper.midpoint(ranks[(ranks.len() - 1) / 2]));
        let mut rank_bins = [0; 4];
        for rank in &ranks {
            rank_bins[RANK_BIN_BOUNDS.partition_point(|&bound| bound < rank.round())] += 1;
        }
        Self {
            pairs: asymmetries.pairs.len(),
            ties: compute_mean(asymmetries.model.iter().map(|&value| f64::from(value == 0.0))),
            direction,
            rho,
            partial,
            rank: median_rank,
            ranked_cues: ranks.len(),
            rank_bins: rankings.iter().all(|ranking| !ranking.is_sampled).then_some(rank_bins),
            divergence: compute_mean(rankings.iter().map(|ranking| ranking.divergence))
                .filter(|mean| mean.is_finite()),
            symmetry: compute_symmetry(listed_pairs.iter().map(|pair| pair.model)),
        }
    }
}

/// The asymmetry of each pair that has a positive human strength in both directions.
struct Asymmetries<'a> {
    pairs: Vec<&'a UsfPair>,
    human: Vec<f64>,
    model: Vec<f64>,
    human_ranks: Vec<f64>,
    model_ranks: Vec<f64>,
    frequency_ranks: Vec<f64>,
}

impl<'a> Asymmetries<'a> {
    /// Computes each asymmetry as a log ratio, or as a difference if any score is negative.
    fn new(listed_pairs: &'a [UsfPair]) -> Self {
        let is_signed = listed_pairs.iter().flat_map(|pair| pair.model).any(|score| score < 0.0);
        let pairs: Vec<_> = listed_pairs
            .iter()
            .filter(|pair| pair.human.iter().all(|&strength| strength > 0.0))
            .collect();
        let human = Vec::from_iter(pairs.iter().map(|pair| (pair.human[0] / pair.human[1]).ln()));
        let model = Vec::from_iter(pairs.iter().map(|pair| {
            let [forward, backward] = pair.model;
            let asymmetry =
                if is_signed { forward - backward } else { compute_log_ratio(forward, backward) };
            if asymmetry.abs() < TOLERANCE { 0.0 } else { asymmetry }
        }));
        let frequency_ratios = Vec::from_iter(pairs.iter().map(|pair| pair.frequency_ratio));
        Self {
            human_ranks: compute_signed_ranks(&human),
            model_ranks: compute_signed_ranks(&model),
            frequency_ranks: compute_signed_ranks(&frequency_ratios),
            pairs,
            human,
            model,
        }
    }

    /// Returns the direction accuracy, rho and the partial rho on a resample of word indices.
    fn compute_statistics(&self, resample: &[usize]) -> [Option<f64>; 3] {
        // The weight of a pair is the product of the multiplicities of its words.
        let counts = count_draws(resample);
        let weights: Vec<_> =
            self.pairs.iter().map(|pair| counts[pair.words[0]] * counts[pair.words[1]]).collect();
        let rho = compute_weighted_cosine(&weights, &self.model_ranks, &self.human_ranks);
        let [model_rho, human_rho] = [&self.model_ranks, &self.human_ranks]
            .map(|ranks| compute_weighted_cosine(&weights, ranks, &self.frequency_ranks));
        // The partial correlation is undefined if frequency determines either variable.
        let residual = (1.0 - model_rho.powi(2)) * (1.0 - human_rho.powi(2));
        let partial =
            (residual > TOLERANCE).then(|| (rho - model_rho * human_rho) / residual.sqrt());
        [Some(self.compute_direction_accuracy(&weights)), Some(rho), partial]
    }

    fn compute_direction_accuracy(&self, weights: &[f64]) -> f64 {
        let min_asymmetry = MIN_STRENGTH_RATIO.ln();
        let mut score_sum = 0.0;
        let mut weight_sum = 0.0;
        for (weight, &human, &model) in izip!(weights, &self.human, &self.model) {
            if human.abs() >= min_asymmetry {
                let score = if model == 0.0 { 0.5 } else { f64::from(model * human > 0.0) };
                score_sum += weight * score;
                weight_sum += weight;
            }
        }
        score_sum / weight_sum
    }
}

/// Returns the weighted cosine of `x` and `y`, which for centred ranks is their correlation.
fn compute_weighted_cosine(weights: &[f64], x: &[f64], y: &[f64]) -> f64 {
    let [xy, xx, yy] = [(x, y), (x, x), (y, y)]
        .map(|(a, b)| izip!(weights, a, b).map(|(weight, a, b)| weight * a * b).sum::<f64>());
    xy / (xx * yy).sqrt()
}

/// Returns the centred rank of each value among all the values and their negations, with ties
/// averaged. This is equivalent to listing each pair in both orientations.
fn compute_signed_ranks(values: &[f64]) -> Vec<f64> {
    let mut magnitudes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    magnitudes.sort_by(f64::total_cmp);
    let ranks = values.iter().map(|&value| {
        if value.abs() < TOLERANCE {
            return 0.0;
        }
        let tie_start = magnitudes.partition_point(|&other| other < value.abs() - TOLERANCE);
        let tie_end = magnitudes.partition_point(|&other| other <= value.abs() + TOLERANCE);
        ((tie_start + tie_end) as f64 / 2.0).copysign(value)
    });
    ranks.collect()
}

/// Returns Pearson's correlation of the two directions, with each pair in both orientations.
pub fn compute_symmetry(pairs: impl Iterator<Item = [f64; 2]> + Clone) -> Option<f64> {
    let mean = compute_mean(pairs.clone().flatten())?;
    let mut product_sum = 0.0;
    let mut square_sum = 0.0;
    for pair in pairs {
        let [x, y] = pair.map(|score| score - mean);
        product_sum += 2.0 * x * y;
        square_sum = square_sum + x * x + y * y;
    }
    (square_sum > 0.0).then(|| product_sum / square_sum)
}

/// Returns ln(`numerator` / `denominator`), which is finite even if either is 0.
pub fn compute_log_ratio(numerator: f64, denominator: f64) -> f64 {
    ((numerator + LOG_SMOOTHING) / (denominator + LOG_SMOOTHING)).ln()
}

#[cfg(test)]
mod tests {
    use ndarray::Array1;

    use super::*;

    /// Returns the centred ranks of a statistic of `pairs`, with each pair in both orientations.
    fn compute_naive_ranks(pairs: &[UsfPair], statistic: fn(&UsfPair) -> f64) -> Array1<f64> {
        let values: Vec<f64> = pairs.iter().map(statistic).flat_map(|x| [x, -x]).collect();
        let ranks = values.iter().map(|x| {
            let wins =
                values.iter().map(|y| if (x - y).abs() < 1e-9 { 0.5 } else { f64::from(y < x) });
            wins.sum::<f64>() - pairs.len() as f64
        });
        ranks.collect()
    }

    fn compute_cosine(x: &Array1<f64>, y: &Array1<f64>) -> f64 {
        x.dot(y) / (x.dot(x) * y.dot(y)).sqrt()
    }

    fn draw_scores(rng: &mut fastrand::Rng) -> [f64; 2] {
        [(); 2].map(|()| f64::from(rng.u8(1..6)))
    }

    #[test]
    fn rho_and_partial_match_naive_ranks_in_both_orientations() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pairs = Vec::from_iter((0..80).map(|index| UsfPair {
            words: [index, index + 1],
            human: draw_scores(&mut rng),
            model: draw_scores(&mut rng),
            frequency_ratio: draw_scores(&mut rng)[0] - 3.0,
        }));
        let model = compute_naive_ranks(&pairs, |pair| (pair.model[0] / pair.model[1]).ln());
        let human = compute_naive_ranks(&pairs, |pair| (pair.human[0] / pair.human[1]).ln());
        let frequency = compute_naive_ranks(&pairs, |pair| pair.frequency_ratio);
        let [model_residual, human_residual] = [&model, &human]
            .map(|x| x - &(&frequency * (x.dot(&frequency) / frequency.dot(&frequency))));

        let rankings = [11.0, 1.0, 4.0, 2.0].map(|rank| CueRanking {
            rank,
            is_sampled: false,
            divergence: 0.5,
        });
        let metrics = UsfMetrics::compute(&pairs, &rankings);
        let expected_partial = compute_cosine(&model_residual, &human_residual);
        assert!((metrics.rho.unwrap().mean - compute_cosine(&model, &human)).abs() < 1e-12);
        assert!((metrics.partial.unwrap().mean - expected_partial).abs() < 1e-12);
        assert_eq!(metrics.rank, Some(3.0));
        assert_eq!(metrics.rank_bins, Some([1, 2, 1, 0]));
        assert_eq!(metrics.divergence, Some(0.5));
    }

    #[test]
    fn direction_scores_half_for_ties_and_skips_weak_asymmetries() {
        let cases = [
            ([0.4, 0.2], [3.0, 1.0]),
            ([0.1, 0.5], [2.0, 2.0]),
            ([0.3, 0.2], [1.0, 9.0]),
            ([0.3, 0.0], [1.0, 9.0]),
        ];
        let pairs = cases.map(|(human, model)| UsfPair {
            words: [0, 1],
            human,
            model,
            frequency_ratio: 0.0,
        });
        let metrics = UsfMetrics::compute(&pairs, &[]);
        assert_eq!(metrics.pairs, 3);
        assert_eq!(metrics.direction.unwrap().mean, 0.75);
        assert_eq!(metrics.ties, Some(1.0 / 3.0));
    }
}
