//! The progress, the warnings and the cancellation of work on other threads.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use polysem::Progress;
use polysem::io::Observer;
use pyo3::prelude::*;

use crate::error::replace_parameters;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The time that a job runs before its progress bar appears.
const BAR_DELAY: Duration = Duration::from_millis(400);

/// The calling thread's end of a [`Progress`]. Dropping it cancels the work.
pub struct ProgressMonitor {
    pub progress: Progress,
    recorder: Arc<Recorder>,
    start_time: Instant,
    poll_time: Instant,
    bar: Option<Py<PyAny>>,
}

#[derive(Default)]
struct Recorder(Mutex<ProgressState>);

#[derive(Default)]
struct ProgressState {
    stage: String,
    total_steps: Option<u64>,
    completed_steps: u64,
    result_count: u64,
    /// Pairs of a function name in `polysem._feedback` and the message to pass to it.
    messages: Vec<(&'static str, String)>,
}

impl ProgressMonitor {
    pub fn new() -> Self {
        let recorder = Arc::new(Recorder::default());
        let now = Instant::now();
        let progress = Progress::new(recorder.clone());
        Self { progress, recorder, start_time: now, poll_time: now, bar: None }
    }

    /// Returns the next message, or `None` if no sender is left. Other Python threads run meanwhile.
    pub fn wait<T: Send>(&mut self, py: Python, receiver: &mut Receiver<T>) -> PyResult<Option<T>> {
        loop {
            if self.poll_time.elapsed() >= POLL_INTERVAL {
                self.poll(py)?;
            }
            let receiver = &mut *receiver;
            match py.detach(move || receiver.recv_timeout(POLL_INTERVAL)) {
                Err(RecvTimeoutError::Timeout) => {}
                // Raise a pending signal before the caller handles the message.
                message => return py.check_signals().map(|()| message.ok()),
            }
        }
    }

    /// Raises the exception of any signal, and shows the messages and the progress.
    pub fn poll(&mut self, py: Python) -> PyResult<()> {
        self.poll_time = Instant::now();
        py.check_signals()?;
        self.flush_messages(py)?;
        if self.bar.is_none() && self.start_time.elapsed() > BAR_DELAY {
            self.bar = Some(import_feedback(py)?.call_method0("ProgressBar")?.unbind());
        }
        let Some(bar) = &self.bar else { return Ok(()) };
        let arguments = {
            let state = self.recorder.lock();
            (state.stage.clone(), state.completed_steps, state.total_steps, state.result_count)
        };
        bar.call_method1(py, "update", arguments).map(drop)
    }

    pub fn hide_bar(&mut self, py: Python) -> PyResult<()> {
        self.start_time = Instant::now();
        self.bar.take().map_or(Ok(()), |bar| bar.call_method0(py, "close").map(drop))
    }

    pub fn flush_messages(&self, py: Python) -> PyResult<()> {
        let messages = std::mem::take(&mut self.recorder.lock().messages);
        for (function, message) in messages {
            import_feedback(py)?.call_method1(function, (replace_parameters(&message),))?;
        }
        Ok(())
    }
}

impl Drop for ProgressMonitor {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

fn import_feedback(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("polysem._feedback")
}

impl Recorder {
    fn lock(&self) -> MutexGuard<'_, ProgressState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Recorder {
    fn start_stage(&self, name: &str, total: Option<u64>) {
        let mut state = self.lock();
        state.stage = name.to_owned();
        state.total_steps = total;
        state.completed_steps = 0;
        state.result_count = 0;
    }

    fn advance(&self, steps: u64) {
        if steps > 0 {
            self.lock().completed_steps += steps;
        }
    }

    fn add_results(&self, results: u64) {
        self.lock().result_count += results;
    }

    fn warn(&self, message: &str) {
        self.lock().messages.push(("warn_caller", message.to_owned()));
    }

    fn note(&self, message: &str) {
        self.lock().messages.push(("log_note", message.to_owned()));
    }
}
