//! The search of sparse nodes, each stored as a list of its rows.
//!
//! Columns keep their global numbers here: those below the generator are the candidates, and those
//! above it are excluded.

use std::cmp::Reverse;
use std::mem::take;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;

use super::columns::{Cross, FrequentColumn, count_crosses};
use super::state::{Flow, Search, Visitor};
use crate::mine::layouts::bit_matrix::BitMatrix;
use crate::mine::layouts::lists::SparseLists;
use crate::mine::layouts::selection::{Layout, NodeShape};
use crate::mine::layouts::weighted::{WeightedMatrix, column_bit};
use crate::mine::view::RowSet;
use crate::stack::ensure_sufficient_stack;

/// The node that adds `generator` to the current intent. `rows` is its extent.
#[derive(Clone, Copy)]
struct ListNode<'a> {
    lists: &'a SparseLists,
    rows: &'a [u32],
    generator: u32,
}

impl<const ENUMERATE: bool> Search<'_, ENUMERATE> {
    /// Searches the branch that adds `column` to the root.
    #[inline(always)]
    pub(super) fn search_list_branch<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        lists: &SparseLists,
        column: u32,
    ) -> Flow {
        self.support_counter.resize(self.problem.columns.len());
        if self.shard.index == 0 {
            for row in lists.find_singleton_rows(column) {
                self.intent.extend(lists.by_row.row(row));
                self.emit_concept(visitor, RowSet::List(&[row]), 1, self.intent.len())?;
                self.intent.clear();
            }
        }
        let node = ListNode { lists, rows: lists.by_column.row(column), generator: column };
        self.search_list(simd, visitor, node)
    }

    #[inline(always)]
    fn search_list<S: Simd>(&mut self, simd: S, visitor: &mut dyn Visitor, node: ListNode) -> Flow {
        self.record_work(visitor, node.rows.len())?;
        match node.rows.len() {
            row_count if row_count < self.min_support => Flow::Continue(()),
            ..=64 => self.search_short_list(simd, visitor, node),
            _ => ensure_sufficient_stack(|| self.search_long_list(simd, visitor, node)),
        }
    }

    /// Emits a node of up to 64 rows, and searches its descendants in the lane layout.
    #[simd]
    fn search_short_list<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        node: ListNode,
    ) -> Flow {
        let ListNode { lists, rows, generator } = node;
        let inherited_count = count_above(&self.intent, generator);

        // One pass over the rows gives every frequent column as a word. The full ones are the
        // intent.
        let (mut candidates, mut excluded) = take(&mut self.word_buffers);
        self.intent.clear();
        let row_lists = rows.iter().map(|&row| lists.by_row.row(row));
        for (column, word) in self.support_counter.transpose_to_words(row_lists, self.min_support) {
            match word.count_ones() as usize {
                support if support == rows.len() => self.intent.push(column),
                _ if column < generator => candidates.push((column, word)),
                _ => excluded.push(word),
            }
        }

        // The node is canonical if the closure added no column above the generator.
        let intent_len = self.intent.len();
        let is_canonical = count_above(&self.intent, generator) == inherited_count;
        if is_canonical {
            self.emit_concept(visitor, RowSet::List(rows), rows.len(), intent_len)?;
        }
        if is_canonical
            && self.bounds.may_accept_descendant(rows.len(), intent_len, candidates.len())
        {
            // Sort by descending support, then by column.
            candidates.sort_unstable_by_key(|&(column, word)| {
                u64::from(word.count_zeros()) << 32 | u64::from(column)
            });
            let candidate_columns = candidates.iter().map(|&(column, _)| column);
            let matrix_node = self.push_node(
                rows.iter().copied(),
                candidate_columns,
                candidates.len() + excluded.len(),
                intent_len,
            );
            let words = candidates.iter().map(|&(_, word)| word).chain(excluded.iter().copied());
            self.search_word_columns(simd, visitor, words, matrix_node)?;
            self.pop_node(&matrix_node)?;
        }
        candidates.clear();
        excluded.clear();
        self.word_buffers = (candidates, excluded);
        Flow::Continue(())
    }

    /// Emits a node of over 64 rows, and searches its descendants in the cheapest layout.
    ///
    /// The candidates are counted first, because a leaf does not need its excluded columns.
    #[simd]
    fn search_long_list<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        node: ListNode,
    ) -> Flow {
        // Split each row at the generator, into candidates (prefix) and excluded columns (suffix).
        let ListNode { lists, rows, generator } = node;
        let mut prefixes = Vec::with_capacity(rows.len());
        let mut suffixes = Vec::with_capacity(rows.len());
        for &row in rows {
            let columns = lists.by_row.row(row);
            let index = count_below(simd, columns, generator);
            prefixes.push(&columns[..index]);
            suffixes.push(&columns[index + 1..]);
        }

        // Canonicity test. A full column is in every suffix, so only the first one is scanned.
        self.intent.retain(|&column| column > generator);
        let inherited_columns = self.intent.clone();
        let is_full = |column| suffixes.iter().all(|suffix| suffix.binary_search(column).is_ok());
        if suffixes[0].iter().filter(|column| !inherited_columns.contains(column)).any(is_full) {
            return Flow::Continue(());
        }

        // Closure: move the full candidates to the intent.
        let mut candidates =
            self.support_counter.count_supports(&prefixes, 0..generator as usize, self.min_support);
        let full_columns = candidates.extract_if(.., |entry| entry.support as usize == rows.len());
        self.intent.extend(full_columns.map(|entry| entry.column).chain([generator]));
        let intent_len = self.intent.len();
        self.emit_concept(visitor, RowSet::List(rows), rows.len(), intent_len)?;
        candidates.sort_unstable_by_key(|entry| (Reverse(entry.support), entry.column));
        let supports = candidates.iter().map(|entry| entry.support);
        if !self.bounds.may_accept_descendant(rows.len(), intent_len, candidates.len()) {
            return Flow::Continue(());
        }

        // Drop the rows with too few candidates to be in any accepted descendant.
        let min_row_len = self.bounds.min_columns.saturating_sub(intent_len).max(1);
        let mut crosses = Vec::new();
        let row_indices = self.support_counter.collect_crosses(
            &prefixes,
            &candidates,
            0,
            min_row_len,
            &mut crosses,
        );
        let (rows, suffixes): (Vec<u32>, Vec<_>) =
            row_indices.iter().map(|&index| (rows[index], suffixes[index])).unzip();

        // Count the excluded columns in the remaining rows.
        let suffix_range = generator as usize..self.problem.columns.len();
        let mut excluded =
            self.support_counter.count_supports(&suffixes, suffix_range, self.min_support);
        excluded.retain(|entry| !inherited_columns.contains(&entry.column));

        // Select the layout, and convert the node to it.
        let column_count = candidates.len() + excluded.len();
        let cross_count = row_indices.iter().map(|&index| prefixes[index].len()).sum::<usize>()
            + count_crosses(&suffixes);
        let layout = NodeShape { row_count: rows.len(), column_count, supports }
            .select_layout(cross_count, self.min_support);
        if let Layout::Lists = layout {
            let node = ListNode { rows: &rows, ..node };
            return self.search_list_children(simd, visitor, node, &candidates, &crosses);
        }
        let first_excluded = candidates.len() as u32;
        self.support_counter.collect_crosses(&suffixes, &excluded, first_excluded, 0, &mut crosses);
        let crosses = crosses.iter().map(|&(row, column)| (row as usize, column as usize));
        if let Layout::BitMatrix = layout {
            let candidate_columns = candidates.iter().map(|entry| entry.column);
            let matrix_node =
                self.push_node(rows.iter().copied(), candidate_columns, column_count, intent_len);
            self.search_bit_matrix(
                simd,
                visitor,
                &BitMatrix::from_crosses(rows.len(), column_count, crosses),
                matrix_node,
            )?;
            return self.pop_node(&matrix_node);
        }
        let mut masks = vec![0; rows.len()];
        for (row, column) in crosses {
            masks[row] |= column_bit(column);
        }
        let columns = candidates.iter().chain(&excluded).map(|entry| entry.column).collect();
        let matrix = WeightedMatrix::new(masks, rows, columns, candidates.len());
        self.search_weighted_matrix(simd, visitor, matrix, intent_len)
    }

    /// Searches each child of `node` as a list. `crosses` are those of the `candidates`.
    fn search_list_children<S: Simd>(
        &mut self,
        simd: S,
        visitor: &mut dyn Visitor,
        node: ListNode,
        candidates: &[FrequentColumn],
        crosses: &[Cross],
    ) -> Flow {
        // A counting sort by column gives each child its rows, as (generator, start, len).
        let mut total_support = 0;
        let mut children: Vec<_> = candidates
            .iter()
            .map(|entry| {
                let start = total_support;
                total_support += entry.support as usize;
                (entry.column, start, 0)
            })
            .collect();
        let mut rows = vec![0; total_support];
        for &(row_index, column_index) in crosses {
            let (_, start, len) = &mut children[column_index as usize];
            rows[*start + *len] = node.rows[row_index as usize];
            *len += 1;
        }
        // In the order of their generators, child `index` can add at most `index + 1` columns.
        children.sort_unstable();
        let intent = self.intent.clone();
        for index in self.take_child_range(children.len()) {
            let (generator, start, len) = children[index];
            if self.bounds.may_accept_descendant(len, intent.len(), index + 1) {
                self.intent.clone_from(&intent);
                let child = ListNode { rows: &rows[start..][..len], generator, ..node };
                self.search_list(simd, visitor, child)?;
            }
        }
        Flow::Continue(())
    }
}

#[inline(always)]
fn count_above(columns: &[u32], bound: u32) -> usize {
    columns.iter().filter(|&&column| column > bound).count()
}

/// Returns the number of `columns` below `bound`. Unlike those of a binary search, the loads are
/// independent, so their cache misses overlap.
#[inline(always)]
fn count_below<S: Simd>(simd: S, columns: &[u32], bound: u32) -> usize {
    let (vectors, remainder) = columns.as_chunks();
    let mut count = remainder.iter().filter(|&&column| column < bound).count();
    for &vector in vectors {
        count += u32x8::load_array(simd, vector).simd_lt(bound).to_bitmask().count_ones() as usize;
    }
    count
}
