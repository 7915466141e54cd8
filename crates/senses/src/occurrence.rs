//! A word in a text.

use std::ops::Range;

use polysem_corpus::Tokenizer;
use polysem_io::internal::strip_tag;
use polysem_io::{Error, Result, case_fold};
use serde::Serialize;

/// The maximum number of bytes on each side of the word in a quotation.
const MAX_QUOTED_BYTES: usize = 130;
/// The maximum number of bytes on each side of a word that are taken from a corpus line.
const MAX_CONTEXT_BYTES: usize = 400;
/// The minimum number of characters that an inflected form shares with its lemma.
const MIN_STEM_LENGTH: usize = 3;
/// Latin and Cyrillic vowels that an inflection may replace at the end of a lemma.
const FINAL_VOWELS: &str = "aeioyаеоыья";
/// The maximum number of characters that an inflection adds to a stem, after any doubled letter.
/// For a stem shorter than `MAX_SUFFIX_LENGTH`, the maximum is 3.
const MAX_SUFFIX_LENGTH: usize = 5;

/// One occurrence of a word, with the text on either side.
///
/// ```
/// use polysem_senses::TextOccurrence;
///
/// let occurrence = TextOccurrence::find("crane", "Two Cranes flew by.").unwrap();
/// assert_eq!(occurrence.to_string(), "Two [Cranes] flew by.");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TextOccurrence {
    text: String,
    span: Range<usize>,
}

impl TextOccurrence {
    /// Returns the occurrence of `form` between `before` and `after`. No space is inserted.
    pub fn new(before: &str, form: &str, after: &str) -> Self {
        Self { text: [before, form, after].concat(), span: before.len()..before.len() + form.len() }
    }

    /// Finds `word` in `text` in any case, or else the shortest form that differs only in its ending.
    pub fn find(word: &str, text: &str) -> Option<Self> {
        let spans = find_forms(word, text).into_iter();
        let span = spans.min_by_key(|span| {
            let form = case_fold(&text[span.clone()]);
            // "planes" is a likelier form of "plane" than "planet" is.
            (form != case_fold(word), span.len(), !form.ends_with('s'))
        })?;
        Some(Self { text: text.to_owned(), span })
    }

    /// Returns the token of `text` between the character offsets `start` and `end`. If they are not
    /// at token boundaries, as when a file's quotes were counted, it is the nearest form of `word`.
    ///
    /// Without `end`, it is the form of `word` at the character offset `start`, or else at that
    /// index among the words, or else the nearest. If `text` has none, it is the token at the offset.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if there is neither such a token nor such a form.
    pub fn from_position(word: &str, text: &str, start: usize, end: Option<usize>) -> Result<Self> {
        let start_byte = find_byte_offset(text, start);
        let end_byte = match end {
            Some(end) => find_byte_offset(text, end),
            None => start_byte.map(|start| find_form_end(word, text, start)),
        };
        let token = start_byte.zip(end_byte).map(|(start, end)| start..end);
        let token = token.filter(|span| is_token(text, span));
        let span = match end {
            Some(_) => token.or_else(|| find_nearest_form(word, text, start_byte, None)),
            None => find_nearest_form(word, text, start_byte, Some(start)).or(token),
        };
        span.map(|span| Self { text: text.to_owned(), span }).ok_or_else(|| {
            let expected = format!("the character offset of {word:?} in its sentence, from 0");
            Error::invalid_parameter("position", start, expected)
        })
    }

    /// Calls [`from_position`](Self::from_position) if there is a `position`, such as `4`, `4,9`,
    /// `4-9`, `4:9` or `(4, 9)`, and otherwise [`find`](Self::find).
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if `position` is malformed or does not mark the word.
    pub fn locate(word: &str, text: &str, position: Option<&str>) -> Result<Option<Self>> {
        let Some(position) = position else { return Ok(Self::find(word, text)) };
        let fields = position.trim_matches(['(', ')', '[', ']']).split([',', '-', ':']);
        // A data frame writes the integers of a column with gaps as `4.0`.
        let offsets = fields.map(|field| field.trim().trim_end_matches(".0").parse().ok());
        match offsets.collect::<Option<Vec<usize>>>().as_deref() {
            Some(&[start]) => Self::from_position(word, text, start, None).map(Some),
            Some(&[start, end]) => Self::from_position(word, text, start, Some(end)).map(Some),
            _ => {
                let expected = "a character offset, or two such as 4,9";
                Err(Error::invalid_parameter("position", format!("{position:?}"), expected))
            }
        }
    }

