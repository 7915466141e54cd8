//! Sense induction on a table of words and sentences.

mod senses;

use polysem_corpus::Tokenizer;
use polysem_io::table::{Column, Schema, Table};
use polysem_io::{Progress, Result, Source};
use polysem_matrix::Model;

pub use senses::{InducedWord, TableSenses};

use crate::TextOccurrence;

const SCHEMA: Schema = Schema::new(&[
    Column::label(&["word", "target", "lemma"]),
    Column::label(&["sentence", "context", "text", "example"]),
    Column::label(&["position", "targetposition", "positions", "span"]).optional(),
    Column::label(&["id", "contextid", "identifier"]).optional(),
    Column::label(&["group", "grouping", "period", "corpus"]).optional(),
]);
const WORD_COLUMN: usize = 0;
const SENTENCE_COLUMN: usize = 1;
const POSITION_COLUMN: usize = 2;
const ID_COLUMN: usize = 3;
const GROUP_COLUMN: usize = 4;

/// Sentences in which the senses of some words are to be found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SentenceTable {
    /// The rows, in order.
    pub rows: Vec<SentenceRow>,
}

/// One row of a [`SentenceTable`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SentenceRow {
    /// The word. Rows whose words differ only in case are clustered together.
    pub word: String,
    /// The sentence.
    pub sentence: String,
    /// The word's occurrence in the sentence, unless it was not found.
    pub occurrence: Option<TextOccurrence>,
    /// An identifier, which is copied to the output.
    pub id: Option<String>,
    /// The corpus or period of the sentence. If a word has two groups, they are compared.
    pub group: Option<String>,
}

impl SentenceTable {
    /// Reads the columns `word` and `sentence`, and optionally `position`, `id` and `group`.
    /// A warning names the rows whose sentence lacks the word.
    ///
    /// # Errors
    ///
    /// Returns `Io` if the file cannot be read, and `Malformed` for a missing cell or an invalid
    /// position.
    pub fn read(source: &Source, progress: &Progress) -> Result<Self> {
        Self::read_with(source, None, progress)
    }

    /// Like [`read`](Self::read). A `model` of lemmas also finds a word by its irregular forms.
    ///
    /// # Errors
    ///
    /// Fails as [`read`](Self::read) does.
    pub fn read_with(source: &Source, model: Option<&Model>, progress: &Progress) -> Result<Self> {
        let tokenizer = model.map(Tokenizer::for_model);
        let mut rows = Vec::new();
        let mut line_numbers = Vec::new();
        Table::open(source.clone(), progress)?.for_each_record(&SCHEMA, progress, |record| {
            let word = record.read_label(WORD_COLUMN)?.into_owned();
            let sentence = record.read_label(SENTENCE_COLUMN)?.into_owned();
            let position = record.read_optional_label(POSITION_COLUMN)?;
            let occurrence = TextOccurrence::locate_with(
                &word,
                &sentence,
                position.as_deref(),
                tokenizer.as_ref(),
            )
            .map_err(|error| record.row_error(error.to_string()))?;
            line_numbers.push(record.line());
            let id = record.read_optional_label(ID_COLUMN)?;
            let group = record.read_optional_label(GROUP_COLUMN)?;
            rows.push(SentenceRow { word, sentence, occurrence, id, group });
            Ok(())
        })?;
        let table = Self { rows };
        table.warn_of_unmatched(
            &source.name(),
            |index| format!("line {}", line_numbers[index]),
            progress,
        );
        Ok(table)
    }

    /// Warns if some sentences lack their word. `locate_row` describes a row by its index.
    pub fn warn_of_unmatched(
        &self,
        table_name: &str,
        locate_row: impl Fn(usize) -> String,
        progress: &Progress,
    ) {
        let is_unmatched = |row: &SentenceRow| row.occurrence.is_none();
        let Some(first_index) = self.rows.iter().position(is_unmatched) else { return };
        progress.warn(&format!(
            "{table_name}: {} of {} sentences lack their word and get sense 0, the first at {}; a \
             position column can mark an irregular form",
            self.rows.iter().filter(|row| is_unmatched(row)).count(),
            self.rows.len(),
            locate_row(first_index)
        ));
    }
}
