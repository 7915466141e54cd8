//! Evaluation of phrase vectors on similarity ratings, definitions and held-out triples.

mod gold;
mod method;
mod swaps;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use polysem_dcs::{Model, Tree};
use polysem_geometry::WordSpace;
use polysem_io::{Error, Progress, Result, Source};

use crate::inputs::make_unique_names;
use crate::statistics::compute_mean;
use crate::{ComparisonResults, MethodComparison, MethodScores, Report, Split, StudyItem};
use gold::{PhraseSet, RatedPair};
use method::CompositionMethod;

/// The maximum number of unknown words that a note lists.
const MAX_LISTED_WORDS: usize = 5;

/// The options of [`study_phrases`].
#[derive(Debug, Default)]
pub struct PhraseStudy {
    /// The gold files: ML10, GS11, transitive sentences, RELPRON, tables of `phrase1, phrase2,
    /// rating`, or held-out triples as a table or as CoNLL-U.
    pub gold: Vec<Source>,
    /// A baseline model that was trained on the same trees without matrices.
    pub plain: Option<Model>,
    /// Word vectors of the same text, for the additive baseline.
    pub vectors: Option<WordSpace>,
}

/// The name of each method, and its one or two variants, of which the dev split selects one.
type Methods<'a> = Vec<(&'static str, Vec<CompositionMethod<'a>>)>;

/// Scores a DCS model and the additive baselines on each gold file.
///
/// # Errors
///
/// Returns `Io` or `Malformed` if a gold file cannot be read, and `Empty` if there is no item to
/// score. Returns `Invalid` if `plain` has matrices.
pub fn study_phrases(
    model: &Model,
    study: &PhraseStudy,
    progress: &Progress,
) -> Result<Report<ComparisonResults>> {
    if study.gold.is_empty() {
        return Err(Error::empty(
            "no gold file was given; expected rated phrases, RELPRON or held-out triples",
        ));
    }
    if study.plain.as_ref().is_some_and(|plain| plain.history().options.matrices) {
        return Err(Error::invalid(
            "the `plain` model has matrices; train it with `matrices = false`",
        ));
    }
    let mut report = Report::from_origin("phrases", model.history());
    let ablated_model = model.without_matrices();
    let mut methods = vec![
        ("DCS", vec![CompositionMethod::Dcs(model)]),
        ("matrices left out", vec![CompositionMethod::Dcs(&ablated_model)]),
    ];
    if let Some(plain) = &study.plain {
        methods.push(("trained without them", vec![CompositionMethod::Dcs(plain)]));
    }
    if let Some(space) = &study.vectors {
        let variants =
            [false, true].map(|is_normalized| CompositionMethod::Additive { space, is_normalized });
        methods.push(("added vectors", variants.into()));
    } else {
        report.notes.push(
            "No word vectors were given, so only the model's own are added up as a baseline."
                .into(),
        );
    }
    for (source, name) in study.gold.iter().zip(make_unique_names(&study.gold)) {
        match gold::read_set(source, &name, progress)? {
            PhraseSet::Ratings(tests) => {
                for (name, pairs) in &tests {
                    let trees = pairs.values().flat_map(|pair| &pair.trees);
                    report.notes.extend(describe_unknown_words(model, name, trees));
                    report.comparisons.push(evaluate_similarity(name, pairs, &methods)?);
                }
            }
            PhraseSet::Properties(properties) => {
                let terms =
                    Vec::from_iter(properties.iter().map(|(term, _)| Tree::from_word(term, None)));
                let trees = properties.iter().map(|(_, tree)| tree).chain(&terms);
                report.notes.extend(describe_unknown_words(model, &name, trees));
                report.comparisons.push(evaluate_retrieval(&name, &properties, &methods)?);
            }
            PhraseSet::Triples(triples) => {
                let (comparison, skipped_proportion) =
                    swaps::evaluate_swaps(model, &name, &triples);
                if skipped_proportion > 0.0 {
                    report.notes.push(format!(
                        "{name}: {:.1}% of the triples have an unknown word or one noun twice, \
                         and are left out.",
                        100.0 * skipped_proportion
                    ));
                }
                report.comparisons.push(comparison);
            }
        }
    }
    Ok(report.finish())
}

