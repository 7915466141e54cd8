//! Collects the running text that an extractor finds, with its line numbers in the source.

use polysem_io::{Error, Result};
use polysem_matrix::Boundary;
use polysem_matrix::internal::TextBlock;

/// Text without markup, in which each line break ends a unit.
#[derive(Clone, Debug, Default)]
pub struct RunningText {
    /// The text, with no line break at its end unless another block follows.
    pub text: String,
    /// The byte offset of each line of the verbatim text, with the source line where it starts.
    /// Each follows a space or a line break, or is the start of the text.
    line_starts: Vec<(usize, u64)>,
    /// The line and the description of markup that continues to the end of the file.
    pub(super) unclosed_markup: Option<(u64, String)>,
}

impl RunningText {
    /// Checks that no text of `file` is missing after this block.
    ///
    /// # Errors
    ///
    /// Fails if a tag, a comment or a skipped element continues to the end of the file.
    pub fn check_markup(&self, file: &str) -> Result<()> {
        match &self.unclosed_markup {
            Some((line, message)) => Err(Error::at_line(file, *line, message)),
            None => Ok(()),
        }
    }

    pub(super) fn append(&mut self, other: &Self) {
        let length = self.text.len();
        let line_starts = other.line_starts.iter().map(|&(offset, line)| (length + offset, line));
        self.line_starts.extend(line_starts);
        self.text.push_str(&other.text);
        self.unclosed_markup.clone_from(&other.unclosed_markup);
    }

    /// Removes and returns the text from the byte `offset`, which must be positive.
    pub(super) fn split_off(&mut self, offset: usize) -> Self {
        let index = self.line_starts.partition_point(|&(start, _)| start <= offset);
        let mut line_starts = vec![(0, self.line_starts[index - 1].1)];
        line_starts
            .extend(self.line_starts[index..].iter().map(|&(start, line)| (start - offset, line)));
        self.line_starts.retain(|&(start, _)| start < offset);
        Self {
            text: self.text.split_off(offset),
            line_starts,
            unclosed_markup: self.unclosed_markup.take(),
        }
    }

    /// Appends the text to `verbatim` with a line break before each line start. Byte offsets do
    /// not change.
    pub(crate) fn write_verbatim(&self, verbatim: &mut TextBlock) {
        for (index, &(start, line)) in self.line_starts.iter().enumerate() {
            match self.line_starts.get(index + 1) {
                Some(&(end, _)) => verbatim.push_record(&self.text[start..end - 1], line),
                None => verbatim.push_lines(&self.text[start..], line),
            }
        }
    }
}

/// What precedes the next word. Between two words, the greatest one that was pushed applies.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Separator {
    #[default]
    None,
    Space,
    Join,
    /// A boundary that does not end a unit.
    LineStart,
    UnitEnd,
}

/// Builds [`RunningText`]. Separators are written only between words, so no unit is empty.
pub struct TextWriter {
    /// The finest boundary that ends a unit. Finer ones become spaces.
    min_boundary: Boundary,
    /// The tokenizer of markup may deliver a character in parts.
    bytes: Vec<u8>,
    line_starts: Vec<(usize, u64)>,
    /// The last bytes of words, which outlive [`take_text`](Self::take_text).
    tail: [u8; 4],
    separator: Separator,
    /// The number of the last line start, or `None` before the first word of the file.
    last_line: Option<u64>,
}

impl TextWriter {
    pub fn new(min_boundary: Boundary) -> Self {
        Self {
            min_boundary,
            bytes: Vec::new(),
            line_starts: Vec::new(),
            tail: [0; 4],
            separator: Separator::None,
            last_line: None,
        }
    }

    /// Appends `text` from the source line `line`. It may have line breaks only at its ends, where
    /// they are spaces.
    #[inline]
    pub fn push_text(&mut self, text: &[u8], line: u64) {
        if text.first().is_some_and(u8::is_ascii_whitespace) {
            self.push_space();
        }
        let words = text.trim_ascii();
        if words.is_empty() {
            return;
        }
        let starts_line = match (std::mem::take(&mut self.separator), self.last_line) {
            (_, None) => true,
            (Separator::None | Separator::Join, _) => false,
            (Separator::Space, Some(last_line)) => {
                // A quotation is taken from one line, so no line starts inside a sentence.
                let starts_line = line != last_line && self.ends_with_sentence();
                self.bytes.push(b' ');
                starts_line
            }
            (Separator::LineStart, _) => {
                self.bytes.push(b' ');
                true
            }
            (Separator::UnitEnd, _) => {
                self.bytes.push(b'\n');
                true
            }
        };
        if starts_line {
            self.line_starts.push((self.bytes.len(), line));
            self.last_line = Some(line);
        }
        self.bytes.extend_from_slice(words);
        for &byte in &words[words.len().saturating_sub(self.tail.len())..] {
            self.tail = [self.tail[1], self.tail[2], self.tail[3], byte];
        }
        if text.last().is_some_and(u8::is_ascii_whitespace) {
            self.push_space();
        }
    }

    /// Returns whether the text ends with a terminator, and not with an abbreviation such as `Mr.`.
    pub fn ends_with_sentence(&self) -> bool {
        match self.tail {
            [.., b'!' | b'?'] | [.., 0xE3, 0x80, 0x82] => true,
            [letters @ .., b'.'] => !letters.iter().any(u8::is_ascii_uppercase),
            _ => false,
        }
    }

    pub fn push_space(&mut self) {
        self.separator = self.separator.max(Separator::Space);
    }

    /// Joins the previous word and the next one, whatever white space is between them.
    pub fn join_words(&mut self) {
        self.separator = self.separator.max(Separator::Join);
    }

    pub fn push_boundary(&mut self, boundary: Boundary) {
        let ends_unit = boundary >= self.min_boundary;
        self.separator =
            self.separator.max(if ends_unit { Separator::UnitEnd } else { Separator::LineStart });
    }

    /// Returns whether there are at least `min_bytes` of text, with no incomplete character.
    #[inline]
    pub fn has_text(&self, min_bytes: usize) -> bool {
        self.bytes.len() >= min_bytes
            && (self.separator != Separator::None || self.bytes.last().is_some_and(u8::is_ascii))
    }

    /// Returns the text since the last call.
    pub fn take_text(&mut self) -> Result<RunningText> {
        let capacity = self.bytes.len();
        let bytes = std::mem::replace(&mut self.bytes, Vec::with_capacity(capacity));
        let text = String::from_utf8(bytes).map_err(|error| Error::invalid(error.to_string()))?;
        Ok(RunningText {
            text,
            line_starts: std::mem::take(&mut self.line_starts),
            unclosed_markup: None,
        })
    }
}
