//! Tests the gradients of a batch against finite differences of a naive implementation of the loss.

use faer::Mat;
use fastrand::Rng;

use super::TrainOptions;
use super::batch::{Batch, ORTHOGONALITY_WEIGHT};
use super::parameters::ParameterTable;

const WORD_COUNT: usize = 5;
const FIELD_COUNT: usize = 3;
const REGULARIZER_WEIGHT: f32 = 0.7;
const STEP_SIZE: f64 = 1e-5;
// The indices of the parameter tables. The first two also index the sides of a path.
const QUERIES: usize = 0;
const ANSWERS: usize = 1;
const MATRICES: usize = 2;

struct Path {
    endpoints: [usize; 2],
    fields: Vec<u32>,
}

struct NaiveModel {
    /// The query vectors, the answer vectors and the matrices.
    tables: [Vec<f64>; 3],
    options: TrainOptions,
}

impl NaiveModel {
    fn vector(&self, side: usize, word: usize) -> Mat<f64> {
        let dimension = self.options.dimension;
        Mat::from_fn(1, dimension, |_, j| self.tables[side][word * dimension + j])
    }

    fn matrix(&self, index: usize) -> Mat<f64> {
        let dimension = self.options.dimension;
        Mat::from_fn(dimension, dimension, |i, j| {
            self.tables[MATRICES][(index * dimension + i) * dimension + j]
        })
    }

    fn score_path(&self, start: usize, fields: &[u32], end: usize) -> f64 {
        let mut query = self.vector(QUERIES, start);
        if self.options.matrices {
            for (index, &field) in fields.iter().enumerate() {
                query = &query * self.matrix(2 * field as usize + index % 2);
            }
        }
        (query * self.vector(ANSWERS, end).transpose())[(0, 0)]
    }

    /// Returns the probability that the first half of `first` with the second half of `second` is a
    /// positive sample.
    fn compute_probability(&self, first: &Path, second: &Path) -> f64 {
        let half = first.fields.len() / 2;
        let fields = [&first.fields[..half], &second.fields[half..]].concat();
        let odds =
            self.score_path(first.endpoints[QUERIES], &fields, second.endpoints[ANSWERS]).exp();
        odds / (odds + f64::from(self.options.noise))
    }

    /// Returns the loss of `paths`, plus that of exchanging words 1 and 2 as arguments of word 0.
    fn compute_loss(&self, paths: &[Path]) -> f64 {
        let mut loss = 0.0;
        for path in paths {
            let negatives = Vec::from_iter(paths.iter().filter(|&other| {
                other.fields.len() == path.fields.len() && !std::ptr::eq(other, path)
            }));
            let negative_loss: f64 = negatives
                .iter()
                .map(|other| -(1.0 - self.compute_probability(path, other)).ln())
                .sum();
            loss += f64::from(self.options.noise) * negative_loss / negatives.len() as f64
                - self.compute_probability(path, path).ln();
        }
        let score_down = |a, b| self.score_path(0, &[1, 0], a) + self.score_path(0, &[2, 0], b);
        let score_up = |a, b| self.score_path(a, &[0, 1], 0) + self.score_path(b, &[0, 2], 0);
        for margin in [score_down(1, 2) - score_down(2, 1), score_up(1, 2) - score_up(2, 1)] {
            loss += f64::from(self.options.exchange) * (-margin).exp().ln_1p();
        }
        loss
    }

    /// Returns the weight decay of the vectors in use, plus the regulariser of field 1.
    fn compute_penalty(&self, paths: &[Path]) -> f64 {
        let mut squared_norms = 0.0;
        for side in 0..2 {
            for word in 0..WORD_COUNT {
                if word <= 2 || paths.iter().any(|path| path.endpoints[side] == word) {
                    squared_norms += self.vector(side, word).squared_norm_l2();
                }
            }
        }
        let identity = Mat::<f64>::identity(self.options.dimension, self.options.dimension);
        let matrix = self.matrix(2);
        let inverse_error = (self.matrix(3) * &matrix - &identity).squared_norm_l2();
        let orthogonality_error = (matrix.transpose() * &matrix - &identity).squared_norm_l2();
        let regularizer = inverse_error + f64::from(ORTHOGONALITY_WEIGHT) * orthogonality_error;
        let weight_decay = f64::from(self.options.weight_decay) * squared_norms;
        (weight_decay + f64::from(REGULARIZER_WEIGHT) * regularizer) / 2.0
    }
}

