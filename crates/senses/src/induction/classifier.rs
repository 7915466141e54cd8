//! The nearest-centroid classifier of a word's senses.

use ndarray::{Array2, ArrayView2};
use polysem_io::Result;
use polysem_linalg::{ClusterCentroids, argmax_rows, compute_row_products, iter_rows};
use serde::{Deserialize, Serialize};

use super::feature_space::FeatureSpace;
use crate::{ClusteringOptions, Encoding};

/// Centroids are rounded to multiples of `1 / QUANTIZATION_SCALE`, so they serialize as integers.
const QUANTIZATION_SCALE: f32 = 2000.0;
const ROWS_PER_CHUNK: usize = 2048;

/// The sense of one occurrence.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SenseLabel {
    /// The index of the best sense. It is `None` if there is no evidence, or no sense fits.
    pub sense: Option<usize>,
    /// The cosine with the best sense's centroid. For senses from counts alone, it is that sense's
    /// proportion of the context words' votes. It is 0 without evidence.
    pub score: f32,
    /// Any other senses that fit almost as well, each with a weight below the best one's 1.
    pub alternatives: Vec<(usize, f32)>,
}

impl SenseLabel {
    /// Returns the number of the sense as commands print it: from 1, or 0 for none.
    pub fn to_sense_number(&self) -> usize {
        self.sense.map_or(0, |index| index + 1)
    }

    /// Returns the score to three decimals.
    pub fn round_score(&self) -> f64 {
        // Adding 0.0 converts -0.0 to 0.0.
        (1000.0 * f64::from(self.score)).round() / 1000.0 + 0.0
    }
}

/// Assigns an occurrence to the sense with the highest sum of cosine and prior.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classifier {
    space: FeatureSpace,
    /// A row of the space's dimension for each sense.
    centroids: Vec<i16>,
    priors: Vec<f32>,
    graded_ratio: f32,
    pub min_score: f32,
}

impl Classifier {
    pub fn new(
        space: FeatureSpace,
        clusters: &ClusterCentroids,
        options: &ClusteringOptions,
    ) -> Self {
        let values = clusters.directions.iter();
        Self {
            space,
            centroids: values.map(|value| (value * QUANTIZATION_SCALE).round() as i16).collect(),
            priors: clusters.sizes.iter().map(|size| options.prior_weight * size.ln()).collect(),
            graded_ratio: options.graded_ratio,
            min_score: options.min_score,
        }
    }

    pub fn sense_count(&self) -> usize {
        self.priors.len()
    }

    /// Returns whether the fields of a deserialized classifier agree.
    pub fn is_valid(&self) -> bool {
        Some(self.centroids.len()) == self.sense_count().checked_mul(self.space.dimension())
    }

    /// Returns the index of the best sense for each of `points`.
    pub fn assign_points(&self, points: ArrayView2<f32>) -> Vec<usize> {
        if self.sense_count() <= 1 {
            return vec![0; points.nrows()];
        }
        argmax_rows((self.compute_cosines(points) + ndarray::aview1(&self.priors)).view())
    }

    /// Returns the label of each row of `encoding`, whatever its score.
    pub fn label_rows(&self, encoding: &Encoding) -> Result<Vec<SenseLabel>> {
        self.space.check_encoding(encoding)?;
        Ok(self.label_checked_rows(encoding))
    }

    /// Like [`label_rows`](Self::label_rows), for an encoding with the classifier's vector length.
    pub fn label_checked_rows(&self, encoding: &Encoding) -> Vec<SenseLabel> {
        let rows = Vec::from_iter(0..encoding.row_count());
        let mut labels = Vec::with_capacity(rows.len());
        for chunk in rows.chunks(ROWS_PER_CHUNK) {
            let cosines = self.compute_cosines(self.space.project(encoding, chunk).view());
            labels.extend(iter_rows(cosines.view()).map(|cosines| self.build_label(cosines)));
        }
        // Without senses, the cosines have no rows.
        labels.resize(rows.len(), SenseLabel::default());
        labels
    }

    fn compute_cosines(&self, points: ArrayView2<f32>) -> Array2<f32> {
        let dimension = self.space.dimension();
        let centroids =
            Array2::from_shape_fn((self.sense_count(), dimension), |(sense, column)| {
                f32::from(self.centroids[sense * dimension + column]) / QUANTIZATION_SCALE
            });
        compute_row_products(points, centroids.view())
    }

    fn build_label(&self, cosines: &[f32]) -> SenseLabel {
        if cosines.iter().all(|&cosine| cosine == 0.0) {
            return SenseLabel::default();
        }
        let add_prior = |sense: usize| cosines[sense] + self.priors[sense];
        let senses = 0..cosines.len();
        let best =
            senses.clone().min_by(|&a, &b| add_prior(b).total_cmp(&add_prior(a))).unwrap_or(0);
        let mut alternatives = Vec::new();
        for sense in senses.filter(|&sense| sense != best) {
            let ratio = (add_prior(sense) - self.priors[best]) / cosines[best];
            if cosines[best] > 0.0 && ratio >= self.graded_ratio {
                alternatives.push((sense, ratio * ratio));
            }
        }
        alternatives.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        SenseLabel { sense: Some(best), score: cosines[best].min(1.0), alternatives }
    }
}
