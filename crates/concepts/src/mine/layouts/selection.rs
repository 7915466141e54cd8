//! The heuristics that select the layout of a node. The constants were tuned on benchmarks.

use super::masks::MAX_MASK_COLUMNS;

/// The minimum `row_count` for which a node is *tall* at any `min_support`.
const MIN_TALL_ROWS: usize = 384;
/// The lowest `min_support` at which every node of over 64 rows is tall.
const MIN_TALL_SUPPORT: usize = 16;
/// The minimum density of the candidates for weighted rows, from [`MIN_TALL_ROWS`] rows up.
const MIN_DENSITY_MANY_ROWS: f64 = 0.15;
/// The minimum density of the candidates for weighted rows, below [`MIN_TALL_ROWS`] rows.
const MIN_DENSITY_FEW_ROWS: f64 = 0.5;
/// The fixed cost of a bit matrix, in passes over its words.
const BIT_MATRIX_SETUP_PASSES: usize = 4;
/// The maximum size of a bit matrix, in words per cross.
const MAX_WORDS_PER_CROSS: usize = 8;
/// The cost of reading a list entry, in words of a bit matrix.
const LIST_ENTRY_COST: f64 = 24.0;
/// The cost of reading a list entry if `min_support` is 0 or 1. It is lower because only lists can
/// skip the columns that have a single row.
const LIST_ENTRY_COST_SINGLETONS: f64 = 8.0;
/// The maximum mean weight of merged rows for which they are expanded to a bit matrix.
const MAX_UNMERGE_WEIGHT: usize = 2;
const MAX_TABLE_CANDIDATES: usize = 14;
/// The maximum number of entries of a subset table per merged row, in addition to
/// [`TABLE_BASE_ENTRIES`].
const TABLE_ENTRIES_PER_ROW: usize = 64;
const TABLE_BASE_ENTRIES: usize = 2048;

pub enum Layout {
    Lists,
    BitMatrix,
    Weighted,
}

/// The statistics of a node that determine its layout.
pub struct NodeShape<I> {
    pub row_count: usize,
    /// The number of candidates and excluded columns.
    pub column_count: usize,
    /// The support of each candidate.
    pub supports: I,
}

impl<I: ExactSizeIterator<Item = u32> + Clone> NodeShape<I> {
    /// Returns the layout of least estimated cost, for a node whose lists have `cross_count`
    /// entries.
    pub fn select_layout(&self, cross_count: usize, min_support: usize) -> Layout {
        if self.prefers_weighted_rows(min_support) {
            return Layout::Weighted;
        }
        // Each child costs one pass: over all columns of its nonzero stripes, or over the lists of
        // its rows.
        let stripe_count = self.row_count.div_ceil(64);
        let stripes_read: usize =
            self.supports.clone().map(|support| stripe_count.min(support as usize)).sum();
        let words_read = (stripes_read + BIT_MATRIX_SETUP_PASSES * stripe_count) as f64
            * self.column_count as f64;
        let entries_read = self.sum_supports() as f64 * cross_count as f64 / self.row_count as f64;
        let is_compact = stripe_count * self.column_count <= MAX_WORDS_PER_CROSS * cross_count;
        let entry_cost =
            if min_support <= 1 { LIST_ENTRY_COST_SINGLETONS } else { LIST_ENTRY_COST };
        if stripe_count <= 1 || is_compact && words_read <= entry_cost * entries_read {
            Layout::BitMatrix
        } else {
            Layout::Lists
        }
    }

    /// Returns whether the descendants keep enough rows for merging and subset tables to be faster.
    #[inline(always)]
    pub fn prefers_weighted_rows(&self, min_support: usize) -> bool {
        let min_density = if self.row_count >= MIN_TALL_ROWS {
            MIN_DENSITY_MANY_ROWS
        } else {
            MIN_DENSITY_FEW_ROWS
        };
        self.column_count <= MAX_MASK_COLUMNS
            && is_tall(self.row_count, min_support)
            && self.compute_density() >= min_density
    }

    #[inline(always)]
    fn compute_density(&self) -> f64 {
        self.sum_supports() as f64 / (self.row_count * self.supports.len()) as f64
    }

    fn sum_supports(&self) -> usize {
        self.supports.clone().map(|support| support as usize).sum()
    }
}

/// Returns whether the descendants of a node are expected to have over 64 rows for many levels.
#[inline(always)]
fn is_tall(row_count: usize, min_support: usize) -> bool {
    row_count >= MIN_TALL_ROWS || row_count > 64 && min_support >= MIN_TALL_SUPPORT
}

/// Returns whether `merged_count` weighted rows are faster as a bit matrix of `row_count` rows.
#[inline(always)]
pub fn prefers_unmerging(row_count: usize, merged_count: usize, min_support: usize) -> bool {
    !is_tall(row_count, min_support) && row_count <= MAX_UNMERGE_WEIGHT * merged_count
}

/// Returns whether a table of all candidate subsets is faster than a search of `merged_count` rows.
#[inline(always)]
pub fn prefers_table(candidate_count: usize, merged_count: usize) -> bool {
    candidate_count <= MAX_TABLE_CANDIDATES
        && 1 << candidate_count <= TABLE_ENTRIES_PER_ROW * merged_count + TABLE_BASE_ENTRIES
}
