//! Sums a word's contexts in a block and its rows in earlier runs into one row.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use polysem_matrix::CsrMatrix;
use polysem_matrix::internal::{RowBuffer, SparseAccumulator};

use super::blocks::TokenId;
use super::windows::WindowIndex;

/// The number of 32-bit lanes in the widest SIMD vector.
const MAX_LANES: usize = 16;
/// One addition to the sparse accumulator costs about as much as scanning `SPARSE_ADD_COST` dense
/// counters.
const SPARSE_ADD_COST: usize = 16;
/// The number of counters that are drained at a time, so that the output stays in cache.
const DRAIN_CHUNK_LENGTH: usize = 2048;

/// One thread's scratch space for a row. An extra last slot absorbs out-of-vocabulary tokens.
pub struct RowAccumulator {
    /// One counter for each slot. Adding is faster than in `sparse`, but a counter can overflow,
    /// and draining scans every slot.
    dense: Vec<u32>,
    sparse: SparseAccumulator,
}

impl RowAccumulator {
    pub const SLOT_BYTES: usize = size_of::<u32>() + size_of::<f64>();

    pub fn new(slot_count: usize) -> Self {
        Self {
            dense: vec![0; (slot_count + 1).next_multiple_of(MAX_LANES)],
            sparse: SparseAccumulator::new(slot_count + 1),
        }
    }

    /// Appends to `row` the sum of the contexts of `word` and of its rows in `runs`.
    pub fn fill_row<I: TokenId>(
        &mut self,
        windows: &WindowIndex<I>,
        runs: &[CsrMatrix],
        word: u32,
        row: &mut RowBuffer<u64>,
    ) {
        let term_count = windows.estimate_context_count(word)
            + runs.iter().map(|run| run.row_len(word)).sum::<usize>();
        let prefers_dense = term_count >= windows.slot_count / SPARSE_ADD_COST;
        if prefers_dense && self.try_add_dense(windows, runs, word) {
            self.dense[windows.slot_count] = 0;
            return dispatch!(Level::new(), simd => drain_counters(simd, &mut self.dense, row));
        }
        windows.for_each_slot(word, |slot| self.sparse.add(slot, 1.0));
        for run in runs {
            run.for_each_in_row(word, |slot, count| self.sparse.add(slot, count));
        }
        self.sparse.clear(windows.slot_count as u32);
        self.sparse.drain(|slot, count| row.push(slot, count as u64));
    }

    /// Sums the row in the dense counters. If one overflows, resets them and returns `false`.
    fn try_add_dense<I: TokenId>(
        &mut self,
        windows: &WindowIndex<I>,
        runs: &[CsrMatrix],
        word: u32,
    ) -> bool {
        let counters = &mut self.dense[..];
        let mut total = 0;
        let mut add_count = |slot: u32, count: u64| {
            counters[slot as usize] = counters[slot as usize].wrapping_add(count as u32);
            total += count;
        };
        windows.for_each_slot(word, |slot| add_count(slot, 1));
        for run in runs {
            run.for_each_in_row(word, |slot, count| add_count(slot, count as i64 as u64));
        }
        // If a counter has wrapped, the sum of the counters is less than `total`.
        let is_exact = total <= u32::MAX.into()
            || total == counters.iter().map(|&count| u64::from(count)).sum::<u64>();
        if !is_exact {
            counters.fill(0);
        }
        is_exact
    }
}

/// Appends the nonzero `counters` to `row`, and resets them to zero.
#[simd]
fn drain_counters<S: Simd>(simd: S, counters: &mut [u32], row: &mut RowBuffer<u64>) {
    let lane_count = S::u32s::LEN;
    let [mut slots, mut counts] = [[0; DRAIN_CHUNK_LENGTH + MAX_LANES]; 2];
    let mut lane_slots = S::u32s::from_fn(simd, |lane| lane as u32);
    for chunk in counters.chunks_mut(DRAIN_CHUNK_LENGTH) {
        let mut end = 0;
        for lanes in chunk.chunks_exact_mut(lane_count) {
            // Store a whole vector with the nonzero lanes first, and advance past those only.
            let lane_counts = S::u32s::from_slice(simd, lanes);
            let is_nonzero = lane_counts.simd_ge(1);
            lane_slots.compress(is_nonzero).store_slice(&mut slots[end..][..lane_count]);
            lane_counts.compress(is_nonzero).store_slice(&mut counts[end..][..lane_count]);
            end += is_nonzero.to_bitmask().count_ones() as usize;
            lane_slots += lane_count as u32;
            lanes.fill(0);
        }
        row.columns.extend_from_slice(&slots[..end]);
        row.values.extend(counts[..end].iter().map(|&count| u64::from(count)));
    }
}

#[cfg(test)]
mod tests {
    use polysem_matrix::CooccurrenceOptions;

    use super::super::blocks::IdBlock;
    use super::super::vocabulary::Vocabulary;
    use super::*;

    #[test]
    fn fill_row_is_exact_beyond_32_bits() {
        let vocabulary =
            Vocabulary { words: ["otter", "eel"].into_iter().collect(), ..Default::default() };
        let block = IdBlock::<u16> { ids: vec![0, 1, 1], target_range: 0..3, is_last: true };
        let options = CooccurrenceOptions::default();
        let windows = WindowIndex::new(&block, &vocabulary, &options, 2, &mut 0, 1);
        let mut accumulator = RowAccumulator::new(2);
        for count_in_run in [u64::from(u32::MAX) - 1, 1 << 40, 7] {
            let run = CsrMatrix::from_triplets([2, 2], vec![(0, 1, count_in_run as f64)]).unwrap();
            let mut row = RowBuffer::default();
            accumulator.fill_row(&windows, &[run], 0, &mut row);
            assert_eq!((row.columns, row.values), (vec![1], vec![count_in_run + 2]));
        }
    }
}
