//! The intensional stability of concepts.

use std::f64::consts::LN_2;

use polysem_io::{Progress, Result};
use rayon::prelude::*;
use serde::Serialize;

use crate::neighbours::{ColumnCounter, ColumnSupports};
use crate::simd::low_bit_mask;
use crate::{ConceptRef, Concepts, Context};

/// A term below 2^−`PRECISION_BITS` times the largest term does not affect the sum.
const PRECISION_BITS: usize = 64;
/// The maximum number of 64-bit words that the exact computation for one concept may process.
const MAX_WORD_OPERATIONS: usize = 1 << 22;

/// Kuznetsov's stability: the proportion of the subsets of a concept's extent whose common
/// attributes are exactly its intent.
///
/// The stability of a large concept rounds to 1, so it is stored in *bits*: −log₂(1 − stability).
/// The exact value can take time exponential in the number of lower neighbours of similar size. If
/// it exceeds a fixed budget, only the bounds from the lower neighbours are available.
///
/// ```
/// use polysem_concepts::{ConceptRef, Context};
///
/// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("newt", "lays eggs")]);
/// let swimmers = pond.stability(ConceptRef { extent: &[0, 1], intent: &[0] });
/// assert_eq!((swimmers.value(), swimmers.delta), (Some(0.5), Some(1)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Stability {
    /// Δ: the minimum number of objects that adding an attribute removes from the extent. It is
    /// `None` for the bottom concept.
    pub delta: Option<usize>,
    /// The lower and the upper bound in bits: −log₂ Σ 2^−Δᵢ over the lower neighbours, and Δ.
    pub bounds: [f64; 2],
    /// The exact value in bits, or `None` if it exceeded the budget. It is infinite for the bottom
    /// concept.
    pub bits: Option<f64>,
}

impl Stability {
    /// Returns the exact stability, from 0 to 1, or `None` if it exceeded the budget.
    pub fn value(&self) -> Option<f64> {
        self.bits.map(Self::bits_to_value)
    }

    /// Converts a stability in bits to 1 − 2^−`bits`, which is from 0 to 1.
    pub fn bits_to_value(bits: f64) -> f64 {
        if bits < 1.0 { -(-bits * LN_2).exp_m1() } else { 1.0 - (-bits).exp2() }
    }

    /// Computes the stability of the extent `supports.rows`.
    ///
    /// A subset of the extent has a larger intent if and only if it is within the extent of a lower
    /// neighbour, that is, disjoint from its complement. Probabilities are scaled by 2^Δ to avoid
    /// underflow.
    pub(crate) fn from_supports(supports: ColumnSupports) -> Self {
        let object_count = supports.rows.len();
        let lower_extents = supports.into_maximal_subsets();
        let Some(delta) = lower_extents.first().map(|extent| object_count - extent.len()) else {
            return Self { delta: None, bounds: [f64::INFINITY; 2], bits: Some(f64::INFINITY) };
        };
        let to_bits = |scaled_probability: f64| (delta as f64 - scaled_probability.log2()).max(0.0);
        let union_bound =
            lower_extents.iter().map(|extent| inverse_exp2(object_count - extent.len() - delta));
        let bounds @ [lower_bound, upper_bound] = [to_bits(union_bound.sum()), delta as f64];

        let word_count = object_count.div_ceil(64);
        let size_limit = delta + PRECISION_BITS;
        let significant_extents =
            lower_extents.iter().take_while(|extent| object_count - extent.len() < size_limit);
        let mut bits = None;
        if significant_extents.clone().count() * word_count <= MAX_WORD_OPERATIONS {
            let complements: Vec<u64> = significant_extents
                .flat_map(|extent| build_complement(extent, object_count))
                .collect();
            bits = DisjointnessSolver { word_count, remaining_operations: MAX_WORD_OPERATIONS }
                .compute_probability(&complements, delta, size_limit)
                .map(|probability| to_bits(probability).clamp(lower_bound, upper_bound));
        }
        Self { delta: Some(delta), bounds, bits }
    }
}

