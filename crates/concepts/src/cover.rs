//! The result of a greedy set cover by concepts.

use serde::{Serialize, Serializer};

use crate::{ConceptRef, Concepts};

/// Concepts in the order of greedy selection, each with the weight of the crosses that it is the
/// first to cover. It serialises as a sequence of [`CoverStep`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConceptCover {
    concepts: Concepts,
    gains: Vec<f64>,
    total_weight: f64,
}

/// One concept of a [`ConceptCover`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CoverStep<'a> {
    /// The concept.
    #[serde(flatten)]
    pub concept: ConceptRef<'a>,
    /// The weight of its crosses that no earlier concept has.
    pub gain: f64,
    /// The proportion of the total weight that this concept and the earlier ones cover.
    pub coverage: f64,
}

impl ConceptCover {
    /// Returns an empty cover of crosses whose weights sum to `total_weight`.
    pub(crate) fn new(total_weight: f64) -> Self {
        Self { total_weight, ..Self::default() }
    }

    pub(crate) fn push(&mut self, concept: ConceptRef, gain: f64) {
        self.concepts.push(concept);
        self.gains.push(gain);
    }

    /// Returns the number of concepts.
    pub fn len(&self) -> usize {
        self.gains.len()
    }

    /// Returns whether there are no concepts.
    pub fn is_empty(&self) -> bool {
        self.gains.is_empty()
    }

    /// Returns the concepts, without their gains.
    pub fn concepts(&self) -> &Concepts {
        &self.concepts
    }

    /// Returns the concepts with their gains, in the order of selection.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = CoverStep<'_>> {
        let mut covered_weight = 0.0;
        self.concepts.iter().zip(&self.gains).map(move |(concept, &gain)| {
            covered_weight += gain;
            CoverStep { concept, gain, coverage: covered_weight / self.total_weight }
        })
    }
}

impl Serialize for ConceptCover {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
