//! Triadic contexts.

use polysem_io::{Error, Labels, Result};

/// A triadic concept: three sets of indices, each in ascending order. Their Cartesian product is a
/// subset of the triples of the context, and none of the sets can be extended.
pub type Triconcept<'a> = [&'a [u32]; 3];

/// A triadic context: a set of triples of indices into three lists of labels, its *sides*.
#[derive(Clone, Debug)]
pub struct TriContext {
    pub(super) sides: [Labels; 3],
    pub(super) triples: Vec<[u32; 3]>,
}

impl TriContext {
    /// Builds a context from `triples`, which may repeat and be in any order.
    ///
    /// # Errors
    ///
    /// Fails if a side has no labels, or if a triple has an index outside its side.
    pub fn new(sides: [Labels; 3], mut triples: Vec<[u32; 3]>) -> Result<Self> {
        let label_counts = sides.each_ref().map(Labels::len);
        if let Some(side) = label_counts.iter().position(|&count| count == 0) {
            return Err(Error::empty(format!("side {side} of the triadic context has no labels")));
        }
        for (triple_index, triple) in triples.iter().enumerate() {
            if let Some(side) = (0..3).find(|&side| triple[side] as usize >= label_counts[side]) {
                let message = format!(
                    "triple {triple_index} has index {} on side {side}, which has {} labels",
                    triple[side], label_counts[side]
                );
                return Err(Error::invalid_entry([triple_index], message));
            }
        }
        triples.sort_unstable();
        triples.dedup();
        Ok(Self { sides, triples })
    }
}
