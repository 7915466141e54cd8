//! Matches phrases in a sequence of tokens.

use foldhash::HashMap;
use polysem_io::Labels;
use polysem_io::internal::strip_tag;
use polysem_matrix::{CooccurrenceOptions, Tokens, WordUnit};
use unicode_normalization::char::is_combining_mark;

use super::affixes::APOSTROPHES;

/// Separates the words in the label of a phrase.
pub const PHRASE_SEPARATOR: char = ' ';
/// Replaces the line break after each sentence of an annotated corpus. No phrase crosses it.
pub const SENTENCE_END_MARKER: &str = "\0";
const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{2011}'];

/// A trie of phrases, whose edges are words. The node of a first word has that word's index.
#[derive(Debug, Default)]
pub struct PhraseTrie {
    /// The words of each phrase, joined by [`PHRASE_SEPARATOR`].
    pub labels: Labels,
    words: Labels,
    /// Maps a node and a word to the next node.
    children: HashMap<(u32, u32), u32>,
    /// The phrase that ends at each node.
    phrase_by_node: Vec<Option<u32>>,
    /// For each word, whether another follows it in a phrase.
    has_successor: Vec<bool>,
    /// Whether punctuation is in the tokens, so that only a sentence end separates them.
    tokens_keep_punctuation: bool,
    /// Whether a token has a part of speech, which the words of a phrase lack.
    tokens_have_tags: bool,
}

/// The longest phrase that starts at a token.
pub struct PhraseMatch {
    pub phrase_index: u32,
    pub token_count: usize,
}

impl PhraseTrie {
    /// Returns the trie of those `labels` that have several words.
    pub fn new<'a>(labels: impl Iterator<Item = &'a str>, options: &CooccurrenceOptions) -> Self {
        let labels = Labels::from_distinct(labels.filter(|label| label.contains(PHRASE_SEPARATOR)));
        let words = Labels::from_distinct(labels.iter().flat_map(split_phrase));
        let mut children = HashMap::default();
        let mut phrase_by_node = vec![None; words.len()];
        let mut has_successor = vec![false; words.len()];
        for (phrase_index, label) in (0..).zip(labels.iter()) {
            let path = Vec::from_iter(split_phrase(label).filter_map(|word| words.position(word)));
            let mut node = path[0];
            for pair in path.windows(2) {
                has_successor[pair[0] as usize] = true;
                node = *children.entry((node, pair[1])).or_insert_with(|| {
                    phrase_by_node.push(None);
                    phrase_by_node.len() as u32 - 1
                });
            }
            phrase_by_node[node as usize] = Some(phrase_index);
        }
        Self {
            labels,
            words,
            children,
            phrase_by_node,
            has_successor,
            tokens_keep_punctuation: options.tokens == Tokens::Whitespace,
            tokens_have_tags: options.get_unit() == WordUnit::LemmaPos,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// Returns `token` as it is written in the label of a phrase.
    pub fn to_word<'a>(&self, token: &'a str) -> &'a str {
        if self.tokens_have_tags { strip_tag(token) } else { token }
    }

    /// Returns the index of `token` among the words of the phrases.
    pub fn find_word(&self, token: &str) -> Option<u32> {
        self.words.position(self.to_word(token))
    }

    /// Calls `visit` with each phrase and each other token, and the byte offset of its end. `tokens`
    /// are those of `text`, and `ends` their offsets where known.
    pub fn visit_merged_tokens(
        &self,
        tokens: &[String],
        ends: &[Option<usize>],
        text: &str,
        mut visit: impl FnMut(&str, Option<usize>),
    ) {
        let words = Vec::from_iter(tokens.iter().map(|token| self.find_word(token)));
        // No phrase continues after an offset that is out of range.
        let offsets = Vec::from_iter(ends.iter().map(|end| end.map_or(u32::MAX, |end| end as u32)));
        let mut index = 0;
        while index < words.len() {
            let mut token = tokens[index].as_str();
            if let Some(phrase) =
                self.match_prefix(words[index..].iter().copied(), &offsets[index..], text)
            {
                token = &self.labels[phrase.phrase_index];
                index += phrase.token_count - 1;
            }
            visit(token, ends[index]);
            index += 1;
        }
    }

    /// Returns whether a phrase can continue after `word`, which ends at the byte `end` of `text`.
    pub fn can_continue(&self, word: &str, text: &str, end: usize) -> bool {
        self.find_word(word).is_some_and(|index| self.has_successor[index as usize])
            && (self.tokens_keep_punctuation || is_plain_gap(text, end))
    }

    /// Returns the longest phrase at the start of a sequence of tokens, in O(its length) time.
    ///
    /// `words` has the result of [`find_word`](Self::find_word) for each token, and `ends` the byte
    /// offset of its end in `text`.
    #[inline]
    pub fn match_prefix(
        &self,
        mut words: impl Iterator<Item = Option<u32>>,
        ends: &[u32],
        text: &str,
    ) -> Option<PhraseMatch> {
        let mut node = words.next()??;
        let mut longest = None;
        for (index, word) in words.map_while(|word| word).enumerate() {
            let Some(&child) = self.children.get(&(node, word)) else { break };
            if !self.can_join(text, ends[index], ends[index + 1]) {
                break;
            }
            node = child;
            if let Some(phrase_index) = self.phrase_by_node[node as usize] {
                longest = Some(PhraseMatch { phrase_index, token_count: index + 2 });
            }
        }
        longest
    }

    /// Returns whether a phrase can join the tokens that end at these byte offsets of `text`.
    #[inline]
    fn can_join(&self, text: &str, first_end: u32, second_end: u32) -> bool {
        if !self.tokens_keep_punctuation {
            return are_adjacent(text, first_end, second_end);
        }
        let span = text.get(first_end as usize..second_end as usize);
        !span.is_some_and(|span| span.contains(SENTENCE_END_MARKER))
    }
}

