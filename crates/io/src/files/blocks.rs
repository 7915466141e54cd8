//! Parallel parsing of a text, with the results in file order.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Result;
use crate::{BlockBuffer, InputBlock, TextReader};

/// The block size in bytes, small enough that a block is still in the CPU cache when it is parsed.
const BLOCK_BYTES: usize = 1 << 18;
const BLOCKS_PER_THREAD: usize = 16;

impl TextReader {
    /// Runs `parse` on the remaining blocks in parallel, and passes the results to `consume_result`
    /// in file order, up to the first error. `find_last_boundary` is as in
    /// [`next_block`](Self::next_block).
    ///
    /// # Errors
    ///
    /// Returns the first error of reading, `parse` or `consume_result`.
    pub fn parse_blocks<T: Send>(
        &mut self,
        find_last_boundary: impl Fn(&str) -> Option<usize> + Sync,
        parse: impl Fn(InputBlock) -> Result<T> + Sync,
        mut consume_result: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let shared_reader = Mutex::new((self, 0_u64));
        let parse_next_block = |buffer: &mut BlockBuffer| {
            // Only reading holds the lock. The sequence number restores the order afterwards.
            let (block, sequence_number) = {
                let (reader, sequence_number) =
                    &mut *shared_reader.lock().unwrap_or_else(PoisonError::into_inner);
                *sequence_number += 1;
                (reader.next_block(buffer, BLOCK_BYTES, &find_last_boundary), *sequence_number)
            };
            (sequence_number, block.and_then(|block| block.map(&parse).transpose()))
        };
        let mut buffers: Vec<_> =
            (0..rayon::current_num_threads()).map(|_| BlockBuffer::default()).collect();
        loop {
            let mut results: Vec<_> = (buffers.par_iter_mut())
                .flat_map_iter(|buffer| (0..BLOCKS_PER_THREAD).map(|_| parse_next_block(buffer)))
                .collect();
            results.sort_by_key(|&(sequence_number, _)| sequence_number);
            for (_, result) in results {
                let Some(parsed) = result? else { return Ok(()) };
                consume_result(parsed)?;
            }
        }
    }
}
