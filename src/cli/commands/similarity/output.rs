//! JSON, TSV and text output of similarity scores.

use std::io;

use crate::cli::output::json::write_json_line;
use crate::io::Output;
use crate::io::table::{Separator, TableWriter};
use crate::senses::SenseOptions;
use crate::subspace::PairScores;
use crate::{Model, Progress, Result, SenseFinder};

/// The number of contexts that identify a shared sense.
const MAX_SENSE_CONTEXTS: usize = 3;

pub fn write_json(output: &mut Output, scores: &PairScores) -> io::Result<()> {
    scores.rows().try_for_each(|row| write_json_line(output, &row))
}

pub fn write_table(output: &mut Output, scores: &PairScores) -> io::Result<()> {
    let header = ["a", "b", "measure", "forward", "backward"];
    let mut table = TableWriter::new(output, Separator::Tab, &header)?;
    for row in scores.rows() {
        table.write_record(&[row.a, row.b, row.measure.into()], &[row.forward, row.backward])?;
    }
    table.finish()
}

/// Writes the scores of a single pair, with a column for each direction.
pub fn write_pair(output: &mut Output, scores: &PairScores) -> io::Result<()> {
    let [a, b] = &scores.pairs().as_slice()[0];
    let headings = [format!("{a} → {b}"), format!("{b} → {a}")];
    let width = headings[0].chars().count().max(10);
    let rows = scores
        .rows()
        .map(|row| (row.measure.into(), [row.forward, row.backward].map(format_score)));
    for (name, [forward, backward]) in [("measure", headings)].into_iter().chain(rows) {
        writeln!(output, "{name:<18}{forward:>width$}  {backward:>width$}")?;
    }
    Ok(())
}

fn format_score(score: Option<f64>) -> String {
    match score {
        Some(score) if score != 0.0 && score.abs() < 1e-4 => format!("{score:.2e}"),
        Some(score) => format!("{score:.6}"),
        None => "-".to_owned(),
    }
}

/// Formats the pairs of similar senses of two words, one pair per line.
pub fn format_shared_senses(
    model: &Model,
    words: [&str; 2],
    progress: &Progress,
) -> Result<String> {
    let finder = SenseFinder::with_options(model, SenseOptions::default(), progress)?;
    let inventories = [finder.inventory(words[0])?, finder.inventory(words[1])?];
    let mut lines = String::new();
    for (sense_indices, cosine) in inventories[0].find_similar_senses(&inventories[1]) {
        let [a, b] = [0, 1].map(|side| {
            let sense_index = sense_indices[side];
            let contexts = &inventories[side].senses[sense_index].contexts;
            let contexts = contexts[..contexts.len().min(MAX_SENSE_CONTEXTS)].join(", ");
            format!("{}#{} ({contexts})", words[side], sense_index + 1)
        });
        lines += &format!("  {cosine:.2}  {a} and {b}\n");
    }
    Ok(if lines.is_empty() {
        "They share no sense.\n".to_owned()
    } else {
        format!("Senses that they share:\n{lines}")
    })
}
