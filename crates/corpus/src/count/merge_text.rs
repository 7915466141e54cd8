//! Concatenates the occurrence indexes of shards.

use polysem_io::internal::IdSpillBuffer;
use polysem_io::{Labels, Progress, Result};
use polysem_matrix::internal::SourceTextWriter;
use polysem_matrix::{OccurrenceIndex, SourceText};

use super::MergeOptions;
use super::merge::{Shard, map_labels};
use super::sample::{BlockRun, Sampler};

/// The number of blocks that one task samples.
const RUN_LENGTH: usize = 16;

/// Returns the index of the text of all shards, each sampled at the lowest of their sampling rates.
/// Returns `None` if a shard has no index. The result has verbatim text only if every shard has.
pub fn merge_indexes(
    shards: &[Shard],
    words: &Labels,
    options: &MergeOptions,
    progress: &Progress,
) -> Result<Option<OccurrenceIndex>> {
    if options.keep_text == 0 {
        return Ok(None);
    }
    let mut indexes = Vec::new();
    for shard in shards {
        if let Some(reason) = shard.model.missing_index_reason() {
            progress.warn(&format!("the sum has no occurrence index: {reason}"));
        }
        let Some(index) = shard.model.occurrence_index()? else { return Ok(None) };
        indexes.push(index);
    }

    let total_tokens: u64 = shards.iter().map(|shard| shard.provenance.tokens_read).sum();
    let mut rate = options.keep_text as f64 / total_tokens as f64;
    let mut token_counts = Vec::new();
    let mut is_verbatim = true;
    for (shard, index) in shards.iter().zip(&indexes) {
        let token_count = index.tokens()?.count_tokens() as u64;
        rate = rate.min(token_count as f64 / shard.provenance.tokens_read as f64);
        token_counts.push(token_count);
        is_verbatim &= index.source_text()?.is_some();
    }

    let unknown_id = words.len() as u32;
    let unit_end = unknown_id + 1;
    let id_bound = unit_end as usize + 1;
    let mut merged_ids = IdSpillBuffer::new(id_bound, &options.memory);
    let mut text_writer = SourceTextWriter::new(&options.memory)?;
    let mut source_names = Vec::new();
    for ((shard, index), token_count) in shards.iter().zip(indexes).zip(token_counts) {
        let mut new_ids = map_labels(shard.model.words(), words);
        new_ids.extend([unknown_id, unit_end]);
        let limit = (rate * shard.provenance.tokens_read as f64) as u64;
        let mut sampler = Sampler::<u32>::new(token_count, limit, unit_end, &options.memory);
        index.tokens()?.try_for_each_chunk(|ids| {
            let renumbered = ids.iter().map(|&id| *new_ids.get(id as usize).unwrap_or(&unknown_id));
            sampler.extend(&Vec::from_iter(renumbered))
        })?;
        let Some(sample) = sampler.finish()? else { continue };
        merged_ids.extend(&sample.ids)?;
        if let Some(text) = index.source_text()?.filter(|_| is_verbatim) {
            sample.write_text(
                split_into_runs(text),
                source_names.len(),
                &mut text_writer,
                progress,
            )?;
            source_names.extend(text.sources().iter());
        }
    }

    let ids = merged_ids.finish()?;
    let source_text = text_writer.finish(source_names.into_iter().collect())?;
    let source_text = is_verbatim.then_some(source_text);
    Ok((!ids.is_empty()).then(|| OccurrenceIndex::new(ids, words.len() as u32, source_text)))
}

fn split_into_runs(text: &SourceText) -> impl Iterator<Item = BlockRun<'_>> {
    let starts = (0..text.block_count()).step_by(RUN_LENGTH);
    starts.map(|start| BlockRun { text, blocks: start..text.block_count().min(start + RUN_LENGTH) })
}
