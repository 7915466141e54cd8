//! Matrices and vectors to and from NumPy's arrays, and their weighting.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use polysem::io::Labels;
use polysem::matrix::CsrMatrix;
use polysem::{Dataset, Matrix, Model, Progress, Result, Weight, Weighting, WordSpace};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::data::Data;
use crate::keywords::Keywords;
use crate::work;

/// The entry count below which a job runs on the calling thread, to avoid the dispatch overhead.
pub const MAX_INLINE_ENTRIES: usize = 100_000;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The `indptr`, `indices` and `data` of compressed rows.
type CompressedRows<'py> =
    (PyReadonlyArray1<'py, u64>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>);

#[pyfunction]
pub fn build_matrix(
    py: Python,
    rows: Vec<PyBackedStr>,
    columns: Vec<PyBackedStr>,
    entries: CompressedRows,
) -> PyResult<Data> {
    let rows = Labels::from_iter(&rows);
    let columns = Labels::from_iter(&columns);
    let (offsets, indices, values) = entries;
    let offsets = offsets.to_vec()?;
    let indices = indices.to_vec()?;
    let values = values.to_vec()?;
    work::run_inline_if(py, values.len() < MAX_INLINE_ENTRIES, move |_| {
        let entries = CsrMatrix::from_compressed(columns.len(), offsets, indices, values)?;
        Ok(Data::new(Dataset::Matrix(Matrix::new(rows, columns, entries)?)))
    })
}

#[pyfunction]
pub fn build_model(py: Python, data: Data) -> PyResult<Data> {
    work::run(py, move |progress| Model::import(to_matrix(&data)?, progress).map(Data::from_model))
}

#[pyfunction]
pub fn build_vectors(
    py: Python,
    words: Vec<PyBackedStr>,
    vectors: PyReadonlyArray2<f32>,
) -> PyResult<Data> {
    let words = Labels::from_iter(&words);
    let dimension = vectors.as_array().ncols();
    let values = vectors.to_vec()?;
    work::run_inline_if(py, values.len() < MAX_INLINE_ENTRIES, move |_| {
        let space = WordSpace::from_row_major(words, dimension, values.into())?;
        Ok(Data::new(Dataset::Vectors(space.into())))
    })
}

/// Returns the compressed rows of a matrix, of a model's counts or of a context.
#[pyfunction]
pub fn get_entries(
    py: Python<'_>,
    data: Data,
) -> PyResult<(Array<'_, u64>, Array<'_, u32>, Array<'_, f64>)> {
    let (offsets, columns, values) = work::run(py, move |progress| {
        let matrix = to_matrix(&data)?;
        let mut offsets = vec![0];
        let mut columns = Vec::with_capacity(matrix.csr().nonzero_count());
        let mut values = Vec::with_capacity(matrix.csr().nonzero_count());
        for row in 0..matrix.row_labels().len() as u32 {
            progress.advance(0)?;
            matrix.csr().for_each_in_row(row, |column, value| {
                columns.push(column);
                values.push(value);
            });
            offsets.push(columns.len() as u64);
        }
        Ok((offsets, columns, values))
    })?;
    Ok((offsets.into_pyarray(py), columns.into_pyarray(py), values.into_pyarray(py)))
}

fn to_matrix(data: &Data) -> Result<Matrix> {
    match &*data.dataset {
        Dataset::Matrix(matrix) => Ok(matrix.clone()),
        Dataset::Model(model) => model.counts().cloned(),
        Dataset::Context(context) => context.to_matrix(),
        _ => Err(data.reject_kind("a matrix")),
    }
}

/// The weighting keywords. The default of `weight` depends on the kind of dataset.
pub struct WeightingKeywords {
    weight: Option<Weight>,
    weighting: Weighting,
}

impl WeightingKeywords {
    pub fn new(keywords: &Keywords) -> PyResult<Self> {
        let default = Weighting::default();
        let weighting = Weighting {
            smoothing: keywords.get("smoothing")?,
            shift: keywords.get("shift")?,
            threshold: keywords.get("threshold")?,
            row_top: keywords.get("row_top")?,
            min_count: keywords.get_or("min_count", default.min_count)?,
            drop_commonest: keywords.get_or("drop_commonest", default.drop_commonest)?,
            keep_commonest: keywords.get("keep_commonest")?,
            ..default
        };
        Ok(Self { weight: keywords.get_choice("weight")?, weighting })
    }

    pub fn is_given(&self) -> bool {
        self.weight.is_some() || self.weighting != Weighting::default()
    }

    pub fn to_weighting(&self, default_weight: Weight) -> Weighting {
        Weighting { weight: self.weight.unwrap_or(default_weight), ..self.weighting }
    }
}

pub fn weigh_dataset(
    dataset: &Dataset,
    keywords: &WeightingKeywords,
    progress: &Progress,
) -> Result<Dataset> {
    let default_weight =
        if matches!(dataset, Dataset::Model(_)) { Weight::Ppmi } else { Weight::Count };
    dataset.weigh(&keywords.to_weighting(default_weight), progress).map(Dataset::Matrix)
}

#[pyfunction]
pub fn weigh_matrix(py: Python, data: Data, keywords: Keywords) -> PyResult<Data> {
    let weighting = WeightingKeywords::new(&keywords)?;
    work::run(py, move |progress| weigh_dataset(&data.dataset, &weighting, progress).map(Data::new))
}
