//! Senses as dense vectors.

use polysem_corpus::internal::{DIMENSIONS, WordVectors};
use polysem_geometry::WordSpace;
use polysem_io::{Progress, Result};

use crate::{Inventory, Sense, SenseFinder, Space};

/// Computes dense unit vectors for senses, in the SVD space of the model's words.
#[derive(Clone, Debug)]
pub struct SenseVectors {
    space: Space,
    word_vectors: WordVectors,
}

impl SenseVectors {
    /// Reuses the word vectors of `finder`, or computes the SVD if it has none.
    ///
    /// # Errors
    ///
    /// Fails if `progress` is cancelled.
    pub fn new(finder: &SenseFinder, progress: &Progress) -> Result<Self> {
        let word_vectors = match &finder.counts {
            Some(counts) => counts.word_vectors.clone(),
            None => WordVectors::new(&finder.space.model, progress)?,
        };
        Ok(Self { space: finder.space.clone(), word_vectors })
    }

    /// Returns each sense's name, such as `bank#1`, and its vector: the centroid of its occurrences
    /// if it was found in text, and otherwise that of the other words of its concepts.
    ///
    /// # Panics
    ///
    /// Panics if `inventory` has an index that is out of range for the model.
    pub fn compute_vectors(&self, inventory: &Inventory) -> Vec<(String, Vec<f32>)> {
        // The word2vec format ends a name at a space.
        let label = self.space.model.words()[inventory.word].replace(char::is_whitespace, "_");
        let mut vectors = Vec::with_capacity(inventory.senses.len());
        for (number, sense) in (1..).zip(&inventory.senses) {
            let vector = match &sense.centroid {
                Some(centroid) => centroid.clone(),
                None => self.compute_extent_centroid(inventory.word, sense),
            };
            vectors.push((format!("{label}#{number}"), vector));
        }
        vectors
    }

    fn compute_extent_centroid(&self, word: u32, sense: &Sense) -> Vec<f32> {
        let weighted_words = sense.concepts.iter().flat_map(|concept| {
            let others = concept.extent.iter().filter(|&&other| other != word);
            others.map(|&other| (other, concept.gain / concept.extent.len() as f64))
        });
        self.word_vectors.compute_unit_sum(weighted_words).to_vec()
    }

    /// Returns the named `vectors` as a word space, which can be saved in any of its formats.
    ///
    /// # Errors
    ///
    /// Fails if a vector is not finite, or has another length than those of
    /// [`compute_vectors`](Self::compute_vectors).
    pub fn build_word_space(vectors: &[(String, Vec<f32>)]) -> Result<WordSpace> {
        let values = vectors.iter().flat_map(|(_, vector)| vector).copied().collect();
        WordSpace::from_row_major(
            vectors.iter().map(|(name, _)| name).collect(),
            DIMENSIONS,
            values,
        )
    }
}
