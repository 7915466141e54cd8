//! Detecting the delimiter of a table, and where its rows start.

use super::rows::{Position, Row, RowReader};
use super::schema::Schema;
use crate::table_options::TableOptions;

/// The candidate delimiters in order of preference, since cells between tabs or semicolons may
/// contain commas.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The number of rows that are sampled after the comments.
const SAMPLE_ROW_COUNT: usize = 30;
const MAX_COMMENT_COUNT: usize = 10_000;

/// A delimiter, and the first rows of a table as split by it.
#[derive(Debug)]
pub struct Dialect {
    pub delimiter: u8,
    /// The `# ` comments at the top.
    pub comments: Vec<Row>,
    /// The first rows after `comments`.
    pub rows: Vec<Row>,
    /// The position of the first of `rows`.
    pub start: Position,
}

impl Dialect {
    /// Samples `text` with each delimiter that `options` allow.
    pub fn list_candidates(text: &str, options: &TableOptions) -> Vec<Self> {
        let skipped_lines = text.split_inclusive('\n').take(options.skip_rows);
        let offset = skipped_lines.map(str::len).sum();
        let start = Position { offset, line: (options.skip_rows as u64).saturating_add(1) };
        let delimiters = match options.delimiter {
            Some(delimiter) => vec![delimiter.0],
            None => DELIMITERS.to_vec(),
        };
        delimiters
            .into_iter()
            .map(|delimiter| Self::from_sample(text, delimiter, start, options))
            .collect()
    }

    /// Splits the first rows from `start` at `delimiter`. A malformed row ends the sample, and is
    /// reported when the table is read.
    fn from_sample(text: &str, delimiter: u8, start: Position, options: &TableOptions) -> Self {
        let mut dialect = Self { delimiter, comments: Vec::new(), rows: Vec::new(), start };
        let mut reader = RowReader::new(text, "", delimiter, start);
        while dialect.rows.len() < SAMPLE_ROW_COUNT
            && let Ok(Some(row)) = reader.next()
        {
            // Spreadsheets quote comments, so a quoted `# ` cell is one unless `has_header` is set.
            let is_content =
                options.has_header.is_some() && text[row.position.offset..].starts_with('"');
            let is_at_top = dialect.rows.is_empty() && dialect.comments.len() < MAX_COMMENT_COUNT;
            if is_at_top && row.is_comment() && !is_content {
                dialect.comments.push(row.clone());
            } else {
                dialect.rows.push(row.clone());
            }
        }
        dialect.start = dialect.rows.first().map_or(reader.position(), |row| row.position);
        dialect
    }

    /// Returns the first row that names the required columns of `schema`, and the rows below it.
    pub fn find_named_header(&self, schema: &Schema) -> Option<(&Row, &[Row])> {
        // With a space delimiter, the `#` of a comment is an extra cell that shifts the names.
        let comments = self.comments.iter().filter(|_| self.delimiter != b' ');
        let commented = comments.map(|row| (row, &self.rows[..]));
        let plain = self.rows.iter().enumerate().map(|(index, row)| (row, &self.rows[index + 1..]));
        let (header, below) =
            commented.chain(plain).find(|(row, _)| schema.match_header(row).is_some())?;
        (2 * count_split_rows(below) >= below.len()).then_some((header, below))
    }

    /// Returns whether the delimiter splits over half of the rows.
    pub fn splits_most_rows(&self) -> bool {
        2 * count_split_rows(&self.rows) > self.rows.len()
    }

    /// Returns a sort key. It starts with the length of the longest run of split rows, so that a
    /// title with another delimiter is ignored. Ties go to more non-empty cells, a blank corner,
    /// and no stray quotes.
    fn compute_score(&self) -> (usize, bool, bool, bool) {
        let runs = self.rows.split(|row| row.len() == 1);
        let longest_run = runs.max_by_key(|run| run.len()).unwrap_or_default();
        (
            longest_run.len(),
            longest_run.iter().any(|row| row.trimmed_len() > 1),
            longest_run.first().is_some_and(|row| row.cell(0).is_empty()),
            !longest_run.iter().flat_map(Row::cells).any(|cell| cell.contains('"')),
        )
    }
}

fn count_split_rows(rows: &[Row]) -> usize {
    rows.iter().filter(|row| row.len() > 1).count()
}

/// Returns the dialect in which a header names one of `schemas`, or else the one that splits the
/// most consecutive rows. Spaces split almost any line, so they must split twice as many.
pub fn detect_dialect<'a>(candidates: &'a [Dialect], schemas: &[Schema]) -> &'a Dialect {
    let has_named_header = |dialect: &&Dialect| {
        schemas.iter().any(|schema| dialect.find_named_header(schema).is_some())
    };
    // The space dialect, or the only candidate if `delimiter` is set.
    let fallback = &candidates[candidates.len() - 1];
    let others = &candidates[..candidates.len() - 1];
    let best = others.iter().rev().max_by_key(|dialect| dialect.compute_score());
    let best = best.filter(|best| 2 * best.compute_score().0 >= fallback.compute_score().0.max(1));
    candidates.iter().find(has_named_header).or(best).unwrap_or(fallback)
}
