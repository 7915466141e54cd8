//! The salience and response weights that are fitted to norms, and their storage.

use ndarray::{Array1, Array2};
use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Array, Destination, Error, Labels, Progress, Result};
use polysem_matrix::Model;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::affinity::Affinity;
use super::salience;
use crate::norms::{IndexedNorms, check_word_indices};

const SINKHORN_ITERATIONS: usize = 40;
/// For *n* cues, the regression takes O(*n*²) memory and O(*n*³) time.
const MAX_CUES: usize = 13_000;
/// Balancing holds a dense matrix of all pairs of responses, at 4 bytes a pair.
const MAX_RESPONSES: usize = 32_000;
/// Without a fitted measure, a word's weight is `frequency^FREQUENCY_EXPONENT`.
pub const FREQUENCY_EXPONENT: f64 = 0.5;

/// The salience (response bias) of each of a model's words, fitted to association norms.
#[derive(Clone, Debug)]
pub struct Fitted {
    words: Labels,
    /// ln P(b | a) − ln P(a | b) is the salience of b minus that of a.
    pub(super) salience: Array<f64>,
    /// The words over which probabilities are normalized, and the weight of each.
    pub(super) responses: Array<u32>,
    pub(super) weights: Array<f64>,
    /// The number of training pairs.
    pub pair_count: usize,
}

impl PartialEq for Fitted {
    fn eq(&self, other: &Self) -> bool {
        self.pair_count == other.pair_count
            && *self.weights == *other.weights
            && *self.responses == *other.responses
            && *self.salience == *other.salience
            && self.words == other.words
    }
}

#[derive(Serialize, Deserialize)]
struct Settings {
    pairs: usize,
}

impl Fitted {
    /// The kind in the header of its file.
    pub const KIND: &str = "fitted measure";

    /// Fits salience to `norms`. `log_frequencies` has each word's log frequency in another corpus.
    ///
    /// Salience is a ridge regression on a word's contexts, log frequency and log length, which
    /// takes O(*n*³) time for *n* cues. The weights of the `responses` are then balanced by Sinkhorn
    /// iteration, so that the Markov chain from cue to response is reversible with that salience.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Empty`] if `norms` has no pair, and [`Error::LimitExceeded`] for over 13,000
    /// cues or 32,000 responses. Also fails if there are fewer than two responses, if an index or
    /// `log_frequencies` does not match `model`, or if `model` has no counts.
    pub fn new(
        model: &Model,
        norms: &IndexedNorms,
        log_frequencies: Option<&[f64]>,
        responses: &[u32],
        progress: &Progress,
    ) -> Result<Self> {
        norms.validate(model.words().len())?;
        norms.require_pairs()?;
        if norms.words.len() > MAX_CUES {
            let quantity = "the number of cues in the model";
            return Err(Error::limit_exceeded(quantity, MAX_CUES, norms.words.len()));
        }
        check_responses(responses, model)?;
        if let Some(values) = log_frequencies {
            check_log_frequencies(values, model)?;
        }
        progress.start_stage("Fitting", None);
        let affinity = Affinity::new(model)?;
        let salience = salience::fit_salience(model, &affinity, norms, log_frequencies, progress)?;

        let targets = affinity.prepare_targets(responses, progress)?;
        let target_sums = responses.iter().map(|&word| salience[word as usize].exp()).collect();
        let weights = balance_weights(
            &affinity.compute_table(responses, &targets, progress),
            &target_sums,
            progress,
        )?;
        Ok(Self {
            words: model.words().clone(),
            salience: salience.into(),
            responses: responses.to_vec().into(),
            weights: weights.to_vec().into(),
            pair_count: norms.pairs.len(),
        })
    }

    /// Returns each word's exponentiated salience, or without `fitted` a power of its frequency,
    /// scaled to a maximum of 1.
    pub(crate) fn compute_target_weights(fitted: Option<&Self>, model: &Model) -> Result<Vec<f64>> {
        let weights: Vec<f64> = match fitted {
            Some(fitted) => {
                fitted.require_vocabulary(model)?.salience.iter().map(|value| value.exp()).collect()
            }
            None => {
                model.frequencies().iter().map(|count| count.powf(FREQUENCY_EXPONENT)).collect()
            }
        };
        let max_weight = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        Ok(weights.iter().map(|weight| weight / max_weight).collect())
    }

