//! Selects the words to count, and assigns their ids.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use polysem_io::internal::{Interner, join_tag, split_tag, strip_tag};
use polysem_io::{Error, Labels, MemoryBudget, Progress, Result};
use polysem_matrix::{Contexts, CooccurrenceOptions, WordUnit};
use rayon::prelude::*;

use super::analysis::FORM_ENTRY_PREFIX;
use super::lexicon::RELATION_SEPARATOR;
use super::segment::EncodedSegment;
use super::{LABEL_BYTES, VocabularyOptions};
use crate::Tokenizer;
use crate::tokenize::is_elided_word;

/// The peak memory of an entry without its text, while frequencies are summed.
const ENTRY_BYTES: usize = 64;
/// The minimum memory for one round of [`for_each_partition`].
const MIN_ROUND_BYTES: usize = 1 << 16;

/// With *v* words, the id *v* is any out-of-vocabulary word and *v* + 1 ends a unit, as in a
/// model's token stream. The ids of dependency contexts follow.
#[derive(Default)]
pub struct Vocabulary {
    pub words: Labels,
    pub frequencies: Vec<u64>,
    /// The lexicon entries of the dependency contexts of `words`, in the order of `words`.
    pub dependencies: Labels,
    pub tokens_read: u64,
    pub distinct_words: u64,
}

/// A frequency and a word. It sorts by descending frequency, and then by word.
pub type RankedWord = (Reverse<u64>, Box<str>);

/// The candidate words and the totals of the partitions that have been visited.
#[derive(Default)]
struct VocabularyCandidates {
    most_frequent: Vec<RankedWord>,
    /// The words of the fixed vocabulary or the include list that occur.
    required: Vec<RankedWord>,
    phrases: Vec<RankedWord>,
    token_count: u64,
    distinct_count: u64,
    /// The number of words that reach `min_word_count` and are not stop words.
    eligible_count: usize,
    has_stop_word: bool,
}

impl Vocabulary {
    /// Selects the words by `options`, and adds those of `phrases` that only `max_size` excludes.
    pub fn select(
        segments: &[EncodedSegment],
        cooccurrence: &CooccurrenceOptions,
        options: &VocabularyOptions,
        phrases: &Labels,
        budget: &MemoryBudget,
        progress: &Progress,
    ) -> Result<Self> {
        progress.start_stage("Choosing words", None);
        let stop_words = add_elisions(&options.stop);
        let resolve_words = |words| resolve_words(words, segments, cooccurrence, budget, progress);
        let stop = resolve_words(&stop_words)?;
        let include = resolve_words(&options.include)?;
        let fixed = options.fixed.as_ref().map(resolve_words).transpose()?.map(|words| {
            let retained =
                words.iter().filter(|word| !stop.contains(word) || include.contains(word));
            Labels::from_distinct(retained.chain(include.iter()))
        });
        let required = fixed.as_ref().unwrap_or(&include);
        let max_size = if fixed.is_some() { 0 } else { options.max_size.get() };
        // `capacity` bounds the candidates in memory. A larger vocabulary exceeds the budget, and
        // is rejected below.
        let effective_budget =
            MemoryBudget::from(budget.total_bytes().max(MemoryBudget::MIN_BYTES));
        let capacity = max_size.min(effective_budget.working_bytes() / LABEL_BYTES + 1);

        let mut candidates = VocabularyCandidates::default();
        let is_selected = |entry: &str| is_word(entry, cooccurrence);
        for_each_partition(segments, budget, progress, is_selected, |words, frequencies| {
            candidates.token_count += frequencies.iter().sum::<u64>();
            candidates.distinct_count += frequencies.len() as u64;
            candidates.has_stop_word |= stop.iter().any(|word| words.contains(word));
            let mut eligible = Vec::new();
            for (word, &frequency) in words.iter().zip(frequencies) {
                if frequency >= options.min_word_count && !stop.contains(word) {
                    eligible.push((Reverse(frequency), word));
                    if phrases.contains(word) {
                        candidates.phrases.push((Reverse(frequency), word.into()));
                    }
                }
                if required.contains(word) {
                    candidates.required.push((Reverse(frequency), word.into()));
                }
            }
            candidates.eligible_count += eligible.len();
            retain_smallest(&mut eligible, capacity);
            let eligible = eligible.into_iter().map(|(frequency, word)| (frequency, word.into()));
            candidates.most_frequent.extend(eligible);
            retain_smallest(&mut candidates.most_frequent, capacity);
        })?;
        let size = candidates.eligible_count.min(max_size);
        if size > capacity {
            // `compute_slot_count` fails with an error that names the required memory.
            super::compute_slot_count([size; 2], cooccurrence, budget)?;
        }
        if !candidates.has_stop_word && !stop.is_empty() {
            progress.warn(&format!("the text has none of the stop words, such as {:?}", &stop[0]));
        }
        if candidates.required.len() < required.len() && fixed.is_none() {
            let missing_count = required.len() - candidates.required.len();
            progress.warn(&format!(
                "the text lacks {missing_count} of the {} words to include",
                required.len()
            ));
        }

        let mut ranking =
            [candidates.most_frequent, candidates.required, candidates.phrases].concat();
        ranking.sort_unstable();
        ranking.dedup();
        let words = fixed.unwrap_or_else(|| ranking.iter().map(|(_, word)| word).collect());
        let mut frequencies = vec![0; words.len()];
        for (Reverse(frequency), word) in &ranking {
            if let Some(id) = words.position(word) {
                frequencies[id as usize] = *frequency;
            }
        }
        let dependencies = match cooccurrence.contexts {
            Contexts::Dependencies => collect_dependencies(&words, segments, budget, progress)?,
            _ => Labels::default(),
        };
        // The 2 extra ids are the out-of-vocabulary id and the unit end.
        let id_count = words.len() + 2 + dependencies.len();
        if u32::try_from(id_count).is_err() {
            let quantity = "the number of words and contexts";
            return Err(Error::limit_exceeded(quantity, u32::MAX, id_count));
        }
        Ok(Self {
            words,
            frequencies,
            dependencies,
            tokens_read: candidates.token_count,
            distinct_words: candidates.distinct_count,
        })
    }

