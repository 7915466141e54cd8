//! Results as lines of JSON.

use std::io;

use serde::Serialize;

use crate::io::Output;
use crate::{Error, Result};

/// Serializes `value` with a final newline, for output that is formatted on several threads.
pub fn to_json_line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(Error::invalid)? + "\n")
}

pub fn write_json_line(output: &mut Output, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *output, value)?;
    writeln!(output)
}
