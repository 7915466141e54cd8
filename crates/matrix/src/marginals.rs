//! Row and column sums.

use rayon::prelude::*;

use crate::CsrMatrix;
use polysem_io::Array;

/// The row and column sums of a count matrix, before any entry was pruned.
#[derive(Clone, Debug)]
pub struct Marginals {
    /// The sum of each row.
    pub row_sums: Array<f64>,
    /// The sum of each column.
    pub column_sums: Array<f64>,
}

impl Marginals {
    /// The range of counts that can be weighted without overflow.
    pub const COUNT_RANGE: std::ops::RangeInclusive<f64> = 1e-100..=1e120;

    /// Computes the row and column sums of `matrix`.
    pub fn from_matrix(matrix: &CsrMatrix) -> Self {
        let [mut row_sums, mut column_sums] = matrix.shape().map(|length| vec![0.0; length]);
        for row_range in matrix.split_row_ranges() {
            for row in row_range.clone() {
                let sum = &mut row_sums[row as usize];
                matrix.for_each_in_row(row, |column, value| {
                    *sum += value;
                    column_sums[column as usize] += value;
                });
            }
            matrix.evict(row_range);
        }
        Self { row_sums: row_sums.into(), column_sums: column_sums.into() }
    }

    /// Like [`from_matrix`](Self::from_matrix) for a symmetric matrix, whose rows are summed in
    /// parallel.
    pub fn from_symmetric_matrix(matrix: &CsrMatrix) -> Self {
        let sum_row = |row| {
            let mut sum = 0.0;
            matrix.for_each_in_row(row, |_, value| sum += value);
            sum
        };
        let sums = matrix.split_row_ranges().into_par_iter().flat_map_iter(|row_range| {
            let sums: Vec<f64> = row_range.clone().map(sum_row).collect();
            matrix.evict(row_range);
            sums
        });
        let row_sums = Array::from(sums.collect::<Vec<_>>());
        Self { column_sums: row_sums.clone(), row_sums }
    }

    /// Returns the sum of all entries.
    pub fn total(&self) -> f64 {
        self.row_sums.iter().sum()
    }
}
