//! Corrections to the Unicode word breaks: underscores of emphasis, and elision.

use std::ops::Range;

/// The French and Italian words that lose their last vowel before another, without the apostrophe.
/// They are in ascending order.
const ELIDED_WORDS: &[&str] = &[
    "agl", "all", "anch", "bell", "buon", "c", "cent", "ch", "cinquant", "coll", "com", "cos", "d",
    "dagl", "dall", "degl", "dell", "dev", "dov", "gl", "gliel", "grand", "j", "jusqu", "l",
    "lorsqu", "m", "mezz", "n", "negl", "nell", "nessun", "nient", "poc", "puisqu", "qu", "qual",
    "quand", "quant", "quarant", "quell", "quest", "quoiqu", "s", "senz", "sull", "t", "tant",
    "trent", "tutt", "un", "v", "vent",
];
/// The letters that can follow an elided word.
const ELIDING_LETTERS: &str = "aeiouyhàâäæéèêëìíîïòóôöœùúûü";
pub(super) const APOSTROPHES: [char; 2] = ['\'', '’'];

/// Returns whether `word`, in any case, is an elided word without its apostrophe.
pub fn is_elided_word(word: &str) -> bool {
    let letters = word.bytes().map(|byte| byte.to_ascii_lowercase());
    ELIDED_WORDS.binary_search_by(|elided| elided.bytes().cmp(letters.clone())).is_ok()
}

/// Returns the ranges of the tokens in the range `word` of `text`: `_very_` has `very`, and `l'eau`
/// has `l'` and `eau`. The word must contain a letter. Without `splits_affixes`, it is one token.
pub(super) fn split_word(
    text: &str,
    word: Range<usize>,
    splits_affixes: bool,
) -> impl Iterator<Item = Range<usize>> {
    let Range { mut start, mut end } = word;
    if splits_affixes {
        start = end - text[start..end].trim_start_matches('_').len();
        end = start + text[start..end].trim_end_matches('_').len();
    }
    std::iter::from_fn(move || {
        let rest = Some(&text[start..end]).filter(|rest| !rest.is_empty())?;
        let elision_end = find_elision_end(rest).filter(|_| splits_affixes);
        let token = start..start + elision_end.unwrap_or(rest.len());
        start = token.end;
        Some(token)
    })
}

/// Returns the byte offset after the apostrophe, if `word` starts with an elided word.
fn find_elision_end(word: &str) -> Option<usize> {
    let suffix = word.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let rest = suffix.strip_prefix(APOSTROPHES)?;
    let prefix = &word[..word.len() - suffix.len()];
    let initial = rest.chars().next()?.to_lowercase().next()?;
    (ELIDING_LETTERS.contains(initial) && is_elided_word(prefix)).then(|| word.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_elided_word_finds_every_entry() {
        assert!(ELIDED_WORDS.iter().all(|word| is_elided_word(&word.to_uppercase())));
    }
}
