//! The locations of input: files, standard input and memory.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use walkdir::{DirEntry, WalkDir};

use super::compression::ByteStream;
use super::{Encoding, STORED_EXTENSIONS, get_format_extension};
use crate::table_options::TableOptions;
use crate::{Array, Error, Result};

/// An input location: a file, standard input or memory. The contents may be compressed with gzip,
/// bzip2, xz or Zstandard. Paths convert to a `Source`, and the path `-` is standard input.
#[derive(Clone, Debug)]
pub struct Source {
    pub(super) path: PathBuf,
    pub(super) virtual_file: Option<VirtualFile>,
    pub(super) encoding: Option<Encoding>,
    pub(super) table_options: TableOptions,
    pub(super) may_be_empty: bool,
}

/// Contents that are not in the file system.
#[derive(Clone)]
pub(super) enum VirtualFile {
    /// Contents in memory, or mapped from a temporary file.
    Memory(Array<u8>),
    /// Opening the source takes the stream, and leaves `None`.
    Reader(Arc<Mutex<Option<ByteStream>>>),
}

impl std::fmt::Debug for VirtualFile {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if let Self::Memory(_) = self { "Memory" } else { "Reader" })
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            virtual_file: None,
            encoding: None,
            table_options: TableOptions::default(),
            may_be_empty: false,
        }
    }
}

impl Source {
    /// Returns a source that reads `contents` as if they were a file called `name`.
    pub fn memory(name: &str, contents: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self { virtual_file: Some(VirtualFile::Memory(Array::from_owner(contents))), ..name.into() }
    }

    /// Returns a source that reads `reader` as if it were a file called `name`. Like standard
    /// input, it can be read only once.
    pub fn reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        let stream: ByteStream = Box::new(reader);
        Self {
            virtual_file: Some(VirtualFile::Reader(Arc::new(Some(stream).into()))),
            ..name.into()
        }
    }

    /// Returns a source that reads `text` from memory.
    pub fn text(text: impl Into<String>) -> Self {
        Self::memory("text", text.into())
    }

    /// Sets the text encoding. `None` is UTF-8, and a byte-order mark takes precedence.
    pub fn with_encoding(self, encoding: Option<Encoding>) -> Self {
        Self { encoding, ..self }
    }

    /// Sets the options that apply if the source is read as a table.
    pub fn with_table_options(self, table_options: TableOptions) -> Self {
        Self { table_options, ..self }
    }

    /// Returns the options that apply if the source is read as a table.
    pub fn table_options(&self) -> &TableOptions {
        &self.table_options
    }

    /// Sets whether empty contents are valid. [`expand_directories`](Self::expand_directories) sets
    /// this for the files that it finds in a directory.
    pub fn with_may_be_empty(self, may_be_empty: bool) -> Self {
        Self { may_be_empty, ..self }
    }

    /// Returns whether empty contents are valid.
    pub fn may_be_empty(&self) -> bool {
        self.may_be_empty
    }

    /// Returns the path, or the name of a source that is not in the file system.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the encoding, if one was set.
    pub fn encoding(&self) -> Option<Encoding> {
        self.encoding
    }

    /// Returns `sources` with each directory replaced by the files under it, sorted by name. Hidden
    /// files, hidden directories and stored files are skipped.
    ///
    /// # Errors
    ///
    /// Fails if a directory cannot be read, or has no file.
    pub fn expand_directories(sources: &[Self]) -> Result<Vec<Self>> {
        Self::expand_directories_excluding(sources, &STORED_EXTENSIONS)
    }

    /// Like [`expand_directories`](Self::expand_directories), but skips the files with
    /// `excluded_extensions` instead of stored files.
    ///
    /// # Errors
    ///
    /// See [`expand_directories`](Self::expand_directories).
    pub fn expand_directories_excluding(
        sources: &[Self],
        excluded_extensions: &[&str],
    ) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for source in sources {
            if source.virtual_file.is_some() || source.is_stdin() || !source.path.is_dir() {
                files.push(source.clone());
                continue;
            }
            let previous_count = files.len();
            let walk = WalkDir::new(&source.path).follow_links(true).sort_by_file_name();
            for entry in
                walk.into_iter().filter_entry(|entry| is_included(entry, excluded_extensions))
            {
                let entry = entry.map_err(|error| Error::io(source.name(), error))?;
                if entry.file_type().is_file() {
                    files.push(Self {
                        path: entry.into_path(),
                        may_be_empty: true,
                        ..source.clone()
                    });
                }
            }
            if files.len() == previous_count {
                return Err(Error::in_file(source.name(), "the directory has no input files"));
            }
        }
        Ok(files)
    }

    /// Returns the name for error messages.
    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".to_owned() } else { self.path.display().to_string() }
    }

    /// Returns the absolute path, if this is a regular file.
    pub fn to_absolute_path(&self) -> Option<PathBuf> {
        let is_file = self.virtual_file.is_none() && !self.is_stdin() && self.path.is_file();
        std::path::absolute(&self.path).ok().filter(|_| is_file)
    }

    /// Returns whether both sources are the same file, through any path or link.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.open_handle().is_some_and(|handle| Some(handle) == other.open_handle())
    }

    /// Returns the indices of the first two `sources` that are the same file.
    pub fn find_duplicate(sources: &[Self]) -> Option<[usize; 2]> {
        let mut indices_by_path = HashMap::new();
        for (index, source) in sources.iter().enumerate() {
            if let Some(path) = source.to_absolute_path().and_then(|path| path.canonicalize().ok())
                && let Some(first_index) = indices_by_path.insert(path, index)
            {
                return Some([first_index, index]);
            }
        }
        None
    }

    /// Returns the name without its directory, which is all that a stored file records.
    pub fn file_name(&self) -> String {
        self.path.file_name().map_or_else(|| self.name(), |name| name.display().to_string())
    }

    /// Returns the format's extension in lower case, ignoring any compression suffix.
    pub fn extension(&self) -> Option<String> {
        get_format_extension(&self.path)
    }

    /// Returns the size in bytes before decompression, or `None` for a pipe or a reader.
    ///
    /// # Errors
    ///
    /// Fails if the file does not exist, or is a directory.
    pub fn query_size(&self) -> Result<Option<u64>> {
        match &self.virtual_file {
            Some(VirtualFile::Memory(contents)) => return Ok(Some(contents.len() as u64)),
            None if !self.is_stdin() => {}
            _ => return Ok(None),
        }
        let metadata = self.path.metadata().map_err(|error| Error::io(self.name(), error))?;
        if metadata.is_dir() {
            return Err(Error::in_file(self.name(), "expected a file, got a directory"));
        }
        Ok(metadata.is_file().then_some(metadata.len()))
    }

    pub(super) fn is_stdin(&self) -> bool {
        self.virtual_file.is_none() && self.path == Path::new("-")
    }

    /// Returns a handle that identifies the underlying file, through any path or redirection.
    pub(super) fn open_handle(&self) -> Option<same_file::Handle> {
        match self.virtual_file {
            None if self.is_stdin() => same_file::Handle::stdin().ok(),
            None if self.path.is_file() => same_file::Handle::from_path(&self.path).ok(),
            _ => None,
        }
    }
}

/// Returns whether a directory walk visits `entry`. The root is always visited.
fn is_included(entry: &DirEntry, excluded_extensions: &[&str]) -> bool {
    let is_excluded = get_format_extension(entry.path())
        .is_some_and(|extension| excluded_extensions.contains(&&*extension));
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    entry.depth() == 0 || !is_hidden && !is_excluded
}
