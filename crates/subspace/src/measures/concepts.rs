//! Measures based on the concepts whose extent contains both words.

use std::sync::Arc;

use foldhash::HashMap;
use polysem_senses::WordConcept;

use super::features::compute_tversky;
use super::measure::Measure;
use crate::scorer::Scorer;

/// The membership of other words in the extents of one word's concepts.
#[derive(Debug)]
pub struct ConceptMembership {
    concept_count: f64,
    members: HashMap<u32, Member>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Member {
    /// The number of the concepts whose extent contains this word.
    extent_count: f64,
    /// The probability that a random walk ends at this word. It selects a concept in proportion to
    /// its gain, and then another word of the extent uniformly.
    walk_probability: f64,
}

impl ConceptMembership {
    /// Returns the membership in the `concepts` of `word`, or `None` if there are none.
    pub fn new(word: u32, concepts: &[WordConcept]) -> Option<Self> {
        let total_gain: f64 = concepts.iter().map(|concept| concept.gain).sum();
        let mut members: HashMap<u32, Member> = HashMap::default();
        for WordConcept { extent, gain, .. } in concepts {
            for &other in extent.iter().filter(|&&other| other != word) {
                let member = members.entry(other).or_default();
                member.extent_count += 1.0;
                member.walk_probability += gain / total_gain / (extent.len() - 1) as f64;
            }
        }
        let concept_count = concepts.len() as f64;
        members.insert(word, Member { extent_count: concept_count, walk_probability: 0.0 });
        (!concepts.is_empty()).then_some(Self { concept_count, members })
    }

    fn get_member(&self, word: u32) -> Member {
        self.members.get(&word).copied().unwrap_or_default()
    }
}

pub struct ConceptScorer {
    pub measure: Measure,
    pub memberships: Arc<HashMap<u32, ConceptMembership>>,
}

impl Scorer for ConceptScorer {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        let cue_concepts = self.memberships.get(&cue)?;
        let target_concepts = self.memberships.get(&target)?;
        let forward = cue_concepts.get_member(target);
        if self.measure == Measure::Walk {
            return Some(forward.walk_probability);
        }
        let backward = target_concepts.get_member(cue);
        Some(compute_tversky(
            self.measure == Measure::ConceptRatio,
            forward.extent_count + backward.extent_count,
            [
                cue_concepts.concept_count - forward.extent_count,
                target_concepts.concept_count - backward.extent_count,
            ],
        ))
    }
}
