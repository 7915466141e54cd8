//! Iterating over the data rows of a table.

use super::record::Record;
use super::schema::Schema;
use super::text::Table;
use crate::{Error, Progress, Result};

impl Table {
    /// Calls `visit` with each row of data.
    ///
    /// # Errors
    ///
    /// Fails if it is ambiguous whether the table has a header, if a row is malformed, or if there
    /// is no row.
    pub fn for_each_record(
        &self,
        schema: &Schema,
        progress: &Progress,
        mut visit: impl FnMut(&Record) -> Result<()>,
    ) -> Result<()> {
        const REPORT_INTERVAL_BYTES: usize = 1 << 20;
        let layout = self.resolve_layout(schema, progress)?;
        let mut rows = self.read_rows(layout.delimiter, layout.start);
        let mut has_data = false;
        let mut repeated_header_count = 0;
        let mut reported_offset = 0;
        progress.start_stage("Parsing", self.text.len() as u64);
        while let Some(row) = rows.next()? {
            if let Some(header) = layout.header.as_ref().filter(|header| row.has_same_cells(header))
            {
                let is_repeat = row.position.line > header.position.line;
                if !is_repeat || layout.skips_repeated_headers {
                    repeated_header_count += usize::from(is_repeat);
                    continue;
                }
            }
            has_data = true;
            visit(&Record::new(&self.name, schema, &layout, row)?)?;
            if row.position.offset >= reported_offset + REPORT_INTERVAL_BYTES {
                progress.advance((row.position.offset - reported_offset) as u64)?;
                reported_offset = row.position.offset;
            }
        }
        if repeated_header_count > 0 {
            progress.note(&format!(
                "{}: repeats of the header skipped: {repeated_header_count}",
                self.name
            ));
        }
        if !has_data {
            return Err(Error::at_line(
                &self.name,
                layout.start.line,
                "the table has no rows of data",
            ));
        }
        Ok(())
    }
}
