//! The file of labels for one mode of a FROSTT file.
//!
//! It has `# ` and the mode's name, which are optional, and then the word of each index.

use std::path::{Path, PathBuf};

use polysem_io::internal::{Interner, PendingFile};
use polysem_io::{Destination, Error, Labels, Progress, Result, Source, normalize};

use crate::TensorAxis;

pub struct Sidecar {
    pub name: String,
    pub words: Option<Labels>,
}

impl Sidecar {
    /// Reads the sidecar of `mode` for the tensor in `source`. If there is none, the mode has
    /// `name` and no words.
    pub fn read(source: &Source, mode: usize, name: String, progress: &Progress) -> Result<Self> {
        let path = get_sidecar_path(&source.name(), mode);
        if !path.is_file() {
            return Ok(Self { name, words: None });
        }
        let read_text =
            |encoding| Source::from(&path).with_encoding(encoding).open()?.read_text(progress);
        // The labels that polysem writes are UTF-8, whatever the encoding of other files is.
        let text = read_text(None).or_else(|_| read_text(source.encoding()))?;
        let mut lines = (1..).zip(text.trim_ascii_end().lines().map(str::trim_ascii)).peekable();
        let title = lines.next_if(|(_, line)| line.starts_with("# "));
        let name = title.map_or(name, |(_, line)| line[2..].trim_ascii_start().to_owned());
        let mut words = Interner::default();
        for (id, (line, word)) in (0..).zip(lines) {
            if word.is_empty() || words.intern(&normalize(word)) != id {
                let message = format!("the label {word:?} is empty or repeated");
                return Err(Error::at_line(path.display(), line, message));
            }
        }
        Ok(Self { name, words: Some(words.finish()).filter(|words| !words.is_empty()) })
    }

    /// Writes the sidecar of a mode. An unlabelled mode gets only its name, which also
    /// replaces the words of an older tensor.
    pub fn write_pending(file: &str, mode: usize, axis: &TensorAxis) -> Result<PendingFile> {
        let words = axis.words.iter().filter(|_| axis.index_count.is_none());
        let is_invalid = |label: &&str| {
            label.is_empty() || label.trim_ascii() != *label || label.contains(['\n', '\r', '\0'])
        };
        if let Some(label) = words.clone().chain([axis.name()]).find(is_invalid) {
            let message = format!(
                "the label {label:?} cannot be written to a label file: it must be non-empty, \
                 with no surrounding white space, line break or NUL"
            );
            return Err(Error::in_file(file, message));
        }
        let text: String = ["# ", &axis.name, "\n"]
            .into_iter()
            .chain(words.flat_map(|word| [word, "\n"]))
            .collect();

        // Fail if these labels would replace those of the same name with another compression.
        let path = get_sidecar_path(file, mode);
        let stem = path.with_extension("").with_extension("tns");
        let variants =
            ["", "gz", "bz2", "xz", "zst"].map(|extension| stem.with_added_extension(extension));
        let other = variants.iter().find(|variant| *variant != Path::new(file) && variant.exists());
        if let Some(other) =
            other.filter(|_| std::fs::read_to_string(&path).ok().as_ref() != Some(&text))
        {
            let message = format!(
                "the output would replace the label files of {}; choose another name",
                other.display()
            );
            return Err(Error::in_file(file, message));
        }
        Destination::from(path).write_pending(|output| output.write_all(text.as_bytes()))
    }
}

/// Returns the path of the label file for `mode`. `a.tns` and `a.tns.gz` share their labels, so
/// that compressing a file does not lose them.
fn get_sidecar_path(file: &str, mode: usize) -> PathBuf {
    let mut stem = PathBuf::from(file);
    if Source::from(file).extension().as_deref() == Some("tns") {
        while !stem.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("tns")) {
            stem.set_extension("");
        }
        stem.set_extension("");
    }
    stem.with_added_extension(format!("mode{}.labels", mode + 1))
}
