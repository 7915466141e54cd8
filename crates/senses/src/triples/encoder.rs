//! Vectors for the triples of one word.

use std::sync::Arc;

use foldhash::HashMap;
use ndarray::Array2;
use polysem_linalg::{add_scaled, normalize_vector};
use polysem_matrix::Mode;

use super::index::Triple;
use super::space::{ContextVector, DIMENSIONS, SubstituteSpace};
use crate::Encoding;

/// The weights of a context's co-context vector, and of the random vector of a context without
/// substitutes. The vector of its substitutes has the weight 1.
const CO_CONTEXT_WEIGHT: f32 = 0.8;
const RANDOM_VECTOR_WEIGHT: f32 = 0.3;

/// Encodes a triple by its two contexts, each as the words that can replace the word there.
#[derive(Debug)]
pub struct TripleEncoder {
    space: Arc<SubstituteSpace>,
    word: u32,
    /// For each context, the unit sum of the other contexts of its triples with the word. Two
    /// objects of a verb are thus similar if they have similar subjects.
    co_context_vectors: HashMap<usize, ContextVector>,
}

impl TripleEncoder {
    /// Returns the encoder of `word`, given each of its triples and its mode there.
    pub fn new(space: Arc<SubstituteSpace>, word: u32, triples: &[(Triple, Mode)]) -> Self {
        let mut co_context_vectors = HashMap::default();
        for &(triple, mode) in triples {
            let [first, second] = space.list_contexts(triple, mode);
            for (context, other_context) in [(first, second), (second, first)] {
                if let Some(vector) = space.compute_residual(word, other_context) {
                    let sum = co_context_vectors.entry(context).or_insert([0.0; DIMENSIONS]);
                    add_scaled(sum, &vector, 1.0);
                }
            }
        }
        for sum in co_context_vectors.values_mut() {
            normalize_vector(sum);
        }
        Self { space, word, co_context_vectors }
    }

    /// Returns a vector for each triple. It is zero if both other words are unknown.
    pub fn encode(&self, triples: &[(Triple, Mode)]) -> Encoding {
        let mut vectors = Array2::zeros((triples.len(), DIMENSIONS));
        let sums = vectors.outer_iter_mut().filter_map(|row| row.into_slice());
        for (sum, &(triple, mode)) in sums.zip(triples) {
            for context in self.space.list_contexts(triple, mode) {
                if let Some(vector) = self.space.compute_residual(self.word, context) {
                    add_scaled(sum, &vector, 1.0);
                } else if context != SubstituteSpace::UNKNOWN_CONTEXT {
                    add_scaled(sum, &generate_random_vector(context), RANDOM_VECTOR_WEIGHT);
                }
                if let Some(vector) = self.co_context_vectors.get(&context) {
                    add_scaled(sum, vector, CO_CONTEXT_WEIGHT);
                }
            }
        }
        Encoding::from_vectors(vectors)
    }

    /// Returns up to `limit` words that can best replace the word in `triples`, with scores.
    pub fn find_substitutes(&self, triples: &[(Triple, Mode)], limit: usize) -> Vec<(u32, f64)> {
        let mut sum = [0.0; DIMENSIONS];
        for context in
            triples.iter().flat_map(|&(triple, mode)| self.space.list_contexts(triple, mode))
        {
            if let Some(vector) = self.space.compute_residual(self.word, context) {
                add_scaled(&mut sum, &vector, 1.0);
            }
        }
        normalize_vector(&mut sum);
        self.space.find_nearest_words(self.word, &sum, limit)
    }
}

/// Returns a unit vector that depends only on `context`, so that its triples are similar.
fn generate_random_vector(context: usize) -> ContextVector {
    // Consecutive seeds give correlated sequences, and their forks do not.
    let mut rng = fastrand::Rng::with_seed(context as u64).fork();
    let mut vector = [(); DIMENSIONS].map(|()| rng.f32() - 0.5);
    normalize_vector(&mut vector);
    vector
}
