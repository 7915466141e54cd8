//! Determines which nodes of a tree are asserted, and which are in the scope of an operator such as
//! "not", "may" or "if".

use super::{Edge, Field, Node, ScopeOperator, Tree, WordClass};

/// Conjunctions whose clause is presupposed to be true.
const FACTIVE_CONJUNCTIONS: [&str; 9] =
    ["and", "while", "when", "because", "after", "since", "as", "although", "though"];
/// Conjunctions that assert neither of their clauses.
const CONDITIONAL_CONJUNCTIONS: [&str; 5] = ["if", "unless", "whether", "provided", "whenever"];
/// Modifiers that cancel the assertion of their head: a fake gun is not a gun.
const PRIVATIVE_MODIFIERS: [&str; 22] = [
    "alleged",
    "allege",
    "allegedly",
    "artificial",
    "counterfeit",
    "ex",
    "fake",
    "false",
    "falsely",
    "fictional",
    "former",
    "future",
    "imaginary",
    "mock",
    "non",
    "possible",
    "potential",
    "probably",
    "pseudo",
    "reportedly",
    "supposedly",
    "toy",
];

/// A tree in which each connected group of unasserted nodes is collapsed into one node, whose word
/// is the canonical notation of the group. Such a node follows only from an identical one.
pub struct CollapsedTree {
    /// The `position` of each node is its index in the original tree.
    pub tree: Tree,
    pub is_asserted: Vec<bool>,
}

impl Tree {
    /// Returns the clauses that "and" joins at the top level, each of which is asserted separately.
    pub(crate) fn split_clauses(&self) -> Vec<Self> {
        let is_conditional = self.is_conditional();
        let mut clauses = Vec::<Self>::new();
        // For each node, the index of its clause and its index in that clause.
        let mut locations: Vec<[usize; 2]> = Vec::new();
        for node in &self.nodes {
            let starts_clause = node.edge.as_ref().is_some_and(|edge| {
                let [_, parent_index_in_clause] = locations[edge.parent];
                let is_parent_clause_root = parent_index_in_clause == 0;
                edge.parent_field.as_str() == "and"
                    && is_parent_clause_root
                    && !is_conditional
                    && !node.operators.contains(&ScopeOperator::OR)
            });
            let (clause, edge) = match &node.edge {
                Some(edge) if !starts_clause => {
                    let [clause, parent] = locations[edge.parent];
                    (clause, Some(Edge { parent, ..edge.clone() }))
                }
                _ => {
                    clauses.push(Self { nodes: Vec::new() });
                    (clauses.len() - 1, None)
                }
            };
            locations.push([clause, clauses[clause].nodes.len()]);
            clauses[clause].nodes.push(Node { edge, ..node.clone() });
        }
        clauses
    }

    fn is_conditional(&self) -> bool {
        let mut fields = self.edges().flat_map(|(_, edge)| [&edge.parent_field, &edge.child_field]);
        fields.any(|field| CONDITIONAL_CONJUNCTIONS.contains(&field.as_str()))
    }

    /// Returns, for each node, whether the tree asserts that its entity or event exists.
    pub fn compute_asserted_mask(&self) -> Vec<bool> {
        if self.operators().any(ScopeOperator::is_quantifier) || self.is_conditional() {
            return vec![false; self.nodes.len()];
        }
        // A hedged node still asserts its subject: "a man does not sing" asserts a man. An opaque
        // node asserts none of its descendants: "he says that a man sings" does not assert a man.
        let mut is_opaque = vec![false; self.nodes.len()];
        let mut is_hedged =
            Vec::from_iter(self.nodes.iter().map(|node| !node.operators.is_empty()));
        for ((child, Edge { parent, parent_field, .. }), class) in
            self.edges().zip(&self.infer_classes()[1..])
        {
            let node = &self.nodes[child];
            is_hedged[*parent] |=
                *parent_field == Field::Arg && PRIVATIVE_MODIFIERS.contains(&&*node.word);
            is_opaque[*parent] |= node.operators.contains(&ScopeOperator::OR);
            is_opaque[child] = match parent_field {
                Field::Arg => false,
                Field::Subj | Field::Comp => matches!(class, WordClass::Verb | WordClass::Modifier),
                Field::Marked(name) => {
                    *class == WordClass::Verb && !FACTIVE_CONJUNCTIONS.contains(&&**name)
                }
            };
        }
        // Propagate opacity from the root down.
        for (child, edge) in self.edges() {
            let is_unhedged_subject = edge.parent_field == Field::Subj && !is_hedged[child];
            is_opaque[child] |=
                is_opaque[edge.parent] || is_hedged[edge.parent] && !is_unhedged_subject;
        }
        is_opaque
            .iter()
            .zip(is_hedged)
            .map(|(is_opaque, is_hedged)| !is_opaque && !is_hedged)
            .collect()
    }

