//! Rows as weighted bit masks of columns, and their kernels.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl};

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use crate::simd::{extract_bits, iter_ones};

pub const MAX_MASK_COLUMNS: usize = u128::BITS as usize;

/// A set of columns in one integer. The default value is the empty set.
pub trait ColumnMask:
    Copy
    + Eq
    + Default
    + Into<u128>
    + From<bool>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<usize, Output = Self>
{
    const BITS: usize = 8 * size_of::<Self>();

    fn from_low_bits(bits: u128) -> Self;

    /// Returns the low word and the high word.
    #[inline(always)]
    fn to_words(self) -> [u64; 2] {
        [self.into() as u64, (self.into() >> 64) as u64]
    }

    #[inline(always)]
    fn len(self) -> usize {
        self.into().count_ones() as usize
    }

    /// Returns the indices of the set bits, in ascending order.
    #[inline(always)]
    fn iter_ones(self) -> impl Iterator<Item = usize> {
        let [low, high] = self.to_words();
        iter_ones(low).chain(iter_ones(high).map(|bit| bit + 64))
    }

    /// Returns the bits that `mask` selects, packed into the low end. `mask` must have at most 64
    /// set bits.
    #[inline(always)]
    fn extract_bits(self, simd: impl Simd, mask: Self) -> u64 {
        let [low, high] = self.to_words();
        let [low_mask, high_mask] = mask.to_words();
        let high = if Self::BITS > 64 { extract_bits(simd, high, high_mask) } else { 0 };
        extract_bits(simd, low, low_mask) | high.unbounded_shl(low_mask.count_ones())
    }
}

impl ColumnMask for u64 {
    #[inline(always)]
    fn from_low_bits(bits: u128) -> Self {
        bits as u64
    }
}

impl ColumnMask for u128 {
    #[inline(always)]
    fn from_low_bits(bits: u128) -> Self {
        bits
    }
}

/// A group of `weight` merged rows. `mask` is the intersection of their columns.
#[derive(Clone, Copy, Default)]
pub struct WeightedRow<M> {
    pub mask: M,
    pub weight: u32,
}

/// Copies the rows that have `column` to `output`, and returns their number. The filter is
/// branchless, so `output` needs one spare element.
#[inline(always)]
pub fn filter_rows<M: ColumnMask>(
    rows: &[WeightedRow<M>],
    column: M,
    output: &mut [WeightedRow<M>],
) -> usize {
    let mut len = 0;
    for &row in rows {
        output[len] = row;
        len += usize::from(row.mask & column != M::default());
    }
    len
}

/// Merges, in place, adjacent rows that are equal on `columns`. Returns the new number of rows.
#[inline(always)]
pub fn merge_rows<M: ColumnMask>(rows: &mut [WeightedRow<M>], columns: M) -> usize {
    let Some(&(mut merged)) = rows.first() else { return 0 };
    let mut last_index = 0;
    let mut previous_mask = merged.mask;
    for index in 1..rows.len() {
        let row = rows[index];
        let starts_group = (row.mask ^ previous_mask) & columns != M::default();
        // A new group starts from the identity element: all columns, and no weight.
        let (group_mask, group_weight) = std::hint::select_unpredictable(
            starts_group,
            (!M::default(), 0),
            (merged.mask, merged.weight),
        );
        merged = WeightedRow { mask: row.mask & group_mask, weight: row.weight + group_weight };
        last_index += usize::from(starts_group);
        rows[last_index] = merged;
        previous_mask = row.mask;
    }
    last_index + 1
}

/// Returns the columns whose rows have a total weight of at least `min_support`.
#[inline(always)]
pub fn find_frequent_columns<S: Simd, M: ColumnMask>(
    simd: S,
    rows: &[WeightedRow<M>],
    min_support: usize,
) -> M {
    // Each column has one lane. 16 bits of a row's mask select the lanes that get its weight.
    let zero = u32x16::splat(simd, 0);
    let mut supports = [zero; MAX_MASK_COLUMNS / 16];
    for row in rows {
        let weight = u32x16::splat(simd, row.weight);
        for (chunk, support) in supports[..M::BITS / 16].iter_mut().enumerate() {
            let has_column =
                mask32x16::from_bitmask(simd, (row.mask.into() >> (16 * chunk)) as u16 as u64);
            *support = has_column.select(*support + weight, *support);
        }
    }
    let mut frequent = 0;
    for (chunk, support) in supports[..M::BITS / 16].iter().enumerate() {
        frequent |= u128::from(support.simd_ge(min_support as u32).to_bitmask()) << (16 * chunk);
    }
    M::from_low_bits(frequent)
}
