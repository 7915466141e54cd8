//! Reads sentences from CoNLL-U text.

use polysem_io::internal::UNIVERSAL_TAGS;
use polysem_io::{Error, InputBlock, Result, Source};
use polysem_matrix::Boundary;

use super::ColumnLayout;
use super::labels::LabelRules;
use crate::count::tagsets::convert_tag;

/// A word of a sentence. An unspecified field is `_`, except for `lemma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConlluWord<'a> {
    /// The word as it is written.
    pub form: &'a str,
    /// The lemma, or the form if there is none.
    pub lemma: &'a str,
    /// The universal part of speech. If the file has none, it is derived from a tag of a known
    /// tagset, such as Penn or STTS.
    pub upos: &'a str,
    /// The treebank-specific part of speech.
    pub xpos: &'a str,
    /// The morphological features, such as `Number=Plur|Voice=Pass`.
    pub features: &'a str,
    /// The index of its head in the sentence. A root has none.
    pub head: Option<usize>,
    /// The word's relation to the head.
    pub relation: &'a str,
    /// Whether the file has `upos` itself.
    pub(super) has_upos: bool,
}

impl ConlluWord<'_> {
    /// Returns whether the word is a past participle such as "eaten", or is marked as passive.
    pub fn is_past_participle(&self) -> bool {
        matches!(self.xpos, "VBN" | "VVPP")
            || self.has_feature("Voice", "Pass")
            || self.has_feature("VerbForm", "Part")
                && self.has_feature("Tense", "Past")
                && !self.has_feature("Voice", "Act")
    }

    /// Returns whether `value` is a value of the feature `name`, as `Rel` is in `PronType=Int,Rel`.
    pub fn has_feature(&self, name: &str, value: &str) -> bool {
        let mut features = self.features.split('|');
        let values = features.find_map(|feature| feature.strip_prefix(name)?.strip_prefix('='));
        values.is_some_and(|values| values.split(',').any(|candidate| candidate == value))
    }
}

/// The words of a sentence, without multiword tokens and empty nodes. The heads form no cycle.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConlluSentence<'a> {
    /// The words in order.
    pub words: Vec<ConlluWord<'a>>,
    /// The line number of the first word.
    pub line: u64,
    /// The value of its `# text =` comment.
    pub text: Option<&'a str>,
    /// Whether every word has a HEAD other than `_`.
    is_parsed: bool,
}

impl ConlluSentence<'_> {
    /// Returns the sentence, or an error about `file` if its heads or its relations are missing.
    pub(crate) fn require_parsed(&self, file: &str) -> Result<&Self> {
        if self.is_parsed && self.words.iter().any(|word| word.relation != "_") {
            return Ok(self);
        }
        let message = "the sentence has _ for a head or for its relations; run a dependency parser";
        Err(Error::at_line(file, self.line, message))
    }
}

/// Reads the sentences of a block of text, one at a time.
///
/// ```
/// use polysem_io::InputBlock;
/// use polysem_corpus::conllu::ConlluReader;
///
/// let text = "1\tOtters\totter\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tswim\t_\tVERB\t_\t_\t0\troot\t_\t_";
/// let mut reader = ConlluReader::new(InputBlock::from_whole_file("pond.conllu", text));
/// let words = &reader.next_sentence()?.unwrap().words;
/// assert_eq!((words[0].lemma, words[0].head, words[1].lemma), ("otter", Some(1), "swim"));
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Debug)]
pub struct ConlluReader<'a> {
    file: &'a str,
    rest: &'a str,
    line: u64,
    columns: ColumnLayout,
    sentence: ConlluSentence<'a>,
    /// The line number of each word.
    word_lines: Vec<u64>,
    /// For cycle detection: the word from which the walk towards the root first reached each word.
    visited_from: Vec<usize>,
}

/// Returns whether the name of `source` has a CoNLL-U extension.
pub fn has_conllu_extension(source: &Source) -> bool {
    matches!(source.extension().as_deref(), Some("conllu" | "conll" | "conllup" | "cupt"))
}

/// Returns whether `text` starts with a CoNLL-U word line or a column declaration.
pub fn starts_like_conllu(text: &str) -> bool {
    ColumnLayout::find_first_row(text).is_some_and(is_first_word_line)
        || ColumnLayout::find_declaration(text).is_some()
}

