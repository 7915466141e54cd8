//! The outer level of the search, which selects the slices for the inner level.

use std::ops::ControlFlow;

use polysem_io::{Progress, Result};
use rayon::prelude::*;

use super::context::Triconcept;
use super::slice::Slice;
use super::unfolding::Unfolding;
use crate::{ConceptRef, Miner};

/// The minimum number of pairs for which a slice is searched on all threads instead of one.
const MIN_PARALLEL_PAIRS: usize = 1 << 12;
const SLICES_PER_BATCH: usize = 8;
/// The number of batches that are computed in parallel, and then passed to the sink.
const BATCHES_PER_ROUND: usize = 32;

impl Unfolding {
    /// Streams the triconcepts in the slice of each dyadic concept of the unfolding.
    pub fn stream_nested<B: Default + Send>(
        &self,
        progress: &Progress,
        record: &(impl Fn(&mut B, Triconcept) + Sync),
        sink: impl FnMut(B) -> ControlFlow<()>,
    ) -> Result<()> {
        let [min_members, min_rows, min_columns] = self.min_sizes;
        let silent_progress = progress.to_silent();
        let miner = Miner::new(&self.context).min_extent(min_members).progress(progress);
        miner.min_intent(min_rows.saturating_mul(min_columns)).stream(
            |batch, outer_concept| {
                let slice = Slice::new(self, outer_concept.to_concept_ref());
                // This fails only on cancellation, which the outer search reports.
                let _ = slice.for_each(&silent_progress, |concept| record(batch, concept));
            },
            sink,
        )
    }

    /// Streams the triconcepts that have exactly one member, which need no outer search.
    pub fn stream_singletons<B: Default + Send>(
        &self,
        progress: &Progress,
        record: &(impl Fn(&mut B, Triconcept) + Sync),
        mut sink: impl FnMut(B) -> ControlFlow<()>,
    ) -> Result<()> {
        let crosses = self.context.crosses();
        let silent_progress = progress.to_silent();
        // A member has such a concept only if no other member has all its pairs.
        let (large_members, small_members): (Vec<u32>, Vec<u32>) = (0..crosses.shape()[0] as u32)
            .into_par_iter()
            .filter(|&member| {
                let pairs = crosses.row(member);
                !pairs.is_empty() && !self.has_larger_extent(pairs.iter().copied(), &[member])
            })
            .partition(|&member| crosses.row(member).len() >= MIN_PARALLEL_PAIRS);
        progress.start_stage("Mining slices", (large_members.len() + small_members.len()) as u64);
        for member in &large_members {
            if self
                .build_member_slice(member)
                .stream(&silent_progress, record, &mut sink)?
                .is_break()
            {
                return Ok(());
            }
            progress.advance(1)?;
        }
        for round in small_members.chunks(BATCHES_PER_ROUND * SLICES_PER_BATCH) {
            let batches = round.par_chunks(SLICES_PER_BATCH).map(|members| {
                let mut batch = B::default();
                for member in members {
                    self.build_member_slice(member)
                        .for_each(&silent_progress, |concept| record(&mut batch, concept))?;
                }
                progress.advance(members.len() as u64).map(|()| batch)
            });
            if batches.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(&mut sink).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn build_member_slice<'a>(&'a self, member: &'a u32) -> Slice<'a> {
        let extent = std::slice::from_ref(member);
        Slice::new(self, ConceptRef { extent, intent: self.context.crosses().row(*member) })
    }
}
