//! Learns vectors and matrices from the paths of trees, by noise-contrastive estimation (Tian,
//! Okazaki and Inui, section 3).

mod batch;
mod checkpoint;
mod corpus;
#[cfg(test)]
mod finite_differences;
mod nce;
mod options;
mod parameters;
mod prefixes;
mod sampler;
mod statistics;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use polysem_io::{Array, Error, MemoryBudget, Progress, Result, Source};
use rayon::prelude::*;
use serde::Serialize;

use crate::model::{Model, TrainingHistory};
use batch::{Batch, ModelParameters};
pub use checkpoint::{CheckpointOptions, TrainingProgress};
pub use corpus::TreeCorpus;
pub use options::TrainOptions;
use parameters::ParameterTable;
use sampler::PathSampler;

/// The weight of random noise in an initial matrix. The identity has the remaining weight.
const INITIAL_NOISE_WEIGHT: f32 = 0.2;
/// The number of steps per measurement of the loss, which costs as much as the gradient.
const LOSS_SAMPLING_INTERVAL: u64 = 16;
/// The maximum number of steps per thread in a [`TrainingInterval`].
const MAX_INTERVAL_STEPS: u64 = 128;
/// The minimum number of intervals in a run, unless the run has fewer steps.
const MIN_INTERVAL_COUNT: u64 = 20;

/// Trains a model on the trees of `sources`, and returns it.
///
/// It minimises the noise-contrastive loss of random paths with AdaGrad (Tian, Okazaki and Inui,
/// section 3). A path takes O(`path_length` × `dimension`²) time.
///
/// ```
/// use polysem_dcs::{TrainOptions, train};
/// use polysem_io::{Progress, Source};
///
/// let trees = Source::text("otter eat eel\nheron eat newt\nheron stalk eel\notter stalk newt");
/// let options = TrainOptions { dimension: 8, ..TrainOptions::default() };
/// let model = train(&[trees], &options, &Progress::default())?;
/// assert!(model.score(&"otter eat eel".parse()?)? > model.score(&"eel eat otter".parse()?)?);
/// # Ok::<(), polysem_io::Error>(())
/// ```
///
/// # Errors
///
/// Fails as [`TreeCorpus::read`], [`Trainer::new`] and [`Trainer::advance`] do.
pub fn train(sources: &[Source], options: &TrainOptions, progress: &Progress) -> Result<Model> {
    options.validate()?;
    let skip_bad = false;
    let corpus = TreeCorpus::read(sources, skip_bad, &MemoryBudget::default(), progress)?;
    let mut trainer = Trainer::new(&corpus, options)?;
    progress.start_stage("Training", trainer.remaining_steps());
    while trainer.advance(progress)?.is_some() {}
    Ok(trainer.to_model())
}

/// Trains one interval at a time, so that the caller can report, store a checkpoint, or stop.
///
/// On one thread the result depends only on the corpus and the options, however often training
/// was stopped and resumed. On several, it also depends on how their steps interleave.
pub struct Trainer {
    sampler: PathSampler,
    /// The query vectors, the answer vectors and the matrices.
    tables: [ParameterTable; 3],
    history: TrainingHistory,
    phrases: Array<u32>,
    coordinations: Array<u32>,
    /// One reusable batch for each thread.
    batches: Vec<Batch>,
}

/// The statistics of one call to [`Trainer::advance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrainingInterval {
    /// The number of paths trained on.
    #[serde(rename = "paths")]
    pub path_count: u64,
    /// The mean loss of a sample of those paths, before their update.
    pub loss: f64,
    /// The number of completed epochs at the end of the interval.
    pub epochs: f64,
    /// The completed proportion of all steps at the start of the interval.
    #[serde(rename = "share_before")]
    pub completed_before: f64,
    /// The completed proportion of all steps at the end of the interval.
    #[serde(rename = "share")]
    pub completed: f64,
}

#[derive(Default)]
struct IntervalTotals {
    path_count: u64,
    /// The number of paths that `loss` is summed over.
    measured_path_count: usize,
    loss: f64,
}

impl IntervalTotals {
    fn merge(self, other: Self) -> Self {
        Self {
            path_count: self.path_count + other.path_count,
            measured_path_count: self.measured_path_count + other.measured_path_count,
            loss: self.loss + other.loss,
        }
    }
}

impl fmt::Debug for Trainer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Trainer").field("history", &self.history).finish_non_exhaustive()
    }
}

