//! The state of one thread's search, and the bookkeeping that all layouts share.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use fearless_simd::dispatch;

use super::columns::SupportCounter;
use crate::mine::bounds::Bounds;
use crate::mine::layouts::unmerged::UnmergedRows;
use crate::mine::problem::Problem;
use crate::mine::tasks::{Shard, Task};
use crate::mine::view::{ConceptView, MemberBuffers, RowSet};
use crate::simd::iter_ones;

/// `Break` ends the whole search.
pub type Flow = ControlFlow<()>;

/// The work between two progress reports. One unit is about the cost of a small node.
const REPORT_INTERVAL: usize = 1 << 14;

/// A receiver of the concepts of a search.
pub trait Visitor {
    fn visit(&mut self, _concept: &mut ConceptView) -> Flow {
        Flow::Continue(())
    }

    /// Called at each progress report, so that a slow search does not leave concepts in a buffer.
    fn flush(&mut self) -> Flow {
        Flow::Continue(())
    }
}

/// The state that all threads of one search share.
#[derive(Default)]
pub struct SharedState {
    pub concept_count: AtomicU64,
    pub is_stopped: AtomicBool,
}

/// The table entries of the 16 subsets that differ only in the lowest four candidates.
pub(super) type TableBlock = [u32; 16];

/// The reusable buffers of [`Search::search_table`], indexed by subsets of the candidates.
#[derive(Default)]
pub(super) struct TableBuffers {
    pub(super) supports: Vec<TableBlock>,
    /// The columns that are missing from at least one row of the subset.
    pub(super) missing_columns: Vec<TableBlock>,
    /// For each block, a bit for each subset that has passed all tests so far.
    pub(super) concept_bits: Vec<u16>,
}

/// A node in the bit matrix layout or the lane layout.
#[derive(Clone, Copy)]
pub(super) struct MatrixNode {
    pub(super) row_count: usize,
    pub(super) intent_len: usize,
    pub(super) candidate_count: usize,
    /// The number of candidates and excluded columns.
    pub(super) column_count: usize,
    /// The start of the node's range in [`Search::row_stack`].
    pub(super) row_offset: usize,
    /// The start of the node's range in [`Search::candidate_stack`].
    pub(super) candidate_offset: usize,
}

/// One thread's search. Unless `ENUMERATE` is set, it only counts concepts, and does not track
/// their rows and columns.
pub struct Search<'a, const ENUMERATE: bool> {
    pub(super) problem: &'a Problem,
    pub(super) shared: &'a SharedState,
    pub(super) bounds: Bounds,
    /// The minimum number of rows of a node.
    pub(super) min_support: usize,
    /// The number of concepts since the last report.
    pub(super) concept_count: u64,
    /// The units of work since the last report.
    pub(super) work_count: usize,
    /// The shard of the current branch. [`Self::take_child_range`] resets it.
    pub(super) shard: Shard,
    /// The intent of the current node.
    pub(super) intent: Vec<u32>,
    /// The row of each bit, for each node on the recursion stack.
    pub(super) row_stack: Vec<u32>,
    /// The column of each candidate, for each node on the recursion stack.
    pub(super) candidate_stack: Vec<u32>,
    /// The source of the rows while a bit matrix holds expanded weighted rows.
    pub(super) unmerged: Option<Arc<UnmergedRows>>,
    pub(super) support_counter: SupportCounter,
    /// Buffers for the candidates and the excluded columns of a list node of up to 64 rows.
    pub(super) word_buffers: (Vec<(u32, u64)>, Vec<u64>),
    pub(super) lane_arena: Vec<u64>,
    pub(super) table_buffers: TableBuffers,
    pub(super) member_buffers: MemberBuffers,
}

