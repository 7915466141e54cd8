//! The lattice type and its queries.

use std::sync::OnceLock;

use petgraph::graph::{DiGraph, NodeIndex};
use polysem_matrix::BinaryCsrMatrix;
use serde::Serialize;

use crate::derivation::DerivationIndex;
use crate::{Concept, ConceptRef, Context, Rule};

/// The size of a [`Lattice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct LatticeSize {
    /// The number of concepts.
    pub concepts: usize,
    /// The number of edges.
    pub edges: usize,
}

/// A set of concepts of a context, by default all of them, with their cover relation as edges.
///
/// Concepts are indexed from 0 in descending order of support, so a concept comes before all its
/// subconcepts. Intents are stored, and extents are computed on demand.
///
/// A method that takes the index of a concept panics if that is out of range, except for the
/// `get_*` methods, which return `None`.
///
/// ```
/// use polysem_concepts::{Context, Lattice, Miner};
///
/// let pond = Context::from_crosses([
///     ("otter", "swims"), ("heron", "flies"), ("heron", "lays eggs"), ("newt", "swims"), ("newt", "lays eggs"),
/// ]);
/// let lattice = Lattice::new(&Miner::new(&pond))?;
/// assert_eq!((lattice.len(), lattice.edges().count()), (6, 7));
///
/// let [swims, lays_eggs] = [0, 2].map(|attribute| lattice.attribute_concept(attribute).unwrap());
/// assert_eq!(lattice.meet(swims, lays_eggs), lattice.object_concept(2));
/// assert_eq!(lattice.join(swims, lays_eggs), Some(0));
///
/// let iceberg = Lattice::new(&Miner::new(&pond).min_extent(2))?;
/// assert_eq!(iceberg.to_graph().edge_count(), 2);
/// # Ok::<(), polysem_concepts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lattice {
    pub(super) context: Context,
    pub(super) supports: Vec<u32>,
    /// The intents, in the order in which they were mined.
    pub(super) intents: BinaryCsrMatrix,
    /// The row in `intents` of each concept.
    pub(super) intent_rows: Vec<u32>,
    pub(super) lower: BinaryCsrMatrix,
    pub(super) upper: OnceLock<BinaryCsrMatrix>,
    pub(super) index: OnceLock<DerivationIndex>,
    pub(super) sorted_by_intent: OnceLock<Vec<u32>>,
}

impl Lattice {
    /// Returns the context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Returns the number of concepts.
    pub fn len(&self) -> usize {
        self.supports.len()
    }

    /// Returns whether there are no concepts.
    pub fn is_empty(&self) -> bool {
        self.supports.is_empty()
    }

    /// Returns the number of edges.
    pub fn edge_count(&self) -> usize {
        self.lower.nonzero_count()
    }

    /// Returns the numbers of concepts and of edges.
    pub fn size(&self) -> LatticeSize {
        LatticeSize { concepts: self.len(), edges: self.edge_count() }
    }

    /// Returns whether `concept` is in range, so that no method panics on it.
    pub fn contains(&self, concept: u32) -> bool {
        (concept as usize) < self.len()
    }

    /// Like [`support`](Self::support), or `None` if `concept` is out of range.
    pub fn get_support(&self, concept: u32) -> Option<usize> {
        self.contains(concept).then(|| self.support(concept))
    }

    /// Like [`extent`](Self::extent), or `None` if `concept` is out of range.
    pub fn get_extent(&self, concept: u32) -> Option<Vec<u32>> {
        self.contains(concept).then(|| self.extent(concept))
    }

    /// Like [`intent`](Self::intent), or `None` if `concept` is out of range.
    pub fn get_intent(&self, concept: u32) -> Option<&[u32]> {
        self.contains(concept).then(|| self.intent(concept))
    }

    /// Like [`concept`](Self::concept), or `None` if `concept` is out of range.
    pub fn get_concept(&self, concept: u32) -> Option<Concept> {
        self.contains(concept).then(|| self.concept(concept))
    }

    /// Like [`lower`](Self::lower), or `None` if `concept` is out of range.
    pub fn get_lower(&self, concept: u32) -> Option<&[u32]> {
        self.contains(concept).then(|| self.lower(concept))
    }

    /// Like [`upper`](Self::upper), or `None` if `concept` is out of range.
    pub fn get_upper(&self, concept: u32) -> Option<&[u32]> {
        self.contains(concept).then(|| self.upper(concept))
    }

