//! Reading the values of one table column, and expanding them into attributes.

use polysem_io::internal::Interner;
use polysem_io::table::GridRow;
use polysem_io::{Error, Labels, Result};

use super::marks::Mark;
use super::scale::{Scale, XMeaning};

/// The cells that denote a missing value, which gives no cross.
const MISSING_VALUES: [&str; 8] = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"];
const NOT_BOOLEAN_MESSAGE: &str = "is neither a cross nor a gap; scale a table of values, for \
    example with `scale` nominal, or select another kind of table with `format`";
const NOT_NUMERIC_MESSAGE: &str =
    "is not a number; list the column's order, as in ordinal:small,medium,large";
const NOT_IN_ORDER_MESSAGE: &str = "is not in the order that `scale` lists";
/// The maximum number of crosses from ordered scales. A column of n values gives about n² of them.
const MAX_ORDINAL_CROSSES: u128 = 1 << 28;

/// A cell of a column that produces crosses.
struct Entry {
    /// A number, an index into the order or the nominal values, or 0 in a Boolean column.
    value: f64,
    object: u32,
}

/// The attributes of the scaled context, with their extents.
#[derive(Default)]
pub struct AttributeList {
    pub labels: Vec<String>,
    pub extents: Vec<Vec<u32>>,
}

impl AttributeList {
    fn push(&mut self, label: String, entries: &[Entry]) {
        self.labels.push(label);
        self.extents.push(entries.iter().map(|entry| entry.object).collect());
    }
}

pub struct ScaledColumn<'a> {
    /// `None` for a Boolean column.
    scale: Option<&'a Scale>,
    nominal_values: Interner,
    entries: Vec<Entry>,
    /// The objects marked with an x, whose meaning depends on whether any column has a tick.
    x_objects: Vec<u32>,
    first_tick_line: Option<u64>,
    has_gap: bool,
}

impl<'a> ScaledColumn<'a> {
    pub fn new(scale: Option<&'a Scale>) -> Self {
        Self {
            scale,
            nominal_values: Interner::default(),
            entries: Vec::new(),
            x_objects: Vec::new(),
            first_tick_line: None,
            has_gap: false,
        }
    }

    /// Reads the cell at `column_index`. Returns whether it is a scaled value or a non-blank gap.
    pub fn read_cell(&mut self, row: &GridRow, column_index: usize, object: u32) -> Result<bool> {
        let cell = row.cell(column_index);
        let value = match self.scale {
            None => match Mark::parse(&cell) {
                None => return Err(row.cell_error(column_index, NOT_BOOLEAN_MESSAGE)),
                Some(Mark::False) => {
                    self.has_gap = true;
                    return Ok(!cell.is_empty());
                }
                Some(Mark::X) => {
                    self.x_objects.push(object);
                    return Ok(false);
                }
                Some(Mark::Tick) => {
                    self.first_tick_line.get_or_insert(row.line());
                    0.0
                }
                Some(Mark::True) => 0.0,
            },
            Some(_) if MISSING_VALUES.contains(&&*cell) => return Ok(false),
            Some(Scale::Nominal) => {
                self.nominal_values.intern(&row.read_label(column_index)?).into()
            }
            Some(Scale::Ordinal(order) | Scale::Interordinal(order)) if order.is_empty() => {
                if !cell.contains(|c: char| c.is_ascii_digit()) {
                    return Err(row.cell_error(column_index, NOT_NUMERIC_MESSAGE));
                }
                // Adding zero converts −0 to 0.
                row.read_number(column_index)? + 0.0
            }
            Some(Scale::Ordinal(order) | Scale::Interordinal(order)) => {
                let label = row.read_label(column_index)?;
                let rank = order.iter().position(|value| *value == label);
                rank.ok_or_else(|| row.cell_error(column_index, NOT_IN_ORDER_MESSAGE))? as f64
            }
        };
        self.entries.push(Entry { value, object });
        Ok(self.scale.is_some())
    }

