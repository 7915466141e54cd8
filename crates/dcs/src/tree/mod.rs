//! DCS trees: content words, joined by edges that have a field at each end.

mod convert;
mod labels;
mod notation;
mod operators;
mod print;
mod read;
mod scope;
mod serialize;

pub use labels::{Field, ScopeOperator, WordClass};
pub(crate) use operators::is_copula;
pub(crate) use read::read_tree_batches;
pub use read::{LocatedTree, is_tree_file, read_trees};
pub(crate) use scope::CollapsedTree;

use polysem_io::{Error, Result, case_fold};

/// A content word in a [`Tree`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Node {
    /// The lemma, in lower case.
    pub word: String,
    /// The word class, or `None` if the notation omitted it.
    pub class: Option<WordClass>,
    /// The negations, quantifiers and modal words that apply to the node.
    pub operators: Vec<ScopeOperator>,
    /// The edge to the parent, or `None` for the root.
    pub edge: Option<Edge>,
    /// The index of the word in its sentence.
    pub(crate) position: usize,
    /// Whether the node denotes the same entity as its parent, as in "Rex is a dog".
    pub(crate) is_alias: bool,
}

/// The constraint that `parent_field` of the parent equals `child_field` of the child.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The index of the parent.
    pub parent: usize,
    /// The field at the parent's end, which is P in Tian, Okazaki and Inui.
    pub parent_field: Field,
    /// The field at the child's end, which is L in Tian, Okazaki and Inui.
    pub child_field: Field,
}

/// An edge in one of its two directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DirectedEdge<'a> {
    /// The field at the source node, and the field at the target node.
    pub fields: [&'a Field; 2],
    /// The index of the target node.
    pub target: usize,
}

/// A DCS tree (Liang, Jordan and Klein 2013; Tian, Okazaki and Inui).
///
/// It is [parsed](str::parse) from a compact notation and displayed in it, or
/// [converted](Self::from_sentence) from a dependency tree.
///
/// ```
/// use polysem_dcs::Tree;
///
/// let tree: Tree = "ban(SUBJ: country, COMP: drug)".parse()?;
/// assert_eq!(tree.rooted_at(2).to_string(), "drug(COMP of ban(SUBJ: country))");
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tree {
    /// The nodes in preorder. It is never empty.
    nodes: Vec<Node>,
}

impl Node {
    /// The placeholder for the word that a question asks for.
    pub const HOLE: &str = "?";

    /// Returns whether the word is [`HOLE`](Self::HOLE).
    pub fn is_hole(&self) -> bool {
        self.word == Self::HOLE
    }

    /// Returns the index of the parent, or `None` for the root.
    pub fn parent(&self) -> Option<usize> {
        self.edge.as_ref().map(|edge| edge.parent)
    }
}

impl Tree {
    /// The maximum number of nodes in a tree that is parsed or read.
    pub const MAX_NODES: usize = 4096;

    /// Returns a tree of one node.
    pub fn from_word(word: &str, class: impl Into<Option<WordClass>>) -> Self {
        Self { nodes: vec![Node { word: case_fold(word), class: class.into(), ..Node::default() }] }
    }

    /// Returns the tree with `child` attached to its root, by an edge with the given fields.
    pub fn with_child(mut self, parent_field: Field, child_field: Field, mut child: Self) -> Self {
        let offset = self.nodes.len();
        for edge in child.nodes.iter_mut().flat_map(|node| &mut node.edge) {
            edge.parent += offset;
        }
        child.nodes[0].is_alias = parent_field == Field::Arg && child_field == Field::Arg;
        child.nodes[0].edge = Some(Edge { parent: 0, parent_field, child_field });
        self.nodes.extend(child.nodes);
        self
    }

    /// Returns the tree of a subject, a verb and an object.
    pub fn from_clause(subject: Self, verb: Self, object: Self) -> Self {
        verb.with_child(Field::Subj, Field::Arg, subject).with_child(
            Field::Comp,
            Field::Arg,
            object,
        )
    }

    /// Returns the nodes in preorder.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Returns the operators of all nodes.
    pub fn operators(&self) -> impl Iterator<Item = ScopeOperator> {
        self.nodes.iter().flat_map(|node| node.operators.iter().copied())
    }

    /// Returns the index of the node that is `?`, if there is one.
    ///
    /// # Errors
    ///
    /// Fails if there are several.
    pub fn find_hole(&self) -> Result<Option<usize>> {
        match self.nodes.iter().filter(|node| node.is_hole()).count() {
            0 | 1 => Ok(self.nodes.iter().position(Node::is_hole)),
            count => {
                Err(Error::invalid(format!("a question must have at most one ?, got {count}")))
            }
        }
    }

