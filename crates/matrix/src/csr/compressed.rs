//! Building a CSR matrix from raw CSR arrays, such as those of SciPy.

use rayon::prelude::*;

use super::{CsrMatrix, CsrValues, are_offsets_valid, non_finite_error};
use polysem_io::internal::IdArray;
use polysem_io::{Error, Result};

impl CsrMatrix {
    /// Builds a matrix whose row *i* has the entries `offsets[i]..offsets[i + 1]` of `columns` and
    /// `values`. A row may be unsorted, and its duplicates are summed.
    ///
    /// # Errors
    ///
    /// Fails if the arrays are inconsistent, a column is not below `column_count`, or a value is
    /// not finite.
    pub fn from_compressed(
        column_count: usize,
        mut offsets: Vec<u64>,
        mut columns: Vec<u32>,
        mut values: Vec<f64>,
    ) -> Result<Self> {
        let value_count = values.len();
        if !are_offsets_valid(&offsets, value_count) {
            let message = format!("the offsets must ascend from 0 to the {value_count} values");
            return Err(Error::invalid(message));
        }
        if columns.len() != value_count {
            let message = format!("expected {value_count} column indices, got {}", columns.len());
            return Err(Error::invalid(message));
        }
        let is_canonical = offsets.par_windows(2).all(|bounds| {
            let row = bounds[0] as usize..bounds[1] as usize;
            is_canonical_row(&columns[row.clone()], &values[row], column_count)
        });
        if !is_canonical {
            canonicalize(column_count, &mut offsets, &mut columns, &mut values)?;
        }
        let (columns, values) = rayon::join(
            || IdArray::new(columns.into_iter(), column_count),
            || CsrValues::from_vec(values),
        );
        Ok(Self { column_count, offsets: offsets.into(), columns, values })
    }
}

/// Returns whether the columns ascend strictly and are in range, and the values are finite and
/// nonzero. Without an early exit, the loops are vectorized.
fn is_canonical_row(columns: &[u32], values: &[f64], column_count: usize) -> bool {
    let pairs = columns.iter().zip(columns.iter().skip(1));
    pairs.fold(true, |is_sorted, (left, right)| is_sorted & (left < right))
        && columns.last().is_none_or(|&last| (last as usize) < column_count)
        && values
            .iter()
            .fold(true, |is_valid, value| is_valid & value.is_finite() & (*value != 0.0))
}

/// Sorts each row, sums its duplicates and drops its zeros, in place.
fn canonicalize(
    column_count: usize,
    offsets: &mut [u64],
    columns: &mut Vec<u32>,
    values: &mut Vec<f64>,
) -> Result<()> {
    let mut entry_range = 0..0;
    let mut write_index = 0;
    let mut entries = Vec::new();
    for (row, end) in offsets[1..].iter_mut().enumerate() {
        entry_range = entry_range.end..*end as usize;
        entries.clear();
        entries.extend(entry_range.clone().map(|index| (columns[index], values[index])));
        entries.sort_by_key(|&(column, _)| column);
        for duplicates in entries.chunk_by(|(column_a, _), (column_b, _)| column_a == column_b) {
            let (column, _) = duplicates[0];
            let value: f64 = duplicates.iter().map(|(_, value)| value).sum();
            if column as usize >= column_count {
                return Err(Error::invalid_entry(
                    [row, column as usize],
                    format!("entry ({row}, {column}) is outside the {column_count} columns"),
                ));
            }
            if !value.is_finite() {
                return Err(non_finite_error(row, column as usize, value));
            }
            (columns[write_index], values[write_index]) = (column, value);
            write_index += usize::from(value != 0.0);
        }
        *end = write_index as u64;
    }
    columns.truncate(write_index);
    values.truncate(write_index);
    Ok(())
}
