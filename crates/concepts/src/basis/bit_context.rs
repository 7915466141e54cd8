//! A context as a bit matrix, with the derivation operators of the search.

use super::bit_set::BitSet;
use crate::simd::{iter_ones, low_bit_mask};

/// The maximum `object_count` for which `derive_intent` intersects all rows of the extent.
const MAX_INTERSECTED_ROWS: usize = 16;

/// A set of objects, as the nonzero words of its bit vector with their indices.
#[derive(Default)]
pub struct Extent {
    /// Only the first `word_count` entries are valid.
    words: Vec<(usize, u64)>,
    word_count: usize,
    pub object_count: usize,
}

pub struct BitContext<const W: usize> {
    /// Sorted lexicographically, so that an extent tends to occupy few words.
    rows: Vec<BitSet<W>>,
    /// A bit vector of `stride` words for each attribute.
    columns: Vec<u64>,
    stride: usize,
    pub all_attributes: BitSet<W>,
}

impl<const W: usize> BitContext<W> {
    pub fn new(mut rows: Vec<BitSet<W>>, attribute_count: usize) -> Self {
        rows.sort_unstable_by(|a, b| {
            let [a, b] = [a, b].map(|row| row.0.iter().map(|word| word.reverse_bits()));
            a.cmp(b)
        });
        let stride = rows.len().div_ceil(64);
        let mut columns = vec![0; stride * attribute_count];
        for (object, row) in rows.iter().enumerate() {
            // Internal iteration is faster than `for` on a `flat_map`.
            row.iter().for_each(|bit| columns[bit * stride + object / 64] |= 1 << (object % 64));
        }
        Self { rows, columns, stride, all_attributes: BitSet::from_prefix(attribute_count) }
    }

    pub fn build_full_extent(&self) -> Extent {
        let words = (0..self.stride).map(|i| (i, low_bit_mask(self.rows.len() - 64 * i))).collect();
        Extent { words, word_count: self.stride, object_count: self.rows.len() }
    }

    #[inline(always)]
    fn column(&self, attribute: usize) -> &[u64] {
        &self.columns[attribute * self.stride..][..self.stride]
    }

    /// Sets `result` to the objects of `extent` that have `attribute`.
    #[inline(always)]
    pub fn intersect_column(&self, extent: &Extent, attribute: usize, result: &mut Extent) {
        if result.words.len() < extent.word_count {
            result.words.resize(extent.word_count, (0, 0));
        }
        let column = self.column(attribute);
        let mut word_count = 0;
        let mut object_count = 0;
        for &(word_index, word) in &extent.words[..extent.word_count] {
            // Branchless compaction: the next word overwrites a zero one.
            let word = word & column[word_index];
            result.words[word_count] = (word_index, word);
            word_count += usize::from(word != 0);
            object_count += word.count_ones() as usize;
        }
        result.word_count = word_count;
        result.object_count = object_count;
    }

    /// Returns the attributes that all of `extent` has. `lower_bound` must be a subset of them.
    #[inline(always)]
    pub fn derive_intent(&self, extent: &Extent, mut lower_bound: BitSet<W>) -> BitSet<W> {
        let words = &extent.words[..extent.word_count];
        if extent.object_count <= MAX_INTERSECTED_ROWS {
            let mut intent = self.all_attributes;
            for &(word_index, word) in words {
                for bit in iter_ones(word) {
                    intent = intent & self.rows[64 * word_index + bit];
                }
            }
            return intent;
        }
        // Test each attribute between the bounds. If an object lacks it, intersecting `upper_bound`
        // with the row of that object removes all attributes that the object lacks.
        let (first_index, first_word) = words[0];
        let mut upper_bound = self.get_first_row(first_index, first_word);
        while let Some(attribute) = (upper_bound - lower_bound).first() {
            let column = self.column(attribute);
            match words.iter().rfind(|&&(word_index, word)| word & !column[word_index] != 0) {
                Some(&(word_index, word)) => {
                    upper_bound =
                        upper_bound & self.get_first_row(word_index, word & !column[word_index]);
                }
                None => lower_bound = lower_bound.with(attribute),
            }
        }
        upper_bound
    }

    /// Returns the row of the first object in a nonzero word of an extent.
    #[inline(always)]
    fn get_first_row(&self, word_index: usize, word: u64) -> BitSet<W> {
        self.rows[64 * word_index + word.trailing_zeros() as usize]
    }
}
