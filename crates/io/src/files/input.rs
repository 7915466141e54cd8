//! Opens a [`Source`], and decompresses and decodes its contents.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::compression::{ByteStream, Compression, check_compression_ratio};
use super::source::{Source, VirtualFile};
use super::{Encoding, TextReader};
use crate::{Array, Error, MemoryBudget, Progress, Result};

/// The number of leading bytes that identify a stored file.
const SIGNATURE_LENGTH: usize = 9;

impl Source {
    /// Opens the source, and detects its compression and byte-order mark.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be opened.
    pub fn open(&self) -> Result<Input> {
        let size = self.query_size()?;
        self.open_stream(size).map_err(|error| Error::io(self.name(), error))
    }

    fn open_stream(&self, size: Option<u64>) -> io::Result<Input> {
        let mut mappable_file = None;
        let raw: ByteStream = match &self.virtual_file {
            Some(VirtualFile::Memory(contents)) => {
                Box::new(ArrayReader { contents: contents.clone(), offset: 0 })
            }
            Some(VirtualFile::Reader(reader)) => {
                (reader.lock().ok().and_then(|mut reader| reader.take()))
                    .ok_or_else(|| io::Error::other("the stream can be read only once"))?
            }
            None if self.is_stdin() => Box::new(io::stdin()),
            None => {
                let file = File::open(&self.path)?;
                mappable_file = size.map(|_| file.try_clone()).transpose()?;
                Box::new(file)
            }
        };
        let bytes_read = Arc::new(AtomicU64::new(0));
        let counting_reader =
            Box::new(CountingReader { stream: raw, bytes_read: bytes_read.clone() });
        let (magic, raw) = peek(counting_reader, Compression::MAGIC_LENGTH)?;
        let (stream, mappable_file) = match Compression::from_magic(&magic) {
            Some(compression) => (compression.decode(raw)?, None),
            None => (raw, mappable_file),
        };
        let (head, stream) = peek(stream, SIGNATURE_LENGTH)?;
        let encoding = Encoding::from_bom(&head).or(self.encoding);
        Ok(Input { source: self.clone(), size, stream, mappable_file, head, encoding, bytes_read })
    }

    /// Returns a source that can be opened repeatedly. A pipe or a reader is read to its end, into
    /// memory or a temporary file as `budget` allows.
    ///
    /// # Errors
    ///
    /// Fails if the source cannot be read, or the temporary file cannot be written.
    pub fn to_rereadable(&self, budget: &MemoryBudget, progress: &Progress) -> Result<Self> {
        const CHUNK_BYTES: u64 = 1 << 18;
        if self.query_size()?.is_some() {
            return Ok(self.clone());
        }
        let mut stream = self.open()?.stream;
        let mut contents = budget.create_spill_buffer();
        let mut chunk = Vec::new();
        while (stream.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk))
            .map_err(|error| Error::io(self.name(), error))?
            > 0
        {
            progress.advance(0)?;
            contents.extend(&chunk)?;
            chunk.clear();
        }
        let virtual_file = Some(VirtualFile::Memory(contents.finish()?));
        Ok(Self { path: self.name().into(), virtual_file, ..self.clone() })
    }
}

/// Returns up to `length` leading bytes of `stream`, and a stream that still starts with them.
fn peek(mut stream: ByteStream, length: usize) -> io::Result<(Vec<u8>, ByteStream)> {
    let mut head = Vec::new();
    stream.by_ref().take(length as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Reads an array, and evicts the pages that it has read.
struct ArrayReader {
    contents: Array<u8>,
    offset: usize,
}

impl Read for ArrayReader {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let length = (&self.contents[self.offset..]).read(output)?;
        self.contents.evict(self.offset..self.offset + length);
        self.offset += length;
        Ok(length)
    }
}

/// Counts bytes before decompression, since a file's size is the only total known in advance.
struct CountingReader {
    stream: ByteStream,
    bytes_read: Arc<AtomicU64>,
}

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.bytes_read.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

/// An opened [`Source`].
pub struct Input {
    source: Source,
    size: Option<u64>,
    stream: ByteStream,
    mappable_file: Option<File>,
    head: Vec<u8>,
    encoding: Option<Encoding>,
    /// The number of bytes read from the source, before decompression.
    bytes_read: Arc<AtomicU64>,
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("source", &self.source).finish_non_exhaustive()
    }
}

