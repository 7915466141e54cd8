//! HTML, TEI and other XML, on the WHATWG tokenizer of `html5gum`. Unlike an XML parser, it accepts
//! SGML, several root elements and HTML's character references.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use html5gum::{Emitter, Readable, Reader, State, Tokenizer};
use polysem_io::{BlockBuffer, Error, Result, Source, TextReader};
use polysem_matrix::Boundary;

use super::elements::{Dialect, Element, SKIPPED_CLASSES};
use super::{CHUNK_BYTES, RunningText, TextChunks, TextWriter};

/// The line number after the end of the file.
const END_OF_FILE: u64 = u64::MAX;

pub fn parse_markup(source: &Source, reader: TextReader, writer: TextWriter) -> TextChunks {
    let line = Arc::new(AtomicU64::new(1));
    let is_html = matches!(source.extension().as_deref(), Some("html" | "htm" | "xhtml"));
    let emitter = TextEmitter {
        line: line.clone(),
        writer,
        dialect: if is_html { Dialect::Html } else { Dialect::Xml },
        tag: Tag::default(),
        unclosed_line: None,
        skipped: None,
        is_in_block: false,
        is_in_choice: false,
        follows_unknown_end: false,
        has_ended: false,
    };
    let reader = LineReader {
        reader,
        buffer: BlockBuffer::default(),
        block: Vec::new(),
        unread: 0..0,
        line,
    };
    Box::new(Tokenizer::new_with_emitter(reader, emitter).map(Result::flatten))
}

/// Gives the tokenizer one line at a time, so that the emitter knows the line of each string.
struct LineReader {
    reader: TextReader,
    buffer: BlockBuffer,
    block: Vec<u8>,
    /// The part of the current line in `block` that has not been read.
    unread: Range<usize>,
    line: Arc<AtomicU64>,
}

impl LineReader {
    /// Returns the rest of the current line, which is empty only at the end of the file.
    #[inline]
    fn fill_line(&mut self) -> Result<&[u8]> {
        if self.unread.is_empty() {
            self.advance_line()?;
        }
        Ok(&self.block[self.unread.clone()])
    }

    fn advance_line(&mut self) -> Result<()> {
        let mut start = self.unread.end;
        let mut line = self.line.load(Ordering::Relaxed).saturating_add(1);
        if start == self.block.len() {
            // The tokenizer never looks ahead across one of these characters.
            let find_split = |text: &str| text.rfind(['\n', ' ', '<']);
            let block = self.reader.next_block(&mut self.buffer, CHUNK_BYTES, find_split)?;
            if block.is_none() {
                self.reader.require_content()?;
            }
            self.block.clear();
            self.block.extend_from_slice(block.map_or("", |block| block.text).as_bytes());
            line = block.map_or(END_OF_FILE, |block| block.first_line);
            start = 0;
        }
        let length = memchr::memchr(b'\n', &self.block[start..]);
        self.unread = start..length.map_or(self.block.len(), |length| start + length + 1);
        self.line.store(line, Ordering::Relaxed);
        Ok(())
    }
}

impl Reader for LineReader {
    type Error = Error;

    #[inline]
    fn read_byte(&mut self) -> Result<Option<u8>> {
        let byte = self.fill_line()?.first().copied();
        self.unread.start += usize::from(byte.is_some());
        Ok(byte)
    }

    #[inline]
    fn try_read_string(&mut self, expected: &[u8], case_sensitive: bool) -> Result<bool> {
        let Ok(is_match) = self.fill_line()?.to_reader().try_read_string(expected, case_sensitive);
        self.unread.start += if is_match { expected.len() } else { 0 };
        Ok(is_match)
    }

    #[inline(always)]
    fn read_until<'b>(
        &'b mut self,
        needle: &[u8],
        buffer: &'b mut [u8; 4],
    ) -> Result<Option<&'b [u8]>> {
        let mut line_reader = self.fill_line()?.to_reader();
        let Ok(length) = line_reader.read_until(needle, buffer).map(|bytes| bytes.map(<[u8]>::len));
        let start = self.unread.start;
        self.unread.start += length.unwrap_or(0);
        Ok(length.map(|length| &self.block[start..start + length]))
    }
}

#[derive(Default)]
struct Tag {
    name: Vec<u8>,
    is_end: bool,
    is_self_closing: bool,
    /// The name of the current attribute.
    attribute: Vec<u8>,
    has_skipped_class: bool,
    /// Whether the tag has `break="no"`.
    joins_words: bool,
}

/// The open element whose contents are not running text.
struct SkippedElement {
    name: Vec<u8>,
    /// The number of open elements with this name.
    depth: usize,
    line: u64,
}

/// Receives the tokens, and returns chunks of running text.
struct TextEmitter {
    line: Arc<AtomicU64>,
    writer: TextWriter,
    dialect: Dialect,
    tag: Tag,
    /// The line where the current tag or comment starts.
    unclosed_line: Option<u64>,
    skipped: Option<SkippedElement>,
    is_in_block: bool,
    is_in_choice: bool,
    /// Whether only white space has followed the end tag of an unknown element.
    follows_unknown_end: bool,
    has_ended: bool,
}

impl TextEmitter {
    fn get_line(&self) -> u64 {
        self.line.load(Ordering::Relaxed)
    }

    fn start_tag(&mut self, is_end: bool) {
        self.tag.name.clear();
        self.tag.is_end = is_end;
        self.tag.is_self_closing = false;
        self.tag.has_skipped_class = false;
        self.tag.joins_words = false;
        self.unclosed_line = Some(self.get_line());
    }

