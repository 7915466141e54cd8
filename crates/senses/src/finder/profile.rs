//! Second-order context vectors (profiles) of concepts, for sense induction from counts alone.

use foldhash::HashMap;
use ndarray::Array2;
use polysem_linalg::normalize_rows;
use polysem_matrix::internal::SparseAccumulator;

use crate::vector::{Vector, add_scaled, take_normalized_sum};
use crate::{Space, WordConcept};

/// Returns the profile of each of the `concepts` of `word`. It is the normalized sum of two unit
/// vectors: the centroid of the other words in the extent, and that of the words in the intent.
pub fn compute_profiles(space: &Space, word: u32, concepts: &[WordConcept]) -> Vec<Vector> {
    // A word in many extents is as ambiguous as `word`, so its weight is divided by their number.
    // At full weight, "banks" would merge the river sense of "bank" with the financial one.
    let mut extent_counts: HashMap<u32, f64> = HashMap::default();
    for &other in concepts.iter().flat_map(|concept| &concept.extent) {
        *extent_counts.entry(other).or_default() += 1.0;
    }
    let word_columns = space.model.find_word_contexts(word);
    let sum = &mut SparseAccumulator::new(space.model.contexts().len());
    let mut profiles = Vec::with_capacity(concepts.len());
    for concept in concepts {
        for other in concept.extent.iter().filter(|&&other| other != word) {
            space.add_word_vector(sum, *other, extent_counts[other].recip());
        }
        let extent_centroid = take_centroid(sum, &word_columns);
        for &column in &concept.intent {
            match space.model.find_context_word(column) {
                // The vector of `word` mixes all of its senses.
                Some(other) if other == word => {}
                Some(other) => space.add_word_vector(sum, other, 1.0),
                // A context that is not a word has no vector, so its one-hot vector is used.
                None => sum.add(column, 1.0),
            }
        }
        let intent_centroid = take_centroid(sum, &word_columns);
        add_scaled(sum, &extent_centroid, 1.0);
        add_scaled(sum, &intent_centroid, 1.0);
        profiles.push(take_normalized_sum(sum));
    }
    profiles
}

fn take_centroid(sum: &mut SparseAccumulator, excluded_columns: &[u32]) -> Vector {
    for &column in excluded_columns {
        sum.clear(column);
    }
    take_normalized_sum(sum)
}

/// Returns a unit row for each of `profiles`, restricted to the nonzero columns of a word's `ppmi`
/// vector and scaled by the square root of its values.
pub fn restrict_profiles(ppmi: &Vector, profiles: &[Vector]) -> Array2<f32> {
    let mut restricted = Array2::zeros((profiles.len(), ppmi.nnz()));
    let mut entry_indices = vec![u32::MAX; ppmi.dim()];
    for (index, &column) in (0..).zip(ppmi.indices()) {
        entry_indices[column] = index;
    }
    for (mut row, profile) in restricted.outer_iter_mut().zip(profiles) {
        for (column, value) in profile.iter() {
            let index = entry_indices[column] as usize;
            if let Some(weight) = ppmi.data().get(index) {
                row[index] = (weight.sqrt() * value) as f32;
            }
        }
    }
    normalize_rows(&mut restricted);
    restricted
}
