//! The occurrence index: the text of a corpus, which is stored separately from its model.

mod block;
mod source_text;
mod tokens;
mod writer;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use once_cell::race::OnceBox;
use serde::{Deserialize, Serialize};

pub use block::TextBlock;
pub use source_text::{Occurrence, SourceText};
pub use tokens::TokenStream;
pub use writer::SourceTextWriter;

use polysem_io::internal::IdArray;
use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Error, Result};

/// The checksum of each array of a model's counts, by name.
pub(crate) type Fingerprint = BTreeMap<String, u32>;

#[derive(Serialize, Deserialize)]
pub(crate) struct IndexSettings {
    pub vocabulary_size: u32,
    pub fingerprint: Fingerprint,
}

/// The text that a [`Model`](crate::Model) was counted from, or a sample of it.
///
/// It has the text twice: as a [`TokenStream`] of word ids, in which occurrences are found, and as
/// the verbatim [`SourceText`], in which they are [located](Self::locate). Both are read from a
/// file on first use.
#[derive(Debug)]
pub struct OccurrenceIndex {
    vocabulary_size: u32,
    tokens: OnceBox<TokenStream>,
    source_text: OnceBox<Option<SourceText>>,
    file: Option<Arc<StoreReader>>,
}

impl OccurrenceIndex {
    /// The kind that its file declares.
    pub const KIND: &str = "occurrence index";

    /// The name of the arrays that have sampled positions of each word, and word vectors.
    #[doc(hidden)]
    pub const SAMPLES: &str = "uses";

    /// Builds an index from the ids of a [`TokenStream`] and the corresponding text.
    #[doc(hidden)]
    pub fn new(ids: IdArray, vocabulary_size: u32, source_text: Option<SourceText>) -> Self {
        Self {
            vocabulary_size,
            tokens: OnceBox::with_value(TokenStream { ids, vocabulary_size }.into()),
            source_text: OnceBox::with_value(source_text.into()),
            file: None,
        }
    }

    /// Returns the index in a file whose header has been read.
    ///
    /// # Errors
    ///
    /// Fails if the file is not an occurrence index.
    pub fn from_stored(file: StoreReader) -> Result<Self> {
        let settings: IndexSettings = file.read_settings(Self::KIND)?;
        Ok(Self::from_arrays(file.into(), settings.vocabulary_size))
    }

    /// Returns the index in the arrays of `file`, which may be a model of format version 1.
    pub(crate) fn from_arrays(file: Arc<StoreReader>, vocabulary_size: u32) -> Self {
        Self {
            vocabulary_size,
            tokens: OnceBox::new(),
            source_text: OnceBox::new(),
            file: Some(file),
        }
    }

    /// Returns the file that the index was opened from.
    pub fn file(&self) -> Option<&StoreReader> {
        self.file.as_deref()
    }

    /// Returns the absolute path of the index's file, or `None` if it was a stream or in memory.
    pub fn path(&self) -> Option<&Path> {
        self.file()?.path()
    }

    /// Returns the text as word ids.
    ///
    /// # Errors
    ///
    /// Fails if the file is corrupt.
    pub fn tokens(&self) -> Result<&TokenStream> {
        self.tokens.get_or_try_init(|| {
            let file = self.file().ok_or_else(|| Error::invalid("the index has no tokens"))?;
            let ids = file.read("text")?;
            Ok(TokenStream { ids, vocabulary_size: self.vocabulary_size }.into())
        })
    }

    /// Returns the verbatim text, or `None` for format version 1, which did not store it.
    ///
    /// # Errors
    ///
    /// Fails if the file is corrupt.
    pub fn source_text(&self) -> Result<Option<&SourceText>> {
        let source_text = self.source_text.get_or_try_init(|| {
            let Some(file) = self.file().filter(|file| file.contains("verbatim")) else {
                return Ok(Box::new(None));
            };
            let source_text: SourceText = file.read("verbatim")?;
            let id_count = self.tokens()?.ids.len() as u64;
            file.ensure_valid(source_text.id_count() == id_count, "verbatim")?;
            Result::<_>::Ok(Box::new(Some(source_text)))
        })?;
        Ok(source_text.as_ref())
    }

    /// Returns the source, the line number and the verbatim line of the token at `position` in the
    /// [token stream](Self::tokens), or `None` if the index has no verbatim text.
    ///
    /// This decompresses one block of text, or up to three for a line that crosses blocks.
    ///
    /// # Errors
    ///
    /// Fails if `position` is out of range, or the file is corrupt.
    pub fn locate(&self, position: u64) -> Result<Option<Occurrence>> {
        self.source_text()?.map(|text| text.locate(position)).transpose()
    }

    /// Reads and validates every array of the file.
    ///
    /// # Errors
    ///
    /// Fails if one is corrupt.
    pub fn verify(&self) -> Result<()> {
        let Some(file) = self.file() else { return Ok(()) };
        file.verify()?;
        // The two extra ids are those of an unknown word and of a line end.
        let id_bound = self.vocabulary_size as usize + 2;
        file.ensure_valid(self.tokens()?.ids.are_all_below(id_bound), "text")?;
        self.source_text().map(drop)
    }

    pub(crate) fn pack(&self, file: &mut StoreWriter) -> Result<()> {
        file.insert("text", &self.tokens()?.ids);
        if let Some(source_text) = self.source_text()? {
            file.insert("verbatim", source_text);
        }
        Ok(())
    }
}
