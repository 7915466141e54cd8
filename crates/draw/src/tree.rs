//! Top-down tree plots whose edges have a label at each end.

use maud::{Markup, html};

use crate::svg::{
    GRID_COLOUR, MUTED_COLOUR, TEXT_COLOUR, build_svg, draw_line, draw_text, estimate_label_width,
    get_group_colour, round_px,
};

const LEVEL_HEIGHT: f64 = 88.0;
const BOX_HEIGHT: f64 = 24.0;
const MARGIN: f64 = 8.0;

/// A node for [`draw_tree`].
#[derive(Clone, Debug)]
pub struct TreePlotNode<'a> {
    /// The text in the node's box.
    pub label: String,
    /// The index of the parent, and the edge's labels at the parent and at this node. A root has
    /// `None`.
    pub parent_edge: Option<(usize, [&'a str; 2])>,
}

impl TreePlotNode<'_> {
    fn estimate_box_width(&self) -> f64 {
        estimate_label_width([&*self.label])
    }
}

/// Returns an SVG of the forest `nodes`, with the roots at the top.
///
/// # Panics
///
/// Panics unless each node comes after its parent.
pub fn draw_tree(nodes: &[TreePlotNode], description: &str) -> Markup {
    let (centres, width) = compute_layout(nodes);
    let body = html! {
        @for (node, &[x, y]) in nodes.iter().zip(&centres) {
            @if let Some((parent, labels)) = node.parent_edge {
                @let fork @ [_, fork_y] = [centres[parent][0], y - LEVEL_HEIGHT + BOX_HEIGHT];
                (draw_line(centres[parent], fork, MUTED_COLOUR, 1.0))
                (draw_line(fork, [x, fork_y], MUTED_COLOUR, 1.0))
                (draw_line([x, fork_y], [x, y], MUTED_COLOUR, 1.0))
                @for (label, label_y) in labels.into_iter().zip([fork_y + 14.0, y - BOX_HEIGHT]) {
                    rect x=(round_px(x - 2.0)) y=(round_px(label_y - 7.0)) width="4" height="14" fill="#fff" {}
                    (draw_text([x, label_y], "middle", get_group_colour(0), label))
                }
            }
        }
        @for (node, &[x, y]) in nodes.iter().zip(&centres) {
            @let box_width = node.estimate_box_width();
            rect x=(round_px(x - box_width / 2.0)) y=(round_px(y - BOX_HEIGHT / 2.0))
                width=(round_px(box_width)) height=(BOX_HEIGHT) rx="6" fill="#f3f5f8" stroke=(GRID_COLOUR) {}
            g font-weight="600" { (draw_text([x, y], "middle", TEXT_COLOUR, &node.label)) }
        }
    };
    let max_y = centres.iter().map(|&[_, y]| y).fold(0.0, f64::max);
    build_svg([width, max_y + BOX_HEIGHT / 2.0 + MARGIN], description, body)
}

/// Returns the centre of each node, and the total width.
fn compute_layout(nodes: &[TreePlotNode]) -> (Vec<[f64; 2]>, f64) {
    // Bottom-up: a subtree is wide enough for its root's box and edge labels, and for its children.
    let mut subtree_widths = vec![0.0; nodes.len()];
    let mut children_widths = vec![0.0; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        let edge_labels = node.parent_edge.iter().flat_map(|(_, labels)| *labels);
        let node_width = node.estimate_box_width().max(estimate_label_width(edge_labels));
        subtree_widths[index] = (node_width + 2.0 * MARGIN).max(children_widths[index]);
        if let Some((parent, _)) = node.parent_edge {
            children_widths[parent] += subtree_widths[index];
        }
    }

    // Top-down: centre each node in its subtree, to the right of its previous sibling.
    let mut centres: Vec<[f64; 2]> = Vec::new();
    let mut next_child_lefts = Vec::new();
    let mut total_width = 0.0;
    for (index, node) in nodes.iter().enumerate() {
        let (left, y) = match node.parent_edge {
            Some((parent, _)) => (&mut next_child_lefts[parent], centres[parent][1] + LEVEL_HEIGHT),
            None => (&mut total_width, MARGIN + BOX_HEIGHT / 2.0),
        };
        let x = *left + subtree_widths[index] / 2.0;
        *left += subtree_widths[index];
        centres.push([x, y]);
        next_child_lefts.push(x - children_widths[index] / 2.0);
    }
    (centres, total_width)
}
