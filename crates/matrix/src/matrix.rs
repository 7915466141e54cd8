//! Labelled sparse matrices.

use std::io;
use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2};
use sprs::{CsMat, CsMatView};

use crate::exchange::lines::write_entries;
use crate::{CsrMatrix, Marginals, RowWeighter, Weight, Weighting};
use polysem_io::internal::Interner;
use polysem_io::table::{Column, Schema, Separator, Table, TableWriter};
use polysem_io::{Error, Labels, Output, Progress, Result};

/// A sparse matrix with row and column labels. Cloning it takes O(1) time.
///
/// ```
/// use polysem_matrix::Matrix;
///
/// let counts = Matrix::from_labelled([("otter", "swims", 2.0), ("heron", "flies", 1.0)])?;
/// assert_eq!(counts.get("otter", "swims")?, 2.0);
/// assert_eq!(counts.to_dense(), ndarray::array![[2.0, 0.0], [0.0, 1.0]]);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Matrix {
    row_labels: Labels,
    column_labels: Labels,
    csr: CsrMatrix,
    /// The last weighting function applied to the values, or `Count` if none is known.
    pub(crate) weight: Weight,
}

impl Matrix {
    /// The schema of a table with one row for each entry.
    pub const SCHEMA: Schema = Schema::new(&[
        Column::label(&["row", "word", "word1", "target", "object", "source", "from", "i"]),
        Column::label(&[
            "column",
            "col",
            "context",
            "word2",
            "attribute",
            "feature",
            "target",
            "to",
            "j",
        ]),
        Column::VALUE,
    ]);

    /// The header of such a table, as polysem writes it.
    pub const HEADER: [&str; 3] = ["row", "column", "value"];

    /// Returns `csr` with the labels `rows` and `columns`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the numbers of labels do not match the shape.
    pub fn new(rows: Labels, columns: Labels, csr: CsrMatrix) -> Result<Self> {
        let [row_count, column_count] = csr.shape();
        if rows.len() != row_count {
            return Err(Error::dimension_mismatch("rows", row_count, rows.len()));
        }
        if columns.len() != column_count {
            return Err(Error::dimension_mismatch("columns", column_count, columns.len()));
        }
        Ok(Self { row_labels: rows, column_labels: columns, csr, weight: Weight::Count })
    }

