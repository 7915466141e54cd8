//! Totals over words, as each task's official scorer computes them. All are 0 for no words.

use super::{
    GradedLabel, PrecisionRecall, compute_fuzzy_b_cubed, compute_fuzzy_nmi, compute_paired_f_score,
    compute_v_measure, divide_or_zero,
};

/// The SemEval-2010 task 14 scores of one word, or their totals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SemEval2010Scores {
    /// See [`compute_v_measure`].
    pub v_measure: f64,
    /// See [`compute_paired_f_score`].
    pub paired_f_score: f64,
    /// The number of instances, which is the weight in a total.
    pub instance_count: usize,
}

impl SemEval2010Scores {
    /// Scores one word.
    ///
    /// # Panics
    ///
    /// Panics if `gold` and `predicted` differ in length.
    pub fn from_labels(gold: &[u32], predicted: &[u32]) -> Self {
        Self {
            v_measure: compute_v_measure(gold, predicted),
            paired_f_score: compute_paired_f_score(gold, predicted),
            instance_count: gold.len(),
        }
    }

    /// Returns the geometric mean of both scores. For totals, this is the published AVG.
    pub fn geometric_mean(self) -> f64 {
        (self.v_measure * self.paired_f_score).sqrt()
    }
}

/// Returns the means of the scores of `words`, weighted by instance count.
pub fn aggregate_semeval_2010(words: &[SemEval2010Scores]) -> SemEval2010Scores {
    let mut v_measure_sum = 0.0;
    let mut f_score_sum = 0.0;
    let mut instance_count = 0;
    for word in words {
        v_measure_sum += word.v_measure * word.instance_count as f64;
        f_score_sum += word.paired_f_score * word.instance_count as f64;
        instance_count += word.instance_count;
    }
    SemEval2010Scores {
        v_measure: divide_or_zero(v_measure_sum, instance_count as f64),
        paired_f_score: divide_or_zero(f_score_sum, instance_count as f64),
        instance_count,
    }
}

/// The SemEval-2013 task 13 scores of one word, or their totals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SemEval2013Scores {
    /// See [`compute_fuzzy_nmi`].
    pub fuzzy_nmi: f64,
    /// See [`compute_fuzzy_b_cubed`]. The reported score is its [`PrecisionRecall::f_score`].
    pub fuzzy_b_cubed: PrecisionRecall,
}

impl SemEval2013Scores {
    /// Scores one word.
    ///
    /// # Panics
    ///
    /// Panics if `gold` and `predicted` differ in length.
    pub fn from_labels(gold: &[GradedLabel], predicted: &[GradedLabel]) -> Self {
        Self {
            fuzzy_nmi: compute_fuzzy_nmi(gold, predicted),
            fuzzy_b_cubed: compute_fuzzy_b_cubed(gold, predicted),
        }
    }

    /// Returns the geometric mean of both scores. For totals, this is the published AVG.
    pub fn geometric_mean(self) -> f64 {
        (self.fuzzy_nmi * self.fuzzy_b_cubed.f_score()).sqrt()
    }
}

/// Returns the unweighted means of the fuzzy NMI, precision and recall of `words`.
///
/// The total fuzzy B-cubed is thus the F-score of two means, not the mean of the words' F-scores.
pub fn aggregate_semeval_2013(words: &[SemEval2013Scores]) -> SemEval2013Scores {
    let mut nmi_sum = 0.0;
    let mut precision_sum = 0.0;
    let mut recall_sum = 0.0;
    for word in words {
        nmi_sum += word.fuzzy_nmi;
        precision_sum += word.fuzzy_b_cubed.precision;
        recall_sum += word.fuzzy_b_cubed.recall;
    }
    let word_count = words.len() as f64;
    SemEval2013Scores {
        fuzzy_nmi: divide_or_zero(nmi_sum, word_count),
        fuzzy_b_cubed: PrecisionRecall {
            precision: divide_or_zero(precision_sum, word_count),
            recall: divide_or_zero(recall_sum, word_count),
        },
    }
}

/// The two totals of B-cubed F that the SemCor-WSI evaluation code reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BCubedTotals {
    /// The unweighted mean of the words' F-scores.
    pub mean: f64,
    /// The mean of the words' F-scores, weighted by instance count.
    pub weighted_mean: f64,
}

/// Averages `words`, each a result of [`compute_b_cubed`](super::compute_b_cubed) and its instance count.
pub fn aggregate_b_cubed(words: &[(PrecisionRecall, usize)]) -> BCubedTotals {
    let mut sum = 0.0;
    let mut weighted_sum = 0.0;
    let mut total_instance_count = 0;
    for &(scores, instance_count) in words {
        sum += scores.f_score();
        weighted_sum += scores.f_score() * instance_count as f64;
        total_instance_count += instance_count;
    }
    BCubedTotals {
        mean: divide_or_zero(sum, words.len() as f64),
        weighted_mean: divide_or_zero(weighted_sum, total_instance_count as f64),
    }
}
