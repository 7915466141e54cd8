//! Vertical files, as in the IMS Corpus Workbench, Sketch Engine and TreeTagger: a token with its
//! attributes on each line, and tags for the structure.

use std::borrow::Cow;

use foldhash::HashSet;
use polysem_io::{Error, Result};
use polysem_matrix::Boundary;

use super::inline::decode_references;
use super::{LineParser, TextWriter};

const FORM_NAMES: [&str; 3] = ["word", "form", "token"];
const LEMMA_NAMES: [&str; 2] = ["lemma", "lempos"];
const TAG_NAMES: [&str; 4] = ["upos", "pos", "tag", "xpos"];
/// The comment in which Korp's files name their columns.
const COLUMN_DECLARATION: &str = "positional-attributes:";
const SENTENCE_TERMINATORS: [&str; 6] = [".", "!", "?", "。", "！", "？"];
/// A form with more spaces is running text.
const MAX_FORM_SPACES: usize = 5;
/// A file without tags needs this many tokens to be detected.
const MIN_UNTAGGED_TOKEN_COUNT: usize = 5;

/// The kind of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VerticalLine<'a> {
    /// The columns of a token.
    Token(&'a str),
    Boundary(Boundary),
    /// `<g/>`: there is no space before the next token.
    Glue,
    OtherTag,
}

impl<'a> VerticalLine<'a> {
    #[inline]
    pub fn parse(untrimmed_line: &'a str) -> Self {
        let line = untrimmed_line.trim_ascii();
        match line.as_bytes() {
            [] | b"EOS" => Self::Boundary(Boundary::Sentence),
            [b'<', b'/' | b'!' | b'?' | b'A'..=b'Z' | b'a'..=b'z', .., b'>']
                if !line.contains(">\t") =>
            {
                Self::parse_tags(line)
            }
            [0xEF, 0xBB, 0xBF, ..] => {
                Self::parse(untrimmed_line.trim_ascii_start().trim_start_matches('\u{feff}'))
            }
            // The first and the last column may be empty.
            _ => Self::Token(untrimmed_line),
        }
    }

    fn parse_tags(line: &str) -> Self {
        let mut coarsest_boundary = None;
        for tag in line.split('<').skip(1) {
            let name =
                tag.trim_start_matches('/').split([' ', '\t', '/', '>']).next().unwrap_or(tag);
            let is_any =
                |names: &[&str]| names.iter().any(|other| name.eq_ignore_ascii_case(other));
            let boundary = match name {
                "g" => return Self::Glue,
                _ if is_any(&["s", "sentence"]) => Boundary::Sentence,
                _ if is_any(&["p", "paragraph", "head", "u", "sp"]) => Boundary::Paragraph,
                _ if is_any(&["doc", "text", "document", "article"]) => Boundary::Document,
                _ => continue,
            };
            coarsest_boundary = coarsest_boundary.max(Some(boundary));
        }
        coarsest_boundary.map_or(Self::OtherTag, Self::Boundary)
    }
}

/// A token, whose form is empty if it is white space. Its lemma and its tag are empty if they are absent or not read.
pub struct VerticalToken<'a> {
    pub form: Cow<'a, str>,
    pub lemma: Cow<'a, str>,
    pub tag: &'a str,
}

/// The columns and the sentence markup of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VerticalLayout {
    separator: u8,
    /// Whether white space before the first column is indentation, and not an empty column.
    is_indented: bool,
    form_index: usize,
    lemma_index: Option<usize>,
    tag_index: Option<usize>,
    /// Whether each lemma ends in a part of speech, as `otter-n` does.
    has_lempos: bool,
    /// Whether tags or blank lines end the sentences. Otherwise punctuation does.
    has_sentence_markup: bool,
}

impl VerticalLayout {
    /// Returns the layout of the file that starts with `sample`. The columns are those in
    /// `column_names`, or else those that the file declares, or else are inferred from their values.
    pub fn detect(sample: &str, column_names: Option<&str>) -> Result<Self> {
        let lines = collect_token_lines(sample);
        let separator = detect_separator(&lines).unwrap_or(b'\t');
        let indented_count = sample.lines().filter(|line| line.starts_with(['\t', ' '])).count();
        let is_indented = 2 * indented_count > lines.len();
        let rows: Vec<Vec<&str>> =
            lines.iter().map(|line| line.split(char::from(separator)).collect()).collect();
        let declaration = (sample.lines().take_while(|line| line.starts_with('<')))
            .find_map(|line| Some(line.split_once(COLUMN_DECLARATION)?.1));

        let mut form_index = 0;
        let (lemma_index, tag_index) = if let Some(list) = column_names.or(declaration) {
            let names: Vec<_> = list.split([',', ' ']).filter(|name| !name.is_empty()).collect();
            let expected =
                "the names of the columns in order, with word among them, such as word,tag,lemma";
            form_index = find_column(&names, &FORM_NAMES).ok_or_else(|| {
                Error::invalid_parameter("columns", format!("{list:?}"), expected)
            })?;
            (find_column(&names, &LEMMA_NAMES), find_column(&names, &TAG_NAMES))
        } else {
            infer_columns(&rows)
        };
        let has_lempos = lemma_index.is_some_and(|index| {
            let lemmas = rows.iter().filter_map(|row| row.get(index));
            2 * lemmas.filter(|lemma| matches!(lemma.as_bytes(), [.., b'-', b'a'..=b'z'])).count()
                > rows.len()
        });
        // Blank lines between tags, or at the end of the file, are not sentence markup.
        let has_sentence_markup = sample.contains("</s>")
            || sample.contains("</sentence>")
            || !sample.contains("</")
                && sample.trim_ascii().lines().any(|line| {
                    VerticalLine::parse(line) == VerticalLine::Boundary(Boundary::Sentence)
                });
        Ok(Self {
            separator,
            is_indented,
            form_index,
            lemma_index,
            tag_index,
            has_lempos,
            has_sentence_markup,
        })
    }

