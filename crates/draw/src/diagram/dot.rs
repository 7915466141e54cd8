//! Graphviz output.

use maud::html;

use super::layers::Graph;
use super::{ATTRIBUTE_COLOUR, Diagram, DiagramNode};
use crate::svg::{MUTED_COLOUR, TEXT_COLOUR};

impl Diagram {
    /// Returns the graph in the DOT language. A labelled node is a box with its attributes above
    /// its objects. The layout is left to Graphviz, so this takes linear time.
    pub fn to_dot(&self) -> String {
        let mut text = format!(
            "digraph lattice {{
  graph [ranksep=0.45, nodesep=0.25]
  node [shape=circle, label=\"\", width=0.14, height=0.14, fontname=\"Helvetica\", fontsize=11, color=\"{TEXT_COLOUR}\"]
  edge [dir=none, color=\"{MUTED_COLOUR}\"]
"
        );
        for (index, node) in self.nodes.iter().enumerate() {
            let label = self.format_dot_label(node);
            text += &if label.is_empty() {
                format!("  {index}\n")
            } else {
                format!(
                    "  {index} [shape=box, style=rounded, margin=\"0.08,0.04\", label=<{label}>]\n"
                )
            };
        }
        let graph = Graph::new(self.nodes.len(), self.collect_edges());
        let layers = graph.assign_layers();
        for &[upper, lower] in &graph.edges {
            text += &match layers[lower] - layers[upper] {
                1 => format!("  {upper} -> {lower}\n"),
                span => format!("  {upper} -> {lower} [minlen={span}]\n"),
            };
        }
        text + "}\n"
    }

    /// Returns the HTML-like label of `node`, which is empty if it has no text.
    fn format_dot_label(&self, node: &DiagramNode) -> String {
        let mut elements = Vec::new();
        for (lines, colour) in self.format_labels(node).iter().zip([ATTRIBUTE_COLOUR, TEXT_COLOUR])
        {
            for line in lines {
                // Graphviz rejects an empty `font` element, and expands escapes such as \N in one.
                let element = html! { font color=(colour) { (line) @if line.is_empty() { " " } } };
                elements.push(element.into_string().replace('\\', r"\\"));
            }
        }
        elements.join("<br/>")
    }
}
