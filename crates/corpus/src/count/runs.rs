//! Counts each block into a *run*, a matrix of partial counts, and merges the runs.

use polysem_io::internal::IdArray;
use polysem_io::{Array, Error, Progress, Result};
use polysem_matrix::internal::RowwiseBuilder;
use polysem_matrix::{Contexts, CooccurrenceOptions, CsrMatrix};

use super::CountOptions;
use super::accumulator::RowAccumulator;
use super::blocks::{IdBlock, IdBlocks, TokenId};
use super::corpus::TokenizedCorpus;
use super::options::MAX_WINDOW_RADIUS;
use super::sample::{Sample, Sampler};
use super::vocabulary::Vocabulary;
use super::windows::WindowIndex;

/// The number of runs at one level of the merge tree that are merged into the next run.
const FAN_IN: usize = 7;
/// The maximum number of tokens in a unit if the window is wider than [`MAX_WINDOW_RADIUS`].
const MAX_UNIT_LENGTH: usize = 100_000;

pub struct BlockCounter<'a> {
    pub vocabulary: &'a Vocabulary,
    pub cooccurrence: &'a CooccurrenceOptions,
    pub slot_count: usize,
    pub options: &'a CountOptions,
    pub progress: &'a Progress,
}

impl BlockCounter<'_> {
    /// Returns the word × slot counts, and the sample of the text for the occurrence index.
    pub fn count_corpus<I: TokenId>(
        &self,
        corpus: TokenizedCorpus,
    ) -> Result<(CsrMatrix, Option<Sample>)>
    where
        IdArray: From<Array<I>>,
    {
        let Self { vocabulary, cooccurrence, slot_count, options, progress } = *self;
        let budget = &options.memory;
        let radius = cooccurrence.window.radius();
        let padding = match cooccurrence.contexts {
            Contexts::Words if radius <= MAX_WINDOW_RADIUS => radius,
            Contexts::Words | Contexts::Dependencies => MAX_UNIT_LENGTH,
            Contexts::Documents => 0,
        };
        let mut sampler = options.keeps_text().then(|| {
            Sampler::new(
                vocabulary.tokens_read,
                options.keep_text,
                vocabulary.unit_end_id(),
                budget,
            )
        });
        let blocks = IdBlocks::<I>::new(corpus, vocabulary, padding, budget);
        let block_count = blocks.estimate_block_count();
        let shape = [vocabulary.words.len(), slot_count];
        let mut runs = Vec::new();
        let mut unit_count = 0;

        for (block_number, block) in (1..).zip(blocks) {
            if padding == MAX_UNIT_LENGTH {
                self.check_unit_lengths(&block)?;
            }
            if let Some(sampler) = &mut sampler {
                sampler.extend(&block.ids[block.target_range.clone()])?;
            }
            let windows = WindowIndex::new(
                &block,
                vocabulary,
                cooccurrence,
                slot_count,
                &mut unit_count,
                budget.max_thread_count(),
            );
            let merged_count =
                if block.is_last { runs.len() } else { FAN_IN * count_carries(block_number) };
            let inputs = &runs.split_off(runs.len() - merged_count);
            let stage = &match block_count {
                1 => "Counting".to_owned(),
                _ => format!("Counting {block_number}/{block_count}"),
            };
            runs.push(RowwiseBuilder { stage, shape, inputs, budget, progress }.build(
                |word| windows.estimate_context_count(word),
                || RowAccumulator::new(slot_count),
                |accumulator, word, row| accumulator.fill_row(&windows, inputs, word, row),
            )?);
        }
        let counts = runs.pop().ok_or_else(|| Error::empty("there is no text to count"))?;
        let sample = match sampler {
            Some(sampler) => sampler.finish()?,
            None => None,
        };
        Ok((counts, sample))
    }

    fn check_unit_lengths<I: TokenId>(&self, block: &IdBlock<I>) -> Result<()> {
        let unit_end = I::from_u32(self.vocabulary.unit_end_id());
        if block.ids.split(|&id| id == unit_end).all(|unit| unit.len() <= MAX_UNIT_LENGTH) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "more than {MAX_UNIT_LENGTH} consecutive tokens have no boundary, which is too many \
             to count all pairs; set `window` to at most {MAX_WINDOW_RADIUS}, or `stop_at` to \
             sentence"
        )))
    }
}

/// Returns the number of carries when a counter in base `FAN_IN + 1` reaches `block_number`. Each
/// digit of that counter is the number of runs at one level.
fn count_carries(block_number: usize) -> usize {
    (block_number.trailing_zeros() / (FAN_IN + 1).ilog2()) as usize
}
