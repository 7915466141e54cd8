//! Splits text into units, which no window crosses.

use icu_segmenter::{SentenceSegmenter, SentenceSegmenterBorrowed};
use polysem_matrix::{Boundary, CooccurrenceOptions, Tokens};

use super::morphemes::FULL_STOPS;

pub struct UnitSplitter {
    tokens: Tokens,
    has_dictionary: bool,
    /// The finest boundary in `stop_at`, which decides what a line break means.
    line_boundary: Boundary,
    sentence_segmenter: Option<SentenceSegmenterBorrowed<'static>>,
    unwrapped: String,
}

impl UnitSplitter {
    /// Returns a splitter for `options`, whose `stop_at` must be canonical, with the finest
    /// boundary first.
    pub fn new(options: &CooccurrenceOptions) -> Self {
        let has_sentences = options.stop_at.contains(&Boundary::Sentence);
        Self {
            tokens: options.tokens,
            has_dictionary: options.dictionary.is_some(),
            line_boundary: options.stop_at[0],
            sentence_segmenter: has_sentences.then(|| SentenceSegmenter::new(Default::default())),
            unwrapped: String::new(),
        }
    }

    /// Sets what a line break means: with `Line` it ends a unit, and with `Paragraph` only a blank
    /// line does.
    pub fn with_line_boundary(self, line_boundary: Boundary) -> Self {
        Self { line_boundary, ..self }
    }

    /// Returns the last byte offset where splitting `text` changes no token and no unit.
    pub fn find_last_split(&self, text: &str) -> Option<usize> {
        let mut pairs = text.chars().rev().skip(1).zip(text.char_indices().rev());
        let (_, (offset, _)) = pairs.find(|&(before, (_, after))| self.can_split(before, after))?;
        Some(offset)
    }

    fn can_split(&self, before: char, after: char) -> bool {
        match after {
            _ if before == '\n' => self.line_boundary == Boundary::Line,
            // Whether a full stop ends a sentence depends on the text up to the next letter.
            _ if self.sentence_segmenter.is_some() && !before.is_alphabetic() => false,
            // The analysis of a Japanese word depends on its whole sentence.
            _ if self.has_dictionary => FULL_STOPS.contains(&after) && before.is_alphabetic(),
            '、' | '。' | '，' => self.tokens != Tokens::Whitespace && before.is_alphabetic(),
            _ => after.is_ascii_whitespace() && !before.is_ascii_whitespace(),
        }
    }

    /// Calls `visit` with each span of `text`, its byte offset, and whether a unit ends after it.
    /// `is_first` and `is_last` are whether `text` starts and ends its document. In a span, every
    /// line break ends a unit.
    pub fn for_each_span<'a>(
        &'a mut self,
        mut text: &'a str,
        is_first: bool,
        is_last: bool,
        mut visit: impl FnMut(&str, usize, bool),
    ) {
        let mut offset = 0;
        if self.line_boundary == Boundary::Line {
            text = text.strip_suffix('\n').filter(|_| is_last).unwrap_or(text);
        } else {
            if is_first {
                offset = text.len() - text.trim_ascii_start().len();
                text = &text[offset..];
            }
            text = if is_last { text.trim_ascii_end() } else { text };
            unwrap_lines(text, self.line_boundary != Boundary::Document, &mut self.unwrapped);
            text = &self.unwrapped;
        }

        let mut span_start = 0;
        if let Some(sentence_segmenter) = self.sentence_segmenter {
            for end in
                sentence_segmenter.segment_str(text).filter(|&end| 0 < end && end < text.len())
            {
                let span = &text[span_start..end];
                let is_in_token = self.tokens == Tokens::Whitespace && !span.ends_with([' ', '\t']);
                if !span.ends_with('\n') && !is_in_token {
                    visit(span, offset + span_start, true);
                    span_start = end;
                }
            }
        }
        visit(&text[span_start..], offset + span_start, false);
    }
}

/// Replaces each line break and the white space after it with as many spaces, so that byte offsets
/// do not change. With `keeps_paragraphs`, a run that has a blank line ends in a line break.
fn unwrap_lines(mut text: &str, keeps_paragraphs: bool, unwrapped: &mut String) {
    unwrapped.clear();
    while let Some((line, rest)) = text.split_once('\n') {
        text = rest.trim_ascii_start();
        let whitespace = &rest[..rest.len() - text.len()];
        unwrapped.push_str(line);
        unwrapped.extend(std::iter::repeat_n(' ', whitespace.len()));
        unwrapped.push(if keeps_paragraphs && whitespace.contains('\n') { '\n' } else { ' ' });
    }
    unwrapped.push_str(text);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Tokenizer;

    fn tokenize_units(parts: &[&str], options: &CooccurrenceOptions) -> Vec<Vec<String>> {
        let mut splitter = UnitSplitter::new(options);
        let mut lines = String::new();
        for (index, part) in parts.iter().enumerate() {
            splitter.for_each_span(
                part,
                index == 0,
                index + 1 == parts.len(),
                |span, _, ends_unit| {
                    lines += span;
                    lines += if ends_unit { "\n" } else { "" };
                },
            );
            // No token continues in the next part.
            lines += " ";
        }
        lines.split('\n').map(|line| Tokenizer::new(options.tokens).tokenize(line)).collect()
    }

    #[test]
    fn find_last_split_preserves_tokens_and_units() {
        use Boundary::*;
        let pieces =
            ["otter", "Eel", "U.S", "3", ".", "?", "\"", " ", " ", "\n", "\n", "猫が", "。", "、"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let stop_at = [&[Line][..], &[Line, Sentence], &[Sentence], &[Paragraph], &[Document]];
            let options = CooccurrenceOptions {
                stop_at: rng.choice(stop_at).unwrap().to_vec(),
                tokens: rng.choice([Tokens::Words, Tokens::Whitespace]).unwrap(),
                ..CooccurrenceOptions::default()
            };
            let mut generate_text =
                || String::from_iter((0..8).map(|_| rng.choice(pieces).unwrap()));
            let start = generate_text();
            let end = generate_text();
            let Some(offset) = UnitSplitter::new(&options).find_last_split(&start) else {
                continue;
            };
            let text = start + &end;
            let (before, after) = text.split_at(offset);
            assert_eq!(
                tokenize_units(&[before, after], &options),
                tokenize_units(&[&text], &options),
                "{before:?} {after:?} {options:?}"
            );
        }
    }
}
