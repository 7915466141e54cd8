//! Loads a checkpoint's tokenizer, and converts between text and token ids.

use std::path::Path;

use polysem_io::{Error, Result};
use serde_json::{Map, Value, json};
use tokenizers::{DecodeOptions, EncodeOptions};

use crate::config::{read_json, read_text};

pub(crate) const TOKENIZER_FILE: &str = "tokenizer.json";
pub(crate) const TOKENIZER_CONFIG_FILE: &str = "tokenizer_config.json";
pub(crate) const VOCABULARY_FILE: &str = "vocab.txt";

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// Whether continuation tokens are marked (`##`), instead of word-initial ones (`▁` or `Ġ`).
    is_wordpiece: bool,
    pub start_id: u32,
    pub end_id: u32,
    pub mask_id: u32,
    pub unknown_id: u32,
}

impl Tokenizer {
    /// Reads the tokenizer in `directory`, whose ids must be below `vocabulary_size`.
    pub(crate) fn read(directory: &Path, vocabulary_size: usize) -> Result<Self> {
        let mut path = directory.join(TOKENIZER_FILE);
        let definition = if path.exists() {
            read_text(&path)?
        } else {
            path.set_file_name(VOCABULARY_FILE);
            if !path.exists() {
                let message = "the model has neither tokenizer.json nor vocab.txt";
                return Err(Error::in_file(directory.display(), message));
            }
            build_wordpiece_definition(directory)?.to_string()
        };
        Self::from_definition(&definition, vocabulary_size)
            .map_err(|error| error.with_file_context(path.display()))
    }

    fn from_definition(definition: &str, vocabulary_size: usize) -> Result<Self> {
        let inner = tokenizers::from_str(definition).map_err(Error::invalid)?;
        if let Some((token, id)) =
            inner.get_vocab(true).find(|(_, id)| *id as usize >= vocabulary_size)
        {
            return Err(Error::invalid(format!(
                "the token {token:?} has id {id}, but `vocab_size` is {vocabulary_size}"
            )));
        }
        Ok(Self {
            is_wordpiece: matches!(inner.get_model(), tokenizers::pipeline::Model::WordPiece(_)),
            start_id: find_special_token(&inner, ["[CLS]", "<s>"])?,
            end_id: find_special_token(&inner, ["[SEP]", "</s>"])?,
            mask_id: find_special_token(&inner, ["[MASK]", "<mask>"])?,
            unknown_id: find_special_token(&inner, ["[UNK]", "<unk>"])?,
            inner,
        })
    }

    /// Returns the token ids of `text`. A literal such as "[MASK]" is ordinary text.
    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let options = EncodeOptions::no_specials()
            .with_encode_special_tokens(true)
            .without_padding()
            .without_truncation();
        let mut tokens = Vec::new();
        self.inner.encode_into(text, &options, &mut tokens).map_err(Error::invalid)?;
        let mut token_ids: Vec<u32> = tokens.iter().map(|token| token.id()).collect();
        // A unigram model has the special tokens in its own vocabulary, and can still match them.
        token_ids.retain(|id| ![self.start_id, self.end_id, self.mask_id].contains(id));
        Ok(token_ids)
    }

    /// Returns the token ids of `word` as it is after a space. There is at least one.
    pub(crate) fn encode_word(&self, word: &str) -> Result<Vec<u32>> {
        let mut token_ids = self.encode(&format!(" {}", word.trim()))?;
        if token_ids.is_empty() {
            token_ids.push(self.unknown_id);
        }
        Ok(token_ids)
    }

    /// Returns the text of a token that can start a word, or `None` for any other.
    pub(crate) fn decode_word(&self, token_id: u32) -> Option<String> {
        let token = self.inner.id_to_token(token_id)?;
        if self.is_wordpiece {
            return (!token.starts_with("##")).then_some(token);
        }
        if let Some(word) = token.strip_prefix('▁') {
            return Some(word.to_owned());
        }
        // A byte-level token is readable only after decoding.
        let text = self.inner.decode(&[token_id], &DecodeOptions::default()).ok()?;
        text.strip_prefix(' ').map(str::to_owned)
    }
}

fn find_special_token(tokenizer: &tokenizers::Tokenizer, variants: [&str; 2]) -> Result<u32> {
    let token_id = variants.iter().find_map(|variant| tokenizer.token_to_id(variant));
    token_id.ok_or_else(|| {
        Error::invalid(format!("the vocabulary has neither {} nor {}", variants[0], variants[1]))
    })
}

/// Returns the `tokenizer.json` that is equivalent to `vocab.txt` and `tokenizer_config.json`.
fn build_wordpiece_definition(directory: &Path) -> Result<Value> {
    let config_path = directory.join(TOKENIZER_CONFIG_FILE);
    let config = if config_path.exists() { read_json(&config_path)? } else { Value::Null };
    let mut vocabulary = Map::new();
    for (token_id, token) in read_text(&directory.join(VOCABULARY_FILE))?.lines().enumerate() {
        vocabulary.insert(token.to_owned(), token_id.into());
    }
    Ok(json!({
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": config["tokenize_chinese_chars"].as_bool().unwrap_or(true),
            "strip_accents": config["strip_accents"].as_bool(),
            "lowercase": config["do_lower_case"].as_bool().unwrap_or(true),
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    }))
}
