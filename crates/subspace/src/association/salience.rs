//! Kernel ridge regression of salience, the bias of a word to be given as a response.

use ndarray::{Array1, Array2};
use polysem_io::{Progress, Result};
use polysem_linalg::solve_linear_system;
use polysem_matrix::internal::{SparseAccumulator, select_top_k};
use polysem_matrix::{CsrMatrix, Model};
use polysem_senses::internal::vector::{self, Vector, add_scaled};
use rayon::prelude::*;

use super::affinity::Affinity;
use crate::IndexedNorms;

const RIDGE_PENALTY: f64 = 10.0;
/// Added to each strength, so that log ratios are finite. It is about one participant's response.
const STRENGTH_SMOOTHING: f64 = 0.007;
/// Scales the predictions up, since ridge regression shrinks them and most pairs in the norms have
/// only one direction.
const PREDICTION_SCALE: f64 = 2.5;
/// The number of most frequent contexts whose PMI, negative or positive, indicates a word's register.
const FREQUENT_CONTEXT_COUNT: usize = 2000;
/// The squared norm of the frequent-context features, relative to that of the PPMI features.
const FREQUENT_CONTEXT_WEIGHT: f64 = 0.5;
/// The lower bound on their squared norm before scaling, which avoids a division by zero.
const MIN_SQUARED_NORM: f64 = 1e-12;
/// The standard deviation up to which a covariate is treated as constant.
const MIN_DEVIATION: f64 = 1e-9;

/// Returns the salience of every word, by ridge regression on the log ratios of forward to backward
/// strength.
///
/// With K the kernel matrix of the *n* cues and L the Laplacian of the graph of pairs, this solves
/// (L K + λ I) α = y in O(*n*³) time. y is the sum of each word's log ratios as a target minus those
/// as a cue.
pub fn fit_salience(
    model: &Model,
    affinity: &Affinity,
    norms: &IndexedNorms,
    log_frequencies: Option<&[f64]>,
    progress: &Progress,
) -> Result<Vec<f64>> {
    let extractor = FeatureExtractor::new(model, affinity, &norms.words, log_frequencies);
    let vectors: Vec<Vector> =
        norms.words.par_iter().map(|&word| extractor.compute_features(word)).collect();
    let vectors = Vec::from_iter(&vectors);
    let kernel = vector::compute_gram_matrix(&vectors, &vector::stack_rows(&vectors), progress);

    // Accumulate L K + λ I and y, one pair at a time.
    let mut system = Array2::eye(vectors.len()) * RIDGE_PENALTY;
    let mut right_hand_side = vec![0.0; vectors.len()];
    for (&[a, b], [forward, backward]) in &norms.pairs {
        progress.advance(0)?;
        let log_ratio = ((forward + STRENGTH_SMOOTHING) / (backward + STRENGTH_SMOOTHING)).ln();
        let difference = (&kernel.row(b) - &kernel.row(a)).mapv(f64::from);
        for (index, sign) in [(a, -1.0), (b, 1.0)] {
            system.row_mut(index).scaled_add(sign, &difference);
            right_hand_side[index] += sign * log_ratio;
        }
    }
    // Convert the dual solution α to a coefficient for each feature.
    let mut coefficients = SparseAccumulator::new(vectors[0].dim());
    for (vector, alpha) in vectors.iter().zip(solve_linear_system(system.view(), &right_hand_side))
    {
        add_scaled(&mut coefficients, vector, PREDICTION_SCALE * alpha);
    }
    let predictions = (0..model.words().len() as u32).into_par_iter().map(|word| {
        progress.advance(0)?;
        let features = extractor.compute_features(word);
        Ok(features
            .iter()
            .map(|(index, value)| value * coefficients.get(index as u32))
            .sum::<f64>())
    });
    predictions.collect()
}

/// Computes the predictors of salience.
struct FeatureExtractor<'a> {
    affinity: &'a Affinity,
    counts: &'a CsrMatrix,
    row_sums: &'a [f64],
    /// The most frequent contexts, each with its proportion of the total count.
    frequent_contexts: Vec<(u32, f64)>,
    /// The standardized log frequency, log length and any external log frequency of every word.
    covariates: Vec<Vec<f64>>,
}

impl<'a> FeatureExtractor<'a> {
    fn new(
        model: &'a Model,
        affinity: &'a Affinity,
        training_words: &[u32],
        external_log_frequencies: Option<&[f64]>,
    ) -> Self {
        let marginals = model.marginals();
        let total_count = marginals.total().max(f64::MIN_POSITIVE);
        let proportions = marginals.column_sums.iter().map(|sum| sum / total_count);
        let log_frequencies = Vec::from_iter(model.frequencies().iter().map(|count| count.ln_1p()));
        let log_lengths = Vec::from_iter(
            model.words().iter().map(|word| (word.chars().count().max(1) as f64).ln()),
        );
        let covariates =
            [&log_frequencies[..], &log_lengths].into_iter().chain(external_log_frequencies);
        Self {
            affinity,
            counts: &affinity.counts,
            row_sums: &marginals.row_sums,
            frequent_contexts: select_top_k((0..).zip(proportions), FREQUENT_CONTEXT_COUNT),
            covariates: covariates
                .map(|values| standardize_values(values, training_words))
                .collect(),
        }
    }

    /// Returns the concatenation of the word's PPMI vector, its smoothed PMI with the frequent
    /// contexts, and its covariates.
    fn compute_features(&self, word: u32) -> Vector {
        let column_count = self.counts.shape()[1];
        let row_sum = self.row_sums[word as usize];
        let mut counts = vec![0.0f32; column_count];
        self.counts.for_each_in_row(word, |column, count| counts[column as usize] = count as f32);
        let pmi = Array1::from_iter(self.frequent_contexts.iter().map(|&(column, proportion)| {
            f64::from(((counts[column as usize] + 1.0) / (row_sum * proportion + 1.0) as f32).ln())
        }));
        let scale = (FREQUENT_CONTEXT_WEIGHT / pmi.dot(&pmi).max(MIN_SQUARED_NORM)).sqrt();

        let (mut indices, mut values) = self.affinity.compute_vector(word).into_raw_storage();
        values.extend(pmi * scale);
        values.extend(self.covariates.iter().map(|covariate| covariate[word as usize]));
        let dimension = column_count + values.len() - indices.len();
        indices.extend(column_count..dimension);
        Vector::new(dimension, indices, values)
    }
}

/// Returns the z-scores of `values` by the mean and standard deviation of `training_words`. Values
/// are clamped to the range of those words, since the norms give no evidence outside it.
fn standardize_values(values: &[f64], training_words: &[u32]) -> Vec<f64> {
    let sample = Array1::from_iter(training_words.iter().map(|&word| values[word as usize]));
    let mean = sample.mean().unwrap_or(0.0);
    let deviation = sample.std(0.0);
    let scale = if deviation > MIN_DEVIATION { deviation.recip() } else { 0.0 };
    let min = sample.fold(f64::MAX, |min, &value| value.min(min));
    let max = sample.fold(f64::MIN, |max, &value| value.max(max));
    values.iter().map(|value| (value.clamp(min, max) - mean) * scale).collect()
}
