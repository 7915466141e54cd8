//! The global flags that apply to every input file.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::Source;
use crate::io::Encoding;
use crate::io::table::{Delimiter, TableOptions};

const HEADING: &str = "Table input";

#[derive(clap::Args, Clone, Default)]
#[group(skip)]
pub struct InputOptions {
    /// Character encoding of input text and tables, such as latin1, shift_jis or euc-jp [default:
    /// utf-8]
    #[arg(long, global = true, value_name = "NAME", display_order = 101)]
    encoding: Option<Encoding>,
    /// Field delimiter: a punctuation character, or tab, comma, semicolon, bar or space [default:
    /// detected]
    #[arg(long, global = true, value_name = "CHAR", help_heading = HEADING)]
    delimiter: Option<Delimiter>,
    /// Read the first row as a header
    #[arg(long, global = true, conflicts_with = "no_header", help_heading = HEADING)]
    header: bool,
    /// Read the first row as data
    #[arg(long, global = true, help_heading = HEADING)]
    no_header: bool,
    /// Skip the first N lines, such as a title
    #[arg(long, global = true, value_name = "N", help_heading = HEADING)]
    skip_rows: Option<usize>,
    /// The CSV files that a host wrote for its data frames, each with whether it has a header.
    #[arg(skip)]
    pub frame_files: HashMap<PathBuf, bool>,
}

impl InputOptions {
    /// Returns `file` with these options.
    pub fn configure(&self, file: impl Into<Source>) -> Source {
        let source = file.into();
        let table_options = match self.frame_files.get(source.path()) {
            Some(&has_header) => TableOptions {
                delimiter: Some(Delimiter::COMMA),
                has_header: Some(has_header),
                skip_rows: 0,
                keeps_all_rows: true,
            },
            None => TableOptions {
                delimiter: self.delimiter,
                has_header: (self.header || self.no_header).then_some(self.header),
                skip_rows: self.skip_rows.unwrap_or(0),
                keeps_all_rows: false,
            },
        };
        source.with_encoding(self.encoding).with_table_options(table_options)
    }
}
