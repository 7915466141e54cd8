//! A hash table from the key of a concept to its index.

use prefetch_index::prefetch_index;

/// The number of keys between the prefetch of a slot and its use.
const PREFETCH_DISTANCE: usize = 16;
const EMPTY_SLOT: [u32; 2] = [0, u32::MAX];

/// A hash table with linear probing. It is queried only for keys that it contains, so it stores
/// half of each key. With a general hash map, which cannot prefetch, the lookups take a third of
/// the time to build a lattice.
pub struct KeyIndex {
    /// The low half of a key, and its index.
    slots: Vec<[u32; 2]>,
}

impl KeyIndex {
    /// Builds the table of `keys`, which should be uniformly distributed. Returns `None` if two
    /// keys in one probe sequence have the same low half.
    pub fn new(keys: &[u64]) -> Option<Self> {
        let mut table = Self { slots: vec![EMPTY_SLOT; 2 * keys.len() + 1] };
        for (index, &key) in keys.iter().enumerate() {
            if let Some(&later_key) = keys.get(index + PREFETCH_DISTANCE) {
                table.prefetch_slot(later_key);
            }
            let slot = table.find_slot(key);
            if std::mem::replace(&mut table.slots[slot], [key as u32, index as u32]) != EMPTY_SLOT {
                return None;
            }
        }
        Some(table)
    }

    /// Returns the index of `key`, which must be in the table.
    #[inline(always)]
    pub fn get_index(&self, key: u64) -> u32 {
        let [_, index] = self.slots[self.find_slot(key)];
        index
    }

    /// Appends the indices of each `[upper, lower]` pair of keys to `edges`. Consecutive edges with
    /// the same upper concept are sorted by the lower one.
    pub fn resolve_edges(&self, key_pairs: &[[u64; 2]], edges: &mut Vec<[u32; 2]>) {
        for &key in key_pairs.as_flattened() {
            self.prefetch_slot(key);
        }
        for group in key_pairs.chunk_by(|[upper_a, _], [upper_b, _]| upper_a == upper_b) {
            let start = edges.len();
            let [upper_key, _] = group[0];
            let upper = self.get_index(upper_key);
            edges.extend(group.iter().map(|&[_, lower]| [upper, self.get_index(lower)]));
            edges[start..].sort_unstable_by_key(|&[_, lower]| lower);
        }
    }

    /// Returns the first slot to probe, from the high bits of `key`.
    #[inline(always)]
    fn compute_home_slot(&self, key: u64) -> usize {
        ((u128::from(key) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn prefetch_slot(&self, key: u64) {
        prefetch_index(&self.slots, self.compute_home_slot(key));
    }

    /// Returns the slot that contains `key`, or else the empty slot in which to insert it.
    #[inline(always)]
    fn find_slot(&self, key: u64) -> usize {
        let mut slot = self.compute_home_slot(key);
        while self.slots[slot][0] != key as u32 && self.slots[slot] != EMPTY_SLOT {
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::KeyIndex;

    #[test]
    fn get_index_wraps_around_the_table() {
        let table = KeyIndex::new(&[u64::MAX, u64::MAX - 1, 0]).unwrap();
        assert_eq!([0, u64::MAX - 1, u64::MAX].map(|key| table.get_index(key)), [2, 1, 0]);
    }

    #[test]
    fn new_rejects_colliding_keys() {
        assert!(KeyIndex::new(&[7, 1 << 32 | 7]).is_none());
    }
}
