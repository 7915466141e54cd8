//! Resolves a query to a word of a model, through its phrases and forms.

use std::collections::BTreeSet;

use polysem_io::internal::strip_tag;
use polysem_io::{Error, Result, case_fold};

use super::{CountProvenance, Model, Origin};

impl Model {
    /// Returns the index of the word that matches `query`, as in [`Labels::find`](crate::Labels::find). In a model of
    /// lemmas, `query` may also be a form that has only one.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if the word is not in the vocabulary.
    pub fn lookup_word(&self, query: &str) -> Result<u32> {
        if let Some(word) = self.words.find(query).or_else(|| self.find_phrase(query)) {
            return Ok(word);
        }
        let entries = self.forms.iter().flat_map(|forms| forms.find_entries(&case_fold(query)));
        let mut words =
            BTreeSet::from_iter(entries.filter_map(|entry| self.words.position(entry.word)));
        if words.is_empty() {
            // A hyphen is either inside a word of the phrase, or between two.
            words.extend(self.find_inflected_phrases(query, &[' ', '_']));
            words.extend(self.find_inflected_phrases(query, &[' ', '_', '-']));
        }
        match Vec::from_iter(words)[..] {
            [] => self.words.require("word", query),
            [word] => Ok(word),
            ref words => Err(Error::UnknownLabel {
                kind: "word",
                label: query.to_owned(),
                suggestions: words.iter().map(|&word| self.words[word].to_owned()).collect(),
            }),
        }
    }

    /// Returns the phrase that differs from `query` only in case and in what separates its words.
    fn find_phrase(&self, query: &str) -> Option<u32> {
        const SEPARATORS: [char; 3] = [' ', '-', '_'];
        let Origin::Text(CountProvenance { phrases: Some(_), .. }) = self.origin else {
            return None;
        };
        let letters = case_fold(query).replace(SEPARATORS, "");
        let mut words = (0..).zip(self.words.iter()).filter(|(_, word)| word.contains(' '));
        words
            .find(|(_, word)| case_fold(word).replace(SEPARATORS, "") == letters)
            .map(|(index, _)| index)
    }

    /// Returns the phrases whose words are lemmas of the parts of `query` between `separators`.
    fn find_inflected_phrases(&self, query: &str, separators: &[char]) -> Vec<u32> {
        let parts = Vec::from_iter(query.split(separators).filter(|part| !part.is_empty()));
        let Some(forms) = self.forms.as_ref().filter(|_| parts.len() > 1) else {
            return Vec::new();
        };
        let has_lemma = |form: &str, lemma: &str| {
            let mut entries = forms.find_entries(form).chain(forms.find_entries(&case_fold(form)));
            entries.any(|entry| strip_tag(entry.word) == lemma)
        };
        let phrases = (0..).zip(self.words.iter()).filter(|(_, label)| {
            label.split(' ').count() == parts.len()
                && parts.iter().zip(label.split(' ')).all(|(part, lemma)| has_lemma(part, lemma))
        });
        phrases.map(|(index, _)| index).collect()
    }
}
