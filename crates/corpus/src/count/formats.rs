//! Parses the blocks of each corpus format into tokens for an [`Encoder`].

use std::borrow::Cow;

use foldhash::HashMap;
use polysem_io::{Error, InputBlock, Result};
use polysem_matrix::internal::TextBlock;
use polysem_matrix::{Boundary, Contexts, CooccurrenceOptions, WordUnit};
use serde_json::value::RawValue;

use super::CorpusReadOptions;
use super::file_reader::{CorpusBlock, FileLayout};
use super::lexicon::Encoder;
use super::texts::{decode_line, normalize_controls};
use super::units::UnitSplitter;
use crate::conllu::{self, ColumnLayout, ConlluSentence};
use crate::diagnostics::SkipCounter;
use crate::extract::{VerticalLayout, VerticalLine, needs_space};
use crate::tokenize::SENTENCE_END_MARKER;

/// One thread's parser for blocks of any format.
pub struct BlockParser<'a> {
    cooccurrence: &'a CooccurrenceOptions,
    read_options: &'a CorpusReadOptions,
    skip_counter: &'a SkipCounter<'a>,
    splitter: UnitSplitter,
    /// The verbatim text of the most recently parsed block, without token ids.
    pub verbatim: TextBlock,
}

impl<'a> BlockParser<'a> {
    pub fn new(
        cooccurrence: &'a CooccurrenceOptions,
        read_options: &'a CorpusReadOptions,
        skip_counter: &'a SkipCounter<'a>,
    ) -> Self {
        let splitter = UnitSplitter::new(cooccurrence);
        Self { cooccurrence, read_options, skip_counter, splitter, verbatim: TextBlock::default() }
    }

    /// Adds the tokens and the unit ends of `block` to `encoder`.
    pub fn parse_block(&mut self, block: &CorpusBlock, encoder: &mut Encoder) -> Result<()> {
        let CorpusBlock { layout, input, running_text, .. } = *block;
        let is_first = block.index == 0;
        self.verbatim.clear();
        self.splitter = layout.create_splitter(self.cooccurrence);
        if !input.text.is_empty() {
            self.check_annotations(layout)
                .map_err(|message| Error::in_file(input.file, message))?;
        }
        match layout {
            FileLayout::Text | FileLayout::WrappedText | FileLayout::Extracted(_) => {
                match running_text {
                    Some(running_text) => {
                        self.skip_counter.skip_error(running_text.check_markup(input.file))?;
                        running_text.write_verbatim(&mut self.verbatim);
                    }
                    None => self.verbatim.push_lines(input.text, input.first_line),
                }
                self.encode_text(input.text, 0, is_first, input.is_last, encoder);
            }
            FileLayout::TextStream => {
                let texts = input.text.split('\n').filter_map(decode_line);
                for (line_number, text) in (input.first_line..).zip(texts) {
                    self.encode_record(&text, line_number, encoder);
                }
            }
            FileLayout::Jsonl => self.parse_json_lines(input, encoder)?,
            FileLayout::Conllu(columns) => self.parse_conllu(input, columns, is_first, encoder)?,
            FileLayout::Vertical(layout) => {
                self.parse_vertical(input, layout, is_first, encoder)?
            }
        }
        Ok(())
    }

