//! Measures of similarity between a model's words.

use numpy::{IntoPyArray, PyArray2};
use polysem::senses::CompletionOptions;
use polysem::subspace::{AssociationModel, CompareOptions, Fitted, PairScores, Scores, WordPairs};
use polysem::{Comparer, Error, Measure, Progress, Result};
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::cache::Cache;
use crate::data::Data;
use crate::keywords::{Keywords, parse_choice};
use crate::results::{Ranking, to_ranking};
use crate::space::read_lens_terms;
use crate::work::{self, Task};

#[derive(Default)]
pub struct ComparerState {
    base: Cache<(), Comparer>,
    configured: Cache<CompareOptions, Comparer>,
    used_measures: Cache<Measure, (), { Measure::ALL.len() }>,
}

/// Returns the comparer of a model with the default options, whose state the others share.
pub fn get_base_comparer(py: Python, data: &Data) -> PyResult<Comparer> {
    data.prepared.comparers.base.get_or_build(py, (), || {
        let data = data.clone();
        work::run(py, move |progress| {
            Comparer::with_progress(data.model()?, &CompareOptions::default(), progress)
        })
    })
}

fn get_comparer(data: &Data, keywords: &Keywords) -> PyResult<Comparer> {
    let py = keywords.py();
    let options = CompareOptions {
        basis: keywords.get_choice("basis")?.unwrap_or_default(),
        min_context_count: keywords.get("min_context_count")?,
        context: read_lens_terms(keywords)?,
        state: keywords.get("state")?,
        ..CompareOptions::default()
    };
    let base = get_base_comparer(py, data)?;
    if options == *base.options() {
        return Ok(base);
    }
    data.prepared.comparers.configured.get_or_build(py, options.clone(), || {
        work::run(py, move |progress| {
            if options.uses_senses() {
                base.model().report_missing_index(progress);
            }
            base.configure(&options)
        })
    })
}

/// Returns the keyword `fitted`, which is loaded if it is a file.
pub fn read_fitted(keywords: &Keywords) -> PyResult<Option<Data>> {
    let Some(input) = keywords.get_data("fitted")? else { return Ok(None) };
    work::run_inline(keywords.py(), |progress| input.open(progress)).map(Some)
}

fn get_salience(fitted: Option<&Data>) -> Result<Option<&Fitted>> {
    let Some(fitted) = fitted else { return Ok(None) };
    let message = "`fitted` is a metric, which has its own vectors; call its `similarities`";
    fitted.fitted()?.salience().map(Some).ok_or_else(|| Error::invalid(message))
}

/// Returns the forward and the backward score of `words`. Fails if either is unknown.
#[pyfunction]
pub fn score_pair(
    py: Python,
    data: &Data,
    words: [String; 2],
    measure: &str,
    keywords: Keywords,
) -> PyResult<[f64; 2]> {
    let measure: Measure = parse_choice("measure", measure)?;
    let fitted = read_fitted(&keywords)?;
    let comparer = get_comparer(data, &keywords)?;
    // A measure's first call may read the whole model. The slow measures have parallel steps.
    let is_slow =
        measure.needs_concepts() || measure.needs_subspace() || measure == Measure::Association;
    let used_measures = &data.prepared.comparers.used_measures;
    let is_small = !is_slow && used_measures.contains(py, &measure);
    let scores = work::run_inline_if(py, is_small, move |progress| {
        let a = comparer.model().lookup_word(&words[0])?;
        let b = comparer.model().lookup_word(&words[1])?;
        let fitted = get_salience(fitted.as_ref())?;
        if measure == Measure::Association && comparer.allows(measure) {
            comparer.prepare_association(fitted, progress)?;
        }
        let mut indices = vec![a.min(b), a.max(b)];
        indices.dedup();
        Ok(to_score_pair(
            comparer
                .panel(&indices)
                .build_scorer(measure, fitted, progress)?
                .score_both_directions(a, b),
        ))
    })?;
    used_measures.get_or_build(py, measure, || Ok(()))?;
    Ok(scores)
}

/// Returns the name of each measure, with the two scores of each pair in turn. `data` is a model or
/// a metric.
#[pyfunction]
pub fn score_pairs<'py>(
    py: Python<'py>,
    data: Data,
    firsts: Vec<String>,
    seconds: Vec<String>,
    keywords: Keywords,
) -> PyResult<Vec<(String, Array<'py, f64>)>> {
    let pairs = WordPairs::from_iter(firsts.into_iter().zip(seconds).map(<[String; 2]>::from));
    let scores: PairScores = if let Ok(AssociationModel::Metric(metric)) = data.fitted() {
        let metric = metric.clone();
        work::run(py, move |_| Ok(metric.compare_pairs(&pairs)))?
    } else {
        let names = keywords.get_labels("measures")?.unwrap_or_default();
        let measures: Vec<Measure> =
            names.iter().map(|name| parse_choice("measures", name)).collect::<PyResult<_>>()?;
        let fitted = read_fitted(&keywords)?;
        let comparer = get_comparer(&data, &keywords)?;
        work::run(py, move |progress: &Progress| {
            comparer.compare_pairs(&pairs, &measures, get_salience(fitted.as_ref())?, progress)
        })?
    };
    let columns = scores.columns().iter().map(|(measure, column)| {
        let values = Vec::from_iter(column.iter().copied().flat_map(to_score_pair));
        (measure.to_string(), values.into_pyarray(py))
    });
    Ok(columns.collect())
}

fn to_score_pair(scores: Option<Scores>) -> [f64; 2] {
    scores.map_or([f64::NAN; 2], |scores| [scores.forward, scores.backward])
}

#[pyfunction]
pub fn find_subspaces<'py>(
    py: Python<'py>,
    data: &Data,
    words: Vec<String>,
    keywords: Keywords,
) -> PyResult<Vec<Option<Bound<'py, PyArray2<f32>>>>> {
    let comparer = get_comparer(data, &keywords)?;
    let bases = work::run(py, move |progress| {
        work::map_in_parallel(words, progress, |word| {
            Ok(comparer.find_subspace(&word)?.map(|subspace| subspace.to_dense_basis()))
        })
    })?;
    Ok(bases.into_iter().map(|basis| basis.map(|basis| basis.into_pyarray(py))).collect())
}

#[pyfunction]
pub fn complete_category(
    py: Python,
    data: &Data,
    words: Vec<String>,
    keywords: Keywords,
) -> PyResult<Ranking> {
    let options = CompletionOptions {
        method: keywords.get_choice("method")?.unwrap_or_default(),
        top: keywords.get_or("top", CompletionOptions::default().top)?,
    };
    let comparer = get_base_comparer(py, data)?;
    Task::from_keywords(&keywords)?.run(py, move |_| {
        let seeds = Vec::from_iter(words.iter().map(String::as_str));
        comparer.space().complete(&seeds, options).map(to_ranking)
    })
}
