//! Block-wise reading of text, with decoding, validation and normalized line endings.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::{Encoding, check_compression_ratio};
use crate::{Error, Progress, Result};

const READ_BYTES: usize = 1 << 17;
/// The maximum number of bytes between two block boundaries.
const MAX_BLOCK_BYTES: usize = 1 << 28;
/// The minimum number of non-ASCII characters that identifies text as UTF-8 when a multi-byte
/// encoding was given. Fewer can be valid UTF-8 by chance.
const MIN_UTF8_EVIDENCE_COUNT: usize = 5;

/// A contiguous part of a text file.
#[derive(Clone, Copy, Debug)]
pub struct InputBlock<'a> {
    /// The file's name.
    pub file: &'a str,
    /// The number of its first line, from 1.
    pub first_line: u64,
    /// The text.
    pub text: &'a str,
    /// Whether this is the last block of the file.
    pub is_last: bool,
}

impl<'a> InputBlock<'a> {
    /// Returns a block for the whole `text` of `file`.
    pub fn from_whole_file(file: &'a str, text: &'a str) -> Self {
        Self { file, first_line: 1, text, is_last: true }
    }
}

/// Owns the text of an [`InputBlock`], so that other threads can use the reader while it is parsed.
#[derive(Debug, Default)]
pub struct BlockBuffer {
    file: String,
    bytes: Vec<u8>,
}

/// Reads validated text from an [`Input`](super::Input) in blocks.
///
/// The file is UTF-8, UTF-16 with a byte-order mark, or in its source's [`Encoding`]. Every line
/// ending becomes `\n`.
pub struct TextReader {
    name: String,
    decoded: Box<dyn Read + Send>,
    encoding: Option<Encoding>,
    /// Bytes read past the end of the last block.
    pending: Vec<u8>,
    scratch: Vec<u8>,
    lines: Vec<u8>,
    next_line: u64,
    follows_carriage_return: bool,
    has_content: bool,
    has_non_ascii: bool,
    has_ended: bool,
    /// The number of bytes read from the source, before decompression.
    bytes_read: Arc<AtomicU64>,
    bytes_reported: u64,
    progress: Progress,
}

impl std::fmt::Debug for TextReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TextReader").field("name", &self.name).finish_non_exhaustive()
    }
}

impl TextReader {
    pub(super) fn new(
        name: String,
        stream: Box<dyn Read + Send>,
        encoding: Option<Encoding>,
        may_be_empty: bool,
        bytes_read: Arc<AtomicU64>,
        progress: Progress,
    ) -> Self {
        let encoding = encoding.filter(|encoding| encoding.0 != encoding_rs::UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding.map(|encoding| encoding.0)).bom_override(true);
        let decoded = decoder.utf8_passthru(encoding.is_none()).strip_bom(true).build(stream);
        Self {
            name,
            decoded: Box::new(decoded),
            encoding,
            pending: Vec::new(),
            scratch: vec![0; READ_BYTES],
            lines: Vec::new(),
            next_line: 1,
            follows_carriage_return: false,
            has_content: may_be_empty,
            has_non_ascii: false,
            has_ended: false,
            bytes_read,
            bytes_reported: 0,
            progress,
        }
    }

    /// Returns the complete lines that have been received, or `None` at the end of the file.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is invalid in its encoding.
    pub fn next_lines(&mut self) -> Result<Option<&str>> {
        let mut lines = std::mem::take(&mut self.lines);
        // After a peek, reading on would wait for interactive input.
        let skips_first_read = self.pending.contains(&b'\n');
        self.fill_block(&mut lines, 0, skips_first_read, |bytes| Some(memrchr(b'\n', bytes)? + 1))?;
        self.lines = lines;
        Ok(simdutf8::basic::from_utf8(&self.lines).ok().filter(|lines| !lines.is_empty()))
    }