    /// Returns the tree without its unasserted subtrees, or the whole tree if the root is unasserted.
    pub(crate) fn prune_unasserted(&self) -> Self {
        let is_asserted = self.compute_asserted_mask();
        let mut nodes = self.nodes.clone();
        for (node, &is_node_asserted) in nodes.iter_mut().zip(&is_asserted) {
            if is_asserted[0] && !is_node_asserted {
                node.edge = None;
            }
        }
        Self::from_unordered_nodes(nodes, 0)
    }

    pub(crate) fn collapse_unasserted(&self) -> CollapsedTree {
        let is_asserted = self.compute_asserted_mask();
        let mut nodes = self.clone_with_positions().nodes;
        // For each node, the notation of the children that were collapsed into it.
        let mut collapsed_children = vec![Vec::<String>::new(); nodes.len()];
        for index in (0..nodes.len()).rev().filter(|&index| !is_asserted[index]) {
            let node = &mut nodes[index];
            let mut children = std::mem::take(&mut collapsed_children[index]);
            children.sort();
            node.class = None;
            node.word = if children.is_empty() {
                node.to_string()
            } else {
                format!("{node}({})", children.join(", "))
            };
            node.operators.clear();
            if let Some(edge) = node.edge.take_if(|edge| !is_asserted[edge.parent]) {
                collapsed_children[edge.parent].push(format!("{edge}{}", node.word));
            }
        }
        let tree = Self::from_unordered_nodes(nodes, 0);
        let is_asserted = tree.nodes.iter().map(|node| is_asserted[node.position]).collect();
        CollapsedTree { tree, is_asserted }
    }

    /// Returns whether a negation on the node at `index` is itself asserted. One in a condition, in
    /// reported speech or after "may" is not.
    fn is_negation_asserted(&self, index: usize) -> bool {
        let mut stripped = self.clone();
        stripped.nodes[index].operators.retain(|operator| operator.is_possibility());
        for node in &mut stripped.nodes {
            node.operators.retain(|operator| !operator.is_quantifier());
        }
        stripped.compute_asserted_mask()[index]
    }

    /// Returns each asserted negation, with a copy of the tree from which it is removed.
    pub(crate) fn iter_negations(&self) -> impl Iterator<Item = (ScopeOperator, Self)> {
        let negated_nodes = self.nodes.iter().enumerate().filter(|(index, node)| {
            node.operators.iter().any(|operator| operator.is_negation())
                && self.is_negation_asserted(*index)
        });
        negated_nodes.flat_map(move |(node_index, node)| {
            (0..node.operators.len())
                .filter(move |&index| node.operators[index].is_negation())
                .map(move |index| self.remove_negation(node_index, index))
        })
    }

    fn remove_negation(&self, node_index: usize, operator_index: usize) -> (ScopeOperator, Self) {
        let mut positive = self.clone();
        let negation = positive.nodes[node_index].operators.remove(operator_index);
        // Under a negation, "any" means "some".
        for node in &mut positive.nodes {
            node.operators.retain(|operator| operator.as_str() != "any");
        }
        (negation, positive)
    }
}
