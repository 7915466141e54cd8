//! Finds the words of a model of lemmas, or of Japanese, in ordinary text.
//!
//! The text is split into *atoms*: tokens, or the characters of Japanese. Each run of atoms that is
//! a stored form is an edge of a lattice. The Viterbi algorithm (Viterbi 1967) finds the most
//! probable path under a bigram model of tags, in time linear in the text.

use std::ops::Range;
use std::sync::OnceLock;

use polysem_io::case_fold;
use polysem_matrix::internal::FormTable;

use super::form_index::{FormIndex, NO_TAG, is_unspaced_form};

/// An unknown run of katakana has the log probability of this many unknown characters.
const KATAKANA_RUN_WEIGHT: f64 = 1.2;

/// The smallest parts of a text that can be a token.
#[derive(Default)]
pub struct Atoms {
    /// The normalized atoms, each followed by the space or the hyphen after it in the text.
    buffer: String,
    atoms: Vec<Atom>,
}

struct Atom {
    /// Its bytes in the buffer.
    range: Range<usize>,
    /// The byte offset of its end in the text, if that is known.
    end: Option<usize>,
    /// Whether punctuation follows it, which no form and no pair of tags crosses.
    precedes_punctuation: bool,
}

impl Atoms {
    /// Appends the normalized `atom`, which ends at the byte offset `end` of `text`.
    fn push(&mut self, atom: &str, text: &str, end: Option<usize>) {
        let range = self.buffer.len()..self.buffer.len() + atom.len();
        self.buffer.push_str(atom);
        let next = end.and_then(|end| text[end..].chars().next()).unwrap_or('\n');
        let is_separator = matches!(next, ' ' | '-');
        self.buffer.extend(is_separator.then_some(next));
        let precedes_punctuation = !(is_separator || next.is_alphabetic() || is_apostrophe(next));
        self.atoms.push(Atom { range, end, precedes_punctuation });
    }

    /// Returns the letters of Japanese or Chinese `text`. A word in an alphabet is one atom.
    pub fn from_unspaced_text(text: &str) -> Self {
        let mut atoms = Self::default();
        let mut characters = text.char_indices().peekable();
        while let Some((start, first)) = characters.next() {
            if !first.is_alphabetic() {
                continue;
            }
            while characters
                .next_if(|&(_, next)| is_combining_mark(next) || has_case(first) && has_case(next))
                .is_some()
            {}
            let end = characters.peek().map_or(text.len(), |&(offset, _)| offset);
            let atom = &text[start..end];
            if atom.len() == first.len_utf8() && is_unspaced_form(atom) {
                atoms.push(atom, text, Some(end));
            } else {
                atoms.push(&case_fold(atom), text, Some(end));
            }
        }
        atoms
    }

    /// Returns the text of the atoms from `first` to `last`.
    fn get_text(&self, first: usize, last: usize) -> &str {
        &self.buffer[self.atoms[first].range.start..self.atoms[last].range.end]
    }

    /// Returns the index after the run of katakana that starts at `start`, if one does.
    fn find_katakana_end(&self, start: usize) -> Option<usize> {
        let is_katakana =
            |index: usize| self.get_text(index, index).starts_with(|c| matches!(c, 'ァ'..='ヾ'));
        let continues_run = |index: usize| {
            index > 0
                && !self.atoms[index - 1].precedes_punctuation
                && is_katakana(index - 1)
                && is_katakana(index)
        };
        if !is_katakana(start) || continues_run(start) {
            return None;
        }
        (start + 1..self.atoms.len())
            .find(|&index| !continues_run(index))
            .or(Some(self.atoms.len()))
    }
}

fn has_case(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase()
}

fn is_combining_mark(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}')
}

fn is_apostrophe(character: char) -> bool {
    matches!(character, '\'' | '’')
}

/// The last token of the best path to an edge.
#[derive(Clone, Copy)]
struct Node {
    /// The index of its first atom.
    start: usize,
    /// The index of the previous node among those that end at `start`.
    previous_index: usize,
    /// The index in [`FormIndex::words`], or `None` for an unknown form.
    word_index: Option<u32>,
    tag_index: usize,
    score: f64,
}

/// Converts forms to the words of a model.
#[derive(Debug)]
pub struct Lemmatizer {
    table: FormTable,
    /// Built on first use, since most queries tokenize no text.
    index: OnceLock<FormIndex>,
}

impl Lemmatizer {
    pub fn new(table: FormTable) -> Self {
        Self { table, index: OnceLock::new() }
    }

    /// Returns whether the language has no spaces between words.
    pub fn is_unspaced(&self) -> bool {
        self.get_index().is_unspaced
    }

    fn get_index(&self) -> &FormIndex {
        self.index.get_or_init(|| FormIndex::new(&self.table))
    }

    /// Appends a `token` of `text` to `atoms`. A clitic is a separate atom if it was a separate
    /// token in the corpus: `does` and `n't`, `otter` and `'s`, or `l'` and `eau`.
    pub fn push_token(&self, token: &str, text: &str, end: Option<usize>, atoms: &mut Atoms) {
        let Some((head, tail)) = self.split_clitic(token) else {
            return atoms.push(token, text, end);
        };
        let tail_start =
            end.and_then(|end| text[..end].char_indices().nth_back(tail.chars().count() - 1));
        atoms.push(head, text, tail_start.map(|(offset, _)| offset));
        atoms.push(tail, text, end);
    }

