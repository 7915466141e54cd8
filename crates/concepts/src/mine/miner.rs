//! The builder that selects concepts.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use polysem_io::{Partition, Progress};

use super::bounds::Bounds;
use crate::{Context, SimdLevel};

/// Finds the concepts of a [`Context`]: by default all of them, top and bottom included.
///
/// The algorithm is Close-by-One (Kuznetsov 1993), with a data layout selected for each search
/// node. It takes O(objects × attributes × min(objects, attributes)) time per concept at worst, and
/// its memory does not grow with the number of concepts. It uses as many threads as the current
/// rayon pool has. The order of the concepts depends neither on that number nor on the CPU.
///
/// ```
/// use std::ops::ControlFlow;
/// use polysem_concepts::{Context, Miner};
///
/// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("newt", "lays eggs")]);
/// let newt = pond.objects().require("object", "newt")?;
/// let mut sizes = Vec::new();
/// Miner::new(&pond).with_object(newt).for_each(|concept| {
///     sizes.push((concept.extent.len(), concept.intent.len()));
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(sizes, [(2, 1), (1, 2)]);
/// # Ok::<(), polysem_concepts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Miner<'a> {
    pub(crate) context: &'a Context,
    /// The bounds, with objects as rows.
    pub(super) bounds: Bounds,
    pub(crate) limit: u64,
    pub(super) part: Partition,
    pub(super) objects: Vec<u32>,
    pub(super) attributes: Vec<u32>,
    pub(super) simd: SimdLevel,
    pub(crate) progress: Progress,
    /// Ends the search when it is set, without cancelling `progress`.
    pub(super) stop_flag: Option<Arc<AtomicBool>>,
}

impl<'a> Miner<'a> {
    /// Returns a miner of every concept of `context`.
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            bounds: Bounds::NONE,
            limit: u64::MAX,
            part: Partition::WHOLE,
            objects: Vec::new(),
            attributes: Vec::new(),
            simd: SimdLevel::Avx512,
            progress: Progress::default(),
            stop_flag: None,
        }
    }

    /// Returns a miner with the same settings for another context.
    pub(crate) fn clone_with_context<'b>(&self, context: &'b Context) -> Miner<'b> {
        let Self {
            context: _,
            bounds,
            limit,
            part,
            objects,
            attributes,
            simd,
            progress,
            stop_flag,
        } = self.clone();
        Miner { context, bounds, limit, part, objects, attributes, simd, progress, stop_flag }
    }

    /// Selects the concepts with at least `object_count` objects.
    pub fn min_extent(mut self, object_count: usize) -> Self {
        self.bounds.min_rows = object_count;
        self
    }

    /// Selects the concepts with at most `object_count` objects.
    pub fn max_extent(mut self, object_count: usize) -> Self {
        self.bounds.max_rows = object_count;
        self
    }

    /// Selects the concepts with at least `attribute_count` attributes.
    pub fn min_intent(mut self, attribute_count: usize) -> Self {
        self.bounds.min_columns = attribute_count;
        self
    }

    /// Selects the concepts with at most `attribute_count` attributes.
    pub fn max_intent(mut self, attribute_count: usize) -> Self {
        self.bounds.max_columns = attribute_count;
        self
    }

    /// Selects the concepts for which objects × attributes is at least `area`.
    pub fn min_area(mut self, area: u64) -> Self {
        self.bounds.min_area = area;
        self
    }

    /// Stops after `limit` concepts. An enumeration with a limit runs on one thread.
    pub fn limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Selects one part of the concepts, for a distributed job. With the same context, options and
    /// release of polysem, the parts are disjoint and cover all concepts, on any mix of machines.
    pub fn part(self, part: Partition) -> Self {
        Self { part, ..self }
    }

    /// Selects the concepts whose extent contains `object`, and the objects of earlier calls.
    pub fn with_object(mut self, object: u32) -> Self {
        self.objects.push(object);
        self
    }

    /// Selects the concepts whose intent contains `attribute`, and the attributes of earlier calls.
    pub fn with_attribute(mut self, attribute: u32) -> Self {
        self.attributes.push(attribute);
        self
    }

    /// Sets the highest SIMD instruction set to use.
    pub fn max_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Reports to `progress`, and stops when it is cancelled.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }
}