/// Returns a note on the words of `trees` that are not in `model`, if there are any.
fn describe_unknown_words<'a>(
    model: &Model,
    test_name: &str,
    trees: impl Iterator<Item = &'a Tree>,
) -> Option<String> {
    let words: BTreeSet<&str> = trees
        .flat_map(|tree| tree.nodes().iter().zip(model.lookup_usage(tree)))
        .filter(|(_, usage)| usage.is_none())
        .map(|(node, _)| &*node.word)
        .collect();
    if words.is_empty() {
        return None;
    }
    let examples = words.iter().take(MAX_LISTED_WORDS).join(", ");
    Some(format!(
        "{test_name}: words that the model lacks count for nothing ({}, such as {examples}).",
        words.len()
    ))
}

/// Adds to `comparison` the scores of each method's best variant on the dev split.
fn add_methods(
    mut comparison: MethodComparison,
    methods: &Methods,
    score_items: impl Fn(CompositionMethod) -> Result<Vec<f64>>,
) -> Result<MethodComparison> {
    for (name, variants) in methods {
        let mut candidates = Vec::new();
        for &variant in variants {
            let scores = score_items(variant)?;
            let setting = variant.format_setting();
            candidates.push(MethodScores { method: name, setting, scores });
        }
        if let [first, second] = &candidates[..] {
            let [first_score, second_score] = [first, second].map(|candidate| {
                comparison.compute_metric(candidate, comparison.item_indices(Split::Dev))
            });
            if second_score > first_score {
                candidates.swap(0, 1);
            }
        }
        comparison.methods.extend(candidates.into_iter().next());
    }
    Ok(comparison)
}

fn evaluate_similarity(
    name: &str,
    pairs: &BTreeMap<String, RatedPair>,
    methods: &Methods,
) -> Result<MethodComparison> {
    let description = "The cosine of two phrases' vectors against the mean of their judges' \
        ratings, by Spearman's correlation with the correction for ties.";
    let comparison = MethodComparison {
        items: pairs.keys().map(StudyItem::from_name).collect(),
        ratings: pairs.values().map(|pair| compute_mean(pair.ratings.iter().copied())).collect(),
        ..MethodComparison::new(name, "Spearman's rho", description)
    };
    add_methods(comparison, methods, |method| {
        pairs.values().map(|pair| method.compute_similarity(&pair.trees)).collect()
    })
}

fn evaluate_retrieval(
    name: &str,
    properties: &[(String, Tree)],
    methods: &Methods,
) -> Result<MethodComparison> {
    let terms = Vec::from_iter(BTreeSet::from_iter(properties.iter().map(|(term, _)| &**term)));
    let description = "For each term, all the properties are ranked, such as \"building that abbot \
        rules\" for \"abbey\". DCS scores the term as an answer to the property's tree, and added \
        vectors take the cosine.";
    let comparison = MethodComparison {
        items: terms.iter().copied().map(StudyItem::from_name).collect(),
        ..MethodComparison::new(name, "mean average precision", description)
    };
    add_methods(comparison, methods, |method| {
        let scores_by_property: Vec<_> = properties
            .iter()
            .map(|(_, tree)| method.score_terms(tree, &terms))
            .collect::<Result<_>>()?;
        let precisions = terms.iter().enumerate().map(|(term_index, term)| {
            let candidates = scores_by_property
                .iter()
                .zip(properties)
                .map(|(scores, (gold_term, _))| (scores[term_index], gold_term == term));
            compute_average_precision(candidates.collect())
        });
        Ok(precisions.collect())
    })
}

/// Returns the average precision of `(score, is_relevant)` pairs. Irrelevant candidates rank first
/// in a tie, so the order of the gold file has no effect.
fn compute_average_precision(mut candidates: Vec<(f64, bool)>) -> f64 {
    candidates.sort_by(|(score_a, is_a_relevant), (score_b, is_b_relevant)| {
        score_b.total_cmp(score_a).then(is_a_relevant.cmp(is_b_relevant))
    });
    let precisions = candidates
        .iter()
        .positions(|&(_, is_relevant)| is_relevant)
        .enumerate()
        .map(|(hit_index, position)| (hit_index + 1) as f64 / (position + 1) as f64);
    compute_mean(precisions).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::compute_average_precision;

    #[test]
    fn average_precision_averages_over_relevant_candidates() {
        let candidates = vec![(0.1, true), (0.9, true), (0.5, false), (0.4, false)];
        assert_eq!(compute_average_precision(candidates), 0.75);
    }

    #[test]
    fn average_precision_ranks_relevant_candidates_last_in_ties() {
        assert_eq!(compute_average_precision(vec![(0.0, true), (0.0, false)]), 0.5);
    }
}
