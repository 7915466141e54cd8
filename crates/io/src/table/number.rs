//! Parsing and formatting numbers.

use std::cell::OnceCell;

use serde::Serializer;

/// The valid magnitudes of a nonzero number. Sums and products of others could overflow.
const MAGNITUDE_RANGE: std::ops::RangeInclusive<f64> = 1e-100..=1e100;
const MINUS: char = '\u{2212}';

/// Appends the shortest decimal that parses back to `number`, with no point if it is an integer.
#[inline]
pub fn push_number(text: &mut Vec<u8>, number: f64) {
    match as_integer(number) {
        Some(digit @ 0..=9) => text.push(b'0' + digit as u8),
        Some(integer) => text.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes()),
        None => text.extend_from_slice(zmij::Buffer::new().format(number).as_bytes()),
    }
}

/// Returns `number` as an integer, if that is exact.
#[inline]
pub fn as_integer(number: f64) -> Option<i64> {
    Some(number as i64).filter(|&integer| integer as f64 == number && integer != i64::MAX)
}

/// Serializes a count without a decimal point if it is an integer, for `#[serde(serialize_with)]`.
///
/// # Errors
///
/// Fails if `serializer` does.
pub fn serialize_count<S: Serializer>(count: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match as_integer(*count) {
        Some(integer) => serializer.serialize_i64(integer),
        None => serializer.serialize_f64(*count),
    }
}

/// Returns the number in `cell`, or the reason that it is invalid. The first decimal mark of a
/// table is saved in `decimal_mark`.
#[inline]
pub(super) fn parse_cell(
    cell: &str,
    delimiter: u8,
    decimal_mark: &OnceCell<char>,
) -> Result<f64, &'static str> {
    // A semicolon delimiter implies decimal commas, and any other implies decimal points.
    let thousands_separator = if delimiter == b';' { '.' } else { ',' };
    if could_be_thousands(cell, thousands_separator) {
        return Err("could be thousands or a decimal; drop the separator, or add a 0");
    }
    let number = parse_number(cell).ok_or("is not a number")?;
    let mark = cell.chars().find(|mark| matches!(mark, '.' | ','));
    if mark.is_some_and(|mark| mark != *decimal_mark.get_or_init(|| mark)) {
        return Err("has a different decimal mark from the numbers above it");
    }
    if number != 0.0 && !MAGNITUDE_RANGE.contains(&number.abs()) {
        return Err("is not a number with a magnitude from 1e-100 to 1e100");
    }
    Ok(number)
}

/// Parses a number with either decimal mark, and either a hyphen or a minus sign.
#[inline]
fn parse_number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace(MINUS, "-").parse()).ok()
}

/// Returns whether `cell` is a number with digits, which excludes `nan` and `infinity`.
pub fn looks_numeric(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && parse_number(cell).is_some()
}

/// Returns whether a cell such as `1,234` is an integer with `mark` as its thousands separator.
fn could_be_thousands(cell: &str, mark: char) -> bool {
    let Some((high, low)) = cell.trim_start_matches(['-', '+', MINUS]).split_once(mark) else {
        return false;
    };
    (1..=3).contains(&high.len())
        && !high.starts_with('0')
        && low.len() == 3
        && high.bytes().all(|byte| byte.is_ascii_digit())
        && low.bytes().all(|byte| byte.is_ascii_digit())
}
