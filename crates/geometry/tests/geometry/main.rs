//! The crate's integration tests, in one binary because each binary takes seconds to build.

mod files;
mod queries;
mod shapes;
mod spaces;
