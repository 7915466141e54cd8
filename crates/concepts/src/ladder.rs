//! The concepts of a weighted matrix at several thresholds.

use std::ops::ControlFlow;

use polysem_io::{Error, Progress, Result};
use polysem_matrix::{Matrix, Weight, Weighting};

use crate::derivation::DerivationIndex;
use crate::{ConceptRef, Concepts, Context, Miner};

/// A weighted matrix thresholded at several *levels*. The *cut* at a level is the context with a
/// cross for each entry that is at least that level.
///
/// A concept of one cut remains a concept at higher levels, up to the weight of its smallest entry.
/// Each concept therefore has a highest level.
///
/// ```
/// use std::ops::ControlFlow;
/// use polysem_concepts::{Ladder, Miner, Progress};
/// use polysem_matrix::Matrix;
///
/// let skill = Matrix::from_labelled([("otter", "swims", 3.0), ("heron", "swims", 1.0)])?;
/// let mut concepts = Vec::new();
/// let ladder = Ladder::new(&skill, &[1.0, 2.0, 3.0], &Progress::default())?;
/// ladder.for_each(&Miner::new(ladder.lowest_cut()).min_intent(1), |level, concept| {
///     concepts.push((level, concept.extent.to_vec()));
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(concepts, [(3.0, vec![0]), (1.0, vec![0, 1])]);
/// # Ok::<(), polysem_concepts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ladder {
    /// Each level with its context, in descending order of level.
    cuts: Vec<(f64, Context)>,
}

impl Ladder {
    /// Returns the cuts of `matrix` at `levels`, given in any order. A zero is never a cross.
    ///
    /// # Errors
    ///
    /// Fails if `levels` is empty or has a value that is not finite, or if `progress` is cancelled.
    pub fn new(matrix: &Matrix, levels: &[f64], progress: &Progress) -> Result<Self> {
        if levels.is_empty() || !levels.iter().all(|level| level.is_finite()) {
            return Err(Error::invalid_parameter(
                "levels",
                format!("{levels:?}"),
                "one or more finite numbers",
            ));
        }
        let mut levels = levels.to_vec();
        levels.sort_by(|a, b| b.total_cmp(a));
        levels.dedup();
        let mut cuts = Vec::with_capacity(levels.len());
        for level in levels {
            let weighting =
                Weighting { weight: Weight::Count, threshold: Some(level), ..Weighting::default() };
            cuts.push((level, Context::from_matrix(&matrix.weigh(&weighting, progress)?)));
        }
        Ok(Self { cuts })
    }

    /// Returns each level with its context, in descending order of level.
    pub fn cuts(&self) -> impl ExactSizeIterator<Item = (f64, &Context)> {
        self.cuts.iter().map(|(level, context)| (*level, context))
    }

    /// Returns the cut at the lowest level, which contains the crosses of all the others.
    pub fn lowest_cut(&self) -> &Context {
        let (_, context) = &self.cuts[self.cuts.len() - 1];
        context
    }

    /// Counts the concepts that [`for_each`](Self::for_each) lists.
    ///
    /// # Errors
    ///
    /// Fails as [`Miner::count`] does.
    pub fn count(&self, miner: &Miner) -> Result<u64> {
        let mut concept_count = 0;
        self.for_each(miner, |_, _| {
            concept_count += 1;
            ControlFlow::Continue(())
        })?;
        Ok(concept_count)
    }

    /// Calls `sink` once with each concept of any cut and its highest level, from the highest
    /// level down, until it breaks. Each cut is mined with the options of `miner`, whose
    /// [`limit`](Miner::limit) applies to all levels together.
    ///
    /// # Errors
    ///
    /// Fails as [`Miner::count`] does.
    pub fn for_each(
        &self,
        miner: &Miner,
        mut sink: impl FnMut(f64, ConceptRef) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut higher_cut: Option<DerivationIndex> = None;
        let mut flow = ControlFlow::Continue(());
        let mut remaining_count = miner.limit;
        if remaining_count == 0 {
            return Ok(());
        }
        for (level, context) in self.cuts() {
            miner.clone_with_context(context).limit(u64::MAX).stream(
                |batch: &mut Concepts, view| {
                    let concept = view.to_concept_ref();
                    if !higher_cut.as_ref().is_some_and(|cut| contains_all_crosses(cut, concept)) {
                        batch.push(concept);
                    }
                },
                |batch| {
                    flow = batch.iter().try_for_each(|concept| {
                        sink(level, concept)?;
                        remaining_count -= 1;
                        if remaining_count > 0 {
                            ControlFlow::Continue(())
                        } else {
                            ControlFlow::Break(())
                        }
                    });
                    flow
                },
            )?;
            if flow.is_break() {
                break;
            }
            higher_cut = Some(DerivationIndex::new(context.crosses()));
        }
        Ok(())
    }
}

fn contains_all_crosses(cut: &DerivationIndex, concept: ConceptRef) -> bool {
    concept.extent.iter().all(|&row| concept.intent.iter().all(|&column| cut.contains(row, column)))
}