impl<'a, const ENUMERATE: bool> Search<'a, ENUMERATE> {
    pub fn new(problem: &'a Problem, shared: &'a SharedState) -> Self {
        Self {
            problem,
            shared,
            bounds: problem.bounds,
            min_support: problem.bounds.min_rows.max(problem.root.min_support()),
            concept_count: 0,
            work_count: 0,
            shard: Shard::WHOLE,
            intent: Vec::new(),
            row_stack: Vec::new(),
            candidate_stack: Vec::new(),
            unmerged: None,
            support_counter: SupportCounter::default(),
            word_buffers: Default::default(),
            lane_arena: Vec::new(),
            table_buffers: TableBuffers::default(),
            member_buffers: MemberBuffers::default(),
        }
    }

    pub fn run_task(&mut self, task: &Task, visitor: &mut dyn Visitor) -> Flow {
        let problem = self.problem;
        let row_count = problem.rows.len();
        let column_count = problem.columns.len();
        self.shard = Shard::WHOLE;
        self.intent.clear();
        self.intent.extend(0..problem.full_column_count as u32);
        match task {
            Task::Top => {
                let rows: Vec<u32> = (0..row_count as u32).filter(|_| ENUMERATE).collect();
                self.emit_concept(
                    visitor,
                    RowSet::List(&rows),
                    row_count,
                    problem.full_column_count,
                )?;
            }
            Task::Branches(columns, shard) => {
                self.shard = *shard;
                let columns = columns.clone();
                dispatch!(problem.simd, simd => self.search_root(simd, visitor, columns))?;
            }
            Task::Bottom if row_count > 0 && !problem.has_full_row => {
                self.intent.extend(problem.full_column_count as u32..column_count as u32);
                self.emit_concept(visitor, RowSet::List(&[]), 0, column_count)?;
            }
            Task::Bottom => {}
        }
        self.report_progress(visitor, 1)
    }

    /// Counts a concept if it is within the bounds, and returns whether to call the visitor.
    #[inline(always)]
    fn record_concept(&mut self, row_count: usize, intent_len: usize) -> bool {
        // The first concept of a sharded branch belongs to shard 0.
        let is_accepted = self.bounds.accepts(row_count, intent_len) & (self.shard.index == 0);
        self.concept_count += u64::from(is_accepted);
        ENUMERATE && is_accepted
    }

    /// Counts and visits the concept of `rows` and the current intent, if it is within the bounds.
    #[inline(always)]
    pub(super) fn emit_concept(
        &mut self,
        visitor: &mut dyn Visitor,
        rows: RowSet,
        row_count: usize,
        intent_len: usize,
    ) -> Flow {
        if !self.record_concept(row_count, intent_len) {
            return Flow::Continue(());
        }
        visitor.visit(&mut ConceptView::new(
            self.problem,
            (rows, row_count),
            &self.intent,
            &mut self.member_buffers,
        ))
    }

    /// Like [`Self::emit_concept`], for a `node` whose rows are the set bits of `mask`.
    #[inline(always)]
    pub(super) fn emit_matrix_node(
        &mut self,
        visitor: &mut dyn Visitor,
        mask: &[u64],
        node: &MatrixNode,
    ) -> Flow {
        if !self.record_concept(node.row_count, node.intent_len) {
            return Flow::Continue(());
        }
        let rows = match &self.unmerged {
            Some(unmerged) => RowSet::Merged(unmerged),
            None => RowSet::Mask(mask, &self.row_stack[node.row_offset..]),
        };
        visitor.visit(&mut ConceptView::new(
            self.problem,
            (rows, node.row_count),
            &self.intent,
            &mut self.member_buffers,
        ))
    }

    /// Returns whether `node` may have a descendant within the bounds.
    #[inline(always)]
    pub(super) fn should_expand(&self, node: &MatrixNode) -> bool {
        (node.row_count > self.min_support)
            & self.bounds.may_accept_descendant(
                node.row_count,
                node.intent_len,
                node.candidate_count,
            )
    }

    /// Returns the children to search: all, unless the node is the first of a sharded branch.
    #[inline(always)]
    pub(super) fn take_child_range(&mut self, child_count: usize) -> Range<usize> {
        std::mem::replace(&mut self.shard, Shard::WHOLE).to_range(child_count)
    }

