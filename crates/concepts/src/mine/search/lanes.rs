//! The search of nodes of up to 64 rows, in which each column is one lane of a vector.
//!
//! The columns of all nodes on the recursion stack are in one arena, each child after its parent.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::state::{Flow, MatrixNode, Search, Visitor};
use super::subsets;
use crate::simd::{extract_bits, iter_ones, low_bit_mask};

/// The maximum number of lanes of a vector. The kernels load and store whole vectors past the last
/// column of a node.
const PADDING: usize = 32;
/// The minimum `candidate_count` for which [`subsets::find_descendants`] is faster than recursion.
const MIN_SUBSET_CANDIDATES: usize = 3;
/// The minimum `candidate_count` for which packing a node into narrower lanes is worth its cost.
const MIN_PACKING_CANDIDATES: usize = 6;

/// The number of levels that the arena has beyond the depth of the recursion, as a margin for the
/// children of the last level and for the copies in narrower lanes.
const SPARE_ARENA_LEVELS: usize = 4;

/// An integer that holds the row set of one column.
trait Lane: SimdIntElement + Pod + Into<u64> {
    fn from_low_bits(bits: u64) -> Self;
}

macro_rules! impl_lane {
    ($($lane:ty),*) => {
        $(impl Lane for $lane {
            #[inline(always)]
            fn from_low_bits(bits: u64) -> Self {
                bits as Self
            }
        })*
    };
}
impl_lane!(u16, u32, u64);

/// The columns of a node, restricted to `mask`, which is the row set of a child.
#[derive(Clone, Copy)]
struct MaskedColumns<'a, S, T> {
    simd: S,
    columns: &'a [T],
    mask: T,
    min_support: T,
}

impl<S: Simd, T: Lane> MaskedColumns<'_, S, T> {
    const LANES: usize = T::Native::<S>::LEN;

    #[inline(always)]
    fn load_vector(&self, start: usize) -> T::Native<S> {
        T::Native::<S>::from_slice(self.simd, &self.columns[start..][..Self::LANES]) & self.mask
    }

    /// Returns whether a column in `range` has all rows of the mask.
    #[inline(always)]
    fn has_full_column(&self, range: Range<usize>) -> bool {
        let mut full_bits = 0;
        let mut start = range.start;
        while start < range.end {
            full_bits |= self.load_vector(start).simd_eq(self.mask).to_bitmask()
                & low_bit_mask(range.end - start);
            start += Self::LANES;
        }
        full_bits != 0
    }

    /// Writes the partial columns in `range` to `output`, and returns their number.
    ///
    /// `on_vector` receives the start index of each vector, and the bit sets of its partial lanes
    /// and of its full lanes.
    #[inline(always)]
    fn copy_partial_columns(
        &self,
        range: Range<usize>,
        output: &mut [T],
        mut on_vector: impl FnMut(usize, u64, u64),
    ) -> usize {
        let mut len = 0;
        let mut start = range.start;
        while start < range.end {
            let vector = self.load_vector(start);
            let is_full = vector.simd_eq(self.mask);
            let is_partial = vector.count_ones().simd_ge(self.min_support) & !is_full;
            // Lanes past the range may be stored, but are not counted.
            vector.compress(is_partial).store_slice(&mut output[len..][..Self::LANES]);
            let in_range = low_bit_mask(range.end - start);
            let partial_bits = is_partial.to_bitmask() & in_range;
            on_vector(start, partial_bits, is_full.to_bitmask() & in_range);
            len += partial_bits.count_ones() as usize;
            start += Self::LANES;
        }
        len
    }
}

/// Reinterprets `arena` as lanes of type `T`, and writes `columns` to its start.
#[inline(always)]
fn fill_lanes<T: Lane>(arena: &mut [impl Pod], columns: impl Iterator<Item = u64>) -> &mut [T] {
    let (_, lanes, _): (_, &mut [T], _) = bytemuck::pod_align_to_mut(arena);
    lanes.iter_mut().zip(columns).for_each(|(lane, column)| *lane = T::from_low_bits(column));
    lanes
}

