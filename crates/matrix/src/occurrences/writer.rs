//! Compressing blocks of text, and concatenating compressed ones.

use std::ops::Range;

use zstd::bulk::Compressor;
use zstd::zstd_safe::{CParameter, ParamSwitch};

use super::source_text::{BlockEntry, CONTINUATION};
use super::{SourceText, TextBlock};
use polysem_io::internal::SpillBuffer;
use polysem_io::{Error, Labels, MemoryBudget, Result};

/// The maximum number of ids in a block, about 25 kB of English. Larger blocks compress better, and
/// make each lookup slower.
const MAX_BLOCK_IDS: usize = 4096;
/// A Zstandard level that does almost no match search, and relies on Huffman coding. English
/// shrinks to 58%. At level 1 it shrinks to 43%, but counting takes a tenth longer.
const COMPRESSION_LEVEL: i32 = -200;

/// Builds a [`SourceText`] within a memory budget.
pub struct SourceTextWriter {
    frames: SpillBuffer<u8>,
    lengths: SpillBuffer<u8>,
    table: SpillBuffer<u64>,
    id_count: u64,
    compressor: Compressor<'static>,
}

impl std::fmt::Debug for SourceTextWriter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SourceTextWriter").finish_non_exhaustive()
    }
}

impl SourceTextWriter {
    /// Returns a writer with no blocks.
    ///
    /// # Errors
    ///
    /// Fails if the compressor cannot be created.
    pub fn new(budget: &MemoryBudget) -> Result<Self> {
        let mut compressor = Compressor::new(COMPRESSION_LEVEL).map_err(to_compression_error)?;
        // Negative levels turn Huffman coding off by default.
        let huffman_coding = CParameter::LiteralCompressionMode(ParamSwitch::Enable);
        compressor.set_parameter(huffman_coding).map_err(to_compression_error)?;
        Ok(Self {
            frames: budget.create_spill_buffer(),
            lengths: budget.create_spill_buffer(),
            table: budget.create_spill_buffer(),
            id_count: 0,
            compressor,
        })
    }

    /// Returns the number of blocks so far.
    pub fn block_count(&self) -> usize {
        self.table.len() / BlockEntry::FIELD_COUNT
    }

    /// Compresses `block`, as several blocks if it is large and as none if it is empty.
    ///
    /// # Errors
    ///
    /// Fails if a temporary file cannot be written.
    pub fn push(&mut self, source_index: usize, block: &TextBlock) -> Result<()> {
        if block.id_count() <= MAX_BLOCK_IDS {
            return self.compress_block(source_index, block);
        }
        let part_length = block.id_count().div_ceil(block.id_count().div_ceil(MAX_BLOCK_IDS));
        let mut part = TextBlock::default();
        for start in (0..block.id_count()).step_by(part_length) {
            part.clear();
            part.push_range(block, start..block.id_count().min(start + part_length));
            self.compress_block(source_index, &part)?;
        }
        Ok(())
    }

    /// Appends `blocks` of `text` without recompressing them, and adds `source_offset` to their
    /// source indices. Panics if a block does not exist.
    ///
    /// # Errors
    ///
    /// Fails if a temporary file cannot be written.
    pub fn copy_blocks(
        &mut self,
        text: &SourceText,
        blocks: Range<usize>,
        source_offset: usize,
    ) -> Result<()> {
        for block_index in blocks.clone() {
            let (frame_range, lengths_range) = text.get_byte_ranges(block_index..block_index + 1);
            let entry = text.get_entry(block_index);
            self.frames.extend(&text.frames[frame_range])?;
            self.lengths.extend(&text.lengths[lengths_range])?;
            self.id_count += entry.position_end - text.get_previous_entry(block_index).position_end;
            self.push_entry(entry.source_index + source_offset as u64, entry.first_line)?;
        }
        text.evict(blocks);
        Ok(())
    }

    /// Returns the text, whose source indices refer to `sources`.
    ///
    /// # Errors
    ///
    /// Fails if a temporary file cannot be written.
    pub fn finish(self, sources: Labels) -> Result<SourceText> {
        Ok(SourceText {
            sources,
            frames: self.frames.finish()?,
            lengths: self.lengths.finish()?,
            table: self.table.finish()?,
        })
    }

    fn compress_block(&mut self, source_index: usize, block: &TextBlock) -> Result<()> {
        if block.text.is_empty() && block.id_ends.is_empty() {
            return Ok(());
        }
        let mut lengths = encode_id_lengths(&block.id_ends);
        for pair in block.lines.windows(2) {
            let [(_, line), (_, next_line)] = [pair[0], pair[1]];
            encode_integer(next_line.saturating_sub(line), &mut lengths);
        }
        let frame =
            self.compressor.compress(block.text.as_bytes()).map_err(to_compression_error)?;
        self.frames.extend(&frame)?;
        self.lengths.extend(&lengths)?;
        self.id_count += block.id_count() as u64;
        self.push_entry(source_index as u64, block.lines.first().map_or(1, |&(_, number)| number))
    }

    fn push_entry(&mut self, source_index: u64, first_line: u64) -> Result<()> {
        let entry = BlockEntry {
            frame_end: self.frames.len() as u64,
            lengths_end: self.lengths.len() as u64,
            position_end: self.id_count,
            source_index,
            first_line,
        };
        self.table.extend(&entry.to_array())
    }
}

/// Encodes the difference of each of `id_ends` from the previous one.
fn encode_id_lengths(id_ends: &[u32]) -> Vec<u8> {
    let Some((&first_length, later_ends)) = id_ends.split_first() else { return Vec::new() };
    let later_lengths = later_ends.iter().zip(id_ends).map(|(end, start)| end - start);
    let mut bytes = Vec::with_capacity(2 * id_ends.len());
    encode_integer(first_length.into(), &mut bytes);
    if later_lengths.clone().max() < Some(CONTINUATION.into()) {
        // With one byte for each length, the loop is vectorized.
        bytes.extend(later_lengths.map(|length| length as u8));
    } else {
        for length in later_lengths {
            encode_integer(length.into(), &mut bytes);
        }
    }
    bytes
}

/// Appends bytes that sum to `value`. Nearly every value is a token's length, and takes one byte.
#[inline]
fn encode_integer(mut value: u64, bytes: &mut Vec<u8>) {
    while value >= CONTINUATION.into() {
        bytes.push(CONTINUATION);
        value -= u64::from(CONTINUATION);
    }
    bytes.push(value as u8);
}

fn to_compression_error(error: std::io::Error) -> Error {
    Error::io("the occurrence index", error)
}
