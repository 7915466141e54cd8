//! The columns that a reader expects in a table.

use super::number::looks_numeric;
use super::rows::Row;

/// The expected columns of a table, in the order that applies if it has no header.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    pub(super) columns: &'static [Column],
    pub(super) allows_extra_columns: bool,
}

/// One column of a [`Schema`].
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The accepted header names, in lower case. Messages use the first.
    pub(super) names: &'static [&'static str],
    pub(super) numeric: bool,
    pub(super) optional: bool,
}

impl Column {
    /// A count or a weight.
    pub const VALUE: Self = Self {
        names: &[
            "value",
            "count",
            "weight",
            "frequency",
            "freq",
            "n",
            "counts",
            "weights",
            "score",
            "occurrences",
            "probability",
            "prob",
        ],
        numeric: true,
        optional: false,
    };

    /// Returns a column of labels whose header is one of `names`.
    pub const fn label(names: &'static [&'static str]) -> Self {
        Self { names, numeric: false, optional: false }
    }

    /// Returns a column of numbers whose header is one of `names`.
    pub const fn number(names: &'static [&'static str]) -> Self {
        Self { numeric: true, ..Self::label(names) }
    }

    /// Marks this column as optional. Optional columns must come last in a schema.
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// Returns whether `header` is one of the names, ignoring case, spaces and punctuation.
    pub(super) fn matches_name(&self, header: &str) -> bool {
        let letters =
            header.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
        self.names.iter().any(|name| name.chars().eq(letters.clone()))
    }
}

impl Schema {
    /// Returns a schema of `columns`. A table without a header may have no others.
    pub const fn new(columns: &'static [Column]) -> Self {
        Self { columns, allows_extra_columns: false }
    }

    /// Returns this schema with any additional columns allowed.
    pub const fn with_extra_columns(self) -> Self {
        Self { allows_extra_columns: true, ..self }
    }

    pub(super) fn required_count(&self) -> usize {
        self.columns.iter().filter(|column| !column.optional).count()
    }

    /// Returns the index of the column that a header may call `name`.
    pub(super) fn find_column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.matches_name(name))
    }

    /// Returns the position of each column in `row`, or `None` if a required column is missing.
    pub(super) fn match_header(&self, row: &Row) -> Option<Vec<Option<usize>>> {
        let mut positions = Vec::new();
        for column in self.columns {
            let is_match = |&index: &usize| {
                column.matches_name(&row.cell(index)) && !positions.contains(&Some(index))
            };
            let position = (0..row.trimmed_len()).find(is_match);
            if position.is_none() && !column.optional {
                return None;
            }
            positions.push(position);
        }
        Some(positions)
    }

    /// Returns whether `row` has the first name of each required column, as polysem writes it.
    pub(super) fn is_canonical_header(&self, row: &Row) -> bool {
        let mut required = self.columns.iter().filter(|column| !column.optional);
        required.all(|column| row.cells().any(|cell| cell.eq_ignore_ascii_case(column.names[0])))
    }

    /// Returns whether `row` has a label or a number at each of `positions`, as its column
    /// requires.
    pub(super) fn accepts(&self, row: &Row, positions: &[Option<usize>]) -> bool {
        self.columns.iter().zip(positions).all(|(column, position)| {
            let Some(position) = *position else { return true };
            let cell = row.cell(position);
            if column.numeric { looks_numeric(&cell) } else { !cell.is_empty() }
        })
    }

    /// Returns the list of column names for a message.
    pub(super) fn describe(&self) -> String {
        let names = self.columns.iter().map(|column| match column.names[0] {
            name if column.optional => format!("and optionally {name}"),
            name => name.to_owned(),
        });
        names.collect::<Vec<_>>().join(", ")
    }
}