    /// Returns the remaining text.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, is blank, or is invalid in its encoding.
    pub fn read_all(mut self) -> Result<String> {
        let mut text = String::new();
        let name = self.name.clone();
        let bytes_read = self.bytes_read.clone();
        while let Some(lines) = self.next_lines()? {
            let total_length = (text.len() + lines.len()) as u64;
            check_compression_ratio(total_length, bytes_read.load(Ordering::Relaxed))
                .map_err(|error| Error::io(&name, error))?;
            text.try_reserve(lines.len()).map_err(|error| Error::io(&name, error))?;
            text.push_str(lines);
        }
        self.require_content().map(|()| text)
    }

    /// Returns a block of about `size` bytes, or `None` at the end of the file.
    /// `find_last_boundary` returns the last offset before the end of a text at which it may be
    /// split.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is invalid in its encoding.
    pub fn next_block<'a>(
        &mut self,
        buffer: &'a mut BlockBuffer,
        size: usize,
        find_last_boundary: impl Fn(&str) -> Option<usize>,
    ) -> Result<Option<InputBlock<'a>>> {
        let first_line = self.next_line;
        self.fill_block(&mut buffer.bytes, size, false, |bytes| {
            find_last_boundary(get_valid_prefix(bytes))
        })?;
        buffer.file.clone_from(&self.name);
        let text = get_valid_prefix(&buffer.bytes);
        let block = InputBlock { file: &buffer.file, first_line, text, is_last: self.has_ended };
        Ok((!text.is_empty()).then_some(block))
    }

    /// Returns a prefix of the remaining text without consuming it, for format detection.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is invalid in its encoding.
    pub fn peek(&mut self) -> Result<&str> {
        let mut pending = std::mem::take(&mut self.pending);
        while pending.len() < READ_BYTES / 2 && self.read_more(&mut pending)? {}
        self.pending = pending;
        Ok(get_valid_prefix(&self.pending))
    }

    /// Like [`peek`](Self::peek), but returns once a read ends a line, as interactive input does.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is invalid in its encoding.
    pub fn peek_received_lines(&mut self) -> Result<&str> {
        let mut pending = std::mem::take(&mut self.pending);
        while pending.len() < READ_BYTES / 2
            && !pending.ends_with(b"\n")
            && self.read_more(&mut pending)?
        {}
        self.pending = pending;
        Ok(get_valid_prefix(&self.pending))
    }

    /// Returns at least `min_line_count` complete lines, or all that remain, without consuming
    /// them.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is invalid in its encoding.
    pub fn peek_lines(&mut self, min_line_count: u64) -> Result<&str> {
        let mut line_count = count_lines(self.peek()?.as_bytes());
        let mut pending = std::mem::take(&mut self.pending);
        while line_count < min_line_count && !self.has_ended && pending.len() < MAX_BLOCK_BYTES {
            let previous_length = pending.len();
            self.read_more(&mut pending)?;
            line_count += count_lines(&pending[previous_length..]);
        }
        self.pending = pending;
        let boundary = memrchr(b'\n', &self.pending).filter(|_| !self.has_ended);
        Ok(get_valid_prefix(&self.pending[..boundary.unwrap_or(self.pending.len())]))
    }

    /// Checks that the text has content.
    ///
    /// # Errors
    ///
    /// Fails if only white space has been read.
    pub fn require_content(&self) -> Result<()> {
        if self.has_content {
            Ok(())
        } else {
            Err(Error::at_line(&self.name, 1, "the file is empty"))
        }
    }

    /// Reads at least `size` bytes into `block`, and moves those after the last boundary to
    /// `pending`. The block is empty only at the end of the file.
    fn fill_block(
        &mut self,
        block: &mut Vec<u8>,
        mut size: usize,
        mut skips_first_read: bool,
        find_last_boundary: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<()> {
        block.clear();
        block.append(&mut self.pending);
        while std::mem::take(&mut skips_first_read) || self.read_more(block)? {
            if block.len() < size {
                continue;
            }
            if let Some(boundary) = find_last_boundary(block).filter(|&boundary| boundary > 0) {
                self.pending.extend(block.drain(boundary..));
                break;
            }
            // No boundary can be found after invalid UTF-8, which is reported below.
            if simdutf8::compat::from_utf8(block).is_err_and(|error| error.error_len().is_some()) {
                break;
            }
            if block.len() > MAX_BLOCK_BYTES {
                let message = "the text exceeds the limit of 256 MB without a break";
                return Err(self.error_at_offset(block, 0, message));
            }
            // Grow geometrically: a search after every read would be quadratic in the line length.
            size = if block.len() > READ_BYTES { block.len() / 4 * 5 } else { size };
        }
        self.validate_encoding(block)?;
        self.next_line += count_lines(block);
        self.has_content = self.has_content || !block.trim_ascii().is_empty();
        let bytes_read = self.bytes_read.load(Ordering::Relaxed);
        self.progress.advance(bytes_read - std::mem::replace(&mut self.bytes_reported, bytes_read))
    }

    /// Appends one read to `block`, with CR and CRLF replaced by LF. Returns `false` at the end of
    /// the file.
    fn read_more(&mut self, block: &mut Vec<u8>) -> Result<bool> {
        let length =
            (self.decoded.read(&mut self.scratch)).map_err(|error| Error::io(&self.name, error))?;
        let mut rest = &self.scratch[..length];
        while !rest.is_empty() {
            if std::mem::take(&mut self.follows_carriage_return) && rest[0] == b'\n' {
                rest = &rest[1..];
            }
            let end = memchr(b'\r', rest);
            block.extend_from_slice(&rest[..end.unwrap_or(rest.len())]);
            let Some(end) = end else { break };
            block.push(b'\n');
            self.follows_carriage_return = true;
            rest = &rest[end + 1..];
        }
        // Checked on every read, because a binary file may hold no boundary to stop at.
        if memchr(0, &self.scratch[..length]).is_some() {
            let message =
                "unexpected zero byte: the file is binary, or UTF-16 with no byte-order mark";
            return Err(self.error_at_offset(block, memchr(0, block).unwrap_or(0), message));
        }
        self.has_ended = length == 0;
        Ok(length > 0)
    }

    fn validate_encoding(&mut self, block: &[u8]) -> Result<()> {
        // Much UTF-8 text is valid in other encodings too, and would be garbled without an error.
        if let Some(Encoding(encoding)) =
            self.encoding.filter(|encoding| encoding.0.output_encoding() == encoding.0)
            && !self.has_non_ascii
            && let Some(offset) = block.iter().position(|byte| !byte.is_ascii())
        {
            self.has_non_ascii = true;
            let (original_bytes, ..) = encoding.encode(get_valid_prefix(block));
            let min_count = if encoding.is_single_byte() { 1 } else { MIN_UTF8_EVIDENCE_COUNT };
            if let Ok(text) = simdutf8::basic::from_utf8(&original_bytes)
                && text.chars().filter(|c| !c.is_ascii()).count() >= min_count
            {
                let message = format!(
                    "this is UTF-8 text, which {} would garble; `encoding` applies to every file, \
                     so convert the others to UTF-8",
                    encoding.name()
                );
                return Err(self.error_at_offset(block, offset, &message));
            }
        }
        // The decoder replaces invalid input with U+FFFD.
        if let Some(Encoding(encoding)) = self.encoding
            && let Some(offset) = memmem::find(block, "\u{FFFD}".as_bytes())
        {
            let message = format!("this is not {} text, or it is corrupt", encoding.name());
            return Err(self.error_at_offset(block, offset, &message));
        }
        simdutf8::compat::from_utf8(block).map(drop).map_err(|error| {
            let message = "this is not UTF-8 text; save it as UTF-8, or give its `encoding`";
            self.error_at_offset(block, error.valid_up_to(), message)
        })
    }

    fn error_at_offset(&self, block: &[u8], offset: usize, message: &str) -> Error {
        Error::at_line(&self.name, self.next_line + count_lines(&block[..offset]), message)
    }
}

/// Returns the longest prefix of `bytes` that is valid UTF-8, which excludes a truncated character.
fn get_valid_prefix(bytes: &[u8]) -> &str {
    simdutf8::compat::from_utf8(bytes)
        .unwrap_or_else(|error| get_valid_prefix(&bytes[..error.valid_up_to()]))
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}