fn is_first_word_line(line: &str) -> bool {
    if let Some([id, .., relation]) = ColumnLayout::split_corenlp_fields(line) {
        // Any table may have seven columns.
        return id == "1" && (relation == "ROOT" || LabelRules::find(relation).is_some());
    }
    let Ok([id, .., relation]) = ColumnLayout::Standard.split_fields(line) else { return false };
    // A table of numbers may have ten columns too.
    matches!(id.split(['-', '.']).next(), Some("0" | "1")) && relation.parse::<f64>().is_err()
}

/// Returns the last byte offset in `text` that is between sentences, for
/// [`TextReader::next_block`](polysem_io::TextReader::next_block).
pub fn find_last_split(text: &str) -> Option<usize> {
    let mut ends = memchr::memrchr_iter(b'\n', text.as_bytes());
    let mut end = ends.next()?;
    ends.find(|&start| text[start..std::mem::replace(&mut end, start)].trim_ascii().is_empty())
}

impl<'a> ConlluReader<'a> {
    /// Returns a reader of `block`, which must hold whole sentences. For CoNLL-U Plus, it must be
    /// the first block of its file.
    pub fn new(block: InputBlock<'a>) -> Self {
        Self::with_columns(block, ColumnLayout::detect(block.text))
    }

    /// Returns a reader of any block of a file that has these `columns`.
    pub(crate) fn with_columns(block: InputBlock<'a>, columns: ColumnLayout) -> Self {
        Self {
            file: block.file,
            rest: block.text,
            line: block.first_line,
            columns,
            sentence: ConlluSentence::default(),
            word_lines: Vec::new(),
            visited_from: Vec::new(),
        }
    }

