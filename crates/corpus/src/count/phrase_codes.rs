//! Replaces the codes of each phrase in a block with one code.

use super::lexicon::{FIRST_ENTRY_CODE, LexiconBuilder, UNIT_END_CODE};
use super::phrases::PhraseRules;
use crate::tokenize::{are_adjacent, is_plain_gap};

/// The phrases of one lexicon.
#[derive(Default)]
pub struct PhraseEncoder {
    /// The index in the trie of the word of each code.
    word_by_code: Vec<Option<u32>>,
    output_codes: Vec<u32>,
}

impl PhraseEncoder {
    /// Applies `rules` to the `codes` of a block, which end at the byte offsets `ends` of `text`.
    pub fn apply_rules(
        &mut self,
        rules: &PhraseRules,
        text: &str,
        codes: &mut Vec<u32>,
        ends: &mut Vec<u32>,
        lexicon: &mut LexiconBuilder,
    ) {
        if !rules.trie.is_empty() {
            self.merge_phrases(rules, text, codes, ends, lexicon);
        }
        if rules.splits_at_punctuation {
            self.insert_unit_ends(text, codes, ends);
        }
    }

    fn merge_phrases(
        &mut self,
        PhraseRules { trie, .. }: &PhraseRules,
        text: &str,
        codes: &mut Vec<u32>,
        ends: &mut Vec<u32>,
        lexicon: &mut LexiconBuilder,
    ) {
        for code in self.word_by_code.len() as u32..lexicon.frequencies.len() as u32 {
            let entry = (code >= FIRST_ENTRY_CODE).then(|| lexicon.get_entry(code));
            self.word_by_code.push(entry.and_then(|entry| trie.find_word(entry)));
        }
        let mut input_index = 0;
        let mut output_index = 0;
        while input_index < codes.len() {
            let mut code = codes[input_index];
            let words = codes[input_index..].iter().map(|&code| self.word_by_code[code as usize]);
            if let Some(phrase) = trie.match_prefix(words, &ends[input_index..], text) {
                code = lexicon.intern(&trie.labels[phrase.phrase_index]);
                input_index += phrase.token_count - 1;
            }
            codes[output_index] = code;
            ends[output_index] = ends[input_index];
            input_index += 1;
            output_index += 1;
        }
        codes.truncate(output_index);
        ends.truncate(output_index);
    }

    /// Ends a unit in each gap that has punctuation. The result has no use for `ends`.
    fn insert_unit_ends(&mut self, text: &str, codes: &mut Vec<u32>, ends: &[u32]) {
        let output = &mut self.output_codes;
        output.clear();
        // The previous block may have ended directly after a token.
        output.extend((!is_plain_gap(text, 0)).then_some(UNIT_END_CODE));
        for (index, (&code, &end)) in codes.iter().zip(ends).enumerate() {
            output.push(code);
            if !are_adjacent(text, end, ends.get(index + 1).copied().unwrap_or(u32::MAX)) {
                output.push(UNIT_END_CODE);
            }
        }
        std::mem::swap(codes, output);
    }
}
