//! Senses as an HTML page.

mod blocks;
mod explorer;

use maud::PreEscaped;
use polysem_draw::{
    DendrogramPlot, DendrogramPlotLeaf, DendrogramPlotMerge, Markup, get_group_colour, html, page,
};
use polysem_io::Result;

use crate::induction::{Dendrogram, label_node};
use crate::inventory::Evidence;
use crate::{Inventory, Sense, SenseFinder};

const MAX_LEAF_COUNT: usize = 16;

impl SenseFinder {
    /// Returns an HTML page that needs no other file. For each word it has the senses, their
    /// hierarchy and their concepts. Senses from text also get a control for the detail, a map of
    /// the occurrences and a searchable concordance, **which holds text of the corpus**.
    ///
    /// # Errors
    ///
    /// Fails if the occurrence index is corrupt.
    ///
    /// # Panics
    ///
    /// Panics if an inventory has an index that is out of range for this finder's model.
    pub fn render_page(&self, inventories: &[Inventory]) -> Result<String> {
        self.render_document(inventories, inventories.iter().any(Inventory::is_from_text))
    }

    /// Like [`render_page`](Self::render_page), but its only text from the corpus is each sense's
    /// examples.
    ///
    /// # Errors
    ///
    /// Fails as [`render_page`](Self::render_page) does.
    pub fn render_summary_page(&self, inventories: &[Inventory]) -> Result<String> {
        let has_explorer = false;
        self.render_document(inventories, has_explorer)
    }

    fn render_document(&self, inventories: &[Inventory], has_explorer: bool) -> Result<String> {
        let words = Vec::from_iter(
            inventories.iter().map(|inventory| &self.model().words()[inventory.word]),
        );
        let sections =
            inventories.iter().map(|inventory| self.render_section(inventory, has_explorer));
        let sections = sections.collect::<Result<Vec<_>>>()?;
        let body = html! {
            @if has_explorer { style { (PreEscaped(include_str!("explorer.css"))) } }
            @for (section, word) in sections.iter().zip(&words) { section { h2 { (word) } (section) } }
            @if has_explorer { script { (PreEscaped(include_str!("explorer.js"))) } }
        };
        Ok(page(&format!("Senses of {}", words.join(", ")), body).into_string())
    }

    fn render_section(&self, inventory: &Inventory, has_explorer: bool) -> Result<Markup> {
        if inventory.senses.is_empty() {
            return Ok(html! {
                p { "It has no concept: it shares too few contexts with other words in this model." }
            });
        }
        let decomposition = self.decompose(inventory);
        let unit = if inventory.is_from_text() { "occurrences" } else { "concepts' gain" };
        let tree = self.build_tree(inventory).filter(|tree| !tree.merges.is_empty());
        let blocks = Some(self.build_blocks(inventory)).filter(|blocks| !blocks.blocks.is_empty());
        Ok(html! {
            @for (index, sense) in inventory.senses.iter().enumerate() {
                div.card style={"--colour: " (get_group_colour(index))} {
                    h3 {
                        "Sense " (index + 1) " "
                        span.quiet {
                            (format_percentage(sense.share)) " of the " (unit)
                            @if sense.is_name { ", a proper name" }
                        }
                    }
                    (self.render_sense(sense))
                }
            }
            @if let (Evidence::Text(evidence), true) = (&inventory.evidence, has_explorer) {
                (self.render_explorer(inventory, evidence)?)
            }
            @if let Some(tree) = tree {
                h3 { "Hierarchy" }
                figure {
                    (tree.draw("detail"))
                    figcaption {
                        "A branch divides when the detail reaches its position on the axis. Its "
                        "colour is that of its sense above. Branches too small to be a sense are left out."
                    }
                }
            }
            @if let Some(blocks) = blocks {
                h3 { "Concepts of words and contexts" }
                figure {
                    (blocks.draw("The word's concepts as blocks of words by contexts"))
                    figcaption {
                        "A square marks a context that is among a word's strongest. Each full block "
                        "is part of a formal concept that is characteristic of the sense of its colour. "
                        "All the senses' concepts explain " (format_percentage(decomposition.compute_explained_proportion()))
                        " of the squared length of the word's vector."
                    }
                }
            }
        })
    }

    fn render_sense(&self, sense: &Sense) -> Markup {
        let concepts = &sense.concepts[..sense.characteristic_count];
        html! {
            table {
                @if let Some(definition) = &sense.definition {
                    tr { th { "Definition" } td {
                        strong { "{" (definition.intent.join(", ")) "}" } " "
                        span.quiet { "shared by " (format_percentage(definition.coverage)) " of its occurrences" }
                    } }
                }
                tr { th { "Contexts" } td { (sense.contexts.join(", ")) } }
                tr { th { "Similar" } td { (sense.similar.join(", ")) } }
                @if !sense.examples.is_empty() {
                    tr { th { "Examples" } td { ul {
                        @for example in &sense.examples { li {
                            (example.occurrence.before()) mark { (example.occurrence.form()) } (example.occurrence.after())
                            @if let Some(citation) = &example.citation { " " span.quiet { (citation) } }
                        } }
                    } } }
                }
            }
            @if !concepts.is_empty() {
                details {
                    summary { "Concepts of words and contexts: " (concepts.len()) }
                    ul { @for concept in concepts {
                        @let [extent, intent] = concept.to_labels(self.model()).map(|side| side.join(", "));
                        li { "{" (extent) "} × {" (intent) "}" }
                    } }
                }
            }
        }
    }

    fn build_tree(&self, inventory: &Inventory) -> Option<DendrogramPlot> {
        match &inventory.evidence {
            Evidence::None => None,
            Evidence::Text(evidence) => {
                let clustering = &evidence.sample.clustering;
                let get_labels = |node| label_node(clustering, &evidence.context, node);
                Some(condense_tree(&clustering.dendrogram, &inventory.nodes, &get_labels))
            }
            Evidence::Concepts(concepts, dendrogram) => {
                let get_labels =
                    |node| self.label_concept_node(inventory.word, concepts, dendrogram, node);
                Some(condense_tree(dendrogram, &inventory.nodes, &get_labels))
            }
        }
    }
}

fn condense_tree(
    dendrogram: &Dendrogram,
    sense_nodes: &[usize],
    label_node: &dyn Fn(usize) -> Vec<String>,
) -> DendrogramPlot {
    let (nodes, merges) = dendrogram.condense(MAX_LEAF_COUNT.max(sense_nodes.len()));
    let leaf_senses = dendrogram.assign_leaves(sense_nodes);
    let leaves = nodes.into_iter().map(|node| {
        let percentage = format_percentage(dendrogram.compute_proportion(node));
        DendrogramPlotLeaf {
            name: format!("{} ({percentage})", label_node(node).join(", ")),
            group: dendrogram.collect_leaves(node).into_iter().find_map(|leaf| leaf_senses[leaf]),
        }
    });
    let plot_merges = merges
        .iter()
        .map(|merge| DendrogramPlotMerge { children: merge.nodes, similarity: merge.similarity });
    DendrogramPlot { leaves: leaves.collect(), merges: plot_merges.collect() }
}

fn format_percentage(proportion: f64) -> String {
    format!("{:.0}%", 100.0 * proportion)
}
