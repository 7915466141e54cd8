//! The cost of each deviation from an exact alignment. The values were initialised by hand, and then
//! tuned one at a time on the development split of SICK.

use super::MatchKind;
use crate::arithmetic::cosine;
use crate::model::Side;
use crate::tree::CollapsedTree;
use crate::{Field, Model, WordClass};

/// The cost of an edge that matches no path of the premise. It is not tuned: below ln 2, the score
/// `exp(-cost)` exceeds 0.5, so any word could change its role without changing the verdict.
pub const UNCONNECTED_EDGE_COST: f32 = 1.0;
/// The cost of an edge that matches a path of two edges.
const TWO_EDGE_PATH_COST: f32 = 0.2;
const PREPOSITION_MISMATCH_COST: f32 = 0.3;
const SUBJECT_OBJECT_SWAP_COST: f32 = 2.0;
/// The cost of any other pair of different fields.
const FIELD_MISMATCH_COST: f32 = 0.4;

/// The cost of an unmatched noun or verb.
const MISSING_WORD_COST: f32 = 2.0;
/// The cost of an unmatched adjective or adverb.
const MISSING_MODIFIER_COST: f32 = 1.0;
/// The cost of an unmatched pronoun or "one".
const MISSING_PRONOUN_COST: f32 = 0.2;
/// The cost of an unmatched negated or hedged subtree.
const MISSING_UNASSERTED_COST: f32 = 6.0;

/// The cost of substituting a word whose vector has cosine 0 with the original.
const SUBSTITUTION_COST: f32 = 1.5;
/// The discount per unit of cosine.
const COSINE_WEIGHT: f32 = 2.0;
/// The discount per nat by which the hypothesis word is more frequent, and so probably more general.
const GENERALITY_WEIGHT: f32 = 0.2;
/// The maximum magnitude of the log frequency ratio that [`GENERALITY_WEIGHT`] multiplies.
const MAX_GENERALITY: f32 = 3.0;
/// The lower bound on a substitution cost, so that a substitution never counts as a proof.
const MIN_SUBSTITUTION_COST: f32 = 0.1;
/// The penalty for a premise word of another class, or one that also occurs in the hypothesis.
const INCOMPATIBLE_WORD_PENALTY: f32 = 1.0;
/// The penalty per unit of [`Model::compute_coordination_score`].
const COORDINATION_WEIGHT: f32 = 100.0;
const MAX_COORDINATION_PENALTY: f32 = 2.0;
/// The cost of substituting a phrase with the same query vector.
const PHRASE_SUBSTITUTION_COST: f32 = 0.5;
/// The additional cost per unit of cosine distance between two phrases.
const PHRASE_DISTANCE_WEIGHT: f32 = 2.4;
/// The maximum node count of a subtree that is compared as a phrase.
const MAX_PHRASE_NODES: usize = 2;

/// The cost of assuming that two sentences have the same referent. It is not tuned: SICK always
/// assumes so, but "some dogs bark" and "some dogs do not" can both be true.
pub const COREFERENCE_COST: f32 = 0.3;
/// The factor on the cost of an alignment that refutes a negation.
pub const REFUTATION_WEIGHT: f32 = 0.7;

/// Returns the cost of aligning an edge with the `expected` fields to one with the `actual` fields.
pub fn compute_edge_cost(expected: [&Field; 2], actual: [&Field; 2]) -> f32 {
    expected.into_iter().zip(actual).map(|(a, b)| compute_field_cost(a, b)).sum()
}

#[inline(always)]
fn compute_field_cost(expected: &Field, actual: &Field) -> f32 {
    match (expected, actual) {
        _ if expected == actual => 0.0,
        (Field::Marked(_), Field::Marked(_)) => PREPOSITION_MISMATCH_COST,
        (Field::Subj, Field::Comp) | (Field::Comp, Field::Subj) => SUBJECT_OBJECT_SWAP_COST,
        _ => FIELD_MISMATCH_COST,
    }
}

/// Returns the cost of aligning an edge to a path of two, as in "dog in park" to "dog runs in park".
pub fn compute_path_cost(expected: [&Field; 2], [first, second]: [[&Field; 2]; 2]) -> f32 {
    TWO_EDGE_PATH_COST + compute_edge_cost(expected, first).min(compute_edge_cost(expected, second))
}

/// Returns whether one word is the other with a negative prefix. Such antonyms have similar vectors.
fn differ_by_negative_prefix(a: &str, b: &str) -> bool {
    let prefix = a.strip_suffix(b).or_else(|| b.strip_suffix(a));
    matches!(prefix, Some("un" | "in" | "im" | "il" | "ir" | "dis" | "non" | "non-"))
}

/// The costs of aligning the nodes of a hypothesis to those of a premise.
pub struct AlignmentCosts<'a> {
    model: Option<&'a Model>,
    premise: TreeFeatures<'a>,
    hypothesis: TreeFeatures<'a>,
}

struct TreeFeatures<'a> {
    collapsed: &'a CollapsedTree,
    classes: Vec<WordClass>,
    /// The lexicon entry of each substitutable node. Names, numbers and pronouns have none.
    entries: Vec<Option<u32>>,
    /// The node count and the query vector of each subtree that is a short phrase.
    phrases: Vec<Option<(usize, Vec<f32>)>>,
}

