//! The lines after a MatrixMarket file's header.

use super::header::{Header, Symmetry};
use crate::CsrMatrix;
use crate::exchange::coo::CooBuffer;
use crate::exchange::{describe_out_of_range, is_in_range};
use polysem_io::InputBlock;
use polysem_io::{Error, Result};

/// The maximum number of digits for which an `f64` represents every integer exactly.
const MAX_EXACT_DIGITS: usize = 15;

/// The entries parsed so far. In the array format, they get their indices once all are read.
pub struct ParsedEntries {
    buffer: CooBuffer,
    /// In a symmetric file, the first line with an entry above the diagonal, and the first below.
    first_triangle_lines: [Option<u64>; 2],
}

impl ParsedEntries {
    pub fn parse(block: InputBlock, header: &Header) -> Result<Self> {
        const ESTIMATED_LINE_BYTES: usize = 8;
        let buffer = CooBuffer::with_capacity(block.text.len() / ESTIMATED_LINE_BYTES);
        let mut entries = Self { buffer, first_triangle_lines: [None; 2] };
        let mut rest = block.text;
        let mut line = block.first_line;
        while !rest.is_empty() {
            (entries.parse_line(&mut rest, line, header))
                .map_err(|message| Error::at_line(block.file, line, message))?;
            line += 1;
        }
        Ok(entries)
    }

    /// Parses and consumes the first line of `rest`.
    #[inline]
    fn parse_line(&mut self, rest: &mut &str, line: u64, header: &Header) -> Result<(), String> {
        let (row, column, value) = match parse_entry_fast(rest, header) {
            Some(entry) => entry,
            None => {
                let text;
                (text, *rest) = rest.split_once('\n').unwrap_or((rest, ""));
                let text = text.trim_ascii();
                if text.is_empty() || text.starts_with('%') {
                    return Ok(());
                }
                parse_entry(text, header)?
            }
        };
        if header.kind.symmetry != Symmetry::General && !header.kind.is_array {
            if row != column {
                self.first_triangle_lines[usize::from(row > column)].get_or_insert(line);
            } else if header.kind.symmetry == Symmetry::Skew && value != 0.0 {
                return Err(format!(
                    "a skew-symmetric matrix must have a zero diagonal, got {value}"
                ));
            }
        }
        self.buffer.push(row, column, value);
        Ok(())
    }

    /// Appends the entries of later lines.
    pub fn append(&mut self, later: &Self, header: &Header) -> Result<()> {
        self.buffer.append(&later.buffer);
        self.first_triangle_lines =
            [0, 1].map(|side| self.first_triangle_lines[side].or(later.first_triangle_lines[side]));
        self.check_max_entry_count(header)
    }

    fn check_max_entry_count(&self, header: &Header) -> Result<()> {
        if self.buffer.len() as u64 <= header.entry_count {
            return Ok(());
        }
        let message = format!("expected {} entries, got more", header.entry_count);
        Err(Error::at_line(&header.file, header.line, message))
    }

    /// Returns the matrix, once the whole file is parsed.
    pub fn finish(self, header: &Header) -> Result<CsrMatrix> {
        self.check_max_entry_count(header)?;
        let expected = header.entry_count;
        let actual = self.buffer.len() as u64;
        if actual < expected {
            let message =
                format!("the file is truncated: expected {expected} entries, got {actual}");
            return Err(Error::at_line(&header.file, header.line, message));
        }
        if let [Some(above), Some(below)] = self.first_triangle_lines {
            let message = "there are entries on both sides of the diagonal, which would count \
                           twice; list one side, or declare the matrix general";
            return Err(Error::at_line(&header.file, above.max(below), message));
        }
        let entries = if header.kind.is_array {
            assign_array_positions(&self.buffer, header)
        } else {
            self.buffer
        };
        let buffer = match header.kind.symmetry {
            Symmetry::General => entries,
            Symmetry::Symmetric => mirror_entries(entries, 1.0),
            Symmetry::Skew => mirror_entries(entries, -1.0),
        };
        buffer.into_csr(header.shape).map_err(|message| Error::in_file(&header.file, message))
    }
}

