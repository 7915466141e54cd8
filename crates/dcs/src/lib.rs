//! Dependency-based compositional semantics (DCS), with set and vector semantics. It follows Tian,
//! Okazaki and Inui, *Textual Entailment Recognition based on a Semantics of Relational Algebra*.
//!
//! - A [`Tree`] is converted from a dependency parse, or parsed from a compact notation.
//! - A [`World`] of facts maps a tree to its denotation, which is a set of tuples.
//! - A [`Model`], which [`train`] learns from trees, maps a tree to a vector, answers and a score.
//! - [`entail`] decides whether one tree follows from another.

mod arithmetic;
mod entail;
mod model;
mod train;
mod tree;
mod triple;
mod world;

pub use arithmetic::cosine;
pub use entail::{AlignedClaim, Inference, MatchKind, Verdict, entail};
pub use model::{Model, Question, ScoredTree, TrainingHistory, TreeSimilarity, WordUsage};
pub use polysem_corpus::conllu;
pub use polysem_io::store::StoreReader;
pub use polysem_io::table::Table;
pub use polysem_io::{Destination, Error, MemoryBudget, Progress, Result, Source};
pub use polysem_matrix::ScoredWord;
pub use train::{
    CheckpointOptions, TrainOptions, Trainer, TrainingInterval, TrainingProgress, TreeCorpus, train,
};
pub use tree::{
    DirectedEdge, Edge, Field, LocatedTree, Node, ScopeOperator, Tree, WordClass, is_tree_file,
    read_trees,
};
pub use triple::{ScoredTriple, TripleRow};
pub use world::{CountedAnswer, FieldValue, TupleDescription, TupleId, World, WorldBuilder};
