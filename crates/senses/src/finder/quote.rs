//! Reading sampled occurrences from the model's text: examples, and capitalization.

use polysem_io::{Error, Result};
use polysem_matrix::internal::select_top_k;
use rayon::prelude::*;

use crate::sampling::sample_indices;
use crate::{Citation, SenseExample, SenseFinder, SenseLabel, TextOccurrence};

const EXAMPLE_COUNT: usize = 3;
/// The number of a sense's best occurrences among which its examples are selected.
const EXAMPLE_CANDIDATE_COUNT: usize = 60;
/// The minimum distance in tokens between two examples of a sense.
const MIN_EXAMPLE_DISTANCE: u32 = 1000;
/// A sense is a name only if at most `MAX_LOWER_CASE_COUNT` of `NAME_SAMPLE_SIZE` sampled
/// occurrences are in lower case.
const NAME_SAMPLE_SIZE: usize = 12;
const MAX_LOWER_CASE_COUNT: usize = 2;
/// The proportion of capitalized frequent words above which a corpus capitalizes common nouns.
const MIN_CAPITALIZED_PROPORTION: f64 = 0.3;
/// The frequency ranks of the words sampled for that test, few of which are names.
const COMMON_WORD_RANKS: std::ops::Range<usize> = 100..700;

impl SenseFinder {
    /// Returns the text around a sampled occurrence of `form`.
    pub(crate) fn read_example(&self, (position, form): (u32, u32)) -> Result<SenseExample> {
        let words = self.model().words();
        let index = self.model().occurrence_index()?;
        if let Some(located) =
            index.map(|index| index.locate(position.into())).transpose()?.flatten()
        {
            return Ok(SenseExample {
                occurrence: TextOccurrence::from_token(&located.text, located.span, &words[form]),
                citation: Some(Citation { source: located.source, line: located.line }),
            });
        }
        let windows = self.require_index("an example")?.read_windows(&[(position, form)]);
        let window = windows.first().ok_or_else(|| Error::empty("the model has no text"))?;
        // The index `words.len()` marks an unknown word, and any higher index marks the line's end.
        let [mut before, after] = window.0.map(|side| {
            let line = side.into_iter().take_while(|&word| word as usize <= words.len());
            Vec::from_iter(line.map(|word| words.get(word).unwrap_or("…")))
        });
        before.reverse();
        let before = String::from_iter(before.into_iter().flat_map(|word| [word, " "]));
        let after = String::from_iter(after.into_iter().flat_map(|word| [" ", word]));
        Ok(SenseExample {
            occurrence: TextOccurrence::new(&before, &words[form], &after),
            citation: None,
        })
    }

    pub(crate) fn read_examples(&self, positions: &[(u32, u32)]) -> Result<Vec<SenseExample>> {
        positions.par_iter().map(|&position| self.read_example(position)).collect()
    }

    pub(super) fn read_occurrences(&self, positions: &[(u32, u32)]) -> Result<Vec<TextOccurrence>> {
        Ok(self.read_examples(positions)?.into_iter().map(|example| example.occurrence).collect())
    }

    /// Returns the best-scored of `rows` as quotations, whole sentences first. It skips
    /// duplicates, and occurrences within [`MIN_EXAMPLE_DISTANCE`] of a selected one.
    pub(super) fn select_examples(
        &self,
        positions: &[(u32, u32)],
        labels: &[SenseLabel],
        rows: &[u32],
    ) -> Result<Vec<SenseExample>> {
        let scored = rows.iter().map(|&row| (row, labels[row as usize].score.into()));
        let mut selected_positions: Vec<u32> = Vec::new();
        let mut examples: Vec<SenseExample> = Vec::new();
        for (row, _) in select_top_k(scored, EXAMPLE_CANDIDATE_COUNT) {
            let (position, form) = positions[row as usize];
            if selected_positions
                .iter()
                .any(|other| other.abs_diff(position) < MIN_EXAMPLE_DISTANCE)
            {
                continue;
            }
            selected_positions.push(position);
            let example = self.read_example((position, form))?.into_quotation();
            if examples.iter().all(|other| other.occurrence != example.occurrence) {
                examples.push(example);
            }
            let has_whole_sentence = examples.iter().any(|example| !is_truncated(example));
            if examples.len() >= if has_whole_sentence { EXAMPLE_COUNT } else { 2 * EXAMPLE_COUNT }
            {
                break;
            }
        }
        examples.sort_by_key(is_truncated);
        examples.truncate(EXAMPLE_COUNT);
        Ok(examples)
    }

    /// Returns whether nearly all of a sample of `rows` are capitalized within a sentence.
    pub(super) fn is_name(&self, positions: &[(u32, u32)], rows: &[u32]) -> Result<bool> {
        let mut capitalized_count = 0;
        let mut lower_case_count = 0;
        for index in sample_indices(rows.len(), NAME_SAMPLE_SIZE) {
            match self.read_example(positions[rows[index] as usize])?.occurrence.is_capitalized() {
                Some(true) => capitalized_count += 1,
                Some(false) if lower_case_count == MAX_LOWER_CASE_COUNT => return Ok(false),
                Some(false) => lower_case_count += 1,
                None => {}
            }
        }
        Ok(capitalized_count > 3 * lower_case_count.max(1)
            && !self.capitalizes_nouns.get_or_init(|| self.detect_capitalized_nouns()))
    }

    /// Returns whether the corpus capitalizes common nouns, judged by a sample of frequent words.
    fn detect_capitalized_nouns(&self) -> bool {
        let Some(counts) = &self.counts else { return false };
        let frequencies = (0..).zip(self.model().frequencies().iter().copied());
        let words = select_top_k(frequencies, COMMON_WORD_RANKS.end)
            .into_iter()
            .skip(COMMON_WORD_RANKS.start)
            .step_by(4);
        let positions = words.filter_map(|(word, _)| counts.sample_positions(&[word], 2).pop());
        let cases =
            Vec::from_iter(positions.filter_map(|position| {
                self.read_example(position).ok()?.occurrence.is_capitalized()
            }));
        let capitalized_count = cases.iter().filter(|&&is_capitalized| is_capitalized).count();
        capitalized_count as f64 > MIN_CAPITALIZED_PROPORTION * cases.len() as f64
    }
}

fn is_truncated(example: &SenseExample) -> bool {
    example.occurrence.before().starts_with('…') || example.occurrence.after().ends_with('…')
}

impl SenseExample {
    /// Reduces the text to the word's [sentence](TextOccurrence::to_quotation).
    pub(crate) fn into_quotation(self) -> Self {
        Self { occurrence: self.occurrence.to_quotation(), ..self }
    }
}
