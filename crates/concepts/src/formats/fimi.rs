//! The FIMI format: one line for each object, listing the numbers of its attributes.

use std::io;

use foldhash::HashMap;
use polysem_io::{Error, Labels, Output, Progress, Result, Source};
use polysem_matrix::BinaryCsrMatrix;

use super::checks::find_duplicate;
use crate::Context;

/// The line of a last object that has no attributes. Other programs read it as blank, and it is
/// unlikely to occur by accident.
const LAST_EMPTY_OBJECT: &str = " \t ";
/// The exclusive upper bound of the attribute numbers that are looked up in an array instead of a
/// hash map.
const DIRECT_LOOKUP_LIMIT: u64 = 1 << 22;
/// The maximum number of decimal digits that cannot overflow `u64`.
const MAX_DIGITS: usize = 19;
/// The maximum number of characters of an invalid token that an error message quotes.
const MAX_QUOTED_LENGTH: usize = 40;

impl Context {
    /// Reads a FIMI file. Each object is labelled with its line number, and each attribute with its
    /// number. An empty line is an object without attributes, unless only empty lines follow it.
    ///
    /// ```
    /// use polysem_concepts::{Context, Progress, Source};
    ///
    /// let context = Context::open_fimi(Source::text("7\n90 7\n"), &Progress::default())?;
    /// assert!(context.attributes().iter().eq(["7", "90"]));
    /// assert_eq!(context.crosses().row(1), [0, 1]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the input cannot be read or is malformed, or if `progress` is cancelled.
    pub fn open_fimi(source: impl Into<Source>, progress: &Progress) -> Result<Self> {
        let source = source.into();
        Self::from_fimi(&source.open()?.read_text(progress)?, &source)
    }

    /// Parses `text` in the FIMI format, after the lines that the table options of `source` skip.
    ///
    /// # Errors
    ///
    /// Fails if a token is not an attribute number, or if `text` is a dense grid of 0 and 1.
    pub fn from_fimi(text: &str, source: &Source) -> Result<Self> {
        let file = source.name();
        let options = source.table_options();
        let skipped_count =
            options.skip_rows.saturating_add(usize::from(options.has_header == Some(true)));
        let text = &text[text.split_inclusive('\n').take(skipped_count).map(str::len).sum()..];
        let has_end_marker = text.lines().next_back() == Some(LAST_EMPTY_OBJECT);
        let text = if has_end_marker { text } else { text.trim_ascii_end() };
        let Transactions { mut items, offsets, attribute_numbers } = parse_transactions(text)
            .map_err(|(line, token)| {
                let token: String = token.chars().take(MAX_QUOTED_LENGTH).collect();
                let message = format!("expected an attribute number in a FIMI file, got {token:?}");
                Error::at_line(&file, line + skipped_count as u64, message)
            })?;
        // A grid has at least two lines, all with the same number of three or more items.
        let is_grid = offsets.len() > 2
            && offsets[1] > 2
            && offsets.windows(2).all(|line| line[1] - line[0] == offsets[1]);
        if is_grid && attribute_numbers.iter().all(|&number| number <= 1) {
            let message =
                "this is a grid of 0 and 1, but a FIMI line lists the numbers of its attributes";
            return Err(Error::at_line(file, 1, message));
        }

        // Reindex the attributes in ascending order of their numbers.
        let mut sorted_numbers: Vec<(u64, usize)> =
            attribute_numbers.into_iter().zip(0..).collect();
        sorted_numbers.sort_unstable();
        let mut columns = vec![0; sorted_numbers.len()];
        for (column, &(_, item)) in (0..).zip(&sorted_numbers) {
            columns[item] = column;
        }
        for item in &mut items {
            *item = columns[*item as usize];
        }
        Self::new(
            Labels::from_numbers(1..offsets.len() as u64),
            Labels::from_numbers(sorted_numbers.iter().map(|&(number, _)| number)),
            BinaryCsrMatrix::from_compressed(offsets, items, 0),
        )
    }

    /// Writes the context in the FIMI format. Attributes keep their labels if those are all
    /// distinct numbers, and are otherwise numbered from 0.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    pub fn write_fimi(&self, output: &mut Output) -> io::Result<()> {
        let numbers = assign_fimi_numbers(self.attributes(), 0);
        for (line_number, row) in (1..).zip(self.crosses().rows()) {
            let mut items: Vec<&str> = row.iter().map(|&attribute| &numbers[attribute]).collect();
            if row.is_empty() && line_number == self.objects().len() {
                items.push(LAST_EMPTY_OBJECT);
            }
            writeln!(output, "{}", items.join(" "))?;
        }
        Ok(())
    }
}

struct Transactions {
    /// The items of all lines, as indices into `attribute_numbers`.
    items: Vec<u32>,
    /// The CSR offsets of the lines in `items`.
    offsets: Vec<u64>,
    /// The distinct numbers in the file, in order of first occurrence.
    attribute_numbers: Vec<u64>,
}

/// Parses `text` in one pass. An error is the line number and the text of an invalid token.
fn parse_transactions(text: &str) -> Result<Transactions, (u64, &str)> {
    const UNASSIGNED: u32 = u32::MAX;
    let mut items = Vec::with_capacity(text.len() / 2);
    let mut offsets = vec![0];
    let mut attribute_numbers = Vec::new();
    let mut direct_lookup = Vec::new();
    let mut hashed_lookup = HashMap::default();
    let bytes = text.as_bytes();
    let mut position = 0;
    while position < bytes.len() {
        // Read zero or more digits, which must be followed by whitespace.
        let start = position;
        let mut number = 0u64;
        while let Some(digit @ 0..=9) = bytes.get(position).map(|byte| byte.wrapping_sub(b'0')) {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            position += 1;
        }
        let delimiter = bytes.get(position).copied().unwrap_or(b'\n');
        if !delimiter.is_ascii_whitespace() || position - start > MAX_DIGITS {
            let token = text[start..].split_ascii_whitespace().next().unwrap_or("");
            return Err((offsets.len() as u64, token));
        }
        if position > start {
            // Intern the number.
            if number < DIRECT_LOOKUP_LIMIT && number as usize >= direct_lookup.len() {
                direct_lookup.resize(number as usize + 1, UNASSIGNED);
            }
            let item = direct_lookup
                .get_mut(number as usize)
                .unwrap_or_else(|| hashed_lookup.entry(number).or_insert(UNASSIGNED));
            if *item == UNASSIGNED {
                *item = attribute_numbers.len() as u32;
                attribute_numbers.push(number);
            }
            items.push(*item);
        }
        position += 1;
        if delimiter == b'\n' || position == bytes.len() {
            offsets.push(items.len() as u64);
        }
    }
    Ok(Transactions { items, offsets, attribute_numbers })
}

/// Returns `labels` if they are all distinct numbers, or else consecutive numbers from
/// `first_number`.
pub(crate) fn assign_fimi_numbers(labels: &Labels, first_number: u64) -> Labels {
    if labels.iter().all(is_canonical_number) && find_duplicate(labels).is_none() {
        labels.clone()
    } else {
        Labels::from_numbers((first_number..).take(labels.len()))
    }
}

fn is_canonical_number(label: &str) -> bool {
    label.len() <= MAX_DIGITS
        && label.parse::<u64>().is_ok_and(|number| number.to_string() == label)
}
