//! Conceptual scaling (Ganter and Wille), which converts a many-valued table to a context.

use std::str::FromStr;

use polysem_io::table::{Grid, Table};
use polysem_io::{Error, Labels, Progress, Result, case_fold, normalize};
use polysem_matrix::BinaryCsrMatrix;
use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use super::marks::{Mark, are_marks, is_number};
use super::scaled_column::{AttributeList, ScaledColumn, check_ordinal_size, infer_x_meaning};
use crate::Context;

/// The mapping from the values of one column to attributes. An ordered scale lists its values in
/// ascending order, or has an empty list if the values are numbers.
///
/// It parses from `nominal`, `ordinal` or `interordinal`, the last two optionally with an order,
/// as in `ordinal:small,medium,large`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scale {
    /// One attribute for each value: `legs=4`.
    Nominal,
    /// One attribute for each value as a lower bound: `legs>=2`, `legs>=4`.
    Ordinal(Vec<String>),
    /// Attributes for each value as a lower and as an upper bound: `legs>=4`, `legs<=4`. Concepts
    /// are then intervals.
    Interordinal(Vec<String>),
}

impl Scale {
    /// Parses `SCALE` or `COLUMN=SCALE`. The column and the values of an order may contain `=`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if `text` names no scale.
    pub fn parse_assignment(text: &str) -> Result<(Option<String>, Self)> {
        for (offset, _) in text.match_indices('=') {
            if let Ok(scale) = text[offset + 1..].parse() {
                return Ok((Some(text[..offset].to_owned()), scale));
            }
        }
        Ok((None, text.parse()?))
    }
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, order) = text.split_once(':').unwrap_or((text, ""));
        let order = normalize(order);
        let order = order.split(',').map(str::trim).filter(|value| !value.is_empty());
        let order: Vec<String> = Labels::from_distinct(order).iter().map(str::to_owned).collect();
        match kind.trim().to_lowercase().as_str() {
            "nominal" if order.is_empty() => Ok(Self::Nominal),
            "ordinal" => Ok(Self::Ordinal(order)),
            "interordinal" => Ok(Self::Interordinal(order)),
            _ => Err(Error::invalid_parameter(
                "scale",
                format!("{text:?}"),
                "nominal, ordinal, interordinal, or an order such as ordinal:small,medium,large",
            )),
        }
    }
}

/// A scale for each column of a table. By default, every column must be Boolean.
///
/// ```
/// use polysem_concepts::{Progress, Scaling, Source};
/// use polysem_io::table::Table;
///
/// let progress = Progress::default();
/// let table = Table::open(Source::text(",swims,legs\notter,1,4\nheron,0,2\n"), &progress)?;
/// let scaling = Scaling { rest: Some("ordinal".parse()?), ..Scaling::default() };
/// let pond = scaling.apply(&table, &progress)?;
/// assert!(pond.attributes().iter().eq(["swims", "legs>=2", "legs>=4"]));
/// # Ok::<(), polysem_concepts::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scaling {
    /// Column names with their scales.
    pub columns: Vec<(String, Scale)>,
    /// The default scale, for each column that is not in `columns` and is not Boolean.
    pub rest: Option<Scale>,
    /// Whether the first column has the names of the objects. If not, it has values, and the
    /// objects are numbered from 1. By default it has names, unless it is Boolean.
    pub has_row_names: Option<bool>,
    /// The meaning of an x. By default it is a cross, unless the table has ticks or circles and no
    /// other gaps.
    pub x_meaning: Option<XMeaning>,
}

/// The meaning of an x-shaped mark in a cross table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum XMeaning {
    /// The object has the attribute.
    Cross,
    /// The object does not have the attribute.
    Gap,
}

impl Scaling {
    /// Sets the scale of `column`, or the default scale if `column` is `None`.
    pub fn assign(&mut self, column: Option<String>, scale: Scale) {
        match column {
            Some(column) => self.columns.push((column, scale)),
            None => self.rest = Some(scale),
        }
    }

    /// Returns the scaled context of `table`, which has a row for each object.
    ///
    /// # Errors
    ///
    /// Fails if the table is malformed or ambiguous, if `columns` names an unknown column, if a
    /// value does not fit its scale, if the ordered scales would create more than about 2²⁸
    /// crosses, or if `progress` is cancelled.
    pub fn apply(&self, table: &Table, progress: &Progress) -> Result<Context> {
        // Find the header, the row names and the scales.
        let grid = table.to_grid()?;
        grid.check_header(|cell| Mark::parse(cell).is_some(), progress)?;
        let has_row_names = match self.has_row_names {
            Some(has_row_names) => has_row_names,
            None => self.infer_row_names(&grid)?,
        };
        let grid = if has_row_names { grid } else { grid.without_row_names() };
        let column_names: Labels = grid.read_column_names()?.into_iter().collect();
        if table.options().has_header.is_none() && are_marks(column_names.iter()) {
            return Err(grid.header_error(
                "expected attribute names, got a row of crosses; add a header, or give \
                 `has_header = false`",
            ));
        }
        let grid = if has_row_names { grid.without_totals(progress)? } else { grid };
        let scales = self.resolve_scales(&grid, &column_names, progress)?;
        let mut columns: Vec<_> = scales.into_iter().map(ScaledColumn::new).collect();

        let objects = read_rows(&grid, has_row_names, &mut columns, progress)?;
        let file = table.source().name();
        if objects.is_empty() {
            progress
                .warn(&format!("{file} has a header but no rows, so the context has no objects"));
        }
        let x_meaning = match self.x_meaning {
            Some(x_meaning) => x_meaning,
            None => infer_x_meaning(&columns, &file)?,
        };
        for column in &mut columns {
            column.finish_reading(x_meaning);
        }
        check_ordinal_size(&column_names, &columns, &file)?;

        // Expand each column into attributes.
        let mut attributes = AttributeList::default();
        for (name, column) in column_names.iter().zip(columns) {
            column.append_attributes(name, &mut attributes);
        }
        let crosses = BinaryCsrMatrix::from_rows(attributes.extents, objects.len()).transpose();
        let context = Context::new(
            Labels::from_iter(objects),
            Labels::from_iter(attributes.labels),
            crosses,
        )?;
        context.warn_of_duplicate_labels(&file, progress);
        Ok(context)
    }

