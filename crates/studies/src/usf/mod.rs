//! Evaluation of similarity measures on the asymmetry of human word association.

mod evaluation;
mod metrics;
mod results;

use std::fmt;

use foldhash::HashSet;
use polysem_geometry::{Reduction, WordSpace};
use polysem_io::{Progress, Result};
use polysem_matrix::Model;
use polysem_subspace::{
    CompareOptions, Comparer, Fitted, Loss, Measure, Metric, Norms, Panel, Scorer, SubspaceBasis,
};

pub use metrics::{UsfMetrics, UsfPair};
pub use results::{MeasureOutcome, SubspaceTrial, UsfResults};

use crate::{Report, Split};
use evaluation::EvaluationSet;

/// The grid of `min_context_count` for the subspaces that are built from concepts.
const MIN_CONTEXT_COUNTS: [u32; 5] = [0, 5, 10, 20, 40];
const METRIC_LOSSES: [(&str, Loss); 3] = [
    ("dense cosine", Loss::Temperature),
    ("metric", Loss::Kl),
    ("metric, least squares", Loss::LeastSquares),
];

/// The options of [`study_usf`].
#[derive(Default)]
pub struct UsfStudy<'a> {
    /// The built-in measures to score. `Frequency` is always scored.
    pub measures: Vec<Measure>,
    /// Additional measures, with their names.
    pub custom: Vec<(&'a str, &'a dyn Scorer)>,
    /// The log frequency of each of the model's words in another corpus. Fitted measures are then
    /// scored both with and without this feature.
    pub external_log_frequencies: Option<Vec<f64>>,
    /// The vectors that a metric is learned on. The default is the SVD of the model.
    pub vectors: Option<WordSpace>,
}

impl fmt::Debug for UsfStudy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("UsfStudy")
            .field("measures", &self.measures)
            .field("custom", &Vec::from_iter(self.custom.iter().map(|(name, _)| name)))
            .field("external_log_frequencies", &self.external_log_frequencies)
            .field("vectors", &self.vectors)
            .finish()
    }
}

/// Scores measures against `norms`, on the pairs whose two words are in the same split.
///
/// A fitted measure is trained on the pairs of one split and scored on the other. The options of
/// the subspaces are selected by grid search on the dev split.
///
/// # Errors
///
/// Returns `Empty` if a split has no pair of words in `model`. Propagates the errors of fitting a
/// measure.
pub fn study_usf(
    model: &Model,
    norms: &Norms,
    study: &UsfStudy,
    progress: &Progress,
) -> Result<Report<UsfResults>> {
    let set = EvaluationSet::new(model, norms)?;
    let words = &set.norms.words[..];
    let default_comparer = Comparer::new(model)?;
    let panel = default_comparer.panel(words);
    let has_subspaces = study.measures.iter().any(|measure| measure.needs_subspace());
    let trials = if has_subspaces { search_subspaces(&set, &panel, progress)? } else { Vec::new() };
    let best_trial = trials.iter().min_by(|a, b| b.max_rho().total_cmp(&a.max_rho()));
    let options = best_trial.map(|trial| trial.options.clone()).unwrap_or_default();
    let comparer = Comparer::with_options(model, &options)?;
    let panel =
        if has_subspaces { panel.select_words(&comparer, |_| true) } else { comparer.panel(words) };

    let mut measures = Measure::ALL.to_vec();
    measures.retain(|&measure| {
        (measure == Measure::Frequency || study.measures.contains(&measure))
            && comparer.allows(measure)
    });
    let mut outcomes = Vec::new();
    for &measure in &measures {
        let name = match measure {
            _ if !measure.can_be_fitted() => measure.to_string(),
            Measure::Association => format!("{measure}, unfitted"),
            _ => continue,
        };
        progress.start_stage(&name, None);
        let scorer = panel.build_scorer(measure, None, progress)?;
        outcomes.push(set.evaluate_measure(name, [&*scorer; 2]));
    }
    for &(name, scorer) in &study.custom {
        outcomes.push(set.evaluate_measure(name.into(), [scorer; 2]));
    }

    measures.retain(|measure| measure.can_be_fitted());
    if !measures.is_empty() {
        outcomes.extend(evaluate_fitted(&set, &panel, &measures, None, progress)?);
        if let Some(frequencies) = &study.external_log_frequencies {
            outcomes.extend(evaluate_fitted(&set, &panel, &measures, Some(frequencies), progress)?);
        }
    }
    if study.measures.contains(&Measure::Metric) {
        outcomes.extend(evaluate_learned_metrics(&set, study.vectors.as_ref(), progress)?);
    }
    Ok(Report::new("usf", UsfResults::new(model, norms, &set.norms, trials, options, outcomes)))
}

