//! Covering a word's contexts with formal concepts.

use polysem_concepts::{CoverStep, DescentOptions, LatticeDescent};
use polysem_matrix::Model;

use crate::Space;
use crate::space::intersect_rows;

/// A formal concept of a model's default context whose extent contains a given word.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct WordConcept {
    /// The word indices in ascending order, including the given word.
    pub extent: Vec<u32>,
    /// The indices of the contexts common to the extent, in ascending order.
    pub intent: Vec<u32>,
    /// The word's total PPMI over the contexts of the intent that no earlier concept covers.
    pub gain: f64,
}

impl From<CoverStep<'_>> for WordConcept {
    fn from(CoverStep { concept, gain, .. }: CoverStep) -> Self {
        Self { extent: concept.extent.to_vec(), intent: concept.intent.to_vec(), gain }
    }
}

impl WordConcept {
    /// Returns the labels of the extent and of the intent.
    pub fn to_labels<'a>(&self, model: &'a Model) -> [Vec<&'a str>; 2] {
        [model.words().pick(&self.extent), model.contexts().pick(&self.intent)]
    }
}

impl Space {
    /// Returns a greedy cover of the PPMI of `word` by formal concepts, best first, from
    /// [`LatticeDescent::cover_object`]. A rare word may have none.
    pub fn find_concepts(&self, word: u32) -> Vec<WordConcept> {
        let top_ppmi = &self.top_ppmi;
        let get_ppmi = |column| top_ppmi.vectors.get(word, column) as f32;
        // Only a `word` out of range or a corrupt index is an error, and neither has concepts.
        let cover = LatticeDescent::from_matrices(&top_ppmi.by_word, &top_ppmi.by_column)
            .and_then(|descent| descent.cover_object(word, get_ppmi, &DescentOptions::default()))
            .unwrap_or_default();
        cover.iter().map(WordConcept::from).collect()
    }

    /// Returns the attribute concept of `column`, an attribute of `word`: the largest concept whose
    /// intent contains it. Its gain excludes the contexts that `selected` covers.
    pub(crate) fn build_attribute_concept(
        &self,
        word: u32,
        column: u32,
        selected: &[WordConcept],
    ) -> WordConcept {
        let extent = self.top_ppmi.by_column.row(column).to_vec();
        let intent = intersect_rows(&self.top_ppmi.by_word, &extent);
        let mut gain = 0.0;
        for &context in &intent {
            if selected.iter().all(|concept| concept.intent.binary_search(&context).is_err()) {
                gain += self.top_ppmi.vectors.get(word, context);
            }
        }
        WordConcept { extent, intent, gain }
    }
}
