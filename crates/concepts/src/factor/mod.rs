//! Boolean matrix factorisation: covering all crosses with few concepts.

mod subcontext;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use polysem_io::{Error, Progress, Result};
use polysem_matrix::BinaryCsrMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::derivation::DerivationIndex;
use crate::{Concept, ConceptCover, ConceptRef, Context};
use subcontext::DenseSubcontext;

/// The assumed cost of a binary search, relative to a lookup in the [`DerivationIndex`].
const BINARY_SEARCH_COST: usize = 4;

/// The stopping criteria of [`Context::find_cover`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CoverOptions {
    /// The proportion of the crosses to cover, from 0 to 1. The default is 1.
    pub coverage: f64,
    /// The maximum number of concepts.
    pub limit: Option<u64>,
}

impl Default for CoverOptions {
    fn default() -> Self {
        Self { coverage: 1.0, limit: None }
    }
}

/// One concept of a Boolean matrix factorisation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Factor {
    /// The concept.
    #[serde(flatten)]
    pub concept: Concept,
    /// The number of its crosses that no earlier factor covers.
    pub gain: usize,
}

/// A lazy iterator over the factors of a context. See [`Context::factors`].
#[derive(Debug)]
pub struct FactorIter<'a> {
    context: &'a Context,
    index: DerivationIndex,
    /// The attributes of each object that no factor covers yet, in ascending order.
    uncovered_rows: Vec<Vec<u32>>,
    /// For each attribute, the attributes whose closure contains it.
    implied_by: BinaryCsrMatrix,
    /// The number of uncovered crosses in each attribute concept.
    gains: Vec<usize>,
    /// A max-heap of `(gain, attribute)`. A queued gain may be stale, and is an upper bound.
    queue: BinaryHeap<(usize, Reverse<u32>)>,
    /// The index of each attribute in the last [`DenseSubcontext`], and stale for those not in it.
    local_indices: Vec<u32>,
    progress: Progress,
}

impl Context {
    /// Returns the first [`factors`](Self::factors), up to the coverage or the limit of `options`.
    /// Each cross has weight 1.
    ///
    /// # Errors
    ///
    /// Fails if `coverage` is not between 0 and 1, if the subcontext of the objects of one
    /// attribute has more than 2³³ cells, or if `progress` is cancelled.
    pub fn find_cover(&self, options: &CoverOptions, progress: &Progress) -> Result<ConceptCover> {
        if !(0.0..=1.0).contains(&options.coverage) {
            return Err(Error::invalid_parameter("coverage", options.coverage, "between 0 and 1"));
        }
        let cross_count = self.crosses().nonzero_count() as f64;
        let mut factors = self.factors(progress);
        let mut cover = ConceptCover::new(cross_count);
        let mut covered_count = 0;
        while Some(cover.len() as u64) != options.limit
            && covered_count as f64 / cross_count < options.coverage
            && let Some(attribute) = factors.select_best_attribute()
        {
            covered_count += factors.grow_factor(attribute, |concept, gain| {
                cover.push(concept, gain as f64);
                gain
            })?;
        }
        Ok(cover)
    }

    /// Returns an iterator over concepts that together cover every cross. A prefix of them is an
    /// approximate factorisation.
    ///
    /// The algorithm is GreConD (Belohlavek and Vychodil, 2010). Each factor repeatedly adds the
    /// attribute that increases its uncovered crosses the most, with ties going to the lowest
    /// index, until none increases them. Each such step takes O(objects × attributes² / 64) time at
    /// worst.
    ///
    /// ```
    /// use polysem_concepts::{Context, Progress, Result};
    ///
    /// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("newt", "lays eggs")]);
    /// let gains = pond.factors(&Progress::default()).map(|factor| Ok(factor?.gain));
    /// assert_eq!(gains.collect::<Result<Vec<_>>>()?, [2, 1]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    pub fn factors(&self, progress: &Progress) -> FactorIter<'_> {
        let crosses = self.crosses();
        let attribute_count = self.attributes().len();
        progress.start_stage("Covering", crosses.nonzero_count() as u64);
        let index = DerivationIndex::new(crosses);
        let intents: Vec<_> = (0..attribute_count as u32)
            .into_par_iter()
            .map(|attribute| match index.column(attribute) {
                [] => Vec::new(),
                extent => index.find_common_columns(crosses, extent),
            })
            .collect();
        let gains: Vec<_> = (0..)
            .zip(&intents)
            .map(|(attribute, intent)| intent.len() * index.column(attribute).len())
            .collect();
        FactorIter {
            context: self,
            uncovered_rows: crosses.rows().map(<[u32]>::to_vec).collect(),
            implied_by: BinaryCsrMatrix::from_rows(intents, attribute_count).transpose(),
            queue: gains.iter().copied().zip((0..).map(Reverse)).collect(),
            gains,
            index,
            local_indices: vec![0; attribute_count],
            progress: progress.clone(),
        }
    }
}

impl Iterator for FactorIter<'_> {
    type Item = Result<Factor>;

    fn next(&mut self) -> Option<Self::Item> {
        let context = self.context;
        let attribute = self.select_best_attribute()?;
        Some(self.grow_factor(attribute, |concept, gain| Factor {
            concept: concept.to_concept(context),
            gain,
        }))
    }
}

impl FactorIter<'_> {
    /// Grows a factor from `attribute`, marks its crosses as covered, and passes it to `consume`
    /// with its gain.
    fn grow_factor<T>(
        &mut self,
        attribute: u32,
        consume: impl FnOnce(ConceptRef, usize) -> T,
    ) -> Result<T> {
        let crosses = self.context.crosses();
        let objects = self.index.column(attribute);
        let subcontext =
            DenseSubcontext::new(crosses, &self.uncovered_rows, objects, &mut self.local_indices)?;
        let (extent, gain) =
            subcontext.maximize_gain(self.gains[attribute as usize], &self.progress)?;
        let intent = self.index.find_common_columns(crosses, &extent);
        let concept = ConceptRef { extent: &extent, intent: &intent };
        self.mark_covered(concept);
        self.progress.advance(gain as u64)?;
        Ok(consume(concept, gain))
    }

    /// Returns the attribute with the largest gain, or `None` if all crosses are covered.
    fn select_best_attribute(&mut self) -> Option<u32> {
        loop {
            let mut top = self.queue.peek_mut()?;
            let (queued_gain, Reverse(attribute)) = *top;
            if queued_gain == self.gains[attribute as usize] {
                return (queued_gain > 0).then_some(attribute);
            }
            *top = (self.gains[attribute as usize], Reverse(attribute));
        }
    }

    fn mark_covered(&mut self, factor: ConceptRef) {
        for &object in factor.extent {
            let row = self.context.crosses().row(object);
            self.uncovered_rows[object as usize].retain(|attribute| {
                if factor.intent.binary_search(attribute).is_err() {
                    return true;
                }
                // The attribute concepts with this cross are the intersection of `implying` and
                // `row`. Iterate over the cheaper list.
                let implying = self.implied_by.row(*attribute);
                if implying.len() <= BINARY_SEARCH_COST * row.len() {
                    for &other in implying {
                        self.gains[other as usize] -=
                            usize::from(self.index.contains(object, other));
                    }
                } else {
                    for &other in row {
                        self.gains[other as usize] -=
                            usize::from(implying.binary_search(&other).is_ok());
                    }
                }
                false
            });
        }
    }
}
