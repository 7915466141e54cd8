//! Tables with row names and arbitrary column names.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::number::{looks_numeric, parse_cell};
use super::record;
use super::rows::Row;
use super::text::Table;
use crate::{Error, Progress, Result};

/// The relative error up to which a number counts as the sum of its column.
const TOTAL_TOLERANCE: f64 = 1e-6;
const HEADER_ADVICE: &str = "give `has_header = true`, or `has_header = false` if it is data, \
                             or `skip_rows` if it is a title";

/// A table with arbitrary column names, and a name at the start of each row. The corner cell above
/// the row names may be non-empty, blank, or absent as R writes it.
///
/// ```
/// use polysem_io::table::Table;
/// use polysem_io::{Progress, Source};
///
/// let table = Table::open(Source::text("Pond\n;legs;kg\notter;4;7,5\n"), &Progress::default())?;
/// let grid = table.to_grid()?;
/// assert_eq!(grid.read_column_names()?, ["legs", "kg"]);
/// grid.for_each_row(&Progress::default(), |row| {
///     assert_eq!((&*row.read_name()?, row.read_number(1)?), ("otter", 7.5));
///     Ok(())
/// })?;
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Grid<'a> {
    table: &'a Table,
    delimiter: u8,
    /// The header, or the first row of data if there is none.
    header: Row,
    has_header: bool,
    /// The first rows of data.
    sample_rows: Vec<&'a Row>,
    /// Whether the header has a cell above the names of the rows.
    has_corner: bool,
    has_row_names: bool,
    /// The line of a last row of column totals, which is skipped.
    totals_line: Option<u64>,
    decimal_mark: OnceCell<char>,
}

impl Table {
    /// Returns the table as a [`Grid`]. Leading rows that are two or more cells shorter than the
    /// median row are skipped as a title.
    ///
    /// # Errors
    ///
    /// Fails if there is no row of two cells.
    pub fn to_grid(&self) -> Result<Grid<'_>> {
        let dialect = self.detect_dialect(&[]);
        let has_header = self.options().has_header != Some(false);
        let mut cell_counts: Vec<usize> = dialect.rows.iter().map(Row::trimmed_len).collect();
        cell_counts.sort_unstable();
        let median_cell_count = cell_counts.get(cell_counts.len() / 2).copied().unwrap_or(0);
        let can_be_first_row = |row: &Row| {
            !has_header || row.trimmed_len() > 1 && row.trimmed_len() + 1 >= median_cell_count
        };
        let Some(mut index) = dialect.rows.iter().position(can_be_first_row) else {
            self.read_rows(dialect.delimiter, dialect.start).next()?;
            let message =
                "expected a header that names the columns; see `delimiter` and `skip_rows`";
            return Err(Error::at_line(&self.name, dialect.start.line, message));
        };
        // A title that is one cell short looks like a header without a corner cell.
        if let [title, next, below @ ..] = &dialect.rows[index..]
            && self.options().has_header.is_none()
            && title.trimmed_len() < next.trimmed_len()
            && looks_like_header(next, &Vec::from_iter(below))
        {
            index += 1;
        }
        let header = dialect.rows[index].clone();
        let mut sample_rows = Vec::from_iter(&dialect.rows[index + usize::from(has_header)..]);
        sample_rows.retain(|row| !has_header || !row.has_same_cells(&header));
        let longer_row_count =
            sample_rows.iter().filter(|row| row.len() == header.len() + 1).count();
        let lacks_corner = has_header
            && !header.cell(0).is_empty()
            && 2 * longer_row_count > sample_rows.len()
            && sample_rows.iter().any(|row| row.trimmed_len() == header.trimmed_len() + 1);
        Ok(Grid {
            table: self,
            delimiter: dialect.delimiter,
            header,
            has_header,
            sample_rows,
            has_corner: !lacks_corner,
            has_row_names: true,
            totals_line: None,
            decimal_mark: OnceCell::new(),
        })
    }
}

/// Returns whether `row` has only names, and one of them is above a column of numbers or marks.
fn looks_like_header(row: &Row, below: &[&Row]) -> bool {
    let has_only_values = |column| {
        below.iter().all(|row| !looks_like_name(&row.cell(column)))
            && below.iter().any(|row| !row.cell(column).is_empty())
    };
    row.cells().skip(1).all(|cell| looks_like_name(&cell))
        && (1..row.trimmed_len()).any(has_only_values)
}

fn looks_like_name(cell: &str) -> bool {
    const VALUE_WORDS: [&str; 8] = ["true", "false", "yes", "no", "na", "n/a", "#n/a", "nan"];
    cell.chars().count() > 1
        && !looks_numeric(cell)
        && !VALUE_WORDS.contains(&&*cell.to_ascii_lowercase())
}

/// Returns the row or column name in `cell`, or the reason that it is invalid.
fn parse_name(cell: Cow<'_, str>) -> Result<Cow<'_, str>, &'static str> {
    if cell.is_empty() { Err("is missing") } else { record::parse_label(cell) }
}

