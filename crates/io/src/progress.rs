//! Progress reporting and cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// Receives the progress events of a long-running job, on any thread.
pub trait Observer: Send + Sync {
    /// Starts a stage of `total` steps, if that number is known.
    fn start_stage(&self, name: &str, total: Option<u64>);
    /// Adds `step_count` completed steps to the current stage.
    fn advance(&self, step_count: u64);
    /// Adds `result_count` results, such as concepts, to the current stage.
    fn add_results(&self, result_count: u64);
    /// Reports a non-fatal problem with the input.
    fn warn(&self, message: &str);
    /// Reports that a documented rule was applied to the input.
    fn note(&self, _message: &str) {}
}

/// A handle for progress reports and cancellation. The default is silent, and clones share their
/// state.
///
/// ```
/// use polysem_io::{Error, Progress};
///
/// let progress = Progress::default();
/// assert!(progress.advance(1).is_ok());
/// progress.clone().cancel();
/// assert!(matches!(progress.advance(1), Err(Error::Cancelled)));
/// ```
#[derive(Clone, Default)]
pub struct Progress {
    observer: Option<Arc<dyn Observer>>,
    cancelled: Arc<AtomicBool>,
}

impl std::fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Progress")
            .field("cancelled", &self.cancelled)
            .finish_non_exhaustive()
    }
}

impl Progress {
    /// Returns a handle that reports to `observer`.
    pub fn new(observer: Arc<dyn Observer>) -> Self {
        Self { observer: Some(observer), ..Self::default() }
    }

    /// Returns a handle that reports nothing, but shares this one's cancellation flag.
    pub fn to_silent(&self) -> Self {
        Self { observer: None, cancelled: self.cancelled.clone() }
    }

    /// Requests cancellation. The job returns [`Error::Cancelled`] at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Starts a stage of `total` steps.
    pub fn start_stage(&self, name: &str, total: impl Into<Option<u64>>) {
        if let Some(observer) = &self.observer {
            observer.start_stage(name, total.into());
        }
    }

    /// Reports `step_count` completed steps, and checks for cancellation.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Cancelled`] after [`cancel`](Self::cancel).
    pub fn advance(&self, step_count: u64) -> Result<()> {
        if let Some(observer) = &self.observer {
            observer.advance(step_count);
        }
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Returns whether the work was cancelled, for a loop that cannot return an error.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Reports `result_count` new results of a stage whose total is unknown.
    pub fn add_results(&self, result_count: u64) {
        if let Some(observer) = &self.observer {
            observer.add_results(result_count);
        }
    }

    /// Reports that a documented rule was applied.
    pub fn note(&self, message: &str) {
        if let Some(observer) = &self.observer {
            observer.note(message);
        }
    }

    /// Reports a non-fatal problem with the input.
    pub fn warn(&self, message: &str) {
        if let Some(observer) = &self.observer {
            observer.warn(message);
        }
    }
}
