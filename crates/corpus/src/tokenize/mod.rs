//! Splits text into tokens.
//!
//! A SIMD pass splits the text into *pieces* at the ASCII bytes that are word breaks in any
//! context. The full Unicode rules (UAX #29) are then applied only to the pieces that are not plain
//! words.

mod affixes;
mod form_index;
mod lemmatizer;
mod phrases;
mod pieces;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use polysem_io::internal::{case_fold_v1, is_invisible};
use polysem_io::{case_fold, normalize};
use polysem_matrix::{Model, Origin, Tokens};

pub(crate) use affixes::is_elided_word;
pub(crate) use form_index::is_unspaced_form;
use lemmatizer::{Atoms, Lemmatizer};
pub(crate) use phrases::{
    PHRASE_SEPARATOR, PhraseTrie, SENTENCE_END_MARKER, are_adjacent, is_plain_gap,
};
pub(crate) use pieces::Pieces;

/// Splits text into tokens.
///
/// ```
/// use polysem_corpus::{Tokenizer, Tokens};
///
/// let text = "The otter's 2 pups, well-fed.";
/// assert_eq!(Tokenizer::new(Tokens::Words).tokenize(text), ["the", "otter's", "pups", "well", "fed"]);
/// assert_eq!(Tokenizer::new(Tokens::Whitespace).tokenize(text)[3], "pups,");
/// ```
#[derive(Clone, Debug)]
pub struct Tokenizer {
    rule: Tokens,
    segmenter: WordSegmenterBorrowed<'static>,
    lemmatizer: Option<Arc<Lemmatizer>>,
    phrases: Option<Arc<PhraseTrie>>,
}

impl Tokenizer {
    /// Returns a tokeniser that follows `rule`.
    pub fn new(rule: Tokens) -> Self {
        Self {
            rule,
            segmenter: WordSegmenter::new_dictionary(Default::default()),
            lemmatizer: None,
            phrases: None,
        }
    }

    /// Returns the tokeniser whose tokens are the words of `model`. For a model of lemmas, or of
    /// Japanese, it finds the most probable analysis of a text from the model's forms.
    pub fn for_model(model: &Model) -> Self {
        let lemmatizer = model.forms().map(|forms| Lemmatizer::new(forms.clone()).into());
        let phrases = match model.origin() {
            Origin::Text(provenance) if provenance.phrases.is_some() => {
                Some(PhraseTrie::new(model.words().iter(), &provenance.options).into())
            }
            _ => None,
        };
        Self { lemmatizer, phrases, ..Self::new(model.origin().tokens()) }
    }

    /// Returns whether `label` is a phrase that this tokeniser gives as one token.
    pub fn has_phrase(&self, label: &str) -> bool {
        self.phrases.as_ref().is_some_and(|phrases| phrases.labels.contains(label))
    }

    /// Returns whether a token may be a lemma, and not a part of the text.
    pub fn has_forms(&self) -> bool {
        self.lemmatizer.is_some()
    }

    /// Returns the tokens of `text`.
    pub fn tokenize(&self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        self.visit_tokens(text, |token| tokens.push(token.to_owned()));
        tokens
    }

    /// Calls `visit` with each token of `text`.
    pub fn visit_tokens(&self, text: &str, mut visit: impl FnMut(&str)) {
        if self.has_forms() || self.phrases.is_some() {
            return self.visit_tokens_with_ends(text, |token, _| visit(token));
        }
        let mut pieces = Pieces::default();
        self.find_pieces(text, &mut pieces);
        for piece in pieces.iter().map(|piece| &text[piece]).filter(|&piece| piece != "\n") {
            self.split_piece(piece, |token, _| visit(token));
        }
    }

    /// Calls `visit` with each token of `text`, and the byte offset of its end. The offset is
    /// `None` only where normalising the text moved a word break.
    pub fn visit_tokens_with_ends(&self, text: &str, visit: impl FnMut(&str, Option<usize>)) {
        let Some(phrases) = &self.phrases else { return self.visit_words(text, visit) };
        let mut words = Vec::new();
        let mut ends = Vec::new();
        self.visit_words(text, |word, end| {
            words.push(word.to_owned());
            ends.push(end);
        });
        phrases.visit_merged_tokens(&words, &ends, text, visit);
    }

    /// Like [`visit_tokens_with_ends`](Self::visit_tokens_with_ends), before phrases are merged.
    fn visit_words(&self, text: &str, visit: impl FnMut(&str, Option<usize>)) {
        let Some(lemmatizer) = &self.lemmatizer else { return self.visit_forms(text, visit) };
        if lemmatizer.is_unspaced() {
            return lemmatizer.visit_words(&Atoms::from_unspaced_text(text), visit);
        }
        let mut atoms = Atoms::default();
        self.visit_forms(text, |form, end| lemmatizer.push_token(form, text, end, &mut atoms));
        lemmatizer.visit_words(&atoms, visit);
    }

    /// Calls `visit` with each token that the rule alone gives, and the byte offset of its end.
    fn visit_forms(&self, text: &str, mut visit: impl FnMut(&str, Option<usize>)) {
        let mut pieces = Pieces::default();
        self.find_pieces(text, &mut pieces);
        for range in pieces.iter().filter(|range| &text[range.clone()] != "\n") {
            let piece = &text[range.clone()];
            if self.rule == Tokens::Whitespace
                || piece.bytes().all(|byte| byte.is_ascii_alphanumeric())
            {
                self.split_piece(piece, |token, _| visit(token, Some(range.end)));
                continue;
            }
            let mut tokens = Vec::new();
            self.split_piece(piece, |token, _| tokens.push(token.to_owned()));
            let ends: Vec<usize> =
                self.find_word_ranges(piece).map(|word| range.start + word.end).collect();
            let has_ends = ends.len() == tokens.len();
            for (index, token) in tokens.iter().enumerate() {
                visit(token, has_ends.then(|| ends[index]));
            }
        }
    }

