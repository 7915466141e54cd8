//! The columns of a word line: the standard ten, CoreNLP's seven, or those that a CoNLL-U Plus
//! file declares.

const STANDARD_COLUMN_COUNT: usize = 10;
/// The fields that are parsed: the first eight standard columns.
const FIELDS: [&str; 8] = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL"];

type Fields<'a> = [&'a str; FIELDS.len()];

/// The column of each of [`FIELDS`] in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnLayout {
    Standard,
    Declared { column_count: usize, indices: [Option<usize>; FIELDS.len()] },
}

impl ColumnLayout {
    /// CoreNLP's `conll` output: ID, form, lemma, tag, named entity, head and relation.
    const CORENLP: Self = Self::Declared {
        column_count: 7,
        indices: [Some(0), Some(1), Some(2), Some(3), None, None, Some(5), Some(6)],
    };

    /// Returns the layout of the file that starts with `text`.
    pub fn detect(text: &str) -> Self {
        match Self::find_declaration(text) {
            Some(declaration) => declaration.unwrap_or(Self::Standard),
            None => match Self::find_first_row(text).and_then(Self::split_corenlp_fields) {
                Some(_) => Self::CORENLP,
                None => Self::Standard,
            },
        }
    }

    /// Returns the first line of `text` that is neither blank nor a comment.
    pub fn find_first_row(text: &str) -> Option<&str> {
        text.lines().find(|line| !line.starts_with('#') && !line.trim_ascii().is_empty())
    }

    /// Returns the fields of `line` if it has CoreNLP's columns, parsed or not.
    pub fn split_corenlp_fields(line: &str) -> Option<Fields<'_>> {
        let fields @ [.., head, relation] = Self::CORENLP.split_fields(line).ok()?;
        let is_parsed = head.parse::<usize>().is_ok() && relation.starts_with(char::is_alphabetic);
        let is_unparsed = [head, relation] == ["_"; 2] && split_standard_fields(line).is_err();
        (is_parsed || is_unparsed).then_some(fields)
    }

    /// Parses the first declaration in the comments before the first word of `text`.
    pub fn find_declaration(text: &str) -> Option<Result<Self, String>> {
        let lines = text.lines().map(str::trim_ascii).filter(|line| !line.is_empty());
        lines.map_while(|line| line.strip_prefix('#')).find_map(Self::parse_declaration)
    }

    /// Parses `global.columns = ID FORM ...`. Returns `None` for any other comment.
    pub fn parse_declaration(comment: &str) -> Option<Result<Self, String>> {
        let rest = comment.trim_ascii_start().strip_prefix("global.columns")?;
        let list = rest.trim_ascii_start().strip_prefix('=')?.trim_ascii();
        let names = list.split_ascii_whitespace();
        let indices = FIELDS.map(|field| names.clone().position(|name| name == field));
        Some(match (names.count(), indices) {
            (STANDARD_COLUMN_COUNT, _) if indices == std::array::from_fn(Some) => {
                Ok(Self::Standard)
            }
            (column_count, [Some(0), Some(_), ..]) => Ok(Self::Declared { column_count, indices }),
            _ => Err(format!("the columns must start with ID and include FORM, got {list:?}")),
        })
    }

    /// Returns the fields of `line`, with `_` for those that the file has no column for.
    #[inline]
    pub fn split_fields<'a>(&self, line: &'a str) -> Result<Fields<'a>, String> {
        let Self::Declared { column_count, indices } = self else {
            return split_standard_fields(line);
        };
        let values: Vec<&str> = line.split('\t').collect();
        match values.get(*column_count..) {
            Some(padding) if padding.iter().all(|value| value.trim_ascii().is_empty()) => {
                Ok(indices.map(|index| index.map_or("_", |index| values[index].trim_ascii_end())))
            }
            _ => Err(format_column_count_error("this file", *column_count, values.len())),
        }
    }
}

#[inline]
fn split_standard_fields(line: &str) -> Result<Fields<'_>, String> {
    // Fields are short, so a branch on each byte would mostly be mispredicted.
    let mut ends = [0; STANDARD_COLUMN_COUNT + 1];
    let mut tab_count = 0;
    for (offset, byte) in line.bytes().enumerate() {
        ends[tab_count.min(STANDARD_COLUMN_COUNT)] = offset;
        tab_count += usize::from(byte == b'\t');
    }
    ends[tab_count.min(STANDARD_COLUMN_COUNT)] = line.len();
    // Spreadsheets pad lines with empty columns.
    let last_column = STANDARD_COLUMN_COUNT - 1;
    if tab_count < last_column || !line[ends[last_column]..].trim_ascii().is_empty() {
        return Err(format_column_count_error("CoNLL-U", STANDARD_COLUMN_COUNT, tab_count + 1));
    }
    let mut fields = Fields::default();
    let mut start = 0;
    for (field, end) in fields.iter_mut().zip(ends) {
        *field = &line[start..end];
        start = end + 1;
    }
    Ok(fields)
}

fn format_column_count_error(format: &str, expected: usize, actual: usize) -> String {
    format!("{format} has {expected} columns separated by tabs, but this line has {actual}")
}
