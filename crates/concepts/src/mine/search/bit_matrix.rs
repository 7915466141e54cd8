//! The search of nodes of over 64 rows, stored as a bit matrix with several words per column.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::state::{Flow, MatrixNode, Search, Visitor};
use crate::mine::layouts::bit_matrix::{BitMatrix, ColumnSupports, RowMask};
use crate::mine::layouts::selection::NodeShape;
use crate::mine::layouts::weighted::WeightedMatrix;
use crate::stack::ensure_sufficient_stack;

impl<const ENUMERATE: bool> Search<'_, ENUMERATE> {
    /// Searches the descendants of `node`, in the lane layout if it has at most 64 rows.
    #[inline(always)]
    pub(super) fn search_bit_matrix<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        matrix: &BitMatrix,
        node: MatrixNode,
    ) -> Flow {
        if node.row_count <= 64 {
            return self.search_word_columns(simd, visitor, matrix.first_stripe(), node);
        }
        let children = self.take_child_range(node.candidate_count);
        ensure_sufficient_stack(|| {
            self.search_matrix_children(simd, visitor, matrix, node, children)
        })
    }

    /// Emits and searches the given `children` of `node`.
    #[simd]
    pub(super) fn search_matrix_children<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        matrix: &BitMatrix,
        node: MatrixNode,
        children: Range<usize>,
    ) -> Flow {
        let mut mask = RowMask::default();
        let mut partial = ColumnSupports::with_capacity(node.column_count);
        let mut submatrix = BitMatrix::default();
        // Marks the candidates that are a subset of an excluded column. They fail the canonicity
        // test in every descendant, so the later siblings omit them.
        let mut is_dominated = vec![false; children.end];
        // Child `index` can add at most `index + 1` columns, which must reach `min_columns`.
        let min_index = self.bounds.min_columns.saturating_sub(node.intent_len + 1);
        for index in children.start.max(min_index)..children.end {
            mask.load_column(matrix, index);
            // Reading 256 words counts as one unit of work.
            self.record_work(visitor, 1 + mask.words.len() * node.column_count / 256)?;
            if mask.row_count < self.min_support {
                continue;
            }

            // Closure: of the columns up to the generator, the full ones join the intent, and the
            // partial ones are the candidates of the child.
            let mut child = self.begin_child(&node, mask.row_count);
            partial.clear();
            matrix.intersect_columns(
                simd,
                &mask,
                0..index + 1,
                self.min_support,
                &mut partial,
                |start, full_bits| {
                    self.extend_intent(&node, &mut child, start, full_bits);
                    Flow::Continue(())
                },
            )?;
            partial.remove_columns(&is_dominated);
            child.candidate_count = partial.len();
            let should_expand = self.should_expand(&child);
            if !should_expand && !self.bounds.accepts(child.row_count, child.intent_len) {
                continue;
            }

            // Canonicity test: no later column may be full. The partial ones are the excluded
            // columns of the child. A leaf does not need them, so its `min_support` is set to
            // reject every partial column.
            let min_support = if should_expand { self.min_support } else { mask.row_count };
            let later_columns = index + 1..node.column_count;
            let canonicity = matrix.intersect_columns(
                simd,
                &mask,
                later_columns,
                min_support,
                &mut partial,
                |start, full_bits| {
                    is_dominated[index] =
                        start + full_bits.ilog2() as usize >= node.candidate_count;
                    Flow::Break(())
                },
            );
            if canonicity.is_break() {
                continue;
            }
            self.emit_matrix_node(visitor, &mask.words, &child)?;
            if !should_expand {
                continue;
            }

            // Build the matrix of the child, with its candidates in descending order of support.
            child.column_count = partial.len();
            partial.sort_prefix(child.candidate_count);
            let supports = partial.supports().take(child.candidate_count);
            if ENUMERATE {
                for candidate in partial.indices().take(child.candidate_count) {
                    self.candidate_stack
                        .push(self.candidate_stack[node.candidate_offset + candidate]);
                }
            }
            let row_stack_len = self.renumber_rows(&mask.words, &mut child);
            matrix.extract_submatrix(simd, &mask, &partial, &mut submatrix);
            let shape = NodeShape {
                row_count: child.row_count,
                column_count: child.column_count,
                supports,
            };
            if shape.prefers_weighted_rows(min_support) {
                self.search_as_weighted(simd, visitor, &submatrix, child)?;
            } else {
                self.search_bit_matrix(simd, visitor, &submatrix, child)?;
            }
            self.row_stack.truncate(row_stack_len);
        }
        Flow::Continue(())
    }

    /// Converts `matrix` to weighted rows, and searches the descendants of `node` there.
    #[simd]
    fn search_as_weighted<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        matrix: &BitMatrix,
        node: MatrixNode,
    ) -> Flow {
        let mut rows = Vec::new();
        let mut columns = Vec::new();
        if ENUMERATE {
            rows.extend(&self.row_stack[node.row_offset..]);
            columns.extend(&self.candidate_stack[node.candidate_offset..]);
        }
        // An excluded column never joins an intent, so it gets a placeholder.
        columns.resize(node.column_count, u32::MAX);
        let masks = matrix.to_masks(simd, node.row_count);
        let weighted = WeightedMatrix::new(masks, rows, columns, node.candidate_count);
        self.search_weighted_matrix(simd, visitor, weighted, node.intent_len)
    }
}
