//! Atomic output to files, and output to standard output, devices and memory.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::{Compression, STORED_EXTENSIONS, Source, get_format_extension, list_index_paths};
use crate::{Error, Progress, Result};

/// The extensions of well-known formats other than stored files.
const FORMAT_EXTENSIONS: [&str; 52] = [
    "arff", "bin", "conll", "conllu", "csv", "cxt", "dat", "doc", "docx", "dot", "edges", "eps",
    "feather", "fimi", "gif", "gv", "h5", "htm", "html", "jpeg", "jpg", "json", "jsonl", "mtx",
    "ndjson", "npy", "npz", "ods", "odt", "parquet", "pdf", "pickle", "pkl", "png", "rds", "rtf",
    "srt", "svg", "tab", "tex", "tns", "tsv", "txt", "vec", "vert", "vrt", "vtt", "xls", "xlsx",
    "xml", "yaml", "zip",
];
/// The maximum length of a chain of symbolic links, as on Linux.
const MAX_LINK_DEPTH: usize = 40;
/// The maximum number of bytes that are written between two checks for cancellation.
const MAX_WRITE_BYTES: usize = 1 << 18;
const WRITE_BUFFER_BYTES: usize = 1 << 16;

/// An output location. Paths convert to a `Destination`, and the path `-` is standard output.
/// A name that ends in `.gz`, `.bz2`, `.xz` or `.zst` is compressed.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    /// Whether only the owner may read the file.
    is_private: bool,
    /// The contents of a destination in memory.
    buffer: Option<Arc<Mutex<Vec<u8>>>>,
    progress: Progress,
}

impl<P: AsRef<Path>> From<P> for Destination {
    fn from(path: P) -> Self {
        // These paths may resolve to a file that the shell appends to, which must not be replaced.
        let is_stdout = ["/dev/stdout", "/dev/fd/1"].map(Path::new).contains(&path.as_ref());
        let path = if is_stdout { "-".into() } else { path.as_ref().to_owned() };
        Self { path, is_private: false, buffer: None, progress: Progress::default() }
    }
}

/// The writer that [`Destination::write`] passes to its callback.
pub type Output<'a> = dyn Write + 'a;

type BoxedWriteFn<'a> = Box<dyn FnOnce(&mut Output) -> io::Result<()> + 'a>;

/// A fully written temporary file that has not yet replaced its destination.
#[must_use]
#[derive(Debug)]
pub struct PendingFile {
    name: String,
    file: Option<AtomicWriteFile>,
}

impl PendingFile {
    /// Renames the temporary file to its destination.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be synced or renamed.
    pub fn commit(self) -> Result<()> {
        let Some(file) = self.file else { return Ok(()) };
        file.commit().map_err(|error| Error::io(self.name, error))
    }
}

impl Destination {
    /// Returns a destination in memory, which is written as a file of this `name` would be. Its
    /// clones share the contents.
    ///
    /// ```
    /// let destination = polysem_io::Destination::memory("words.txt");
    /// destination.write(|output| output.write_all(b"otter"))?;
    /// assert_eq!(destination.take_bytes(), b"otter");
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    pub fn memory(name: &str) -> Self {
        Self { buffer: Some(Arc::default()), ..name.into() }
    }

