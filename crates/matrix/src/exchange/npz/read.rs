//! Reading the CSR, CSC and COO matrices of SciPy.

use std::iter::repeat_n;

use super::LABEL_ARRAY_NAMES;
use super::archive::Archive;
use crate::csr::are_offsets_valid;
use crate::exchange::coo::CooBuffer;
use crate::exchange::{describe_out_of_range, is_in_range, validate_shape};
use crate::{CsrMatrix, Matrix};
use polysem_io::{Input, Labels, Progress, Result};

impl Matrix {
    /// Reads a CSR, CSC or COO matrix of any real type, as `scipy.sparse.save_npz` writes it. Rows
    /// and columns without labels are numbered from 0, as in SciPy.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is not a real sparse matrix.
    pub fn from_npz(input: Input, progress: &Progress) -> Result<Self> {
        progress.start_stage("Reading", None);
        let file = input.source().name();
        let bytes = input.into_bytes()?;
        let archive = Archive::new(&file, &bytes, progress)?;
        let csr = archive.read_matrix()?;
        let [rows, columns] =
            [0, 1].map(|axis| archive.read_labels(LABEL_ARRAY_NAMES[axis], csr.shape()[axis]));
        Self::new(rows?, columns?, csr)
    }
}

impl Archive<'_> {
    fn read_matrix(&self) -> Result<CsrMatrix> {
        let format = self.read_format()?;
        let dimensions = self.read_integers("shape")?;
        let [row_count, column_count] = dimensions[..] else {
            return Err(self.file_error(format!("expected 2 dimensions, got {}", dimensions.len())));
        };
        // COO indices are in the arrays `row` and `col`, or in the two rows of `coords`.
        let indices_name = match &format[..] {
            "coo" if self.contains("coords") => "coords",
            "coo" => "col",
            _ => "indices",
        };
        let (values, indices) = rayon::join(
            || {
                self.read_numbers(
                    "data",
                    |value| (value, is_in_range(value)),
                    describe_out_of_range,
                )
            },
            || self.read_indices(indices_name),
        );
        let values = values?;
        let indices = indices?;
        let shape = validate_shape([row_count, column_count], values.len() as u64)
            .map_err(|message| self.file_error(message))?;
        let result = match &format[..] {
            "csr" => {
                let offsets = self.read_offsets(shape[0], values.len())?;
                CsrMatrix::from_compressed(shape[1], offsets, indices, values)
            }
            "csc" => {
                let offsets = self.read_offsets(shape[1], values.len())?;
                let lengths = offsets.windows(2).map(|bounds| (bounds[1] - bounds[0]) as usize);
                let columns =
                    (0..).zip(lengths).flat_map(|(column, length)| repeat_n(column, length));
                CooBuffer::new(&indices, columns.collect(), values)
                    .and_then(|buffer| buffer.into_csr(shape))
            }
            _ if indices_name == "coords" => {
                let (rows, columns) = indices.split_at(indices.len() / 2);
                CooBuffer::new(rows, columns.to_vec(), values)
                    .and_then(|buffer| buffer.into_csr(shape))
            }
            _ => CooBuffer::new(&self.read_indices("row")?, indices, values)
                .and_then(|buffer| buffer.into_csr(shape)),
        };
        result.map_err(|error| self.file_error(error))
    }

    fn read_format(&self) -> Result<String> {
        if !self.has_arrays() {
            let message = "this is a zip file (such as .xlsx or .docx) with no NumPy arrays; \
                           extract it, or save it as text";
            return Err(self.file_error(message));
        }
        if !self.contains("format") {
            let message = "expected a sparse matrix, got dense arrays; \
                           save one with scipy.sparse.save_npz(name, scipy.sparse.csr_array(array))";
            return Err(self.file_error(message));
        }
        let format = self.read_strings("format")?.concat();
        if !matches!(&format[..], "csr" | "csc" | "coo") {
            let message = format!(
                "the format must be csr, csc or coo, got {format:?}; call .tocsr() before saving"
            );
            return Err(self.file_error(message));
        }
        Ok(format)
    }

    /// Reads the offsets of `outer_count` rows (CSR) or columns (CSC) with `entry_count` entries.
    fn read_offsets(&self, outer_count: usize, entry_count: usize) -> Result<Vec<u64>> {
        let offsets = self.read_integers("indptr")?;
        if offsets.len() == outer_count + 1 && are_offsets_valid(&offsets, entry_count) {
            return Ok(offsets);
        }
        Err(self.file_error(format!(
            "the array \"indptr\" must have {} offsets that ascend from 0 to {entry_count}",
            outer_count + 1
        )))
    }

    fn read_labels(&self, name: &str, length: usize) -> Result<Labels> {
        if !self.contains(name) {
            return Ok(Labels::from_numbers(0..length as u64));
        }
        let labels = self.read_strings(name)?;
        if labels.len() != length {
            let message = format!("expected {length} labels in {name:?}, got {}", labels.len());
            return Err(self.file_error(message));
        }
        Ok(labels.into_iter().collect())
    }

    fn read_indices(&self, name: &str) -> Result<Vec<u32>> {
        self.read_numbers(
            name,
            |index| (index as u32, f64::from(index as u32) == index),
            describe_invalid_index,
        )
    }

    fn read_integers(&self, name: &str) -> Result<Vec<u64>> {
        self.read_numbers(
            name,
            |count| (count as u64, count as u64 as f64 == count),
            describe_invalid_index,
        )
    }
}

fn describe_invalid_index(number: f64) -> String {
    format!("{number} is out of range")
}
