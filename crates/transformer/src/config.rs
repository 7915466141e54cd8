//! The architecture and hyperparameters of a checkpoint, from `config.json`.

use std::path::Path;

use polysem_io::{Error, Result};
use serde_json::Value;

pub(crate) const CONFIG_FILE: &str = "config.json";
/// The upper bound on any size in a configuration, which keeps products of sizes from overflowing.
const MAX_SIZE: u64 = 1 << 24;

/// A family of checkpoints with the same tensor names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Architecture {
    Bert,
    DistilBert,
    Roberta,
}

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub architecture: Architecture,
    pub vocabulary_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub layer_count: usize,
    pub head_count: usize,
    pub position_count: usize,
    /// The row of the position embeddings for the first token of a sequence.
    pub first_position: usize,
    pub token_type_count: usize,
    pub epsilon: f32,
    /// Whether the decoder's weights are the input embeddings.
    pub has_tied_decoder: bool,
}

impl Config {
    /// Reads and validates the configuration in `directory`.
    pub(crate) fn read(directory: &Path) -> Result<Self> {
        let path = directory.join(CONFIG_FILE);
        Self::from_json(&read_json(&path)?).map_err(|error| error.with_file_context(path.display()))
    }

    fn from_json(json: &Value) -> Result<Self> {
        let architecture = match json["model_type"].as_str() {
            Some("bert") => Architecture::Bert,
            Some("distilbert") => Architecture::DistilBert,
            Some("roberta" | "xlm-roberta") => Architecture::Roberta,
            _ => {
                return Err(Error::invalid(format!(
                    "unsupported architecture: `model_type` must be \"bert\", \"distilbert\", \
                     \"roberta\" or \"xlm-roberta\", got {}",
                    json["model_type"]
                )));
            }
        };
        check_option(json, "hidden_act", "gelu".into())?;
        check_option(json, "activation", "gelu".into())?;
        check_option(json, "position_embedding_type", "absolute".into())?;
        check_option(json, "is_decoder", false.into())?;

        let [hidden_key, intermediate_key, layer_key, head_key] = match architecture {
            Architecture::DistilBert => ["dim", "hidden_dim", "n_layers", "n_heads"],
            _ => ["hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads"],
        };
        let config = Self {
            architecture,
            vocabulary_size: get_size(json, "vocab_size")?,
            hidden_size: get_size(json, hidden_key)?,
            intermediate_size: get_size(json, intermediate_key)?,
            layer_count: get_size(json, layer_key)?,
            head_count: get_size(json, head_key)?,
            position_count: get_size(json, "max_position_embeddings")?,
            first_position: match architecture {
                Architecture::Roberta => {
                    json["pad_token_id"].as_u64().unwrap_or(1).min(MAX_SIZE) as usize + 1
                }
                _ => 0,
            },
            token_type_count: match architecture {
                Architecture::DistilBert => 0,
                _ => get_size(json, "type_vocab_size")?,
            },
            epsilon: json["layer_norm_eps"].as_f64().unwrap_or(1e-12) as f32,
            has_tied_decoder: json["tie_word_embeddings"].as_bool().unwrap_or(true),
        };
        if !config.hidden_size.is_multiple_of(config.head_count) {
            return Err(Error::invalid(format!(
                "`{head_key}` must divide `{hidden_key}`, got {} and {}",
                config.head_count, config.hidden_size
            )));
        }
        Ok(config)
    }

    /// Returns the largest number of tokens in a sequence.
    pub(crate) fn max_sequence_length(&self) -> usize {
        self.position_count.saturating_sub(self.first_position)
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|error| Error::io(path.display(), error))
}

pub(crate) fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path)?).map_err(|error| Error::in_file(path.display(), error))
}

fn get_size(json: &Value, key: &str) -> Result<usize> {
    match json[key].as_u64() {
        Some(size @ 1..=MAX_SIZE) => Ok(size as usize),
        _ => Err(Error::invalid(format!(
            "`{key}` must be an integer from 1 to {MAX_SIZE}, got {}",
            json[key]
        ))),
    }
}

/// Checks that the option `key` is absent or has the only supported value.
fn check_option(json: &Value, key: &str, expected: Value) -> Result<()> {
    let actual = &json[key];
    if actual.is_null() || *actual == expected {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "unsupported architecture: `{key}` must be {expected}, got {actual}"
    )))
}
