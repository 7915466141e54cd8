//! Association, and measures that are fitted to norms.

use polysem::io::Labels;
use polysem::subspace::{AssociationModel, Norms, SalienceFitOptions, read_log_frequencies};
use polysem::{Dataset, Progress, Result, Source, WordSpace};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::data::Data;
use crate::error::to_exception;
use crate::inputs::DataInput;
use crate::keywords::Keywords;
use crate::results::{DEFAULT_TOP, Ranking, to_ranking};
use crate::similarity::{get_base_comparer, read_fitted};
use crate::space::read_space_options;
use crate::work::{self, Task};

/// Returns the most probable responses to each of `cues`. `data` is a model or a metric.
#[pyfunction]
pub fn find_associates(
    py: Python,
    data: &Data,
    cues: Vec<String>,
    keywords: Keywords,
) -> PyResult<Vec<Ranking>> {
    let top = keywords.get_or("top", DEFAULT_TOP)?;
    let fitted = read_fitted(&keywords)?;
    let salience = match fitted.as_ref().unwrap_or(data).fitted() {
        Ok(AssociationModel::Metric(metric)) => {
            let metric = metric.clone();
            return Task::from_keywords(&keywords)?.run(py, move |progress| {
                work::map_in_parallel(cues, progress, |cue| {
                    metric.find_associates(&cue, top).map(to_ranking)
                })
            });
        }
        Ok(AssociationModel::Salience(salience)) => Some(salience.clone()),
        Err(error) if fitted.is_some() => return Err(to_exception(error)),
        Err(_) => None,
    };
    let comparer = get_base_comparer(py, data)?;
    Task::from_keywords(&keywords)?.run(py, move |progress| {
        // An unknown cue is reported before the responses are prepared.
        for cue in &cues {
            comparer.model().lookup_word(cue)?;
        }
        let association = comparer.prepare_association(salience.as_ref(), progress)?;
        work::map_in_parallel(cues, progress, |cue| {
            association.find_associates(&cue, top).map(to_ranking)
        })
    })
}

type FitJob = Box<dyn FnOnce(DataInput, &Norms, &Progress) -> Result<AssociationModel> + Send>;

#[pyfunction]
pub fn fit_measure(py: Python, keywords: Keywords) -> PyResult<Data> {
    let norms = keywords.get_sources("norms")?;
    let model = keywords.require_data("model")?;
    let destination = keywords.get_destination("output")?;
    let frequencies = keywords.get_source("frequencies")?;
    let responses = keywords.get_word_list("responses")?;
    let loss = keywords.get_choice("loss")?;
    let space_options = read_space_options(&keywords)?;
    let is_metric =
        keywords.get_literal("measure", &["association", "metric"])?.as_deref() == Some("metric");

    let mut other_inputs = Vec::from_iter(model.source().into_iter().chain(frequencies.clone()));
    other_inputs.extend(responses.iter().flat_map(|list| list.sources.clone()));
    let fit: FitJob = if is_metric {
        if frequencies.is_some() || responses.is_some() {
            return Err(PyValueError::new_err(
                "`frequencies` and `responses` require measure=\"association\"",
            ));
        }
        Box::new(move |model, norms, progress| {
            let source = model.open_vector_source(&space_options, progress)?;
            let space = WordSpace::from_source_dense(&source, &space_options, progress)?;
            Ok(AssociationModel::fit_metric(&space, norms, loss.unwrap_or_default(), progress)?.0)
        })
    } else {
        if loss.is_some() || !space_options.uses_default_vectors() {
            let message = "`loss` and the word space keywords require measure=\"metric\"";
            return Err(PyValueError::new_err(message));
        }
        Box::new(move |model, norms, progress| {
            let model = model.open_model()?;
            let options = SalienceFitOptions {
                log_frequencies: frequencies
                    .map(|source| read_log_frequencies(source, &model, progress))
                    .transpose()?,
                extra_responses: responses
                    .unwrap_or_default()
                    .read(Labels::read_all_words, progress)?,
            };
            Ok(AssociationModel::fit_salience(&model, norms, &options, progress)?.0)
        })
    };
    Task::from_keywords(&keywords)?.run(py, move |progress| {
        let norms = Source::expand_directories(&norms)?;
        if let Some(destination) = &destination {
            destination.check_stored("psf", &[&norms[..], &other_inputs].concat())?;
        }
        let fitted = fit(model, &Norms::read(&norms, progress)?, progress)?;
        if let Some(destination) = destination {
            fitted.save(destination, progress)?;
        }
        Ok(Data::new(Dataset::AssociationModel(fitted.into())))
    })
}
