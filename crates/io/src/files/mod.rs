//! File input and atomic file output, with compression and text decoding.

mod blocks;
mod compression;
mod encoding;
mod input;
mod output;
mod source;
mod text;

use std::path::{Path, PathBuf};

use compression::Compression;
pub use compression::check_compression_ratio;
pub use encoding::Encoding;
pub use input::Input;
pub use output::{Destination, Output, PendingFile};
pub use source::Source;
pub use text::{BlockBuffer, InputBlock, TextReader};

/// The extensions of models, occurrence indexes, tensors, vectors and fitted measures.
const STORED_EXTENSIONS: [&str; 5] = ["psm", "psi", "pst", "psv", "psf"];

/// Returns the candidate paths of a model's occurrence index. The index is written to the first.
///
/// `wiki.psm` and `wiki` give `wiki.psi`. `wiki.psm.zst` gives `wiki.psi.zst`, then `wiki.psi`.
pub fn list_index_paths(model_path: &Path) -> Vec<PathBuf> {
    if let Some(suffix) =
        model_path.extension().filter(|_| Compression::from_path(model_path).is_some())
    {
        let mut paths = list_index_paths(&model_path.with_extension(""));
        paths.insert(0, paths[0].with_added_extension(suffix));
        return paths;
    }
    match get_last_extension(model_path).as_deref() {
        Some("psm") => vec![model_path.with_extension("psi")],
        _ => vec![model_path.with_added_extension("psi")],
    }
}

fn get_last_extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// Returns the extension of a file's format in lower case: `tsv` for `counts.TSV.gz`.
fn get_format_extension(path: &Path) -> Option<String> {
    match Compression::from_path(path) {
        Some(_) => get_last_extension(Path::new(path.file_stem()?)),
        None => get_last_extension(path),
    }
}
