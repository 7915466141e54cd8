//! Writes vectors in the formats of word2vec and GloVe.

use std::io;

use polysem_io::{Destination, Error, Output, Progress, Result};
use rayon::prelude::*;

use super::VectorFormat;
use crate::WordSpace;

/// The approximate number of values that are formatted in parallel before each write.
const BATCH_VALUES: usize = 1 << 19;

impl WordSpace {
    /// Writes every vector densely, even from a sparse space. The values round-trip exactly.
    ///
    /// In the word2vec and GloVe formats, whitespace in a word is replaced with `_`, with a warning.
    ///
    /// # Errors
    ///
    /// Fails if `destination` cannot be written, if `format` is fastText's, if that replacement
    /// makes two words equal, or if a sparse space is too large to store densely.
    pub fn save(
        &self,
        destination: impl Into<Destination>,
        format: VectorFormat,
        progress: &Progress,
    ) -> Result<()> {
        let destination = destination.into();
        match format {
            VectorFormat::Stored => return self.save_stored(&destination, progress),
            VectorFormat::Fasttext => {
                return Err(Error::invalid_parameter(
                    "format",
                    format,
                    "a writable format, such as word2vec",
                ));
            }
            _ => {}
        }
        let mut renamed_words = self.words().iter().filter(|word| word.contains(is_word_delimiter));
        let collision = renamed_words
            .clone()
            .find(|word| self.words().contains(&word.replace(is_word_delimiter, "_")));
        if let Some(word) = collision {
            return Err(Error::invalid(format!(
                "{word:?} collides with another word once its spaces are replaced with _; \
                 write .psv to preserve spaces"
            )));
        }
        if let Some(word) = renamed_words.next() {
            progress.warn(&format!("spaces are written as _ in {word:?} and in any other word"));
        }
        progress.start_stage("Writing", self.len() as u64);
        let result = destination.write(|output| self.write_vectors(output, format, progress));
        // A cancellation arrives as an I/O error, and `advance` restores its kind.
        result.or_else(|error| progress.advance(0).and(Err(error)))
    }

    fn write_vectors(
        &self,
        output: &mut Output,
        format: VectorFormat,
        progress: &Progress,
    ) -> io::Result<()> {
        if format != VectorFormat::Glove {
            writeln!(output, "{} {}", self.len(), self.dimensions())?;
        }
        let words = Vec::from_iter(0..self.len() as u32);
        for batch in words.chunks(BATCH_VALUES.div_ceil(self.dimensions().max(1))) {
            let entries: Vec<_> =
                batch.par_iter().map(|&word| self.encode_entry(word, format)).collect();
            for entry in &entries {
                output.write_all(entry)?;
            }
            progress.advance(batch.len() as u64).map_err(io::Error::other)?;
        }
        Ok(())
    }

    fn encode_entry(&self, word: u32, format: VectorFormat) -> Vec<u8> {
        let mut entry = self.words()[word].replace(is_word_delimiter, "_").into_bytes();
        let vector = self.vector(word);
        if format == VectorFormat::Binary {
            entry.push(b' ');
            entry.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
        } else {
            // A formatted `f32` and its separator take up to about 16 bytes.
            entry.reserve(16 * vector.len());
            let mut buffer = zmij::Buffer::new();
            for value in vector {
                entry.push(b' ');
                entry.extend_from_slice(buffer.format(value).as_bytes());
            }
        }
        entry.push(b'\n');
        entry
    }
}

fn is_word_delimiter(character: char) -> bool {
    character.is_ascii_whitespace()
}
