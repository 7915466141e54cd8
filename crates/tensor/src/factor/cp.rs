//! Non-negative CP with a Poisson likelihood.

use ndarray::{Array1, Array2};
use polysem_io::{Progress, Result};
use polysem_matrix::internal::select_top_k;

use super::decomposition::{DecompositionFit, FactorComponent, TensorDecomposition};
use super::limits::check_memory;
use super::options::FactorOptions;
use super::poisson::{PoissonFit, PoissonSolver};
use crate::Tensor;

/// The target value of starts × entries × rank, which determines the default number of starts.
const DEFAULT_WORK: usize = 1 << 20;
const MAX_DEFAULT_STARTS: usize = 64;
/// The saturated model's gain below which the modes count as independent, so any fit is exact.
const MIN_SATURATED_GAIN: f64 = 1e-9;

impl Tensor {
    /// Fits CP from each random start, and returns the fit with the highest likelihood.
    pub(super) fn fit_cp(
        &self,
        options: &FactorOptions,
        progress: &Progress,
    ) -> Result<TensorDecomposition> {
        let rank = options.rank[0];
        // The best fit is in memory together with the next one, and finally with its factors.
        let copy_count = 2;
        check_memory(self.axes.iter().map(|axis| axis.words.len()).sum(), rank, copy_count)?;
        let entry_count = self.nonzero_count();
        let default_starts = (DEFAULT_WORK / (entry_count * rank)).clamp(1, MAX_DEFAULT_STARTS);
        let start_count = options.starts.unwrap_or(default_starts);
        if rank > entry_count {
            progress.warn(&format!(
                "a rank of {entry_count} fits every entry, so components will repeat"
            ));
        }
        progress.start_stage("Factoring", start_count.saturating_mul(options.iterations) as u64);
        let solver = PoissonSolver::new(self);
        let mut rng = fastrand::Rng::with_seed(options.seed);
        // `rayon::scope` runs the fit on a pool thread, so that its many short parallel steps avoid
        // a handoff from the calling thread.
        let mut run_start = || rayon::scope(|_| solver.fit(rank, options, &mut rng, progress));
        let mut best = run_start()?;
        for _ in 1..start_count {
            let fit = run_start()?;
            if fit.gain > best.gain {
                best = fit;
            }
        }
        Ok(self.to_cp_decomposition(&best, options))
    }

    fn to_cp_decomposition(
        &self,
        fit: &PoissonFit,
        options: &FactorOptions,
    ) -> TensorDecomposition {
        let rank = options.rank[0];
        let total = self.total();
        let ranking = select_top_k((0..).zip(fit.proportions.iter().copied()).take(rank), rank);
        let weights: Vec<f64> = ranking.iter().map(|(_, proportion)| proportion * total).collect();

        // P(word | component) is the word's marginal probability times its lift.
        let mut factors = Vec::new();
        for (mode, lifts) in fit.lifts.iter().enumerate() {
            let sums = self.compute_sums(mode);
            let lifts = lifts.view();
            factors.push(Array2::from_shape_fn((sums.len(), rank), |(word, column)| {
                let (component, _) = ranking[column];
                (sums[word] / total) as f32 * lifts[[word, component as usize]]
            }));
        }

        // The saturated model reproduces every entry, so its gain is the mean PMI.
        let saturated_gain: f64 = self
            .weights
            .iter()
            .zip(self.compute_pmi())
            .map(|(weight, pmi)| weight / total * pmi)
            .sum();
        let saturated_likelihood: f64 =
            self.weights.iter().map(|weight| weight * weight.ln() - weight).sum();
        TensorDecomposition {
            fit: DecompositionFit::Cp {
                weight: options.effective_weight(),
                rank,
                explained: if saturated_gain > MIN_SATURATED_GAIN {
                    (fit.gain / saturated_gain).clamp(0.0, 1.0)
                } else {
                    1.0
                },
                log_likelihood: saturated_likelihood - total * (saturated_gain - fit.gain),
                iterations: fit.iteration_count,
            },
            components: list_components(&weights, &factors, options.top),
            axes: self.axes.clone(),
            core: Array1::from(weights).into_dyn(),
            factors,
        }
    }
}

/// Lists each component with up to `top` words for each mode.
fn list_components(weights: &[f64], factors: &[Array2<f32>], top: usize) -> Vec<FactorComponent> {
    let total: f64 = weights.iter().sum();
    let proportions: Array1<f32> = weights.iter().map(|weight| (weight / total) as f32).collect();
    let marginals: Vec<_> = factors.iter().map(|factor| factor.dot(&proportions)).collect();
    let mut components = Vec::new();
    for (index, weight) in weights.iter().enumerate() {
        let words = factors.iter().zip(&marginals).map(|(factor, marginal)| {
            select_top_words(&factor.column(index).mapv(f64::from), marginal, top)
        });
        components.push(FactorComponent { share: weight / total, words: words.collect() });
    }
    components
}

/// Ranks words by *p* ln(1 + *p* / *q*), with *p* from `probabilities` and *q* from `marginal`,
/// which demotes words that are frequent in every component.
fn select_top_words(
    probabilities: &Array1<f64>,
    marginal: &Array1<f32>,
    top: usize,
) -> Vec<(u32, f64)> {
    const MIN_RELATIVE_PROBABILITY: f64 = 1e-4;
    let threshold = MIN_RELATIVE_PROBABILITY * probabilities.fold(0.0, |max, &p| p.max(max));
    let scores = ((0..).zip(probabilities.iter().zip(marginal)))
        .filter(|&(_, (&p, _))| p > threshold)
        .map(|(word, (p, &q))| (word, p * (p / f64::from(q)).ln_1p()));
    select_top_k(scores, top)
        .into_iter()
        .map(|(word, _)| (word, probabilities[word as usize]))
        .collect()
}
