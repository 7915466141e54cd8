//! Counting and enumeration of triconcepts.

use std::cell::Cell;
use std::cmp::Reverse;
use std::ops::ControlFlow;

use polysem_io::{Progress, Result};

use super::context::{TriContext, Triconcept};
use super::unfolding::Unfolding;

/// Finds the concepts of a [`TriContext`]: by default all, including the up to three that have an
/// empty side.
///
/// The algorithm is the nested search of TRIAS (Jäschke and others 2006). An outer
/// [`Miner`](crate::Miner) enumerates the concepts of one side against the pairs of the other two,
/// and an inner one those of each intent, read as a binary relation. So the time grows with the
/// number of dyadic concepts of both levels, which may exceed the number of triconcepts.
///
/// A concept with one member on some side, as nearly all are in sparse data, is found in the slice
/// of that member alone. The order is the same on any number of threads.
///
/// ```
/// use polysem_concepts::{Labels, TriContext, TriMiner};
///
/// let sides = [["otter", "heron"], ["eat", "stalk"], ["eel", "newt"]].map(Labels::from_iter);
/// let pond = TriContext::new(sides, vec![[0, 0, 0], [1, 0, 0], [1, 1, 1]])?;
/// assert_eq!(TriMiner::new(&pond).min_sizes([1, 1, 1]).count()?, 2);
/// # Ok::<(), polysem_concepts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TriMiner<'a> {
    pub(super) context: &'a TriContext,
    min_sizes: [usize; 3],
    progress: Progress,
}

impl<'a> TriMiner<'a> {
    /// Returns a miner of every concept of `context`.
    pub fn new(context: &'a TriContext) -> Self {
        Self { context, min_sizes: [0; 3], progress: Progress::default() }
    }

    /// Selects the concepts with at least `min_sizes[side]` members on each side.
    pub fn min_sizes(self, min_sizes: [usize; 3]) -> Self {
        Self { min_sizes, ..self }
    }

    /// Reports to `progress`, and stops when it is cancelled.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Returns the number of concepts.
    ///
    /// # Errors
    ///
    /// Fails if the progress handle is cancelled.
    pub fn count(&self) -> Result<u64> {
        self.count_up_to(u64::MAX)
    }

    /// Returns the number of concepts, or `limit` as soon as the count reaches it.
    ///
    /// # Errors
    ///
    /// Fails if the progress handle is cancelled.
    pub fn count_up_to(&self, limit: u64) -> Result<u64> {
        let mut total = 0;
        self.stream(
            |count: &mut u64, _| *count += 1,
            |count| {
                total += count;
                if total < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        )?;
        Ok(total.min(limit))
    }

    /// Enumerates the concepts in parallel.
    ///
    /// The mining threads call `record` to add a concept to a batch. The calling thread passes the
    /// batches to `sink` in order, until it returns `Break`.
    ///
    /// # Errors
    ///
    /// Fails if the progress handle is cancelled.
    pub fn stream<B: Default + Send>(
        &self,
        record: impl Fn(&mut B, Triconcept) + Sync,
        mut sink: impl FnMut(B) -> ControlFlow<()>,
    ) -> Result<()> {
        // The outer search takes the largest side, which leaves the smallest slices.
        let mut sides = [0, 1, 2];
        sides.sort_by_key(|&side| Reverse(self.context.sides[side].len()));
        let mut min_sizes = self.min_sizes.map(|size| size.max(1));
        let flow = Cell::new(ControlFlow::Continue(()));
        let mut sink = |batch| {
            flow.set(sink(batch));
            flow.get()
        };
        // Find the concepts with one member on each side in turn, and exclude them from later
        // steps.
        for _ in 0..3 {
            if min_sizes[sides[0]] == 1 && flow.get().is_continue() {
                let unfolding = Unfolding::new(self.context, sides, min_sizes)?;
                unfolding.stream_singletons(&self.progress, &record, &mut sink)?;
                min_sizes[sides[0]] = 2;
            }
            sides.rotate_left(1);
        }
        if flow.get().is_continue() {
            let unfolding = Unfolding::new(self.context, sides, min_sizes)?;
            unfolding.stream_nested(&self.progress, &record, &mut sink)?;
        }
        if flow.get().is_continue() {
            let mut batch = B::default();
            self.emit_empty_concepts(|concept| record(&mut batch, concept));
            let _ = sink(batch);
        }
        Ok(())
    }

    /// Emits the concepts that have one empty side and two complete ones. Such a concept exists
    /// unless a member of the empty side has all pairs of the other two.
    fn emit_empty_concepts(&self, mut emit: impl FnMut(Triconcept)) {
        let TriContext { sides, triples } = self.context;
        let members = sides.each_ref().map(|side| Vec::from_iter(0..side.len() as u32));
        for empty_side in 0..3 {
            let concept =
                [0, 1, 2].map(|side| if side == empty_side { &[] } else { &members[side][..] });
            let pair_count =
                members[(empty_side + 1) % 3].len() * members[(empty_side + 2) % 3].len();
            let mut degrees = vec![0; members[empty_side].len()];
            for triple in triples {
                degrees[triple[empty_side] as usize] += 1;
            }
            if !degrees.contains(&pair_count)
                && (0..3).all(|side| concept[side].len() >= self.min_sizes[side])
            {
                emit(concept);
            }
        }
    }
}