    /// Returns the class of each node. A missing class is inferred from the fields of its edges.
    pub fn infer_classes(&self) -> Vec<WordClass> {
        let mut inferred = vec![WordClass::Noun; self.nodes.len()];
        for (child, Edge { parent, parent_field, child_field }) in self.edges() {
            let is_leaf = self.nodes.get(child + 1).and_then(Node::parent) != Some(child);
            match child_field {
                Field::Subj if is_leaf => inferred[child] = WordClass::Modifier,
                Field::Subj | Field::Comp => inferred[child] = WordClass::Verb,
                _ => {}
            }
            if matches!(parent_field, Field::Subj | Field::Comp) {
                inferred[*parent] = WordClass::Verb;
            }
        }
        self.nodes.iter().zip(inferred).map(|(node, class)| node.class.unwrap_or(class)).collect()
    }

    /// Returns, for each node, its edges to its parent and to its children.
    pub fn build_adjacency_list(&self) -> Vec<Vec<DirectedEdge<'_>>> {
        let mut adjacency = vec![Vec::new(); self.nodes.len()];
        for (child, Edge { parent, parent_field, child_field }) in self.edges() {
            adjacency[child]
                .push(DirectedEdge { fields: [child_field, parent_field], target: *parent });
            adjacency[*parent]
                .push(DirectedEdge { fields: [parent_field, child_field], target: child });
        }
        adjacency
    }

    /// Returns the index and the edge of each node except the root, in preorder.
    pub fn edges(&self) -> impl DoubleEndedIterator<Item = (usize, &Edge)> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.edge.as_ref()?)))
    }

    /// Returns a tree with the same words and edges, whose root is the node at index `root`.
    ///
    /// # Panics
    ///
    /// Panics if `root` is out of range.
    pub fn rooted_at(&self, root: usize) -> Self {
        let mut nodes = self.nodes.clone();
        // Reverse the edges on the path from the new root to the old one.
        let mut current = root;
        let mut reversed_edge = None;
        while let Some(edge) = std::mem::replace(&mut nodes[current].edge, reversed_edge) {
            reversed_edge = Some(Edge {
                parent: current,
                parent_field: edge.child_field,
                child_field: edge.parent_field,
            });
            current = edge.parent;
        }
        Self::from_unordered_nodes(nodes, root)
    }

    /// Like [`rooted_at`](Self::rooted_at), but returns `None` if `root` is out of range.
    pub fn try_rooted_at(&self, root: usize) -> Option<Self> {
        (root < self.nodes.len()).then(|| self.rooted_at(root))
    }

    /// Roots the tree at the first node of `word`, ignoring case. Returns `None` if there is none.
    pub fn into_rooted_at_word(self, word: &str) -> Option<Self> {
        let word = case_fold(word);
        let root = self.nodes.iter().position(|node| node.word == word)?;
        Some(if root == 0 { self } else { self.rooted_at(root) })
    }

    /// Like [`subtree`](Self::subtree), but returns `None` if `root` is out of range.
    pub fn get_subtree(&self, root: usize) -> Option<Self> {
        (root < self.nodes.len()).then(|| self.subtree(root))
    }

    /// Returns a copy of the node at index `root` and its descendants.
    ///
    /// # Panics
    ///
    /// Panics if `root` is out of range.
    pub fn subtree(&self, root: usize) -> Self {
        let descendants =
            self.nodes[root + 1..].iter().take_while(|node| node.parent() >= Some(root));
        let mut nodes = vec![Node { edge: None, ..self.nodes[root].clone() }];
        nodes.extend(descendants.cloned());
        for edge in nodes.iter_mut().flat_map(|node| &mut node.edge) {
            edge.parent -= root;
        }
        Self { nodes }
    }

    /// Returns a copy in which the `position` of each node is its current index, which identifies
    /// the node after the tree is restructured.
    pub(crate) fn clone_with_positions(&self) -> Self {
        let nodes = self.nodes.iter().enumerate();
        Self { nodes: nodes.map(|(position, node)| Node { position, ..node.clone() }).collect() }
    }

    /// Returns the tree of `unordered[root]` and its descendants. Other nodes are dropped.
    pub(crate) fn from_unordered_nodes(mut unordered: Vec<Node>, root: usize) -> Self {
        unordered[root].edge = None;
        let mut first_child = vec![None; unordered.len()];
        let mut next_sibling = vec![None; unordered.len()];
        for (index, node) in unordered.iter().enumerate().rev() {
            next_sibling[index] =
                node.parent().and_then(|parent| first_child[parent].replace(index));
        }
        // Depth-first traversal. The stack holds the old index of a node and the new one of its parent.
        let mut nodes = Vec::with_capacity(unordered.len());
        let mut stack = vec![(root, 0)];
        while let Some((index, parent)) = stack.pop() {
            stack.extend(next_sibling[index].map(|sibling| (sibling, parent)));
            stack.extend(first_child[index].map(|child| (child, nodes.len())));
            let node = std::mem::take(&mut unordered[index]);
            nodes.push(Node { edge: node.edge.map(|edge| Edge { parent, ..edge }), ..node });
        }
        Self { nodes }
    }
}
