//! Reading word lists.

use serde::de::IgnoredAny;

use super::escape::unescape_label;
use super::number::looks_numeric;
use super::schema::{Column, Schema};
use super::text::Table;
use crate::store::StoreReader;
use crate::{Labels, Progress, Result, Source, normalize};

const WORD_COLUMN: Column = Column::label(&["word", "words", "token", "lemma", "term", "stopword"]);
/// The placeholders for a missing value in a numeric column.
const MISSING_VALUES: [&str; 5] = ["NA", "N/A", "#N/A", "NaN", "nan"];
const WORD_COUNT_SCHEMA: Schema = Schema::new(&[WORD_COLUMN, Column::VALUE]).with_extra_columns();

impl Labels {
    /// Reads the words of a [list](Table::read_words), or the vocabulary of a stored model.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is neither a list nor a model.
    pub fn read_words(source: impl Into<Source>, progress: &Progress) -> Result<Self> {
        Self::read_model_or_table(source.into(), progress, |table| table.read_words(progress))
    }

    /// Like [`read_words`](Self::read_words), but reads every non-numeric column, as of a test set.
    ///
    /// # Errors
    ///
    /// See [`read_words`](Self::read_words).
    pub fn read_all_words(source: impl Into<Source>, progress: &Progress) -> Result<Self> {
        Self::read_model_or_table(source.into(), progress, |table| {
            table.read_text_columns(progress)
        })
    }

    fn read_model_or_table(
        source: Source,
        progress: &Progress,
        read_table: impl Fn(&Table) -> Result<Self>,
    ) -> Result<Self> {
        let input = source.open()?;
        if input.is_stored() {
            let file = StoreReader::new(input)?;
            file.read_settings::<IgnoredAny>("model")?;
            return file.read("words");
        }
        read_table(&Table::from_input(input, progress)?)
    }
}

impl Table {
    /// Returns the words of a list, in order.
    ///
    /// A line has one word or several. Numeric columns, such as word frequencies, and `# ` comments
    /// are skipped. Under a header such as `word,count`, only the word column is read.
    ///
    /// ```
    /// use polysem_io::table::Table;
    /// use polysem_io::{Progress, Source};
    ///
    /// let progress = Progress::default();
    /// let list = Table::open(Source::text("otter 12\n1984 3"), &progress)?;
    /// assert!(list.read_words(&progress)?.iter().eq(["otter", "1984"]));
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if a row is malformed.
    pub fn read_words(&self, progress: &Progress) -> Result<Labels> {
        if !self.has_header(&WORD_COUNT_SCHEMA) {
            return self.read_text_columns(progress);
        }
        let mut words = Vec::new();
        self.for_each_record(&WORD_COUNT_SCHEMA, progress, |row| {
            words.push(row.read_label(0)?.into_owned());
            Ok(())
        })?;
        Ok(words.iter().collect())
    }

    /// Returns every cell, except any header and the values in numeric columns.
    fn read_text_columns(&self, progress: &Progress) -> Result<Labels> {
        let mut rows = self.split_rows()?;
        let column_count = rows.iter().map(Vec::len).max().unwrap_or(0);
        // A column of numbers may have a header and missing values.
        let is_numeric = Vec::from_iter(
            (0..column_count).map(|index| 2 * count_numbers(&rows, index) >= rows.len()),
        );

        if let Some(first) = rows.first() {
            // In a plain list, "word" is one of the words. R leaves a blank above its row numbers.
            let is_csv_header = self.source.extension().as_deref() == Some("csv")
                && (first[0].is_empty() || first.iter().any(|cell| WORD_COLUMN.matches_name(cell)));
            let is_above_numbers = rows.len() > 1
                && first.len() == column_count
                && !first.iter().any(|cell| looks_numeric(cell))
                && (0..column_count).any(|index| count_numbers(&rows, index) == rows.len() - 1);
            if self.options().has_header.unwrap_or(is_csv_header || is_above_numbers) {
                let header = rows.remove(0).join(", ");
                progress.note(&format!("{}: {header:?} is skipped as a header", self.name));
            }
        }

        // If every column is numeric, the first column is read as the words.
        let is_all_numeric = !is_numeric.contains(&false);
        let mut words = Vec::new();
        for row in &rows {
            for (index, cell) in row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
                let is_value =
                    is_numeric[index] && (looks_numeric(cell) || MISSING_VALUES.contains(&&**cell));
                if !is_value || index == 0 && is_all_numeric {
                    words.push(normalize(&unescape_label(cell)).into_owned());
                }
            }
        }
        Ok(words.iter().collect())
    }

    /// Returns the cells of each line that is not a comment.
    fn split_rows(&self) -> Result<Vec<Vec<String>>> {
        // A few tokens of a plain list may contain a delimiter, so split only if most lines do.
        let dialect = self.detect_dialect(&[]);
        let is_delimited = self.options().delimiter.is_some() || dialect.splits_most_rows();
        let lines = self.text.lines().skip(self.options().skip_rows);
        let lines = lines.map(|line| line.trim_start_matches('\u{feff}').trim_ascii());
        let lines = lines.filter(|line| !line.is_empty() && !is_comment(line));
        let delimiter = match dialect.delimiter {
            delimiter if is_delimited && delimiter != b' ' => delimiter,
            _ if lines.clone().all(is_quoted) => b'\t',
            _ => return Ok(lines.map(split_at_spaces).collect()),
        };

        let mut reader = self.read_rows(delimiter, dialect.start);
        let mut rows = Vec::new();
        while let Some(row) = reader.next()? {
            if !row.is_comment() {
                rows.push(row.cells().map(String::from).collect());
            }
        }
        Ok(rows)
    }
}

/// Returns the number of rows of several cells that have a number at `column_index`.
fn count_numbers(rows: &[Vec<String>], column_index: usize) -> usize {
    let cells = rows.iter().filter(|row| row.len() > 1).filter_map(|row| row.get(column_index));
    cells.filter(|cell| looks_numeric(cell)).count()
}

fn is_comment(line: &str) -> bool {
    line.strip_prefix("# ").is_some_and(|rest| !looks_numeric(rest.trim_ascii()))
}

fn is_quoted(line: &str) -> bool {
    line.len() > 2 && line.starts_with('"') && line.ends_with('"')
}

/// Splits `line` at white space. Quotes are kept, and so is a token's trailing comma unless the
/// line is a list of several words.
fn split_at_spaces(line: &str) -> Vec<String> {
    let cells: Vec<&str> = line.split_ascii_whitespace().collect();
    let is_enumeration = cells.len() > 1 && !cells.iter().any(|cell| looks_numeric(cell));
    let strip_comma = |cell: &str| {
        cell.strip_suffix(',')
            .filter(|word| is_enumeration && !word.is_empty())
            .unwrap_or(cell)
            .to_owned()
    };
    cells.into_iter().map(strip_comma).collect()
}
