//! The bit matrix layout, and its SIMD kernels.

use std::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use crate::simd::{extract_bits, low_bit_mask};

/// The number of vectors of columns per iteration, in a long range of columns.
const UNROLL_FACTOR: usize = 4;
/// The number of spare words after the last column, because the kernels load and store whole
/// vectors of up to 8 words.
const PADDING: usize = 8 * UNROLL_FACTOR;

/// A binary matrix stored in *stripes*. A stripe has one word per column for the same 64 rows, so
/// the lanes of a vector are consecutive columns.
#[derive(Default)]
pub struct BitMatrix {
    column_count: usize,
    stripe_count: usize,
    words: Vec<u64>,
}

/// One column of a [`BitMatrix`], which is the row set of a child node.
#[derive(Default)]
pub struct RowMask {
    pub words: Vec<u64>,
    pub row_count: usize,
    /// The nonzero words, as `(offset of the stripe in the matrix, word)`.
    nonzero_words: Vec<(usize, u64)>,
}

impl RowMask {
    #[inline(always)]
    pub fn load_column(&mut self, matrix: &BitMatrix, column: usize) {
        self.words.resize(matrix.stripe_count, 0);
        self.nonzero_words.resize(matrix.stripe_count, (0, 0));
        let mut row_count = 0;
        let mut nonzero_count = 0;
        for (offset, word) in (0..).step_by(matrix.column_count).zip(&mut self.words) {
            *word = matrix.words[offset + column];
            // A branchless filter: always store, and advance only past a nonzero word.
            self.nonzero_words[nonzero_count] = (offset, *word);
            nonzero_count += usize::from(*word != 0);
            row_count += word.count_ones() as usize;
        }
        self.nonzero_words.truncate(nonzero_count);
        self.row_count = row_count;
    }
}

/// A list of column indices, each with its support among the rows of a [`RowMask`].
#[derive(Default)]
pub struct ColumnSupports {
    /// `!support << 32 | index`, so that ascending keys are in descending order of support.
    keys: Vec<u64>,
    len: usize,
}

impl ColumnSupports {
    pub fn with_capacity(column_count: usize) -> Self {
        Self { keys: vec![0; column_count + PADDING], len: 0 }
    }

    pub fn ensure_capacity(&mut self, column_count: usize) {
        self.keys.resize(self.keys.len().max(column_count + PADDING), 0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.keys[..self.len].iter().map(|&key| key as u32 as usize)
    }

    pub fn supports(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.keys[..self.len].iter().map(|&key| !(key >> 32) as u32)
    }

    /// Sorts the first `count` columns by descending support.
    pub fn sort_prefix(&mut self, count: usize) {
        self.keys[..count].sort_unstable();
    }

    /// Removes the columns whose index is marked in `is_removed`.
    #[inline(always)]
    pub fn remove_columns(&mut self, is_removed: &[bool]) {
        for index in 0..std::mem::take(&mut self.len) {
            self.keys[self.len] = self.keys[index];
            self.len += usize::from(!is_removed[self.keys[index] as u32 as usize]);
        }
    }
}

impl BitMatrix {
    /// Builds a matrix from the row index and the column index of each cross.
    #[inline(always)]
    pub fn from_crosses(
        row_count: usize,
        column_count: usize,
        crosses: impl Iterator<Item = (usize, usize)>,
    ) -> Self {
        let mut matrix = Self::default();
        matrix.reset(row_count, column_count);
        // Callers pass a `flat_map`, which is faster with internal iteration.
        crosses.for_each(|(row, column)| {
            matrix.words[row / 64 * column_count + column] |= 1 << (row % 64);
        });
        matrix
    }

    #[inline(always)]
    fn reset(&mut self, row_count: usize, column_count: usize) {
        self.column_count = column_count;
        self.stripe_count = row_count.div_ceil(64).max(1);
        self.words.clear();
        self.words.resize(self.stripe_count * column_count + PADDING, 0);
    }

    /// Returns the first 64 rows of each column.
    pub fn first_stripe(&self) -> impl Iterator<Item = u64> {
        self.words[..self.column_count].iter().copied()
    }

    /// Returns the bit set of the rows that have at least one column.
    pub fn find_nonempty_rows(&self) -> impl Iterator<Item = u64> {
        (0..self.stripe_count).map(|index| {
            let stripe = &self.words[index * self.column_count..][..self.column_count];
            stripe.iter().fold(0, |union, word| union | word)
        })
    }

    /// Builds a matrix from the column mask of each row. Column *i* is bit `bits[i]` of the masks.
    #[inline(always)]
    pub fn from_masks<S: Simd>(simd: S, masks: &[u128], bits: &[usize]) -> Self {
        let mut matrix = Self::default();
        matrix.reset(masks.len(), bits.len());
        for (stripe, masks) in matrix.words.chunks_exact_mut(bits.len()).zip(masks.chunks(64)) {
            // Transpose the bytes: plane `p` gets byte `p` of each of the 64 masks.
            let mut planes = [[0; 64]; 16];
            for (row, mask) in masks.iter().enumerate() {
                for (plane, byte) in planes.iter_mut().zip(mask.to_le_bytes()) {
                    plane[row] = byte;
                }
            }
            // Testing one bit in all 64 bytes of a plane gives the word of a column.
            for (word, bit) in stripe.iter_mut().zip(bits) {
                let plane = u8x64::load_array(simd, planes[bit / 8]);
                *word = (plane & (1u8 << (bit % 8))).simd_ne(0).to_bitmask();
            }
        }
        matrix
    }

