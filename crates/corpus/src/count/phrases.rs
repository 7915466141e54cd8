//! The `phrases` option of a count, and its conversion to a trie.

use polysem_io::internal::strip_tag;
use polysem_io::store::StoreReader;
use polysem_io::{Error, Labels, Progress, Result, Source};
use polysem_matrix::{CooccurrenceOptions, PhraseSummary, Tokens, WordUnit};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::CountOptions;
use super::lexicon::Encoder;
use super::units::UnitSplitter;
use crate::Tokenizer;
use crate::tokenize::{PHRASE_SEPARATOR, PhraseTrie, are_adjacent, is_plain_gap};

/// The sequences of words that are counted as one word, such as `hot dog`.
///
/// From left to right, the longest phrase at each token replaces its words. It crosses a hyphen,
/// but no other punctuation, no number and no boundary. Each phrase that occurs is added to the
/// vocabulary, unless that is fixed.
///
/// ```
/// use polysem_corpus::{CountOptions, Labels, Phrases, Progress, count_texts};
///
/// let phrases = Phrases::List(Labels::from_iter(["hot dog"]));
/// let options = CountOptions { phrases, ..CountOptions::default() };
/// let model = count_texts(["Eat a hot dog."], &options, &Progress::default())?;
/// assert_eq!(model.counts()?.get("hot dog", "eat")?, 1.0);
/// # Ok::<(), polysem_corpus::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phrases {
    /// No phrases.
    #[default]
    None,
    /// Those that [`learn_phrases`](crate::learn_phrases) finds, or with a
    /// [fixed](crate::VocabularyOptions::fixed) vocabulary, its entries that have a space.
    Auto,
    /// These, with spaces, hyphens or underscores between their words. Single words are ignored.
    List(Labels),
}

impl Phrases {
    /// The name of [`Auto`](Self::Auto) in an argument that is otherwise a path.
    pub const AUTO_NAME: &str = "auto";

    /// Reads the phrases of a model, or a list with one on each line. `# ` comments are skipped,
    /// and so are any later columns of a tab-separated or `.csv` file.
    ///
    /// # Errors
    ///
    /// Returns `Io` or `Malformed` if the file is neither text nor a model, or is a model without
    /// phrases.
    pub fn read_list(source: Source, progress: &Progress) -> Result<Labels> {
        let input = source.open()?;
        if input.is_stored() {
            let file = StoreReader::new(input)?;
            file.read_settings::<IgnoredAny>("model")?;
            let phrases = select_multiword_entries(&file.read("words")?);
            if phrases.is_empty() {
                return Err(Error::in_file(source.name(), "the model has no phrases"));
            }
            return Ok(phrases);
        }
        let is_csv = source.extension().as_deref() == Some("csv");
        let delimiters: &[char] = if is_csv { &['\t', ',', ';'] } else { &['\t'] };
        let text = input.read_text(progress)?;
        let lines = text.lines().filter(|line| !line.starts_with("# "));
        Ok(lines.map(|line| extract_first_cell(line, delimiters)).collect())
    }
}

fn extract_first_cell<'a>(line: &'a str, delimiters: &[char]) -> &'a str {
    let quoted_cell = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    quoted_cell.or_else(|| line.split_once(delimiters)).map_or(line, |(cell, _)| cell)
}

/// Returns the phrases among `words`. A label with a tag, such as `ice cream/NOUN`, is one token.
pub fn select_multiword_entries(words: &Labels) -> Labels {
    words
        .iter()
        .filter(|&word| word.contains(PHRASE_SEPARATOR) && strip_tag(word) == word)
        .collect()
}

/// The phrases of one pass over a corpus.
#[derive(Default)]
pub struct PhraseRules {
    pub trie: PhraseTrie,
    /// Whether a unit ends wherever a phrase cannot continue, as learning requires.
    pub splits_at_punctuation: bool,
    tokens: Tokens,
    /// Each listed phrase, and the labels that it can be counted as.
    listed_phrases: Vec<(String, Vec<String>)>,
}

impl PhraseRules {
    /// Returns the rules of a pass that counts pairs, after it merges the phrases `labels`.
    pub fn for_learning(labels: &Labels, cooccurrence: &CooccurrenceOptions) -> Self {
        let trie = PhraseTrie::new(labels.iter(), cooccurrence);
        Self {
            trie,
            splits_at_punctuation: true,
            tokens: cooccurrence.tokens,
            listed_phrases: Vec::new(),
        }
    }

