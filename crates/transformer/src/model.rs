//! The public interface of a loaded model.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use polysem_io::{Error, Progress, Result};
use rayon::prelude::*;

use crate::config::Config;
use crate::hub::{HubOptions, resolve_directory};
use crate::kernels::add_scaled;
use crate::lexicon::Lexicon;
use crate::load::load_network;
use crate::network::{Network, Sequence};
use crate::tokenizer::Tokenizer;
use crate::window::{MAX_WINDOW_LENGTH, build_window};

/// The largest number of occurrences in a batch. A batch reads all weights from memory once.
const MAX_BATCH_SIZE: usize = 12;
/// The largest number of substitutes of an occurrence.
const MAX_SUBSTITUTES: usize = 200;
/// The weights of the unmasked and the masked logits in the score of a substitute.
const LOGIT_WEIGHTS: [f32; 2] = [0.65, 0.35];

/// A word that could replace an occurrence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Substitute {
    /// An index into [`MaskedLanguageModel::substitute_labels`].
    pub id: u32,
    /// The margin of its logit over the best word that was not selected, relative to the largest
    /// margin. It is above 0 and at most 1.
    pub weight: f32,
}

/// The encoding of one occurrence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Up to 200 distinct substitutes, best first.
    pub substitutes: Vec<Substitute>,
}

/// The logit of every token id at a target, without the decoder's bias.
#[derive(Clone, Debug, PartialEq)]
pub struct Logits {
    /// The output at the target's first token. It favours words of similar meaning.
    pub unmasked: Vec<f32>,
    /// The output of a mask token at the same position, which attends to the context but not to the
    /// target. It favours words that fit the context.
    pub masked: Vec<f32>,
}

/// A BERT-style encoder with its masked language model head and its tokenizer.
pub struct MaskedLanguageModel {
    /// The name or the directory, as it was given.
    pub(crate) name: String,
    network: Network,
    tokenizer: Tokenizer,
    lexicon: Lexicon,
}

impl fmt::Debug for MaskedLanguageModel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("MaskedLanguageModel")
            .field("config", &self.network.config)
            .finish_non_exhaustive()
    }
}

impl MaskedLanguageModel {
    /// Opens the model in a directory, or else the one with that Hugging Face name.
    ///
    /// A directory has `config.json`, `model.safetensors`, and `tokenizer.json` or `vocab.txt`.
    /// A named model is downloaded once, to the cache of [`HubOptions::from_env`].
    ///
    /// # Errors
    ///
    /// Returns an error if the model does not exist or cannot be downloaded, if its architecture is
    /// unsupported or it has no masked language model head, if a file is corrupt or disagrees with
    /// the configuration, or if `progress` is cancelled.
    pub fn open(name_or_directory: impl AsRef<Path>, progress: &Progress) -> Result<Self> {
        Self::open_with_hub(name_or_directory, &HubOptions::from_env(), progress)
    }

    /// Opens a model like [`open`](Self::open), with the server and the cache in `hub_options`.
    ///
    /// # Errors
    ///
    /// Returns the errors of [`open`](Self::open).
    pub fn open_with_hub(
        name_or_directory: impl AsRef<Path>,
        hub_options: &HubOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let directory = resolve_directory(name_or_directory.as_ref(), hub_options, progress)?;
        let config = Config::read(&directory)?;
        let vocabulary_size = config.vocabulary_size;
        let (network, tokenizer) = rayon::join(
            || load_network(&directory, config, progress),
            || Tokenizer::read(&directory, vocabulary_size),
        );
        let network = network?;
        let tokenizer = tokenizer?;
        if network.config.max_sequence_length() < MAX_WINDOW_LENGTH {
            let message = format!(
                "`max_position_embeddings` must allow {MAX_WINDOW_LENGTH} tokens, got {}",
                network.config.position_count
            );
            return Err(Error::in_file(directory.display(), message));
        }
        let lexicon = Lexicon::new(&tokenizer, &network);
        Ok(Self {
            name: name_or_directory.as_ref().display().to_string(),
            network,
            tokenizer,
            lexicon,
        })
    }

    /// Returns the label of each substitute id: a lowercase word without inflection.
    pub fn substitute_labels(&self) -> &[String] {
        self.lexicon.labels()
    }

    /// Returns the number of components of a word embedding.
    pub fn embedding_size(&self) -> usize {
        self.network.config.hidden_size
    }

    /// Predicts substitutes for each occurrence of `word`, in parallel.
    ///
    /// An occurrence is a text of any length and the byte range of the target in it. The model
    /// reads 16 tokens on each side, and substitutes are ranked by a weighted mean of the two
    /// kinds of [`Logits`]. Neither `word` nor the target's own form is a substitute. Only words
    /// that are single tokens can be substitutes, and a target of several tokens gets worse ones.
    ///
    /// A prediction does not depend on the other occurrences or on the number of threads.
    /// `progress` advances by one step for each occurrence; the caller announces the stage.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] if a range is empty, out of bounds or not on character
    /// boundaries, and [`Error::Cancelled`] if `progress` is cancelled.
    pub fn predict_substitutes(
        &self,
        word: &str,
        occurrences: &[(&str, Range<usize>)],
        progress: &Progress,
    ) -> Result<Vec<Prediction>> {
        for (index, (text, span)) in occurrences.iter().enumerate() {
            if text.get(span.clone()).is_none_or(str::is_empty) {
                let message = format!(
                    "`occurrences[{index}]` must have a non-empty byte range on character \
                     boundaries, got {span:?} in a text of {} bytes",
                    text.len()
                );
                return Err(Error::invalid_entry([index], message));
            }
        }
        let batch_size = occurrences.len().div_ceil(rayon::current_num_threads());
        let batches: Vec<Vec<Prediction>> = occurrences
            .par_chunks(batch_size.clamp(1, MAX_BATCH_SIZE))
            .with_max_len(1)
            .map(|batch| self.predict_batch(word, batch, progress))
            .collect::<Result<_>>()?;
        Ok(batches.into_iter().flatten().collect())
    }

