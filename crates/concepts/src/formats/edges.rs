//! Edge lists: an object and an attribute on each line.

use std::io;

use polysem_io::internal::Interner;
use polysem_io::table::{Column, Schema, Separator, Table, TableWriter};
use polysem_io::{Output, Progress, Result};
use polysem_matrix::BinaryCsrMatrix;

use super::checks::invalid_input_error;
use crate::Context;

impl Context {
    /// The columns of an edge list.
    pub const EDGE_LIST_SCHEMA: Schema = Schema::new(&[
        Column::label(&[
            "object",
            "objects",
            "source",
            "from",
            "row",
            "word",
            "transaction",
            "user",
        ]),
        Column::label(&[
            "attribute",
            "attributes",
            "target",
            "to",
            "column",
            "context",
            "item",
            "feature",
        ]),
    ]);

    /// Reads an edge list. A line with one blank cell declares an object or an attribute without
    /// adding a cross.
    ///
    /// ```
    /// use polysem_concepts::{Context, Progress, Source};
    /// use polysem_io::table::Table;
    ///
    /// let progress = Progress::default();
    /// let table = Table::open(Source::text("otter,swims\nnewt,swims\nstone,\n"), &progress)?;
    /// assert_eq!(Context::from_edge_list(&table, &progress)?.crosses().shape(), [3, 1]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the input cannot be read or is malformed, or if `progress` is cancelled.
    pub fn from_edge_list(table: &Table, progress: &Progress) -> Result<Self> {
        let mut interners = <[Interner; 2]>::default();
        let mut rows: Vec<Vec<u32>> = Vec::new();
        table.for_each_record(&Self::EDGE_LIST_SCHEMA, progress, |record| {
            let [object, attribute] = [0, 1].map(|column| {
                // A line of one cell is truncated or not part of the table, so `read_label` must
                // fail.
                (record.is_filled(column) || !record.has_cell(column)).then(|| {
                    record.read_label(column).map(|label| interners[column].intern(&label))
                })
            });
            let attribute = attribute.transpose()?;
            if let Some(object) = object.transpose()? {
                rows.resize_with(rows.len().max(object as usize + 1), Vec::new);
                rows[object as usize].extend(attribute);
            }
            Ok(())
        })?;
        let [objects, attributes] = interners.map(Interner::finish);
        let crosses = BinaryCsrMatrix::from_rows(rows, attributes.len());
        Self::new(objects, attributes, crosses)
    }

    /// Writes a header, a line for each cross, and a line for each object or attribute without one.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails, if there are neither objects nor attributes, or if a
    /// label would not be read back unchanged.
    pub fn write_edge_list(&self, output: &mut Output, separator: Separator) -> io::Result<()> {
        self.check_labels_are_single_lines()?;
        self.check_labels_are_unique()?;
        if self.crosses().shape() == [0, 0] {
            let message = "an edge list requires at least 1 object or attribute, got 0; write .cxt";
            return Err(invalid_input_error(message));
        }
        // A reader would skip an edge that equals the header, as a repeated header.
        let mut header = ["object", "attribute"];
        if let Some(object) = self.objects().position(header[0])
            && let Some(attribute) = self.attributes().position(header[1])
            && self.crosses().row(object).contains(&attribute)
        {
            header = ["objects", "attributes"];
        }
        let mut writer = TableWriter::new(output, separator, &header)?;
        for (object, row) in self.objects().iter().zip(self.crosses().rows()) {
            for &attribute in row {
                writer.write_record(&[object, &self.attributes()[attribute]], &[])?;
            }
            if row.is_empty() {
                writer.write_record(&[object, ""], &[])?;
            }
        }
        let supports = self.crosses().count_column_nonzeros();
        for (attribute, support) in self.attributes().iter().zip(supports) {
            if support == 0 {
                writer.write_record(&["", attribute], &[])?;
            }
        }
        writer.finish()
    }
}
