//! Counting files, Python's texts, and shards.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, sync_channel};

use polysem::corpus::{
    self, CorpusReadOptions, MecabDictionary, MergeOptions, Phrases, VocabularyFiles,
    VocabularyOptions, WordFrequencies,
};
use polysem::io::Labels;
use polysem::io::store::StoreReader;
use polysem::matrix::{CooccurrenceOptions, Window};
use polysem::{CountOptions, Error, Model, Progress, Result, Source};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyIterator, PyString};

use crate::data::Data;
use crate::inputs::ReadOptions;
use crate::keywords::{Keywords, parse_choice, parse_notation, reject_conflict};
use crate::monitor::ProgressMonitor;
use crate::work::{self, Task};

/// The size of a batch of texts that is sent to the counting threads.
const BATCH_BYTES: usize = 1 << 20;
const QUEUE_CAPACITY: usize = 4;

fn read_cooccurrence_options(keywords: &Keywords) -> PyResult<CooccurrenceOptions> {
    let mut window = match keywords.get_object("window")? {
        Some(_) => parse_notation("window", &keywords.get_terms("window")?.join(","))?,
        None => Window::default(),
    };
    match keywords.get_literal("side", &["left", "right", "both"])?.as_deref() {
        Some("left") => window.right = 0,
        Some("right") => window.left = 0,
        _ => {}
    }
    let boundaries = keywords.get_terms("stop_at")?;
    Ok(CooccurrenceOptions {
        tokens: keywords.get_choice("tokens")?.unwrap_or_default(),
        lemmas: keywords.is_true("lemmas")?,
        unit: keywords.get_choice("unit")?,
        dictionary: None,
        contexts: keywords.get_choice("contexts")?.unwrap_or_default(),
        window,
        decay: keywords.get_choice("decay")?.unwrap_or_default(),
        stop_at: boundaries
            .iter()
            .map(|name| parse_choice("stop_at", name))
            .collect::<PyResult<_>>()?,
    })
}

/// Converts the vocabulary keywords, and reads the word list files that they name.
fn read_vocabulary_options(keywords: &Keywords) -> PyResult<VocabularyOptions> {
    let default = VocabularyOptions::default();
    let max_size = keywords.get_or("vocab", default.max_size)?;
    let min_word_count = keywords.get_or("min_word_count", default.min_word_count)?;
    let fixed = keywords.get_word_list("vocab_file")?;
    if fixed.is_some() && max_size != default.max_size {
        return Err(reject_conflict("vocab_file", "vocab"));
    }
    let stop = keywords.get_word_list("stop_words")?.unwrap_or_default();
    let include = keywords.get_word_list("include")?.unwrap_or_default();
    work::run(keywords.py(), move |progress| {
        let files = VocabularyFiles { fixed: None, stop: stop.sources, include: include.sources };
        let file_words = files.read(progress)?;
        let fixed = fixed.map(|list| list.read(Labels::read_words, progress)).transpose()?;
        Ok(VocabularyOptions {
            max_size,
            min_word_count,
            fixed: fixed.map(Labels::from_iter),
            stop: file_words.stop.iter().chain(stop.words.iter().map(String::as_str)).collect(),
            include: file_words
                .include
                .iter()
                .chain(include.words.iter().map(String::as_str))
                .collect(),
        })
    })
}

fn read_phrases(keywords: &Keywords) -> PyResult<Phrases> {
    let value = keywords.get_object("phrases")?;
    if value
        .is_some_and(|value| value.extract::<&str>().is_ok_and(|name| name == Phrases::AUTO_NAME))
    {
        return Ok(Phrases::Auto);
    }
    let Some(list) = keywords.get_word_list("phrases")? else { return Ok(Phrases::None) };
    work::run(keywords.py(), move |progress| {
        Ok(Phrases::List(list.read(Phrases::read_list, progress)?.iter().collect()))
    })
}

