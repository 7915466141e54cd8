//! Tensors to and from columns, their unfoldings, factors and triconcepts.

use std::ops::ControlFlow;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use polysem::concepts::{TriContext, TriMiner};
use polysem::corpus::conllu::TripleOptions;
use polysem::io::normalize;
use polysem::tensor::{
    FactorOptions, TensorBuilder, TensorReadOptions, TensorSelectOptions, UnfoldOptions,
};
use polysem::{Dataset, Error, Tensor};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;

use crate::arrays::Array;
use crate::data::Data;
use crate::error::to_exception;
use crate::keywords::{Keywords, parse_notation};
use crate::results::{LabelStrings, convert_all, to_fields};
use crate::work;

fn wrap_tensor(tensor: Tensor) -> Data {
    Data::new(Dataset::Tensor(tensor.into()))
}

#[pyfunction]
pub fn build_tensor(
    py: Python,
    modes: Vec<String>,
    columns: Vec<Vec<PyBackedStr>>,
    weights: PyReadonlyArray1<f64>,
) -> PyResult<Data> {
    let weights = weights.to_vec()?;
    if columns.len() != modes.len() || columns.iter().any(|words| words.len() != weights.len()) {
        return Err(PyValueError::new_err(format!(
            "expected {} columns of words with one entry for each of the {} `weights`",
            modes.len(),
            weights.len()
        )));
    }
    work::run(py, move |progress| {
        let mut builder = TensorBuilder::new(modes);
        for (index, &weight) in weights.iter().enumerate() {
            progress.advance(0)?;
            let words = Vec::from_iter(columns.iter().map(|words| normalize(&words[index])));
            builder.add(&Vec::from_iter(words.iter().map(|word| &**word)), weight)?;
        }
        builder.finish().map(wrap_tensor)
    })
}

fn read_select_options(keywords: &Keywords) -> PyResult<TensorSelectOptions> {
    let mut options = TensorSelectOptions {
        slices: Vec::new(),
        keep: keywords.get_terms("keep")?,
        weight: keywords.get_choice("weight")?.unwrap_or_default(),
        min_count: keywords.get_or("min_count", 0.0)?,
    };
    for assignment in keywords.get_assignments("slice")? {
        options.add_slice(&assignment).map_err(to_exception)?;
    }
    Ok(options)
}

#[pyfunction]
pub fn read_tensor(py: Python, keywords: Keywords) -> PyResult<Data> {
    let sources = keywords.get_sources("files")?;
    let columns = keywords.get_terms("columns")?;
    let options = TensorReadOptions {
        columns: (!columns.is_empty())
            .then(|| parse_notation("columns", &columns.join(",")))
            .transpose()?,
        triples: TripleOptions {
            prepositions: keywords.is_true("prepositions")?,
            pronouns: keywords.is_true("pronouns")?,
            keep_case: keywords.is_true("keep_case")?,
            skip_bad: keywords.is_true("skip_bad")?,
        },
    };
    let selection = read_select_options(&keywords)?;
    work::run(py, move |progress| {
        Tensor::read_with(&sources, &options, progress)?.select(&selection).map(wrap_tensor)
    })
}

#[pyfunction]
pub fn select_tensor(py: Python, data: Data, keywords: Keywords) -> PyResult<Data> {
    let options = read_select_options(&keywords)?;
    work::run(py, move |_| data.tensor()?.select(&options).map(wrap_tensor))
}

/// Returns the word index of each entry in each mode, and the weights.
#[pyfunction]
pub fn get_tensor_entries<'py>(
    py: Python<'py>,
    data: &Data,
) -> PyResult<(Vec<Array<'py, u32>>, Array<'py, f64>)> {
    let tensor = data.tensor().map_err(to_exception)?;
    let modes = (0..tensor.order()).map(|mode| PyArray1::from_slice(py, tensor.coordinates(mode)));
    Ok((modes.collect(), PyArray1::from_slice(py, tensor.weights())))
}

#[pyfunction]
pub fn unfold_tensor(py: Python, data: Data, keywords: Keywords) -> PyResult<Data> {
    let options = UnfoldOptions {
        mode: keywords.get_labels("mode")?.map(|labels| labels.join(",")),
        direct_sum: keywords.is_true("direct_sum")?,
    };
    if options.direct_sum && options.mode.is_none() {
        return Err(PyValueError::new_err("`direct_sum` requires a `mode`"));
    }
    work::run(py, move |_| data.tensor()?.to_model_with(&options).map(Data::from_model))
}

/// A mode's name, its words, and a row for each.
type ModeFactor<'py> = (String, Vec<String>, Bound<'py, PyArray2<f32>>);

/// Returns the summary of the fit, the core and the factors.
#[pyfunction]
pub fn factor_tensor<'py>(
    py: Python<'py>,
    data: Data,
    keywords: Keywords,
) -> PyResult<(Bound<'py, PyAny>, Array<'py, f64>, Vec<ModeFactor<'py>>)> {
    let default = FactorOptions::default();
    let options = FactorOptions {
        method: keywords.get_choice("method")?.unwrap_or_default(),
        rank: keywords.get_integers("rank")?,
        weight: keywords.get_choice("weight")?,
        top: keywords.get_or("top", default.top)?,
        iterations: keywords.get_or("iterations", default.iterations)?,
        starts: keywords.get("starts")?,
        seed: keywords.get_or("seed", default.seed)?,
        ..default
    };
    let decomposition = work::run(py, move |progress| data.tensor()?.factor(&options, progress))?;
    let summary = to_fields(py, &decomposition)?;
    let mut factors = Vec::new();
    for (axis, rows) in decomposition.axes.iter().zip(decomposition.factors) {
        let words = axis.words().iter().map(str::to_owned).collect();
        factors.push((axis.name().to_owned(), words, rows.into_pyarray(py)));
    }
    Ok((summary, PyArray1::from_iter(py, decomposition.core), factors))
}

#[pyfunction]
pub fn find_triconcepts<'py>(
    py: Python<'py>,
    data: Data,
    keywords: Keywords,
) -> PyResult<Vec<Vec<Bound<'py, PyList>>>> {
    let min_sizes = match keywords.get_integers("min_size")?[..] {
        [] => [0; 3],
        [subjects, verbs, objects] => [subjects, verbs, objects],
        ref sizes => {
            return Err(to_exception(Error::invalid_parameter(
                "min_size",
                format!("{sizes:?}"),
                "3 integers",
            )));
        }
    };
    let axes = data.tensor().map_err(to_exception)?.axes();
    let strings = Vec::from_iter(axes.iter().map(|axis| LabelStrings::new(py, axis.words())));
    let triconcepts = work::run(py, move |progress| {
        let tensor = data.tensor()?;
        let triples = tensor.to_triples()?;
        let context = TriContext::new([0, 1, 2].map(|mode| tensor.words(mode).clone()), triples)?;
        let mut triconcepts = Vec::new();
        TriMiner::new(&context).min_sizes(min_sizes).progress(progress).stream(
            |batch: &mut Vec<_>, triconcept| batch.push(triconcept.map(<[u32]>::to_vec)),
            |batch| {
                triconcepts.extend(batch);
                ControlFlow::Continue(())
            },
        )?;
        Ok(triconcepts)
    })?;
    convert_all(py, triconcepts, |sides| {
        sides.iter().zip(&strings).map(|(indices, strings)| strings.to_list(py, indices)).collect()
    })
}
