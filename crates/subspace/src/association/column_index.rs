//! An inverted index of sparse vectors, for products with one query at a time.

use ndarray::Array2;
use polysem_matrix::CsrMatrix;
use polysem_senses::internal::vector::{self, Vector};
use rayon::prelude::*;

/// The entries of a matrix in compressed columns.
#[derive(Debug)]
pub struct ColumnIndex {
    row_count: usize,
    offsets: Vec<usize>,
    /// The row and the value of each entry.
    entries: Vec<(u32, f32)>,
}

impl ColumnIndex {
    pub fn new(matrix: &CsrMatrix) -> Self {
        let [row_count, column_count] = matrix.shape();
        let mut offsets = vec![0; column_count + 1];
        for row in 0..row_count as u32 {
            matrix.for_each_in_row(row, |column, _| offsets[column as usize + 1] += 1);
        }
        for column in 0..column_count {
            offsets[column + 1] += offsets[column];
        }
        let mut entries = vec![(0, 0.0); matrix.nonzero_count()];
        let mut next_positions = offsets.clone();
        for row in 0..row_count as u32 {
            matrix.for_each_in_row(row, |column, value| {
                let position = &mut next_positions[column as usize];
                entries[*position] = (row, value as f32);
                *position += 1;
            });
        }
        Self { row_count, offsets, entries }
    }

    /// Returns the dot product of each query with each row. Terms are added in order of column,
    /// so the result equals that of a pass over the rows exactly.
    pub fn compute_products(&self, queries: &[&Vector]) -> Array2<f32> {
        let mut products = vec![0.0; queries.len() * self.row_count];
        products.par_chunks_mut(self.row_count.max(1)).zip(queries).for_each(|(sums, query)| {
            for (column, &weight) in query.iter() {
                let weight = weight as f32;
                for &(row, value) in &self.entries[self.offsets[column]..self.offsets[column + 1]] {
                    sums[row as usize] += weight * value;
                }
            }
        });
        vector::build_matrix([queries.len(), self.row_count], products)
    }
}

#[cfg(test)]
mod tests {
    use polysem_senses::internal::vector::{compute_products, from_entries, stack_rows};

    use super::*;

    #[test]
    fn compute_products_equals_a_pass_over_the_rows() {
        let mut rng = fastrand::Rng::with_seed(1);
        for row_count in [1, 5, 40] {
            let mut vectors = Vec::new();
            for _ in 0..row_count {
                let entries = (0..30).map(|column| (column, rng.f64()));
                vectors.push(from_entries(30, entries.filter(|&(_, value)| value > 0.6)));
            }
            let vectors = Vec::from_iter(&vectors);
            let matrix = stack_rows(&vectors);
            let actual = ColumnIndex::new(&matrix).compute_products(&vectors);
            assert_eq!(actual, compute_products(&vectors, &matrix));
        }
    }
}
