//! The flags of commands that write a stored file.

use std::path::PathBuf;

use bytesize::ByteSize;

use crate::corpus::MergeOptions;
use crate::io::{Destination, MemoryBudget};
use crate::{CountOptions, Error, Result, Source};

/// Returns the destination for a stored file with the standard `extension`. Fails if writing it
/// would overwrite an input or a file of another kind.
pub fn resolve_stored_destination(
    inputs: &[Source],
    output: &PathBuf,
    extension: &str,
) -> Result<Destination> {
    let destination = Destination::from(output);
    destination.check_stored(extension, inputs).map(|()| destination)
}

#[derive(clap::Args)]
pub struct StorageOptions {
    /// Minimum co-occurrence count of a stored entry
    #[arg(long, value_name = "N", default_value_t = CountOptions::default().min_count)]
    min_count: u32,
    /// Maximum number of tokens in the occurrence index (.psi) next to the model; a larger corpus
    /// is sampled, and 0 writes no index
    #[arg(long, value_name = "N", default_value_t = CountOptions::default().keep_text)]
    keep_text: u64,
    #[command(flatten)]
    memory: MemoryOptions,
}

#[derive(clap::Args)]
pub struct MemoryOptions {
    /// Memory budget, such as 500M or 16G (at least 64M); excess data spills to temporary files
    #[arg(long, value_name = "SIZE", value_parser = parse_memory_size, default_value = "4G")]
    memory: usize,
    /// Directory for temporary files [default: the directory of the output]
    #[arg(long, value_name = "DIRECTORY")]
    temp_dir: Option<PathBuf>,
}

fn parse_memory_size(text: &str) -> Result<usize, String> {
    let bytes =
        text.parse::<ByteSize>().map_err(|_| "expected a size such as 500M or 16G")?.as_u64();
    let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
    if bytes < MemoryBudget::MIN_BYTES {
        return Err(format!("must be at least {}M", MemoryBudget::MIN_BYTES / 1_000_000));
    }
    Ok(bytes)
}

impl StorageOptions {
    /// By default, temporary files are created in the directory of `destination`, if that is a
    /// file.
    pub fn to_merge_options(&self, destination: &Destination) -> Result<MergeOptions> {
        let Self { min_count, keep_text, .. } = *self;
        let memory = self.memory.to_budget(destination)?;
        Ok(MergeOptions { min_count, keep_text, memory })
    }
}

impl MemoryOptions {
    pub fn to_budget(&self, destination: &Destination) -> Result<MemoryBudget> {
        if let Some(directory) = self.temp_dir.as_ref().filter(|directory| !directory.is_dir()) {
            return Err(Error::in_file(directory.display(), "no such directory"));
        }
        // The system's temporary directory is often a RAM disk, so it is not the default.
        let directory = self.temp_dir.clone().or_else(|| destination.directory());
        let mut budget = MemoryBudget::from(self.memory);
        if let Some(directory) = directory {
            budget = budget.with_spill_directory(directory);
        }
        Ok(budget)
    }
}
