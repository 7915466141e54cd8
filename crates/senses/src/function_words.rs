//! Function words, which have no senses worth tagging and define none.

use polysem_corpus::internal::is_english_function_word;

use crate::Space;

impl Space {
    /// Returns whether `word` is an English function word, was tagged as a function word or, in a
    /// model of windows in any language, is one of the most frequent words, which the default context excludes.
    pub(crate) fn is_function_word(&self, word: u32) -> bool {
        let is_excluded = self.model.origin().is_windowed() && !self.weighter.keeps_column(word);
        let label = &self.model.words()[word];
        is_excluded
            || is_english_function_word(polysem_io::internal::strip_tag(label))
            || self.model.forms().is_some_and(|forms| forms.is_closed_class(label))
    }
}
