//! Storage for the one-word columns of a concept and of its ancestors.

use fearless_simd::prelude::*;

/// The number of empty columns after those of a concept, so that a kernel can load a whole vector
/// at any column.
pub const PADDING: usize = 8;

/// The columns of a concept, after those of its ancestors. Each has a row set and a key.
#[derive(Default)]
pub struct ColumnArena {
    pub(super) words: Vec<u64>,
    pub(super) keys: Vec<u64>,
}

impl ColumnArena {
    /// Grows the arena to at least `end` columns and their padding.
    #[inline(always)]
    pub(super) fn ensure_capacity(&mut self, end: usize) {
        if self.words.len() < end + PADDING {
            self.words.resize(2 * end + PADDING, 0);
            self.keys.resize(2 * end + PADDING, 0);
        }
    }

    #[inline(always)]
    pub(super) fn write_padding(&mut self, end: usize) {
        self.words[end..][..PADDING].fill(0);
    }

    #[inline(always)]
    pub(super) fn load_words<S: Simd>(&self, simd: S, start: usize) -> S::u64s {
        S::u64s::from_slice(simd, &self.words[start..][..S::u64s::LEN])
    }

    /// Stores the `selected` lanes of `words`, and of the keys at index `source`, at index
    /// `target`. Returns the index after them.
    #[inline(always)]
    pub(super) fn store_compressed<S: Simd>(
        &mut self,
        simd: S,
        words: S::u64s,
        selected: S::mask64s,
        source: usize,
        target: usize,
    ) -> usize {
        let keys = S::u64s::from_slice(simd, &self.keys[source..][..S::u64s::LEN]);
        words.compress(selected).store_slice(&mut self.words[target..][..S::u64s::LEN]);
        keys.compress(selected).store_slice(&mut self.keys[target..][..S::u64s::LEN]);
        target + selected.to_bitmask().count_ones() as usize
    }
}