    /// Returns the rules of `options.phrases`, which must not need learning.
    pub fn new(options: &CountOptions, progress: &Progress) -> Result<Self> {
        let entries = match (&options.phrases, &options.words.fixed) {
            (Phrases::None, _) => return Ok(Self::default()),
            (Phrases::List(entries), _) => entries.clone(),
            (Phrases::Auto, Some(words)) => select_multiword_entries(words),
            (Phrases::Auto, None) => {
                let expected = "the result of `learn_phrases`, so that all shards have the same";
                return Err(Error::invalid_parameter("phrases", Phrases::AUTO_NAME, expected));
            }
        };
        let cooccurrence = &options.resolve_cooccurrence()?;
        let dictionary = options.reading.dictionary.as_ref();
        let analyzer = dictionary.map(|dictionary| dictionary.load(progress)).transpose()?;
        let tokenizer = Tokenizer::new(cooccurrence.tokens);
        let mut encoder = Encoder::new(tokenizer.clone(), cooccurrence.get_unit(), analyzer);
        let has_tags = cooccurrence.get_unit() == WordUnit::LemmaPos;
        let mut listed_phrases = Vec::new();
        for entry in entries.iter() {
            // An annotated corpus has its own tokens, such as `e-mail`, so an entry gets two labels.
            let parts =
                entry.split_whitespace().map(|part| if has_tags { strip_tag(part) } else { part });
            let parts = Vec::from_iter(parts);
            let words =
                parts.iter().map(|&part| tokenizer.normalize_word(part).unwrap_or(part.into()));
            let mut labels = vec![Vec::from_iter(words).join(" ")];
            labels.extend(tokenize_entry(&parts.join(" ").replace('_', " "), &mut encoder));
            labels.retain(|label| label.contains(PHRASE_SEPARATOR));
            if !labels.is_empty() {
                listed_phrases.push((entry.to_owned(), labels));
            }
        }
        if let Some(entry) = entries.get(0).filter(|_| listed_phrases.is_empty()) {
            let expected = "a list with several words in each entry";
            return Err(Error::invalid_parameter("phrases", format!("{entry:?}"), expected));
        }
        let labels = listed_phrases.iter().flat_map(|(_, labels)| labels).map(String::as_str);
        let trie = PhraseTrie::new(labels, cooccurrence);
        Ok(Self { trie, splits_at_punctuation: false, tokens: cooccurrence.tokens, listed_phrases })
    }

    /// Returns whether the rules change no block.
    pub fn is_empty(&self) -> bool {
        self.trie.is_empty() && !self.splits_at_punctuation
    }

    /// Returns what a model records of these phrases, if there are any.
    pub fn summarize(&self) -> Option<PhraseSummary> {
        let mut labels = Vec::from_iter(self.trie.labels.iter());
        labels.sort_unstable();
        let checksum = crc32fast::hash(labels.join("\n").as_bytes());
        (!labels.is_empty()).then_some(PhraseSummary { count: labels.len(), checksum })
    }

    /// Warns about the phrases in `options` that the counted `words` show to have had no effect.
    pub fn warn_on_unused(
        &self,
        options: &CountOptions,
        words: &Labels,
        frequencies: &[f64],
        progress: &Progress,
    ) {
        match (&options.phrases, &options.words.fixed) {
            (Phrases::None, Some(_)) => {
                let mut pairs = words.iter().zip(frequencies);
                if let Some((word, _)) = pairs
                    .find(|(word, frequency)| **frequency == 0.0 && word.contains(PHRASE_SEPARATOR))
                {
                    progress.warn(&format!(
                        "{word:?} in `words.fixed` is not counted, since `phrases` is unset"
                    ));
                }
            }
            (Phrases::Auto, _) if self.trie.is_empty() => progress.warn("no phrases were found"),
            (Phrases::List(_), None) => {
                let mut missing = self
                    .listed_phrases
                    .iter()
                    .filter(|(_, labels)| !labels.iter().any(|label| words.contains(label)));
                if let Some((entry, _)) = missing.next() {
                    progress.warn(&format!(
                        "{} of the {} phrases are not in the model, such as {entry:?}; each is absent from the text, too rare, or has punctuation or a number",
                        missing.count() + 1,
                        self.listed_phrases.len()
                    ));
                }
            }
            _ => {}
        }
    }

    /// Returns the last byte offset where `splitter` can split `text`, and that no phrase crosses.
    pub fn find_last_split(&self, text: &str, splitter: &UnitSplitter) -> Option<usize> {
        let mut offset = splitter.find_last_split(text)?;
        while !self.trie.is_empty() && self.can_cross(text, offset) {
            offset = splitter.find_last_split(&text[..offset])?;
        }
        Some(offset)
    }

    fn can_cross(&self, text: &str, offset: usize) -> bool {
        let head = &text[..offset];
        let piece = head.rsplit(|character: char| character.is_ascii_whitespace()).next();
        let tokens = Tokenizer::new(self.tokens).tokenize(piece.unwrap_or(head));
        tokens.last().is_some_and(|token| self.trie.can_continue(token, text, offset))
    }
}

/// Returns the label of the tokens that `entry` would have in running text, or `None` if it has
/// punctuation or a number that they lack.
fn tokenize_entry(entry: &str, encoder: &mut Encoder) -> Option<String> {
    encoder.add_text(entry, 0);
    let (codes, ends) = encoder.flush(|codes, ends| (codes.to_vec(), ends.to_vec()));
    let is_plain = is_plain_gap(entry, 0)
        && is_plain_gap(entry, *ends.last()? as usize)
        && ends.windows(2).all(|pair| are_adjacent(entry, pair[0], pair[1]));
    let words = codes.iter().map(|&code| strip_tag(encoder.lexicon.get_entry(code)));
    is_plain.then(|| Vec::from_iter(words).join(" "))
}
