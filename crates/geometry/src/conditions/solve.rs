//! Solves *R C* = 0 for the probabilities of the sentences.

use std::collections::BTreeMap;

use itertools::Itertools;
use polysem_io::{Progress, Result};
use serde::Serialize;
use strum::Display;

use super::Sentences;
use super::factors::snap_to_integer;
use crate::Constraints;

/// The proportion of an equation's largest weight below which a weight is treated as zero.
const TOLERANCE: f64 = 1e-8;
/// The upper bound on the ratio of an equation's largest weight to its pivot.
const MAX_PIVOT_RATIO: f64 = 8.0;
/// The factor by which weights are scaled before they are rounded to integer grouping keys.
const WEIGHT_KEY_SCALE: f64 = 1e6;

/// The kind of probability in the vectors of the targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum ProbabilityKind {
    /// Counts, which are proportional to joint probabilities.
    Joint,
    /// Each row is divided by its sum. The unknowns are then the sentence counts divided by that sum.
    Conditional,
}

/// The general solution for the sentence probabilities that give a shape.
///
/// These are the linear conditions only. Non-negativity may exclude further solutions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProbabilityConditions {
    /// The degrees of freedom of the probabilities, before they are normalised.
    pub freedom: usize,
    /// The sentences that may occur, in groups of equal probability.
    pub groups: Vec<SentenceGroup>,
    /// The indices of the sentences whose probability must be zero.
    pub impossible: Vec<usize>,
}

/// Sentences that must have equal probability.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SentenceGroup {
    /// The indices of the sentences.
    pub sentences: Vec<usize>,
    /// The probability as a weighted sum of free sentences, or `None` if it is itself free.
    pub sum_of: Option<Vec<(usize, f64)>>,
}

/// Maps the index of an unknown to its weight.
type LinearCombination = BTreeMap<usize, f64>;

pub fn solve_conditions(
    corpus: &Sentences,
    constraints: &Constraints,
    kind: ProbabilityKind,
    progress: &Progress,
) -> Result<ProbabilityConditions> {
    let mut sentences_by_context = vec![Vec::new(); corpus.contexts.len()];
    for (index, sentence) in corpus.sentences.iter().enumerate() {
        for &context in &corpus.phrases[sentence.phrase] {
            sentences_by_context[context].push(index);
        }
    }
    // Rare contexts eliminate their few unknowns first, which keeps the later equations sparse.
    sentences_by_context.sort_by_key(Vec::len);

    let mut system = LinearSystem::default();
    progress.start_stage("Solving", sentences_by_context.len() as u64);
    for indices in &sentences_by_context {
        for weights in constraints.equations().outer_iter() {
            system.add_equation(
                indices.iter().map(|&index| (index, weights[corpus.sentences[index].target])),
            );
        }
        progress.advance(1)?;
    }
    if kind == ProbabilityKind::Conditional {
        // The sum of every row equals the sum of the first row.
        for target in 1..corpus.targets.len() {
            system.add_equation(corpus.sentences.iter().enumerate().map(|(index, sentence)| {
                let sign = f64::from(sentence.target == target) - f64::from(sentence.target == 0);
                (index, sign * corpus.phrases[sentence.phrase].len() as f64)
            }));
        }
    }
    Ok(system.to_conditions(corpus.sentences.len()))
}

/// A homogeneous system, solved by incremental Gauss-Jordan elimination.
#[derive(Default)]
struct LinearSystem {
    /// Each pivot unknown, as a linear combination of the free unknowns.
    pivots: BTreeMap<usize, LinearCombination>,
}

impl LinearSystem {
    /// Adds the equation that the weighted sum of `terms` is zero.
    fn add_equation(&mut self, terms: impl Iterator<Item = (usize, f64)>) {
        // Substitute the existing pivots, so that only free unknowns remain.
        let mut equation = LinearCombination::new();
        let mut max_input_weight = 0.0;
        for (unknown, weight) in terms.filter(|&(_, weight)| weight != 0.0) {
            max_input_weight = weight.abs().max(max_input_weight);
            match self.pivots.get(&unknown) {
                Some(solution) => add_scaled(&mut equation, solution, weight),
                None => *equation.entry(unknown).or_default() += weight,
            }
        }
        let max_weight = equation.values().fold(0.0, |max, weight| weight.abs().max(max));
        equation.retain(|_, weight| weight.abs() > TOLERANCE * max_weight.max(max_input_weight));

        // Solve for the last numerically stable pivot, so that the first unknowns stay free.
        let pivot =
            equation.iter().rfind(|(_, weight)| weight.abs() > max_weight / MAX_PIVOT_RATIO);
        let Some((&pivot, &pivot_weight)) = pivot else { return };
        equation.remove(&pivot);
        for weight in equation.values_mut() {
            *weight /= -pivot_weight;
        }

        // Eliminate the new pivot from the earlier solutions.
        for solution in self.pivots.values_mut() {
            if let Some(factor) = solution.remove(&pivot) {
                add_scaled(solution, &equation, factor);
                solution.retain(|_, weight| weight.abs() > TOLERANCE);
            }
        }
        self.pivots.insert(pivot, equation);
    }

    /// Returns `unknown` as a weighted sum of the free unknowns.
    fn get_solution(&self, unknown: usize) -> Vec<(usize, f64)> {
        match self.pivots.get(&unknown) {
            Some(solution) => {
                solution.iter().map(|(&free, &weight)| (free, snap_to_integer(weight))).collect()
            }
            None => vec![(unknown, 1.0)],
        }
    }

    fn compute_group_key(&self, unknown: usize) -> Vec<(usize, i64)> {
        let terms = self.get_solution(unknown).into_iter();
        terms.map(|(free, weight)| (free, (weight * WEIGHT_KEY_SCALE).round() as i64)).collect()
    }

    fn to_conditions(&self, unknown_count: usize) -> ProbabilityConditions {
        let (impossible, possible): (Vec<_>, Vec<_>) =
            (0..unknown_count).partition(|&unknown| self.get_solution(unknown).is_empty());
        let groups = possible
            .into_iter()
            .into_group_map_by(|&unknown| self.compute_group_key(unknown))
            .into_values()
            .sorted()
            .map(|sentences| {
                let is_free = sentences.iter().any(|unknown| !self.pivots.contains_key(unknown));
                let sum_of = (!is_free).then(|| self.get_solution(sentences[0]));
                SentenceGroup { sentences, sum_of }
            })
            .collect();
        ProbabilityConditions { freedom: unknown_count - self.pivots.len(), groups, impossible }
    }
}

fn add_scaled(sum: &mut LinearCombination, addend: &LinearCombination, scale: f64) {
    for (&unknown, weight) in addend {
        *sum.entry(unknown).or_default() += scale * weight;
    }
}
