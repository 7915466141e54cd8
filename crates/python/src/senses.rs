//! The senses of a model's words, and tagging by them.

use std::sync::Arc;

use numpy::IntoPyArray;
use polysem::io::Partition;
use polysem::senses::{
    ConcordanceLine, SenseLabel, SenseOptions, SenseReport, SenseReportOptions, SenseTagger,
    SenseVectors, TripleSenseFinder, TripleSenseOptions, select_word_indices,
};
use polysem::{Dataset, Model, Progress, Result, SenseFinder};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyTuple;

use crate::arrays::Array;
use crate::cache::Cache;
use crate::data::Data;
use crate::encoder::{EncoderChoice, TransformerKey};
use crate::error::to_exception;
use crate::keywords::{Keywords, reject_conflict};
use crate::results::{Renderer, convert_all};
use crate::work::{self, Task};

/// The maximum number of texts that are tagged on the calling thread, to avoid dispatch overhead.
const MAX_INLINE_TEXTS: usize = 32;
/// The number of texts between two reports of progress.
const TEXTS_PER_CHUNK: usize = 1 << 14;

/// The word, its other forms, the options, and the transformer.
type TaggerKey = (u32, Vec<String>, SenseOptions, Option<TransformerKey>);

#[derive(Default)]
pub struct SenseState {
    finder: Cache<(), SenseFinder>,
    triple_finder: Cache<(), TripleSenseFinder>,
    taggers: Cache<TaggerKey, Arc<SenseTagger>, 512>,
    vectors: Cache<(), Arc<SenseVectors>>,
}

pub fn read_sense_options(keywords: &Keywords) -> PyResult<SenseOptions> {
    let default = SenseOptions::default();
    let options = SenseOptions {
        detail: keywords.get_or("detail", default.detail)?,
        max_senses: keywords.get_or("max_senses", default.max_senses)?,
        senses: keywords.get("senses")?,
    };
    options.validate().map_err(to_exception)?;
    match options.senses {
        Some(_) if options.detail != default.detail => Err(reject_conflict("senses", "detail")),
        Some(_) if options.max_senses != default.max_senses => {
            Err(reject_conflict("senses", "max_senses"))
        }
        _ => Ok(options),
    }
}

/// Returns the finder of a model with the default options.
pub fn get_base_finder(py: Python, data: &Data) -> PyResult<SenseFinder> {
    data.prepared.senses.finder.get_or_build(py, (), || {
        let data = data.clone();
        work::run(py, move |progress| {
            SenseFinder::with_options(data.model()?, SenseOptions::default(), progress)
        })
    })
}

/// Returns the finder that the keywords describe, for use in `task`.
pub fn build_finder(data: &Data, keywords: &Keywords, task: &Task) -> PyResult<SenseFinder> {
    let options = read_sense_options(keywords)?;
    let choice = EncoderChoice::new(keywords)?;
    let finder = get_base_finder(keywords.py(), data)?.configure(options).map_err(to_exception)?;
    if matches!(choice, EncoderChoice::Transformer(_)) {
        // A model without text fails before anything is downloaded.
        finder.check_index("`transformer`").map_err(to_exception)?;
    }
    match choice.open(keywords.py(), task)? {
        Some(encoder) => finder.with_encoder(encoder).map_err(to_exception),
        None => Ok(finder),
    }
}

/// Returns the keyword `forms`. Fails if it is not empty and `word_count` is not 1.
pub fn read_forms(keywords: &Keywords, word_count: usize) -> PyResult<Vec<String>> {
    let forms = keywords.get_terms("forms")?;
    if !forms.is_empty() && word_count != 1 {
        return Err(PyValueError::new_err(format!(
            "`forms` requires exactly one word, got {word_count}"
        )));
    }
    Ok(forms)
}

fn find_word(model: &Model, word: &str) -> PyResult<u32> {
    model.lookup_word(word).map_err(to_exception)
}

