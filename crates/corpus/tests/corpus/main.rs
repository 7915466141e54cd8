//! The crate's integration tests, in one binary because each binary takes seconds to build.

mod conllu;
mod counting;
mod formats;
mod occurrences;
mod options;
mod phrases;
mod schemes;
