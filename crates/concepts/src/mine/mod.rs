//! Enumeration, counting and ranking of concepts.

mod bounds;
mod covers;
mod iter;
mod layouts;
mod miner;
mod options;
mod prepare;
mod problem;
mod prune;
mod rank;
mod run;
mod schedule;
mod search;
mod stable;
mod tasks;
mod view;

pub(crate) use covers::ConceptHasher;
pub use iter::ConceptIter;
pub use miner::Miner;
pub use options::MiningOptions;
pub use rank::Rank;
pub use view::ConceptView;
