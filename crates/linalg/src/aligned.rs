//! Tall dense matrices, aligned for SIMD instructions.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use ndarray::{ArrayView2, ArrayViewMut2};
use rayon::prelude::*;

/// The number of `f32` values in a cache line, and in the widest vector register.
pub const LANES: usize = 16;

/// One cache line of a row.
pub type CacheLine = [f32; LANES];

/// The number of rows in one parallel task. It is fixed, so that sums do not depend on the number
/// of threads.
const ROWS_PER_TASK: usize = 1024;

/// A row-major matrix whose rows are whole, aligned cache lines.
///
/// ```
/// let mut matrix = polysem_linalg::AlignedMatrix::zeros(3, 20);
/// matrix.view_mut()[[1, 17]] = 0.5;
/// assert_eq!(matrix.column_count(), 32);
/// assert_eq!(matrix.cache_lines()[3][1], 0.5);
/// ```
#[derive(Debug)]
pub struct AlignedMatrix {
    /// The entries, with one spare cache line for alignment.
    buffer: Vec<f32>,
    /// The first aligned index in `buffer`, at which the matrix starts.
    offset: usize,
    column_count: usize,
}

impl AlignedMatrix {
    /// Returns a zero matrix, with `min_columns` rounded up to a positive multiple of [`LANES`].
    pub fn zeros(row_count: usize, min_columns: usize) -> Self {
        let column_count = min_columns.max(1).next_multiple_of(LANES);
        let buffer = vec![0.0; row_count * column_count + LANES];
        let offset = buffer.as_ptr().align_offset(size_of::<CacheLine>()).min(LANES);
        Self { buffer, offset, column_count }
    }

    /// Returns the number of rows.
    pub fn row_count(&self) -> usize {
        (self.buffer.len() - LANES) / self.column_count
    }

    /// Returns the number of columns, which is a multiple of [`LANES`].
    pub fn column_count(&self) -> usize {
        self.column_count
    }

    /// Returns the entries in row-major order.
    #[inline]
    pub fn as_slice(&self) -> &[f32] {
        &self.buffer[self.offset..][..self.buffer.len() - LANES]
    }

    /// Returns the mutable entries in row-major order.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [f32] {
        let len = self.buffer.len() - LANES;
        &mut self.buffer[self.offset..][..len]
    }

    /// Returns the entries in row-major order, grouped into cache lines.
    #[inline]
    pub fn cache_lines(&self) -> &[CacheLine] {
        self.as_slice().as_chunks().0
    }

    /// Returns an ndarray view of the matrix.
    ///
    /// # Panics
    ///
    /// Never panics: the shape always matches the buffer.
    pub fn view(&self) -> ArrayView2<'_, f32> {
        let shape = (self.row_count(), self.column_count);
        ArrayView2::from_shape(shape, self.as_slice()).expect("the shape matches the buffer")
    }

    /// Returns a mutable ndarray view of the matrix.
    ///
    /// # Panics
    ///
    /// Never panics: the shape always matches the buffer.
    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, f32> {
        let shape = (self.row_count(), self.column_count);
        ArrayViewMut2::from_shape(shape, self.as_mut_slice()).expect("the shape matches the buffer")
    }

    /// Returns the lower triangle of the inner products of the columns. Its eigenvalues are the
    /// squared singular values, so it needs double precision.
    pub(crate) fn compute_gram_matrix(&self) -> Mat<f64> {
        compute_gram_pairwise(self.as_slice(), self.column_count)
    }

    /// Multiplies the matrix on the right by the square matrix `factor`.
    pub(crate) fn multiply_in_place(&mut self, factor: MatRef<f32>) {
        let column_count = self.column_count;
        self.as_mut_slice().par_chunks_mut(ROWS_PER_TASK * column_count).for_each(|rows| {
            let input = rows.to_vec();
            let row_count = rows.len() / column_count;
            let input = MatRef::from_row_major_slice(&input, row_count, column_count);
            let output = MatMut::from_row_major_slice_mut(rows, row_count, column_count);
            matmul(output, Accum::Replace, input, factor, 1.0, Par::Seq);
        });
    }
}

/// Returns the Gram matrix of row-major `entries`, by pairwise summation over the rows.
fn compute_gram_pairwise(entries: &[f32], column_count: usize) -> Mat<f64> {
    let row_count = entries.len() / column_count;
    if row_count > ROWS_PER_TASK {
        let (upper, lower) = entries.split_at(row_count / 2 * column_count);
        let (upper, lower) = rayon::join(
            || compute_gram_pairwise(upper, column_count),
            || compute_gram_pairwise(lower, column_count),
        );
        return upper + lower;
    }
    let entries: Vec<f64> = entries.iter().map(|&value| value.into()).collect();
    let rows = MatRef::from_row_major_slice(&entries, row_count, column_count);
    let mut gram = Mat::zeros(column_count, column_count);
    triangular::matmul(
        &mut gram,
        BlockStructure::TriangularLower,
        Accum::Replace,
        rows.transpose(),
        BlockStructure::Rectangular,
        rows,
        BlockStructure::Rectangular,
        1.0,
        Par::Seq,
    );
    gram
}
