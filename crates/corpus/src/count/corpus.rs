//! Reads and tokenises a corpus in parallel.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use polysem_io::{Error, Labels, Progress, Result, Source};
use polysem_matrix::internal::SourceTextWriter;
use polysem_matrix::{CooccurrenceOptions, SourceText};
use rayon::prelude::*;

use super::CountOptions;
use super::file_reader::{CorpusBlock, CorpusBuffer, FileLayout, FileReader};
use super::formats::BlockParser;
use super::lexicon::Encoder;
use super::phrases::PhraseRules;
use super::sample::BlockRun;
use super::segment::{CodeSpan, EncodedSegment, SegmentWriter};
use crate::Tokenizer;
use crate::diagnostics::SkipCounter;

/// The maximum size of one thread's lexicon, which keeps codes within 32 bits for any budget.
const MAX_LEXICON_BYTES: usize = u32::MAX as usize;
/// The working memory divided by this constant is the maximum chunk length, which keeps a chunk
/// much shorter than a block of ids.
const BUDGET_BYTES_PER_CHUNK_CODE: usize = 64;

/// A corpus as codes, before the vocabulary is selected.
#[derive(Default)]
pub struct TokenizedCorpus {
    pub segments: Vec<EncodedSegment>,
    /// In the order of the text.
    pub chunks: Vec<Chunk>,
    /// The index and the layout of each source, in the order of the text.
    pub layouts: Vec<(usize, FileLayout)>,
}

/// Consecutive codes from one block of a file.
pub struct Chunk {
    location: BlockLocation,
    pub segment_index: usize,
    pub span: CodeSpan,
}

/// The location of a block in the corpus. It sorts in the order of the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BlockLocation {
    source_index: usize,
    block_index: usize,
}

/// The verbatim text of a corpus, as the threads compressed it.
#[derive(Default)]
pub struct CorpusText {
    thread_texts: Vec<SourceText>,
    /// In the order of the corpus.
    runs: Vec<ThreadRun>,
}

/// The compressed blocks that one thread wrote for one block of a file.
struct ThreadRun {
    location: BlockLocation,
    thread_index: usize,
    blocks: Range<usize>,
}

impl CorpusText {
    pub fn iter_runs(&self) -> impl Iterator<Item = BlockRun<'_>> {
        self.runs.iter().map(|run| BlockRun {
            text: &self.thread_texts[run.thread_index],
            blocks: run.blocks.clone(),
        })
    }
}

/// The state of a file, whose next block any thread can read.
enum BlockSource {
    Unopened,
    Open(Box<FileReader>),
    Closed,
}

/// The state that the reading threads share.
struct CorpusReader<'a> {
    sources: &'a [Source],
    block_sources: Vec<Mutex<BlockSource>>,
    next_source_index: AtomicUsize,
    has_failed: AtomicBool,
    cooccurrence: &'a CooccurrenceOptions,
    options: &'a CountOptions,
    analyzer: Option<&'a vibrato::Tokenizer>,
    phrases: &'a PhraseRules,
    layout: Option<FileLayout>,
    keeps_text: bool,
    skip_counter: SkipCounter<'a>,
    progress: &'a Progress,
}

impl TokenizedCorpus {
    /// Returns the number of tokens and unit ends.
    pub fn count_codes(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.span.len()).sum()
    }

    /// Returns the number of files with at least one token or unit end.
    pub fn count_nonempty_files(&self) -> usize {
        self.chunks.chunk_by(|a, b| a.location.source_index == b.location.source_index).count()
    }

    /// Returns the tokens of `sources`, and their verbatim text if `keeps_text`. If `layout` is
    /// `None`, the layout of each source is detected.
    pub fn read(
        sources: &[Source],
        layout: Option<FileLayout>,
        cooccurrence: &CooccurrenceOptions,
        options: &CountOptions,
        phrases: &PhraseRules,
        keeps_text: bool,
        progress: &Progress,
    ) -> Result<(Self, CorpusText)> {
        if sources.is_empty() {
            return Err(Error::empty("expected at least 1 source to count, got 0"));
        }
        let sizes: Vec<_> = sources.iter().map(Source::query_size).collect::<Result<_>>()?;
        let dictionary = options.reading.dictionary.as_ref();
        let analyzer = dictionary.map(|dictionary| dictionary.load(progress)).transpose()?;
        progress.start_stage("Reading", sizes.into_iter().sum::<Option<u64>>());
        let reader = CorpusReader {
            sources,
            block_sources: sources.iter().map(|_| Mutex::new(BlockSource::Unopened)).collect(),
            next_source_index: AtomicUsize::new(0),
            has_failed: AtomicBool::new(false),
            cooccurrence,
            options,
            analyzer,
            phrases,
            layout,
            keeps_text,
            skip_counter: SkipCounter::new(options.reading.skip_bad, progress),
            progress,
        };
        let results: Vec<_> = (0..options.memory.max_thread_count())
            .into_par_iter()
            .map(|thread_index| {
                let result = reader.run_thread(thread_index);
                result.inspect_err(|_| reader.has_failed.store(true, Ordering::Relaxed))
            })
            .collect();

        // Blocks are read in order and always parsed to the end, so the error with the lowest line
        // number is a file's first.
        let (outputs, errors): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
        let errors = errors.into_iter().filter_map(Result::err);
        if let Some(error) = errors.min_by_key(|error| error.line().unwrap_or(u64::MAX)) {
            return Err(error);
        }
        reader.skip_counter.finish();

        // Concatenate the outputs of the threads, and restore the order of the text.
        let mut corpus = Self::default();
        let mut text = CorpusText::default();
        for (Self { segments, chunks, layouts }, thread_text) in outputs.into_iter().flatten() {
            corpus.layouts.extend(layouts);
            text.thread_texts.extend(thread_text.thread_texts);
            text.runs.extend(thread_text.runs);
            let segment_offset = corpus.segments.len();
            corpus.chunks.extend(chunks.into_iter().map(|chunk| Chunk {
                segment_index: segment_offset + chunk.segment_index,
                ..chunk
            }));
            corpus.segments.extend(segments);
        }
        corpus.chunks.sort_by_key(|chunk| chunk.location);
        corpus.layouts.sort_by_key(|&(source_index, _)| source_index);
        text.runs.sort_by_key(|run| run.location);
        Ok((corpus, text))
    }
}