/// Parses and consumes the first line of `rest` if it is a valid `row column value` with single
/// spaces, as nearly all lines are.
#[inline]
fn parse_entry_fast(rest: &mut &str, header: &Header) -> Option<(u32, u32, f64)> {
    if header.kind.is_array {
        return None;
    }
    let text = rest.as_bytes();
    let is_pattern = header.kind.is_pattern;
    let (row, offset) = parse_digits(text, 0, b' ')?;
    let (column, offset) = parse_digits(text, offset, if is_pattern { b'\n' } else { b' ' })?;
    let (value, end) = match parse_digits(text, offset, b'\n') {
        _ if is_pattern => (1.0, offset),
        Some((integer, end)) => (integer as i64 as f64, end),
        None => {
            let end = offset + memchr::memchr(b'\n', &text[offset..])?;
            (rest[offset..end].parse().ok().filter(|&value| is_in_range(value))?, end + 1)
        }
    };
    let entry = (to_index(row, header.shape[0])?, to_index(column, header.shape[1])?, value);
    *rest = &rest[end..];
    Some(entry)
}

/// Returns the integer from `start` up to the byte `terminator`, and the offset after that byte.
#[inline]
fn parse_digits(text: &[u8], start: usize, terminator: u8) -> Option<(u64, usize)> {
    let mut number = 0_u64;
    let mut offset = start;
    while let digit @ b'0'..=b'9' = *text.get(offset)? {
        number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
        offset += 1;
    }
    (text[offset] == terminator && (1..=MAX_EXACT_DIGITS).contains(&(offset - start)))
        .then_some((number, offset + 1))
}

/// Converts a 1-based `number` to an index below `length`.
#[inline]
fn to_index(number: u64, length: usize) -> Option<u32> {
    number.checked_sub(1).filter(|&index| index < length as u64).map(|index| index as u32)
}

/// Returns the entry on a line with any spacing, or an error message.
fn parse_entry(line: &str, header: &Header) -> Result<(u32, u32, f64), String> {
    let mut fields = line.split_ascii_whitespace();
    let (row, column) = match header.shape {
        _ if header.kind.is_array => (0, 0),
        [row_count, column_count] => (
            parse_index(fields.next(), "row", row_count)?,
            parse_index(fields.next(), "column", column_count)?,
        ),
    };
    let value = if header.kind.is_pattern {
        1.0
    } else {
        parse_value(fields.next().ok_or("the value is missing")?)?
    };
    match fields.next() {
        Some(extra) => Err(format!("{extra:?} follows a complete entry")),
        None => Ok((row, column, value)),
    }
}

fn parse_index(field: Option<&str>, name: &str, length: usize) -> Result<u32, String> {
    let field = field.ok_or_else(|| format!("the {name} is missing"))?;
    let index = field.parse().ok().and_then(|number| to_index(number, length));
    index.ok_or_else(|| format!("the {name} {field:?} is not a number from 1 to {length}"))
}

fn parse_value(field: &str) -> Result<f64, String> {
    // Fortran writes the exponent of a double after a D.
    let value = field.parse().or_else(|_| field.replace(['D', 'd'], "e").parse());
    value.ok().filter(|&value| is_in_range(value)).ok_or_else(|| describe_out_of_range(field))
}

/// Returns the nonzero values of an array file with their indices. They are in column-major order,
/// and a symmetric matrix lists only its lower triangle.
fn assign_array_positions(entries: &CooBuffer, header: &Header) -> CooBuffer {
    let [row_count, column_count] = header.shape.map(|length| length as u32);
    let get_first_row = |column: u32| match header.kind.symmetry {
        Symmetry::General => 0,
        Symmetry::Symmetric => column,
        Symmetry::Skew => column + 1,
    };
    let positions = (0..column_count)
        .flat_map(|column| (get_first_row(column)..row_count).map(move |row| (row, column)));
    let mut buffer = CooBuffer::default();
    for ((.., value), (row, column)) in
        entries.iter().zip(positions).filter(|&((.., value), _)| value != 0.0)
    {
        buffer.push(row, column, value);
    }
    buffer
}

/// Adds the transpose of the off-diagonal entries, multiplied by `sign`.
fn mirror_entries(mut buffer: CooBuffer, sign: f64) -> CooBuffer {
    let mut mirrored = CooBuffer::with_capacity(buffer.len());
    for (row, column, value) in buffer.iter().filter(|(row, column, _)| row != column) {
        mirrored.push(column, row, sign * value);
    }
    buffer.append(&mirrored);
    buffer
}
