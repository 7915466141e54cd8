//! The state of one thread's traversal of the concepts.

use polysem_io::Result;

use super::arena::ColumnArena;
use super::key_index::KeyIndex;
use super::submatrix::Scratch;
use crate::mine::problem::Problem;

/// The number of edges whose keys are looked up together, so that their cache misses overlap.
const LOOKUP_BATCH_SIZE: usize = 1 << 9;

/// Returns the minimum support of a column that the traversal retains.
pub(super) fn compute_min_support(problem: &Problem) -> usize {
    problem.bounds.min_rows.max(2)
}

/// A concept in the traversal.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub(super) key: u64,
    pub(super) row_count: usize,
    pub(super) intent_len: usize,
    /// The number of partial columns that its descendants may add. They come first.
    pub(super) candidate_count: usize,
}

impl Node {
    /// Returns a node with the same intent and no candidates, from which to build a subconcept.
    #[inline(always)]
    pub(super) fn with_row_count(self, row_count: usize) -> Self {
        Self { row_count, candidate_count: 0, ..self }
    }

    /// Adds the column whose hash is `key` to the intent.
    #[inline(always)]
    pub(super) fn add_column(&mut self, key: u64) {
        self.key = self.key.wrapping_add(key);
        self.intent_len += 1;
    }
}

pub(super) struct Traversal<'a> {
    pub(super) problem: &'a Problem,
    pub(super) key_index: &'a KeyIndex,
    /// For each row, the node that has only that row, and all its columns.
    pub(super) singletons: &'a [Node],
    pub(super) min_support: usize,
    pub(super) arena: ColumnArena,
    #[expect(clippy::vec_box, reason = "an element is popped and pushed at every node")]
    pub(super) scratch_pool: Vec<Box<Scratch>>,
    /// The edges whose keys have not been looked up yet.
    pending_edges: Vec<[u64; 2]>,
    pub(super) edges: Vec<[u32; 2]>,
    /// The number of nodes since the last progress report.
    visited_count: usize,
}

impl<'a> Traversal<'a> {
    pub(super) fn new(
        problem: &'a Problem,
        key_index: &'a KeyIndex,
        singletons: &'a [Node],
    ) -> Self {
        Self {
            problem,
            key_index,
            singletons,
            min_support: compute_min_support(problem),
            arena: ColumnArena::default(),
            scratch_pool: Vec::new(),
            pending_edges: Vec::new(),
            edges: Vec::new(),
            visited_count: 0,
        }
    }

    #[inline(always)]
    pub(super) fn is_selected(&self, node: &Node) -> bool {
        self.problem.bounds.accepts(node.row_count, node.intent_len)
    }

    /// Returns whether an edge between selected concepts may start at `node` or at a descendant.
    #[inline(always)]
    pub(super) fn should_visit(&self, node: &Node) -> bool {
        let bounds = &self.problem.bounds;
        node.intent_len + node.candidate_count >= bounds.min_columns
            && node.intent_len < bounds.max_columns
    }

    #[inline(always)]
    pub(super) fn add_edge(&mut self, upper: &Node, lower: &Node) {
        if lower.intent_len <= self.problem.bounds.max_columns {
            self.pending_edges.push([upper.key, lower.key]);
        }
    }

    /// Adds an edge from `node` to the singleton of each of `rows` that has a larger intent. `rows`
    /// are the rows of `node` that are in none of its partial columns.
    #[inline(always)]
    pub(super) fn add_singleton_edges(&mut self, node: &Node, rows: impl Iterator<Item = u32>) {
        if self.problem.bounds.min_rows <= 1 {
            let singletons = self.singletons;
            for row in rows {
                let singleton = &singletons[row as usize];
                if singleton.intent_len > node.intent_len {
                    self.add_edge(node, singleton);
                }
            }
        }
    }

    /// Counts a node, and flushes after a batch of edges or of nodes.
    #[inline(always)]
    pub(super) fn record_visit(&mut self) -> Result<()> {
        self.visited_count += 1;
        if self.pending_edges.len().max(self.visited_count) < LOOKUP_BATCH_SIZE {
            Ok(())
        } else {
            self.flush()
        }
    }

    /// Looks up the pending edges, and reports progress.
    fn flush(&mut self) -> Result<()> {
        self.key_index.resolve_edges(&self.pending_edges, &mut self.edges);
        self.pending_edges.clear();
        self.problem.progress.advance(std::mem::take(&mut self.visited_count) as u64)
    }

    pub(super) fn into_edges(mut self) -> Result<Vec<[u32; 2]>> {
        self.flush()?;
        Ok(self.edges)
    }
}
