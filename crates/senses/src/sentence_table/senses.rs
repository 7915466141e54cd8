//! The senses of a table's words, and the table with its labels.

use std::io;

use foldhash::HashMap;
use polysem_io::table::{Separator, TableWriter};
use polysem_io::{Output, Progress, Result, case_fold};
use rayon::prelude::*;
use serde::Serialize;

use super::{SentenceRow, SentenceTable};
use crate::induction::PART_LABEL_COUNT;
use crate::{
    InducedSense, OccurrenceEncoder, SenseChange, SenseLabel, SenseOptions, TextOccurrence, induce,
};

/// The result of [`SentenceTable::induce`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableSenses {
    /// The words, in order of first appearance.
    pub words: Vec<InducedWord>,
    /// For each row, its index in `words` and its label.
    pub labels: Vec<(usize, SenseLabel)>,
}

/// The senses of one word of a table. It serializes as a line of `polysem induce --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InducedWord {
    /// The word, as written in its first row.
    pub word: String,
    /// The word's number of rows.
    pub sentences: usize,
    /// The word's senses. A definition's extent indexes the word's rows that have an occurrence.
    pub senses: Vec<InducedSense>,
    /// The name of each group, in order of first appearance, with its count of each sense.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<(String, Vec<usize>)>,
    /// The change between the groups, if there are two and every row has one.
    #[serde(flatten)]
    pub change: Option<SenseChange>,
}

impl SentenceTable {
    /// Finds the senses of each word among its own sentences, on all threads.
    ///
    /// # Errors
    ///
    /// Fails as [`induce`] does, or if `progress` is cancelled.
    pub fn induce(
        &self,
        encoder: &dyn OccurrenceEncoder,
        options: SenseOptions,
        progress: &Progress,
    ) -> Result<TableSenses> {
        options.validate()?;
        let row_lists = self.group_rows_by_word();
        progress.start_stage("Inducing senses", self.rows.len() as u64);
        let results = row_lists.par_iter().map(|indices| {
            let rows = Vec::from_iter(indices.iter().map(|&index| &self.rows[index]));
            let result = induce_word(&rows, encoder, options, &progress.to_silent());
            progress.advance(rows.len() as u64).and(result)
        });
        let mut words = Vec::new();
        let mut labels = vec![(0, SenseLabel::default()); self.rows.len()];
        for (indices, (word, word_labels)) in
            row_lists.iter().zip(results.collect::<Result<Vec<_>>>()?)
        {
            for (&index, label) in indices.iter().zip(word_labels) {
                labels[index] = (words.len(), label);
            }
            words.push(word);
        }
        let senses = TableSenses { words, labels };
        self.warn_of_missing_senses(&senses, options, progress);
        Ok(senses)
    }

    /// Warns of occurrences without evidence, and of words with fewer senses than `options.senses`.
    fn warn_of_missing_senses(
        &self,
        senses: &TableSenses,
        options: SenseOptions,
        progress: &Progress,
    ) {
        let rows = self.rows.iter().zip(&senses.labels);
        let unlabelled_count = rows
            .filter(|(row, (_, label))| row.occurrence.is_some() && label.sense.is_none())
            .count();
        if unlabelled_count > 0 {
            progress.warn(&format!(
                "{unlabelled_count} of {} sentences have no context word that the encoder knows, \
                 and get sense 0; specify a `model` of their language, or a `transformer`",
                self.rows.len()
            ));
        }
        let expected = options.senses.map_or(0, |count| count.get());
        if let Some(word) = senses.words.iter().find(|word| word.senses.len() < expected) {
            progress.warn(&format!(
                "`senses` is {expected}, but some words, such as {:?}, have too few distinct sentences",
                word.word
            ));
        }
    }

