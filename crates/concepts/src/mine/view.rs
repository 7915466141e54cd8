//! A view of the search state at one concept.

use std::fmt;

use super::layouts::unmerged::UnmergedRows;
use super::problem::Problem;
use crate::ConceptRef;
use crate::simd::iter_ones;

/// The rows of a concept, in the representation of the current layout.
#[derive(Clone, Copy)]
pub enum RowSet<'a> {
    List(&'a [u32]),
    /// A bit set, and the row of each bit.
    Mask(&'a [u64], &'a [u32]),
    /// Those of the unmerged rows that have all columns of the concept.
    Merged(&'a UnmergedRows),
}

/// Reusable buffers for the members of a concept.
#[derive(Default)]
pub struct MemberBuffers {
    rows: Vec<u32>,
    columns: Vec<u32>,
    words: Vec<u64>,
}

/// The current concept of a search. Its sizes take O(1) time, and its members are computed on
/// demand.
pub struct ConceptView<'a> {
    problem: &'a Problem,
    rows: RowSet<'a>,
    row_count: usize,
    columns: &'a [u32],
    buffers: &'a mut MemberBuffers,
}

impl fmt::Debug for ConceptView<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("ConceptView")
            .field("extent_len", &self.extent_len())
            .field("intent_len", &self.intent_len())
            .finish_non_exhaustive()
    }
}

impl<'a> ConceptView<'a> {
    #[inline]
    pub(super) fn new(
        problem: &'a Problem,
        (rows, row_count): (RowSet<'a>, usize),
        columns: &'a [u32],
        buffers: &'a mut MemberBuffers,
    ) -> Self {
        buffers.rows.clear();
        buffers.columns.clear();
        Self { problem, rows, row_count, columns, buffers }
    }

    /// Returns the number of objects.
    pub fn extent_len(&self) -> usize {
        if self.problem.is_transposed { self.columns.len() } else { self.row_count }
    }

    /// Returns the number of attributes.
    pub fn intent_len(&self) -> usize {
        if self.problem.is_transposed { self.row_count } else { self.columns.len() }
    }

    /// Returns the objects, in ascending order.
    pub fn extent(&mut self) -> &[u32] {
        if self.problem.is_transposed { self.collect_columns() } else { self.collect_rows() }
    }

    /// Returns the attributes, in ascending order.
    pub fn intent(&mut self) -> &[u32] {
        if self.problem.is_transposed { self.collect_rows() } else { self.collect_columns() }
    }

    /// Returns the objects and the attributes.
    pub fn to_concept_ref(&mut self) -> ConceptRef<'_> {
        self.collect_rows();
        self.collect_columns();
        let MemberBuffers { rows, columns, .. } = &*self.buffers;
        let (extent, intent) =
            if self.problem.is_transposed { (columns, rows) } else { (rows, columns) };
        ConceptRef { extent, intent }
    }

    /// Returns the number of members that have been computed.
    pub(super) fn collected_len(&self) -> usize {
        self.buffers.rows.len() + self.buffers.columns.len()
    }

    /// Returns the rows as indices in the context.
    fn collect_rows(&mut self) -> &[u32] {
        let MemberBuffers { rows: members, words, .. } = &mut *self.buffers;
        let to_member = |row: u32| self.problem.rows[row as usize];
        members.clear();
        let (words, rows) = match self.rows {
            RowSet::List(rows) => {
                members.extend(rows.iter().copied().map(to_member));
                return members;
            }
            RowSet::Mask(words, rows) => (words, rows),
            RowSet::Merged(unmerged) => unmerged.select_rows(self.columns, words),
        };
        for (&word, rows) in words.iter().zip(rows.chunks(64)) {
            members.extend(iter_ones(word).map(|bit| to_member(rows[bit])));
        }
        members
    }

    /// Returns the columns as indices in the context.
    fn collect_columns(&mut self) -> &[u32] {
        let members = &mut self.buffers.columns;
        members.clear();
        members.extend(self.columns.iter().map(|&column| self.problem.columns[column as usize]));
        members.sort_unstable();
        members
    }
}
