//! Options for counting co-occurrences in text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString, VariantNames};

use polysem_io::{Error, Result};

/// The definition of a co-occurrence. Counts can be merged only if these options are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CooccurrenceOptions {
    /// The tokenization.
    pub tokens: Tokens,
    /// Whether words are counted by lemma instead of by form, which `unit` also selects.
    pub lemmas: bool,
    /// What a token is counted as. By default that is its lemma with `lemmas` or a dictionary, and
    /// otherwise its form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<WordUnit>,
    /// The name of the dictionary that segmented the text. A count sets it from its read options.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dictionary: Option<String>,
    /// The kind of context that the columns represent.
    pub contexts: Contexts,
    /// The size of the window, if contexts are words.
    pub window: Window,
    /// The weighting by distance within the window.
    pub decay: Decay,
    /// The boundaries that end a window or a document. An empty list means [`Boundary::Line`].
    pub stop_at: Vec<Boundary>,
}

impl CooccurrenceOptions {
    /// Returns what a token of a model with these options was counted as.
    pub fn get_unit(&self) -> WordUnit {
        self.unit.unwrap_or(if self.lemmas { WordUnit::Lemma } else { WordUnit::Form })
    }
}

/// What a token is counted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum WordUnit {
    /// Its form: `ran`.
    Form,
    /// Its lemma: `run`.
    Lemma,
    /// Its lemma and its universal part of speech: `run/VERB`.
    LemmaPos,
}

/// The method of splitting text into tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Tokens {
    /// At Unicode word breaks, and after a French or Italian elision. Tokens that contain a letter
    /// are kept, in lower case and without underscores at their ends.
    #[default]
    Words,
    /// At ASCII white space, for text that is already tokenized. Case is kept.
    Whitespace,
    /// Version 1 of `Words`, which keeps `_very_` and `l'eau` whole, and the dot of `İ`.
    #[serde(rename = "words-v1")]
    #[strum(serialize = "words-v1")]
    WordsV1,
}

/// The kind of context that the columns of a text model represent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Contexts {
    /// The words in a [`Window`].
    #[default]
    Words,
    /// The segments of text between boundaries, numbered from 1.
    Documents,
    /// A word's neighbours in a dependency tree: `eel/obj` for *eat*, and `eat/obj-of` for *eel*.
    Dependencies,
}

/// The weight of a context word at distance *d*, in a window of radius *w*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Decay {
    /// 1.
    #[default]
    None,
    /// 1 / *d*, as in GloVe.
    Harmonic,
    /// (*w* − *d* + 1) / *w*, as in word2vec.
    Linear,
}

/// A text boundary that no window crosses. Each variant implies the later ones, except that a
/// sentence can span lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Boundary {
    /// The end of a line, or in CoNLL-U of a sentence.
    Line,
    /// The end of a sentence, by Unicode's rules.
    Sentence,
    /// A blank line, or in CoNLL-U a `# newpar`.
    Paragraph,
    /// The end of a file or of a JSON record, or in CoNLL-U a `# newdoc`.
    Document,
}

/// The number of context tokens on each side of a word.
///
/// ```
/// use polysem_matrix::Window;
///
/// assert_eq!("2,0".parse::<Window>()?, Window { left: 2, right: 0 });
/// assert_eq!("line".parse::<Window>()?, Window::symmetric(Window::UNBOUNDED));
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Value", try_from = "Value")]
pub struct Window {
    /// The number of tokens before the word.
    pub left: usize,
    /// The number of tokens after the word.
    pub right: usize,
}

impl Window {
    /// The size of a side that extends to the next [`Boundary`].
    pub const UNBOUNDED: usize = usize::MAX;

    /// Returns a window of `size` tokens on each side.
    pub const fn symmetric(size: usize) -> Self {
        Self { left: size, right: size }
    }

    /// Returns the size of the larger side.
    pub fn radius(self) -> usize {
        self.left.max(self.right)
    }
}

impl Default for Window {
    fn default() -> Self {
        Self::symmetric(5)
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (left, right) = text.split_once(',').unwrap_or((text, text));
        if let Some(left) = parse_window_size(left)
            && let Some(right) = parse_window_size(right)
            && left.max(right) > 0
        {
            return Ok(Self { left, right });
        }
        let expected = "a size from 1, the sizes LEFT,RIGHT, or \"line\"";
        Err(Error::invalid_parameter("window", format!("{text:?}"), expected))
    }
}

fn parse_window_size(text: &str) -> Option<usize> {
    match text.trim() {
        "line" => Some(Window::UNBOUNDED),
        number => number.parse().ok(),
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [left, right] = [self.left, self.right]
            .map(|size| if size == Self::UNBOUNDED { "line".to_owned() } else { size.to_string() });
        if left == right { f.write_str(&left) } else { write!(f, "{left},{right}") }
    }
}

impl From<Window> for Value {
    fn from(window: Window) -> Self {
        let text = window.to_string();
        match text.parse::<u64>() {
            Ok(size) => size.into(),
            Err(_) => text.into(),
        }
    }
}

impl TryFrom<Value> for Window {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        match value.as_str() {
            Some(text) => text.parse(),
            None => value.to_string().parse(),
        }
    }
}
