//! Linear operators: matrices that are accessed only through products with dense matrices.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use ndarray::{ArrayView2, s};
use polysem_matrix::CsrMatrix;
use rayon::prelude::*;

use crate::{AlignedMatrix, CacheLine, LANES};

const ROWS_PER_TASK: usize = 128;
/// The width, in cache lines, of the panels in which a sparse product reads the dense factor. It
/// keeps the sums in registers and the panel in the cache.
const PANEL_LINES: usize = 4;

/// A matrix *A* that need not be stored explicitly, such as a sparse matrix minus its mean row.
pub trait Operator {
    /// Returns the numbers of rows and of columns.
    fn shape(&self) -> [usize; 2];
    /// Overwrites `product` with *A* times `factor`.
    fn multiply(&self, factor: &AlignedMatrix, product: &mut AlignedMatrix);
    /// Overwrites `product` with *A*ᵀ times `factor`.
    fn multiply_transposed(&self, factor: &AlignedMatrix, product: &mut AlignedMatrix);
}

/// A sparse matrix in single precision, stored both by row and by column, at 16 bytes per nonzero.
///
/// A product takes O(nonzeros × columns of the factor) time, on all threads. It panics if the
/// shapes do not match.
#[derive(Clone, Debug)]
pub struct SparseOperator {
    by_row: CompressedRows,
    by_column: CompressedRows,
}

impl SparseOperator {
    /// Returns a copy of `matrix`.
    pub fn new(matrix: &CsrMatrix) -> Self {
        Self::from_rows(matrix, 0..matrix.shape()[0] as u32)
    }

    /// Returns a copy of `rows` of `matrix`, in the given order.
    ///
    /// # Panics
    ///
    /// Panics if a row index is out of range.
    pub fn from_rows(matrix: &CsrMatrix, rows: impl Iterator<Item = u32> + Clone) -> Self {
        let by_row = CompressedRows::new(matrix, rows);
        Self { by_column: by_row.transpose(matrix.shape()[1]), by_row }
    }
}

/// Returns the product of `rows` of `matrix` and `factor`.
///
/// # Panics
///
/// Panics if `rows` is out of range, or if `factor` lacks the row for a nonzero of `matrix`.
pub fn multiply_sparse_rows(
    matrix: &CsrMatrix,
    rows: Range<u32>,
    factor: &AlignedMatrix,
) -> AlignedMatrix {
    let mut product = AlignedMatrix::zeros(rows.len(), factor.column_count());
    CompressedRows::new(matrix, rows).multiply(factor, &mut product);
    product
}

/// A dense matrix in any layout. A product runs on all threads.
impl Operator for ArrayView2<'_, f32> {
    fn shape(&self) -> [usize; 2] {
        self.dim().into()
    }

    fn multiply(&self, factor: &AlignedMatrix, product: &mut AlignedMatrix) {
        let column_count = factor.column_count();
        let factor =
            MatRef::from_row_major_slice(factor.as_slice(), factor.row_count(), column_count);
        let tasks = product.as_mut_slice().par_chunks_mut(ROWS_PER_TASK * column_count);
        tasks.enumerate().for_each(|(task, output)| {
            let row_count = output.len() / column_count;
            let rows = self.slice(s![task * ROWS_PER_TASK.., ..]).slice_move(s![..row_count, ..]);
            let rows = rows.as_standard_layout();
            let entries = rows.as_slice().unwrap_or_default();
            let rows = MatRef::from_row_major_slice(entries, row_count, self.ncols());
            // faer's kernel is fastest on column-major data, so compute the transposed product.
            let output = MatMut::from_column_major_slice_mut(output, column_count, row_count);
            matmul(output, Accum::Replace, factor.transpose(), rows.transpose(), 1.0, Par::Seq);
        });
    }

    fn multiply_transposed(&self, factor: &AlignedMatrix, product: &mut AlignedMatrix) {
        self.t().multiply(factor, product);
    }
}

