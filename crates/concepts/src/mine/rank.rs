//! Top-*k* search for the largest concepts, without enumerating the others.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use polysem_io::{Error, Partition, Result};
use serde::{Deserialize, Serialize};

use super::miner::Miner;
use crate::{ConceptRef, Concepts};

/// The number of concepts beyond `k` after which a trial search is abandoned.
const MAX_EXTRA_CONCEPTS: usize = 1 << 18;
/// The number of concepts beyond `k` that a trial search retains. A larger tie at rank `k` is
/// resolved by a separate search.
const MAX_EXTRA_TIES: usize = 64;

/// A score, an extent and an intent. In ascending order, the best concept is first.
type ScoredConcept = (Reverse<u64>, Vec<u32>, Vec<u32>);

/// The score by which [`Miner::top`] ranks concepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "files", derive(strum::Display, strum::EnumString, strum::VariantNames))]
#[cfg_attr(feature = "files", strum(serialize_all = "lowercase"))]
#[non_exhaustive]
pub enum Rank {
    /// The number of objects times the number of attributes.
    #[default]
    Area,
    /// The number of objects.
    Extent,
    /// The [`Stability`](crate::Stability), or its lower bound if the exact value is too expensive.
    /// The bottom concept, which is stable only because it has no subconcept, is last.
    Stability,
    /// The [Δ](crate::Stability::delta) measure, with the bottom concept last.
    Delta,
}

impl Rank {
    fn compute_score(self, extent_len: usize, intent_len: usize) -> u64 {
        match self {
            Self::Area => extent_len as u64 * intent_len as u64,
            _ => extent_len as u64,
        }
    }
}

impl Miner<'_> {
    /// Returns the `k` best concepts, best first. Any [`limit`](Self::limit) is ignored.
    ///
    /// Short trial searches with a minimum score bisect for the score at rank `k`, so the concepts
    /// below it are pruned. Ties are broken in the same way on any number of threads.
    ///
    /// # Errors
    ///
    /// Fails if the miner is restricted to a [`part`](Self::part), or as [`count`](Self::count)
    /// does.
    pub fn top(&self, k: u64, rank: Rank) -> Result<Concepts> {
        if self.part != Partition::WHOLE {
            return Err(Error::invalid_parameter("part", self.part, "1/1 to rank concepts"));
        }
        if k == 0 {
            return Ok(Concepts::default());
        }
        let k = usize::try_from(k).unwrap_or(usize::MAX);
        if matches!(rank, Rank::Stability | Rank::Delta) {
            return self.find_most_stable(k, rank);
        }
        let (mut best, tied_score) = self.bisect_scores(k, rank)?;
        if let Some(tied_score) = tied_score {
            // Fill the remaining ranks with the first tied concepts, in the order of the search.
            self.with_min_score(rank, tied_score).for_each(|ConceptRef { extent, intent }| {
                if rank.compute_score(extent.len(), intent.len()) == tied_score {
                    best.push((Reverse(tied_score), extent.into(), intent.into()));
                }
                continue_if(best.len() < k)
            })?;
            best.sort_unstable();
        }
        Ok(best.iter().take(k).map(|(_, extent, intent)| ConceptRef { extent, intent }).collect())
    }

    /// Returns the best concepts, sorted. If many concepts tie at rank `k`, it returns only those
    /// with a higher score, and the score of the tie.
    fn bisect_scores(&self, k: usize, rank: Rank) -> Result<(Vec<ScoredConcept>, Option<u64>)> {
        let crosses = self.context.crosses();
        // The score at rank `k` is in `low..=high`.
        let mut low = 0;
        let mut high = match rank {
            Rank::Area => crosses.nonzero_count() as u64,
            _ => crosses.shape()[0] as u64,
        };
        let capacity = k.saturating_add(MAX_EXTRA_TIES);
        let trial_limit = k.saturating_add(MAX_EXTRA_CONCEPTS);
        // The concepts that score above `high`.
        let mut concepts_above_high = Vec::new();
        let mut min_score = 0;
        while low < high {
            let (mut best, is_complete) =
                self.with_min_score(rank, min_score).run_trial(rank, capacity, trial_limit)?;
            match best.get(k - 1).map(|&(Reverse(score), ..)| score) {
                // There are fewer than `k` concepts in all.
                None if min_score == 0 => return Ok((best, None)),
                None => {
                    high = min_score - 1;
                    concepts_above_high = best;
                }
                Some(kth_score) if !is_complete => low = kth_score,
                Some(kth_score) => {
                    // If the tie extends to the last retained concept, part of it may be missing.
                    let last_score = best.get(capacity - 1).map(|&(Reverse(score), ..)| score);
                    let tied_score = last_score.filter(|&score| score == kth_score);
                    best.retain(|&(Reverse(score), ..)| Some(score) != tied_score);
                    return Ok((best, tied_score));
                }
            }
            // A lower bound that just rose by over an eighth is likely to be tight. Otherwise,
            // bisect.
            min_score =
                if low > min_score + min_score / 8 { low } else { (low + high).div_ceil(2) };
        }
        Ok((concepts_above_high, Some(low)))
    }

    /// Returns the best `capacity` of the first `limit` concepts, and whether there were fewer than
    /// `limit`. Which ties with the last result are included depends on thread timing.
    fn run_trial(
        self,
        rank: Rank,
        capacity: usize,
        limit: usize,
    ) -> Result<(Vec<ScoredConcept>, bool)> {
        // A concept below the threshold cannot be retained, so its members are not computed.
        let threshold = AtomicU64::new(0);
        let silent_progress = self.progress.to_silent();
        let mut best = Vec::new();
        let mut remaining = limit;
        self.progress.start_stage("Ranking", None);
        self.progress(&silent_progress).stream(
            // A batch counts all of its concepts, and stores some with their indices.
            |(visited_count, batch): &mut (usize, Vec<(usize, ScoredConcept)>), concept| {
                let score = rank.compute_score(concept.extent_len(), concept.intent_len());
                if score >= threshold.load(Relaxed) {
                    let ConceptRef { extent, intent } = concept.to_concept_ref();
                    batch.push((*visited_count, (Reverse(score), extent.into(), intent.into())));
                }
                *visited_count += 1;
            },
            |(visited_count, batch)| {
                let within_limit = batch.into_iter().filter(|&(index, _)| index < remaining);
                best.extend(within_limit.map(|(_, concept)| concept));
                if best.len() / 2 >= capacity {
                    retain_best(&mut best, capacity, &threshold);
                }
                remaining = remaining.saturating_sub(visited_count);
                continue_if(remaining > 0)
            },
        )?;
        retain_best(&mut best, capacity, &threshold);
        Ok((best, remaining > 0))
    }

    /// Returns a miner, without a limit, of the selected concepts that score at least `score`.
    pub(super) fn with_min_score(&self, rank: Rank, score: u64) -> Self {
        let miner = self.clone().limit(u64::MAX);
        match rank {
            Rank::Area => miner.min_area(score.max(self.bounds.min_area)),
            _ => miner.min_extent((score as usize).max(self.bounds.min_rows)),
        }
    }
}

/// Sorts `concepts` and truncates them to `capacity`. If that many remain, raises `threshold` above
/// the last score.
fn retain_best(concepts: &mut Vec<ScoredConcept>, capacity: usize, threshold: &AtomicU64) {
    concepts.sort_unstable();
    concepts.truncate(capacity);
    if let Some((Reverse(last_score), ..)) = concepts.get(capacity - 1) {
        threshold.store(last_score + 1, Relaxed);
    }
}

fn continue_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
