//! Textual entailment by tree alignment. Tian, Okazaki and Inui give no procedure for it, so the
//! method is specific to polysem.

mod align;
mod costs;

use polysem_io::{Error, Result};
use serde::Serialize;
use strum::{Display, EnumString};

use crate::{Model, ScopeOperator, Tree};
use align::{Alignment, align_trees};

/// The maximum number of negations in a clause that are tested for a contradiction.
const MAX_NEGATIONS: usize = 4;
/// The minimum score for a verdict other than neutral.
const MIN_VERDICT_SCORE: f64 = 0.5;

/// The relation of a hypothesis to a premise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The hypothesis follows from the premise.
    Entailment,
    /// The two cannot both be true.
    Contradiction,
    /// Neither entailment nor contradiction was established.
    Neutral,
}

/// The result of [`entail`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inference {
    /// The verdict. It is neutral unless `entailment` or `contradiction` is at least 0.5.
    pub verdict: Verdict,
    /// Whether the alignment is exact, with cost 0.
    pub proved: bool,
    /// The score for entailment, from 0 to 1: `exp(-cost)` of its alignment.
    pub entailment: f64,
    /// The score for contradiction, on the same scale.
    pub contradiction: f64,
    /// The alignment of the verdict, or of the higher score if the verdict is neutral. Under a
    /// negation, the claims are the negated words.
    pub alignment: Vec<AlignedClaim>,
}

impl Inference {
    /// The maximum number of nodes in a premise or a hypothesis.
    pub const MAX_NODES: usize = 256;
}

/// A word or a phrase to be established, and the one that it is aligned to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AlignedClaim {
    /// The word or the phrase to be established.
    pub claim: String,
    /// The word or the phrase that `claim` is aligned to, or `None` if it is unmatched.
    pub support: Option<String>,
    /// The way in which `support` matches `claim`.
    #[serde(rename = "grounds")]
    pub match_kind: MatchKind,
    /// The cost of substituting `support` for `claim`.
    pub word_cost: f64,
    /// The cost of the difference between their edges to their parents.
    pub edge_cost: f64,
}

/// The way in which a claim matches its support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum MatchKind {
    /// The words are equal.
    Same,
    /// The claim is `?` or "something", which matches any word.
    Anything,
    /// The word vectors are similar.
    Similar,
    /// The query vectors of the two subtrees are similar.
    Phrase,
    /// The claim is unmatched.
    Missing,
}

