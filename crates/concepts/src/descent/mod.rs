//! Greedy descent of the lattice around one object.

mod attribute_set;
mod choose;
mod cover;
mod local;

pub use cover::{DescentOptions, LatticeDescent};
