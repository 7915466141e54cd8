//! The paths of one training step, and the gradient of their loss.

use faer::{Accum, MatRef};
use fastrand::Rng;

use super::parameters::{MatrixGradients, RowBuffer, SharedParameters};
use super::prefixes::PathPrefixes;
use super::{TrainOptions, nce};
use crate::arithmetic::{add_scaled, as_matrix, dot, multiply_into};
use crate::model::{Side, inverse_index, projection_index};

/// The number of paths in a group. They are each other's negative samples.
const GROUP_SIZE: usize = 32;
/// The weight of the orthogonality penalty, relative to that of the inverse penalty.
pub const ORTHOGONALITY_WEIGHT: f32 = 0.1;

/// The query vectors, the answer vectors and the matrices.
pub type ModelParameters<'a> = [SharedParameters<'a>; 3];

/// The prefix IDs of the query half and the answer half of a path.
type SplitPath = [u32; 2];

/// Each path is split in the middle. Its score is the dot product of the query vector, transformed
/// by the matrices of the first half, with the answer vector, transformed by those of the second
/// half in reverse.
pub struct Batch {
    /// The query side and the answer side.
    pub sides: [PathPrefixes; 2],
    pub matrix_gradients: MatrixGradients,
    paths_by_length: Vec<Vec<SplitPath>>,
    /// Pairs of paths that become negative samples if their second halves are exchanged.
    exchange_pairs: Vec<[SplitPath; 2]>,
    options: TrainOptions,
    /// For each side, contiguous copies of the vectors of one group.
    group_vectors: [RowBuffer; 2],
    scores: RowBuffer,
    scratch: RowBuffer,
}

impl Batch {
    pub fn new(options: &TrainOptions, matrix_count: usize) -> Self {
        let dimension = options.dimension;
        Self {
            sides: [Side::Query, Side::Answer].map(|side| PathPrefixes::new(side, dimension)),
            matrix_gradients: MatrixGradients::new(matrix_count, dimension),
            paths_by_length: vec![Vec::new(); options.path_length],
            exchange_pairs: Vec::new(),
            options: options.clone(),
            group_vectors: std::array::from_fn(|_| RowBuffer::zeros(GROUP_SIZE, dimension)),
            scores: RowBuffer::zeros(GROUP_SIZE * GROUP_SIZE, 1),
            scratch: RowBuffer::zeros(GROUP_SIZE.max(dimension), dimension),
        }
    }

    pub fn clear(&mut self) {
        for prefixes in &mut self.sides {
            prefixes.clear();
        }
        for paths in &mut self.paths_by_length {
            paths.clear();
        }
        self.exchange_pairs.clear();
    }

    pub fn path_count(&self) -> usize {
        self.paths_by_length.iter().map(Vec::len).sum()
    }

    /// Adds the path from the word `start` to the word `end`, with two `fields` for each edge.
    #[inline]
    pub fn add_path(&mut self, start: u32, fields: &[u32], end: u32) {
        let path = self.split_path(start, fields, end);
        self.paths_by_length[fields.len() / 2 - 1].push(path);
    }

    /// Adds two `arguments` of `word`, each with the fields of its edge, whose exchange is a
    /// negative sample.
    pub fn add_exchange_pair(&mut self, word: u32, arguments: [(u32, [u32; 2]); 2]) {
        let down = arguments.map(|(argument, fields)| self.split_path(word, &fields, argument));
        let up = arguments.map(|(argument, [parent_field, child_field])| {
            self.split_path(argument, &[child_field, parent_field], word)
        });
        self.exchange_pairs.extend([down, up]);
    }

    #[inline]
    fn split_path(&mut self, start: u32, fields: &[u32], end: u32) -> SplitPath {
        let [query_side, answer_side] = &mut self.sides;
        let half_length = if self.options.matrices { fields.len() / 2 } else { 0 };
        let matrices = fields.iter().enumerate().map(|(index, &field)| match index % 2 {
            0 => projection_index(field),
            _ => inverse_index(field),
        });
        [
            query_side.insert(start, matrices.clone().take(half_length)),
            answer_side.insert(end, matrices.rev().take(half_length)),
        ]
    }

    /// Computes the gradients of the loss. Returns the loss if `should_measure_loss`, or else 0.
    pub fn compute_gradients(
        &mut self,
        parameters: &ModelParameters,
        should_measure_loss: bool,
        rng: &mut Rng,
    ) -> f64 {
        let [.., matrices] = parameters;
        for (prefixes, vectors) in self.sides.iter_mut().zip(parameters) {
            prefixes.forward(vectors, matrices, self.options.weight_decay);
        }

        // Paths of equal length are contrasted in random groups.
        let mut paths_by_length = std::mem::take(&mut self.paths_by_length);
        let mut loss = 0.0;
        for paths in &mut paths_by_length {
            rng.shuffle(paths);
            for group in paths.chunks(GROUP_SIZE).filter(|group| group.len() > 1) {
                loss += self.add_nce_gradient(group, should_measure_loss);
            }
        }
        self.paths_by_length = paths_by_length;

        let exchange_loss: f64 = (0..self.exchange_pairs.len())
            .map(|index| self.add_exchange_gradient(self.exchange_pairs[index]))
            .sum();
        loss += if should_measure_loss { exchange_loss } else { 0.0 };

        for prefixes in &mut self.sides {
            prefixes.backward(matrices, &mut self.matrix_gradients);
        }
        loss
    }

