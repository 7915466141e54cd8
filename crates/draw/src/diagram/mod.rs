//! Line diagrams (Hasse diagrams) of concept lattices.

mod anneal;
mod dot;
mod labels;
mod layers;
mod page;
mod svg;
mod tikz;

use unicode_width::UnicodeWidthStr;

use crate::text::sanitize_label;

/// The maximum number of names for which each gets its own line. Longer lists are wrapped at about
/// `WRAP_COLUMN_COUNT` columns.
const MAX_UNWRAPPED_NAMES: usize = 3;
const WRAP_COLUMN_COUNT: usize = 24;
const MAX_LABEL_LINES: usize = 8;
const ATTRIBUTE_COLOUR: &str = "#005a9c";

/// A partial order of nodes, with attribute labels above them and object labels below. A node has
/// the objects at or below it, and the attributes at or above it.
///
/// Drawing panics if an object or attribute index is out of range, or if an index in
/// [`DiagramNode::lower`] is not that of a later node.
///
/// ```
/// use polysem_draw::{Diagram, DiagramNode};
///
/// let top = DiagramNode { attributes: vec![0], lower: vec![1], ..DiagramNode::default() };
/// let bottom = DiagramNode { objects: vec![0], ..DiagramNode::default() };
/// let objects = vec!["50%_a".into()];
/// let attributes = vec!["<b>&".into()];
/// let diagram = Diagram { objects, attributes, nodes: vec![top, bottom], ..Diagram::default() };
/// assert!(diagram.to_svg().into_string().contains("&lt;b&gt;&amp;"));
/// assert!(diagram.to_tikz().contains(r"50\%\_a"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    /// The names of the objects.
    pub objects: Vec<String>,
    /// The names of the attributes.
    pub attributes: Vec<String>,
    /// The nodes, in topological order from the top.
    pub nodes: Vec<DiagramNode>,
    /// The cancellation handle. Cancelling it ends the layout early, and the drawing must then be
    /// discarded.
    pub progress: polysem_io::Progress,
}

/// One node of a [`Diagram`].
#[derive(Clone, Debug, Default)]
pub struct DiagramNode {
    /// The indices of the objects that the node introduces.
    pub objects: Vec<u32>,
    /// The indices of the attributes that the node introduces.
    pub attributes: Vec<u32>,
    /// A count to show below the node instead of the names of `objects`.
    pub object_count: Option<usize>,
    /// The indices of the lower neighbours.
    pub lower: Vec<u32>,
}

impl Diagram {
    /// Returns each edge as `[upper, lower]`.
    fn collect_edges(&self) -> Vec<[usize; 2]> {
        let nodes = self.nodes.iter().enumerate();
        nodes
            .flat_map(|(upper, node)| node.lower.iter().map(move |&lower| [upper, lower as usize]))
            .collect()
    }

    /// Returns the lines of the label above `node`, and of the label below it.
    fn format_labels(&self, node: &DiagramNode) -> [Vec<String>; 2] {
        let object_lines = match node.object_count {
            Some(count) => vec![count.to_string()],
            None => wrap_names(&self.objects, &node.objects),
        };
        [wrap_names(&self.attributes, &node.attributes), object_lines]
    }
}

/// Wraps the `names` at `indices` into lines, without splitting a name. If they need more than
/// `MAX_LABEL_LINES` lines, the last one counts the omitted names.
fn wrap_names(names: &[String], indices: &[u32]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (shown_count, &index) in indices.iter().enumerate() {
        let name = sanitize_label(&names[index as usize]);
        if indices.len() > MAX_UNWRAPPED_NAMES
            && let Some(line) = lines.last_mut()
            && line.width() + name.width() < WRAP_COLUMN_COUNT
        {
            *line += &format!(", {name}");
        } else if lines.len() + 1 == MAX_LABEL_LINES && shown_count + 1 < indices.len() {
            lines.push(format!("and {} more", indices.len() - shown_count));
            break;
        } else {
            lines.push(name);
        }
    }
    lines
}
