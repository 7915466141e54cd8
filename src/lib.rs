//! polysem finds the structure inside word co-occurrence: formal concepts, word senses, and
//! similarities that depend on which word comes first.
//!
//! ```
//! use polysem::{Comparer, CountOptions, Measure, Progress, Source};
//!
//! let mut text = String::new();
//! for fish in ["bass", "trout", "perch", "carp"] {
//!     text += &format!("A {fish} swims in the river.\n");
//! }
//! for instrument in ["bass", "guitar", "cello", "banjo"] {
//!     text += &format!("She plays {instrument} with her band.\n");
//! }
//! let model = polysem::count(&[Source::text(text)], &CountOptions::default(), &Progress::default())?;
//!
//! // The subspace of "trout" lies within that of "bass", which also has a musical sense.
//! let scores = Comparer::new(&model)?.compare("trout", "bass", Measure::Trace)?.unwrap();
//! assert_eq!(format!("{:.2} {:.2}", scores.forward, scores.backward), "1.00 0.50");
//! # Ok::<(), polysem::Error>(())
//! ```
//!
//! This crate re-exports several others, each of which can be used alone. They follow the pipeline:
//!
//! | Module | Contents |
//! | --- | --- |
//! | [`io`] | Errors, progress, labels, files and tables |
//! | [`matrix`] | Labelled sparse matrices, weighting schemes and count models |
//! | [`corpus`] | Corpus formats, tokenisation and counting |
//! | [`tensor`] | Subject-verb-object tensors, their unfoldings and decompositions |
//! | [`concepts`] | Formal contexts, the miner, lattices and implications |
//! | [`geometry`] | Word spaces, neighbours, analogies and distances to shapes |
//! | [`senses`] | Word senses, tagging, comparison of corpora and category completion |
//! | [`subspace`] | Subspaces, asymmetric measures and association |
//! | [`tasks`] | Choice, recall and word generation |
//! | [`dcs`] | The meanings of dependency trees, as sets and as vectors |
//! | [`studies`] | Experiments with their baselines, and their reports |
//!
//! A [`Dataset`] opens, summarises and converts a file of any kind. The default feature `cli` adds
//! the command line, all of whose functions are library calls. The feature `transformer` adds the
//! module of that name: a masked language model that encodes occurrences for sense induction.

#[cfg(feature = "cli")]
pub mod cli;
mod dataset;

pub use polysem_concepts as concepts;
pub use polysem_dcs as dcs;
pub use polysem_geometry as geometry;
pub use polysem_studies as studies;
pub use polysem_tasks as tasks;
pub use polysem_tensor as tensor;

/// Re-exports a crate without its `internal` module, which a private module of that name shadows.
macro_rules! export_without_internals {
    ($(#[$doc:meta] $name:ident = $source:ident;)*) => {$(
        #[$doc]
        pub mod $name {
            pub use $source::*;
            #[allow(hidden_glob_reexports)]
            mod internal {}
        }
    )*};
}

export_without_internals! {
    /// Errors, progress, labels, files and tables.
    io = polysem_io;
    /// Labelled sparse matrices, weighting schemes and count models.
    matrix = polysem_matrix;
    /// Corpus formats, tokenisation and co-occurrence counting.
    corpus = polysem_corpus;
    /// Word senses from formal concepts and occurrences.
    senses = polysem_senses;
}

/// A masked language model as an occurrence encoder, with the feature `transformer`.
#[cfg(feature = "transformer")]
pub mod transformer {
    pub use polysem_transformer::*;
}

/// Subspaces, asymmetric measures and association, with the tasks that use a projection.
pub mod subspace {
    pub use polysem_subspace::*;
    pub use polysem_tasks::{Choice, Coiner, Recall};
}

pub use concepts::{Basis, Context, Lattice, Miner};
pub use corpus::{CountOptions, count, count_texts};
pub use dataset::{Dataset, DatasetDetails, DatasetOrigin, DatasetSummary, Format, OutputFormat};
pub use geometry::WordSpace;
pub use io::{Error, Labels, Progress, Result, Source};
pub use matrix::{Matrix, Model, Weight, Weighting, ndarray, sprs};
pub use senses::SenseFinder;
pub use subspace::{Comparer, Measure, Subspace};
pub use tensor::{Mode, Tensor};

/// Returns a small model of English, counted from the lemmas and glosses of WordNet 3.0.
///
/// WordNet is © 2006 Princeton University; `datasets/WORDNET-LICENSE` has its notice.
///
/// ```
/// let model = polysem::bundled_model()?;
/// assert!(polysem::SenseFinder::new(&model)?.senses("bass")?.len() > 1);
/// # Ok::<(), polysem::Error>(())
/// ```
///
/// # Errors
///
/// Fails only if the executable is corrupt.
pub fn bundled_model() -> Result<Model> {
    const MODEL_BYTES: &[u8] = include_bytes!("../datasets/wordnet.psm.zst");
    Model::open(Source::memory("the bundled model", MODEL_BYTES))
}

#[cfg(doctest)]
#[doc = include_str!("../docs/vectors.md")]
struct ManualDoctests;

/// The toy corpora of chapter 3 of Maeda's thesis, for [`studies::study_toy`].
pub const TOY_CORPORA: studies::ToyCorpora = studies::ToyCorpora {
    parallelepiped: include_str!("../datasets/toy/parallelepiped.txt"),
    tetrahedron: include_str!("../datasets/toy/tetrahedron.txt"),
    pentagon: include_str!("../datasets/toy/pentagon.txt"),
    prism: include_str!("../datasets/toy/prism.txt"),
};
