//! Kernels that count and collect the columns of a list of sparse rows.
//!
//! Their filters are branchless: each stores every element, and advances the output index only past
//! an element that passes.

use std::mem::take;
use std::ops::Range;

/// The maximum number of counters per cross for which scanning all counters is faster than tracking
/// the nonzero ones.
const MAX_SCANNED_COLUMNS_PER_CROSS: usize = 4;
/// The number of counters that a scan skips at once if all are below `min_support`.
const SCAN_CHUNK_LEN: usize = 16;

/// A column that has at least the minimum support in a node.
#[derive(Clone, Copy)]
pub struct FrequentColumn {
    pub column: u32,
    pub support: u32,
}

/// The row index and the column index of a cross, both relative to a node.
pub type Cross = (u32, u32);

/// Sparse accumulators over the columns of the problem. `counts` and `words` are zero between
/// calls.
#[derive(Default)]
pub struct SupportCounter {
    counts: Vec<u32>,
    words: Vec<u64>,
    /// The columns whose accumulator is nonzero, with one spare element for a branchless append.
    touched: Vec<u32>,
}

impl SupportCounter {
    pub fn resize(&mut self, column_count: usize) {
        self.counts.resize(column_count, 0);
        self.words.resize(column_count, 0);
        self.touched.resize(column_count + 1, 0);
    }

    /// Returns each frequent column of up to 64 `rows`, with the bit set of its rows. The caller
    /// must consume the whole iterator, which resets the accumulators.
    #[inline(always)]
    pub fn transpose_to_words<'r>(
        &mut self,
        rows: impl Iterator<Item = &'r [u32]>,
        min_support: usize,
    ) -> impl Iterator<Item = (u32, u64)> {
        let words = &mut self.words[..];
        let touched = &mut self.touched[..];
        // Set the bit of each cross, and record each column when it first occurs.
        let mut touched_count = 0;
        for (bit, row) in rows.enumerate() {
            for &column in row {
                touched[touched_count] = column;
                touched_count += usize::from(words[column as usize] == 0);
                words[column as usize] |= 1 << bit;
            }
        }
        // Keep the frequent columns, and reset the others.
        let mut frequent_count = 0;
        for index in 0..touched_count {
            let column = touched[index];
            let is_frequent = words[column as usize].count_ones() as usize >= min_support;
            words[column as usize] *= u64::from(is_frequent);
            touched[frequent_count] = column;
            frequent_count += usize::from(is_frequent);
        }
        touched[..frequent_count].iter().map(|&column| (column, take(&mut words[column as usize])))
    }

    /// Returns the frequent columns of `rows`, all of whose columns must be in `range`.
    #[inline(always)]
    pub fn count_supports(
        &mut self,
        rows: &[&[u32]],
        range: Range<usize>,
        min_support: usize,
    ) -> Vec<FrequentColumn> {
        let counts = &mut self.counts[..];
        let touched = &mut self.touched[..];
        let mut touched_count = 0;
        if MAX_SCANNED_COLUMNS_PER_CROSS * count_crosses(rows) >= range.len() {
            // Dense case: count, then scan `range` for the frequent columns and reset the others.
            for row in rows {
                for &column in *row {
                    counts[column as usize] += 1;
                }
            }
            for (start, chunk) in (range.start as u32..)
                .step_by(SCAN_CHUNK_LEN)
                .zip(counts[range].chunks_mut(SCAN_CHUNK_LEN))
            {
                if chunk.iter().fold(0, |max, &count| count.max(max)) as usize >= min_support {
                    for (column, count) in (start..).zip(chunk) {
                        let is_frequent = *count as usize >= min_support;
                        *count *= u32::from(is_frequent);
                        touched[touched_count] = column;
                        touched_count += usize::from(is_frequent);
                    }
                } else {
                    chunk.fill(0);
                }
            }
        } else {
            // Sparse case: record each column when it first occurs.
            for row in rows {
                for &column in *row {
                    touched[touched_count] = column;
                    touched_count += usize::from(counts[column as usize] == 0);
                    counts[column as usize] += 1;
                }
            }
        }
        // Move the counts of the frequent columns to the result, and reset all.
        let mut frequent = vec![FrequentColumn { column: 0, support: 0 }; touched_count];
        let mut len = 0;
        for &column in &touched[..touched_count] {
            frequent[len] = FrequentColumn { column, support: take(&mut counts[column as usize]) };
            len += usize::from(frequent[len].support as usize >= min_support);
        }
        frequent.truncate(len);
        frequent
    }

    /// Appends to `output` the crosses of `rows` in `columns`, which are numbered from
    /// `first_index`.
    ///
    /// Skips the rows with fewer than `min_row_len` such crosses, and renumbers the retained rows
    /// consecutively. Returns their indices in `rows`.
    #[inline(always)]
    pub fn collect_crosses(
        &mut self,
        rows: &[&[u32]],
        columns: &[FrequentColumn],
        first_index: u32,
        min_row_len: usize,
        output: &mut Vec<Cross>,
    ) -> Vec<usize> {
        // The counters serve as a map from a column to its new index plus 1, or to 0.
        let positions = &mut self.counts[..];
        for (position, entry) in (first_index + 1..).zip(columns) {
            positions[entry.column as usize] = position;
        }
        let mut row_indices = vec![0; rows.len()];
        let mut row_count = 0;
        let mut end = output.len();
        output.resize(
            end + columns.iter().map(|entry| entry.support as usize).sum::<usize>() + 1,
            (0, 0),
        );
        for (index, row) in rows.iter().enumerate() {
            let start = end;
            for &column in *row {
                let position = positions[column as usize];
                output[end] = (row_count as u32, position.wrapping_sub(1));
                end += usize::from(position != 0);
            }
            // Roll back a row that is too short.
            let is_retained = end - start >= min_row_len;
            row_indices[row_count] = index;
            row_count += usize::from(is_retained);
            end = if is_retained { end } else { start };
        }
        for entry in columns {
            positions[entry.column as usize] = 0;
        }
        output.truncate(end);
        row_indices.truncate(row_count);
        row_indices
    }
}

pub fn count_crosses(rows: &[&[u32]]) -> usize {
    rows.iter().map(|row| row.len()).sum()
}
