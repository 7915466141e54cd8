//! Owned and borrowed concepts, and packed lists of them.

use bitvec::prelude::*;
use polysem_io::{Error, Result};
use serde::{Serialize, Serializer};

/// An owned concept: two bit vectors, over all the objects and all the attributes of its context.
///
/// It serialises as a [`ConceptRef`] does. Collect it into [`Concepts`] to borrow it as one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Concept {
    /// The objects.
    pub extent: BitVec,
    /// The attributes.
    pub intent: BitVec,
}

impl Concept {
    /// Returns the extent and the intent as ascending lists of indices.
    pub fn to_lists(&self) -> [Vec<u32>; 2] {
        [collect_indices(&self.extent, usize::MAX), collect_indices(&self.intent, usize::MAX)]
    }
}

impl Serialize for Concept {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [extent, intent] = &self.to_lists();
        ConceptRef { extent, intent }.serialize(serializer)
    }
}

/// Returns the indices of the set bits among the first `length` bits of `set`.
pub(crate) fn collect_indices(set: &BitSlice, length: usize) -> Vec<u32> {
    set[..length.min(set.len())].iter_ones().map(|index| index as u32).collect()
}

/// A borrowed concept: two ascending lists of indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct ConceptRef<'a> {
    /// The objects.
    pub extent: &'a [u32],
    /// The attributes.
    pub intent: &'a [u32],
}

impl ConceptRef<'_> {
    /// Converts to bit vectors of the lengths in `shape`.
    pub(crate) fn to_bit_vectors(self, [object_count, attribute_count]: [usize; 2]) -> Concept {
        Concept {
            extent: to_bit_vector(self.extent, object_count),
            intent: to_bit_vector(self.intent, attribute_count),
        }
    }
}

/// Returns `length` bits with ones at `indices`. Indices out of range are ignored.
fn to_bit_vector(indices: &[u32], length: usize) -> BitVec {
    let mut bits = bitvec![0; length];
    for &index in indices {
        if (index as usize) < length {
            bits.set(index as usize, true);
        }
    }
    bits
}

/// A list of concepts, packed into one array at 4 bytes for each member.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Concepts {
    members: Vec<u32>,
    /// The end offsets in `members` of each extent and intent.
    ends: Vec<[usize; 2]>,
}

impl Concepts {
    /// Returns the number of concepts.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Returns whether there are no concepts.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Returns the concept at `index`, or `None` if it is out of range.
    pub fn get(&self, index: usize) -> Option<ConceptRef<'_>> {
        (index < self.len()).then(|| self.get_in_range(index))
    }

    /// Returns the concepts in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ConceptRef<'_>> + Clone {
        (0..self.len()).map(|index| self.get_in_range(index))
    }

    fn get_in_range(&self, index: usize) -> ConceptRef<'_> {
        let start = if index == 0 { 0 } else { self.ends[index - 1][1] };
        let [middle, end] = self.ends[index];
        ConceptRef { extent: &self.members[start..middle], intent: &self.members[middle..end] }
    }

    /// Fails if a concept has an index outside a context of these dimensions.
    pub(crate) fn check_indices(&self, [object_count, attribute_count]: [usize; 2]) -> Result<()> {
        for (concept_index, concept) in self.iter().enumerate() {
            for (kind, indices, count) in [
                ("object", concept.extent, object_count),
                ("attribute", concept.intent, attribute_count),
            ] {
                if let Some(index) = indices.iter().max().filter(|&&index| index as usize >= count)
                {
                    let message = format!(
                        "concept {concept_index} has {kind} {index}, but the context has {count} {kind}s"
                    );
                    return Err(Error::invalid_entry([concept_index], message));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let start = self.members.len();
        self.members.extend_from_slice(&other.members);
        self.ends.extend(other.ends.iter().map(|ends| ends.map(|end| start + end)));
    }

    /// Appends a copy of `concept`.
    pub fn push(&mut self, concept: ConceptRef) {
        self.members.extend_from_slice(concept.extent);
        let middle = self.members.len();
        self.members.extend_from_slice(concept.intent);
        self.ends.push([middle, self.members.len()]);
    }
}

impl<'a> FromIterator<ConceptRef<'a>> for Concepts {
    fn from_iter<I: IntoIterator<Item = ConceptRef<'a>>>(concepts: I) -> Self {
        let mut list = Self::default();
        for concept in concepts {
            list.push(concept);
        }
        list
    }
}

impl FromIterator<Concept> for Concepts {
    fn from_iter<I: IntoIterator<Item = Concept>>(concepts: I) -> Self {
        let mut list = Self::default();
        for concept in concepts {
            let [extent, intent] = &concept.to_lists();
            list.push(ConceptRef { extent, intent });
        }
        list
    }
}

impl Serialize for Concepts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
