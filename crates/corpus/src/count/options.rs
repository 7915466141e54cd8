//! The options of a count.

use std::num::NonZeroUsize;

use polysem_io::{Error, Labels, MemoryBudget, Progress, Result, Source};
use polysem_matrix::{Boundary, Contexts, CooccurrenceOptions, Decay, Tokens, Window, WordUnit};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::{MecabDictionary, Phrases};

/// The maximum radius of a window that has a decay, or that is applied to units of any length.
pub(super) const MAX_WINDOW_RADIUS: usize = 1000;

/// The options of [`count`](crate::count).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct CountOptions {
    /// The definition of a word's contexts.
    pub rules: CooccurrenceOptions,
    /// The selection of the vocabulary.
    pub words: VocabularyOptions,
    /// The sequences of words that are counted as one.
    pub phrases: Phrases,
    /// The format of the files.
    pub reading: CorpusReadOptions,
    /// The minimum count of an entry. Pruned entries still contribute to the marginals of PMI.
    pub min_count: u32,
    /// The maximum number of tokens in the occurrence index. A longer text is sampled uniformly.
    /// With 0, there is no index.
    pub keep_text: u64,
    /// The memory budget for counting and for saving the model. The result does not depend on it,
    /// and it is not serialised.
    #[serde(skip)]
    pub memory: MemoryBudget,
}

impl Default for CountOptions {
    fn default() -> Self {
        Self {
            rules: CooccurrenceOptions::default(),
            words: VocabularyOptions::default(),
            phrases: Phrases::None,
            reading: CorpusReadOptions::default(),
            min_count: 1,
            keep_text: 100_000_000,
            memory: MemoryBudget::from(4_000_000_000),
        }
    }
}

/// The selection of the vocabulary. Listed words are normalised as tokens are.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct VocabularyOptions {
    /// The number of most frequent words to select. Ties go to the word that sorts first.
    pub max_size: NonZeroUsize,
    /// The minimum frequency of a word that is selected by frequency.
    pub min_word_count: u64,
    /// The words to use instead of the most frequent ones, in this order, whether or not they
    /// occur.
    pub fixed: Option<Labels>,
    /// Words to exclude.
    pub stop: Labels,
    /// Additional words to include, however rare, and even if they are stop words.
    pub include: Labels,
}

impl Default for VocabularyOptions {
    fn default() -> Self {
        Self {
            max_size: const { NonZeroUsize::new(30_000).unwrap() },
            min_word_count: 1,
            fixed: None,
            stop: Labels::default(),
            include: Labels::default(),
        }
    }
}

/// The files of the word lists in [`VocabularyOptions`].
#[derive(Clone, Debug, Default)]
pub struct VocabularyFiles {
    /// A word list or a model, for [`fixed`](VocabularyOptions::fixed).
    pub fixed: Option<Source>,
    /// Word lists, for [`stop`](VocabularyOptions::stop).
    pub stop: Vec<Source>,
    /// Word lists, test sets or directories of them, for [`include`](VocabularyOptions::include).
    pub include: Vec<Source>,
}

impl VocabularyFiles {
    /// Returns default options with the words of these files.
    ///
    /// # Errors
    ///
    /// Returns `Io` or `Malformed` if a file cannot be read as a word list.
    pub fn read(&self, progress: &Progress) -> Result<VocabularyOptions> {
        let include_files = Source::expand_directories(&self.include)?;
        let read_list = |source: &Source| Labels::read_words(source.clone(), progress);
        let fixed = self.fixed.as_ref().map(read_list).transpose()?;
        let stop_lists: Vec<_> = self.stop.iter().map(read_list).collect::<Result<_>>()?;
        let mut include_lists = Vec::new();
        for source in include_files {
            include_lists.push(Labels::read_all_words(source, progress)?);
        }
        Ok(VocabularyOptions {
            fixed,
            stop: stop_lists.iter().flat_map(Labels::iter).collect(),
            include: include_lists.iter().flat_map(Labels::iter).collect(),
            ..VocabularyOptions::default()
        })
    }
}

/// The file format of a corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum CorpusFormat {
    /// Plain text.
    Text,
    /// A JSON object on each line, with the text in one field.
    Jsonl,
    /// CoNLL-U, or CoNLL-U Plus.
    Conllu,
    /// A token with its lemma and tag on each line, as in CWB, Sketch Engine and TreeTagger.
    Vertical,
    /// HTML, TEI and other XML, the output of WikiExtractor, or SRT and WebVTT subtitles.
    Markup,
    /// The text files of Aozora Bunko.
    Aozora,
}

