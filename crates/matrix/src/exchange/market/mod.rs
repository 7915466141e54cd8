//! The MatrixMarket exchange format, with labels in its comments.

mod entries;
mod header;

use std::io;

use super::{has_integer_values, lines, write_cancellable};
use crate::Matrix;
use entries::ParsedEntries;
use header::{BANNER, Header, HeaderReader, LABEL_PREFIXES};
use polysem_io::{BlockBuffer, TextReader};
use polysem_io::{Destination, Error, Input, Labels, Output, Progress, Result};

impl Matrix {
    /// Returns whether `text` starts with a MatrixMarket banner.
    pub fn is_matrix_market(text: &str) -> bool {
        text.split_ascii_whitespace().next().is_some_and(header::is_banner)
    }

    /// Reads a MatrixMarket file in parallel. Rows and columns without labels are numbered from 1,
    /// as in the file.
    ///
    /// ```
    /// use polysem_matrix::Matrix;
    /// use polysem_io::{Progress, Source};
    ///
    /// let text = "%%MatrixMarket matrix coordinate integer symmetric\n2 2 1\n2 1 7\n";
    /// let matrix = Matrix::from_matrix_market(Source::text(text).open()?, &Progress::default())?;
    /// assert_eq!(matrix.get("1", "2")?, 7.0);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is malformed or complex.
    pub fn from_matrix_market(input: Input, progress: &Progress) -> Result<Self> {
        progress.start_stage("Reading", input.source().query_size()?);
        let mut reader = input.into_text(progress)?;
        let (header, mut entries) = read_header(&mut reader)?;
        reader.parse_blocks(
            find_last_line_end,
            |block| ParsedEntries::parse(block, &header),
            |later_entries| entries.append(&later_entries, &header),
        )?;
        let csr = entries.finish(&header)?;
        let [rows, columns] = [0, 1].map(|axis| match &header.labels[axis][..] {
            [] => Labels::from_numbers(1..=header.shape[axis] as u64),
            labels => labels.iter().collect(),
        });
        Self::new(rows, columns, csr)
    }

    /// Writes a general coordinate file. Its field is `integer` if all values are integers.
    ///
    /// # Errors
    ///
    /// Fails if writing fails.
    pub fn save_matrix_market(
        &self,
        destination: impl Into<Destination>,
        progress: &Progress,
    ) -> Result<()> {
        progress.start_stage("Writing", self.csr().nonzero_count() as u64);
        let [rows, columns] = (self.csr().shape())
            .map(|length| (1..=length).map(|number| format!("{number} ")).collect::<Labels>());
        write_cancellable(&destination.into(), progress, |output| {
            write_header(output, self)?;
            lines::write_entries(output, self.csr(), [&rows, &columns], progress)
        })
    }
}

fn find_last_line_end(text: &str) -> Option<usize> {
    Some(text.rfind('\n')? + 1)
}

/// Returns the header, and the entries in the rest of its last block.
fn read_header(reader: &mut TextReader) -> Result<(Header, ParsedEntries)> {
    let mut buffer = BlockBuffer::default();
    let mut header_reader = HeaderReader::default();
    let mut file = String::new();
    let mut line = 1;
    while let Some(mut block) = reader.next_block(&mut buffer, 0, find_last_line_end)? {
        if let Some(header) = header_reader.read(&mut block)? {
            let entries = ParsedEntries::parse(block, &header)?;
            return Ok((header, entries));
        }
        file = block.file.to_owned();
        line = block.first_line;
    }
    reader.require_content()?;
    Err(Error::at_line(file, line, "the file is truncated: the size line is missing"))
}

fn write_header(output: &mut Output, matrix: &Matrix) -> io::Result<()> {
    let field = if has_integer_values(matrix.csr()) { "integer" } else { "real" };
    writeln!(output, "{BANNER} matrix coordinate {field} general")?;
    for (prefix, labels) in
        LABEL_PREFIXES.into_iter().zip([matrix.row_labels(), matrix.column_labels()])
    {
        for label in labels.iter() {
            writeln!(output, "{prefix}{}", serde_json::to_string(label)?)?;
        }
    }
    let [row_count, column_count] = matrix.csr().shape();
    writeln!(output, "{row_count} {column_count} {}", matrix.csr().nonzero_count())
}
