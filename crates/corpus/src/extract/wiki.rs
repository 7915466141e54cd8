//! The output of WikiExtractor: a paragraph on each line, between `<doc>` and `</doc>` lines.

use polysem_matrix::Boundary;

use super::inline::{decode_references, strip_tags};
use super::{LineParser, TextWriter};

pub fn starts_like_wikiextractor(sample: &str) -> bool {
    sample.trim_ascii_start().lines().next().is_some_and(|line| {
        is_document_tag(line) && (line.contains(" url=") || line.contains(" title="))
    })
}

fn is_document_tag(line: &str) -> bool {
    let line = line.trim_ascii();
    line == "</doc>" || line.starts_with("<doc ") && line.ends_with('>') && !line.contains("</")
}

/// The text is not well-formed XML: some versions leave `<` and `&` unescaped, and others escape
/// the tags that remain in an article.
pub struct WikiExtractorParser;

impl LineParser for WikiExtractorParser {
    fn parse_line(
        &mut self,
        line: &str,
        number: u64,
        writer: &mut TextWriter,
    ) -> Result<(), String> {
        if is_document_tag(line) {
            writer.push_boundary(Boundary::Document);
            return Ok(());
        }
        if memchr::memchr2(b'<', b'&', line.as_bytes()).is_some() {
            writer.push_text(strip_tags(&decode_references(line)).as_bytes(), number);
        } else {
            writer.push_text(line.as_bytes(), number);
        }
        writer.push_boundary(Boundary::Paragraph);
        Ok(())
    }
}
