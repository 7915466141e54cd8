//! The crate's integration tests, in one binary because each binary takes seconds to build.

mod factoring;
mod frostt;
mod selection;
mod unfolding;