    /// Returns the normalised form of a single token, or `None` if the rule drops it.
    pub fn normalize_word<'a>(&self, word: &'a str) -> Option<Cow<'a, str>> {
        match self.rule {
            Tokens::Whitespace => Some(normalize(word)),
            _ if !word.chars().any(char::is_alphabetic) => None,
            _ if word.bytes().all(|byte| byte.is_ascii_lowercase()) => Some(word.into()),
            _ => Some(self.fold_case(word).into()),
        }
    }

    pub(crate) fn find_pieces(&self, text: &str, pieces: &mut Pieces) {
        pieces.find(fearless_simd::Level::new(), text.as_bytes(), self.rule);
    }

    /// Calls `visit` with each token of one piece, and the byte offset of its end in the piece.
    /// Where normalization changes the piece, the offset of every token is `piece.len()`.
    pub(crate) fn split_piece(&self, piece: &str, mut visit: impl FnMut(&str, usize)) {
        if self.rule == Tokens::Whitespace {
            // Concatenated files can have byte-order marks in the middle.
            let token = piece.trim_start_matches('\u{feff}');
            if !token.is_empty() {
                visit(&normalize(token), piece.len());
            }
        } else if piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            if piece.bytes().any(|byte| byte.is_ascii_alphabetic()) {
                visit(&piece.to_ascii_lowercase(), piece.len());
            }
        } else {
            self.split_by_unicode_rules(piece, visit);
        }
    }

    fn split_by_unicode_rules(&self, text: &str, mut visit: impl FnMut(&str, usize)) {
        let visible = text.replace(is_invisible, "");
        let normalized = normalize(&visible);
        let is_unchanged = normalized == text;
        for word in self.find_word_ranges(&normalized) {
            let end = if is_unchanged { word.end } else { text.len() };
            visit(&self.fold_case(&normalized[word]), end);
        }
    }

    fn fold_case(&self, word: &str) -> String {
        if self.rule == Tokens::WordsV1 { case_fold_v1(word) } else { case_fold(word) }
    }

    /// Returns the ranges between word breaks that contain a letter.
    fn find_word_ranges(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        let segments = self
            .segmenter
            .segment_str(text)
            .map(move |end| std::mem::replace(&mut start, end)..end);
        let splits_affixes = self.rule != Tokens::WordsV1;
        segments
            .filter(|segment| text[segment.clone()].chars().any(char::is_alphabetic))
            .flat_map(move |word| affixes::split_word(text, word, splits_affixes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokenize_matches_the_unicode_rules() {
        let ascii = (1..128u8).map(char::from);
        let non_ascii =
            "éÉe\u{301}ßΣσİ’·\u{a0}\u{ad}\u{200d}\u{3000}אב״中文日本語カナかな😀٣–“”\u{feff}";
        let frequent = "abcXYZ019_.,;:'\" \n".repeat(12);
        let alphabet: Vec<char> =
            ascii.chain(non_ascii.repeat(2).chars()).chain(frequent.chars()).collect();
        let tokenizer = Tokenizer::new(Tokens::Words);
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String =
                (0..rng.usize(..200)).map(|_| rng.choice(&alphabet).unwrap()).collect();
            let mut expected = Vec::new();
            tokenizer.split_by_unicode_rules(&text, |token, _| expected.push(token.to_owned()));
            assert_eq!(tokenizer.tokenize(&text), expected, "{text:?}");
        }
    }

    #[test]
    fn tokenize_normalizes_equivalent_spellings() {
        let tokens = Tokenizer::new(Tokens::Words)
            .tokenize("Café cafe\u{301} CA\u{ad}FÉ café\u{200e}\u{2066}\u{61c}");
        assert_eq!(tokens, ["café"; 4]);
        assert_eq!(Tokenizer::new(Tokens::Words).tokenize("‘Isn’t’ 'isn't'"), ["isn't"; 2]);
    }

    #[test]
    fn tokenize_splits_emphasis_and_elision_since_version_2() {
        for (text, expected, expected_v1) in [
            ("_very_ __Wet__ snake_case", "very wet snake_case", "_very_ __wet__ snake_case"),
            ("L’eau qu'Il _d'été_", "l' eau qu' il d' été", "l'eau qu'il _d'été_"),
            ("dell'Arte un'ora", "dell' arte un' ora", "dell'arte un'ora"),
            ("aujourd'hui o'er all's", "aujourd'hui o'er all's", "aujourd'hui o'er all's"),
            ("İlk I\u{307}lk ırmak", "ilk ilk ırmak", "i\u{307}lk i\u{307}lk ırmak"),
        ] {
            assert_eq!(Tokenizer::new(Tokens::Words).tokenize(text).join(" "), expected);
            assert_eq!(Tokenizer::new(Tokens::WordsV1).tokenize(text).join(" "), expected_v1);
        }
    }

    #[test]
    fn tokenize_segments_japanese_by_dictionary() {
        assert_eq!(
            Tokenizer::new(Tokens::Words).tokenize("猫が魚を見る。"),
            ["猫", "が", "魚", "を", "見る"]
        );
    }

    #[test]
    fn tokenize_by_whitespace_keeps_case_and_no_break_spaces() {
        let tokens = Tokenizer::new(Tokens::Whitespace).tokenize(" A\u{a0}b\t,\n42 ");
        assert_eq!(tokens, ["A\u{a0}b", ",", "42"]);
    }
}
