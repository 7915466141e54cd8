//! Running studies, and saving their reports.

mod measures;

use std::path::PathBuf;

use polysem::geometry::WordSpaceOptions;
use polysem::io::Labels;
use polysem::studies::{
    self, OrderEffectStudy, ParallelogramStudy, PhraseStudy, Report, SenseStudy, StudyResults,
    UsfStudy,
};
use polysem::subspace::{Norms, read_log_frequencies};
use polysem::{Dataset, Measure, Model, Progress, Result, Source, Tensor, WordSpace};
use pyo3::prelude::*;

use crate::arrays::WeightingKeywords;
use crate::encoder::EncoderChoice;
use crate::error::to_exception;
use crate::inputs::{DataInput, ReadOptions, TableInput};
use crate::keywords::{Keywords, parse_choice};
use crate::senses::read_sense_options;
use crate::space::read_space_options;
use crate::work::{self, Task};
use measures::CustomMeasure;

/// The name and the contents of each file of a report.
type ReportFiles = Vec<(String, Vec<u8>)>;

/// A study whose keywords have been read. It takes the gold files.
type StudyJob = Box<dyn FnOnce(Vec<Source>, &Progress) -> Result<ReportFiles> + Send>;

type PrepareStudy = fn(&Keywords, &Task) -> PyResult<StudyJob>;

/// Each study's name, the subdirectory of `data` that has its gold files, and its job.
const STUDIES: [(&str, &str, PrepareStudy); 11] = [
    ("analogy", "analogy", prepare_analogy),
    ("categories", "categories", prepare_categories),
    ("choice", "usf", prepare_choice),
    ("entailment", "entailment", prepare_entailment),
    ("order-effects", "usf", prepare_order_effects),
    ("parallelograms", "analogy", prepare_parallelograms),
    ("phrases", "phrases", prepare_phrases),
    ("senses", "senses", prepare_senses),
    ("similarity", "similarity", prepare_similarity),
    ("toy", "toy", prepare_toy),
    ("usf", "usf", prepare_usf),
];

#[pyfunction]
pub fn run_study(py: Python, name: &str, keywords: Keywords) -> PyResult<ReportFiles> {
    let names = Labels::from_iter(STUDIES.map(|study| study.0));
    let (_, subdirectory, prepare) =
        STUDIES[names.require("study", name).map_err(to_exception)? as usize];
    let task = Task::from_keywords(&keywords)?;
    let read_options = ReadOptions::from_keywords(&keywords)?;
    let inputs = keywords.get_tables("data")?;
    let job = prepare(&keywords, &task)?;
    task.run(py, move |progress| {
        let mut gold = Vec::new();
        for input in inputs {
            match input {
                TableInput::File(path) => {
                    let files = studies::list_gold_files(&[path], subdirectory)?;
                    gold.extend(files.into_iter().map(|file| read_options.apply(file)));
                }
                frame => gold.push(read_options.to_source(frame)),
            }
        }
        job(gold, progress)
    })
}

#[pyfunction]
pub fn save_report(py: Python, directory: PathBuf, files: ReportFiles) -> PyResult<()> {
    work::run(py, move |progress| studies::save_report_files(&directory, &files, progress))
}

fn render_report(
    report: Result<Report<impl StudyResults>>,
    progress: &Progress,
) -> Result<ReportFiles> {
    let report = report?;
    for note in &report.notes {
        progress.note(note);
    }
    report.render_files()
}

fn open_model_or_tensor(input: DataInput) -> Result<(Model, Option<Tensor>)> {
    match input {
        DataInput::File(source) => studies::open_model_or_tensor(source),
        DataInput::Loaded(data) => match &*data.dataset {
            Dataset::Tensor(tensor) => Ok((tensor.to_model(None)?, Some(Tensor::clone(tensor)))),
            _ => Ok((data.model()?.clone(), None)),
        },
    }
}

fn open_space(
    input: DataInput,
    options: &WordSpaceOptions,
    progress: &Progress,
) -> Result<WordSpace> {
    WordSpace::from_source(&input.open_vector_source(options, progress)?, options, progress)
}

fn open_baseline_space(input: Option<DataInput>, progress: &Progress) -> Result<Option<WordSpace>> {
    input.map(|input| open_space(input, &WordSpaceOptions::default(), progress)).transpose()
}

/// Returns the job of a study that takes a word space and no other option.
fn prepare_with_space(
    keywords: &Keywords,
    study: fn(&WordSpace, &[Source], &Progress) -> Result<ReportFiles>,
) -> PyResult<StudyJob> {
    let options = read_space_options(keywords)?;
    let model = keywords.require_data("model")?;
    Ok(Box::new(move |gold, progress| {
        study(&open_space(model, &options, progress)?, &gold, progress)
    }))
}

fn prepare_analogy(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    prepare_with_space(keywords, |space, gold, progress| {
        render_report(studies::study_analogy(space, gold, progress), progress)
    })
}

fn prepare_similarity(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    prepare_with_space(keywords, |space, gold, progress| {
        render_report(studies::study_similarity(space, gold, progress), progress)
    })
}

fn prepare_choice(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    prepare_with_space(keywords, |space, gold, progress| {
        render_report(
            studies::study_choice(space, &Norms::read(gold, progress)?, progress),
            progress,
        )
    })
}

