//! SemEval metrics on sense-labelled sentences, with a baseline of one sense for each word.

use polysem_io::{Progress, Result};
use polysem_senses::{OccurrenceEncoder, SenseFinder, SenseLabel, induce};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::gold::{GoldItem, GoldSet};
use super::metrics::{
    GradedLabel, SemEval2010Scores, SemEval2013Scores, aggregate_b_cubed, aggregate_semeval_2010,
    aggregate_semeval_2013, compute_b_cubed,
};
use crate::statistics::compute_mean;
use crate::{Benchmark, BenchmarkMetric, Split, compute_adjusted_rand_index, compute_spearman};

/// The difference from 1 below which a precision is treated as exactly 1.
const PRECISION_TOLERANCE: f64 = 1e-9;

/// A procedure for assigning senses to the test sentences.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SenseProtocol {
    /// The senses are induced from the model's corpus, and the test sentences are tagged with them.
    Tagging,
    /// The test sentences are clustered, as `induce` does.
    Clustering,
}

/// One method's output for one item.
struct Prediction<'a> {
    item: &'a GoldItem,
    labels: Vec<GradedLabel>,
    change: Option<f64>,
}

/// Scores `set` under `protocol`. Only clustering uses `encoder`.
pub fn run_benchmark(
    set: &GoldSet,
    protocol: SenseProtocol,
    finder: &SenseFinder,
    encoder: &dyn OccurrenceEncoder,
    progress: &Progress,
) -> Result<Benchmark> {
    let items = Vec::from_iter(set.items.iter().filter(|item| !item.occurrences.is_empty()));
    progress.start_stage(&format!("{} by {protocol}", set.name), items.len() as u64);
    let predictions = items.par_iter().map(|item| {
        let prediction = match protocol {
            SenseProtocol::Tagging => tag_item(item, finder, &progress.to_silent()),
            SenseProtocol::Clustering => cluster_item(item, finder, encoder, &progress.to_silent()),
        };
        progress.advance(1).and(prediction)
    });
    let predictions = predictions.collect::<Result<Vec<_>>>()?;
    let baseline = Vec::from_iter(items.iter().map(|item| Prediction {
        item,
        labels: vec![vec![(0, 1.0)]; item.occurrences.len()],
        change: Some(0.0),
    }));

    let is_graded = items.iter().flat_map(|item| &item.labels).any(|label| label.len() > 1);
    let has_change = predictions.iter().any(|prediction| prediction.change.is_some());
    let [polysem_scores, baseline_scores] = [&predictions, &baseline].map(|predictions| {
        [Some(Split::Dev), Some(Split::Test), None].map(|split| {
            let subset = predictions.iter().filter(|prediction| {
                split.is_none_or(|split| Split::from_name(&prediction.item.word) == split)
            });
            compute_metrics(&Vec::from_iter(subset), is_graded, has_change)
        })
    });
    let metrics = polysem_scores[0].iter().enumerate().map(|(index, &(name, _))| BenchmarkMetric {
        name,
        polysem: polysem_scores.each_ref().map(|scores| scores[index].1),
        one_sense: baseline_scores.each_ref().map(|scores| scores[index].1),
    });
    Ok(Benchmark {
        name: set.name.clone(),
        protocol,
        encoder: encoder.name(),
        items: items.len(),
        metrics: metrics.collect(),
    })
}

/// Tags the occurrences of `item` with the senses from `finder`. An unknown word gets one sense.
fn tag_item<'a>(
    item: &'a GoldItem,
    finder: &SenseFinder,
    progress: &Progress,
) -> Result<Prediction<'a>> {
    let labels = match finder.model().words().find(&item.word) {
        Some(word) => {
            let tagger = finder.build_tagger(word, &[], progress)?.with_min_score(-1.0)?;
            finder.prepare_batch(&item.occurrences).label(&tagger, progress)?
        }
        None => vec![SenseLabel::default(); item.occurrences.len()],
    };
    Ok(Prediction { item, labels: labels.iter().map(to_graded_label).collect(), change: None })
}

