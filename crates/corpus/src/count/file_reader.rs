//! Opens a corpus file, and splits it into blocks that can be parsed independently.

use polysem_io::{BlockBuffer, InputBlock, Progress, Result, Source, TextReader};
use polysem_matrix::{Boundary, Contexts, CooccurrenceOptions};

use super::options::MAX_WINDOW_RADIUS;
use super::phrases::PhraseRules;
use super::units::UnitSplitter;
use super::wrapped::is_hard_wrapped;
use super::{CorpusFormat, CountOptions};
use crate::conllu::{self, ColumnLayout};
use crate::extract::{
    RunningText, RunningTextReader, VerticalLayout, detect_format, has_sentence_tokens,
    open_corpus_file, peek_sample,
};

/// The size of the blocks of text that a thread reads.
const BLOCK_BYTES: usize = 1 << 18;

/// The properties of a file that are detected once, and apply to all of its blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileLayout {
    Text,
    /// Plain text in which only a blank line ends a unit.
    WrappedText,
    /// Markup or Aozora Bunko, whose blocks are [`RunningText`].
    Extracted(CorpusFormat),
    Jsonl,
    /// Each line is a text of a `TextStream`.
    TextStream,
    Conllu(ColumnLayout),
    Vertical(VerticalLayout),
}

impl FileLayout {
    fn detect(source: &Source, sample: &str, options: &CountOptions) -> Result<Self> {
        let CountOptions { rules, reading, .. } = options;
        // `stop_at`, documents, a window of a whole line and `<s>` each give line breaks a meaning.
        let may_unwrap = rules.stop_at.is_empty()
            && rules.contexts == Contexts::Words
            && rules.window.radius() <= MAX_WINDOW_RADIUS
            && !has_sentence_tokens(sample, rules.tokens);
        Ok(match reading.format.unwrap_or_else(|| detect_format(source, sample, rules.tokens)) {
            CorpusFormat::Text if may_unwrap && is_hard_wrapped(sample) => Self::WrappedText,
            CorpusFormat::Text => Self::Text,
            CorpusFormat::Jsonl => Self::Jsonl,
            CorpusFormat::Conllu => Self::Conllu(ColumnLayout::detect(sample)),
            CorpusFormat::Vertical => {
                Self::Vertical(VerticalLayout::detect(sample, reading.columns.as_deref())?)
            }
            format @ (CorpusFormat::Markup | CorpusFormat::Aozora) => Self::Extracted(format),
        })
    }

    pub fn format(self) -> CorpusFormat {
        match self {
            Self::Text | Self::WrappedText => CorpusFormat::Text,
            Self::Extracted(format) => format,
            Self::Jsonl | Self::TextStream => CorpusFormat::Jsonl,
            Self::Conllu(_) => CorpusFormat::Conllu,
            Self::Vertical(_) => CorpusFormat::Vertical,
        }
    }

    /// Returns the splitter for the text of a file with this layout.
    pub fn create_splitter(self, cooccurrence: &CooccurrenceOptions) -> UnitSplitter {
        let splitter = UnitSplitter::new(cooccurrence);
        match self {
            Self::WrappedText => splitter.with_line_boundary(Boundary::Paragraph),
            Self::Extracted(_) => splitter.with_line_boundary(Boundary::Line),
            _ => splitter,
        }
    }
}

/// Owns the text of a [`CorpusBlock`].
#[derive(Default)]
pub struct CorpusBuffer {
    input: BlockBuffer,
    file: String,
    running_text: RunningText,
}

/// A part of a file that ends where its format allows.
pub struct CorpusBlock<'a> {
    pub layout: FileLayout,
    /// The number of earlier blocks in the file.
    pub index: usize,
    pub input: InputBlock<'a>,
    /// The text of `input` with its line numbers, if it was extracted.
    pub running_text: Option<&'a RunningText>,
}

enum BlockReader {
    Verbatim(TextReader),
    Extracted(RunningTextReader),
}

/// Reads the blocks of one file.
pub struct FileReader {
    reader: BlockReader,
    layout: FileLayout,
    splitter: UnitSplitter,
    block_count: usize,
}

impl FileReader {
    /// Opens `source`. Without `layout`, it is detected.
    pub fn open(
        source: &Source,
        layout: Option<FileLayout>,
        cooccurrence: &CooccurrenceOptions,
        options: &CountOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let mut reader = open_corpus_file(source, options.reading.format, progress)?;
        let layout = match layout {
            Some(layout) => layout,
            None => FileLayout::detect(source, peek_sample(&mut reader)?, options)?,
        };
        let reader = match layout {
            FileLayout::Extracted(format) => BlockReader::Extracted(RunningTextReader::new(
                source,
                reader,
                format,
                None,
                cooccurrence.stop_at[0],
            )?),
            _ => BlockReader::Verbatim(reader),
        };
        Ok(Self { reader, layout, splitter: layout.create_splitter(cooccurrence), block_count: 0 })
    }

    /// Returns the next block, which splits none of `phrases`. It must not be called after the last.
    pub fn read_block<'a>(
        &mut self,
        buffer: &'a mut CorpusBuffer,
        phrases: &PhraseRules,
    ) -> Result<CorpusBlock<'a>> {
        let find_last_split = |text: &str| match self.layout {
            FileLayout::Jsonl | FileLayout::TextStream => text.rfind('\n'),
            FileLayout::Conllu(_) => conllu::find_last_split(text),
            FileLayout::Vertical(layout) => layout.find_last_split(text),
            _ => phrases.find_last_split(text, &self.splitter),
        };
        let (input, running_text) = match &mut self.reader {
            BlockReader::Verbatim(reader) => {
                let block = reader.next_block(&mut buffer.input, BLOCK_BYTES, find_last_split)?;
                // An empty file is still a document.
                let block = block.unwrap_or(InputBlock::from_whole_file("", ""));
                if block.is_last {
                    reader.require_content()?;
                }
                (block, None)
            }
            BlockReader::Extracted(reader) => {
                buffer.running_text = reader.read_block(BLOCK_BYTES, find_last_split)?;
                reader.file().clone_into(&mut buffer.file);
                let block = InputBlock::from_whole_file(&buffer.file, &buffer.running_text.text);
                (InputBlock { is_last: reader.has_ended(), ..block }, Some(&buffer.running_text))
            }
        };
        self.block_count += 1;
        Ok(CorpusBlock { layout: self.layout, index: self.block_count - 1, input, running_text })
    }
}