/// Returns whether `premise` entails or contradicts `hypothesis`, with scores and an alignment.
///
/// It computes the minimum-cost alignment of the hypothesis tree to the premise tree, in O(*h p*²)
/// time for *h* and *p* nodes. An exact alignment may drop modifiers and change the root. An inexact
/// one may also substitute words with similar vectors in `model`, and change edges, each at a cost.
/// A subtree in the scope of a negation, a modal word or a quantifier matches only an identical one.
///
/// ```
/// use polysem_dcs::{Verdict, entail};
///
/// let premise = "sell(SUBJ: man, COMP: drug(COMP of ban))".parse()?;
/// let verdict = |text: &str| entail(&premise, &text.parse()?, None).map(|result| result.verdict);
/// assert_eq!(verdict("drug(COMP of sell)")?, Verdict::Entailment);
/// assert_eq!(verdict("no man sell drug")?, Verdict::Contradiction);
/// assert_eq!(verdict("drug sell man")?, Verdict::Neutral);
/// # Ok::<(), polysem_io::Error>(())
/// ```
///
/// # Errors
///
/// Returns [`Error::LimitExceeded`] if a tree has over [`Inference::MAX_NODES`] nodes.
pub fn entail(premise: &Tree, hypothesis: &Tree, model: Option<&Model>) -> Result<Inference> {
    let node_count = premise.nodes().len().max(hypothesis.nodes().len());
    if node_count > Inference::MAX_NODES {
        let quantity = "the number of words in a tree";
        return Err(Error::limit_exceeded(quantity, Inference::MAX_NODES, node_count));
    }
    let premise_clauses = premise.split_clauses();
    let claims = hypothesis.split_clauses();

    // Each clause of the hypothesis must follow from some clause of the premise.
    let mut proof = Alignment::default();
    for claim in &claims {
        let alignments =
            premise_clauses.iter().flat_map(|clause| align_claim(clause, claim, model));
        let best = select_min_cost(alignments).unwrap_or_default();
        proof.cost += best.cost;
        proof.matches.extend(best.matches);
    }
    // Any clause of either tree may refute a negation in the other.
    let clause_pairs =
        premise_clauses.iter().flat_map(|a| claims.iter().flat_map(move |b| [[a, b], [b, a]]));
    let refutation = select_min_cost(
        clause_pairs.flat_map(|[fact, negated]| align_refutations(fact, negated, model)),
    );

    let entailment = cost_to_score(proof.cost);
    let contradiction = refutation.as_ref().map_or(0.0, |alignment| cost_to_score(alignment.cost));
    // "Sings and does not dance" does not entail "dances", however similar the two verbs are.
    let is_refuted =
        contradiction > entailment || contradiction >= MIN_VERDICT_SCORE && proof.cost > 0.0;
    let (verdict, best) = match refutation {
        Some(refutation) if is_refuted => (Verdict::Contradiction, refutation),
        _ => (Verdict::Entailment, proof),
    };
    let is_decided = cost_to_score(best.cost) >= MIN_VERDICT_SCORE;
    Ok(Inference {
        verdict: if is_decided { verdict } else { Verdict::Neutral },
        proved: best.cost == 0.0,
        entailment,
        contradiction,
        alignment: best.matches,
    })
}

fn cost_to_score(cost: f32) -> f64 {
    f64::from(-cost).exp()
}

fn select_min_cost(alignments: impl Iterator<Item = Alignment>) -> Option<Alignment> {
    alignments.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// Returns `clause` without its "no", if it is a negated existential with no other operator.
fn strip_negated_existential(clause: &Tree) -> Option<Tree> {
    let (operator, positive) = clause.iter_negations().next()?;
    (operator == ScopeOperator::NO && !positive.compute_asserted_mask().contains(&false))
        .then_some(positive)
}

/// Returns the candidate alignments by which `claim` follows from `clause`.
fn align_claim(
    clause: &Tree,
    claim: &Tree,
    model: Option<&Model>,
) -> impl Iterator<Item = Alignment> {
    // "No" is downward monotone: if there is no man, there is no tall man.
    let reversed = strip_negated_existential(clause).zip(strip_negated_existential(claim)).map(
        |(general, specific)| {
            align_trees(&specific.collapse_unasserted(), &general.collapse_unasserted(), model)
        },
    );
    let direct = align_trees(&clause.collapse_unasserted(), &claim.collapse_unasserted(), model);
    reversed.into_iter().chain([direct])
}

/// Returns the candidate alignments by which `fact` establishes what `negated` denies.
fn align_refutations(fact: &Tree, negated: &Tree, model: Option<&Model>) -> Vec<Alignment> {
    // "A man does not sing" contradicts "a man sings" only if both refer to the same man.
    let min_cost =
        if strip_negated_existential(negated).is_some() { 0.0 } else { costs::COREFERENCE_COST };
    let mut alignments = Vec::new();
    for (operator, mut positive) in negated.iter_negations().take(MAX_NEGATIONS) {
        if positive.operators().any(ScopeOperator::is_quantifier) {
            continue;
        }
        // Either conjunct refutes "does not sing and does not dance".
        if operator == ScopeOperator::NOT && positive.operators().eq([ScopeOperator::NOT]) {
            positive = positive.prune_unasserted();
        }
        let mut alignment =
            align_trees(&fact.collapse_unasserted(), &positive.collapse_unasserted(), model);
        alignment.cost = (alignment.cost * costs::REFUTATION_WEIGHT).max(min_cost);
        alignments.push(alignment);
    }
    alignments
}
