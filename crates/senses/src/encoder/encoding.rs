//! The output of an occurrence encoder.

use ndarray::Array2;
use polysem_corpus::internal::is_english_function_word;
use polysem_corpus::{Tokenizer, Tokens};
use polysem_io::internal::Interner;
use polysem_io::{Error, Labels, Result};

use crate::TextOccurrence;

/// A row of weighted features, a dense vector, or both, for each of some occurrences.
#[derive(Clone, Debug, Default)]
pub struct Encoding {
    pub(crate) feature_labels: Labels,
    /// The `(feature, weight)` pairs of each occurrence, sorted by feature. Empty without features.
    pub(crate) features: Vec<Vec<(u32, f32)>>,
    /// A row for each occurrence. It has zero columns if the encoding has no vectors.
    pub(crate) vectors: Array2<f32>,
}

impl Encoding {
    /// Returns an encoding with a row of `(label, weight)` pairs for each occurrence. The weights
    /// of a repeated label are summed.
    pub fn from_features<R, L>(rows: impl IntoIterator<Item = R>) -> Self
    where
        R: IntoIterator<Item = (L, f32)>,
        L: AsRef<str>,
    {
        let mut labels = Interner::default();
        let mut features = Vec::new();
        for row in rows {
            let row =
                row.into_iter().map(|(label, weight)| (labels.intern(label.as_ref()), weight));
            features.push(sum_duplicates(row.collect()));
        }
        Self { feature_labels: labels.finish(), features, ..Self::default() }
    }

    /// Returns an encoding with a row of `vectors` for each occurrence. Their senses are defined
    /// by the words around the occurrences.
    pub fn from_vectors(vectors: Array2<f32>) -> Self {
        Self::default().with_vectors(vectors)
    }

    /// Returns this encoding with a row of `vectors` for each occurrence.
    pub fn with_vectors(self, vectors: Array2<f32>) -> Self {
        Self { vectors, ..self }
    }

    /// Returns the number of occurrences.
    pub fn row_count(&self) -> usize {
        self.features.len().max(self.vectors.nrows())
    }

    /// Returns the content words around each occurrence, weighted by inverse distance.
    pub(crate) fn from_context_words(occurrences: &[TextOccurrence]) -> Self {
        let tokenizer = Tokenizer::new(Tokens::Words);
        Self::from_features(occurrences.iter().map(|occurrence| {
            let before = tokenizer.tokenize(occurrence.before()).into_iter().rev().zip(1u32..);
            let after = tokenizer.tokenize(occurrence.after()).into_iter().zip(1u32..);
            let words = before.chain(after).filter(|(word, _)| !is_english_function_word(word));
            words.map(|(word, distance)| (word, (distance as f32).recip()))
        }))
    }

    /// Returns the labelled features of one occurrence.
    pub(crate) fn iter_features(&self, row: usize) -> impl Iterator<Item = (&str, f32)> {
        let features = self.features.get(row).into_iter().flatten();
        features.map(|&(feature, weight)| (&self.feature_labels[feature], weight))
    }

    /// Checks that there are `row_count` rows, and that all values are finite.
    pub(crate) fn validate(&self, row_count: usize) -> Result<()> {
        let has_vectors = self.vectors.ncols() > 0;
        if has_vectors && self.vectors.nrows() != row_count {
            return Err(Error::dimension_mismatch("vectors", row_count, self.vectors.nrows()));
        }
        if self.features.len() != row_count && !(has_vectors && self.features.is_empty()) {
            return Err(Error::dimension_mismatch("features", row_count, self.features.len()));
        }
        for row in 0..row_count {
            let has_finite_vector =
                !has_vectors || self.vectors.row(row).iter().all(|value| value.is_finite());
            if !has_finite_vector || self.iter_features(row).any(|(_, weight)| !weight.is_finite())
            {
                let message = format!("the encoding of occurrence {row} is not finite");
                return Err(Error::invalid_entry([row], message));
            }
        }
        Ok(())
    }
}

fn sum_duplicates(mut features: Vec<(u32, f32)>) -> Vec<(u32, f32)> {
    features.sort_by_key(|&(feature, _)| feature);
    let runs = features.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| (run[0].0, run.iter().map(|&(_, weight)| weight).sum())).collect()
}
