//! The Burmeister format: `B`, a name, the numbers of objects and attributes, the labels, and a row
//! of `X` and `.` for each object.

use std::io;

use polysem_io::{Error, Labels, Output, Progress, Result, Source, normalize};
use polysem_matrix::BinaryCsrMatrix;

use crate::Context;

/// A non-blank line, trimmed.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: u64,
    text: &'a str,
}

/// A line number and a message.
type ParseError = (u64, String);
/// The objects, the attributes and the crosses.
type ContextParts = (Labels, Labels, BinaryCsrMatrix);

impl Context {
    /// Reads a `.cxt` file.
    ///
    /// ```
    /// use polysem_concepts::{Context, Progress, Source};
    ///
    /// let text = "B\n\n2\n2\n\notter\nnewt\nswims\nlays eggs\nX.\nXX\n";
    /// let pond = Context::open_cxt(Source::text(text), &Progress::default())?;
    /// assert_eq!(pond.crosses().row(0), [0]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the input cannot be read or is malformed, or if `progress` is cancelled.
    pub fn open_cxt(source: impl Into<Source>, progress: &Progress) -> Result<Self> {
        let source = source.into();
        Self::from_cxt(&source.open()?.read_text(progress)?, &source, progress)
    }

    /// Returns whether the first non-blank line of `text` is `B`, in either case.
    pub fn is_cxt(text: &str) -> bool {
        iter_nonblank_lines(text).next().is_some_and(|line| line.text.eq_ignore_ascii_case("B"))
    }

    /// Parses `text` in the `.cxt` format. Messages name `source` as its file.
    ///
    /// # Errors
    ///
    /// Fails if `text` is malformed.
    pub fn from_cxt(text: &str, source: &Source, progress: &Progress) -> Result<Self> {
        let (objects, attributes, crosses) = parse_cxt(text)
            .or_else(|error| fill_blanks(text).and_then(|text| parse_cxt(&text).ok()).ok_or(error))
            .map_err(|(line, message)| Error::at_line(source.name(), line, message))?;
        let context = Self::new(objects, attributes, crosses)?;
        context.warn_of_duplicate_labels(&source.name(), progress);
        Ok(context)
    }

    /// Writes the context in the `.cxt` format.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails, if there are more than 2³⁰ cells, or if a label is
    /// blank, has leading or trailing spaces, or is not a single line.
    pub fn write_cxt(&self, output: &mut Output) -> io::Result<()> {
        self.check_fits_dense_format()?;
        self.check_labels(|label| trim_line(label) == label)?;
        let [object_count, attribute_count] = self.crosses().shape();
        writeln!(output, "B\n\n{object_count}\n{attribute_count}\n")?;
        for label in self.objects().iter().chain(self.attributes().iter()) {
            writeln!(output, "{label}")?;
        }
        let mut line = vec![b'\n'; attribute_count + 1];
        for row in self.crosses().rows() {
            line[..attribute_count].fill(b'.');
            for &attribute in row {
                line[attribute as usize] = b'X';
            }
            output.write_all(&line)?;
        }
        Ok(())
    }
}

/// Trims spaces, byte order marks and Ctrl-Z, which can end a DOS file.
fn trim_line(line: &str) -> &str {
    line.trim_matches([' ', '\t', '\u{a0}', '\u{feff}', '\u{1a}'])
}

fn iter_nonblank_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines =
        (1..).zip(text.lines()).map(|(number, line)| Line { number, text: trim_line(line) });
    lines.filter(|line| !line.text.is_empty())
}

/// Replaces blank labels with numbers, and spaces in rows with dots. ConExp parses by position, so
/// its files can have both.
fn fill_blanks(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let [object_count, attribute_count] =
        parse_shape(trim_line(lines.get(2)?), trim_line(lines.get(3)?))?;
    // The header is `B`, the name, the two counts and an optional blank line.
    let (header, body) = lines.split_at(if trim_line(lines.get(4)?).is_empty() { 5 } else { 4 });
    let (labels, rows) = body.split_at_checked(object_count + attribute_count)?;
    let mut filled = header.join("\n");
    for (label, number) in labels.iter().zip((1..=object_count).chain(1..=attribute_count)) {
        filled +=
            &if trim_line(label).is_empty() { format!("\n{number}") } else { format!("\n{label}") };
    }
    for row in rows {
        let (cells, padding) = row.split_at_checked(attribute_count).unwrap_or((row, ""));
        filled.extend(["\n", &cells.replace(' ', "."), padding]);
    }
    Some(filled)
}

