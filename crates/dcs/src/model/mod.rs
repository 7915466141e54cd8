//! A trained model: two vectors for each word, and two matrices for each field.

mod compose;
mod lexicon;
mod rank;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Array, Destination, Progress, Result, Source};
use serde::{Deserialize, Serialize};

use crate::{TrainOptions, Tree};
pub use compose::TreeSimilarity;
pub(crate) use lexicon::Lexicon;
pub use lexicon::WordUsage;
pub use rank::{Question, ScoredTree};

/// The vectors and matrices of vector DCS, which [`train`](crate::train) learns.
///
/// Clones share their data, and threads can share a model.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) history: TrainingHistory,
    pub(crate) lexicon: Lexicon,
    pub(crate) queries: Array<f32>,
    pub(crate) answers: Array<f32>,
    /// For each field, its matrix and then its inverse, in row-major order.
    pub(crate) matrices: Array<f32>,
    /// The AdaGrad accumulator of each query vector, answer vector and matrix.
    pub(crate) accumulators: Array<f32>,
    /// The most frequent edges, each as `[parent, child, parent_field, child_field]`.
    pub(crate) phrases: Array<u32>,
    /// Sorted `[a, b, count]` records of two words that fill the same field of one word.
    pub(crate) coordinations: Array<u32>,
    pub(crate) mean_query: Arc<OnceLock<Vec<f32>>>,
}

/// The corpus, the options and the progress of a model's training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrainingHistory {
    /// The file names of the corpus.
    pub files: Vec<String>,
    /// The number of tokens, including function words and punctuation.
    pub tokens: u64,
    /// The number of trees that have an edge.
    pub trees: u64,
    /// A checksum of the trees.
    pub checksum: u32,
    /// The training options.
    pub options: TrainOptions,
    /// The total number of training steps.
    pub steps: u64,
    /// The number of completed steps. In a checkpoint it is less than `steps`.
    pub steps_done: u64,
    /// The number of paths trained on.
    pub paths: u64,
}

/// The end of a path that a vector represents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// A query vector is a row, and is multiplied by each matrix.
    Query,
    /// An answer vector is a column, so as a row it is multiplied by each transpose.
    Answer,
}

/// Returns the index in [`Model::matrices`] of the matrix of `field`.
pub(crate) fn projection_index(field: u32) -> u32 {
    2 * field
}

/// Returns the index in [`Model::matrices`] of the inverse matrix of `field`.
pub(crate) fn inverse_index(field: u32) -> u32 {
    2 * field + 1
}

impl Model {
    /// The kind in the header of a stored model.
    pub const KIND: &str = "dcs model";

    /// Opens a stored model by memory mapping.
    ///
    /// # Errors
    ///
    /// Fails if the file is unreadable, of another kind, or corrupt.
    pub fn open(source: impl Into<Source>) -> Result<Self> {
        Self::from_stored(&StoreReader::new(source.into().open()?)?)
    }

    /// Reads the model from an opened file.
    ///
    /// # Errors
    ///
    /// Fails if the file is of another kind, or is corrupt.
    pub fn from_stored(reader: &StoreReader) -> Result<Self> {
        let model = Self {
            history: reader.read_settings(Self::KIND)?,
            lexicon: reader.read("lexicon")?,
            queries: reader.read("queries")?,
            answers: reader.read("answers")?,
            matrices: reader.read("matrices")?,
            accumulators: reader.read("past_slopes")?,
            phrases: reader.read("phrases")?,
            coordinations: reader.read("rivals")?,
            mean_query: Arc::default(),
        };
        let TrainingHistory { options, steps, steps_done, .. } = &model.history;
        reader.ensure_valid(options.validate().is_ok() && steps_done <= steps, "settings")?;

        let word_count = model.lexicon.len();
        let field_count = model.fields().len();
        let dimension = model.dimension();
        let matrix_count = if options.matrices { 2 * field_count } else { 0 };
        reader.ensure_valid(model.queries.len() == word_count * dimension, "queries")?;
        reader.ensure_valid(model.answers.len() == word_count * dimension, "answers")?;
        reader.ensure_valid(
            model.matrices.len() == matrix_count * dimension * dimension,
            "matrices",
        )?;
        let bounds = [word_count, word_count, field_count, field_count].into_iter().cycle();
        let is_in_range =
            model.phrases.iter().zip(bounds).all(|(&id, bound)| (id as usize) < bound);
        reader.ensure_valid(is_in_range, "phrases")?;
        Ok(model)
    }

