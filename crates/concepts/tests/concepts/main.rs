//! The crate's integration tests, in one binary because each binary takes seconds to build.

mod mining;
mod toolbox;
mod triconcepts;
