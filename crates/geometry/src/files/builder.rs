//! Collects the entries of a vector file, and warns of duplicate and undecodable words.

use polysem_io::internal::Interner;
use polysem_io::{Error, Progress, Result, normalize};

use crate::WordSpace;

pub struct SpaceBuilder {
    file_name: String,
    /// The unit of a position in messages: "line" or "entry".
    position_unit: &'static str,
    dimensions: usize,
    words: Interner,
    values: Vec<f32>,
    /// The number of entries pushed, including duplicates.
    pub entry_count: usize,
    duplicates: WarningCounter,
    undecodable: WarningCounter,
}

#[derive(Default)]
struct WarningCounter {
    count: usize,
    /// The word and the position of the first occurrence.
    first: Option<(String, u64)>,
}

impl WarningCounter {
    fn record(&mut self, word: &str, position: u64) {
        self.count += 1;
        self.first.get_or_insert_with(|| (word.to_owned(), position));
    }
}

impl SpaceBuilder {
    pub fn new(file_name: String, position_unit: &'static str, dimensions: usize) -> Self {
        Self {
            file_name,
            position_unit,
            dimensions,
            words: Interner::default(),
            values: Vec::new(),
            entry_count: 0,
            duplicates: WarningCounter::default(),
            undecodable: WarningCounter::default(),
        }
    }

    /// Adds a word with its vector, unless the word is a duplicate.
    pub fn push(&mut self, word: &str, vector: &[f32], position: u64) {
        let distinct_count = self.entry_count - self.duplicates.count;
        self.entry_count += 1;
        if word.contains(char::REPLACEMENT_CHARACTER) {
            self.undecodable.record(word, position);
        }
        if self.words.intern(&normalize(word)) as usize == distinct_count {
            self.values.extend_from_slice(vector);
        } else {
            self.duplicates.record(word, position);
        }
    }

    pub fn finish(self, progress: &Progress) -> Result<WordSpace> {
        let Self { file_name, position_unit, .. } = self;
        for (WarningCounter { count, first }, message) in [
            (self.duplicates, "is a duplicate; its first vector is kept"),
            (
                self.undecodable,
                "has \u{fffd} for bytes that are not UTF-8; set `encoding` to decode them",
            ),
        ] {
            let Some((word, position)) = first else { continue };
            let total = if count > 1 { format!(" ({count} such entries)") } else { String::new() };
            progress.warn(&format!(
                "{file_name}, {position_unit} {position}: {word:?} {message}{total}"
            ));
        }
        WordSpace::from_row_major(self.words.finish(), self.dimensions, self.values.into())
            .map_err(|error| Error::in_file(file_name, error))
    }
}