impl Trainer {
    /// Creates a trainer with random vectors, and with matrices close to the identity.
    ///
    /// # Errors
    ///
    /// Fails if an option is out of range, or if fewer than two words reach `min_word_count`.
    pub fn new(corpus: &TreeCorpus, options: &TrainOptions) -> Result<Self> {
        options.validate()?;
        let sampler = PathSampler::new(corpus, options)?;
        let dimension = options.dimension;
        let mut rng = Rng::with_seed(options.seed);
        let queries = generate_random_rows(sampler.lexicon.len(), dimension, &mut rng);
        let answers = generate_random_rows(sampler.lexicon.len(), dimension, &mut rng);
        let field_count = if options.matrices { sampler.lexicon.fields.len() } else { 0 };
        let matrices = generate_initial_matrices(field_count, dimension, &mut rng);
        let history = TrainingHistory {
            files: corpus.file_names.clone(),
            tokens: corpus.token_count,
            trees: corpus.tree_count() as u64,
            checksum: corpus.checksum,
            options: options.clone(),
            steps: sampler.step_count,
            steps_done: 0,
            paths: 0,
        };
        let tables =
            [(queries, dimension), (answers, dimension), (matrices, dimension * dimension)]
                .map(|(values, column_count)| ParameterTable::new(&values, column_count));
        let (phrases, coordinations) =
            rayon::join(|| sampler.find_frequent_edges(), || sampler.count_coordinations());
        Ok(Self {
            sampler,
            tables,
            history,
            phrases: phrases.into_flattened().into(),
            coordinations: coordinations.into_flattened().into(),
            batches: Vec::new(),
        })
    }

    /// Creates a trainer that continues from the checkpoint `model`, with its options.
    ///
    /// # Errors
    ///
    /// Fails if `model` was trained on a corpus other than `corpus`.
    pub fn resume(corpus: &TreeCorpus, model: &Model) -> Result<Self> {
        let history = model.history().clone();
        let sampler = PathSampler::new(corpus, &history.options)?;
        if history.checksum != corpus.checksum
            || sampler.lexicon.len() != model.lexicon.len()
            || sampler.lexicon.fields.len() != model.lexicon.fields.len()
        {
            return Err(Error::invalid(format!(
                "cannot resume: the checkpoint was trained on a different corpus ({})",
                history.files.join(", ")
            )));
        }
        let dimension = model.dimension();
        let mut tables = [
            ParameterTable::new(&model.queries, dimension),
            ParameterTable::new(&model.answers, dimension),
            ParameterTable::new(&model.matrices, dimension * dimension),
        ];
        let accumulators = tables.iter_mut().flat_map(|table| &mut table.accumulators);
        for (accumulator, &stored) in accumulators.zip(model.accumulators.iter()) {
            *accumulator = stored;
        }
        Ok(Self {
            sampler,
            tables,
            history,
            phrases: model.phrases.clone(),
            coordinations: model.coordinations.clone(),
            batches: Vec::new(),
        })
    }

    /// Returns the number of steps that [`advance`](Self::advance) will still run and report.
    pub fn remaining_steps(&self) -> u64 {
        self.history.steps - self.history.steps_done
    }

    /// Trains for about one second, on all threads. Returns `None` once training is complete.
    ///
    /// # Errors
    ///
    /// Fails if training diverges, if it ends without having sampled a path, or if it is cancelled.
    pub fn advance(&mut self, progress: &Progress) -> Result<Option<TrainingInterval>> {
        let thread_count = rayon::current_num_threads();
        let remaining_steps = self.remaining_steps();
        let Self { sampler, history, batches, .. } = self;
        let step_count = (history.steps / MIN_INTERVAL_COUNT)
            .clamp(1, MAX_INTERVAL_STEPS * thread_count as u64)
            .min(remaining_steps);
        if step_count == 0 {
            return Ok(None);
        }
        let parameters = self.tables.each_mut().map(ParameterTable::as_shared);
        let [.., matrices] = &parameters;
        batches.resize_with(thread_count, || Batch::new(&history.options, matrices.row_count()));

        // Each thread claims steps from a shared counter until the interval is complete.
        let first_step = history.steps_done;
        let next_offset = AtomicU64::new(0);
        let totals = batches
            .par_iter_mut()
            .map(|batch| -> Result<IntervalTotals> {
                let mut totals = IntervalTotals::default();
                loop {
                    let offset = next_offset.fetch_add(1, Ordering::Relaxed);
                    if offset >= step_count {
                        return Ok(totals);
                    }
                    let step = first_step + offset;
                    let is_measured = offset.is_multiple_of(LOSS_SAMPLING_INTERVAL);
                    totals.loss +=
                        run_step(sampler, history, step, is_measured, batch, &parameters);
                    totals.path_count += batch.path_count() as u64;
                    totals.measured_path_count += if is_measured { batch.path_count() } else { 0 };
                    progress.advance(1)?;
                }
            })
            .try_reduce(IntervalTotals::default, |a, b| Ok(a.merge(b)))?;

        // The loss is only sampled, but every gradient contributes to an accumulator.
        let mut accumulators = self.tables.iter().flat_map(|table| &table.accumulators);
        if !totals.loss.is_finite() || accumulators.any(|value| !value.is_finite()) {
            let TrainOptions { rate, matrix_rate, path_length, .. } = history.options;
            return Err(Error::invalid(format!(
                "training diverged; reduce `rate` ({rate}), `matrix_rate` ({matrix_rate}) or \
                 `path_length` ({path_length})"
            )));
        }
        if history.paths + totals.path_count == 0 && step_count == remaining_steps {
            return Err(Error::empty(
                "no path joins two words of the vocabulary; increase `vocabulary` or reduce \
                 `min_word_count`",
            ));
        }
        history.steps_done += step_count;
        history.paths += totals.path_count;
        Ok(Some(TrainingInterval {
            path_count: totals.path_count,
            loss: totals.loss / totals.measured_path_count.max(1) as f64,
            epochs: history.steps_done as f64 / sampler.steps_per_epoch as f64,
            completed_before: first_step as f64 / history.steps as f64,
            completed: history.steps_done as f64 / history.steps as f64,
        }))
    }

