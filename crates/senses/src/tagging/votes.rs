//! Tagging by senses from counts alone: each context word votes.

use foldhash::HashMap;
use polysem_matrix::Contexts;

use super::{ContextWindow, WINDOW_RADIUS};
use crate::{SenseFinder, SenseLabel, vector};

/// The weight that each context token gives to each sense.
type Votes = HashMap<u32, Vec<f64>>;

impl SenseFinder {
    /// Returns the label of each of `windows` around `word`, given the entries of each sense's vector.
    pub(super) fn count_votes(
        &self,
        word: u32,
        vectors: &[Vec<(u32, f32)>],
        windows: &[ContextWindow],
    ) -> Vec<SenseLabel> {
        let votes = match self.model().origin().contexts() {
            Some(Contexts::Documents) => self.compute_cosine_votes(word, vectors, windows),
            _ => self.compute_column_votes(vectors),
        };
        let mut labels = Vec::with_capacity(windows.len());
        for window in windows {
            let mut totals = vec![0.0; vectors.len()];
            for weights in window.iter_within(WINDOW_RADIUS).filter_map(|token| votes.get(&token)) {
                for (total, weight) in totals.iter_mut().zip(weights) {
                    *total += weight;
                }
            }
            let positive = totals.iter().enumerate().filter(|&(_, &total)| total > 0.0);
            let sum: f64 = positive.clone().map(|(_, total)| total).sum();
            let best = positive.min_by(|(_, a), (_, b)| b.total_cmp(a));
            labels.push(SenseLabel {
                sense: best.map(|(sense, _)| sense),
                score: best.map_or(0.0, |(_, total)| (total / sum) as f32),
                alternatives: Vec::new(),
            });
        }
        labels
    }

    /// Returns votes in which each sense's weight on a column is divided among the column's tokens.
    fn compute_column_votes(&self, vectors: &[Vec<(u32, f32)>]) -> Votes {
        let mut votes = Votes::default();
        for (sense, vector) in vectors.iter().enumerate() {
            for (column, weight) in vector {
                let tokens = self.reader.get_column_tokens(column);
                for &token in tokens {
                    votes.entry(token).or_insert_with(|| vec![0.0; vectors.len()])[sense] +=
                        f64::from(*weight) / tokens.len() as f64;
                }
            }
        }
        votes
    }

    /// Returns each token's cosine with each sense, for a model of documents, whose columns have no
    /// tokens.
    fn compute_cosine_votes(
        &self,
        word: u32,
        vectors: &[Vec<(u32, f32)>],
        windows: &[ContextWindow],
    ) -> Votes {
        let vectors = Vec::from_iter(vectors.iter().map(|entries| {
            let entries = entries.iter().map(|&(column, weight)| (column, f64::from(weight)));
            vector::from_entries(self.model().contexts().len(), entries)
        }));
        let mut votes = Votes::default();
        for token in windows.iter().flat_map(|window| window.iter_within(WINDOW_RADIUS)) {
            if (token as usize) < self.model().words().len() && token != word {
                votes.entry(token).or_insert_with(|| {
                    let token_vector = self.space.compute_vector(token);
                    vectors.iter().map(|sense| sense.dot(&token_vector)).collect()
                });
            }
        }
        votes
    }
}
