//! Evaluation of inference on trees against human entailment labels.

mod gold;

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use polysem_dcs::{Inference, Model, ScopeOperator, Tree, Verdict, entail};
use polysem_io::{Progress, Result, Source};
use rayon::prelude::*;

use crate::{ComparisonResults, MethodComparison, MethodScores, Report, Split, StudyItem};
use gold::{EntailmentSet, LabelledPair};

const VERDICTS: [Verdict; 3] = [Verdict::Neutral, Verdict::Entailment, Verdict::Contradiction];
/// The overlap baselines try each multiple of 1 / `THRESHOLD_STEPS` from 0 to 1.
const THRESHOLD_STEPS: u8 = 20;

/// A method's verdict on each pair, under one setting.
#[derive(Default)]
struct Predictions {
    setting: Option<String>,
    verdicts: Vec<Verdict>,
}

impl Predictions {
    fn from_inferences(inferences: &[Inference]) -> Self {
        let verdicts = inferences.iter().map(|inference| inference.verdict).collect();
        Self { setting: None, verdicts }
    }

    /// Predicts `Neutral` for each pair that has no proof.
    fn from_proofs(inferences: &[Inference]) -> Self {
        let verdicts = inferences
            .iter()
            .map(|inference| if inference.proved { inference.verdict } else { Verdict::Neutral });
        Self { setting: None, verdicts: verdicts.collect() }
    }
}

/// Scores [`entail`] and its baselines on tables of `premise, hypothesis, label`, such as SICK's.
///
/// The sentences' trees come from the `.conllu` files among the `sources`. If there are none, the
/// tables must contain tree notation.
///
/// # Errors
///
/// Returns `Io` or `Malformed` if a gold file cannot be read, and `Empty` if there is no item to
/// score.
pub fn study_entailment(
    model: &Model,
    sources: &[Source],
    progress: &Progress,
) -> Result<Report<ComparisonResults>> {
    let EntailmentSet { name, pairs, notes } = gold::read_set(sources, progress)?;
    let items =
        Vec::from_iter(pairs.iter().map(|pair| StudyItem::from_name(pair.texts.join(" / "))));
    // Each pair is inferred 3 times: with the model, without its matrices, and without it.
    progress.start_stage("Inferring", 3 * pairs.len() as u64);
    let inferences = infer_pairs(&pairs, Some(model), progress)?;
    let without_matrices = infer_pairs(&pairs, Some(&model.without_matrices()), progress)?;
    let without_vectors = infer_pairs(&pairs, None, progress)?;
    let constant_predictions = VERDICTS.into_iter().map(|verdict| Predictions {
        setting: Some(verdict.to_string()),
        verdicts: vec![verdict; pairs.len()],
    });
    let [overlap, overlap_with_negation] = [false, true].map(|uses_negation| {
        select_on_dev(predict_by_overlap(&pairs, uses_negation), &pairs, &items)
    });
    let methods = [
        ("DCS", Predictions::from_inferences(&inferences)),
        ("matrices left out", Predictions::from_inferences(&without_matrices)),
        ("without vectors", Predictions::from_inferences(&without_vectors)),
        ("proofs alone", Predictions::from_proofs(&inferences)),
        ("overlap and negation", overlap_with_negation),
        ("word overlap", overlap),
        ("majority class", select_on_dev(constant_predictions, &pairs, &items)),
    ];

    let all_indices = Vec::from_iter(0..pairs.len());
    let negated_indices = Vec::from_iter(pairs.iter().positions(has_negation));
    let description = "Each pair is entailment, contradiction or neutral. Word overlap says \
        entailment if enough of the hypothesis's content words are in the premise. With negation, \
        it says contradiction instead if just one sentence has a negation.";
    let mut report = Report::from_origin("entailment", model.history());
    for (name, description, indices) in [
        (name.as_str(), description, all_indices),
        ("with a negation", "The pairs in which either sentence has a negation.", negated_indices),
    ] {
        if indices.is_empty() {
            continue;
        }
        let mut comparison = MethodComparison::new(name, "accuracy", description);
        comparison.items = indices.iter().map(|&index| items[index].clone()).collect();
        for (method, Predictions { setting, verdicts }) in &methods {
            let scores =
                indices.iter().map(|&index| f64::from(verdicts[index] == pairs[index].label));
            let setting = setting.clone();
            comparison.methods.push(MethodScores { method, setting, scores: scores.collect() });
        }
        report.comparisons.push(comparison);
    }
    report.notes = notes;
    report.notes.extend(describe_reliability(&pairs, &items, &inferences));
    Ok(report.finish())
}

