//! Counting and enumeration of the concepts that a [`Miner`] selects.

use std::ops::ControlFlow;

use polysem_io::Result;

use super::bounds::Bounds;
use super::miner::Miner;
use super::problem::Problem;
use super::schedule;
use super::view::ConceptView;
use crate::{ConceptRef, Concepts};

impl Miner<'_> {
    /// Returns the number of concepts. This is much faster than enumerating them.
    ///
    /// # Errors
    ///
    /// Fails if a required object or attribute is out of range, or if the progress handle is
    /// cancelled.
    pub fn count(&self) -> Result<u64> {
        let count_only = true;
        self.search_bands(count_only, |problem| schedule::count_concepts(problem).map(Some))
    }

    /// Returns whether there are at most `max_count` concepts. It stops counting at
    /// `max_count + 1`.
    ///
    /// # Errors
    ///
    /// Fails as [`count`](Self::count) does.
    pub fn has_at_most(&self, max_count: u64) -> Result<bool> {
        Ok(self.limit <= max_count
            || self.clone().limit(max_count.saturating_add(1)).count()? <= max_count)
    }

    /// Returns all concepts, in memory.
    ///
    /// # Errors
    ///
    /// Fails as [`count`](Self::count) does.
    pub fn collect(&self) -> Result<Concepts> {
        let mut concepts = Concepts::default();
        self.for_each_batch(|batch| {
            concepts.append(&batch);
            ControlFlow::Continue(())
        })?;
        Ok(concepts)
    }

    /// Calls `sink` with each concept, on the calling thread, until it returns `Break`.
    ///
    /// # Errors
    ///
    /// Fails as [`count`](Self::count) does.
    pub fn for_each(&self, mut sink: impl FnMut(ConceptRef) -> ControlFlow<()>) -> Result<()> {
        self.for_each_batch(|batch| batch.iter().try_for_each(&mut sink))
    }

    pub(super) fn for_each_batch(
        &self,
        sink: impl FnMut(Concepts) -> ControlFlow<()>,
    ) -> Result<()> {
        self.stream(|batch: &mut Concepts, concept| batch.push(concept.to_concept_ref()), sink)
    }

    /// Like [`for_each`](Self::for_each), but processes the concepts in parallel.
    ///
    /// The mining threads call `record` to add a concept to a batch, such as a buffer of text.
    /// The calling thread passes the batches to `sink` in order, until it returns `Break`.
    ///
    /// # Errors
    ///
    /// Fails as [`count`](Self::count) does.
    pub fn stream<B: Default + Send>(
        &self,
        record: impl Fn(&mut B, &mut ConceptView) + Sync,
        mut sink: impl FnMut(B) -> ControlFlow<()>,
    ) -> Result<()> {
        let count_only = false;
        self.search_bands(count_only, |problem| {
            let mut flow = ControlFlow::Continue(());
            let concept_count = schedule::stream_concepts(problem, &record, |batch| {
                flow = sink(batch);
                flow
            })?;
            Ok(flow.is_continue().then_some(concept_count))
        })?;
        Ok(())
    }

    /// Calls `search` on the problem of each band until it returns `None`, and sums its counts.
    fn search_bands(
        &self,
        count_only: bool,
        mut search: impl FnMut(&Problem) -> Result<Option<u64>>,
    ) -> Result<u64> {
        let mut total = 0;
        for bounds in self.compute_bands() {
            // `u64::MAX` means no limit, which lets an enumeration use every thread.
            let limit = if self.limit == u64::MAX { self.limit } else { self.limit - total };
            let band = Self { bounds, limit, ..self.clone() };
            let Some(problem) = Problem::new(&band, count_only)? else { continue };
            let Some(concept_count) = search(&problem)? else { break };
            total += concept_count;
        }
        Ok(total)
    }

    fn compute_bands(&self) -> Vec<Bounds> {
        if self.bounds.min_area == 0 {
            return vec![self.bounds];
        }
        let crosses = self.context.crosses();
        let max_row_len = crosses.rows().map(<[u32]>::len).max().unwrap_or(0);
        let max_support = crosses.count_column_nonzeros().into_iter().max().unwrap_or(0);
        self.bounds.split_into_bands(max_support as usize, max_row_len).collect()
    }
}
