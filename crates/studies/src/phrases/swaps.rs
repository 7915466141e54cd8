//! Discrimination between a triple and the same triple with its subject and object swapped.

use polysem_dcs::{Model, TripleRow, WordUsage};
use rayon::prelude::*;

use crate::{MethodComparison, MethodScores, StudyItem};

/// The maximum number of scored triples. A larger set is sampled at a constant stride.
const MAX_TRIPLES: usize = 20_000;
const METHOD_NAMES: [&str; 2] = ["DCS", "nouns alone"];

/// Returns the comparison, and the proportion of triples that were skipped because they have an
/// unknown word or the same noun as subject and object.
pub fn evaluate_swaps(model: &Model, name: &str, triples: &[TripleRow]) -> (MethodComparison, f64) {
    let stride = triples.len().div_ceil(MAX_TRIPLES).max(1);
    let sample = Vec::from_iter(triples.iter().step_by(stride));
    let (scored_triples, margins): (Vec<&TripleRow>, Vec<_>) = sample
        .par_iter()
        .filter_map(|&triple| Some((triple, compute_margins(model, triple)?)))
        .unzip();
    let items = scored_triples.iter().map(|TripleRow { subject, verb, object }| {
        StudyItem::from_name(format!("{subject} {verb} {object}"))
    });
    let methods = METHOD_NAMES.into_iter().enumerate().map(|(index, method)| MethodScores {
        method,
        setting: None,
        scores: margins.iter().map(|margins| score_margin(margins[index])).collect(),
    });
    let description = "Each distinct triple should score higher than it does with its subject and \
        object exchanged. The baseline knows only how often each noun was a subject and an object \
        in the corpus. Any model that adds vectors up scores a half. The test is fair only if the \
        triples come from text that the model was not trained on.";
    let comparison = MethodComparison {
        items: items.collect(),
        methods: methods.collect(),
        ..MethodComparison::new(name, "share told from their swap", description)
    };
    (comparison, 1.0 - scored_triples.len() as f64 / sample.len().max(1) as f64)
}

/// Returns, for each method, the score of `triple` minus the score of the swapped triple.
fn compute_margins(model: &Model, triple: &TripleRow) -> Option<[f64; 2]> {
    let dcs_margin = model.score_triple(triple)? - model.score_triple(&triple.swap_arguments())?;
    let [_, Some(subject), Some(object)] = model.lookup_usage(&model.build_triple_tree(triple))[..]
    else {
        return None;
    };
    let baseline_margin = compute_subject_odds(subject) - compute_subject_odds(object);
    (triple.subject != triple.object).then_some([dcs_margin, baseline_margin])
}

/// Returns the odds that a noun is a subject and not an object, with add-one smoothing.
fn compute_subject_odds(usage: WordUsage) -> f64 {
    (usage.as_subject + 1) as f64 / (usage.as_object + 1) as f64
}

fn score_margin(margin: f64) -> f64 {
    if margin == 0.0 { 0.5 } else { f64::from(margin > 0.0) }
}
