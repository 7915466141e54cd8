//! Opening, summarising and saving files of any kind.

mod contents;
mod detect;
mod format;
mod open;
mod save;
mod summary;

pub use contents::Dataset;
pub use format::{Format, OutputFormat};
pub use summary::{DatasetDetails, DatasetOrigin, DatasetSummary};