impl<'a> TreeFeatures<'a> {
    fn new(collapsed: &'a CollapsedTree, model: Option<&Model>) -> Self {
        let tree = &collapsed.tree;
        let classes = tree.infer_classes();
        let mut entries = match model {
            Some(model) => model.lexicon.find_entries(tree),
            None => vec![None; classes.len()],
        };
        for (node, entry) in entries.iter_mut().enumerate() {
            if !collapsed.is_asserted[node]
                || matches!(classes[node], WordClass::Name | WordClass::Number | WordClass::Pronoun)
            {
                *entry = None;
            }
        }
        let phrases = Vec::from_iter((0..classes.len()).map(|node| {
            let subtree = tree.subtree(node);
            let entries = &entries[node..][..subtree.nodes().len()];
            if entries.len() > MAX_PHRASE_NODES || entries.contains(&None) {
                return None;
            }
            Some((entries.len(), model?.compose_vector(Side::Query, &subtree, entries).ok()?))
        }));
        Self { collapsed, classes, entries, phrases }
    }

    fn word(&self, node: usize) -> &str {
        &self.collapsed.tree.nodes()[node].word
    }
}

impl<'a> AlignmentCosts<'a> {
    pub fn new(
        premise: &'a CollapsedTree,
        hypothesis: &'a CollapsedTree,
        model: Option<&'a Model>,
    ) -> Self {
        Self {
            model,
            premise: TreeFeatures::new(premise, model),
            hypothesis: TreeFeatures::new(hypothesis, model),
        }
    }

    /// Returns the cost of aligning the hypothesis `node` to the premise node `target`.
    pub fn compute_word_cost(&self, node: usize, target: usize) -> (f32, MatchKind) {
        let word = self.hypothesis.word(node);
        let is_node_asserted = self.hypothesis.collapsed.is_asserted[node];
        let is_target_asserted = self.premise.collapsed.is_asserted[target];
        if word == self.premise.word(target) && is_node_asserted == is_target_asserted {
            return (0.0, MatchKind::Same);
        }
        if is_node_asserted && is_target_asserted && matches!(word, "?" | "something") {
            return (0.0, MatchKind::Anything);
        }
        let missing_cost = match self.hypothesis.classes[node] {
            _ if !is_node_asserted => MISSING_UNASSERTED_COST,
            WordClass::Pronoun => MISSING_PRONOUN_COST,
            WordClass::Number if word == "one" => MISSING_PRONOUN_COST,
            WordClass::Modifier => MISSING_MODIFIER_COST,
            _ => MISSING_WORD_COST,
        };
        match self.compute_substitution_cost(node, target) {
            Some(cost) if cost < missing_cost => (cost, MatchKind::Similar),
            _ => (missing_cost, MatchKind::Missing),
        }
    }

    fn compute_substitution_cost(&self, node: usize, target: usize) -> Option<f32> {
        let model = self.model?;
        let claim = self.hypothesis.entries[node]?;
        let support = self.premise.entries[target]?;
        if differ_by_negative_prefix(self.hypothesis.word(node), self.premise.word(target)) {
            return None;
        }
        let [a, b] = [claim, support].map(|entry| model.compute_unit_vector(Side::Query, entry));
        let [claim_log_count, support_log_count] =
            [claim, support].map(|entry| (model.lexicon.usage(entry).total as f32).ln());
        let generality =
            (claim_log_count - support_log_count).clamp(-MAX_GENERALITY, MAX_GENERALITY);
        let cost =
            SUBSTITUTION_COST - COSINE_WEIGHT * cosine(&a, &b) - GENERALITY_WEIGHT * generality;
        let is_incompatible = self.hypothesis.classes[node] != self.premise.classes[target]
            || self.hypothesis.entries.contains(&Some(support));
        let penalty = if is_incompatible { INCOMPATIBLE_WORD_PENALTY } else { 0.0 };
        let coordination_penalty = self.compute_coordination_penalty(node, target);
        Some(cost.max(MIN_SUBSTITUTION_COST) + penalty + coordination_penalty)
    }

    /// Penalises frequently coordinated words ("men and women"): they are similar but exclusive.
    fn compute_coordination_penalty(&self, node: usize, target: usize) -> f32 {
        match (self.model, self.hypothesis.entries[node], self.premise.entries[target]) {
            (Some(model), Some(claim), Some(support)) => {
                let score = model.compute_coordination_score(claim, support);
                (COORDINATION_WEIGHT * score).min(MAX_COORDINATION_PENALTY)
            }
            _ => 0.0,
        }
    }

    /// Returns the cost of aligning the hypothesis subtree at `node` to the premise subtree at
    /// `target` as a whole, or `None` if they cannot be paraphrases.
    pub fn compute_phrase_cost(&self, node: usize, target: usize) -> Option<f32> {
        let (claim_size, claim) = self.hypothesis.phrases[node].as_ref()?;
        let (support_size, support) = self.premise.phrases[target].as_ref()?;
        // Phrases with the same head differ in one word, which the word cost already covers.
        let claim_head = self.hypothesis.word(node);
        let support_head = self.premise.word(target);
        let is_paraphrase = claim_size + support_size > 2
            && claim_head != support_head
            && !differ_by_negative_prefix(claim_head, support_head);
        is_paraphrase.then(|| {
            PHRASE_SUBSTITUTION_COST
                + PHRASE_DISTANCE_WEIGHT * (1.0 - cosine(claim, support))
                + self.compute_coordination_penalty(node, target)
        })
    }
}
