//! Any dataset in memory, with the state that its queries have prepared.

use std::ffi::OsStr;
use std::sync::Arc;

use numpy::PyArray1;
use polysem::geometry::VectorSource;
use polysem::io::Labels;
use polysem::subspace::AssociationModel;
use polysem::{Context, Dataset, Error, Model, Result, Tensor, dcs};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::Array;
use crate::error::to_exception;
use crate::results::to_fields;
use crate::senses::SenseState;
use crate::similarity::ComparerState;
use crate::space::SpaceState;
use crate::work;

/// Clones share the dataset and its prepared state.
#[pyclass(frozen, from_py_object, module = "polysem._native")]
#[derive(Clone)]
pub struct Data {
    pub dataset: Arc<Dataset>,
    pub prepared: Arc<PreparedState>,
}

#[derive(Default)]
pub struct PreparedState {
    pub comparers: ComparerState,
    pub senses: SenseState,
    pub spaces: SpaceState,
}

#[pymethods]
impl Data {
    #[getter]
    fn kind(&self) -> &'static str {
        match &*self.dataset {
            Dataset::AssociationModel(fitted) if fitted.salience().is_none() => "metric",
            Dataset::AssociationModel(_) => "fitted",
            Dataset::Dcs(_) => "dcs",
            other => other.kind(),
        }
    }

    /// Returns the labels along each axis.
    fn list_labels<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let axes = match &*self.dataset {
            Dataset::Model(model) => vec![model.words(), model.contexts()],
            Dataset::Matrix(matrix) => vec![matrix.row_labels(), matrix.column_labels()],
            Dataset::Context(context) => vec![context.objects(), context.attributes()],
            Dataset::Tensor(tensor) => tensor.axes().iter().map(|axis| axis.words()).collect(),
            Dataset::Dcs(model) => return Ok(vec![PyTuple::new(py, model.words())?]),
            _ => Vec::from_iter(self.vocabulary().ok()),
        };
        axes.into_iter().map(|labels| PyTuple::new(py, labels.iter())).collect()
    }

    /// Returns the vocabulary's spelling of `word`.
    fn resolve_word(&self, word: &str) -> PyResult<&str> {
        let vocabulary = self.vocabulary().map_err(to_exception)?;
        Ok(&vocabulary[vocabulary.require("word", word).map_err(to_exception)?])
    }

    fn has_word(&self, word: &str) -> PyResult<bool> {
        Ok(self.vocabulary().map_err(to_exception)?.find(word).is_some())
    }

    fn get_frequencies<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f64>> {
        Ok(PyArray1::from_slice(py, self.model().map_err(to_exception)?.frequencies()))
    }

    fn summarize<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let dataset = self.dataset.clone();
        to_fields(py, &work::run(py, move |_| dataset.summarize())?)
    }

    /// Returns a model's occurrence index as it is stored, with its text.
    fn serialize_index(&self, py: Python) -> PyResult<Option<Vec<u8>>> {
        let data = self.clone();
        work::run(py, move |_| data.model()?.index_to_bytes())
    }

    #[getter]
    fn has_index(&self, py: Python) -> PyResult<bool> {
        work::run_inline(py, |_| Ok(self.model()?.occurrence_index()?.is_some()))
    }

    /// The file of a model's occurrence index, if it was opened from one.
    #[getter]
    fn index_path(&self, py: Python) -> PyResult<Option<&OsStr>> {
        let index = work::run_inline(py, |_| self.model()?.occurrence_index())?;
        Ok(index.and_then(|index| Some(index.path()?.as_os_str())))
    }

    #[getter]
    fn missing_index_reason(&self) -> PyResult<Option<&str>> {
        Ok(self.model().map_err(to_exception)?.missing_index_reason())
    }
}

/// Defines a method that returns the contents if they are of one kind.
macro_rules! define_accessors {
    ($($method:ident: $variant:ident -> $type:ty = $description:literal,)*) => {
        impl Data {
            $(pub fn $method(&self) -> Result<&$type> {
                match &*self.dataset {
                    Dataset::$variant(contents) => Ok(contents),
                    _ => Err(self.reject_kind($description)),
                }
            })*
        }
    };
}

define_accessors! {
    model: Model -> Model = "a model of counts",
    context: Context -> Context = "a context",
    tensor: Tensor -> Tensor = "a tensor",
    dcs: Dcs -> dcs::Model = "a DCS model",
    fitted: AssociationModel -> AssociationModel = "a fitted measure",
}

impl Data {
    pub fn new(dataset: Dataset) -> Self {
        Self { dataset: dataset.into(), prepared: Arc::default() }
    }

    pub fn from_model(model: Model) -> Self {
        Self::new(Dataset::Model(model.into()))
    }

    /// Returns the words of a model, of vectors or of a metric.
    pub fn vocabulary(&self) -> Result<&Labels> {
        match (&*self.dataset, self.fitted()) {
            (Dataset::Vectors(space), _) => Ok(space.words()),
            (_, Ok(AssociationModel::Metric(metric))) => Ok(metric.mapped_space().words()),
            _ => Ok(self.model()?.words()),
        }
    }

    pub fn to_vector_source(&self) -> Result<VectorSource> {
        match &*self.dataset {
            Dataset::Model(model) => Ok(VectorSource::Model(model.clone())),
            Dataset::Vectors(space) => Ok(VectorSource::Vectors(space.clone())),
            _ => Err(self.reject_kind("a model or vectors")),
        }
    }

    pub fn reject_kind(&self, expected: &str) -> Error {
        Error::invalid(format!(
            "expected {expected}, got data of the kind {:?}",
            self.dataset.kind()
        ))
    }
}
