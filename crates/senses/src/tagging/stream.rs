//! Tagging a text file block by block.

use polysem_corpus::internal::{
    RunningTextReader, detect_format, is_inferred_format, open_corpus_file, peek_sample,
    report_inferred_format,
};
use polysem_corpus::{Boundary, CorpusFormat, CorpusReadOptions, Model};
use polysem_io::{BlockBuffer, Error, Progress, Result, Source, TextReader};
use serde::Serialize;

use crate::{CorpusTagger, SenseFinder, SenseTagger};

/// The number of bytes that [`CorpusTagger::tag_source`] rewrites at a time. The contexts of every
/// word are weighted again for each block.
const BLOCK_BYTES: usize = 32 << 20;
/// The number of bytes of extracted text that [`SenseFinder::tag_source`] tags at a time.
const LINE_BATCH_BYTES: usize = 1 << 17;

/// A line with the sense of a word in it. It serializes as a line of `polysem tag --json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TaggedLine<'a> {
    /// The number of the sense, from 1, or 0 if the word is absent or no sense fits.
    pub sense: usize,
    /// See [`SenseLabel::score`](crate::SenseLabel::score). It is rounded to three decimals.
    pub score: f64,
    /// The line, without its terminator.
    pub line: &'a str,
}

impl SenseFinder {
    /// Like [`label_lines`](Self::label_lines), and returns each line with the number of its sense.
    ///
    /// # Errors
    ///
    /// Fails as [`label_lines`](Self::label_lines) does.
    pub fn tag_lines<'a>(
        &self,
        tagger: &SenseTagger,
        lines: &[&'a str],
        progress: &Progress,
    ) -> Result<Vec<TaggedLine<'a>>> {
        let labels = self.label_lines(tagger, lines, progress)?.into_iter().zip(lines);
        let tagged = labels.map(|(label, line)| TaggedLine {
            sense: label.to_sense_number(),
            score: label.round_score(),
            line,
        });
        Ok(tagged.collect())
    }

    /// Tags the lines of `source`, and passes them to `sink` in order as soon as they arrive. The
    /// lines of markup, Aozora Bunko and vertical files are those of their running text.
    ///
    /// # Errors
    ///
    /// Fails if `source` cannot be read, is empty, or is CoNLL-U or JSON Lines, if `sink` fails,
    /// or if `progress` is cancelled.
    pub fn tag_source(
        &self,
        tagger: &SenseTagger,
        source: &Source,
        progress: &Progress,
        sink: impl FnMut(&[TaggedLine]) -> Result<()>,
    ) -> Result<()> {
        self.tag_source_with_options(tagger, source, &CorpusReadOptions::default(), progress, sink)
    }

    /// Like [`tag_source`](Self::tag_source), with the `format` and the `columns` of `options`.
    ///
    /// # Errors
    ///
    /// Fails as [`tag_source`](Self::tag_source) does.
    pub fn tag_source_with_options(
        &self,
        tagger: &SenseTagger,
        source: &Source,
        options: &CorpusReadOptions,
        progress: &Progress,
        mut sink: impl FnMut(&[TaggedLine]) -> Result<()>,
    ) -> Result<()> {
        let mut tag_block = |block: &str| {
            sink(&self.tag_lines(tagger, &Vec::from_iter(block.lines()), &progress.to_silent())?)
        };
        match TextInput::open(source, options, self.model(), progress)? {
            TextInput::Plain(mut reader) => {
                while let Some(block) = reader.next_lines()? {
                    tag_block(block)?;
                }
                reader.require_content()
            }
            TextInput::Extracted(reader) => reader.for_each_block(
                LINE_BATCH_BYTES,
                |text| Some(text.rfind('\n')? + 1),
                tag_block,
            ),
        }
    }
}

impl CorpusTagger {
    /// Passes the text of `source` to `sink` in large blocks, with the [tags](Self::tag) inserted.
    /// Of markup, Aozora Bunko and vertical files, it passes only the running text.
    ///
    /// # Errors
    ///
    /// Fails as [`SenseFinder::tag_source`] does.
    pub fn tag_source(
        &mut self,
        source: &Source,
        progress: &Progress,
        sink: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        self.tag_source_with_options(source, &CorpusReadOptions::default(), progress, sink)
    }

    /// Like [`tag_source`](Self::tag_source), with the `format` and the `columns` of `options`.
    ///
    /// # Errors
    ///
    /// Fails as [`SenseFinder::tag_source`] does.
    pub fn tag_source_with_options(
        &mut self,
        source: &Source,
        options: &CorpusReadOptions,
        progress: &Progress,
        mut sink: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        match TextInput::open(source, options, self.finder.model(), progress)? {
            TextInput::Plain(mut reader) => {
                let mut buffer = BlockBuffer::default();
                while let Some(block) =
                    reader.next_block(&mut buffer, BLOCK_BYTES, find_block_end)?
                {
                    sink(&self.tag(block.text, progress)?)?;
                }
                reader.require_content()
            }
            TextInput::Extracted(reader) => {
                reader.for_each_block(BLOCK_BYTES, find_block_end, |text| {
                    sink(&self.tag(text, progress)?)
                })?;
                sink("\n")
            }
        }
    }
}

/// Returns the offset of the last line break in `text`, or else of the last space or `。`. Tokens
/// near a split within a line lose part of their context.
fn find_block_end(text: &str) -> Option<usize> {
    text.rfind('\n').filter(|&index| index > 0).or_else(|| text.rfind([' ', '。']))
}

enum TextInput {
    Plain(TextReader),
    Extracted(RunningTextReader),
}

impl TextInput {
    /// Opens `source`, or fails if it is CoNLL-U or JSON Lines.
    fn open(
        source: &Source,
        options: &CorpusReadOptions,
        model: &Model,
        progress: &Progress,
    ) -> Result<Self> {
        let format = options.format;
        let tokens = model.origin().tokens();
        // A pipe may be interactive, so it is plain text unless its first line shows otherwise.
        let may_be_interactive =
            source.query_size()?.is_none() && matches!(format, None | Some(CorpusFormat::Text));
        let mut reader = if may_be_interactive {
            source.open()?.into_text(progress)?
        } else {
            open_corpus_file(source, format, progress)?
        };
        let format = match format {
            Some(format) => format,
            None if may_be_interactive
                && detect_format(source, reader.peek_received_lines()?, tokens)
                    == CorpusFormat::Text =>
            {
                CorpusFormat::Text
            }
            None => detect_format(source, peek_sample(&mut reader)?, tokens),
        };
        let message = match format {
            CorpusFormat::Text => return Ok(Self::Plain(reader)),
            CorpusFormat::Conllu => {
                "`tag` reads plain text, but the input is CoNLL-U; give one sentence per line, such as \
                 the `# text =` comments"
            }
            CorpusFormat::Jsonl => {
                "`tag` reads plain text, but the input is JSON Lines; extract the text field, as with \
                 `jq -r .text`"
            }
            _ => {
                if options.format.is_none() && is_inferred_format(source, format) {
                    report_inferred_format(source, format, 1, progress);
                }
                let columns = options.columns.as_deref();
                return RunningTextReader::new(source, reader, format, columns, Boundary::Line)
                    .map(Self::Extracted);
            }
        };
        Err(Error::in_file(source.name(), message))
    }
}