    pub fn unit_end_id(&self) -> u32 {
        self.words.len() as u32 + 1
    }

    pub fn max_id(&self) -> u32 {
        self.unit_end_id() + self.dependencies.len() as u32
    }

    /// Returns the id of a lexicon entry, or the out-of-vocabulary id.
    pub fn lookup_id(&self, entry: &str) -> u32 {
        if let Some(id) = self.words.position(entry) {
            return id;
        }
        match self.dependencies.position(entry) {
            Some(index) => self.unit_end_id() + 1 + index,
            None => self.words.len() as u32,
        }
    }
}

/// Returns whether a lexicon entry is a word, and not a form entry or a dependency context.
pub fn is_word(entry: &str, options: &CooccurrenceOptions) -> bool {
    !entry.starts_with(FORM_ENTRY_PREFIX)
        && (options.contexts != Contexts::Dependencies || !entry.contains(RELATION_SEPARATOR))
}

/// Returns the labels of a list of `words`. If labels have a part of speech, a word without one
/// stands for each label that has it as its lemma.
fn resolve_words(
    words: &Labels,
    segments: &[EncodedSegment],
    cooccurrence: &CooccurrenceOptions,
    budget: &MemoryBudget,
    progress: &Progress,
) -> Result<Labels> {
    let words = normalize_words(words, cooccurrence);
    if cooccurrence.get_unit() != WordUnit::LemmaPos || words.is_empty() {
        return Ok(words);
    }
    let mut labels_by_word = vec![Vec::new(); words.len()];
    let is_selected = |entry: &str| words.contains(strip_tag(entry));
    for_each_partition(segments, budget, progress, is_selected, |entries, _| {
        for entry in entries.iter() {
            if let Some(index) = words.position(strip_tag(entry)) {
                labels_by_word[index as usize].push(entry.to_owned());
            }
        }
    })?;
    for (word, labels) in words.iter().zip(&mut labels_by_word) {
        labels.sort_unstable();
        labels.extend(labels.is_empty().then(|| word.to_owned()));
    }
    Ok(Labels::from_distinct(labels_by_word.iter().flatten()))
}

/// Returns `words` normalized as tokens are. If labels have a part of speech, it is preserved.
fn normalize_words(words: &Labels, cooccurrence: &CooccurrenceOptions) -> Labels {
    let tokenizer = Tokenizer::new(cooccurrence.tokens);
    let has_tags = cooccurrence.get_unit() == WordUnit::LemmaPos;
    Labels::from_distinct(words.iter().filter_map(|word| {
        let (lemma, tag) = if has_tags { split_tag(word) } else { (word, None) };
        let lemma = tokenizer.normalize_word(lemma)?;
        Some(tag.map_or_else(|| lemma.to_string(), |tag| join_tag(&lemma, tag)))
    }))
}