impl CorpusReader<'_> {
    fn create_encoder(&self) -> Encoder<'_> {
        let tokenizer = Tokenizer::new(self.cooccurrence.tokens);
        Encoder::new(tokenizer, self.cooccurrence.get_unit(), self.analyzer)
    }

    /// Encodes blocks until none remain, and returns those that this thread read.
    fn run_thread(&self, thread_index: usize) -> Result<(TokenizedCorpus, CorpusText)> {
        let budget = &self.options.memory;
        let max_lexicon_bytes =
            (budget.working_bytes() / budget.max_thread_count()).min(MAX_LEXICON_BYTES);
        let max_chunk_length = (budget.working_bytes() / BUDGET_BYTES_PER_CHUNK_CODE).max(1);
        let mut parser =
            BlockParser::new(self.cooccurrence, &self.options.reading, &self.skip_counter);
        let mut encoder = self.create_encoder();
        let mut writer = SegmentWriter::new(budget);
        let mut corpus = TokenizedCorpus::default();
        let mut buffer = CorpusBuffer::default();
        let mut text_writer = SourceTextWriter::new(budget)?;
        let mut runs = Vec::new();

        // Each thread decompresses a different file while unclaimed ones remain. Then the threads
        // read the unfinished files together.
        let claimed_indices =
            std::iter::repeat_with(|| self.next_source_index.fetch_add(1, Ordering::Relaxed))
                .take_while(|&index| index < self.sources.len());
        for source_index in claimed_indices.chain(0..self.sources.len()) {
            while let Some(block) = self.read_next_block(source_index, &mut buffer)? {
                parser.parse_block(&block, &mut encoder)?;
                if !self.phrases.is_empty() {
                    encoder
                        .apply_phrase_rules(self.phrases, &parser.mark_sentence_ends(block.layout));
                }
                if block.index == 0 {
                    corpus.layouts.push((source_index, block.layout));
                }
                let location = BlockLocation { source_index, block_index: block.index };
                let segment_index = corpus.segments.len();
                encoder.flush(|codes, ends| -> Result<()> {
                    if self.keeps_text {
                        parser.verbatim.push_ids(ends);
                        let first_block = text_writer.block_count();
                        text_writer.push(source_index, &parser.verbatim)?;
                        let blocks = first_block..text_writer.block_count();
                        runs.push(ThreadRun { location, thread_index, blocks });
                    }
                    for chunk_codes in codes.chunks(max_chunk_length) {
                        let span = writer.push(chunk_codes)?;
                        corpus.chunks.push(Chunk { location, segment_index, span });
                    }
                    Ok(())
                })?;
                if encoder.estimate_peak_bytes() > max_lexicon_bytes {
                    corpus.segments.push(writer.finish(encoder.finish(), budget)?);
                    encoder = self.create_encoder();
                    writer = SegmentWriter::new(budget);
                }
            }
        }
        corpus.segments.push(writer.finish(encoder.finish(), budget)?);
        let thread_texts = vec![text_writer.finish(Labels::default())?];
        Ok((corpus, CorpusText { thread_texts, runs }))
    }

    /// Returns the next block of a file, or `None` at its end or if any thread has failed.
    fn read_next_block<'b>(
        &self,
        source_index: usize,
        buffer: &'b mut CorpusBuffer,
    ) -> Result<Option<CorpusBlock<'b>>> {
        let mut state =
            self.block_sources[source_index].lock().unwrap_or_else(PoisonError::into_inner);
        let previous_state = std::mem::replace(&mut *state, BlockSource::Closed);
        if self.has_failed.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let mut reader = match previous_state {
            BlockSource::Closed => return Ok(None),
            BlockSource::Open(reader) => reader,
            BlockSource::Unopened => Box::new(FileReader::open(
                &self.sources[source_index],
                self.layout,
                self.cooccurrence,
                self.options,
                self.progress,
            )?),
        };
        let block = reader.read_block(buffer, self.phrases)?;
        if !block.input.is_last {
            *state = BlockSource::Open(reader);
        }
        Ok(Some(block))
    }
}
