//! Sparse binary matrices.

use std::sync::Arc;

/// A binary matrix in compressed sparse row (CSR) format. The columns of each row are sorted.
///
/// ```
/// use polysem_matrix::BinaryCsrMatrix;
///
/// let matrix = BinaryCsrMatrix::from_rows([vec![0], vec![2, 1], vec![0, 2, 2]], 3);
/// assert_eq!(matrix.row(1), [1, 2]);
/// assert_eq!(matrix.transpose().row(2), [1, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct BinaryCsrMatrix {
    pub(crate) column_count: usize,
    pub(crate) offsets: Arc<Vec<u64>>,
    pub(crate) columns: Arc<Vec<u32>>,
}

impl BinaryCsrMatrix {
    /// Builds a matrix with at least `min_column_count` columns. Rows may be unsorted, and may have
    /// duplicates.
    pub fn from_rows<R: IntoIterator<Item = u32>>(
        rows: impl IntoIterator<Item = R>,
        min_column_count: usize,
    ) -> Self {
        let mut offsets = vec![0];
        let mut columns = Vec::new();
        for row in rows {
            columns.extend(row);
            offsets.push(columns.len() as u64);
        }
        Self::from_compressed(offsets, columns, min_column_count)
    }

    /// Like [`from_rows`](Self::from_rows), where row *i* is `columns[offsets[i]..offsets[i + 1]]`.
    ///
    /// # Panics
    ///
    /// Panics unless `offsets` ascend from 0 and lie within `columns`.
    pub fn from_compressed(
        mut offsets: Vec<u64>,
        mut columns: Vec<u32>,
        min_column_count: usize,
    ) -> Self {
        assert_eq!(offsets.first(), Some(&0));
        let mut start = 0;
        let mut write_index = 0;
        for end in &mut offsets[1..] {
            let row = start..*end as usize;
            start = row.end;
            // A sorted row needs no work, unless an earlier row has shrunk.
            if write_index == row.start && columns[row.clone()].is_sorted_by(|a, b| a < b) {
                write_index = row.end;
                continue;
            }
            // Sort the row, and move it to `write_index` without its duplicates.
            columns[row.clone()].sort_unstable();
            let new_row_start = write_index;
            for read_index in row {
                columns[write_index] = columns[read_index];
                write_index += usize::from(
                    write_index == new_row_start || columns[write_index - 1] != columns[read_index],
                );
            }
            *end = write_index as u64;
        }
        columns.truncate(write_index);
        let column_count = match columns.iter().copied().max() {
            Some(max_column) => min_column_count.max(max_column as usize + 1),
            None => min_column_count,
        };
        Self { column_count, offsets: offsets.into(), columns: columns.into() }
    }

    /// Returns `[row_count, column_count]`.
    pub fn shape(&self) -> [usize; 2] {
        [self.offsets.len() - 1, self.column_count]
    }

    /// Returns the number of ones.
    pub fn nonzero_count(&self) -> usize {
        self.columns.len()
    }

    /// Returns the columns of a row, or `None` if `row` is out of range.
    pub fn get_row(&self, row: u32) -> Option<&[u32]> {
        ((row as usize) < self.shape()[0]).then(|| self.row(row))
    }

    /// Returns the columns of a row.
    ///
    /// # Panics
    ///
    /// Panics if `row` is out of range. [`get_row`](Self::get_row) is the checked form.
    #[inline]
    pub fn row(&self, row: u32) -> &[u32] {
        let row = row as usize;
        &self.columns[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// Returns an iterator over the columns of each row.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        (0..self.shape()[0] as u32).map(|row| self.row(row))
    }

    /// Returns the transpose, by counting sort in O(rows + columns + nonzeros) time.
    pub fn transpose(&self) -> Self {
        let rows = self.rows().map(|row| row.iter().map(|&column| column as usize));
        Self::from_columns(rows, &self.count_column_nonzeros())
    }

    /// Returns the number of ones in each column.
    pub fn count_column_nonzeros(&self) -> Vec<u32> {
        let mut counts = vec![0; self.column_count];
        for &column in self.columns.iter() {
            counts[column as usize] += 1;
        }
        counts
    }

    /// Builds a matrix from `columns`, each of which lists its rows once, in any order. Rows past
    /// the end of `row_lengths` are dropped.
    ///
    /// # Panics
    ///
    /// Panics unless `row_lengths` has the number of ones in each row.
    pub fn from_columns(
        columns: impl Iterator<Item = impl Iterator<Item = usize>>,
        row_lengths: &[u32],
    ) -> Self {
        let row_count = row_lengths.len();
        let mut offsets = vec![0; row_count + 1];
        for row in 0..row_count {
            offsets[row + 1] = offsets[row] + u64::from(row_lengths[row]);
        }
        let mut write_indices = offsets[..row_count].to_vec();
        let mut column_indices = vec![0; offsets[row_count] as usize];
        let mut column_count = 0;
        for rows in columns {
            for row in rows {
                if let Some(write_index) = write_indices.get_mut(row) {
                    column_indices[*write_index as usize] = column_count as u32;
                    *write_index += 1;
                }
            }
            column_count += 1;
        }
        assert!(write_indices == offsets[1..], "`row_lengths` does not match `columns`");
        Self { column_count, offsets: offsets.into(), columns: column_indices.into() }
    }
}
