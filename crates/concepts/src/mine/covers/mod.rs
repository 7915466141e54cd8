//! The cover relation, from a second traversal of the concepts that a miner has enumerated.
//!
//! Restrict the partial columns of a concept to its rows. Each column that is maximal under
//! inclusion is then the row set of a lower neighbour, whose intent gains exactly the columns equal
//! to it. So the traversal, a Close-by-One that retains all partial columns, computes the edges of
//! a concept from its own submatrix. The *key* of an intent is the sum of the hashes of its
//! columns, and a hash table maps the key of a neighbour to its index.
//!
//! Only columns of at least two rows are retained. A row in none of them is a lower neighbour by
//! itself, a *singleton* concept. [`super::search`] defines the other terms.

mod arena;
mod hasher;
mod key_index;
mod lanes;
mod submatrix;
mod traversal;
mod visit;

pub use hasher::ConceptHasher;
