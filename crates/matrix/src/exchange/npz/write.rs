//! Writing a CSR array for SciPy.

use std::io::{self, BufWriter, Write};

use npyz::{DType, WriteOptions, WriterBuilder};
use rayon::prelude::*;
use zip::ZipWriter;
use zip::write::{PreparedZipFile, SimpleFileOptions, ZipFileBuilder};

use super::{LABEL_ARRAY_NAMES, MAX_LABEL_LENGTH};
use crate::exchange::{has_integer_values, write_cancellable};
use crate::{CsrMatrix, Matrix};
use polysem_io::{Destination, Labels, Progress, Result};

/// Deflate's default level of 6 is many times slower, and saves little.
const DEFLATE_LEVEL: i64 = 2;
const WRITE_BUFFER_BYTES: usize = 1 << 16;

type MemberEncoder<'a> = &'a (dyn Fn() -> io::Result<PreparedZipFile> + Sync);

impl Matrix {
    /// Writes a compressed CSR array for `scipy.sparse.load_npz`. Its type is `int64` if all values
    /// are integers. The labels are in the additional arrays `row_labels` and `column_labels`.
    ///
    /// # Errors
    ///
    /// Fails if writing fails, or a label cannot be stored.
    pub fn save_npz(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        let matrix = self.csr();
        progress.start_stage("Writing", 2 * matrix.nonzero_count() as u64);
        let shape = matrix.shape().map(|length| (length as i64).to_le_bytes());
        let encoders: [MemberEncoder; _] = [
            &|| encode_values(matrix, progress),
            &|| encode_indices(matrix, progress),
            &|| encode_offsets(matrix),
            &|| encode_array("shape", "<i8", &[2], |array| array.write_all(shape.as_flattened())),
            &|| encode_array("format", "|S3", &[], |array| array.write_all(b"csr")),
            &|| encode_array("_is_array", "|b1", &[], |array| array.write_all(&[1])),
            &|| encode_labels(LABEL_ARRAY_NAMES[0], self.row_labels()),
            &|| encode_labels(LABEL_ARRAY_NAMES[1], self.column_labels()),
        ];
        write_cancellable(&destination.into(), progress, |output| {
            let members: Vec<_> =
                encoders.par_iter().with_max_len(1).map(|encode| encode()).collect();
            let mut zip = ZipWriter::new_stream(output);
            for member in members {
                zip.add_prepared_file(member?)?;
            }
            Ok(zip.finish().map(drop)?)
        })
    }
}

fn encode_values(matrix: &CsrMatrix, progress: &Progress) -> io::Result<PreparedZipFile> {
    if has_integer_values(matrix) {
        encode_entries("data", "<i8", matrix, progress, |_, value| (value as i64).to_le_bytes())
    } else {
        encode_entries("data", "<f8", matrix, progress, |_, value| value.to_le_bytes())
    }
}

fn encode_indices(matrix: &CsrMatrix, progress: &Progress) -> io::Result<PreparedZipFile> {
    if has_narrow_indices(matrix) {
        encode_entries("indices", "<i4", matrix, progress, |column, _| column.to_le_bytes())
    } else {
        encode_entries("indices", "<i8", matrix, progress, |column, _| {
            u64::from(column).to_le_bytes()
        })
    }
}

fn encode_offsets(matrix: &CsrMatrix) -> io::Result<PreparedZipFile> {
    let row_count = matrix.shape()[0];
    let size = if has_narrow_indices(matrix) { 4 } else { 8 };
    encode_array("indptr", &format!("<i{size}"), &[row_count as u64 + 1], |array| {
        let mut offset = 0_u64;
        array.write_all(&offset.to_le_bytes()[..size])?;
        for row in 0..row_count as u32 {
            offset += matrix.row_len(row) as u64;
            array.write_all(&offset.to_le_bytes()[..size])?;
        }
        Ok(())
    })
}

/// Returns whether 32-bit indices suffice. SciPy uses the same type for both index arrays.
fn has_narrow_indices(matrix: &CsrMatrix) -> bool {
    matrix
        .shape()
        .into_iter()
        .chain([matrix.nonzero_count()])
        .all(|size| i32::try_from(size).is_ok())
}

fn encode_labels(name: &str, labels: &Labels) -> io::Result<PreparedZipFile> {
    let max_length = labels.iter().map(|label| label.chars().count()).fold(1, usize::max);
    if max_length > MAX_LABEL_LENGTH {
        let message = format!(
            "a label has {max_length} characters, which exceeds the limit of \
             {MAX_LABEL_LENGTH}; write .mtx"
        );
        return Err(io::Error::other(message));
    }
    encode_array(name, &format!("<U{max_length}"), &[labels.len() as u64], |array| {
        if let Some(label) = labels.iter().find(|label| label.ends_with('\0')) {
            let message =
                format!("the label {label:?} ends in a zero byte, which NumPy would strip");
            return Err(io::Error::other(message));
        }
        let mut padded = Vec::new();
        for label in labels.iter() {
            padded.clear();
            padded.extend(label.chars().map(|character| u32::from(character).to_le_bytes()));
            padded.resize(max_length, [0; 4]);
            array.write_all(padded.as_flattened())?;
        }
        Ok(())
    })
}

/// Returns a zip member with one item for each nonzero entry.
fn encode_entries<const SIZE: usize>(
    name: &str,
    dtype: &str,
    matrix: &CsrMatrix,
    progress: &Progress,
    to_bytes: impl Fn(u32, f64) -> [u8; SIZE],
) -> io::Result<PreparedZipFile> {
    encode_array(name, dtype, &[matrix.nonzero_count() as u64], |array| {
        let mut items = Vec::new();
        for row in 0..matrix.shape()[0] as u32 {
            items.clear();
            matrix.for_each_in_row(row, |column, value| items.push(to_bytes(column, value)));
            progress.advance(items.len() as u64).map_err(io::Error::other)?;
            array.write_all(items.as_flattened())?;
        }
        Ok(())
    })
}

/// Returns a compressed zip member with the array that `write_items` writes.
fn encode_array(
    name: &str,
    dtype: &str,
    shape: &[u64],
    write_items: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<PreparedZipFile> {
    let options =
        SimpleFileOptions::default().compression_level(Some(DEFLATE_LEVEL)).large_file(true);
    let zip_builder = ZipFileBuilder::new(format!("{name}.npy"), options)?;
    let mut array = BufWriter::with_capacity(WRITE_BUFFER_BYTES, zip_builder);
    let dtype = DType::new_scalar(dtype.parse().map_err(io::Error::other)?);
    WriteOptions::new_header_only()
        .dtype(dtype)
        .shape(shape)
        .writer(&mut array)
        .write_header_only()?;
    write_items(&mut array)?;
    Ok(array.into_inner()?.finish()?)
}
