//! All descendants of a weighted node at once, from tables indexed by subsets of its candidates.
//!
//! Each row is inserted at its own set of candidates. A zeta transform over supersets then gives
//! each subset an aggregate of all rows that contain it: their total weight, and the columns that
//! are missing from any of them. A subset is the intent of a descendant if it has the minimum
//! support, and every other column is missing. A table takes O(rows + *n* 2ⁿ) time for *n*
//! candidates.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};
use fearless_simd_macros::simd;

use super::state::{Flow, Search, TableBlock, TableBuffers, Visitor};
use crate::mine::layouts::masks::{ColumnMask, WeightedRow};
use crate::mine::layouts::weighted::WeightedNode;
use crate::mine::view::RowSet;
use crate::simd::{iter_ones, low_bit_mask};

/// For each set of the lowest four candidates, the lanes of its subsets.
const SUBSET_LANES: [u16; 16] = {
    let mut lanes = [0; 16];
    let mut pair = 0;
    while pair < 256 {
        let set = pair / 16;
        let subset = pair % 16;
        lanes[set] |= ((set & subset == subset) as u16) << subset;
        pair += 1;
    }
    lanes
};

// The values of the `ADD` parameter.
const SUM: bool = true;
const UNION: bool = false;

/// Returns the sum if `ADD` is set, and otherwise the bitwise OR.
#[inline(always)]
fn combine_entries<S: Simd, const ADD: bool>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    if ADD { a + b } else { a | b }
}

/// Combines `value` into the entries of `set` and of its subsets in the same block. This is the
/// zeta transform for the lowest four candidates.
#[inline(always)]
fn insert_value<S: Simd, const ADD: bool>(
    simd: S,
    table: &mut [TableBlock],
    set: usize,
    value: u32,
) {
    let entries = u32x16::load_array(simd, table[set / 16]);
    let is_subset = mask32x16::from_bitmask(simd, SUBSET_LANES[set % 16].into());
    let combined = combine_entries::<S, ADD>(entries, u32x16::splat(simd, value));
    table[set / 16] = is_subset.select(combined, entries).to_array();
}

/// Combines each block with the blocks of its supersets, which completes the zeta transform.
#[inline(always)]
fn apply_zeta_transform<S: Simd, const ADD: bool>(simd: S, table: &mut [TableBlock]) {
    let combine = combine_entries::<S, ADD>;
    // Radix-4 passes handle two candidates each. The quarters of a group are the subsets that have
    // neither of the two, only the first, only the second, and both.
    let mut stride = 1;
    while 4 * stride <= table.len() {
        for group in table.chunks_exact_mut(4 * stride) {
            let (low, high) = group.split_at_mut(2 * stride);
            let (neither, first) = low.split_at_mut(stride);
            let (second, both) = high.split_at_mut(stride);
            for (((neither, first), second), both) in
                neither.iter_mut().zip(first).zip(second).zip(both)
            {
                let a = u32x16::load_array(simd, *neither);
                let b = u32x16::load_array(simd, *first);
                let c = u32x16::load_array(simd, *second);
                let d = u32x16::load_array(simd, *both);
                let with_first = combine(b, d);
                let with_second = combine(c, d);
                *neither =
                    combine(combine(a, u32x16::load_array(simd, *first)), with_second).to_array();
                *first = with_first.to_array();
                *second = with_second.to_array();
            }
        }
        stride *= 4;
    }
    // A radix-2 pass handles the last candidate, if one is left. Otherwise `high` is empty.
    let (low, high) = table.split_at_mut(stride);
    for (low, high) in low.iter_mut().zip(high) {
        *low = combine(u32x16::load_array(simd, *low), u32x16::load_array(simd, *high)).to_array();
    }
}

/// Returns the lowest `count` set bits of `columns`.
#[inline(always)]
fn take_lowest_columns<M: ColumnMask>(columns: M, count: usize) -> M {
    if columns.len() <= count {
        return columns;
    }
    columns.iter_ones().take(count).fold(M::default(), |lowest, bit| lowest | M::from(true) << bit)
}

