//! Describing a sense in the model's terms: its contexts, similar words and concepts.

use polysem_linalg::dot;
use polysem_matrix::internal::{SparseAccumulator, select_top_k};

use crate::tagging::ContextWindow;
use crate::vector::{self, Vector, add_scaled, select_top_entries};
use crate::{CountEncoder, Sense, SenseFinder, WordConcept};

/// The maximum number of entries of a sense's vector.
pub const MAX_VECTOR_ENTRIES: usize = 1000;
/// The number of contexts, and of similar words, that describe a sense.
const LABEL_COUNT: usize = 10;
/// The number of tokens on each side of an occurrence that count towards its sense's vector.
const COUNTING_RADIUS: usize = 5;
/// The minimum count of a context in a sense's vector.
const MIN_CONTEXT_COUNT: f64 = 2.0;
/// The number of a sense's top-weighted contexts through which similar words are searched.
const PROBE_CONTEXT_COUNT: usize = 100;
/// The number of candidates for similar words whose exact cosine with the sense is computed.
const CANDIDATE_COUNT: usize = 60;
/// The minimum cosine of a concept with the sense that it is assigned to.
const MIN_CONCEPT_COSINE: f32 = 0.25;
/// A characteristic concept's minimum cosine with its sense, and minimum margin over other senses.
const MIN_CHARACTERISTIC_COSINE: f32 = 0.5;
const MIN_CHARACTERISTIC_MARGIN: f32 = 0.2;

impl SenseFinder {
    /// Returns a sense with only its vector, contexts and similar words.
    pub(super) fn describe_vector(
        &self,
        forms: &[u32],
        vector: Vector,
        context_scores: Vec<(u32, f64)>,
        scratch: &mut SparseAccumulator,
    ) -> Sense {
        let columns = select_top_k(context_scores, LABEL_COUNT).into_iter();
        Sense {
            share: 0.0,
            definition: None,
            is_name: false,
            contexts: columns
                .map(|(column, _)| self.model().contexts()[column].to_owned())
                .collect(),
            similar: self.find_similar_words(forms, &vector, scratch),
            concepts: Vec::new(),
            characteristic_count: 0,
            examples: Vec::new(),
            split: None,
            vector,
            centroid: None,
        }
    }

    /// Like [`describe_vector`](Self::describe_vector), for the PPMI of `rows` of `windows`.
    pub(super) fn describe_windows(
        &self,
        forms: &[u32],
        windows: &[ContextWindow],
        rows: &[u32],
        scratch: &mut SparseAccumulator,
    ) -> Sense {
        let column_sums = &self.model().marginals().column_sums;
        let total = self.space.pair_count;
        let mut token_count = 0.0;
        for word in rows.iter().flat_map(|&row| windows[row as usize].iter_within(COUNTING_RADIUS))
        {
            if (word as usize) < column_sums.len() && !forms.contains(&word) {
                scratch.add(word, 1.0);
                token_count += 1.0;
            }
        }
        let mut entries = Vec::new();
        let mut context_scores = Vec::new();
        scratch.drain(|column, count| {
            if count < MIN_CONTEXT_COUNT || !self.space.weighter.keeps_column(column) {
                return;
            }
            let ppmi = (count / token_count * total / column_sums[column as usize]).ln();
            if ppmi > 0.0 {
                entries.push((column, ppmi));
                context_scores.push((column, ppmi * count.ln()));
            }
        });
        let vector = vector::from_entries(column_sums.len(), entries);
        self.describe_vector(
            forms,
            select_top_entries(&vector, MAX_VECTOR_ENTRIES),
            context_scores,
            scratch,
        )
    }

    /// Returns the words nearest to `vector`, among those that have its top-weighted contexts.
    fn find_similar_words(
        &self,
        forms: &[u32],
        vector: &Vector,
        scratch: &mut SparseAccumulator,
    ) -> Vec<String> {
        let space = &self.space;
        let mut overlaps = vec![0.0f32; space.model.words().len()];
        for (column, weight) in select_top_entries(vector, PROBE_CONTEXT_COUNT).iter() {
            for &word in space.top_ppmi.by_column.row(column as u32) {
                overlaps[word as usize] += *weight as f32;
            }
        }
        for &form in forms {
            overlaps[form as usize] = 0.0;
        }
        let candidates =
            select_top_k((0..).zip(overlaps.into_iter().map(f64::from)), CANDIDATE_COUNT);
        let candidates = candidates.into_iter().filter(|&(_, overlap)| overlap > 0.0);
        add_scaled(scratch, vector, 1.0);
        let best =
            select_top_k(candidates.map(|(word, _)| (word, space.dot(word, scratch))), LABEL_COUNT);
        scratch.drain(|_, _| {});
        best.into_iter().map(|(word, _)| space.model.words()[word].to_owned()).collect()
    }

    /// Gives each of the word's `concepts` to the sense whose centroid is nearest to its intent.
    pub(super) fn assign_concepts(
        &self,
        counts: &CountEncoder,
        word: u32,
        concepts: &[WordConcept],
        senses: &mut [Sense],
    ) {
        let ppmi = &self.space.top_ppmi.vectors;
        for concept in concepts {
            let columns = concept.intent.iter().filter(|&&column| column != word);
            let vector = counts
                .word_vectors
                .compute_unit_sum(columns.map(|&column| (column, ppmi.get(word, column))));
            let cosines = senses.iter().map(|sense| f64::from(compute_cosine(sense, &vector)));
            let ranking = select_top_k((0..).zip(cosines), 2);
            let Some(&(best, cosine)) = ranking.first() else { return };
            let margin = cosine - ranking.get(1).map_or(0.0, |&(_, second_cosine)| second_cosine);
            let sense = &mut senses[best as usize];
            if cosine >= MIN_CHARACTERISTIC_COSINE.into()
                && margin >= MIN_CHARACTERISTIC_MARGIN.into()
            {
                sense.concepts.insert(sense.characteristic_count, concept.clone());
                sense.characteristic_count += 1;
            } else if cosine >= MIN_CONCEPT_COSINE.into() {
                sense.concepts.push(concept.clone());
            }
        }
        // A sense without concepts gets the attribute concept of its nearest attribute, so that
        // it has a part of the word's vector.
        let attributes =
            self.space.top_ppmi.by_word.row(word).iter().filter(|&&column| column != word);
        for sense in senses.iter_mut().filter(|sense| sense.concepts.is_empty()) {
            let scored = attributes.clone().map(|&column| {
                (
                    column,
                    compute_cosine(sense, &counts.word_vectors.compute_unit_sum([(column, 1.0)]))
                        .into(),
                )
            });
            for (column, _) in select_top_k(scored, 1) {
                sense.concepts.push(self.space.build_attribute_concept(word, column, concepts));
            }
        }
    }
}

fn compute_cosine(sense: &Sense, unit_vector: &[f32]) -> f32 {
    sense.centroid.as_ref().map_or(0.0, |centroid| dot(centroid, unit_vector))
}