    /// Returns `self`, or an error if it was fitted to another vocabulary than that of `model`.
    pub(super) fn require_vocabulary(&self, model: &Model) -> Result<&Self> {
        if self.words.iter().eq(model.words().iter()) {
            return Ok(self);
        }
        let value = "one fitted to a model with other words";
        Err(Error::invalid_parameter("fitted", value, "a measure of this model"))
    }

    /// Returns the salience of each word: its bias to be a response rather than a cue, in nats.
    pub fn salience(&self) -> &[f64] {
        &self.salience
    }

    /// Returns whether every salience and every weight is a finite number.
    pub fn is_finite(&self) -> bool {
        self.salience.iter().chain(self.weights.iter()).all(|value| value.is_finite())
    }

    /// Returns the words over which probabilities are normalized.
    pub fn responses(&self) -> &[u32] {
        &self.responses
    }

    /// Reads a fitted measure from an open `file`.
    ///
    /// # Errors
    ///
    /// Fails if `file` is of another kind, or is corrupt.
    pub fn from_stored(file: &StoreReader) -> Result<Self> {
        let Settings { pairs } = file.read_settings(Self::KIND)?;
        let fitted = Self {
            words: file.read("words")?,
            salience: file.read("salience")?,
            responses: file.read("responses")?,
            weights: file.read("weights")?,
            pair_count: pairs,
        };
        let is_valid = fitted.salience.len() == fitted.words.len()
            && fitted.weights.len() == fitted.responses.len()
            && fitted.responses.iter().all(|&word| (word as usize) < fitted.words.len());
        file.ensure_valid(is_valid, "responses")?;
        Ok(fitted)
    }

    /// Writes the fitted measure to `destination`.
    ///
    /// # Errors
    ///
    /// Fails if `destination` cannot be written, in which case an existing file is unchanged.
    pub fn save(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        let mut file = StoreWriter::default();
        file.insert("words", &self.words);
        file.insert("salience", &self.salience);
        file.insert("responses", &self.responses);
        file.insert("weights", &self.weights);
        file.save(Self::KIND, &Settings { pairs: self.pair_count }, &destination.into(), progress)
    }
}

fn check_responses(responses: &[u32], model: &Model) -> Result<()> {
    if responses.len() > MAX_RESPONSES {
        let quantity = "the number of responses";
        return Err(Error::limit_exceeded(quantity, MAX_RESPONSES, responses.len()));
    }
    if responses.iter().all(|&word| word == responses[0]) {
        let distinct_count = responses.len().min(1);
        return Err(Error::invalid_parameter("responses", distinct_count, "at least 2 words"));
    }
    check_word_indices("responses", responses, model.words().len())
}

fn check_log_frequencies(values: &[f64], model: &Model) -> Result<()> {
    if values.len() != model.words().len() {
        return Err(Error::dimension_mismatch(
            "log_frequencies",
            model.words().len(),
            values.len(),
        ));
    }
    let Some(word) = values.iter().position(|value| !value.is_finite()) else { return Ok(()) };
    Err(Error::invalid_entry([word], format!("the log frequency of word {word} is not finite")))
}

/// Returns the weights *g* for which *g* ∘ (`affinity` *g*) equals `target_sums`, by symmetric
/// Sinkhorn iteration.
fn balance_weights(
    affinity: &Array2<f32>,
    target_sums: &Array1<f64>,
    progress: &Progress,
) -> Result<Array1<f64>> {
    let mut weights = Array1::<f64>::ones(target_sums.len());
    for _ in 0..SINKHORN_ITERATIONS {
        progress.advance(0)?;
        let weights_f32 = weights.mapv(|weight| weight as f32);
        let rows = (0..target_sums.len()).into_par_iter();
        let sums: Vec<f64> = rows.map(|row| affinity.row(row).dot(&weights_f32).into()).collect();
        weights = (weights * target_sums / Array1::from(sums)).sqrt();
    }
    Ok(weights)
}
