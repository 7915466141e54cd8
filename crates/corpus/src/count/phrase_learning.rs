//! Learns phrases from the counts of adjacent words.

use polysem_io::{Labels, Progress, Result, Source};
use polysem_matrix::{Contexts, CooccurrenceOptions, Decay, Model, Origin, Window};

use super::file_reader::FileLayout;
use super::phrases::{PhraseRules, select_multiword_entries};
use super::{CountOptions, VocabularyOptions, count_files};
use crate::function_words::is_english_function_word;
use crate::tokenize::PHRASE_SEPARATOR;

/// The number of passes. Each joins pairs of words or of earlier phrases.
const PASS_COUNT: usize = 2;
const MIN_PHRASE_FREQUENCY: f64 = 5.0;
/// This has the best F1 against WordNet's multiword entries, on English Wikipedia.
const MIN_NPMI: f64 = 0.4;
/// A word with a higher proportion of the tokens is probably a function word, in any language.
const MAX_CONTENT_WORD_PROPORTION: f64 = 0.002;
/// The threshold for a pair that has such a word.
const MIN_FREQUENT_WORD_NPMI: f64 = 0.75;

/// Returns the phrases that [`Phrases::Auto`](crate::Phrases::Auto) selects in `sources`.
///
/// Two adjacent words form a phrase if their normalized PMI (Bouma 2009) is at least 0.4, neither
/// is a stop word or an English function word, and the pair is frequent enough for the vocabulary.
/// A second pass joins those phrases with their neighbours (Mikolov et al. 2013), which gives up to
/// four words. Each pass is a count with a window of one token, so it takes O(tokens) time and
/// respects `options.memory`.
///
/// ```
/// use polysem_corpus::{CountOptions, Progress, Source, learn_phrases};
///
/// let text = Source::text("A hot dog, please.\n".repeat(5));
/// let phrases = learn_phrases(&[text], &CountOptions::default(), &Progress::default())?;
/// assert!(phrases.iter().eq(["hot dog"]));
/// # Ok::<(), polysem_corpus::Error>(())
/// ```
///
/// # Errors
///
/// Returns the errors of [`count`](crate::count), except for an empty model.
pub fn learn_phrases(
    sources: &[Source],
    options: &CountOptions,
    progress: &Progress,
) -> Result<Labels> {
    if let Some(words) = &options.words.fixed {
        return Ok(select_multiword_entries(words));
    }
    let files = buffer_streams(&Source::expand_directories(sources)?, options, progress)?;
    learn_from_files(&files, None, options, progress)
}

/// Returns sources with the contents of `files` that can be read repeatedly.
pub(super) fn buffer_streams(
    files: &[Source],
    options: &CountOptions,
    progress: &Progress,
) -> Result<Vec<Source>> {
    files.iter().map(|file| file.to_rereadable(&options.memory, progress)).collect()
}

/// Like [`learn_phrases`], for files that can be read repeatedly.
pub(super) fn learn_from_files(
    files: &[Source],
    layout: Option<FileLayout>,
    options: &CountOptions,
    progress: &Progress,
) -> Result<Labels> {
    let cooccurrence = options.resolve_cooccurrence()?;
    let rules = CooccurrenceOptions {
        contexts: Contexts::Words,
        window: Window { left: 0, right: 1 },
        decay: Decay::None,
        ..options.rules.clone()
    };
    let words = VocabularyOptions { include: Labels::default(), ..options.words.clone() };
    let pair_options = CountOptions { rules, words, min_count: 1, keep_text: 0, ..options.clone() };
    let mut phrases = Labels::default();
    for _ in 0..PASS_COUNT {
        progress.start_stage("Learning phrases", None);
        let phrase_rules = PhraseRules::for_learning(&phrases, &cooccurrence);
        // The final count gives the warnings about the files.
        let pairs =
            count_files(files, layout, &pair_options, &phrase_rules, &progress.to_silent())?;
        phrases = select_phrases(&pairs, &phrase_rules, options)?;
    }
    Ok(phrases)
}

/// Returns the sorted phrases among the entries of `pairs`, and those of its words that are phrases
/// and stay frequent outside the longer ones.
fn select_phrases(pairs: &Model, rules: &PhraseRules, options: &CountOptions) -> Result<Labels> {
    let Origin::Text(provenance) = pairs.origin() else { return Ok(Labels::default()) };
    let token_count = provenance.tokens_read as f64;
    let frequencies = pairs.frequencies();
    // A rarer phrase would not be among the most frequent words.
    let vocabulary_cutoff = frequencies.get(options.words.max_size.get() - 1).copied();
    let min_frequency = MIN_PHRASE_FREQUENCY
        .max(vocabulary_cutoff.unwrap_or(0.0))
        .max(options.words.min_word_count as f64);

    let words = Vec::from_iter(pairs.words().iter().map(|word| rules.trie.to_word(word)));
    let min_scores = Vec::from_iter(
        words
            .iter()
            .zip(frequencies)
            .map(|(word, frequency)| select_min_npmi(word, frequency / token_count)),
    );
    let counts = pairs.counts()?.csr();
    let mut phrases = Vec::new();
    let mut remaining_frequencies = frequencies.to_vec();
    for first in 0..words.len() {
        counts.for_each_in_row(first as u32, |second, count| {
            let second = second as usize;
            if count < min_frequency || first == second {
                return;
            }
            let pmi = (count * token_count / (frequencies[first] * frequencies[second])).ln();
            if pmi / (token_count / count).ln() >= min_scores[first].max(min_scores[second]) {
                phrases.push(format!("{}{PHRASE_SEPARATOR}{}", words[first], words[second]));
                remaining_frequencies[first] -= count;
                remaining_frequencies[second] -= count;
            }
        });
    }
    for (word, frequency) in words.into_iter().zip(remaining_frequencies) {
        if frequency >= min_frequency && rules.trie.labels.contains(word) {
            phrases.push(word.to_owned());
        }
    }
    phrases.sort_unstable();
    Ok(Labels::from_distinct(phrases))
}

/// Returns the minimum normalized PMI of a pair that has `word`, given its `proportion` of the
/// tokens.
fn select_min_npmi(word: &str, proportion: f64) -> f64 {
    // This excludes elided words, and tokens between white space that end with punctuation.
    let is_word = word.contains(char::is_alphabetic)
        && !word.ends_with(|last: char| last.is_ascii_punctuation());
    if !is_word || is_english_function_word(&word.to_ascii_lowercase()) {
        f64::INFINITY
    } else if proportion > MAX_CONTENT_WORD_PROPORTION {
        MIN_FREQUENT_WORD_NPMI
    } else {
        MIN_NPMI
    }
}
