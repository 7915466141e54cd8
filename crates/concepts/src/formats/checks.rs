//! Checks that a context round-trips through a file format.

use std::io;

use polysem_io::{Labels, Progress};

use crate::Context;

/// The maximum number of cells in a dense format.
const MAX_DENSE_CELLS: u64 = 1 << 30;

impl Context {
    /// Warns of a duplicate label. Duplicates stay distinct, but a lookup finds only the first.
    pub(crate) fn warn_of_duplicate_labels(&self, file: &str, progress: &Progress) {
        if let Some((kind, label)) = self.find_duplicate_label() {
            progress
                .warn(&format!("{file} has several {kind} named {label:?}; they are not merged"));
        }
    }

    /// Returns the kind ("objects" or "attributes") and the text of the first duplicate label.
    fn find_duplicate_label(&self) -> Option<(&'static str, &str)> {
        let sides = [("objects", self.objects()), ("attributes", self.attributes())];
        sides.into_iter().find_map(|(kind, labels)| Some((kind, find_duplicate(labels)?)))
    }

    /// Fails on a duplicate label, for formats that identify objects and attributes by label.
    pub(super) fn check_labels_are_unique(&self) -> io::Result<()> {
        match self.find_duplicate_label() {
            Some((kind, label)) => Err(invalid_input_error(format!(
                "several {kind} are named {label:?}, and this format would merge them; write .cxt"
            ))),
            None => Ok(()),
        }
    }

    /// Fails on a label that is blank, or contains a NUL, a tab or a line break.
    pub(super) fn check_labels_are_single_lines(&self) -> io::Result<()> {
        self.check_labels(|label| {
            !label.trim_ascii().is_empty() && !label.contains(['\0', '\n', '\r', '\t'])
        })
    }

    pub(super) fn check_labels(&self, is_valid: impl Fn(&str) -> bool) -> io::Result<()> {
        let mut labels = self.objects().iter().chain(self.attributes().iter());
        match labels.find(|label| !is_valid(label)) {
            Some(label) => Err(invalid_input_error(format!(
                "this format cannot represent the label {label:?}; write .mtx"
            ))),
            None => Ok(()),
        }
    }

    /// Checks the size and the labels for a format that writes every cell.
    pub(super) fn check_fits_dense_format(&self) -> io::Result<()> {
        let [object_count, attribute_count] = self.crosses().shape();
        if object_count as u64 * attribute_count as u64 > MAX_DENSE_CELLS {
            return Err(invalid_input_error(format!(
                "{object_count} × {attribute_count} cells exceed the limit of {MAX_DENSE_CELLS} for \
                 a dense format; write .edges, .dat or .mtx"
            )));
        }
        self.check_labels_are_single_lines()
    }
}

/// Returns the first label that equals an earlier one.
pub(super) fn find_duplicate(labels: &Labels) -> Option<&str> {
    let mut indexed_labels = (0..).zip(labels.iter());
    let (_, label) =
        indexed_labels.find(|&(index, label)| labels.position(label) != Some(index))?;
    Some(label)
}

pub(super) fn invalid_input_error(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}
