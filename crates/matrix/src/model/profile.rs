//! The frequencies of a model's words, and their highest-weighted contexts.

use polysem_io::Result;
use polysem_io::table::serialize_count;
use serde::Serialize;

use super::Model;
use crate::Weighting;
use crate::ranking::select_top_k;

/// A word with its frequency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct WordFrequency<'a> {
    /// The word.
    pub word: &'a str,
    /// The number of occurrences.
    #[serde(serialize_with = "serialize_count")]
    pub frequency: f64,
}

/// A word with its highest-weighted contexts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WordProfile {
    /// The word, in its vocabulary form.
    pub word: String,
    /// The number of occurrences.
    #[serde(serialize_with = "serialize_count")]
    pub frequency: f64,
    /// The word's contexts, in descending order of weight.
    pub contexts: Vec<WeightedContext>,
}

/// One context of a [`WordProfile`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WeightedContext {
    /// The label of the column.
    pub context: String,
    /// The weight under the model's default weighting, which is PPMI unless it was replaced.
    pub ppmi: f64,
    /// The number of occurrences of the word in this context.
    #[serde(serialize_with = "serialize_count")]
    pub count: f64,
}

impl Model {
    /// Returns the `limit` most frequent words, in descending order of frequency.
    pub fn rank_words(&self, limit: usize) -> Vec<WordFrequency<'_>> {
        let ranking = select_top_k((0..).zip(self.frequencies().iter().copied()), limit);
        ranking
            .into_iter()
            .map(|(word, frequency)| WordFrequency { word: &self.words[word], frequency })
            .collect()
    }

    /// Returns the `limit` highest-weighted contexts of each of `words`.
    ///
    /// # Errors
    ///
    /// Fails on an unknown word, or if the model's file is corrupt.
    pub fn profile_words(&self, words: &[&str], limit: usize) -> Result<Vec<WordProfile>> {
        let indices: Vec<u32> =
            words.iter().map(|word| self.lookup_word(word)).collect::<Result<_>>()?;
        let weighter = self.create_weighter(&Weighting { row_top: None, ..self.weighting })?;
        let counts = self.counts()?.csr();
        let mut profiles = Vec::new();
        for word in indices {
            let mut contexts = Vec::new();
            for (column, ppmi) in select_top_k(weighter.weigh_row(word), limit) {
                let context = self.contexts[column].to_owned();
                contexts.push(WeightedContext { context, ppmi, count: counts.get(word, column) });
            }
            let frequency = self.frequencies[word as usize];
            profiles.push(WordProfile { word: self.words[word].to_owned(), frequency, contexts });
        }
        Ok(profiles)
    }
}
