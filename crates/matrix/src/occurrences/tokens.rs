//! The text of an occurrence index as word ids.

use prefetch_index::prefetch_index;

use polysem_io::Result;
use polysem_io::internal::IdArray;
use polysem_io::with_ids;

/// A sample of the corpus, as word ids.
///
/// With a vocabulary of *v* words, id *v* is any unknown word and *v* + 1 is the end of a line.
#[derive(Clone, Debug)]
pub struct TokenStream {
    pub(super) ids: IdArray,
    pub(super) vocabulary_size: u32,
}

impl TokenStream {
    /// Calls `visit` with consecutive chunks of the ids.
    ///
    /// # Errors
    ///
    /// Returns the first error of `visit`.
    pub fn try_for_each_chunk(&self, mut visit: impl FnMut(&[u32]) -> Result<()>) -> Result<()> {
        with_ids!(&self.ids, ids => {
            ids.try_for_each_chunk(|chunk| {
                visit(&chunk.iter().map(|&id| id.into()).collect::<Vec<_>>())
            })
        })
    }

    /// Returns the number of tokens, excluding line ends, by a linear scan.
    pub fn count_tokens(&self) -> usize {
        let line_end = self.vocabulary_size + 1;
        with_ids!(&self.ids, ids => ids.fold_chunks(0, |token_count, ids| {
            *token_count += ids.iter().filter(|&&id| u32::from(id) != line_end).count();
        }))
    }

    /// Returns the position of every occurrence of `word`, by a linear scan.
    pub fn find_positions(&self, word: u32) -> Vec<u64> {
        let mut positions = Vec::new();
        with_ids!(&self.ids, ids => {
            for (position, &id) in (0..).zip(ids.iter()) {
                if u32::from(id) == word {
                    positions.push(position);
                }
            }
        });
        positions
    }

    /// Returns the size of the ids in bytes.
    pub fn byte_count(&self) -> usize {
        with_ids!(&self.ids, ids => size_of_val(&ids[..]))
    }

    /// Returns the `N` ids before and the `N` ids after each of `positions`, nearest first. Beyond
    /// the token's line, they are padded with *v* + 1.
    pub fn gather_windows<const N: usize>(&self, positions: &[u32]) -> Vec<[[u32; N]; 2]> {
        const PREFETCH_DISTANCE: usize = 8;
        let line_end = self.vocabulary_size + 1;
        let mut windows = vec![[[line_end; N]; 2]; positions.len()];
        with_ids!(&self.ids, ids => {
            let ids = &ids[..];
            for (index, [left, right]) in windows.iter_mut().enumerate() {
                if let Some(&prefetch_position) = positions.get(index + PREFETCH_DISTANCE) {
                    prefetch_index(ids, (prefetch_position as usize).wrapping_sub(N));
                    prefetch_index(ids, prefetch_position as usize + N);
                }
                let (before, after) = ids.split_at(ids.len().min(positions[index] as usize));
                fill_until_line_end(left, before.iter().rev().map(|&id| id.into()), line_end);
                fill_until_line_end(right, after.iter().skip(1).map(|&id| id.into()), line_end);
            }
        });
        windows
    }
}

#[inline]
fn fill_until_line_end(side: &mut [u32], ids: impl Iterator<Item = u32>, line_end: u32) {
    side.iter_mut().zip(ids.take_while(|&id| id < line_end)).for_each(|(slot, id)| *slot = id);
}
