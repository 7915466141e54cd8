//! The subcontext around one object, and the descents of its lattice.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};
use fearless_simd_macros::simd;
use foldhash::HashSet;
use polysem_matrix::BinaryCsrMatrix;

use super::attribute_set::{AttributeSet, CAPACITY, WORD_COUNT};

/// Added to each weight, so that support decides among attributes of weight 0.
const WEIGHT_SMOOTHING: f32 = 0.001;

/// A concept of a [`LocalContext`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The number of its objects other than the target object.
    pub support: usize,
    pub intent: AttributeSet,
}

/// Attributes of a target object, and the other objects that have at least `min_intent` of them.
pub struct LocalContext<'a> {
    by_attribute: &'a BinaryCsrMatrix,
    target: u32,
    attributes: &'a [u32],
    min_intent: usize,
    /// The index in `rows` of each object. The target and the objects with too few attributes have
    /// index 0, which is never read.
    row_indices: Vec<u32>,
    rows: Vec<AttributeSet>,
}

impl<'a> LocalContext<'a> {
    /// Builds the subcontext of `target`. `attributes` must have at most [`CAPACITY`] entries, and
    /// `min_intent` must be at least 1.
    pub fn new(
        by_attribute: &'a BinaryCsrMatrix,
        target: u32,
        attributes: &'a [u32],
        min_intent: usize,
    ) -> Self {
        // Count the attributes that each object shares with the target.
        let mut row_indices = vec![0u32; by_attribute.shape()[1]];
        for &attribute in attributes {
            for &object in by_attribute.row(attribute) {
                row_indices[object as usize] += 1;
            }
        }
        row_indices[target as usize] = 0;

        // Replace each count by a row index, without a branch.
        let min_count = u32::try_from(min_intent).unwrap_or(u32::MAX);
        let mut last_row_index = 0;
        for entry in &mut row_indices {
            let is_included = u32::from(*entry >= min_count);
            last_row_index += is_included;
            *entry = last_row_index * is_included;
        }

        let mut rows = vec![AttributeSet::default(); last_row_index as usize + 1];
        for (attribute_index, &attribute) in attributes.iter().enumerate() {
            for &object in by_attribute.row(attribute) {
                rows[row_indices[object as usize] as usize].insert(attribute_index);
            }
        }
        Self { by_attribute, target, attributes, min_intent, row_indices, rows }
    }

    /// Returns the objects that have all of `intent`, which is that of a [`Candidate`].
    pub fn derive_extent(&self, intent: AttributeSet) -> Vec<u32> {
        let columns = intent.iter().map(|index| self.by_attribute.row(self.attributes[index]));
        let shortest_column = columns.min_by_key(|objects| objects.len()).unwrap_or_default();
        let has_intent = |&object: &u32| match self.row_indices[object as usize] {
            0 => object == self.target,
            row_index => intent.is_subset(&self.rows[row_index as usize]),
        };
        shortest_column.iter().copied().filter(has_intent).collect()
    }

    /// Starts at the concept of each attribute of positive weight, and repeatedly adds the
    /// attribute with the largest product of support and weight. Returns the concepts on these
    /// paths.
    pub fn find_candidates(&self, weights: &[f32; CAPACITY], min_support: usize) -> Vec<Candidate> {
        dispatch!(Level::new(), simd => self.descend(simd, weights, min_support))
    }

    #[simd]
    fn descend<S: Simd>(
        &self,
        simd: S,
        weights: &[f32; CAPACITY],
        min_support: usize,
    ) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut visited_intents = HashSet::default();
        let mut extent = Vec::new();
        for (&attribute, _) in
            self.attributes.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0)
        {
            let objects = self.by_attribute.row(attribute);
            extent.clear();
            extent.extend(objects.iter().map(|&object| self.row_indices[object as usize]));
            retain_branchless(&mut extent, |row_index| row_index != 0);
            while extent.len() >= min_support {
                let (supports, intent) = self.count_supports(simd, &extent);
                // Two paths through the same concept continue identically.
                if !visited_intents.insert(intent) {
                    break;
                }
                if intent.len() >= self.min_intent {
                    candidates.push(Candidate { support: extent.len(), intent });
                }
                let support_range = min_support as i32..extent.len() as i32;
                let Some(next) = select_next_attribute(&supports, weights, support_range) else {
                    break;
                };
                retain_branchless(&mut extent, |row_index| {
                    self.rows[row_index as usize].contains(next)
                });
            }
        }
        candidates
    }

    /// Returns how many rows of `extent` have each attribute, and the attributes that all have.
    #[inline(always)]
    fn count_supports<S: Simd>(&self, simd: S, extent: &[u32]) -> ([i32; CAPACITY], AttributeSet) {
        let mut supports = [0; CAPACITY];
        let mut intent = AttributeSet::ALL;
        // The batch size keeps the 8-bit counters from overflowing.
        for batch in extent.chunks(u8::MAX.into()) {
            let mut counts = [u8x64::splat(simd, 0); WORD_COUNT];
            for row in batch.iter().map(|&row_index| &self.rows[row_index as usize]) {
                intent = intent.intersect(row);
                for (count, &bits) in counts.iter_mut().zip(&row.0) {
                    *count = mask8x64::from_bitmask(simd, bits).select(*count + 1, *count);
                }
            }
            for (supports, counts) in supports.chunks_exact_mut(64).zip(&counts) {
                for (support, &count) in supports.iter_mut().zip(counts.as_slice()) {
                    *support += i32::from(count);
                }
            }
        }
        (supports, intent)
    }
}

