//! Describing the senses of a word's triples: definitions, frames and examples.

use std::collections::BTreeMap;

use polysem_matrix::Mode;
use polysem_matrix::internal::select_top_k;

use super::TripleInventory;
use super::index::{TripleOccurrence, list_other_modes};
use super::triconcept::find_triconcept;
use crate::induction::{PART_LABEL_COUNT, compute_proportions, group_by_sense};
use crate::{
    ConcordanceLine, SenseDefinition, SenseExample, SenseFrame, SenseReport, SenseSplit,
    SenseSummary, TextOccurrence,
};

/// The number of contexts, of similar words, and of words in each mode of a frame.
const LABEL_COUNT: usize = 10;
const EXAMPLE_COUNT: usize = 3;
/// The proportion of a sense's triples, nearest to its centroid, in which its concept is searched.
const CORE_PROPORTION: f64 = 0.6;
/// The minimum proportion of a sense's triples for which a mode of the word gets a frame.
const MIN_FRAME_PROPORTION: f64 = 0.2;

impl TripleInventory {
    /// Returns the described senses, in descending order of their number of triples.
    pub fn build_report(&self) -> SenseReport {
        let members = group_by_sense(&self.labels, self.nodes.len());
        let shares = compute_proportions(&members);
        let mut senses = Vec::new();
        for (sense, (rows, &node)) in members.iter().zip(&self.nodes).enumerate() {
            let rows_by_mode = self.group_by_mode(rows);
            let (definition, triconcept) = (rows_by_mode.first())
                .and_then(|(mode, mode_rows)| self.define_sense(rows, *mode, mode_rows))
                .unzip();
            let triples =
                self.index.list_triples(rows.iter().map(|&row| self.occurrences[row as usize]));
            senses.push(SenseSummary {
                share: shares[sense],
                definition,
                triconcept,
                contexts: self.select_contexts(rows, LABEL_COUNT),
                similar: self.label_words(self.encoder.find_substitutes(&triples, LABEL_COUNT)),
                frames: rows_by_mode.iter().map(|(_, rows)| self.build_frame(rows)).collect(),
                examples: self.select_examples(rows),
                split: self.find_split(node),
                ..SenseSummary::default()
            });
        }
        SenseReport {
            word: self.index.words[self.word].to_owned(),
            role: Some(self.role),
            triple_count: Some(self.occurrences.len()),
            senses,
            ..SenseReport::default()
        }
    }

    /// Returns every triple of the word with its sense. A definition's extent indexes them.
    pub fn build_concordance(&self) -> Vec<ConcordanceLine> {
        let lines =
            self.occurrences.iter().zip(&self.labels).map(|(&occurrence, label)| ConcordanceLine {
                word: self.index.words[self.word].to_owned(),
                example: SenseExample {
                    occurrence: self.format_triple(occurrence),
                    citation: None,
                },
                label: label.clone(),
                features: Vec::new(),
            });
        lines.collect()
    }

    /// Returns the modes that the word often has in `rows`, each with its rows, the largest first.
    fn group_by_mode(&self, rows: &[u32]) -> Vec<(Mode, Vec<u32>)> {
        let mut groups = Vec::from(Mode::ALL.map(|mode| (mode, Vec::new())));
        for &row in rows {
            groups[self.occurrences[row as usize].mode as usize].1.push(row);
        }
        groups.retain(|(_, group)| group.len() as f64 > MIN_FRAME_PROPORTION * rows.len() as f64);
        groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
        groups
    }

    /// Returns how frequent the triple of `row` is, and how typical of its sense.
    fn compute_typicality(&self, row: u32) -> f64 {
        let weight = self.index.get_weight(self.occurrences[row as usize].entry);
        weight.ln_1p() * f64::from(self.labels[row as usize].score).powi(2)
    }

    /// Returns the total typicality of each word in the `modes` of the triples of `rows`.
    fn sum_typicalities(&self, rows: &[u32], modes: &[Mode]) -> BTreeMap<u32, f64> {
        let mut sums = BTreeMap::new();
        for &row in rows {
            let triple = self.index.get_triple(self.occurrences[row as usize].entry);
            for &mode in modes {
                *sums.entry(triple[mode as usize]).or_default() += self.compute_typicality(row);
            }
        }
        sums
    }

