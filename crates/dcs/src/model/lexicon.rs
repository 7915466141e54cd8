//! The vocabulary and the fields of a model.

use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::{Array, Error, Labels, Result, case_fold};

use crate::{Field, Node, Tree, WordClass};

/// The approximate number of occurrences of a word per tagging error.
const TAGGING_ERROR_RATIO: u64 = 50;
/// The frequency ratio of a stem to a rare inflected form above which the stem replaces it.
const MIN_STEM_FREQUENCY_RATIO: u64 = 5;

/// English inflectional suffixes, each with its replacement in the lemma.
const SUFFIX_RULES: [(&str, &str); 9] = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("men", "man"),
    ("ed", "e"),
    ("ed", ""),
    ("ied", "y"),
    ("ing", "e"),
    ("ing", ""),
];

/// The frequencies of a word in the training corpus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WordUsage {
    /// The number of occurrences.
    pub total: u64,
    /// The number of occurrences as a subject.
    pub as_subject: u64,
    /// The number of occurrences as an object.
    pub as_object: u64,
}

/// The words and the fields of a model. An entry is a word with its class: `ban/n`, `ban/v`.
#[derive(Clone, Debug)]
pub struct Lexicon {
    /// Sorted by descending frequency.
    pub entries: Labels,
    /// The three counts of a [`WordUsage`] for each entry.
    usage: Array<u64>,
    pub fields: Labels,
}

impl WordClass {
    /// Maps names to nouns and numerals to modifiers, since both are rare and often mistagged.
    pub(super) fn to_lexicon_class(self) -> Self {
        match self {
            Self::Name => Self::Noun,
            Self::Number => Self::Modifier,
            other => other,
        }
    }
}

impl Lexicon {
    /// The fields that every model has. `OTHER` represents all fields too rare to have a matrix.
    pub const FIXED_FIELDS: [&str; 4] = ["ARG", "SUBJ", "COMP", "OTHER"];
    pub const ARG_FIELD: u32 = 0;
    pub const SUBJ_FIELD: u32 = 1;
    pub const OTHER_FIELD: u32 = 3;

