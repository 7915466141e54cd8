//! The library's errors as Python's exceptions.

use std::io;

use polysem::Error;
use polysem::cli::embed::OPTION_LABEL_KIND;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(polysem.errors, FormatError);
pyo3::import_exception!(polysem.errors, UnknownLabelError);

/// The library's parameters that have another name in Python.
const PARAMETER_KEYWORDS: &[(&str, &str)] = &[
    ("equations", "equation"),
    ("format", "from_"),
    ("output_format", "to"),
    ("has_header = true", "header=True"),
    ("has_header = false", "header=False"),
    ("has_header", "header"),
    ("has_row_names = true", "row_names=True"),
    ("has_row_names = false", "no_row_names=True"),
    ("x_meaning", "x_means"),
    ("marked_fields", "fields"),
    ("vocabulary", "vocab"),
    ("matrices = false", "no_matrices=True"),
    ("Scaling", "scale"),
    ("words.fixed", "vocab_file"),
    ("words.min_word_count", "min_word_count"),
];

/// Replaces each parameter that `message` names in backticks with its keyword.
pub fn replace_parameters(message: &str) -> String {
    let mut message = message.to_owned();
    for (parameter, keyword) in PARAMETER_KEYWORDS {
        message = message.replace(&format!("`{parameter}`"), &format!("`{keyword}`"));
    }
    message
}

pub fn to_exception(error: Error) -> PyErr {
    let message = replace_parameters(&error.to_string());
    match error {
        Error::Io { file, source } => match source.raw_os_error() {
            // Python selects the subclass by the number, and keeps it as `errno`.
            Some(number) if cfg!(unix) => {
                let reason = source.to_string().replace(&format!(" (os error {number})"), "");
                PyOSError::new_err((number, reason, file))
            }
            _ => io::Error::new(source.kind(), message).into(),
        },
        Error::Malformed { .. } => FormatError::new_err(message),
        Error::UnknownLabel { kind: OPTION_LABEL_KIND, .. } => PyTypeError::new_err(message),
        Error::UnknownLabel { .. } => UnknownLabelError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
