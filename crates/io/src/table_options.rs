//! Overrides for the detection of a table's dialect and header.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Overrides for the layout of a table. By default the layout is detected.
///
/// ```
/// use polysem_io::table::{Table, TableOptions};
/// use polysem_io::{Progress, Source};
///
/// let options = TableOptions { has_header: Some(true), ..TableOptions::default() };
/// let source = Source::text("animal\notter\n").with_table_options(options);
/// let progress = Progress::default();
/// assert!(Table::open(source, &progress)?.read_words(&progress)?.iter().eq(["otter"]));
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TableOptions {
    /// The character between cells.
    pub delimiter: Option<Delimiter>,
    /// Whether the first row is a header.
    pub has_header: Option<bool>,
    /// The number of lines to skip before the table.
    pub skip_rows: usize,
    /// Whether every row below the header is data, as in a data frame. By default a copy of the
    /// header and a row of totals are skipped.
    pub keeps_all_rows: bool,
}

/// An ASCII character that separates cells. It parses from the character itself, or from `tab`,
/// `\t`, `comma`, `semicolon`, `bar` or `space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Delimiter(pub(crate) u8);

impl Delimiter {
    /// The delimiter of CSV.
    pub const COMMA: Self = Self(b',');
}

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self(match text.as_bytes() {
            b"tab" | b"\\t" | b"\t" => b'\t',
            b"comma" => b',',
            b"semicolon" => b';',
            b"bar" => b'|',
            b"space" | b" " => b' ',
            &[byte] if byte.is_ascii_punctuation() && byte != b'"' => byte,
            _ => {
                let expected =
                    "one ASCII punctuation character, tab, comma, semicolon, bar or space";
                return Err(Error::invalid_parameter("delimiter", format!("{text:?}"), expected));
            }
        }))
    }
}

impl TryFrom<String> for Delimiter {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Delimiter> for String {
    fn from(delimiter: Delimiter) -> Self {
        char::from(delimiter.0).to_string()
    }
}
