//! Splitting the text of a table into rows of cells.

use std::borrow::Cow;
use std::io::{Read, Take};

use csv::StringRecord;

use super::escape::trim_cell;
use crate::{Error, Result};

/// The maximum length of a row's text. Parsing takes another 8 bytes of memory for each cell.
const MAX_ROW_BYTES: usize = 1 << 24;

/// Where a row starts.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub offset: usize,
    pub line: u64,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub position: Position,
    cells: StringRecord,
    delimiter: u8,
}

impl Row {
    /// Returns a cell without its padding and quotes. It is empty past the end of the row.
    #[inline]
    pub fn cell(&self, index: usize) -> Cow<'_, str> {
        let raw = self.cells.get(index).unwrap_or("");
        let cell = trim_cell(raw);
        match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) if self.delimiter == b'\t' || raw.starts_with(' ') => {
                trim_cell(inner).replace("\"\"", "\"").into()
            }
            _ => cell.into(),
        }
    }

    /// Returns the cells up to the last non-blank one.
    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.trimmed_len()).map(|index| self.cell(index))
    }

    /// Returns the number of cells up to the last non-blank one.
    #[inline]
    pub fn trimmed_len(&self) -> usize {
        (0..self.cells.len())
            .rfind(|&index| !self.cell(index).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// Returns the number of cells, including trailing blank ones.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.cell(0) == other.cell(0) && self.cells().eq(other.cells())
    }

    /// Returns whether the two rows have the same non-blank value in some column.
    pub fn shares_value_with(&self, other: &Self) -> bool {
        self.cells()
            .zip(other.cells())
            .any(|(cell, other_cell)| !cell.is_empty() && cell == other_cell)
    }

    /// Returns whether this is a `# ` comment or Excel's `sep=` line. A hashtag is not a comment,
    /// and nor is a row whose first cell is the token `#`.
    pub fn is_comment(&self) -> bool {
        let first = self.cell(0);
        let after_hashes = first.trim_start_matches('#');
        let is_hashes_only =
            after_hashes.is_empty() && (self.delimiter == b' ' || self.trimmed_len() == 1);
        let is_excel_hint =
            first.len() <= "sep=,".len() && first.starts_with("sep=") && self.trimmed_len() == 1;
        is_excel_hint
            || after_hashes.len() < first.len() && (is_hashes_only || after_hashes.starts_with(' '))
    }

    /// Returns whether the row starts with a padded count, as `uniq -c` writes.
    pub fn starts_with_count(&self) -> bool {
        let first = self.cells.get(0).and_then(|cell| cell.strip_prefix(' '));
        let count_and_rest = first.and_then(|cell| cell.trim_start().split_once(' '));
        count_and_rest.is_some_and(|(count, _)| count.parse::<u64>().is_ok())
    }
}

/// Formats the cells for an error message, quoted and truncated.
impl std::fmt::Display for Row {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        const MAX_CHARACTER_COUNT: usize = 60;
        let text = Vec::from_iter(self.cells()).join(", ");
        let end = text.char_indices().nth(MAX_CHARACTER_COUNT).map_or(text.len(), |(end, _)| end);
        write!(formatter, "{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
    }
}

/// Reads the non-blank rows of a table.
pub struct RowReader<'a> {
    text: &'a str,
    file: &'a str,
    parser: csv::Reader<Take<&'a [u8]>>,
    start: Position,
    row: Row,
}

impl<'a> RowReader<'a> {
    /// Returns a reader of `text` from `start`. `text` must end in a blank line, and `file` is its
    /// name in errors.
    pub fn new(text: &'a str, file: &'a str, delimiter: u8, start: Position) -> Self {
        // With a tab delimiter, a lone quote is a corpus token and must not start a quoted field.
        let parser = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .quoting(delimiter != b'\t')
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes()[start.offset..].take(0));
        let row = Row { position: start, cells: StringRecord::new(), delimiter };
        Self { text, file, parser, start, row }
    }

    /// Returns the position after the last row that was read.
    pub fn position(&self) -> Position {
        let position = self.parser.position();
        Position {
            offset: self.start.offset + position.byte() as usize,
            line: self.start.line + position.line() - 1,
        }
    }

    pub fn next(&mut self) -> Result<Option<&Row>> {
        loop {
            // The parser skips empty lines, but reports the position before them.
            let Position { offset, line } = self.position();
            let empty_line_count = self.text[offset..].bytes().take_while(|&b| b == b'\n').count();
            self.row.position = Position {
                offset: offset + empty_line_count,
                line: line + empty_line_count as u64,
            };
            let line = self.row.position.line;

            self.parser.get_mut().set_limit((empty_line_count + MAX_ROW_BYTES) as u64);
            let read_result = self.parser.read_record(&mut self.row.cells);
            let end = self.position().offset;
            if end >= self.row.position.offset + MAX_ROW_BYTES {
                let message = "the row exceeds the limit of 16 MB; check that the file is a \
                               table, and has no unclosed quote";
                return Err(Error::at_line(self.file, line, message));
            }
            if !read_result.map_err(|error| Error::at_line(self.file, line, error))? {
                return Ok(None);
            }
            // `text` ends in a blank line, so only an unclosed quote reaches its end.
            if end == self.text.len() {
                return Err(Error::at_line(
                    self.file,
                    line,
                    "a quote is opened here and never closed",
                ));
            }
            // A run of spaces is one delimiter.
            let cells = &mut self.row.cells;
            if self.row.delimiter == b' ' && cells.iter().any(str::is_empty) {
                *cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
            }
            if self.row.trimmed_len() > 0 {
                return Ok(Some(&self.row));
            }
        }
    }
}
