//! Occurrence encoders: a transformer by name, or a Python callable.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use numpy::PyReadonlyArray2;
use polysem::senses::{Encoding, OccurrenceEncoder, TextOccurrence};
use polysem::transformer::MaskedLanguageModel;
use polysem::{Progress, Result};
use pyo3::prelude::*;

use crate::cache::Cache;
use crate::keywords::{Keywords, reject_conflict, reject_value};
use crate::work::{self, CallbackSender, Task};

pub type SharedEncoder = Arc<dyn OccurrenceEncoder>;

/// A Hugging Face name, or the absolute path of a directory with its latest modification time.
pub type TransformerKey = (PathBuf, Option<SystemTime>);

fn identify_transformer(name: PathBuf) -> TransformerKey {
    let Ok(entries) = name.read_dir() else { return (name, None) };
    let modification_times =
        entries.filter_map(|entry| entry.ok()?.path().metadata().ok()?.modified().ok());
    let latest_time = modification_times.max();
    (name.canonicalize().unwrap_or(name), latest_time)
}

static TRANSFORMERS: Cache<TransformerKey, SharedEncoder, 2> = Cache::new();

/// The encoder that the keywords `transformer` and `encoder` select.
pub enum EncoderChoice {
    Counts,
    Transformer(TransformerKey),
    Callable(Arc<Py<PyAny>>),
}

impl EncoderChoice {
    pub fn new(keywords: &Keywords) -> PyResult<Self> {
        let transformer = keywords.get::<PathBuf>("transformer")?;
        match (transformer, keywords.get_object("encoder")?) {
            (Some(_), Some(_)) => Err(reject_conflict("transformer", "encoder")),
            (Some(name), None) => Ok(Self::Transformer(identify_transformer(name))),
            (None, Some(function)) if function.is_callable() => {
                Ok(Self::Callable(function.unbind().into()))
            }
            (None, Some(value)) => Err(reject_value("encoder", &value, "a callable")),
            (None, None) => Ok(Self::Counts),
        }
    }

    /// Returns the encoder, or `None` for `Counts`. A callable is valid only while `task` runs.
    pub fn open(&self, py: Python, task: &Task) -> PyResult<Option<SharedEncoder>> {
        match self {
            Self::Counts => Ok(None),
            Self::Callable(function) => Ok(Some(Arc::new(CallableEncoder {
                function: function.clone(),
                callback_sender: task.callback_sender(),
            }))),
            Self::Transformer(key) => {
                let load = || {
                    let name = key.0.display().to_string();
                    let model =
                        work::run(py, move |progress| MaskedLanguageModel::open(&name, progress))?;
                    Ok(Arc::new(model) as SharedEncoder)
                };
                TRANSFORMERS.get_or_build(py, key.clone(), load).map(Some)
            }
        }
    }
}

#[derive(Debug)]
struct CallableEncoder {
    function: Arc<Py<PyAny>>,
    callback_sender: CallbackSender,
}

/// The result of `polysem._encoders.encode_occurrences`.
#[derive(FromPyObject)]
enum EncodedRows<'py> {
    Vectors(PyReadonlyArray2<'py, f32>),
    Features(Vec<Vec<(String, f32)>>),
}

impl OccurrenceEncoder for CallableEncoder {
    fn name(&self) -> String {
        "callable".to_owned()
    }

    fn encode(&self, word: &str, occurrences: &[TextOccurrence], _: &Progress) -> Result<Encoding> {
        if occurrences.is_empty() {
            return Ok(Encoding::default());
        }
        let function = self.function.clone();
        let word = word.to_owned();
        let occurrences = occurrences.to_vec();
        self.callback_sender.call(move |py| {
            let rows = occurrences.iter().map(|one| (&word, one.before(), one.form(), one.after()));
            let arguments = (function.bind(py), Vec::from_iter(rows));
            let encoded =
                py.import("polysem._encoders")?.call_method1("encode_occurrences", arguments)?;
            Ok(match encoded.extract()? {
                EncodedRows::Vectors(vectors) => {
                    Encoding::from_vectors(vectors.as_array().to_owned())
                }
                EncodedRows::Features(rows) => Encoding::from_features(rows),
            })
        })
    }
}
