//! Reads the word vectors of a fastText model.
//!
//! The file has a dictionary, then a row for each word, then a row for each hash bucket of character
//! n-grams. The vector of a word is the mean of its row and the rows of its n-grams (Bojanowski,
//! Grave, Joulin and Mikolov 2017). The rows are streamed in one pass.

use std::ops::RangeInclusive;

use polysem_io::{Input, Progress, Result};
use rayon::prelude::*;

use super::binary::{BinaryReader, PROGRESS_INTERVAL};
use super::builder::SpaceBuilder;
use super::layout::Header;
use crate::WordSpace;

pub const SIGNATURE: [u8; 4] = 793_712_314_u32.to_le_bytes();
/// The end-of-line token, which has no n-grams.
const END_OF_LINE: &[u8] = b"</s>";
/// The model kind of a text classifier.
const SUPERVISED_MODEL: u32 = 3;
/// The maximum n-gram length that a valid header may declare. fastText's default is 6.
const MAX_NGRAM_LENGTH: u32 = 100;

/// The part of the file before the matrix.
struct Dictionary {
    /// The leading words, up to the requested limit.
    words: Vec<Vec<u8>>,
    /// The number of rows before those of the n-grams.
    word_row_count: u64,
    bucket_count: u32,
    ngram_lengths: RangeInclusive<usize>,
    dimensions: usize,
}

pub fn read_vectors(input: Input, limit: usize, progress: &Progress) -> Result<WordSpace> {
    let mut reader = BinaryReader::new(input);
    let dictionary = Dictionary::read(&mut reader, limit)?;
    let Dictionary { words, dimensions, .. } = &dictionary;

    // Sort the (row, word) pairs by row, so that the matrix is read sequentially.
    let mut row_word_pairs: Vec<(u64, usize)> = (words.par_iter().enumerate())
        .flat_map_iter(|(word, _)| {
            dictionary.compute_row_indices(word).into_iter().map(move |row| (row, word))
        })
        .collect();
    row_word_pairs.par_sort_unstable();
    let row_count = row_word_pairs.last().map_or(0, |&(row, _)| row + 1);
    progress.start_stage("Reading vectors", row_count);

    let mut sums = Vec::new();
    let mut term_counts = vec![0_u32; words.len()];
    let mut vector = vec![0.0_f32; *dimensions];
    let mut row_word_pairs = row_word_pairs.into_iter().peekable();
    for row in 0..row_count {
        reader.read_exact(&mut vector)?;
        // Allocate by the rows actually read, since a corrupt header may declare any size.
        sums.resize(words.len().min(row as usize + 1) * dimensions, 0.0);
        while let Some((_, word)) = row_word_pairs.next_if(|&(next_row, _)| next_row == row) {
            for (sum, value) in sums[word * dimensions..].iter_mut().zip(&vector) {
                *sum += value;
            }
            term_counts[word] += 1;
        }
        if row % PROGRESS_INTERVAL == 0 {
            progress.advance(PROGRESS_INTERVAL)?;
        }
    }

    let words = reader.decode_words(words)?;
    let mut builder = SpaceBuilder::new(reader.file_name, "entry", *dimensions);
    for (index, (word, vector)) in words.iter().zip(sums.chunks_mut(*dimensions)).enumerate() {
        let term_count = term_counts[index] as f32;
        for value in vector.iter_mut() {
            *value /= term_count;
        }
        builder.push(word, vector, index as u64 + 1);
    }
    builder.finish(progress)
}

impl Dictionary {
    fn read(reader: &mut BinaryReader, limit: usize) -> Result<Self> {
        let signature: [u8; 4] = reader.read_value()?;
        let version: u32 = reader.read_value()?;
        if signature != SIGNATURE || !(11..=12).contains(&version) {
            return Err(reader.file_error("expected a fastText model of version 11 or 12"));
        }
        let [dimensions, .., model_kind, bucket_count, min_length, max_length, _]: [u32; 12] =
            reader.read_value()?;
        let _sampling_threshold: f64 = reader.read_value()?;
        let [entry_count, word_count, _label_count]: [u32; 3] = reader.read_value()?;
        let [_token_count, pruned_count]: [i64; 2] = reader.read_value()?;
        let header = Header { word_count: word_count.into(), dimensions: dimensions.into() };
        let dimensions =
            header.validate_dimensions().map_err(|message| reader.file_error(message))?;

        let mut words = Vec::new();
        for entry in 0..entry_count {
            let word = reader.read_until(0)?;
            let _count_and_kind: [u8; 9] = reader.read_value()?;
            if entry < word_count && words.len() < limit {
                words.push(word);
            }
        }
        if pruned_count >= 0 || reader.read_value::<u8>()? != 0 {
            return Err(
                reader.file_error("this fastText model is quantized; use its .vec or .bin file")
            );
        }
        let shape: [u64; 2] = reader.read_value()?;
        let expected_shape = [header.word_count + u64::from(bucket_count), header.dimensions];
        if shape != expected_shape || entry_count < word_count {
            return Err(reader.file_error(
                "the matrix shape does not match the dictionary: the file is corrupt",
            ));
        }
        // Classifiers of version 11 have no n-grams, regardless of their settings.
        let has_ngrams = bucket_count > 0 && (version, model_kind) != (11, SUPERVISED_MODEL);
        if has_ngrams && max_length > MAX_NGRAM_LENGTH {
            return Err(reader.file_error(format!(
                "the header declares n-grams of {max_length} characters, but the limit is \
                 {MAX_NGRAM_LENGTH}"
            )));
        }
        let max_length = if has_ngrams { max_length as usize } else { 0 };
        Ok(Self {
            words,
            word_row_count: header.word_count,
            bucket_count,
            ngram_lengths: min_length.max(1) as usize..=max_length,
            dimensions,
        })
    }

    /// Returns the indices of the rows whose mean is the vector of `word`.
    fn compute_row_indices(&self, word: usize) -> Vec<u64> {
        let mut rows = vec![word as u64];
        if self.words[word] == END_OF_LINE {
            return rows;
        }
        let padded = [b"<", &self.words[word][..], b">"].concat();
        // The UTF-8 character boundaries: the end, and each byte that is not a continuation byte.
        let boundaries = Vec::from_iter(
            (0..=padded.len())
                .filter(|&offset| padded.get(offset).is_none_or(|byte| byte & 0xc0 != 0x80)),
        );
        for length in self.ngram_lengths.clone().take_while(|&length| length < boundaries.len()) {
            // The boundary markers "<" and ">" are not unigrams.
            let boundaries =
                if length == 1 { &boundaries[1..boundaries.len() - 1] } else { &boundaries };
            let hashes = boundaries
                .windows(length + 1)
                .map(|window| hash_ngram(&padded[window[0]..window[length]]));
            rows.extend(
                hashes.map(|hash| self.word_row_count + u64::from(hash % self.bucket_count)),
            );
        }
        rows
    }
}

/// Returns the 32-bit FNV-1a hash, except that each byte is sign-extended, as in fastText.
fn hash_ngram(ngram: &[u8]) -> u32 {
    const OFFSET_BASIS: u32 = 2_166_136_261;
    const PRIME: u32 = 16_777_619;
    ngram.iter().fold(OFFSET_BASIS, |hash, &byte| (hash ^ byte as i8 as u32).wrapping_mul(PRIME))
}