    /// Updates the depth of the skipped element, and ends it at 0.
    fn apply_skipped_tag(&mut self) {
        let Some(skipped) = &mut self.skipped else { return };
        let Tag { name, is_end, is_self_closing, .. } = &self.tag;
        // In HTML, the end tags of readings are optional.
        let ends_reading = matches!(&skipped.name[..], b"rt" | b"rp")
            && matches!((&name[..], is_end), (b"ruby" | b"rt" | b"rp", true) | (b"rb", false));
        if *name == skipped.name && !is_self_closing {
            skipped.depth = if *is_end { skipped.depth - 1 } else { skipped.depth + 1 };
        }
        if skipped.depth == 0 || ends_reading {
            self.skipped = None;
        }
    }

    fn apply_tag(&mut self, element: Element) {
        let is_start = !self.tag.is_end && !self.tag.is_self_closing;
        let follows_unknown_end = self.follows_unknown_end;
        self.follows_unknown_end = element == Element::Unknown && self.tag.is_end;
        if self.tag.name == b"choice" {
            self.is_in_choice = is_start;
        }
        match element {
            Element::Original if !self.is_in_choice => {}
            Element::Skipped | Element::Script | Element::Original if is_start => {
                let name = self.tag.name.clone();
                self.skipped = Some(SkippedElement { name, depth: 1, line: self.get_line() });
            }
            Element::Milestone if self.tag.joins_words => self.writer.join_words(),
            Element::Milestone | Element::Word if !self.tag.is_end => self.writer.push_space(),
            Element::Block(boundary) | Element::Container(boundary) => {
                self.is_in_block = is_start && element == Element::Block(boundary);
                self.writer.push_boundary(boundary);
            }
            // Adjacent elements are separate words. Outside a block, they are the fields of a record.
            Element::Unknown if is_start && follows_unknown_end => {
                if self.dialect == Dialect::Xml && !self.is_in_block {
                    self.writer.push_boundary(Boundary::Paragraph);
                }
                self.writer.push_space();
            }
            _ => {}
        }
    }

    /// Returns the last chunk, with an error if the end of the file was skipped as markup.
    #[cold]
    fn finish_text(&mut self) -> Result<RunningText> {
        let mut text = self.writer.take_text()?;
        text.unclosed_markup = match &self.skipped {
            Some(SkippedElement { name, line, .. }) => {
                Some((*line, format!("<{}> has no end tag", String::from_utf8_lossy(name))))
            }
            None => self.unclosed_line.map(|line| (line, "a tag or comment is not closed".into())),
        };
        Ok(text)
    }
}

impl Emitter for TextEmitter {
    type Token = Result<RunningText>;

    #[inline]
    fn pop_token(&mut self) -> Option<Self::Token> {
        if std::mem::take(&mut self.has_ended) {
            return Some(self.finish_text());
        }
        self.writer.has_text(CHUNK_BYTES).then(|| self.writer.take_text())
    }

    fn emit_eof(&mut self) {
        self.has_ended = true;
    }

    #[inline]
    fn emit_string(&mut self, text: &[u8]) {
        if self.skipped.is_none() {
            self.follows_unknown_end = self.follows_unknown_end && text.trim_ascii().is_empty();
            self.writer.push_text(text, self.get_line());
            // Where no element marks the paragraphs, the line breaks after sentences do.
            let is_unstructured = self.dialect == Dialect::Xml && !self.is_in_block;
            if is_unstructured && text.ends_with(b"\n") && self.writer.ends_with_sentence() {
                self.writer.push_boundary(Boundary::Line);
            }
        }
        // In a script, what starts like an end tag may be text.
        self.unclosed_line = None;
    }

    fn init_start_tag(&mut self) {
        self.start_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.start_tag(true);
    }

    #[inline]
    fn push_tag_name(&mut self, name: &[u8]) {
        self.tag.name.extend_from_slice(name);
    }

    fn set_self_closing(&mut self) {
        self.tag.is_self_closing = true;
    }

    #[inline]
    fn init_attribute(&mut self) {
        self.tag.attribute.clear();
    }

    #[inline]
    fn push_attribute_name(&mut self, name: &[u8]) {
        self.tag.attribute.extend_from_slice(name);
    }

    #[inline]
    fn push_attribute_value(&mut self, value: &[u8]) {
        match &self.tag.attribute[..] {
            b"break" => self.tag.joins_words = value == b"no",
            b"class" => {
                self.tag.has_skipped_class = matches!(&self.tag.name[..], b"span" | b"div")
                    && SKIPPED_CLASSES.contains(&value);
            }
            _ => {}
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.unclosed_line = None;
        if let Some(colon) = self.tag.name.iter().position(|&byte| byte == b':') {
            self.tag.name.drain(..=colon);
        }
        if self.skipped.is_some() {
            self.apply_skipped_tag();
            return None;
        }
        if self.dialect == Dialect::Xml {
            self.dialect = Dialect::from_root(&self.tag.name).unwrap_or(Dialect::Xml);
        }
        let element = if self.tag.has_skipped_class {
            Element::Skipped
        } else {
            self.dialect.classify_element(&self.tag.name)
        };
        self.apply_tag(element);
        (element == Element::Script && self.skipped.is_some()).then_some(State::RawText)
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.skipped.as_ref().is_some_and(|skipped| self.tag.name.ends_with(&skipped.name))
    }

    fn init_comment(&mut self) {
        self.unclosed_line = Some(self.get_line());
    }

    fn emit_current_comment(&mut self) {
        // The tokenizer also emits a comment that the end of the file interrupts.
        if self.get_line() != END_OF_FILE {
            self.unclosed_line = None;
        }
    }

    fn push_doctype_name(&mut self, _: &[u8]) {}

    /// Enables CDATA sections.
    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.dialect != Dialect::Html
    }

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_error(&mut self, _: html5gum::Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