impl<const ENUMERATE: bool> Search<'_, ENUMERATE> {
    /// Emits all descendants of `node`.
    #[simd]
    pub(super) fn search_table<S: Simd, M: ColumnMask>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        rows: &[WeightedRow<M>],
        node: WeightedNode<M>,
    ) -> Flow {
        // A table cannot be split, so it counts as one child, which belongs to one shard.
        if self.take_child_range(1).is_empty() {
            return Flow::Continue(());
        }
        let candidate_count = node.candidates.len();
        let block_count = (1usize << candidate_count).div_ceil(16);
        let TableBuffers { supports, missing_columns, concept_bits } = &mut self.table_buffers;

        // Compute the support of every subset, and mark the frequent ones.
        supports.clear();
        supports.resize(block_count, [0; 16]);
        for row in rows {
            let set = row.mask.extract_bits(simd, node.candidates);
            insert_value::<S, SUM>(simd, supports, set as usize, row.weight);
        }
        apply_zeta_transform::<S, SUM>(simd, supports);
        concept_bits.clear();
        concept_bits.resize(block_count, 0);
        for (bits, block) in concept_bits.iter_mut().zip(&*supports) {
            *bits = u32x16::load_array(simd, *block).simd_ge(self.min_support as u32).to_bitmask()
                as u16;
        }
        // The empty set is the node itself.
        concept_bits[0] &= !1;

        // Unmark the subsets that have a full column outside them. An entry has 32 bits, so each
        // pass tests up to 32 columns. In the first pass, the low bits are the candidates, in the
        // same order as in the table index.
        let mut candidate_bit_count = candidate_count;
        let mut untested = node.excluded;
        loop {
            let excluded = take_lowest_columns(untested, 32 - candidate_bit_count);
            let all_columns = low_bit_mask(candidate_bit_count + excluded.len()) as u32;
            missing_columns.clear();
            missing_columns.resize(block_count, [0; 16]);
            for row in rows {
                let set = row.mask.extract_bits(simd, node.candidates);
                let present = row.mask.extract_bits(simd, excluded) << candidate_bit_count
                    | set & low_bit_mask(candidate_bit_count);
                insert_value::<S, UNION>(
                    simd,
                    missing_columns,
                    set as usize,
                    present as u32 ^ all_columns,
                );
            }
            apply_zeta_transform::<S, UNION>(simd, missing_columns);
            // Every column must be missing from some row, or be in the subset.
            let mut sets = u32x16::from_fn(simd, |lane| lane as u32);
            for (bits, block) in concept_bits.iter_mut().zip(&*missing_columns) {
                let covered = u32x16::load_array(simd, *block)
                    | sets & low_bit_mask(candidate_bit_count) as u32;
                *bits &= covered.simd_eq(all_columns).to_bitmask() as u16;
                sets += 16;
            }
            candidate_bit_count = 0;
            untested = untested ^ excluded;
            if untested == M::default() {
                break;
            }
        }

        // When only counting, each set bit of `concept_bits` is one concept, provided that the
        // bounds accept all of them.
        if !ENUMERATE
            && self.bounds.accepts_all_descendants(node.row_count, node.intent_len, candidate_count)
        {
            self.concept_count +=
                concept_bits.iter().map(|bits| u64::from(bits.count_ones())).sum::<u64>();
            return self.record_work(visitor, block_count / 16);
        }
        let candidate_columns: Vec<u32> = node
            .candidates
            .iter_ones()
            .filter(|_| ENUMERATE)
            .map(|bit| node.bit_columns[bit])
            .collect();
        for block in 0..block_count {
            for lane in iter_ones(self.table_buffers.concept_bits[block].into()) {
                let set = (16 * block + lane) as u64;
                let support = self.table_buffers.supports[block][lane];
                if ENUMERATE {
                    self.intent.truncate(node.intent_len);
                    self.intent.extend(iter_ones(set).map(|bit| candidate_columns[bit]));
                }
                let intent_len = node.intent_len + set.count_ones() as usize;
                self.emit_concept(
                    visitor,
                    RowSet::Merged(node.unmerged),
                    support as usize,
                    intent_len,
                )?;
            }
        }
        self.record_work(visitor, block_count)
    }
}
