//! Reads single tensors from a safetensors file as `f32`, so the file is never in memory whole.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use polysem_io::{Error, Result};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

pub(crate) const WEIGHTS_FILE: &str = "model.safetensors";
/// The file starts with the length of its header, as a `u64`.
const PREFIX_LENGTH: u64 = 8;
/// The format's limit on the length of the header.
const MAX_HEADER_LENGTH: u64 = 100_000_000;

pub(crate) struct Checkpoint {
    path: PathBuf,
    metadata: Metadata,
    data_offset: u64,
}

impl Checkpoint {
    /// Reads and validates the header of the weights in `directory`.
    pub(crate) fn open(directory: &Path) -> Result<Self> {
        let path = directory.join(WEIGHTS_FILE);
        if !path.exists() && directory.join("pytorch_model.bin").exists() {
            let message = "the weights are in pytorch_model.bin, but only model.safetensors is \
                           supported; convert them with `save_pretrained` in `transformers`";
            return Err(Error::in_file(directory.display(), message));
        }
        let file = File::open(&path).map_err(|error| Error::io(path.display(), error))?;
        match read_header(file) {
            Ok((metadata, data_offset)) => Ok(Self { path, metadata, data_offset }),
            Err(error) => {
                Err(Error::in_file(path.display(), format!("corrupt safetensors file: {error}")))
            }
        }
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.find_tensor(name).is_some()
    }

    /// Reads the tensor `name`, which must have `expected_shape` and finite values.
    pub(crate) fn read_tensor(&self, name: &str, expected_shape: &[usize]) -> Result<Vec<f32>> {
        let Some(tensor) = self.find_tensor(name) else {
            return Err(self.create_error(format!("the tensor {name} is missing")));
        };
        if tensor.shape != expected_shape {
            return Err(self.create_error(format!(
                "the tensor {name} has shape {:?}, but config.json implies {expected_shape:?}",
                tensor.shape
            )));
        }
        let values = match tensor.dtype {
            Dtype::F32 => self.read_elements(tensor)?,
            Dtype::F16 => {
                let bits = self.read_elements(tensor)?;
                bits.into_iter().map(|bits| f16::from_bits(bits).to_f32()).collect()
            }
            Dtype::BF16 => {
                let bits = self.read_elements(tensor)?;
                bits.into_iter().map(|bits| bf16::from_bits(bits).to_f32()).collect()
            }
            other => {
                return Err(self.create_error(format!(
                    "the tensor {name} has type {other:?}, expected F32, F16 or BF16"
                )));
            }
        };
        // A fold without an early exit is vectorized.
        if !values.iter().fold(true, |is_finite, value: &f32| is_finite & value.is_finite()) {
            return Err(self.create_error(format!("the tensor {name} has a non-finite value")));
        }
        Ok(values)
    }

    pub(crate) fn create_error(&self, message: String) -> Error {
        Error::in_file(self.path.display(), message)
    }

    /// Looks up `name`, or its equivalent in checkpoints that were converted from TensorFlow.
    fn find_tensor(&self, name: &str) -> Option<&TensorInfo> {
        let legacy_name = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        self.metadata.info(name).or_else(|| self.metadata.info(&legacy_name))
    }

    fn read_elements<T: bytemuck::Pod>(&self, tensor: &TensorInfo) -> Result<Vec<T>> {
        let mut elements = bytemuck::zeroed_vec(tensor.shape.iter().product());
        let offset = self.data_offset + tensor.data_offsets.0 as u64;
        read_range(&self.path, offset, bytemuck::cast_slice_mut(&mut elements))
            .map_err(|error| Error::io(self.path.display(), error))?;
        Ok(elements)
    }
}

/// Returns the header, and the offset of the data in the file.
fn read_header(mut file: File) -> io::Result<(Metadata, u64)> {
    let file_length = file.metadata()?.len();
    let mut prefix = [0; PREFIX_LENGTH as usize];
    file.read_exact(&mut prefix)?;
    let header_length = u64::from_le_bytes(prefix);
    if header_length > MAX_HEADER_LENGTH.min(file_length) {
        return Err(io::Error::other(format!("invalid header length {header_length}")));
    }
    let mut header = vec![0; header_length as usize];
    file.read_exact(&mut header)?;
    // Deserialization checks that the tensors are contiguous and their shapes match their sizes.
    let metadata: Metadata = serde_json::from_slice(&header)?;
    let data_offset = PREFIX_LENGTH + header_length;
    let expected_length = data_offset.saturating_add(metadata.data_len() as u64);
    if expected_length != file_length {
        return Err(io::Error::other(format!(
            "expected {expected_length} bytes, got {file_length}"
        )));
    }
    Ok((metadata, data_offset))
}

/// Fills `buffer` from `offset`. Each call opens the file, so that threads share no cursor.
fn read_range(path: &Path, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}
