//! The official metrics of word sense induction.
//!
//! | Task | Per word | Over words |
//! | --- | --- | --- |
//! | SemEval-2010 task 14 | V-measure, paired F-score | [`aggregate_semeval_2010`] |
//! | SemEval-2013 task 13 | fuzzy NMI, fuzzy B-cubed | [`aggregate_semeval_2013`] |
//! | SemCor-WSI | B-cubed F | [`aggregate_b_cubed`] |
//!
//! A per-word metric takes `gold` and `predicted`, which have one label for each instance of the
//! word, in the same order. Sense identifiers are arbitrary, and the two slices need not share any.
//! Scores are proportions, not percentages. Where an official scorer differs from the published
//! definition, these functions follow the scorer, so that results are comparable with published ones.

mod aggregate;
mod contingency;
mod fuzzy_b_cubed;
mod fuzzy_nmi;
mod graded;
mod hard;
#[cfg(test)]
mod tests;

pub use aggregate::{
    SemEval2010Scores, SemEval2013Scores, aggregate_b_cubed, aggregate_semeval_2010,
    aggregate_semeval_2013,
};
pub use fuzzy_b_cubed::compute_fuzzy_b_cubed;
pub use fuzzy_nmi::compute_fuzzy_nmi;
pub use graded::{GradedLabel, parse_graded_label};
pub use hard::{compute_b_cubed, compute_paired_f_score, compute_v_measure};

/// A precision and a recall, each in `0..=1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PrecisionRecall {
    /// The precision.
    pub precision: f64,
    /// The recall.
    pub recall: f64,
}

impl PrecisionRecall {
    /// Returns the harmonic mean of precision and recall, or 0 if both are 0.
    pub fn f_score(self) -> f64 {
        compute_harmonic_mean(self.precision, self.recall)
    }
}

fn compute_harmonic_mean(first: f64, second: f64) -> f64 {
    divide_or_zero(2.0 * first * second, first + second)
}

fn divide_or_zero(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}

/// Returns `-p ln p` for `p = count / total`, or 0 if `count` is 0.
fn compute_entropy_term(count: usize, total: usize) -> f64 {
    if count == 0 {
        return 0.0;
    }
    let probability = count as f64 / total as f64;
    -probability * probability.ln()
}

/// Returns the entropy, in nats, of the distribution that is proportional to `counts`.
fn compute_entropy(counts: &[usize]) -> f64 {
    let total = counts.iter().sum();
    counts.iter().map(|&count| compute_entropy_term(count, total)).sum()
}

#[track_caller]
fn assert_equal_lengths<T>(gold: &[T], predicted: &[T]) {
    assert_eq!(gold.len(), predicted.len(), "`gold` and `predicted` must have the same length");
}
