//! The text files of Aozora Bunko. See <https://www.aozora.gr.jp/annotation/>.

use polysem_matrix::Boundary;

use super::{LineParser, TextWriter};

const NOTE_START: &str = "［＃";
const LEGEND_TITLE: &str = "テキスト中に現れる記号について";
const COLOPHON_STARTS: [&str; 3] = ["底本：", "底本:", "［＃本文終わり］"];
const COLOPHON_END: &str = "ボランティアの皆さんです";
/// Bounds a legend or a colophon whose last line is missing.
const MAX_SECTION_LINES: u64 = 100;
/// The geta mark, which stands for a character that has no Unicode code point in its note.
const MISSING_CHARACTER: char = '〓';

/// Returns whether `sample` has the legend, an editor's note, or mostly readings between `《》`,
/// which enclose titles in Chinese.
pub fn looks_like_aozora(sample: &str) -> bool {
    let mut span_count = 0;
    let mut reading_count = 0;
    for (span, _) in sample.split('《').skip(1).filter_map(|rest| rest.split_once('》')) {
        span_count += 1;
        reading_count +=
            usize::from(!span.is_empty() && span.chars().all(|c| matches!(c, 'ぁ'..='ゞ')));
    }
    2 * reading_count > span_count || sample.contains(NOTE_START) || sample.contains(LEGEND_TITLE)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Body,
    /// The line after a horizontal rule, which may be the title of the legend.
    AfterRule,
    Legend,
    Colophon,
}

/// Writes each line of the body as a paragraph. A file may be a concatenation of works.
#[derive(Default)]
pub struct AozoraParser {
    section: Section,
    section_start_line: u64,
    text: String,
}

impl LineParser for AozoraParser {
    fn parse_line(
        &mut self,
        line: &str,
        number: u64,
        writer: &mut TextWriter,
    ) -> Result<(), String> {
        if number > self.section_start_line + MAX_SECTION_LINES {
            self.section = Section::Body;
        }
        let is_rule = line.starts_with("----------");
        let next_section = match self.section {
            Section::Legend if is_rule => Section::Body,
            _ if is_rule => Section::AfterRule,
            Section::Colophon if line.contains(COLOPHON_END) => Section::Body,
            Section::Legend | Section::Colophon => return Ok(()),
            Section::AfterRule if line.trim().is_empty() => return Ok(()),
            Section::AfterRule if is_legend_start(line) => Section::Legend,
            _ if COLOPHON_STARTS.iter().any(|start| line.starts_with(start)) => {
                writer.push_boundary(Boundary::Document);
                Section::Colophon
            }
            _ => {
                strip_annotations(line, &mut self.text);
                writer.push_text(self.text.trim().as_bytes(), number);
                writer.push_boundary(Boundary::Paragraph);
                Section::Body
            }
        };
        self.section = next_section;
        self.section_start_line = number;
        Ok(())
    }
}

fn is_legend_start(line: &str) -> bool {
    [LEGEND_TITLE, "表記について", "：ルビ"].iter().any(|mark| line.contains(mark))
}

/// Sets `text` to `line` without `《readings》`, the `｜` before their base text, and `［＃notes］`.
/// A bracket that is not closed is text, and so is the rest of its line.
fn strip_annotations(mut line: &str, text: &mut String) {
    text.clear();
    while let Some(start) = line.find(['《', '｜', '［']) {
        text.push_str(&line[..start]);
        line = &line[start..];
        if let Some(rest) = line.strip_prefix('｜') {
            line = rest;
        } else if line.starts_with('《') {
            let Some((_, rest)) = line.split_once('》') else { break };
            line = rest;
        } else if line.starts_with(NOTE_START) {
            let Some(end) = find_note_end(line) else { break };
            // After `※`, the note describes a character that Shift JIS lacks.
            if text.ends_with('※') {
                text.pop();
                text.push(parse_code_point(&line[..end]).unwrap_or(MISSING_CHARACTER));
            }
            line = &line[end..];
        } else {
            text.push('［');
            line = &line['［'.len_utf8()..];
        }
    }
    text.push_str(line);
}

/// Returns the end of the note that starts `line`. A note may quote another.
fn find_note_end(line: &str) -> Option<usize> {
    let mut depth = 0;
    for (offset, bracket) in line.match_indices(['［', '］']) {
        depth += if bracket == "［" { 1 } else { -1 };
        if depth == 0 {
            return Some(offset + bracket.len());
        }
    }
    None
}

fn parse_code_point(note: &str) -> Option<char> {
    let digits = note.split_once("U+")?.1.split(|c: char| !c.is_ascii_hexdigit()).next()?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?).filter(|c| !c.is_control())
}
