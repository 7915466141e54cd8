//! Samples the text for an occurrence index.

use std::ops::Range;

use polysem_io::internal::{IdArray, SpillBuffer};
use polysem_io::{Array, Labels, MemoryBudget, Progress, Result};
use polysem_matrix::SourceText;
use polysem_matrix::internal::{SourceTextWriter, TextBlock};
use rayon::prelude::*;

use super::blocks::TokenId;

/// The maximum number of tokens that are sampled together. Longer units are split into parts, so
/// that a corpus on one line can be sampled.
const MAX_PART_LENGTH: usize = 1000;
/// The number of runs of blocks that each thread samples before the results are written.
const RUNS_PER_THREAD: usize = 8;

/// Samples at most `limit` of a text's `token_count` tokens, as evenly spaced units.
pub struct Sampler<I> {
    sampled_ids: SpillBuffer<I>,
    sampled_parts: SpillBuffer<u64>,
    /// The tokens of the current part, which is not yet sampled or dropped.
    part: Vec<I>,
    unit_end: I,
    token_count: u64,
    limit: u64,
    consumed_token_count: u64,
    sampled_count: u64,
    /// The position of the next id in the whole text.
    position: u64,
}

/// The ids that a [`Sampler`] selected, and their positions.
pub struct Sample {
    pub ids: IdArray,
    /// The fields of each [`SampledPart`] in order, or `None` if all ids were sampled.
    parts: Option<Array<u64>>,
}

/// The start and end positions of a part in the whole text, and 1 if the sample adds a unit end
/// after it because its unit continues.
type SampledPart = [u64; 3];

/// Consecutive blocks of a text.
pub struct BlockRun<'a> {
    pub text: &'a SourceText,
    pub blocks: Range<usize>,
}

impl<I: TokenId> Sampler<I>
where
    IdArray: From<Array<I>>,
{
    pub fn new(token_count: u64, limit: u64, unit_end: u32, budget: &MemoryBudget) -> Self {
        Self {
            sampled_ids: budget.create_spill_buffer(),
            sampled_parts: budget.create_spill_buffer(),
            part: Vec::new(),
            unit_end: I::from_u32(unit_end),
            token_count,
            limit,
            consumed_token_count: 0,
            sampled_count: 0,
            position: 0,
        }
    }

    /// Consumes the next ids of the text.
    pub fn extend(&mut self, mut ids: &[I]) -> Result<()> {
        if self.token_count <= self.limit {
            return self.sampled_ids.extend(ids);
        }
        while !ids.is_empty() && self.sampled_count < self.limit {
            let window = &ids[..ids.len().min(MAX_PART_LENGTH - self.part.len())];
            let unit_end_index = window.iter().position(|&id| id == self.unit_end);
            self.part.extend_from_slice(&window[..unit_end_index.unwrap_or(window.len())]);
            let consumed_count = unit_end_index.map_or(window.len(), |index| index + 1);
            ids = &ids[consumed_count..];
            self.position += consumed_count as u64;
            if unit_end_index.is_some() || self.part.len() == MAX_PART_LENGTH {
                self.end_part(unit_end_index.is_some())?;
            }
        }
        Ok(())
    }

    fn end_part(&mut self, ends_unit: bool) -> Result<()> {
        // The decision depends only on earlier parts, so it is not biased by the length of this
        // one.
        let is_below_quota = u128::from(self.sampled_count) * u128::from(self.token_count)
            <= u128::from(self.consumed_token_count) * u128::from(self.limit);
        let length = self.part.len() as u64;
        if is_below_quota && length > 0 && self.sampled_count + length <= self.limit {
            self.part.push(self.unit_end);
            self.sampled_ids.extend(&self.part)?;
            let start = self.position - length - u64::from(ends_unit);
            self.sampled_parts.extend(&[start, self.position, u64::from(!ends_unit)])?;
            self.sampled_count += length;
        }
        self.consumed_token_count += length;
        self.part.clear();
        Ok(())
    }

    /// Returns `None` if no id was sampled.
    pub fn finish(self) -> Result<Option<Sample>> {
        if self.sampled_ids.is_empty() {
            return Ok(None);
        }
        let parts =
            (self.token_count > self.limit).then(|| self.sampled_parts.finish()).transpose()?;
        Ok(Some(Sample { ids: self.sampled_ids.finish()?.into(), parts }))
    }
}

impl Sample {
    /// Appends the verbatim text of the sample to `writer`. `runs` are the whole text in order,
    /// and `source_offset` is added to their source indices.
    pub fn write_text<'a>(
        &self,
        mut runs: impl Iterator<Item = BlockRun<'a>>,
        source_offset: usize,
        writer: &mut SourceTextWriter,
        progress: &Progress,
    ) -> Result<()> {
        let Some(parts) = &self.parts else {
            return runs
                .try_for_each(|run| writer.copy_blocks(run.text, run.blocks, source_offset));
        };
        let mut position = 0;
        loop {
            progress.advance(0)?;
            let mut batch = Vec::new();
            for run in runs.by_ref().take(RUNS_PER_THREAD * rayon::current_num_threads()) {
                let positions = run.text.get_positions(run.blocks.clone());
                batch.push((run, position));
                position += positions.end - positions.start;
            }
            if batch.is_empty() {
                return Ok(());
            }
            let sampled_texts: Vec<SourceText> = (batch.par_iter())
                .map(|(run, position)| sample_run(run, *position, parts.as_chunks().0))
                .collect::<Result<_>>()?;
            for text in &sampled_texts {
                writer.copy_blocks(text, 0..text.block_count(), source_offset)?;
            }
            for (run, _) in batch {
                run.text.evict(run.blocks);
            }
            parts.evict(0..parts.len());
        }
    }
}

/// Returns the text of `parts` within a run that starts at `position` of the whole text.
fn sample_run(run: &BlockRun, mut position: u64, parts: &[SampledPart]) -> Result<SourceText> {
    let mut writer = SourceTextWriter::new(&MemoryBudget::default())?;
    let mut sampled_text = TextBlock::default();
    for block_index in run.blocks.clone() {
        let positions = run.text.get_positions(block_index..block_index + 1);
        let block_start = position;
        position += positions.end - positions.start;

        let later_parts = &parts[parts.partition_point(|&[_, end, _]| end <= block_start)..];
        let overlapping_parts =
            &later_parts[..later_parts.partition_point(|&[start, ..]| start < position)];
        if !overlapping_parts.is_empty() {
            let block = run.text.read_block(block_index)?;
            for &[start, end, adds_unit_end] in overlapping_parts {
                let first_id = start.saturating_sub(block_start) as usize;
                sampled_text
                    .push_range(&block, first_id..(end.min(position) - block_start) as usize);
                if end <= position {
                    sampled_text.terminate_line();
                    if adds_unit_end == 1 {
                        sampled_text.push_ids(&[sampled_text.text().len() as u32]);
                    }
                }
            }
        }

        // A block has one source.
        let source_index = run.text.get_source_index(block_index);
        let is_last = block_index + 1 == run.blocks.end;
        if is_last || run.text.get_source_index(block_index + 1) != source_index {
            writer.push(source_index, &sampled_text)?;
            sampled_text.clear();
        }
    }
    writer.finish(Labels::default())
}
