//! Labelled sparse matrices, weighting schemes and count models.
//!
//! - `Matrix` is a sparse matrix with [`Labels`], and converts to and from sprs and ndarray.
//! - `Model` holds co-occurrence counts, which a `Weighting` converts to weights and prunes.
//! - `OccurrenceIndex` holds the text that a model was counted from, in a separate file.
//!
//! Without the default feature `model`, the crate has only [`BinaryCsrMatrix`], a sparse binary
//! matrix.

#[cfg(feature = "model")]
mod accumulator;
mod binary_csr;
#[cfg(feature = "model")]
mod csr;
#[cfg(feature = "model")]
mod exchange;
#[cfg(feature = "model")]
mod marginals;
#[cfg(feature = "model")]
mod matrix;
#[cfg(feature = "model")]
mod model;
#[cfg(feature = "model")]
mod occurrences;
#[cfg(feature = "model")]
mod ranking;
#[cfg(feature = "model")]
mod weighting;

pub use binary_csr::BinaryCsrMatrix;
pub use polysem_io::{Error, Labels, Progress, Result};
#[cfg(feature = "model")]
pub use {
    csr::CsrMatrix,
    marginals::Marginals,
    matrix::Matrix,
    model::{
        Boundary, Contexts, CooccurrenceOptions, CountProvenance, Decay, Mode, Origin,
        PhraseSummary, Tokens, Window, WordUnit,
    },
    model::{Model, ModelParts, TopPpmiIndex, WeightedContext, WordFrequency, WordProfile},
    ndarray,
    occurrences::{Occurrence, OccurrenceIndex, SourceText, TokenStream},
    polysem_io::{Array, Destination, Input, MemoryBudget, Output, Source, store, table},
    ranking::ScoredWord,
    sprs,
    weighting::{RowWeighter, Weight, Weighting},
};

/// Items that are public only for other polysem crates.
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod internal {
    pub use crate::accumulator::SparseAccumulator;
    pub use crate::csr::{CsrValue, RowBuffer, RowwiseBuilder};
    pub use crate::model::{FormEntry, FormTable};
    pub use crate::occurrences::{SourceTextWriter, TextBlock};
    pub use crate::ranking::{retain_top_k, select_top_k, select_top_k_where};
}