    /// Returns the mean of the input embeddings of the tokens of `word`, or `None` if the
    /// vocabulary cannot represent any part of it.
    ///
    /// # Errors
    ///
    /// Returns an error if the tokenizer rejects `word`.
    pub fn embed_word(&self, word: &str) -> Result<Option<Vec<f32>>> {
        let mut token_ids = self.tokenizer.encode_word(word)?;
        token_ids.retain(|&token_id| token_id != self.tokenizer.unknown_id);
        let mut mean = vec![0.0; self.embedding_size()];
        let weight = (token_ids.len() as f32).recip();
        for &token_id in &token_ids {
            add_scaled(&mut mean, self.network.get_word_embedding(token_id), weight);
        }
        Ok((!token_ids.is_empty()).then_some(mean))
    }

    /// Returns the model's token ids for the whole of `text`, between the start and end tokens.
    ///
    /// # Errors
    ///
    /// Returns an error if the tokenizer rejects `text`.
    pub fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let mut token_ids = vec![self.tokenizer.start_id];
        token_ids.extend(self.tokenizer.encode(text)?);
        token_ids.push(self.tokenizer.end_id);
        Ok(token_ids)
    }

    /// Returns the logits for the tokens in the range `target` of `token_ids`.
    ///
    /// # Errors
    ///
    /// Returns an error if `target` is empty or out of bounds, if a token id is out of range, or if
    /// `token_ids` is longer than the model allows.
    pub fn compute_logits(&self, token_ids: &[u32], target: Range<usize>) -> Result<Logits> {
        let config = &self.network.config;
        if token_ids.len() > config.max_sequence_length() {
            let limit = config.max_sequence_length();
            return Err(Error::limit_exceeded("the length of `token_ids`", limit, token_ids.len()));
        }
        if target.is_empty() || target.end > token_ids.len() {
            let expected = format!("a non-empty range within 0..{}", token_ids.len());
            return Err(Error::invalid_parameter("target", format!("{target:?}"), expected));
        }
        if let Some(id) = token_ids.iter().find(|&&id| id as usize >= config.vocabulary_size) {
            let expected = format!("less than {}", config.vocabulary_size);
            return Err(Error::invalid_parameter("token_ids", id, expected));
        }
        let batch = [Sequence { token_ids: token_ids.to_vec(), target }];
        let head_states = self.network.run(&batch, self.tokenizer.mask_id, &Progress::default())?;
        let mut unmasked = self.network.head.decoder.apply(&head_states);
        let masked = unmasked.split_off(config.vocabulary_size);
        Ok(Logits { unmasked, masked })
    }

    fn predict_batch(
        &self,
        word: &str,
        batch: &[(&str, Range<usize>)],
        progress: &Progress,
    ) -> Result<Vec<Prediction>> {
        let mut sequences = Vec::new();
        for (text, span) in batch {
            sequences.push(build_window(&self.tokenizer, text, span.clone())?);
        }
        let head_states = self.network.run(&sequences, self.tokenizer.mask_id, progress)?;

        // The decoder is linear, so the weighted mean of its inputs gives that of the logits.
        let hidden_size = self.embedding_size();
        let mut mean_states = vec![0.0; batch.len() * hidden_size];
        for (row_index, state) in head_states.chunks_exact(hidden_size).enumerate() {
            let mean_state = &mut mean_states[row_index / 2 * hidden_size..][..hidden_size];
            add_scaled(mean_state, state, LOGIT_WEIGHTS[row_index % 2]);
        }
        let logits = self.network.head.decoder.apply(&mean_states);

        let mut predictions = Vec::new();
        let logit_rows = logits.chunks_exact(self.network.config.vocabulary_size);
        for ((text, span), logits) in batch.iter().zip(logit_rows) {
            let excluded_ids =
                [word, &text[span.clone()]].map(|form| self.lexicon.find_substitute(form));
            // The extra entry is the baseline of the weights, and is then dropped.
            let ranking = self.lexicon.rank_substitutes(logits, &excluded_ids, MAX_SUBSTITUTES + 1);
            predictions.push(Prediction { substitutes: weight_substitutes(&ranking) });
        }
        progress.advance(batch.len() as u64)?;
        Ok(predictions)
    }
}

/// Weights a descending `ranking` of logits and ids by the margin over its last entry.
fn weight_substitutes(ranking: &[(f32, u32)]) -> Vec<Substitute> {
    let (Some((max_logit, _)), Some((min_logit, _))) = (ranking.first(), ranking.last()) else {
        return Vec::new();
    };
    ranking
        .iter()
        .map(|&(logit, id)| Substitute {
            id,
            weight: (logit - min_logit) / (max_logit - min_logit),
        })
        .filter(|substitute| substitute.weight > 0.0)
        .collect()
}