    /// Adds units of work, and reports progress once they reach [`REPORT_INTERVAL`].
    #[inline(always)]
    pub(super) fn record_work(&mut self, visitor: &mut dyn Visitor, work_count: usize) -> Flow {
        self.work_count += work_count;
        if self.work_count >= REPORT_INTERVAL {
            self.report_progress(visitor, 0)
        } else {
            Flow::Continue(())
        }
    }

    /// Publishes the local counts. Breaks if the limit is reached, or the search is stopped.
    #[inline(never)]
    fn report_progress(&mut self, visitor: &mut dyn Visitor, finished_tasks: u64) -> Flow {
        let Problem { progress, limit, .. } = self.problem;
        let concept_count = self.concept_count;
        self.concept_count = 0;
        self.work_count = 0;
        let total = self.shared.concept_count.fetch_add(concept_count, Relaxed) + concept_count;
        progress.add_results(concept_count);
        visitor.flush()?;
        let should_stop = total >= *limit
            || self.shared.is_stopped.load(Relaxed)
            || self.problem.stop_flag.as_ref().is_some_and(|flag| flag.load(Relaxed));
        if progress.advance(finished_tasks).is_err() || should_stop {
            Flow::Break(())
        } else {
            Flow::Continue(())
        }
    }

    /// Returns a child with the intent of `parent` and no columns, and discards what the previous
    /// sibling left on the stacks.
    #[inline(always)]
    pub(super) fn begin_child(&mut self, parent: &MatrixNode, row_count: usize) -> MatrixNode {
        let candidate_offset = parent.candidate_offset + parent.candidate_count;
        if ENUMERATE {
            self.candidate_stack.truncate(candidate_offset);
            self.intent.truncate(parent.intent_len);
        }
        MatrixNode { row_count, candidate_count: 0, column_count: 0, candidate_offset, ..*parent }
    }

    /// Adds candidate `start + i` of `parent` to the intent of `child`, for each bit `i` of
    /// `full_bits`.
    #[inline(always)]
    pub(super) fn extend_intent(
        &mut self,
        parent: &MatrixNode,
        child: &mut MatrixNode,
        start: usize,
        full_bits: u64,
    ) {
        child.intent_len += full_bits.count_ones() as usize;
        if ENUMERATE {
            let candidates = &self.candidate_stack[parent.candidate_offset + start..];
            self.intent.extend(iter_ones(full_bits).map(|index| candidates[index]));
        }
    }

    /// Numbers the rows of `mask` from 0, for a `child` whose columns are about to be packed.
    /// Returns the previous length of [`Self::row_stack`], which the caller must restore.
    #[inline(always)]
    pub(super) fn renumber_rows(&mut self, mask: &[u64], child: &mut MatrixNode) -> usize {
        let parent_offset = std::mem::replace(&mut child.row_offset, self.row_stack.len());
        if ENUMERATE {
            for (start, &word) in (parent_offset..).step_by(64).zip(mask) {
                for bit in iter_ones(word) {
                    self.row_stack.push(self.row_stack[start + bit]);
                }
            }
        }
        child.row_offset
    }

    /// Pushes `rows` and `candidates` on the stacks, and returns their node.
    #[inline(always)]
    pub(super) fn push_node(
        &mut self,
        rows: impl ExactSizeIterator<Item = u32>,
        candidates: impl ExactSizeIterator<Item = u32>,
        column_count: usize,
        intent_len: usize,
    ) -> MatrixNode {
        let row_offset = self.row_stack.len();
        let candidate_offset = self.candidate_stack.len();
        let node = MatrixNode {
            row_count: rows.len(),
            intent_len,
            candidate_count: candidates.len(),
            column_count,
            row_offset,
            candidate_offset,
        };
        if ENUMERATE {
            self.row_stack.extend(rows);
            self.candidate_stack.extend(candidates);
        }
        node
    }

    /// Reverts [`Self::push_node`].
    #[inline(always)]
    pub(super) fn pop_node(&mut self, node: &MatrixNode) -> Flow {
        self.row_stack.truncate(node.row_offset);
        self.candidate_stack.truncate(node.candidate_offset);
        Flow::Continue(())
    }
}
