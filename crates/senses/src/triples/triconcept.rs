//! The triadic concept of a sense.

use std::collections::BTreeMap;

use foldhash::HashSet;
use polysem_matrix::Mode;
use polysem_matrix::internal::select_top_k;

use super::index::{Triple, TripleIndex, list_other_modes};

/// The number of most frequent columns from which a descent starts.
const SEED_COUNT: usize = 8;
const MAX_STEP_COUNT: usize = 12;
/// The offset on the logarithm of each set's size, so that a size of 1 does not make the score 0.
const SCORE_OFFSET: f64 = 0.1;

/// Returns the sorted subjects, verbs and objects of a triadic concept that contains many of
/// `triples`. These must have the same word in `mode`.
pub fn find_triconcept(
    index: &TripleIndex,
    triples: &[Triple],
    mode: Mode,
) -> Option<[Vec<u32>; 3]> {
    let [row_mode, column_mode] = list_other_modes(mode);
    let pairs =
        triples.iter().map(|triple| [triple[row_mode as usize], triple[column_mode as usize]]);
    let mut sets: [Vec<u32>; 3] = Default::default();
    sets[column_mode as usize] = select_columns(&Vec::from_iter(pairs))?;
    sets[mode as usize] = vec![triples.first()?[mode as usize]];
    // Growing one set adds no candidate to another, so deriving each once makes all maximal.
    for derived_mode in [row_mode, column_mode, mode] {
        sets[derived_mode as usize] = index.derive_words(&sets, derived_mode);
    }
    Some(sets)
}

/// Returns the sorted columns of a large, balanced biclique among the `[row, column]` `pairs`.
///
/// From each seed, a greedy descent of the lattice adds the column that retains the most rows. A
/// step takes O(*n* log *n*) time for *n* pairs.
fn select_columns(pairs: &[[u32; 2]]) -> Option<Vec<u32>> {
    let mut best_columns = None;
    let mut best_score = 0.0;
    for seed in select_frequent_columns(pairs, SEED_COUNT) {
        let mut remaining_pairs = pairs.to_vec();
        let mut columns = Vec::new();
        let mut next_column = Some(seed);
        while let Some(column) = next_column.filter(|_| columns.len() < MAX_STEP_COUNT) {
            let matching_pairs = remaining_pairs.extract_if(.., |pair| pair[1] == column);
            let rows = HashSet::from_iter(matching_pairs.map(|[row, _]| row));
            remaining_pairs.retain(|[row, _]| rows.contains(row));
            columns.push(column);
            columns.sort_unstable();
            let score = compute_score(rows.len(), columns.len());
            if score > best_score {
                best_score = score;
                best_columns = Some(columns.clone());
            }
            next_column = select_frequent_columns(&remaining_pairs, 1).pop();
        }
    }
    best_columns
}

fn compute_score(row_count: usize, column_count: usize) -> f64 {
    [row_count, column_count].iter().map(|&count| (count as f64).ln() + SCORE_OFFSET).product()
}

fn select_frequent_columns(pairs: &[[u32; 2]], limit: usize) -> Vec<u32> {
    let mut counts = BTreeMap::new();
    for &[_, column] in pairs {
        *counts.entry(column).or_insert(0.0) += 1.0;
    }
    select_top_k(counts, limit).into_iter().map(|(column, _)| column).collect()
}

#[cfg(test)]
mod tests {
    use polysem_tensor::Tensor;

    use super::*;

    /// Returns whether every combination of `sets` is one of `triples`.
    fn is_complete(triples: &[Triple], sets: &[Vec<u32>; 3]) -> bool {
        let is_inside = |triple: &&Triple| (0..3).all(|mode| sets[mode].contains(&triple[mode]));
        triples.iter().filter(is_inside).count() == sets.iter().map(Vec::len).product::<usize>()
    }

    #[test]
    fn find_triconcept_returns_complete_and_maximal_sets() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let triples = (0..rng.usize(100..400)).map(|_| [6; 3].map(|n| rng.u8(..n).to_string()));
            let tensor = Tensor::from_triples(Vec::from_iter(triples)).unwrap();
            let index = TripleIndex::new(&tensor).unwrap();
            let mode = Mode::ALL[rng.usize(..3)];
            let mut members = index.triples().to_vec();
            members.retain(|triple| triple[mode as usize] == 0 && rng.u8(..5) > 0);

            let sets = find_triconcept(&index, &members, mode).unwrap();
            assert!(sets[mode as usize].contains(&0) && is_complete(index.triples(), &sets));
            for side in 0..3 {
                for word in (0..index.words.len() as u32).filter(|word| !sets[side].contains(word))
                {
                    let mut larger_sets = sets.clone();
                    larger_sets[side].push(word);
                    assert!(!is_complete(index.triples(), &larger_sets));
                }
            }
        }
    }
}
