//! Sanitising labels for display.

/// Returns whether `character` is a control character, a line or paragraph separator, a
/// bidirectional override, embedding or isolate, U+FFFE or U+FFFF. XML and TeX reject control
/// characters, and a bidirectional control would reverse the labels that follow it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Replaces tabs and line breaks with spaces, and other unprintable characters with U+FFFD.
pub fn sanitize_label(label: &str) -> String {
    label.replace(['\t', '\n', '\r'], " ").replace(is_unprintable, "\u{fffd}")
}