/// Returns the stop words of `options` with their elisions, normalized as tokens are.
pub fn normalize_stop_words(
    options: &VocabularyOptions,
    cooccurrence: &CooccurrenceOptions,
) -> Labels {
    normalize_words(&add_elisions(&options.stop), cooccurrence)
}

/// Adds `l'` to a list that has `l`, since lists of French and Italian words omit the apostrophe.
fn add_elisions(words: &Labels) -> Labels {
    let elided_words = words.iter().filter(|word| is_elided_word(word));
    words.iter().map(String::from).chain(elided_words.map(|word| format!("{word}'"))).collect()
}

/// Retains the `count` smallest of `items`, in any order.
pub fn retain_smallest<T: Ord>(items: &mut Vec<T>, count: usize) {
    if items.len() > count {
        items.select_nth_unstable(count);
        items.truncate(count);
    }
}

/// Returns the dependency contexts whose word is in `words`, in the order of `words`.
fn collect_dependencies(
    words: &Labels,
    segments: &[EncodedSegment],
    budget: &MemoryBudget,
    progress: &Progress,
) -> Result<Labels> {
    let find_word = |entry: &str| words.position(entry.split_once(RELATION_SEPARATOR)?.0);
    let mut contexts: Vec<(Option<u32>, Box<str>)> = Vec::new();
    for_each_partition(
        segments,
        budget,
        progress,
        |entry| find_word(entry).is_some(),
        |entries, _| contexts.extend(entries.iter().map(|entry| (find_word(entry), entry.into()))),
    )?;
    contexts.sort_unstable();
    Ok(contexts.into_iter().map(|(_, entry)| entry).collect())
}

/// Sums the frequency of each selected entry over all `segments`.
///
/// The entries are hash-partitioned, so that one partition for each thread fits `budget`. `visit`
/// gets the entries and the frequencies of each partition, in an unspecified order.
pub fn for_each_partition(
    segments: &[EncodedSegment],
    budget: &MemoryBudget,
    progress: &Progress,
    is_selected: impl Fn(&str) -> bool + Sync,
    mut visit: impl FnMut(&Labels, &[u64]),
) -> Result<()> {
    let round_bytes = budget.working_bytes().max(MIN_ROUND_BYTES);
    let total_bytes: usize = segments
        .iter()
        .map(|segment| estimate_table_bytes(segment.entry_count(), segment.entry_text_bytes()))
        .sum();
    let mut round_count = total_bytes.div_ceil(round_bytes);
    if round_count > 1 {
        // Segments have most entries in common, so extrapolate the distinct ones from a partition.
        let (sample, _) = sum_partition(segments, 0, round_count, &is_selected, progress)?;
        let sample_bytes = estimate_table_bytes(sample.len(), sample.iter().map(str::len).sum());
        round_count = round_count * sample_bytes / round_bytes + 1;
    }
    let thread_count = budget.max_thread_count();
    let partition_count = round_count * thread_count;
    for first_index in (0..partition_count).step_by(thread_count) {
        let partitions: Vec<_> = (first_index..first_index + thread_count)
            .into_par_iter()
            .map(|index| sum_partition(segments, index, partition_count, &is_selected, progress))
            .collect::<Result<_>>()?;
        for (entries, frequencies) in &partitions {
            visit(entries, frequencies);
        }
    }
    Ok(())
}

fn estimate_table_bytes(entry_count: usize, text_bytes: usize) -> usize {
    ENTRY_BYTES * entry_count + 2 * text_bytes
}

/// Returns the selected entries of one partition, and their frequencies.
fn sum_partition(
    segments: &[EncodedSegment],
    partition_index: usize,
    partition_count: usize,
    is_selected: &impl Fn(&str) -> bool,
    progress: &Progress,
) -> Result<(Labels, Vec<u64>)> {
    let mut entries = Interner::default();
    let mut frequencies = Vec::new();
    for segment in segments {
        progress.advance(0)?;
        segment.for_each_entry(|entry, frequency| {
            // Multiply and shift, to map the high 32 bits of the hash to `0..partition_count`.
            let hash = FixedState::default().hash_one(entry) >> 32;
            let index = ((hash * partition_count as u64) >> 32) as usize;
            // A word that occurs only within phrases has no tokens, but a form entry is still valid.
            let is_unused = frequency == 0 && !entry.starts_with(FORM_ENTRY_PREFIX);
            if index == partition_index && !is_unused && is_selected(entry) {
                match frequencies.get_mut(entries.intern(entry) as usize) {
                    Some(sum) => *sum += frequency,
                    None => frequencies.push(frequency),
                }
            }
        });
    }
    Ok((entries.finish(), frequencies))
}
