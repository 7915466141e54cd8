use std::io;

use serde_json::Value;

use crate::Result;
use crate::cli::args::dataset::DatasetOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::io::Output;

/// Print the kind, size and provenance of a file, and verify its integrity
#[derive(clap::Args)]
#[command(mut_args(DatasetOptions::describe_any_dataset))]
#[command(after_help = "Example:\n  polysem info corpus.psm --json")]
pub struct Args {
    #[command(flatten)]
    input: DatasetOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let summary = self.input.open(session)?.summarize();
        let summary = summary.map_err(|error| self.input.add_file_context(error))?;
        session.print(|output| {
            let fields = serde_json::to_value(&summary)?;
            if self.json {
                write_json_line(output, &fields)
            } else {
                write_outline(output, &fields, 0)
            }
        })
    }
}

/// Writes a JSON object as indented lines of names and values.
fn write_outline(output: &mut Output, fields: &Value, indent: usize) -> io::Result<()> {
    for (key, value) in fields.as_object().into_iter().flatten() {
        let name = format!("{:indent$}{}", "", key.replace('_', " "));
        match value {
            Value::Null => {}
            Value::Object(_) => {
                writeln!(output, "{name}")?;
                write_outline(output, value, indent + 2)?;
            }
            Value::Array(items) => {
                let items: Vec<_> = items.iter().map(format_scalar).collect();
                let separator = if key == "shape" { " × " } else { ", " };
                writeln!(output, "{name:17} {}", items.join(separator))?;
            }
            _ => writeln!(output, "{name:17} {}", format_scalar(value))?,
        }
    }
    Ok(())
}

/// Formats `value` as JSON, but a string without quotes.
fn format_scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
