//! Co-occurrence counting.
//!
//! [`corpus`] tokenises the text into *codes*, which are local to a segment. [`vocabulary`] selects
//! the words, [`blocks`] decodes the codes into their *ids*, [`runs`] counts the blocks, and
//! [`finish`] builds the model. A *unit* is a line, sentence, paragraph or document that no window
//! crosses.

mod accumulator;
mod analysis;
mod blocks;
mod corpus;
mod dictionary;
mod file_reader;
mod finish;
mod formats;
mod forms;
mod lexicon;
mod merge;
mod merge_text;
mod morphemes;
mod options;
mod phrase_codes;
mod phrase_learning;
mod phrases;
mod piece_cache;
mod runs;
mod sample;
mod segment;
mod shards;
pub(crate) mod tagsets;
mod texts;
mod units;
mod vocabulary;
mod windows;
mod wrapped;

use polysem_io::{Error, Labels, MemoryBudget, Progress, Result, Source, normalize};
use polysem_matrix::internal::SourceTextWriter;
use polysem_matrix::{
    Boundary, Contexts, CooccurrenceOptions, CountProvenance, Decay, Model, OccurrenceIndex,
    Origin, Tokens,
};

pub use dictionary::MecabDictionary;
pub use merge::{MergeOptions, merge, merge_models};
pub use options::{
    CorpusFormat, CorpusReadOptions, CountOptions, VocabularyFiles, VocabularyOptions,
};
pub use phrase_learning::learn_phrases;
pub use phrases::Phrases;
pub use shards::{WordFrequencies, count_shard, split_into_shards};

use crate::diagnostics::{create_sources_error, warn_on_duplicate_files};
use crate::extract::{is_inferred_format, report_inferred_format};
use accumulator::RowAccumulator;
use corpus::TokenizedCorpus;
use file_reader::FileLayout;
use finish::UnprunedModel;
use lexicon::RELATION_SEPARATOR;
use phrases::PhraseRules;
use runs::BlockCounter;
use texts::TextStream;
use vocabulary::Vocabulary;

/// The maximum number of file names that a model records.
const MAX_FILE_NAMES: usize = 100;
/// The memory for each row and each column: its label, its sums and its entry in a hash table.
const LABEL_BYTES: usize = 100;

/// Counts how often each word occurs in each context. A source may be a directory.
///
/// By default a context is another word within five tokens on the same line, or paragraph if the
/// file is hard-wrapped. A word outside the
/// vocabulary keeps its position. The matrix is then symmetric, so a pair of equal words adds 2 to
/// the diagonal.
///
/// The text is tokenised once. Each block of it that fits the memory budget gets an inverted index,
/// and each word's row is accumulated in a dense array that fits in cache. That takes
/// O(tokens × window) time, with no hashing or sorting of pairs.
///
/// ```
/// use polysem_io::{Progress, Source};
/// use polysem_corpus::{CountOptions, count};
///
/// let text = Source::text("Otters eat eels.\nHerons eat eels too.");
/// let model = count(&[text], &CountOptions::default(), &Progress::default())?;
/// assert_eq!(model.counts()?.get("eat", "eels")?, 2.0);
/// assert_eq!(model.counts()?.get("eels", "herons")?, 1.0);
/// # Ok::<(), polysem_io::Error>(())
/// ```
///
/// # Errors
///
/// Returns `InvalidParameter` if `options` conflict or `memory` is too small, `Io` if a file cannot
/// be read, and `Malformed` if one is invalid or no pair is counted.
pub fn count(sources: &[Source], options: &CountOptions, progress: &Progress) -> Result<Model> {
    require_entries(count_sources(sources, None, options, progress)?, sources)
}

/// Counts texts in memory, like [`count`]. Each is a document, and they are read once, in order.
///
/// ```
/// use polysem_corpus::{CountOptions, Progress, count_texts};
///
/// let texts = ["Otters eat eels.", "Herons eat\neels."];
/// let model = count_texts(texts, &CountOptions::default(), &Progress::default())?;
/// assert_eq!(model.counts()?.get("eat", "eels")?, 1.0);
/// # Ok::<(), polysem_corpus::Error>(())
/// ```
///
/// # Errors
///
/// Returns the errors of [`count`].
pub fn count_texts(
    texts: impl IntoIterator<Item: AsRef<str>, IntoIter: Send + 'static>,
    options: &CountOptions,
    progress: &Progress,
) -> Result<Model> {
    let sources = [Source::reader("the texts", TextStream::new(texts.into_iter()))];
    let model = count_sources(&sources, Some(FileLayout::TextStream), options, progress)?;
    require_entries(model, &sources)
}

