//! Format detection for FIMI files and tables.

use super::format::Format;
use crate::io::table::{Schema, Table, TableOptions};
use crate::{Context, Error, Matrix, Result, Source, Tensor};

/// The number of leading lines that are used to detect the format.
const SAMPLE_LINE_COUNT: usize = 30;
const TABLE_SCHEMAS: [(Format, Schema); 3] = [
    (Format::Triples, Tensor::SCHEMA),
    (Format::Cells, Matrix::SCHEMA),
    (Format::Edges, Context::EDGE_LIST_SCHEMA),
];

pub fn has_edge_list_name(source: &Source) -> bool {
    matches!(source.extension().as_deref(), Some("edges" | "edgelist"))
}

fn has_table_name(source: &Source) -> bool {
    matches!(source.extension().as_deref(), Some("tsv" | "csv" | "tab"))
        || has_edge_list_name(source)
}

/// Returns whether the first lines have only integers, and neither the extension nor an explicit
/// delimiter or header indicates a table. In a `.dat` or `.fimi` file, only one line is tested.
pub fn is_fimi(text: &str, source: &Source) -> bool {
    let options = source.table_options();
    let sample_length = match source.extension().as_deref() {
        Some("dat" | "fimi") => 1,
        _ if has_table_name(source)
            || options.delimiter.is_some()
            || options.has_header == Some(true) =>
        {
            return false;
        }
        _ => SAMPLE_LINE_COUNT,
    };
    let lines = text.lines().skip(options.skip_rows).filter(|line| !line.trim_ascii().is_empty());
    let mut bytes = lines.take(sample_length).flat_map(str::bytes);
    bytes.all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace())
}

/// Fails unless `text` is a table. The error describes the apparent format.
pub fn require_table(text: &str, source: &Source) -> Result<()> {
    if has_table_name(source) || *source.table_options() != TableOptions::default() {
        return Ok(());
    }
    let sample: String = text.split_inclusive('\n').take(SAMPLE_LINE_COUNT).collect();
    let table = Table::from_text(sample.clone(), source.clone());
    let has_letters = sample.contains(char::is_alphabetic);
    let has_sentences =
        2 * sample.lines().filter(|line| line.ends_with(['.', '!', '?', '。'])).count()
            > sample.lines().count();
    let is_delimited = has_letters && table.delimiter() != ' ' && !has_sentences;
    let appearance = match sample.trim_start().chars().next() {
        _ if find_named_format(&table).is_some() => return Ok(()),
        Some('{' | '[') => "JSON",
        Some('<') => "XML or HTML",
        _ if sample.to_lowercase().contains("@relation") => "ARFF",
        _ if is_delimited && table.is_rectangular() => return Ok(()),
        _ if (is_delimited || sample.starts_with(','))
            && Context::is_cross_table(&table, false)? =>
        {
            return Ok(());
        }
        _ if has_sentences => "running text, which `polysem count` reads",
        _ if !has_letters => "numbers without a header",
        _ if is_delimited => "delimited text with rows of different lengths",
        _ => "words separated by white space",
    };
    Err(Error::in_file(
        source.name(),
        format!(
            "unknown format: this looks like {appearance}; specify it with `format`, such as \
             cross, edges, cells or triples"
        ),
    ))
}

/// Returns the format that the header indicates. Without a known header, a table of marks is a
/// cross table, two columns are an edge list, and three that end in a number are matrix entries.
pub fn detect_table_format(table: &Table) -> Result<Format> {
    let header_format = find_named_format(table);
    let has_weights = table.mostly_matches(&Matrix::SCHEMA);
    Ok(match header_format {
        _ if Context::is_cross_table(table, header_format.is_some())? => Format::Cross,
        // The weights of edges must not be dropped.
        Some(format) if format != Format::Edges || !has_weights => format,
        _ if has_weights => Format::Cells,
        _ if table.mostly_matches(&Context::EDGE_LIST_SCHEMA) => Format::Edges,
        _ => Format::Triples,
    })
}

/// Appends to a parse `error` that `format` was inferred, and how to override it.
pub fn explain_format(mut error: Error, table: &Table, format: Format) -> Error {
    if let Error::Malformed { message, .. } = &mut error
        && format != Format::Cross
        && find_named_format(table).is_none()
    {
        *message += &format!(
            ". The table was read as {format}: `format` selects another format, and `Scaling` \
             reads a table of values, with `has_row_names = false` if its first column holds values"
        );
    }
    error
}

fn find_named_format(table: &Table) -> Option<Format> {
    TABLE_SCHEMAS.iter().find(|(_, schema)| table.has_header(schema)).map(|&(format, _)| format)
}
