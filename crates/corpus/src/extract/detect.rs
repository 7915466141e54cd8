//! Detects the format and the encoding of a corpus file.

use polysem_io::{Encoding, Progress, Result, Source, TextReader};
use polysem_matrix::Tokens;

use super::aozora::looks_like_aozora;
use super::subtitles::SubtitleParser;
use super::vertical::looks_like_vertical;
use crate::{CorpusFormat, conllu};

/// The length of the prefix that detection reads. It is fixed, so that the result does not depend
/// on how a pipe or a decompressor delivers the file.
const SAMPLE_BYTES: usize = 1 << 16;
/// HTML must declare its encoding within 1,024 bytes, but many pages do so later.
const MAX_DECLARATION_OFFSET: usize = 4096;
/// The elements that show markup even if their end tag is not in the sample.
const ROOT_NAMES: [&str; 7] = ["html", "tei", "corpus", "doc", "text", "p", "s"];
/// The extensions of plain text that may contain HTML.
const PROSE_EXTENSIONS: [&str; 3] = ["md", "markdown", "rst"];

impl CorpusFormat {
    /// Returns the format that the extension of `source` names, or else that of its first lines.
    pub fn detect(source: &Source, first_lines: &str) -> Self {
        let extension = source.extension();
        let may_be_markup = !PROSE_EXTENSIONS.contains(&extension.as_deref().unwrap_or_default());
        match extension.as_deref() {
            Some("jsonl" | "ndjson" | "json") => Self::Jsonl,
            Some("vert" | "vrt") => Self::Vertical,
            _ if conllu::has_conllu_extension(source) => Self::Conllu,
            _ if starts_with_json_object(first_lines) => Self::Jsonl,
            _ if conllu::starts_like_conllu(first_lines) => Self::Conllu,
            Some("html" | "htm" | "xhtml") => Self::Markup,
            _ if may_be_markup && SubtitleParser::detect(source, first_lines).is_some() => {
                Self::Markup
            }
            _ if looks_like_vertical(first_lines) => Self::Vertical,
            Some("xml" | "tei" | "sgml" | "sgm") => Self::Markup,
            _ if may_be_markup && starts_like_markup(first_lines) => Self::Markup,
            _ if looks_like_aozora(first_lines) => Self::Aozora,
            _ => Self::Text,
        }
    }
}

/// Like [`CorpusFormat::detect`], for text that is split into `tokens`.
pub fn detect_format(source: &Source, sample: &str, tokens: Tokens) -> CorpusFormat {
    match CorpusFormat::detect(source, sample) {
        format @ CorpusFormat::Markup
            if has_sentence_tokens(sample, tokens) && is_inferred_format(source, format) =>
        {
            CorpusFormat::Text
        }
        format => format,
    }
}

/// Returns whether `sample` is the text of a language model, in which `<s>` is a token.
pub fn has_sentence_tokens(sample: &str, tokens: Tokens) -> bool {
    tokens == Tokens::Whitespace && sample.trim_ascii_start().starts_with("<s>")
}

/// Returns whether the detected `format` has markup, and the extension of `source` does not name it.
pub fn is_inferred_format(source: &Source, format: CorpusFormat) -> bool {
    matches!(format, CorpusFormat::Markup | CorpusFormat::Vertical | CorpusFormat::Aozora)
        && CorpusFormat::detect(source, "") != format
}

/// Reports that `file_count` files have an [inferred](is_inferred_format) format, and that the one
/// of `first_file` is `format`.
pub fn report_inferred_format(
    first_file: &Source,
    format: CorpusFormat,
    file_count: usize,
    progress: &Progress,
) {
    let name = first_file.name();
    let detection = match file_count {
        1 => format!("{name} is detected as {format} from its contents"),
        _ => format!(
            "the format of {file_count} files is detected from their contents, such as {format} for {name}"
        ),
    };
    progress.note(&format!("{detection}, so markup is removed; set `format` to override this"));
}

