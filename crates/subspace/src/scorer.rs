//! The interface of every asymmetric measure.

use ndarray::Array2;
use polysem_senses::internal::vector;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// An asymmetric measure of words, given by their index in a model.
///
/// Implement it to evaluate a custom measure in the study of association.
///
/// ```
/// use polysem_matrix::Model;
/// use polysem_subspace::Scorer;
///
/// /// Prefers short targets.
/// struct Brevity<'a>(&'a Model);
///
/// impl Scorer for Brevity<'_> {
///     fn score(&self, _cue: u32, target: u32) -> Option<f64> {
///         Some(1.0 / self.0.words()[target].len() as f64)
///     }
/// }
/// ```
pub trait Scorer: Sync {
    /// Returns the score of `target` given `cue`, or `None` if it is undefined.
    fn score(&self, cue: u32, target: u32) -> Option<f64>;

    /// Returns a matrix with a row for each cue and a column for each target. Undefined scores are NaN.
    ///
    /// # Panics
    ///
    /// May panic if a cue is out of range for the model.
    fn score_matrix(&self, cues: &[u32], targets: &[u32]) -> Array2<f32> {
        score_each_pair(self, cues, targets)
    }

    /// Returns whether a score takes over a few microseconds, so that a study should rank fewer cues.
    fn is_slow(&self) -> bool {
        false
    }

    /// Returns the scores with `a` and with `b` as the cue, or `None` if either is undefined.
    fn score_both_directions(&self, a: u32, b: u32) -> Option<Scores> {
        Some(Scores { forward: self.score(a, b)?, backward: self.score(b, a)? })
    }
}

pub fn score_each_pair(
    scorer: &(impl Scorer + ?Sized),
    cues: &[u32],
    targets: &[u32],
) -> Array2<f32> {
    let scores = cues.par_iter().flat_map_iter(|&cue| {
        targets
            .iter()
            .map(move |&target| scorer.score(cue, target).map_or(f32::NAN, |score| score as f32))
    });
    vector::build_matrix([cues.len(), targets.len()], scores.collect())
}

/// The scores of two words *a* and *b* in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The score with *a* as the cue.
    pub forward: f64,
    /// The score with *b* as the cue.
    pub backward: f64,
}