impl Grid<'_> {
    /// Checks that the first row is a header. `is_mark` distinguishes the cells of a cross table
    /// from other values.
    ///
    /// # Errors
    ///
    /// Fails if the row may be a title or data, and `has_header` is not set.
    pub fn check_header(&self, is_mark: impl Fn(&str) -> bool, progress: &Progress) -> Result<()> {
        let header = &self.header;
        if self.table.options().has_header.is_some() || header.cell(0).is_empty() {
            return Ok(());
        }
        let rows = &self.sample_rows;
        if let [next, below @ ..] = &rows[..]
            && self.has_corner
            && looks_like_header(next, below)
        {
            let line = next.position.line;
            return Err(self.header_error(format!(
                "ambiguous header: {header} may be a title, as line {line} looks like a header; \
                 give `skip_rows` {} if it is, or else `has_header = true`",
                line - 1
            )));
        }
        let iter_values = || rows.iter().flat_map(|row| row.cells().skip(1));
        let mut names = header.cells().skip(1);
        let resembles_data = if iter_values().all(|value| is_mark(&value)) {
            // Attributes may be named by numbers or by single letters.
            names.all(|name| iter_values().any(|value| value == name))
        } else {
            names.any(|name| looks_numeric(&name))
                || rows.iter().any(|row| row.shares_value_with(header))
        };
        if resembles_data && self.has_corner {
            let reason = "its names look like the values below";
            return Err(self.header_error(format!(
                "ambiguous header: in {header}, {reason}; {HEADER_ADVICE}"
            )));
        }
        if !rows.is_empty() && !iter_values().any(|value| is_mark(&value) || looks_numeric(&value))
        {
            let line = header.position.line;
            progress.note(&format!(
                "{}, line {line}: {header} is read as the header; {HEADER_ADVICE}",
                self.table.name
            ));
        }
        Ok(())
    }

    /// Returns an error that the header may be data, for this `reason`.
    pub fn ambiguous_header_error(&self, reason: &str) -> Error {
        self.table.ambiguous_header_error(&self.header, reason)
    }

    /// Returns this grid with the first cell of each row as a data column instead of a name.
    pub fn without_row_names(self) -> Self {
        Self { has_corner: false, has_row_names: false, ..self }
    }

    /// Returns this grid without its last row, if that is named `total` or `sum`, each number in it
    /// is the sum of its column, and not all are 0 or 1. Any other last row with such a name causes
    /// a warning.
    ///
    /// # Errors
    ///
    /// Fails if a row is malformed.
    pub fn without_totals(self, progress: &Progress) -> Result<Self> {
        let last_line = self.table.text.lines().rfind(|line| line.contains(char::is_alphanumeric));
        let name =
            last_line.and_then(|line| line.split(self.delimiter as char).next()).unwrap_or("");
        if self.table.options().keeps_all_rows
            || !["total", "sum"].contains(&&*name.trim_matches([' ', '"']).to_lowercase())
        {
            return Ok(self);
        }
        let mut sums = vec![0.0; self.column_count()];
        let mut totals_line = None;
        self.for_each_row(progress, |row| {
            let numbers =
                Vec::from_iter((0..sums.len()).map(|column| row.read_number(column).ok()));
            let is_total = |(number, sum): (&Option<f64>, &f64)| {
                number.is_none_or(|number| (number - sum).abs() <= TOTAL_TOLERANCE * sum.abs())
            };
            let is_totals_row = numbers.iter().flatten().any(|number| ![0.0, 1.0].contains(number))
                && numbers.iter().zip(&sums).all(is_total);
            totals_line = is_totals_row.then(|| row.line());
            for (sum, number) in sums.iter_mut().zip(numbers) {
                *sum += number.unwrap_or(0.0);
            }
            Ok(())
        })?;
        let file = &self.table.name;
        match totals_line {
            Some(line) => {
                progress.note(&format!("{file}, line {line}: the row of totals is skipped"))
            }
            None => {
                progress.warn(&format!("{file} ends in a row {name}, which is read as an object"))
            }
        }
        Ok(Self { totals_line, ..self })
    }

    /// Returns the number of data columns.
    pub fn column_count(&self) -> usize {
        let cell_count = if self.has_header {
            self.header.trimmed_len()
        } else {
            self.sample_rows.iter().map(|row| row.trimmed_len()).max().unwrap_or(0)
        };
        cell_count - usize::from(self.has_corner)
    }

    /// Returns the header cell above the row names, or `None` if it is blank or absent.
    pub fn corner_cell(&self) -> Option<Cow<'_, str>> {
        Some(self.get_header_cell(0)).filter(|corner| self.has_corner && !corner.is_empty())
    }

    /// Returns the column names. Without a header they are `column2`, `column3` and so on, by their
    /// position in the file.
    ///
    /// # Errors
    ///
    /// Fails if a column has no valid name.
    pub fn read_column_names(&self) -> Result<Vec<String>> {
        let start = usize::from(self.has_corner);
        let mut names = Vec::new();
        for index in start..start + self.column_count() {
            let name = parse_name(self.get_header_cell(index)).map_err(|reason| {
                self.header_error(format!("the name of column {} {reason}", index + 1))
            })?;
            names.push(name.into_owned());
        }
        Ok(names)
    }

    fn get_header_cell(&self, index: usize) -> Cow<'_, str> {
        if self.has_header {
            self.header.cell(index)
        } else {
            format!("column{}", index + 1).into()
        }
    }

    /// Returns the first rows without validation, for detecting the kind of table.
    pub fn sample_rows(&self) -> impl ExactSizeIterator<Item = GridRow<'_>> {
        self.sample_rows.iter().map(|row| GridRow { grid: self, row })
    }

    /// Calls `visit` with each row below the header.
    ///
    /// # Errors
    ///
    /// Fails if a row is malformed, or if `visit` does.
    pub fn for_each_row(
        &self,
        progress: &Progress,
        mut visit: impl FnMut(&GridRow) -> Result<()>,
    ) -> Result<()> {
        let mut rows = self.table.read_rows(self.delimiter, self.header.position);
        let expected_count = usize::from(self.has_row_names) + self.column_count();
        // The header is repeated wherever files were concatenated.
        let skips_repeated_headers = self.has_header && !self.table.options().keeps_all_rows;
        let mut reported_offset = 0;
        progress.start_stage("Parsing", self.table.text.len() as u64);
        if self.has_header {
            rows.next()?;
        }
        while let Some(row) = rows.next()? {
            if skips_repeated_headers && row.has_same_cells(&self.header)
                || Some(row.position.line) == self.totals_line
            {
                continue;
            }
            // A short row is valid, since editors trim trailing tabs. With a space delimiter it is
            // not, since a blank cell shifts the later ones.
            let cell_count = row.trimmed_len();
            let lacks_delimiter = row.len() == 1 && expected_count > 1 && self.delimiter != b'\t';
            if cell_count > expected_count
                || lacks_delimiter
                || (self.delimiter == b' ' && cell_count < expected_count)
            {
                let message = format!("expected {expected_count} cells, got {cell_count}");
                return Err(self.table.error_at(row, message));
            }
            visit(&GridRow { grid: self, row })?;
            progress.advance((row.position.offset - reported_offset) as u64)?;
            reported_offset = row.position.offset;
        }
        Ok(())
    }

    /// Returns an error at the line of the header.
    pub fn header_error(&self, message: impl ToString) -> Error {
        self.table.error_at(&self.header, message)
    }
}

