//! Choice, recall and word generation.

use polysem::io::Labels;
use polysem::subspace::AssociationModel;
use polysem::tasks::{Choice, Coiner, CoinerOptions, GenerationOptions, Recall, RecallSpace};
use polysem::{Progress, Result};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::data::Data;
use crate::error::to_exception;
use crate::keywords::Keywords;
use crate::results::{Ranking, Renderer, to_fields};
use crate::space::{get_lens, get_space, read_candidate_filter};
use crate::work::{self, Task};

const MAX_INLINE_OPTIONS: usize = 16;

#[pyfunction]
pub fn choose_option<'py>(
    py: Python<'py>,
    data: &Data,
    target: String,
    options: Vec<String>,
    keywords: Keywords,
) -> PyResult<(Bound<'py, PyAny>, Renderer)> {
    let method = keywords.get_choice("method")?.unwrap_or_default();
    let space = get_space(data, &keywords)?;
    let (summary, choice) = Task::from_keywords(&keywords)?.run_inline_if(
        py,
        options.len() <= MAX_INLINE_OPTIONS,
        move |_| {
            let choice = Choice::from_words(
                &space,
                &target,
                &Vec::from_iter(options.iter().map(String::as_str)),
            )?;
            Ok((choice.summarize(method), choice))
        },
    )?;
    Ok((to_fields(py, &summary)?, Renderer::new(move || choice.to_svg(method))))
}

/// Returns a walk from each of `cues`. `data` is a model, vectors or a metric.
#[pyfunction]
pub fn recall_words(
    py: Python,
    data: &Data,
    cues: Vec<Option<String>>,
    keywords: Keywords,
) -> PyResult<Vec<Ranking>> {
    let default = Recall::default();
    let recall = Recall {
        length: keywords.get_or("length", default.length)?,
        temperature: keywords.get("temperature")?,
        span: keywords.get("span")?,
        stays_on_cue: keywords.is_true("stay")?,
        seed: keywords.get_or("seed", default.seed)?,
    };
    if recall.stays_on_cue && cues.contains(&None) {
        return Err(PyValueError::new_err("`stay` requires a cue"));
    }
    let vocabulary = data.vocabulary().map_err(to_exception)?;
    let filter = read_candidate_filter(&keywords, vocabulary)?;
    let walk = move |space: &(dyn RecallSpace + Sync),
                     progress: &Progress|
          -> Result<Vec<Ranking>> {
        let walk_progress = if cues.len() == 1 { progress.clone() } else { progress.to_silent() };
        work::map_in_parallel(cues, progress, |cue| {
            let steps = recall.generate_words(space, cue.as_deref(), &filter, &walk_progress)?;
            Ok(steps.into_iter().map(|step| (step.word, step.probability)).collect())
        })
    };
    if let Ok(AssociationModel::Metric(metric)) = data.fitted() {
        let metric = metric.clone();
        return Task::from_keywords(&keywords)?.run(py, move |progress| walk(&*metric, progress));
    }
    let space = get_space(data, &keywords)?;
    let lens = get_lens(data, &keywords)?;
    Task::from_keywords(&keywords)?
        .run(py, move |progress| walk(&lens.view(&space, lens.projects_all_by_default()), progress))
}

#[pyfunction]
pub fn coin_words<'py>(py: Python<'py>, keywords: Keywords) -> PyResult<Bound<'py, PyAny>> {
    let list = keywords.get_word_list("words")?.unwrap_or_default();
    let default = CoinerOptions::default();
    let training = CoinerOptions {
        hidden: keywords.get_or("hidden", default.hidden)?,
        seed: keywords.get_or("seed", default.seed)?,
    };
    let default = GenerationOptions::default();
    let generation = GenerationOptions {
        limit: keywords.get_or("limit", default.limit)?,
        prefix: keywords.get_or("prefix", default.prefix)?,
        temperature: keywords.get_or("temperature", default.temperature)?,
    };
    let words = Task::from_keywords(&keywords)?.run(py, move |progress| {
        let words = list.read(Labels::read_words, progress)?;
        let words = words.iter().map(|word| polysem::io::normalize(word.trim()));
        let words = Labels::from_distinct(words.filter(|word| !word.is_empty()));
        Coiner::train(&words, &training, progress)?.generate_words(&generation, progress)
    })?;
    to_fields(py, &words)
}
