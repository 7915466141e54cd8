//! Fits a metric's matrix to word association norms.

use ndarray::{Array1, Array2, ArrayViewMut1, Axis, s};
use polysem_io::{Progress, Result};
use polysem_linalg::{Adam, compute_row_products, fast_exp};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::IndexedNorms;

const STEP_COUNT: usize = 40;
/// The initial learning rate, which decays linearly to zero.
const LEARNING_RATE: f32 = 0.02;
/// The weight of the squared distance of *B* from its initial value, a multiple of the identity.
const REGULARIZATION_WEIGHT: f32 = 20.0;
/// The probability that [`Loss::LeastSquares`] assumes for a response that the norms lack.
const UNOBSERVED_PROBABILITY: f32 = 1e-4;
/// The task size is fixed, so that sums do not depend on the number of threads.
const CUES_PER_TASK: usize = 320;
/// The search range of the squared initial scale.
const SQUARED_SCALE_RANGE: [f32; 2] = [0.1, 400.0];
const BISECTION_STEP_COUNT: usize = 12;
/// The maximum number of cues that are sampled for that search.
const MAX_SCALE_SAMPLE_SIZE: usize = 2 * CUES_PER_TASK;

/// The loss function by which a [`Metric`](super::Metric) is fitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Loss {
    /// The KL divergence between a cue's response distribution and the softmax of the negated
    /// distances.
    #[default]
    Kl,
    /// The squared error between each distance and −ln of the response probability. A cue's observed
    /// responses have the same total weight as its unobserved ones.
    LeastSquares,
    /// KL divergence with *B* a multiple of the identity: the plain cosine at its best temperature.
    Temperature,
}

/// The training data and the loss of a metric.
pub struct MetricTrainer {
    /// The unit vector of each cue.
    vectors: Array2<f32>,
    /// Each cue's responses as row indices of `vectors`, with probabilities that sum to 1.
    responses: Vec<Vec<(usize, f32)>>,
    loss: Loss,
}

impl MetricTrainer {
    pub fn new(vectors: Array2<f32>, norms: &IndexedNorms, loss: Loss) -> Self {
        let responses = norms.compute_response_distributions().into_iter().map(|distribution| {
            distribution
                .into_iter()
                .map(|(index, probability)| (index, probability as f32))
                .collect()
        });
        Self { vectors, responses: responses.collect(), loss }
    }

    /// Returns *B* after full-batch Adam steps from the best multiple of the identity. For *n* cues
    /// in *d* dimensions, a step takes O(*n*² *d* + *n* *d*²) time.
    pub fn fit_matrix(&self, progress: &Progress) -> Result<Array2<f32>> {
        let initial_matrix = Array2::<f32>::eye(self.vectors.ncols()) * self.find_best_scale();
        let step_count = if self.loss == Loss::Temperature { 0 } else { STEP_COUNT };
        let mut matrix = initial_matrix.clone();
        let mut adam = Adam::new(&initial_matrix);
        let regularization = REGULARIZATION_WEIGHT / self.vectors.nrows() as f32;
        progress.start_stage("Learning a metric", step_count as u64);
        for step in 0..step_count {
            let (_, loss_gradient) = self.compute_loss_and_gradient(&matrix);
            let gradient = loss_gradient + (&matrix - &initial_matrix) * (2.0 * regularization);
            adam.step(
                &mut matrix,
                &gradient,
                LEARNING_RATE * (1.0 - step as f32 / step_count as f32),
            );
            progress.advance(1)?;
        }
        Ok(matrix)
    }

    /// Returns the multiple of the identity that minimizes the loss on a sample of the cues. The loss
    /// is convex in the squared scale, so bisection finds the zero of its derivative.
    fn find_best_scale(&self) -> f32 {
        let cue_count = self.vectors.nrows();
        let sample_size = cue_count.min(MAX_SCALE_SAMPLE_SIZE);
        let cues = Vec::from_iter((0..sample_size).map(|index| index * cue_count / sample_size));
        let cosines =
            compute_row_products(self.vectors.select(Axis(0), &cues).view(), self.vectors.view());
        let distances = 2.0 - 2.0 * cosines;
        let [mut low, mut high] = SQUARED_SCALE_RANGE;
        for _ in 0..BISECTION_STEP_COUNT {
            let middle = (low * high).sqrt();
            let derivatives = Vec::from_par_iter((0..sample_size).into_par_iter().map(|index| {
                let mut row = &distances.row(index) * middle;
                self.backpropagate_cue(cues[index], row.view_mut());
                f64::from(row.dot(&distances.row(index)))
            }));
            if derivatives.iter().sum::<f64>() > 0.0 {
                high = middle;
            } else {
                low = middle;
            }
        }
        low.sqrt()
    }

