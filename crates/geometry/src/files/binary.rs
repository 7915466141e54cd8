//! Reads word2vec's binary format: a header, then each word, a space and its `f32` values.

use std::io::{self, BufRead, BufReader, Read};

use polysem_io::{Encoding, Error, Input, Progress, Result};

use super::builder::SpaceBuilder;
use super::layout::Header;
use crate::WordSpace;

/// The limit on the byte length of a word. Reaching it indicates a corrupt file or another format.
const MAX_WORD_BYTES: u64 = 1 << 16;
const BUFFER_BYTES: usize = 1 << 18;
/// The number of entries between two progress reports.
pub const PROGRESS_INTERVAL: u64 = 1 << 10;

/// Reads delimited words and fixed-size numbers from a binary file.
pub struct BinaryReader {
    pub file_name: String,
    encoding: Option<Encoding>,
    bytes: BufReader<Box<dyn Read>>,
}

impl BinaryReader {
    pub fn new(input: Input) -> Self {
        Self {
            file_name: input.source().name(),
            encoding: input.source().encoding(),
            bytes: BufReader::with_capacity(BUFFER_BYTES, Box::new(input.into_reader())),
        }
    }

    /// Returns the bytes before the next `delimiter`, or before the end of the file.
    pub fn read_until(&mut self, delimiter: u8) -> Result<Vec<u8>> {
        let mut word = Vec::new();
        let result = self.bytes.by_ref().take(MAX_WORD_BYTES).read_until(delimiter, &mut word);
        let byte_count = result.map_err(|error| Error::io(&self.file_name, error))?;
        if byte_count as u64 == MAX_WORD_BYTES {
            return Err(self.file_error(format!(
                "a word has no delimiter within {MAX_WORD_BYTES} bytes: the file is corrupt or has \
                 another format"
            )));
        }
        word.pop_if(|last| *last == delimiter);
        Ok(word)
    }

    pub fn read_exact<T: bytemuck::Pod>(&mut self, values: &mut [T]) -> Result<()> {
        let result = self.bytes.read_exact(bytemuck::cast_slice_mut(values));
        result.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.file_error("the file is truncated"),
            _ => Error::io(&self.file_name, error),
        })
    }

    pub fn read_value<T: bytemuck::Pod>(&mut self) -> Result<T> {
        let mut value = [T::zeroed()];
        self.read_exact(&mut value)?;
        Ok(value[0])
    }

    /// Decodes `words`. Without an explicit encoding, invalid UTF-8 becomes U+FFFD.
    pub fn decode_words(&self, words: &[Vec<u8>]) -> Result<Vec<String>> {
        let decoded: Option<_> = words
            .iter()
            .map(|word| match self.encoding {
                Some(encoding) => encoding.decode(word).map(String::from),
                None => Some(String::from_utf8_lossy(word).into()),
            })
            .collect();
        decoded.ok_or_else(|| self.file_error("a word is not valid in the given `encoding`"))
    }

    pub fn file_error(&self, message: impl ToString) -> Error {
        Error::in_file(&self.file_name, message)
    }
}

pub fn read_vectors(input: Input, limit: usize, progress: &Progress) -> Result<WordSpace> {
    let mut reader = BinaryReader::new(input);
    let header = Header::parse(&reader.read_until(b'\n')?).ok_or_else(|| {
        reader.file_error("expected a header line with the numbers of words and dimensions")
    })?;
    let dimensions = header.validate_dimensions().map_err(|message| reader.file_error(message))?;
    let entry_count = header.word_count.min(limit as u64);
    progress.start_stage("Reading vectors", entry_count);

    let mut builder = SpaceBuilder::new(reader.file_name.clone(), "entry", dimensions);
    for first_entry in (1..=entry_count).step_by(PROGRESS_INTERVAL as usize) {
        let mut words = Vec::new();
        let mut values = Vec::new();
        for entry in first_entry..=entry_count.min(first_entry + PROGRESS_INTERVAL - 1) {
            let mut word = reader.read_until(b' ')?;
            // Some tools end each vector with a line break.
            word.drain(..word.iter().take_while(|byte| b"\r\n".contains(byte)).count());
            words.push(word);
            let start = values.len();
            values.resize(start + dimensions, 0.0);
            reader.read_exact(&mut values[start..]).map_err(|error| match error {
                Error::Malformed { .. } => {
                    reader.file_error(header.format_count_mismatch(entry - 1))
                }
                other => other,
            })?;
        }
        for ((entry, word), vector) in
            (first_entry..).zip(reader.decode_words(&words)?).zip(values.chunks(dimensions))
        {
            builder.push(&word, vector, entry);
        }
        progress.advance(words.len() as u64)?;
    }
    if builder.entry_count < limit && !reader.read_until(b' ')?.trim_ascii().is_empty() {
        return Err(reader.file_error(header.format_count_mismatch("more")));
    }
    builder.finish(progress)
}
