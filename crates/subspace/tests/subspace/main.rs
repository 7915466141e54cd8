//! The crate's integration tests, in one binary because each binary takes seconds to build.

mod measures;
mod projections;
mod stages;
