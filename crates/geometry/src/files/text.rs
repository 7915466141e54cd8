//! Reads the text formats: a word and its numbers on each line, with or without a header.

use polysem_io::{Error, Input, InputBlock, Progress, Result};

use super::builder::SpaceBuilder;
use super::layout::{Header, count_trailing_numbers, infer_dimensions, is_separator, split_fields};
use crate::WordSpace;

/// GloVe ends its file with this word, and excludes it from the count in the header.
const UNKNOWN_TOKEN: &str = "<unk>";

struct TextLayout {
    header: Option<Header>,
    /// The line number of the first vector.
    first_line: u64,
    dimensions: usize,
}

/// The entries of a block, up to its first error.
#[derive(Default)]
struct ParsedBlock {
    /// Each word with its line number.
    words: Vec<(String, u64)>,
    values: Vec<f32>,
    error: Option<Error>,
}

pub fn read_vectors(input: Input, limit: usize, progress: &Progress) -> Result<WordSpace> {
    let file_name = input.source().name();
    progress.start_stage("Reading vectors", input.source().query_size()?);
    // word2vec truncates long words in the middle of a UTF-8 sequence.
    let input = if input.source().encoding().is_some() { input } else { input.into_lossy_utf8() };
    let mut reader = input.into_text(progress)?;
    let layout = TextLayout::detect(&file_name, reader.peek_lines(3)?)?;

    let mut builder = SpaceBuilder::new(file_name.clone(), "line", layout.dimensions);
    let mut lines_with_extra_numbers = Vec::new();
    let mut ends_with_unknown_token = false;
    let result = reader.parse_blocks(
        |text| Some(text.rfind('\n')? + 1),
        |block| Ok(layout.parse_block(block)),
        |ParsedBlock { words, values, error }| {
            for ((word, line), vector) in words.iter().zip(values.chunks(layout.dimensions)) {
                if count_trailing_numbers(word) > 0 {
                    lines_with_extra_numbers.push(*line);
                }
                builder.push(word, vector, *line);
                ends_with_unknown_token = word == UNKNOWN_TOKEN;
                // `parse_blocks` stops early only on an error. This error is discarded below.
                if builder.entry_count == limit {
                    return Err(Error::Cancelled);
                }
            }
            error.map_or(Ok(()), Err)
        },
    );
    if builder.entry_count < limit {
        result?;
        let entry_count = builder.entry_count as u64;
        let valid_counts = entry_count - u64::from(ends_with_unknown_token)..=entry_count;
        if let Some(header) = layout.header
            && !valid_counts.contains(&header.word_count)
        {
            let message = header.format_count_mismatch(entry_count);
            let header_line = layout.first_line - 1;
            return Err(Error::at_line(&file_name, header_line, message));
        }
    }
    if let Some(line) = lines_with_extra_numbers.first() {
        progress.warn(&format!(
            "{file_name}, line {line}: there are more than {} numbers, and the first are read as \
             part of the word (lines like this: {})",
            layout.dimensions,
            lines_with_extra_numbers.len()
        ));
    }
    builder.finish(progress)
}

