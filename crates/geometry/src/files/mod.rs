//! The file formats of word2vec, GloVe and fastText.

mod binary;
mod builder;
mod fasttext;
mod layout;
mod text;
mod write;

use polysem_io::store::StoreReader;
use polysem_io::{Destination, Input, Progress, Result, Source};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::WordSpace;

/// The format of a vector file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum VectorFormat {
    /// A line with the numbers of words and of dimensions, then a line for each word. fastText's
    /// `.vec` files have this format.
    Word2vec,
    /// The word2vec text format without its header line.
    Glove,
    /// word2vec's binary format.
    Binary,
    /// A complete fastText model. It is read-only.
    Fasttext,
    /// polysem's container format, which is the fastest to open.
    Stored,
}

impl VectorFormat {
    /// Returns the format that the extension of `destination` implies, such as `.vec` or `.bin`.
    pub fn from_file_name(destination: &Destination) -> Option<Self> {
        match destination.extension().as_deref() {
            _ if destination.is_stdout() => Some(Self::Word2vec),
            Some("txt" | "vec" | "w2v") => Some(Self::Word2vec),
            Some("glove") => Some(Self::Glove),
            Some("bin") => Some(Self::Binary),
            Some("psv") => Some(Self::Stored),
            _ => None,
        }
    }

    /// Detects the format from the first bytes of `input`. Unrecognised text gives `Glove`.
    ///
    /// # Errors
    ///
    /// Fails if `input` cannot be read.
    pub fn detect(input: &mut Input) -> Result<Self> {
        if input.is_stored() {
            return Ok(Self::Stored);
        }
        let head = input.peek(layout::SAMPLE_BYTES)?;
        Ok(if head.starts_with(&fasttext::SIGNATURE) {
            Self::Fasttext
        } else {
            layout::detect_format(&head)
        })
    }
}

impl WordSpace {
    /// Returns whether `input` starts like a word2vec, GloVe or fastText file.
    ///
    /// # Errors
    ///
    /// Fails if `input` cannot be read.
    pub fn is_vector_file(input: &mut Input) -> Result<bool> {
        if matches!(VectorFormat::detect(input)?, VectorFormat::Binary | VectorFormat::Fasttext) {
            return Ok(true);
        }
        let head = Source::memory("head", input.peek(layout::SAMPLE_BYTES)?).open();
        let text = head.and_then(|head| head.into_lossy_utf8().into_text(&Progress::default()));
        Ok(text.is_ok_and(|mut text| text.peek().is_ok_and(layout::starts_with_vector)))
    }
}

/// Reads the first `limit` vectors of `input`. Without a `format`, it is detected.
pub(crate) fn read_vectors(
    mut input: Input,
    format: Option<VectorFormat>,
    limit: usize,
    progress: &Progress,
) -> Result<WordSpace> {
    let format = match format {
        Some(format) => format,
        None => VectorFormat::detect(&mut input)?,
    };
    match format {
        VectorFormat::Stored => {
            Ok(WordSpace::from_stored(&StoreReader::new(input)?)?.truncate_vocabulary(limit))
        }
        VectorFormat::Binary => binary::read_vectors(input, limit, progress),
        VectorFormat::Fasttext => fasttext::read_vectors(input, limit, progress),
        VectorFormat::Word2vec | VectorFormat::Glove => text::read_vectors(input, limit, progress),
    }
}
