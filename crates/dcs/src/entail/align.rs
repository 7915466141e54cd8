//! The minimum-cost alignment of a hypothesis tree to a premise tree.
//!
//! An alignment of cost 0 maps each word to the same word, and each edge to an edge with the same
//! fields. The premise then entails the hypothesis, regardless of its other nodes and of its root.

use super::costs::{self, AlignmentCosts};
use super::{AlignedClaim, MatchKind};
use crate::tree::CollapsedTree;
use crate::{DirectedEdge, Edge, Model};

#[derive(Clone, Debug, Default)]
pub struct Alignment {
    pub cost: f32,
    pub matches: Vec<AlignedClaim>,
}

/// The best alignment of a hypothesis subtree, given the premise node that its root maps to.
#[derive(Clone, Copy)]
struct SubtreeMatch {
    subtree_cost: f32,
    /// The cost of the root alone, or of the whole phrase.
    node_cost: f32,
    kind: MatchKind,
}

/// Returns the minimum-cost alignment, by dynamic programming from the leaves of the hypothesis up.
/// It takes O(*h p*²) time for *h* hypothesis nodes and *p* premise nodes.
pub fn align_trees(
    premise: &CollapsedTree,
    hypothesis: &CollapsedTree,
    model: Option<&Model>,
) -> Alignment {
    let nodes = hypothesis.tree.nodes();
    let adjacency = premise.tree.build_adjacency_list();
    let premise_size = adjacency.len();
    let costs = AlignmentCosts::new(premise, hypothesis, model);

    // `table[node][target]` maps the hypothesis `node` to the premise node `target`.
    let mut table = Vec::from_iter((0..nodes.len()).map(|node| {
        Vec::from_iter((0..premise_size).map(|target| {
            let (node_cost, kind) = costs.compute_word_cost(node, target);
            SubtreeMatch { subtree_cost: node_cost, node_cost, kind }
        }))
    }));
    // `backpointers[node][parent_target]` is the best target of `node`, and the cost of its edge.
    let mut backpointers: Vec<Vec<(usize, f32)>> = vec![Vec::new(); nodes.len()];
    for node in (0..nodes.len()).rev() {
        // `table[node]` now includes all children, so compare it with a match of the whole phrase.
        for (target, entry) in table[node].iter_mut().enumerate() {
            if let Some(cost) = costs.compute_phrase_cost(node, target)
                && cost < entry.subtree_cost
            {
                *entry =
                    SubtreeMatch { subtree_cost: cost, node_cost: cost, kind: MatchKind::Phrase };
            }
        }
        let Some(edge) = &nodes[node].edge else { continue };
        for parent_target in 0..premise_size {
            let (cost, target) = iter_edge_targets(edge, parent_target, &adjacency)
                .map(|(target, edge_cost)| {
                    let entry = &table[node][target];
                    // An unmatched word maps to no premise node, so its edge has no cost.
                    let is_unmatched = entry.kind == MatchKind::Missing && target == parent_target;
                    (entry.subtree_cost + if is_unmatched { 0.0 } else { edge_cost }, target)
                })
                .min_by(|(cost_a, _), (cost_b, _)| cost_a.total_cmp(cost_b))
                .unwrap_or_default();
            backpointers[node].push((target, cost - table[node][target].subtree_cost));
            table[edge.parent][parent_target].subtree_cost += cost;
        }
    }

    // Trace back from the best target of the root.
    let root_target = (0..premise_size)
        .min_by(|&a, &b| table[0][a].subtree_cost.total_cmp(&table[0][b].subtree_cost))
        .unwrap_or(0);
    let mut targets: Vec<Option<usize>> = vec![None; nodes.len()];
    let mut matches = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let (target, edge_cost) = match node.parent().map(|parent| targets[parent]) {
            None => (root_target, 0.0),
            Some(Some(parent_target)) => backpointers[index][parent_target],
            // The node is inside a phrase match.
            Some(None) => continue,
        };
        let SubtreeMatch { node_cost, kind, .. } = table[index][target];
        targets[index] = (kind != MatchKind::Phrase).then_some(target);
        matches.push(AlignedClaim {
            claim: format_match(hypothesis, index, kind),
            support: (kind != MatchKind::Missing).then(|| format_match(premise, target, kind)),
            match_kind: kind,
            word_cost: node_cost.into(),
            edge_cost: edge_cost.into(),
        });
    }
    Alignment { cost: table[0][root_target].subtree_cost, matches }
}

fn format_match(collapsed: &CollapsedTree, node: usize, kind: MatchKind) -> String {
    match kind {
        MatchKind::Phrase => collapsed.tree.subtree(node).to_string(),
        _ => collapsed.tree.nodes()[node].word.clone(),
    }
}

/// Returns the premise nodes that a child can map to if its parent maps to `parent_target`, each
/// with the cost of the child's `edge`.
fn iter_edge_targets<'a>(
    edge: &'a Edge,
    parent_target: usize,
    adjacency: &'a [Vec<DirectedEdge>],
) -> impl Iterator<Item = (usize, f32)> {
    let expected = [&edge.parent_field, &edge.child_field];
    let adjacent = adjacency[parent_target]
        .iter()
        .map(move |edge| (edge.target, costs::compute_edge_cost(expected, edge.fields)));
    let two_edges_away = adjacency[parent_target].iter().flat_map(move |first| {
        adjacency[first.target].iter().filter(move |second| second.target != parent_target).map(
            move |second| {
                (second.target, costs::compute_path_cost(expected, [first.fields, second.fields]))
            },
        )
    });
    let unconnected = (0..adjacency.len()).map(|target| (target, costs::UNCONNECTED_EDGE_COST));
    adjacent.chain(two_edges_away).chain(unconnected)
}
