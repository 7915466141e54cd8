//! Parallel formatting of matrix entries as lines of text.

use std::io;

use rayon::prelude::*;

use crate::CsrMatrix;
use polysem_io::table::push_number;
use polysem_io::{Labels, Output, Progress};

/// The approximate number of entries that are formatted before they are written.
const BATCH_ENTRY_COUNT: usize = 1 << 19;

/// Writes the row label, the column label and the value of each entry as a line. The labels must
/// end in their separator. Each entry advances `progress` by one step.
pub fn write_entries(
    output: &mut Output,
    matrix: &CsrMatrix,
    [row_labels, column_labels]: [&Labels; 2],
    progress: &Progress,
) -> io::Result<()> {
    let format_row = |text: &mut Vec<u8>, row: u32| {
        let label = row_labels[row].as_bytes();
        matrix.for_each_in_row(row, |column, value| {
            text.extend_from_slice(label);
            text.extend_from_slice(column_labels[column].as_bytes());
            push_number(text, value);
            text.push(b'\n');
        });
    };
    let mut remaining_rows = (0..row_labels.len() as u32).filter(|&row| matrix.row_len(row) > 0);
    let mut formatted: Vec<Vec<u8>> = Vec::new();
    loop {
        let mut batch = Vec::new();
        let mut entry_count = 0;
        while entry_count < BATCH_ENTRY_COUNT
            && let Some(row) = remaining_rows.next()
        {
            batch.push(row);
            entry_count += matrix.row_len(row);
        }
        let previous = std::mem::take(&mut formatted);
        // `output` is not `Send`, so this thread writes the previous batch while others format.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                let texts = batch.par_iter().fold(Vec::new, |mut text, &row| {
                    format_row(&mut text, row);
                    text
                });
                formatted = texts.collect();
            });
            previous.iter().try_for_each(|text| output.write_all(text))
        })?;
        if batch.is_empty() {
            return Ok(());
        }
        progress.advance(entry_count as u64).map_err(io::Error::other)?;
    }
}