    pub fn has_lemmas(&self) -> bool {
        self.lemma_index.is_some()
    }

    pub fn has_tags(&self) -> bool {
        self.tag_index.is_some() || self.has_lempos
    }

    /// Parses the columns of a token. The lemma and the tag are read only if `reads_analysis`.
    #[inline]
    pub fn parse_token<'a>(
        &self,
        line: &'a str,
        reads_analysis: bool,
    ) -> Result<VerticalToken<'a>, String> {
        let form = self.get_field(line, self.form_index)?;
        if form.len() > 2 * MAX_FORM_SPACES && form.matches(' ').nth(MAX_FORM_SPACES).is_some() {
            return Err(
                "expected one token on each line of a vertical file, got running text".into()
            );
        }
        let form = decode_references(form);
        if !reads_analysis {
            return Ok(VerticalToken { form, lemma: "".into(), tag: "" });
        }
        let mut lemma = self.lemma_index.map_or(Ok(""), |index| self.get_field(line, index))?;
        let tag = self.tag_index.map_or(Ok(""), |index| self.get_field(line, index))?;
        // Of the alternatives in `fall|fell` or `|fall|fell|`, the first is used.
        if lemma.bytes().any(|byte| byte == b'|') {
            lemma = lemma.split('|').find(|lemma| !lemma.is_empty()).unwrap_or("");
        }
        Ok(VerticalToken { form, lemma: decode_references(lemma), tag })
    }

    /// Fields are short, so a loop over their bytes is faster than `str::split`.
    #[inline]
    fn get_field<'a>(&self, line: &'a str, index: usize) -> Result<&'a str, String> {
        let line = if self.is_indented { line.trim_ascii_start() } else { line };
        let mut start = 0;
        for (field_index, field) in
            line.as_bytes().split(|&byte| byte == self.separator).enumerate()
        {
            if field_index == index {
                return Ok(line[start..start + field.len()].trim_ascii());
            }
            start += field.len() + 1;
        }
        Err(format!("expected at least {} columns in this vertical file, got {line:?}", index + 1))
    }

    /// Returns whether a sentence ends after the token `form`, with no markup to say so.
    #[inline]
    pub fn ends_sentence(&self, form: &str) -> bool {
        !self.has_sentence_markup && SENTENCE_TERMINATORS.contains(&form)
    }

    /// Returns the last byte offset in `text` that follows the last token of a sentence.
    pub fn find_last_split(&self, text: &str) -> Option<usize> {
        let mut end = text.rfind('\n')? + 1;
        let mut precedes_boundary = false;
        for line in text[..end].split_inclusive('\n').rev() {
            match VerticalLine::parse(line) {
                VerticalLine::Token(columns) => {
                    let form = self.get_field(columns, self.form_index).unwrap_or(columns);
                    // The next block must not be empty.
                    if (precedes_boundary || self.ends_sentence(form))
                        && end < text.len()
                        && !form.is_empty()
                    {
                        return Some(end);
                    }
                    precedes_boundary &= form.is_empty();
                }
                VerticalLine::Boundary(_) => precedes_boundary = true,
                VerticalLine::Glue | VerticalLine::OtherTag => {}
            }
            end -= line.len();
        }
        None
    }
}

/// Returns whether a space separates `text` from the next token `form`. Chinese and Japanese have
/// none.
#[inline]
pub fn needs_space(text: &str, form: &str) -> bool {
    let is_unspaced = |c| matches!(c, '\u{3000}'..='\u{9FFF}' | '\u{FF00}'..='\u{FFEF}');
    !(text.is_empty() || form.starts_with(is_unspaced) && text.ends_with(is_unspaced))
}

