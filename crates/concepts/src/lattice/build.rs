//! Computing the cover relation of a set of concepts.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use bitvec::prelude::*;
use polysem_io::{Error, Result};
use polysem_matrix::BinaryCsrMatrix;
use rayon::prelude::*;

use super::order::Lattice;
use crate::derivation::DerivationIndex;
use crate::mine::ConceptHasher;
use crate::{Concepts, Context, Miner};

/// The supports, intents and hash keys of concepts, in the order in which they were mined.
#[derive(Default)]
struct IntentList {
    supports: Vec<u32>,
    intent_sizes: Vec<u32>,
    /// The intents, concatenated.
    attributes: Vec<u32>,
    keys: Vec<u64>,
}

impl IntentList {
    fn push(&mut self, support: usize, intent: &[u32]) {
        self.supports.push(support as u32);
        self.intent_sizes.push(intent.len() as u32);
        self.attributes.extend_from_slice(intent);
    }

    fn from_miner(miner: &Miner, hasher: &ConceptHasher) -> Result<Self> {
        let mut list = Self::default();
        miner.stream(
            |batch: &mut Self, concept| {
                batch.push(concept.extent_len(), concept.intent());
                let intent = &batch.attributes[batch.attributes.len() - concept.intent_len()..];
                batch.keys.push(hasher.compute_key(concept, intent));
            },
            |batch| {
                list.supports.extend(batch.supports);
                list.intent_sizes.extend(batch.intent_sizes);
                list.attributes.extend(batch.attributes);
                list.keys.extend(batch.keys);
                if list.keys.len() < u32::MAX as usize {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        )?;
        if list.keys.len() >= u32::MAX as usize {
            return Err(Error::limit_exceeded(
                "the number of concepts of a lattice",
                u32::MAX - 1,
                list.keys.len(),
            ));
        }
        Ok(list)
    }

    /// Returns the indices of the concepts in descending order of support.
    fn argsort_by_support(&self) -> Vec<u32> {
        let mut order: Vec<_> = self.supports.iter().copied().map(Reverse).zip(0..).collect();
        order.par_sort_unstable();
        order.into_iter().map(|(_, index)| index).collect()
    }

    /// Returns a lattice without edges, whose concepts are in `order`.
    fn into_lattice(self, context: &Context, order: Vec<u32>) -> Lattice {
        let ends = self.intent_sizes.iter().scan(0, |end, &size| {
            *end += u64::from(size);
            Some(*end)
        });
        let offsets = [0].into_iter().chain(ends).collect();
        Lattice {
            context: context.clone(),
            supports: order.iter().map(|&index| self.supports[index as usize]).collect(),
            intents: BinaryCsrMatrix::from_compressed(offsets, self.attributes, 0),
            intent_rows: order,
            lower: BinaryCsrMatrix::from_rows::<[u32; 0]>([], 0),
            upper: Default::default(),
            index: Default::default(),
            sorted_by_intent: Default::default(),
        }
    }
}

impl Lattice {
    /// The maximum number of concepts for [`of`](Self::of), which compares them pairwise.
    pub const MAX_SELECTED_CONCEPTS: usize = 20_000;

    /// Returns the lattice of the concepts that `miner` finds. `min_extent` gives an *iceberg*
    /// lattice. With any options, the edges are the cover relation of the selected concepts.
    ///
    /// A second Close-by-One pass finds the lower neighbours of each concept. Time and memory grow
    /// with the number of edges, so [count](Miner::count) the concepts of an unknown context first.
    /// With `min_area` or `limit`, the selection is not convex, so this calls [`of`](Self::of).
    ///
    /// # Errors
    ///
    /// Fails as [`Miner::count`] and [`of`](Self::of) do, or on 2³² − 1 concepts or more.
    pub fn new(miner: &Miner) -> Result<Self> {
        if !miner.is_convex() {
            let mut concepts = Concepts::default();
            miner.for_each(|concept| {
                concepts.push(concept);
                if concepts.len() > Self::MAX_SELECTED_CONCEPTS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            return Self::of(miner.context, &concepts);
        }
        let mut seed = 0;
        while let Some(hasher) = miner.build_concept_hasher(seed)? {
            let list = IntentList::from_miner(miner, &hasher)?;
            let order = list.argsort_by_support();
            let keys: Vec<u64> = order.iter().map(|&index| list.keys[index as usize]).collect();
            if let Some(edges) = hasher.compute_cover_edges(miner.context.crosses(), &keys)? {
                let (lattice, lower) = rayon::join(
                    || list.into_lattice(miner.context, order),
                    || build_adjacency(&edges, keys.len()),
                );
                return Ok(Self { lower, ..lattice });
            }
            // Two keys collided.
            seed += 1;
        }
        Self::of(miner.context, &Concepts::default())
    }

    /// Returns the cover relation of any distinct `concepts` of `context`, such as the most stable.
    /// This is a transitive reduction with bit vectors, in memory quadratic in `concepts.len()`.
    ///
    /// # Errors
    ///
    /// Fails on more than [`MAX_SELECTED_CONCEPTS`](Self::MAX_SELECTED_CONCEPTS) concepts, or if an
    /// object or attribute index is out of range.
    pub fn of(context: &Context, concepts: &Concepts) -> Result<Self> {
        if concepts.len() > Self::MAX_SELECTED_CONCEPTS {
            let quantity =
                "the number of concepts to order that are selected by area, rank or limit";
            return Err(Error::limit_exceeded(
                quantity,
                Self::MAX_SELECTED_CONCEPTS,
                concepts.len(),
            ));
        }
        concepts.check_indices(context.crosses().shape())?;
        let mut list = IntentList::default();
        for concept in concepts.iter() {
            list.push(concept.extent.len(), concept.intent);
        }
        let order = list.argsort_by_support();
        let lattice = list.into_lattice(context, order);

        // The subconcepts of a concept are those whose intents contain its intent.
        let intents = lattice.indices().map(|concept| lattice.intent(concept).iter().copied());
        let intent_index =
            DerivationIndex::new(&BinaryCsrMatrix::from_rows(intents, context.attributes().len()));
        let mut descendants = vec![BitVec::EMPTY; lattice.len()];
        let mut edges = Vec::new();
        for upper in lattice.indices().rev() {
            let mut reachable: BitVec = bitvec![0; lattice.len()];
            let subconcepts = intent_index.find_rows_with(lattice.intent(upper));
            for lower in subconcepts.into_iter().filter(|&lower| lower > upper) {
                // In topological order, a subconcept that is not yet reachable is a lower
                // neighbour.
                if !reachable.replace(lower as usize, true) {
                    let lower_words: &[usize] = descendants[lower as usize].as_raw_slice();
                    for (word, lower_word) in
                        reachable.as_raw_mut_slice().iter_mut().zip(lower_words)
                    {
                        *word |= lower_word;
                    }
                    edges.push([upper, lower]);
                }
            }
            descendants[upper as usize] = reachable;
        }
        Ok(Self { lower: build_adjacency(&edges, lattice.len()), ..lattice })
    }
}

/// Groups the `[upper, lower]` edges by their upper concept, with a counting sort.
fn build_adjacency(edges: &[[u32; 2]], concept_count: usize) -> BinaryCsrMatrix {
    let mut offsets = vec![0; concept_count + 1];
    for &[upper, _] in edges {
        offsets[upper as usize] += 1;
    }
    for upper in 0..concept_count {
        offsets[upper + 1] += offsets[upper];
    }
    let mut lower_concepts = vec![0; edges.len()];
    for &[upper, lower] in edges.iter().rev() {
        offsets[upper as usize] -= 1;
        lower_concepts[offsets[upper as usize] as usize] = lower;
    }
    BinaryCsrMatrix::from_compressed(offsets, lower_concepts, concept_count)
}
