//! Row and column labels, and their Unicode normalization.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::part_of_speech::{UNIVERSAL_TAGS, join_tag, strip_tag};
use crate::{Error, Result};

/// Returns `text` in Unicode normal form C, the form of every label from a text or a table.
#[inline]
pub fn normalize(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { normalize_unicode(text) }
}

fn normalize_unicode(text: &str) -> Cow<'_, str> {
    if is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return Cow::Borrowed(text);
    }
    let composed: String = text.nfc().collect();
    if composed == text { Cow::Borrowed(text) } else { Cow::Owned(composed) }
}

/// Returns whether `c` is a soft hyphen, a direction mark, a word joiner or a byte-order mark.
/// These have no glyph, and are not part of a word.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Returns `word` as the default tokenizer normalizes it: in lower case and normal form C, with
/// straight apostrophes. [Invisible](is_invisible) characters are removed, unless the word has no
/// others. Turkish `İ` becomes `i`.
///
/// ```
/// assert_eq!(polysem_io::case_fold("İlk"), "ilk");
/// assert_eq!(polysem_io::case_fold("Ot\u{ad}ter’s"), "otter's");
/// assert_eq!(polysem_io::case_fold("\u{feff}"), "\u{feff}");
/// ```
pub fn case_fold(word: &str) -> String {
    let folded = case_fold_v1(word);
    if folded.is_ascii() || !folded.contains('\u{307}') {
        return folded;
    }
    normalize(&folded.replace("i\u{307}", "i")).into_owned()
}

/// Like [`case_fold`], but `İ` becomes `i` and a combining dot, as in version 1 of the token rules.
pub fn case_fold_v1(word: &str) -> String {
    if word.is_ascii() || word.chars().all(is_invisible) {
        return word.to_ascii_lowercase();
    }
    normalize(&word.replace(is_invisible, "").to_lowercase().replace('’', "'")).into_owned()
}

/// An immutable list of strings, with lookup by index and by value. Cloning it takes O(1) time.
///
/// ```
/// use polysem_io::Labels;
///
/// let words = Labels::from_iter(["otter", "heron"]);
/// assert_eq!(&words[1], "heron");
/// assert_eq!(words.find("Otter"), Some(0));
/// assert_eq!(words.find("ot\u{ad}ter"), Some(0));
/// assert_eq!(
///     words.require("word", "herron").unwrap_err().to_string(),
///     r#"unknown word "herron"; did you mean "heron"?"#,
/// );
/// ```
#[derive(Clone, Debug, Default)]
pub struct Labels {
    pub(crate) packed: Arc<PackedStrings>,
    index: Arc<OnceLock<HashIndex>>,
    /// Whether any label has a part of speech, so that other lists skip those lookups.
    has_tags: Arc<OnceLock<bool>>,
}

/// The concatenated labels, and the offset at which each ends.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct PackedStrings {
    pub text: String,
    pub ends: Vec<u64>,
}

impl PackedStrings {
    #[inline]
    fn get(&self, id: u32) -> &str {
        let start = id.checked_sub(1).map_or(0, |previous_id| self.ends[previous_id as usize]);
        &self.text[start as usize..self.ends[id as usize] as usize]
    }

    fn push(&mut self, label: &str) {
        self.text.push_str(label);
        self.ends.push(self.text.len() as u64);
    }
}

#[derive(Debug, Default)]
struct HashIndex {
    /// Pairs of an id and its 32-bit hash, so that resizing the table rehashes no text.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl HashIndex {
    /// Returns the id of `label`, or its hash as the error if it is absent.
    #[inline]
    fn find(&self, packed: &PackedStrings, label: &str) -> Result<u32, u32> {
        let hash = self.hasher.hash_one(label) as u32;
        for &(id, other_hash) in self.table.iter_hash(widen_hash(hash)) {
            if other_hash == hash && packed.get(id) == label {
                return Ok(id);
            }
        }
        Err(hash)
    }

    fn insert(&mut self, id: u32, hash: u32) {
        self.table.insert_unique(widen_hash(hash), (id, hash), |&(_, hash)| widen_hash(hash));
    }
}

