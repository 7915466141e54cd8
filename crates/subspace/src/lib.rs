//! Word subspaces and asymmetric similarity.
//!
//! - [`Subspace`] is the span of a word's concepts, after Maeda, Torii and Hidaka.
//! - [`Comparer`] scores two words in both directions, by any [`Measure`], or many [`WordPairs`].
//!   Its weights, concepts, [`ContextFilter`] and subspaces can each be replaced.
//! - [`Association`] is the probability of a response given a cue, [`Fitted`] to [`Norms`].
//! - A [`Lens`] projects any word space onto a context or out of one, after Asakawa and Kondo.
//!   [`Metric`] is the learned metric of the same authors.

mod association;
mod association_model;
mod filter;
mod lens;
mod measures;
mod metric;
mod norms;
mod pairs;
mod score_table;
mod scorer;
mod subspace;

pub use association::{Association, Fitted};
pub use association_model::{AssociationModel, FitSummary, SalienceFitOptions};
pub use filter::ContextFilter;
pub use lens::{
    Lens, LensTerms, LensView, NeighbourList, NeighbourOptions, NeighbourRecord,
    find_pairs_in_sense,
};
pub use measures::{CompareOptions, Comparer, Measure, Panel, SubspaceBasis};
pub use metric::{Loss, Metric};
pub use norms::{IndexedNorms, Norms, read_log_frequencies};
pub use pairs::{MissingScoreReasons, PairScore, PairScores, WordPairs};
pub use polysem_concepts::ConceptRef;
pub use polysem_geometry::{CandidateFilter, PairSearch, WordPair, WordSpace};
pub use polysem_io::{Destination, Error, Labels, Progress, Result, Source, store};
pub use polysem_matrix::{Model, ScoredWord, ndarray, sprs};
pub use polysem_senses::{SenseFinder, SenseOptions, Space, Vector};
pub use score_table::ScoreTable;
pub use scorer::{Scorer, Scores};
pub use subspace::Subspace;
