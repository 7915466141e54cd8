//! Concept lattices.

mod build;
#[cfg(feature = "diagrams")]
mod diagram;
#[cfg(feature = "files")]
mod export;
mod options;
mod order;

#[cfg(feature = "diagrams")]
pub use diagram::ObjectLabels;
#[cfg(feature = "files")]
pub use export::LatticeFormat;
pub use options::LatticeOptions;
pub use order::{Lattice, LatticeSize};
