//! The steps from concepts that the caller has mined to a word's concepts and vectors.

use std::cell::OnceCell;

use foldhash::HashMap;
use polysem_concepts::ConceptRef;
use polysem_io::{Error, Result};

use crate::cover::WordConcept;
use crate::space::Space;
use crate::vector::{self, Vector};

impl Space {
    /// Returns one vector for each of `concepts` whose extent has `word`: the word's weighted row,
    /// restricted to the concept's intent. Zero vectors are left out.
    ///
    /// The concepts must index the model's words and contexts, as those of `Context::from_model`
    /// do, or those of `Context::from_matrix` for a result of `Model::weigh`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if `word` is out of range, and [`Error::InvalidEntry`]
    /// for a concept that fails [`check_concept`](Self::check_concept).
    pub fn restrict_to_concepts<'a>(
        &self,
        word: u32,
        concepts: impl IntoIterator<Item = ConceptRef<'a>>,
    ) -> Result<Vec<Vector>> {
        let restrictions = self.compute_restrictions(word, &mut concepts.into_iter())?;
        Ok(restrictions.into_iter().map(|(_, vector)| vector).collect())
    }

    /// Returns those of `concepts` whose extent has `word` and in whose intent the word has a
    /// weight, in descending order of gain. This replaces
    /// [`find_concepts`](Self::find_concepts).
    ///
    /// A concept's gain is the word's weight in its intent. Concepts that share a context divide
    /// its weight equally, so the gains do not depend on the order of `concepts`.
    ///
    /// # Errors
    ///
    /// Fails as [`restrict_to_concepts`](Self::restrict_to_concepts) does.
    pub fn select_concepts<'a>(
        &self,
        word: u32,
        concepts: impl IntoIterator<Item = ConceptRef<'a>>,
    ) -> Result<Vec<WordConcept>> {
        Ok(rank_by_gain(self.compute_restrictions(word, &mut concepts.into_iter())?))
    }

    /// Checks that the extent and the intent of `concept` are strictly ascending indices of the
    /// model's words and contexts.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] with `concept_index` if they are not.
    pub fn check_concept(&self, concept_index: usize, concept: ConceptRef) -> Result<()> {
        let sides = [
            ("extent", concept.extent, self.model.words().len()),
            ("intent", concept.intent, self.model.contexts().len()),
        ];
        for (name, indices, bound) in sides {
            let is_in_range = indices.last().is_none_or(|&last| (last as usize) < bound);
            if !is_in_range || !indices.is_sorted_by(|a, b| a < b) {
                let message = format!(
                    "the {name} of concept {concept_index} must have ascending indices below {bound}"
                );
                return Err(Error::invalid_entry([concept_index], message));
            }
        }
        Ok(())
    }

    /// Pairs each of `concepts` whose extent has `word` with the word's weights in its intent.
    fn compute_restrictions<'a>(
        &self,
        word: u32,
        concepts: &mut dyn Iterator<Item = ConceptRef<'a>>,
    ) -> Result<Vec<(ConceptRef<'a>, Vector)>> {
        self.check_word(word)?;
        // Only an intent from another formal context can be outside the stored vector.
        let whole_row = OnceCell::new();
        let mut restrictions = Vec::new();
        for (concept_index, concept) in concepts.enumerate() {
            if !concept.extent.contains(&word) {
                continue;
            }
            self.check_concept(concept_index, concept)?;
            let mut entries = Vec::with_capacity(concept.intent.len());
            for &column in concept.intent {
                let stored_weight = self.top_ppmi.vectors.get(word, column);
                if stored_weight != 0.0 {
                    entries.push((column, stored_weight));
                } else if let Some(&weight) =
                    whole_row.get_or_init(|| self.compute_ppmi(word)).get(column as usize)
                {
                    entries.push((column, weight));
                }
            }
            if !entries.is_empty() {
                let vector = vector::from_entries(self.model.contexts().len(), entries);
                restrictions.push((concept, vector));
            }
        }
        Ok(restrictions)
    }
}

fn rank_by_gain(restrictions: Vec<(ConceptRef, Vector)>) -> Vec<WordConcept> {
    let mut concept_counts: HashMap<usize, f64> = HashMap::default();
    for &column in restrictions.iter().flat_map(|(_, vector)| vector.indices()) {
        *concept_counts.entry(column).or_default() += 1.0;
    }
    let mut concepts = Vec::with_capacity(restrictions.len());
    for (concept, vector) in restrictions {
        concepts.push(WordConcept {
            extent: concept.extent.to_vec(),
            intent: concept.intent.to_vec(),
            gain: vector.iter().map(|(column, weight)| weight / concept_counts[&column]).sum(),
        });
    }
    concepts.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    concepts
}

impl<'a> From<&'a WordConcept> for ConceptRef<'a> {
    fn from(concept: &'a WordConcept) -> Self {
        Self { extent: &concept.extent, intent: &concept.intent }
    }
}
