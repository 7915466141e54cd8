//! Fixed-size bit sets of `W` 64-bit words.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Sub};

use crate::simd::{iter_ones, low_bit_mask};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BitSet<const W: usize>(pub [u64; W]);

impl<const W: usize> BitSet<W> {
    pub const EMPTY: Self = Self([0; W]);

    /// Returns the set `0..count`.
    pub fn from_prefix(count: usize) -> Self {
        Self(from_fn(|word| low_bit_mask(count.saturating_sub(64 * word))))
    }

    pub fn from_indices(indices: impl IntoIterator<Item = u32>) -> Self {
        let mut words = [0; W];
        for index in indices {
            words[index as usize / 64] |= 1 << (index % 64);
        }
        Self(words)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = (0..).step_by(64).zip(&self.0);
        words.flat_map(|(start, &word)| iter_ones(word).map(move |bit| start + bit))
    }

    #[inline(always)]
    fn singleton(index: usize) -> Self {
        Self(from_fn(|word| u64::from(word == index / 64) << (index % 64)))
    }

    #[inline(always)]
    pub fn with(self, index: usize) -> Self {
        self | Self::singleton(index)
    }

    #[inline(always)]
    pub fn without(self, index: usize) -> Self {
        self - Self::singleton(index)
    }

    #[inline(always)]
    pub fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn is_subset(&self, other: &Self) -> bool {
        (0..W).fold(0, |difference, word| difference | self.0[word] & !other.0[word]) == 0
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }
}

impl<const W: usize> BitOr for BitSet<W> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const W: usize> BitAnd for BitSet<W> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const W: usize> Sub for BitSet<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & !other.0[word]))
    }
}
