//! Serializing stored files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io;

use rayon::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::Serialize;

use super::{Envelope, FORMAT_VERSION, METADATA_KEY, Manifest, Stored, compute_checksum};
use crate::internal::PendingFile;
use crate::{Array, Destination, Error, Output, Progress, Result};

/// Collects the arrays of a stored file, and writes it.
#[derive(Debug, Default)]
pub struct StoreWriter {
    arrays: Vec<(String, Dtype, Array<u8>)>,
}

impl StoreWriter {
    /// Adds the arrays of `part`.
    pub fn insert(&mut self, name: &str, part: &impl Stored) {
        part.pack(name, self);
    }

    pub(super) fn push(&mut self, name: &str, dtype: Dtype, bytes: Array<u8>) {
        self.arrays.push((name.to_owned(), dtype, bytes));
    }

    /// Writes a file of this `kind`. The same contents always give the same bytes.
    ///
    /// # Errors
    ///
    /// Fails if `settings` cannot be serialized, or the file cannot be written.
    pub fn save(
        self,
        kind: &str,
        settings: &impl Serialize,
        destination: &Destination,
        progress: &Progress,
    ) -> Result<()> {
        progress.start_stage("Writing", None);
        progress.advance(0)?;
        self.finish(kind, settings)?
            .write_pending(&destination.clone().with_progress(progress))?
            .commit()
    }

    /// Returns the checksum of each array so far.
    #[doc(hidden)]
    pub fn compute_checksums(&self) -> BTreeMap<String, u32> {
        self.arrays
            .par_iter()
            .map(|(name, _, bytes)| (name.clone(), compute_checksum(bytes)))
            .collect()
    }

    /// Computes the checksums and the header of a file of this `kind`.
    ///
    /// # Errors
    ///
    /// Fails if `settings` cannot be serialized.
    #[doc(hidden)]
    pub fn finish(mut self, kind: &str, settings: &impl Serialize) -> Result<SerializedFile> {
        // With the largest element type first, every array is aligned without padding.
        self.arrays.sort_by_key(|(_, dtype, _)| Reverse(dtype.bitsize()));
        let settings = serde_json::to_value(settings).map_err(Error::invalid)?;
        let header = self.serialize_header(kind, settings).map_err(Error::invalid)?;
        let arrays = self.arrays.into_iter().map(|(_, _, bytes)| bytes).collect();
        Ok(SerializedFile { header, arrays })
    }

    fn serialize_header(&self, kind: &str, settings: serde_json::Value) -> io::Result<Vec<u8>> {
        let checksums = self.compute_checksums();
        let manifest = Manifest { kind: kind.to_owned(), settings, checksums };
        let manifest = serde_json::value::to_raw_value(&manifest)?;
        let checksum = crc32fast::hash(manifest.get().as_bytes());
        let envelope = Envelope { version: FORMAT_VERSION, checksum, manifest };
        let entries = HashMap::from([(METADATA_KEY.to_owned(), serde_json::to_string(&envelope)?)]);

        let mut end = 0;
        let layout = self.arrays.iter().map(|(name, dtype, bytes)| {
            let start = end;
            end += bytes.len();
            let data_offsets = (start, end);
            let shape = vec![bytes.len() * 8 / dtype.bitsize()];
            (name.clone(), TensorInfo { dtype: *dtype, shape, data_offsets })
        });
        let metadata = Metadata::new(Some(entries), layout.collect()).map_err(io::Error::other)?;
        let mut header = serde_json::to_vec(&metadata)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        Ok(header)
    }
}

/// The contents of a stored file. Writing them uses no thread pool.
#[derive(Debug)]
pub struct SerializedFile {
    header: Vec<u8>,
    arrays: Vec<Array<u8>>,
}

impl SerializedFile {
    /// Writes a file that is not yet committed.
    pub fn write_pending(&self, destination: &Destination) -> Result<PendingFile> {
        destination.write_pending(|output| self.write(output))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).map_err(|error| Error::io("memory", error))?;
        Ok(bytes)
    }

    fn write(&self, output: &mut Output) -> io::Result<()> {
        output.write_all(&(self.header.len() as u64).to_le_bytes())?;
        output.write_all(&self.header)?;
        for bytes in &self.arrays {
            bytes.try_for_each_chunk(|chunk| output.write_all(chunk))?;
        }
        Ok(())
    }
}
