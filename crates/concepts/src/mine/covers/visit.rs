//! The traversal of concepts of over 64 rows.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use polysem_io::Result;
use rayon::prelude::*;

use super::submatrix::{Intersections, Scratch, Submatrix};
use super::traversal::{Node, Traversal};
use crate::stack::ensure_sufficient_stack;

/// The number of levels of recursion in which a node may visit its columns in parallel.
const PARALLEL_LEVELS: usize = 3;
const MIN_PARALLEL_CANDIDATES: usize = 16;
const MAX_TASKS_PER_NODE: usize = 64;

impl Traversal<'_> {
    /// Adds the edges from `node` and from its descendants to their lower neighbours.
    #[simd]
    pub(super) fn visit_node<S: Simd>(
        &mut self,
        simd: S,
        matrix: &Submatrix,
        node: Node,
        depth: usize,
    ) -> Result<()> {
        if node.row_count <= 64 {
            let words = matrix.bit_matrix.first_stripe();
            return self.visit_word_columns(simd, words, &matrix.keys, &matrix.rows, node);
        }
        self.record_visit()?;
        let is_selected = self.is_selected(&node);
        if is_selected && self.problem.bounds.min_rows <= 1 {
            self.add_singleton_edges(&node, matrix.find_empty_rows().into_iter());
        }
        // Any column may generate a lower neighbour, but only a candidate generates a child.
        let column_count = if is_selected { matrix.keys.len() } else { node.candidate_count };
        if depth >= PARALLEL_LEVELS
            || node.candidate_count < MIN_PARALLEL_CANDIDATES
            || rayon::current_num_threads() == 1
        {
            return ensure_sufficient_stack(|| {
                self.visit_columns(simd, matrix, node, 0..column_count, depth)
            });
        }
        let Self { problem, key_index, singletons, .. } = *self;
        let chunk_len = column_count.div_ceil(MAX_TASKS_PER_NODE);
        let edge_lists = (0..column_count)
            .into_par_iter()
            .step_by(chunk_len)
            .map(|start| {
                let mut traversal = Traversal::new(problem, key_index, singletons);
                let columns = start..column_count.min(start + chunk_len);
                traversal.visit_columns(simd, matrix, node, columns, depth)?;
                traversal.into_edges()
            })
            .collect::<Result<Vec<_>>>()?;
        for edges in edge_lists {
            self.edges.extend(edges);
        }
        Ok(())
    }

    /// For each of `columns`, adds the edge to its concept if that is a lower neighbour of `node`,
    /// and visits the concept if it is a child.
    #[simd]
    fn visit_columns<S: Simd>(
        &mut self,
        simd: S,
        matrix: &Submatrix,
        node: Node,
        columns: Range<usize>,
        depth: usize,
    ) -> Result<()> {
        let mut scratch = self.scratch_pool.pop().unwrap_or_default();
        let Scratch { intersections, child_matrix, is_dominated } = &mut *scratch;
        intersections.ensure_capacity(matrix);
        is_dominated.clear();
        is_dominated.resize(matrix.keys.len(), false);
        for column in columns {
            // A dominated column generates no neighbour, and an excluded column generates no child.
            if is_dominated[column] && column >= node.candidate_count {
                continue;
            }
            intersections.intersect_column(simd, matrix, column, self.min_support);
            let row_count = matrix.supports[column];
            let Intersections { full, partial, .. } = &*intersections;
            for &(other, support) in partial {
                is_dominated[other] |= support == matrix.supports[other];
            }
            // Closure: the full columns join the intent.
            let mut child = node.with_row_count(row_count as usize);
            for &other in full {
                child.add_column(matrix.keys[other]);
            }

            // A column is maximal if all its supersets equal it. The first of them adds the edge.
            let is_maximal = full.iter().all(|&other| matrix.supports[other] == row_count);
            if is_maximal && full[0] == column && self.is_selected(&node) {
                self.add_edge(&node, &child);
            }
            // Canonicity test: no column after the generator may be full.
            child.candidate_count = partial.partition_point(|&(other, _)| other < column);
            if column < node.candidate_count
                && full.last() == Some(&column)
                && self.should_visit(&child)
            {
                let track_rows = self.problem.bounds.min_rows <= 1;
                intersections.extract_child(simd, matrix, column, track_rows, child_matrix);
                self.visit_node(simd, child_matrix, child, depth + 1)?;
            }
        }
        self.scratch_pool.push(scratch);
        Ok(())
    }
}
