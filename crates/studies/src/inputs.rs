//! Finding, naming and opening a study's inputs.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use polysem_io::store::StoreReader;
use polysem_io::{Result, Source};
use polysem_matrix::Model;
use polysem_tensor::Tensor;

/// Opens a stored model, or a stored tensor as its word-by-word model. The tensor is also returned,
/// for [`SenseStudy::tensor`](crate::SenseStudy::tensor).
///
/// # Errors
///
/// Returns `Io` if the file cannot be read, and `Malformed` if it is not a model or a tensor.
pub fn open_model_or_tensor(source: impl Into<Source>) -> Result<(Model, Option<Tensor>)> {
    let file = StoreReader::new(source.into().open()?)?;
    if file.kind() != Tensor::KIND {
        return Ok((Model::from_stored(file)?, None));
    }
    let tensor = Tensor::from_stored(&file)?;
    Ok((tensor.to_model(None)?, Some(tensor)))
}

/// Returns the files at `paths`, with directories expanded. If a directory has a subdirectory
/// named `study_name`, only that subdirectory is expanded.
///
/// # Errors
///
/// Fails if a directory cannot be listed or has no files.
pub fn list_gold_files(paths: &[PathBuf], study_name: &str) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for path in paths {
        let subdirectory = path.join(study_name);
        sources.push(Source::from(if subdirectory.is_dir() { subdirectory } else { path.clone() }));
    }
    Source::expand_directories(&sources)
}

/// Returns the file name of `source` without any extension.
pub fn strip_extensions(source: &Source) -> String {
    let name = source.file_name();
    match Path::new(&name).file_prefix() {
        Some(prefix) => prefix.display().to_string(),
        None => name,
    }
}

/// Returns a distinct name for each source, which identifies its results and figures.
///
/// Uses the first scheme without duplicates: file stems, whole file names, or numbered file stems.
pub fn make_unique_names(sources: &[Source]) -> Vec<String> {
    let stems = Vec::from_iter(sources.iter().map(strip_extensions));
    if stems.iter().all_unique() {
        return stems;
    }
    let file_names = Vec::from_iter(sources.iter().map(Source::file_name));
    if file_names.iter().all_unique() {
        return file_names;
    }
    (1..).zip(stems).map(|(number, stem)| format!("{stem} {number}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn make_unique_names_disambiguates_equal_stems() {
        for (paths, expected) in [
            (["men.tsv.gz", "rw.tsv"], ["men", "rw"]),
            (["relpron.dev", "relpron.test"], ["relpron.dev", "relpron.test"]),
            (["en/men.tsv", "de/men.tsv"], ["men 1", "men 2"]),
        ] {
            assert_eq!(make_unique_names(&paths.map(Source::from)), expected);
        }
    }
}
