//! Recovery of the individual rows of a concept from a node whose rows are merged.

use std::sync::OnceLock;

/// The rows of a weighted node before merging.
pub struct UnmergedRows {
    rows: Vec<u32>,
    /// The column mask of each row.
    masks: Vec<u128>,
    /// The column of each mask bit, from the highest bit down. An excluded column may have a
    /// placeholder.
    pub columns: Vec<u32>,
    /// Each column with the bit set of its rows, sorted by column. Built on first use.
    row_sets: OnceLock<Vec<(u32, Vec<u64>)>>,
}

impl UnmergedRows {
    pub fn new(rows: Vec<u32>, masks: Vec<u128>, columns: Vec<u32>) -> Self {
        Self { rows, masks, columns, row_sets: OnceLock::new() }
    }

    pub fn row_count(&self) -> usize {
        self.masks.len()
    }

    /// Returns the bit set of the rows that have all of `intent`, stored in `words`, and the row of
    /// each bit.
    ///
    /// A column that is not in `self.columns` has every row. At least one column of `intent` must
    /// be in it, which clears the unused bits of the last word.
    pub fn select_rows<'a>(
        &'a self,
        intent: &[u32],
        words: &'a mut Vec<u64>,
    ) -> (&'a [u64], &'a [u32]) {
        let row_sets = self.row_sets.get_or_init(|| {
            let by_bit = (0..u128::BITS).rev().map(|bit| self.build_row_set(bit));
            let mut row_sets: Vec<_> = self.columns.iter().copied().zip(by_bit).collect();
            row_sets.sort_unstable_by_key(|&(column, _)| column);
            row_sets
        });
        words.clear();
        words.resize(self.rows.len().div_ceil(64), u64::MAX);
        for column in intent {
            if let Ok(index) = row_sets.binary_search_by_key(column, |&(column, _)| column) {
                let (_, row_set) = &row_sets[index];
                for (word, rows) in words.iter_mut().zip(row_set) {
                    *word &= rows;
                }
            }
        }
        (words, &self.rows)
    }

    /// Returns the bit set of the rows whose mask has `bit`.
    #[inline(always)]
    fn build_row_set(&self, bit: u32) -> Vec<u64> {
        self.masks
            .chunks(64)
            .map(|masks| masks.iter().rfold(0, |word, mask| word << 1 | (mask >> bit) as u64 & 1))
            .collect()
    }
}
