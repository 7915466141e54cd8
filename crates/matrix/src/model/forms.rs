//! The table from the forms of a corpus to the words that they were counted as.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::{Array, Labels, Result};

/// The universal tags of function words.
const CLOSED_CLASS_TAGS: [&str; 7] = ["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"];

/// The frequency of each form with each of its words and tags, and of each pair of adjacent tags.
/// Clones share all data.
#[derive(Clone, Debug)]
pub struct FormTable {
    /// The result of [`FormEntry::format_key`] for each entry, in ascending order.
    keys: Labels,
    frequencies: Array<u64>,
    closed_class_words: Arc<OnceLock<Labels>>,
}

/// A row of a [`FormTable`]. If `form` is empty, it counts how often the tag in `word` directly
/// precedes `tag`.
#[derive(Clone, Copy, Debug)]
pub struct FormEntry<'a> {
    /// The normalized token.
    pub form: &'a str,
    /// The label that it was counted as, which may be outside the vocabulary.
    pub word: &'a str,
    /// A universal tag, or else the tag of the corpus, which may be empty.
    pub tag: &'a str,
    /// The number of such tokens. It is 0 for a lemma that occurs only in other forms.
    pub frequency: u64,
}

impl<'a> FormEntry<'a> {
    /// Returns the fields of an entry as one string.
    pub fn format_key(form: &str, word: &str, tag: &str) -> String {
        [form, word, tag].join("\t")
    }

    /// The inverse of [`format_key`](Self::format_key).
    pub fn from_key(key: &'a str, frequency: u64) -> Self {
        let (form, rest) = key.split_once('\t').unwrap_or((key, ""));
        let (word, tag) = rest.split_once('\t').unwrap_or((rest, ""));
        Self { form, word, tag, frequency }
    }
}

impl FormTable {
    /// Builds a table from `(key, frequency)` pairs. The frequencies of equal keys are summed.
    pub fn from_keys<'a>(pairs: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        let mut sums = BTreeMap::<&str, u64>::new();
        for (key, frequency) in pairs {
            let sum = sums.entry(key).or_default();
            *sum = sum.saturating_add(frequency);
        }
        Self {
            keys: sums.keys().collect(),
            frequencies: Vec::from_iter(sums.into_values()).into(),
            closed_class_words: Arc::default(),
        }
    }

    /// Returns the `(key, frequency)` pairs in ascending order.
    pub fn iter_keys(&self) -> impl Iterator<Item = (&str, u64)> {
        self.keys.iter().zip(self.frequencies.iter().copied())
    }

    /// Returns the entries. Those of one form are adjacent.
    pub fn iter(&self) -> impl Iterator<Item = FormEntry<'_>> {
        self.iter_keys().map(|(key, frequency)| FormEntry::from_key(key, frequency))
    }

    /// Returns the entries of `form`, in O(log *n*) time.
    pub(super) fn find_entries(&self, form: &str) -> impl Iterator<Item = FormEntry<'_>> + use<'_> {
        let prefix = format!("{form}\t");
        let mut range = 0..self.keys.len() as u32;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            if self.keys[middle] < *prefix {
                range.start = middle + 1;
            } else {
                range.end = middle;
            }
        }
        (range.start..self.keys.len() as u32)
            .take_while(move |&index| self.keys[index].starts_with(&prefix))
            .map(|index| FormEntry::from_key(&self.keys[index], self.frequencies[index as usize]))
    }

    /// Returns whether most tokens of `word` have the tag of a function word.
    pub fn is_closed_class(&self, word: &str) -> bool {
        self.closed_class_words.get_or_init(|| self.collect_closed_class_words()).contains(word)
    }

    fn collect_closed_class_words(&self) -> Labels {
        let mut margins = HashMap::<&str, f64>::new();
        for entry in self.iter().filter(|entry| !entry.form.is_empty()) {
            let sign = if CLOSED_CLASS_TAGS.contains(&entry.tag) { 1.0 } else { -1.0 };
            *margins.entry(entry.word).or_default() += sign * entry.frequency as f64;
        }
        margins.into_iter().filter(|&(_, margin)| margin > 0.0).map(|(word, _)| word).collect()
    }
}

impl Stored for FormTable {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        file.insert(&format!("{name}.keys"), &self.keys);
        file.insert(&format!("{name}.frequencies"), &self.frequencies);
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        let keys: Labels = file.read(&format!("{name}.keys"))?;
        let frequencies: Array<u64> = file.read(&format!("{name}.frequencies"))?;
        file.ensure_valid(keys.len() == frequencies.len() && keys.iter().is_sorted(), name)?;
        Ok(Self { keys, frequencies, closed_class_words: Arc::default() })
    }
}
