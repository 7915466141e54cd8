//! The cognitive tasks of Asakawa and Kondo, on any word space.
//!
//! - A [`Choice`] selects one of several options for a word.
//! - [`Recall`] generates a sequence of related words.
//! - A [`Coiner`] generates new words that resemble those of a list.

mod choose;
mod coin;
mod recall;
mod sampling;

pub use choose::{Choice, ChoiceMethod, ChoiceSummary, OptionScores};
pub use coin::{Coiner, CoinerOptions, GeneratedWords, GenerationOptions, HeldOutEntropy};
pub use polysem_geometry::{CandidateFilter, WordSpace};
pub use polysem_io::{Error, Labels, Progress, Result};
pub use polysem_subspace::{LensView, Metric};
pub use recall::{Recall, RecallSpace, RecalledWord};
