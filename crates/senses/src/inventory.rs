//! The senses of one word.

use std::sync::Arc;

use serde::Serialize;

use crate::finder::TextEvidence;
use crate::induction::Dendrogram;
use crate::{SenseDefinition, SenseSplit, SenseTagger, TextOccurrence, Vector, WordConcept};

/// The senses of one word, with the data to tag its occurrences and to draw them.
#[derive(Clone, Debug, Serialize)]
pub struct Inventory {
    /// The index of the word.
    pub word: u32,
    /// The senses, the largest share first. A rare word may have none.
    pub senses: Vec<Sense>,
    #[serde(skip)]
    pub(crate) tagger: SenseTagger,
    /// The dendrogram node of each sense.
    #[serde(skip)]
    pub(crate) nodes: Vec<usize>,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// The data that was clustered to find the senses.
#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    None,
    Text(Arc<TextEvidence>),
    /// The word's concepts are the leaves of the dendrogram.
    Concepts(Vec<WordConcept>, Dendrogram),
}

/// One sense of a word.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sense {
    /// The sense's proportion of the word's occurrences, or of its concepts' gain if it was found from
    /// counts alone.
    pub share: f64,
    /// The sense's concept in the context of occurrences × features, if it was found in text.
    pub definition: Option<SenseDefinition>,
    /// Whether its occurrences are proper names, as judged by their capitals.
    pub is_name: bool,
    /// The sense's most characteristic contexts, best first.
    pub contexts: Vec<String>,
    /// The words that are most like it, best first.
    pub similar: Vec<String>,
    /// The sense's concepts in the context of words × contexts, the characteristic ones first.
    pub concepts: Vec<WordConcept>,
    /// The number of [`concepts`](Self::concepts) that describe this sense and no other.
    pub characteristic_count: usize,
    /// Typical occurrences, if it was found in text.
    pub examples: Vec<SenseExample>,
    /// How the sense splits at a higher `detail`, or `None` if it does not split.
    pub split: Option<SenseSplit>,
    /// The unit vector of its largest context weights.
    #[serde(serialize_with = "crate::vector::serialize")]
    pub vector: Vector,
    /// The unit mean of its occurrences' count vectors, if it was found in text.
    #[serde(skip)]
    pub(crate) centroid: Option<Vec<f32>>,
}

/// An occurrence in the corpus.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SenseExample {
    /// The verbatim text. A model of format version 1 has only tokens, with `…` for each word
    /// outside the vocabulary.
    pub occurrence: TextOccurrence,
    /// The example's source and line, if the text is verbatim.
    pub citation: Option<Citation>,
}

/// A location in the corpus. It displays as `source:line`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Citation {
    /// The name of the file, as it was given for counting.
    pub source: String,
    /// The line number, from 1.
    pub line: u64,
}

impl std::fmt::Display for Citation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.source, self.line)
    }
}

impl Inventory {
    pub(crate) fn new(senses: Vec<Sense>, tagger: SenseTagger) -> Self {
        Self { word: tagger.word(), senses, tagger, nodes: Vec::new(), evidence: Evidence::None }
    }

    /// Returns the part of the inventory that tagging needs.
    pub fn tagger(&self) -> &SenseTagger {
        &self.tagger
    }

    /// Returns the pairs of this word's senses and `other`'s that are similar, by index, each with
    /// the cosine of their vectors. The closest come first.
    ///
    /// # Panics
    ///
    /// Panics if the two inventories come from models with different numbers of contexts.
    pub fn find_similar_senses(&self, other: &Self) -> Vec<([usize; 2], f64)> {
        /// The minimum cosine of a pair. Senses of unrelated words are usually below it.
        const MIN_COSINE: f64 = 0.1;
        let mut similar_pairs = Vec::new();
        for (index, sense) in self.senses.iter().enumerate() {
            for (other_index, other_sense) in other.senses.iter().enumerate() {
                let cosine = sense.vector.dot(&other_sense.vector);
                if cosine >= MIN_COSINE {
                    similar_pairs.push(([index, other_index], cosine));
                }
            }
        }
        similar_pairs.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        similar_pairs
    }

    /// Returns whether the senses were found from occurrences in text, and not from counts alone.
    pub fn is_from_text(&self) -> bool {
        matches!(self.evidence, Evidence::Text(_))
    }
}
