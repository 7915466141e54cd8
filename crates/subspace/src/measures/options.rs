//! The options of a comparer.

use polysem_senses::SenseOptions;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray, VariantNames};

use crate::lens::LensTerms;

/// The options of a [`Comparer`](crate::Comparer).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareOptions {
    /// The vectors that span a word's subspace.
    pub basis: SubspaceBasis,
    /// The threshold of the [`ContextFilter`](crate::ContextFilter) on the vectors of concepts. By
    /// default it [depends on the size of the model](crate::ContextFilter::for_model).
    pub min_context_count: Option<u32>,
    /// A context that the words are projected onto, or out of, first. A single word in `within`
    /// denotes its own subspace.
    pub context: LensTerms,
    /// A word, whose vector is the state of a sequential projection.
    pub state: Option<String>,
    /// How the senses of [`SubspaceBasis::Senses`] are found.
    pub senses: SenseOptions,
}

impl CompareOptions {
    /// Returns whether the basis is of senses, or a term of the context has the form of a sense.
    pub fn uses_senses(&self) -> bool {
        let mut terms = self.context.within.iter().chain(&self.context.without);
        self.basis == SubspaceBasis::Senses || terms.any(|term| term.contains('#'))
    }
}

/// The vectors that span a word's subspace. Each vector is the word's weighted row,
/// restricted to some contexts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(Display, EnumString, VariantArray, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SubspaceBasis {
    /// The concepts that cover the word's contexts.
    Concepts,
    /// Those concepts and the rest of the row, so that the subspace contains the word's vector.
    #[default]
    Whole,
    /// The word's senses.
    Senses,
}
