//! The distance of words or points from a shape.

use numpy::PyReadonlyArray2;
use polysem::Error;
use polysem::geometry::{PairSearch, Shape, ShapeOptions};
use polysem::subspace::find_pairs_in_sense;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::data::Data;
use crate::error::to_exception;
use crate::inputs::call_converter;
use crate::keywords::{Keywords, parse_choice};
use crate::results::{Renderer, to_fields};
use crate::space::get_space;
use crate::work::{self, Task};

/// The maximum corner count on the calling thread. Permuting more takes over a millisecond.
const MAX_INLINE_CORNERS: usize = 6;

type DrawnResult<'py> = (Bound<'py, PyAny>, Renderer);

fn read_shape(name: &str, corner_count: usize, keywords: &Keywords) -> PyResult<Shape> {
    match (parse_choice("shape", name)?, keywords.get_object("equation")?) {
        (Shape::Linear(_), Some(value)) => {
            let equations: Vec<Vec<f64>> =
                call_converter(keywords.py(), "to_equations", (value,))?.extract()?;
            Shape::from_equations(&equations, corner_count).map_err(to_exception)
        }
        (Shape::Linear(_), None) | (_, Some(_)) => Err(PyValueError::new_err(
            "`equation` is required for the shape linear, and invalid for other shapes",
        )),
        (shape, None) => Ok(shape),
    }
}

fn read_axis_count(keywords: &Keywords) -> PyResult<Option<usize>> {
    match keywords.get("axes")? {
        Some(count) if !(2..=3).contains(&count) => {
            Err(to_exception(Error::invalid_parameter("axes", count, "2 or 3")))
        }
        count => Ok(count),
    }
}

/// Returns whether `norm` scales the vectors to unit length, if it is given.
fn read_unit_norm(keywords: &Keywords) -> PyResult<Option<bool>> {
    Ok(keywords.get_literal("norm", &["given", "unit"])?.map(|norm| norm == "unit"))
}

#[pyfunction]
pub fn measure_words<'py>(
    py: Python<'py>,
    data: &Data,
    shape: &str,
    words: Vec<String>,
    keywords: Keywords,
) -> PyResult<DrawnResult<'py>> {
    let shape = read_shape(shape, words.len(), &keywords)?;
    let options = ShapeOptions {
        order: keywords.get_choice("order")?,
        unit: read_unit_norm(&keywords)?.unwrap_or(false),
    };
    let axis_count = read_axis_count(&keywords)?;
    let space = get_space(data, &keywords)?;
    let measurement = Task::from_keywords(&keywords)?.run_inline_if(
        py,
        words.len() <= MAX_INLINE_CORNERS,
        move |progress| {
            space.measure_shape(
                &shape,
                &Vec::from_iter(words.iter().map(String::as_str)),
                &options,
                progress,
            )
        },
    )?;
    Ok((to_fields(py, &measurement)?, Renderer::new(move || Ok(measurement.to_svg(axis_count)))))
}

/// The points are labelled by their row numbers.
#[pyfunction]
pub fn measure_points<'py>(
    py: Python<'py>,
    shape: &str,
    points: PyReadonlyArray2<f64>,
    keywords: Keywords,
) -> PyResult<DrawnResult<'py>> {
    let points = points.as_array().to_owned();
    let shape = read_shape(shape, points.nrows(), &keywords)?;
    let order = keywords.get_choice("order")?;
    let axis_count = read_axis_count(&keywords)?;
    let measurement = work::run_inline_if(py, points.nrows() <= MAX_INLINE_CORNERS, move |_| {
        let labels = Vec::from_iter((0..points.nrows()).map(|index| index.to_string()));
        shape.measure(points.view(), &Vec::from_iter(labels.iter().map(String::as_str)), order)
    })?;
    Ok((to_fields(py, &measurement)?, Renderer::new(move || Ok(measurement.to_svg(axis_count)))))
}

/// Two words, and their distance, normalized distance and corrected distance.
type PairRow = ([String; 2], f64, f64, f64);

#[pyfunction]
pub fn find_pairs(
    py: Python,
    data: Data,
    words: [String; 2],
    keywords: Keywords,
) -> PyResult<Vec<PairRow>> {
    let default = PairSearch::default();
    let search = PairSearch {
        limit: keywords.get_or("top", default.limit)?,
        candidates: keywords.get_or("candidates", default.candidates)?,
        unit: read_unit_norm(&keywords)?.unwrap_or(default.unit),
    };
    let sense = keywords.get("sense")?;
    let space = get_space(&data, &keywords)?;
    let pairs = Task::from_keywords(&keywords)?.run(py, move |progress| {
        let given = [space.word(&words[0])?, space.word(&words[1])?];
        match sense {
            Some(sense) => {
                find_pairs_in_sense(&space, data.model()?, given, sense, &search, progress)
            }
            None => space.find_pairs(given, &search, |_| true, progress),
        }
    })?;
    Ok(pairs
        .into_iter()
        .map(|pair| (pair.words, pair.distance, pair.normalized, pair.corrected))
        .collect())
}
