//! A distance between words that is learned from association norms.

mod learn;

use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use polysem_geometry::WordSpace;
use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Array, Destination, Error, Labels, Progress, Result};
use polysem_linalg::compute_row_products;
use polysem_matrix::ScoredWord;
use polysem_matrix::internal::select_top_k;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use learn::Loss;

use crate::association::DEFAULT_RESPONSE_COUNT;
use crate::{IndexedNorms, Scorer};

const MAX_DIMENSIONS: usize = 1024;
/// The number of words in one parallel task, when mapping vectors and when normalizing cues.
const WORDS_PER_MAPPING_TASK: usize = 1024;
const CUES_PER_SCORING_TASK: usize = 128;

/// A learned Mahalanobis metric (Asakawa and Kondo, equations 2 to 5). The distance of two unit
/// vectors is |*B* (*x* − *y*)|², and P(*y* | *x*) is the softmax of the negated distances over the
/// responses.
#[derive(Clone, Debug)]
pub struct Metric {
    /// *B x* for every word.
    mapped_space: WordSpace,
    matrix: Array<f32>,
    /// The words over which probabilities are normalized.
    responses: Array<u32>,
    /// The loss function of the fit.
    pub loss: Loss,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    dimensions: usize,
    loss: Loss,
}

impl Metric {
    /// The kind in the header of its file.
    pub const KIND: &str = "metric";

    /// Learns *B* from `norms`, which index the words of `space`. The responses are those words and
    /// the first 8,000 of `space`. For *n* cues in *d* dimensions it takes O(*n*² *d* + *n* *d*²) time.
    ///
    /// # Errors
    ///
    /// Returns [`Error::LimitExceeded`] if `space` has over 1,024 dimensions, [`Error::Empty`] if
    /// `norms` has no pair of nonzero vectors, and [`Error::InvalidEntry`] for an index out of range.
    pub fn learn(
        space: &WordSpace,
        norms: &IndexedNorms,
        loss: Loss,
        progress: &Progress,
    ) -> Result<Self> {
        norms.validate(space.len())?;
        let norms = &norms.filter_words(|index| space.norms()[norms.words[index] as usize] > 0.0);
        norms.require_pairs()?;
        let dimensions = space.dimensions();
        if dimensions > MAX_DIMENSIONS {
            let quantity = "the number of dimensions for a metric";
            return Err(Error::limit_exceeded(quantity, MAX_DIMENSIONS, dimensions));
        }
        let trainer =
            learn::MetricTrainer::new(gather_unit_vectors(space, &norms.words), norms, loss);
        let matrix = trainer.fit_matrix(progress)?;
        let all_words = Vec::from_iter(0..space.len() as u32);
        let values: Vec<f32> = all_words
            .par_chunks(WORDS_PER_MAPPING_TASK)
            .flat_map_iter(|words| {
                compute_row_products(gather_unit_vectors(space, words).view(), matrix.view())
            })
            .collect();
        let first_words = all_words.iter().take(DEFAULT_RESPONSE_COUNT);
        let responses = BTreeSet::from_iter(first_words.chain(&norms.words).copied());
        Ok(Self {
            mapped_space: WordSpace::from_row_major(
                space.words().clone(),
                dimensions,
                values.into(),
            )?,
            matrix: matrix.into_iter().collect(),
            responses: responses.into_iter().collect(),
            loss,
        })
    }

    /// Returns the same metric, with probabilities that are normalized over `words`.
    pub fn with_responses(self, words: &[u32]) -> Self {
        Self { responses: words.to_vec().into(), ..self }
    }

    /// Returns *B*.
    #[expect(clippy::missing_panics_doc, reason = "every constructor checks the shape")]
    pub fn matrix(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape([self.mapped_space.dimensions(); 2], &self.matrix)
            .expect("B is square")
    }

    /// Returns *B x* for every word.
    pub fn mapped_space(&self) -> &WordSpace {
        &self.mapped_space
    }

    /// Returns the words over which probabilities are normalized.
    pub fn responses(&self) -> &[u32] {
        &self.responses
    }

    /// Returns the negated distance of each word from `word`, or NaN where its vector is zero.
    ///
    /// # Errors
    ///
    /// Fails if the vector of `word` is zero.
    pub fn compute_negated_distances(&self, word: u32) -> Result<Vec<f32>> {
        self.mapped_space.require_nonzero(word)?;
        let products =
            self.mapped_space.compute_dot_products(self.mapped_space.vector(word).view());
        Ok((0..)
            .zip(products)
            .map(|(other, product)| self.compute_logit(word, other, product))
            .collect())
    }

    /// Returns the negated distance of two words, given the dot `product` of their mapped vectors.
    fn compute_logit(&self, first: u32, second: u32, product: f32) -> f32 {
        let [a, b] = [first, second].map(|word| self.mapped_space.norms()[word as usize]);
        if a * b > 0.0 { 2.0 * product - a * a - b * b } else { f32::NAN }
    }

    /// Like [`rank_associates`](Self::rank_associates), by label.
    ///
    /// # Errors
    ///
    /// Fails if `cue` is unknown, or its vector is zero.
    pub fn find_associates(&self, cue: &str, limit: usize) -> Result<Vec<ScoredWord>> {
        let ranking = self.rank_associates(self.mapped_space.word(cue)?, limit)?;
        Ok(ScoredWord::from_ranking(self.mapped_space.words(), &ranking))
    }

