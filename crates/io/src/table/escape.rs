//! Reversible escaping of labels against spreadsheet formulas and against trimming.

use std::borrow::Cow;

/// A spreadsheet evaluates a cell that starts with one of these.
const FORMULA_PREFIXES: [char; 4] = ['=', '+', '-', '@'];
/// A spreadsheet may split a line at these, whichever delimiter the file has and despite quotes.
const SPLIT_CHARACTERS: [char; 3] = [';', ',', '|'];

/// Removes the padding of a cell. Pasted cells have no-break spaces, and each of several
/// concatenated files may start with a byte-order mark.
#[inline]
pub fn trim_cell(cell: &str) -> &str {
    cell.trim_matches([' ', '\t', '\u{a0}', '\u{feff}'])
}

/// Inserts an apostrophe wherever a formula could start, and encloses a padded label in
/// apostrophes.
pub fn escape_label(label: &str) -> Cow<'_, str> {
    if !has_padding(label) && !label.contains(FORMULA_PREFIXES) {
        return label.into();
    }
    let mut escaped = String::new();
    for segment in label.split_inclusive(SPLIT_CHARACTERS) {
        if starts_formula(segment) {
            escaped.push('\'');
        }
        escaped.push_str(segment);
    }
    if has_padding(label) { format!("'{escaped}'").into() } else { escaped.into() }
}

/// Reverses [`escape_label`]. Other cells are returned unchanged.
#[inline]
pub fn unescape_label(cell: &str) -> Cow<'_, str> {
    if !cell.contains('\'') {
        return cell.into();
    }
    let enclosed = cell.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let escaped = enclosed.filter(|inner| has_padding(inner)).unwrap_or(cell);
    let mut label = String::new();
    for segment in escaped.split_inclusive(SPLIT_CHARACTERS) {
        let unescaped = segment.strip_prefix('\'').filter(|rest| starts_formula(rest));
        label.push_str(unescaped.unwrap_or(segment));
    }
    label.into()
}

/// Returns whether `segment` starts a formula after any quotes and spaces, which spreadsheets may
/// drop. Apostrophes are skipped so that a segment that already looks escaped is escaped again.
fn starts_formula(segment: &str) -> bool {
    segment.trim_start_matches(['\'', '"', ' ', '\u{a0}']).starts_with(FORMULA_PREFIXES)
}

/// Returns whether reading would trim `label`. Outer apostrophes are ignored, so that escaping does
/// not change the result.
fn has_padding(label: &str) -> bool {
    let label = label.trim_matches('\'');
    trim_cell(label).len() < label.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_label_is_reversible_and_leaves_no_formula() {
        let alphabet = ['=', '-', '\'', '"', ' ', ';', ',', 'a'];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let label: String = (0..rng.usize(1..8)).filter_map(|_| rng.choice(alphabet)).collect();
            let escaped = escape_label(&label);
            assert_eq!(unescape_label(trim_cell(&escaped)), label, "{escaped:?}");
            for cell in escaped.split([';', ',']) {
                let content = cell.trim_start_matches(['"', ' ']);
                assert!(!content.starts_with(FORMULA_PREFIXES), "{escaped:?}");
            }
        }
    }
}
