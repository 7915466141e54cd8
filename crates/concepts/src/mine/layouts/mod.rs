//! The data layouts of a search node, and the heuristics that select one.

pub mod bit_matrix;
pub mod lists;
pub mod masks;
pub mod root;
pub mod selection;
pub mod unmerged;
pub mod weighted;
