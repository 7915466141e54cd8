//! Every sampled occurrence of a word, with its sense.

use std::io;

use polysem_io::table::{Separator, TableWriter};
use polysem_io::{Output, Result};
use serde::Serialize;

use crate::inventory::Evidence;
use crate::{Inventory, SenseExample, SenseFinder, SenseLabel};

/// One sampled occurrence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ConcordanceLine {
    /// The word whose senses were found.
    pub word: String,
    /// The sentence and its location.
    pub example: SenseExample,
    /// The occurrence's sense and score.
    pub label: SenseLabel,
    /// The occurrence's attributes in the formal context, in descending order of weight.
    pub features: Vec<String>,
}

impl SenseFinder {
    /// Returns the occurrences from which `inventory` was found, in the order of the text. A
    /// [definition](crate::SenseDefinition)'s extent indexes them.
    ///
    /// # Errors
    ///
    /// Fails if the model has no occurrence index, or if the index is corrupt.
    pub fn build_concordance(&self, inventory: &Inventory) -> Result<Vec<ConcordanceLine>> {
        let counts = self.require_index("`concordance`")?;
        self.space.check_word(inventory.word)?;
        let word = &self.model().words()[inventory.word];
        let (examples, labels, context) = if let Evidence::Text(evidence) = &inventory.evidence {
            let examples = self.read_examples(&evidence.sample.positions)?;
            (examples, evidence.labels.clone(), Some(&evidence.context))
        } else {
            let positions = counts.sample_positions(inventory.tagger.forms(), usize::MAX);
            let labels = self.label_windows(&inventory.tagger, &counts.read_windows(&positions))?;
            (self.read_examples(&positions)?, labels, None)
        };
        let mut lines = Vec::with_capacity(examples.len());
        for (row, (example, label)) in examples.into_iter().zip(labels).enumerate() {
            lines.push(ConcordanceLine {
                word: word.to_owned(),
                example: example.into_quotation(),
                label,
                features: context.map(|context| context.list_attributes(row)).unwrap_or_default(),
            });
        }
        Ok(lines)
    }
}

/// Writes `lines` as a table of `word, before, form, after, features, source, line, sense, score`.
///
/// # Errors
///
/// Returns the error of `output`.
pub fn write_concordance(
    output: &mut Output,
    separator: Separator,
    lines: &[ConcordanceLine],
) -> io::Result<()> {
    let header =
        ["word", "before", "form", "after", "features", "source", "line", "sense", "score"];
    let mut table = TableWriter::new(output, separator, &header)?;
    for ConcordanceLine { word, example, label, features } in lines {
        let SenseExample { occurrence, citation } = example;
        let source = citation.as_ref().map_or("", |citation| &citation.source);
        let features = features.join(" ");
        let texts =
            [word, occurrence.before(), occurrence.form(), occurrence.after(), &features, source];
        let texts = texts.map(|text| text.trim().replace(char::is_control, " "));
        let line = citation.as_ref().map(|citation| citation.line as f64);
        let numbers = [line, Some(label.to_sense_number() as f64), Some(label.round_score())];
        table.write_record(&texts.each_ref().map(String::as_str), &numbers)?;
    }
    table.finish()
}
