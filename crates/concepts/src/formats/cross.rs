//! Cross tables: a row for each object, a column for each attribute, and a mark in each cell.

use std::io;

use polysem_io::table::{Grid, Separator, Table, TableWriter};
use polysem_io::{Output, Progress, Result};
use polysem_matrix::Matrix;

use super::checks::invalid_input_error;
use super::marks::{Mark, are_marks, is_number};
use crate::{Context, Scaling};

/// The maximum number of columns, after the first, in a table of edges, entries or triples.
const MAX_LIST_COLUMNS: usize = 3;

impl Context {
    /// Reads a cross table. A cross is `X`, `1`, `true` or `yes`, and a gap is a blank, `0`,
    /// `false` or `no`. For other values, see [`Scaling`].
    ///
    /// ```
    /// use polysem_concepts::{Context, Progress, Source};
    /// use polysem_io::table::Table;
    ///
    /// let progress = Progress::default();
    /// let table = Table::open(Source::text(",swims,flies\notter,X,\nheron,,X\n"), &progress)?;
    /// assert_eq!(Context::from_cross_table(&table, &progress)?.crosses().row(1), [1]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the input cannot be read or is malformed, or if `progress` is cancelled.
    pub fn from_cross_table(table: &Table, progress: &Progress) -> Result<Self> {
        Scaling::default().apply(table, progress)
    }

    /// Returns whether the first rows of `table` look like a cross table, or a table to be scaled.
    /// `matches_other_schema` is whether its header has the column names of another table format.
    ///
    /// # Errors
    ///
    /// Fails if a table of two columns could be a cross table of one attribute or an edge list.
    pub fn is_cross_table(table: &Table, matches_other_schema: bool) -> Result<bool> {
        let Ok(grid) = table.to_grid() else { return Ok(false) };
        let column_count = grid.column_count();
        let row_count = grid.sample_rows().len();
        let is_all_marks = count_mark_columns(&grid, row_count) == column_count;
        // The header of a list has a name for its first column too.
        let is_list_shaped = column_count <= MAX_LIST_COLUMNS && grid.corner_cell().is_some();
        if matches_other_schema {
            return Ok(is_all_marks && !is_list_shaped);
        }
        if !is_list_shaped && grid.sample_rows().all(|row| row.cell_count() >= column_count) {
            return Ok(true);
        }
        let names = grid.read_column_names().unwrap_or_default();
        let has_text_names = !names.is_empty() && !names.iter().any(|name| is_number(name));
        let has_mark_name = names.iter().any(|name| Mark::parse(name).is_some());
        // A quarter of the rows may have a typing error or a total.
        let mark_column_count = count_mark_columns(&grid, row_count - row_count / 4);
        let is_half_marks = 2 * mark_column_count >= column_count;
        Ok(match table.options().has_header {
            Some(true) if column_count == 1 => is_all_marks,
            Some(true) => {
                mark_column_count == column_count
                    || is_half_marks && !table.mostly_matches(&Matrix::SCHEMA)
            }
            Some(false) => {
                is_all_marks && column_count > 1 && !table.mostly_matches(&Matrix::SCHEMA)
            }
            None if column_count == 1 && is_list_shaped => {
                if is_all_marks && has_text_names && !has_mark_name {
                    return Err(grid.ambiguous_header_error(
                        "this may be a cross table of one attribute, or an edge list",
                    ));
                }
                false
            }
            // A triple has a number in its fourth column, so a single line of four names is a
            // header.
            None if row_count == 0 => has_text_names && column_count == MAX_LIST_COLUMNS,
            None => {
                has_text_names && is_half_marks
                    || is_all_marks && row_count > 1 && !names.is_empty() && !has_mark_name
            }
        })
    }

    /// Writes a cross table of `X` and blanks, which other FCA tools can read.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails, if there is no attribute, if there are more than 2³⁰
    /// cells, or if a label would not be read back unchanged.
    pub fn write_cross_table(&self, output: &mut Output, separator: Separator) -> io::Result<()> {
        self.write_marks(["X", ""], output, separator)
    }

    /// Like [`write_cross_table`](Self::write_cross_table), with 1 and 0 for data frames.
    ///
    /// # Errors
    ///
    /// Fails as [`write_cross_table`](Self::write_cross_table) does.
    pub fn write_bit_table(&self, output: &mut Output, separator: Separator) -> io::Result<()> {
        self.write_marks(["1", "0"], output, separator)
    }

    fn write_marks(
        &self,
        [cross, gap]: [&str; 2],
        output: &mut Output,
        separator: Separator,
    ) -> io::Result<()> {
        self.check_fits_dense_format()?;
        if self.attributes().is_empty() {
            let message = "a cross table requires at least 1 attribute, got 0; write .cxt";
            return Err(invalid_input_error(message));
        }
        if are_marks(self.attributes().iter()) {
            let message = "the attribute names would be read back as a row of crosses; write .cxt";
            return Err(invalid_input_error(message));
        }
        let header: Vec<&str> = [""].into_iter().chain(self.attributes().iter()).collect();
        let mut writer = TableWriter::new(output, separator, &header)?;
        let mut cells = header;
        for (object, row) in self.objects().iter().zip(self.crosses().rows()) {
            cells.fill(gap);
            cells[0] = object;
            for &attribute in row {
                cells[1 + attribute as usize] = cross;
            }
            writer.write_record(&cells, &[])?;
        }
        writer.finish()
    }
}

/// Counts the columns that have at least `min_mark_count` marks, and at least 1, in the sample
/// rows.
fn count_mark_columns(grid: &Grid, min_mark_count: usize) -> usize {
    (0..grid.column_count())
        .filter(|&column| {
            let marks = grid.sample_rows().filter_map(|row| Mark::parse(&row.cell(column)));
            marks.count() >= min_mark_count.max(1)
        })
        .count()
}