    /// Like [`locate`](Self::locate). Without a `position`, it prefers a token that the `tokenizer`
    /// of a model of lemmas maps to `word`, such as *ran* for *run*.
    ///
    /// # Errors
    ///
    /// Fails as [`locate`](Self::locate) does.
    pub fn locate_with(
        word: &str,
        text: &str,
        position: Option<&str>,
        tokenizer: Option<&Tokenizer>,
    ) -> Result<Option<Self>> {
        let tokenizer = tokenizer.filter(|tokenizer| tokenizer.has_forms() && position.is_none());
        let occurrence = tokenizer.and_then(|tokenizer| {
            let lemma = case_fold(strip_tag(word));
            Self::find_token(text, tokenizer, |token| token == word)
                .or_else(|| Self::find_token(text, tokenizer, |token| strip_tag(token) == lemma))
        });
        occurrence
            .map_or_else(|| Self::locate(word, text, position), |occurrence| Ok(Some(occurrence)))
    }

    /// Returns the first token of `line` whose label satisfies `is_match`.
    pub(crate) fn find_token(
        line: &str,
        tokenizer: &Tokenizer,
        is_match: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let mut occurrence = None;
        let mut previous_end = 0;
        tokenizer.visit_tokens_with_ends(line, |token, end| {
            if occurrence.is_none() && is_match(token) {
                occurrence = end.map(|end| Self::from_token(line, previous_end..end, token));
            }
            previous_end = end.unwrap_or(previous_end);
        });
        occurrence
    }

    /// Returns the token of `line` that ends with the byte range `bounds`, and that was counted as
    /// `label`. That may be its lemma, or another normalization of it.
    pub(crate) fn from_token(line: &str, mut bounds: Range<usize>, label: &str) -> Self {
        if !label.ends_with('_') {
            // The range may include a closing underscore of emphasis.
            bounds.end = bounds.start + line[bounds.clone()].trim_end_matches('_').len();
        }
        let end = bounds.end;
        let label = strip_tag(label);
        let characters = line[..end].char_indices().rev().take(label.chars().count());
        let mut start = characters.last().map_or(end, |(offset, _)| offset);
        if case_fold(&line[start..end]) != case_fold(label) || !is_token_boundary(line, start) {
            let is_separator = |character: char| character.is_whitespace() && !label.contains(' ');
            let piece = line[bounds].rsplit(is_separator).next().unwrap_or_default();
            let token = piece.trim_start_matches(|character: char| !character.is_alphabetic());
            start = if token.is_empty() { start } else { end - token.len() };
        }
        let first = line.ceil_char_boundary(start.saturating_sub(MAX_CONTEXT_BYTES));
        let last = line.floor_char_boundary(end + MAX_CONTEXT_BYTES);
        Self { text: line[first..last].to_owned(), span: start - first..end - first }
    }

    /// Returns the whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the byte range of the word in the [text](Self::text).
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Returns the text before the word.
    pub fn before(&self) -> &str {
        &self.text[..self.span.start]
    }

    /// Returns the word as it is written.
    pub fn form(&self) -> &str {
        &self.text[self.span()]
    }

    /// Returns the text after the word.
    pub fn after(&self) -> &str {
        &self.text[self.span.end..]
    }

    /// Returns the word's sentence, verbatim. `…` marks where a long one is truncated.
    pub fn to_quotation(&self) -> Self {
        let sentence_ends = find_sentence_ends(&self.text);
        let start = sentence_ends.iter().rfind(|&&end| end <= self.span.start);
        let end = sentence_ends.iter().find(|&&end| end >= self.span.end);
        let mut before = self.text[*start.unwrap_or(&0)..self.span.start].trim_start().to_owned();
        let mut after =
            self.text[self.span.end..*end.unwrap_or(&self.text.len())].trim_end().to_owned();
        if before.len() > MAX_QUOTED_BYTES {
            let tail = &before[before.ceil_char_boundary(before.len() - MAX_QUOTED_BYTES)..];
            before = format!("… {}", tail.split_once(' ').map_or(tail, |(_, words)| words));
        }
        if after.len() > MAX_QUOTED_BYTES {
            let head = &after[..after.floor_char_boundary(MAX_QUOTED_BYTES)];
            after = format!("{} …", head.rsplit_once(' ').map_or(head, |(words, _)| words));
        }
        Self::new(&before, self.form(), &after)
    }