    /// Returns the mean loss of the cues, and its gradient with respect to `matrix`.
    fn compute_loss_and_gradient(&self, matrix: &Array2<f32>) -> (f64, Array2<f32>) {
        let mapped = compute_row_products(self.vectors.view(), matrix.view());
        let squared_norms = Array1::from_iter(mapped.outer_iter().map(|row| row.dot(&row)));
        let mut loss = 0.0;
        let mut mapped_gradient = Array2::zeros(mapped.dim());
        // Each task returns a gradient for every word, so only a few are held at a time.
        let task_starts = Vec::from_iter((0..mapped.nrows()).step_by(CUES_PER_TASK));
        for starts in task_starts.chunks(2 * rayon::current_num_threads()) {
            let results = starts
                .par_iter()
                .map(|&start| self.backpropagate_task(start, &mapped, &squared_norms));
            for (task_loss, task_gradient) in Vec::from_par_iter(results) {
                loss += task_loss;
                mapped_gradient += &task_gradient;
            }
        }
        let cue_count = mapped.nrows() as f32;
        let gradient =
            compute_row_products(mapped_gradient.t(), self.vectors.t()) * (2.0 / cue_count);
        (loss / f64::from(cue_count), gradient)
    }

    /// Returns the total loss of the task whose first cue is `start`, and half of its gradient with
    /// respect to the `mapped` vectors.
    fn backpropagate_task(
        &self,
        start: usize,
        mapped: &Array2<f32>,
        squared_norms: &Array1<f32>,
    ) -> (f64, Array2<f32>) {
        let cues = s![start..mapped.nrows().min(start + CUES_PER_TASK), ..];
        // Each row holds dot products, then squared distances, and then the loss derivatives.
        let mut table = compute_row_products(mapped.slice(cues), mapped.view());
        let mut loss = 0.0;
        for (cue, mut row) in (start..).zip(table.outer_iter_mut()) {
            row.zip_mut_with(squared_norms, |value, squared_norm| {
                *value = squared_norms[cue] + squared_norm - 2.0 * *value;
            });
            loss += self.backpropagate_cue(cue, row);
        }
        // The gradient of |a − b|² is 2 (a − b) for the cue a, and 2 (b − a) for the response b.
        let column_sums = table.sum_axis(Axis(0)).insert_axis(Axis(1));
        let mut gradient =
            mapped * &column_sums - compute_row_products(table.t(), mapped.slice(cues).t());
        let row_sums = table.sum_axis(Axis(1)).insert_axis(Axis(1));
        let cue_gradient =
            &mapped.slice(cues) * &row_sums - compute_row_products(table.view(), mapped.t());
        gradient.slice_mut(cues).scaled_add(1.0, &cue_gradient);
        (loss, gradient)
    }

    /// Returns the loss of `cue`, and replaces its squared distance to each word in `row` with the
    /// derivative of the loss with respect to that distance.
    fn backpropagate_cue(&self, cue: usize, mut row: ArrayViewMut1<f32>) -> f64 {
        let responses = &self.responses[cue];
        if responses.is_empty() {
            row.fill(0.0);
            return 0.0;
        }
        let observed = Vec::from_iter(
            responses.iter().map(|&(index, probability)| (index, probability, row[index])),
        );
        if self.loss == Loss::LeastSquares {
            // The unobserved responses have a total weight of 1.
            row += UNOBSERVED_PROBABILITY.ln();
            row[cue] = 0.0;
            for &(index, _, _) in &observed {
                row[index] = 0.0;
            }
            let weight = ((row.len() - 1 - observed.len()).max(1) as f32).recip();
            let mut loss = weight * row.dot(&row);
            row *= 2.0 * weight;
            // Each observed response is weighted by its probability.
            for (index, probability, distance) in observed {
                let error = distance + probability.ln();
                loss += probability * error * error;
                row[index] = 2.0 * probability * error;
            }
            return loss.into();
        }
        // Compute the softmax over the other words, shifted for numerical stability.
        row[cue] = f32::INFINITY;
        let min_distance = row.fold(f32::INFINITY, |min, &distance| min.min(distance));
        row.mapv_inplace(|distance| fast_exp(min_distance - distance));
        let sum = row.sum();
        // The derivative is the observed probability minus the predicted one.
        row /= -sum;
        for &(index, probability, _) in &observed {
            row[index] += probability;
        }
        let terms = observed.iter().map(|&(_, probability, distance)| {
            f64::from(probability * (probability.ln() + distance - min_distance + sum.ln()))
        });
        terms.sum()
    }
}

#[cfg(test)]
mod tests {
    use polysem_linalg::assert_gradient;

    use super::*;

    #[test]
    fn compute_loss_and_gradient_matches_finite_differences() {
        let mut rng = fastrand::Rng::with_seed(1);
        for loss in [Loss::Kl, Loss::LeastSquares] {
            // The second size takes two tasks.
            for word_count in [9, CUES_PER_TASK + 7] {
                let [vectors, matrix] = [(word_count, 4), (4, 4)]
                    .map(|shape| Array2::from_shape_simple_fn(shape, || 2.0 * rng.f32() - 1.0));
                let mut responses =
                    Vec::from_iter((0..word_count).map(|cue| {
                        vec![((cue + 1) % word_count, 0.7), ((cue + 3) % word_count, 0.3)]
                    }));
                responses[2].clear();
                let trainer = MetricTrainer { vectors, responses, loss };
                let (_, gradient) = trainer.compute_loss_and_gradient(&matrix);
                assert_gradient(&matrix, &gradient, |perturbed| {
                    trainer.compute_loss_and_gradient(&perturbed).0
                });
            }
        }
    }
}
