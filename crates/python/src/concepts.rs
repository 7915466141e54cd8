//! Mining the concepts of a context.

use std::ops::ControlFlow;
use std::process;
use std::sync::mpsc::{Receiver, channel, sync_channel};
use std::sync::{Mutex, PoisonError};

use numpy::IntoPyArray;
use polysem::concepts::{CoverOptions, MiningOptions, Rank, Stability};
use polysem::{Context, Miner, Progress, Result};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::arrays::Array;
use crate::context::{get_context, is_small, read_nonempty_labels};
use crate::data::Data;
use crate::error::to_exception;
use crate::keywords::{Keywords, reject_conflict};
use crate::monitor::ProgressMonitor;
use crate::results::{LabelStrings, convert_all};
use crate::threads::Pool;
use crate::work::{self, Task};

/// The maximum number of batches that a [`ConceptStream`] buffers.
const QUEUE_CAPACITY: usize = 2;

/// A context, and the keywords that select its concepts.
pub struct ConceptQuery {
    pub context: Context,
    options: MiningOptions,
    pub top: Option<u64>,
    pub rank: Rank,
}

impl ConceptQuery {
    pub fn new(data: &Data, keywords: &Keywords) -> PyResult<Self> {
        let top = keywords.get("top")?;
        let limit = keywords.get("limit")?;
        let rank = keywords.get_choice("by")?.unwrap_or_default();
        let default = MiningOptions::default();
        let options = MiningOptions {
            min_extent: keywords.get_or("min_extent", default.min_extent)?,
            min_intent: keywords.get_or("min_intent", default.min_intent)?,
            max_extent: keywords.get("max_extent")?,
            max_intent: keywords.get("max_intent")?,
            min_area: keywords.get_or("min_area", default.min_area)?,
            objects: read_nonempty_labels(keywords, "object")?,
            attributes: read_nonempty_labels(keywords, "attribute")?,
            // `top` caps the result of `Miner::count`. `Miner::top` ignores `limit`.
            limit: top.or(limit),
            part: keywords.get_parsed("part")?,
            max_simd: keywords.get_choice("simd")?,
        };
        match top {
            Some(_) if limit.is_some() => Err(reject_conflict("top", "limit")),
            Some(_) if options.part.is_some() => Err(reject_conflict("top", "part")),
            None if rank != Rank::default() => Err(PyValueError::new_err("`by` requires `top`")),
            _ => Ok(Self { context: get_context(data)?, options, top, rank }),
        }
    }