    /// Returns whether the word starts with a capital, or `None` at the start of a sentence and
    /// in text that is all capitals, where that is no evidence of a name.
    pub(crate) fn is_capitalized(&self) -> Option<bool> {
        let previous = self.before().trim_end().chars().next_back()?;
        let is_informative = (previous.is_alphanumeric() || previous == ',')
            && self.text.contains(char::is_lowercase);
        is_informative.then(|| self.form().starts_with(char::is_uppercase))
    }
}

/// Writes the text with the word in square brackets.
impl std::fmt::Display for TextOccurrence {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}[{}]{}", self.before(), self.form(), self.after())
    }
}

/// Returns the byte offset after each mark that probably ends a sentence.
fn find_sentence_ends(text: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    for (offset, mark) in text.match_indices(['.', '?', '!', '。', '？', '！']) {
        let end = offset + mark.len();
        // Before a full stop, a short word with a capital is likely to be an initial or a title.
        let word = text[..offset].rsplit(' ').next().unwrap_or_default();
        let is_abbreviation = word.len() <= 3 && !word.chars().all(char::is_lowercase);
        let next = text[end..].strip_prefix(' ').unwrap_or_default();
        if !mark.is_ascii() {
            // Closing brackets belong to the sentence.
            ends.push(
                text.len() - text[end..].trim_start_matches(['」', '』', '）', '？', '！']).len(),
            );
        } else if !is_abbreviation && next.starts_with(char::is_uppercase) {
            ends.push(end);
        }
    }
    ends
}

fn find_byte_offset(text: &str, character_index: usize) -> Option<usize> {
    text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(character_index)
}

/// Returns whether `character` is a letter of a script that separates words by spaces.
fn is_spaced_letter(character: char) -> bool {
    // Thai to Khmer, and from the CJK radicals on, words have no spaces or take attached particles.
    let is_unspaced = matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    character.is_alphabetic() && !is_unspaced && character < '\u{2e80}'
}

fn is_token_boundary(text: &str, offset: usize) -> bool {
    !(text[..offset].ends_with(is_spaced_letter) && text[offset..].starts_with(is_spaced_letter))
}

fn is_token(text: &str, span: &Range<usize>) -> bool {
    let form = text.get(span.clone()).unwrap_or_default();
    form.starts_with(char::is_alphanumeric)
        && form.trim_end() == form
        && is_token_boundary(text, span.start)
        && is_token_boundary(text, span.end)
}

/// Returns the end of the token at `start`. In an unspaced script it is as long as `word`.
fn find_form_end(word: &str, text: &str, start: usize) -> usize {
    let rest = &text[start..];
    if rest.starts_with(is_spaced_letter) {
        return start + rest.find(|c| !is_spaced_letter(c)).unwrap_or(rest.len());
    }
    start + find_byte_offset(rest, strip_tag(word).chars().count()).unwrap_or(rest.len())
}

/// Returns the span of a form of `word`. In order of preference, it starts at the byte `offset`, is
/// at the 0-based `word_index`, is at the 1-based `word_index`, or is nearest to `offset`.
fn find_nearest_form(
    word: &str,
    text: &str,
    offset: Option<usize>,
    word_index: Option<usize>,
) -> Option<Range<usize>> {
    find_forms(word, text).into_iter().min_by_key(|span| {
        let distance = span.start.abs_diff(offset.unwrap_or(text.len()));
        let word_number = text[..span.end].split_whitespace().count();
        let [matches_from_zero, matches_from_one] =
            [word_number.saturating_sub(1), word_number].map(|index| Some(index) == word_index);
        (distance > 0, !matches_from_zero, !matches_from_one, distance)
    })
}

