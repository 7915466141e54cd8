//! Finding, checking and writing the occurrence index that belongs to a model.

use std::fs;
use std::path::PathBuf;

use super::Model;
use crate::OccurrenceIndex;
use crate::occurrences::{Fingerprint, IndexSettings};
use polysem_io::internal::PendingFile;
use polysem_io::internal::list_index_paths;
use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Destination, Error, Progress, Result, Source};

/// The parts of a model's file whose checksums are its fingerprint. None depends on the order of
/// the corpus.
const FINGERPRINT_PARTS: [&str; 7] =
    ["words", "contexts", "forms", "frequencies", "row_sums", "column_sums", "counts"];

/// Computes the [`OccurrenceIndex::SAMPLES`] arrays. It is a callback because the SVD is in another
/// crate.
pub(super) type SampleBuilder = fn(&Model, &Progress) -> Result<StoreWriter>;

#[derive(Debug)]
pub(super) enum IndexState {
    /// The model was made without an index.
    None,
    Open(OccurrenceIndex),
    /// The model was made with an index, which is unavailable for this reason.
    Unavailable(String),
    /// The index is corrupt. Only a query that reads the index fails.
    Corrupt {
        file: String,
        message: String,
    },
}

impl IndexState {
    /// Opens the index beside `model_file`, or beside the target of that link.
    pub fn find(model_file: &StoreReader) -> Self {
        let mut first_failure = None;
        let target = model_file.path().and_then(|path| path.canonicalize().ok());
        let model_paths = model_file.path().into_iter().chain(target.as_deref());
        let index_paths: Vec<PathBuf> = model_paths.flat_map(list_index_paths).collect();
        for path in index_paths.iter().filter(|path| path.exists()) {
            match Self::open(path.into(), model_file) {
                state @ Self::Open(_) => return state,
                failure => first_failure = first_failure.or(Some(failure)),
            }
        }
        first_failure.unwrap_or_else(|| match index_paths.first() {
            Some(path) => Self::open(path.into(), model_file),
            None => Self::Unavailable("the model was not read from a file".to_owned()),
        })
    }

    /// Opens `source`, which is an index or a model of format version 1.
    fn open(source: Source, model_file: &StoreReader) -> Self {
        match open_matching_index(&source, model_file) {
            Ok(Some(index)) => Self::Open(index),
            Ok(None) => Self::Unavailable(format!("{} belongs to another model", source.name())),
            Err(Error::Malformed { file, message, .. }) => Self::Corrupt { file, message },
            Err(Error::Io { file, source }) if source.kind() == std::io::ErrorKind::NotFound => {
                Self::Unavailable(format!("{file} is missing"))
            }
            Err(error) => Self::Unavailable(error.to_string()),
        }
    }
}

fn open_matching_index(
    source: &Source,
    model_file: &StoreReader,
) -> Result<Option<OccurrenceIndex>> {
    let file = model_file.open_companion(source.open()?)?;
    let vocabulary_size = model_file.get_array_length("frequencies") as u32;
    let fingerprint = if file.kind() == Model::KIND && file.contains("text") {
        file.get_checksums(&FINGERPRINT_PARTS)
    } else {
        file.read_settings::<IndexSettings>(OccurrenceIndex::KIND)?.fingerprint
    };
    let is_match = fingerprint == model_file.get_checksums(&FINGERPRINT_PARTS);
    Ok(is_match.then(|| OccurrenceIndex::from_arrays(file.into(), vocabulary_size)))
}

impl Model {
    /// Returns the text that the model was counted from, if it was stored and is available.
    ///
    /// [`save`](Self::save) writes it to a separate file, which [`open`](Self::open) finds.
    ///
    /// # Errors
    ///
    /// Fails if that file is corrupt.
    pub fn occurrence_index(&self) -> Result<Option<&OccurrenceIndex>> {
        match &*self.index {
            IndexState::Open(index) => Ok(Some(index)),
            IndexState::None | IndexState::Unavailable(_) => Ok(None),
            IndexState::Corrupt { file, message } => Err(Error::in_file(file, message)),
        }
    }

    /// Returns the reason if the model was counted with an occurrence index that is unavailable.
    pub fn missing_index_reason(&self) -> Option<&str> {
        if let IndexState::Unavailable(reason) = &*self.index { Some(reason) } else { None }
    }

    /// Warns that senses come from counts alone, if they would come from an index that is
    /// unavailable.
    pub fn report_missing_index(&self, progress: &Progress) {
        if let Some(reason) = self.missing_index_reason().filter(|_| self.origin.is_windowed()) {
            progress.warn(&format!(
                "senses come from counts alone, without the occurrence index: {reason}"
            ));
        }
    }

