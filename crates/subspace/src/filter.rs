//! The frequency filter on the vectors that span a word's subspace.

use polysem_io::{Error, Result};
use polysem_matrix::Model;
use polysem_senses::internal::vector;
use polysem_senses::{Space, Vector};
use serde::{Deserialize, Serialize};

/// The default `min_context_count` is the model's total count over `COOCCURRENCES_PER_COUNT`.
const COOCCURRENCES_PER_COUNT: f64 = 28e6;

/// Removes a word's rare contexts from the vectors of its concepts, and then the vectors that have
/// too few contexts left.
///
/// More of a frequent word's vectors pass, so its subspace has more dimensions. The two directions
/// of the trace and angle measures differ only by the ratio of the dimensions, so on a corpus this
/// stage is the main source of the subspaces' asymmetry.
///
/// ```
/// use polysem_concepts::ConceptRef;
/// use polysem_matrix::{Matrix, Model};
/// use polysem_subspace::{ContextFilter, Space, Subspace};
///
/// let model = Model::from_matrix(Matrix::from_labelled([
///     ("bass", "river", 9.0), ("bass", "fin", 7.0), ("bass", "band", 2.0), ("bass", "amp", 6.0),
///     ("stone", "grey", 50.0),
/// ])?)?;
/// let space = Space::new(&model)?;
/// let concepts = [&[0, 1], &[2, 3]].map(|intent| ConceptRef { extent: &[0], intent });
/// let vectors = space.restrict_to_concepts(0, concepts)?;
/// assert_eq!(Subspace::span(&vectors)?.dimension(), 2);
///
/// let filter = ContextFilter { min_context_count: 5, ..ContextFilter::default() };
/// assert_eq!(Subspace::span(&filter.apply(&space, 0, &vectors)?)?.dimension(), 1);
/// # Ok::<(), polysem_subspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ContextFilter {
    /// The minimum co-occurrence count of a context with the word. 0 and 1 keep all contexts.
    pub min_context_count: u32,
    /// The minimum number of contexts that a filtered vector must retain. The default is 2.
    pub min_nonzeros: usize,
}

impl Default for ContextFilter {
    fn default() -> Self {
        Self { min_context_count: 0, min_nonzeros: 2 }
    }
}

impl ContextFilter {
    /// Returns the filter that a `Comparer` uses by default. Its `min_context_count` is 1 for
    /// every 28 million co-occurrences in `model`, and 0 for a model of weights.
    pub fn for_model(model: &Model) -> Self {
        let total_count = if model.has_counts() { model.marginals().total() } else { 0.0 };
        let min_context_count = (total_count / COOCCURRENCES_PER_COUNT).round() as u32;
        Self { min_context_count, ..Self::default() }
    }

    /// Checks that the filter can be applied to `model`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if `min_context_count` is over 1 and the model has no
    /// counts.
    pub fn validate(&self, model: &Model) -> Result<()> {
        if self.min_context_count <= 1 || model.has_counts() {
            return Ok(());
        }
        let expected = "at most 1 for a model of weights, which has no counts";
        Err(Error::invalid_parameter("min_context_count", self.min_context_count, expected))
    }

    /// Filters `vectors`, which belong to `word` and have a coordinate for each context of `space`.
    ///
    /// # Errors
    ///
    /// Fails as [`validate`](Self::validate) does, if `word` is out of range, or if a vector has
    /// another dimension.
    pub fn apply(&self, space: &Space, word: u32, vectors: &[Vector]) -> Result<Vec<Vector>> {
        self.validate(space.model())?;
        space.check_word(word)?;
        let counts = space.model().counts()?.csr();
        let context_count = counts.shape()[1];
        let mut filtered = Vec::new();
        for vector in vectors {
            if vector.dim() != context_count {
                return Err(Error::dimension_mismatch("vectors", context_count, vector.dim()));
            }
            let entries = vector.iter().map(|(column, &weight)| (column as u32, weight));
            let frequent_entries = entries.filter(|&(column, _)| {
                self.min_context_count <= 1
                    || counts.get(word, column) >= f64::from(self.min_context_count)
            });
            let restricted = vector::from_entries(context_count, frequent_entries);
            if restricted.nnz() >= self.min_nonzeros {
                filtered.push(restricted);
            }
        }
        Ok(filtered)
    }
}