/// Returns the report of one word's senses, and the renderer of their page.
#[pyfunction]
pub fn find_senses<'py>(
    py: Python<'py>,
    data: &Data,
    word: &str,
    keywords: Keywords,
) -> PyResult<(Bound<'py, PyAny>, Renderer)> {
    let task = Task::new();
    let forms = read_forms(&keywords, 1)?;
    let finder = build_finder(data, &keywords, &task)?;
    let word = find_word(finder.model(), word)?;
    let (report, renderer) = task.run(py, move |progress| {
        TripleSenseFinder::report_unfolded_model(finder.model(), progress);
        let inventory =
            finder.pool_inventory(word, &finder.find_forms(&forms, progress), progress)?;
        let options = SenseReportOptions { all_concepts: true, vector_parts: true };
        let report = finder.build_report(&inventory, options);
        // A notebook stores what it displays, so the page has no concordance.
        let inventories = [inventory];
        Ok((report, Renderer::new(move || finder.render_summary_page(&inventories))))
    })?;
    Ok((pythonize::pythonize(py, &report)?, renderer))
}

/// Returns the report of the senses of one word of a tensor.
#[pyfunction]
pub fn find_triple_senses<'py>(
    py: Python<'py>,
    data: &Data,
    word: String,
    keywords: Keywords,
) -> PyResult<Bound<'py, PyAny>> {
    let level = read_sense_options(&keywords)?;
    let options = TripleSenseOptions { role: keywords.get_choice("role")?, level };
    let finder = data.prepared.senses.triple_finder.get_or_build(py, (), || {
        let data = data.clone();
        work::run(py, move |_| TripleSenseFinder::new(data.tensor()?))
    })?;
    let report = work::run(py, move |progress| {
        Ok(finder.inventory(&word, &options, progress)?.build_report())
    })?;
    Ok(pythonize::pythonize(py, &report)?)
}

/// Calls `sink` with the report of each of `words`, or of each word of the model.
#[pyfunction]
pub fn find_inventory(
    py: Python,
    data: &Data,
    words: Option<Vec<String>>,
    keywords: Keywords,
    sink: Py<PyAny>,
) -> PyResult<()> {
    let task = Task::new();
    read_forms(&keywords, 0)?;
    let part = keywords.get_parsed("part")?.unwrap_or(Partition::WHOLE);
    let is_complete = keywords.is_true("concepts")?;
    let options = SenseReportOptions { all_concepts: is_complete, vector_parts: is_complete };
    let finder = build_finder(data, &keywords, &task)?;
    let callback_sender = task.callback_sender();
    let sink = Arc::new(sink);
    task.run(py, move |progress| {
        let words = select_word_indices(finder.model(), words.as_deref(), part, progress)?;
        let post_report = |report: SenseReport| {
            let sink = sink.clone();
            callback_sender
                .post(move |py| sink.call1(py, (pythonize::pythonize(py, &report)?,)).map(drop))
        };
        finder.for_each_inventory(
            &words,
            progress,
            |inventory| Ok(finder.build_report(&inventory, options)),
            post_report,
        )
    })
}

/// Returns a row of `word, before, form, after, features, source, line, sense, score` for each
/// sampled occurrence.
#[pyfunction]
pub fn build_concordance<'py>(
    py: Python<'py>,
    data: &Data,
    words: Vec<String>,
    keywords: Keywords,
) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    let task = Task::new();
    let forms = read_forms(&keywords, words.len())?;
    let finder = build_finder(data, &keywords, &task)?;
    let lines =
        task.run(py, move |progress| collect_concordance(&finder, &words, &forms, progress))?;
    convert_all(py, lines, |ConcordanceLine { word, example, label, features, .. }| {
        let occurrence = &example.occurrence;
        let (source, line) =
            example.citation.as_ref().map(|citation| (&citation.source, citation.line)).unzip();
        let (before, form, after) = (occurrence.before(), occurrence.form(), occurrence.after());
        (
            word,
            before,
            form,
            after,
            features,
            source,
            line,
            label.to_sense_number(),
            label.round_score(),
        )
            .into_pyobject(py)
    })
}

