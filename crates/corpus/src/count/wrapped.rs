//! Detects prose whose line breaks are only those of a fixed page width.

use std::ops::RangeInclusive;

use polysem_io::{Progress, Source};

/// The page widths, in characters.
const WIDTH_RANGE: RangeInclusive<usize> = 40..=100;
const MIN_BREAK_COUNT: usize = 20;
/// Prose has a sentence end in at least one of this many lines.
const MAX_LINES_PER_SENTENCE: usize = 20;
/// Prose has a paragraph end in at least one of this many lines.
const MAX_LINES_PER_PARAGRAPH: usize = 100;
const TERMINATORS: [char; 3] = ['.', '!', '?'];

/// Returns whether `sample` is hard-wrapped prose.
///
/// The page width is the 90th percentile of the line lengths. A break between two lines is a *wrap*
/// if it is inside a sentence, and if the next word would take the line to 85% of that width. Over
/// half of the breaks must be wraps, which excludes a sentence on each line, and over half of the
/// wraps must not precede a capital, which excludes verse. Paragraphs must be marked by blank lines,
/// indentation or short lines that end a sentence, which excludes records of similar lengths.
pub fn is_hard_wrapped(sample: &str) -> bool {
    let lines: Vec<_> = sample.trim_ascii_end().lines().map(str::trim_ascii_end).collect();
    let mut lengths: Vec<_> = lines.iter().map(|line| line.chars().count()).collect();
    lengths.retain(|&length| length > 0);
    lengths.sort_unstable();
    let Some(width) =
        lengths.get(lengths.len() * 9 / 10).filter(|width| WIDTH_RANGE.contains(width))
    else {
        return false;
    };

    let mut break_count = 0;
    let mut wrap_count = 0;
    let mut capital_count = 0;
    let mut paragraph_count = 0;
    for (line, next_line) in lines.iter().zip(&lines[1..]).filter(|(line, _)| !line.is_empty()) {
        let Some(next_word) = next_line.split_ascii_whitespace().next() else {
            paragraph_count += 1;
            continue;
        };
        break_count += 1;
        let is_full = 100 * (line.chars().count() + 1 + next_word.chars().count()) >= 85 * width;
        let is_indented = measure_indentation(next_line) > measure_indentation(line);
        paragraph_count += usize::from(is_indented || !is_full && ends_sentence(line));
        let is_prose = line.contains(' ') && !line.trim_ascii_start().contains('\t');
        if is_full && is_prose && !ends_sentence(line) && next_word.contains(char::is_alphabetic) {
            wrap_count += 1;
            capital_count += usize::from(next_word.starts_with(char::is_uppercase));
        }
    }
    let sentence_ends = sample.split_ascii_whitespace().filter(|word| ends_sentence(word));
    break_count >= MIN_BREAK_COUNT
        && 2 * wrap_count > break_count
        && 2 * capital_count < wrap_count
        && paragraph_count * MAX_LINES_PER_PARAGRAPH >= lengths.len()
        && sentence_ends.count() * MAX_LINES_PER_SENTENCE >= lengths.len()
}

/// Reports that the lines of `file_count` files were joined, of which `first_file` is one.
pub fn report_unwrapping(first_file: &Source, file_count: usize, progress: &Progress) {
    let name = first_file.name();
    let subject = match file_count {
        1 => format!("{name} is"),
        _ => format!("{file_count} files, such as {name}, are"),
    };
    progress.note(&format!(
        "{subject} hard-wrapped, so windows end only at blank lines; set `stop_at` to override this"
    ));
}

fn measure_indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '\'', '”', '’', '»', ')', ' ']).ends_with(TERMINATORS)
}
