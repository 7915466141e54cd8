//! Extracts the running text of markup, subtitles, Aozora Bunko and vertical files.
//!
//! Extraction is sequential, since a comment or a header may span any number of blocks. It takes
//! O(bytes) time and constant memory.

mod aozora;
mod detect;
mod elements;
mod inline;
mod markup;
mod subtitles;
mod vertical;
mod wiki;
mod writer;

use polysem_io::{BlockBuffer, Error, Result, Source, TextReader};
use polysem_matrix::Boundary;

pub use detect::{
    detect_format, has_sentence_tokens, is_inferred_format, open_corpus_file, peek_sample,
    report_inferred_format,
};
pub use vertical::{VerticalLayout, VerticalLine, needs_space};
pub use writer::RunningText;

use crate::CorpusFormat;
use writer::TextWriter;

/// The number of bytes that an extractor reads or returns at a time.
const CHUNK_BYTES: usize = 1 << 15;
/// The maximum number of bytes between two block boundaries.
const MAX_BLOCK_BYTES: usize = 1 << 28;

type TextChunks = Box<dyn Iterator<Item = Result<RunningText>> + Send>;

/// The parser of a format whose markup does not span lines.
trait LineParser: Send + 'static {
    /// Writes the running text of `line`, or returns an error message.
    fn parse_line(
        &mut self,
        line: &str,
        number: u64,
        writer: &mut TextWriter,
    ) -> Result<(), String>;
}

/// Reads the running text of a file in blocks.
pub struct RunningTextReader {
    file: String,
    chunks: TextChunks,
    /// The text after the end of the last block.
    pending: RunningText,
    has_ended: bool,
}

impl std::fmt::Debug for RunningTextReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RunningTextReader").field("file", &self.file).finish_non_exhaustive()
    }
}

impl RunningTextReader {
    /// Returns a reader whose lines end at `min_boundary` and at each coarser boundary. `format`
    /// must be vertical, markup or Aozora. `columns` names those of a vertical file.
    ///
    /// # Errors
    ///
    /// Fails if the start of the file cannot be read, if it is a MediaWiki dump, or if `columns`
    /// is invalid.
    pub fn new(
        source: &Source,
        mut reader: TextReader,
        format: CorpusFormat,
        columns: Option<&str>,
        min_boundary: Boundary,
    ) -> Result<Self> {
        let writer = TextWriter::new(min_boundary);
        let sample = peek_sample(&mut reader)?;
        let chunks = match format {
            CorpusFormat::Aozora => parse_lines(aozora::AozoraParser::default(), reader, writer),
            CorpusFormat::Vertical => {
                let layout = VerticalLayout::detect(sample, columns)?;
                parse_lines(vertical::FormParser::new(layout), reader, writer)
            }
            _ if let Some(parser) = subtitles::SubtitleParser::detect(source, sample) => {
                parse_lines(parser, reader, writer)
            }
            _ if wiki::starts_like_wikiextractor(sample) => {
                parse_lines(wiki::WikiExtractorParser, reader, writer)
            }
            _ if sample.trim_ascii_start().starts_with("<mediawiki") => {
                let message = "expected running text, got a MediaWiki dump, whose pages are \
                               wikitext; convert it with WikiExtractor";
                return Err(Error::at_line(source.name(), 1, message));
            }
            _ => markup::parse_markup(source, reader, writer),
        };
        Ok(Self { file: source.name(), chunks, pending: RunningText::default(), has_ended: false })
    }

    /// Returns the name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Returns whether the last block has been read.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Passes the text of each remaining block to `sink`. See [`read_block`](Self::read_block).
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or is malformed, or if `sink` fails.
    pub fn for_each_block(
        mut self,
        size: usize,
        find_last_split: impl Fn(&str) -> Option<usize>,
        mut sink: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        while !self.has_ended {
            let block = self.read_block(size, &find_last_split)?;
            block.check_markup(&self.file)?;
            sink(&block.text)?;
        }
        Ok(())
    }

    /// Returns a block of about `size` bytes. `find_last_split` returns the last offset before the
    /// end of a text at which it may be split. Only a file without text has an empty block.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is malformed.
    pub fn read_block(
        &mut self,
        mut size: usize,
        find_last_split: impl Fn(&str) -> Option<usize>,
    ) -> Result<RunningText> {
        let mut block = std::mem::take(&mut self.pending);
        while let Some(chunk) = self.chunks.next().transpose()? {
            block.append(&chunk);
            if block.text.len() < size {
                continue;
            }
            if let Some(offset) = find_last_split(&block.text).filter(|&offset| offset > 0) {
                self.pending = block.split_off(offset);
                return Ok(block);
            }
            if block.text.len() > MAX_BLOCK_BYTES {
                let message = "the text exceeds the limit of 256 MB without a break";
                return Err(Error::in_file(&self.file, message));
            }
            // Grow geometrically, or the searches would take quadratic time.
            size = block.text.len() / 4 * 5;
        }
        self.has_ended = true;
        Ok(block)
    }
}

fn parse_lines(
    mut parser: impl LineParser,
    mut reader: TextReader,
    mut writer: TextWriter,
) -> TextChunks {
    let mut buffer = BlockBuffer::default();
    Box::new(std::iter::from_fn(move || {
        parse_next_lines(&mut parser, &mut reader, &mut buffer, &mut writer).transpose()
    }))
}

fn parse_next_lines(
    parser: &mut impl LineParser,
    reader: &mut TextReader,
    buffer: &mut BlockBuffer,
    writer: &mut TextWriter,
) -> Result<Option<RunningText>> {
    let Some(block) = reader.next_block(buffer, CHUNK_BYTES, |text| Some(text.rfind('\n')? + 1))?
    else {
        return reader.require_content().map(|()| None);
    };
    for (number, line) in (block.first_line..).zip(block.text.lines()) {
        // Concatenated files may have a byte-order mark each.
        parser
            .parse_line(line.trim_start_matches('\u{feff}'), number, writer)
            .map_err(|message| Error::at_line(block.file, number, message))?;
    }
    writer.take_text().map(Some)
}
