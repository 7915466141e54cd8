//! Header detection, and the mapping of a schema's columns to those of a table.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::dialect::Dialect;
use super::number::looks_numeric;
use super::record::Layout;
use super::rows::Row;
use super::schema::Schema;
use super::text::Table;
use crate::{Progress, Result};

/// The number of rows in which a recurring value of the first row is evidence that it is data. In
/// later rows of a large table, any word may recur by chance.
const EVIDENCE_ROW_COUNT: usize = 1000;

impl Table {
    pub(super) fn resolve_layout(&self, schema: &Schema, progress: &Progress) -> Result<Layout> {
        let dialect = self.detect_dialect(&[*schema]);
        let Some((first, below)) = dialect.rows.split_first() else {
            return Ok(self.to_layout(dialect, schema, None, Vec::new(), 0));
        };
        if let Some((header, below)) = self.find_named_header(dialect, schema)? {
            let row_number_offset = usize::from(lacks_corner(header, below));
            let mut positions = schema.match_header(header).unwrap_or_default();
            self.check_named_columns(schema, header, below, &positions)?;
            for position in positions.iter_mut().flatten() {
                *position += row_number_offset;
            }
            let cell_count = header.trimmed_len() + row_number_offset;
            return Ok(self.to_layout(dialect, schema, Some(header), positions, cell_count));
        }

        let Some(full_row) =
            dialect.rows.iter().find(|row| row.trimmed_len() >= schema.required_count())
        else {
            let message = format!("expected the columns {}", schema.describe());
            return Err(self.error_at(first, message + "; see `delimiter` and `skip_rows`"));
        };
        if dialect.rows.iter().all(Row::starts_with_count) {
            let message =
                "each line starts with a count and a space; make the counts a last column";
            return Err(self.error_at(first, message));
        }
        let has_header = match self.options().has_header {
            Some(has_header) => has_header,
            None => self.infer_header(dialect, schema, progress)?,
        };

        // Without names, the columns are in the order of the schema, after any row numbers.
        let is_shifted = has_header && lacks_corner(first, below);
        let has_blank_corner =
            has_header && first.cell(0).is_empty() && first.trimmed_len() > schema.required_count();
        let cell_count = if has_header {
            first.trimmed_len() + usize::from(is_shifted)
        } else {
            full_row.trimmed_len()
        };
        if has_header {
            self.check_column_order(schema, first, usize::from(has_blank_corner))?;
        }
        let start = usize::from(is_shifted || has_blank_corner);
        let columns = start..start + schema.columns.len();
        let positions =
            columns.clone().map(|index| (index < cell_count).then_some(index)).collect();
        Ok(self.to_layout(
            dialect,
            schema,
            has_header.then_some(first),
            positions,
            cell_count.min(columns.end),
        ))
    }

    fn to_layout(
        &self,
        dialect: &Dialect,
        schema: &Schema,
        header: Option<&Row>,
        positions: Vec<Option<usize>>,
        cell_count: usize,
    ) -> Layout {
        let header_below_title = header.filter(|row| row.position.line > dialect.start.line);
        // A given header such as `0,1` may well equal a row of data.
        let is_given_default =
            self.options().has_header.is_some() && header.and_then(find_default_prefix).is_some();
        Layout {
            delimiter: dialect.delimiter,
            start: header_below_title.map_or(dialect.start, |row| row.position),
            positions,
            max_cell_count: if schema.allows_extra_columns { usize::MAX } else { cell_count },
            header: header.cloned(),
            skips_repeated_headers: !self.options().keeps_all_rows && !is_given_default,
            decimal_mark: OnceCell::new(),
        }
    }

