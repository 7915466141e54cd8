//! Errors and warnings about input files.

use std::sync::atomic::{AtomicU64, Ordering};

use polysem_io::{Error, Progress, Result, Source};

/// The maximum number of skipped errors that are reported individually.
const MAX_WARNINGS: u64 = 10;

/// Returns a `Malformed` error for all of `sources` together, naming the first few.
pub fn create_sources_error(sources: &[Source], message: impl ToString) -> Error {
    const MAX_NAMES: usize = 5;
    let names: Vec<_> = sources.iter().take(MAX_NAMES).map(Source::name).collect();
    let ellipsis = if sources.len() > MAX_NAMES { ", ..." } else { "" };
    Error::in_file(names.join(", ") + ellipsis, message)
}

/// A thread-safe count of the malformed sentences or records that were skipped.
pub struct SkipCounter<'a> {
    skip_bad: bool,
    count: AtomicU64,
    progress: &'a Progress,
}

impl<'a> SkipCounter<'a> {
    pub fn new(skip_bad: bool, progress: &'a Progress) -> Self {
        Self { skip_bad, count: AtomicU64::new(0), progress }
    }

    /// Converts an error into a warning and `None` if `skip_bad` is set.
    pub fn skip_error<T>(&self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if self.skip_bad => {
                if self.count.fetch_add(1, Ordering::Relaxed) < MAX_WARNINGS {
                    self.progress.warn(&format!("{error}; this is skipped"));
                }
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Returns the count, and reports it as a warning unless it is zero.
    pub fn finish(self) -> u64 {
        let count = self.count.into_inner();
        if count > 0 {
            self.progress.warn(&format!("malformed sentences or records skipped: {count}"));
        }
        count
    }
}

/// Warns if two of `files` are the same file, whose contents are then added twice.
pub fn warn_on_duplicate_files(files: &[Source], progress: &Progress) {
    if let Some(indices) = Source::find_duplicate(files) {
        let [first, second] = indices.map(|index| files[index].name());
        progress.warn(&format!("{first} and {second} are the same file, which is counted twice"));
    }
}