    /// Returns the text of the parsed block. In an annotated corpus, a marker replaces the
    /// line break after each sentence, so that no phrase crosses it.
    pub fn mark_sentence_ends(&self, layout: FileLayout) -> Cow<'_, str> {
        let text = self.verbatim.text();
        match layout {
            FileLayout::Conllu(_) | FileLayout::Vertical(_) => {
                text.replace('\n', SENTENCE_END_MARKER).into()
            }
            _ => text.into(),
        }
    }

    /// Fails if a file with `layout` lacks the trees, lemmas or tags that the options require.
    fn check_annotations(&self, layout: FileLayout) -> Result<(), String> {
        let format = layout.format();
        let unit = self.cooccurrence.get_unit();
        match layout {
            FileLayout::Conllu(_) => Ok(()),
            _ if self.cooccurrence.contexts == Contexts::Dependencies => {
                Err(format!("dependencies require CoNLL-U input, got the format {format}"))
            }
            _ if unit == WordUnit::Form => Ok(()),
            FileLayout::Vertical(layout) if !layout.has_lemmas() => {
                Err("no column of lemmas was found; name the columns with `columns`".into())
            }
            FileLayout::Vertical(layout) if unit == WordUnit::LemmaPos && !layout.has_tags() => {
                Err("no column of tags was found; name the columns with `columns`".into())
            }
            FileLayout::Vertical(_) => Ok(()),
            _ if self.cooccurrence.dictionary.is_some() => Ok(()),
            _ => Err(format!(
                "lemmas require CoNLL-U input, a vertical file or `dictionary`, got the format {format}"
            )),
        }
    }

    /// Encodes `text`, which is the suffix of the verbatim text from the byte `offset`. `is_first`
    /// and `is_last` are whether `text` starts and ends its document.
    fn encode_text(
        &mut self,
        text: &str,
        offset: usize,
        is_first: bool,
        is_last: bool,
        encoder: &mut Encoder,
    ) {
        self.splitter.for_each_span(text, is_first, is_last, |span, span_offset, ends_unit| {
            encoder.add_text(span, offset + span_offset);
            if ends_unit {
                encoder.end_unit(offset + span_offset + span.len());
            }
        });
        if is_last {
            encoder.end_unit(self.verbatim.text().len());
        }
    }

    fn parse_json_lines(&mut self, block: InputBlock, encoder: &mut Encoder) -> Result<()> {
        for (line_number, line) in (block.first_line..).zip(block.text.split('\n')) {
            let line = line.trim_start_matches('\u{feff}').trim_ascii();
            if line.is_empty() {
                continue;
            }
            let text = extract_json_field(line, &self.read_options.field)
                .map_err(|message| Error::at_line(block.file, line_number, message));
            // A skipped record becomes an empty document, so that document numbers do not shift.
            let text = self.skip_counter.skip_error(text)?.unwrap_or_default();
            self.encode_record(&text, line_number, encoder);
        }
        Ok(())
    }

    fn encode_record(&mut self, text: &str, line_number: u64, encoder: &mut Encoder) {
        let offset = self.verbatim.text().len();
        self.verbatim.push_record(text, line_number);
        // A record is a whole document, so it is both the first and the last part.
        self.encode_text(text, offset, true, true, encoder);
    }

    /// Encodes `block`, which must start at a sentence boundary. The verbatim text is the forms.
    fn parse_vertical(
        &mut self,
        block: InputBlock,
        layout: VerticalLayout,
        mut is_first: bool,
        encoder: &mut Encoder,
    ) -> Result<()> {
        let reads_analysis = self.cooccurrence.get_unit() != WordUnit::Form;
        let mut sentence = String::new();
        let mut sentence_line = block.first_line;
        // The coarsest boundary since the last token.
        let mut boundary = Some(Boundary::Sentence);
        let mut is_glued = false;
        let mut line_start = 0;
        let line_ends = memchr::memchr_iter(b'\n', block.text.as_bytes()).chain([block.text.len()]);
        for (line_number, line_end) in (block.first_line..).zip(line_ends) {
            let line = VerticalLine::parse(&block.text[line_start..line_end]);
            line_start = line_end + 1;
            let columns = match line {
                VerticalLine::Token(columns) => columns,
                VerticalLine::Boundary(next_boundary) => {
                    boundary = boundary.max(Some(next_boundary));
                    continue;
                }
                VerticalLine::Glue | VerticalLine::OtherTag => {
                    is_glued |= line == VerticalLine::Glue;
                    continue;
                }
            };
            let token = match layout.parse_token(columns, reads_analysis) {
                Ok(token) if token.form.is_empty() => continue,
                Ok(token) => token,
                Err(message) => {
                    let error = Error::at_line(block.file, line_number, message);
                    self.skip_counter.skip_error::<()>(Err(error))?;
                    continue;
                }
            };
            if let Some(boundary) = boundary.take() {
                self.flush_sentence(&mut sentence, sentence_line, encoder);
                sentence_line = line_number;
                if !std::mem::take(&mut is_first) && boundary >= self.cooccurrence.stop_at[0] {
                    encoder.end_unit(self.verbatim.text().len());
                }
            }
            if !std::mem::take(&mut is_glued) && needs_space(&sentence, &token.form) {
                sentence.push(' ');
            }
            sentence.push_str(&token.form);
            let end = self.verbatim.text().len() + sentence.len();
            encoder.add_analysis(&token.form, &token.lemma, token.tag, end);
            boundary = layout.ends_sentence(&token.form).then_some(Boundary::Sentence);
        }
        self.flush_sentence(&mut sentence, sentence_line, encoder);
        if block.is_last {
            encoder.end_unit(self.verbatim.text().len());
        }
        Ok(())
    }

    /// Moves `sentence` to the verbatim text.
    fn flush_sentence(&mut self, sentence: &mut String, line_number: u64, encoder: &mut Encoder) {
        if !sentence.is_empty() {
            self.verbatim.push_record(sentence, line_number);
            sentence.clear();
        }
        encoder.end_sentence();
    }

    fn parse_conllu(
        &mut self,
        block: InputBlock,
        columns: ColumnLayout,
        mut is_first: bool,
        encoder: &mut Encoder,
    ) -> Result<()> {
        let mut reader = conllu::ConlluReader::with_columns(block, columns);
        let has_dependencies = self.cooccurrence.contexts == Contexts::Dependencies;
        while let Some((boundary, sentence)) = reader.next_with_boundary() {
            // A skipped sentence may still start a document.
            if !is_first && boundary >= self.cooccurrence.stop_at[0] {
                encoder.end_unit(self.verbatim.text().len());
            }
            is_first = false;
            let Some(sentence) = self.skip_counter.skip_error(sentence)? else { continue };
            if !has_dependencies {
                self.encode_sentence(sentence, encoder);
            } else if self.skip_counter.skip_error(sentence.require_parsed(block.file))?.is_some() {
                self.encode_dependencies(sentence, encoder);
            }
        }
        if block.is_last {
            encoder.end_unit(self.verbatim.text().len());
        }
        Ok(())
    }

    /// Encodes the words of `sentence`. Its verbatim text is its `# text` comment, or else its
    /// forms.
    fn encode_sentence(&mut self, sentence: &ConlluSentence, encoder: &mut Encoder) {
        let text: Cow<str> = match sentence.text {
            Some(text) => text.into(),
            None => Vec::from_iter(sentence.words.iter().map(|word| word.form)).join(" ").into(),
        };
        let offset = self.verbatim.text().len();
        self.verbatim.push_record(&text, sentence.line);
        let mut word_end = 0;
        for word in &sentence.words {
            word_end += find_form_end(&text[word_end..], word.form).unwrap_or(0);
            let [form, lemma, tag] = get_fields(word);
            encoder.add_analysis(form, lemma, tag, offset + word_end);
        }
        encoder.end_sentence();
    }

    /// Encodes each word and its dependency contexts as one unit, which has no verbatim text.
    fn encode_dependencies(&self, sentence: &ConlluSentence, encoder: &mut Encoder) {
        let mut edges = Vec::new();
        conllu::for_each_dependency(sentence, |head, dependent, relation| {
            // In a column label, the last slash must be the one between the word and the relation.
            let relation = relation.replace('/', "_");
            edges.push((dependent, head, format!("{relation}-of")));
            edges.push((head, dependent, relation));
        });
        edges.sort_unstable_by_key(|&(word, ..)| word);
        let mut edges = edges.into_iter().peekable();
        for (index, [form, lemma, tag]) in sentence.words.iter().map(get_fields).enumerate() {
            encoder.add_analysis(form, lemma, tag, 0);
            while let Some((_, neighbour, relation)) = edges.next_if(|&(word, ..)| word == index) {
                encoder.add_dependency(get_fields(&sentence.words[neighbour]), &relation);
            }
            encoder.end_unit(0);
        }
    }
}