impl<const ENUMERATE: bool> Search<'_, ENUMERATE> {
    /// Searches the descendants of `node`, whose `columns` are one word each.
    #[inline(always)]
    pub(super) fn search_word_columns<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        columns: impl Iterator<Item = u64>,
        node: MatrixNode,
    ) -> Flow {
        // Each level of recursion loses a row and a candidate, and has at most the columns of
        // `node`.
        let max_depth = node.row_count.min(node.candidate_count);
        let arena_len = (max_depth + SPARE_ARENA_LEVELS) * (node.column_count + PADDING);
        let mut arena = std::mem::take(&mut self.lane_arena);
        if arena.len() < arena_len {
            arena = vec![0; arena_len];
        }
        let flow = self.search_narrowest_lanes(simd, visitor, columns, &mut arena, node);
        self.lane_arena = arena;
        flow
    }

    /// Copies `columns` into the narrowest lanes that fit, and searches the descendants of `node`.
    #[inline(always)]
    fn search_narrowest_lanes<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        columns: impl Iterator<Item = u64>,
        arena: &mut [impl Pod],
        node: MatrixNode,
    ) -> Flow {
        match node.row_count {
            ..=16 => self.search_lanes(simd, visitor, fill_lanes::<u16>(arena, columns), node),
            17..=32 => self.search_lanes(simd, visitor, fill_lanes::<u32>(arena, columns), node),
            _ => self.search_lanes(simd, visitor, fill_lanes::<u64>(arena, columns), node),
        }
    }

    /// Searches the descendants of `node`, whose columns are at the start of `arena`.
    #[simd]
    fn search_lanes<S: Simd, T: Lane>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        arena: &mut [T],
        node: MatrixNode,
    ) -> Flow {
        self.record_work(visitor, 1)?;
        let (columns, child_arena) = arena.split_at_mut(node.column_count + PADDING);
        let min_support = T::from_low_bits(self.min_support as u64);
        let children = self.take_child_range(node.candidate_count);
        // Child `index` can add at most `index + 1` columns, which must reach `min_columns`.
        let min_index = self.bounds.min_columns.saturating_sub(node.intent_len + 1);
        for index in children.start.max(min_index)..children.end {
            let masked = MaskedColumns { simd, columns, mask: columns[index], min_support };
            let mask: u64 = masked.mask.into();

            // Canonicity test: no column after the generator may be full.
            if masked.has_full_column(node.candidate_count..node.column_count) {
                // A subset of an excluded column fails in every descendant, so clear it for the
                // later siblings.
                columns[index] = T::default();
                continue;
            }
            if masked.has_full_column(index + 1..node.candidate_count)
                || (mask.count_ones() as usize) < self.min_support
            {
                continue;
            }

            // Closure: of the columns up to the generator, the full ones join the intent, and the
            // partial ones are the candidates of the child.
            let mut child = self.begin_child(&node, mask.count_ones() as usize);
            child.candidate_count = masked.copy_partial_columns(
                0..index + 1,
                child_arena,
                |start, partial_bits, full_bits| {
                    self.extend_intent(&node, &mut child, start, full_bits);
                    if ENUMERATE {
                        let offset = node.candidate_offset + start;
                        for lane in iter_ones(partial_bits) {
                            self.candidate_stack.push(self.candidate_stack[offset + lane]);
                        }
                    }
                },
            );
            self.emit_matrix_node(visitor, &[mask], &child)?;
            if !self.should_expand(&child) {
                continue;
            }

            // The partial columns after the generator are the excluded columns of the child.
            let excluded_count = masked.copy_partial_columns(
                index + 1..node.column_count,
                &mut child_arena[child.candidate_count..],
                |_, _, _| (),
            );
            child.column_count = child.candidate_count + excluded_count;
            if child.row_count <= subsets::MAX_ROWS
                && child.candidate_count >= MIN_SUBSET_CANDIDATES
            {
                self.search_subsets(simd, visitor, child_arena, mask, child)?;
            } else if T::BITS > 16
                && 2 * child.row_count <= T::BITS
                && child.candidate_count >= MIN_PACKING_CANDIDATES
            {
                // The rows fit in half a lane, so packing them at least doubles the columns per
                // vector.
                let row_stack_len = self.renumber_rows(&[mask], &mut child);
                let (wide_columns, packed_arena) = child_arena.split_at_mut(child.column_count);
                let packed =
                    wide_columns.iter().map(|&column| extract_bits(simd, column.into(), mask));
                self.search_narrowest_lanes(simd, visitor, packed, packed_arena, child)?;
                self.row_stack.truncate(row_stack_len);
            } else {
                self.search_lanes(simd, visitor, child_arena, child)?;
            }
        }
        Flow::Continue(())
    }

    /// Emits all descendants of `node`, whose rows are the at most 8 set bits of `mask`.
    #[inline(always)]
    fn search_subsets<S: Simd, T: Lane>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        columns: &[T],
        mask: u64,
        node: MatrixNode,
    ) -> Flow {
        // Pack each column into a set of 8 bits, and find the descendants among those sets.
        let pack_column = |&column: &T| extract_bits(simd, column.into(), mask);
        let candidates =
            subsets::collect_family(columns[..node.candidate_count].iter().map(pack_column));
        let excluded = subsets::collect_family(
            columns[node.candidate_count..node.column_count].iter().map(pack_column),
        );
        let descendants = subsets::find_descendants(simd, candidates, excluded, self.min_support);

        // When only counting, each set bit of `descendants` is one concept, provided that the
        // bounds accept all of them.
        if !ENUMERATE
            && self.bounds.accepts_all_descendants(
                node.row_count,
                node.intent_len,
                node.candidate_count,
            )
        {
            self.concept_count +=
                descendants.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
            return Flow::Continue(());
        }
        // The bit of `mask` for each packed row.
        let row_bits: [u8; subsets::MAX_ROWS] = {
            let mut bits = iter_ones(mask);
            std::array::from_fn(|_| bits.next().unwrap_or(0) as u8)
        };
        for set in subsets::iter_sets(descendants) {
            // Unpack the row set, and add the candidates that contain it to the intent.
            let rows =
                iter_ones(set).fold(0, |rows, bit| rows | 1 << row_bits[bit % subsets::MAX_ROWS]);
            let mut child = self.begin_child(&node, set.count_ones() as usize);
            let masked = MaskedColumns {
                simd,
                columns,
                mask: T::from_low_bits(rows),
                min_support: T::default(),
            };
            for start in (0..node.candidate_count).step_by(MaskedColumns::<S, T>::LANES) {
                let full_bits = masked.load_vector(start).simd_eq(masked.mask).to_bitmask()
                    & low_bit_mask(node.candidate_count - start);
                self.extend_intent(&node, &mut child, start, full_bits);
            }
            self.emit_matrix_node(visitor, &[rows], &child)?;
        }
        Flow::Continue(())
    }
}
