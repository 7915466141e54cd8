//! A hash table from short pieces of text to their codes, whose slots can be prefetched.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use prefetch_index::prefetch_index;

const KEY_LENGTH: usize = size_of::<u128>();
const INITIAL_SLOT_COUNT: usize = 256;

/// The bytes of a short piece, padded with zeros. Text contains no zero byte.
#[derive(Clone, Copy, Default)]
pub struct PieceKey {
    bytes: [u32; 4],
    hash: u32,
}

impl PieceKey {
    /// Returns whether the piece is short enough to be stored.
    pub fn is_cacheable(&self) -> bool {
        self.bytes[0] != 0
    }
}

/// A slot is empty if its bytes are zero.
#[derive(Clone, Copy, Default)]
struct Slot {
    bytes: [u32; 4],
    code: u32,
}

/// A hash table from [`PieceKey`] to code, with linear probing and a load factor of at most 1/2.
pub struct PieceCache {
    slots: Vec<Slot>,
    entry_count: usize,
    hasher: RandomState,
}

impl PieceCache {
    pub fn new() -> Self {
        let slots = vec![Slot::default(); INITIAL_SLOT_COUNT];
        Self { slots, entry_count: 0, hasher: RandomState::default() }
    }

    /// Returns the memory in use while the table doubles.
    pub fn peak_bytes(&self) -> usize {
        3 * size_of_val(&self.slots[..])
    }

    /// Returns the key of a `piece` of `text`, and prefetches its slot. A piece longer than
    /// [`KEY_LENGTH`] gets the zero key, which is never stored.
    #[inline]
    pub fn prepare_key(&self, text: &[u8], piece: Range<usize>) -> PieceKey {
        let suffix = &text[piece.start..];
        let bytes = suffix.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; KEY_LENGTH];
            padded[..suffix.len()].copy_from_slice(suffix);
            padded
        });
        let Some(padding) = KEY_LENGTH.checked_sub(piece.len()) else { return PieceKey::default() };
        // Mask out the bytes after the piece.
        let key = self.create_key(u128::from_le_bytes(bytes) & u128::MAX >> (8 * padding));
        prefetch_index(&self.slots, self.get_first_probe(&key));
        key
    }

    #[inline]
    pub fn get(&self, key: &PieceKey) -> Option<u32> {
        let slot = &self.slots[self.find_slot(key)];
        (slot.bytes[0] != 0).then_some(slot.code)
    }

    /// Inserts `key`, which must be absent.
    pub fn insert(&mut self, key: &PieceKey, code: u32) {
        if !key.is_cacheable() {
            return;
        }
        let index = self.find_slot(key);
        self.slots[index] = Slot { bytes: key.bytes, code };
        self.entry_count += 1;
        if 2 * self.entry_count > self.slots.len() {
            self.grow();
        }
    }

    fn grow(&mut self) {
        let new_slots = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, new_slots) {
            let index = self.find_slot(&self.create_key(bytemuck::cast(slot.bytes)));
            self.slots[index] = slot;
        }
    }

    #[inline]
    fn create_key(&self, bytes: u128) -> PieceKey {
        PieceKey { bytes: bytemuck::cast(bytes), hash: self.hasher.hash_one(bytes) as u32 }
    }

    #[inline]
    fn get_first_probe(&self, key: &PieceKey) -> usize {
        key.hash as usize & (self.slots.len() - 1)
    }

    /// Returns the index of the slot that holds `key`, or else of the empty slot for it.
    #[inline]
    fn find_slot(&self, key: &PieceKey) -> usize {
        let mut index = self.get_first_probe(key);
        while self.slots[index].bytes != key.bytes && self.slots[index].bytes[0] != 0 {
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }
}
