//! The inner level of the search: the common pairs of some members, as a dyadic context.

use std::ops::ControlFlow;

use polysem_io::{Progress, Result};
use polysem_matrix::BinaryCsrMatrix;

use super::context::Triconcept;
use super::unfolding::{Unfolding, build_unlabelled_context};
use crate::{ConceptRef, Context, Miner};

/// The pairs that all `members` have. Each concept of the slice forms a triconcept with them,
/// unless another member has all its pairs too.
pub struct Slice<'a> {
    unfolding: &'a Unfolding,
    members: &'a [u32],
    /// The pair indices of each of `rows`.
    pairs_by_row: Vec<&'a [u32]>,
    /// The distinct rows and columns of the pairs, in ascending order.
    rows: Vec<u32>,
    columns: Vec<u32>,
}

impl<'a> Slice<'a> {
    /// Returns the slice of a concept of `unfolding`.
    pub fn new(unfolding: &'a Unfolding, ConceptRef { extent, intent }: ConceptRef<'a>) -> Self {
        let get_row = |pair: u32| unfolding.pairs[pair as usize][0];
        let get_column = |&pair: &u32| unfolding.pairs[pair as usize][1];
        let pairs_by_row: Vec<&[u32]> =
            intent.chunk_by(|&a, &b| get_row(a) == get_row(b)).collect();
        let rows = pairs_by_row.iter().map(|pairs| get_row(pairs[0])).collect();
        let mut columns: Vec<u32> = intent.iter().map(get_column).collect();
        columns.sort_unstable();
        columns.dedup();
        Self { unfolding, members: extent, pairs_by_row, rows, columns }
    }

    /// Calls `emit` with each triconcept, on this thread.
    pub fn for_each(&self, progress: &Progress, mut emit: impl FnMut(Triconcept)) -> Result<()> {
        let [_, min_rows, min_columns] = self.unfolding.min_sizes;
        if self.rows.len() < min_rows || self.columns.len() < min_columns {
            return Ok(());
        }
        // Most slices are a full rectangle, which is their only concept.
        if self.pairs_by_row.iter().all(|pairs| pairs.len() == self.columns.len()) {
            emit(self.to_triconcept(&self.rows, &self.columns));
            return Ok(());
        }
        let context = self.build_context()?;
        // A miner with a limit runs on the calling thread, so set one that is never reached.
        self.build_miner(&context, progress).limit(u64::MAX - 1).for_each(|concept| {
            self.emit_if_maximal(&context, concept, &mut emit);
            ControlFlow::Continue(())
        })
    }

    /// Streams the triconcepts on all threads, and returns `Break` if `sink` did.
    pub fn stream<B: Default + Send>(
        &self,
        progress: &Progress,
        record: &(impl Fn(&mut B, Triconcept) + Sync),
        mut sink: impl FnMut(B) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let context = self.build_context()?;
        let mut flow = ControlFlow::Continue(());
        self.build_miner(&context, progress).stream(
            |batch, concept| {
                self.emit_if_maximal(&context, concept.to_concept_ref(), |triconcept| {
                    record(batch, triconcept)
                })
            },
            |batch| {
                flow = sink(batch);
                flow
            },
        )?;
        Ok(flow)
    }

    /// Returns the context whose objects and attributes are indices into `rows` and `columns`.
    fn build_context(&self) -> Result<Context> {
        let to_column_index = |&pair: &u32| {
            let [_, column] = self.unfolding.pairs[pair as usize];
            self.columns.partition_point(|&other| other < column) as u32
        };
        let rows = self.pairs_by_row.iter().map(|pairs| pairs.iter().map(to_column_index));
        build_unlabelled_context(BinaryCsrMatrix::from_rows(rows, 0))
    }

    fn build_miner<'c>(&self, context: &'c Context, progress: &Progress) -> Miner<'c> {
        let [_, min_rows, min_columns] = self.unfolding.min_sizes;
        Miner::new(context).min_extent(min_rows).min_intent(min_columns).progress(progress)
    }

    /// Emits the triconcept of a `concept` of the slice, unless another member has all its pairs.
    fn emit_if_maximal(
        &self,
        context: &Context,
        concept: ConceptRef,
        emit: impl FnOnce(Triconcept),
    ) {
        let pairs = concept.extent.iter().flat_map(|&row| {
            // The pairs and the columns of a row are parallel lists.
            let row_pairs = self.pairs_by_row[row as usize];
            let row_columns = context.crosses().row(row);
            concept
                .intent
                .iter()
                .map(move |column| row_pairs[row_columns.partition_point(|other| other < column)])
        });
        if !self.unfolding.has_larger_extent(pairs, self.members) {
            let rows =
                Vec::from_iter(concept.extent.iter().map(|&index| self.rows[index as usize]));
            let columns =
                Vec::from_iter(concept.intent.iter().map(|&index| self.columns[index as usize]));
            emit(self.to_triconcept(&rows, &columns));
        }
    }

    /// Returns the members, `rows` and `columns` in the order of the sides of the triadic context.
    fn to_triconcept<'s>(&'s self, rows: &'s [u32], columns: &'s [u32]) -> Triconcept<'s> {
        self.unfolding.side_positions.map(|position| [self.members, rows, columns][position])
    }
}
