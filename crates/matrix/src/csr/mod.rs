//! Unlabelled matrices in compressed sparse row (CSR) format.

mod build;
mod compressed;
mod rows;
mod values;

use std::ops::Range;

use rayon::prelude::*;

use crate::BinaryCsrMatrix;
pub use rows::{RowBuffer, RowwiseBuilder};
pub use values::CsrValue;
use values::CsrValues;

use polysem_io::internal::IdArray;
use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::with_ids;
use polysem_io::{Array, Error, Result};

/// A matrix in compressed sparse row format, stored in the smallest types that hold its indices and
/// values. Cloning it takes O(1) time.
///
/// # Panics
///
/// Methods that take a row index panic if it is out of range, except [`get_row`](Self::get_row).
#[derive(Clone, Debug)]
pub struct CsrMatrix {
    column_count: usize,
    offsets: Array<u64>,
    columns: IdArray,
    values: CsrValues,
}

#[inline]
fn get_entry_range(offsets: &[u64], row: u32) -> Range<usize> {
    offsets[row as usize] as usize..offsets[row as usize + 1] as usize
}

/// Returns whether `offsets` ascend from 0 to `entry_count`.
pub(crate) fn are_offsets_valid(offsets: &[u64], entry_count: usize) -> bool {
    offsets.first() == Some(&0)
        && offsets.last() == Some(&(entry_count as u64))
        && offsets.is_sorted()
}

fn non_finite_error(row: usize, column: usize, value: f64) -> Error {
    let message = format!("entry ({row}, {column}) must be finite, got {value}");
    Error::invalid_entry([row, column], message)
}

impl CsrMatrix {
    /// Returns whether the values are well formed, and every entry satisfies `predicate`.
    pub(crate) fn all_entries_satisfy(
        &self,
        predicate: impl Fn(u32, u32, f64) -> bool + Sync,
    ) -> bool {
        let is_row_valid = |row| {
            let mut is_valid = true;
            self.for_each_in_row(row, |column, value| is_valid &= predicate(row, column, value));
            is_valid
        };
        self.values.is_valid() && (0..self.shape()[0] as u32).into_par_iter().all(is_row_valid)
    }

    /// Returns `[row_count, column_count]`.
    pub fn shape(&self) -> [usize; 2] {
        [self.offsets.len() - 1, self.column_count]
    }

    /// Returns the number of nonzero entries.
    pub fn nonzero_count(&self) -> usize {
        self.columns.len()
    }

    /// Returns the number of nonzero entries in `row`.
    pub fn row_len(&self, row: u32) -> usize {
        get_entry_range(&self.offsets, row).len()
    }

    /// Calls `visit` with the column and the value of each entry of `row`, in column order.
    #[inline]
    pub fn for_each_in_row(&self, row: u32, visit: impl FnMut(u32, f64)) {
        let range = get_entry_range(&self.offsets, row);
        with_ids!(&self.columns, columns => {
            let columns = columns[range.clone()].iter().map(|&column| column.into());
            self.values.for_each_with_key(range, columns, visit);
        });
    }

    /// Returns a copy of the `(column, value)` entries of `row`.
    pub fn row(&self, row: u32) -> Vec<(u32, f64)> {
        let mut entries = Vec::with_capacity(self.row_len(row));
        self.for_each_in_row(row, |column, value| entries.push((column, value)));
        entries
    }

    /// Like [`row`](Self::row), but returns `None` if `row` is out of range.
    pub fn get_row(&self, row: u32) -> Option<Vec<(u32, f64)>> {
        ((row as usize) < self.shape()[0]).then(|| self.row(row))
    }

