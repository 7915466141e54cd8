//! The submatrix of a concept, stored as lists if it is large and sparse, or else as a bit matrix.

use fearless_simd::prelude::*;
use polysem_matrix::BinaryCsrMatrix;

use crate::mine::layouts::bit_matrix::{BitMatrix, ColumnSupports, RowMask};
use crate::mine::search::Flow;
use crate::simd::{iter_ones, low_bit_mask};

/// The ratio of cells to crosses above which lists are faster than a bit matrix.
const MIN_SPARSE_RATIO: usize = 48;

/// The rows and the partial columns of a concept.
#[derive(Default)]
pub struct Submatrix {
    /// The index of each row in the problem. It may be empty unless singletons are selected.
    pub(super) rows: Vec<u32>,
    /// The key of each column.
    pub(super) keys: Vec<u64>,
    pub(super) supports: Vec<u32>,
    /// The crosses by row and by column, or `None` if they are in `bit_matrix`.
    lists: Option<[BinaryCsrMatrix; 2]>,
    pub(super) bit_matrix: BitMatrix,
}

impl Submatrix {
    /// Builds a submatrix from `row_lists`, which has the column indices of each row.
    pub fn new(
        rows: Vec<u32>,
        keys: Vec<u64>,
        supports: Vec<u32>,
        row_lists: impl Iterator<Item = impl Iterator<Item = usize>>,
    ) -> Self {
        let cross_count: usize = supports.iter().map(|&support| support as usize).sum();
        let mut lists = None;
        let mut bit_matrix = BitMatrix::default();
        if rows.len() > 64 && cross_count * MIN_SPARSE_RATIO < rows.len() * keys.len() {
            let by_column = BinaryCsrMatrix::from_columns(row_lists, &supports);
            lists = Some([by_column.transpose(), by_column]);
        } else {
            let crosses = row_lists
                .enumerate()
                .flat_map(|(row, columns)| columns.map(move |column| (row, column)));
            bit_matrix = BitMatrix::from_crosses(rows.len(), keys.len(), crosses);
        }
        Self { rows, keys, supports, lists, bit_matrix }
    }

    /// Returns the rows that have no column.
    pub(super) fn find_empty_rows(&self) -> Vec<u32> {
        let Some([by_row, _]) = &self.lists else {
            let stripes = self.bit_matrix.find_nonempty_rows().zip(self.rows.chunks(64));
            return stripes
                .flat_map(|(nonempty, rows)| {
                    iter_ones(!nonempty & low_bit_mask(rows.len())).map(|bit| rows[bit])
                })
                .collect();
        };
        by_row
            .rows()
            .zip(&self.rows)
            .filter(|(columns, _)| columns.is_empty())
            .map(|(_, &row)| row)
            .collect()
    }
}

/// The reusable buffers of one level of recursion.
#[derive(Default)]
pub struct Scratch {
    pub(super) intersections: Intersections,
    pub(super) child_matrix: Submatrix,
    /// For each column, whether it is a proper subset of a column that has been visited.
    pub(super) is_dominated: Vec<bool>,
}

/// The intersections of one column of a [`Submatrix`] with all its columns.
#[derive(Default)]
pub(super) struct Intersections {
    /// The columns that have all rows of the intersected column, including that column, in
    /// ascending order.
    pub(super) full: Vec<usize>,
    /// The columns that are partial on those rows, with their supports in them, in ascending order.
    pub(super) partial: Vec<(usize, u32)>,
    /// The rows of the intersected column, if the submatrix is a bit matrix.
    mask: RowMask,
    /// The equivalent of `partial` for the kernels of a bit matrix.
    supports: ColumnSupports,
    /// For lists, a counter for each column, which is 0 between calls.
    counts: Vec<u32>,
}

impl Intersections {
    pub(super) fn ensure_capacity(&mut self, matrix: &Submatrix) {
        match matrix.lists {
            Some(_) => self.counts.resize(matrix.keys.len(), 0),
            None => self.supports.ensure_capacity(matrix.keys.len()),
        }
    }

