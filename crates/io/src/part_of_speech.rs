//! Labels that join a lemma and its part of speech, such as `run/VERB`.

/// The part-of-speech tags of Universal Dependencies.
pub const UNIVERSAL_TAGS: [&str; 17] = [
    "NOUN", "VERB", "ADJ", "ADV", "PROPN", "ADP", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART",
    "PRON", "PUNCT", "SCONJ", "SYM", "X",
];

/// Returns the index of `tag` in [`UNIVERSAL_TAGS`].
pub fn find_tag_index(tag: &str) -> Option<usize> {
    UNIVERSAL_TAGS.iter().position(|&universal_tag| universal_tag == tag)
}

/// Returns the label of `lemma` with the universal `tag`.
pub fn join_tag(lemma: &str, tag: &str) -> String {
    [lemma, "/", tag].concat()
}

/// Returns the lemma of `label`, and its universal tag if it has one.
pub fn split_tag(label: &str) -> (&str, Option<&str>) {
    match label.rsplit_once('/') {
        Some((lemma, tag)) if find_tag_index(tag).is_some() => (lemma, Some(tag)),
        _ => (label, None),
    }
}

/// Returns `label` without its universal tag.
pub fn strip_tag(label: &str) -> &str {
    split_tag(label).0
}
