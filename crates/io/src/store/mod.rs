//! The container of every stored file: named, typed and checksummed arrays in a safetensors file.
//!
//! `docs/formats.md` describes the layout.

mod reader;
mod writer;

use std::collections::BTreeMap;

use bytemuck::Pod;
use safetensors::Dtype;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use reader::StoreReader;
pub use writer::StoreWriter;

use crate::internal::IdArray;
use crate::labels::PackedStrings;
use crate::{Array, Labels, Result};

/// The version of the format that this release writes, and the newest that it reads.
const FORMAT_VERSION: u32 = 2;

/// The entry of the safetensors metadata that holds the [`Envelope`].
const METADATA_KEY: &str = "polysem";

fn compute_checksum(bytes: &Array<u8>) -> u32 {
    bytes.fold_chunks(crc32fast::Hasher::new(), crc32fast::Hasher::update).finalize()
}

/// The part of the metadata that is the same in every format version.
#[derive(Serialize, Deserialize)]
struct Envelope {
    version: u32,
    checksum: u32,
    manifest: Box<RawValue>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Manifest {
    kind: String,
    settings: serde_json::Value,
    checksums: BTreeMap<String, u32>,
}

/// A value that is stored as one or more arrays whose names start with `name`.
pub trait Stored: Sized {
    /// Adds the value's arrays to `file`.
    fn pack(&self, name: &str, file: &mut StoreWriter);
    /// Reads the value from `file`, and checks that its arrays are consistent.
    ///
    /// # Errors
    ///
    /// Fails if an array is missing, corrupt or inconsistent with the others.
    fn unpack(name: &str, file: &StoreReader) -> Result<Self>;
}

/// An element type of stored arrays.
pub trait StoredElement: Pod + Send {
    #[doc(hidden)]
    const DTYPE: Dtype;
}

macro_rules! impl_stored_element {
    ($($number:ty => $dtype:ident),*) => {
        $(impl StoredElement for $number {
            const DTYPE: Dtype = Dtype::$dtype;
        })*
    };
}
impl_stored_element!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, f32 => F32, f64 => F64);

impl<T: StoredElement> Stored for Array<T> {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        file.push(name, T::DTYPE, self.to_bytes());
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        file.read_verified_bytes(name, T::DTYPE).map(Self::from_bytes)
    }
}

impl Stored for IdArray {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        crate::with_ids!(self, ids => file.insert(name, ids));
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        if file.has_element_type::<u16>(name) {
            file.read(name).map(Self::Narrow)
        } else {
            file.read(name).map(Self::Wide)
        }
    }
}

impl Stored for Labels {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        file.insert(&format!("{name}.text"), &Array::from(self.packed.text.as_bytes().to_vec()));
        file.insert(&format!("{name}.ends"), &Array::from(self.packed.ends.clone()));
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        let text = file.read::<Array<u8>>(&format!("{name}.text"))?.to_vec();
        let text = String::from_utf8(text).map_err(|_| file.corruption_error(name))?;
        let ends = file.read::<Array<u64>>(&format!("{name}.ends"))?.to_vec();
        let is_valid =
            ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end as usize));
        file.ensure_valid(is_valid, name)?;
        Ok(PackedStrings { text, ends }.into())
    }
}