    fn select_contexts(&self, rows: &[u32], limit: usize) -> Vec<String> {
        let mut sums = self.sum_typicalities(rows, &Mode::ALL);
        sums.remove(&self.word);
        self.label_words(select_top_k(sums, limit))
    }

    fn build_frame(&self, rows: &[u32]) -> SenseFrame {
        SenseFrame::from(Mode::ALL.map(|mode| {
            self.label_words(select_top_k(self.sum_typicalities(rows, &[mode]), LABEL_COUNT))
        }))
    }

    /// Returns the triadic concept of the sense of `rows`, with each mode's most typical words
    /// first, and its fit to the sense. The word has `mode` in `mode_rows`, a subset of `rows`.
    fn define_sense(
        &self,
        rows: &[u32],
        mode: Mode,
        mode_rows: &[u32],
    ) -> Option<(SenseDefinition, SenseFrame)> {
        let scores = mode_rows.iter().map(|&row| (row, self.labels[row as usize].score.into()));
        let core_count = (CORE_PROPORTION * mode_rows.len() as f64).ceil() as usize;
        let core_rows = select_top_k(scores, core_count).into_iter();
        let entries = core_rows.map(|(row, _)| self.occurrences[row as usize].entry);
        let triples = Vec::from_iter(entries.map(|entry| self.index.get_triple(entry)));
        let sets = find_triconcept(&self.index, &triples, mode)?;
        let mut extent = Vec::new();
        for (row, occurrence) in (0..).zip(&self.occurrences) {
            let mut pairs = sets.iter().zip(self.index.get_triple(occurrence.entry));
            if occurrence.mode == mode && pairs.all(|(set, word)| set.binary_search(&word).is_ok())
            {
                extent.push(row);
            }
        }
        let match_count =
            extent.iter().filter(|row| rows.binary_search(row).is_ok()).count() as f64;
        let labels = Mode::ALL.map(|side| {
            let sums = self.sum_typicalities(mode_rows, &[side]);
            let words = sets[side as usize].iter();
            let scored = words.map(|word| (*word, sums.get(word).copied().unwrap_or(-1.0)));
            self.label_words(select_top_k(scored, usize::MAX))
        });
        let definition = SenseDefinition {
            intent: labels[list_other_modes(mode)[1] as usize].clone(),
            coverage: match_count / rows.len() as f64,
            precision: match_count / extent.len() as f64,
            extent,
        };
        Some((definition, labels.into()))
    }

    fn select_examples(&self, rows: &[u32]) -> Vec<String> {
        let scored = rows.iter().map(|&row| (row, self.compute_typicality(row)));
        let best = select_top_k(scored, EXAMPLE_COUNT).into_iter();
        best.map(|(row, _)| self.format_triple(self.occurrences[row as usize]).to_string())
            .collect()
    }

    fn find_split(&self, node: usize) -> Option<SenseSplit> {
        let (detail, nodes) = self.clustering.dendrogram.find_split(node)?;
        let parts = nodes.map(|node| {
            self.select_contexts(&self.clustering.collect_rows(node), PART_LABEL_COUNT)
        });
        Some(SenseSplit { detail, parts })
    }

    fn format_triple(&self, occurrence: TripleOccurrence) -> TextOccurrence {
        let words = self.index.words.pick(&self.index.get_triple(occurrence.entry));
        let position = occurrence.mode as usize;
        let before = String::from_iter(words[..position].iter().flat_map(|&word| [word, " "]));
        let after = String::from_iter(words[position + 1..].iter().flat_map(|&word| [" ", word]));
        TextOccurrence::new(&before, words[position], &after)
    }

    fn label_words(&self, scored_words: Vec<(u32, f64)>) -> Vec<String> {
        scored_words.into_iter().map(|(word, _)| self.index.words[word].to_owned()).collect()
    }
}