    /// Adds the gradient of the noise-contrastive loss of `group`, and returns that loss or 0.
    fn add_nce_gradient(&mut self, group: &[SplitPath], should_measure_loss: bool) -> f64 {
        let TrainOptions { dimension, noise, .. } = self.options;
        let group_size = group.len();
        for (side, buffer) in self.group_vectors.iter_mut().enumerate() {
            for (row, path) in group.iter().enumerate() {
                buffer.rows_mut(row, 1).copy_from_slice(self.sides[side].vector(path[side]));
            }
        }
        // One matrix product scores every first half against every second half.
        let [queries, answers] = self
            .group_vectors
            .each_ref()
            .map(|buffer| as_matrix(buffer.rows(0, group_size), dimension));
        let scores = self.scores.rows_mut(0, group_size * group_size);
        multiply_into((scores, Accum::Replace), queries, answers.transpose(), 1.0);
        let loss =
            if should_measure_loss { nce::compute_loss(scores, group_size, noise) } else { 0.0 };

        // The gradient for one side is the score gradients times the vectors of the other side.
        nce::replace_with_gradients(scores, group_size, noise);
        let gradients = as_matrix(scores, group_size);
        for (side, (gradients, other_side)) in
            [(gradients, answers), (gradients.transpose(), queries)].into_iter().enumerate()
        {
            let output = (self.scratch.rows_mut(0, group_size), Accum::Replace);
            multiply_into(output, gradients, other_side, 1.0);
            for (row, path) in group.iter().enumerate() {
                self.sides[side].add_gradient(path[side], self.scratch.rows(row, 1), 1.0);
            }
        }
        loss
    }

    /// Adds the gradient of the logistic loss on the margin of two paths, and returns that loss. The
    /// margin is their scores minus the scores with exchanged halves: (q₁ − q₂) · (a₁ − a₂).
    fn add_exchange_gradient(&mut self, [first, second]: [SplitPath; 2]) -> f64 {
        for (side, buffer) in self.group_vectors.iter_mut().enumerate() {
            let difference = buffer.rows_mut(0, 1);
            difference.copy_from_slice(self.sides[side].vector(first[side]));
            add_scaled(difference, self.sides[side].vector(second[side]), -1.0);
        }
        let differences = self.group_vectors.each_ref().map(|buffer| buffer.rows(0, 1));
        let margin = dot(differences[0], differences[1]);
        let weight = self.options.exchange;
        let scale = weight / (1.0 + margin.exp());
        for (side, prefixes) in self.sides.iter_mut().enumerate() {
            prefixes.add_gradient(first[side], differences[1 - side], -scale);
            prefixes.add_gradient(second[side], differences[1 - side], scale);
        }
        (weight * nce::softplus(-margin)).into()
    }

    /// Adds the gradient of `weight × (|WM - I|² + ORTHOGONALITY_WEIGHT |MᵀM - I|²) / 2`, where `M`
    /// is the matrix of `field` and `W` is its learned inverse.
    pub fn add_regularizer_gradient(
        &mut self,
        matrices: &SharedParameters,
        field: u32,
        weight: f32,
    ) {
        let dimension = self.options.dimension;
        let indices @ [matrix_row, inverse_row] = [projection_index(field), inverse_index(field)];
        let values = indices.map(|index| matrices.read_row(index, <[f32]>::to_vec));
        let [matrix, inverse] = values.each_ref().map(|values| as_matrix(values, dimension));
        let gradients = &mut self.matrix_gradients;
        let buffer = self.scratch.rows_mut(0, dimension);

        let residual = compute_identity_residual(buffer, inverse, matrix);
        multiply_into(gradients.get_output(matrix_row), inverse.transpose(), residual, weight);
        multiply_into(gradients.get_output(inverse_row), residual, matrix.transpose(), weight);

        let residual = compute_identity_residual(buffer, matrix.transpose(), matrix);
        let weight = 2.0 * ORTHOGONALITY_WEIGHT * weight;
        multiply_into(gradients.get_output(matrix_row), matrix, residual, weight);
    }
}

/// Returns `left × right - I`, which it stores in `buffer`.
#[inline(always)]
fn compute_identity_residual<'a>(
    buffer: &'a mut [f32],
    left: MatRef<f32>,
    right: MatRef<f32>,
) -> MatRef<'a, f32> {
    let dimension = right.ncols();
    multiply_into((buffer, Accum::Replace), left, right, 1.0);
    for diagonal in buffer.iter_mut().step_by(dimension + 1) {
        *diagonal -= 1.0;
    }
    as_matrix(buffer, dimension)
}
