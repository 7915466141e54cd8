//! The parameters of a hidden Markov model of tags, estimated from a model's form table.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use polysem_io::Labels;
use polysem_io::internal::{Interner, UNIVERSAL_TAGS, find_tag_index, strip_tag};
use polysem_matrix::internal::{FormEntry, FormTable};

/// The tag index of a token without a universal tag. It is independent of its neighbours.
pub const NO_TAG: usize = UNIVERSAL_TAGS.len();
/// Added to the frequency of each entry.
const PSEUDO_COUNT: f64 = 0.1;
/// The frequency that is assumed for a form outside the table.
const UNKNOWN_FREQUENCY: f64 = 0.01;
/// The minimum number of characters before the suffix of a [`SuffixRule`].
const MIN_STEM_LENGTH: usize = 3;
/// A [`SuffixRule`] must explain at least this proportion of the inflected entries.
const MIN_RULE_PROPORTION: f64 = 0.002;

type TagMatrix = [[f64; NO_TAG + 1]; NO_TAG + 1];

/// One analysis of a form.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The index in [`FormIndex::words`].
    pub word_index: u32,
    pub tag_index: usize,
    pub log_probability: f64,
}

/// A regular inflection, such as *-ied* for *-y* in verbs.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct SuffixRule {
    form_suffix: String,
    lemma_suffix: String,
    tag_index: usize,
}

#[derive(Debug)]
pub struct FormIndex {
    /// Every prefix of every form. It indexes `candidate_ranges`.
    prefixes: Labels,
    candidate_ranges: Vec<Range<u32>>,
    candidates: Vec<Candidate>,
    /// The word of each candidate.
    pub words: Labels,
    /// The pointwise mutual information of each tag with each next tag.
    pub transitions: TagMatrix,
    pub unknown_log_probability: f64,
    /// In descending order of the number of entries that they explain.
    suffix_rules: Vec<SuffixRule>,
    /// Whether most tokens are in a script without spaces.
    pub is_unspaced: bool,
}

impl FormIndex {
    pub fn new(table: &FormTable) -> Self {
        let (tag_pairs, entries): (Vec<_>, Vec<_>) =
            table.iter().partition(|entry| entry.form.is_empty());
        let total = entries.iter().map(|entry| entry.frequency as f64).sum::<f64>().max(1.0);
        let mut prefixes = Interner::default();
        let mut candidate_ranges = Vec::new();
        let mut candidates = Vec::with_capacity(entries.len());
        for form_entries in entries.chunk_by(|a, b| a.form == b.form) {
            let start = candidates.len() as u32;
            for (word_index, entry) in (start..).zip(form_entries) {
                let log_probability = ((entry.frequency as f64 + PSEUDO_COUNT) / total).ln();
                candidates.push(Candidate {
                    word_index,
                    tag_index: get_tag_index(entry.tag),
                    log_probability,
                });
            }
            let form = form_entries[0].form;
            let mut prefix_index = 0;
            for (offset, character) in form.char_indices() {
                prefix_index = prefixes.intern(&form[..offset + character.len_utf8()]) as usize;
                candidate_ranges.resize(candidate_ranges.len().max(prefix_index + 1), 0..0);
            }
            candidate_ranges[prefix_index] = start..candidates.len() as u32;
        }
        let unspaced_entries = entries.iter().filter(|entry| is_unspaced_form(entry.form));
        Self {
            is_unspaced: unspaced_entries.map(|entry| entry.frequency as f64).sum::<f64>()
                > total / 2.0,
            prefixes: prefixes.finish(),
            candidate_ranges,
            candidates,
            words: entries.iter().map(|entry| entry.word).collect(),
            transitions: estimate_transitions(&tag_pairs),
            unknown_log_probability: (UNKNOWN_FREQUENCY / total).ln(),
            suffix_rules: learn_suffix_rules(&entries),
        }
    }

    /// Returns the analyses of `form`, or `None` if no form starts with it.
    pub fn find_candidates(&self, form: &str) -> Option<&[Candidate]> {
        let range = &self.candidate_ranges[self.prefixes.position(form)? as usize];
        Some(&self.candidates[range.start as usize..range.end as usize])
    }

    pub fn contains_form(&self, form: &str) -> bool {
        self.find_candidates(form).is_some_and(|candidates| !candidates.is_empty())
    }

    /// Returns the known lemmas of which `form` is a regular inflection.
    pub fn guess_candidates(&self, form: &str) -> Vec<Candidate> {
        let mut guesses = Vec::new();
        for rule in &self.suffix_rules {
            let stem = form.strip_suffix(&rule.form_suffix).unwrap_or_default();
            if stem.chars().count() < MIN_STEM_LENGTH {
                continue;
            }
            let lemma = [stem, &rule.lemma_suffix].concat();
            guesses.extend(self.find_candidates(&lemma).unwrap_or_default().iter().filter(
                |candidate| {
                    candidate.tag_index == rule.tag_index
                        && strip_tag(&self.words[candidate.word_index]) == lemma
                },
            ));
        }
        guesses
    }
}

/// Returns whether `form` starts with kana or a CJK ideograph.
pub fn is_unspaced_form(form: &str) -> bool {
    form.starts_with(|first| matches!(first, 'ぁ'..='\u{9fff}'))
}

fn get_tag_index(tag: &str) -> usize {
    find_tag_index(tag).unwrap_or(NO_TAG)
}

/// Returns the logarithm of each pair's observed count over its expected count, both plus 1.
fn estimate_transitions(tag_pairs: &[FormEntry]) -> TagMatrix {
    let mut counts = TagMatrix::default();
    for entry in tag_pairs {
        counts[get_tag_index(entry.word)][get_tag_index(entry.tag)] = entry.frequency as f64;
    }
    let total = counts.as_flattened().iter().sum::<f64>().max(1.0);
    counts.map(|row| {
        std::array::from_fn(|column| {
            let column_sum: f64 = counts.iter().map(|other_row| other_row[column]).sum();
            let expected = row.iter().sum::<f64>() * column_sum / total;
            ((row[column] + 1.0) / (expected + 1.0)).ln()
        })
    })
}

/// Returns the frequent differences between a form and its lemma after their common prefix.
fn learn_suffix_rules(entries: &[FormEntry]) -> Vec<SuffixRule> {
    let mut rule_counts = BTreeMap::<SuffixRule, usize>::new();
    for entry in entries {
        let lemma = strip_tag(entry.word);
        let stem = entry.form.chars().zip(lemma.chars()).take_while(|(a, b)| a == b);
        let stem_bytes = stem.clone().map(|(character, _)| character.len_utf8()).sum();
        if stem.count() >= MIN_STEM_LENGTH && stem_bytes < entry.form.len() {
            let rule = SuffixRule {
                form_suffix: entry.form[stem_bytes..].to_owned(),
                lemma_suffix: lemma[stem_bytes..].to_owned(),
                tag_index: get_tag_index(entry.tag),
            };
            *rule_counts.entry(rule).or_default() += 1;
        }
    }
    let min_count = MIN_RULE_PROPORTION * rule_counts.values().sum::<usize>() as f64;
    let mut rules =
        Vec::from_iter(rule_counts.into_iter().filter(|&(_, count)| count as f64 >= min_count));
    rules.sort_by_key(|&(_, count)| Reverse(count));
    rules.into_iter().map(|(rule, _)| rule).collect()
}
