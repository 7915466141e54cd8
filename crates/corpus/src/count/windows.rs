//! Finds the contexts of each word in a block, through an inverted index.

use polysem_matrix::{Contexts, CooccurrenceOptions, Decay, Window};
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::blocks::{IdBlock, TokenId};
use super::vocabulary::Vocabulary;

/// The number of occurrences between the prefetch of a window and its use.
const WINDOW_PREFETCH_DISTANCE: usize = 16;
/// The maximum number of bytes that are prefetched on each side of an occurrence.
const MAX_PREFETCH_BYTES: usize = 32;
/// The number of postings between the prefetch of a list and the write to it.
const POSTING_PREFETCH_DISTANCE: usize = 8;
/// The minimum number of ids that one thread indexes.
const MIN_CHUNK_LENGTH: usize = 1 << 16;

/// The postings of each word in one chunk of a block, in CSR layout. A posting is a position in
/// the block, or a document index if the contexts are documents.
struct InvertedIndex {
    offsets: Vec<u32>,
    postings: Vec<u32>,
}

impl InvertedIndex {
    /// Builds the index by counting sort. `next_posting` is called with each of `ids` in order.
    fn new<I: TokenId>(
        ids: &[I],
        word_count: usize,
        mut next_posting: impl FnMut(I) -> u32,
    ) -> Self {
        // All ids that are not words go to one extra list.
        let get_list_index = |id: I| word_count.min(id.into() as usize);
        let mut offsets = vec![0; word_count + 2];
        for &id in ids {
            offsets[get_list_index(id) + 1] += 1;
        }
        for list_index in 0..word_count + 1 {
            offsets[list_index + 1] += offsets[list_index];
        }
        let mut cursors = offsets.clone();
        let mut postings = vec![0; ids.len()];
        for &id in ids {
            let cursor = &mut cursors[get_list_index(id)];
            postings[*cursor as usize] = next_posting(id);
            // Thousands of lists grow at once, which is too many for the hardware prefetcher.
            prefetch_index(&postings, *cursor as usize + POSTING_PREFETCH_DISTANCE);
            *cursor += 1;
        }
        Self { offsets, postings }
    }

    fn get_postings(&self, word: u32) -> &[u32] {
        let word = word as usize;
        &self.postings[self.offsets[word] as usize..self.offsets[word + 1] as usize]
    }
}

/// A block, indexed by word.
///
/// A word's contexts are counted in *slots*. These are the columns of the model, except that with a
/// decay each column has a slot for every distance, so that all counts are integers.
pub struct WindowIndex<'a, I> {
    ids: &'a [I],
    chunk_indexes: Vec<InvertedIndex>,
    options: &'a CooccurrenceOptions,
    unit_end: I,
    /// The number of slots, which is also the slot of out-of-vocabulary tokens.
    pub slot_count: usize,
}

impl<'a, I: TokenId> WindowIndex<'a, I> {
    /// Indexes `block`. If the contexts are documents, `unit_count` must be the number of documents
    /// before `block`, and is incremented for each that ends in `block`.
    pub fn new(
        block: &'a IdBlock<I>,
        vocabulary: &Vocabulary,
        options: &'a CooccurrenceOptions,
        slot_count: usize,
        unit_count: &mut u32,
        thread_count: usize,
    ) -> Self {
        let word_count = vocabulary.words.len();
        let unit_end = I::from_u32(vocabulary.unit_end_id());
        let posts_documents = options.contexts == Contexts::Documents;

        // Split the block into a chunk for each thread, and find the first posting of each.
        let chunk_length = block.target_range.len().div_ceil(thread_count).max(MIN_CHUNK_LENGTH);
        let starts = (block.target_range.start..).step_by(chunk_length);
        let mut chunks = Vec::new();
        for (chunk, start) in block.ids[block.target_range.clone()].chunks(chunk_length).zip(starts)
        {
            if posts_documents {
                chunks.push((chunk, *unit_count));
                *unit_count += chunk.iter().filter(|&&id| id == unit_end).count() as u32;
            } else {
                chunks.push((chunk, start as u32));
            }
        }

        let chunk_indexes = chunks
            .into_par_iter()
            .map(|(chunk, mut next_posting)| {
                InvertedIndex::new(chunk, word_count, |id| {
                    let posting = next_posting;
                    next_posting += u32::from(!posts_documents || id == unit_end);
                    posting
                })
            })
            .collect();
        Self { ids: &block.ids, chunk_indexes, options, unit_end, slot_count }
    }

