//! Reading and verifying stored files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;

use super::{Envelope, FORMAT_VERSION, METADATA_KEY, Manifest, StoreWriter, Stored, StoredElement};
use crate::{Array, Error, Input, Result};

const FOREIGN_FILE_MESSAGE: &str =
    "this is not a polysem model or tensor; create one with `count`, `tensor` or `unfold`";
const CORRUPT_FILE_MESSAGE: &str = "the file is corrupt or truncated";

/// An open stored file. Each array is read and verified on demand.
#[derive(Debug)]
pub struct StoreReader {
    name: String,
    path: Option<PathBuf>,
    is_pinned: bool,
    manifest: Manifest,
    layout: Metadata,
    data: Array<u8>,
}

impl StoreReader {
    /// Reads the header.
    ///
    /// # Errors
    ///
    /// Fails if the file is not a stored file, is corrupt, or has a newer format version.
    pub fn new(input: Input) -> Result<Self> {
        Self::new_evictable(input).map(|file| Self {
            data: file.data.into_pinned(),
            is_pinned: true,
            ..file
        })
    }

    /// Like [`new`](Self::new) for a file that is read once: its arrays can be evicted.
    ///
    /// # Errors
    ///
    /// See [`new`](Self::new).
    pub fn new_evictable(input: Input) -> Result<Self> {
        let name = input.source().name();
        let path = input.source().to_absolute_path();
        if !input.is_stored() {
            let is_empty = input.source().query_size()? == Some(0);
            let message = if is_empty { "the file is empty" } else { FOREIGN_FILE_MESSAGE };
            return Err(Error::in_file(&name, message));
        }
        let bytes = input.into_array()?;
        let (header_length, layout) = SafeTensors::read_metadata(&bytes)
            .map_err(|_| Error::in_file(&name, CORRUPT_FILE_MESSAGE))?;
        let manifest = parse_manifest(&layout).map_err(|message| Error::in_file(&name, message))?;
        // The file starts with `header_length` as a `u64`, and then the header.
        let data = bytes.slice(size_of::<u64>() + header_length..bytes.len());
        Ok(Self { name, path, is_pinned: false, manifest, layout, data })
    }

    /// Reads the header of another file, whose arrays can be evicted if this file's can.
    ///
    /// # Errors
    ///
    /// See [`new`](Self::new).
    #[doc(hidden)]
    pub fn open_companion(&self, input: Input) -> Result<Self> {
        if self.is_pinned { Self::new(input) } else { Self::new_evictable(input) }
    }

    /// Returns the absolute path, or `None` if the file was a stream or in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Returns the number of elements of an array, or 0 if there is none.
    #[doc(hidden)]
    pub fn get_array_length(&self, name: &str) -> usize {
        self.layout.info(name).map_or(0, |info| info.shape.iter().product())
    }

    /// Returns the checksum of each array of these `parts`.
    #[doc(hidden)]
    pub fn get_checksums(&self, parts: &[&str]) -> BTreeMap<String, u32> {
        let mut checksums = self.manifest.checksums.clone();
        checksums.retain(|array, _| parts.contains(&array.split('.').next().unwrap_or_default()));
        checksums
    }

    /// Returns the kind of the file's contents, such as `model`.
    pub fn kind(&self) -> &str {
        &self.manifest.kind
    }