    /// Computes `full` and `partial` for `column`.
    #[inline(always)]
    pub(super) fn intersect_column<S: Simd>(
        &mut self,
        simd: S,
        matrix: &Submatrix,
        column: usize,
        min_support: usize,
    ) {
        self.full.clear();
        self.partial.clear();
        let Some([by_row, by_column]) = &matrix.lists else {
            self.mask.load_column(&matrix.bit_matrix, column);
            self.supports.clear();
            let _ = matrix.bit_matrix.intersect_columns(
                simd,
                &self.mask,
                0..matrix.keys.len(),
                min_support,
                &mut self.supports,
                |start, full_bits| {
                    self.full.extend(iter_ones(full_bits).map(|bit| start + bit));
                    Flow::Continue(())
                },
            );
            self.partial.extend(self.supports.indices().zip(self.supports.supports()));
            return;
        };
        // Count the crosses in the rows of `column`, and record each column that becomes frequent.
        // A `flat_map` is faster with internal iteration.
        let iter_crosses = || by_column.row(column as u32).iter().flat_map(|&row| by_row.row(row));
        iter_crosses().for_each(|&other| {
            self.counts[other as usize] += 1;
            if self.counts[other as usize] as usize == min_support {
                self.partial.push((other as usize, 0));
            }
        });
        // Fill in the supports, and move the full columns out.
        self.partial.sort_unstable();
        self.partial.retain_mut(|(other, support)| {
            *support = self.counts[*other];
            self.full.extend((*support == matrix.supports[column]).then_some(*other));
            *support < matrix.supports[column]
        });
        iter_crosses().for_each(|&other| self.counts[other as usize] = 0);
    }

    /// Overwrites `child` with the rows of `column` and the `partial` columns. It must follow
    /// [`Self::intersect_column`] for the same column.
    #[inline(always)]
    pub(super) fn extract_child<S: Simd>(
        &mut self,
        simd: S,
        matrix: &Submatrix,
        column: usize,
        track_rows: bool,
        child: &mut Submatrix,
    ) {
        let keys = self.partial.iter().map(|&(other, _)| matrix.keys[other]);
        let supports = self.partial.iter().map(|&(_, support)| support);
        let Some([by_row, by_column]) = &matrix.lists else {
            child.lists = None;
            child.keys.clear();
            child.keys.extend(keys);
            child.supports.clear();
            child.supports.extend(supports);
            if track_rows {
                compress_rows(simd, &matrix.rows, &self.mask, &mut child.rows);
            }
            matrix.bit_matrix.extract_submatrix(
                simd,
                &self.mask,
                &self.supports,
                &mut child.bit_matrix,
            );
            return;
        };
        // The counters serve as a map from a column to its index in `child` plus 1, or to 0.
        let rows = by_column.row(column as u32);
        for (position, &(other, _)) in (1..).zip(&self.partial) {
            self.counts[other] = position;
        }
        let to_child_column = |&other: &u32| (self.counts[other as usize] as usize).checked_sub(1);
        *child = Submatrix::new(
            rows.iter().map(|&row| matrix.rows[row as usize]).collect(),
            keys.collect(),
            supports.collect(),
            rows.iter().map(|&row| by_row.row(row).iter().filter_map(to_child_column)),
        );
        for &(other, _) in &self.partial {
            self.counts[other] = 0;
        }
    }
}

/// Overwrites `output` with the `rows` that `mask` selects.
#[inline(always)]
fn compress_rows<S: Simd>(simd: S, rows: &[u32], mask: &RowMask, output: &mut Vec<u32>) {
    let lane_count = S::u32s::LEN;
    let mut len = 0;
    output.resize(mask.row_count + lane_count, 0);
    let get_lane_bits =
        |start: usize| mask.words[start / 64] >> (start % 64) & low_bit_mask(lane_count);
    for (start, rows) in (0..).step_by(lane_count).zip(rows.chunks_exact(lane_count)) {
        let selected = S::u32s::from_slice(simd, rows)
            .compress(S::mask32s::from_bitmask(simd, get_lane_bits(start)));
        selected.store_slice(&mut output[len..][..lane_count]);
        len += get_lane_bits(start).count_ones() as usize;
    }
    output.truncate(len);
    let tail_start = rows.len() / lane_count * lane_count;
    if tail_start < rows.len() {
        output.extend(iter_ones(get_lane_bits(tail_start)).map(|bit| rows[tail_start + bit]));
    }
}
