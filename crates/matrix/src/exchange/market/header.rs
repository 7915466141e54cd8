//! The lines before a MatrixMarket file's entries: the banner, the comments and the size.

use crate::exchange::{COMPLEX_VALUES_MESSAGE, validate_shape};
use polysem_io::InputBlock;
use polysem_io::{Error, Result};

pub const BANNER: &str = "%%MatrixMarket";
/// The comment prefixes of a row and a column label, which follows as a JSON string.
pub const LABEL_PREFIXES: [&str; 2] = ["% row label: ", "% column label: "];

/// The format that the banner declares.
#[derive(Clone, Copy)]
pub struct MatrixKind {
    /// Every value is listed, column by column, without its indices.
    pub is_array: bool,
    /// Entries have no value field, and are 1.
    pub is_pattern: bool,
    pub symmetry: Symmetry,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    General,
    Symmetric,
    Skew,
}

pub struct Header {
    pub file: String,
    /// The number of the size line.
    pub line: u64,
    pub kind: MatrixKind,
    pub shape: [usize; 2],
    /// The declared number of entries.
    pub entry_count: u64,
    /// The row and column labels. Either list may be empty.
    pub labels: [Vec<String>; 2],
}

/// Returns whether `word` is [`BANNER`]. Some programs write it with one percent sign.
pub fn is_banner(word: &str) -> bool {
    [BANNER, &BANNER[1..]].iter().any(|banner| word.eq_ignore_ascii_case(banner))
}

/// An incremental parser of a header.
#[derive(Default)]
pub struct HeaderReader {
    kind: Option<MatrixKind>,
    labels: [Vec<String>; 2],
}

impl HeaderReader {
    /// Consumes lines of `block` until the header is complete or the block is empty.
    pub fn read(&mut self, block: &mut InputBlock) -> Result<Option<Header>> {
        while !block.text.is_empty() {
            let (text, rest) = block.text.split_once('\n').unwrap_or((block.text, ""));
            let text = text.trim_ascii();
            let file = block.file;
            let line = block.first_line;
            block.text = rest;
            block.first_line += 1;
            let to_error = |message| Error::at_line(file, line, message);
            match self.kind {
                _ if text.is_empty() => {}
                None => self.kind = Some(MatrixKind::parse(text).map_err(to_error)?),
                Some(_) if text.starts_with('%') => self.read_comment(text).map_err(to_error)?,
                Some(kind) => {
                    let (shape, entry_count) = kind.parse_size(text).map_err(to_error)?;
                    let labels = self.take_labels(shape).map_err(to_error)?;
                    let file = file.to_owned();
                    return Ok(Some(Header { file, line, kind, shape, entry_count, labels }));
                }
            }
        }
        Ok(None)
    }

    fn read_comment(&mut self, comment: &str) -> Result<(), String> {
        for (prefix, labels) in LABEL_PREFIXES.iter().zip(&mut self.labels) {
            if let Some(label) = comment.strip_prefix(prefix) {
                let label = serde_json::from_str(label)
                    .map_err(|_| format!("the label must be a quoted JSON string, got {label}"))?;
                labels.push(label);
            }
        }
        Ok(())
    }

    fn take_labels(&mut self, shape: [usize; 2]) -> Result<[Vec<String>; 2], String> {
        for ((labels, length), axis) in self.labels.iter().zip(shape).zip(["row", "column"]) {
            if !labels.is_empty() && labels.len() != length {
                return Err(format!("expected {length} {axis} labels, got {}", labels.len()));
            }
        }
        Ok(std::mem::take(&mut self.labels))
    }
}

impl MatrixKind {
    fn parse(banner: &str) -> Result<Self, String> {
        let banner = banner.to_ascii_lowercase();
        let words: Vec<_> = banner.split_ascii_whitespace().collect();
        let (layout, field, symmetry) = match words[..] {
            [first, "matrix", layout, field, symmetry] if is_banner(first) => {
                (layout, field, symmetry)
            }
            _ => {
                let example = "matrix coordinate real general";
                return Err(format!("expected a banner such as \"{BANNER} {example}\""));
            }
        };
        let is_array = match layout {
            "coordinate" => false,
            "array" => true,
            _ => return Err(format!("the format must be coordinate or array, got {layout:?}")),
        };
        let is_pattern = match field {
            "real" | "double" | "integer" | "unsigned-integer" => false,
            "pattern" if is_array => {
                return Err("the field pattern requires the coordinate format".into());
            }
            "pattern" => true,
            "complex" => return Err(COMPLEX_VALUES_MESSAGE.to_owned()),
            _ => return Err(format!("the field must be real, integer or pattern, got {field:?}")),
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            "symmetric" | "hermitian" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::Skew,
            _ => {
                let expected = "general, symmetric or skew-symmetric";
                return Err(format!("the symmetry must be {expected}, got {symmetry:?}"));
            }
        };
        Ok(Self { is_array, is_pattern, symmetry })
    }

    /// Returns the shape and the number of entries.
    fn parse_size(self, line: &str) -> Result<([usize; 2], u64), String> {
        let numbers: Result<Vec<u64>, _> = line.split_ascii_whitespace().map(str::parse).collect();
        let (row_count, column_count, entry_count) = match (self.is_array, numbers.as_deref()) {
            (false, Ok(&[row_count, column_count, entry_count])) => {
                (row_count, column_count, entry_count)
            }
            (true, Ok(&[row_count, column_count])) => {
                let dense_count = row_count.saturating_mul(column_count);
                let entry_count = match self.symmetry {
                    Symmetry::General => dense_count,
                    Symmetry::Symmetric => dense_count.saturating_add(row_count) / 2,
                    Symmetry::Skew => dense_count.saturating_sub(row_count) / 2,
                };
                (row_count, column_count, entry_count)
            }
            (false, _) => {
                return Err("expected the numbers of rows, columns and entries".into());
            }
            (true, _) => return Err("expected the numbers of rows and columns".into()),
        };
        if self.symmetry != Symmetry::General && row_count != column_count {
            return Err(format!(
                "a symmetric matrix must be square, got {row_count} × {column_count}"
            ));
        }
        Ok((validate_shape([row_count, column_count], entry_count)?, entry_count))
    }
}