fn starts_with_json_object(text: &str) -> bool {
    let members = text.trim_ascii_start().strip_prefix('{');
    let first_name = members.and_then(|members| members.trim_ascii_start().strip_prefix('"'));
    let rest = first_name.and_then(|name| Some(name.split_once('"')?.1));
    rest.is_some_and(|rest| rest.trim_ascii_start().starts_with(':'))
}

/// Returns whether `text` starts with a declaration, a comment or an element. Plain text may start
/// with `<unk>`, or with a nickname in angle brackets.
fn starts_like_markup(text: &str) -> bool {
    let Some(tag) = text.trim_ascii_start().strip_prefix('<') else { return false };
    let name = tag.split([' ', '\t', '\n', '>']).next().unwrap_or(tag);
    let first_line = tag.lines().next().unwrap_or(tag);
    let is_alone = first_line.trim_ascii_end().ends_with('>');
    let is_element = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && (text.contains(&format!("</{name}>"))
            || ROOT_NAMES.iter().any(|root| name.eq_ignore_ascii_case(root))
            || first_line.split('>').next().is_some_and(|tag| tag.contains("=\""))
            || is_alone && text.contains("</"));
    is_element || name.starts_with("!--") || name == "?xml" || name.eq_ignore_ascii_case("!doctype")
}

/// Returns the start of the remaining text without consuming it.
///
/// # Errors
///
/// Fails if the file cannot be read.
pub fn peek_sample(reader: &mut TextReader) -> Result<&str> {
    let text = reader.peek()?;
    Ok(&text[..text.floor_char_boundary(SAMPLE_BYTES)])
}

/// Opens `source` as text. Unless it has an encoding or starts like UTF-8, markup is decoded as it
/// declares, and Aozora Bunko as Shift JIS.
///
/// # Errors
///
/// Fails if the file cannot be read, or is not text.
pub fn open_corpus_file(
    source: &Source,
    format: Option<CorpusFormat>,
    progress: &Progress,
) -> Result<TextReader> {
    let mut input = source.open()?;
    let encoding = detect_encoding(&input.peek(SAMPLE_BYTES)?, source, format);
    input.with_default_encoding(encoding).into_text(progress)
}

fn detect_encoding(head: &[u8], source: &Source, format: Option<CorpusFormat>) -> Option<Encoding> {
    let is_utf8 = str::from_utf8(head).err().is_none_or(|error| error.error_len().is_none());
    if is_utf8 && !head.is_ascii() {
        return None;
    }
    let start = String::from_utf8_lossy(&head[..head.len().min(MAX_DECLARATION_OFFSET)]);
    let start = start.trim_ascii_start().to_ascii_lowercase();
    if start.starts_with('<') && format != Some(CorpusFormat::Text) {
        return find_declared_encoding(&start);
    }
    if is_utf8 {
        return None;
    }
    // The last line may end inside a character.
    let lines = &head[..memchr::memrchr(b'\n', head).unwrap_or(head.len())];
    let text = Encoding::SHIFT_JIS.decode(lines)?;
    let format = format.unwrap_or_else(|| CorpusFormat::detect(source, &text));
    (format == CorpusFormat::Aozora).then_some(Encoding::SHIFT_JIS)
}

/// Returns the encoding in the XML declaration or a `meta` tag of `markup`, which is in lower case.
fn find_declared_encoding(markup: &str) -> Option<Encoding> {
    let tags = markup.split('<').filter(|tag| tag.starts_with("?xml ") || tag.starts_with("meta "));
    let (_, value) = tags
        .filter_map(|tag| tag.split('>').next())
        .find_map(|tag| tag.split_once("encoding=").or_else(|| tag.split_once("charset=")))?;
    let name = value.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', ';', '/']).next()?;
    // A declaration of UTF-16 that is readable as ASCII is out of date.
    name.parse().ok().filter(|_| !name.starts_with("utf"))
}