    pub fn new(entries: Labels, usage: impl Iterator<Item = WordUsage>, fields: Labels) -> Self {
        let usage = usage.flat_map(|usage| [usage.total, usage.as_subject, usage.as_object]);
        Self { entries, usage: usage.collect(), fields }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Replaces the contents of `key` with the label of an entry, such as `ban/v`.
    pub fn write_key(word: &str, class: WordClass, key: &mut String) {
        key.clear();
        key.extend([word, "/", class.to_lexicon_class().into()]);
    }

    /// Returns the word and the class of `entry`.
    pub fn parse_entry(&self, entry: u32) -> (&str, WordClass) {
        let (word, tag) = self.entries[entry].rsplit_once('/').unwrap_or_default();
        (word, tag.parse().unwrap_or(WordClass::Noun))
    }

    pub fn usage(&self, entry: u32) -> WordUsage {
        let [total, as_subject, as_object] = self.usage.as_chunks().0[entry as usize];
        WordUsage { total, as_subject, as_object }
    }

    fn find_exact(&self, word: &str, class: WordClass) -> Option<u32> {
        let mut key = String::with_capacity(word.len() + 2);
        Self::write_key(word, class, &mut key);
        self.entries.position(&key)
    }

    /// Returns the number of occurrences of `word` in exactly this `class`.
    pub fn get_frequency(&self, word: &str, class: WordClass) -> u64 {
        self.find_exact(&case_fold(word), class).map_or(0, |entry| self.usage(entry).total)
    }

    pub fn field_index(&self, field: &Field) -> u32 {
        self.fields.position(field.as_str()).unwrap_or(Self::OTHER_FIELD)
    }

    /// Returns the entry of each node, or `None` for `?` and for an unknown word.
    pub fn find_entries(&self, tree: &Tree) -> Vec<Option<u32>> {
        tree.nodes()
            .iter()
            .zip(tree.infer_classes())
            .map(|(node, class)| self.find_entry(node, class))
            .collect()
    }

    /// Looks up the word of `node`, then its stem, and then a verb without its particle.
    fn find_entry(&self, node: &Node, class: WordClass) -> Option<u32> {
        let word = &*node.word;
        let is_explicit = node.class.is_some();
        let base_verb =
            word.split_once('_').filter(|_| class == WordClass::Verb).map(|(verb, _)| verb);
        match self.find_preferring_class(word, class, is_explicit).filter(|_| !node.is_hole()) {
            // Parser errors put inflected forms such as "bites" into a large corpus as rare lemmas.
            Some(entry)
                if !is_explicit
                    && base_verb.is_none()
                    && self.usage(entry).total < TAGGING_ERROR_RATIO =>
            {
                let threshold = MIN_STEM_FREQUENCY_RATIO * self.usage(entry).total;
                let stem = self.find_stem(word, class, is_explicit);
                stem.filter(|&stem| self.usage(stem).total > threshold).or(Some(entry))
            }
            Some(entry) => Some(entry),
            None => self
                .find_stem(word, class, is_explicit)
                .or_else(|| self.find_preferring_class(base_verb?, class, is_explicit)),
        }
    }

    /// Returns the entry of `word` in `class`, or else its most frequent entry. Unless
    /// `is_explicit` is true, an entry that is rare enough to be a tagging error is ignored.
    fn find_preferring_class(
        &self,
        word: &str,
        class: WordClass,
        is_explicit: bool,
    ) -> Option<u32> {
        let classes = [WordClass::Noun, WordClass::Verb, WordClass::Modifier, WordClass::Pronoun];
        let most_frequent =
            classes.into_iter().filter_map(|class| self.find_exact(word, class)).min()?;
        let preferred = self.find_exact(word, class).filter(|&entry| {
            is_explicit
                || TAGGING_ERROR_RATIO.saturating_mul(self.usage(entry).total)
                    >= self.usage(most_frequent).total
        });
        preferred.or(Some(most_frequent))
    }

    /// Returns the most frequent entry that one of the [`SUFFIX_RULES`] derives from `word`.
    fn find_stem(&self, word: &str, class: WordClass, is_explicit: bool) -> Option<u32> {
        let entries = SUFFIX_RULES.iter().filter_map(|(suffix, replacement)| {
            let stem =
                word.strip_suffix(suffix).filter(|stem| stem.len() > 1 || *suffix == "men")?;
            // "Running" has the stem "runn", and the lemma "run".
            let undoubled = stem.strip_suffix(|last| stem.ends_with(&format!("{last}{last}")));
            self.find_preferring_class(&[stem, replacement].concat(), class, is_explicit)
                .or_else(|| self.find_preferring_class(undoubled?, class, is_explicit))
        });
        entries.min()
    }

    /// Like [`find_entries`](Self::find_entries), but fails if a word is unknown or all are `?`.
    pub fn require_entries(&self, tree: &Tree) -> Result<Vec<Option<u32>>> {
        if tree.nodes().iter().all(Node::is_hole) {
            return Err(Error::empty("the tree must have a word other than ?, as in eat(COMP: ?)"));
        }
        let entries = self.find_entries(tree);
        for (node, entry) in tree.nodes().iter().zip(&entries) {
            if entry.is_none() && !node.is_hole() {
                let words = (0..self.len() as u32).map(|entry| self.parse_entry(entry).0);
                Labels::from_distinct(words).require("word", &node.word)?;
            }
        }
        Ok(entries)
    }
}

impl Stored for Lexicon {
    fn pack(&self, name: &str, writer: &mut StoreWriter) {
        writer.insert(&format!("{name}.entries"), &self.entries);
        writer.insert(&format!("{name}.usage"), &self.usage);
        writer.insert(&format!("{name}.fields"), &self.fields);
    }

    fn unpack(name: &str, reader: &StoreReader) -> Result<Self> {
        let lexicon = Self {
            entries: reader.read(&format!("{name}.entries"))?,
            usage: reader.read(&format!("{name}.usage"))?,
            fields: reader.read(&format!("{name}.fields"))?,
        };
        let has_fixed_fields = lexicon.fields.len() >= Self::FIXED_FIELDS.len();
        reader.ensure_valid(has_fixed_fields && lexicon.usage.len() == 3 * lexicon.len(), name)?;
        Ok(lexicon)
    }
}
