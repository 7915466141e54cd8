//! Removal of the objects and attributes that are in no selected concept.

use foldhash::HashMap;
use polysem_io::{Error, Result};
use polysem_matrix::BinaryCsrMatrix;

use super::miner::Miner;

/// Pruning stops after a round that removes at most 1 / `MAX_CROSSES_PER_REMOVAL` of the crosses.
const MAX_CROSSES_PER_REMOVAL: usize = 16;
/// The number of objects after which deduplication stops if more than half of them are distinct.
const DEDUPLICATION_SAMPLE_SIZE: usize = 1 << 15;
/// The minimum ratio of objects to attributes for deduplication. Below it, few duplicates are
/// likely.
const MIN_DEDUPLICATION_RATIO: usize = 32;

/// The degree of each object and attribute in the pruned context, or `None` if it is removed.
pub struct PrunedContext {
    pub objects: Vec<Option<u32>>,
    pub attributes: Vec<Option<u32>>,
}

impl PrunedContext {
    /// Returns the pruned context of `miner`, or `None` if its options are contradictory.
    ///
    /// The concepts that contain some objects are exactly those of the context restricted to the
    /// common attributes of these objects, and likewise for attributes. An object with too few
    /// attributes is in no selected concept, and its removal may leave an attribute with too few
    /// objects, as in a *k*-core decomposition.
    pub fn new(miner: &Miner, count_only: bool) -> Result<Option<Self>> {
        let crosses = miner.context.crosses();
        let bounds = &miner.bounds;
        let [object_count, attribute_count] = crosses.shape();
        validate_indices("object", &miner.objects, object_count)?;
        validate_indices("attribute", &miner.attributes, attribute_count)?;

        let has_required_attributes = |object| {
            miner.attributes.iter().all(|&attribute| has_cross(crosses, object, attribute))
        };
        let has_required_objects =
            |attribute| miner.objects.iter().all(|&object| has_cross(crosses, object, attribute));
        if !miner.objects.iter().copied().all(has_required_attributes)
            || bounds.min_rows > bounds.max_rows
            || bounds.min_columns > bounds.max_columns
        {
            return Ok(None);
        }
        // The first round of pruning computes the degrees.
        let mut pruned = Self {
            objects: (0..object_count as u32)
                .map(|object| has_required_attributes(object).then_some(0))
                .collect(),
            attributes: (0..attribute_count as u32)
                .map(|attribute| has_required_objects(attribute).then_some(0))
                .collect(),
        };
        if count_only && bounds.max_rows == usize::MAX && bounds.min_area == 0 {
            pruned.remove_duplicate_objects(crosses, bounds.min_rows.max(1));
        }
        while pruned.prune_once(crosses, bounds.min_rows, bounds.min_columns) {}
        Ok(Some(pruned))
    }

    /// Keeps `max_copies` of each object. Equal objects are in the same concepts, so copies beyond
    /// the minimum extent size do not change the number of concepts.
    fn remove_duplicate_objects(&mut self, crosses: &BinaryCsrMatrix, max_copies: usize) {
        let [object_count, attribute_count] = crosses.shape();
        if object_count / MIN_DEDUPLICATION_RATIO < attribute_count.max(max_copies) {
            return;
        }
        let mut copy_counts: HashMap<&[u32], usize> = HashMap::default();
        for (index, (degree, row)) in self.objects.iter_mut().zip(crosses.rows()).enumerate() {
            if index == DEDUPLICATION_SAMPLE_SIZE && 2 * copy_counts.len() > index {
                return;
            }
            let copy_count = copy_counts.entry(row).or_default();
            *copy_count += 1;
            *degree = degree.filter(|_| *copy_count <= max_copies);
        }
    }

    /// Removes the objects, and then the attributes, whose degree is below the minimum. Returns
    /// whether it removed enough crosses to justify another round.
    fn prune_once(
        &mut self,
        crosses: &BinaryCsrMatrix,
        min_extent: usize,
        min_intent: usize,
    ) -> bool {
        let is_present: Vec<u32> =
            self.attributes.iter().map(|degree| degree.is_some().into()).collect();
        let all_present = self.attributes.iter().all(Option::is_some);
        let mut supports = vec![0u32; is_present.len()];
        for (degree, row) in self.objects.iter_mut().zip(crosses.rows()) {
            *degree = degree
                .map(|_| match all_present {
                    true => row.len() as u32,
                    false => row.iter().map(|&attribute| is_present[attribute as usize]).sum(),
                })
                .filter(|&degree| degree as usize >= min_intent);
            if degree.is_some() {
                for &attribute in row {
                    supports[attribute as usize] += 1;
                }
            }
        }
        let cross_count = sum_degrees(&self.objects);
        for (degree, support) in self.attributes.iter_mut().zip(supports) {
            *degree = degree.and(Some(support)).filter(|&degree| degree as usize >= min_extent);
        }
        let removed_count = cross_count - sum_degrees(&self.attributes);
        removed_count * MAX_CROSSES_PER_REMOVAL > cross_count
    }
}

fn validate_indices(name: &'static str, indices: &[u32], len: usize) -> Result<()> {
    match indices.iter().find(|&&index| index as usize >= len) {
        Some(index) => Err(Error::invalid_parameter(name, index, format!("less than {len}"))),
        None => Ok(()),
    }
}

fn has_cross(crosses: &BinaryCsrMatrix, object: u32, attribute: u32) -> bool {
    crosses.row(object).binary_search(&attribute).is_ok()
}

fn sum_degrees(degrees: &[Option<u32>]) -> usize {
    degrees.iter().flatten().map(|&degree| degree as usize).sum()
}
