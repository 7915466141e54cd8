//! The crate's integration tests, in one binary because each binary takes seconds to build.

mod exchange;
mod files;
mod tables;
mod weights;