    fn split_clitic<'a>(&self, token: &'a str) -> Option<(&'a str, &'a str)> {
        let offset = token.find('\'')?;
        let index = self.get_index();
        let splits = [offset, offset + 1, offset.saturating_sub(1)].into_iter();
        splits
            .filter_map(|offset| token.split_at_checked(offset))
            .find(|(head, tail)| index.contains_form(head) && index.contains_form(tail))
    }

    /// Calls `visit` with each word of the most probable analysis, and the byte offset of its end.
    /// An unknown form is its own word.
    pub fn visit_words(&self, atoms: &Atoms, mut visit: impl FnMut(&str, Option<usize>)) {
        let index = self.get_index();
        let lattice = build_lattice(atoms, index);
        let mut end = atoms.atoms.len();
        let (mut node_index, _) = find_best_node(&lattice[end], |_| 0.0);
        let mut path = Vec::new();
        while end > 0 {
            let node = &lattice[end][node_index];
            path.push((node, end - 1));
            end = node.start;
            node_index = node.previous_index;
        }
        for (node, last) in path.into_iter().rev() {
            let word = node.word_index.map(|word_index| &index.words[word_index]);
            visit(word.unwrap_or_else(|| atoms.get_text(node.start, last)), atoms.atoms[last].end);
        }
    }
}

/// Returns the nodes that end before each atom, and at the end of the text.
fn build_lattice(atoms: &Atoms, index: &FormIndex) -> Vec<Vec<Node>> {
    let atom_count = atoms.atoms.len();
    let mut lattice = vec![Vec::new(); atom_count + 1];
    lattice[0].push(Node {
        start: 0,
        previous_index: 0,
        word_index: None,
        tag_index: NO_TAG,
        score: 0.0,
    });
    for start in 0..atom_count {
        let follows_punctuation = start > 0 && atoms.atoms[start - 1].precedes_punctuation;
        let mut add_edge = |end: usize, word_index, tag_index: usize, log_probability: f64| {
            let column = if follows_punctuation { NO_TAG } else { tag_index };
            let (previous_index, score) =
                find_best_node(&lattice[start], |node| index.transitions[node.tag_index][column]);
            let score = score + log_probability;
            lattice[end].push(Node { start, previous_index, word_index, tag_index, score });
        };
        let mut is_known = false;
        for last in start..atom_count {
            let Some(candidates) = index.find_candidates(atoms.get_text(start, last)) else {
                break;
            };
            is_known |= last == start && !candidates.is_empty();
            for candidate in candidates {
                add_edge(
                    last + 1,
                    Some(candidate.word_index),
                    candidate.tag_index,
                    candidate.log_probability,
                );
            }
            if atoms.atoms[last].precedes_punctuation {
                break;
            }
        }
        // Every atom gets an edge of its own, so that each later one is reachable.
        if !is_known {
            let guesses = index.guess_candidates(atoms.get_text(start, start));
            for guess in &guesses {
                add_edge(start + 1, Some(guess.word_index), guess.tag_index, guess.log_probability);
            }
            if guesses.is_empty() {
                add_edge(start + 1, None, NO_TAG, index.unknown_log_probability);
            }
        }
        if let Some(end) = atoms.find_katakana_end(start) {
            add_edge(end, None, NO_TAG, KATAKANA_RUN_WEIGHT * index.unknown_log_probability);
        }
    }
    lattice
}

/// Returns the index of the first node with the highest sum of its score and its transition, and
/// that sum.
fn find_best_node(nodes: &[Node], get_transition: impl Fn(&Node) -> f64) -> (usize, f64) {
    let mut best = (0, f64::NEG_INFINITY);
    for (node_index, node) in nodes.iter().enumerate() {
        let score = node.score + get_transition(node);
        if score > best.1 {
            best = (node_index, score);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use polysem_matrix::internal::FormEntry;

    use super::*;

    /// Returns the highest score of any analysis of `text`, by enumerating them all.
    fn search_exhaustively(text: &str, previous_tag: usize, index: &FormIndex) -> f64 {
        let mut best = if text.is_empty() { 0.0 } else { f64::NEG_INFINITY };
        for (offset, character) in text.char_indices() {
            let (form, rest) = text.split_at(offset + character.len_utf8());
            let candidates = index.find_candidates(form).unwrap_or_default();
            for candidate in candidates {
                let score = candidate.log_probability
                    + index.transitions[previous_tag][candidate.tag_index];
                best = best.max(score + search_exhaustively(rest, candidate.tag_index, index));
            }
            if offset == 0 && candidates.is_empty() {
                best = best
                    .max(index.unknown_log_probability + search_exhaustively(rest, NO_TAG, index));
            }
        }
        best
    }

    #[test]
    fn build_lattice_matches_exhaustive_search() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut pairs = Vec::new();
            for _ in 0..20 {
                let form = String::from_iter((0..rng.usize(..4)).map(|_| rng.char('あ'..='い')));
                let [first, second] = [0; 2].map(|_| rng.choice(["NOUN", "VERB", "ADP"]).unwrap());
                pairs.push((FormEntry::format_key(&form, first, second), rng.u64(..50)));
            }
            let table = FormTable::from_keys(pairs.iter().map(|(key, count)| (&**key, *count)));
            let index = FormIndex::new(&table);
            let text = String::from_iter((0..rng.usize(..8)).map(|_| rng.char('あ'..='い')));
            let lattice = build_lattice(&Atoms::from_unspaced_text(&text), &index);
            let (_, actual) = find_best_node(lattice.last().unwrap(), |_| 0.0);
            assert!((actual - search_exhaustively(&text, NO_TAG, &index)).abs() < 1e-9, "{text}");
        }
    }
}
