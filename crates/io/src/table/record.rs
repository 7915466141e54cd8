//! The labels and numbers in one row of data.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::escape::unescape_label;
use super::number::parse_cell;
use super::rows::{Position, Row};
use super::schema::Schema;
use crate::{Error, Result, normalize};

/// The positions of a schema's columns in a table.
#[derive(Debug)]
pub(super) struct Layout {
    pub delimiter: u8,
    pub start: Position,
    /// For each column of the schema, its index in a row.
    pub positions: Vec<Option<usize>>,
    pub max_cell_count: usize,
    pub header: Option<Row>,
    /// Whether a later copy of the header is skipped, as where files were concatenated.
    pub skips_repeated_headers: bool,
    /// The decimal mark of the first number that has one.
    pub decimal_mark: OnceCell<char>,
}

/// One row of data. Columns are numbered as in the [`Schema`], wherever the table has them.
#[derive(Debug)]
pub struct Record<'a> {
    file: &'a str,
    schema: &'a Schema,
    layout: &'a Layout,
    row: &'a Row,
}

impl<'a> Record<'a> {
    #[inline]
    pub(super) fn new(
        file: &'a str,
        schema: &'a Schema,
        layout: &'a Layout,
        row: &'a Row,
    ) -> Result<Self> {
        let record = Self { file, schema, layout, row };
        if row.trimmed_len() > layout.max_cell_count {
            let message =
                format!("expected {} cells, got {}", layout.max_cell_count, row.trimmed_len());
            return Err(record.row_error(message));
        }
        Ok(record)
    }

    /// Returns the number of the row's first line, from 1.
    pub fn line(&self) -> u64 {
        self.row.position.line
    }

    /// Returns whether the table has the optional `column`.
    pub fn has_column(&self, column: usize) -> bool {
        self.layout.positions[column].is_some()
    }

    /// Returns whether this row has a non-blank cell in `column`.
    pub fn is_filled(&self, column: usize) -> bool {
        self.layout.positions[column].is_some_and(|position| !self.row.cell(position).is_empty())
    }

    /// Returns whether this row has a cell in `column`, even a blank one.
    pub fn has_cell(&self, column: usize) -> bool {
        self.layout.positions[column].is_some_and(|position| position < self.row.len())
    }

    /// Returns the label in `column`, in Unicode normal form C.
    ///
    /// # Errors
    ///
    /// Fails if the cell is blank, or has a tab or a line break.
    #[inline]
    pub fn read_label(&self, column: usize) -> Result<Cow<'a, str>> {
        parse_label(self.require_cell(column)?).map_err(|reason| {
            self.row_error(format!("the {} {reason}", self.get_column_name(column)))
        })
    }

    /// Returns the [label](Self::read_label) in an optional column, unless the cell is absent or
    /// blank.
    ///
    /// # Errors
    ///
    /// Fails if the cell has a tab or a line break.
    pub fn read_optional_label(&self, column: usize) -> Result<Option<String>> {
        self.is_filled(column).then(|| Ok(self.read_label(column)?.into_owned())).transpose()
    }

    /// Parses `column` as a finite number, with a decimal point or a decimal comma.
    ///
    /// # Errors
    ///
    /// Fails if the cell is blank, or is not an unambiguous number in range.
    #[inline]
    pub fn read_number(&self, column: usize) -> Result<f64> {
        let cell = self.require_cell(column)?;
        parse_cell(&cell, self.layout.delimiter, &self.layout.decimal_mark).map_err(|reason| {
            self.row_error(format!("the {} {cell:?} {reason}", self.get_column_name(column)))
        })
    }

    /// Parses `column` as a non-negative number.
    ///
    /// # Errors
    ///
    /// Fails as [`read_number`](Self::read_number) does, or if the number is negative.
    #[inline]
    pub fn read_weight(&self, column: usize) -> Result<f64> {
        let weight = self.read_number(column)?;
        if weight < 0.0 {
            let message = format!("the {} {weight} is negative", self.get_column_name(column));
            return Err(self.row_error(message));
        }
        Ok(weight)
    }

    #[inline]
    fn require_cell(&self, column: usize) -> Result<Cow<'a, str>> {
        let cell = self.layout.positions[column].map(|position| self.row.cell(position));
        cell.filter(|cell| !cell.is_empty()).ok_or_else(|| {
            self.row_error(format!("the {} is missing", self.get_column_name(column)))
        })
    }

    fn get_column_name(&self, column: usize) -> &str {
        self.schema.columns[column].names[0]
    }

    /// Returns an error at the line of this row. If the row may be an unrecognized header, the
    /// error also lists the expected column names.
    #[cold]
    pub fn row_error(&self, mut message: String) -> Error {
        if self.layout.header.is_none() && self.row.position.line == self.layout.start.line {
            message += &format!(
                " (a header must name the columns {}; see `has_header` and `skip_rows`)",
                self.schema.describe()
            );
        }
        Error::at_line(self.file, self.row.position.line, message)
    }
}

/// Returns the unescaped and normalized label in `cell`, or the reason that it is invalid.
#[inline]
pub(super) fn parse_label(cell: Cow<'_, str>) -> Result<Cow<'_, str>, &'static str> {
    if cell.bytes().any(|byte| matches!(byte, b'\n' | b'\t')) {
        return Err("contains a tab or a line break; check for an unclosed quote");
    }
    Ok(match cell {
        Cow::Borrowed(cell) if !cell.contains('\'') => normalize(cell),
        cell => normalize(&unescape_label(&cell)).into_owned().into(),
    })
}
