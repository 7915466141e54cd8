//! A fixed-size set of attributes, which fits in vector registers.

use crate::simd::iter_ones;

pub const WORD_COUNT: usize = 5;
pub const CAPACITY: usize = 64 * WORD_COUNT;

/// A set of attributes, by their indices in a local context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet(pub [u64; WORD_COUNT]);

impl AttributeSet {
    pub const ALL: Self = Self([u64::MAX; WORD_COUNT]);

    #[inline]
    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub fn intersect(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |missing, (a, b)| missing | (a & !b)) == 0
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..)
            .step_by(64)
            .zip(self.0)
            .flat_map(|(start, word)| iter_ones(word).map(move |bit| start + bit))
    }
}
