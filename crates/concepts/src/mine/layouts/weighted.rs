//! The weighted layout: one column mask for each group of merged rows.

use std::sync::Arc;

use super::masks::{MAX_MASK_COLUMNS, WeightedRow};
use super::unmerged::UnmergedRows;

/// The data of the node at which a search switches to the weighted layout.
pub struct WeightedMatrix {
    pub rows: Vec<WeightedRow<u128>>,
    pub candidate_count: usize,
    unmerged: Arc<UnmergedRows>,
}

/// A node in the weighted layout, without its rows. The candidates have higher bits than the
/// excluded columns.
#[derive(Clone, Copy)]
pub struct WeightedNode<'a, M> {
    /// The total weight of the rows.
    pub row_count: usize,
    pub intent_len: usize,
    pub candidates: M,
    pub excluded: M,
    /// The column of each bit.
    pub bit_columns: &'a [u32],
    pub unmerged: &'a Arc<UnmergedRows>,
}

impl WeightedMatrix {
    /// Builds the matrix from a mask for each of `rows`. The bits stand for `columns`, from the
    /// highest down, and the first `candidate_count` of them are the candidates.
    pub fn new(
        masks: Vec<u128>,
        rows: Vec<u32>,
        columns: Vec<u32>,
        candidate_count: usize,
    ) -> Self {
        let mut sorted = masks.clone();
        let candidates = prefix_mask(candidate_count);
        sorted.sort_unstable_by_key(|mask| mask & candidates);
        let merged = sorted
            .chunk_by(|a, b| (a ^ b) & candidates == 0)
            .map(|group| WeightedRow {
                mask: group.iter().fold(u128::MAX, |common, mask| common & mask),
                weight: group.len() as u32,
            })
            .collect();
        let unmerged = Arc::new(UnmergedRows::new(rows, masks, columns));
        Self { rows: merged, candidate_count, unmerged }
    }

    /// Returns the column of each bit, from the lowest bit up.
    pub fn build_bit_columns(&self) -> [u32; MAX_MASK_COLUMNS] {
        let mut bit_columns = [0; MAX_MASK_COLUMNS];
        for (slot, &column) in bit_columns.iter_mut().rev().zip(&self.unmerged.columns) {
            *slot = column;
        }
        bit_columns
    }

    /// Returns the node whose candidates are the first `candidate_count` columns.
    pub fn to_node<'a>(
        &'a self,
        bit_columns: &'a [u32],
        intent_len: usize,
        candidate_count: usize,
    ) -> WeightedNode<'a, u128> {
        WeightedNode {
            row_count: self.unmerged.row_count(),
            intent_len,
            candidates: prefix_mask(candidate_count),
            excluded: prefix_mask(self.unmerged.columns.len()) ^ prefix_mask(candidate_count),
            bit_columns,
            unmerged: &self.unmerged,
        }
    }
}

/// Returns the mask of the column at `index`, or 0 if `index` is out of range.
#[inline(always)]
pub fn column_bit(index: usize) -> u128 {
    if index < MAX_MASK_COLUMNS { 1 << (MAX_MASK_COLUMNS - 1 - index) } else { 0 }
}

/// Returns the mask of the first `count` columns.
fn prefix_mask(count: usize) -> u128 {
    !u128::MAX.unbounded_shr(count as u32)
}
