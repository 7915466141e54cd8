//! The map from an encoding to unit vectors.

use foldhash::HashMap;
use ndarray::{Array2, s};
use polysem_io::{Error, Result};
use polysem_linalg::{add_scaled, normalize_vector};
use polysem_matrix::internal::select_top_k;
use serde::{Deserialize, Serialize};

use crate::Encoding;

/// The maximum number of features that get a coordinate.
const MAX_FEATURE_COUNT: usize = 4096;

/// Maps an occurrence to a point, so that the dot product of two points is a weighted mean of the
/// cosine of their features, weighted by inverse document frequency, and that of their vectors.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FeatureSpace {
    /// The label and the inverse document frequency of each feature that has a coordinate.
    features: Vec<(String, f32)>,
    /// The inverse document frequency of any other feature, which only counts towards the norm.
    other_weight: f32,
    feature_weight: f32,
    vector_length: usize,
}

impl FeatureSpace {
    /// Returns the space of `rows` of `encoding`.
    pub fn fit(encoding: &Encoding, rows: &[usize], feature_weight: f32) -> Self {
        let vector_length = encoding.vectors.ncols();
        if encoding.features.is_empty() || (feature_weight == 0.0 && vector_length > 0) {
            return Self::from_vector_length(vector_length);
        }
        let mut counts = vec![0.0; encoding.feature_labels.len()];
        for &(feature, _) in rows.iter().flat_map(|&row| &encoding.features[row]) {
            counts[feature as usize] += 1.0;
        }
        let compute_idf =
            |count: f64| (1.0 + ((1 + rows.len()) as f64 / (1.0 + count)).ln()) as f32;
        let present_features = (0..).zip(counts).filter(|&(_, count)| count > 0.0);
        let frequent_features = select_top_k(present_features, MAX_FEATURE_COUNT).into_iter();
        let features = frequent_features.map(|(feature, count)| {
            (encoding.feature_labels[feature].to_owned(), compute_idf(count))
        });
        Self {
            features: features.collect(),
            other_weight: compute_idf(1.0),
            feature_weight: if vector_length > 0 { feature_weight } else { 1.0 },
            vector_length,
        }
    }

    /// Returns the space of vectors alone.
    pub fn from_vector_length(vector_length: usize) -> Self {
        Self { vector_length, ..Self::default() }
    }

    pub fn dimension(&self) -> usize {
        self.features.len() + self.vector_length
    }

    /// Checks that `encoding` can be [projected](Self::project).
    pub fn check_encoding(&self, encoding: &Encoding) -> Result<()> {
        let vector_length = encoding.vectors.ncols();
        if vector_length == self.vector_length || encoding.row_count() == 0 {
            return Ok(());
        }
        Err(Error::dimension_mismatch("vectors", self.vector_length, vector_length))
    }

    /// Returns a point for each of `rows`. It is zero if the occurrence has no evidence.
    pub fn project(&self, encoding: &Encoding, rows: &[usize]) -> Array2<f32> {
        let labels = self.features.iter().map(|(label, _)| label.as_str());
        let columns: HashMap<&str, usize> = labels.zip(0..).collect();
        let mut points = Array2::zeros((rows.len(), self.dimension()));
        let mut vector = Vec::new();
        for (point, &row) in points.outer_iter_mut().filter_map(|row| row.into_slice()).zip(rows) {
            let (feature_part, vector_part) = point.split_at_mut(self.features.len());
            if !feature_part.is_empty() {
                self.project_features(encoding, row, &columns, feature_part);
            }
            if !vector_part.is_empty() {
                let source = encoding.vectors.slice(s![row, ..]);
                vector.clear();
                match source.as_slice() {
                    Some(values) => vector.extend_from_slice(values),
                    None => vector.extend(source),
                }
                normalize_vector(&mut vector);
                add_scaled(vector_part, &vector, (1.0 - self.feature_weight).sqrt());
            }
        }
        points
    }

    fn project_features(
        &self,
        encoding: &Encoding,
        row: usize,
        columns: &HashMap<&str, usize>,
        output: &mut [f32],
    ) {
        let mut squared_norm = 0.0;
        for (label, weight) in encoding.iter_features(row) {
            let column = columns.get(label).copied();
            let value = weight * column.map_or(self.other_weight, |column| self.features[column].1);
            squared_norm += value * value;
            if let Some(column) = column {
                output[column] = value;
            }
        }
        if squared_norm > 0.0 {
            let scale = (self.feature_weight / squared_norm).sqrt();
            for value in output {
                *value *= scale;
            }
        }
    }
}
