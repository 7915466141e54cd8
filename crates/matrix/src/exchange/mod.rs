//! Matrices in the formats of other programs: MatrixMarket and SciPy's `.npz`.

mod coo;
pub(crate) mod lines;
mod market;
mod npz;

use std::io;

use rayon::prelude::*;

use crate::CsrMatrix;
use polysem_io::{Destination, Output, Progress, Result};

/// The amount by which a declared dimension may exceed the number of entries. Empty rows and
/// columns take memory too.
const MAX_EXCESS_DIMENSION: u64 = 1 << 22;
/// The maximum magnitude of a value. Sums and products of larger values could overflow.
const MAX_MAGNITUDE: f64 = 1e100;
const COMPLEX_VALUES_MESSAGE: &str =
    "the values are complex; save their real parts or their magnitudes";

/// Returns a file's declared `shape`, if it is plausible for `entry_count` entries.
fn validate_shape(shape: [u64; 2], entry_count: u64) -> Result<[usize; 2], String> {
    let max_dimension = entry_count.saturating_add(MAX_EXCESS_DIMENSION).min(u32::MAX.into());
    if shape.iter().all(|&length| length <= max_dimension) {
        return Ok(shape.map(|length| length as usize));
    }
    let [row_count, column_count] = shape;
    Err(format!(
        "a shape of {row_count} × {column_count} is too large for {entry_count} entries; \
         drop the empty rows and columns"
    ))
}

fn is_in_range(value: f64) -> bool {
    value.abs() <= MAX_MAGNITUDE
}

fn describe_out_of_range(value: impl std::fmt::Debug) -> String {
    format!("the value {value:?} is not a number with a magnitude of at most {MAX_MAGNITUDE:e}")
}

/// Returns whether every entry is exactly an `i64`.
fn has_integer_values(matrix: &CsrMatrix) -> bool {
    (0..matrix.shape()[0] as u32).into_par_iter().all(|row| {
        let mut are_integers = true;
        matrix.for_each_in_row(row, |_, value| {
            are_integers &= polysem_io::table::as_integer(value).is_some()
        });
        are_integers
    })
}

/// Writes a file. `write_contents` reports cancellation as an I/O error, which becomes `Cancelled`.
fn write_cancellable(
    destination: &Destination,
    progress: &Progress,
    write_contents: impl FnOnce(&mut Output) -> io::Result<()>,
) -> Result<()> {
    destination.write(write_contents).or_else(|error| progress.advance(0).and(Err(error)))
}
