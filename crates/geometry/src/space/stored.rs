//! Stores word spaces in polysem's container format, which opens without parsing.

use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Array, Destination, Error, Labels, Progress, Result};
use serde::{Deserialize, Serialize};

use super::{VectorStorage, WordSpace};

/// The maximum entry count (1 GiB) of a sparse space when it is converted to dense for storage.
const MAX_DENSIFIED_ENTRIES: usize = 1 << 28;

#[derive(Serialize, Deserialize)]
struct StoredSettings {
    dimensions: usize,
}

impl WordSpace {
    /// The kind in the header of a stored space.
    pub const KIND: &str = "vectors";

    /// Reads the space from an opened file.
    ///
    /// # Errors
    ///
    /// Fails if the file is of another kind, or is corrupt.
    pub fn from_stored(reader: &StoreReader) -> Result<Self> {
        let StoredSettings { dimensions } = reader.read_settings(Self::KIND)?;
        let words: Labels = reader.read("words")?;
        let norms: Array<f32> = reader.read("norms")?;
        let values: Array<f32> = reader.read("vectors")?;
        let has_expected_length = words.len().checked_mul(dimensions) == Some(values.len());
        reader.ensure_valid(has_expected_length && norms.len() == words.len(), "vectors")?;
        Ok(Self { words, dimensions, storage: VectorStorage::Dense(values), norms })
    }

    pub(crate) fn save_stored(&self, destination: &Destination, progress: &Progress) -> Result<()> {
        let values = match &self.storage {
            VectorStorage::Dense(values) if values.len() == self.len() * self.dimensions => {
                values.clone()
            }
            VectorStorage::Sparse(_)
                if self.len().saturating_mul(self.dimensions) > MAX_DENSIFIED_ENTRIES =>
            {
                let quantity = "the dense size of these unreduced sparse vectors";
                let entry_count = self.len().saturating_mul(self.dimensions);
                return Err(Error::limit_exceeded(quantity, MAX_DENSIFIED_ENTRIES, entry_count));
            }
            _ => (0..self.len() as u32).flat_map(|word| self.vector(word)).collect(),
        };
        let mut writer = StoreWriter::default();
        writer.insert("words", &self.words);
        writer.insert("norms", &self.norms);
        writer.insert("vectors", &values);
        writer.save(
            Self::KIND,
            &StoredSettings { dimensions: self.dimensions },
            destination,
            progress,
        )
    }
}
