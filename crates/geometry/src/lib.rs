//! The geometry of word vectors.
//!
//! - A [`WordSpace`] maps each word to a vector: its sparse row in a count model, that row after a
//!   [`Reduction`], or a vector from a word2vec, GloVe or fastText file. It finds nearest
//!   neighbours, solves an [`Analogy`], and runs a [`PairSearch`].
//! - A [`Shape`] measures the distance of some word vectors to a geometric arrangement. Most shapes
//!   are defined by linear [`Constraints`].
//! - [`Sentences`] give the conditions on a corpus under which its word vectors form a shape.
//!
//! "Maeda (2023)" is Akihiro Maeda's master's thesis at JAIST.

mod analogy;
mod candidates;
mod conditions;
mod files;
mod pairs;
mod shape;
mod source;
mod space;

pub use analogy::{Analogy, AnalogyOptions};
pub use candidates::CandidateFilter;
pub use conditions::{
    CorpusConditions, CorpusShape, KernelFactors, ProbabilityConditions, ProbabilityKind,
    SentenceGroup, Sentences, TargetSentence,
};
pub use files::VectorFormat;
pub use ndarray;
pub use pairs::{PairSearch, WordPair};
pub use polysem_draw::Markup;
pub use polysem_io::store::StoreReader;
pub use polysem_io::{Array, Destination, Error, Input, Labels, Progress, Result, Source};
pub use polysem_linalg::SvdOptions;
pub use polysem_matrix::{Matrix, Model, ScoredWord, Weighting};
pub use shape::{
    Constraints, CornerOrder, PrincipalCoordinates, Quadrilateral, Shape, ShapeDetails, ShapeFit,
    ShapeMeasurement, ShapeOptions,
};
pub use source::{VectorSource, WordSpaceOptions};
pub use space::{Reduction, WordSpace};
