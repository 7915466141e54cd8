//! Training a DCS model, and querying its vectors.

use std::time::Duration;

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use polysem::dcs::{CheckpointOptions, Model, TrainOptions, Trainer, Tree, TreeCorpus, TripleRow};
use polysem::io::{Destination, normalize};
use polysem::{Dataset, Progress, Result, Source};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;

use crate::arrays::Array;
use crate::data::Data;
use crate::error::to_exception;
use crate::inputs::ReadOptions;
use crate::keywords::Keywords;
use crate::results::{DEFAULT_TOP, Ranking, to_ranking};
use crate::trees::TreeInput;
use crate::work::{self, Task};

/// The tree count below which a job runs on the calling thread, to avoid the dispatch overhead.
const MAX_INLINE_TREES: usize = 100;

fn read_train_options(keywords: &Keywords) -> PyResult<TrainOptions> {
    let default = TrainOptions::default();
    Ok(TrainOptions {
        dimension: keywords.get_or("dimension", default.dimension)?,
        epochs: keywords.get("epochs")?,
        min_word_count: keywords.get("min_word_count")?,
        vocabulary: keywords.get_or("vocab", default.vocabulary)?,
        marked_fields: keywords.get_or("fields", default.marked_fields)?,
        path_length: keywords.get_or("path_length", default.path_length)?,
        noise: keywords.get_or("noise", default.noise)?,
        exchange: keywords.get_or("exchange", default.exchange)?,
        sample: keywords.get_or("sample", default.sample)?,
        rate: keywords.get_or("rate", default.rate)?,
        matrix_rate: keywords.get_or("matrix_rate", default.matrix_rate)?,
        weight_decay: keywords.get_or("weight_decay", default.weight_decay)?,
        inverse_pull: keywords.get_or("inverse_pull", default.inverse_pull)?,
        matrices: !keywords.is_true("no_matrices")?,
        seed: keywords.get_or("seed", default.seed)?,
    })
}

#[pyfunction]
pub fn train_dcs(py: Python, keywords: Keywords) -> PyResult<Data> {
    let sources = keywords.get_sources("files")?;
    let options = read_train_options(&keywords)?;
    options.validate().map_err(to_exception)?;
    let output = keywords.get_destination("output")?;
    let budget = keywords.get_budget(output.as_ref().and_then(Destination::directory))?;
    let skip_bad = keywords.is_true("skip_bad")?;
    let checkpoints = CheckpointOptions {
        interval: keywords
            .get("checkpoint_every")?
            .map_or(CheckpointOptions::default().interval, Duration::from_secs),
        time_limit: keywords.get("stop_after")?.map(Duration::from_secs),
    };
    let resumes = keywords.is_true("resume")?;
    if resumes && (output.is_none() || options != TrainOptions::default()) {
        let message = "`resume` requires `output`, and cannot be used with hyperparameters";
        return Err(PyValueError::new_err(message));
    }
    Task::from_keywords(&keywords)?.run(py, move |progress| {
        let sources = Source::expand_directories(&sources)?;
        if let Some(output) = &output {
            output.check_stored("psm", &sources)?;
        }
        let destination = output.unwrap_or_else(|| Destination::memory("model.psm"));
        let checkpoint = resumes.then(|| Model::open(destination.path())).transpose()?;
        let corpus = TreeCorpus::read(&sources, skip_bad, &budget, progress)?;
        let mut trainer = match checkpoint {
            Some(model) => Trainer::resume(&corpus, &model)?,
            None => Trainer::new(&corpus, &options)?,
        };
        let model =
            trainer.run_with_checkpoints(&destination, &checkpoints, progress, &mut |report| {
                progress.note(&format!("epoch {:.1}, loss {:.3}", report.epochs, report.loss));
            })?;
        Ok(Data::new(Dataset::Dcs(model.into())))
    })
}