/// Returns the rho on the dev split for each point of the grid of subspace options.
fn search_subspaces(
    set: &EvaluationSet,
    panel: &Panel,
    progress: &Progress,
) -> Result<Vec<SubspaceTrial>> {
    let mut grid = Vec::new();
    for basis in [SubspaceBasis::Concepts, SubspaceBasis::Whole] {
        grid.extend(MIN_CONTEXT_COUNTS.map(|count| (basis, Some(count))));
    }
    grid.push((SubspaceBasis::Senses, None));
    progress.start_stage("Tuning subspaces", grid.len() as u64);
    panel.prepare_concepts(progress)?;
    // Rho depends only on the pairs that have a human strength in both directions.
    let required_words: HashSet<u32> = set
        .iter_pairs(Split::Dev)
        .filter(|(_, [forward, backward])| forward * backward > 0.0)
        .flat_map(|(indices, _)| indices.map(|index| set.norms.words[index]))
        .collect();
    let mut trials = Vec::new();
    for (basis, min_context_count) in grid {
        let options = CompareOptions { basis, min_context_count, ..Default::default() };
        let comparer = Comparer::with_options(set.model, &options)?;
        let panel = panel.select_words(&comparer, |word| required_words.contains(&word));
        let centroid_rho = compute_dev_rho(set, &panel, Measure::Centroid, progress)?;
        let trace_rho = compute_dev_rho(set, &panel, Measure::Trace, progress)?;
        progress.advance(1)?;
        trials.push(SubspaceTrial { options, centroid_rho, trace_rho });
    }
    Ok(trials)
}

fn compute_dev_rho(
    set: &EvaluationSet,
    panel: &Panel,
    measure: Measure,
    progress: &Progress,
) -> Result<Option<f64>> {
    let pairs = set.score_pairs(&*panel.build_scorer(measure, None, progress)?, Split::Dev);
    Ok(UsfMetrics::compute(&pairs, &[]).rho.map(|rho| rho.mean))
}

fn evaluate_fitted(
    set: &EvaluationSet,
    panel: &Panel,
    measures: &[Measure],
    external_log_frequencies: Option<&[f64]>,
    progress: &Progress,
) -> Result<Vec<MeasureOutcome>> {
    let [dev_fit, test_fit] = set.cross_fit(|norms| {
        Fitted::new(set.model, norms, external_log_frequencies, &set.norms.words, progress)
    })?;
    let suffix = if external_log_frequencies.is_some() { ", with outside frequencies" } else { "" };
    let mut outcomes = Vec::new();
    for &measure in measures {
        let dev = panel.build_scorer(measure, Some(&dev_fit), progress)?;
        let test = panel.build_scorer(measure, Some(&test_fit), progress)?;
        outcomes.push(set.evaluate_measure(format!("{measure}{suffix}"), [&*dev, &*test]));
    }
    Ok(outcomes)
}

fn evaluate_learned_metrics(
    set: &EvaluationSet,
    vectors: Option<&WordSpace>,
    progress: &Progress,
) -> Result<Vec<MeasureOutcome>> {
    let words = &set.norms.words;
    let space = match vectors {
        Some(vectors) => vectors.select_words(set.model.words())?,
        None => {
            let weighting = Reduction::default_weighting(set.model);
            WordSpace::from_weighted_model(set.model, &weighting, progress)?
                .reduce(&Reduction::default(), progress)?
        }
    };
    let mut outcomes = Vec::new();
    for (name, loss) in METRIC_LOSSES {
        let [dev, test] = set.cross_fit(|norms| {
            Ok(Metric::learn(&space, norms, loss, progress)?.with_responses(words))
        })?;
        let scorers: [&dyn Scorer; 2] = [&dev.build_scorer(words), &test.build_scorer(words)];
        outcomes.push(set.evaluate_measure(name.to_owned(), scorers));
    }
    Ok(outcomes)
}