fn infer_pairs(
    pairs: &[LabelledPair],
    model: Option<&Model>,
    progress: &Progress,
) -> Result<Vec<Inference>> {
    pairs
        .par_iter()
        .map(|LabelledPair { trees: [premise, hypothesis], .. }| {
            progress.advance(1)?;
            entail(premise, hypothesis, model)
        })
        .collect()
}

/// Returns the first of the `candidates` with the highest accuracy on the dev split.
fn select_on_dev(
    candidates: impl Iterator<Item = Predictions>,
    pairs: &[LabelledPair],
    items: &[StudyItem],
) -> Predictions {
    let best = candidates.min_by_key(|candidate| {
        let correct_count = izip!(&candidate.verdicts, pairs, items)
            .filter(|(verdict, pair, item)| item.split == Split::Dev && **verdict == pair.label)
            .count();
        Reverse(correct_count)
    });
    best.unwrap_or_default()
}

fn is_negated(tree: &Tree) -> bool {
    tree.operators().any(ScopeOperator::is_negation)
}

fn has_negation(pair: &LabelledPair) -> bool {
    pair.trees.iter().any(is_negated)
}

/// Returns the predictions of the word overlap baseline at each threshold.
fn predict_by_overlap(
    pairs: &[LabelledPair],
    uses_negation: bool,
) -> impl Iterator<Item = Predictions> {
    (0..=THRESHOLD_STEPS).map(move |step| {
        let threshold = f64::from(step) / f64::from(THRESHOLD_STEPS);
        let verdicts = pairs.iter().map(|LabelledPair { trees: [premise, hypothesis], .. }| {
            let is_covered = compute_overlap(premise, hypothesis) >= threshold;
            if !is_covered {
                Verdict::Neutral
            } else if uses_negation && is_negated(premise) != is_negated(hypothesis) {
                Verdict::Contradiction
            } else {
                Verdict::Entailment
            }
        });
        let setting = Some(format!("{threshold:.2} of the words"));
        Predictions { setting, verdicts: verdicts.collect() }
    })
}

/// Returns the proportion of the nodes of `hypothesis` whose word occurs in `premise`.
fn compute_overlap(premise: &Tree, hypothesis: &Tree) -> f64 {
    let shared_count = hypothesis
        .nodes()
        .iter()
        .filter(|node| premise.nodes().iter().any(|other| other.word == node.word))
        .count();
    shared_count as f64 / hypothesis.nodes().len() as f64
}

/// Returns notes on the precision of proofs and on polarity errors under negation, both on the
/// test split.
fn describe_reliability(
    pairs: &[LabelledPair],
    items: &[StudyItem],
    inferences: &[Inference],
) -> [String; 2] {
    let mut proved_count = 0;
    let mut correct_proof_count = 0;
    let mut negated_count = 0;
    let mut polarity_error_count = 0;
    for (pair, item, inference) in izip!(pairs, items, inferences) {
        if item.split != Split::Test {
            continue;
        }
        let is_correct = pair.label == inference.verdict;
        if inference.proved {
            proved_count += 1;
            correct_proof_count += usize::from(is_correct);
        }
        if has_negation(pair) {
            let has_neutral = [pair.label, inference.verdict].contains(&Verdict::Neutral);
            negated_count += 1;
            polarity_error_count += usize::from(!is_correct && !has_neutral);
        }
    }
    [
        format!(
            "Of {proved_count} test pairs with a proof, people agree with {correct_proof_count}."
        ),
        format!(
            "Of {negated_count} test pairs with a negation, DCS takes entailment for contradiction \
             or the reverse in {polarity_error_count}."
        ),
    ]
}
