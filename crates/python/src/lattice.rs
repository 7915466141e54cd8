//! Concept lattices.

use std::sync::Arc;

use numpy::IntoPyArray;
use polysem::Error;
use polysem::concepts::{LatticeFormat, LatticeOptions, ObjectLabels};
use polysem::io::Destination;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::concepts::ConceptQuery;
use crate::context::is_small;
use crate::data::Data;
use crate::error::to_exception;
use crate::keywords::Keywords;
use crate::work;

#[pyclass(frozen, module = "polysem._native")]
pub struct Lattice(Arc<polysem::Lattice>);

#[pymethods]
impl Lattice {
    #[new]
    fn new(py: Python, data: &Data, keywords: Keywords) -> PyResult<Self> {
        let query = ConceptQuery::new(data, &keywords)?;
        let max_concepts = keywords.get_or("max_concepts", LatticeOptions::DEFAULT_MAX_CONCEPTS)?;
        let options = LatticeOptions { top: query.top, rank: query.rank, max_concepts };
        work::run_inline_if(py, is_small(&query.context), move |progress| {
            match polysem::Lattice::with_options(&query.build_miner(progress)?, &options) {
                Err(Error::LimitExceeded { quantity, .. })
                    if quantity == LatticeOptions::CONCEPT_COUNT_QUANTITY =>
                {
                    Err(Error::invalid(format!(
                        "there are over {max_concepts} concepts; select fewer by `min_extent` or \
                         `top`, or raise `max_concepts`"
                    )))
                }
                result => Ok(Self(result?.into())),
            }
        })
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// Returns the flattened `[upper, lower]` concept indices of the edges.
    fn get_edges<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        Vec::from_iter(self.0.edges().flatten()).into_pyarray(py)
    }

    fn get_supports<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        let supports = (0..self.0.len() as u32).map(|index| self.0.support(index) as u32);
        Vec::from_iter(supports).into_pyarray(py)
    }

    fn get_concept(&self, index: i64) -> PyResult<(Vec<u32>, Vec<u32>)> {
        let index = self.resolve_index(index)?;
        Ok((self.0.extent(index), self.0.intent(index).to_vec()))
    }

    /// Returns the upper and the lower neighbours.
    fn get_neighbours(&self, index: i64) -> PyResult<(Vec<u32>, Vec<u32>)> {
        let index = self.resolve_index(index)?;
        Ok((self.0.upper(index).to_vec(), self.0.lower(index).to_vec()))
    }

    fn meet(&self, first: i64, second: i64) -> PyResult<Option<u32>> {
        Ok(self.0.meet(self.resolve_index(first)?, self.resolve_index(second)?))
    }

    fn join(&self, first: i64, second: i64) -> PyResult<Option<u32>> {
        Ok(self.0.join(self.resolve_index(first)?, self.resolve_index(second)?))
    }

    fn save(&self, keywords: Keywords) -> PyResult<()> {
        let destination = keywords.require_destination("path")?;
        let format = match keywords.get_choice("to")? {
            Some(format) => format,
            None => LatticeFormat::from_destination(&destination).map_err(to_exception)?,
        };
        destination.check_text(&[]).map_err(to_exception)?;
        self.write(destination, format, &keywords)
    }

    fn render_svg(&self, keywords: Keywords) -> PyResult<String> {
        let destination = Destination::memory("lattice.svg");
        self.write(destination.clone(), LatticeFormat::Svg, &keywords)?;
        Ok(String::from_utf8(destination.take_bytes())?)
    }
}

impl Lattice {
    fn write(
        &self,
        destination: Destination,
        format: LatticeFormat,
        keywords: &Keywords,
    ) -> PyResult<()> {
        let max_concepts = keywords.get_or("max_concepts", LatticeOptions::MAX_DRAWN_CONCEPTS)?;
        let concept_count = self.0.len() as u64;
        if format.is_diagram() && !(1..=max_concepts).contains(&concept_count) {
            return Err(to_exception(Error::invalid(format!(
                "a diagram must have from 1 to `max_concepts` = {max_concepts} concepts, got {concept_count}"
            ))));
        }
        let labels = if keywords.is_true("no_extents")? {
            ObjectLabels::Counts
        } else {
            ObjectLabels::Names
        };
        let lattice = self.0.clone();
        work::run(keywords.py(), move |progress| {
            progress.start_stage(if format.is_diagram() { "Drawing" } else { "Writing" }, None);
            let destination = destination.with_progress(progress);
            destination
                .write(|output| lattice.write(format, labels, "Concept lattice", output, progress))
        })
    }

    /// A negative index counts from the end.
    fn resolve_index(&self, index: i64) -> PyResult<u32> {
        let length = self.0.len() as i64;
        if (-length..length).contains(&index) {
            return Ok(index.rem_euclid(length) as u32);
        }
        Err(PyIndexError::new_err(format!("concept {index} is out of range for {length} concepts")))
    }
}