    /// Returns an iterator over the `(row, column, value)` entries in row-major order.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        (0..self.shape()[0] as u32).flat_map(|row| {
            self.row(row).into_iter().map(move |(column, value)| (row, column, value))
        })
    }

    /// Returns the value at `row` and `column`, by binary search in the row.
    pub fn get(&self, row: u32, column: u32) -> f64 {
        let range = get_entry_range(&self.offsets, row);
        let search_result = with_ids!(&self.columns, columns => {
            columns[range.clone()].binary_search_by_key(&column, |&other| other.into())
        });
        let mut result = 0.0;
        if let Ok(index_in_row) = search_result {
            let index = range.start + index_in_row;
            self.values.for_each_with_key(index..index + 1, index.., |_, value| result = value);
        }
        result
    }

    /// Returns the reciprocal of a row's L2 norm, or 0 if the row is empty.
    pub fn compute_inverse_norm(&self, row: u32) -> f64 {
        let mut squared_norm = 0.0;
        self.for_each_in_row(row, |_, value| squared_norm += value * value);
        if squared_norm > 0.0 { f64::sqrt(squared_norm).recip() } else { 0.0 }
    }

    /// Returns the sum of all entries.
    pub fn sum(&self) -> f64 {
        let mut total = 0.0;
        self.values.for_each_with_key(0..self.nonzero_count(), 0usize.., |_, value| total += value);
        total
    }

    /// Returns whether the values are stored as integers from 0 to 2⁵³.
    pub(crate) fn has_integer_counts(&self) -> bool {
        matches!(self.values, CsrValues::Counts { .. })
    }

    /// Returns consecutive ranges of rows with about equal numbers of entries.
    pub(crate) fn split_row_ranges(&self) -> Vec<Range<u32>> {
        let tasks = rows::split_into_tasks(self.shape()[0], |row| self.row_len(row));
        tasks.into_iter().map(|(rows, _)| rows).collect()
    }

    /// Releases the resident pages of `rows`, if the matrix is memory-mapped.
    pub fn evict(&self, rows: Range<u32>) {
        let [start, end] = [rows.start, rows.end].map(|row| self.offsets[row as usize] as usize);
        self.columns.evict(start..end);
        self.values.evict(start..end);
    }

    /// Returns the sparsity pattern.
    pub fn to_binary(&self) -> BinaryCsrMatrix {
        let offsets = self.offsets.to_vec().into();
        let columns = self.columns.to_vec().into();
        BinaryCsrMatrix { column_count: self.column_count, offsets, columns }
    }
}

impl Stored for CsrMatrix {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        pack_structure(name, file, self.column_count, &self.offsets, &self.columns);
        file.insert(&format!("{name}.values"), &self.values);
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        let (structure, values) = rayon::join(
            || unpack_structure(name, file),
            || file.read::<CsrValues>(&format!("{name}.values")),
        );
        let (column_count, offsets, columns) = structure?;
        let values = values?;
        file.ensure_valid(values.len() == columns.len(), name)?;
        Ok(Self { column_count, offsets, columns, values })
    }
}

fn pack_structure(
    name: &str,
    file: &mut StoreWriter,
    column_count: usize,
    offsets: &Array<u64>,
    ids: &IdArray,
) {
    file.insert(&format!("{name}.width"), &Array::from(vec![column_count as u64]));
    file.insert(&format!("{name}.offsets"), offsets);
    file.insert(&format!("{name}.columns"), ids);
}

fn unpack_structure(name: &str, file: &StoreReader) -> Result<(usize, Array<u64>, IdArray)> {
    let [column_count] = file.read::<Array<u64>>(&format!("{name}.width"))?[..] else {
        return Err(file.corruption_error(name));
    };
    let offsets: Array<u64> = file.read(&format!("{name}.offsets"))?;
    let columns: IdArray = file.read(&format!("{name}.columns"))?;
    let is_valid = are_offsets_valid(&offsets, columns.len())
        && with_ids!(&columns, columns => has_sorted_rows(&offsets, columns, column_count));
    file.ensure_valid(is_valid, name)?;
    Ok((column_count as usize, offsets, columns))
}

/// Returns whether the columns of each row ascend strictly, and are below `column_count`.
fn has_sorted_rows<T>(offsets: &[u64], columns: &Array<T>, column_count: u64) -> bool
where
    T: bytemuck::Pod + Ord + Into<u64> + Send,
{
    const EVICTION_INTERVAL: usize = 1 << 20;
    let mut evicted_end = 0;
    for bounds in offsets.windows(2) {
        let row_end = bounds[1] as usize;
        let row = &columns[bounds[0] as usize..row_end];
        let Some(&last) = row.last() else { continue };
        // Without an early exit, this loop is vectorized.
        let is_sorted = row.iter().zip(&row[1..]).fold(true, |all, (a, b)| all & (a < b));
        if !is_sorted || last.into() >= column_count {
            return false;
        }
        if row_end - evicted_end >= EVICTION_INTERVAL {
            columns.evict(evicted_end..row_end);
            evicted_end = row_end;
        }
    }
    columns.evict(evicted_end..columns.len());
    true
}

impl Stored for BinaryCsrMatrix {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        let columns = IdArray::new(self.columns.iter().copied(), self.column_count);
        let offsets = Array::from(self.offsets.to_vec());
        pack_structure(name, file, self.column_count, &offsets, &columns);
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        let (column_count, offsets, columns) = unpack_structure(name, file)?;
        Ok(Self {
            column_count,
            offsets: offsets.to_vec().into(),
            columns: columns.to_vec().into(),
        })
    }
}