/// Copies `hash` into both halves of a `u64`, since hashbrown uses the high and the low bits.
#[inline]
fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl Labels {
    /// Returns the decimal representations of `numbers` as labels.
    pub fn from_numbers(numbers: impl Iterator<Item = u64>) -> Self {
        let mut packed = PackedStrings::default();
        let mut digits = itoa::Buffer::new();
        for number in numbers {
            packed.push(digits.format(number));
        }
        packed.into()
    }

    /// Returns `labels` without duplicates, in order of first appearance.
    pub fn from_distinct(labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut interner = Interner::default();
        for label in labels {
            interner.intern(label.as_ref());
        }
        interner.finish()
    }

    /// Returns the number of labels.
    pub fn len(&self) -> usize {
        self.packed.ends.len()
    }

    /// Returns whether there are no labels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns an iterator over the labels in index order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|id| &self[id])
    }

    /// Returns the index of the first label that equals `label`. The first call builds a hash index
    /// in O(*n*) time, and later calls take O(1).
    pub fn position(&self, label: &str) -> Option<u32> {
        let hash_index = self.index.get_or_init(|| {
            let mut hash_index = HashIndex::default();
            for (id, label) in (0..).zip(self.iter()) {
                if let Err(hash) = hash_index.find(&self.packed, label) {
                    hash_index.insert(id, hash);
                }
            }
            hash_index
        });
        hash_index.find(&self.packed, label).ok()
    }

    /// Returns the label at `index`, or `None` if that is out of range.
    pub fn get(&self, index: u32) -> Option<&str> {
        ((index as usize) < self.len()).then(|| &self[index])
    }

    /// Returns the labels at `indices`.
    ///
    /// # Panics
    ///
    /// Panics if an index is out of range. [`get`](Self::get) is the checked form.
    pub fn pick(&self, indices: &[u32]) -> Vec<&str> {
        indices.iter().map(|&index| &self[index]).collect()
    }

    /// Returns whether a label equals `label`.
    pub fn contains(&self, label: &str) -> bool {
        !self.is_empty() && self.position(label).is_some()
    }

    /// Returns the index of `query`, which is tried verbatim, then normalized, then case-folded.
    /// `run` also finds `run/VERB`, unless the lemma has several parts of speech.
    pub fn find(&self, query: &str) -> Option<u32> {
        self.position(query)
            .or_else(|| self.find_equivalent(&normalize(query)))
            .or_else(|| self.find_equivalent(&case_fold_v1(query)))
            .or_else(|| self.find_equivalent(&case_fold(query)))
            .or_else(|| Some(self.find_tagged(query)).filter(|ids| ids.len() == 1)?.pop())
    }

    /// Returns in ascending order the labels such as `run/VERB` that match `query` in any case. It
    /// is a lemma, with or without its part of speech.
    pub fn find_tagged(&self, query: &str) -> Vec<u32> {
        if !self.has_tags.get_or_init(|| self.iter().any(|label| strip_tag(label) != label)) {
            return Vec::new();
        }
        let query = case_fold(query);
        let mut ids = Vec::new();
        for tag in UNIVERSAL_TAGS {
            let lemma = match query.rsplit_once('/') {
                Some((lemma, suffix)) if suffix.eq_ignore_ascii_case(tag) => lemma,
                _ => &query,
            };
            ids.extend(self.position(&join_tag(lemma, tag)));
        }
        ids.sort_unstable();
        ids
    }

    /// Looks up `composed` and then its decomposed form, since imported labels are not normalized.
    fn find_equivalent(&self, composed: &str) -> Option<u32> {
        self.position(composed).or_else(|| self.position(&composed.nfd().collect::<String>()))
    }

    /// Returns the index that [`find`](Self::find) gives. `kind` names the kind of label in the
    /// error, such as "word".
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`], with similar labels as suggestions, if no label matches.
    pub fn require(&self, kind: &'static str, query: &str) -> Result<u32> {
        self.find(query).ok_or_else(|| Error::UnknownLabel {
            kind,
            label: query.to_owned(),
            suggestions: self.suggest_labels(query),
        })
    }

    /// Returns the labels nearest to `query` by optimal string alignment distance. Ties go to the
    /// lower index, which in a vocabulary is the more frequent word.
    fn suggest_labels(&self, query: &str) -> Vec<String> {
        const MAX_SUGGESTIONS: usize = 5;
        const MAX_EDIT_DISTANCE: usize = 3;
        const CHARACTERS_PER_EDIT: usize = 4;
        let tagged_ids = self.find_tagged(strip_tag(query));
        if !tagged_ids.is_empty() {
            return tagged_ids.into_iter().map(|id| self[id].to_owned()).collect();
        }
        let query = case_fold(strip_tag(query));
        let length = query.chars().count();
        let max_distance = (length / CHARACTERS_PER_EDIT + 1).min(MAX_EDIT_DISTANCE);
        let mut candidates: Vec<_> = (self.iter())
            .filter(|label| strip_tag(label).chars().count().abs_diff(length) <= max_distance)
            .map(|label| (strsim::osa_distance(&query, &strip_tag(label).to_lowercase()), label))
            .filter(|&(distance, _)| distance <= max_distance)
            .collect();
        // Typing errors are rare in the first letter.
        let initial = query.chars().next();
        candidates.sort_by_key(|&(distance, label)| (distance, label.chars().next() != initial));
        candidates.into_iter().take(MAX_SUGGESTIONS).map(|(_, label)| label.to_owned()).collect()
    }
}

impl Index<u32> for Labels {
    type Output = str;

    #[inline]
    fn index(&self, id: u32) -> &str {
        self.packed.get(id)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        let mut packed = PackedStrings::default();
        for label in labels {
            packed.push(label.as_ref());
        }
        packed.into()
    }
}

impl From<PackedStrings> for Labels {
    fn from(packed: PackedStrings) -> Self {
        Self { packed: Arc::new(packed), index: Arc::default(), has_tags: Arc::default() }
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<String>::deserialize(deserializer)?.into_iter().collect())
    }
}

impl PartialEq for Labels {
    fn eq(&self, other: &Self) -> bool {
        self.packed == other.packed
    }
}

impl Eq for Labels {}

/// Assigns consecutive ids to labels in order of first appearance.
#[derive(Debug, Default)]
pub struct Interner {
    packed: PackedStrings,
    hash_index: HashIndex,
}

impl Interner {
    /// Returns the id of `label`, and inserts it if it is new.
    #[inline]
    pub fn intern(&mut self, label: &str) -> u32 {
        self.hash_index.find(&self.packed, label).unwrap_or_else(|hash| {
            let id = self.packed.ends.len() as u32;
            self.packed.push(label);
            self.hash_index.insert(id, hash);
            id
        })
    }

    /// Returns the label of `id`, which must be in range.
    pub fn get_label(&self, id: u32) -> &str {
        self.packed.get(id)
    }

    /// Returns the labels in id order.
    pub fn finish(self) -> Labels {
        Labels { index: Arc::new(self.hash_index.into()), ..self.packed.into() }
    }
}
