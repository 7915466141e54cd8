//! The inner loop of GreConD, on the objects of a factor's first attribute.

use std::cmp::Reverse;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use polysem_io::{Error, Progress, Result};
use polysem_matrix::BinaryCsrMatrix;
use rayon::prelude::*;

use crate::derivation::collect_set_bits;

/// The number of bit vector words of the candidates in one parallel task.
const WORDS_PER_TASK: usize = 1 << 12;
/// The maximum number of cells of a subcontext, at two bits each.
const MAX_CELLS: u64 = 1 << 33;

/// The objects of one attribute and all their attributes, with a bit vector for each column.
pub struct DenseSubcontext<'a> {
    crosses: &'a BinaryCsrMatrix,
    uncovered_rows: &'a [Vec<u32>],
    objects: &'a [u32],
    attributes: Vec<u32>,
    /// The inverse of `attributes`.
    local_indices: &'a [u32],
    words_per_column: usize,
    cross_bits: Vec<u64>,
    uncovered_bits: Vec<u64>,
}

impl<'a> DenseSubcontext<'a> {
    /// Builds the subcontext of `objects`. `local_indices` is a buffer with one entry of any value
    /// for each attribute of `crosses`.
    pub fn new(
        crosses: &'a BinaryCsrMatrix,
        uncovered_rows: &'a [Vec<u32>],
        objects: &'a [u32],
        local_indices: &'a mut [u32],
    ) -> Result<Self> {
        // `attributes` and `local_indices` form a sparse set, which needs no clearing.
        let mut attributes = Vec::new();
        for &attribute in objects.iter().flat_map(|&object| crosses.row(object)) {
            let local_index = &mut local_indices[attribute as usize];
            if attributes.get(*local_index as usize) != Some(&attribute) {
                *local_index = attributes.len() as u32;
                attributes.push(attribute);
            }
        }
        let cell_count = objects.len() as u64 * attributes.len() as u64;
        if cell_count > MAX_CELLS {
            let quantity = format!(
                "the number of cells of the {} objects of one attribute and their {} attributes",
                objects.len(),
                attributes.len()
            );
            return Err(Error::limit_exceeded(quantity, MAX_CELLS, cell_count));
        }
        let words_per_column = objects.len().div_ceil(64);
        let mut cross_bits = vec![0; attributes.len() * words_per_column];
        let mut uncovered_bits = vec![0; attributes.len() * words_per_column];
        for (position, &object) in objects.iter().enumerate() {
            let set_row_bits = |bits: &mut [u64], row: &[u32]| {
                for &attribute in row {
                    let offset = local_indices[attribute as usize] as usize * words_per_column;
                    bits[offset + position / 64] |= 1 << (position % 64);
                }
            };
            set_row_bits(&mut cross_bits, crosses.row(object));
            set_row_bits(&mut uncovered_bits, &uncovered_rows[object as usize]);
        }
        Ok(Self {
            crosses,
            uncovered_rows,
            objects,
            attributes,
            local_indices,
            words_per_column,
            cross_bits,
            uncovered_bits,
        })
    }

    /// Starts from all objects with their `gain`, and adds the best attribute while that increases
    /// the gain. Returns the final extent and gain.
    pub fn maximize_gain(&self, mut gain: usize, progress: &Progress) -> Result<(Vec<u32>, usize)> {
        let level = Level::new();
        let chunk_size = WORDS_PER_TASK.div_ceil(self.words_per_column);
        let mut candidates = self.attributes.clone();
        let mut extent = vec![0; self.words_per_column];
        for position in 0..self.objects.len() {
            extent[position / 64] |= 1 << (position % 64);
        }
        loop {
            let score_chunk = |chunk: &[u32]| {
                if progress.is_cancelled() {
                    return Vec::new();
                }
                dispatch!(level, simd => self.compute_gains(simd, &extent, chunk))
            };
            let gains: Vec<_> = if candidates.len() > chunk_size {
                candidates.par_chunks(chunk_size).flat_map_iter(score_chunk).collect()
            } else {
                score_chunk(&candidates)
            };
            // Fail on cancellation, which leaves `gains` incomplete.
            progress.advance(0)?;
            let best = gains.iter().max().filter(|&&(new_gain, _)| new_gain > gain);
            let Some(&(best_gain, Reverse(attribute))) = best else {
                let positions = collect_set_bits(&extent);
                return Ok((positions.iter().map(|&i| self.objects[i as usize]).collect(), gain));
            };
            let column = self.column(&self.cross_bits, attribute);
            for (word, column_word) in extent.iter_mut().zip(column) {
                *word &= column_word;
            }
            gain = best_gain;
            candidates = gains.into_iter().map(|(_, Reverse(attribute))| attribute).collect();
        }
    }

    /// Returns the number of uncovered crosses in the concept that results from adding each of
    /// `candidates`. Omits those that leave `extent` unchanged or empty.
    #[inline(always)]
    fn compute_gains<S: Simd>(
        &self,
        _: S,
        extent: &[u64],
        candidates: &[u32],
    ) -> Vec<(usize, Reverse<u32>)> {
        let mut gains = Vec::with_capacity(candidates.len());
        let mut new_extent = vec![0; self.words_per_column];
        let support = count_intersection(extent, extent);
        for &candidate in candidates {
            let column = self.column(&self.cross_bits, candidate);
            let new_support = count_intersection(extent, column);
            if new_support == 0 || new_support == support {
                continue;
            }
            for ((word, a), b) in new_extent.iter_mut().zip(extent).zip(column) {
                *word = a & b;
            }
            // The new intent is a subset of the row of the first object.
            let start = new_extent.iter().take_while(|&&word| word == 0).count();
            let new_extent = &new_extent[start..];
            let first_object = self.objects[64 * start + new_extent[0].trailing_zeros() as usize];
            let mut gain = 0;
            if new_support == 1 {
                gain = self.uncovered_rows[first_object as usize].len();
            } else {
                for &attribute in self.crosses.row(first_object) {
                    let column = &self.column(&self.cross_bits, attribute)[start..];
                    if new_extent.iter().zip(column).all(|(a, b)| a & !b == 0) {
                        let uncovered = &self.column(&self.uncovered_bits, attribute)[start..];
                        gain += count_intersection(new_extent, uncovered);
                    }
                }
            }
            gains.push((gain, Reverse(candidate)));
        }
        gains
    }

    #[inline(always)]
    fn column<'b>(&self, bits: &'b [u64], attribute: u32) -> &'b [u64] {
        let local_index = self.local_indices[attribute as usize] as usize;
        &bits[local_index * self.words_per_column..][..self.words_per_column]
    }
}

#[inline(always)]
fn count_intersection(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}
