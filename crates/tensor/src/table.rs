//! Reads and writes tables of triples.

use std::io;
use std::str::FromStr;
use std::sync::LazyLock;

use polysem_io::table::{Column, Schema, Separator, Table, TableWriter};
use polysem_io::{Error, Output, Progress, Result};
use polysem_matrix::Matrix;
use serde::{Deserialize, Serialize};

use crate::{Tensor, TensorBuilder};

const SUBJECT: Column =
    Column::label(&["subject", "subjects", "subj", "sbj", "nsubj", "s", "head", "arg1"]);
const VERB: Column =
    Column::label(&["verb", "verbs", "v", "predicate", "pred", "p", "relation", "rel", "action"]);
const OBJECT: Column = Column::label(&["object", "objects", "obj", "dobj", "o", "tail", "arg2"]);

/// The fields of a row, in their default order.
const FIELDS: [Column; 4] = [SUBJECT, VERB, OBJECT, Column::VALUE];
const COUNT_FIELD: usize = 3;

/// The order of the subject, verb, object and optional count columns in a table without a header.
///
/// ```
/// use polysem_tensor::ColumnOrder;
///
/// assert!("count,verb,subject,object".parse::<ColumnOrder>().is_ok());
/// let error = "verb,object".parse::<ColumnOrder>().unwrap_err();
/// assert!(matches!(error, polysem_tensor::Error::InvalidParameter { .. }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ColumnOrder {
    /// The column index of each field.
    columns: [usize; 4],
    has_count: bool,
}

impl FromStr for ColumnOrder {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let names: Vec<String> = list.split(',').map(|name| name.trim().to_lowercase()).collect();
        let find_column = |field: &str| names.iter().position(|name| name == field);
        let count = find_column("count").or(find_column("weight"));
        match ["subject", "verb", "object"].map(find_column) {
            [Some(s), Some(v), Some(o)] if names.len() == 3 + usize::from(count.is_some()) => {
                Ok(Self {
                    columns: [s, v, o, count.unwrap_or(COUNT_FIELD)],
                    has_count: count.is_some(),
                })
            }
            _ => Err(Error::invalid_parameter(
                "columns",
                format!("{list:?}"),
                "subject, verb, object and optionally count, once each",
            )),
        }
    }
}

impl TryFrom<String> for ColumnOrder {
    type Error = Error;

    fn try_from(list: String) -> Result<Self> {
        list.parse()
    }
}

impl From<ColumnOrder> for String {
    fn from(order: ColumnOrder) -> Self {
        let mut names = [""; 4];
        for (name, column) in ["subject", "verb", "object", "count"].into_iter().zip(order.columns)
        {
            names[column] = name;
        }
        names[..3 + usize::from(order.has_count)].join(",")
    }
}

impl ColumnOrder {
    const DEFAULT: Self = Self { columns: [0, 1, 2, 3], has_count: true };
    const COUNT_FIRST: Self = Self { columns: [1, 2, 3, 0], has_count: true };

    fn to_schema(&self) -> Schema {
        /// A schema needs `'static` columns, so every arrangement is precomputed. The base-4 digits
        /// of an index are the field of each column.
        static ARRANGEMENTS: LazyLock<[[Column; 4]; 256]> = LazyLock::new(|| {
            std::array::from_fn(|index| {
                std::array::from_fn(|column| FIELDS[index >> (2 * column) & 3])
            })
        });
        let index: usize =
            (0..).zip(self.columns).map(|(field, column)| field << (2 * column)).sum();
        Schema::new(&ARRANGEMENTS[index][..3 + usize::from(self.has_count)])
    }
}

impl TensorBuilder {
    /// Adds a table of triples. Its header determines the order of the columns, or else `order`
    /// does.
    pub(super) fn add_table(
        &mut self,
        table: &Table,
        order: Option<&ColumnOrder>,
        progress: &Progress,
    ) -> Result<()> {
        let file = table.source().name();
        self.check_names(&Self::default().mode_names())
            .map_err(|error| Error::in_file(&file, error))?;
        let has_header = table.has_header(&Tensor::SCHEMA);
        if !has_header && table.has_header(&Matrix::SCHEMA) {
            return Err(Error::in_file(&file, "expected a table of triples, got a table of cells"));
        }
        let order = order.filter(|_| !has_header);
        let schema = order.map_or(Tensor::SCHEMA, ColumnOrder::to_schema);
        let &ColumnOrder { columns: [subject, verb, object, count], has_count } =
            order.unwrap_or(&ColumnOrder::DEFAULT);

        let mut may_start_with_counts = !has_header
            && order.is_none()
            && table.mostly_matches(&ColumnOrder::COUNT_FIRST.to_schema());
        if may_start_with_counts && !table.mostly_matches(&ColumnOrder::DEFAULT.to_schema()) {
            return Err(Error::in_file(&file, COUNT_FIRST_MESSAGE));
        }
        // If the first and last columns both look numeric, all rows must be checked. If the second
        // is numeric too, the columns are ids.
        let mut has_words = false;
        table.for_each_record(&schema, progress, |record| {
            let weight = if has_count && record.has_column(count) {
                record.read_weight(count)?
            } else {
                1.0
            };
            let words =
                [record.read_label(subject)?, record.read_label(verb)?, record.read_label(object)?];
            if may_start_with_counts {
                may_start_with_counts = words[0].parse::<f64>().is_ok();
                has_words |= words[1].parse::<f64>().is_err();
            }
            self.add(&[&words[0], &words[1], &words[2]], weight)
                .map_err(|error| Error::in_file(&file, error))
        })?;
        if may_start_with_counts && has_words {
            return Err(Error::in_file(&file, COUNT_FIRST_MESSAGE));
        }
        self.add_file_name(table.source().file_name());
        Ok(())
    }
}

const COUNT_FIRST_MESSAGE: &str = "the first column looks like counts; add a header, or give the \
                                   order, as in `columns = count,subject,verb,object`";

impl Tensor {
    /// The columns of a table of triples. Without weights, each row counts once.
    pub const SCHEMA: Schema = Schema::new(&[SUBJECT, VERB, OBJECT, Column::VALUE.optional()]);

    /// Writes a header, and for each entry a row of its words and its weight.
    ///
    /// # Errors
    ///
    /// Returns the error of `output`.
    pub fn write_table(&self, output: &mut Output, separator: Separator) -> io::Result<()> {
        self.write_entries(0..self.nonzero_count(), output, separator)
    }

    /// Writes `entries` in the format of [`write_table`](Self::write_table).
    ///
    /// # Errors
    ///
    /// Returns the error of `output`.
    ///
    /// # Panics
    ///
    /// Panics if an index in `entries` is out of range.
    pub fn write_entries(
        &self,
        entries: impl IntoIterator<Item = usize>,
        output: &mut Output,
        separator: Separator,
    ) -> io::Result<()> {
        let mut labels = self.mode_names();
        labels.push("weight");
        let mut table = TableWriter::new(output, separator, &labels)?;
        for entry in entries {
            labels.clear();
            labels.extend(self.entry(entry));
            table.write_record(&labels, &[Some(self.weights()[entry])])?;
        }
        table.finish()
    }
}