fn copy_rows<'a>(rows: impl Iterator<Item = (u32, &'a [f32])>, table: &mut [f32]) {
    for (index, row) in rows {
        table[index as usize * row.len()..][..row.len()].copy_from_slice(row);
    }
}

#[test]
fn compute_gradients_matches_finite_differences() {
    for (seed, dimension, matrices) in [(1, 3, true), (2, 4, true), (3, 5, true), (4, 17, false)] {
        let options =
            TrainOptions { dimension, matrices, weight_decay: 0.3, ..TrainOptions::default() };
        let mut rng = Rng::with_seed(seed);
        let paths = Vec::from_iter((0..12).map(|index| Path {
            endpoints: std::array::from_fn(|_| rng.usize(..WORD_COUNT)),
            fields: (0..2 * (1 + index % 3)).map(|_| rng.u32(..FIELD_COUNT as u32)).collect(),
        }));
        let shapes = [
            (WORD_COUNT, dimension),
            (WORD_COUNT, dimension),
            (2 * FIELD_COUNT, dimension * dimension),
        ];
        let values = shapes.map(|(row_count, column_count)| {
            Vec::from_iter((0..row_count * column_count).map(|_| 1.6 * rng.f32() - 0.8))
        });
        let mut tables = [QUERIES, ANSWERS, MATRICES].map(|table| {
            let (_, column_count) = shapes[table];
            ParameterTable::new(&values[table], column_count)
        });
        let parameters = tables.each_mut().map(ParameterTable::as_shared);

        let mut batch = Batch::new(&options, 2 * FIELD_COUNT);
        for path in &paths {
            batch.add_path(
                path.endpoints[QUERIES] as u32,
                &path.fields,
                path.endpoints[ANSWERS] as u32,
            );
        }
        batch.add_exchange_pair(0, [(1, [1, 0]), (2, [2, 0])]);
        let should_measure_loss = true;
        let loss = batch.compute_gradients(&parameters, should_measure_loss, &mut rng);
        batch.add_regularizer_gradient(&parameters[MATRICES], 1, REGULARIZER_WEIGHT);
        let mut gradients = values.each_ref().map(|values| vec![0.0; values.len()]);
        copy_rows(batch.sides[QUERIES].word_gradients(), &mut gradients[QUERIES]);
        copy_rows(batch.sides[ANSWERS].word_gradients(), &mut gradients[ANSWERS]);
        copy_rows(batch.matrix_gradients.drain(), &mut gradients[MATRICES]);

        let tables = values.map(|values| Vec::from_iter(values.into_iter().map(f64::from)));
        let mut model = NaiveModel { tables, options };
        assert!((loss - model.compute_loss(&paths)).abs() < 1e-3);
        for (table, gradient) in gradients.iter().enumerate() {
            for (index, &actual) in gradient.iter().enumerate().take(200) {
                let original = model.tables[table][index];
                let [upper, lower] = [STEP_SIZE, -STEP_SIZE].map(|step| {
                    model.tables[table][index] = original + step;
                    model.compute_loss(&paths) + model.compute_penalty(&paths)
                });
                model.tables[table][index] = original;
                let expected = (upper - lower) / (2.0 * STEP_SIZE);
                let error = (f64::from(actual) - expected).abs() / expected.abs().max(1.0);
                assert!(
                    error < 1e-4,
                    "table {table}, index {index}: expected {expected}, got {actual}"
                );
            }
        }
    }
}