    fn group_rows_by_word(&self) -> Vec<Vec<usize>> {
        let mut word_indices = HashMap::default();
        let mut row_lists: Vec<Vec<usize>> = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let word_index = *word_indices.entry(case_fold(&row.word)).or_insert(row_lists.len());
            row_lists.resize(word_indices.len(), Vec::new());
            row_lists[word_index].push(index);
        }
        row_lists
    }

    /// Writes each row with its label: any `id` and `group`, and then `word, form, sentence, definition,
    /// graded, sense, score`. `graded` lists each sense that fits with its weight, as in `2=1 1=0.60`.
    ///
    /// # Errors
    ///
    /// Returns the error of `output`.
    ///
    /// # Panics
    ///
    /// Panics if `senses` has an index that is out of range.
    pub fn write(
        &self,
        output: &mut Output,
        separator: Separator,
        senses: &TableSenses,
    ) -> io::Result<()> {
        let has_id = self.rows.iter().any(|row| row.id.is_some());
        let has_group = self.rows.iter().any(|row| row.group.is_some());
        let mut header =
            Vec::from_iter(has_id.then_some("id").into_iter().chain(has_group.then_some("group")));
        header.extend(["word", "form", "sentence", "definition", "graded", "sense", "score"]);
        let mut table = TableWriter::new(output, separator, &header)?;
        for (row, (word_index, label)) in self.rows.iter().zip(&senses.labels) {
            let sense = label.sense.map(|sense| &senses.words[*word_index].senses[sense]);
            let intent = sense
                .and_then(|sense| sense.definition.as_ref())
                .map_or(&[][..], |definition| &definition.intent);
            let definition = intent[..intent.len().min(PART_LABEL_COUNT + 1)].join(" ");
            let graded = format_graded_label(label);
            let mut cells = Vec::new();
            cells.extend(has_id.then(|| row.id.as_deref().unwrap_or_default()));
            cells.extend(has_group.then(|| row.group.as_deref().unwrap_or_default()));
            cells.extend([
                row.word.as_str(),
                row.occurrence.as_ref().map_or("", TextOccurrence::form),
            ]);
            cells.extend([&row.sentence, &definition, &graded].map(String::as_str));
            table.write_record(
                &cells,
                &[Some(label.to_sense_number() as f64), Some(label.round_score())],
            )?;
        }
        table.finish()
    }
}

/// Returns the senses of the word of `rows`, and a label for each row.
fn induce_word(
    rows: &[&SentenceRow],
    encoder: &dyn OccurrenceEncoder,
    options: SenseOptions,
    progress: &Progress,
) -> Result<(InducedWord, Vec<SenseLabel>)> {
    let located_rows = Vec::from_iter(rows.iter().filter(|row| row.occurrence.is_some()));
    let occurrences = Vec::from_iter(located_rows.iter().filter_map(|row| row.occurrence.clone()));
    let induced = induce(&rows[0].word, &occurrences, encoder, options, progress)?;

    let mut groups: Vec<(String, Vec<usize>)> = Vec::new();
    let mut is_second = Vec::new();
    for (row, label) in located_rows.iter().zip(&induced.labels) {
        let Some(name) = &row.group else { continue };
        let index = groups.iter().position(|(other, _)| other == name).unwrap_or(groups.len());
        if index == groups.len() {
            groups.push((name.clone(), vec![0; induced.senses.len()]));
        }
        if let Some(sense) = label.sense {
            let (_, sense_counts) = &mut groups[index];
            sense_counts[sense] += 1;
        }
        is_second.push(index == 1);
    }
    let has_two_groups = groups.len() == 2 && is_second.len() == located_rows.len();
    let change = has_two_groups.then(|| induced.compare_groups(&is_second)).flatten();

    let mut labels = induced.labels.into_iter();
    let labels = rows.iter().map(|row| row.occurrence.as_ref().and_then(|_| labels.next()));
    let labels = labels.map(Option::unwrap_or_default).collect();
    let word = rows[0].word.clone();
    Ok((
        InducedWord { word, sentences: rows.len(), senses: induced.senses, groups, change },
        labels,
    ))
}

fn format_graded_label(label: &SenseLabel) -> String {
    let best = label.sense.map(|sense| format!("{}=1", sense + 1));
    let others =
        label.alternatives.iter().map(|(sense, weight)| format!("{}={weight:.2}", sense + 1));
    Vec::from_iter(best.into_iter().chain(others)).join(" ")
}
