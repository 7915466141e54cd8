//! Splits a corpus into shards that separate machines can count.

use std::num::NonZeroUsize;

use polysem_io::internal::Interner;
use polysem_io::{Labels, Progress, Result, Source};
use polysem_matrix::Model;
use serde::{Deserialize, Serialize};

use super::corpus::TokenizedCorpus;
use super::lexicon::Lexicon;
use super::phrases::PhraseRules;
use super::segment::SegmentWriter;
use super::vocabulary::{Vocabulary, for_each_partition, is_word};
use super::{CountOptions, VocabularyOptions, count_sources};

/// Groups the files of `sources` into at most `max_count` shards of about the same size. The files
/// keep their order, and none is split.
///
/// # Errors
///
/// Fails if a file or a directory cannot be read.
pub fn split_into_shards(sources: &[Source], max_count: NonZeroUsize) -> Result<Vec<Vec<Source>>> {
    let files = Source::expand_directories(sources)?;
    let mut sizes = Vec::new();
    for file in &files {
        sizes.push(u128::from(file.query_size()?.unwrap_or(1)));
    }
    let total_size = sizes.iter().sum::<u128>().max(1);
    let mut shards: Vec<Vec<Source>> = Vec::new();
    let mut offset = 0;
    let mut previous_bin = None;
    for (file, size) in files.into_iter().zip(sizes) {
        // A file is binned by its midpoint. An empty one has no bin, and is never a shard by
        // itself.
        let bin = (size > 0).then(|| (offset + size / 2) * max_count.get() as u128 / total_size);
        let joins_previous = bin.is_none() || previous_bin.is_none() || bin == previous_bin;
        match shards.last_mut() {
            Some(shard) if joins_previous => shard.push(file),
            _ => shards.push(vec![file]),
        }
        offset += size;
        previous_bin = bin.or(previous_bin);
    }
    Ok(shards)
}

/// The frequency of every word in a text.
///
/// The sum over all shards gives the vocabulary that one [`count`](crate::count) of them would
/// select. [`count_shard`] and [`merge`](crate::merge) then give its counts.
///
/// ```
/// use polysem_io::{Progress, Source};
/// use polysem_corpus::{CountOptions, WordFrequencies};
///
/// let options = CountOptions::default();
/// let progress = Progress::default();
/// let first = WordFrequencies::read(&[Source::text("otters eat")], &options, &progress)?;
/// let second = WordFrequencies::read(&[Source::text("herons eat")], &options, &progress)?;
/// let words = WordFrequencies::sum(&[first, second]).select_vocabulary(&options, &progress)?;
/// assert!(words.iter().eq(["eat", "herons", "otters"]));
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WordFrequencies(Vec<(Box<str>, u64)>);

impl WordFrequencies {
    /// Returns the frequencies in `sources`, tokenised as [`count`](crate::count) does with
    /// `options`.
    ///
    /// # Errors
    ///
    /// Fails if `options` conflict, or if a file is unreadable or invalid.
    pub fn read(sources: &[Source], options: &CountOptions, progress: &Progress) -> Result<Self> {
        let cooccurrence = &options.resolve_cooccurrence()?;
        let files = Source::expand_directories(sources)?;
        let keeps_text = false;
        let phrases = &PhraseRules::new(options, progress)?;
        let (corpus, _) = TokenizedCorpus::read(
            &files,
            None,
            cooccurrence,
            options,
            phrases,
            keeps_text,
            progress,
        )?;
        let mut pairs = Vec::new();
        for_each_partition(
            &corpus.segments,
            &options.memory,
            progress,
            |entry| is_word(entry, cooccurrence),
            |words, frequencies| {
                pairs.extend(words.iter().map(Box::from).zip(frequencies.iter().copied()));
            },
        )?;
        Ok(Self(pairs))
    }

    /// Returns the sum of each word's frequencies in `tables`.
    pub fn sum(tables: &[Self]) -> Self {
        let Lexicon { entries, frequencies } = build_lexicon(tables);
        Self(entries.iter().map(Box::from).zip(frequencies).collect())
    }

    /// Returns the words that `options` select, in the order of a model's rows.
    ///
    /// # Errors
    ///
    /// Fails if `options` conflict, or if a temporary file cannot be written.
    pub fn select_vocabulary(&self, options: &CountOptions, progress: &Progress) -> Result<Labels> {
        let cooccurrence = options.resolve_cooccurrence()?;
        let budget = &options.memory;
        let lexicon = build_lexicon(std::slice::from_ref(self));
        let segment = SegmentWriter::new(budget).finish(lexicon, budget)?;
        let phrases = PhraseRules::new(options, progress)?.trie.labels;
        Ok(Vocabulary::select(
            &[segment],
            &cooccurrence,
            &options.words,
            &phrases,
            budget,
            progress,
        )?
        .words)
    }
}

fn build_lexicon(tables: &[WordFrequencies]) -> Lexicon {
    let mut words = Interner::default();
    let mut frequencies = Vec::new();
    for (word, frequency) in tables.iter().flat_map(|table| &table.0) {
        let id = words.intern(word) as usize;
        frequencies.resize(frequencies.len().max(id + 1), 0);
        frequencies[id] += frequency;
    }
    Lexicon { entries: words.finish(), frequencies }
}

/// Counts one shard with the `vocabulary` of the whole corpus. The model may be empty.
///
/// Rare entries are not pruned, since they may not be rare in the sum. Give `min_count` to the last
/// [`merge`](crate::merge) instead.
///
/// # Errors
///
/// Returns the errors of [`count`](crate::count), except for an empty model.
pub fn count_shard(
    shard: &[Source],
    vocabulary: Labels,
    options: &CountOptions,
    progress: &Progress,
) -> Result<Model> {
    let words = VocabularyOptions { fixed: Some(vocabulary), ..VocabularyOptions::default() };
    count_sources(shard, None, &CountOptions { words, min_count: 1, ..options.clone() }, progress)
}
