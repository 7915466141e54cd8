//! An uncompressed block of verbatim text, aligned with the token stream.

use std::ops::Range;

use memchr::memchr_iter;

/// Consecutive text from one source, with its line numbers and the end of each id's text.
///
/// The text is partitioned among the ids of the token stream: each id covers the bytes from the end
/// of the previous id to its end. A token ends with its last character, and the id that ends a unit
/// covers the punctuation and the line break after the unit's last token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextBlock {
    pub(super) text: String,
    /// In ascending order, and each at a character boundary.
    pub(super) id_ends: Vec<u32>,
    /// The byte offset and the number in the source of each line of `text`.
    pub(super) lines: Vec<(u32, u64)>,
}

impl TextBlock {
    /// Returns the text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the number of ids.
    pub fn id_count(&self) -> usize {
        self.id_ends.len()
    }

    /// Removes all text and ids.
    pub fn clear(&mut self) {
        self.text.clear();
        self.id_ends.clear();
        self.lines.clear();
    }

    /// Appends `text`, whose lines have consecutive numbers from `first_line`.
    pub fn push_lines(&mut self, text: &str, first_line: u64) {
        self.push_text(text, first_line..);
    }

    /// Appends `text` and a line break. All its lines have the number `line`, as those of a JSON
    /// record do.
    pub fn push_record(&mut self, text: &str, line: u64) {
        self.push_text(text, std::iter::repeat(line));
        self.push_text("\n", std::iter::repeat(line));
    }

    /// Appends ids that end at these byte offsets of the block's text.
    pub fn push_ids(&mut self, ends: &[u32]) {
        self.id_ends.extend_from_slice(ends);
    }

    /// Appends the ids `range` of `other`, with their text. If that includes the last id, the text
    /// after it is appended too. Panics if `range` is out of bounds.
    pub fn push_range(&mut self, other: &Self, range: Range<usize>) {
        let start = if range.start == 0 { 0 } else { other.id_ends[range.start - 1] };
        let end = match range.end {
            id_count if id_count == other.id_count() => other.text.len() as u32,
            0 => 0,
            id_count => other.id_ends[id_count - 1],
        };
        let offset = self.text.len() as u32;
        self.id_ends.extend(other.id_ends[range].iter().map(|id_end| id_end - start + offset));
        let line_numbers = other.lines[other.find_line(start)..].iter().map(|&(_, number)| number);
        self.push_text(&other.text[start as usize..end as usize], line_numbers);
    }

    /// Ends the current line, so that text that does not follow it in the source can be appended.
    pub fn terminate_line(&mut self) {
        if self.has_open_line() {
            self.text.push('\n');
        }
    }

    /// Returns whether the last line has no line break.
    pub(super) fn has_open_line(&self) -> bool {
        !self.text.is_empty() && !self.text.ends_with('\n')
    }

    /// Returns the index of the line that contains the byte at `offset`.
    pub(super) fn find_line(&self, offset: u32) -> usize {
        self.lines.partition_point(|&(start, _)| start <= offset).saturating_sub(1)
    }

    /// Appends `text`. `line_numbers` has one item for each of its lines. The first is ignored if
    /// that line continues an open one.
    pub(super) fn push_text(&mut self, text: &str, line_numbers: impl Iterator<Item = u64>) {
        let continues_line = self.has_open_line();
        let offset = self.text.len();
        let later_starts = memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
        let starts = [0].into_iter().chain(later_starts).filter(|&start| start < text.len());
        for (start, line_number) in starts.zip(line_numbers).skip(continues_line.into()) {
            self.lines.push(((offset + start) as u32, line_number));
        }
        self.text.push_str(text);
    }
}
