//! The part of the occurrence index that finds a word's occurrences quickly: their sampled
//! positions, and dense word vectors to encode their contexts.

mod index;
mod quantized;
mod word_vectors;

pub use index::{FRAME_RADIUS, OccurrenceSample, sample_on_save};
pub use quantized::{
    DIMENSIONS, DenseVector, QuantizedVector, compute_weighted_sum, prefetch_vector,
};
pub use word_vectors::{WordVectors, compute_word_weights};