    /// Sorts the entries by value, and resolves the x marks.
    pub fn finish_reading(&mut self, x_meaning: XMeaning) {
        self.entries.sort_by(|a, b| a.value.total_cmp(&b.value));
        if x_meaning == XMeaning::Cross {
            self.entries.extend(self.x_objects.iter().map(|&object| Entry { value: 0.0, object }));
        }
    }

    /// Returns the entries of each distinct value. `self.entries` must be sorted by value.
    fn group_by_value(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.value == b.value)
    }

    /// Appends the attributes of this column, whose header is `name`, to `attributes`.
    pub fn append_attributes(mut self, name: &str, attributes: &mut AttributeList) {
        let nominal_values = std::mem::take(&mut self.nominal_values).finish();
        let entries = &self.entries;
        match self.scale {
            None => attributes.push(name.to_owned(), entries),
            Some(Scale::Nominal) => {
                for group in self.group_by_value() {
                    attributes
                        .push(format!("{name}={}", &nominal_values[group[0].value as u32]), group);
                }
            }
            Some(scale @ (Scale::Ordinal(order) | Scale::Interordinal(order))) => {
                for value in self.group_by_value().map(|group| group[0].value) {
                    let start = entries.partition_point(|entry| entry.value < value);
                    let label = format!("{name}>={}", format_value(value, order));
                    attributes.push(label, &entries[start..]);
                }
                if matches!(scale, Scale::Interordinal(_)) {
                    for value in self.group_by_value().map(|group| group[0].value) {
                        let end = entries.partition_point(|entry| entry.value <= value);
                        let label = format!("{name}<={}", format_value(value, order));
                        attributes.push(label, &entries[..end]);
                    }
                }
            }
        }
    }
}

/// Returns the label at index `value` of `order`, or `value` itself if the scale is numeric.
fn format_value(value: f64, order: &[String]) -> String {
    order.get(value as usize).cloned().unwrap_or_else(|| value.to_string())
}

/// Returns the meaning of an x. Fails if the table has ticks, x marks and other gaps.
pub fn infer_x_meaning(columns: &[ScaledColumn], file: &str) -> Result<XMeaning> {
    let first_tick_line = columns.iter().filter_map(|column| column.first_tick_line).min();
    let has_x = columns.iter().any(|column| !column.x_objects.is_empty());
    match first_tick_line.filter(|_| has_x) {
        None => Ok(XMeaning::Cross),
        Some(_) if !columns.iter().any(|column| column.has_gap) => Ok(XMeaning::Gap),
        Some(line) => Err(Error::at_line(
            file,
            line,
            "ambiguous marks: the table has ticks or rings, x marks and gaps; give `x_meaning` cross \
             or `x_meaning` gap",
        )),
    }
}

/// Fails if expanding the ordered scales would create too many crosses, and names the column with
/// the most distinct values.
pub fn check_ordinal_size(names: &Labels, columns: &[ScaledColumn], file: &str) -> Result<()> {
    let mut cross_count = 0;
    let mut largest_column = None;
    for (name, column) in names.iter().zip(columns) {
        if matches!(column.scale, Some(Scale::Ordinal(_) | Scale::Interordinal(_))) {
            let value_count = column.group_by_value().count();
            cross_count += value_count as u128 * column.entries.len() as u128;
            largest_column = largest_column.max(Some((value_count, column.entries.len(), name)));
        }
    }
    match largest_column {
        Some((value_count, _, name)) if cross_count > MAX_ORDINAL_CROSSES => {
            let message = format!(
                "the ordered scales need up to {cross_count} crosses, which exceeds the limit of \
                 {MAX_ORDINAL_CROSSES}; round the {value_count} distinct values of the column {name:?}"
            );
            Err(Error::in_file(file, message))
        }
        _ => Ok(()),
    }
}