/// Like `Vec::retain`, with no branch on an unpredictable `predicate`.
#[inline(always)]
fn retain_branchless(values: &mut Vec<u32>, predicate: impl Fn(u32) -> bool) {
    let slice = &mut values[..];
    let mut retained_count = 0;
    for index in 0..slice.len() {
        slice[retained_count] = slice[index];
        retained_count += usize::from(predicate(slice[index]));
    }
    values.truncate(retained_count);
}

/// Returns the attribute with the best score among those whose support is in `support_range`. The
/// low bits of each score are replaced by the inverted attribute index, so the maximum is also the
/// argmax.
#[inline(always)]
fn select_next_attribute(
    supports: &[i32; CAPACITY],
    weights: &[f32; CAPACITY],
    support_range: std::ops::Range<i32>,
) -> Option<usize> {
    const INDEX_MASK: u32 = CAPACITY.next_power_of_two() as u32 - 1;
    let mut best_score = 0;
    for (index, (&support, weight)) in (0..).zip(supports.iter().zip(weights)) {
        let score = (support as f32 * (weight + WEIGHT_SMOOTHING)).to_bits() & !INDEX_MASK
            | (INDEX_MASK - index);
        let is_eligible = (support >= support_range.start) & (support < support_range.end);
        best_score = best_score.max(if is_eligible { score } else { 0 });
    }
    (best_score != 0).then(|| (INDEX_MASK - (best_score & INDEX_MASK)) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_candidates_naively(
        rows: &[Vec<u32>],
        weights: &[f32; CAPACITY],
        min_support: usize,
        min_intent: usize,
    ) -> Vec<Candidate> {
        let attributes = &rows[0];
        let is_included = |row: &&Vec<u32>| {
            attributes.iter().filter(|column| row.contains(column)).count() >= min_intent
        };
        let mut candidates = Vec::new();
        let mut visited_extents = HashSet::default();
        for start in attributes {
            let mut extent: Vec<_> =
                rows[1..].iter().filter(is_included).filter(|row| row.contains(start)).collect();
            while extent.len() >= min_support && visited_extents.insert(extent.clone()) {
                let support = |index: usize| {
                    extent.iter().filter(|row| row.contains(&attributes[index])).count()
                };
                let mut intent = AttributeSet::default();
                for index in (0..attributes.len()).filter(|&index| support(index) == extent.len()) {
                    intent.insert(index);
                }
                if intent.len() >= min_intent {
                    candidates.push(Candidate { support: extent.len(), intent });
                }
                let steps = (0..attributes.len())
                    .filter(|&index| (min_support..extent.len()).contains(&support(index)));
                let score = |&index: &usize| support(index) * (weights[index] as usize * 1000 + 1);
                let Some(next) = steps.rev().max_by_key(score) else { break };
                extent.retain(|row| row.contains(&attributes[next]));
            }
        }
        candidates
    }

    #[test]
    fn find_candidates_matches_naive_descent() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (min_support, min_intent) in [(3, 3), (3, 3), (1, 1), (5, 2)] {
            for (row_count, column_count) in [(20, 12), (30, 200), (700, 9)] {
                let rows: Vec<Vec<u32>> = (0..row_count)
                    .map(|_| (0..column_count).filter(|_| rng.bool()).collect())
                    .collect();
                let by_attribute =
                    BinaryCsrMatrix::from_rows(rows.clone(), column_count as usize).transpose();
                let weights = std::array::from_fn(|_| f32::from(rng.choice([1u8, 127]).unwrap()));
                let local = LocalContext::new(&by_attribute, 0, &rows[0], min_intent);
                let expected = find_candidates_naively(&rows, &weights, min_support, min_intent);
                assert_eq!(local.find_candidates(&weights, min_support), expected);
            }
        }
    }
}
