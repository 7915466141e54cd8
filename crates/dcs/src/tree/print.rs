//! Formats trees as notation, as an outline and as SVG.

use std::borrow::Cow;
use std::fmt;

use polysem_draw::{Markup, TreePlotNode, draw_tree, html, page};
use polysem_io::case_fold;

use super::notation::{is_delimiter, is_keyword};
use super::{Edge, Field, Node, Tree, WordClass};

/// Quotes `word` if the parser would otherwise read it as syntax, as a comment or as a keyword.
fn quote_if_needed(word: &str, is_keyword: bool) -> Cow<'_, str> {
    if word.contains(is_delimiter) || word.starts_with('#') || is_keyword {
        format!("\"{}\"", word.replace('"', "\"\"")).into()
    } else {
        word.into()
    }
}

/// Writes the operators and the word. A name is capitalised, and `{:#}` adds the class of any
/// other word.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for operator in &self.operators {
            write!(f, "{} ", operator.as_str())?;
        }
        let is_keyword = is_keyword(&self.word);
        let mut characters = self.word.chars();
        let capitalized = String::from_iter(
            characters.next().into_iter().flat_map(char::to_uppercase).chain(characters),
        );
        if self.class == Some(WordClass::Name)
            && capitalized != self.word
            && case_fold(&capitalized) == self.word
        {
            return f.write_str(&quote_if_needed(&capitalized, is_keyword));
        }
        f.write_str(&quote_if_needed(&self.word, is_keyword))?;
        match self.class {
            Some(class) if f.alternate() || class == WordClass::Name => {
                write!(f, "/{}", <&str>::from(class))
            }
            _ => Ok(()),
        }
    }
}

/// Writes the prefix of a child in the notation, such as `SUBJ: `.
impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parent_field = quote_if_needed(self.parent_field.as_str(), false);
        let child_field = quote_if_needed(self.child_field.as_str(), false);
        match (&self.parent_field, &self.child_field) {
            (Field::Arg, Field::Arg) => Ok(()),
            (_, Field::Arg) => write!(f, "{parent_field}: "),
            (Field::Arg, _) => write!(f, "{child_field} of "),
            _ => write!(f, "{parent_field}={child_field}: "),
        }
    }
}

/// Writes the notation. `{:#}` adds the word classes.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let depths = self.compute_depths();
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(edge) = &node.edge {
                edge.fmt(f)?;
            }
            node.fmt(f)?;
            let depth = depths[index];
            match depths.get(index + 1) {
                Some(&next_depth) if next_depth > depth => f.write_str("(")?,
                Some(&next_depth) => write!(f, "{}, ", ")".repeat(depth - next_depth))?,
                None => f.write_str(&")".repeat(depth))?,
            }
        }
        Ok(())
    }
}

impl Tree {
    fn compute_depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.nodes.len()];
        for (child, edge) in self.edges() {
            depths[child] = depths[edge.parent] + 1;
        }
        depths
    }

    /// Returns an indented outline, with a line for each word and the two fields of its edge.
    ///
    /// ```
    /// let tree: polysem_dcs::Tree = "otter eat eel".parse()?;
    /// assert_eq!(tree.format_outline(), "eat\n├─SUBJ─ARG─ otter\n└─COMP─ARG─ eel\n");
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    pub fn format_outline(&self) -> String {
        let mut last_child = vec![0; self.nodes.len()];
        for (child, edge) in self.edges() {
            last_child[edge.parent] = child;
        }
        let mut text = format!("{}\n", self.nodes[0]);
        // For each node, the prefix of the lines of its children.
        let mut indents = vec![String::new()];
        for (child, Edge { parent, parent_field, child_field }) in self.edges() {
            let [connector, continuation] =
                if last_child[*parent] == child { ['└', ' '] } else { ['├', '│'] };
            let indent = &indents[*parent];
            let edge_label = format!("─{parent_field}─{child_field}─ ");
            text += &format!("{indent}{connector}{edge_label}{}\n", self.nodes[child]);
            let padding = " ".repeat(edge_label.chars().count());
            indents.push(format!("{indent}{continuation}{padding}"));
        }
        text
    }

    /// Draws the tree as SVG.
    pub fn to_svg(&self) -> String {
        self.to_markup().0
    }

    fn to_markup(&self) -> Markup {
        let nodes = Vec::from_iter(self.nodes.iter().map(|node| TreePlotNode {
            label: node.to_string(),
            parent_edge:
                node.edge.as_ref().map(|edge| {
                    (edge.parent, [edge.parent_field.as_str(), edge.child_field.as_str()])
                }),
        }));
        draw_tree(&nodes, &self.to_string())
    }

    /// Renders an HTML page with the drawing of each tree under its caption.
    pub fn render_page(trees: &[(String, Self)]) -> String {
        let body = html! {
            @for (caption, tree) in trees {
                figure { figcaption { (caption) } (tree.to_markup()) }
            }
        };
        page("DCS trees", body).0
    }
}
