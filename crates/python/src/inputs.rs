//! Arguments that may be files, data frames, word lists or polysem's objects.

use std::path::PathBuf;

use bytesize::ByteSize;
use polysem::geometry::{VectorSource, WordSpaceOptions};
use polysem::io::table::{Delimiter, TableOptions};
use polysem::io::{Destination, Encoding, Labels, MemoryBudget};
use polysem::{Dataset, Error, Model, Progress, Result, Source};
use pyo3::call::PyCallArgs;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyString;

use crate::data::Data;
use crate::error::to_exception;
use crate::keywords::{Keywords, parse_notation};

/// Calls a function of `polysem._convert`, which knows the types of other Python packages.
pub fn call_converter<'py>(
    py: Python<'py>,
    function: &str,
    arguments: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import(intern!(py, "polysem._convert"))?.call_method1(function, arguments)
}

/// A file, or a data frame as its name, its CSV text and whether that has a header.
#[derive(FromPyObject)]
pub enum TableInput {
    Frame(String, PyBackedBytes, bool),
    File(PathBuf),
}

/// The keywords that say how text files are read.
#[derive(Clone, Default)]
pub struct ReadOptions {
    encoding: Option<Encoding>,
    table: TableOptions,
}

impl ReadOptions {
    pub fn from_keywords(keywords: &Keywords) -> PyResult<Self> {
        let table = TableOptions {
            delimiter: keywords.get_parsed("delimiter")?,
            has_header: keywords.get("header")?,
            skip_rows: keywords.get_or("skip_rows", 0)?,
            keeps_all_rows: false,
        };
        Ok(Self { encoding: keywords.get_parsed("encoding")?, table })
    }

    pub fn apply(&self, file: impl Into<Source>) -> Source {
        file.into().with_encoding(self.encoding).with_table_options(self.table)
    }

    pub fn to_source(&self, input: TableInput) -> Source {
        match input {
            TableInput::File(path) => self.apply(path),
            TableInput::Frame(name, text, has_header) => Source::memory(&name, text)
                .with_table_options(TableOptions {
                    delimiter: Some(Delimiter::COMMA),
                    has_header: Some(has_header),
                    skip_rows: 0,
                    keeps_all_rows: true,
                }),
        }
    }

    pub fn to_sources(&self, inputs: Vec<TableInput>) -> Vec<Source> {
        inputs.into_iter().map(|input| self.to_source(input)).collect()
    }
}

/// Literal words, and word list files.
#[derive(Default)]
pub struct WordList {
    pub words: Vec<String>,
    pub sources: Vec<Source>,
}

impl WordList {
    /// Returns `words`, followed by the words that `read_source` reads from each of `sources`.
    pub fn read(
        &self,
        read_source: fn(Source, &Progress) -> Result<Labels>,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let mut words = self.words.clone();
        for source in &self.sources {
            words.extend(read_source(source.clone(), progress)?.iter().map(str::to_owned));
        }
        Ok(words)
    }
}

/// One of polysem's objects, or its file.
#[derive(Clone)]
pub enum DataInput {
    Loaded(Data),
    File(Source),
}

impl DataInput {
    pub fn open(self, progress: &Progress) -> Result<Data> {
        match self {
            Self::Loaded(data) => Ok(data),
            Self::File(source) => Dataset::open(source, None, progress).map(Data::new),
        }
    }

    pub fn open_model(self) -> Result<Model> {
        match self {
            Self::Loaded(data) => data.model().cloned(),
            Self::File(source) => Model::open(source),
        }
    }

    pub fn open_vector_source(
        self,
        options: &WordSpaceOptions,
        progress: &Progress,
    ) -> Result<VectorSource> {
        match self {
            Self::Loaded(data) => data.to_vector_source(),
            Self::File(source) => VectorSource::open(source, options, progress),
        }
    }

    pub fn source(&self) -> Option<Source> {
        match self {
            Self::Loaded(_) => None,
            Self::File(source) => Some(source.clone()),
        }
    }
}