impl Operator for SparseOperator {
    fn shape(&self) -> [usize; 2] {
        [self.by_row.offsets.len() - 1, self.by_column.offsets.len() - 1]
    }

    fn multiply(&self, factor: &AlignedMatrix, product: &mut AlignedMatrix) {
        self.by_row.multiply(factor, product);
    }

    fn multiply_transposed(&self, factor: &AlignedMatrix, product: &mut AlignedMatrix) {
        self.by_column.multiply(factor, product);
    }
}

/// A CSR matrix in which each column index is stored next to its value.
#[derive(Clone, Debug)]
struct CompressedRows {
    offsets: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl CompressedRows {
    fn new(matrix: &CsrMatrix, rows: impl Iterator<Item = u32> + Clone) -> Self {
        let mut offsets = vec![0];
        let mut entries = Vec::with_capacity(rows.clone().map(|row| matrix.row_len(row)).sum());
        for row in rows {
            matrix.for_each_in_row(row, |column, value| entries.push((column, value as f32)));
            offsets.push(entries.len());
        }
        Self { offsets, entries }
    }

    /// Returns the transpose, by a counting sort on the columns.
    fn transpose(&self, column_count: usize) -> Self {
        let mut offsets = vec![0; column_count + 1];
        for &(column, _) in &self.entries {
            offsets[column as usize + 1] += 1;
        }
        for column in 0..column_count {
            offsets[column + 1] += offsets[column];
        }
        let mut cursors = offsets.clone();
        let mut entries = vec![(0, 0.0); self.entries.len()];
        for (row, bounds) in (0..).zip(self.offsets.windows(2)) {
            for &(column, value) in &self.entries[bounds[0]..bounds[1]] {
                entries[cursors[column as usize]] = (row, value);
                cursors[column as usize] += 1;
            }
        }
        Self { offsets, entries }
    }

    fn multiply(&self, factor: &AlignedMatrix, product: &mut AlignedMatrix) {
        assert_eq!(
            [product.row_count(), product.column_count()],
            [self.offsets.len() - 1, factor.column_count()]
        );
        let level = Level::new();
        let stride = factor.column_count() / LANES;
        for first_line in (0..stride).step_by(PANEL_LINES) {
            let panel = factor.cache_lines().get(first_line..).unwrap_or_default();
            let tasks =
                product.as_mut_slice().as_chunks_mut().0.par_chunks_mut(ROWS_PER_TASK * stride);
            tasks.enumerate().for_each(|(task, output)| {
                let first_row = task * ROWS_PER_TASK;
                let output = &mut output[first_line..];
                // The last panel may be narrower.
                dispatch!(level, simd => match stride - first_line {
                    1 => self.multiply_panel::<_, 1>(simd, first_row, panel, stride, output),
                    2 => self.multiply_panel::<_, 2>(simd, first_row, panel, stride, output),
                    3 => self.multiply_panel::<_, 3>(simd, first_row, panel, stride, output),
                    _ => self.multiply_panel::<_, PANEL_LINES>(simd, first_row, panel, stride, output),
                });
            });
        }
    }

    /// Multiplies the rows from `first_row` on by a panel. In `panel` and `product`, a row is the
    /// first `N` of every `stride` cache lines.
    #[simd]
    fn multiply_panel<S: Simd, const N: usize>(
        &self,
        simd: S,
        first_row: usize,
        panel: &[CacheLine],
        stride: usize,
        product: &mut [CacheLine],
    ) {
        for (bounds, row) in self.offsets[first_row..].windows(2).zip(product.chunks_mut(stride)) {
            let mut sums = [f32x16::splat(simd, 0.0); N];
            for &(column, value) in &self.entries[bounds[0]..bounds[1]] {
                for (sum, line) in sums.iter_mut().zip(&panel[column as usize * stride..][..N]) {
                    *sum = f32x16::load_array_ref(simd, line).mul_add(value, *sum);
                }
            }
            for (sum, line) in sums.into_iter().zip(row) {
                sum.store_array(line);
            }
        }
    }
}
