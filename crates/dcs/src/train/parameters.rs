//! The trainable parameters, which all threads read and update, and their gradients.

use std::sync::{PoisonError, RwLock};

use faer::Accum;
use polysem_linalg::AlignedMatrix;

use crate::arithmetic::{add_scaled, dot};

/// The offset of an AdaGrad accumulator, which bounds the size of the first updates.
const ADAGRAD_EPSILON: f32 = 1e-3;

/// A row-major matrix without padding between rows, which starts on a cache line.
pub struct RowBuffer {
    storage: AlignedMatrix,
    pub column_count: usize,
    value_count: usize,
}

impl RowBuffer {
    pub fn zeros(row_count: usize, column_count: usize) -> Self {
        let value_count = row_count * column_count;
        Self { storage: AlignedMatrix::zeros(1, value_count), column_count, value_count }
    }

    /// Sets the number of rows. The values are unspecified afterwards.
    pub fn resize(&mut self, row_count: usize) {
        if row_count * self.column_count > self.storage.column_count() {
            // 25% of spare capacity amortises reallocation.
            *self = Self::zeros(row_count + row_count / 4, self.column_count);
        }
        self.value_count = row_count * self.column_count;
    }

    #[inline]
    pub fn as_slice(&self) -> &[f32] {
        &self.storage.as_slice()[..self.value_count]
    }

    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [f32] {
        &mut self.storage.as_mut_slice()[..self.value_count]
    }

    #[inline]
    pub fn rows(&self, first_row: usize, row_count: usize) -> &[f32] {
        &self.storage.as_slice()[first_row * self.column_count..][..row_count * self.column_count]
    }

    #[inline]
    pub fn rows_mut(&mut self, first_row: usize, row_count: usize) -> &mut [f32] {
        let start = first_row * self.column_count;
        &mut self.storage.as_mut_slice()[start..][..row_count * self.column_count]
    }
}

/// A row for each vector, or for each flattened matrix.
pub struct ParameterTable {
    pub values: RowBuffer,
    /// For each row, the sum of the mean squares of its past gradients.
    pub accumulators: Vec<f32>,
}

impl ParameterTable {
    pub fn new(initial_values: &[f32], column_count: usize) -> Self {
        let row_count = initial_values.len() / column_count;
        let mut values = RowBuffer::zeros(row_count, column_count);
        values.as_mut_slice().copy_from_slice(initial_values);
        Self { values, accumulators: vec![0.0; row_count] }
    }

    pub fn as_shared(&mut self) -> SharedParameters<'_> {
        let column_count = self.values.column_count;
        let rows = self.values.as_mut_slice().chunks_mut(column_count);
        SharedParameters(rows.zip(&mut self.accumulators).map(RwLock::new).collect())
    }
}

/// A [`ParameterTable`] with a lock on each row. Contention on a row is rare, and the threads have
/// no other synchronisation.
pub struct SharedParameters<'a>(Vec<RwLock<(&'a mut [f32], &'a mut f32)>>);

impl SharedParameters<'_> {
    pub fn row_count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn read_row<T>(&self, row: u32, visit: impl FnOnce(&[f32]) -> T) -> T {
        let (values, _) = &*self.0[row as usize].read().unwrap_or_else(PoisonError::into_inner);
        visit(values)
    }

    /// Applies one step of AdaGrad (Duchi, Hazan and Singer 2011), with one accumulator per row.
    #[inline]
    pub fn apply_gradient(&self, row: u32, gradient: &[f32], rate: f32) {
        let mean_square = dot(gradient, gradient) / gradient.len() as f32;
        let (values, accumulator) =
            &mut *self.0[row as usize].write().unwrap_or_else(PoisonError::into_inner);
        **accumulator += mean_square;
        add_scaled(values, gradient, -rate / (**accumulator + ADAGRAD_EPSILON).sqrt());
    }
}

/// The gradients of the matrices. A step writes few of them, so they are cleared lazily.
pub struct MatrixGradients {
    values: RowBuffer,
    is_written: Vec<bool>,
}

impl MatrixGradients {
    pub fn new(matrix_count: usize, dimension: usize) -> Self {
        Self {
            values: RowBuffer::zeros(matrix_count, dimension * dimension),
            is_written: vec![false; matrix_count],
        }
    }

    /// Returns the gradient of `matrix` as the output of a product, which replaces it on the first
    /// call of a step and accumulates afterwards.
    pub fn get_output(&mut self, matrix: u32) -> (&mut [f32], Accum) {
        let was_written = std::mem::replace(&mut self.is_written[matrix as usize], true);
        let accumulate = if was_written { Accum::Add } else { Accum::Replace };
        (self.values.rows_mut(matrix as usize, 1), accumulate)
    }

    /// Returns the written gradients with their matrix indices, and marks them as cleared.
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, &[f32])> {
        (0..)
            .zip(self.values.as_slice().chunks(self.values.column_count))
            .zip(&mut self.is_written)
            .filter_map(|(gradient, is_written)| std::mem::take(is_written).then_some(gradient))
    }
}