    pub fn build_miner(&self, progress: &Progress) -> Result<Miner<'_>> {
        Ok(Miner::with_options(&self.context, &self.options)?.progress(progress))
    }

    fn mine_batches(
        &self,
        has_extents: bool,
        progress: &Progress,
        mut sink: impl FnMut(ConceptBatch) -> ControlFlow<()>,
    ) -> Result<()> {
        let miner = self.build_miner(progress)?;
        if let Some(top) = self.top {
            let mut batch = ConceptBatch::default();
            for concept in miner.top(top, self.rank)?.iter() {
                let extent = if has_extents { concept.extent } else { &[] };
                batch.push(concept.extent.len(), extent, concept.intent);
            }
            _ = sink(batch);
            return Ok(());
        }
        miner.stream(
            |batch: &mut ConceptBatch, view| {
                if has_extents {
                    let concept = view.to_concept_ref();
                    batch.push(concept.extent.len(), concept.extent, concept.intent);
                } else {
                    batch.push(view.extent_len(), &[], view.intent());
                }
            },
            sink,
        )
    }

    /// Sends each batch, and then any error. `send` returns whether the receiver still exists.
    fn send_batches(&self, progress: &Progress, send: impl Fn(Result<ConceptBatch>) -> bool) {
        let sink = |batch| {
            if send(Ok(batch)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if let Err(error) = self.mine_batches(true, progress, sink) {
            send(Err(error));
        }
    }
}

/// The size of each extent, all their objects, the size of each intent, and all their attributes.
#[derive(Default)]
struct ConceptBatch([Vec<u32>; 4]);

impl ConceptBatch {
    fn push(&mut self, support: usize, extent: &[u32], intent: &[u32]) {
        let [supports, objects, intent_sizes, attributes] = &mut self.0;
        supports.push(support as u32);
        objects.extend_from_slice(extent);
        intent_sizes.push(intent.len() as u32);
        attributes.extend_from_slice(intent);
    }

    /// Returns `false` if an allocation fails, which would otherwise abort the interpreter.
    fn try_append(&mut self, other: Self) -> bool {
        for (values, other_values) in self.0.iter_mut().zip(other.0) {
            if values.try_reserve(other_values.len()).is_err() {
                return false;
            }
            values.extend(other_values);
        }
        true
    }
}

#[pyfunction]
pub fn count_concepts(py: Python, data: &Data, keywords: Keywords) -> PyResult<u64> {
    let query = ConceptQuery::new(data, &keywords)?;
    work::run_inline_if(py, is_small(&query.context), move |progress| {
        query.build_miner(progress)?.count()
    })
}

#[pyfunction]
pub fn mine_concepts<'py>(
    py: Python<'py>,
    data: &Data,
    keywords: Keywords,
) -> PyResult<[Array<'py, u32>; 4]> {
    let query = ConceptQuery::new(data, &keywords)?;
    let has_extents = keywords.get_or("extents", true)?;
    let concepts = work::run_inline_if(py, is_small(&query.context), move |progress| {
        let mut concepts = ConceptBatch::default();
        let mut is_complete = true;
        query.mine_batches(has_extents, progress, |batch| {
            is_complete &= concepts.try_append(batch);
            if is_complete { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(is_complete.then_some(concepts))
    })?;
    let message = "the concepts do not fit in memory; use `iter_concepts`";
    let concepts = concepts.ok_or_else(|| PyMemoryError::new_err(message))?;
    Ok(concepts.0.map(|values| values.into_pyarray(py)))
}

/// A value, or its lower and upper bound.
#[derive(IntoPyObject)]
pub enum Estimate {
    Exact(f64),
    Bounds([f64; 2]),
}

/// An extent, an intent, the support, the area, Δ, the stability and its bits.
type StabilityRow<'py> =
    (Bound<'py, PyList>, Bound<'py, PyList>, usize, u64, Option<usize>, Estimate, Estimate);

#[pyfunction]
pub fn compute_stabilities<'py>(
    py: Python<'py>,
    data: &Data,
    keywords: Keywords,
) -> PyResult<Vec<StabilityRow<'py>>> {
    let query = ConceptQuery::new(data, &keywords)?;
    let objects = LabelStrings::new(py, query.context.objects());
    let attributes = LabelStrings::new(py, query.context.attributes());
    let (concepts, stabilities) = Task::from_keywords(&keywords)?.run(py, move |progress| {
        let miner = query.build_miner(progress)?;
        let concepts =
            query.top.map_or_else(|| miner.collect(), |top| miner.top(top, query.rank))?;
        let stabilities = query.context.compute_stabilities(&concepts, progress)?;
        Ok((concepts, stabilities))
    })?;
    convert_all(py, concepts.iter().zip(stabilities), |(concept, stability)| {
        let (value, bits) = match stability.bits {
            Some(bits) => (
                Estimate::Exact(Stability::bits_to_value(bits)),
                Estimate::Exact(if bits.is_finite() { bits } else { f64::NAN }),
            ),
            None => (
                Estimate::Bounds(stability.bounds.map(Stability::bits_to_value)),
                Estimate::Bounds(stability.bounds),
            ),
        };
        let support = concept.extent.len();
        let area = support as u64 * concept.intent.len() as u64;
        let extent = objects.to_list(py, concept.extent)?;
        Ok((
            extent,
            attributes.to_list(py, concept.intent)?,
            support,
            area,
            stability.delta,
            value,
            bits,
        ))
    })
}

/// An extent, an intent, the number of newly covered crosses, and the cumulative coverage.
type CoverRow<'py> = (Bound<'py, PyList>, Bound<'py, PyList>, u64, f64);

#[pyfunction]
pub fn find_cover<'py>(
    py: Python<'py>,
    data: &Data,
    keywords: Keywords,
) -> PyResult<Vec<CoverRow<'py>>> {
    let context = get_context(data)?;
    let objects = LabelStrings::new(py, context.objects());
    let attributes = LabelStrings::new(py, context.attributes());
    let options = CoverOptions {
        coverage: keywords.get_or("coverage", CoverOptions::default().coverage)?,
        limit: keywords.get("limit")?,
    };
    let cover = Task::from_keywords(&keywords)?
        .run(py, move |progress| context.find_cover(&options, progress))?;
    convert_all(py, cover.iter(), |step| {
        let extent = objects.to_list(py, step.concept.extent)?;
        Ok((extent, attributes.to_list(py, step.concept.intent)?, step.gain as u64, step.coverage))
    })
}

