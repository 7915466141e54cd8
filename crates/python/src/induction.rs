//! Senses among given sentences, and across two corpora.

use std::sync::Arc;

use polysem::Model;
use polysem::corpus::Tokenizer;
use polysem::senses::{CorpusComparer, CountEncoder, SentenceRow, SentenceTable, TextOccurrence};
use polysem::{Error, Progress, Result};
use pyo3::prelude::*;

use crate::data::Data;
use crate::encoder::{EncoderChoice, SharedEncoder};
use crate::error::to_exception;
use crate::keywords::Keywords;
use crate::results::{convert_all, to_fields};
use crate::senses::{build_finder, get_base_finder, read_forms, read_sense_options};
use crate::work::{self, Task};

/// A word, a sentence, a position and a group.
type InputRow = (String, String, Option<String>, Option<String>);

/// The `word`, `sentence`, `id`, `group`, `form`, `sense` and `score` of a row.
type OutputRow = (String, String, Option<String>, Option<String>, Option<String>, usize, f64);

fn build_table(
    input_rows: Vec<InputRow>,
    model: Option<&Model>,
    progress: &Progress,
) -> Result<SentenceTable> {
    let tokenizer = model.map(Tokenizer::for_model);
    let mut rows = Vec::with_capacity(input_rows.len());
    for (index, (word, sentence, position, group)) in input_rows.into_iter().enumerate() {
        progress.advance(0)?;
        let occurrence =
            TextOccurrence::locate_with(&word, &sentence, position.as_deref(), tokenizer.as_ref())
                .map_err(|error| Error::invalid_entry([index], format!("row {index}: {error}")))?;
        rows.push(SentenceRow { word, sentence, occurrence, id: None, group });
    }
    let table = SentenceTable { rows };
    table.warn_of_unmatched("the table", |index| format!("row {index}"), progress);
    Ok(table)
}

fn build_count_encoder(py: Python, model: &Data) -> PyResult<SharedEncoder> {
    let finder = get_base_finder(py, model)?;
    let encoder = work::run(py, move |progress| CountEncoder::from_finder(&finder, progress))?;
    Ok(Arc::new(encoder))
}

/// Labels `rows`, or else the file `table`. Returns the rows, and the senses of each word.
#[pyfunction]
pub fn induce_senses<'py>(
    py: Python<'py>,
    model: &Data,
    rows: Option<Vec<InputRow>>,
    keywords: Keywords,
) -> PyResult<(Vec<OutputRow>, Bound<'py, PyAny>)> {
    let task = Task::new();
    let options = read_sense_options(&keywords)?;
    let source = keywords.get_source("table")?;
    let encoder = match EncoderChoice::new(&keywords)?.open(py, &task)? {
        Some(encoder) => encoder,
        None => build_count_encoder(py, model)?,
    };
    let model = model.model().ok().cloned();
    let (table, senses) = task.run(py, move |progress| {
        let table = match source {
            Some(source) => SentenceTable::read_with(&source, model.as_ref(), progress)?,
            None => build_table(rows.unwrap_or_default(), model.as_ref(), progress)?,
        };
        let senses = table.induce(&*encoder, options, progress)?;
        Ok((table, senses))
    })?;
    let rows = convert_all(py, table.rows.into_iter().zip(&senses.labels), |(row, (_, label))| {
        let form = row.occurrence.map(|occurrence| occurrence.form().to_owned());
        Ok((
            row.word,
            row.sentence,
            row.id,
            row.group,
            form,
            label.to_sense_number(),
            label.round_score(),
        ))
    })?;
    Ok((rows, to_fields(py, &senses.words)?))
}

#[pyfunction]
pub fn compare_corpora<'py>(
    py: Python<'py>,
    words: Vec<String>,
    first: &Data,
    second: &Data,
    keywords: Keywords,
) -> PyResult<Bound<'py, PyAny>> {
    let task = Task::new();
    let forms = read_forms(&keywords, words.len())?;
    let second = get_base_finder(py, second)?;
    second.check_index("`against`").map_err(to_exception)?;
    let first = build_finder(first, &keywords, &task)?;
    let comparisons = task.run(py, move |progress| {
        CorpusComparer::new(&first, &second.configure(first.options())?)?
            .compare_words(&words, &forms, progress)
    })?;
    to_fields(py, &comparisons)
}
