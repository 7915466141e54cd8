//! Conversion of text to windows of token indices.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use polysem_corpus::Tokenizer;
use polysem_io::Labels;
use polysem_io::internal::Interner;
use polysem_matrix::{BinaryCsrMatrix, Contexts, Mode, Model};

use crate::{Space, TextOccurrence};

/// The number of tokens on each side of a word that are evidence for its sense.
pub const WINDOW_RADIUS: usize = 20;

/// The token indices before an occurrence and after it, in order of increasing distance. An index
/// out of range marks an unknown token or padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContextWindow(pub [[u32; WINDOW_RADIUS]; 2]);

impl ContextWindow {
    pub fn new(before: &[u32], after: &[u32]) -> Self {
        let mut sides = [[u32::MAX; WINDOW_RADIUS]; 2];
        for (slot, &token_index) in sides[0].iter_mut().zip(before.iter().rev()) {
            *slot = token_index;
        }
        for (slot, &token_index) in sides[1].iter_mut().zip(after) {
            *slot = token_index;
        }
        Self(sides)
    }

    /// Returns the token indices within `radius` on either side.
    pub fn iter_within(&self, radius: usize) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(move |side| side.iter().copied().take(radius))
    }
}

/// Tokenizes text into [`ContextWindow`]s.
///
/// In a model of windows or documents, a token's index is its word index. In any other model it
/// indexes the tokens of the context labels, so that `play/verb` and `live_in palace` are matched
/// by their words.
#[derive(Clone, Debug)]
pub struct WindowReader {
    model: Model,
    by_column: BinaryCsrMatrix,
    pub tokenizer: Tokenizer,
    label_tokens: Arc<OnceLock<LabelTokens>>,
}

/// The tokens of a model's context labels.
#[derive(Debug)]
struct LabelTokens {
    vocabulary: Labels,
    /// The indices in `vocabulary` of each column's tokens.
    by_column: Vec<Vec<u32>>,
}

impl WindowReader {
    pub fn new(space: &Space) -> Self {
        Self {
            model: space.model.clone(),
            by_column: space.top_ppmi.by_column.clone(),
            tokenizer: Tokenizer::for_model(&space.model),
            label_tokens: Arc::default(),
        }
    }

    /// Returns the tokens that match the `label` of a word or a context.
    pub fn tokenize(&self, label: &str) -> Vec<String> {
        if self.tokenizer.has_forms() || self.tokenizer.has_phrase(label) {
            return vec![label.to_owned()];
        }
        self.tokenizer.tokenize(&self.split_phrases(label))
    }

    /// Returns the window around the first occurrence in `line` of any of `forms`, each of which
    /// is a sequence of tokens.
    pub fn find_window(&self, forms: &[Vec<String>], line: &str) -> Option<ContextWindow> {
        // One buffer holds all tokens, since an allocation for each would dominate the time.
        let mut buffer = String::with_capacity(line.len());
        let mut ranges = Vec::new();
        self.tokenizer.visit_tokens(&self.split_phrases(line), |token| {
            ranges.push(buffer.len()..buffer.len() + token.len());
            buffer.push_str(token);
        });
        let tokens: Vec<&str> = ranges.into_iter().map(|range| &buffer[range]).collect();
        let spans = forms.iter().filter_map(|form| {
            let start = tokens.windows(form.len().max(1)).position(|window| window == form)?;
            Some([start, start + form.len()])
        });
        let [start, end] = spans.min()?;
        let token_indices: Vec<u32> =
            tokens.iter().map(|token| self.find_token_index(token)).collect();
        Some(ContextWindow::new(&token_indices[..start], &token_indices[end..]))
    }

    /// Returns the first token of `line` that is one of `forms`.
    pub fn find_occurrence(&self, forms: &[&str], line: &str) -> Option<TextOccurrence> {
        TextOccurrence::find_token(line, &self.tokenizer, |token| forms.contains(&token))
    }

    /// Returns the window around `occurrence`.
    pub fn read_window(&self, occurrence: &TextOccurrence) -> ContextWindow {
        let [before, after] = [occurrence.before(), occurrence.after()].map(|text| {
            let mut token_indices = Vec::new();
            self.tokenizer.visit_tokens(&self.split_phrases(text), |token| {
                token_indices.push(self.find_token_index(token))
            });
            token_indices
        });
        ContextWindow::new(&before, &after)
    }

    /// Splits phrases at underscores, unless the model was counted from text.
    fn split_phrases<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.model.origin().contexts() {
            Some(_) => text.into(),
            None => text.replace('_', " ").into(),
        }
    }

    pub fn uses_word_indices(&self) -> bool {
        matches!(self.model.origin().contexts(), Some(Contexts::Words | Contexts::Documents))
    }

    /// Returns the index of `token`, or `u32::MAX` if it is unknown.
    pub fn find_token_index(&self, token: &str) -> u32 {
        let vocabulary = match self.get_label_tokens() {
            Some(tokens) => &tokens.vocabulary,
            None => self.model.words(),
        };
        vocabulary.position(token).unwrap_or(u32::MAX)
    }

    /// Returns the indices of the tokens that represent `column`.
    pub fn get_column_tokens<'s>(&'s self, column: &'s u32) -> &'s [u32] {
        match self.get_label_tokens() {
            Some(tokens) => &tokens.by_column[*column as usize],
            None => std::slice::from_ref(column),
        }
    }

    fn get_label_tokens(&self) -> Option<&LabelTokens> {
        (!self.uses_word_indices())
            .then(|| self.label_tokens.get_or_init(|| self.tokenize_labels()))
    }

    fn tokenize_labels(&self) -> LabelTokens {
        let mut vocabulary = Interner::default();
        let mut by_column = Vec::with_capacity(self.model.contexts().len());
        for (column, label) in (0..).zip(self.model.contexts().iter()) {
            // A context that is not an attribute of any word has negligible weight.
            if self.by_column.row(column).is_empty() {
                by_column.push(Vec::new());
                continue;
            }
            let word = self.model.find_context_word(column).map(|word| &self.model.words()[word]);
            let tokens = self.tokenize(word.unwrap_or(Mode::strip_suffix(label)));
            by_column.push(tokens.iter().map(|token| vocabulary.intern(token)).collect());
        }
        LabelTokens { vocabulary: vocabulary.finish(), by_column }
    }
}