type ConceptRow<'py> = (Bound<'py, PyTuple>, Bound<'py, PyTuple>);

/// A background search that sends batches through a bounded queue. Dropping it cancels the search.
#[pyclass(module = "polysem._native")]
pub struct ConceptStream {
    objects: LabelStrings,
    attributes: LabelStrings,
    batches: Mutex<Receiver<Result<ConceptBatch>>>,
    monitor: ProgressMonitor,
    /// The process that runs the search, or `None` if a small context was mined in the constructor.
    process_id: Option<u32>,
}

#[pymethods]
impl ConceptStream {
    #[new]
    fn new(py: Python, data: &Data, keywords: Keywords) -> PyResult<Self> {
        let query = ConceptQuery::new(data, &keywords)?;
        let monitor = ProgressMonitor::new();
        let progress = monitor.progress.clone();
        // An unknown label is reported now, and not by the first batch.
        query.build_miner(&progress).map_err(to_exception)?;
        let objects = LabelStrings::new(py, query.context.objects());
        let attributes = LabelStrings::new(py, query.context.attributes());
        let process_id = (!is_small(&query.context)).then(process::id);
        let batches = if process_id.is_none() {
            let (sender, batches) = channel();
            work::run_inline(py, |progress| {
                query.send_batches(progress, |batch| sender.send(batch).is_ok());
                Ok(batches)
            })?
        } else {
            let (sender, batches) = sync_channel(QUEUE_CAPACITY);
            let pool = Pool::acquire(py, None)?;
            let search = move || query.send_batches(&progress, |batch| sender.send(batch).is_ok());
            std::thread::Builder::new().spawn(move || pool.threads.install(search))?;
            batches
        };
        Ok(Self { objects, attributes, batches: batches.into(), monitor, process_id })
    }

    /// Returns the next batch of `(extent, intent)` pairs, or `None` at the end.
    fn next_batch<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Vec<ConceptRow<'py>>>> {
        if self.process_id.is_some_and(|process_id| process_id != process::id()) {
            return Err(PyRuntimeError::new_err(
                "an `iter_concepts` iterator cannot be used after a fork",
            ));
        }
        let batches = self.batches.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.monitor.hide_bar(py)?;
        let batch = self.monitor.wait(py, batches);
        self.monitor.hide_bar(py)?;
        let Some(batch) = batch?.transpose().map_err(to_exception)? else { return Ok(None) };
        let [supports, objects, intent_sizes, attributes] = batch.0;
        let mut objects = &objects[..];
        let mut attributes = &attributes[..];
        let mut rows = Vec::with_capacity(supports.len());
        for (support, intent_size) in supports.into_iter().zip(intent_sizes) {
            let extent = objects.split_off(..support as usize).unwrap_or_default();
            let intent = attributes.split_off(..intent_size as usize).unwrap_or_default();
            rows.push((self.objects.to_tuple(py, extent)?, self.attributes.to_tuple(py, intent)?));
        }
        Ok(Some(rows))
    }
}