/// One row of a [`Grid`]. Columns are numbered from 0, after the row's name.
#[derive(Debug)]
pub struct GridRow<'a> {
    grid: &'a Grid<'a>,
    row: &'a Row,
}

impl GridRow<'_> {
    /// Returns the number of the row's first line, from 1.
    pub fn line(&self) -> u64 {
        self.row.position.line
    }

    /// Returns the name of the row, which is its first cell.
    ///
    /// # Errors
    ///
    /// Fails if the name is missing, or has a tab or a line break.
    pub fn read_name(&self) -> Result<Cow<'_, str>> {
        parse_name(self.row.cell(0))
            .map_err(|reason| self.row_error(format!("the name of the row {reason}")))
    }

    /// Returns the number of data cells in the row, including blank ones.
    pub fn cell_count(&self) -> usize {
        self.row.len() - usize::from(self.grid.has_row_names)
    }

    /// Returns a cell without its padding and quotes. It is empty past the end of the row.
    #[inline]
    pub fn cell(&self, column: usize) -> Cow<'_, str> {
        self.row.cell(usize::from(self.grid.has_row_names) + column)
    }

    /// Returns a cell as a label, in Unicode normal form C.
    ///
    /// # Errors
    ///
    /// Fails if the cell has a tab or a line break.
    pub fn read_label(&self, column: usize) -> Result<Cow<'_, str>> {
        record::parse_label(self.cell(column)).map_err(|reason| self.cell_error(column, reason))
    }

    /// Parses a cell as a finite number, with a decimal point or a decimal comma.
    ///
    /// # Errors
    ///
    /// Fails if the cell is not a number in range.
    pub fn read_number(&self, column: usize) -> Result<f64> {
        parse_cell(&self.cell(column), self.grid.delimiter, &self.grid.decimal_mark)
            .map_err(|reason| self.cell_error(column, reason))
    }

    /// Returns an error that names `column` and its value in this row, followed by `reason`.
    pub fn cell_error(&self, column: usize, reason: &str) -> Error {
        let name = self.grid.get_header_cell(usize::from(self.grid.has_corner) + column);
        self.row_error(format!(
            "in the column {name:?}, the value {:?} {reason}",
            self.cell(column)
        ))
    }

    /// Returns an error at the line of this row.
    pub fn row_error(&self, message: impl ToString) -> Error {
        self.grid.table.error_at(self.row, message)
    }
}