    /// Returns the settings of the file, which must be of this `kind`.
    ///
    /// # Errors
    ///
    /// Fails if the file is of another kind, or its settings are corrupt.
    pub fn read_settings<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        if self.kind() != kind {
            let [expected, actual] = [kind, self.kind()].map(describe_kind);
            return Err(Error::in_file(&self.name, format!("expected {expected}, got {actual}")));
        }
        T::deserialize(&self.manifest.settings).map_err(|_| self.corruption_error("settings"))
    }

    /// Returns whether there is an array called `name`, or a part with arrays under that name.
    pub fn contains(&self, name: &str) -> bool {
        let mut suffixes =
            self.manifest.checksums.keys().filter_map(|array| array.strip_prefix(name));
        suffixes.any(|suffix| suffix.is_empty() || suffix.starts_with('.'))
    }

    /// Reads a part, and verifies its checksums.
    ///
    /// # Errors
    ///
    /// Fails if the part is missing or corrupt.
    pub fn read<T: Stored>(&self, name: &str) -> Result<T> {
        T::unpack(name, self)
    }

    /// Returns a writer with the verified arrays of the part `name`, in file order.
    ///
    /// # Errors
    ///
    /// Fails if an array is corrupt.
    #[doc(hidden)]
    pub fn copy_part(&self, name: &str) -> Result<StoreWriter> {
        let mut writer = StoreWriter::default();
        let arrays = self.layout.tensors();
        for array in self.layout.offset_keys() {
            if array.split('.').next() == Some(name) {
                let dtype = arrays[&array].dtype;
                writer.push(&array, dtype, self.read_verified_bytes(&array, dtype)?);
            }
        }
        Ok(writer)
    }

    /// Verifies the checksum of every array.
    ///
    /// # Errors
    ///
    /// Fails if an array is corrupt.
    pub fn verify(&self) -> Result<()> {
        let arrays = self.layout.tensors();
        for name in self.manifest.checksums.keys() {
            self.read_verified_bytes(name, arrays[name].dtype)?;
        }
        Ok(())
    }

    /// Checks a condition on the part called `name`.
    ///
    /// # Errors
    ///
    /// Returns a [corruption error](Self::corruption_error) unless `is_valid`.
    pub fn ensure_valid(&self, is_valid: bool, name: &str) -> Result<()> {
        if is_valid { Ok(()) } else { Err(self.corruption_error(name)) }
    }

    /// Returns the error for a corrupt part called `name`.
    pub fn corruption_error(&self, name: &str) -> Error {
        Error::in_file(&self.name, format!("the file is corrupt: invalid {name:?}"))
    }

    /// Returns whether the array `name` has elements of type `T`.
    pub fn has_element_type<T: StoredElement>(&self, name: &str) -> bool {
        self.layout.info(name).is_some_and(|info| info.dtype == T::DTYPE)
    }

    pub(super) fn read_verified_bytes(&self, name: &str, dtype: Dtype) -> Result<Array<u8>> {
        let info = self.layout.info(name).filter(|info| info.dtype == dtype);
        let (start, end) = info.ok_or_else(|| self.corruption_error(name))?.data_offsets;
        let bytes = self.data.slice(start..end);
        let checksum = super::compute_checksum(&bytes);
        self.ensure_valid(self.manifest.checksums.get(name) == Some(&checksum), name)?;
        Ok(bytes)
    }
}

/// Returns the verified manifest in a safetensors header, or an error message.
fn parse_manifest(layout: &Metadata) -> Result<Manifest, String> {
    let entry = layout.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY));
    let Envelope { version, checksum, manifest } =
        serde_json::from_str(entry.ok_or(FOREIGN_FILE_MESSAGE)?)
            .map_err(|_| CORRUPT_FILE_MESSAGE)?;
    if version > FORMAT_VERSION {
        return Err(format!(
            "the file has format version {version}, and this release reads up to \
             {FORMAT_VERSION}; upgrade polysem"
        ));
    }
    if version == 0 || checksum != crc32fast::hash(manifest.get().as_bytes()) {
        return Err(CORRUPT_FILE_MESSAGE.into());
    }
    let manifest: Manifest =
        serde_json::from_str(manifest.get()).map_err(|_| CORRUPT_FILE_MESSAGE)?;
    if manifest.checksums.keys().any(|array| layout.info(array).is_none()) {
        return Err(CORRUPT_FILE_MESSAGE.into());
    }
    Ok(manifest)
}

/// Returns `kind` with an article, for a message.
fn describe_kind(kind: &str) -> String {
    if kind.ends_with('s') {
        format!("a file of {kind}")
    } else if kind.starts_with('o') {
        format!("an {kind}")
    } else {
        format!("a {kind}")
    }
}