/// Like [`count`], but the model may be empty.
fn count_sources(
    sources: &[Source],
    layout: Option<FileLayout>,
    options: &CountOptions,
    progress: &Progress,
) -> Result<Model> {
    let mut files = Source::expand_directories(sources)?;
    warn_on_duplicate_files(&files, progress);
    let phrases = if matches!(options.phrases, Phrases::Auto) && options.words.fixed.is_none() {
        files = phrase_learning::buffer_streams(&files, options, progress)?;
        let phrases =
            Phrases::List(phrase_learning::learn_from_files(&files, layout, options, progress)?);
        PhraseRules::new(&CountOptions { phrases, ..options.clone() }, progress)?
    } else {
        PhraseRules::new(options, progress)?
    };
    let model = count_files(&files, layout, options, &phrases, progress)?;
    phrases.warn_on_unused(options, model.words(), model.frequencies(), progress);
    Ok(model)
}

/// Counts `files` in one pass, with `phrases` in place of those in `options`.
fn count_files(
    files: &[Source],
    layout: Option<FileLayout>,
    options: &CountOptions,
    phrases: &PhraseRules,
    progress: &Progress,
) -> Result<Model> {
    let cooccurrence = &options.resolve_cooccurrence()?;
    let budget = &options.memory;
    let keeps_text = options.keeps_text();
    let (corpus, corpus_text) =
        TokenizedCorpus::read(files, layout, cooccurrence, options, phrases, keeps_text, progress)?;
    let mut wrapped_files =
        corpus.layouts.iter().filter(|(_, layout)| *layout == FileLayout::WrappedText);
    let unwrapped_file_count = wrapped_files.clone().count();
    if let Some(&(index, _)) = wrapped_files.next() {
        wrapped::report_unwrapping(&files[index], unwrapped_file_count, progress);
    }
    if options.reading.format.is_none() {
        let formats =
            corpus.layouts.iter().map(|&(index, layout)| (&files[index], layout.format()));
        let mut inferred_formats =
            formats.filter(|&(file, format)| is_inferred_format(file, format));
        if let Some((file, format)) = inferred_formats.next() {
            report_inferred_format(file, format, inferred_formats.count() + 1, progress);
        }
    }
    let vocabulary = Vocabulary::select(
        &corpus.segments,
        cooccurrence,
        &options.words,
        &phrases.trie.labels,
        budget,
        progress,
    )?;
    let forms =
        forms::select_forms(&corpus.segments, &vocabulary.words, cooccurrence, options, progress)?;

    let column_count = match cooccurrence.contexts {
        Contexts::Words => vocabulary.words.len(),
        // Each code that is not a token ends a document.
        Contexts::Documents => corpus.count_codes() - vocabulary.tokens_read as usize,
        Contexts::Dependencies => vocabulary.dependencies.len(),
    };
    // A file without a document would shift the names of the others.
    let document_files = if corpus.count_nonempty_files() == files.len() { files } else { &[] };
    let shape = [vocabulary.words.len(), column_count];
    let slot_count = compute_slot_count(shape, cooccurrence, budget)?;
    let counter =
        BlockCounter { vocabulary: &vocabulary, cooccurrence, slot_count, options, progress };
    let result = match u16::try_from(vocabulary.max_id()) {
        Ok(_) => counter.count_corpus::<u16>(corpus),
        Err(_) => counter.count_corpus::<u32>(corpus),
    };
    let (mut counts, sample) = result.map_err(|error| match error {
        Error::Invalid(message) | Error::Empty(message) => create_sources_error(files, message),
        other => other,
    })?;

    let mut index = None;
    if let Some(sample) = sample {
        let mut writer = SourceTextWriter::new(budget)?;
        sample.write_text(corpus_text.iter_runs(), 0, &mut writer, progress)?;
        let source_text = writer.finish(files.iter().map(Source::name).collect())?;
        let vocabulary_size = vocabulary.words.len() as u32;
        index = Some(OccurrenceIndex::new(sample.ids, vocabulary_size, Some(source_text)));
    }
    drop(corpus_text);
    if cooccurrence.decay != Decay::None {
        let radius = cooccurrence.window.radius();
        counts = finish::apply_decay(counts, cooccurrence.decay, radius, budget, progress)?;
    }

    let unpruned = UnprunedModel {
        contexts: create_context_labels(&vocabulary, cooccurrence, column_count, document_files),
        provenance: CountProvenance {
            files: files.iter().take(MAX_FILE_NAMES).map(Source::file_name).collect(),
            options: cooccurrence.clone(),
            token_version: (cooccurrence.tokens == Tokens::Words)
                .then_some(CountProvenance::TOKEN_VERSION),
            phrases: phrases.summarize(),
            unwrapped_file_count: unwrapped_file_count as u64,
            fixed_vocabulary: options.words.fixed.is_some(),
            min_word_count: Some(options.words.min_word_count),
            min_count: options.min_count,
            tokens_read: vocabulary.tokens_read,
            distinct_words: Some(vocabulary.distinct_words),
        },
        frequencies: vocabulary.frequencies.iter().map(|&frequency| frequency as f64).collect(),
        words: vocabulary.words,
        counts,
        index,
    };
    Ok(unpruned.finish(budget, progress)?.with_forms(forms))
}

