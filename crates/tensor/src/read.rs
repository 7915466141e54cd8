//! Reads and sums files of tensor entries, in any format.

use polysem_io::TextReader;
use polysem_io::store::StoreReader;
use polysem_io::table::Table;
use polysem_io::{Error, Progress, Result, Source};
use serde::{Deserialize, Serialize};

use crate::{ColumnOrder, Tensor, TensorBuilder};
use polysem_corpus::conllu::{self, TripleOptions};
use polysem_corpus::internal::{create_sources_error, warn_on_duplicate_files};

/// The options of [`Tensor::read_with`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TensorReadOptions {
    /// The columns of a table that has no header.
    pub columns: Option<ColumnOrder>,
    /// The options for extracting triples from CoNLL-U files.
    pub triples: TripleOptions,
}

impl Tensor {
    /// Reads and sums tables of triples, the triples of CoNLL-U files, stored tensors and FROSTT
    /// files, whose names end in `.tns`. A source may be a directory.
    ///
    /// # Errors
    ///
    /// Returns `Io` if a file cannot be read, and `Malformed` if one is invalid, if their modes
    /// differ, or if they have no entry.
    pub fn read(sources: &[Source], progress: &Progress) -> Result<Self> {
        Self::read_with(sources, &TensorReadOptions::default(), progress)
    }

    /// Returns the files that [`read`](Self::read) reads. In a directory, those are all but hidden
    /// files, models, and the labels and maps of FROSTT files.
    ///
    /// # Errors
    ///
    /// Fails if a directory cannot be listed or has no files.
    pub fn list_input_files(sources: &[Source]) -> Result<Vec<Source>> {
        Source::expand_directories_excluding(
            sources,
            &["psm", "psi", "psf", "psv", "labels", "map"],
        )
    }

    /// Reads like [`read`](Self::read), with `options`.
    ///
    /// # Errors
    ///
    /// Returns the errors of [`read`](Self::read).
    pub fn read_with(
        sources: &[Source],
        options: &TensorReadOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let files = Self::list_input_files(sources)?;
        warn_on_duplicate_files(&files, progress);
        let sizes: Vec<_> = files.iter().map(Source::query_size).collect::<Result<_>>()?;
        // The first file determines the modes.
        let mut builder: Option<TensorBuilder> = None;
        for (source, size) in files.iter().zip(sizes) {
            let input = source.open()?;
            let tensor = if input.is_stored() {
                Self::from_stored(&StoreReader::new(input)?)?
            } else {
                progress.start_stage("Reading", size);
                let mut reader = input.into_text(progress)?;
                if conllu::has_conllu_extension(source)
                    || conllu::starts_like_conllu(reader.peek()?)
                {
                    builder.get_or_insert_default().add_conllu(
                        source,
                        reader,
                        &options.triples,
                        progress,
                    )?;
                    continue;
                }
                let text = reader.read_all()?;
                if source.extension().as_deref() == Some("tns") {
                    Self::from_tns(&text, source, progress)?
                } else {
                    let table = Table::from_text(text, source.clone());
                    let columns = options.columns.as_ref();
                    builder.get_or_insert_default().add_table(&table, columns, progress)?;
                    continue;
                }
            };
            if files.len() == 1 {
                return Ok(tensor);
            }
            let builder = builder.get_or_insert_with(|| TensorBuilder::new(tensor.mode_names()));
            builder.add_tensor(&tensor).map_err(|error| Error::in_file(source.name(), error))?;
        }
        builder.unwrap_or_default().finish().map_err(|error| create_sources_error(sources, error))
    }

    /// Sums the rows of a table of triples.
    ///
    /// # Errors
    ///
    /// Returns `Malformed` if a row is invalid, or if no weight is positive.
    pub fn from_table(table: &Table, progress: &Progress) -> Result<Self> {
        let mut builder = TensorBuilder::default();
        builder.add_table(table, None, progress)?;
        builder.finish().map_err(|error| Error::in_file(table.source().name(), error))
    }
}

impl TensorBuilder {
    fn add_conllu(
        &mut self,
        source: &Source,
        reader: TextReader,
        options: &TripleOptions,
        progress: &Progress,
    ) -> Result<()> {
        let mut result = self.check_names(&Self::default().mode_names());
        let mut has_triples = false;
        conllu::read_triples(reader, options, progress, |triple| {
            has_triples = true;
            if result.is_ok() {
                result = self.add(&triple, 1.0);
            }
        })?;
        if !has_triples {
            let reason = "no VERB has a NOUN or a PROPN for both its subject and its object";
            progress.warn(&format!("{} gives no triple: {reason}", source.name()));
        }
        self.add_file_name(source.file_name());
        result.map_err(|error| Error::in_file(source.name(), error))
    }
}