    /// Returns the `limit` most probable responses to the word index `cue`, with their probabilities.
    ///
    /// # Errors
    ///
    /// Fails if the vector of `cue` is zero.
    pub fn rank_associates(&self, cue: u32, limit: usize) -> Result<Vec<(u32, f64)>> {
        self.mapped_space.require_nonzero(cue)?;
        let logits = self.compute_logits(
            &[cue],
            &self.responses,
            &self.mapped_space.gather_vectors(&self.responses),
        );
        let log_sum = log_sum_exp(logits.row(0));
        let probabilities = logits.into_iter().map(|logit| (logit - log_sum).exp());
        let scored =
            self.responses.iter().zip(probabilities).filter(|&(_, probability)| probability > 0.0);
        Ok(select_top_k(scored.map(|(&word, probability)| (word, probability.into())), limit))
    }

    /// Reads a metric from an open `file`.
    ///
    /// # Errors
    ///
    /// Fails if `file` is of another kind, or is corrupt.
    pub fn from_stored(file: &StoreReader) -> Result<Self> {
        let Settings { dimensions, loss } = file.read_settings(Self::KIND)?;
        let words: Labels = file.read("words")?;
        let matrix: Array<f32> = file.read("matrix")?;
        let responses: Array<u32> = file.read("responses")?;
        file.ensure_valid(dimensions.checked_mul(dimensions) == Some(matrix.len()), "matrix")?;
        file.ensure_valid(
            responses.iter().all(|&word| (word as usize) < words.len()),
            "responses",
        )?;
        Ok(Self {
            mapped_space: WordSpace::from_row_major(words, dimensions, file.read("mapped")?)?,
            matrix,
            responses,
            loss,
        })
    }

    /// Writes the metric to `destination`.
    ///
    /// # Errors
    ///
    /// Fails if `destination` cannot be written, in which case an existing file is unchanged.
    pub fn save(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        let values: Array<f32> =
            self.mapped_space.as_dense().into_iter().flatten().copied().collect();
        let mut file = StoreWriter::default();
        file.insert("words", self.mapped_space.words());
        file.insert("mapped", &values);
        file.insert("matrix", &self.matrix);
        file.insert("responses", &self.responses);
        let settings = Settings { dimensions: self.mapped_space.dimensions(), loss: self.loss };
        file.save(Self::KIND, &settings, &destination.into(), progress)
    }

    /// Returns the negated distance of each cue from each target, and −∞ from itself.
    fn compute_logits(
        &self,
        cues: &[u32],
        targets: &[u32],
        target_vectors: &Array2<f32>,
    ) -> Array2<f32> {
        let mut table = compute_row_products(
            target_vectors.view(),
            self.mapped_space.gather_vectors(cues).view(),
        )
        .reversed_axes();
        for ((a, b), value) in table.indexed_iter_mut() {
            *value = if cues[a] == targets[b] {
                f32::NEG_INFINITY
            } else {
                self.compute_logit(cues[a], targets[b], *value)
            };
        }
        table
    }

    /// Returns a scorer of any pairs of `words`, with each word's softmax normalizer precomputed.
    ///
    /// # Panics
    ///
    /// Panics if a word index is out of range.
    pub fn build_scorer(&self, words: &[u32]) -> impl Scorer + Send + use<> {
        let response_vectors = self.mapped_space.gather_vectors(&self.responses);
        let log_sums = words.par_chunks(CUES_PER_SCORING_TASK).flat_map_iter(|cues| {
            let logits = self.compute_logits(cues, &self.responses, &response_vectors);
            Vec::from_iter(cues.iter().copied().zip(logits.map_axis(Axis(1), log_sum_exp)))
        });
        MetricScorer {
            metric: self.clone(),
            log_sums: Vec::from_par_iter(log_sums).into_iter().collect(),
        }
    }
}

fn gather_unit_vectors(space: &WordSpace, words: &[u32]) -> Array2<f32> {
    let mut vectors = space.gather_vectors(words);
    for (mut row, &word) in vectors.outer_iter_mut().zip(words) {
        row /= space.norms()[word as usize].max(f32::MIN_POSITIVE);
    }
    vectors
}

/// Returns the log-sum-exp of `logits`, ignoring NaN.
fn log_sum_exp(logits: ArrayView1<f32>) -> f32 {
    let max_logit = logits.fold(f32::MIN, |max, &logit| max.max(logit));
    let defined_logits = logits.iter().filter(|logit| !logit.is_nan());
    max_logit + defined_logits.map(|logit| (logit - max_logit).exp()).sum::<f32>().ln()
}

struct MetricScorer {
    metric: Metric,
    /// The logarithm of each cue's softmax normalizer.
    log_sums: foldhash::HashMap<u32, f32>,
}

impl Scorer for MetricScorer {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        let [a, b] = [cue, target].map(|word| self.metric.mapped_space.vector(word));
        let log_probability =
            self.metric.compute_logit(cue, target, a.dot(&b)) - self.log_sums.get(&cue)?;
        log_probability
            .is_finite()
            .then(|| if cue == target { 0.0 } else { f64::from(log_probability).exp().min(1.0) })
    }

    fn score_matrix(&self, cues: &[u32], targets: &[u32]) -> Array2<f32> {
        let mut table = self.metric.compute_logits(
            cues,
            targets,
            &self.metric.mapped_space.gather_vectors(targets),
        );
        for (mut row, cue) in table.outer_iter_mut().zip(cues) {
            let log_sum = self.log_sums.get(cue).copied().unwrap_or(f32::NAN);
            row.mapv_inplace(|logit| (logit - log_sum).exp());
        }
        table
    }
}
