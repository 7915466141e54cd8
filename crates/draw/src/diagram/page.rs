//! Interactive HTML output.

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::Diagram;
use crate::page;

impl Diagram {
    /// Returns a self-contained HTML page with panning, zooming and search. Clicking a node shows
    /// its full extent and intent.
    pub fn to_html(&self, title: &str) -> Markup {
        let nodes =
            self.nodes.iter().map(|node| json!([node.objects, node.attributes, node.lower]));
        let data = json!({"objects": self.objects, "attributes": self.attributes, "nodes": Vec::from_iter(nodes)});
        let has_counts = self.nodes.iter().any(|node| node.object_count.is_some());
        let body = html! {
            style { (PreEscaped(include_str!("page.css"))) }
            main #lattice data-lattice=(data) {
                section #view {
                    nav {
                        input #search type="search" placeholder="Find an object or an attribute" aria-label="Search";
                        output #matches {}
                        button #zoom-in aria-label="Zoom in" { "+" }
                        button #zoom-out aria-label="Zoom out" { "−" }
                        button #fit { "Fit" }
                    }
                    (self.to_svg())
                }
                aside {
                    section #concept hidden aria-live="polite" {
                        h2.attributes #intent-size {}
                        ul.attributes #intent {}
                        h2 #extent-size {}
                        ul #extent {}
                        p.quiet { "Names in bold are this node's own." }
                    }
                    h2 { "How to read it" }
                    p {
                        "Each of the " (self.nodes.len()) " nodes is a concept: some objects, and all the \
                         attributes that they share. Click one to see both in full."
                    }
                    p {
                        strong { "A node without a label is not missing data." }
                        " A name is written only where it first applies. A node has every "
                        span.attributes { "attribute" } " written on it or on a path up from it, and every \
                         object written on it or on a path down."
                        @if has_counts { " Here the number of its objects stands in place of their names." }
                    }
                    p.quiet { "Drag to move, and scroll to zoom. In the search, Enter goes to the next match." }
                }
            }
            script { (PreEscaped(include_str!("page.js"))) }
        };
        page(title, body)
    }
}