fn read_merge_options(keywords: &Keywords) -> PyResult<MergeOptions> {
    let default = CountOptions::default();
    Ok(MergeOptions {
        min_count: keywords.get_or("min_count", default.min_count)?,
        keep_text: keywords.get_or("keep_text", default.keep_text)?,
        memory: keywords.get_budget(None)?,
    })
}

fn read_count_options(keywords: &Keywords) -> PyResult<CountOptions> {
    let MergeOptions { min_count, keep_text, memory } = read_merge_options(keywords)?;
    let reading = CorpusReadOptions {
        format: keywords.get_choice("from_")?,
        field: keywords.get_or("field", CorpusReadOptions::default().field)?,
        columns: keywords.get("columns")?,
        skip_bad: keywords.is_true("skip_bad")?,
        dictionary: keywords.get::<PathBuf>("dictionary")?.map(MecabDictionary::new),
    };
    let rules = read_cooccurrence_options(keywords)?;
    let words = read_vocabulary_options(keywords)?;
    let phrases = read_phrases(keywords)?;
    Ok(CountOptions { rules, words, phrases, reading, min_count, keep_text, memory })
}

/// Files, and the options to count them by.
#[pyclass(frozen, module = "polysem._native")]
#[derive(Clone)]
pub struct Corpus {
    sources: Vec<Source>,
    options: CountOptions,
}

/// The path of a file, and whether it was found in a directory and so may be empty.
type ListedFile = (OsString, bool);

impl Corpus {
    fn run<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&[Source], &CountOptions, &Progress) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Self { sources, options } = self.clone();
        work::run(py, move |progress| job(&sources, &options, progress))
    }
}

#[pymethods]
impl Corpus {
    #[new]
    fn new(files: Vec<ListedFile>, keywords: Keywords) -> PyResult<Self> {
        let read_options = ReadOptions::from_keywords(&keywords)?;
        let sources = files
            .into_iter()
            .map(|(path, may_be_empty)| read_options.apply(path).with_may_be_empty(may_be_empty));
        Ok(Self { sources: sources.collect(), options: read_count_options(&keywords)? })
    }

    fn count(&self, py: Python) -> PyResult<Data> {
        self.run(py, polysem::count).map(Data::from_model)
    }

    /// Lists the directories, and groups the files into at most `max_count` shards.
    fn list_shards(&self, py: Python, max_count: NonZeroUsize) -> PyResult<Vec<Vec<ListedFile>>> {
        let shards =
            self.run(py, move |sources, _, _| corpus::split_into_shards(sources, max_count))?;
        let describe = |file: &Source| (file.path().into(), file.may_be_empty());
        Ok(shards.iter().map(|files| files.iter().map(describe).collect()).collect())
    }

    /// Returns the fixed vocabulary, the stop words and the included words, as they were read.
    fn get_word_lists(&self) -> (Option<Vec<&str>>, Vec<&str>, Vec<&str>) {
        let VocabularyOptions { fixed, stop, include, .. } = &self.options.words;
        (
            fixed.as_ref().map(|words| words.iter().collect()),
            stop.iter().collect(),
            include.iter().collect(),
        )
    }

    /// Returns the phrases that every shard must be counted with, which it learns if necessary.
    fn resolve_phrases(&self, py: Python) -> PyResult<Option<Vec<String>>> {
        let phrases = self.run(py, |sources, options, progress| match &options.phrases {
            Phrases::None => Ok(None),
            Phrases::Auto => corpus::learn_phrases(sources, options, progress).map(Some),
            Phrases::List(labels) => Ok(Some(labels.clone())),
        })?;
        Ok(phrases.map(|labels| labels.iter().map(str::to_owned).collect()))
    }

    fn count_frequencies(&self, py: Python) -> PyResult<Vec<u8>> {
        self.run(py, |sources, options, progress| {
            serialize_frequencies(&WordFrequencies::read(sources, options, progress)?)
        })
    }