impl TextLayout {
    fn detect(file_name: &str, sample: &str) -> Result<Self> {
        let lines = Vec::from_iter(
            (1_u64..).zip(sample.lines()).filter(|(_, line)| !line.trim_ascii().is_empty()),
        );
        let Some((&(line_number, first_line), body)) = lines.split_first() else {
            return Err(Error::at_line(file_name, 1, "the file is empty"));
        };
        let body_dimensions = infer_dimensions(body.iter().map(|&(_, line)| line));
        // In a file of one dimension, "7 2" is a word and its vector, and not a header.
        let header = Header::parse(first_line.as_bytes()).filter(|header| {
            header.dimensions == 1 || body_dimensions != 1 || header.word_count == body.len() as u64
        });
        let Some(header) = header else {
            let dimensions = infer_dimensions(lines.iter().map(|&(_, line)| line));
            if dimensions == 0 {
                let message = describe_unknown_format(first_line);
                return Err(Error::at_line(file_name, line_number, message));
            }
            return Ok(Self { header: None, first_line: line_number, dimensions });
        };
        let dimensions = header
            .validate_dimensions()
            .map_err(|message| Error::at_line(file_name, line_number, message))?;
        // Without this check, the extra numbers would silently become part of every word.
        if !body.is_empty()
            && body.iter().all(|(_, line)| count_trailing_numbers(line) > dimensions)
        {
            let message = format!(
                "the header declares {dimensions} dimensions, but the vectors have {body_dimensions}"
            );
            return Err(Error::at_line(file_name, line_number, message));
        }
        Ok(Self { header: Some(header), first_line: line_number + 1, dimensions })
    }

    fn parse_block(&self, block: InputBlock) -> ParsedBlock {
        let mut parsed = ParsedBlock::default();
        for (line_number, line) in (block.first_line..).zip(block.text.split('\n')) {
            let line = line.trim_ascii_end();
            if line_number < self.first_line || line.is_empty() {
                continue;
            }
            let start = parsed.values.len();
            let word = match self.parse_line_fast(line, &mut parsed.values) {
                Some(word) => Ok(word),
                None => {
                    parsed.values.truncate(start);
                    self.parse_line_from_end(line, &mut parsed.values)
                }
            };
            match word {
                Ok(word) => parsed.words.push((word.to_owned(), line_number)),
                Err(message) => {
                    parsed.error = Some(Error::at_line(block.file, line_number, message));
                    break;
                }
            }
        }
        parsed
    }

    /// Parses the common case in one pass: a word, and exactly one separator before each number.
    /// Returns the word, and appends the numbers to `values`.
    fn parse_line_fast<'a>(&self, line: &'a str, values: &mut Vec<f32>) -> Option<&'a str> {
        let word_end = line.bytes().position(is_separator).filter(|&end| end > 0)?;
        let mut rest = &line.as_bytes()[word_end..];
        for _ in 0..self.dimensions {
            let (_, number) = rest.split_first().filter(|&(&byte, _)| is_separator(byte))?;
            let (value, length) = fast_float2::parse_partial::<f32, _>(number).ok()?;
            if !value.is_finite() {
                return None;
            }
            values.push(value);
            rest = &number[length..];
        }
        rest.is_empty().then(|| &line[..word_end])
    }

    /// Parses `line` from right to left, so that the word may contain spaces.
    fn parse_line_from_end<'a>(
        &self,
        line: &'a str,
        values: &mut Vec<f32>,
    ) -> Result<&'a str, String> {
        let start = values.len();
        let mut rest = line;
        for _ in 0..self.dimensions {
            let Some((prefix, field)) = rest.rsplit_once([' ', '\t']) else {
                let actual = split_fields(line).count() - 1;
                let expected = self.dimensions;
                return Err(format!("expected {expected} numbers after the word, got {actual}"));
            };
            let value = field.parse().ok().filter(|value: &f32| value.is_finite());
            values.push(value.ok_or_else(|| format!("{field:?} is not a finite number"))?);
            rest = prefix.trim_ascii_end();
        }
        values[start..].reverse();
        let word = rest.trim_ascii();
        // Some tools write a vector for the space character.
        Ok(if word.is_empty() { " " } else { word })
    }
}

/// Returns the error message for a file whose lines do not end in numbers.
fn describe_unknown_format(line: &str) -> &'static str {
    let ends_with_digit = line.trim_ascii().ends_with(|last: char| last.is_ascii_digit());
    if line.contains([',', ';']) && ends_with_digit {
        "expected vectors with spaces or tabs as separators and \".\" as the decimal point"
    } else {
        "expected a polysem model, or vectors (a word and its numbers on each line)"
    }
}
