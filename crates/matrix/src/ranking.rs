//! Top-k selection.

use std::cmp::Ordering;

use polysem_io::Labels;
use serde::{Deserialize, Serialize};

/// One item of a ranking of words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoredWord {
    /// The word.
    pub word: String,
    /// The score, whose meaning depends on the function that ranked the word.
    pub score: f64,
}

impl ScoredWord {
    /// Labels a ranking of `(word index, score)` pairs.
    ///
    /// # Panics
    ///
    /// Panics if an index is out of range for `words`.
    pub fn from_ranking(words: &Labels, ranking: &[(u32, f64)]) -> Vec<Self> {
        ranking.iter().map(|&(word, score)| Self { word: words[word].to_owned(), score }).collect()
    }
}

/// Retains the `limit` entries with the largest values, in their original order. Ties go to the
/// earlier entry. Takes O(*n*) time, by quickselect.
pub fn retain_top_k(entries: &mut Vec<(u32, f64)>, limit: usize) {
    if entries.len() <= limit {
        return;
    }
    let mut values: Vec<f64> = entries.iter().map(|&(_, value)| value).collect();
    let (top_values, &mut cutoff, _) = values.select_nth_unstable_by(limit, |a, b| b.total_cmp(a));
    let mut remaining_ties = top_values.iter().filter(|&&value| value == cutoff).count();
    entries.retain(|&(_, value)| {
        let keeps_tie = value == cutoff && remaining_ties > 0;
        remaining_ties -= usize::from(keeps_tie);
        value > cutoff || keeps_tie
    });
}

/// Returns the `limit` items with the highest scores, in descending order. Ties go to the lower
/// index. Takes O(*n* + *k* log *k*) time for a limit of *k*.
pub fn select_top_k(items: impl IntoIterator<Item = (u32, f64)>, limit: usize) -> Vec<(u32, f64)> {
    select_top_k_where(items, limit, |_| true)
}

/// Like [`select_top_k`] for the items whose index satisfies `predicate`. It is called only for
/// items that reach the current cutoff score.
pub fn select_top_k_where(
    items: impl IntoIterator<Item = (u32, f64)>,
    limit: usize,
    predicate: impl Fn(u32) -> bool,
) -> Vec<(u32, f64)> {
    const MIN_SPARE_CANDIDATES: usize = 32;
    let mut candidates = Vec::new();
    let mut min_score = f64::NEG_INFINITY;
    for (index, score) in items {
        if score < min_score || !predicate(index) {
            continue;
        }
        candidates.push((index, score));
        // Pruning only when the buffer has doubled takes amortized O(1) time for each item.
        if candidates.len() / 2 > limit.saturating_add(MIN_SPARE_CANDIDATES) {
            min_score = truncate_to_top_k(&mut candidates, limit);
        }
    }
    if candidates.len() > limit {
        truncate_to_top_k(&mut candidates, limit);
    }
    candidates.sort_unstable_by(compare_by_rank);
    candidates
}

#[inline(always)]
fn compare_by_rank((index_a, score_a): &(u32, f64), (index_b, score_b): &(u32, f64)) -> Ordering {
    score_b.total_cmp(score_a).then(index_a.cmp(index_b))
}

/// Keeps the top `limit` candidates in any order, and returns the highest score that was dropped.
#[inline(always)]
fn truncate_to_top_k(candidates: &mut Vec<(u32, f64)>, limit: usize) -> f64 {
    let (_, cutoff) = *candidates.select_nth_unstable_by(limit, compare_by_rank).1;
    candidates.truncate(limit);
    cutoff
}
