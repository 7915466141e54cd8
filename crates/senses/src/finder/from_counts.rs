//! Senses from counts alone: clusters of the word's formal concepts.

use polysem_linalg::compute_average_linkage;
use polysem_matrix::internal::{SparseAccumulator, select_top_k};

use super::describe::MAX_VECTOR_ENTRIES;
use super::profile::{compute_profiles, restrict_profiles};
use crate::induction::{Dendrogram, PART_LABEL_COUNT, compute_gram_matrix};
use crate::inventory::Evidence;
use crate::tagging::TaggingRule;
use crate::vector::{Vector, add_scaled, select_top_entries, take_normalized_sum};
use crate::{Inventory, Sense, SenseFinder, SenseOptions, SenseSplit, SenseTagger, WordConcept};

/// The similarity down to which concepts are merged at a detail of 1.
const THRESHOLD: f64 = 0.18;
/// The minimum proportion of the concepts' gain that a sense has.
const MIN_GAIN_PROPORTION: f64 = 0.05;

/// A word's concepts, their profiles, and the hierarchy over them.
pub struct ConceptClustering {
    pub concepts: Vec<WordConcept>,
    pub profiles: Vec<Vector>,
    pub dendrogram: Dendrogram,
}

impl ConceptClustering {
    /// Returns the indices of each sense's concepts.
    pub fn select_groups(&self, options: &SenseOptions) -> Vec<Vec<usize>> {
        let nodes = self.dendrogram.select_nodes(options).into_iter();
        nodes.map(|node| self.dendrogram.collect_leaves(node)).collect()
    }

    pub fn build_rule(&self, options: &SenseOptions) -> TaggingRule {
        let groups = self.select_groups(options);
        TaggingRule::from_vectors(&sum_profiles(&self.concepts, &self.profiles, &groups))
    }
}

/// Returns the gain-weighted sum of the profiles in each of `groups`, truncated and normalized.
fn sum_profiles(
    concepts: &[WordConcept],
    profiles: &[Vector],
    groups: &[Vec<usize>],
) -> Vec<Vector> {
    let mut sum = SparseAccumulator::new(profiles.first().map_or(0, Vector::dim));
    let mut vectors = Vec::new();
    for group in groups {
        for &index in group {
            add_scaled(&mut sum, &profiles[index], concepts[index].gain);
        }
        vectors.push(select_top_entries(&take_normalized_sum(&mut sum), MAX_VECTOR_ENTRIES));
    }
    vectors
}

impl SenseFinder {
    pub(super) fn cluster_concepts(
        &self,
        word: u32,
        concepts: Vec<WordConcept>,
    ) -> ConceptClustering {
        let profiles = compute_profiles(&self.space, word, &concepts);
        let gains = Vec::from_iter(concepts.iter().map(|concept| concept.gain));
        let cosines = compute_gram_matrix(
            restrict_profiles(&self.space.compute_ppmi(word), &profiles).view(),
        );
        let merges = compute_average_linkage(cosines, &gains, &mut ());
        let min_gain = MIN_GAIN_PROPORTION * gains.iter().sum::<f64>();
        let dendrogram = Dendrogram::new(&gains, merges, min_gain, THRESHOLD);
        ConceptClustering { concepts, profiles, dendrogram }
    }

    pub(super) fn describe_concepts(
        &self,
        forms: &[u32],
        clustering: ConceptClustering,
        options: &SenseOptions,
    ) -> Inventory {
        let groups = clustering.select_groups(options);
        let ConceptClustering { concepts, profiles, dendrogram } = clustering;
        let mut inventory = self.describe_groups(forms, &concepts, &profiles, &groups);
        inventory.nodes = dendrogram.select_nodes(options);
        for (sense, &node) in inventory.senses.iter_mut().zip(&inventory.nodes) {
            sense.split = dendrogram.find_split(node).map(|(detail, nodes)| SenseSplit {
                detail,
                parts: nodes
                    .map(|node| self.label_concept_node(forms[0], &concepts, &dendrogram, node)),
            });
        }
        Inventory { evidence: Evidence::Concepts(concepts, dendrogram), ..inventory }
    }

    /// Returns an inventory with a sense for each of `groups` of `concepts`.
    pub(super) fn describe_groups(
        &self,
        forms: &[u32],
        concepts: &[WordConcept],
        profiles: &[Vector],
        groups: &[Vec<usize>],
    ) -> Inventory {
        let vectors = sum_profiles(concepts, profiles, groups);
        let tagger = SenseTagger::new(forms.to_vec(), TaggingRule::from_vectors(&vectors));
        let total_gain: f64 = groups.iter().flatten().map(|&index| concepts[index].gain).sum();
        let word_ppmi = self.space.top_ppmi.vectors.row(forms[0]);
        let mut scratch = SparseAccumulator::new(self.model().contexts().len());
        let mut senses = Vec::new();
        for (group, vector) in groups.iter().zip(vectors) {
            let context_scores = (word_ppmi.iter())
                .filter_map(|&(column, ppmi)| Some((column, ppmi * vector.get(column as usize)?)));
            let context_scores = context_scores.collect();
            let concepts = Vec::from_iter(group.iter().map(|&index| concepts[index].clone()));
            senses.push(Sense {
                share: concepts.iter().map(|concept| concept.gain).sum::<f64>() / total_gain,
                characteristic_count: concepts.len(),
                concepts,
                ..self.describe_vector(forms, vector, context_scores, &mut scratch)
            });
        }
        Inventory::new(senses, tagger)
    }

    /// Returns the highest-PPMI contexts of the first concept under `node`.
    pub(crate) fn label_concept_node(
        &self,
        word: u32,
        concepts: &[WordConcept],
        dendrogram: &Dendrogram,
        node: usize,
    ) -> Vec<String> {
        let intent = concepts[dendrogram.collect_leaves(node)[0]].intent.iter().copied();
        let columns = self.select_top_contexts(word, intent, PART_LABEL_COUNT);
        self.model().contexts().pick(&columns).into_iter().map(str::to_owned).collect()
    }

    /// Returns up to `limit` of `columns`: those in which the PPMI of `word` is highest.
    pub(crate) fn select_top_contexts(
        &self,
        word: u32,
        columns: impl Iterator<Item = u32>,
        limit: usize,
    ) -> Vec<u32> {
        let scored = columns.map(|column| (column, self.space.top_ppmi.vectors.get(word, column)));
        select_top_k(scored, limit).into_iter().map(|(column, _)| column).collect()
    }
}