fn split_phrase(label: &str) -> impl Iterator<Item = &str> {
    label.split(PHRASE_SEPARATOR)
}

/// Returns whether a phrase can join the consecutive tokens that end at these byte offsets of
/// `text`. The parts of a contraction may share their end.
#[inline]
pub fn are_adjacent(text: &str, first_end: u32, second_end: u32) -> bool {
    first_end == second_end || is_plain_gap(text, first_end as usize)
}

/// Returns whether the gap at the byte `offset` of `text`, which is its start or the end of a
/// token, has no punctuation and no number. It may be one hyphen, or have white space and
/// underscores of emphasis.
#[inline]
pub fn is_plain_gap(text: &str, offset: usize) -> bool {
    match text.as_bytes().get(offset.wrapping_sub(1)..offset + 2) {
        Some(&[last, b' ', next]) if last.is_ascii_alphabetic() & next.is_ascii_alphabetic() => {
            true
        }
        _ => text.split_at_checked(offset).is_some_and(|(before, after)| is_plain(before, after)),
    }
}

fn is_plain(before: &str, after: &str) -> bool {
    // The end of a token may be after the punctuation that is attached to it.
    let is_closed = match before.trim_end_matches('_').chars().next_back() {
        Some(last) if APOSTROPHES.contains(&last) => after.starts_with(char::is_alphabetic),
        Some(last) => last.is_alphanumeric() || is_combining_mark(last),
        None => true,
    };
    let next = match after.strip_prefix(HYPHENS) {
        Some(next) if !next.is_empty() => next,
        _ => after
            .trim_start_matches(|character: char| character.is_whitespace() || character == '_'),
    };
    // `3rd` is a token, and `3` is not.
    let opens_word = next.trim_start_matches(char::is_numeric).starts_with(char::is_alphabetic);
    is_closed && (opens_word || next.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_plain_gap_accepts_only_spaces_and_one_hyphen() {
        for marked in [
            "hot| dog",
            "hot|-dog",
            "hot|\u{a0}\n dog",
            "_hot_| _dog_",
            "l’|eau",
            "a| 3rd",
            "猫|が",
        ] {
            assert!(is_plain_gap(&marked.replace('|', ""), marked.find('|').unwrap()), "{marked}");
        }
        for marked in [
            "hot|, dog",
            "hot| - dog",
            "hot|--dog",
            "hot”| dog",
            "hot| “dog",
            "hot’| dog",
            "a| 3 b",
            "a|-",
        ] {
            assert!(!is_plain_gap(&marked.replace('|', ""), marked.find('|').unwrap()), "{marked}");
        }
    }
}
