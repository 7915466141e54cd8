//! The verbatim text of a corpus, in compressed blocks.

use std::ops::Range;

use super::TextBlock;
use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::{Array, Error, Labels, Result};

/// An integer is encoded as bytes that sum to it. Every byte but the last is `CONTINUATION`.
pub(super) const CONTINUATION: u8 = u8::MAX;
/// The maximum decompressed size of a block. A frame that declares more is corrupt.
const MAX_BLOCK_BYTES: u64 = 1 << 29;

/// One token in its verbatim line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The name of the file, as it was given for counting.
    pub source: String,
    /// The line number in that file, from 1. In CoNLL-U it is that of the sentence's first word.
    pub line: u64,
    /// The line without its line break. A line of thousands of tokens is truncated on both sides.
    pub text: String,
    /// The bytes of `text` from the end of the previous token to the end of this one.
    pub span: Range<usize>,
}

/// One row of the block table. A block starts where the previous one ends.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BlockEntry {
    pub frame_end: u64,
    pub lengths_end: u64,
    pub position_end: u64,
    pub source_index: u64,
    pub first_line: u64,
}

impl BlockEntry {
    pub const FIELD_COUNT: usize = 5;

    fn from_array(fields: [u64; Self::FIELD_COUNT]) -> Self {
        let [frame_end, lengths_end, position_end, source_index, first_line] = fields;
        Self { frame_end, lengths_end, position_end, source_index, first_line }
    }

    pub fn to_array(self) -> [u64; Self::FIELD_COUNT] {
        [self.frame_end, self.lengths_end, self.position_end, self.source_index, self.first_line]
    }
}

/// A sequence of compressed [`TextBlock`]s, each with its source.
#[derive(Clone, Debug)]
pub struct SourceText {
    pub(super) sources: Labels,
    /// One Zstandard frame for each block.
    pub(super) frames: Array<u8>,
    /// For each block, the byte length of each id, and then the increment of each line number.
    pub(super) lengths: Array<u8>,
    pub(super) table: Array<u64>,
}

impl SourceText {
    /// Returns the names of the files.
    pub fn sources(&self) -> &Labels {
        &self.sources
    }

    /// Returns the number of blocks.
    pub fn block_count(&self) -> usize {
        self.table_rows().len()
    }

    /// Returns the length of the token stream that the text is aligned with.
    pub fn id_count(&self) -> u64 {
        self.get_previous_entry(self.block_count()).position_end
    }

    /// Returns the positions of `blocks` in the token stream. Panics if one does not exist.
    pub fn get_positions(&self, blocks: Range<usize>) -> Range<u64> {
        self.get_previous_entry(blocks.start).position_end
            ..self.get_previous_entry(blocks.end).position_end
    }

    /// Returns a block's index in [`sources`](Self::sources). Panics if it does not exist.
    pub fn get_source_index(&self, block_index: usize) -> usize {
        self.get_entry(block_index).source_index as usize
    }

    /// Decompresses a block.
    ///
    /// # Errors
    ///
    /// Fails if it is corrupt, and panics if it does not exist.
    #[doc(hidden)]
    pub fn read_block(&self, block_index: usize) -> Result<TextBlock> {
        self.decode_block(block_index).ok_or_else(|| {
            Error::invalid(format!("block {block_index} of the occurrence index is corrupt"))
        })
    }

    /// Releases the resident pages of `blocks`, if they are in a temporary file.
    pub fn evict(&self, blocks: Range<usize>) {
        let (frames, lengths) = self.get_byte_ranges(blocks);
        self.frames.evict(frames);
        self.lengths.evict(lengths);
    }

    pub(super) fn locate(&self, position: u64) -> Result<Occurrence> {
        if position >= self.id_count() {
            let expected = format!("below {}", self.id_count());
            return Err(Error::invalid_parameter("position", position, expected));
        }
        let block_index = (self.table_rows())
            .partition_point(|&row| BlockEntry::from_array(row).position_end <= position);
        let block = self.read_block(block_index)?;
        let id_index = (position - self.get_previous_entry(block_index).position_end) as usize;
        let token_start = id_index.checked_sub(1).map_or(0, |previous| block.id_ends[previous]);
        let token_end = block.id_ends[id_index];

        let line_index = block.find_line(token_end.saturating_sub(1));
        let (line_start, line) = block.lines.get(line_index).copied().unwrap_or_default();
        let line_text = extract_first_line(&block.text[line_start as usize..]);

        // The line may start in the previous block, and end in the next.
        let mut text = String::new();
        if line_start == 0 && block_index > 0 && self.has_same_source_as_next(block_index - 1) {
            let previous = self.read_block(block_index - 1)?;
            text.push_str(previous.text.rsplit('\n').next().unwrap_or_default());
        }
        let [span_start, span_end] = [token_start, token_end].map(|offset| {
            text.len() + line_text.len().min(offset.saturating_sub(line_start) as usize)
        });
        text.push_str(line_text);
        let ends_with_block = line_start as usize + line_text.len() == block.text.len();
        if ends_with_block && self.has_same_source_as_next(block_index) {
            text.push_str(extract_first_line(&self.read_block(block_index + 1)?.text));
        }
        let source = self.sources[self.get_source_index(block_index) as u32].to_owned();
        Ok(Occurrence { source, line, text, span: span_start..span_end })
    }