fn parse_cxt(text: &str) -> Result<ContextParts, ParseError> {
    let lines: Vec<Line> = iter_nonblank_lines(text).collect();
    if !Context::is_cxt(text) {
        let line_number = lines.first().map_or(1, |line| line.number);
        return Err((line_number, "expected \"B\" as the first line of a .cxt file".into()));
    }
    // The context's name may be missing or numeric, so the shape starts at index 2 or 1. The first
    // candidate is used unless it is implausible, or only the second one parses.
    let mut candidates = [2, 1].into_iter().filter_map(|index| {
        let shape = parse_shape(lines.get(index)?.text, lines.get(index + 1)?.text)?;
        let is_plausible = index == 1
            || lines[1].text.parse::<u32>().is_err()
            || lines[3].number == lines[1].number + 2;
        Some((is_plausible, parse_body(lines[index + 1].number, shape, &lines[index + 2..])))
    });
    match (candidates.next(), candidates.next()) {
        (Some((false, _)), Some((_, second))) | (Some((_, Err(_))), Some((_, second @ Ok(_)))) => {
            second
        }
        (Some((_, first)), _) => first,
        (None, _) => {
            let message =
                "expected the number of objects, and the number of attributes on the next line";
            Err((lines[0].number + 2, message.into()))
        }
    }
}

fn parse_shape(object_count: &str, attribute_count: &str) -> Option<[usize; 2]> {
    Some([
        object_count.parse::<u32>().ok()? as usize,
        attribute_count.parse::<u32>().ok()? as usize,
    ])
}

/// Parses the labels and rows in `lines`, which follow the line with the number `header_end`.
fn parse_body(
    header_end: u64,
    [object_count, attribute_count]: [usize; 2],
    mut lines: &[Line],
) -> Result<ContextParts, ParseError> {
    let label_count = object_count + attribute_count;
    let row_count = if attribute_count == 0 { 0 } else { object_count };
    let expected_count = label_count + row_count;
    // One extra line is a comment directly after the header, unless it can be an extra row.
    let may_have_comment = lines.len() == expected_count + 1 && lines[0].number == header_end + 1;
    if may_have_comment
        && (row_count == 0 || parse_row(lines[label_count], attribute_count).is_err())
    {
        lines = &lines[1..];
    }
    if lines.len() != expected_count {
        let line = lines.get(expected_count).or(lines.last());
        let message = format!(
            "expected {expected_count} lines of names and crosses for {object_count} objects and \
             {attribute_count} attributes, got {}",
            lines.len()
        );
        return Err((line.map_or(header_end, |line| line.number), message));
    }
    let rows = lines[label_count..].iter().map(|&line| parse_row(line, attribute_count));
    let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
    rows.resize(object_count, Vec::new());
    let [objects, attributes] = [&lines[..object_count], &lines[object_count..label_count]]
        .map(|lines| lines.iter().map(|line| normalize(line.text)).collect());
    Ok((objects, attributes, BinaryCsrMatrix::from_rows(rows, attribute_count)))
}

fn parse_row(line: Line, attribute_count: usize) -> Result<Vec<u32>, ParseError> {
    let mut row = Vec::new();
    let mut cell_count = 0;
    for cell in line.text.chars().filter(|cell| !matches!(cell, ' ' | '\t')) {
        match cell {
            'X' | 'x' | '×' | '1' => row.push(cell_count as u32),
            '.' | '0' => {}
            _ => {
                let message = format!("expected 'X' or '.' in a row of crosses, got {cell:?}");
                return Err((line.number, message));
            }
        }
        cell_count += 1;
    }
    if cell_count != attribute_count {
        return Err((line.number, format!("expected {attribute_count} cells, got {cell_count}")));
    }
    Ok(row)
}
