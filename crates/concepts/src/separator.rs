//! The concept that best separates some objects from the others.

use fearless_simd::{Level, dispatch};
use polysem_matrix::BinaryCsrMatrix;
use serde::Serialize;

use crate::derivation::collect_set_bits;

const MAX_STEP_COUNT: usize = 12;
/// The intent size at which a concept's score saturates.
const MAX_SCORED_INTENT_SIZE: usize = 5;

/// A formal concept, and how well its extent matches a set of objects.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SeparatingConcept {
    /// The objects, in ascending order.
    pub extent: Vec<u32>,
    /// The attributes, in ascending order.
    pub intent: Vec<u32>,
    /// The proportion of the extent that is in the set.
    pub precision: f64,
    /// The proportion of the set that is in the extent.
    pub recall: f64,
}

/// Finds a concept that describes a given set of objects, by a greedy descent of the lattice.
///
/// From the top concept, each step adds the attribute that gives the extent the highest
/// F<sub>0.5</sub> score against the set, and closes the intent. Of the concepts on this path, the
/// result has the largest F<sub>0.5</sub> × ln(1 + intent size), where at most five attributes
/// count. A query takes O(objects × attributes / 64) time for each of at most 12 steps.
///
/// ```
/// use polysem_concepts::{ConceptSeparator, Context};
///
/// let pond = Context::from_crosses([
///     ("duck", "flies"), ("duck", "lays eggs"), ("newt", "lays eggs"),
///     ("heron", "flies"), ("heron", "lays eggs"), ("otter", "swims"),
/// ]);
/// let concept = ConceptSeparator::new(pond.crosses()).find_concept(&[0, 2]).unwrap();
/// assert_eq!(pond.attributes().pick(&concept.intent), ["flies", "lays eggs"]);
/// assert_eq!((concept.precision, concept.recall), (1.0, 1.0));
/// ```
#[derive(Clone, Debug)]
pub struct ConceptSeparator {
    object_count: usize,
    /// The bit vector of each attribute's objects, concatenated.
    columns: Vec<u64>,
}

/// An attribute, with the numbers of objects and of positive objects that it has in an extent.
#[derive(Clone, Copy)]
struct Candidate {
    attribute: u32,
    object_count: u32,
    positive_count: u32,
}

impl ConceptSeparator {
    /// Stores `crosses` as a dense bit matrix, for any number of queries.
    pub fn new(crosses: &BinaryCsrMatrix) -> Self {
        let [object_count, attribute_count] = crosses.shape();
        let word_count = object_count.div_ceil(64);
        let mut columns = vec![0; attribute_count * word_count];
        for (object, attributes) in crosses.rows().enumerate() {
            for &attribute in attributes {
                columns[attribute as usize * word_count + object / 64] |= 1 << (object % 64);
            }
        }
        Self { object_count, columns }
    }

    /// Returns the concept for the set `objects`, or `None` if they have no attributes. Indices
    /// that are out of range are ignored.
    pub fn find_concept(&self, objects: &[u32]) -> Option<SeparatingConcept> {
        let positives = self.to_bit_vector(objects.iter().map(|&object| object as usize));
        let mut extent = self.to_bit_vector(0..self.object_count);
        let set_size: u32 = positives.iter().map(|word| word.count_ones()).sum();
        let attributes = 0..self.columns.len().checked_div(extent.len())? as u32;
        let mut candidates = Vec::from_iter(attributes.map(|attribute| Candidate {
            attribute,
            object_count: 0,
            positive_count: 0,
        }));
        let mut current = Candidate {
            attribute: 0,
            object_count: self.object_count as u32,
            positive_count: set_size,
        };
        let mut intent = Vec::new();
        let mut best = None;
        let mut best_score = 0.0;
        for _ in 0..=MAX_STEP_COUNT {
            // Closure: move the candidates that the whole extent has to `intent`.
            self.update_counts(&mut candidates, &extent, &positives);
            let common =
                candidates.extract_if(.., |next| next.object_count == current.object_count);
            intent.extend(common.map(|candidate| candidate.attribute));
            candidates.retain(|candidate| candidate.positive_count > 0);

            let intent_size = intent.len().min(MAX_SCORED_INTENT_SIZE) as f64;
            let score = current.compute_f_score(set_size) * intent_size.ln_1p();
            if score > best_score {
                best_score = score;
                intent.sort_unstable();
                best = Some(SeparatingConcept {
                    extent: collect_set_bits(&extent),
                    intent: intent.clone(),
                    precision: f64::from(current.positive_count) / f64::from(current.object_count),
                    recall: f64::from(current.positive_count) / f64::from(set_size),
                });
            }
            let Some(next) = (candidates.iter())
                .min_by(|a, b| b.compute_f_score(set_size).total_cmp(&a.compute_f_score(set_size)))
            else {
                break;
            };
            current = *next;
            for (word, column_word) in extent.iter_mut().zip(self.get_column(current.attribute)) {
                *word &= column_word;
            }
        }
        best
    }

