//! All descendants of a node of up to 8 rows at once, from one bit per subset of its rows.
//!
//! A subset is the row set of a descendant if no excluded column contains it (canonicity), and if
//! for each row outside it, some candidate contains the subset but not that row (closure). Each
//! condition is a test against a downward-closed family of sets, which a few shifts compute.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use crate::simd::iter_ones;

pub const MAX_ROWS: usize = 8;
const WORD_COUNT: usize = (1 << MAX_ROWS) / 64;

/// A family of row sets. A set is an 8-bit mask, which is the index of its bit in the family.
pub type SetFamily = [u64; WORD_COUNT];

/// Returns the sets of at least `min_len` rows that contain `row`. If `row` is `MAX_ROWS`, only
/// `min_len` applies.
const fn build_family(row: usize, min_len: u32) -> SetFamily {
    let mut family = [0; WORD_COUNT];
    let mut set = 0usize;
    while set < 1 << MAX_ROWS {
        let is_member = (row == MAX_ROWS || set >> row & 1 == 1) && set.count_ones() >= min_len;
        family[set / 64] |= (is_member as u64) << (set % 64);
        set += 1;
    }
    family
}

/// `SETS_WITH_ROW[word][row]` is one word of the family of the sets that contain `row`.
const SETS_WITH_ROW: [[u64; MAX_ROWS]; WORD_COUNT] = {
    let mut families = [[0; MAX_ROWS]; WORD_COUNT];
    let mut index = 0;
    while index < WORD_COUNT * MAX_ROWS {
        let word = index / MAX_ROWS;
        let row = index % MAX_ROWS;
        families[word][row] = build_family(row, 0)[word];
        index += 1;
    }
    families
};

/// `SETS_WITH_MIN_LEN[n]` is the family of the sets of at least `n` rows.
const SETS_WITH_MIN_LEN: [SetFamily; MAX_ROWS + 1] = {
    let mut families = [[0; WORD_COUNT]; MAX_ROWS + 1];
    let mut min_len = 0;
    while min_len <= MAX_ROWS {
        families[min_len] = build_family(MAX_ROWS, min_len as u32);
        min_len += 1;
    }
    families
};

#[inline(always)]
pub fn collect_family(sets: impl Iterator<Item = u64>) -> SetFamily {
    let mut family = [0; WORD_COUNT];
    for set in sets {
        // The modulus only removes the bounds check.
        family[set as usize / 64 % WORD_COUNT] |= 1 << (set % 64);
    }
    family
}

/// Adds all subsets of each member to the family in each lane.
#[inline(always)]
fn compute_downward_closure<S: Simd>(
    mut families: [u64x8<S>; WORD_COUNT],
) -> [u64x8<S>; WORD_COUNT] {
    // Rows 0 to 5 select the bit within a word, so removing one from a set is a right shift.
    for word in &mut families {
        for (row, &sets_with_row) in SETS_WITH_ROW[0][..6].iter().enumerate() {
            *word |= (*word & sets_with_row) >> (1u32 << row);
        }
    }
    // Rows 6 and 7 select the word.
    let [neither, row6, row7, both] = families;
    [neither | row6 | row7 | both, row6 | both, row7 | both, both]
}

/// Returns the row sets of the descendants that have at least `min_support` rows. `candidates` and
/// `excluded` are the row sets of the columns.
#[inline(always)]
pub fn find_descendants<S: Simd>(
    simd: S,
    candidates: SetFamily,
    excluded: SetFamily,
    min_support: usize,
) -> SetFamily {
    // Lane `r` of `separable` has the subsets of the candidates that lack row `r`. Every lane of
    // `noncanonical` has the subsets of the excluded columns.
    let mut separable = [u64x8::splat(simd, 0); WORD_COUNT];
    let mut noncanonical = separable;
    for word in 0..WORD_COUNT {
        separable[word] = !u64x8::load_array(simd, SETS_WITH_ROW[word]) & candidates[word];
        noncanonical[word] = u64x8::splat(simd, excluded[word]);
    }
    let separable = compute_downward_closure(separable);
    let noncanonical = compute_downward_closure(noncanonical);

    // A set is closed if, in every lane `r`, it is separable from row `r` or contains it.
    let mut descendants = SETS_WITH_MIN_LEN[min_support];
    for word in 0..WORD_COUNT {
        let valid =
            (separable[word] | u64x8::load_array(simd, SETS_WITH_ROW[word])) & !noncanonical[word];
        descendants[word] &=
            valid.to_array().into_iter().fold(u64::MAX, |common, lane| common & lane);
    }
    // The set of all 8 rows passes in every lane, but it is not a proper descendant.
    descendants[WORD_COUNT - 1] &= u64::MAX >> 1;
    descendants
}

#[inline(always)]
pub fn iter_sets(family: SetFamily) -> impl Iterator<Item = u64> {
    (0..WORD_COUNT)
        .flat_map(move |word| iter_ones(family[word]).map(move |bit| (64 * word + bit) as u64))
}