    /// Returns a snapshot of the model, which answers queries and from which training can resume.
    pub fn to_model(&self) -> Model {
        let [queries, answers, matrices] =
            self.tables.each_ref().map(|table| table.values.as_slice().to_vec().into());
        Model {
            history: self.history.clone(),
            lexicon: self.sampler.lexicon.clone(),
            queries,
            answers,
            matrices,
            accumulators: self.tables.iter().flat_map(|table| table.accumulators.clone()).collect(),
            phrases: self.phrases.clone(),
            coordinations: self.coordinations.clone(),
            mean_query: Arc::default(),
        }
    }
}

/// Returns rows of uniform random values with mean 0, scaled to an expected squared norm of 1.
fn generate_random_rows(row_count: usize, dimension: usize, rng: &mut Rng) -> Vec<f32> {
    // A uniform distribution of width `range` has variance `range`² / 12.
    let range = (12.0 / dimension as f32).sqrt();
    (0..row_count * dimension).map(|_| (rng.f32() - 0.5) * range).collect()
}

/// Returns a perturbed identity matrix for each field, followed by its transpose as the inverse.
fn generate_initial_matrices(field_count: usize, dimension: usize, rng: &mut Rng) -> Vec<f32> {
    let mut matrices = Vec::new();
    for _ in 0..field_count {
        let mut matrix = generate_random_rows(dimension, dimension, rng);
        for value in &mut matrix {
            *value *= INITIAL_NOISE_WEIGHT;
        }
        for diagonal in matrix.iter_mut().step_by(dimension + 1) {
            *diagonal += 1.0 - INITIAL_NOISE_WEIGHT;
        }
        matrices.extend(&matrix);
        matrices
            .extend((0..matrix.len()).map(|i| matrix[i % dimension * dimension + i / dimension]));
    }
    matrices
}

/// Samples one batch and updates `parameters`. Returns its loss if `should_measure_loss`, or else 0.
fn run_step(
    sampler: &PathSampler,
    TrainingHistory { options, steps, .. }: &TrainingHistory,
    step: u64,
    should_measure_loss: bool,
    batch: &mut Batch,
    parameters: &ModelParameters,
) -> f64 {
    // The generator depends only on the seed and the step, so resuming does not change the samples.
    let mut rng = Rng::with_seed(Rng::with_seed(options.seed).u64(..) ^ step).fork();
    batch.clear();
    sampler.sample_batch(step, &mut rng, batch);
    let loss = batch.compute_gradients(parameters, should_measure_loss, &mut rng);

    // Each step regularises one field, sampled from the two sides alternately.
    let [.., matrices] = parameters;
    if let Some(matrix) = batch.sides[step as usize % 2].sample_matrix(&mut rng) {
        let weight = options.inverse_pull * batch.path_count() as f32;
        let field = matrix / 2;
        batch.add_regularizer_gradient(matrices, field, weight);
    }

    // The learning rates decay linearly to zero.
    let rate_factor = 1.0 - step as f32 / *steps as f32;
    for (prefixes, vectors) in batch.sides.iter().zip(parameters) {
        for (word, gradient) in prefixes.word_gradients() {
            vectors.apply_gradient(word, gradient, options.rate * rate_factor);
        }
    }
    for (matrix, gradient) in batch.matrix_gradients.drain() {
        matrices.apply_gradient(matrix, gradient, options.matrix_rate * rate_factor);
    }
    loss
}