impl Context {
    /// Returns the stability of `concept`, without building the lattice.
    ///
    /// # Panics
    ///
    /// Panics if an object index is out of range.
    /// [`compute_stabilities`](Self::compute_stabilities) returns an error instead.
    pub fn stability(&self, concept: ConceptRef) -> Stability {
        let mut counter = ColumnCounter::default();
        Stability::from_supports(counter.count_columns(self.crosses(), concept.extent))
    }

    /// Returns the stability of each of `concepts`, computed in parallel.
    ///
    /// # Errors
    ///
    /// Fails if an object or attribute index is out of range, or if `progress` is cancelled.
    pub fn compute_stabilities(
        &self,
        concepts: &Concepts,
        progress: &Progress,
    ) -> Result<Vec<Stability>> {
        concepts.check_indices(self.crosses().shape())?;
        let extents: Vec<&[u32]> = concepts.iter().map(|concept| concept.extent).collect();
        extents
            .into_par_iter()
            .map_init(ColumnCounter::default, |counter, extent| {
                progress.advance(0)?;
                Ok(Stability::from_supports(counter.count_columns(self.crosses(), extent)))
            })
            .collect()
    }
}

/// Returns 2^−`exponent`, or 0 if that is subnormal.
fn inverse_exp2(exponent: usize) -> f64 {
    const EXPONENT_BIAS: u64 = 1023;
    const MANTISSA_BITS: u32 = 52;
    f64::from_bits(EXPONENT_BIAS.saturating_sub(exponent as u64) << MANTISSA_BITS)
}

/// Returns `bit_count` bits with zeros at `indices` and ones elsewhere.
fn build_complement(indices: &[u32], bit_count: usize) -> Vec<u64> {
    let offsets = (0..bit_count).step_by(64);
    let mut words: Vec<u64> = offsets.map(|offset| low_bit_mask(bit_count - offset)).collect();
    for &index in indices {
        words[index as usize / 64] ^= 1 << (index % 64);
    }
    words
}

struct DisjointnessSolver {
    /// The length of the bit vector of each set.
    word_count: usize,
    remaining_operations: usize,
}

impl DisjointnessSolver {
    /// Returns 2^`scale` times the probability that a uniformly random subset is disjoint from at
    /// least one of the concatenated `sets`, or `None` if the budget runs out. Sets of `size_limit`
    /// or more objects are negligible, and are ignored.
    ///
    /// This is a sum of disjoint products: each set adds the probability that it is the first one
    /// that the subset is disjoint from.
    fn compute_probability(
        &mut self,
        sets: &[u64],
        scale: usize,
        size_limit: usize,
    ) -> Option<f64> {
        let mut sized_sets: Vec<(usize, &[u64])> = sets
            .chunks_exact(self.word_count)
            .map(|set| (set.iter().map(|word| word.count_ones() as usize).sum(), set))
            .collect();
        sized_sets.sort_by_key(|&(size, _)| size);
        let mut probability = 0.0;
        let mut earlier_sets: Vec<&[u64]> = Vec::new();
        let mut differences = Vec::new();
        for (size, set) in sized_sets.into_iter().take_while(|&(size, _)| size < size_limit) {
            let cost = (earlier_sets.len() + 1) * self.word_count;
            self.remaining_operations = self.remaining_operations.checked_sub(cost)?;
            // Condition on the subset being disjoint from `set`.
            differences.clear();
            for earlier_set in &earlier_sets {
                differences.extend(earlier_set.iter().zip(set).map(|(a, b)| a & !b));
            }
            // A superset of an earlier set is never the first.
            let mut chunks = differences.chunks_exact(self.word_count);
            if chunks.all(|difference| difference.iter().any(|&word| word != 0)) {
                probability += inverse_exp2(size - scale)
                    * (1.0 - self.compute_probability(&differences, 0, size_limit - size)?);
                earlier_sets.push(set);
            }
        }
        Some(probability)
    }
}