/// Returns the span of each form of `word` in `text`.
fn find_forms(word: &str, text: &str) -> Vec<Range<usize>> {
    let word = case_fold(strip_tag(word));
    // "make" has the stem "mak", and "carry" has "carr".
    let stem = word.strip_suffix(|last| FINAL_VOWELS.contains(last));
    let stem = stem.filter(|stem| stem.chars().count() >= MIN_STEM_LENGTH).unwrap_or(&word);
    let stem_length = stem.chars().count();
    let max_suffix_length = if stem_length < MAX_SUFFIX_LENGTH { 3 } else { MAX_SUFFIX_LENGTH };
    let mut matches = Vec::new();
    for (start, _) in text.char_indices().filter(|&(start, _)| is_token_boundary(text, start)) {
        let Some(length) = find_byte_offset(&text[start..], stem_length) else { break };
        if stem.is_empty() || case_fold(&text[start..start + length]) != stem {
            continue;
        }
        let rest = &text[start + length..];
        let suffix = rest.split(|c| !is_spaced_letter(c)).next().unwrap_or_default();
        let suffix = if stem.ends_with(is_spaced_letter) { suffix } else { "" };
        let ending = suffix.strip_prefix(|letter| stem.ends_with(letter)).unwrap_or(suffix);
        if ending.chars().count() <= max_suffix_length {
            matches.push(start..start + length + suffix.len());
        }
    }
    matches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_prefers_the_exact_word_to_an_inflection() {
        for (word, text, expected) in [
            ("bank", "Bankers at the embankment BANK", Some("Bankers at the embankment [BANK]")),
            ("carry", "She carries it", Some("She [carries] it")),
            ("hot dog", "Two hot dogs", Some("Two [hot dogs]")),
            ("банка", "В банке джем", Some("В [банке] джем")),
            ("魚", "猫が魚を見る", Some("猫が[魚]を見る")),
            ("bat", "The battle of bats", Some("The battle of [bats]")),
            ("run", "Still running", Some("Still [running]")),
            ("art", "An article", None),
            ("bank", "An embankment", None),
        ] {
            let actual = TextOccurrence::find(word, text).map(|occurrence| occurrence.to_string());
            assert_eq!(actual.as_deref(), expected);
        }
    }

    #[test]
    fn from_position_counts_characters_and_corrects_a_shifted_span() {
        let text = "é run, she ran, a run";
        for (start, end, expected) in [
            (11, Some(14), 12..15),
            (17, None, 19..22),
            (5, None, 19..22),
            (19, Some(22), 19..22),
            (1, None, 3..6),
        ] {
            let occurrence = TextOccurrence::from_position("run", text, start, end).unwrap();
            assert_eq!(occurrence.span(), expected);
        }
        let result = TextOccurrence::from_position("walk", text, 40, None);
        assert!(matches!(result, Err(Error::InvalidParameter { name: "position", .. })));
    }

    #[test]
    fn from_token_covers_a_form_that_differs_from_its_label() {
        for (line, start, label, expected) in [
            ("I said \"going", 6, "go", "going"),
            ("long ago", 4, "go", "ago"),
            ("so _very_", 2, "very", "very"),
            ("ate 2 hot  dogs", 3, "hot dog", "hot  dogs"),
            ("ein Ba\u{308}r", 3, "bär", "Ba\u{308}r"),
            ("in 1990 well-fed", 0, "fed", "fed"),
            ("魚を食べ", 6, "食べる", "食べ"),
        ] {
            assert_eq!(TextOccurrence::from_token(line, start..line.len(), label).form(), expected);
        }
    }

    #[test]
    fn to_quotation_keeps_one_sentence_and_marks_truncation() {
        let text = "First one. Then Dr. J. Crane left at 3.5 knots. Last one.";
        let quotation = TextOccurrence::find("crane", text).unwrap().to_quotation();
        assert_eq!(quotation.to_string(), "Then Dr. J. [Crane] left at 3.5 knots.");
        let long = TextOccurrence::new(&"née ".repeat(99), "crane", &" née".repeat(99));
        let quotation = long.to_quotation();
        assert!(quotation.before().starts_with("… née ") && quotation.after().ends_with(" née …"));
    }
}
