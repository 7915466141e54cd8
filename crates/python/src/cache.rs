//! State that is slow to prepare, kept between calls.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

/// The `CAPACITY` most recently used values.
pub struct Cache<K, V, const CAPACITY: usize = 4>(Mutex<VecDeque<(K, V)>>);

impl<K, V, const CAPACITY: usize> Default for Cache<K, V, CAPACITY> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// The mutex is only locked while the GIL is held, so a fork never copies it in a locked state.
    fn lock(&self, _: Python) -> MutexGuard<'_, VecDeque<(K, V)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: PartialEq, V: Clone, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub fn contains(&self, py: Python, key: &K) -> bool {
        self.lock(py).iter().any(|(cached_key, _)| cached_key == key)
    }

    /// Returns the value of `key`. Threads that miss at the same time each call `build`.
    pub fn get_or_build(
        &self,
        py: Python,
        key: K,
        build: impl FnOnce() -> PyResult<V>,
    ) -> PyResult<V> {
        let cached = self
            .lock(py)
            .iter()
            .find(|(cached_key, _)| *cached_key == key)
            .map(|(_, value)| value.clone());
        let value = cached.map_or_else(build, Ok)?;
        let mut entries = self.lock(py);
        entries.retain(|(cached_key, _)| *cached_key != key);
        entries.push_front((key, value.clone()));
        entries.truncate(CAPACITY);
        Ok(value)
    }
}
