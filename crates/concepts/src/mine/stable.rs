//! Top-*k* search for the most stable concepts, without computing the stability of the others.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use polysem_io::Result;

use super::miner::Miner;
use super::rank::Rank;
use crate::neighbours::ColumnCounter;
use crate::{ConceptRef, Concepts, Stability};

struct ScoredConcept {
    score: f64,
    extent: Vec<u32>,
    intent: Vec<u32>,
}

impl Miner<'_> {
    /// Returns the `k` best concepts by [`Rank::Stability`] or [`Rank::Delta`].
    ///
    /// The stability of a concept in bits is at most its Δ, which is at most its extent size. So
    /// each round halves the minimum extent size, until that reaches the score at rank `k`.
    pub(super) fn find_most_stable(&self, k: usize, rank: Rank) -> Result<Concepts> {
        let crosses = self.context.crosses();
        // The score at rank `k` so far, as the bits of an `f64`.
        let threshold_bits = AtomicU64::new(0f64.to_bits());
        let load_threshold = || f64::from_bits(threshold_bits.load(Relaxed));
        let mut best: Vec<ScoredConcept> = Vec::new();

        // Every concept with at least `min_visited_size` objects has been visited.
        let mut min_visited_size = crosses.shape()[0] + 1;
        while min_visited_size as f64 > load_threshold().max(self.bounds.min_rows as f64) {
            let min_size = (min_visited_size / 2)
                .max(load_threshold().ceil() as usize)
                .min(min_visited_size - 1);
            self.with_min_score(Rank::Extent, min_size as u64).stream(
                |(counter, batch): &mut (ColumnCounter, Vec<ScoredConcept>), concept| {
                    if concept.extent_len() >= min_visited_size
                        || (concept.extent_len() as f64) < load_threshold()
                    {
                        return;
                    }
                    let ConceptRef { extent, intent } = concept.to_concept_ref();
                    let supports = counter.count_columns(crosses, extent);
                    // Δ is the extent size minus that of the largest lower neighbour.
                    let mut score = supports
                        .find_max_partial_support()
                        .map_or(0, |max_size| extent.len() - max_size)
                        as f64;
                    if rank == Rank::Stability && score > 0.0 && score >= load_threshold() {
                        let stability = Stability::from_supports(supports);
                        let [lower_bound, _] = stability.bounds;
                        score = stability.bits.unwrap_or(lower_bound);
                    }
                    if score >= load_threshold() {
                        batch.push(ScoredConcept {
                            score,
                            extent: extent.into(),
                            intent: intent.into(),
                        });
                    }
                },
                |(_, batch)| {
                    best.extend(batch);
                    if best.len() / 2 >= k {
                        retain_best(&mut best, k, &threshold_bits);
                    }
                    ControlFlow::Continue(())
                },
            )?;
            retain_best(&mut best, k, &threshold_bits);
            min_visited_size = min_size;
        }
        Ok(best
            .iter()
            .map(|ScoredConcept { extent, intent, .. }| ConceptRef { extent, intent })
            .collect())
    }
}

/// Sorts `concepts` and truncates them to `k`. If that many remain, stores the last score in
/// `threshold_bits`.
fn retain_best(concepts: &mut Vec<ScoredConcept>, k: usize, threshold_bits: &AtomicU64) {
    concepts.sort_by(|a, b| {
        let by_size = b.extent.len().cmp(&a.extent.len());
        b.score.total_cmp(&a.score).then(by_size).then_with(|| a.extent.cmp(&b.extent))
    });
    concepts.truncate(k);
    if let Some(last) = concepts.get(k - 1) {
        threshold_bits.store(last.score.to_bits(), Relaxed);
    }
}
