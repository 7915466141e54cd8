//! The text of a table, with its candidate dialects.

use super::dialect::{self, Dialect};
use super::rows::{Position, Row, RowReader};
use super::schema::Schema;
use crate::table_options::TableOptions;
use crate::{Encoding, Error, Input, Progress, Result, Source};

/// A column name in Appendix A of the USF norms, and the number of leading bytes to search for it.
const USF_MARKER: &[u8] = b"NORMED?";
const USF_SEARCH_BYTES: usize = 4096;

/// The text of a table, ready to be read against a [`Schema`].
///
/// ```
/// use polysem_io::table::{Column, Schema, Table};
/// use polysem_io::{Progress, Source};
///
/// const SCHEMA: Schema = Schema::new(&[Column::label(&["animal"]), Column::VALUE]);
/// let progress = Progress::default();
/// let table = Table::open(Source::text("Pond\r\n\r\nCOUNT;Animal\r\n2,5;otter\r\n"), &progress)?;
/// table.for_each_record(&SCHEMA, &progress, |record| {
///     assert_eq!((&*record.read_label(0)?, record.read_weight(1)?), ("otter", 2.5));
///     Ok(())
/// })?;
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Debug)]
pub struct Table {
    pub(super) source: Source,
    pub(super) name: String,
    pub(super) text: String,
    candidate_dialects: Vec<Dialect>,
}

impl Table {
    /// Reads the text of a table.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is invalid in its encoding.
    pub fn open(source: impl Into<Source>, progress: &Progress) -> Result<Self> {
        Self::from_input(source.into().open()?, progress)
    }

    pub(super) fn from_input(mut input: Input, progress: &Progress) -> Result<Self> {
        let source = input.source().clone();
        let head = input.peek(USF_SEARCH_BYTES)?;
        if memchr::memmem::find(&head, USF_MARKER).is_some() {
            // Appendix A of the USF norms is Latin-1 whatever the encoding of other files, unless
            // an editor has converted it.
            let bytes = input.into_bytes()?;
            let encoding = str::from_utf8(&bytes).is_err().then_some(Encoding::LATIN_1);
            input = Source::memory(&source.name(), bytes).with_encoding(encoding).open()?;
        }
        Ok(Self::from_text(input.read_text(progress)?, source))
    }

    /// Returns a table of `text`, which was read from `source`.
    pub fn from_text(mut text: String, source: Source) -> Self {
        // After this blank line, only a row with an unclosed quote extends to the end of the text.
        text.push_str("\n\n");
        let candidate_dialects = Dialect::list_candidates(&text, source.table_options());
        Self { name: source.name(), source, text, candidate_dialects }
    }

    /// Returns the source of the table.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Returns the table options of the source.
    pub fn options(&self) -> &TableOptions {
        self.source.table_options()
    }

    /// Returns whether a header names the columns of `schema`.
    pub fn has_header(&self, schema: &Schema) -> bool {
        self.options().has_header != Some(false)
            && self.detect_dialect(&[*schema]).find_named_header(schema).is_some()
    }

    /// Returns whether at least half of the first rows have exactly the columns of `schema`, in
    /// order.
    pub fn mostly_matches(&self, schema: &Schema) -> bool {
        let positions = Vec::from_iter((0..schema.columns.len()).map(Some));
        let rows = &self.detect_dialect(&[*schema]).rows;
        let rows = rows.iter().skip(usize::from(self.options().has_header == Some(true)));
        let full_rows =
            Vec::from_iter(rows.filter(|row| row.trimmed_len() >= schema.required_count()));
        let is_match =
            |row: &Row| row.trimmed_len() == positions.len() && schema.accepts(row, &positions);
        let match_count = full_rows.iter().filter(|row| is_match(row)).count();
        match_count > 0 && 2 * match_count >= full_rows.len()
    }

    /// Returns the detected or given delimiter.
    pub fn delimiter(&self) -> char {
        self.detect_dialect(&[]).delimiter.into()
    }

    /// Returns whether the first rows all have the same number of cells, and more than one.
    pub fn is_rectangular(&self) -> bool {
        let rows = &self.detect_dialect(&[]).rows;
        !rows.is_empty() && rows.iter().all(|row| row.len() == rows[0].len().max(2))
    }

    pub(super) fn detect_dialect(&self, schemas: &[Schema]) -> &Dialect {
        dialect::detect_dialect(&self.candidate_dialects, schemas)
    }

    pub(super) fn read_rows(&self, delimiter: u8, start: Position) -> RowReader<'_> {
        RowReader::new(&self.text, &self.name, delimiter, start)
    }

    pub(super) fn error_at(&self, row: &Row, message: impl ToString) -> Error {
        Error::at_line(&self.name, row.position.line, message)
    }

    pub(super) fn ambiguous_header_error(&self, row: &Row, reason: &str) -> Error {
        let message = format!(
            "ambiguous header: {row} may be a header or data, as {reason}; give \
             `has_header = true` or `has_header = false`"
        );
        self.error_at(row, message)
    }
}
