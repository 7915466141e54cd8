//! Coordinate (COO) format entries, and their conversion to CSR.

use std::iter::repeat_n;

use crate::CsrMatrix;
use polysem_io::{Error, Result};

/// Matrix entries in file order.
#[derive(Default)]
pub struct CooBuffer {
    /// The run-length encoded rows, as `(row, length)`. Most files list a row's entries together.
    runs: Vec<(u32, u32)>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl CooBuffer {
    /// Builds a buffer from parallel arrays. Fails if their lengths differ.
    pub fn new(rows: &[u32], columns: Vec<u32>, values: Vec<f64>) -> Result<Self> {
        if [rows.len(), columns.len()] != [values.len(); 2] {
            return Err(Error::invalid(format!(
                "expected {} row and column indices, got {} and {}",
                values.len(),
                rows.len(),
                columns.len()
            )));
        }
        let mut buffer = Self { runs: Vec::new(), columns, values };
        for &row in rows {
            buffer.push_row(row);
        }
        Ok(buffer)
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            runs: Vec::new(),
            columns: Vec::with_capacity(capacity),
            values: Vec::with_capacity(capacity),
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn push(&mut self, row: u32, column: u32, value: f64) {
        self.push_row(row);
        self.columns.push(column);
        self.values.push(value);
    }

    #[inline]
    fn push_row(&mut self, row: u32) {
        match self.runs.last_mut() {
            Some((last, length)) if *last == row && *length < u32::MAX => *length += 1,
            _ => self.runs.push((row, 1)),
        }
    }

    pub fn append(&mut self, other: &Self) {
        self.runs.extend_from_slice(&other.runs);
        self.columns.extend_from_slice(&other.columns);
        self.values.extend_from_slice(&other.values);
    }

    /// Returns an iterator over the `(row, column, value)` entries.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        let rows = self.runs.iter().flat_map(|&(row, length)| repeat_n(row, length as usize));
        rows.zip(&self.columns)
            .zip(&self.values)
            .map(|((row, &column), &value)| (row, column, value))
    }

    /// Converts to CSR by counting sort, and sums duplicates. Fails if an entry is outside the
    /// shape.
    pub fn into_csr(self, [row_count, column_count]: [usize; 2]) -> Result<CsrMatrix> {
        let mut offsets = vec![0; row_count + 1];
        for &(row, length) in &self.runs {
            let Some(row_length) = offsets.get_mut(row as usize + 1) else {
                return Err(Error::invalid(format!("row {row} is outside the {row_count} rows")));
            };
            *row_length += u64::from(length);
        }
        for row in 0..row_count {
            offsets[row + 1] += offsets[row];
        }
        if self.runs.is_sorted_by_key(|&(row, _)| row) {
            return CsrMatrix::from_compressed(column_count, offsets, self.columns, self.values);
        }
        let mut write_indices = offsets.clone();
        let mut columns = vec![0; self.len()];
        let mut values = vec![0.0; self.len()];
        for (row, column, value) in self.iter() {
            let index = &mut write_indices[row as usize];
            (columns[*index as usize], values[*index as usize]) = (column, value);
            *index += 1;
        }
        drop(self);
        CsrMatrix::from_compressed(column_count, offsets, columns, values)
    }
}
