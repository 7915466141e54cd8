//! Saving and opening models.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::index_file::IndexState;
use super::{Model, Origin, TopPpmiIndex};
use crate::{CsrMatrix, Marginals, Matrix, OccurrenceIndex, Weighting};
use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Destination, Error, MemoryBudget, Progress, Result, Source};

/// The minimum number of nonzero counts for which the [`TopPpmiIndex`] is stored. A smaller model
/// computes it in milliseconds, and its file is a third of the size without it.
const MIN_ENTRIES_TO_STORE_TOP_PPMI: usize = 2_000_000;

const TOP_PPMI_MEMORY_WARNING: &str = "the memory budget is too small to store the default \
    context, so each query will compute it; `polysem convert` to another .psm file stores it";

/// The valid range of a nonzero marginal or frequency.
const SUM_RANGE: Range<f64> = 1e-100..1e150;
/// The factor by which a count may exceed its marginals, since decayed counts and their sums are
/// rounded separately.
const MAX_COUNT_TO_SUM_RATIO: f64 = 2.0;

#[derive(Serialize, Deserialize)]
struct Settings {
    origin: Origin,
    weighting: Weighting,
    /// Whether the model was counted with an occurrence index. Format version 1 lacks this field.
    #[serde(default)]
    has_index: bool,
}

impl Model {
    /// The kind that a model's file declares.
    pub const KIND: &str = "model";

    /// Opens a stored model, and the occurrence index beside it if that belongs to it.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, is corrupt, or is not a model.
    pub fn open(source: impl Into<Source>) -> Result<Self> {
        Self::from_stored(StoreReader::new(source.into().open()?)?)
    }

    /// Returns the model in a file whose header has been read.
    ///
    /// # Errors
    ///
    /// Fails if the file is corrupt, or is not a model.
    pub fn from_stored(file: StoreReader) -> Result<Self> {
        let Settings { origin, weighting, has_index } = file.read_settings(Self::KIND)?;
        let file = Arc::new(file);
        let words: polysem_io::Labels = file.read("words")?;
        let index = if file.contains("text") {
            // Format version 1 has the arrays of the index in the model's own file.
            IndexState::Open(OccurrenceIndex::from_arrays(file.clone(), words.len() as u32))
        } else if has_index {
            IndexState::find(&file)
        } else {
            IndexState::None
        };

        let mut model = Self {
            contexts: if origin.is_windowed() { words.clone() } else { file.read("contexts")? },
            words,
            frequencies: file.read("frequencies")?,
            marginals: Marginals {
                row_sums: file.read("row_sums")?,
                column_sums: file.read("column_sums")?,
            },
            origin,
            forms: file.contains("forms").then(|| file.read("forms")).transpose()?,
            weighting,
            counts: Arc::default(),
            top_ppmi: Arc::default(),
            index: index.into(),
            context_words: Arc::default(),
            is_reweighted: false,
            sample_builder: None,
            file: None,
            budget: MemoryBudget::default(),
        };
        let is_valid_sum = |sum: &f64| *sum == 0.0 || SUM_RANGE.contains(sum);
        for (name, sums, expected_length) in [
            ("frequencies", &model.frequencies, model.words.len()),
            ("row_sums", &model.marginals.row_sums, model.words.len()),
            ("column_sums", &model.marginals.column_sums, model.contexts.len()),
        ] {
            let is_valid = sums.len() == expected_length && sums.iter().all(is_valid_sum);
            file.ensure_valid(is_valid, name)?;
        }
        model.file = Some(file);
        Ok(model)
    }