/// The options for parsing the files of a corpus.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct CorpusReadOptions {
    /// The format of every file. `None` detects it from each file's name or contents.
    pub format: Option<CorpusFormat>,
    /// The field of JSON Lines that holds the text.
    pub field: String,
    /// The names of the columns of a vertical file in order, such as `word,tag,lemma`. `None`
    /// detects them.
    pub columns: Option<String>,
    /// Whether a malformed record or sentence is skipped with a warning.
    pub skip_bad: bool,
    /// The dictionary with which running text is analyzed as Japanese.
    pub dictionary: Option<MecabDictionary>,
}

impl Default for CorpusReadOptions {
    fn default() -> Self {
        Self {
            format: None,
            field: "text".to_owned(),
            columns: None,
            skip_bad: false,
            dictionary: None,
        }
    }
}

impl CountOptions {
    /// Returns whether the model gets an occurrence index.
    pub fn keeps_text(&self) -> bool {
        self.keep_text > 0 && self.rules.contexts != Contexts::Dependencies
    }

    /// Validates the options, and returns `rules` in their canonical, stored form.
    pub(super) fn resolve_cooccurrence(&self) -> Result<CooccurrenceOptions> {
        self.validate()?;
        let mut stop_at = self.rules.stop_at.clone();
        stop_at.sort();
        stop_at.dedup();
        // The finest boundary implies the others, except that a line does not imply a sentence.
        let has_line_and_sentence = stop_at.starts_with(&[Boundary::Line, Boundary::Sentence]);
        stop_at.resize(if has_line_and_sentence { 2 } else { 1 }, Boundary::Line);
        let dictionary = self.reading.dictionary.as_ref().map(MecabDictionary::resolve_name);
        let has_lemmas = self.rules.lemmas || dictionary.is_some();
        let unit =
            self.rules.unit.unwrap_or(if has_lemmas { WordUnit::Lemma } else { WordUnit::Form });
        Ok(CooccurrenceOptions {
            lemmas: unit != WordUnit::Form,
            // It is absent where `lemmas` implies it, as in models that lack the field.
            unit: (unit == WordUnit::LemmaPos || dictionary.is_some()).then_some(unit),
            dictionary,
            stop_at,
            ..self.rules.clone()
        })
    }

    fn validate(&self) -> Result<()> {
        let CooccurrenceOptions { contexts, window, decay, .. } = self.rules;
        if self.rules.lemmas && self.rules.unit == Some(WordUnit::Form) {
            let expected = "lemma or lemma-pos if `lemmas` is set";
            return Err(Error::invalid_parameter("unit", WordUnit::Form, expected));
        }
        if self.reading.dictionary.is_some() && self.rules.tokens == Tokens::Whitespace {
            let expected = "words if `dictionary` is set";
            return Err(Error::invalid_parameter("tokens", Tokens::Whitespace, expected));
        }
        if window.radius() == 0 {
            return Err(Error::invalid_parameter("window", window, "at least 1 token on one side"));
        }
        if contexts != Contexts::Words && (window != Window::default() || decay != Decay::None) {
            let expected = "words if `window` or `decay` is set";
            return Err(Error::invalid_parameter("contexts", contexts, expected));
        }
        if let (Contexts::Dependencies, Some(boundary)) = (contexts, self.rules.stop_at.first()) {
            let expected = "unset for dependencies, which end with their sentence";
            return Err(Error::invalid_parameter("stop_at", boundary, expected));
        }
        if contexts == Contexts::Dependencies && !matches!(self.phrases, Phrases::None) {
            let expected = "words or documents if `phrases` is set";
            return Err(Error::invalid_parameter("contexts", contexts, expected));
        }
        if decay != Decay::None && window.radius() > MAX_WINDOW_RADIUS {
            let expected = format!("at most {MAX_WINDOW_RADIUS} tokens a side with `decay`");
            return Err(Error::invalid_parameter("window", window, expected));
        }
        if self.words.fixed.is_some() && self.words.min_word_count > 1 {
            let expected = "at most 1 with a fixed vocabulary";
            return Err(Error::invalid_parameter(
                "min_word_count",
                self.words.min_word_count,
                expected,
            ));
        }
        Ok(())
    }
}