/// Returns the form, the lemma and the tag of `word`, which is its XPOS if it has no UPOS.
fn get_fields<'a>(word: &conllu::ConlluWord<'a>) -> [&'a str; 3] {
    [word.form, word.lemma, if word.upos == "_" { word.xpos } else { word.upos }]
}

/// Returns where `form` ends if it is at the start of `text`, or starts one of the next few words.
/// The parts of a contraction, such as *de* and *le* for *du*, are not in the text.
fn find_form_end(text: &str, form: &str) -> Option<usize> {
    const MAX_SKIPPED_WORDS: usize = 3;
    const MAX_SKIPPED_BYTES: usize = 100;
    let window = &text[..text.floor_char_boundary(MAX_SKIPPED_BYTES)];
    let start = text.len() - text.trim_start().len();
    if text[start..].starts_with(form) {
        return Some(start + form.len());
    }
    let spaces = window.match_indices(char::is_whitespace).take(MAX_SKIPPED_WORDS + 1);
    let mut ends =
        spaces.filter_map(|(index, space)| text[index + space.len()..].strip_prefix(form));
    ends.find(|rest| !rest.starts_with(char::is_alphanumeric)).map(|rest| text.len() - rest.len())
}

/// Returns the string in `field` of the JSON object in `line`, with control characters normalised
/// as a [`TextReader`](polysem_io::TextReader) does.
fn extract_json_field(line: &str, field: &str) -> Result<String, String> {
    let fields: HashMap<Cow<str>, &RawValue> = serde_json::from_str(line).map_err(|error| {
        format!(
            "invalid JSON Lines at column {}: expected one complete object on each line",
            error.column()
        )
    })?;
    let value = fields.get(field).ok_or_else(|| {
        let mut names: Vec<_> = fields.keys().collect();
        names.sort();
        format!("there is no field {field:?}; choose one of {names:?} with `field`")
    })?;
    let text = serde_json::from_str::<Option<String>>(value.get())
        .map_err(|_| format!("the field {field:?} is not a string of Unicode text"))?
        .unwrap_or_default();
    Ok(normalize_controls(&text).into_owned())
}