/// Returns `model`, or if it has no entries, an error about `sources` that gives the reason.
fn require_entries(model: Model, sources: &[Source]) -> Result<Model> {
    if model.counts()?.csr().nonzero_count() > 0 {
        return Ok(model);
    }
    let message = match model.origin() {
        Origin::Text(CountProvenance { tokens_read: 0, .. }) => "the input has no words".into(),
        _ if model.words().is_empty() => "the vocabulary options exclude every word".into(),
        Origin::Text(CountProvenance { min_count, .. }) if model.marginals().total() > 0.0 => {
            format!("every count is below `min_count` {min_count}")
        }
        origin if origin.is_windowed() => "no two words of the vocabulary share a window".into(),
        _ => "no word of the vocabulary has a context".into(),
    };
    Err(create_sources_error(sources, message))
}

/// Returns the number of [slots](windows::WindowIndex) in a row. Fails if a matrix of this shape
/// does not fit `budget`.
fn compute_slot_count(
    [row_count, column_count]: [usize; 2],
    options: &CooccurrenceOptions,
    budget: &MemoryBudget,
) -> Result<usize> {
    let distance_count = if options.decay == Decay::None { 1 } else { options.window.radius() };
    let slot_count = column_count * distance_count;
    // Out-of-vocabulary tokens take one more column.
    let slot_limit = slot_count + distance_count;
    if u32::try_from(slot_limit).is_err() {
        let quantity = "the number of columns times distances";
        return Err(Error::limit_exceeded(quantity, u32::MAX, slot_limit));
    }
    let label_bytes = (row_count + column_count) * LABEL_BYTES;
    let accumulator_bytes = slot_count * RowAccumulator::SLOT_BYTES * budget.max_thread_count();
    let min_bytes = MemoryBudget::compute_required_bytes(label_bytes + accumulator_bytes);
    if min_bytes > budget.total_bytes().max(MemoryBudget::MIN_BYTES) {
        let megabytes = min_bytes.div_ceil(1_000_000);
        let expected =
            format!("at least {megabytes}M for a matrix of {row_count} × {column_count}");
        let actual = format!("{}M", budget.total_bytes() / 1_000_000);
        return Err(Error::invalid_parameter("memory", actual, expected));
    }
    Ok(slot_count)
}

fn create_context_labels(
    vocabulary: &Vocabulary,
    options: &CooccurrenceOptions,
    column_count: usize,
    files: &[Source],
) -> Labels {
    match options.contexts {
        Contexts::Words => vocabulary.words.clone(),
        Contexts::Dependencies => {
            let entries = vocabulary.dependencies.iter();
            entries.map(|entry| entry.replace(RELATION_SEPARATOR, "/")).collect()
        }
        Contexts::Documents => {
            let names = files.iter().map(|file| normalize(&file.name()).into_owned());
            let names = Labels::from_distinct(names);
            let is_one_per_file = options.stop_at == [Boundary::Document]
                && names.len() == column_count
                && files.len() == column_count;
            if is_one_per_file { names } else { Labels::from_numbers(1..=column_count as u64) }
        }
    }
}