    /// Returns the column mask of each row, with the first column in the highest bit.
    #[inline(always)]
    pub fn to_masks<S: Simd>(&self, simd: S, row_count: usize) -> Vec<u128> {
        let mut masks = Vec::with_capacity(64 * self.stripe_count);
        for stripe in self.words.chunks_exact(self.column_count).take(self.stripe_count) {
            // Each group of 8 columns becomes a plane, with one byte per row.
            let mut planes = [[0; 64]; 16];
            for (plane, words) in planes.iter_mut().zip(stripe.chunks(8)) {
                let mut bytes = u8x64::splat(simd, 0);
                for (index, &word) in words.iter().enumerate() {
                    bytes =
                        mask8x64::from_bitmask(simd, word).select(bytes | (0x80u8 >> index), bytes);
                }
                *plane = bytes.to_array();
            }
            // The mask of a row is its byte from each of the 16 planes.
            masks.extend(
                (0..64).map(|row| u128::from_be_bytes(planes.each_ref().map(|plane| plane[row]))),
            );
        }
        masks.truncate(row_count);
        masks
    }

    /// Intersects each of `columns` with `mask`, and appends the partial columns to `partial`.
    ///
    /// `on_full` receives the full columns, as a start index and a bit set of offsets from it. If
    /// it breaks, so does this function.
    #[inline(always)]
    pub fn intersect_columns<S: Simd>(
        &self,
        simd: S,
        mask: &RowMask,
        mut columns: Range<usize>,
        min_support: usize,
        partial: &mut ColumnSupports,
        mut on_full: impl FnMut(usize, u64) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        while !columns.is_empty() {
            let start = columns.start;
            let full_bits = if columns.len() > 2 * S::u64s::LEN {
                self.intersect_chunk::<S, UNROLL_FACTOR>(
                    simd,
                    mask,
                    &mut columns,
                    min_support,
                    partial,
                )
            } else {
                self.intersect_chunk::<S, 1>(simd, mask, &mut columns, min_support, partial)
            };
            if full_bits != 0 {
                on_full(start, full_bits)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Consumes `N` vectors from the front of `columns`, and returns the bit set of the full ones.
    #[inline(always)]
    fn intersect_chunk<S: Simd, const N: usize>(
        &self,
        simd: S,
        mask: &RowMask,
        columns: &mut Range<usize>,
        min_support: usize,
        partial: &mut ColumnSupports,
    ) -> u64 {
        let lane_count = S::u64s::LEN;
        let start = columns.start;
        let in_range = low_bit_mask(columns.len());
        columns.start += N * lane_count;

        // Sum the popcount of `column & mask` over the stripes in which the mask is nonzero.
        let mut supports = [S::u64s::splat(simd, 0); N];
        for &(offset, word) in &mask.nonzero_words {
            let words = &self.words[offset + start..][..N * lane_count];
            for (support, words) in supports.iter_mut().zip(words.chunks_exact(lane_count)) {
                *support += (S::u64s::from_slice(simd, words) & word).count_ones();
            }
        }

        // Classify the lanes, and compress the keys of the partial columns onto the end of the
        // list. Lanes past the range may be stored, but are not counted.
        let mut indices = S::u64s::from_fn(simd, |lane| lane as u64) + start as u64;
        let mut full_bits = 0;
        let mut len = partial.len;
        for (shift, support) in (0..).step_by(lane_count).zip(supports) {
            let is_full = support.simd_eq(mask.row_count as u64);
            let is_partial = support.simd_ge(min_support as u64) & !is_full;
            (!support << 32 | indices)
                .compress(is_partial)
                .store_slice(&mut partial.keys[len..][..lane_count]);
            len += (is_partial.to_bitmask() & in_range >> shift).count_ones() as usize;
            full_bits |= is_full.to_bitmask() << shift;
            indices += lane_count as u64;
        }
        partial.len = len;
        full_bits & in_range
    }

    /// Overwrites `output` with the submatrix of the rows of `mask` and the given `columns`.
    #[inline(always)]
    pub fn extract_submatrix<S: Simd>(
        &self,
        simd: S,
        mask: &RowMask,
        columns: &ColumnSupports,
        output: &mut Self,
    ) {
        output.reset(mask.row_count, columns.len());
        let mut output_row = 0;
        for &(offset, word) in &mask.nonzero_words {
            // The selected rows of this stripe are appended at bit `shift` of the stripe `low`.
            let source = &self.words[offset..];
            let (low, high) =
                output.words[output_row / 64 * columns.len()..].split_at_mut(columns.len());
            let shift = output_row % 64;
            let bit_count = word.count_ones() as usize;
            if shift + bit_count <= 64 {
                for (low, index) in low.iter_mut().zip(columns.indices()) {
                    *low |= extract_bits(simd, source[index], word) << shift;
                }
            } else {
                // The selected rows overflow into the next stripe, `high`.
                for ((low, high), index) in low.iter_mut().zip(high).zip(columns.indices()) {
                    let bits = extract_bits(simd, source[index], word);
                    *low |= bits << shift;
                    *high = bits >> (64 - shift);
                }
            }
            output_row += bit_count;
        }
    }
}
