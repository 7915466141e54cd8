//! Sampling of the analogies and of the control quadruples.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use foldhash::HashMap;
use itertools::Itertools;
use polysem_io::{Labels, Result};
use serde::Serialize;
use strum::Display;

use crate::geometry::gold::CaseInsensitiveIndex;
use crate::geometry::{Analogies, Relation};

/// The maximum number of analogies per section. A larger section is subsampled.
const MAX_SECTION_ANALOGIES: usize = 20_000;
/// The maximum difference in frequency rank between a word and its matched control.
const MAX_RANK_DISTANCE: usize = 25;
const MAX_DRAW_ATTEMPTS: usize = 50;

/// The analogies, or one of the three controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum QuadrupleKind {
    /// Two word pairs of one section.
    Analogy,
    /// Four random words of the vocabulary, as in Maeda (2023).
    Random,
    /// An analogy with each word replaced by one of similar frequency.
    Matched,
    /// An analogy whose second words are replaced by those of other pairs in its section.
    Shuffled,
}

impl QuadrupleKind {
    pub const ALL: [Self; 4] = [Self::Analogy, Self::Random, Self::Matched, Self::Shuffled];
}

/// The in-vocabulary word pairs, and the analogies that they form.
#[derive(Default)]
pub struct AnalogySample {
    /// The name of each section, and its range in `pairs`.
    pub sections: Vec<(String, Range<usize>)>,
    pub pairs: Vec<[u32; 2]>,
    /// The section index and the two pair indices of each analogy.
    pub analogies: Vec<(usize, [usize; 2])>,
    /// The number of pairs in the files, including those with an unknown word.
    pub listed_pair_count: usize,
}

impl AnalogySample {
    /// Forms an analogy from every two pairs of a named section. Outside sections, uses only the
    /// listed analogies.
    pub fn new(files: &[Analogies], word_index: &CaseInsensitiveIndex, rng: &mut Rng) -> Self {
        let mut sample = Self::default();
        for file in files {
            for relation in &file.relations {
                sample.add_section(file.section_name(relation), relation, word_index, rng);
            }
        }
        sample
    }

    fn add_section(
        &mut self,
        name: &str,
        relation: &Relation,
        word_index: &CaseInsensitiveIndex,
        rng: &mut Rng,
    ) {
        let listed_pairs = relation.list_pairs();
        self.listed_pair_count += listed_pairs.len();
        let pairs =
            Vec::from_iter(listed_pairs.iter().filter_map(|pair| word_index.find_all(pair)));
        let combinations = if relation.name.is_some() {
            sample_combinations(pairs.len(), rng)
        } else {
            let pair_indices = HashMap::from_iter(pairs.iter().copied().zip(0..));
            relation
                .questions
                .iter()
                .filter_map(|question| word_index.find_all(question))
                .map(|[a, b, c, d]| (pair_indices[&[a, b]], pair_indices[&[c, d]]))
                .filter(|(first, second)| first != second)
                .collect()
        };
        if combinations.is_empty() {
            return;
        }
        let start = self.pairs.len();
        for (first, second) in combinations {
            self.analogies.push((self.sections.len(), [start + first, start + second]));
        }
        self.pairs.extend(pairs);
        self.sections.push((name.to_owned(), start..self.pairs.len()));
    }

    /// Returns the index of the section `name`. The default is `family`, or else the first section.
    pub fn select_section(&self, name: Option<&str>) -> Result<usize> {
        let names = Labels::from_iter(self.sections.iter().map(|(name, _)| name));
        let index = match name {
            Some(name) => names.require("section", name)?,
            None => names.position("family").unwrap_or(0),
        };
        Ok(index as usize)
    }

    /// Returns a quadruple of this `kind` for each analogy. `vocabulary` includes the words of the
    /// pairs, and is in descending order of frequency.
    pub fn draw_quadruples(
        &self,
        kind: QuadrupleKind,
        vocabulary: &[u32],
        rng: &mut Rng,
    ) -> Vec<[u32; 4]> {
        let ranks: HashMap<u32, usize> = vocabulary.iter().copied().zip(0..).collect();
        let mut quadruples = Vec::with_capacity(self.analogies.len());
        for &(section_index, pair_indices) in &self.analogies {
            let [[a, b], [c, d]] = pair_indices.map(|index| self.pairs[index]);
            let words = [a, b, c, d];
            quadruples.push(match kind {
                QuadrupleKind::Analogy => words,
                QuadrupleKind::Random => {
                    draw_distinct(&[], |_| vocabulary[rng.usize(..vocabulary.len())])
                }
                QuadrupleKind::Matched => draw_distinct(&words, |position| {
                    let rank = ranks[&words[position]];
                    let start = rank.saturating_sub(MAX_RANK_DISTANCE);
                    let end = vocabulary.len().min(rank + MAX_RANK_DISTANCE + 1);
                    vocabulary[rng.usize(start..end)]
                }),
                QuadrupleKind::Shuffled => {
                    let (_, pair_range) = &self.sections[section_index];
                    let pairs = &self.pairs[pair_range.clone()];
                    let [x, y] = draw_distinct(&words, |_| {
                        let [_, second_word] = pairs[rng.usize(..pairs.len())];
                        second_word
                    });
                    [a, x, c, y]
                }
            });
        }
        quadruples
    }
}

/// Returns every `(i, j)` with `i < j < count`, or a uniform sample if there are too many.
fn sample_combinations(count: usize, rng: &mut Rng) -> BTreeSet<(usize, usize)> {
    if count * count.saturating_sub(1) / 2 <= MAX_SECTION_ANALOGIES {
        return (0..count).tuple_combinations().collect();
    }
    let draws = std::iter::repeat_with(|| (rng.usize(..count), rng.usize(..count)));
    draws.filter(|(i, j)| i < j).unique().take(MAX_SECTION_ANALOGIES).collect()
}

/// Draws a word for each position by rejection sampling, so that it differs from `excluded` and
/// from the earlier words. If every attempt is rejected, the last one is used.
fn draw_distinct<const N: usize>(
    excluded: &[u32],
    mut draw_word: impl FnMut(usize) -> u32,
) -> [u32; N] {
    let mut used_words = excluded.to_vec();
    std::array::from_fn(|position| {
        let word = (0..MAX_DRAW_ATTEMPTS)
            .map(|_| draw_word(position))
            .find_or_last(|word| !used_words.contains(word));
        used_words.extend(word);
        word.unwrap_or_default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sample_combinations_is_exhaustive_below_the_limit_and_uniform_above() {
        let mut rng = Rng::with_seed(1);
        assert_eq!(Vec::from_iter(sample_combinations(3, &mut rng)), [(0, 1), (0, 2), (1, 2)]);
        let sample = sample_combinations(1_000_000, &mut rng);
        assert_eq!(sample.len(), 20_000);
        let lower_half_count = sample.iter().filter(|&&(_, j)| j < 500_000).count();
        assert!((4800..5200).contains(&lower_half_count));
    }
}
