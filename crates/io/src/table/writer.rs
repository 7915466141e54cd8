//! Writing tables that are safe to open in a spreadsheet, and that read back exactly.

use std::io;

use super::escape::escape_label;
use super::number::push_number;
use crate::{Labels, Output};

/// The delimiter of a written table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// TSV.
    Tab,
    /// CSV.
    Comma,
}

impl Separator {
    fn to_builder(self) -> csv::WriterBuilder {
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(if self == Self::Tab { b'\t' } else { b',' });
        builder
    }
}

/// Writes a header, then rows of labels and numbers.
pub struct TableWriter<'a, 'b> {
    csv: csv::Writer<&'a mut Output<'b>>,
    separator: Separator,
    cell: Vec<u8>,
}

impl std::fmt::Debug for TableWriter<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TableWriter").field("separator", &self.separator).finish_non_exhaustive()
    }
}

impl<'a, 'b> TableWriter<'a, 'b> {
    /// Writes `header` to `output`, and returns a writer for the rows.
    ///
    /// # Errors
    ///
    /// Fails if writing fails.
    pub fn new(
        output: &'a mut Output<'b>,
        separator: Separator,
        header: &[&str],
    ) -> io::Result<Self> {
        let mut writer =
            Self { csv: separator.to_builder().from_writer(output), separator, cell: Vec::new() };
        writer.write_record(header, &[])?;
        Ok(writer)
    }

    /// Writes a row. Numbers read back exactly, and `None` is an empty cell.
    ///
    /// An apostrophe is inserted wherever a spreadsheet could start a formula in a label, and
    /// [`Table`](super::Table) removes it again.
    ///
    /// # Errors
    ///
    /// Fails if writing fails, or a label has a tab, a line break or a zero byte.
    pub fn write_record(&mut self, labels: &[&str], numbers: &[Option<f64>]) -> io::Result<()> {
        for label in labels {
            push_label(&mut self.cell, label, self.separator)?;
            self.flush_cell()?;
        }
        for number in numbers {
            if let Some(number) = *number {
                push_number(&mut self.cell, number);
            }
            self.flush_cell()?;
        }
        self.csv.write_record(None::<&[u8]>).map_err(to_io_error)
    }

    /// Flushes the buffered rows.
    ///
    /// # Errors
    ///
    /// Fails if writing fails.
    pub fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }

    /// Returns each label escaped and quoted as a cell, followed by the separator.
    ///
    /// # Errors
    ///
    /// Fails if a label is empty, or has a tab, a line break or a zero byte.
    #[doc(hidden)]
    pub fn serialize_labels(labels: &Labels, separator: Separator) -> io::Result<Labels> {
        let mut csv = separator.to_builder().from_writer(Vec::new());
        let mut cell = Vec::new();
        let serialized_labels = labels.iter().map(|label| {
            if label.is_empty() {
                return Err(invalid_label_error(label));
            }
            let start = csv.get_ref().len();
            cell.clear();
            push_label(&mut cell, label, separator)?;
            csv.write_record([&cell[..], b""])?;
            csv.flush()?;
            let line = String::from_utf8_lossy(&csv.get_ref()[start..]);
            Ok(line.trim_end_matches('\n').to_owned())
        });
        serialized_labels.collect()
    }

    fn flush_cell(&mut self) -> io::Result<()> {
        self.csv.write_field(&self.cell).map_err(to_io_error)?;
        self.cell.clear();
        Ok(())
    }
}

/// Preserves the kind of an I/O error, so that a closed pipe can still be detected.
fn to_io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn invalid_label_error(label: &str) -> io::Error {
    io::Error::other(format!("a table cannot hold the label {label:?}"))
}

fn push_label(cell: &mut Vec<u8>, label: &str, separator: Separator) -> io::Result<()> {
    if label.contains(['\0', '\t', '\n', '\r']) {
        return Err(invalid_label_error(label));
    }
    // A lone sign is not a formula, unless a spreadsheet reads a whole CSV line as one cell.
    let is_safe = label.len() == 1 && label != " " && separator == Separator::Tab;
    cell.extend_from_slice(if is_safe { label.into() } else { escape_label(label) }.as_bytes());
    Ok(())
}
