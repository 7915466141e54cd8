//! The `cells` table format: an object, an attribute and a value on each line.

use std::io;

use polysem_io::Output;
use polysem_io::table::{Separator, TableWriter};
use polysem_matrix::Matrix;

use super::checks::invalid_input_error;
use crate::Context;

impl Context {
    /// Writes a line with the value 1 for each cross. An object or an attribute without crosses
    /// gets a line with the value 0, because omitting it would change the lattice.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails, if there is no object or no attribute, or if a label
    /// would not be read back unchanged.
    pub fn write_table(&self, output: &mut Output, separator: Separator) -> io::Result<()> {
        self.check_labels_are_single_lines()?;
        self.check_labels_are_unique()?;
        let objects = self.objects();
        let attributes = self.attributes();
        if objects.is_empty() || attributes.is_empty() {
            return Err(invalid_input_error(format!(
                "a table of cells requires at least 1 object and 1 attribute, got {} and {}; write .cxt",
                objects.len(),
                attributes.len()
            )));
        }
        let mut writer = TableWriter::new(output, separator, &Matrix::HEADER)?;
        for (object, row) in objects.iter().zip(self.crosses().rows()) {
            for &attribute in row {
                writer.write_record(&[object, &attributes[attribute]], &[Some(1.0)])?;
            }
            if row.is_empty() {
                writer.write_record(&[object, &attributes[0]], &[Some(0.0)])?;
            }
        }
        for (attribute, support) in attributes.iter().zip(self.crosses().count_column_nonzeros()) {
            if support == 0 {
                writer.write_record(&[&objects[0], attribute], &[Some(0.0)])?;
            }
        }
        writer.finish()
    }
}
