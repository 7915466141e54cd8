//! Running library calls without the GIL.
//!
//! Only the calling thread runs Python code. It shows progress, handles Ctrl-C, and runs the
//! callbacks that worker threads send it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use polysem::{Error, Progress, Result};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::to_exception;
use crate::keywords::Keywords;
use crate::monitor::ProgressMonitor;
use crate::threads::{Pool, run_on_current_thread};

/// The time to wait for a cancelled job before leaving it to finish in the background. Some
/// steps, such as a matrix factorization, cannot check for cancellation.
const CANCEL_TIMEOUT: Duration = Duration::from_millis(300);

/// Runs `job` on all threads, with a progress bar, until it ends or Ctrl-C stops it.
pub fn run<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    Task::new().run(py, job)
}

/// Runs `job` on the calling thread. It cannot be cancelled, so it must take only milliseconds.
pub fn run_inline<T: Send>(
    py: Python,
    job: impl FnOnce(&Progress) -> Result<T> + Send,
) -> PyResult<T> {
    let monitor = ProgressMonitor::new();
    let result = py.detach(|| run_on_current_thread(|| job(&monitor.progress)));
    monitor.flush_messages(py)?;
    result.map_err(to_exception)
}

/// Calls [`Task::run_inline_if`] with the default number of threads.
pub fn run_inline_if<T: Send + 'static>(
    py: Python,
    is_small: bool,
    job: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    Task::new().run_inline_if(py, is_small, job)
}

/// Applies `job` to each of `items` on all threads, and checks for cancellation between them.
pub fn map_in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    progress: &Progress,
    job: impl Fn(T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    progress.start_stage("Querying", items.len() as u64);
    let results = items.into_par_iter().map(|item| progress.advance(1).and_then(|()| job(item)));
    // The error is that of the first item in order, whichever thread fails first.
    results.collect::<Vec<_>>().into_iter().collect()
}

type Callback = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Message {
    Call(Callback),
    Finished,
}

/// One job on a thread pool, which may call back into Python.
pub struct Task {
    thread_count: Option<usize>,
    sender: Sender<Message>,
    receiver: Receiver<Message>,
}

impl Task {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self { thread_count: None, sender, receiver }
    }

    /// Returns a task with the number of `threads` that the keywords give.
    pub fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self { thread_count: keywords.get("threads")?, ..Self::new() })
    }

    pub fn callback_sender(&self) -> CallbackSender {
        CallbackSender(self.sender.clone())
    }

    pub fn run<T: Send + 'static>(
        self,
        py: Python,
        job: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.run_with_producer(py, job, |_| Ok(()))
    }

    /// Calls [`run_inline`] if the input `is_small`, and otherwise [`run`](Self::run).
    pub fn run_inline_if<T: Send + 'static>(
        self,
        py: Python,
        is_small: bool,
        job: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        if is_small { run_inline(py, job) } else { self.run(py, job) }
    }

    /// Like [`run`](Self::run), while the calling thread runs `produce`. An exception there stops
    /// the job.
    pub fn run_with_producer<T: Send + 'static>(
        self,
        py: Python,
        job: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        produce: impl FnOnce(&mut ProgressMonitor) -> PyResult<()>,
    ) -> PyResult<T> {
        let (result_sender, result_receiver) = channel();
        let job = move |progress: &Progress| {
            _ = result_sender.send(catch_unwind(AssertUnwindSafe(|| job(progress))));
        };
        self.spawn_and_wait(py, Box::new(job), Box::new(produce))?;
        match result_receiver.try_recv() {
            Ok(Ok(result)) => result.map_err(to_exception),
            Ok(Err(panic)) => resume_unwind(panic),
            Err(_) => Err(to_exception(Error::Cancelled)),
        }
    }

    /// Spawns `job`, and runs its callbacks until it ends. Not generic, to avoid monomorphization.
    #[expect(clippy::type_complexity, reason = "the types are those of the generic caller")]
    fn spawn_and_wait(
        self,
        py: Python,
        job: Box<dyn FnOnce(&Progress) + Send>,
        produce: Box<dyn FnOnce(&mut ProgressMonitor) -> PyResult<()> + '_>,
    ) -> PyResult<()> {
        let Self { thread_count, sender, mut receiver } = self;
        let pool = Pool::acquire(py, thread_count)?;
        let mut monitor = ProgressMonitor::new();
        let progress = monitor.progress.clone();
        pool.threads.spawn(move || {
            job(&progress);
            _ = sender.send(Message::Finished);
        });
        let outcome = produce(&mut monitor).and_then(|()| {
            while let Some(Message::Call(callback)) = monitor.wait(py, &mut receiver)? {
                callback(py)?;
            }
            Ok(())
        });
        monitor.progress.cancel();
        if outcome.is_ok() || py.detach(move || wait_until_finished(&receiver)) {
            pool.release(py);
        }
        monitor.hide_bar(py)?;
        outcome.and_then(|()| monitor.flush_messages(py))
    }
}

/// Discards callbacks until the job ends, and returns whether it ended within `CANCEL_TIMEOUT`.
fn wait_until_finished(receiver: &Receiver<Message>) -> bool {
    let deadline = Instant::now() + CANCEL_TIMEOUT;
    while let Ok(message) =
        receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        if matches!(message, Message::Finished) {
            return true;
        }
    }
    false
}

/// A worker's handle to the calling thread. An exception in a callback ends the task, and is raised
/// unchanged.
#[derive(Clone, Debug)]
pub struct CallbackSender(Sender<Message>);

impl CallbackSender {
    /// Queues `callback` for the calling thread, which runs it before the task returns.
    pub fn post(
        &self,
        callback: impl FnOnce(Python) -> PyResult<()> + Send + 'static,
    ) -> Result<()> {
        self.0.send(Message::Call(Box::new(callback))).map_err(|_| Error::Cancelled)
    }

    /// Runs `callback` on the calling thread, and waits for its result.
    pub fn call<T: Send + 'static>(
        &self,
        callback: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = channel();
        self.post(move |py| callback(py).map(|value| _ = sender.send(value)))?;
        receiver.recv().map_err(|_| Error::Cancelled)
    }
}
