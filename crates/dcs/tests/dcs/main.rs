//! Tests of trees, denotations, vectors and inference, against their definitions.

mod denotation;
mod inference;
mod random;
mod trees;
mod vectors;
