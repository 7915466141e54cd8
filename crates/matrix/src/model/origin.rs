//! The provenance of a model.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::{Contexts, CooccurrenceOptions, Tokens};

/// A position in a triple, which is a mode (axis) of a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// The first axis.
    Subject,
    /// The second axis.
    Verb,
    /// The third axis.
    Object,
}

impl Mode {
    /// The three modes, in the order of the axes.
    pub const ALL: [Self; 3] = [Self::Subject, Self::Verb, Self::Object];

    /// Returns the column label for `word` in this role, such as `play/verb`.
    pub fn format_label(self, word: &str) -> String {
        format!("{word}/{self}")
    }

    /// Returns `label` without the suffix of [`format_label`](Self::format_label), if it has one.
    pub fn strip_suffix(label: &str) -> &str {
        match label.rsplit_once('/') {
            Some((word, role)) if role.parse::<Self>().is_ok() => word,
            _ => label,
        }
    }
}

/// The source of a model's counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// Counted from text.
    Text(CountProvenance),
    /// The word-by-word matrix of a tensor.
    Tensor {
        /// The names of the tensor's files.
        files: Vec<String>,
    },
    /// One mode's unfolding of a tensor.
    Unfolding {
        /// The names of the tensor's files.
        files: Vec<String>,
        /// The name of the mode whose words are the rows.
        mode: String,
        /// The number of columns including the empty ones, which the model omits.
        full_width: u64,
    },
    /// Taken from a matrix.
    Matrix,
    /// Taken from a matrix of weights, so the model has no counts.
    Weights,
}

/// The inputs and options with which a model was counted from text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountProvenance {
    /// The names of the first hundred files, without their directories.
    pub files: Vec<String>,
    /// The definition of a co-occurrence.
    #[serde(flatten)]
    pub options: CooccurrenceOptions,
    /// The version of the rules of [`Tokens::Words`], unless it is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token_version: Option<u32>,
    /// The phrases that were counted as one word, if there were any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phrases: Option<PhraseSummary>,
    /// The number of hard-wrapped files, whose windows end at blank lines and not at line breaks.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unwrapped_file_count: u64,
    /// Whether the vocabulary was given, and not chosen by frequency.
    pub fixed_vocabulary: bool,
    /// Words with a lower frequency were dropped. Format version 1 did not record this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_word_count: Option<u64>,
    /// Entries with a lower count were dropped.
    pub min_count: u32,
    /// The number of tokens read, including those outside the vocabulary.
    pub tokens_read: u64,
    /// The number of distinct words read, which is unknown after shards are merged.
    pub distinct_words: Option<u64>,
}

fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Identifies the list of phrases of a count. Those in the model are its words that have a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhraseSummary {
    /// The number of phrases, including those that did not occur.
    pub count: usize,
    /// The CRC-32 of the sorted phrases, joined by line feeds.
    pub checksum: u32,
}

impl CountProvenance {
    /// The [`token_version`](Self::token_version) of a new count.
    pub const TOKEN_VERSION: u32 = 2;

    /// Returns the tokenization with which the text was counted.
    pub fn tokens(&self) -> Tokens {
        match (self.options.tokens, self.token_version) {
            (Tokens::Words, None) => Tokens::WordsV1,
            (tokens, _) => tokens,
        }
    }
}

impl Origin {
    /// Returns the kind of context, if the model was counted from text.
    pub fn contexts(&self) -> Option<Contexts> {
        match self {
            Self::Text(provenance) => Some(provenance.options.contexts),
            _ => None,
        }
    }

    /// Returns whether the contexts are window words, so that the columns have the row labels.
    pub fn is_windowed(&self) -> bool {
        self.contexts() == Some(Contexts::Words)
    }

    /// Returns the tokenization that matches the model's words.
    pub fn tokens(&self) -> Tokens {
        match self {
            Self::Text(provenance) => provenance.tokens(),
            _ => Tokens::default(),
        }
    }
}
