//! Triadic contexts and their concepts.

mod context;
mod miner;
mod search;
mod slice;
mod unfolding;
#[cfg(feature = "files")]
mod write;

pub use context::{TriContext, Triconcept};
pub use miner::TriMiner;
