//! Selects the forms that a model stores, with which queries find its words in ordinary text.

use std::cmp::Reverse;

use foldhash::HashSet;
use polysem_io::internal::{find_tag_index, strip_tag};
use polysem_io::{Error, Labels, Progress, Result};
use polysem_matrix::internal::{FormEntry, FormTable};
use polysem_matrix::{CooccurrenceOptions, WordUnit};

use super::CountOptions;
use super::analysis::FORM_ENTRY_PREFIX;
use super::segment::EncodedSegment;
use super::vocabulary::{RankedWord, for_each_partition, normalize_stop_words, retain_smallest};
use crate::tokenize::is_unspaced_form;

/// The maximum number of entries whose word is outside the vocabulary.
const MAX_OTHER_ENTRIES: usize = 100_000;
/// The minimum frequency of such an entry, so that a shared model does not reveal rare names.
const MIN_OTHER_FREQUENCY: u64 = 5;
/// The maximum frequency rank of a stored stop word. Segmentation needs the particles.
const MAX_STOP_WORD_RANK: usize = 200;
/// The maximum proportion of tokens without a known tag, if words have their part of speech.
const MAX_UNTAGGED_PROPORTION: f64 = 0.2;

/// The number of tokens, of those in a script without spaces, and of those without a universal tag.
#[derive(Default)]
struct TokenCounts {
    token_count: u64,
    unspaced_count: u64,
    untagged_count: u64,
    /// The frequency and the tag of the most frequent untagged entry.
    example: (u64, String),
}

/// Returns the forms of `words`, or `None` if the corpus has no analyses.
///
/// The most frequent entries of other words are added where a query needs them: those that share a
/// form with one of `words`, and any of Japanese or Chinese, whose segmentation depends on every word.
/// Rare entries and most stop words are omitted.
pub fn select_forms(
    segments: &[EncodedSegment],
    words: &Labels,
    cooccurrence: &CooccurrenceOptions,
    options: &CountOptions,
    progress: &Progress,
) -> Result<Option<FormTable>> {
    if cooccurrence.get_unit() == WordUnit::Form && cooccurrence.dictionary.is_none() {
        return Ok(None);
    }
    // A phrase needs the forms of each of its words.
    let phrases = words.iter().filter(|word| word.contains(' '));
    let phrase_words = HashSet::from_iter(phrases.flat_map(|phrase| strip_tag(phrase).split(' ')));
    let mut selected: Vec<RankedWord> = Vec::new();
    let mut others: Vec<RankedWord> = Vec::new();
    let mut token_counts = TokenCounts::default();
    let min_frequency = options.words.min_word_count.max(MIN_OTHER_FREQUENCY);
    let is_form_entry = |entry: &str| entry.starts_with(FORM_ENTRY_PREFIX);
    for_each_partition(
        segments,
        &options.memory,
        progress,
        is_form_entry,
        |entries, frequencies| {
            for (entry, &frequency) in entries.iter().zip(frequencies) {
                let key = &entry[FORM_ENTRY_PREFIX.len_utf8()..];
                let entry = FormEntry::from_key(key, frequency);
                token_counts.add_entry(entry);
                if entry.form.is_empty()
                    || words.contains(entry.word)
                    || phrase_words.contains(strip_tag(entry.word))
                {
                    selected.push((Reverse(frequency), key.into()));
                } else if frequency >= min_frequency {
                    others.push((Reverse(frequency), key.into()));
                }
            }
            retain_smallest(&mut others, MAX_OTHER_ENTRIES);
        },
    )?;
    if cooccurrence.get_unit() == WordUnit::LemmaPos {
        token_counts.check_tags()?;
    }
    remove_stop_words(&mut others, &selected, &normalize_stop_words(&options.words, cooccurrence));
    if 2 * token_counts.unspaced_count <= token_counts.token_count {
        let forms =
            HashSet::from_iter(selected.iter().map(|(_, key)| FormEntry::from_key(key, 0).form));
        others.retain(|(_, key)| forms.contains(FormEntry::from_key(key, 0).form));
    }
    let pairs = selected.iter().chain(&others).map(|(frequency, key)| (&**key, frequency.0));
    Ok(Some(FormTable::from_keys(pairs)))
}

/// Removes the `others` whose form or word is in `stop_words`, unless they are among the
/// [`MAX_STOP_WORD_RANK`] most frequent entries of `others` and `selected`.
fn remove_stop_words(others: &mut Vec<RankedWord>, selected: &[RankedWord], stop_words: &Labels) {
    let mut most_frequent = Vec::from_iter(selected.iter().chain(others.iter()));
    most_frequent.retain(|(_, key)| !FormEntry::from_key(key, 0).form.is_empty());
    retain_smallest(&mut most_frequent, MAX_STOP_WORD_RANK);
    let Some(cutoff) = most_frequent.into_iter().max().cloned() else { return };
    others.retain(|ranked_entry| {
        let FormEntry { form, word, .. } = FormEntry::from_key(&ranked_entry.1, 0);
        *ranked_entry <= cutoff
            || ![form, word, strip_tag(word)].iter().any(|label| stop_words.contains(label))
    });
}

impl TokenCounts {
    fn add_entry(&mut self, FormEntry { form, tag, frequency, .. }: FormEntry) {
        if form.is_empty() {
            return;
        }
        self.token_count += frequency;
        if is_unspaced_form(form) {
            self.unspaced_count += frequency;
        }
        if find_tag_index(tag).is_none() {
            self.untagged_count += frequency;
            if (frequency, tag) > (self.example.0, &self.example.1) {
                self.example = (frequency, tag.to_owned());
            }
        }
    }

    fn check_tags(&self) -> Result<()> {
        if self.untagged_count as f64 <= MAX_UNTAGGED_PROPORTION * self.token_count as f64 {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "`unit` is lemma-pos, but {} of {} tokens have no tag or an unknown one, such as {:?}; \
             use lemma, or the tags of UD, Penn, TreeTagger, CLAWS or STTS",
            self.untagged_count, self.token_count, self.example.1
        )))
    }
}
