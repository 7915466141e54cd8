//! The interactive part of the page: a control for the detail, a map and a concordance.

use polysem_draw::{Markup, get_group_colour, html};
use polysem_io::{Error, Result};
use polysem_linalg::compute_neighbour_layout;
use serde::Serialize;

use crate::finder::TextEvidence;
use crate::induction::group_by_sense;
use crate::{Inventory, SenseFinder, SenseLabel, SenseOptions};

const MAX_SENSE_COUNT: usize = 10;

/// The input of `explorer.js`.
#[derive(Serialize)]
struct ExplorerData {
    /// The text before the word, the word, the text after it, and the citation.
    lines: Vec<[String; 4]>,
    /// For each line, unless it has no evidence.
    positions: Vec<Option<[f32; 2]>>,
    levels: Vec<Level>,
    initial_level: usize,
    colours: Vec<&'static str>,
}

/// The senses at one detail.
#[derive(Serialize)]
struct Level {
    /// The lowest detail with these senses, or `None` if only a fixed number of senses gives them.
    detail: Option<f64>,
    intents: Vec<Vec<String>>,
    /// The sense number and the score of each line.
    senses: Vec<usize>,
    scores: Vec<f64>,
}

impl SenseFinder {
    pub(super) fn render_explorer(
        &self,
        inventory: &Inventory,
        evidence: &TextEvidence,
    ) -> Result<Markup> {
        let (levels, initial_level) =
            build_levels(evidence, inventory.senses.len(), &self.options)?;
        let max_sense_count = levels.iter().map(|level| level.intents.len()).max().unwrap_or(0);
        let mut lines = Vec::new();
        for line in self.build_concordance(inventory)? {
            let occurrence = &line.example.occurrence;
            let citation =
                line.example.citation.map(|citation| citation.to_string()).unwrap_or_default();
            lines.push(
                [occurrence.before(), occurrence.form(), occurrence.after(), &citation]
                    .map(str::to_owned),
            );
        }
        let clustering = &evidence.sample.clustering;
        let mut positions = vec![None; lines.len()];
        for (&row, position) in
            clustering.rows.iter().zip(compute_neighbour_layout(clustering.points.view()))
        {
            positions[row] = Some(position.map(|value| (100.0 * value).round() / 100.0));
        }
        let colours = (0..max_sense_count).map(get_group_colour).collect();
        let data = ExplorerData { lines, positions, levels, initial_level, colours };
        Ok(html! {
            h3 { "Occurrences" }
            div.explorer data-explorer=(serde_json::to_string(&data).map_err(Error::invalid)?) {
                div.controls {
                    label { "Detail " input.level type="range" min="0" max=(data.levels.len() - 1) value=(initial_level); }
                    output.level-name {}
                }
                div.overview {
                    figure {
                        svg.map viewBox="0 0 400 400" role="img" aria-label="Map of the occurrences" {}
                        figcaption { "Each dot is an occurrence, near those that are most like it. Click one to read it." }
                    }
                    div { div.legend {} p.selection aria-live="polite" {} }
                }
                div.controls {
                    input.search type="search" placeholder="Search the concordance" aria-label="Search the concordance";
                    output.match-count {}
                }
                div.concordance { table {
                    thead { tr { th { "Sense" } th { "Score" } th { "Sentence" } th { "Source" } } }
                    tbody {}
                } }
            }
        })
    }
}

/// Returns the levels from coarse to fine, and the index of the one with the inventory's labels.
fn build_levels(
    evidence: &TextEvidence,
    sense_count: usize,
    options: &SenseOptions,
) -> Result<(Vec<Level>, usize)> {
    let clustering = &evidence.sample.clustering;
    let mut levels: Vec<Level> = Vec::new();
    for detail in [0.0].into_iter().chain(clustering.dendrogram.list_split_details()) {
        let partition = clustering.partition(&SenseOptions { detail, senses: None, ..*options });
        if levels.last().is_none_or(|level| level.intents.len() < partition.nodes.len()) {
            let labels = partition.classifier.label_rows(&evidence.sample.encoding)?;
            levels.push(build_level(evidence, Some(detail), &labels, partition.nodes.len()));
        }
        if partition.nodes.len() >= MAX_SENSE_COUNT.min(options.max_senses.get()) {
            break;
        }
    }
    let index = levels.partition_point(|level| level.intents.len() < sense_count);
    let has_level = levels.get(index).is_some_and(|level| level.intents.len() == sense_count);
    let detail = has_level.then(|| levels.remove(index).detail).flatten();
    levels.insert(index, build_level(evidence, detail, &evidence.labels, sense_count));
    Ok((levels, index))
}

fn build_level(
    evidence: &TextEvidence,
    detail: Option<f64>,
    labels: &[SenseLabel],
    sense_count: usize,
) -> Level {
    let members = group_by_sense(labels, sense_count);
    let definitions = members.iter().map(|rows| evidence.context.define(rows));
    Level {
        detail,
        intents: definitions
            .map(|definition| definition.map(|definition| definition.intent).unwrap_or_default())
            .collect(),
        senses: labels.iter().map(SenseLabel::to_sense_number).collect(),
        scores: labels.iter().map(SenseLabel::round_score).collect(),
    }
}
