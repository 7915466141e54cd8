//! Loading and saving datasets.

use std::path::PathBuf;

use polysem::concepts::{ReshapeOptions, Scaling};
use polysem::geometry::VectorFormat;
use polysem::io::Destination;
use polysem::io::table::Table;
use polysem::{Dataset, Error, Format, Model, OutputFormat, Source};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrays::{WeightingKeywords, weigh_dataset};
use crate::context::{parse_scaling, read_reshape_options};
use crate::data::Data;
use crate::inputs::ReadOptions;
use crate::keywords::{Keywords, reject_conflict};
use crate::work;

/// A stored file, or its contents.
#[derive(FromPyObject)]
pub enum StoredInput {
    Bytes(PyBackedBytes),
    File(PathBuf),
}

impl StoredInput {
    fn into_source(self, name: &str) -> Source {
        match self {
            Self::Bytes(bytes) => Source::memory(name, bytes),
            Self::File(path) => path.into(),
        }
    }
}

fn read_scaling(keywords: &Keywords) -> PyResult<Scaling> {
    let has_row_names = match (keywords.is_true("row_names")?, keywords.is_true("no_row_names")?) {
        (true, true) => return Err(reject_conflict("row_names", "no_row_names")),
        (false, false) => None,
        (has_row_names, _) => Some(has_row_names),
    };
    let x_meaning = keywords.get_choice("x_means")?;
    Ok(Scaling { has_row_names, x_meaning, ..parse_scaling(&keywords.get_assignments("scale")?)? })
}

#[pyfunction]
pub fn load_dataset(py: Python, input: StoredInput, keywords: Keywords) -> PyResult<Data> {
    let source = ReadOptions::from_keywords(&keywords)?.apply(input.into_source("a pickle"));
    let format = keywords.get_choice("from_")?;
    let scaling = read_scaling(&keywords)?;
    let weighting = WeightingKeywords::new(&keywords)?;
    let reshaping = read_reshape_options(&keywords)?;
    let is_scaled = scaling != Scaling::default();
    if is_scaled && (weighting.is_given() || format.is_some_and(|format| format != Format::Cross)) {
        let message = "`scale`, `row_names`, `no_row_names` and `x_means` cannot be used with weighting \
                       keywords, or with a `from_` other than \"cross\"";
        return Err(PyValueError::new_err(message));
    }
    work::run(py, move |progress| {
        let name = source.name();
        let mut dataset = match is_scaled {
            true => Dataset::Context(scaling.apply(&Table::open(source, progress)?, progress)?),
            false => Dataset::open(source, format, progress)?,
        };
        if weighting.is_given() {
            let weighted = weigh_dataset(&dataset, &weighting, progress);
            dataset = weighted.map_err(|error| error.with_file_context(&name))?;
        }
        if reshaping != ReshapeOptions::default() {
            dataset = Dataset::Context(dataset.to_context()?.reshape(&reshaping)?);
        }
        Ok(Data::new(dataset))
    })
}

/// Opens a model from the result of `serialize_dataset`, with its occurrence index.
#[pyfunction]
pub fn load_model_bytes(
    py: Python,
    bytes: PyBackedBytes,
    index: Option<StoredInput>,
) -> PyResult<Data> {
    work::run(py, move |_| {
        let model = Model::open(Source::memory("a pickle", bytes))?;
        Ok(Data::from_model(match index {
            Some(index) => model.with_index_from(index.into_source("the occurrence index")),
            None => model,
        }))
    })
}

#[pyfunction]
pub fn load_bundled_model(py: Python) -> PyResult<Data> {
    work::run(py, |_| polysem::bundled_model().map(Data::from_model))
}

#[pyfunction]
pub fn save_dataset(py: Python, data: Data, keywords: Keywords) -> PyResult<()> {
    let destination = keywords.require_destination("path")?;
    if let Dataset::Vectors(space) = &*data.dataset
        && let Some(format) = keywords.get_choice::<VectorFormat>("to")?
    {
        let space = space.clone();
        return work::run(py, move |progress| {
            space.save(destination.with_progress(progress), format, progress)
        });
    }
    let format = keywords.get_choice::<OutputFormat>("to")?;
    work::run(py, move |progress| data.dataset.save(destination, format, progress))
}

/// Returns the dataset as a file with the extension `suffix`. A model's text is omitted.
#[pyfunction]
pub fn serialize_dataset(py: Python, data: Data, suffix: &str) -> PyResult<Vec<u8>> {
    let destination = Destination::memory(&format!("pickle{suffix}"));
    work::run(py, move |progress| {
        if let Ok(model) = data.model() {
            return model.to_bytes();
        }
        data.dataset.save(destination.clone(), None, progress)?;
        Ok(destination.take_bytes())
    })
}

#[pyfunction]
pub fn save_picture(py: Python, svg: String, keywords: Keywords) -> PyResult<()> {
    let destination = keywords.require_destination("path")?;
    work::run(py, move |_| {
        if destination.extension().as_deref() != Some("svg") {
            return Err(Error::in_file(
                destination.name(),
                "the plot file must have the extension .svg",
            ));
        }
        destination.write(|output| writeln!(output, "{svg}"))
    })
}
