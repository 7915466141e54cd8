//! SVG output.

use maud::{Markup, html};

use super::labels::{Label, NODE_RADIUS};
use super::{ATTRIBUTE_COLOUR, Diagram};
use crate::svg::{MUTED_COLOUR, TEXT_COLOUR, build_svg, draw_text, round_px};

// The SVG arc sweep flags of the two halves of a node.
const UPPER_HALF: u8 = 1;
const LOWER_HALF: u8 = 0;

impl Diagram {
    /// Returns the diagram as SVG, with few edge crossings and no overlapping labels. The upper
    /// half of a node is filled if it introduces attributes, and the lower half if it introduces
    /// objects.
    ///
    /// The layout is Sugiyama's barycentre heuristic followed by simulated annealing, and takes
    /// time quadratic in the number of edges.
    pub fn to_svg(&self) -> Markup {
        let layout = self.compute_layout();
        let [width, height] = layout.size;
        let body = html! {
            rect width=(round_px(width)) height=(round_px(height)) fill="#fff" {}
            g stroke=(MUTED_COLOUR) stroke-width="1" {
                @for edge in &layout.edges {
                    @let [[x1, y1], [x2, y2]] = edge.map(|node| layout.points[node].map(round_px));
                    line x1=(x1) y1=(y1) x2=(x2) y2=(y2) {}
                }
            }
            @for (index, (node, &point @ [x, y])) in self.nodes.iter().zip(&layout.points).enumerate() {
                g.node {
                    @for label in layout.labels.iter().filter(|label| label.node == index) { (draw_label(label)) }
                    circle cx=(round_px(x)) cy=(round_px(y)) r=(NODE_RADIUS) fill="#fff"
                        stroke=(TEXT_COLOUR) stroke-width="1.2" {}
                    @if !node.attributes.is_empty() { path d=(format_semicircle(point, UPPER_HALF)) fill=(ATTRIBUTE_COLOUR) {} }
                    @if !node.objects.is_empty() { path d=(format_semicircle(point, LOWER_HALF)) {} }
                }
            }
        };
        build_svg(layout.size, &format!("A line diagram of {} concepts", self.nodes.len()), body)
    }
}

/// Returns the path data of the half of a node that `sweep_flag` selects.
fn format_semicircle([x, y]: [f64; 2], sweep_flag: u8) -> String {
    format!(
        "M{} {}a{NODE_RADIUS} {NODE_RADIUS} 0 0 {sweep_flag} {} 0z",
        round_px(x - NODE_RADIUS),
        round_px(y),
        2.0 * NODE_RADIUS
    )
}

fn draw_label(label: &Label) -> Markup {
    let [left, top, right, bottom] = label.bounds;
    let anchor = ["start", "middle", "end"][(2.0 * label.alignment) as usize];
    let colour = if label.is_above { ATTRIBUTE_COLOUR } else { TEXT_COLOUR };
    html! {
        @if label.is_crossed {
            rect x=(round_px(left)) y=(round_px(top + 1.0))
                width=(round_px(right - left)) height=(round_px(bottom - top - 2.0))
                rx="3" fill="#fff" fill-opacity="0.85" {}
        }
        @for (point, line) in label.anchored_lines() { (draw_text(point, anchor, colour, line)) }
    }
}