    fn to_bit_vector(&self, objects: impl Iterator<Item = usize>) -> Vec<u64> {
        let mut words = vec![0; self.object_count.div_ceil(64)];
        for object in objects.filter(|&object| object < self.object_count) {
            words[object / 64] |= 1 << (object % 64);
        }
        words
    }

    #[inline]
    fn get_column(&self, attribute: u32) -> &[u64] {
        let word_count = self.object_count.div_ceil(64);
        &self.columns[attribute as usize * word_count..][..word_count]
    }

    /// Recomputes `object_count` and `positive_count` of each of `candidates` within `extent`.
    fn update_counts(&self, candidates: &mut [Candidate], extent: &[u64], positives: &[u64]) {
        // Dispatch enables the population count instruction.
        dispatch!(Level::new(), _simd => for candidate in candidates {
            let mut object_count = 0;
            let mut positive_count = 0;
            let column = self.get_column(candidate.attribute);
            for ((column, extent), positives) in column.iter().zip(extent).zip(positives) {
                object_count += (column & extent).count_ones();
                positive_count += (column & extent & positives).count_ones();
            }
            *candidate = Candidate { object_count, positive_count, ..*candidate };
        });
    }
}

impl Candidate {
    /// Returns the F-score with β = 0.5 against a set of `set_size` objects.
    fn compute_f_score(self, set_size: u32) -> f64 {
        1.25 * f64::from(self.positive_count)
            / (0.25 * f64::from(set_size) + f64::from(self.object_count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_concept_returns_an_exact_concept_and_its_scores() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let object_count = rng.u32(0..150);
            let rows: Vec<Vec<u32>> =
                (0..object_count).map(|_| (0..12).filter(|_| rng.bool()).collect()).collect();
            let objects = Vec::from_iter((0..object_count).filter(|_| rng.u8(..4) == 0));
            let separator = ConceptSeparator::new(&BinaryCsrMatrix::from_rows(rows.clone(), 12));
            let Some(concept) = separator.find_concept(&objects) else {
                assert!(objects.iter().all(|&object| rows[object as usize].is_empty()));
                continue;
            };
            let has_cross =
                |object: &u32, attribute: &u32| rows[*object as usize].contains(attribute);
            let extent =
                (0..object_count).filter(|g| concept.intent.iter().all(|m| has_cross(g, m)));
            let intent = (0..12).filter(|m| concept.extent.iter().all(|g| has_cross(g, m)));
            assert_eq!(concept.extent, Vec::from_iter(extent));
            assert_eq!(concept.intent, Vec::from_iter(intent));
            let hit_count = objects.iter().filter(|g| concept.extent.contains(g)).count() as f64;
            assert_eq!(concept.precision, hit_count / concept.extent.len() as f64);
            assert_eq!(concept.recall, hit_count / objects.len() as f64);
        }
    }

    #[test]
    fn find_concept_recovers_a_planted_intent() {
        let mut rng = fastrand::Rng::with_seed(2);
        let rows = (0..200).map(|object| {
            Vec::from_iter((0..40).filter(|&m| (object < 50 && m < 5) || rng.u8(..4) == 0))
        });
        let separator = ConceptSeparator::new(&BinaryCsrMatrix::from_rows(rows, 40));
        let concept = separator.find_concept(&Vec::from_iter(0..50)).unwrap();
        assert_eq!((concept.intent, concept.recall), (vec![0, 1, 2, 3, 4], 1.0));
    }
}
