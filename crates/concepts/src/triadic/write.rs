//! Triconcepts as lines of text.

use std::io;
use std::ops::ControlFlow;

use polysem_io::{Output, Result};

use super::miner::TriMiner;
use crate::write::{FormattedLabels, quote_if_needed, quote_json};

impl TriMiner<'_> {
    /// Writes a line for each concept: `{otter} × {eat} × {eel}`, or JSON with `json_keys`.
    ///
    /// # Errors
    ///
    /// The outer error is from the search. The inner one is from `output`, and ends the search.
    pub fn write(
        &self,
        json_keys: Option<[&str; 3]>,
        output: &mut Output,
    ) -> Result<io::Result<()>> {
        let (prefixes, suffix) = match json_keys.map(|keys| keys.map(quote_json)) {
            Some([a, b, c]) => {
                ([format!("{{{a}:["), format!("],{b}:["), format!("],{c}:[")], "]}\n")
            }
            None => (["{", "} × {", "} × {"].map(String::from), "}\n"),
        };
        let names = self.context.sides.each_ref().map(|side| match json_keys {
            Some(_) => FormattedLabels::new(side.iter().map(quote_json), ","),
            None => FormattedLabels::new(side.iter().map(quote_if_needed), ", "),
        });
        let mut write_result = Ok(());
        self.stream(
            |text: &mut Vec<u8>, concept| {
                for side in 0..3 {
                    names[side].append_list(&prefixes[side], concept[side], "", text);
                }
                text.extend_from_slice(suffix.as_bytes());
            },
            |text| {
                write_result = output.write_all(&text);
                if write_result.is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        )?;
        Ok(write_result)
    }
}