    /// Builds a matrix from `(row, column, value)` entries. Labels are indexed in order of first
    /// appearance, and duplicate entries are summed.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] if a value is not finite.
    pub fn from_labelled<'a>(
        entries: impl IntoIterator<Item = (&'a str, &'a str, f64)>,
    ) -> Result<Self> {
        let mut builder = MatrixBuilder::default();
        for (row, column, value) in entries {
            builder.add(row, column, value);
        }
        builder.finish()
    }

    /// Builds a matrix from a CSR or CSC sprs matrix of `f64`, `f32` or small integers.
    ///
    /// # Errors
    ///
    /// Fails if the labels do not match the shape, or a value is not finite.
    pub fn from_sprs<T: Copy + Into<f64>>(
        rows: Labels,
        columns: Labels,
        matrix: CsMatView<T>,
    ) -> Result<Self> {
        let mut entries = Vec::with_capacity(matrix.nnz());
        for (&value, (row, column)) in matrix.iter() {
            entries.push((row as u32, column as u32, value.into()));
        }
        Self::new(rows, columns, CsrMatrix::from_triplets(matrix.shape().into(), entries)?)
    }

    /// Builds a matrix from an ndarray matrix of `f64`, `f32` or small integers.
    ///
    /// # Errors
    ///
    /// Fails if the labels do not match the shape, or a value is not finite.
    pub fn from_dense<T: Copy + Into<f64>>(
        rows: Labels,
        columns: Labels,
        matrix: ArrayView2<T>,
    ) -> Result<Self> {
        let mut entries = Vec::new();
        for ((row, column), &value) in matrix.indexed_iter() {
            let value: f64 = value.into();
            if value != 0.0 {
                entries.push((row as u32, column as u32, value));
            }
        }
        Self::new(rows, columns, CsrMatrix::from_triplets(matrix.dim().into(), entries)?)
    }

    /// Reads a table of `row, column, value`. Values may be negative.
    ///
    /// # Errors
    ///
    /// Fails if the table is malformed, or its header is ambiguous.
    pub fn from_table(table: &Table, progress: &Progress) -> Result<Self> {
        let mut builder = MatrixBuilder::default();
        table.for_each_record(&Self::SCHEMA, progress, |record| {
            builder.add(&record.read_label(0)?, &record.read_label(1)?, record.read_number(2)?);
            Ok(())
        })?;
        builder.finish()
    }

    /// Writes a header and one `row, column, value` line for each nonzero entry.
    ///
    /// # Errors
    ///
    /// Fails if writing fails, or a table cannot hold one of the labels.
    pub fn write_table(&self, output: &mut Output, separator: Separator) -> io::Result<()> {
        TableWriter::new(output, separator, &Self::HEADER)?.finish()?;
        let [rows, columns] = [&self.row_labels, &self.column_labels]
            .map(|labels| TableWriter::serialize_labels(labels, separator));
        write_entries(output, &self.csr, [&rows?, &columns?], &Progress::default())
    }

    /// Returns the row labels.
    pub fn row_labels(&self) -> &Labels {
        &self.row_labels
    }

    /// Returns the column labels.
    pub fn column_labels(&self) -> &Labels {
        &self.column_labels
    }

    /// Returns the underlying matrix without labels.
    pub fn csr(&self) -> &CsrMatrix {
        &self.csr
    }

    /// Returns the value at the labels `row` and `column`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if either label is unknown.
    pub fn get(&self, row: &str, column: &str) -> Result<f64> {
        let row_index = self.row_labels.require("row", row)?;
        let column_index = self.column_labels.require("column", column)?;
        Ok(self.csr.get(row_index, column_index))
    }

    /// Returns a copy as a sprs CSR matrix.
    pub fn to_sprs(&self) -> CsMat<f64> {
        let mut matrix = CsMat::zero((0, self.column_labels.len()));
        for row in 0..self.row_labels.len() as u32 {
            let (columns, values) = self
                .csr
                .row(row)
                .into_iter()
                .map(|(column, value)| (column as usize, value))
                .unzip();
            let row = sprs::CsVec::new(self.column_labels.len(), columns, values);
            matrix = matrix.append_outer_csvec(row.view());
        }
        matrix
    }

    /// Returns a dense copy, which takes 8 bytes for every entry including zeros.
    pub fn to_dense(&self) -> Array2<f64> {
        self.to_sprs().to_dense()
    }

    /// Returns the matrix with `weighting` applied to its entries.
    ///
    /// # Errors
    ///
    /// Fails if `weighting` is invalid, or on a negative entry unless the weight is
    /// [`Weight::Count`].
    pub fn weigh(&self, weighting: &Weighting, progress: &Progress) -> Result<Self> {
        let marginals = match weighting.weight {
            Weight::Count => Marginals::from_matrix(&self.csr),
            _ => self.compute_count_marginals()?,
        };
        self.weigh_with_marginals(weighting, &marginals, progress)
    }

    pub(crate) fn weigh_with_marginals(
        &self,
        weighting: &Weighting,
        marginals: &Marginals,
        progress: &Progress,
    ) -> Result<Self> {
        let csr = RowWeighter::new(*weighting, &self.csr, marginals)?
            .weigh_all_rows(|weight| weight, progress)?;
        let weight = if weighting.weight == Weight::Count { self.weight } else { weighting.weight };
        Ok(Self {
            row_labels: self.row_labels.clone(),
            column_labels: self.column_labels.clone(),
            csr,
            weight,
        })
    }

    /// Returns the index and a description of the first entry that is not an integer.
    pub(crate) fn describe_first_non_integer(&self) -> Option<([usize; 2], String)> {
        if self.csr.has_integer_counts() {
            return None;
        }
        let (row, column, value) = self.csr.entries().find(|(_, _, value)| value.fract() != 0.0)?;
        let description =
            format!("{value} at {:?}, {:?}", &self.row_labels[row], &self.column_labels[column]);
        Some(([row as usize, column as usize], description))
    }

    /// Fails on the first entry outside `valid_range`. `reason` completes the message.
    pub(crate) fn check_range(&self, valid_range: RangeInclusive<f64>, reason: &str) -> Result<()> {
        let invalid_entry = self.csr.entries().find(|(_, _, value)| !valid_range.contains(value));
        let Some((row, column, value)) = invalid_entry else { return Ok(()) };
        let message = format!(
            "{value:?} at {:?}, {:?} {reason}",
            &self.row_labels[row], &self.column_labels[column]
        );
        Err(Error::invalid_entry([row as usize, column as usize], message))
    }

    /// Returns the marginals, after checking that every entry is a valid count.
    pub(crate) fn compute_count_marginals(&self) -> Result<Marginals> {
        self.check_range(Marginals::COUNT_RANGE, "cannot be a count")?;
        Ok(Marginals::from_matrix(&self.csr))
    }
}

#[derive(Default)]
struct MatrixBuilder {
    rows: Interner,
    columns: Interner,
    entries: Vec<(u32, u32, f64)>,
}

impl MatrixBuilder {
    fn add(&mut self, row: &str, column: &str, value: f64) {
        self.entries.push((self.rows.intern(row), self.columns.intern(column), value));
    }

    fn finish(self) -> Result<Matrix> {
        let rows = self.rows.finish();
        let columns = self.columns.finish();
        let csr = CsrMatrix::from_triplets([rows.len(), columns.len()], self.entries)?;
        Matrix::new(rows, columns, csr)
    }
}
