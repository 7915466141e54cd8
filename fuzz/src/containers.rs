//! Wraps mutated bytes in containers with valid checksums, so that the fuzzer reaches the parsers.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use polysem::Source;
use safetensors::SafeTensors;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Returns a zip file of the members in `bytes`. Each is a name, a line break, contents and a `~`.
pub fn build_zip(bytes: &[u8]) -> Source {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for member in bytes.split(|&byte| byte == b'~') {
        let mut parts = member.splitn(2, |&byte| byte == b'\n');
        let [name, contents] = [parts.next(), parts.next()].map(Option::unwrap_or_default);
        if archive.start_file(String::from_utf8_lossy(name), options).is_ok() {
            archive.write_all(contents).expect("writing to memory cannot fail");
        }
    }
    Source::memory("file.npz", archive.finish().map(Cursor::into_inner).unwrap_or_default())
}

/// Returns a stored file with its checksums recomputed, or unchanged if its header is malformed.
pub fn build_stored_file(bytes: &[u8]) -> Source {
    Source::memory("file.psm", recompute_checksums(bytes).unwrap_or_else(|| bytes.to_vec()))
}

fn recompute_checksums(bytes: &[u8]) -> Option<Vec<u8>> {
    let (_, layout) = SafeTensors::read_metadata(bytes).ok()?;
    let arrays = SafeTensors::deserialize(bytes).ok()?.tensors();
    let mut envelope: Value =
        serde_json::from_str(layout.metadata().as_ref()?.get("polysem")?).ok()?;
    let checksums = arrays.iter().map(|(name, array)| (name, crc32fast::hash(array.data())));
    let manifest = envelope.get_mut("manifest")?;
    manifest.as_object_mut()?.insert("checksums".into(), checksums.collect());
    envelope["checksum"] = json!(crc32fast::hash(manifest.to_string().as_bytes()));
    let metadata = HashMap::from([("polysem".to_owned(), envelope.to_string())]);
    safetensors::serialize(arrays, Some(metadata)).ok()
}
