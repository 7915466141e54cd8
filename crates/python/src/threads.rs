//! Thread pools. None is rayon's global pool, whose threads a forked child would wait for forever.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::{mem, process};

use polysem::Error;
use polysem::cli::embed::MAX_THREADS;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::to_exception;

/// The number of threads of a call, or 0 for all.
static DEFAULT_THREAD_COUNT: AtomicUsize = AtomicUsize::new(0);

/// The pool of the last call, since starting threads takes longer than a small job does.
///
/// A call removes the pool while it runs, so nested or concurrent calls cannot deadlock on it.
static IDLE_POOL: Mutex<Option<Pool>> = Mutex::new(None);

pub struct Pool {
    pub threads: ThreadPool,
    thread_count: usize,
    process_id: u32,
}

impl Pool {
    /// Returns the idle pool if it has `thread_count` threads, or else a new one.
    pub fn acquire(py: Python, thread_count: Option<usize>) -> PyResult<Self> {
        let thread_count = thread_count.unwrap_or_else(|| DEFAULT_THREAD_COUNT.load(Relaxed));
        check_thread_count(thread_count.try_into()?)?;
        if let Some(pool) =
            swap_idle_pool(py, None).filter(|pool| pool.thread_count == thread_count)
        {
            return Ok(pool);
        }
        let threads = ThreadPoolBuilder::new().num_threads(thread_count).build();
        let threads = threads.map_err(|error| to_exception(Error::invalid(error)))?;
        Ok(Self { threads, thread_count, process_id: process::id() })
    }

    pub fn release(self, py: Python) {
        swap_idle_pool(py, Some(self));
    }
}

/// Holding the GIL keeps a fork from copying the mutex while it is locked.
fn swap_idle_pool(_: Python, new: Option<Pool>) -> Option<Pool> {
    let old = mem::replace(&mut *IDLE_POOL.lock().unwrap_or_else(PoisonError::into_inner), new)?;
    if old.process_id == process::id() {
        return Some(old);
    }
    // After a fork, the pool's threads exist only in the parent, and dropping it could deadlock.
    mem::forget(old);
    None
}

/// Runs `job` in a pool that has only the calling thread, so parallel iterators run sequentially.
pub fn run_on_current_thread<T>(job: impl FnOnce() -> T) -> T {
    thread_local! {
        static POOL: Option<ThreadPool> =
            ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok();
    }
    POOL.with(|_| job())
}

fn check_thread_count(thread_count: i64) -> PyResult<usize> {
    if (0..=MAX_THREADS.into()).contains(&thread_count) {
        return Ok(thread_count as usize);
    }
    let message =
        format!("`threads` must be from 1 to {MAX_THREADS}, or 0 for all, got {thread_count}");
    Err(PyValueError::new_err(message))
}

#[pyfunction]
pub fn end_idle_threads(py: Python) {
    swap_idle_pool(py, None);
}

#[pyfunction]
pub fn set_threads(thread_count: i64) -> PyResult<()> {
    DEFAULT_THREAD_COUNT.store(check_thread_count(thread_count)?, Relaxed);
    Ok(())
}
