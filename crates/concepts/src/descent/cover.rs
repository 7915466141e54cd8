//! Covering the weighted attributes of one object with concepts.

use polysem_io::{Error, Result};
use polysem_matrix::BinaryCsrMatrix;
use serde::{Deserialize, Serialize};

use super::attribute_set::CAPACITY;
use super::choose::choose_greedily;
use super::local::LocalContext;
use crate::{ConceptCover, ConceptRef, Context};

/// The options of [`LatticeDescent::cover_object`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DescentOptions {
    /// The minimum number of objects of a concept besides the covered one. The default is 3.
    pub min_other_objects: usize,
    /// The minimum number of attributes of a concept. The default is 3.
    pub min_intent: usize,
    /// The maximum number of concepts. The default is 60.
    pub max_concepts: usize,
}

impl Default for DescentOptions {
    fn default() -> Self {
        Self { min_other_objects: 3, min_intent: 3, max_concepts: 60 }
    }
}

/// Finds a few concepts that cover the weighted attributes of one object, without listing all the
/// concepts that contain it.
///
/// 1. A descent starts at the concept of each attribute of positive weight. It repeatedly adds the
///    attribute that maximises support × (weight + 0.001), while the extent keeps at least
///    `min_other_objects` other objects.
/// 2. A greedy set cover chooses among the concepts on these paths. It maximises ln(1 + other
///    objects) × the weight of the attributes that are not yet covered.
///
/// A query takes O(objects) time to index the context around the object. Each step of a descent is
/// then linear in the current extent.
///
/// ```
/// use polysem_concepts::{Context, DescentOptions, LatticeDescent};
///
/// let pond = Context::from_crosses([
///     ("duck", "swims"), ("duck", "flies"), ("otter", "swims"), ("heron", "flies"),
/// ]);
/// let options = DescentOptions { min_other_objects: 1, min_intent: 1, ..Default::default() };
/// let weights = [1.0, 3.0];
/// let cover = LatticeDescent::new(&pond).cover_object(0, |attribute| weights[attribute as usize], &options)?;
/// let first = cover.iter().next().unwrap();
/// assert_eq!(pond.objects().pick(first.concept.extent), ["duck", "heron"]);
/// assert_eq!((first.gain, first.coverage), (3.0, 0.75));
/// # Ok::<(), polysem_concepts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LatticeDescent {
    by_object: BinaryCsrMatrix,
    by_attribute: BinaryCsrMatrix,
}

impl LatticeDescent {
    /// The maximum number of attributes that a query searches. If an object has more, only the
    /// attributes with the largest weights are searched and count towards gains and `min_intent`.
    pub const MAX_ATTRIBUTES: usize = CAPACITY;

    /// Prepares `context` for any number of queries, by transposing its crosses.
    pub fn new(context: &Context) -> Self {
        Self { by_object: context.crosses().clone(), by_attribute: context.crosses().transpose() }
    }

    /// Like [`new`](Self::new) in constant time, for a caller that has both the crosses and their
    /// transpose. Results are unspecified if `by_attribute` is not the transpose of `by_object`.
    ///
    /// # Errors
    ///
    /// Fails if the shapes of the matrices are not transposes of each other.
    pub fn from_matrices(
        by_object: &BinaryCsrMatrix,
        by_attribute: &BinaryCsrMatrix,
    ) -> Result<Self> {
        let [object_count, attribute_count] = by_object.shape();
        let [row_count, column_count] = by_attribute.shape();
        if row_count != attribute_count {
            return Err(Error::dimension_mismatch("by_attribute", attribute_count, row_count));
        }
        if column_count != object_count {
            return Err(Error::dimension_mismatch("by_object", column_count, object_count));
        }
        Ok(Self { by_object: by_object.clone(), by_attribute: by_attribute.clone() })
    }

    /// Returns concepts that contain `object`, best first. `get_weight` is called once with each
    /// attribute of `object`. The cover is empty if no concept is large enough.
    ///
    /// # Errors
    ///
    /// Fails if `object` is out of range, if `min_other_objects` or `min_intent` is 0, or if a
    /// weight is negative or not finite.
    pub fn cover_object(
        &self,
        object: u32,
        mut get_weight: impl FnMut(u32) -> f32,
        options: &DescentOptions,
    ) -> Result<ConceptCover> {
        self.find_cover(object, &mut get_weight, options)
    }

    /// Implements `cover_object`. It is not generic, to avoid monomorphization.
    fn find_cover(
        &self,
        object: u32,
        get_weight: &mut dyn FnMut(u32) -> f32,
        options: &DescentOptions,
    ) -> Result<ConceptCover> {
        let object_count = self.by_object.shape()[0];
        if object as usize >= object_count {
            return Err(Error::invalid_parameter(
                "object",
                object,
                format!("less than {object_count}"),
            ));
        }
        for (name, value) in
            [("min_other_objects", options.min_other_objects), ("min_intent", options.min_intent)]
        {
            if value == 0 {
                return Err(Error::invalid_parameter(name, value, "at least 1"));
            }
        }
        let all_attributes = self.by_object.row(object);
        let mut weighted_attributes = Vec::with_capacity(all_attributes.len());
        for &attribute in all_attributes {
            let weight = get_weight(attribute);
            if !(weight.is_finite() && weight >= 0.0) {
                let message = format!(
                    "the weight of attribute {attribute} must be finite and non-negative, got {weight}"
                );
                return Err(Error::invalid_entry([attribute as usize], message));
            }
            weighted_attributes.push((attribute, weight));
        }
        let total_weight = weighted_attributes.iter().map(|&(_, weight)| f64::from(weight)).sum();

        let is_truncated = all_attributes.len() > CAPACITY;
        if is_truncated {
            weighted_attributes.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            weighted_attributes.truncate(CAPACITY);
            weighted_attributes.sort_unstable_by_key(|&(attribute, _)| attribute);
        }
        let attributes: Vec<u32> =
            weighted_attributes.iter().map(|&(attribute, _)| attribute).collect();
        let weights = std::array::from_fn(|index| {
            weighted_attributes.get(index).map_or(0.0, |&(_, weight)| weight)
        });

        let local = LocalContext::new(&self.by_attribute, object, &attributes, options.min_intent);
        let candidates = local.find_candidates(&weights, options.min_other_objects);
        let mut cover = ConceptCover::new(total_weight);
        for (index, gain) in
            choose_greedily(&candidates, weights.map(f64::from).into(), options.max_concepts)
        {
            let local_intent = candidates[index].intent;
            let extent = local.derive_extent(local_intent);
            let intent = if is_truncated {
                self.select_common_attributes(all_attributes, &extent)
            } else {
                local_intent.iter().map(|index| attributes[index]).collect()
            };
            cover.push(ConceptRef { extent: &extent, intent: &intent }, gain);
        }
        Ok(cover)
    }

    /// Returns those of `attributes` that all of `objects` have.
    fn select_common_attributes(&self, attributes: &[u32], objects: &[u32]) -> Vec<u32> {
        let mut common_attributes = attributes.to_vec();
        for &object in objects {
            let row = self.by_object.row(object);
            common_attributes.retain(|attribute| row.binary_search(attribute).is_ok());
        }
        common_attributes
    }
}
