//! The search of the branches of the root node.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::state::{Flow, Search, Visitor};
use crate::mine::layouts::root::Root;

impl<const ENUMERATE: bool> Search<'_, ENUMERATE> {
    /// Searches the branches that add one of `columns` to the root.
    #[simd]
    pub(super) fn search_root<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        columns: Range<usize>,
    ) -> Flow {
        let problem = self.problem;
        let shard = self.shard;
        let full_column_count = problem.full_column_count;
        let row_count = problem.rows.len();
        let column_count = problem.columns.len();
        for column in columns {
            let support = problem.supports[column] as usize;
            if support < self.bounds.min_rows
                || !self.bounds.may_accept_descendant(
                    support,
                    full_column_count,
                    column + 1 - full_column_count,
                )
            {
                continue;
            }
            // The full columns of the root stay candidates, and the closure of each child adds
            // them.
            self.intent.clear();
            self.shard = shard;
            match &problem.root {
                Root::Lists(lists) => {
                    self.search_list_branch(simd, visitor, lists, column as u32)?
                }
                Root::Weighted(matrix) => {
                    self.search_weighted_branch(simd, visitor, matrix, column)?
                }
                Root::BitMatrix(matrix) => {
                    let node = self.push_node(
                        0..row_count as u32,
                        0..column_count as u32,
                        column_count,
                        0,
                    );
                    self.search_matrix_children(simd, visitor, matrix, node, column..column + 1)?;
                    self.pop_node(&node)?;
                }
            }
        }
        Flow::Continue(())
    }
}