/// Returns whether nearly all lines of `sample` are tags or have columns, and whether the first
/// column is running text: it follows a tag, or it has punctuation as a table of words does not.
pub fn looks_like_vertical(sample: &str) -> bool {
    let lines = collect_token_lines(sample);
    let Some(separator) = detect_separator(&lines) else { return false };
    let forms: Vec<_> =
        lines.iter().filter_map(|line| line.split(char::from(separator)).next()).collect();
    let phrase_count = forms.iter().filter(|form| form.contains(' ')).count();
    let is_punctuation =
        |form: &&&str| SENTENCE_TERMINATORS.contains(form) || [",", "、", "，"].contains(form);
    let punctuation_count = forms.iter().filter(is_punctuation).count();
    // A line of a chat log starts with a nickname in angle brackets, which is not a tag.
    let first_line = sample.trim_ascii_start().lines().next().unwrap_or_default();
    let starts_with_tag = separator == b'\t'
        && first_line.starts_with('<')
        && !matches!(VerticalLine::parse(first_line), VerticalLine::Token(_));
    let has_punctuation =
        forms.len() >= MIN_UNTAGGED_TOKEN_COUNT && 50 * punctuation_count >= forms.len();
    10 * phrase_count < forms.len() && (starts_with_tag || has_punctuation)
}

fn collect_token_lines(sample: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    for line in sample.lines() {
        if let VerticalLine::Token(columns) = VerticalLine::parse(line) {
            lines.push(columns.trim_ascii());
        }
    }
    lines
}

/// Returns a tab if 90% of `lines` have one, or a space if as many have the same number of spaces.
fn detect_separator(lines: &[&str]) -> Option<u8> {
    let is_nearly_all = |count: usize| 10 * count >= 9 * lines.len();
    let space_count = lines.get(lines.len() / 2)?.matches(' ').count();
    if is_nearly_all(lines.iter().filter(|line| line.contains('\t')).count()) {
        return Some(b'\t');
    }
    let regular_lines = lines.iter().filter(|line| line.matches(' ').count() == space_count);
    ((1..=MAX_FORM_SPACES).contains(&space_count) && is_nearly_all(regular_lines.count()))
        .then_some(b' ')
}

/// Returns the index in `names` of the first of `candidates` that is there.
fn find_column(names: &[&str], candidates: &[&str]) -> Option<usize> {
    candidates
        .iter()
        .find_map(|candidate| names.iter().position(|name| name.eq_ignore_ascii_case(candidate)))
}

/// Returns the indices of the lemma and the tag, given that the form is first.
///
/// A column is a spelling if most of its values start with the letter of their form. The lemma is
/// the spelling with the fewest distinct values, which excludes a normalised form. The tag is the
/// first other column of names, preferring one with far fewer values than the forms, which excludes
/// a reading.
fn infer_columns(rows: &[Vec<&str>]) -> (Option<usize>, Option<usize>) {
    let get_initial = |value: &str| value.chars().next().and_then(|c| c.to_lowercase().next());
    let word_rows: Vec<_> =
        rows.iter().filter(|row| row[0].starts_with(char::is_alphabetic)).collect();
    let form_count = HashSet::from_iter(word_rows.iter().map(|row| row[0])).len();
    let mut spellings = Vec::new();
    let mut tags = Vec::new();
    for index in 1..word_rows.get(word_rows.len() / 2).map_or(0, |row| row.len()) {
        let mut values = HashSet::default();
        let mut spelling_count = 0;
        let mut name_count = 0;
        for row in &word_rows {
            let value = row.get(index).map_or("", |value| value.trim_start_matches('|'));
            values.insert(value);
            spelling_count += usize::from(get_initial(value) == get_initial(row[0]));
            name_count += usize::from(value.starts_with(char::is_alphabetic));
        }
        if 2 * spelling_count > word_rows.len() {
            spellings.push((values.len(), index));
        } else if 2 * name_count > word_rows.len() {
            tags.push((2 * values.len() > form_count, index));
        }
    }
    (
        spellings.into_iter().min().map(|(_, index)| index),
        tags.into_iter().min().map(|(_, index)| index),
    )
}

/// Writes the forms of each sentence as running text.
pub struct FormParser {
    layout: VerticalLayout,
    /// Empty after `<g/>`.
    previous_form: String,
}

impl FormParser {
    pub fn new(layout: VerticalLayout) -> Self {
        Self { layout, previous_form: String::new() }
    }
}

impl LineParser for FormParser {
    fn parse_line(
        &mut self,
        line: &str,
        number: u64,
        writer: &mut TextWriter,
    ) -> Result<(), String> {
        match VerticalLine::parse(line) {
            VerticalLine::Token(columns) => {
                let form = self.layout.parse_token(columns, false)?.form;
                if needs_space(&self.previous_form, &form) {
                    writer.push_space();
                }
                writer.push_text(form.as_bytes(), number);
                if self.layout.ends_sentence(&form) {
                    writer.push_boundary(Boundary::Sentence);
                }
                self.previous_form = form.into_owned();
            }
            VerticalLine::Boundary(boundary) => writer.push_boundary(boundary),
            VerticalLine::Glue => self.previous_form.clear(),
            VerticalLine::OtherTag => {}
        }
        Ok(())
    }
}
