//! The training options.

use std::fmt::Display;

use polysem_io::{Error, Result};
use serde::{Deserialize, Serialize};

/// The options of a [`Trainer`](super::Trainer).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainOptions {
    /// The dimension of the vectors.
    pub dimension: usize,
    /// The number of passes over the corpus. The default is 5, or more for a small corpus.
    pub epochs: Option<u32>,
    /// The minimum frequency of a word in the vocabulary. The default grows from 1 to 10 with the
    /// size of the corpus.
    #[serde(rename = "min_count")]
    pub min_word_count: Option<u64>,
    /// The maximum size of the vocabulary.
    pub vocabulary: usize,
    /// The maximum number of adpositions and conjunctions with their own matrices. All others share
    /// one pair of matrices.
    pub marked_fields: usize,
    /// The maximum number of edges in a path.
    pub path_length: usize,
    /// The number of negative samples per path.
    pub noise: f32,
    /// The weight of the negative samples that exchange a subject with another argument.
    pub exchange: f32,
    /// The relative frequency above which a word is subsampled. 0 disables subsampling.
    pub sample: f64,
    /// The initial learning rate of the vectors.
    pub rate: f32,
    /// The initial learning rate of the matrices.
    pub matrix_rate: f32,
    /// The L2 weight decay of the vectors.
    #[serde(rename = "decay")]
    pub weight_decay: f32,
    /// The weight, per path, of the regulariser that keeps the two matrices of a field inverse.
    pub inverse_pull: f32,
    /// Whether fields have matrices. A model without them is the additive baseline.
    pub matrices: bool,
    /// The seed of the random number generator.
    pub seed: u64,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            dimension: 96,
            epochs: None,
            min_word_count: None,
            vocabulary: 100_000,
            marked_fields: 24,
            path_length: 4,
            noise: 4.0,
            exchange: 5.0,
            sample: 1e-4,
            rate: 0.4,
            matrix_rate: 0.02,
            weight_decay: 0.04,
            inverse_pull: 0.1,
            matrices: true,
            seed: 0,
        }
    }
}

impl TrainOptions {
    /// Checks the range of every option.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] for the first option that is out of range.
    pub fn validate(&self) -> Result<()> {
        check_range("dimension", self.dimension, 2, 1024)?;
        check_range("epochs", self.epochs.unwrap_or(1), 1, 1_000_000)?;
        check_range("vocabulary", self.vocabulary, 2, 10_000_000)?;
        check_range("marked_fields", self.marked_fields, 0, 250)?;
        check_range("path_length", self.path_length, 1, 32)?;
        check_range("noise", self.noise, 0.1, 1000.0)?;
        check_range("exchange", self.exchange, 0.0, 100.0)?;
        check_range("sample", self.sample, 0.0, 1.0)?;
        check_range("rate", self.rate, 0.0, 1.0)?;
        check_range("matrix_rate", self.matrix_rate, 0.0, 1.0)?;
        check_range("weight_decay", self.weight_decay, 0.0, 100.0)?;
        check_range("inverse_pull", self.inverse_pull, 0.0, 100.0)
    }
}

fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    min: T,
    max: T,
) -> Result<()> {
    if min <= value && value <= max {
        return Ok(());
    }
    Err(Error::invalid_parameter(name, value, format!("from {min} to {max}")))
}
