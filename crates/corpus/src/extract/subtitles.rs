//! SubRip (SRT) and WebVTT subtitles. See <https://www.w3.org/TR/webvtt1/>.

use polysem_io::Source;
use polysem_matrix::Boundary;

use super::inline::{remove_spans, strip_tags};
use super::{LineParser, TextWriter};

/// Writes each cue as a line.
#[derive(Default)]
pub struct SubtitleParser {
    is_webvtt: bool,
    /// Whether there has been no empty line since the last timing line.
    is_in_cue: bool,
    follows_timing: bool,
    /// Automatic captions time each word, and repeat each line while it scrolls.
    has_word_timings: bool,
    previous_text: String,
}

impl SubtitleParser {
    /// Returns a parser if the extension of `source` or the start of `sample` is that of subtitles.
    pub fn detect(source: &Source, sample: &str) -> Option<Self> {
        let sample = sample.trim_ascii_start();
        let extension = source.extension();
        let is_webvtt = sample.starts_with("WEBVTT") || extension.as_deref() == Some("vtt");
        let first_line = sample.lines().find(|line| !is_number(line));
        let is_subrip = extension.as_deref() == Some("srt") || first_line.is_some_and(is_timing);
        (is_webvtt || is_subrip).then(|| Self { is_webvtt, ..Self::default() })
    }
}

impl LineParser for SubtitleParser {
    fn parse_line(
        &mut self,
        line: &str,
        number: u64,
        writer: &mut TextWriter,
    ) -> Result<(), String> {
        let follows_timing = std::mem::replace(&mut self.follows_timing, is_timing(line));
        if self.follows_timing {
            writer.push_boundary(Boundary::Line);
            self.is_in_cue = true;
            return Ok(());
        }
        self.is_in_cue &= !line.is_empty();
        // Outside its cues, WebVTT has identifiers, notes and styles. SubRip has only numbers.
        if line.is_empty()
            || self.is_webvtt && !self.is_in_cue
            || is_number(line) && !follows_timing
        {
            return Ok(());
        }
        if memchr::memchr3(b'<', b'&', b'{', line.as_bytes()).is_none() && !self.has_word_timings {
            writer.push_text(line.as_bytes(), number);
        } else {
            // To an HTML tokenizer, neither a timestamp nor a style override is a tag.
            let untimed = remove_spans(line, "<0", '>');
            self.has_word_timings |= untimed.len() < line.len();
            let unstyled = remove_spans(&untimed, "{\\", '}');
            let text = strip_tags(&unstyled);
            let text = text.trim_ascii();
            if text.is_empty() || self.has_word_timings && text == self.previous_text {
                return Ok(());
            }
            writer.push_text(text.as_bytes(), number);
            text.clone_into(&mut self.previous_text);
        }
        writer.push_space();
        Ok(())
    }
}

fn is_number(line: &str) -> bool {
    line.trim_ascii().bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether `line` starts like `00:01:02,500 --> `.
fn is_timing(line: &str) -> bool {
    let rest = line.trim_start_matches(|c| matches!(c, '0'..='9' | ':' | ',' | '.' | ' '));
    rest.starts_with("-->") && line[..line.len() - rest.len()].contains(':')
}
