//! Converts tokens that have a lemma and a tag into codes, and counts their forms.

use polysem_io::internal::{Interner, UNIVERSAL_TAGS, find_tag_index, join_tag};
use polysem_matrix::WordUnit;
use polysem_matrix::internal::FormEntry;

use super::lexicon::{ENTRY_BYTES, LexiconBuilder};
use super::morphemes::Morpheme;
use super::tagsets::parse_annotation;
use crate::Tokenizer;

/// Starts a lexicon entry that is the key of a [`FormEntry`]. Its code is never output.
pub const FORM_ENTRY_PREFIX: char = '\t';
/// The universal tag in the label of a token whose own tag is unknown.
const FALLBACK_TAG: &str = "X";

/// The codes of a form with one lemma and one tag.
#[derive(Clone, Copy)]
pub struct Analysis {
    word_code: u32,
    form_code: u32,
    /// The index in [`UNIVERSAL_TAGS`].
    tag_index: Option<u8>,
}

/// Caches the [`Analysis`] of each distinct token, so that nearly every token costs one lookup.
/// A token that the token rule drops has `None`.
pub struct AnalysisEncoder {
    tokenizer: Tokenizer,
    unit: WordUnit,
    /// The distinct tokens, as their fields joined by tabs. It indexes `analyses`.
    keys: Interner,
    analyses: Vec<Option<Analysis>>,
    key_buffer: String,
    /// The analysis of each word of the dictionary that has been seen.
    by_word_index: Vec<Option<Option<Analysis>>>,
    previous_tag_index: Option<u8>,
    tag_pair_counts: [[u64; UNIVERSAL_TAGS.len()]; UNIVERSAL_TAGS.len()],
}

impl AnalysisEncoder {
    pub fn new(tokenizer: Tokenizer, unit: WordUnit) -> Self {
        Self {
            tokenizer,
            unit,
            keys: Interner::default(),
            analyses: Vec::new(),
            key_buffer: String::new(),
            by_word_index: Vec::new(),
            previous_tag_index: None,
            tag_pair_counts: Default::default(),
        }
    }

    /// Returns the label that a token is counted as, or `None` if the token rule drops it.
    pub fn format_word(&self, [form, lemma, tag]: [&str; 3]) -> Option<String> {
        let (lemma, tag) = parse_annotation(form, lemma, tag);
        let word = if self.unit == WordUnit::Form { form } else { lemma };
        let word = self.tokenizer.normalize_word(word)?;
        Some(match self.unit {
            WordUnit::LemmaPos => join_tag(&word, tag.unwrap_or(FALLBACK_TAG)),
            _ => word.into_owned(),
        })
    }

    /// Counts a token with these `[form, lemma, tag]` fields, and returns the code of its word.
    pub fn encode_fields(
        &mut self,
        fields: [&str; 3],
        lexicon: &mut LexiconBuilder,
    ) -> Option<u32> {
        self.key_buffer.clear();
        self.key_buffer.extend([fields[0], "\t", fields[1], "\t", fields[2]]);
        let index = self.keys.intern(&self.key_buffer) as usize;
        if index == self.analyses.len() {
            self.analyses.push(self.create_analysis(fields, lexicon));
            lexicon.peak_bytes += ENTRY_BYTES + 2 * self.key_buffer.len();
        }
        self.count_analysis(self.analyses[index], lexicon)
    }

    /// Like [`encode_fields`](Self::encode_fields), with no hashing for a word of the dictionary.
    pub fn encode_morpheme(
        &mut self,
        morpheme: &Morpheme,
        lexicon: &mut LexiconBuilder,
    ) -> Option<u32> {
        let Some(index) = morpheme.get_word_index() else {
            return self.encode_fields(morpheme.parse_fields(), lexicon);
        };
        if index >= self.by_word_index.len() {
            self.by_word_index.resize(index + 1, None);
        }
        let analysis = self.by_word_index[index]
            .unwrap_or_else(|| self.create_analysis(morpheme.parse_fields(), lexicon));
        self.by_word_index[index] = Some(analysis);
        self.count_analysis(analysis, lexicon)
    }

    fn create_analysis(&self, fields: [&str; 3], lexicon: &mut LexiconBuilder) -> Option<Analysis> {
        let word = self.format_word(fields)?;
        let [form, lemma, tag] = fields;
        let (lemma, universal_tag) = parse_annotation(form, lemma, tag);
        let tag = universal_tag.unwrap_or(tag);
        let lemma = self.tokenizer.normalize_word(lemma).filter(|_| self.unit != WordUnit::Form);
        // A lemma is a form of its word, even if the corpus has only other forms.
        if let Some(lemma) = &lemma {
            intern_form_entry([lemma, &word, tag], lexicon);
        }
        let form = self.tokenizer.normalize_word(form).or(lemma)?;
        Some(Analysis {
            word_code: lexicon.intern(&word),
            form_code: intern_form_entry([&form, &word, tag], lexicon),
            tag_index: find_tag_index(tag).map(|index| index as u8),
        })
    }

    #[inline]
    fn count_analysis(
        &mut self,
        analysis: Option<Analysis>,
        lexicon: &mut LexiconBuilder,
    ) -> Option<u32> {
        let tag_index = analysis.and_then(|analysis| analysis.tag_index);
        if let Some((first, second)) = self.previous_tag_index.zip(tag_index) {
            self.tag_pair_counts[usize::from(first)][usize::from(second)] += 1;
        }
        self.previous_tag_index = tag_index;
        let analysis = analysis?;
        lexicon.frequencies[analysis.form_code as usize] += 1;
        Some(analysis.word_code)
    }

    /// Prevents the next token from forming a pair of tags with the previous one.
    pub fn end_sequence(&mut self) {
        self.previous_tag_index = None;
    }

    /// Adds the pairs of tags to `lexicon`.
    pub fn finish(self, lexicon: &mut LexiconBuilder) {
        for (first, counts) in UNIVERSAL_TAGS.into_iter().zip(self.tag_pair_counts) {
            for (second, count) in UNIVERSAL_TAGS.into_iter().zip(counts) {
                if count > 0 {
                    let code = intern_form_entry(["", first, second], lexicon);
                    lexicon.frequencies[code as usize] += count;
                }
            }
        }
    }
}

fn intern_form_entry([form, word, tag]: [&str; 3], lexicon: &mut LexiconBuilder) -> u32 {
    lexicon.intern(&format!("{FORM_ENTRY_PREFIX}{}", FormEntry::format_key(form, word, tag)))
}