    /// Returns the header that names the columns, and the rows below it. Fails if it may be data.
    fn find_named_header<'a>(
        &self,
        dialect: &'a Dialect,
        schema: &Schema,
    ) -> Result<Option<(&'a Row, &'a [Row])>> {
        let has_header = self.options().has_header;
        let named_header = dialect.find_named_header(schema).filter(|_| has_header != Some(false));
        let Some((header, below)) = named_header else { return Ok(None) };
        let positions = schema.match_header(header).unwrap_or_default();
        let line = header.position.line;

        let above = dialect.rows.iter().take_while(|row| row.position.line < line);
        let data_above = Vec::from_iter(
            above.filter(|row| !row.is_comment() && schema.accepts(row, &positions)),
        );
        if let Some(row) = data_above.first() {
            // With more data rows above `header` than below it, they are not a title.
            if has_header.is_some() || data_above.len() > below.len() {
                return Ok(None);
            }
            return Err(self.error_at(
                row,
                format!(
                    "ambiguous header: line {line} has the column names, but this line looks like \
                     data; give `skip_rows` {} if it is a title, or else `has_header = false`",
                    line - 1
                ),
            ));
        }
        // Names such as `from` and `to` are ordinary words too.
        if has_header.is_none()
            && !header.is_comment()
            && schema.accepts(header, &positions)
            && !schema.is_canonical_header(header)
            && below.iter().any(|row| !row.has_same_cells(header) && row.shares_value_with(header))
        {
            return Err(
                self.ambiguous_header_error(header, "one of its names is also a value below it")
            );
        }
        Ok(named_header)
    }

    /// Returns whether a first row that does not name the columns is a header. Fails if it is
    /// probably a header of unknown names.
    fn infer_header(
        &self,
        dialect: &Dialect,
        schema: &Schema,
        progress: &Progress,
    ) -> Result<bool> {
        let first = &dialect.rows[0];
        let below = &dialect.rows[1..];

        // R and pandas write default column names, which may also be a row of data.
        if let Some(prefix) = find_default_prefix(first).filter(|_| !below.is_empty()) {
            let has_no_such_value = |index| {
                !below
                    .iter()
                    .any(|row| row.cell(index).strip_prefix(prefix).is_some_and(looks_numeric))
            };
            let has_row_numbers = first.cell(0).is_empty() || lacks_corner(first, below);
            if has_row_numbers
                || (0..first.trimmed_len()).any(has_no_such_value)
                    && !below.iter().any(|row| row.shares_value_with(first))
            {
                return Ok(true);
            }
            // Published edge lists have comments, spaces or the extension `.edges`. Files from
            // pandas have none of these.
            let is_graph = dialect.delimiter == b' '
                || !dialect.comments.is_empty()
                || self.source.extension().is_some_and(|name| name.starts_with("edge"));
            if !is_graph || !prefix.is_empty() {
                return Err(
                    self.ambiguous_header_error(first, "R and pandas give columns such names")
                );
            }
        }

        let name_count = first
            .cells()
            .filter(|cell| cell.len() > 1 && schema.find_column(cell).is_some())
            .count();
        let partial_names_reason =
            format!("it names only some of the columns {}", schema.describe());
        if name_count > 1 {
            return Err(self.ambiguous_header_error(first, &partial_names_reason));
        }
        let is_numeric_column = |index| below.iter().all(|row| looks_numeric(&row.cell(index)));
        let numeric_columns =
            Vec::from_iter((0..first.trimmed_len()).filter(|&index| is_numeric_column(index)));
        let is_text =
            |&index: &usize| !first.cell(index).is_empty() && !looks_numeric(&first.cell(index));
        if !below.is_empty() && numeric_columns.iter().any(is_text) {
            return Err(self.ambiguous_header_error(first, "it has text above a column of numbers"));
        }
        // A number is evidence of data, except as one label among words: a header may have a year.
        let is_label =
            |index: usize| schema.columns.get(index).is_some_and(|column| !column.numeric);
        let number_indices = Vec::from_iter(
            (0..first.trimmed_len()).filter(|&index| looks_numeric(&first.cell(index))),
        );
        let has_data_numbers = number_indices.len() == first.trimmed_len()
            || !number_indices.is_empty() && !number_indices.iter().copied().any(is_label);
        if first.trimmed_len() < schema.required_count() {
            let message = format!(
                "{first} is a title or an incomplete row; give `skip_rows`, or \
                 `has_header = false` if it is data"
            );
            return Err(self.error_at(first, message));
        }
        if has_data_numbers {
            return Ok(false);
        }

        match self.find_recurrence(dialect)? {
            Recurrence::Early => return Ok(false),
            Recurrence::OnlyOtherValues => {
                return Err(
                    self.ambiguous_header_error(first, "none of its values recurs, and others do")
                );
            }
            Recurrence::None if name_count > 0 => {
                return Err(self.ambiguous_header_error(first, &partial_names_reason));
            }
            Recurrence::Late | Recurrence::None => {}
        }
        progress.note(&format!(
            "{}, line {}: {first} is read as data; give `has_header = true` if it is a header",
            self.name, first.position.line
        ));
        Ok(false)
    }

    /// Reads rows until a value of the first row recurs in its column.
    fn find_recurrence(&self, dialect: &Dialect) -> Result<Recurrence> {
        let first = &dialect.rows[0];
        let mut value_counts = vec![HashMap::<String, usize>::default(); first.trimmed_len()];
        let mut rows = self.read_rows(dialect.delimiter, dialect.start);
        rows.next()?;
        let mut row_count = 0;
        while let Some(row) = rows.next()? {
            let is_early = row_count < EVIDENCE_ROW_COUNT;
            // A copy of the whole row may be the header of a second file.
            if row.shares_value_with(first) && !row.has_same_cells(first) {
                return Ok(if is_early { Recurrence::Early } else { Recurrence::Late });
            }
            if is_early {
                for (counts, cell) in value_counts.iter_mut().zip(row.cells()) {
                    *counts.entry(cell.into_owned()).or_default() += 1;
                }
            }
            row_count += 1;
        }
        let mostly_recurs = |counts: &HashMap<String, usize>| {
            2 * counts.values().filter(|&&count| count > 1).sum::<usize>() > counts.values().sum()
        };
        Ok(if value_counts.iter().any(mostly_recurs) {
            Recurrence::OnlyOtherValues
        } else {
            Recurrence::None
        })
    }

    /// Fails if two header cells match one column, or if weights may be under an unknown name.
    fn check_named_columns(
        &self,
        schema: &Schema,
        header: &Row,
        below: &[Row],
        positions: &[Option<usize>],
    ) -> Result<()> {
        for (column, position) in schema.columns.iter().zip(positions) {
            let name = column.names[0];
            for (index, cell) in
                header.cells().enumerate().filter(|(index, _)| !positions.contains(&Some(*index)))
            {
                let is_row_number =
                    matches!((index, &*cell.to_lowercase()), (0, "" | "#") | (_, "id" | "index"));
                let message = match position {
                    Some(position) if column.matches_name(&cell) => {
                        format!(
                            "both {:?} and {cell:?} could be the {name}; rename one",
                            header.cell(*position)
                        )
                    }
                    None if column.numeric
                        && !is_row_number
                        && below.iter().any(|row| looks_numeric(&row.cell(index))) =>
                    {
                        format!(
                            "the column {cell:?} holds numbers; name it {name:?} if they are the \
                             weights, or else remove it"
                        )
                    }
                    _ => continue,
                };
                return Err(self.error_at(header, message));
            }
        }
        Ok(())
    }

    /// Fails if a header that is read by position is too short, or has a known name elsewhere.
    fn check_column_order(&self, schema: &Schema, header: &Row, start: usize) -> Result<()> {
        let is_out_of_order = |(index, cell): (usize, std::borrow::Cow<str>)| {
            cell.len() > 1 && schema.find_column(&cell).is_some_and(|column| column != index)
        };
        if header.trimmed_len() >= schema.required_count()
            && !header.cells().skip(start).enumerate().any(is_out_of_order)
        {
            return Ok(());
        }
        Err(self.error_at(header, format!(
            "expected a header that names the columns {}, or has them in that order, got {header}; \
             see `skip_rows`, and for triples the `columns` of a tensor",
            schema.describe()
        )))
    }
}

/// Whether a value of the first row recurs in its column.
enum Recurrence {
    Early,
    Late,
    /// None does, although most of the other values of some column do.
    OnlyOtherValues,
    None,
}

/// Returns whether the rows start with a row number that has no header cell, as R writes them.
fn lacks_corner(header: &Row, below: &[Row]) -> bool {
    let is_numbered =
        |row: &Row| row.len() == header.len() + 1 && row.cell(0).parse::<u64>().is_ok();
    below.iter().all(is_numbered) && below.iter().any(|row| row.trimmed_len() > header.len())
}

/// Returns `"V"` if `row` has the default column names of R, and `""` for those of pandas.
fn find_default_prefix(row: &Row) -> Option<&'static str> {
    let corner_count = usize::from(row.cell(0).is_empty());
    let is_default = |&(prefix, first_number): &(&str, usize)| {
        (first_number..)
            .zip(row.cells().skip(corner_count))
            .all(|(number, name)| name == format!("{prefix}{number}"))
    };
    [("V", 1), ("", 0)].into_iter().find(is_default).map(|(prefix, _)| prefix)
}