/// Returns the score of each triple, or NaN if it has an unknown word.
#[pyfunction]
pub fn score_triples<'py>(
    py: Python<'py>,
    data: Data,
    columns: [Vec<PyBackedStr>; 3],
) -> PyResult<Array<'py, f64>> {
    let (scores, _) =
        work::run_inline_if(py, columns[0].len() < MAX_INLINE_TREES, move |progress| {
            let model = data.dcs()?;
            let rows = columns[0].par_iter().zip(&columns[1]).zip(&columns[2]);
            let scores = rows.map(|((subject, verb), object)| {
                if progress.is_cancelled() {
                    return f64::NAN;
                }
                let [subject, verb, object] =
                    [subject, verb, object].map(|word| normalize(word).into_owned());
                model.score_triple(&TripleRow { subject, verb, object }).unwrap_or(f64::NAN)
            });
            // Return `columns`, because dropping Python strings is faster with the GIL held.
            Ok((scores.collect::<Vec<_>>(), columns))
        })?;
    Ok(scores.into_pyarray(py))
}

fn read_tree(input: &TreeInput, model: &Model, progress: &Progress) -> Result<Tree> {
    let tree = input.read_one(progress)?;
    model.warn_of_unsupported(&tree, progress);
    Ok(tree)
}

fn to_inputs(arguments: &[Bound<PyAny>]) -> PyResult<Vec<TreeInput>> {
    arguments.iter().map(|argument| TreeInput::new(argument, &ReadOptions::default())).collect()
}

/// Returns a row with the query vector of each tree.
#[pyfunction]
pub fn compose_vectors<'py>(
    py: Python<'py>,
    data: Data,
    trees: Vec<Bound<PyAny>>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let inputs = to_inputs(&trees)?;
    let shape = [inputs.len(), data.dcs().map_err(to_exception)?.dimension()];
    let rows = work::run_inline_if(py, inputs.len() < MAX_INLINE_TREES, move |progress| {
        let model = data.dcs()?;
        work::map_in_parallel(inputs, progress, |input| {
            model.compose_query(&input.read_one(progress)?)
        })
    })?;
    rows.concat().into_pyarray(py).reshape(shape)
}

#[pyfunction]
pub fn compare_trees(py: Python, data: &Data, trees: [Bound<PyAny>; 2]) -> PyResult<f64> {
    let inputs = to_inputs(&trees)?;
    work::run_inline(py, |progress| {
        data.dcs()?.similarity(&inputs[0].read_one(progress)?, &inputs[1].read_one(progress)?)
    })
}

#[pyfunction]
pub fn find_answers(
    py: Python,
    data: Data,
    tree: Bound<PyAny>,
    keywords: Keywords,
) -> PyResult<Ranking> {
    let input = TreeInput::new(&tree, &ReadOptions::default())?;
    let top = keywords.get_or("top", DEFAULT_TOP)?;
    Task::from_keywords(&keywords)?.run(py, move |progress| {
        let model = data.dcs()?;
        model.answers(&read_tree(&input, model, progress)?, top).map(to_ranking)
    })
}

/// Searches the trees of `among`, or without it the model's words and phrases.
#[pyfunction]
pub fn find_similar_trees(
    py: Python,
    data: Data,
    tree: Bound<PyAny>,
    among: Option<Vec<Bound<PyAny>>>,
    keywords: Keywords,
) -> PyResult<Ranking> {
    let input = TreeInput::new(&tree, &ReadOptions::default())?;
    let among = among.as_deref().map(to_inputs).transpose()?;
    let top = keywords.get_or("top", DEFAULT_TOP)?;
    Task::from_keywords(&keywords)?.run(py, move |progress| {
        let model = data.dcs()?;
        let tree = read_tree(&input, model, progress)?;
        let mut candidates = Vec::new();
        for candidate in among.iter().flatten() {
            match candidate {
                TreeInput::Notation(text) => candidates.push(text.parse()?),
                TreeInput::File(source) => candidates.extend(Tree::read_all(source, progress)?),
            }
        }
        let nearest = if among.is_some() {
            model.find_nearest(&tree, &candidates, top)?
        } else {
            model.neighbours(&tree, top)?
        };
        Ok(nearest.into_iter().map(|scored| (scored.tree.to_string(), scored.score)).collect())
    })
}