impl Keywords<'_> {
    pub fn get_data(&self, name: &'static str) -> PyResult<Option<DataInput>> {
        let Some(value) = self.get_object(name)? else { return Ok(None) };
        if let Some(data) = value.getattr_opt(intern!(self.py(), "_data"))? {
            return Ok(Some(DataInput::Loaded(data.extract()?)));
        }
        let read_options = ReadOptions::from_keywords(self)?;
        Ok(self.get::<PathBuf>(name)?.map(|path| DataInput::File(read_options.apply(path))))
    }

    pub fn require_data(&self, name: &'static str) -> PyResult<DataInput> {
        let expected = "a polysem object or its file";
        self.get_data(name)?
            .ok_or_else(|| to_exception(Error::invalid_parameter(name, "None", expected)))
    }

    /// Returns the files and data frames of a keyword.
    pub fn get_tables(&self, name: &'static str) -> PyResult<Vec<TableInput>> {
        let Some(value) = self.get_object(name)? else { return Ok(Vec::new()) };
        call_converter(self.py(), "to_table_inputs", (value, name))?.extract()
    }

    pub fn get_sources(&self, name: &'static str) -> PyResult<Vec<Source>> {
        Ok(ReadOptions::from_keywords(self)?.to_sources(self.get_tables(name)?))
    }

    pub fn get_source(&self, name: &'static str) -> PyResult<Option<Source>> {
        let mut sources = self.get_sources(name)?;
        if sources.len() > 1 {
            return Err(to_exception(Error::invalid_parameter(name, sources.len(), "1 table")));
        }
        Ok(sources.pop())
    }

    pub fn get_word_list(&self, name: &'static str) -> PyResult<Option<WordList>> {
        let read_options = ReadOptions::from_keywords(self)?;
        let Some(value) = self.get_object(name)? else { return Ok(None) };
        let (words, inputs) =
            call_converter(self.py(), "to_word_list", (value, name))?.extract()?;
        Ok(Some(WordList { words, sources: read_options.to_sources(inputs) }))
    }

    pub fn get_destination(&self, name: &'static str) -> PyResult<Option<Destination>> {
        match self.get::<PathBuf>(name)?.map(Destination::from) {
            Some(destination) if destination.is_stdout() => Err(to_exception(Error::invalid(
                format!("`{name}` must be a file, got \"-\" (standard output)"),
            ))),
            destination => Ok(destination),
        }
    }

    pub fn require_destination(&self, name: &'static str) -> PyResult<Destination> {
        self.get_destination(name)?
            .ok_or_else(|| to_exception(Error::invalid_parameter(name, "None", "a path")))
    }

    /// Returns strings of the form `KEY=VALUE`, which may be given as a mapping.
    pub fn get_assignments(&self, name: &'static str) -> PyResult<Vec<String>> {
        let Some(value) = self.get_object(name)? else { return Ok(Vec::new()) };
        call_converter(self.py(), "to_assignments", (value, name))?.extract()
    }

    /// Returns the budget of `memory`, which spills to `temp_dir` or else to `default_directory`.
    pub fn get_budget(&self, default_directory: Option<PathBuf>) -> PyResult<MemoryBudget> {
        let default = polysem::CountOptions::default().memory.total_bytes();
        let bytes = match self.get_object("memory")? {
            Some(value) if value.is_instance_of::<PyString>() => {
                let size: ByteSize = parse_notation("memory", value.extract()?)?;
                size.as_u64().try_into().unwrap_or(usize::MAX)
            }
            _ => self.get_or("memory", default as f64)? as usize,
        };
        if bytes < MemoryBudget::MIN_BYTES {
            let expected = format!("at least {} bytes", MemoryBudget::MIN_BYTES);
            return Err(to_exception(Error::invalid_parameter("memory", bytes, expected)));
        }
        match self.get::<PathBuf>("temp_dir")?.or(default_directory) {
            Some(path) if !path.is_dir() => {
                Err(to_exception(Error::in_file(path.display(), "no such directory")))
            }
            Some(path) => Ok(MemoryBudget::from(bytes).with_spill_directory(path)),
            None => Ok(bytes.into()),
        }
    }
}
