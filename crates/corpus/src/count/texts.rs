//! Texts in memory as a stream with one line for each.

use std::io::{self, Cursor, Read};

/// Starts each line, so that no text is read as a byte-order mark or a compression header. Within
/// a line, it stands for a line break.
const RECORD_SEPARATOR: char = '\u{1e}';
const MIN_BUFFER_BYTES: usize = 1 << 16;

/// Reads the lines of an iterator of texts.
pub struct TextStream<I> {
    texts: std::iter::Fuse<I>,
    buffer: Cursor<String>,
}

impl<I: Iterator> TextStream<I> {
    pub fn new(texts: I) -> Self {
        Self { texts: texts.fuse(), buffer: Cursor::default() }
    }
}

impl<I: Iterator<Item: AsRef<str>>> Read for TextStream<I> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if self.buffer.position() == self.buffer.get_ref().len() as u64 {
            self.buffer.set_position(0);
            let lines = self.buffer.get_mut();
            lines.clear();
            while lines.len() < MIN_BUFFER_BYTES
                && let Some(text) = self.texts.next()
            {
                push_line(lines, text.as_ref());
            }
        }
        self.buffer.read(output)
    }
}

fn push_line(lines: &mut String, text: &str) {
    let text = normalize_controls(text);
    let text = match text.contains(RECORD_SEPARATOR) {
        true => text.replace(RECORD_SEPARATOR, " ").into(),
        false => text,
    };
    for line in text.split('\n') {
        lines.push(RECORD_SEPARATOR);
        lines.push_str(line);
    }
    lines.push('\n');
}

/// Returns the text of one line of a [`TextStream`], or `None` for the end of a block.
pub fn decode_line(line: &str) -> Option<String> {
    Some(line.strip_prefix(RECORD_SEPARATOR)?.replace(RECORD_SEPARATOR, "\n"))
}

/// Replaces each kind of line break with a line feed, and each zero byte with a space.
pub fn normalize_controls(text: &str) -> std::borrow::Cow<'_, str> {
    if memchr::memchr2(b'\r', 0, text.as_bytes()).is_none() {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ").into()
}
