//! Dendrograms of agglomerative clusterings.

use maud::{Markup, html};

use crate::svg::{
    Axis, MUTED_COLOUR, TEXT_COLOUR, build_svg, draw_line, draw_text, estimate_label_width,
    get_group_colour, round_px,
};

const ROW_HEIGHT: f64 = 20.0;
const WIDTH: f64 = 360.0;

/// An initial cluster of a [`DendrogramPlot`].
#[derive(Clone, Debug)]
pub struct DendrogramPlotLeaf {
    /// The leaf's label.
    pub name: String,
    /// The index for [`get_group_colour`], or `None` for grey.
    pub group: Option<usize>,
}

/// A merge of two nodes. The leaves have the first indices, and each merge creates the next one.
#[derive(Clone, Copy, Debug)]
pub struct DendrogramPlotMerge {
    /// The indices of the merged nodes.
    pub children: [usize; 2],
    /// The similarity at which they were merged.
    pub similarity: f64,
}

/// A dendrogram, with its leaves on the left.
#[derive(Clone, Debug)]
pub struct DendrogramPlot {
    /// The leaves.
    pub leaves: Vec<DendrogramPlotLeaf>,
    /// The merges in order. The last one creates the root.
    pub merges: Vec<DendrogramPlotMerge>,
}

#[derive(Clone, Copy)]
struct Node {
    x: f64,
    y: f64,
    group: Option<usize>,
}

impl Node {
    fn colour(&self) -> &'static str {
        self.group.map_or(MUTED_COLOUR, get_group_colour)
    }
}

impl DendrogramPlot {
    /// Returns the dendrogram as SVG. A subtree whose leaves are all in one group has its colour.
    ///
    /// # Panics
    ///
    /// Panics if a merge refers to a node that is neither a leaf nor an earlier merge.
    pub fn draw(&self, axis_title: &str) -> Markup {
        let left = estimate_label_width(self.leaves.iter().map(|leaf| &*leaf.name));
        let similarities = self.merges.iter().map(|merge| merge.similarity);
        let axis = Axis::new(similarities, [left + WIDTH, left + 12.0]);
        let mut nodes: Vec<Node> =
            self.leaves.iter().map(|leaf| Node { x: left, y: 0.0, group: leaf.group }).collect();
        for (row, leaf) in self.order_leaves().into_iter().enumerate() {
            nodes[leaf].y = (row as f64 + 0.5) * ROW_HEIGHT;
        }
        for merge in &self.merges {
            let [a, b] = merge.children.map(|child| nodes[child]);
            // Clamp inversions, where a merge has a higher similarity than its children.
            let x = axis.to_x(merge.similarity).max(a.x).max(b.x);
            let group = a.group.filter(|_| a.group == b.group);
            nodes.push(Node { x, y: a.y.midpoint(b.y), group });
        }
        let bottom = self.leaves.len() as f64 * ROW_HEIGHT;
        let body = html! {
            (axis.draw(bottom, axis_title))
            @for (merge, node) in self.merges.iter().zip(&nodes[self.leaves.len()..]) {
                @for child in merge.children.map(|child| nodes[child]) {
                    @let corner = [node.x, child.y];
                    (draw_line([child.x, child.y], corner, child.colour(), 2.0))
                    (draw_line(corner, [node.x, node.y], node.colour(), 2.0))
                }
            }
            @for (leaf, node) in self.leaves.iter().zip(&nodes) {
                circle cx=(round_px(left)) cy=(node.y) r="3" fill=(node.colour()) {}
                (draw_text([left - 8.0, node.y], "end", TEXT_COLOUR, &leaf.name))
            }
        };
        build_svg([left + WIDTH + 24.0, bottom + Axis::LABEL_HEIGHT], axis_title, body)
    }

    /// Returns the leaf indices from top to bottom. Of two siblings, the one that contains the
    /// lower group index comes first.
    fn order_leaves(&self) -> Vec<usize> {
        let mut node_leaves: Vec<Vec<usize>> =
            (0..self.leaves.len()).map(|leaf| vec![leaf]).collect();
        for merge in &self.merges {
            let mut children = merge.children.map(|child| std::mem::take(&mut node_leaves[child]));
            children.sort_by_key(|leaves| {
                let groups = leaves.iter().filter_map(|&leaf| self.leaves[leaf].group);
                groups.min().unwrap_or(usize::MAX)
            });
            node_leaves.push(children.concat());
        }
        node_leaves.concat()
    }
}