    /// Returns the number of objects of `concept`.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn support(&self, concept: u32) -> usize {
        self.supports[concept as usize] as usize
    }

    /// Returns the product of the extent size and the intent size of `concept`.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn area(&self, concept: u32) -> u64 {
        self.support(concept) as u64 * self.intent(concept).len() as u64
    }

    /// Returns the objects of `concept`, in ascending order.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn extent(&self, concept: u32) -> Vec<u32> {
        self.index().find_rows_with(self.intent(concept))
    }

    /// Returns the attributes of `concept`, in ascending order.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn intent(&self, concept: u32) -> &[u32] {
        self.intents.row(self.intent_rows[concept as usize])
    }

    /// Returns `concept` as two bit vectors.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn concept(&self, concept: u32) -> Concept {
        ConceptRef { extent: &self.extent(concept), intent: self.intent(concept) }
            .to_concept(&self.context)
    }

    /// Returns the lower neighbours of `concept`, in ascending order.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn lower(&self, concept: u32) -> &[u32] {
        self.lower.row(concept)
    }

    /// Returns the upper neighbours of `concept`, in ascending order.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn upper(&self, concept: u32) -> &[u32] {
        self.upper.get_or_init(|| self.lower.transpose()).row(concept)
    }

    /// Returns each edge as `[upper, lower]`, in ascending order.
    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        self.indices().flat_map(|upper| self.lower(upper).iter().map(move |&lower| [upper, lower]))
    }

    /// Returns the cover relation as a graph with edges from upper to lower concepts. The index and
    /// the weight of each node are the index of its concept.
    pub fn to_graph(&self) -> DiGraph<u32, ()> {
        let mut graph = DiGraph::with_capacity(self.len(), self.edge_count());
        for concept in self.indices() {
            graph.add_node(concept);
        }
        graph.extend_with_edges(
            self.edges().map(|[upper, lower]| (NodeIndex::from(upper), NodeIndex::from(lower))),
        );
        graph
    }

    /// Returns the concept with exactly the sorted `intent`, or `None` if the lattice lacks it. The
    /// first call sorts the concepts, and each call is a binary search.
    pub fn find_by_intent(&self, intent: &[u32]) -> Option<u32> {
        let sorted = self.sorted_by_intent.get_or_init(|| {
            let mut sorted: Vec<u32> = self.indices().collect();
            sorted.sort_unstable_by_key(|&concept| self.intent(concept));
            sorted
        });
        sorted
            .binary_search_by_key(&intent, |&concept| self.intent(concept))
            .ok()
            .map(|index| sorted[index])
    }

    /// Returns whether `lower` is below or equal to `upper`.
    ///
    /// # Panics
    ///
    /// Panics unless the lattice [`contains`](Self::contains) both concepts.
    pub fn is_subconcept(&self, lower: u32, upper: u32) -> bool {
        compute_difference(self.intent(upper), self.intent(lower)).is_empty()
    }

    /// Returns the concept whose extent is the intersection of those of `a` and `b`, or `None` if
    /// the lattice lacks it.
    ///
    /// # Panics
    ///
    /// Panics unless the lattice [`contains`](Self::contains) both concepts.
    pub fn meet(&self, a: u32, b: u32) -> Option<u32> {
        self.find_concept_of_attributes(&[self.intent(a), self.intent(b)].concat())
    }

    /// Returns the concept whose intent is the intersection of those of `a` and `b`, or `None` if
    /// the lattice lacks it.
    ///
    /// # Panics
    ///
    /// Panics unless the lattice [`contains`](Self::contains) both concepts.
    pub fn join(&self, a: u32, b: u32) -> Option<u32> {
        let only_in_a = compute_difference(self.intent(a), self.intent(b));
        self.find_by_intent(&compute_difference(self.intent(a), &only_in_a))
    }

    /// Returns the smallest concept of the context that contains `object`, or `None` if `object`
    /// is out of range or the lattice lacks the concept.
    pub fn object_concept(&self, object: u32) -> Option<u32> {
        if object as usize >= self.context.objects().len() {
            return None;
        }
        self.find_by_intent(self.context.crosses().row(object))
    }

    /// Returns the largest concept of the context that has `attribute`, or `None` if `attribute`
    /// is out of range or the lattice lacks the concept.
    pub fn attribute_concept(&self, attribute: u32) -> Option<u32> {
        if attribute as usize >= self.context.attributes().len() {
            return None;
        }
        self.find_concept_of_attributes(&[attribute])
    }

    /// Returns the objects of `concept` that no lower concept has.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn find_introduced_objects(&self, concept: u32) -> Vec<u32> {
        let mut objects = self.extent(concept);
        for &lower in self.lower(concept) {
            let added = compute_difference(self.intent(lower), self.intent(concept));
            objects.retain(|&object| {
                !added.iter().all(|&attribute| self.index().contains(object, attribute))
            });
        }
        objects
    }

    /// Returns the attributes of `concept` that no upper concept has.
    ///
    /// # Panics
    ///
    /// Panics if `concept` is out of range.
    pub fn find_introduced_attributes(&self, concept: u32) -> Vec<u32> {
        let mut attributes = self.intent(concept).to_vec();
        for &upper in self.upper(concept) {
            attributes = compute_difference(&attributes, self.intent(upper));
        }
        attributes
    }

    /// Returns the association rules of the Luxenburger (1991) basis that have at least
    /// `min_confidence`: one for each edge, from the upper intent to the rest of the lower intent.
    /// Confidences multiply along a path, so these rules and a [`Basis`](crate::Basis) determine
    /// the confidence of every rule.
    pub fn rules(&self, min_confidence: f64) -> impl Iterator<Item = Rule> {
        self.edges().filter_map(move |[upper, lower]| {
            let support = self.support(lower);
            let confidence = support as f64 / self.support(upper) as f64;
            (support > 0 && confidence >= min_confidence).then(|| Rule {
                premise: self.intent(upper).to_vec(),
                conclusion: compute_difference(self.intent(lower), self.intent(upper)),
                support,
                confidence,
            })
        })
    }

    pub(super) fn indices(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    fn index(&self) -> &DerivationIndex {
        self.index.get_or_init(|| DerivationIndex::new(self.context.crosses()))
    }

    fn find_concept_of_attributes(&self, attributes: &[u32]) -> Option<u32> {
        let extent = self.index().find_rows_with(attributes);
        self.find_by_intent(&self.index().find_common_columns(self.context.crosses(), &extent))
    }
}

/// Returns the elements of `a` that are not in the sorted list `b`.
fn compute_difference(a: &[u32], b: &[u32]) -> Vec<u32> {
    a.iter().copied().filter(|element| b.binary_search(element).is_err()).collect()
}
