//! Building a CSR matrix from triplets.

use rayon::prelude::*;

use super::{CsrMatrix, CsrValues, RowBuffer, non_finite_error};
use polysem_io::internal::IdArray;
use polysem_io::{Error, Result};

impl CsrMatrix {
    /// Builds a matrix from `(row, column, value)` triplets in any order, in O(*n* log *n*) time.
    /// Duplicates are summed.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] if an entry is outside `shape` or is not finite.
    pub fn from_triplets(shape: [usize; 2], mut triplets: Vec<(u32, u32, f64)>) -> Result<Self> {
        // A stable sort fixes the order of the additions, whatever the number of threads.
        triplets.par_sort_by_key(|&(row, column, _)| u64::from(row) << 32 | u64::from(column));
        let mut offsets = vec![0; shape[0] + 1];
        let mut buffer = RowBuffer::default();
        for duplicates in triplets.chunk_by(|(row_a, column_a, _), (row_b, column_b, _)| {
            (row_a, column_a) == (row_b, column_b)
        }) {
            let (row, column, _) = duplicates[0];
            let value: f64 = duplicates.iter().map(|(_, _, value)| value).sum();
            if row as usize >= shape[0] || column as usize >= shape[1] {
                return Err(Error::invalid_entry(
                    [row as usize, column as usize],
                    format!("entry ({row}, {column}) is outside the shape {shape:?}"),
                ));
            }
            if !value.is_finite() {
                return Err(non_finite_error(row as usize, column as usize, value));
            }
            if value != 0.0 {
                buffer.push(column, value);
                offsets[row as usize + 1] += 1;
            }
        }
        for row in 0..shape[0] {
            offsets[row + 1] += offsets[row];
        }
        Ok(Self {
            column_count: shape[1],
            offsets: offsets.into(),
            columns: IdArray::new(buffer.columns.into_iter(), shape[1]),
            values: CsrValues::from_vec(buffer.values),
        })
    }
}
