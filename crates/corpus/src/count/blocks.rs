//! Decodes a corpus into vocabulary ids, in blocks that fit the memory budget.

use std::ops::Range;

use foldhash::HashMap;
use polysem_io::MemoryBudget;
use rayon::prelude::*;

use super::corpus::{Chunk, TokenizedCorpus};
use super::vocabulary::Vocabulary;

/// Positions in a block are stored in 32 bits.
const MAX_BLOCK_LENGTH: usize = 1 << 31;

/// An integer type that stores vocabulary ids.
pub trait TokenId: bytemuck::Pod + Default + Eq + Send + Sync + Into<u32> + TryFrom<u32> {
    /// Converts `id`, which must fit in this type.
    fn from_u32(id: u32) -> Self {
        Self::try_from(id).unwrap_or_default()
    }
}
impl TokenId for u16 {}
impl TokenId for u32 {}

/// Consecutive ids of the corpus, padded on both sides with the ids that their windows cover.
pub struct IdBlock<I> {
    pub ids: Vec<I>,
    /// The range of `ids` without the padding. Only these tokens are counted as target words.
    pub target_range: Range<usize>,
    pub is_last: bool,
}

/// An iterator over the [`IdBlock`]s of a corpus.
pub struct IdBlocks<'a, I> {
    corpus: TokenizedCorpus,
    vocabulary: &'a Vocabulary,
    /// The code-to-id table of each segment that the previous block used.
    id_tables: HashMap<usize, Vec<I>>,
    next_chunk_index: usize,
    block_length: usize,
    padding: usize,
    budget: &'a MemoryBudget,
}

impl<'a, I: TokenId> IdBlocks<'a, I> {
    /// Returns the blocks of `corpus`, with at least `padding` context ids on each side where the
    /// corpus has them. `I` must hold the largest id of `vocabulary`.
    pub fn new(
        corpus: TokenizedCorpus,
        vocabulary: &'a Vocabulary,
        padding: usize,
        budget: &'a MemoryBudget,
    ) -> Self {
        // A token needs its id, and its position in the inverted index.
        let token_bytes = size_of::<I>() + size_of::<u32>();
        Self {
            corpus,
            vocabulary,
            id_tables: HashMap::default(),
            next_chunk_index: 0,
            block_length: (budget.working_bytes() / token_bytes).clamp(1, MAX_BLOCK_LENGTH),
            padding,
            budget,
        }
    }

    pub fn estimate_block_count(&self) -> usize {
        self.corpus.count_codes().div_ceil(self.block_length)
    }

    fn decode_chunks(&mut self, chunk_range: Range<usize>) -> Vec<I> {
        let TokenizedCorpus { segments, chunks, .. } = &self.corpus;
        let chunks = &chunks[chunk_range];
        let vocabulary = self.vocabulary;
        let thread_count = self.budget.max_thread_count();

        // Drop the tables that these chunks do not use, and build the missing ones.
        let mut segment_indices: Vec<_> = chunks.iter().map(|chunk| chunk.segment_index).collect();
        segment_indices.sort_unstable();
        segment_indices.dedup();
        self.id_tables.retain(|index, _| segment_indices.binary_search(index).is_ok());
        segment_indices.retain(|index| !self.id_tables.contains_key(index));
        let unit_end = I::from_u32(vocabulary.unit_end_id());
        let new_tables: Vec<_> = segment_indices
            .par_iter()
            .with_min_len(segment_indices.len().div_ceil(thread_count).max(1))
            .map(|&index| {
                segments[index]
                    .build_id_table(unit_end, |entry| I::from_u32(vocabulary.lookup_id(entry)))
            })
            .collect();
        self.id_tables.extend(segment_indices.into_iter().zip(new_tables));

        // Decode each chunk into its slice of the output.
        let mut ids = vec![I::default(); sum_lengths(chunks)];
        let mut remaining = &mut ids[..];
        let outputs: Vec<_> =
            chunks.iter().filter_map(|chunk| remaining.split_off_mut(..chunk.span.len())).collect();
        let min_task_length = chunks.len().div_ceil(thread_count).max(1) / 2 + 1;
        chunks.par_iter().zip(outputs).with_min_len(min_task_length).for_each(|(chunk, output)| {
            let id_table = &self.id_tables[&chunk.segment_index];
            segments[chunk.segment_index].decode_span(&chunk.span, id_table, output);
        });
        ids
    }
}

impl<I: TokenId> Iterator for IdBlocks<'_, I> {
    type Item = IdBlock<I>;

    fn next(&mut self) -> Option<IdBlock<I>> {
        let chunks = &self.corpus.chunks;
        let start = self.next_chunk_index;
        if start >= chunks.len() {
            return None;
        }
        let end = start + count_covering_chunks(chunks[start..].iter(), self.block_length);
        let padded_start =
            start - count_covering_chunks(chunks[..start].iter().rev(), self.padding);
        let padded_end = end + count_covering_chunks(chunks[end..].iter(), self.padding);
        let target_range =
            sum_lengths(&chunks[padded_start..start])..sum_lengths(&chunks[padded_start..end]);
        let is_last = end == chunks.len();
        let ids = self.decode_chunks(padded_start..padded_end);
        self.next_chunk_index = end;
        if is_last {
            // Free the corpus before the last block is counted.
            self.corpus = TokenizedCorpus::default();
            self.id_tables = HashMap::default();
        }
        Some(IdBlock { ids, target_range, is_last })
    }
}

fn sum_lengths(chunks: &[Chunk]) -> usize {
    chunks.iter().map(|chunk| chunk.span.len()).sum()
}

/// Returns the length of the shortest prefix of `chunks` with at least `id_count` ids, or that of
/// `chunks` if there is none.
fn count_covering_chunks<'a>(chunks: impl Iterator<Item = &'a Chunk>, id_count: usize) -> usize {
    let mut chunk_count = 0;
    let mut covered_count = 0;
    for chunk in chunks {
        if covered_count >= id_count {
            break;
        }
        covered_count += chunk.span.len();
        chunk_count += 1;
    }
    chunk_count
}
