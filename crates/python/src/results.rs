//! Library results as Python objects.

use std::sync::Arc;

use polysem::geometry::ScoredWord;
use polysem::io::Labels;
use polysem::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};
use serde::Serialize;

use crate::error::to_exception;
use crate::work;

/// The default of `top`, for library calls that define no default.
pub const DEFAULT_TOP: usize = 10;

/// Words with their scores, the best first.
pub type Ranking = Vec<(String, f64)>;

pub fn to_ranking(words: Vec<ScoredWord>) -> Ranking {
    words.into_iter().map(|scored| (scored.word, scored.score)).collect()
}

/// Returns the fields of a small result as dicts and lists, with `None` for NaN.
pub fn to_fields<'py>(py: Python<'py>, result: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let value =
        serde_json::to_value(result).map_err(|error| to_exception(Error::invalid(error)))?;
    Ok(pythonize::pythonize(py, &value)?)
}

/// Converts each of `items`, and handles Ctrl-C between them.
pub fn convert_all<T, U>(
    py: Python,
    items: impl IntoIterator<Item = T>,
    mut convert: impl FnMut(T) -> PyResult<U>,
) -> PyResult<Vec<U>> {
    items.into_iter().map(|item| py.check_signals().and_then(|()| convert(item))).collect()
}

/// The Python strings of some labels, which all the results of a call share.
pub struct LabelStrings(Vec<Py<PyString>>);

impl LabelStrings {
    pub fn new(py: Python, labels: &Labels) -> Self {
        Self(labels.iter().map(|label| PyString::new(py, label).unbind()).collect())
    }

    pub fn to_tuple<'py>(&self, py: Python<'py>, indices: &[u32]) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, indices.iter().map(|&index| &self.0[index as usize]))
    }

    pub fn to_list<'py>(&self, py: Python<'py>, indices: &[u32]) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, indices.iter().map(|&index| &self.0[index as usize]))
    }
}

/// A function that returns the picture or the page of a result.
#[pyclass(frozen, module = "polysem._native")]
pub struct Renderer(Arc<dyn Fn() -> Result<String> + Send + Sync>);

impl Renderer {
    pub fn new(render: impl Fn() -> Result<String> + Send + Sync + 'static) -> Self {
        Self(Arc::new(render))
    }
}

#[pymethods]
impl Renderer {
    fn __call__(&self, py: Python) -> PyResult<String> {
        let render = self.0.clone();
        work::run(py, move |_| render())
    }
}