fn prepare_parallelograms(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    let mut study = ParallelogramStudy::default();
    let sizes = keywords.get_integers("sizes")?;
    if !sizes.is_empty() {
        study.sizes = sizes;
    }
    study.section = keywords.get("section")?;
    study.seed = keywords.get_or("seed", study.seed)?;
    let options = read_space_options(keywords)?;
    let weighting = Some(WeightingKeywords::new(keywords)?.to_weighting(study.weighting.weight));
    let model = keywords.require_data("model")?;
    Ok(Box::new(move |gold, progress| {
        let source = model.open_vector_source(&options, progress)?;
        let source = study.apply_space_options(
            source,
            &WordSpaceOptions { weighting, ..options },
            progress,
        )?;
        render_report(studies::study_parallelograms(&source, &gold, &study, progress), progress)
    }))
}

fn prepare_toy(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    let seed = keywords.get_or("seed", 0)?;
    Ok(Box::new(move |_, progress| {
        render_report(studies::study_toy(&polysem::TOY_CORPORA, seed, progress), progress)
    }))
}

fn prepare_order_effects(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    let default = OrderEffectStudy::default();
    let study = OrderEffectStudy {
        trials: keywords.get_or("trials", default.trials)?,
        seed: keywords.get_or("seed", default.seed)?,
    };
    Ok(Box::new(move |gold, progress| {
        let norms = (!gold.is_empty()).then(|| Norms::read(&gold, progress)).transpose()?;
        render_report(studies::study_order_effects(norms.as_ref(), &study, progress), progress)
    }))
}

fn prepare_categories(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    let model = keywords.require_data("model")?;
    Ok(Box::new(move |gold, progress| {
        render_report(
            studies::study_categories(&open_model_or_tensor(model)?.0, &gold, progress),
            progress,
        )
    }))
}

fn prepare_senses(keywords: &Keywords, task: &Task) -> PyResult<StudyJob> {
    let nouns = keywords.get_word_list("nouns")?;
    let pseudo_words = keywords.get_or("pseudo_words", SenseStudy::default().pseudo_words)?;
    let protocol = keywords.get_choice("protocol")?;
    let options = read_sense_options(keywords)?;
    let encoder = EncoderChoice::new(keywords)?;
    let model = keywords.require_data("model")?;
    let encoder = encoder.open(keywords.py(), task)?;
    Ok(Box::new(move |gold, progress| {
        let (model, tensor) = open_model_or_tensor(model)?;
        let nouns = match nouns {
            // A single path may be WordNet's directory.
            Some(list) if list.sources.len() != 1 => {
                Some(Labels::from_distinct(list.read(Labels::read_words, progress)?))
            }
            list => studies::read_nouns(list.and_then(|mut list| list.sources.pop()), progress)?,
        };
        let study = SenseStudy {
            gold,
            nouns,
            tensor: tensor.as_ref(),
            pseudo_words,
            options,
            encoder,
            protocol,
        };
        render_report(studies::study_senses(&model, &study, progress), progress)
    }))
}

fn prepare_usf(keywords: &Keywords, task: &Task) -> PyResult<StudyJob> {
    let measures = match keywords.get_labels("measure")? {
        Some(names) => {
            names.iter().map(|name| parse_choice("measure", name)).collect::<PyResult<_>>()?
        }
        None => Measure::ALL.to_vec(),
    };
    let custom_measures: Vec<(String, CustomMeasure)> =
        match keywords.get_object("custom_measures")? {
            Some(value) => value.extract()?,
            None => Vec::new(),
        };
    let frequencies = keywords.get_source("frequencies")?;
    let vectors = keywords.get_data("vectors")?;
    let model = keywords.require_data("model")?;
    let callback_sender = task.callback_sender();
    Ok(Box::new(move |gold, progress| {
        let (model, _) = open_model_or_tensor(model)?;
        let mut scorers = Vec::new();
        for (name, measure) in custom_measures {
            scorers.push((name, measure.into_scorer(model.words(), &callback_sender)?));
        }
        let study = UsfStudy {
            measures,
            custom: scorers.iter().map(|(name, scorer)| (name.as_str(), &**scorer)).collect(),
            external_log_frequencies: frequencies
                .map(|source| read_log_frequencies(source, &model, progress))
                .transpose()?,
            vectors: open_baseline_space(vectors, progress)?,
        };
        render_report(
            studies::study_usf(&model, &Norms::read(&gold, progress)?, &study, progress),
            progress,
        )
    }))
}

fn prepare_phrases(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    let plain = keywords.get_data("plain")?;
    let vectors = keywords.get_data("vectors")?;
    let model = keywords.require_data("model")?;
    Ok(Box::new(move |gold, progress| {
        let study = PhraseStudy {
            gold,
            plain: plain.map(|input| input.open(progress)?.dcs().cloned()).transpose()?,
            vectors: open_baseline_space(vectors, progress)?,
        };
        render_report(
            studies::study_phrases(model.open(progress)?.dcs()?, &study, progress),
            progress,
        )
    }))
}

fn prepare_entailment(keywords: &Keywords, _: &Task) -> PyResult<StudyJob> {
    let model = keywords.require_data("model")?;
    Ok(Box::new(move |gold, progress| {
        render_report(
            studies::study_entailment(model.open(progress)?.dcs()?, &gold, progress),
            progress,
        )
    }))
}
