//! Errors, progress, labels and file access for every polysem crate.
//!
//! - [`Error`] describes a failure and its location, and [`Progress`] observes and cancels a job.
//! - [`Labels`] map between the names and the indices of rows, columns or words.
//!
//! The default feature `files` adds the rest:
//!
//! - `Source` and `Destination` open files, with their compression and encoding.
//! - `table` reads users' tables, and `store` is the container of stored files.
//! - `MemoryBudget` limits the memory of a job, which spills the rest to temporary files.

#[cfg(all(feature = "files", target_endian = "big"))]
compile_error!("stored files are memory-mapped, which requires a little-endian target");

#[cfg(feature = "files")]
mod array;
#[cfg(feature = "files")]
mod budget;
mod error;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod ids;
mod labels;
mod part_of_speech;
mod partition;
mod progress;
#[cfg(feature = "files")]
pub mod store;
#[cfg(feature = "files")]
pub mod table;
#[cfg(feature = "files")]
mod table_options;

pub use error::{Error, Result};
pub use labels::{Labels, case_fold, normalize};
pub use partition::Partition;
pub use progress::{Observer, Progress};
#[cfg(feature = "files")]
pub use {
    array::Array,
    budget::MemoryBudget,
    files::{BlockBuffer, Destination, Encoding, Input, InputBlock, Output, Source, TextReader},
};

/// Items that are public only for other polysem crates.
#[doc(hidden)]
pub mod internal {
    pub use crate::labels::{Interner, case_fold_v1, is_invisible};
    pub use crate::part_of_speech::{
        UNIVERSAL_TAGS, find_tag_index, join_tag, split_tag, strip_tag,
    };
    #[cfg(feature = "files")]
    pub use crate::{
        budget::SpillBuffer,
        files::{PendingFile, check_compression_ratio, list_index_paths},
        ids::{IdArray, IdSpillBuffer},
    };
}