    /// Returns the approximate number of contexts of all occurrences of `word`.
    pub fn estimate_context_count(&self, word: u32) -> usize {
        const TYPICAL_UNIT_LENGTH: usize = 100;
        let Window { left, right } = self.options.window;
        let contexts_per_occurrence = match self.options.contexts {
            Contexts::Words => left.min(TYPICAL_UNIT_LENGTH) + right.min(TYPICAL_UNIT_LENGTH),
            Contexts::Documents | Contexts::Dependencies => 1,
        };
        let occurrence_count: usize =
            self.chunk_indexes.iter().map(|index| index.get_postings(word).len()).sum();
        contexts_per_occurrence * occurrence_count
    }

    /// Calls `visit` with the slot of each context of each occurrence of `word`.
    #[inline(always)]
    pub fn for_each_slot(&self, word: u32, mut visit: impl FnMut(u32)) {
        let window = self.options.window;
        let unknown_slot = self.slot_count as u32;
        match (self.options.contexts, self.options.decay) {
            (Contexts::Words, Decay::None) => self.scan_windows(word, window, |id, _| visit(id)),
            (Contexts::Words, _) => self.scan_windows(word, window, |id, gap| {
                visit(unknown_slot.min(id * window.radius() as u32 + gap as u32));
            }),
            (Contexts::Dependencies, _) => {
                // A unit is a word followed by its dependency contexts.
                let first_id = self.unit_end.into() + 1;
                let window = Window { left: 0, right: Window::UNBOUNDED };
                self.scan_windows(word, window, |id, _| {
                    visit(unknown_slot.min(id.wrapping_sub(first_id)));
                });
            }
            (Contexts::Documents, _) => {
                for index in &self.chunk_indexes {
                    for &document in index.get_postings(word) {
                        visit(document);
                    }
                }
            }
        }
    }

    /// Calls `visit` with each id in each window of `word`, and the number of tokens between them.
    #[inline(always)]
    fn scan_windows(&self, word: u32, window: Window, mut visit: impl FnMut(u32, usize)) {
        let ids = self.ids;
        let unit_end = self.unit_end;
        let [left, right] = [window.left, window.right].map(|side| side.min(ids.len()));
        let [prefetch_left, prefetch_right] =
            [left, right].map(|side| side.min(MAX_PREFETCH_BYTES / size_of::<I>()));
        // Returns `false` at a unit end, which stops the scan of that side.
        let mut visit_in_unit = |(gap, &id): (usize, &I)| {
            if id != unit_end {
                visit(id.into(), gap);
            }
            id != unit_end
        };
        for positions in self.chunk_indexes.iter().map(|index| index.get_postings(word)) {
            for (index, &position) in positions.iter().enumerate() {
                if let Some(&upcoming) = positions.get(index + WINDOW_PREFETCH_DISTANCE) {
                    prefetch_index(ids, (upcoming as usize).wrapping_sub(prefetch_left));
                    prefetch_index(ids, upcoming as usize + prefetch_right);
                }
                // Scan outwards from the occurrence, first to the left and then to the right.
                let (before, after) = ids.split_at(position as usize);
                let left_ids = &before[before.len().saturating_sub(left)..];
                left_ids.iter().rev().enumerate().all(&mut visit_in_unit);
                let right_ids = &after[1..after.len().min(right + 1)];
                right_ids.iter().enumerate().all(&mut visit_in_unit);
            }
        }
    }
}
