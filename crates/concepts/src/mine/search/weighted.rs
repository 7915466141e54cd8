//! The search of nodes with many rows and few columns, stored as one column mask per row.
//!
//! Rows that are equal on the candidates are in the same descendants, so they are merged: their
//! weights are added, and their excluded columns are intersected. The first candidate is the
//! highest bit, and candidates are removed from the lowest up, so after one sort such rows are
//! adjacent.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::state::{Flow, Search, Visitor};
use crate::mine::layouts::bit_matrix::BitMatrix;
use crate::mine::layouts::masks::{
    ColumnMask, WeightedRow, filter_rows, find_frequent_columns, merge_rows,
};
use crate::mine::layouts::selection::{prefers_table, prefers_unmerging};
use crate::mine::layouts::weighted::{WeightedMatrix, WeightedNode, column_bit};
use crate::mine::view::RowSet;

/// The maximum number of candidates for which infrequent columns are not removed, because a subset
/// table costs less than finding them.
const MAX_UNFILTERED_CANDIDATES: usize = 6;

impl<const ENUMERATE: bool> Search<'_, ENUMERATE> {
    /// Searches the branch that adds `column` to the root.
    #[inline(always)]
    pub(super) fn search_weighted_branch<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        root: &WeightedMatrix,
        column: usize,
    ) -> Flow {
        let bit_columns = root.build_bit_columns();
        let generator = column_bit(column);
        let node = root.to_node(&bit_columns, 0, column + 1);
        let max_len = root.rows.len().min(self.problem.supports[column] as usize);
        let mut rows = vec![WeightedRow::default(); max_len + 1];
        let len = filter_rows(&root.rows, generator, &mut rows);
        let len = merge_rows(&mut rows[..len], node.candidates);
        self.search_weighted_node(simd, visitor, &mut rows[..len], node)
    }

    /// Searches the descendants of the current node, whose data is `matrix`.
    #[inline(always)]
    pub(super) fn search_weighted_matrix<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        mut matrix: WeightedMatrix,
        intent_len: usize,
    ) -> Flow {
        let bit_columns = matrix.build_bit_columns();
        let mut rows = std::mem::take(&mut matrix.rows);
        let node = matrix.to_node(&bit_columns, intent_len, matrix.candidate_count);
        self.search_weighted_descendants(simd, visitor, &mut rows, node)
    }

    /// Emits the concept of `rows` if it is canonical, and searches its descendants.
    #[simd]
    fn search_weighted_node<S: Simd, M: ColumnMask>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        rows: &mut [WeightedRow<M>],
        mut node: WeightedNode<M>,
    ) -> Flow {
        // Reading 16 rows counts as one unit of work.
        self.record_work(visitor, 1 + rows.len() / 16)?;
        // The full columns are the intersection of the masks. None of them may be excluded.
        let (full, row_count) = rows.iter().fold((!M::default(), 0), |(full, row_count), row| {
            (full & row.mask, row_count + row.weight as usize)
        });
        if row_count < self.min_support || full & node.excluded != M::default() {
            return Flow::Continue(());
        }

        // Closure: move the full candidates to the intent.
        let full_candidates = full & node.candidates;
        if ENUMERATE {
            self.intent.truncate(node.intent_len);
            self.intent.extend(full_candidates.iter_ones().map(|bit| node.bit_columns[bit]));
        }
        node.row_count = row_count;
        node.intent_len += full_candidates.len();
        node.candidates = node.candidates ^ full_candidates;
        self.emit_concept(visitor, RowSet::Merged(node.unmerged), row_count, node.intent_len)?;

        if node.candidates.len() > MAX_UNFILTERED_CANDIDATES {
            let frequent = find_frequent_columns(simd, rows, self.min_support);
            node.candidates = node.candidates & frequent;
            node.excluded = node.excluded & frequent;
        }
        self.search_weighted_descendants(simd, visitor, rows, node)
    }

    /// Searches the descendants of `node` in a subset table, a bit matrix or weighted rows.
    #[inline(always)]
    fn search_weighted_descendants<S: Simd, M: ColumnMask>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        rows: &mut [WeightedRow<M>],
        node: WeightedNode<M>,
    ) -> Flow {
        let row_count = node.row_count;
        let candidate_count = node.candidates.len();
        if row_count < self.min_support
            || !self.bounds.may_accept_descendant(row_count, node.intent_len, candidate_count)
        {
            return Flow::Continue(());
        }
        // A table has every subset, so it cannot prune by `max_columns`.
        if prefers_table(candidate_count, rows.len())
            && node.intent_len + candidate_count <= self.bounds.max_columns
        {
            return self.search_table(simd, visitor, rows, node);
        }
        if prefers_unmerging(row_count, rows.len(), self.min_support) {
            return self.search_unmerged(simd, visitor, rows, node);
        }
        self.search_narrowest_masks(simd, visitor, rows, node)
    }

    /// Searches the descendants of `node` in a bit matrix that has `weight` copies of each row.
    #[simd]
    fn search_unmerged<S: Simd, M: ColumnMask>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        rows: &[WeightedRow<M>],
        node: WeightedNode<M>,
    ) -> Flow {
        // In descending order of bits, the candidates come first.
        let mut bits: Vec<usize> = (node.candidates | node.excluded).iter_ones().collect();
        bits.reverse();
        let mut masks = Vec::with_capacity(node.row_count);
        for row in rows {
            masks.extend(std::iter::repeat_n(row.mask.into(), row.weight as usize));
        }
        let matrix = BitMatrix::from_masks(simd, &masks, &bits);
        let candidates = bits[..node.candidates.len()]
            .iter()
            .map(|&bit| if ENUMERATE { node.bit_columns[bit] } else { 0 });
        // The row numbers are placeholders: a concept gets its rows from `self.unmerged`.
        let matrix_node = self.push_node(
            std::iter::repeat_n(0, node.row_count),
            candidates,
            bits.len(),
            node.intent_len,
        );
        // A node that is not tall has no tall descendant, so calls of this function never nest.
        self.unmerged = ENUMERATE.then(|| node.unmerged.clone());
        self.search_bit_matrix(simd, visitor, &matrix, matrix_node)?;
        self.unmerged = None;
        self.pop_node(&matrix_node)
    }

    /// Searches the children of `node`, after packing its masks into `u64` if its columns fit.
    #[inline(always)]
    fn search_narrowest_masks<S: Simd, M: ColumnMask>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        rows: &mut [WeightedRow<M>],
        node: WeightedNode<M>,
    ) -> Flow {
        let columns = node.candidates | node.excluded;
        if M::BITS == 64 || columns.len() > 64 {
            return self.search_weighted_children(simd, visitor, rows, node);
        }
        let mut packed_rows = Vec::with_capacity(rows.len());
        for row in rows {
            packed_rows.push(WeightedRow {
                mask: row.mask.extract_bits(simd, columns),
                weight: row.weight,
            });
        }
        let bit_columns: Vec<u32> =
            columns.iter_ones().filter(|_| ENUMERATE).map(|bit| node.bit_columns[bit]).collect();
        let packed_node = WeightedNode {
            row_count: node.row_count,
            intent_len: node.intent_len,
            candidates: node.candidates.extract_bits(simd, columns),
            excluded: node.excluded.extract_bits(simd, columns),
            bit_columns: &bit_columns,
            unmerged: node.unmerged,
        };
        self.search_weighted_children(simd, visitor, &mut packed_rows, packed_node)
    }

    /// Searches the children of `node` from the last candidate (the lowest bit) to the first. Each
    /// child has fewer candidates than the one before, so `rows` can be merged further in place.
    #[simd]
    fn search_weighted_children<S: Simd, M: ColumnMask>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        mut rows: &mut [WeightedRow<M>],
        mut node: WeightedNode<M>,
    ) -> Flow {
        let mut child_rows = vec![WeightedRow::default(); rows.len() + 1];
        let children = self.take_child_range(node.candidates.len());
        for (index, bit) in node.candidates.iter_ones().enumerate().take(children.end) {
            let generator = M::from(true) << bit;
            if !self.bounds.may_accept_descendant(
                node.row_count,
                node.intent_len,
                node.candidates.len(),
            ) {
                break;
            }
            if index >= children.start {
                let len = merge_rows(rows, node.candidates);
                rows = &mut rows[..len];
                let len = filter_rows(rows, generator, &mut child_rows);
                self.search_weighted_node(simd, visitor, &mut child_rows[..len], node)?;
            }
            // The remaining siblings exclude this generator.
            node.candidates = node.candidates ^ generator;
            node.excluded = node.excluded | generator;
        }
        Flow::Continue(())
    }
}