fn collect_concordance(
    finder: &SenseFinder,
    words: &[String],
    forms: &[String],
    progress: &Progress,
) -> Result<Vec<ConcordanceLine>> {
    let words = select_word_indices(finder.model(), Some(words), Partition::WHOLE, progress)?;
    if let [word] = words[..] {
        let forms = finder.find_forms(forms, progress);
        return finder.build_concordance(&finder.pool_inventory(word, &forms, progress)?);
    }
    let mut lines = Vec::new();
    finder.for_each_inventory(
        &words,
        progress,
        |inventory| finder.build_concordance(&inventory),
        |word_lines| {
            lines.extend(word_lines);
            Ok(())
        },
    )?;
    Ok(lines)
}

#[pyfunction]
pub fn build_sense_vectors(
    py: Python,
    data: &Data,
    words: Option<Vec<String>>,
    keywords: Keywords,
) -> PyResult<Data> {
    let task = Task::from_keywords(&keywords)?;
    let part = keywords.get_parsed("part")?.unwrap_or(Partition::WHOLE);
    let finder = build_finder(data, &keywords, &task)?;
    let projector = data.prepared.senses.vectors.get_or_build(py, (), || {
        let finder = get_base_finder(py, data)?;
        Task::from_keywords(&keywords)?
            .run(py, move |progress| SenseVectors::new(&finder, progress).map(Arc::new))
    })?;
    task.run(py, move |progress| {
        let words = select_word_indices(finder.model(), words.as_deref(), part, progress)?;
        let mut vectors = Vec::new();
        finder.for_each_inventory(
            &words,
            progress,
            |inventory| Ok(projector.compute_vectors(&inventory)),
            |word_vectors| {
                vectors.extend(word_vectors);
                Ok(())
            },
        )?;
        Ok(Data::new(Dataset::Vectors(SenseVectors::build_word_space(&vectors)?.into())))
    })
}

fn get_tagger(data: &Data, word: &str, keywords: &Keywords) -> PyResult<Arc<SenseTagger>> {
    let py = keywords.py();
    let word = find_word(data.model().map_err(to_exception)?, word)?;
    let forms = read_forms(keywords, 1)?;
    let build = || {
        let task = Task::new();
        let finder = build_finder(data, keywords, &task)?;
        let forms = forms.clone();
        task.run(py, move |progress| {
            finder.build_tagger(word, &finder.find_forms(&forms, progress), progress).map(Arc::new)
        })
    };
    let transformer = match EncoderChoice::new(keywords)? {
        // A callable may give other results in the next call.
        EncoderChoice::Callable(_) => return build(),
        EncoderChoice::Transformer(key) => Some(key),
        EncoderChoice::Counts => None,
    };
    let key = (word, forms.clone(), read_sense_options(keywords)?, transformer);
    data.prepared.senses.taggers.get_or_build(py, key, build)
}

/// Returns the sense number of each text, from 1, or 0 where there is no evidence.
#[pyfunction]
pub fn tag_texts<'py>(
    py: Python<'py>,
    data: &Data,
    word: &str,
    texts: Vec<PyBackedStr>,
    keywords: Keywords,
) -> PyResult<Array<'py, i64>> {
    let min_score = keywords.get("min_score")?;
    let mut tagger = get_tagger(data, word, &keywords)?;
    if let Some(min_score) = min_score {
        tagger =
            SenseTagger::clone(&tagger).with_min_score(min_score).map_err(to_exception)?.into();
    }
    let task = Task::new();
    let finder = build_finder(data, &keywords, &task)?;
    let is_small = texts.len() <= MAX_INLINE_TEXTS
        && matches!(EncoderChoice::new(&keywords)?, EncoderChoice::Counts);
    let job = move |progress: &Progress| {
        progress.start_stage("Tagging", texts.len() as u64);
        let mut numbers = Vec::with_capacity(texts.len());
        for chunk in texts.chunks(TEXTS_PER_CHUNK) {
            let lines = Vec::from_iter(chunk.iter().map(|text| &**text));
            let labels = finder.label_lines(&tagger, &lines, &progress.to_silent())?;
            numbers.extend(labels.iter().map(|label| SenseLabel::to_sense_number(label) as i64));
            progress.advance(chunk.len() as u64)?;
        }
        // Return `texts`, because dropping Python strings is faster with the GIL held.
        Ok((numbers, texts))
    };
    let (numbers, _) = task.run_inline_if(py, is_small, job)?;
    Ok(numbers.into_pyarray(py))
}