impl Input {
    /// Returns the source that was opened.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Returns whether the input starts with the signature of a stored file.
    pub fn is_stored(&self) -> bool {
        // A safetensors file starts with the length of its header, far below 2³², and then a brace.
        matches!(self.head[..], [_, _, _, _, 0, 0, 0, 0, b'{', ..])
    }

    /// Returns whether the input starts with the signature of a zip archive.
    pub fn is_zip(&self) -> bool {
        self.head.starts_with(b"PK\x03\x04")
    }

    /// Returns up to `length` leading bytes without consuming them.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read.
    pub fn peek(&mut self, length: usize) -> Result<Vec<u8>> {
        let stream = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        let (head, stream) =
            peek(stream, length).map_err(|error| Error::io(self.source.name(), error))?;
        self.stream = stream;
        Ok(head)
    }

    /// Sets the encoding, unless the source or a byte-order mark gave one.
    pub fn with_default_encoding(self, encoding: Option<Encoding>) -> Self {
        Self { encoding: self.encoding.or(encoding), ..self }
    }

    /// Returns an input that replaces invalid UTF-8 with U+FFFD.
    pub fn into_lossy_utf8(self) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).strip_bom(true);
        let stream = Box::new(decoder.build(self.stream));
        Self { stream, encoding: None, mappable_file: None, ..self }
    }

    /// Returns a reader of the decompressed bytes.
    pub fn into_reader(self) -> impl Read + Send {
        self.stream
    }

    /// Returns a reader of blocks of text. Each block advances `progress` by its size before
    /// decompression.
    ///
    /// # Errors
    ///
    /// Fails if the input is a stored file or a zip archive.
    pub fn into_text(self, progress: &Progress) -> Result<TextReader> {
        let name = self.source.name();
        if self.is_stored() {
            return Err(Error::in_file(name, "expected text, got a stored model or tensor"));
        }
        if self.is_zip() {
            let message = "expected text, got a zip file (such as .xlsx or .docx); extract it, \
                           or save it as text";
            return Err(Error::in_file(name, message));
        }
        Ok(TextReader::new(
            name,
            self.stream,
            self.encoding,
            self.source.may_be_empty,
            self.bytes_read,
            progress.clone(),
        ))
    }

    /// Returns the whole contents as text.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, is blank, or is invalid in its encoding.
    pub fn read_text(self, progress: &Progress) -> Result<String> {
        progress.start_stage("Reading", self.size);
        self.into_text(progress)?.read_all()
    }

    /// Returns the whole contents, memory-mapped if the input is an uncompressed file.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read.
    pub fn into_bytes(self) -> Result<Bytes> {
        self.into_array().map(Array::into_bytes)
    }

    /// Like [`into_bytes`](Self::into_bytes), but returns an array whose pages can be evicted.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read.
    pub fn into_array(mut self) -> Result<Array<u8>> {
        let bytes = match &self.mappable_file {
            Some(file) => Array::from_mapped_file(file),
            None => self.read_to_end().map(Array::from),
        };
        bytes.map_err(|error| Error::io(self.source.name(), error))
    }

    fn read_to_end(&mut self) -> io::Result<Vec<u8>> {
        const CHUNK_BYTES: u64 = 1 << 24;
        let mut contents = Vec::new();
        while self.stream.by_ref().take(CHUNK_BYTES).read_to_end(&mut contents)? > 0 {
            check_compression_ratio(
                contents.len() as u64,
                self.bytes_read.load(Ordering::Relaxed),
            )?;
        }
        Ok(contents)
    }
}