    /// Writes the model to `destination`.
    ///
    /// # Errors
    ///
    /// Fails if `destination` cannot be written, or if it is cancelled.
    pub fn save(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        let mut writer = StoreWriter::default();
        writer.insert("lexicon", &self.lexicon);
        writer.insert("queries", &self.queries);
        writer.insert("answers", &self.answers);
        writer.insert("matrices", &self.matrices);
        writer.insert("past_slopes", &self.accumulators);
        writer.insert("phrases", &self.phrases);
        writer.insert("rivals", &self.coordinations);
        writer.save(Self::KIND, &self.history, &destination.into(), progress)
    }

    /// Returns the training history.
    pub fn history(&self) -> &TrainingHistory {
        &self.history
    }

    /// Returns the dimension of the vectors.
    pub fn dimension(&self) -> usize {
        self.history.options.dimension
    }

    /// Returns the words with their classes, such as `ban/v`, by descending frequency.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.lexicon.entries.iter()
    }

    /// Returns the names of the fields. `OTHER` represents all that were too rare.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.lexicon.fields.iter()
    }

    /// Returns the frequencies of the word of each node, or `None` for an unknown word.
    pub fn lookup_usage(&self, tree: &Tree) -> Vec<Option<WordUsage>> {
        let entries = self.lexicon.find_entries(tree).into_iter();
        entries.map(|entry| Some(self.lexicon.usage(entry?))).collect()
    }

    /// Warns of the parts of `tree` that its vectors ignore: operators, and fields that the model
    /// lacks.
    pub fn warn_of_unsupported(&self, tree: &Tree, progress: &Progress) {
        if let Some(operator) = tree.operators().next() {
            progress.warn(&format!(
                "vectors cannot express {:?}, so the operator is ignored",
                operator.as_str()
            ));
        }
        let fields = tree
            .edges()
            .flat_map(|(_, edge)| [edge.parent_field.as_str(), edge.child_field.as_str()]);
        for field in BTreeSet::from_iter(fields) {
            if !self.lexicon.fields.contains(field) {
                progress.warn(&format!(
                    "the model has no field {field:?}, so the shared field for rare ones (OTHER) \
                     is used"
                ));
            }
        }
    }

    /// Returns the coordination count of two entries, divided by the geometric mean of their
    /// frequencies.
    pub(crate) fn compute_coordination_score(&self, a: u32, b: u32) -> f32 {
        let records: &[[u32; 3]] = self.coordinations.as_chunks().0;
        let key = [a.min(b), a.max(b)];
        let Ok(index) = records.binary_search_by_key(&key, |&[a, b, _]| [a, b]) else { return 0.0 };
        let [sqrt_count_a, sqrt_count_b] =
            [a, b].map(|entry| (self.lexicon.usage(entry).total as f32).sqrt());
        let [.., coordination_count] = records[index];
        coordination_count as f32 / (sqrt_count_a * sqrt_count_b)
    }

    pub(crate) fn query_vector(&self, entry: u32) -> &[f32] {
        &self.queries[entry as usize * self.dimension()..][..self.dimension()]
    }

    pub(crate) fn answer_vector(&self, entry: u32) -> &[f32] {
        &self.answers[entry as usize * self.dimension()..][..self.dimension()]
    }
}