    /// Returns the absolute path of the file that the model was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref()?.path()
    }

    /// Stores the model, and its occurrence index in a second file that only its owner can read:
    /// `wiki.psi` beside `wiki.psm`. On failure, existing files are unchanged.
    ///
    /// The files include the arrays that queries would otherwise derive on each run.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be written, or if the model's own files are corrupt.
    pub fn save(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        let destination = destination.into().with_progress(progress);
        let mut file = self.pack_counts()?;
        let counts = self.counts()?.csr();
        if counts.nonzero_count() >= MIN_ENTRIES_TO_STORE_TOP_PPMI {
            if self.fits_in_budget(TopPpmiIndex::estimate_bytes(counts)) {
                file.insert("salience", self.top_ppmi_with_progress(progress)?);
            } else {
                progress.warn(TOP_PPMI_MEMORY_WARNING);
            }
        }
        progress.start_stage("Writing", None);
        progress.advance(0)?;
        let file = file.finish(Self::KIND, &self.to_settings())?;
        // The model is written on a separate thread, since that mostly waits for the disk.
        let (model, index) = std::thread::scope(|scope| {
            let writer = scope.spawn(|| file.write_pending(&destination));
            let index = self.write_pending_index(&destination, progress);
            (writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), index)
        });
        let model = model?;
        match index? {
            Some(index) => index.commit().and_then(|()| model.commit()),
            None => self.commit_without_index(model, &destination),
        }
    }

    /// Returns the model as a stored file, for [`open`](Self::open) on [`Source::memory`] in
    /// another process. It has no text, and has the default context only if that was stored.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut file = self.pack_counts()?;
        if let Some(top_ppmi) = self.read_top_ppmi()? {
            file.insert("salience", &top_ppmi);
        }
        file.finish(Self::KIND, &self.to_settings())?.to_bytes()
    }

    pub(super) fn pack_counts(&self) -> Result<StoreWriter> {
        let mut file = StoreWriter::default();
        file.insert("words", &self.words);
        if !self.origin.is_windowed() {
            file.insert("contexts", &self.contexts);
        }
        if let Some(forms) = &self.forms {
            file.insert("forms", forms);
        }
        file.insert("frequencies", &self.frequencies);
        file.insert("row_sums", &self.marginals.row_sums);
        file.insert("column_sums", &self.marginals.column_sums);
        file.insert("counts", self.counts()?.csr());
        Ok(file)
    }

    fn to_settings(&self) -> Settings {
        let has_index = !matches!(*self.index, IndexState::None);
        Settings { origin: self.origin.clone(), weighting: self.weighting, has_index }
    }

    /// Reads and validates every part of the model's file and of its occurrence index.
    ///
    /// # Errors
    ///
    /// Fails if a part is corrupt, or its numbers cannot be counts.
    pub fn verify(&self) -> Result<()> {
        let counts = self.counts()?.csr();
        let Some(file) = &self.file else { return Ok(()) };
        file.verify()?;
        let row_sums = &self.marginals.row_sums[..];
        let column_sums = &self.marginals.column_sums[..];
        let are_counts_valid = counts.all_entries_satisfy(|row, column, count| {
            let min_sum = row_sums[row as usize].min(column_sums[column as usize]);
            Marginals::COUNT_RANGE.contains(&count) && count <= MAX_COUNT_TO_SUM_RATIO * min_sum
        });
        file.ensure_valid(are_counts_valid, "counts")?;
        if let Some(index) = self.occurrence_index()? {
            index.verify()?;
        }
        file.ensure_valid(
            self.read_top_ppmi()?.is_none_or(|top_ppmi| top_ppmi.is_valid()),
            "salience",
        )
    }

    fn shape(&self) -> [usize; 2] {
        [self.words.len(), self.contexts.len()]
    }

    pub(super) fn read_counts(&self) -> Result<Matrix> {
        let file = self.file.as_ref().ok_or_else(|| Error::invalid("the model has no counts"))?;
        let csr: CsrMatrix = file.read("counts")?;
        file.ensure_valid(csr.shape() == self.shape(), "counts")?;
        Matrix::new(self.words.clone(), self.contexts.clone(), csr)
    }

    pub(super) fn read_top_ppmi(&self) -> Result<Option<TopPpmiIndex>> {
        let Some(file) =
            self.file.as_ref().filter(|file| !self.is_reweighted && file.contains("salience"))
        else {
            return Ok(None);
        };
        let top_ppmi: TopPpmiIndex = file.read("salience")?;
        file.ensure_valid(top_ppmi.vectors.shape() == self.shape(), "salience")?;
        Ok(Some(top_ppmi))
    }
}
