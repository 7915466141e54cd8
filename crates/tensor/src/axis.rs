//! One mode of a tensor: its name and its words.

use polysem_io::Labels;
use polysem_matrix::Mode;

/// An identifier of a mode: a [`Mode`], or an index from 0.
pub trait ModeIndex: Copy {
    /// Returns the index, from 0.
    fn index(self) -> usize;
}

impl ModeIndex for Mode {
    fn index(self) -> usize {
        self as usize
    }
}

impl ModeIndex for usize {
    fn index(self) -> usize {
        self
    }
}

/// The name and the words of one mode.
///
/// The words of an unlabelled mode are the indices in use, in ascending order. Its memory therefore
/// does not depend on its size, which may be anything below 2⁶⁴.
#[derive(Clone, Debug)]
pub struct TensorAxis {
    pub(super) name: String,
    pub(super) words: Labels,
    /// The size of an unlabelled mode, whose words are indices from 1.
    pub(super) index_count: Option<u64>,
}

impl TensorAxis {
    /// Returns the mode's name, such as `verb`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the words that occur in an entry.
    pub fn words(&self) -> &Labels {
        &self.words
    }

    /// Returns whether the words are labels, and not indices.
    pub fn is_labelled(&self) -> bool {
        self.index_count.is_none()
    }

    /// Returns the number of words, or for an unlabelled mode, of indices including the unused
    /// ones.
    pub fn size(&self) -> u64 {
        self.index_count.unwrap_or(self.words.len() as u64)
    }

    /// Returns the position of `word` along the mode, from 0, or `None` if it is out of range.
    pub fn get_position(&self, word: u32) -> Option<u64> {
        ((word as usize) < self.words.len()).then(|| self.compute_position(word))
    }

    /// Returns the position of a `word` that is in range.
    pub(crate) fn compute_position(&self, word: u32) -> u64 {
        let index = self.index_count.and_then(|_| self.words[word].parse::<u64>().ok());
        index.map_or(word.into(), |index| index.saturating_sub(1))
    }

    /// Retains the words that `ids` use, sorted by position, and renumbers `ids` to match.
    pub(super) fn remove_unused_words(&mut self, ids: &mut [u32]) {
        let mut is_used = vec![false; self.words.len()];
        for &id in ids.iter() {
            is_used[id as usize] = true;
        }
        let mut used_ids: Vec<u32> =
            (0..).zip(is_used).filter_map(|(id, is_used)| is_used.then_some(id)).collect();
        used_ids.sort_by_cached_key(|&id| self.compute_position(id));
        if used_ids.len() == self.words.len() && used_ids.is_sorted() {
            return;
        }
        let mut new_ids = vec![0; self.words.len()];
        for (new_id, &old_id) in (0..).zip(&used_ids) {
            new_ids[old_id as usize] = new_id;
        }
        for id in ids {
            *id = new_ids[*id as usize];
        }
        self.words = used_ids.iter().map(|&id| &self.words[id]).collect();
    }
}
