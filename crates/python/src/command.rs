//! Whole commands, run in this process for `run` and `query`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use polysem::cli::embed::{Invocation, KeywordValue};
use pyo3::prelude::*;

use crate::error::to_exception;
use crate::work;

#[derive(FromPyObject)]
pub enum OptionValue {
    Switch(bool),
    Value(OsString),
    List(Vec<OsString>),
}

/// Runs the `polysem` command, and returns its exit code.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| polysem::cli::run(arguments))
}

/// Returns what a command prints. `frame_files` are the CSV files of data frames, each with
/// whether it has a header.
#[pyfunction]
pub fn run_command(
    py: Python,
    command: &str,
    arguments: Vec<OsString>,
    options: Vec<(String, OptionValue)>,
    frame_files: HashMap<PathBuf, bool>,
) -> PyResult<String> {
    let keywords = options.into_iter().map(|(name, value)| match value {
        OptionValue::Switch(is_on) => (name, KeywordValue::Switch(is_on)),
        OptionValue::Value(value) => (name, KeywordValue::Value(value)),
        OptionValue::List(values) => (name, KeywordValue::List(values)),
    });
    let invocation =
        Invocation::parse(command, arguments, &keywords.collect()).map_err(to_exception)?;
    let output = work::run(py, move |progress| {
        let captured = invocation.run(frame_files, progress)?;
        for note in &captured.notes {
            progress.note(note);
        }
        Ok(captured.stdout)
    })?;
    Ok(String::from_utf8(output)?)
}
