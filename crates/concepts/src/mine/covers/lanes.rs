//! The traversal of concepts of up to 64 rows, in which each column is one lane of a vector.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use polysem_io::Result;

use super::arena::PADDING;
use super::traversal::{Node, Traversal};
use crate::simd::{iter_ones, low_bit_mask};

impl Traversal<'_> {
    /// Copies the columns of `node` to the start of the arena, and visits it there.
    #[inline(always)]
    pub(super) fn visit_word_columns<S: Simd>(
        &mut self,
        simd: S,
        words: impl Iterator<Item = u64>,
        keys: &[u64],
        rows: &[u32],
        node: Node,
    ) -> Result<()> {
        self.arena.ensure_capacity(keys.len());
        self.arena.words.iter_mut().zip(words).for_each(|(lane, word)| *lane = word);
        self.arena.keys[..keys.len()].copy_from_slice(keys);
        self.arena.write_padding(keys.len());
        self.visit_lanes(simd, 0..keys.len(), low_bit_mask(node.row_count), rows, node)
    }

    /// Adds the edges from `node` and from its descendants. `mask` selects its rows from `rows`,
    /// and `columns` is its range in the arena, which is overwritten.
    #[simd]
    fn visit_lanes<S: Simd>(
        &mut self,
        simd: S,
        columns: Range<usize>,
        mask: u64,
        rows: &[u32],
        node: Node,
    ) -> Result<()> {
        self.record_visit()?;
        let lane_count = S::u64s::LEN;
        let child_start = columns.end + PADDING;
        self.arena.ensure_capacity(child_start + columns.len());
        'children: for generator in columns.start..columns.start + node.candidate_count {
            // Canonicity test: no column after the generator may be full.
            let child_mask = self.arena.words[generator];
            for start in (generator + 1..columns.end).step_by(lane_count) {
                if (self.arena.load_words(simd, start) & child_mask).simd_eq(child_mask).any_true()
                {
                    continue 'children;
                }
            }
            // Closure: the full columns join the intent, and the partial ones are copied to the
            // child. Those before the generator are its candidates.
            let mut child = node.with_row_count(child_mask.count_ones() as usize);
            let mut child_end = child_start;
            for start in columns.clone().step_by(lane_count) {
                let words = self.arena.load_words(simd, start) & child_mask;
                let is_full = words.simd_eq(child_mask);
                let is_partial = words.count_ones().simd_ge(self.min_support as u64) & !is_full;
                for lane in iter_ones(is_full.to_bitmask()) {
                    child.add_column(self.arena.keys[start + lane]);
                }
                let candidate_bits =
                    is_partial.to_bitmask() & low_bit_mask(generator.saturating_sub(start));
                child.candidate_count += candidate_bits.count_ones() as usize;
                child_end = self.arena.store_compressed(simd, words, is_partial, start, child_end);
            }
            if self.should_visit(&child) {
                self.arena.write_padding(child_end);
                self.visit_lanes(simd, child_start..child_end, child_mask, rows, child)?;
            }
        }
        // `add_lane_edges` overwrites the columns, so it must run after the children are visited.
        if self.is_selected(&node) {
            let covered_rows = self.add_lane_edges(simd, columns, &node);
            self.add_singleton_edges(&node, iter_ones(mask & !covered_rows).map(|bit| rows[bit]));
        }
        Ok(())
    }

    /// Adds an edge from `node` for each distinct maximal column. Returns the union of the columns.
    ///
    /// Each pass takes the first remaining column as the pivot, and removes all its subsets in
    /// place.
    #[inline(always)]
    fn add_lane_edges<S: Simd>(&mut self, simd: S, mut columns: Range<usize>, node: &Node) -> u64 {
        let mut covered_rows = 0;
        while !columns.is_empty() {
            let pivot = self.arena.words[columns.start];
            let mut lower = *node;
            let mut superset_bits = 0;
            let mut end = columns.start;
            for start in columns.clone().step_by(S::u64s::LEN) {
                let words = self.arena.load_words(simd, start);
                let is_not_subset = !(words | pivot).simd_eq(pivot);
                // The intent of the neighbour gains the columns equal to the pivot.
                let equal_bits = words.simd_eq(pivot).to_bitmask();
                for lane in iter_ones(equal_bits) {
                    lower.add_column(self.arena.keys[start + lane]);
                }
                superset_bits |= (words & pivot).simd_eq(pivot).to_bitmask() & !equal_bits;
                end = self.arena.store_compressed(simd, words, is_not_subset, start, end);
            }
            // The pivot is maximal if it has no proper superset.
            if superset_bits == 0 {
                self.add_edge(node, &lower);
            }
            self.arena.write_padding(end);
            columns.end = end;
            covered_rows |= pivot;
        }
        covered_rows
    }
}