    /// Removes and returns the contents of a destination in [memory](Self::memory).
    pub fn take_bytes(&self) -> Vec<u8> {
        let Some(buffer) = &self.buffer else { return Vec::new() };
        std::mem::take(&mut buffer.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Returns this destination with writes that fail once `progress` is cancelled. An existing
    /// file is then left unchanged.
    ///
    /// ```
    /// use polysem_io::{Destination, Error, Progress};
    ///
    /// let progress = Progress::default();
    /// let destination = Destination::memory("words.txt").with_progress(&progress);
    /// progress.cancel();
    /// let result = destination.write(|output| output.write_all(b"otter"));
    /// assert!(matches!(result, Err(Error::Cancelled)));
    /// ```
    pub fn with_progress(self, progress: &Progress) -> Self {
        Self { progress: progress.to_silent(), ..self }
    }

    /// Returns the name for error messages.
    pub fn name(&self) -> String {
        if self.is_stdout() {
            "standard output".to_owned()
        } else {
            self.path.display().to_string()
        }
    }

    /// Returns the format's extension in lower case, ignoring any compression suffix.
    pub fn extension(&self) -> Option<String> {
        get_format_extension(&self.path)
    }

    /// Returns whether this is standard output.
    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Returns the parent directory, or `None` for standard output, a device or memory.
    pub fn directory(&self) -> Option<PathBuf> {
        let is_file = self.buffer.is_none() && !self.is_stdout() && !self.is_device();
        let directory = self.path.parent().filter(|_| is_file)?;
        Some(if directory == Path::new("") { ".".into() } else { directory.to_owned() })
    }

    /// Returns the destination of the occurrence index of a model that is written here: a file
    /// beside it that only its owner can read. Standard output and devices have none.
    pub fn to_index_destination(&self) -> Option<Self> {
        self.directory()?;
        let path = list_index_paths(&self.resolve_links().ok()?).swap_remove(0);
        Some(Self { path, is_private: true, ..self.clone() })
    }

    /// Like [`check_writable`](Self::check_writable) for the occurrence index of a model that is
    /// written here. The user did not name that file, so it may replace only another index.
    ///
    /// # Errors
    ///
    /// Fails as [`check_writable`](Self::check_writable) does, or if another kind of file has that
    /// name.
    pub fn check_index(&self, inputs: &[Source]) -> Result<()> {
        let Some(index) = self.to_index_destination() else { return Ok(()) };
        index.check_writable(inputs)?;
        if index.has_foreign_data() {
            let message = "the model's occurrence index would replace this file, which polysem \
                           did not write; move it, or give the model another name";
            return Err(Error::in_file(index.name(), message));
        }
        Ok(())
    }

    /// Returns the path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns whether the path has a non-empty file that is not in the stored format.
    fn has_foreign_data(&self) -> bool {
        let source = Source::from(&self.path);
        matches!(source.query_size(), Ok(Some(1..)))
            && !source.open().is_ok_and(|existing| existing.is_stored())
    }

    /// Checks that the destination can be written, so that a long job can fail early.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be written, or is one of `inputs` or a file in a directory among them.
    pub fn check_writable(&self, inputs: &[Source]) -> Result<()> {
        if let Some(output_handle) = self.open_handle() {
            // An input that cannot be listed is reported when it is read.
            let files = inputs.chunks(1).flat_map(Source::expand_directories).flatten();
            if files.filter_map(|file| file.open_handle()).any(|handle| handle == output_handle) {
                return Err(Error::in_file(self.name(), "the output would replace an input"));
            }
        }
        if self.is_stdout() || self.is_device() {
            return Ok(());
        }
        self.create_temporary_file().map(drop).map_err(|error| Error::io(self.name(), error))
    }

    /// Like [`check_writable`](Self::check_writable) for a stored file whose standard extension is
    /// `expected_extension`. It must not have the extension of another format, or replace such a
    /// file: in `-o *.txt`, the shell makes the first corpus file the output.
    ///
    /// # Errors
    ///
    /// Fails as [`check_writable`](Self::check_writable) does, or if the name or the existing file
    /// is of another kind.
    pub fn check_stored(&self, expected_extension: &str, inputs: &[Source]) -> Result<()> {
        self.check_writable(inputs)?;
        let reason = match self.extension().as_deref() {
            Some(extension) if extension == expected_extension => return Ok(()),
            Some(extension)
                if STORED_EXTENSIONS.contains(&extension)
                    || FORMAT_EXTENSIONS.contains(&extension) =>
            {
                format!("the extension .{extension} belongs to another format")
            }
            _ if self.has_foreign_data() => "the file exists and is not a model or tensor".into(),
            _ => return Ok(()),
        };
        let message = format!("{reason}; end the output's name in .{expected_extension}");
        Err(Error::in_file(self.name(), message))
    }

    /// Like [`check_writable`](Self::check_writable) for text, which must not replace a stored
    /// file.
    ///
    /// # Errors
    ///
    /// Fails as [`check_writable`](Self::check_writable) does, or if the name is that of a stored
    /// file.
    pub fn check_text(&self, inputs: &[Source]) -> Result<()> {
        self.check_writable(inputs)?;
        if let Some(extension) = self.extension()
            && STORED_EXTENSIONS.contains(&&*extension)
        {
            let message =
                format!("the extension .{extension} is reserved for stored files, such as models");
            return Err(Error::in_file(self.name(), message));
        }
        Ok(())
    }

    /// Checks that the extension does not name another format than `supported_extensions`. A name
    /// with no extension, an unknown one or `.txt` passes.
    ///
    /// # Errors
    ///
    /// Fails on the extension of an unsupported format.
    pub fn check_extension(&self, supported_extensions: &[&str]) -> Result<()> {
        let Some(extension) = self.extension() else { return Ok(()) };
        if extension == "txt"
            || supported_extensions.contains(&&*extension)
            || !FORMAT_EXTENSIONS.contains(&&*extension)
        {
            return Ok(());
        }
        let expected = supported_extensions.join(", .");
        let message =
            format!("this output cannot be written as .{extension}; expected .{expected}");
        Err(Error::in_file(self.name(), message))
    }

    /// Returns whether both destinations would write to the same file.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.path == other.path
            || self.canonicalize().is_some_and(|path| Some(path) == other.canonicalize())
            || self.open_handle().is_some_and(|handle| Some(handle) == other.open_handle())
    }

    /// Returns the canonical path of the file that is written, which need not exist.
    fn canonicalize(&self) -> Option<PathBuf> {
        let target = Self::from(self.resolve_links().ok()?);
        Some(target.directory()?.canonicalize().ok()?.join(target.path.file_name()?))
    }

    /// Follows symbolic links to the file that is written. Unlike [`fs::canonicalize`], this
    /// accepts a dangling link.
    fn resolve_links(&self) -> io::Result<PathBuf> {
        let mut path = self.path.clone();
        for _ in 0..MAX_LINK_DEPTH {
            if !path.is_symlink() {
                return Ok(path);
            }
            // A relative target is relative to the link's directory.
            let target = fs::read_link(&path)?;
            path.pop();
            path.push(target);
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Returns a handle that identifies the existing regular file, through any path or redirection.
    fn open_handle(&self) -> Option<Handle> {
        if !self.is_stdout() {
            return Source::from(&self.path).open_handle();
        }
        let handle = Handle::stdout().ok()?;
        handle.as_file().metadata().ok()?.is_file().then_some(handle)
    }

    /// Writes the file atomically: runs `write_contents` on a temporary file, syncs it and renames
    /// it. On failure, an existing file is unchanged.
    ///
    /// # Errors
    ///
    /// Fails if `write_contents` does, or if the file cannot be written.
    pub fn write(&self, write_contents: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<()> {
        self.write_pending(write_contents)?.commit()
    }

    /// Like [`write`](Self::write), but returns the file uncommitted. Related files are all written
    /// before any is committed, so that a full disk cannot leave a mix of old and new ones.
    ///
    /// # Errors
    ///
    /// Fails if `write_contents` does, or if the file cannot be written.
    #[doc(hidden)]
    pub fn write_pending(
        &self,
        write_contents: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> Result<PendingFile> {
        self.write_pending_boxed(Box::new(write_contents))
    }

    /// Implements `write_pending`. It is not generic, to avoid monomorphizing the encoders.
    fn write_pending_boxed(&self, write_contents: BoxedWriteFn) -> Result<PendingFile> {
        let file = if let Some(buffer) = &self.buffer {
            let mut buffer = buffer.lock().unwrap_or_else(PoisonError::into_inner);
            buffer.clear();
            self.encode(&mut *buffer, write_contents).map(|()| None)
        } else if self.is_stdout() {
            self.encode(&mut io::stdout().lock(), write_contents).map(|()| None)
        } else if self.is_device() {
            File::create(&self.path)
                .and_then(|mut device| self.encode(&mut device, write_contents))
                .map(|()| None)
        } else {
            self.create_temporary_file().and_then(|mut file| {
                self.encode(&mut file, write_contents)?;
                // Some file systems report a full disk only on sync.
                file.sync_all().map(|()| Some(file))
            })
        };
        self.progress.advance(0)?;
        Ok(PendingFile {
            file: file.map_err(|error| Error::io(self.name(), error))?,
            name: self.name(),
        })
    }

    /// Returns whether the path is a device or a pipe, which must be written to and not replaced.
    fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
    }

    /// Creates a temporary file in the target's directory, after following links. On Linux it is
    /// unnamed, so it is removed even if the process is killed.
    fn create_temporary_file(&self) -> io::Result<AtomicWriteFile> {
        match self.path.metadata() {
            Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(existing) if existing.permissions().readonly() => {
                Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
            }
            _ => {
                let mut options = AtomicWriteFile::options();
                #[cfg(unix)]
                if self.is_private {
                    use atomic_write_file::unix::OpenOptionsExt as _;
                    use std::os::unix::fs::OpenOptionsExt as _;
                    options.preserve_mode(false).mode(0o600);
                }
                options.open(self.resolve_links()?)
            }
        }
    }

    fn encode(&self, sink: &mut Output, write_contents: BoxedWriteFn) -> io::Result<()> {
        let write_buffered = |sink: &mut Output| {
            let sink = CancellableWriter { sink, progress: &self.progress };
            let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, sink);
            write_contents(&mut writer)?;
            writer.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
        };
        match Compression::from_path(&self.path) {
            Some(compression) => compression.encode(sink, write_buffered)?,
            None => write_buffered(sink)?,
        }
        sink.flush()
    }
}

/// A writer that fails once `progress` is cancelled.
struct CancellableWriter<'a, 'b> {
    sink: &'a mut Output<'b>,
    progress: &'a Progress,
}

impl Write for CancellableWriter<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress.advance(0).map_err(io::Error::other)?;
        self.sink.write(&bytes[..bytes.len().min(MAX_WRITE_BYTES)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