    fn select_vocabulary(&self, py: Python, frequencies: PyBackedBytes) -> PyResult<Vec<String>> {
        let words = self.run(py, move |_, options, progress| {
            deserialize_frequencies(&frequencies)?.select_vocabulary(options, progress)
        })?;
        Ok(words.iter().map(str::to_owned).collect())
    }

    fn count_shard(&self, py: Python, vocabulary: Vec<String>) -> PyResult<Data> {
        self.run(py, move |sources, options, progress| {
            corpus::count_shard(sources, vocabulary.iter().collect(), options, progress)
                .map(Data::from_model)
        })
    }
}

#[pyfunction]
pub fn sum_frequencies(py: Python, shards: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
    work::run(py, move |_| {
        let shards = shards.iter().map(|bytes| deserialize_frequencies(bytes));
        serialize_frequencies(&WordFrequencies::sum(&shards.collect::<Result<Vec<_>>>()?))
    })
}

/// Returns the form in which word frequencies are sent between the machines of a cluster.
fn serialize_frequencies(frequencies: &WordFrequencies) -> Result<Vec<u8>> {
    serde_json::to_vec(frequencies).map_err(Error::invalid)
}

fn deserialize_frequencies(frequencies: &[u8]) -> Result<WordFrequencies> {
    serde_json::from_slice(frequencies).map_err(Error::invalid)
}

#[derive(FromPyObject)]
pub enum Shard {
    Model(Data),
    File(PathBuf),
}

#[pyfunction]
pub fn merge_models(py: Python, shards: Vec<Shard>, keywords: Keywords) -> PyResult<Data> {
    let options = read_merge_options(&keywords)?;
    work::run(py, move |progress| {
        let mut named_shards = Vec::new();
        for (number, shard) in (1..).zip(shards) {
            named_shards.push(match shard {
                Shard::Model(data) => (format!("model {number}"), data),
                Shard::File(path) => {
                    let source = Source::from(path);
                    let model = Model::from_stored(StoreReader::new_evictable(source.open()?)?)?;
                    (source.name(), Data::from_model(model))
                }
            });
        }
        let mut models = Vec::new();
        for (name, data) in &named_shards {
            models.push((name.as_str(), data.model()?));
        }
        corpus::merge_models(&models, &options, progress).map(Data::from_model)
    })
}

/// Iterates over `texts` on the calling thread, while the thread pool counts them.
#[pyfunction]
pub fn count_texts(py: Python, texts: Bound<PyIterator>, keywords: Keywords) -> PyResult<Data> {
    let options = read_count_options(&keywords)?;
    let (sender, receiver) = sync_channel::<Vec<String>>(QUEUE_CAPACITY);
    let count = move |progress: &Progress| {
        polysem::count_texts(receiver.into_iter().flatten(), &options, progress)
    };
    Task::new()
        .run_with_producer(py, count, |monitor| send_texts(texts, sender, monitor))
        .map(Data::from_model)
}

fn send_texts(
    texts: Bound<PyIterator>,
    sender: SyncSender<Vec<String>>,
    monitor: &mut ProgressMonitor,
) -> PyResult<()> {
    let py = texts.py();
    let mut batch = Vec::new();
    let mut batch_bytes = 0;
    for (index, text) in texts.enumerate() {
        let text = text?;
        let Ok(text) = text.cast::<PyString>() else {
            let kind = text.get_type().name()?;
            return Err(PyTypeError::new_err(format!("text {index} must be a str, got a {kind}")));
        };
        // `to_str` would leave a second copy in every string that is not ASCII.
        let text = String::from_utf8(text.encode_utf8()?.as_bytes().to_vec())?;
        batch_bytes += text.len() + size_of::<String>();
        batch.push(text);
        if batch_bytes >= BATCH_BYTES {
            batch_bytes = 0;
            // If the receiver was dropped, counting has failed and the job returns its error.
            if py.detach(|| sender.send(std::mem::take(&mut batch)).is_err()) {
                return Ok(());
            }
            monitor.poll(py)?;
        }
    }
    py.detach(|| _ = sender.send(batch));
    Ok(())
}