    /// Opens the occurrence index of a stored model from `source` instead of the default path. If
    /// `source` is missing or belongs to another model, the model has no index.
    pub fn with_index_from(mut self, source: impl Into<Source>) -> Self {
        if let Some(model_file) = &self.file {
            self.index = IndexState::open(source.into(), model_file).into();
        }
        self
    }

    /// Returns the occurrence index as a stored file, for
    /// [`with_index_from`](Self::with_index_from) in another process. It holds the corpus.
    ///
    /// # Errors
    ///
    /// Fails if the index is corrupt.
    pub fn index_to_bytes(&self) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.occurrence_index()? else { return Ok(None) };
        let mut file = StoreWriter::default();
        index.pack(&mut file)?;
        file.finish(OccurrenceIndex::KIND, &self.compute_index_settings()?)?.to_bytes().map(Some)
    }

    /// Sets the function with which [`save`](Self::save) computes missing samples.
    #[doc(hidden)]
    #[must_use]
    pub fn with_sample_builder(self, builder: SampleBuilder) -> Self {
        Self { sample_builder: Some(builder), ..self }
    }

    /// Returns the file of the occurrence index, if it has samples.
    #[doc(hidden)]
    pub fn find_sample_file(&self) -> Result<Option<&StoreReader>> {
        let file = self.occurrence_index()?.and_then(OccurrenceIndex::file);
        Ok(file.filter(|file| file.contains(OccurrenceIndex::SAMPLES)))
    }

    /// Returns the stored samples, or else computes them.
    fn pack_samples(&self, progress: &Progress) -> Result<StoreWriter> {
        if let Some(file) = self.find_sample_file()? {
            return file.copy_part(OccurrenceIndex::SAMPLES);
        }
        if let Some(build_samples) = self.sample_builder {
            return build_samples(self, progress);
        }
        if self.origin.is_windowed() {
            progress.warn(
                "the occurrence index has no sampled positions, so each sense query will \
                 compute them; save the result of `sample_on_save` to store them",
            );
        }
        Ok(StoreWriter::default())
    }

    /// Writes the index of a model that is saved to `destination`.
    pub(super) fn write_pending_index(
        &self,
        destination: &Destination,
        progress: &Progress,
    ) -> Result<Option<PendingFile>> {
        let Some(index) = self.occurrence_index()? else { return Ok(None) };
        let Some(index_destination) = destination.to_index_destination() else {
            let name = destination.name();
            progress.warn(&format!("only the counts are written to {name}, without the index"));
            return Ok(None);
        };
        destination.check_index(&[])?;
        let mut file = self.pack_samples(progress)?;
        index.pack(&mut file)?;
        let settings = self.compute_index_settings()?;
        progress.start_stage("Writing", None);
        progress.advance(0)?;
        file.finish(OccurrenceIndex::KIND, &settings)?.write_pending(&index_destination).map(Some)
    }

    /// Returns the checksums of the counts, which identify the model.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    pub fn compute_fingerprint(&self) -> Result<Fingerprint> {
        match &self.file {
            Some(file) => Ok(file.get_checksums(&FINGERPRINT_PARTS)),
            None => Ok(self.pack_counts()?.compute_checksums()),
        }
    }

    fn compute_index_settings(&self) -> Result<IndexSettings> {
        let fingerprint = self.compute_fingerprint()?;
        Ok(IndexSettings { vocabulary_size: self.words.len() as u32, fingerprint })
    }

    /// Commits a model that has no index to write. The index of the model that it replaces is
    /// deleted, so that the text of a corpus does not outlive its model.
    pub(super) fn commit_without_index(
        &self,
        pending_model: PendingFile,
        destination: &Destination,
    ) -> Result<()> {
        let mut stale_index = None;
        if let Some(index) =
            destination.to_index_destination().filter(|index| index.path().exists())
            && let Ok(old_file) = Source::from(destination.path()).open().and_then(StoreReader::new)
            && let Ok(Some(_)) = open_matching_index(&index.path().into(), &old_file)
        {
            // A model that lacks its index may be replacing a copy of itself that has it.
            let is_still_needed = self.missing_index_reason().is_some()
                && self.compute_fingerprint()? == old_file.get_checksums(&FINGERPRINT_PARTS);
            stale_index = Some(index).filter(|_| !is_still_needed);
        }
        pending_model.commit()?;
        let Some(index) = stale_index else { return Ok(()) };
        fs::remove_file(index.path()).map_err(|error| Error::io(index.name(), error))
    }
}
