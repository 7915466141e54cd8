//! The archives of `scipy.sparse.save_npz`, with labels in additional arrays.

mod archive;
mod header;
mod read;
mod write;

/// The names of the arrays of row and column labels.
const LABEL_ARRAY_NAMES: [&str; 2] = ["row_labels", "column_labels"];
/// The maximum length of a label in characters. NumPy pads every string of an array to the longest.
const MAX_LABEL_LENGTH: usize = 10_000;