    /// Returns the next sentence, or `None` at the end. After an error, it resumes with the
    /// following sentence.
    ///
    /// # Errors
    ///
    /// Returns `Malformed` with the line number of an invalid sentence.
    pub fn next_sentence(&mut self) -> Result<Option<&ConlluSentence<'a>>> {
        self.next_with_boundary().map(|(_, sentence)| sentence).transpose()
    }

    /// Returns the coarsest boundary before the next sentence, and that sentence or its error.
    pub(crate) fn next_with_boundary(&mut self) -> Option<(Boundary, Result<&ConlluSentence<'a>>)> {
        let mut words = std::mem::take(&mut self.sentence.words);
        words.clear();
        self.word_lines.clear();
        self.sentence = ConlluSentence { words, is_parsed: true, ..ConlluSentence::default() };
        let mut boundary = Boundary::Sentence;
        let mut result = Ok(());
        while !self.rest.is_empty() {
            let end = memchr::memchr(b'\n', self.rest.as_bytes()).unwrap_or(self.rest.len());
            let line = self.rest[..end].trim_start_matches('\u{feff}').trim_ascii_start();
            let is_in_sentence = result.is_err() || !self.word_lines.is_empty();
            if is_in_sentence && (line.is_empty() || starts_sentence(self.rest)) {
                break;
            }
            if !line.is_empty() && result.is_ok() {
                result = match line.strip_prefix('#') {
                    Some(comment) => self
                        .parse_comment(comment)
                        .map(|declared| boundary = boundary.max(declared)),
                    None => self.add_word(line),
                }
                .map_err(|message| Error::at_line(self.file, self.line, message));
            }
            self.rest = self.rest.get(end + 1..).unwrap_or_default();
            self.line += 1;
        }
        self.sentence.line = self.word_lines.first().copied().unwrap_or(self.line);
        let is_in_sentence = result.is_err() || !self.word_lines.is_empty();
        let result = result.and_then(|()| self.check_heads());
        is_in_sentence.then(|| (boundary, result.map(|()| &self.sentence)))
    }

    /// Reads a comment, and returns the boundary that it puts before its sentence.
    fn parse_comment(&mut self, comment: &'a str) -> Result<Boundary, String> {
        if ColumnLayout::parse_declaration(comment)
            .transpose()?
            .is_some_and(|layout| layout != self.columns)
        {
            return Err(
                "this global.columns declaration differs from the columns at the start of the file"
                    .to_owned(),
            );
        }
        if let Some((key, value)) = comment.split_once('=')
            && key.trim_ascii() == "text"
        {
            self.sentence.text = Some(value.trim_ascii());
        }
        Ok(match comment.trim_ascii_start() {
            text if text.starts_with("newdoc") => Boundary::Document,
            text if text.starts_with("newpar") => Boundary::Paragraph,
            _ => Boundary::Sentence,
        })
    }

    fn add_word(&mut self, line: &'a str) -> Result<(), String> {
        let [id, form, lemma, upos, xpos, features, head, relation] =
            self.columns.split_fields(line)?;
        let expected = self.word_lines.len() + 1;
        if id.parse() != Ok(expected) {
            let is_number = |text: &str| text.parse::<usize>().is_ok();
            // Skip a multiword token such as `1-2`, or an empty node such as `1.1`.
            return match id.split_once(['-', '.']) {
                Some((first, second)) if is_number(first) && is_number(second) => Ok(()),
                _ => Err(format!("the ID is {id:?}, expected {expected}")),
            };
        }
        if form.is_empty() {
            return Err("the form is empty".to_owned());
        }
        let head = match head.parse::<usize>() {
            Ok(number) => number.checked_sub(1),
            Err(_) if head == "_" => {
                self.sentence.is_parsed = false;
                None
            }
            Err(_) => return Err(format!("the head {head:?} is not a word ID")),
        };
        let lemma = if matches!(lemma, "_" | "") { form } else { lemma };
        let has_upos = UNIVERSAL_TAGS.contains(&upos);
        let [upos, xpos] = if has_upos { [upos, xpos] } else { derive_tags(form, upos, xpos) };
        let word = ConlluWord { form, lemma, upos, xpos, features, head, relation, has_upos };
        self.sentence.words.push(word);
        self.word_lines.push(self.line);
        Ok(())
    }

    /// Fails if a head is out of range, or if the heads form a cycle. It takes O(words) time.
    fn check_heads(&mut self) -> Result<()> {
        let words = &self.sentence.words;
        self.visited_from.clear();
        self.visited_from.resize(words.len(), usize::MAX);
        for start in 0..words.len() {
            let mut word = start;
            while self.visited_from[word] == usize::MAX {
                self.visited_from[word] = start;
                let Some(head) = words[word].head else { break };
                if head >= words.len() {
                    let message = format!(
                        "the head is {}, but the sentence has {} words",
                        head + 1,
                        words.len()
                    );
                    return Err(Error::at_line(self.file, self.word_lines[word], message));
                }
                if self.visited_from[head] == start {
                    let message = "the heads form a cycle; a root has the head 0";
                    return Err(Error::at_line(self.file, self.word_lines[word], message));
                }
                word = head;
            }
        }
        Ok(())
    }
}

/// Returns the UPOS and the XPOS of a word whose UPOS column has `tag`, which is `_` or from
/// another tagset. A `tag` that cannot be converted is kept.
fn derive_tags<'a>(form: &str, tag: &'a str, xpos: &'a str) -> [&'a str; 2] {
    let tag = if tag.is_empty() { "_" } else { tag };
    let xpos = if xpos == "_" { tag } else { xpos };
    // Japanese tags do not distinguish a verbal noun that heads a clause from any other noun.
    let mut candidates = [tag, xpos].into_iter().filter(|tag| tag.is_ascii());
    let upos = candidates.find_map(|tag| match tag {
        "_" | "" => None,
        "$" | "#" => Some("SYM"),
        "-LRB-" | "-RRB-" => Some("PUNCT"),
        _ if !tag.contains(char::is_alphanumeric) => Some("PUNCT"),
        _ => convert_tag(tag, form),
    });
    [upos.unwrap_or(tag), xpos]
}

/// Returns whether the next word is the first of a sentence. Where files were concatenated, or
/// blank lines were stripped, nothing else separates two sentences.
#[inline]
fn starts_sentence(text: &str) -> bool {
    const MAX_COMMENT_LINES: usize = 64;
    let mut rest = text;
    for _ in 0..MAX_COMMENT_LINES {
        rest = rest.trim_start_matches('\u{feff}');
        match rest.as_bytes() {
            [b'#', ..] => rest = rest.split_once('\n').map_or("", |(_, rest)| rest),
            start => return matches!(start, [b'1', b'\t' | b'-', ..] | [b'0', b'.', ..]),
        }
    }
    true
}