fn cluster_item<'a>(
    item: &'a GoldItem,
    finder: &SenseFinder,
    encoder: &dyn OccurrenceEncoder,
    progress: &Progress,
) -> Result<Prediction<'a>> {
    let induced = induce(&item.word, &item.occurrences, encoder, finder.options(), progress)?;
    let change = item.change.as_ref().and_then(|(is_later, _)| induced.compare_groups(is_later));
    let labels = induced.labels.iter().map(to_graded_label).collect();
    Ok(Prediction { item, labels, change: change.map(|change| change.change) })
}

/// Converts `label` to weighted senses. An untagged occurrence gets sense 0, the most frequent.
fn to_graded_label(label: &SenseLabel) -> GradedLabel {
    let senses =
        [(label.sense.unwrap_or(0), 1.0)].into_iter().chain(label.alternatives.iter().copied());
    senses.map(|(sense, weight)| (sense as u32, weight.into())).collect()
}

fn compute_metrics(
    predictions: &[&Prediction],
    is_graded: bool,
    has_change: bool,
) -> Vec<(&'static str, Option<f64>)> {
    let mut rand_indices = Vec::new();
    let mut separations = Vec::new();
    let mut b_cubed_scores = Vec::new();
    let mut scores_2010 = Vec::new();
    for prediction in predictions {
        let senses = prediction.item.list_main_senses().into_iter();
        let pairs = Vec::from_iter(senses.map(|(index, gold_sense)| {
            let (predicted_sense, _) = prediction.labels[index][0];
            (gold_sense, predicted_sense)
        }));
        let (gold, predicted): (Vec<u32>, Vec<u32>) = pairs.iter().copied().unzip();
        let b_cubed = compute_b_cubed(&gold, &predicted);
        if prediction.item.has_several_senses() {
            rand_indices.push(compute_adjusted_rand_index(&pairs));
            // The precision is 1 exactly if no predicted sense mixes two gold ones.
            separations.push(f64::from(b_cubed.precision > 1.0 - PRECISION_TOLERANCE));
        }
        b_cubed_scores.push((b_cubed, gold.len()));
        scores_2010.push(SemEval2010Scores::from_labels(&gold, &predicted));
    }
    let mut totals = Vec::new();
    if is_graded {
        let scores = predictions.iter().map(|prediction| {
            SemEval2013Scores::from_labels(&prediction.item.labels, &prediction.labels)
        });
        let total = aggregate_semeval_2013(&Vec::from_iter(scores));
        totals.push(("fuzzy NMI", total.fuzzy_nmi));
        totals.push(("fuzzy B-cubed", total.fuzzy_b_cubed.f_score()));
        totals.push(("SemEval-2013 AVG", total.geometric_mean()));
    } else {
        let total = aggregate_semeval_2010(&scores_2010);
        let b_cubed = aggregate_b_cubed(&b_cubed_scores);
        totals.push(("V-measure", total.v_measure));
        totals.push(("paired F", total.paired_f_score));
        totals.push(("SemEval-2010 AVG", total.geometric_mean()));
        totals.push(("B-cubed F", b_cubed.mean));
        totals.push(("weighted B-cubed F", b_cubed.weighted_mean));
    }
    let mut metrics =
        vec![("ARI", compute_mean(rand_indices)), ("separated", compute_mean(separations))];
    metrics.extend(
        totals.into_iter().map(|(name, total)| (name, (!predictions.is_empty()).then_some(total))),
    );
    if has_change {
        let pairs = predictions.iter().filter_map(|prediction| {
            let &(_, gold_change) = prediction.item.change.as_ref()?;
            Some([gold_change, prediction.change?])
        });
        metrics.push(("graded change rho", compute_spearman(&Vec::from_iter(pairs))));
    }
    metrics
}
