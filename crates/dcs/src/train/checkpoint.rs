//! The training loop with periodic checkpoints and progress reports.

use std::time::{Duration, Instant};

use polysem_io::{Destination, Progress, Result};
use serde::{Deserialize, Serialize};

use super::Trainer;
use crate::Model;

/// The number of progress reports in a complete run.
const REPORT_COUNT: f64 = 10.0;

/// The options of [`Trainer::run_with_checkpoints`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckpointOptions {
    /// The minimum time between two checkpoints.
    pub interval: Duration,
    /// The maximum training time. It is checked after each call to [`Trainer::advance`].
    pub time_limit: Option<Duration>,
}

impl Default for CheckpointOptions {
    fn default() -> Self {
        Self { interval: Duration::from_secs(60), time_limit: None }
    }
}

/// The state of training, with statistics since the previous report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrainingProgress {
    /// The completed proportion of all steps, from 0 to 1.
    pub completed: f64,
    /// The number of completed epochs.
    pub epochs: f64,
    /// The mean loss per path.
    pub loss: f64,
    /// The number of paths.
    pub path_count: u64,
    /// The time since the previous report.
    pub elapsed: Duration,
}

impl Trainer {
    /// Trains until all steps are complete or `time_limit` has passed, then saves the model to
    /// `destination` and returns it. [`resume`](Self::resume) continues an incomplete model.
    ///
    /// If `destination` is a file, it also receives a checkpoint after each `interval`. `on_report`
    /// is called after each tenth of the steps, and at the end.
    ///
    /// # Errors
    ///
    /// Fails if `destination` cannot be written, and as [`advance`](Self::advance) does.
    pub fn run_with_checkpoints(
        &mut self,
        destination: &Destination,
        options: &CheckpointOptions,
        progress: &Progress,
        on_report: &mut dyn FnMut(&TrainingProgress),
    ) -> Result<Model> {
        let start_time = Instant::now();
        let mut checkpoint_time = start_time;
        let mut report_time = start_time;
        let mut path_count = 0;
        let mut total_loss = 0.0;
        progress.start_stage("Training", self.remaining_steps());
        while let Some(interval) = self.advance(progress)? {
            path_count += interval.path_count;
            total_loss += interval.loss * interval.path_count as f64;
            let is_last = self.remaining_steps() == 0
                || options.time_limit.is_some_and(|limit| start_time.elapsed() >= limit);
            let is_report_due = (interval.completed * REPORT_COUNT).floor()
                > (interval.completed_before * REPORT_COUNT).floor();
            if is_last || is_report_due {
                on_report(&TrainingProgress {
                    completed: interval.completed,
                    epochs: interval.epochs,
                    loss: total_loss / path_count.max(1) as f64,
                    path_count,
                    elapsed: report_time.elapsed(),
                });
                path_count = 0;
                total_loss = 0.0;
                report_time = Instant::now();
            }
            if is_last {
                break;
            }
            if checkpoint_time.elapsed() >= options.interval && destination.directory().is_some() {
                self.to_model().save(destination.clone(), &progress.to_silent())?;
                checkpoint_time = Instant::now();
            }
        }
        let model = self.to_model();
        model.save(destination.clone(), progress)?;
        Ok(model)
    }
}
