//! Compact arrays of word, row or column ids.

use std::ops::Range;

use crate::internal::SpillBuffer;
use crate::{Array, MemoryBudget, Result};

const NARROW_BOUND: usize = 1 << 16;

/// An array of ids, stored in 16 bits if they all fit.
#[derive(Clone, Debug)]
pub enum IdArray {
    /// Ids below 2¹⁶.
    Narrow(Array<u16>),
    /// Any ids.
    Wide(Array<u32>),
}

/// Evaluates `$body` with `$slice` bound to the array inside an [`IdArray`], for either element
/// type.
#[doc(hidden)]
#[macro_export]
macro_rules! with_ids {
    ($ids:expr, $slice:ident => $body:expr) => {
        match $ids {
            $crate::internal::IdArray::Narrow($slice) => $body,
            #[allow(clippy::useless_conversion)]
            $crate::internal::IdArray::Wide($slice) => $body,
        }
    };
}

impl IdArray {
    /// Packs `ids`, which are all below `bound`.
    pub fn new(ids: impl Iterator<Item = u32>, bound: usize) -> Self {
        if bound <= NARROW_BOUND {
            Self::Narrow(ids.map(|id| id as u16).collect())
        } else {
            Self::Wide(ids.collect())
        }
    }

    /// Returns the number of ids.
    pub fn len(&self) -> usize {
        with_ids!(self, ids => ids.len())
    }

    /// Returns whether there are no ids.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns a copy of the ids as `u32`.
    pub fn to_vec(&self) -> Vec<u32> {
        with_ids!(self, ids => ids.iter().map(|&id| id.into()).collect())
    }

    /// Returns whether every id is less than `bound`.
    pub fn are_all_below(&self, bound: usize) -> bool {
        let max_id: u32 = with_ids!(self, ids => {
            let max_id = ids.fold_chunks(0, |max_id, chunk| {
                *max_id = chunk.iter().fold(*max_id, |a, &b| b.max(a));
            });
            max_id.into()
        });
        self.is_empty() || (max_id as usize) < bound
    }

    /// Releases the mapped pages of `range`. See [`Array::evict`].
    pub fn evict(&self, range: Range<usize>) {
        with_ids!(self, ids => ids.evict(range));
    }
}

impl From<Array<u16>> for IdArray {
    fn from(ids: Array<u16>) -> Self {
        Self::Narrow(ids)
    }
}

impl From<Array<u32>> for IdArray {
    fn from(ids: Array<u32>) -> Self {
        Self::Wide(ids)
    }
}

/// A [`SpillBuffer`] that builds an [`IdArray`].
#[derive(Debug)]
pub struct IdSpillBuffer {
    is_narrow: bool,
    narrow: SpillBuffer<u16>,
    wide: SpillBuffer<u32>,
}

impl IdSpillBuffer {
    /// Returns an empty buffer for ids that are all below `bound`.
    pub fn new(bound: usize, budget: &MemoryBudget) -> Self {
        Self {
            is_narrow: bound <= NARROW_BOUND,
            narrow: budget.create_spill_buffer(),
            wide: budget.create_spill_buffer(),
        }
    }

    /// Appends `ids`, converted to the buffer's element type.
    ///
    /// # Errors
    ///
    /// Fails if a temporary file cannot be written.
    pub fn extend(&mut self, ids: &IdArray) -> Result<()> {
        match (ids, self.is_narrow) {
            (IdArray::Narrow(ids), true) => self.narrow.extend(ids),
            (IdArray::Wide(ids), false) => self.wide.extend(ids),
            (IdArray::Wide(ids), true) => ids.try_for_each_chunk(|ids| {
                self.narrow.extend(&ids.iter().map(|&id| id as u16).collect::<Vec<_>>())
            }),
            (IdArray::Narrow(_), false) => self.wide.extend(&ids.to_vec()),
        }
    }

    /// Returns the appended ids.
    ///
    /// # Errors
    ///
    /// Fails if a temporary file cannot be written.
    pub fn finish(self) -> Result<IdArray> {
        if self.is_narrow {
            self.narrow.finish().map(IdArray::Narrow)
        } else {
            self.wide.finish().map(IdArray::Wide)
        }
    }
}
