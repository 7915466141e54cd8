//! Asymmetric similarity measures of a cue and a target.

mod comparer;
mod concepts;
mod features;
mod measure;
mod options;
mod panel;
mod source;
mod subspaces;

pub use comparer::Comparer;
pub use measure::Measure;
pub use options::{CompareOptions, SubspaceBasis};
pub use panel::Panel;