    /// Returns whether a block has a successor with the same source.
    fn has_same_source_as_next(&self, block_index: usize) -> bool {
        block_index + 1 < self.block_count()
            && self.get_source_index(block_index) == self.get_source_index(block_index + 1)
    }

    fn decode_block(&self, block_index: usize) -> Option<TextBlock> {
        let (frame_range, lengths_range) = self.get_byte_ranges(block_index..block_index + 1);
        let frame = &self.frames[frame_range];
        let byte_count = zstd::zstd_safe::get_frame_content_size(frame).ok()??;
        let bytes = zstd::bulk::decompress(frame, byte_count.min(MAX_BLOCK_BYTES) as usize).ok()?;
        let text = simdutf8::basic::from_utf8(&bytes).ok()?;

        let mut lengths = self.lengths[lengths_range].iter();
        let positions = self.get_positions(block_index..block_index + 1);
        let mut id_ends = vec![0; lengths.len().min((positions.end - positions.start) as usize)];
        let mut offset = 0;
        for id_end in &mut id_ends {
            offset += decode_integer(&mut lengths)? as usize;
            *id_end = text.is_char_boundary(offset).then_some(offset as u32)?;
        }
        let line_numbers =
            std::iter::successors(Some(self.get_entry(block_index).first_line), |line| {
                line.checked_add(decode_integer(&mut lengths)?)
            });
        let mut block = TextBlock { id_ends, ..TextBlock::default() };
        block.push_text(text, line_numbers);
        let last_line = &text[block.lines.last().map_or(0, |&(start, _)| start as usize)..];
        let has_all_lines = !last_line.strip_suffix('\n').unwrap_or(last_line).contains('\n');
        (has_all_lines && block.id_count() as u64 == positions.end - positions.start)
            .then_some(block)
    }

    /// Returns the byte ranges of `blocks` in `frames` and in `lengths`.
    pub(super) fn get_byte_ranges(&self, blocks: Range<usize>) -> (Range<usize>, Range<usize>) {
        let start = self.get_previous_entry(blocks.start);
        let end = self.get_previous_entry(blocks.end);
        (
            start.frame_end as usize..end.frame_end as usize,
            start.lengths_end as usize..end.lengths_end as usize,
        )
    }

    fn table_rows(&self) -> &[[u64; BlockEntry::FIELD_COUNT]] {
        self.table.as_chunks().0
    }

    pub(super) fn get_entry(&self, block_index: usize) -> BlockEntry {
        BlockEntry::from_array(self.table_rows()[block_index])
    }

    /// Returns the entry before `block_index`, or zeros for block 0. Its ends are the start offsets
    /// of the block.
    pub(super) fn get_previous_entry(&self, block_index: usize) -> BlockEntry {
        block_index.checked_sub(1).map(|previous| self.get_entry(previous)).unwrap_or_default()
    }

    fn has_valid_table(&self) -> bool {
        let mut previous = BlockEntry::default();
        for &row in self.table_rows() {
            let entry = BlockEntry::from_array(row);
            if entry.frame_end < previous.frame_end
                || entry.lengths_end < previous.lengths_end
                || entry.position_end < previous.position_end
                || entry.source_index >= self.sources.len() as u64
            {
                return false;
            }
            previous = entry;
        }
        previous.frame_end == self.frames.len() as u64
            && previous.lengths_end == self.lengths.len() as u64
    }
}

fn extract_first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

/// Sums bytes up to and including the first that is not [`CONTINUATION`].
#[inline]
fn decode_integer(bytes: &mut std::slice::Iter<u8>) -> Option<u64> {
    let mut value = 0;
    for &byte in bytes {
        value += u64::from(byte);
        if byte != CONTINUATION {
            return Some(value);
        }
    }
    None
}

impl Stored for SourceText {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        file.insert(&format!("{name}.sources"), &self.sources);
        file.insert(&format!("{name}.frames"), &self.frames);
        file.insert(&format!("{name}.lengths"), &self.lengths);
        file.insert(&format!("{name}.blocks"), &self.table);
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        let text = Self {
            sources: file.read(&format!("{name}.sources"))?,
            frames: file.read(&format!("{name}.frames"))?,
            lengths: file.read(&format!("{name}.lengths"))?,
            table: file.read(&format!("{name}.blocks"))?,
        };
        file.ensure_valid(text.has_valid_table(), name)?;
        Ok(text)
    }
}
