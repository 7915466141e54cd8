//! An inverted index for repeated use of the derivation operators on sorted lists.

use polysem_matrix::BinaryCsrMatrix;

use crate::simd::iter_ones;

/// The maximum ratio of `row_count` to a column's length for which the column is also stored as a
/// bit vector. The bit vector is then at most four times the size of the list.
const MAX_BIT_VECTOR_SPARSITY: usize = 128;

/// The rows of each column of a binary matrix.
#[derive(Clone, Debug)]
pub struct DerivationIndex {
    row_count: usize,
    columns: BinaryCsrMatrix,
    /// The bit vector of each column, which is empty for a sparse column.
    bit_vectors: Vec<Vec<u64>>,
}

impl DerivationIndex {
    pub fn new(crosses: &BinaryCsrMatrix) -> Self {
        let row_count = crosses.shape()[0];
        let columns = crosses.transpose();
        let bit_vectors = columns.rows().map(|rows| build_bit_vector(rows, row_count)).collect();
        Self { row_count, columns, bit_vectors }
    }

    /// Returns the rows of `column`, in ascending order.
    pub fn column(&self, column: u32) -> &[u32] {
        self.columns.row(column)
    }

    /// Returns the rows that have all of `columns`, in ascending order. The time per column is
    /// proportional to the length of the shortest one.
    pub fn find_rows_with(&self, columns: &[u32]) -> Vec<u32> {
        let Some(shortest_column) = find_shortest_row(&self.columns, columns.iter().copied())
        else {
            return (0..self.row_count as u32).collect();
        };
        let mut intersection = self.bit_vectors[shortest_column as usize].clone();
        if intersection.is_empty() {
            let mut rows = self.column(shortest_column).to_vec();
            for &column in columns {
                rows.retain(|&row| self.contains(row, column));
            }
            return rows;
        }
        // If the shortest column has a bit vector, all of them do.
        for &column in columns {
            let column_words = &self.bit_vectors[column as usize];
            for (word, column_word) in intersection.iter_mut().zip(column_words) {
                *word &= column_word;
            }
        }
        collect_set_bits(&intersection)
    }

    /// Returns the columns that all of `rows` have. `crosses` must be the indexed matrix.
    pub fn find_common_columns(&self, crosses: &BinaryCsrMatrix, rows: &[u32]) -> Vec<u32> {
        let Some(shortest_row) = find_shortest_row(crosses, rows.iter().copied()) else {
            return (0..self.bit_vectors.len() as u32).collect();
        };
        let candidates = crosses.row(shortest_row).iter().copied();
        candidates
            .filter(|&column| {
                self.column(column).len() >= rows.len()
                    && rows.iter().rev().all(|&row| self.contains(row, column))
            })
            .collect()
    }

    #[inline]
    pub fn contains(&self, row: u32, column: u32) -> bool {
        match self.bit_vectors[column as usize].get(row as usize / 64) {
            Some(word) => word >> (row % 64) & 1 == 1,
            None => self.column(column).binary_search(&row).is_ok(),
        }
    }
}

/// Returns `rows` as a bit vector, or an empty vector if they are too sparse.
fn build_bit_vector(rows: &[u32], row_count: usize) -> Vec<u64> {
    let mut words = Vec::new();
    if rows.len() * MAX_BIT_VECTOR_SPARSITY >= row_count {
        words.resize(row_count.div_ceil(64), 0);
        for &row in rows {
            words[row as usize / 64] |= 1 << (row % 64);
        }
    }
    words
}

/// Returns the first of `rows` with the fewest columns, or `None` if `rows` is empty.
pub fn find_shortest_row(
    crosses: &BinaryCsrMatrix,
    rows: impl Iterator<Item = u32>,
) -> Option<u32> {
    rows.min_by_key(|&row| crosses.row(row).len())
}

/// Returns the indices of the set bits of `words`, in ascending order.
pub fn collect_set_bits(words: &[u64]) -> Vec<u32> {
    let mut indices = Vec::new();
    for (offset, &word) in (0..).step_by(64).zip(words) {
        for bit in iter_ones(word) {
            indices.push(offset + bit as u32);
        }
    }
    indices
}