    /// Returns whether the first column has object names. Fails if that is ambiguous.
    fn infer_row_names(&self, grid: &Grid) -> Result<bool> {
        let Some(corner) = grid.corner_cell() else { return Ok(true) };
        let all_columns = grid.clone().without_row_names();
        let cells: Vec<String> =
            all_columns.sample_rows().map(|row| row.cell(0).into_owned()).collect();
        if are_marks(cells.iter()) {
            return Ok(false);
        }
        let reason = if self.columns.iter().any(|(name, _)| case_fold(name) == case_fold(&corner)) {
            "it has a scale"
        } else if !cells.is_empty()
            && cells.iter().all(|cell| Mark::parse(cell).is_some() && sample_contains(grid, cell))
        {
            "it has the marks of the other columns"
        } else if cells.iter().all(|cell| is_number(cell))
            && cells.iter().any(|cell| cell.contains(['.', ',']))
        {
            "it has decimal numbers"
        } else {
            return Ok(true);
        };
        Err(grid.header_error(format!(
            "the first column, {corner:?}, may hold values and not the names of objects, as \
             {reason}; give `has_row_names = false` or `has_row_names = true`"
        )))
    }

    /// Returns the scale of each column, or `None` for a Boolean column.
    fn resolve_scales(
        &self,
        grid: &Grid,
        column_names: &Labels,
        progress: &Progress,
    ) -> Result<Vec<Option<&Scale>>> {
        let mut scales = vec![None; column_names.len()];
        if self.rest.is_some() {
            let mut detectors = vec![BooleanDetector::default(); column_names.len()];
            grid.for_each_row(progress, |row| {
                for (index, (scale, detector)) in scales.iter_mut().zip(&mut detectors).enumerate()
                {
                    if scale.is_none() && !detector.record_cell(&row.cell(index)) {
                        *scale = self.rest.as_ref();
                    }
                }
                Ok(())
            })?;
        }
        for (name, scale) in &self.columns {
            scales[find_column(column_names, name)?] = Some(scale);
        }
        Ok(scales)
    }
}

/// Reads every row of `grid` into `columns`, and returns the labels of the objects.
fn read_rows(
    grid: &Grid,
    has_row_names: bool,
    columns: &mut [ScaledColumn],
    progress: &Progress,
) -> Result<Vec<String>> {
    let mut objects = Vec::new();
    let mut has_explicit_values = false;
    grid.for_each_row(progress, |row| {
        let object = objects.len() as u32;
        let label =
            if has_row_names { row.read_name()?.into_owned() } else { (object + 1).to_string() };
        objects.push(label);
        for (index, column) in columns.iter_mut().enumerate() {
            has_explicit_values |= column.read_cell(row, index, object)?;
        }
        // Editors trim trailing blank cells, so a short row is valid while all gaps are blank.
        if has_explicit_values && row.cell_count() < columns.len() {
            let message = format!("expected {} values, got {}", columns.len(), row.cell_count());
            return Err(row.row_error(message));
        }
        Ok(())
    })?;
    Ok(objects)
}

fn sample_contains(grid: &Grid, cell: &str) -> bool {
    grid.sample_rows().any(|row| (0..grid.column_count()).any(|column| row.cell(column) == cell))
}

/// Returns the index of the column `name`, ignoring case if there is no exact match.
fn find_column(column_names: &Labels, name: &str) -> Result<usize> {
    match column_names.require("column", name) {
        Ok(index) => Ok(index as usize),
        Err(error) => {
            column_names.iter().position(|other| case_fold(other) == case_fold(name)).ok_or(error)
        }
    }
}

/// The words that a column has used so far for true and for false.
#[derive(Clone, Default)]
struct BooleanDetector([Option<String>; 2]);

impl BooleanDetector {
    /// Records `cell`, and returns whether the column can still be Boolean. A column with two
    /// different words for the same truth value, such as `x` and `y`, is not Boolean.
    fn record_cell(&mut self, cell: &str) -> bool {
        let Some(mark) = Mark::parse(cell) else { return false };
        let first_word = &mut self.0[usize::from(mark == Mark::False)];
        let is_word = cell.starts_with(char::is_alphabetic);
        !is_word || first_word.get_or_insert_with(|| cell.to_owned()).eq_ignore_ascii_case(cell)
    }
}
