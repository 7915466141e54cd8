//! Measures of two words' subspaces.

use std::sync::Arc;

use foldhash::HashMap;
use ndarray::{Array2, Axis};
use polysem_io::{Error, Result};
use polysem_senses::internal::vector::{self, Vector, sample_unit_vector};
use rayon::prelude::*;

use super::measure::Measure;
use crate::scorer::{Scorer, Scores, score_each_pair};
use crate::subspace::Subspace;

/// The number of cue centroids whose projections onto one subspace fit in the CPU cache.
const CUES_PER_BLOCK: usize = 1792;

impl Subspace {
    /// Scores this subspace and `other` by `measure`. The forward score has `self` as the cue. The
    /// weighted measures give both a salience of 1.
    ///
    /// ```
    /// use ndarray::array;
    /// use polysem_subspace::{Measure, Subspace};
    ///
    /// let line = Subspace::from_dense(array![[1.0f32, 1.0, 0.0]].view())?;
    /// let plane = Subspace::from_dense(array![[1.0f32, 0.0, 0.0], [0.0, 2.0, 0.0]].view())?;
    /// let scores = line.compare(&plane, Measure::Trace)?;
    /// assert_eq!(format!("{:.2} {:.2}", scores.forward, scores.backward), "1.00 0.50");
    /// # Ok::<(), polysem_subspace::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] unless `measure` is
    /// [of subspaces](Measure::needs_subspace), and [`Error::DimensionMismatch`] if the ambient
    /// dimensions differ.
    pub fn compare(&self, other: &Self, measure: Measure) -> Result<Scores> {
        self.compare_weighted(other, measure, [1.0; 2])
    }

    /// Like [`compare`](Self::compare), with the `saliences` of this subspace and of `other`, by
    /// which the weighted measures multiply the target's score.
    ///
    /// # Errors
    ///
    /// Fails as [`compare`](Self::compare) does, or if a salience is not from 0 to 1.
    pub fn compare_weighted(
        &self,
        other: &Self,
        measure: Measure,
        saliences: [f64; 2],
    ) -> Result<Scores> {
        if !saliences.iter().all(|salience| (0.0..=1.0).contains(salience)) {
            let value = format!("{saliences:?}");
            return Err(Error::invalid_parameter("saliences", value, "from 0 to 1"));
        }
        let [self_salience, other_salience] = saliences;
        Ok(Scores {
            forward: compute_score(measure, self, other, other_salience)?,
            backward: compute_score(measure, other, self, self_salience)?,
        })
    }
}

fn compute_score(
    measure: Measure,
    cue: &Subspace,
    target: &Subspace,
    target_salience: f64,
) -> Result<f64> {
    Ok(match measure {
        Measure::Centroid => cue.compute_centroid_projection(target)?,
        Measure::WeightedCentroid => target_salience * cue.compute_centroid_projection(target)?,
        Measure::Trace => cue.compute_trace_overlap(target)?,
        Measure::WeightedTrace => {
            target_salience * cue.compute_trace_overlap(target)? / target.dimension() as f64
        }
        Measure::Angles => {
            let cosines = cue.compute_principal_cosines(target)?;
            // `sum` would return -0.0 for orthogonal subspaces.
            cosines.iter().fold(0.0, |sum, cosine| sum + cosine) / cue.dimension() as f64
        }
        Measure::Blade => cue.compute_contraction(target)?,
        Measure::Sequential => {
            cue.compute_sequential_projection(target, &cue.compute_neutral_state(target)?)?
        }
        Measure::SequentialRandom => cue
            .compute_sequential_projection(target, &create_random_state(cue.ambient_dimension()))?,
        _ => return Err(Error::invalid_parameter("measure", measure, "a measure of subspaces")),
    })
}

/// Returns the state of [`Measure::SequentialRandom`], which has a fixed seed.
pub fn create_random_state(dimension: usize) -> Vector {
    sample_unit_vector(dimension, &mut fastrand::Rng::with_seed(0))
}

pub struct SubspaceScorer {
    pub measure: Measure,
    pub subspaces: Arc<HashMap<u32, Subspace>>,
    /// The state projected onto each subspace, or `None` for the neutral state.
    pub states: Option<HashMap<u32, Vector>>,
    /// The weight of each target, from 0 to 1.
    pub weights: Option<Vec<f64>>,
}

impl SubspaceScorer {
    fn get_weight(&self, target: u32) -> f64 {
        self.weights
            .as_ref()
            .and_then(|weights| weights.get(target as usize))
            .copied()
            .unwrap_or(1.0)
    }

    /// Returns the centroid projection of each cue with each target, times the target's weight.
    fn score_centroid_block(&self, cues: &[u32], targets: &[u32]) -> Array2<f32> {
        // Index the centroids by coordinate, so that a target reads only the entries in its support.
        let centroids =
            Vec::from_iter(cues.iter().map(|cue| self.subspaces.get(cue).map(Subspace::centroid)));
        let dimension =
            centroids.iter().flatten().map(|centroid| centroid.dim()).max().unwrap_or(0);
        let mut postings = vec![Vec::new(); dimension];
        for (cue_index, centroid) in (0..).zip(&centroids) {
            let Some(centroid) = centroid else { continue };
            for (coordinate, &value) in centroid.iter() {
                postings[coordinate].push((cue_index, value as f32));
            }
        }
        let scores = targets.par_iter().flat_map_iter(|&target| {
            let probabilities = self
                .subspaces
                .get(&target)
                .map(|subspace| subspace.compute_probabilities(&postings, cues.len()));
            let weight = self.get_weight(target) as f32;
            let centroids = &centroids;
            (0..cues.len()).map(move |cue_index| match (&probabilities, centroids[cue_index]) {
                (Some(probabilities), Some(_)) => weight * probabilities[cue_index],
                _ => f32::NAN,
            })
        });
        vector::build_matrix([targets.len(), cues.len()], scores.collect()).reversed_axes()
    }
}

impl Scorer for SubspaceScorer {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        let cue_subspace = self.subspaces.get(&cue)?;
        let target_subspace = self.subspaces.get(&target)?;
        match &self.states {
            Some(states) => Some(target_subspace.compute_probability(states.get(&cue)?)),
            None => {
                compute_score(self.measure, cue_subspace, target_subspace, self.get_weight(target))
                    .ok()
            }
        }
    }

    fn score_matrix(&self, cues: &[u32], targets: &[u32]) -> Array2<f32> {
        if self.is_slow() {
            return score_each_pair(self, cues, targets);
        }
        if cues.len() <= CUES_PER_BLOCK {
            return self.score_centroid_block(cues, targets);
        }
        let mut scores = Array2::zeros([cues.len(), targets.len()]);
        let blocks = scores.axis_chunks_iter_mut(Axis(0), CUES_PER_BLOCK);
        for (mut block, cues) in blocks.zip(cues.chunks(CUES_PER_BLOCK)) {
            block.assign(&self.score_centroid_block(cues, targets));
        }
        scores
    }

    fn is_slow(&self) -> bool {
        !matches!(self.measure, Measure::Centroid | Measure::WeightedCentroid)
    }
}
