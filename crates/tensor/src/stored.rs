//! The binary file format of a tensor.

use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Array, Destination, Labels, Progress, Result, Source};
use serde::{Deserialize, Serialize};

use crate::tensor::check_order;
use crate::{Tensor, TensorAxis};

#[derive(Serialize, Deserialize)]
struct Settings {
    files: Vec<String>,
    modes: Vec<StoredMode>,
}

#[derive(Serialize, Deserialize)]
struct StoredMode {
    name: String,
    indices: Option<u64>,
}

impl Tensor {
    /// The kind that a tensor's file declares.
    pub const KIND: &str = "tensor";

    /// Opens a stored tensor.
    ///
    /// # Errors
    ///
    /// Returns `Io` if the file cannot be read, and `Malformed` if it is not a valid tensor.
    pub fn open(source: impl Into<Source>) -> Result<Self> {
        Self::from_stored(&StoreReader::new(source.into().open()?)?)
    }

    /// Reads the tensor in a `file` that is already open.
    ///
    /// # Errors
    ///
    /// Returns `Malformed` if `file` is not a valid tensor.
    pub fn from_stored(file: &StoreReader) -> Result<Self> {
        let Settings { files, modes } = file.read_settings(Self::KIND)?;
        let weights: Array<f64> = file.read("weights")?;
        let are_weights_valid = weights.iter().all(|weight| weight.is_finite() && *weight > 0.0);
        file.ensure_valid(check_order(modes.len()).is_ok(), "modes")?;
        file.ensure_valid(!weights.is_empty() && are_weights_valid, "weights")?;
        let mut axes = Vec::new();
        let mut coordinates = Vec::new();
        for (number, StoredMode { name, indices }) in (1..).zip(modes) {
            let words: Labels = file.read(&format!("words{number}"))?;
            let ids: Array<u32> = file.read(&format!("mode{number}"))?;
            let word_count = ids.iter().max().map(|&max_id| max_id as usize + 1);
            file.ensure_valid(
                word_count == Some(words.len()) && ids.len() == weights.len(),
                &name,
            )?;
            axes.push(TensorAxis { name, words, index_count: indices });
            coordinates.push(ids);
        }
        Ok(Self { axes, coordinates, weights, files })
    }

    /// Writes the tensor atomically: on failure, an existing file is unchanged.
    ///
    /// # Errors
    ///
    /// Returns `Io` if the file cannot be written.
    pub fn save(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        let mut file = StoreWriter::default();
        let mut modes = Vec::new();
        file.insert("weights", &self.weights);
        for (number, (axis, ids)) in (1..).zip(self.axes.iter().zip(&self.coordinates)) {
            file.insert(&format!("words{number}"), &axis.words);
            file.insert(&format!("mode{number}"), ids);
            modes.push(StoredMode { name: axis.name.clone(), indices: axis.index_count });
        }
        let settings = Settings { files: self.files.clone(), modes };
        file.save(Self::KIND, &settings, &destination.into(), progress)
    }
}
