//! Analogy data sets, and case-insensitive lookup of their words.

use foldhash::HashMap;
use itertools::Itertools;
use polysem_io::table::{Column, Schema, Table, TableOptions};
use polysem_io::{Error, Labels, Progress, Result, Source, case_fold};

use crate::inputs::{make_unique_names, strip_extensions};

const SCHEMA: Schema = Schema::new(&[
    Column::label(&["word1", "a", "first", "w1"]),
    Column::label(&["word2", "b", "second", "w2"]),
    Column::label(&["word3", "c", "third", "w3"]),
    Column::label(&["word4", "d", "fourth", "w4", "answer", "target", "expected"]),
    Column::label(&["section", "category", "relation", "type"]).optional(),
]);
const SECTION_COLUMN: usize = 4;

/// A file of analogies: *a* is to *b* as *c* is to *d*.
#[derive(Clone, Debug, PartialEq)]
pub struct Analogies {
    /// The name of the file, without extensions.
    pub name: String,
    /// The sections, in file order.
    pub relations: Vec<Relation>,
}

/// The analogies of one section.
#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    /// The name of the section, or `None` for analogies outside any section.
    pub name: Option<String>,
    /// The four case-folded words of each analogy.
    pub questions: Vec<[String; 4]>,
}

impl Analogies {
    /// Reads a table of four words. A line such as `: family` starts a section, as in Google's
    /// test set. Alternatively, a fifth column names the section.
    ///
    /// ```
    /// use polysem_io::{Progress, Source};
    /// use polysem_studies::Analogies;
    ///
    /// let text = Source::text(": family\nboy girl King Queen\nboy girl he she\n");
    /// let family = &Analogies::read(&text, &Progress::default())?.relations[0];
    /// assert_eq!(family.list_pairs(), [["boy", "girl"], ["king", "queen"], ["he", "she"]]);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `Io` if the file cannot be read, and `Malformed` if it is not a list of analogies.
    pub fn read(source: &Source, progress: &Progress) -> Result<Self> {
        let text = source.open()?.read_text(progress)?;
        let (body, headings) = extract_headings(&text);
        let mut table = Table::from_text(body.clone(), source.clone());
        // A file with section headings has no header, unless that names the columns.
        if !headings.is_empty()
            && table.options().has_header.is_none()
            && !table.has_header(&SCHEMA)
        {
            let options = TableOptions { has_header: Some(false), ..*table.options() };
            table = Table::from_text(body, source.clone().with_table_options(options));
        }
        let mut relations = Vec::new();
        let mut relation_indices = HashMap::default();
        table.for_each_record(&SCHEMA, progress, |record| {
            let heading =
                headings[..headings.partition_point(|&(line, _)| line < record.line())].last();
            let has_section = record.is_filled(SECTION_COLUMN);
            // Without this check, a word that contains a space would silently start a section.
            if record.has_column(SECTION_COLUMN) && (heading.is_some() || !has_section) {
                let message = "expected four words on every line, or a fifth column with the \
                    section on every line; use tabs as separators if words contain spaces";
                return Err(Error::at_line(source.name(), record.line(), message));
            }
            let name = if has_section {
                Some(record.read_label(SECTION_COLUMN)?.into_owned())
            } else {
                heading.map(|&(_, heading)| heading.to_owned())
            };
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|column| record.read_label(column).map(|word| case_fold(&word)));
            let question = [a?, b?, c?, d?];
            let index = *relation_indices.entry(name).or_insert_with_key(|name| {
                relations.push(Relation { name: name.clone(), questions: Vec::new() });
                relations.len() - 1
            });
            relations[index].questions.push(question);
            Ok(())
        })?;
        Ok(Self { name: strip_extensions(source), relations })
    }

    /// Reads several files, and gives each a unique name.
    pub(super) fn read_all(files: &[Source], progress: &Progress) -> Result<Vec<Self>> {
        files
            .iter()
            .zip(make_unique_names(files))
            .map(|(file, name)| Ok(Self { name, ..Self::read(file, progress)? }))
            .collect()
    }

    /// Returns the name of `relation`, or the name of the file if it has none.
    pub(super) fn section_name<'a>(&'a self, relation: &'a Relation) -> &'a str {
        relation.name.as_deref().unwrap_or(&self.name)
    }
}

/// Returns `text` with its heading lines emptied, and the line number and name of each heading.
fn extract_headings(text: &str) -> (String, Vec<(u64, &str)>) {
    let mut lines = Vec::new();
    let mut headings = Vec::new();
    for (line_number, line) in (1..).zip(text.lines()) {
        if let Some(heading) = line.trim_start_matches([' ', '\t', '"']).strip_prefix(':') {
            headings.push((line_number, heading.trim_matches([' ', '\t', '"', ',', ';'])));
            lines.push("");
        } else {
            lines.push(line);
        }
    }
    (lines.join("\n"), headings)
}

impl Relation {
    /// Returns the distinct word pairs, in order of first occurrence.
    pub fn list_pairs(&self) -> Vec<[&str; 2]> {
        let pairs = self.questions.iter().flat_map(|[a, b, c, d]| [[&**a, &**b], [&**c, &**d]]);
        pairs.unique().collect()
    }
}

/// A case-insensitive index of a vocabulary. As in gensim, the first of the words that differ only
/// in case is the canonical one.
pub struct CaseInsensitiveIndex {
    words_by_folded_text: HashMap<String, u32>,
    canonical_words: Vec<u32>,
}

impl CaseInsensitiveIndex {
    pub fn new(words: &Labels) -> Self {
        let mut words_by_folded_text = HashMap::default();
        let canonical_words = (0..)
            .zip(words.iter())
            .map(|(word, text)| *words_by_folded_text.entry(case_fold(text)).or_insert(word))
            .collect();
        Self { words_by_folded_text, canonical_words }
    }

    pub fn canonicalize(&self, word: u32) -> u32 {
        self.canonical_words[word as usize]
    }

    /// Returns the canonical word of each case-folded text, or `None` if any is unknown.
    pub fn find_all<const N: usize>(&self, texts: &[impl AsRef<str>; N]) -> Option<[u32; N]> {
        let mut words = [0; N];
        for (word, text) in words.iter_mut().zip(texts) {
            *word = *self.words_by_folded_text.get(text.as_ref())?;
        }
        Some(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn read_treats_the_first_line_after_a_heading_as_data() {
        let text = ": family\nboy girl son daughter\n".to_owned()
            + &"he she king queen\nhe she man woman\n".repeat(3);
        let analogies = Analogies::read(&Source::text(text), &Progress::default()).unwrap();
        assert_eq!(analogies.relations[0].questions.len(), 7);
        assert_eq!(analogies.relations[0].questions[0], ["boy", "girl", "son", "daughter"]);
    }
}
