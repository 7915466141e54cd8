//! Processes the parsed sentences of a file in parallel.

use polysem_io::{Error, InputBlock, Progress, Result, TextReader};

use super::scheme::check_annotation;
use super::{ColumnLayout, ConlluReader, ConlluSentence, find_last_split};
use crate::diagnostics::SkipCounter;

/// The totals of [`read_sentences`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ConlluSummary {
    /// The number of valid sentences.
    pub sentences: u64,
    /// The number of their words, without multiword tokens and empty nodes.
    pub words: u64,
    /// The number of invalid sentences that were skipped.
    pub skipped: u64,
}

/// Accumulates the sentences of each block into a batch with `add_sentence`, in parallel, and calls
/// `consume_batch` with the batches in the order of the file.
///
/// A sentence is invalid if it is malformed or unparsed, if the arguments of a verb have unknown
/// labels or tags, or if `add_sentence` returns an error message for it. With `skip_bad`, an
/// invalid sentence is skipped with a warning.
///
/// # Errors
///
/// Returns `Malformed` for an invalid sentence without `skip_bad`, or if no sentence is valid.
/// Propagates the errors of `reader` and `consume_batch`.
pub fn read_sentences<B: Default + Send>(
    mut reader: TextReader,
    skip_bad: bool,
    progress: &Progress,
    add_sentence: impl Fn(&mut B, &ConlluSentence) -> Result<(), String> + Sync,
    mut consume_batch: impl FnMut(B) -> Result<()>,
) -> Result<ConlluSummary> {
    let columns = ColumnLayout::detect(reader.peek()?);
    let mut summary = ConlluSummary::default();
    let mut file = String::new();
    let skip_counter = SkipCounter::new(skip_bad, progress);
    reader.parse_blocks(
        find_last_split,
        |block: InputBlock| Ok(parse_block(block, columns, &add_sentence)),
        |block| {
            for error in block.errors {
                skip_counter.skip_error::<()>(Err(error))?;
            }
            summary.sentences += block.summary.sentences;
            summary.words += block.summary.words;
            file = block.file;
            consume_batch(block.batch)
        },
    )?;
    reader.require_content()?;
    if summary.sentences == 0 && !file.is_empty() {
        return Err(Error::in_file(file, "there is no valid sentence"));
    }
    Ok(ConlluSummary { skipped: skip_counter.finish(), ..summary })
}

#[derive(Default)]
struct ParsedBlock<B> {
    batch: B,
    summary: ConlluSummary,
    errors: Vec<Error>,
    file: String,
}

fn parse_block<B: Default>(
    block: InputBlock,
    columns: ColumnLayout,
    add_sentence: impl Fn(&mut B, &ConlluSentence) -> Result<(), String>,
) -> ParsedBlock<B> {
    let mut parsed = ParsedBlock { file: block.file.to_owned(), ..ParsedBlock::default() };
    let mut reader = ConlluReader::with_columns(block, columns);
    while let Some(sentence) = reader.next_sentence().transpose() {
        let result = sentence.and_then(|sentence| {
            check_annotation(&sentence.require_parsed(block.file)?.words)
                .and_then(|()| add_sentence(&mut parsed.batch, sentence))
                .map_err(|message| Error::at_line(block.file, sentence.line, message))?;
            Ok(sentence.words.len())
        });
        match result {
            Ok(word_count) => {
                parsed.summary.sentences += 1;
                parsed.summary.words += word_count as u64;
            }
            Err(error) => parsed.errors.push(error),
        }
    }
    parsed
}
