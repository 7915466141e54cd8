//! Taggers in a file, so that senses are found once and their numbers stay fixed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use polysem_io::{Error, Progress, Result, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{SenseFinder, SenseTagger};

const FORMAT: &str = "polysem sense inventory 1";

/// The first line of the file.
#[derive(PartialEq, Serialize, Deserialize)]
struct Header {
    format: String,
    encoder: String,
    /// The checksums of the model's counts.
    model: BTreeMap<String, u32>,
}

/// The taggers of many words, read from JSON Lines: a [header](Self::format_header), and then
/// [a line](Self::format_line) for each word. A tagger is parsed when it is first requested.
#[derive(Clone, Debug)]
pub struct SavedInventory {
    file: String,
    text: Arc<String>,
    /// The line number and the byte range in `text` of each form's tagger.
    lines: HashMap<u32, (u64, Range<usize>)>,
}

impl SavedInventory {
    /// Returns the first line of a file of the taggers of `finder`.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    pub fn format_header(finder: &SenseFinder) -> Result<String> {
        format_json(&build_header(finder)?)
    }

    /// Returns the line of one tagger.
    ///
    /// # Errors
    ///
    /// Fails only if serialization does.
    pub fn format_line(tagger: &SenseTagger) -> Result<String> {
        format_json(tagger)
    }

    /// Reads the inventory at `source` for use with `finder`.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or is malformed, or if it is of another model or encoder.
    pub fn open(source: &Source, finder: &SenseFinder, progress: &Progress) -> Result<Self> {
        #[derive(Deserialize)]
        struct Forms {
            forms: Vec<u32>,
        }

        let file = source.name();
        let text = source.open()?.read_text(progress)?;
        let first_line = text.split_inclusive('\n').next().unwrap_or_default();
        check_header(&file, first_line, &build_header(finder)?)?;
        let mut lines = HashMap::default();
        let mut start = first_line.len();
        for (number, line) in (2..).zip(text[start..].split_inclusive('\n')) {
            if !line.trim().is_empty() {
                for form in parse_line::<Forms>(&file, number, line)?.forms {
                    lines.insert(form, (number, start..start + line.len()));
                }
            }
            start += line.len();
        }
        Ok(Self { file, text: text.into(), lines })
    }

    /// Returns the tagger that has the word index `form`, if there is one.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Malformed`] if its line is not a tagger.
    pub fn find_tagger(&self, form: u32) -> Result<Option<SenseTagger>> {
        let line = self.lines.get(&form);
        line.map(|(number, bytes)| parse_line(&self.file, *number, &self.text[bytes.clone()]))
            .transpose()
    }
}

fn build_header(finder: &SenseFinder) -> Result<Header> {
    Ok(Header {
        format: FORMAT.to_owned(),
        encoder: finder.encoder_name(),
        model: finder.model().compute_fingerprint()?,
    })
}

fn check_header(file: &str, line: &str, expected: &Header) -> Result<()> {
    let header = serde_json::from_str::<Header>(line).ok().filter(|header| header.format == FORMAT);
    let message = match header {
        Some(header) if header == *expected => return Ok(()),
        Some(header) if header.model != expected.model => {
            "the inventory was saved from another model".to_owned()
        }
        Some(header) => format!(
            "the inventory was saved with the encoder {:?}, but this run uses {:?}",
            header.encoder, expected.encoder
        ),
        None => "expected the header of a saved sense inventory, which `save_inventory` writes"
            .to_owned(),
    };
    Err(Error::at_line(file, 1, message))
}

fn format_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(Error::invalid)? + "\n")
}

fn parse_line<T: DeserializeOwned>(file: &str, number: u64, line: &str) -> Result<T> {
    serde_json::from_str(line)
        .map_err(|error| Error::at_line(file, number, format!("invalid tagger: {error}")))
}
