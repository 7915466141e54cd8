//! Detects the format and the dimension of a vector file from its first lines.

use std::cmp::Reverse;

use super::VectorFormat;

/// The number of leading bytes from which the format is detected.
pub const SAMPLE_BYTES: usize = 1 << 16;
/// The number of lines from which the dimension of a file without a header is inferred.
const SAMPLE_LINES: usize = 25;
/// The maximum number of dimensions that a valid header may declare.
const MAX_DIMENSIONS: u64 = 1 << 24;
/// The minimum count of numbers that marks a line as text. Binary data may parse as fewer by chance.
const MIN_TEXT_NUMBERS: u64 = 3;

/// The first line of a word2vec file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub word_count: u64,
    pub dimensions: u64,
}

impl Header {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let mut numbers = split_fields(str::from_utf8(line).ok()?).map(str::parse);
        match [numbers.next(), numbers.next(), numbers.next()] {
            [Some(Ok(word_count)), Some(Ok(dimensions)), None] => {
                Some(Self { word_count, dimensions })
            }
            _ => None,
        }
    }

    /// Returns the number of dimensions, or a message if either number is out of range.
    pub fn validate_dimensions(self) -> Result<usize, String> {
        let Self { word_count, dimensions } = self;
        if (1..=u32::MAX.into()).contains(&word_count) && (1..=MAX_DIMENSIONS).contains(&dimensions)
        {
            return Ok(dimensions as usize);
        }
        Err(format!(
            "the header declares {word_count} vectors of {dimensions} dimensions; expected 1 to {} \
             vectors of 1 to {MAX_DIMENSIONS} dimensions",
            u32::MAX
        ))
    }

    pub fn format_count_mismatch(self, actual: impl std::fmt::Display) -> String {
        format!("the header declares {} vectors, but the file has {actual}", self.word_count)
    }
}

/// Returns whether `byte` separates fields. Non-ASCII whitespace does not: it may be part of a word.
pub fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn split_fields(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split_ascii_whitespace()
}

/// Counts the numeric fields at the end of `line`, excluding the first field, which is the word.
pub fn count_trailing_numbers(line: &str) -> usize {
    let count = split_fields(line).rev().take_while(|field| field.parse::<f32>().is_ok()).count();
    count.min(split_fields(line).count().saturating_sub(1))
}

/// Returns the most frequent count of trailing numbers in `lines`. Ties go to the earlier line.
pub fn infer_dimensions<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let counts = Vec::from_iter(lines.take(SAMPLE_LINES).map(count_trailing_numbers));
    counts
        .iter()
        .copied()
        .min_by_key(|count| Reverse(counts.iter().filter(|&other| other == count).count()))
        .unwrap_or(0)
}

/// Distinguishes word2vec's text format, its binary format and GloVe's format.
pub fn detect_format(head: &[u8]) -> VectorFormat {
    let mut lines = head.splitn(2, |&byte| byte == b'\n');
    let (Some(header), Some(body)) = (lines.next().and_then(Header::parse), lines.next()) else {
        return VectorFormat::Glove;
    };
    let first_line =
        body.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let number_count = count_trailing_numbers(&String::from_utf8_lossy(first_line)) as u64;
    let starts_as_text = number_count >= header.dimensions.min(MIN_TEXT_NUMBERS);
    let is_invalid_utf8 = str::from_utf8(body).is_err_and(|error| error.error_len().is_some());
    if !starts_as_text && (is_invalid_utf8 || body.iter().any(is_control_byte)) {
        VectorFormat::Binary
    } else {
        VectorFormat::Word2vec
    }
}

fn is_control_byte(byte: &u8) -> bool {
    byte.is_ascii_control() && !byte.is_ascii_whitespace()
}

/// Returns whether the first line after any header is a word and at least two numbers, which
/// distinguishes vectors from a numeric table.
pub fn starts_with_vector(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim_ascii().is_empty());
    let Some(line) = lines.find(|line| Header::parse(line.as_bytes()).is_none()) else {
        return false;
    };
    count_trailing_numbers(line) >= 2
        && split_fields(line)
            .next()
            .is_some_and(|field| field.parse::<f32>().is_err() && !field.starts_with(['#', '%']))
}
