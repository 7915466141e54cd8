//! Lazy greedy weighted set cover.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::local::Candidate;

/// Returns the indices of up to `max_count` candidates, each with the weight that it newly covers.
pub fn choose_greedily(
    candidates: &[Candidate],
    mut uncovered_weights: Vec<f64>,
    max_count: usize,
) -> Vec<(usize, f64)> {
    let mut queue: BinaryHeap<_> = (0..candidates.len())
        .map(|index| compute_priority(candidates, index, &uncovered_weights))
        .collect();
    let mut chosen = Vec::new();
    while let Some(queued_priority @ (_, Reverse(index))) = queue.pop() {
        // Scores only decrease, so a queued score that is still current is the maximum.
        let priority = compute_priority(candidates, index, &uncovered_weights);
        if priority != queued_priority {
            queue.push(priority);
            continue;
        }
        let gain = compute_gain(&candidates[index], &uncovered_weights);
        if gain == 0.0 || chosen.len() == max_count {
            break;
        }
        chosen.push((index, gain));
        for attribute_index in candidates[index].intent.iter() {
            uncovered_weights[attribute_index] = 0.0;
        }
    }
    chosen
}

fn compute_gain(candidate: &Candidate, uncovered_weights: &[f64]) -> f64 {
    candidate.intent.iter().fold(0.0, |sum, index| sum + uncovered_weights[index])
}

/// Returns the heap key of the candidate at `index`: the bits of its score, which sort like the
/// non-negative float, and then its index, so that the lower index wins a tie.
fn compute_priority(
    candidates: &[Candidate],
    index: usize,
    uncovered_weights: &[f64],
) -> (u64, Reverse<usize>) {
    let candidate = &candidates[index];
    let score = (candidate.support as f64).ln_1p() * compute_gain(candidate, uncovered_weights);
    (score.to_bits(), Reverse(index))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::descent::attribute_set::AttributeSet;

    #[test]
    fn choose_greedily_matches_rescoring_every_candidate() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let weights: Vec<f64> = (0..30).map(|_| f64::from(rng.u8(1..5))).collect();
            let mut candidates = Vec::new();
            for _ in 0..20 {
                let mut intent = AttributeSet::default();
                for index in (0..30).filter(|_| rng.u8(..5) == 0) {
                    intent.insert(index);
                }
                candidates.push(Candidate { support: rng.usize(3..6), intent });
            }

            let mut uncovered = weights.clone();
            let mut expected = Vec::new();
            loop {
                let gain = |candidate: &Candidate| {
                    candidate.intent.iter().map(|index| uncovered[index]).sum::<f64>()
                };
                let score =
                    |candidate: &Candidate| (candidate.support as f64).ln_1p() * gain(candidate);
                let (index, best) = candidates
                    .iter()
                    .enumerate()
                    .min_by(|(_, a), (_, b)| score(b).total_cmp(&score(a)))
                    .unwrap();
                if gain(best) == 0.0 {
                    break;
                }
                expected.push((index, gain(best)));
                for index in best.intent.iter() {
                    uncovered[index] = 0.0;
                }
            }
            assert_eq!(choose_greedily(&candidates, weights, usize::MAX), expected);
        }
    }
}
