//! The multiplicative updates of Poisson CP (CP-APR; Chi and Kolda 2012).
//!
//! A factor is stored as *lifts*: a word's probability in a component divided by its marginal
//! probability. Products of lifts stay near 1, while products of probabilities would underflow
//! `f32`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use polysem_io::{Error, Progress, Result};
use polysem_linalg::{AlignedMatrix, CacheLine, LANES};
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::options::FactorOptions;
use crate::Tensor;
use crate::build::{compute_offsets, sort_entries};

/// The number of words in a task. It is fixed, so that sums do not depend on the number of threads.
const WORDS_PER_TASK: usize = 256;
/// The lower bound on P(component | word), since a multiplicative update cannot leave zero.
const MIN_RESPONSIBILITY: f32 = 1e-9;
/// The lower bound on the model's value at an entry, which is a divisor.
const MIN_MODEL_VALUE: f32 = 1e-30;
/// The lower bound of the initial lifts, which are uniform over an interval of length 1.
const MIN_INITIAL_LIFT: f32 = 0.01;
/// The number of iterations without a convergence test. A random start is near independence, where
/// the first steps gain little.
const WARM_UP_ITERATIONS: usize = 30;
/// The number of entries between the prefetch of the other modes' lifts and their use.
const PREFETCH_DISTANCE: usize = 12;

/// A copy of the tensor for each mode, sorted by that mode.
pub struct PoissonSolver {
    modes: Vec<ModeEntries>,
}

/// The entries of the tensor, grouped by their word in one mode.
struct ModeEntries {
    offsets: Vec<usize>,
    /// Each entry's words in the other modes.
    other_ids: Vec<u32>,
    /// P(entry | word).
    entry_probabilities: Vec<f32>,
    word_probabilities: Vec<f64>,
}

pub struct PoissonFit {
    pub lifts: Vec<AlignedMatrix>,
    /// Each component's proportion of the total, padded with zeros to the column count of `lifts`.
    pub proportions: Vec<f64>,
    /// The log-likelihood above that of independent modes, for each unit of weight.
    pub gain: f64,
    pub iteration_count: usize,
}

impl ModeEntries {
    fn new(tensor: &Tensor, mode: usize) -> Self {
        let ids = tensor.coordinates(mode);
        let weights = tensor.weights();
        let sums = tensor.compute_sums(mode);
        let total = tensor.total();
        let entries = sort_entries(&[ids], ids.len());
        let other_coordinates: Vec<_> = tensor
            .list_other_modes(mode)
            .into_iter()
            .map(|other| tensor.coordinates(other))
            .collect();
        Self {
            offsets: compute_offsets(ids),
            other_ids: entries
                .iter()
                .flat_map(|&entry| other_coordinates.iter().map(move |ids| ids[entry]))
                .collect(),
            entry_probabilities: entries
                .iter()
                .map(|&entry| (weights[entry] / sums[ids[entry] as usize]) as f32)
                .collect(),
            word_probabilities: sums.iter().map(|sum| sum / total).collect(),
        }
    }
}

impl PoissonSolver {
    pub fn new(tensor: &Tensor) -> Self {
        let modes = (0..tensor.order()).into_par_iter();
        Self { modes: modes.map(|mode| ModeEntries::new(tensor, mode)).collect() }
    }

    /// Iterates from one random start until convergence or `options.iterations`.
    pub fn fit(
        &self,
        rank: usize,
        options: &FactorOptions,
        rng: &mut fastrand::Rng,
        progress: &Progress,
    ) -> Result<PoissonFit> {
        let mut fit = self.create_initial_fit(rank, rng);
        let mut is_last_pass = false;
        loop {
            let previous_gain = fit.gain;
            // An update evaluates the model that it starts from, so the last pass only evaluates.
            fit.gain = self.update_mode(&mut fit, 0, rank, is_last_pass);
            if !fit.gain.is_finite() {
                return Err(Error::invalid(format!(
                    "CP overflowed: the weights are too uneven for {} modes and `rank` {rank}; \
                     take their log, or lower the rank",
                    self.modes.len()
                )));
            }
            if is_last_pass {
                return Ok(fit);
            }
            for mode in 1..self.modes.len() {
                let is_read_only = false;
                self.update_mode(&mut fit, mode, rank, is_read_only);
            }
            fit.iteration_count += 1;
            progress.advance(1)?;
            let has_converged = fit.iteration_count > WARM_UP_ITERATIONS
                && fit.gain - previous_gain < options.tolerance;
            is_last_pass = has_converged || fit.iteration_count == options.iterations;
        }
    }

    fn create_initial_fit(&self, rank: usize, rng: &mut fastrand::Rng) -> PoissonFit {
        let mut lifts = Vec::new();
        for entries in &self.modes {
            let mut matrix = AlignedMatrix::zeros(entries.word_probabilities.len(), rank);
            matrix
                .view_mut()
                .slice_mut(ndarray::s![.., ..rank])
                .map_inplace(|lift| *lift = MIN_INITIAL_LIFT + rng.f32());
            lifts.push(matrix);
        }
        let mut proportions = vec![1.0 / rank as f64; rank];
        proportions.resize(lifts[0].column_count(), 0.0);
        PoissonFit { lifts, proportions, gain: f64::NEG_INFINITY, iteration_count: 0 }
    }

