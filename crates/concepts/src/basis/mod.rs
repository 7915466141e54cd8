//! The canonical basis of a context's implications.

mod bit_context;
mod bit_set;
mod branch;
mod implication_list;
mod plan;
mod search;

use std::cmp::Reverse;

use bitvec::prelude::*;
use polysem_io::{Progress, Result};
use rayon::prelude::*;

use crate::{Context, Rule};
use implication_list::ImplicationList;

/// The canonical basis (Guigues and Duquenne, 1986): a minimum set of implications that entails all
/// valid implications of a context.
///
/// ```
/// use bitvec::prelude::*;
/// use polysem_concepts::{Basis, Context, Progress};
///
/// let pond = Context::from_crosses([
///     ("otter", "swims"), ("heron", "flies"), ("heron", "lays eggs"), ("newt", "swims"), ("newt", "lays eggs"),
/// ]);
/// let basis = Basis::new(&pond, 0, &Progress::default())?;
/// assert_eq!(basis.len(), 1);
/// // "flies" implies "lays eggs".
/// assert_eq!(basis.closure(bits![0, 1, 0]), bits![0, 1, 1]);
/// assert!(!basis.entails(bits![0, 0, 1], bits![0, 1, 0]));
/// # Ok::<(), polysem_concepts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Basis {
    attribute_count: usize,
    implications: ImplicationList,
}

impl Basis {
    /// The maximum number of attributes. With a positive `min_support`, it limits only the number
    /// that co-occur with any one attribute in at least `min_support` objects.
    pub const MAX_ATTRIBUTES: usize = branch::MAX_ATTRIBUTES;

    /// Returns the implications of the basis that have at least `min_support`, which entail every
    /// valid implication with that support. A `min_support` of 0 gives the whole basis.
    ///
    /// The algorithm is a variant of LinCbO (Janostik, Konecny and Krajča, 2021). It visits every
    /// intent and pseudo-intent with that support on one thread, and there can be exponentially
    /// many.
    ///
    /// # Errors
    ///
    /// Fails if one branch of the search has more than [`MAX_ATTRIBUTES`](Self::MAX_ATTRIBUTES)
    /// attributes or 2³⁴ cells, or if `progress` is cancelled.
    pub fn new(context: &Context, min_support: usize, progress: &Progress) -> Result<Self> {
        progress.start_stage("Finding implications", None);
        let implications = plan::find_implications(context.crosses(), min_support, progress)?;
        Ok(Self { attribute_count: context.attributes().len(), implications })
    }

    /// Returns the number of implications.
    pub fn len(&self) -> usize {
        self.implications.len()
    }

    /// Returns whether there are no implications.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the implications in descending order of support, and then by ascending premise size.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Rule> {
        let mut sort_keys = Vec::from_iter((0..self.len()).map(|index| {
            let [premise, _] = self.implications.sides(index);
            (Reverse(self.implications.supports[index]), premise.len(), index)
        }));
        sort_keys.par_sort_unstable();
        sort_keys.into_iter().map(|(Reverse(support), _, index)| {
            let [premise, mut conclusion] = self.implications.sides(index).map(|side| {
                let mut sorted = side.to_vec();
                sorted.sort_unstable();
                sorted
            });
            if support == 0 {
                // The conclusion is the complement of the premise, and is not stored.
                let mut premise = premise.iter().peekable();
                let attributes = 0..self.attribute_count as u32;
                conclusion.extend(
                    attributes.filter(|attribute| premise.next_if_eq(&attribute).is_none()),
                );
            }
            Rule { premise, conclusion, support: support as usize, confidence: 1.0 }
        })
    }

    /// Returns the closure of `attributes` under the implications, with one bit for each attribute
    /// of the context. Bits past the last attribute are ignored.
    pub fn closure(&self, attributes: &BitSlice) -> BitVec {
        let mut closure = attributes.to_bitvec();
        closure.resize(self.attribute_count, false);
        let mut pending = Vec::from_iter(0..self.len());
        let mut previous_count = usize::MAX;
        while pending.len() < previous_count && closure.not_all() {
            previous_count = pending.len();
            pending.retain(|&index| {
                let [premise, conclusion] = self.implications.sides(index);
                let applies = premise.iter().all(|&attribute| closure[attribute as usize]);
                if applies && self.implications.supports[index] == 0 {
                    closure.fill(true);
                } else if applies {
                    for &attribute in conclusion {
                        closure.set(attribute as usize, true);
                    }
                }
                !applies
            });
        }
        closure
    }

    /// Returns whether the implications entail that `premise` implies `conclusion`.
    pub fn entails(&self, premise: &BitSlice, conclusion: &BitSlice) -> bool {
        let closure = self.closure(premise);
        conclusion.iter_ones().all(|attribute| closure.get(attribute).is_none_or(|bit| *bit))
    }
}
