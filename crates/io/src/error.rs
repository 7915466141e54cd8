//! The error type of every polysem crate.

use std::fmt::Display;
use std::io;

/// The result of any fallible call in polysem.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The reason that a call failed.
///
/// A message names a parameter in backticks, by its name in the library.
///
/// ```
/// use polysem_io::{Error, Labels};
///
/// let error = Labels::from_iter(["otter", "heron"]).require("word", "herron").unwrap_err();
/// assert!(matches!(error, Error::UnknownLabel { suggestions, .. } if suggestions == ["heron"]));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened, read or written.
    #[error("{file}: {source}")]
    Io {
        /// The name of the file.
        file: String,
        /// The error of the operating system or the decompressor.
        source: io::Error,
    },
    /// The contents of a file are invalid.
    #[error("{file}{}: {message}", line.map(|n| format!(", line {n}")).unwrap_or_default())]
    Malformed {
        /// The name of the file.
        file: String,
        /// The line number, from 1, if the file is text.
        line: Option<u64>,
        /// What is invalid.
        message: String,
    },
    /// An entry of an in-memory matrix, tensor or list is invalid.
    #[error("{message}")]
    InvalidEntry {
        /// The index of the entry, with one component for each dimension.
        index: Vec<usize>,
        /// What is invalid.
        message: String,
    },
    /// A word or another label was not found.
    #[error("unknown {kind} {label:?}{}", format_suggestions(suggestions))]
    UnknownLabel {
        /// The kind of label, such as "word", "object" or "attribute".
        kind: &'static str,
        /// The label as it was given.
        label: String,
        /// Known labels with a similar spelling, closest first.
        suggestions: Vec<String>,
    },
    /// A parameter is out of range, or conflicts with another.
    #[error("`{name}` must be {expected}, got {value}")]
    InvalidParameter {
        /// The name of the argument or of the field of an options struct.
        name: &'static str,
        /// The value that was given.
        value: String,
        /// The valid values, such as "at least 1".
        expected: String,
    },
    /// Two lengths or dimensions that must be equal differ.
    #[error("dimension mismatch in `{name}`: expected {expected}, got {actual}")]
    DimensionMismatch {
        /// The name of the argument.
        name: &'static str,
        /// The required length.
        expected: usize,
        /// The length that was given.
        actual: usize,
    },
    /// The input or the result exceeds a documented limit.
    #[error("{quantity} is {actual}, which exceeds the limit of {limit}")]
    LimitExceeded {
        /// What is limited, such as "the number of modes".
        quantity: String,
        /// The largest valid value.
        limit: u64,
        /// The value that was reached.
        actual: u64,
    },
    /// The input is empty, or no data remains after filtering or projection.
    #[error("{0}")]
    Empty(String),
    /// The input is unsuitable for a reason that no other variant describes.
    #[error("{0}")]
    Invalid(String),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Returns [`Error::Io`] for `file`.
    pub fn io(file: impl ToString, source: impl Into<io::Error>) -> Self {
        Self::Io { file: file.to_string(), source: source.into() }
    }

    /// Returns [`Error::Malformed`] for one line of a text file.
    pub fn at_line(file: impl ToString, line: u64, message: impl ToString) -> Self {
        let message = truncate_middle(message.to_string());
        Self::Malformed { file: file.to_string(), line: Some(line), message }
    }

    /// Returns [`Error::Malformed`] for a whole file.
    pub fn in_file(file: impl ToString, message: impl ToString) -> Self {
        let message = truncate_middle(message.to_string());
        Self::Malformed { file: file.to_string(), line: None, message }
    }

    /// Returns [`Error::InvalidEntry`].
    pub fn invalid_entry(index: impl Into<Vec<usize>>, message: impl ToString) -> Self {
        Self::InvalidEntry { index: index.into(), message: message.to_string() }
    }

    /// Returns [`Error::InvalidParameter`]. `expected` completes "`name` must be".
    pub fn invalid_parameter(
        name: &'static str,
        value: impl Display,
        expected: impl Display,
    ) -> Self {
        Self::InvalidParameter { name, value: value.to_string(), expected: expected.to_string() }
    }

    /// Returns [`Error::DimensionMismatch`].
    pub fn dimension_mismatch(name: &'static str, expected: usize, actual: usize) -> Self {
        Self::DimensionMismatch { name, expected, actual }
    }

    /// Returns [`Error::LimitExceeded`]. A value outside `u64` saturates.
    pub fn limit_exceeded(
        quantity: impl ToString,
        limit: impl TryInto<u64>,
        actual: impl TryInto<u64>,
    ) -> Self {
        Self::LimitExceeded {
            quantity: quantity.to_string(),
            limit: limit.try_into().unwrap_or(u64::MAX),
            actual: actual.try_into().unwrap_or(u64::MAX),
        }
    }

    /// Returns [`Error::Empty`].
    pub fn empty(message: impl ToString) -> Self {
        Self::Empty(message.to_string())
    }

    /// Returns [`Error::Invalid`].
    pub fn invalid(message: impl ToString) -> Self {
        Self::Invalid(message.to_string())
    }

    /// Converts an error about in-memory data into [`Error::Malformed`] for the file that the data
    /// came from. Other errors are returned unchanged.
    #[must_use]
    pub fn with_file_context(self, file: impl ToString) -> Self {
        match self {
            Self::InvalidEntry { message, .. } | Self::Empty(message) | Self::Invalid(message) => {
                Self::in_file(file, message)
            }
            other => other,
        }
    }

    /// Returns whether the reader of the output closed its pipe.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Returns the line number of an error in a text file.
    pub fn line(&self) -> Option<u64> {
        if let Self::Malformed { line, .. } = self { *line } else { None }
    }
}

/// Replaces the middle of a long `message` with an ellipsis, since it may quote a line of any
/// length.
fn truncate_middle(mut message: String) -> String {
    const MAX_END_LENGTH: usize = 400;
    if message.len() > 2 * MAX_END_LENGTH {
        let start = message.floor_char_boundary(MAX_END_LENGTH);
        let end = message.ceil_char_boundary(message.len() - MAX_END_LENGTH);
        message.replace_range(start..end, "…");
    }
    message
}

fn format_suggestions(suggestions: &[String]) -> String {
    if suggestions.is_empty() {
        return String::new();
    }
    let quoted: Vec<_> = suggestions.iter().map(|label| format!("{label:?}")).collect();
    format!("; did you mean {}?", quoted.join(", "))
}