    /// Updates the factor of `mode`, unless `is_read_only`. For mode 0, returns the gain before the
    /// update.
    fn update_mode(
        &self,
        fit: &mut PoissonFit,
        mode: usize,
        rank: usize,
        is_read_only: bool,
    ) -> f64 {
        let mut lifts = fit.lifts.remove(mode);
        let column_count = lifts.column_count();
        let level = Level::new();
        let update = ModeUpdate {
            entries: &self.modes[mode],
            other_lifts: fit.lifts.iter().map(AlignedMatrix::cache_lines).collect(),
            proportions: fit.proportions.iter().map(|&proportion| proportion as f32).collect(),
            rank,
            computes_gain: mode == 0,
            is_read_only,
        };
        let task_sums: Vec<_> = lifts
            .as_mut_slice()
            .par_chunks_mut(WORDS_PER_TASK * column_count)
            .enumerate()
            .map(|(task, rows)| {
                dispatch!(level, simd => update.update_rows(simd, task * WORDS_PER_TASK, rows))
            })
            .collect();
        if !is_read_only {
            // The rows hold P(component | word). Dividing by P(component) gives the lifts.
            fit.proportions = (0..column_count)
                .map(|column| task_sums.iter().map(|(_, masses)| masses[column]).sum())
                .collect();
            let inverses: Vec<f32> = (fit.proportions.iter())
                .map(|&proportion| if proportion > 0.0 { proportion.recip() as f32 } else { 0.0 })
                .collect();
            let rows = lifts.as_mut_slice().par_chunks_mut(column_count);
            rows.with_min_len(WORDS_PER_TASK).for_each(|row| {
                for (value, inverse) in row.iter_mut().zip(&inverses) {
                    *value *= inverse;
                }
            });
        }
        fit.lifts.insert(mode, lifts);
        task_sums.iter().map(|(gain, _)| gain).sum()
    }
}

/// The inputs that all tasks of one update share.
struct ModeUpdate<'a> {
    entries: &'a ModeEntries,
    other_lifts: Vec<&'a [CacheLine]>,
    proportions: Vec<f32>,
    rank: usize,
    computes_gain: bool,
    is_read_only: bool,
}

impl ModeUpdate<'_> {
    /// Replaces the lifts in `rows` with P(component | word). Returns the contributions of these
    /// words to the gain and to each component's proportion.
    #[simd]
    fn update_rows<S: Simd>(
        &self,
        simd: S,
        first_word: usize,
        rows: &mut [f32],
    ) -> (f64, Vec<f64>) {
        let Self { entries, other_lifts, proportions, .. } = self;
        let line_count = proportions.len() / LANES;
        let zero = f32x16::splat(simd, 0.0);
        let mut gain = 0.0;
        let mut masses = vec![0.0; proportions.len()];
        let [mut priors, mut terms, mut responsibilities] =
            [(); 3].map(|()| vec![zero; line_count]);
        for (word, row) in (first_word..).zip(rows.chunks_exact_mut(proportions.len())) {
            // The current P(component | word) is the lift times the proportion.
            for (line, prior) in priors.iter_mut().enumerate() {
                *prior = f32x16::from_slice(simd, &row[line * LANES..][..LANES])
                    * f32x16::from_slice(simd, &proportions[line * LANES..][..LANES]);
            }
            responsibilities.fill(zero);
            for entry in entries.offsets[word]..entries.offsets[word + 1] {
                let other_ids = &entries.other_ids[entry * other_lifts.len()..];
                let upcoming_ids = other_ids.iter().skip(PREFETCH_DISTANCE * other_lifts.len());
                for (lifts, &id) in other_lifts.iter().zip(upcoming_ids) {
                    for line in 0..line_count {
                        prefetch_index(lifts, id as usize * line_count + line);
                    }
                }

                // Compute each component's term of the model's value at this entry.
                let mut term_sums = zero;
                for (line, (term, &prior)) in terms.iter_mut().zip(&priors).enumerate() {
                    let mut product = prior;
                    for (lifts, &id) in other_lifts.iter().zip(other_ids) {
                        product *=
                            f32x16::load_array_ref(simd, &lifts[id as usize * line_count + line]);
                    }
                    *term = product;
                    term_sums += product;
                }
                // Unlike `max`, `clamp` propagates a NaN, which is then detected in the gain.
                let model_value = term_sums.reduce_sum().clamp(MIN_MODEL_VALUE, f32::INFINITY);

                // Distribute the entry over the components, in proportion to their terms.
                let probability = entries.entry_probabilities[entry];
                for (sum, term) in responsibilities.iter_mut().zip(&terms) {
                    *sum = term.mul_add(probability / model_value, *sum);
                }
                if self.computes_gain {
                    gain += entries.word_probabilities[word]
                        * f64::from(probability * model_value.ln());
                }
            }
            if !self.is_read_only {
                for (sum, line) in responsibilities.iter().zip(row.as_chunks_mut().0) {
                    sum.max(MIN_RESPONSIBILITY).store_array(line);
                }
                // Keep the padding columns at zero.
                row[self.rank..].fill(0.0);
                let word_probability = entries.word_probabilities[word];
                for (mass, &responsibility) in masses.iter_mut().zip(&*row) {
                    *mass += word_probability * f64::from(responsibility);
                }
            }
        }
        (gain, masses)
    }
}
