//! Spherical k-means, whose points and centroids are unit rows.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::products::compute_row_products;
use crate::rows::{iter_rows, normalize_rows};
use crate::slices::{add_scaled, dot};

/// The centroids and the sizes of some clusters.
#[derive(Clone, Debug)]
pub struct ClusterCentroids {
    /// A unit row for each cluster.
    pub directions: Array2<f32>,
    /// The number of points in each cluster.
    pub sizes: Array1<f32>,
}

impl ClusterCentroids {
    /// Returns the centroids of `clusters`, in that order.
    ///
    /// # Panics
    ///
    /// Panics if an index is out of range.
    pub fn select(&self, clusters: &[usize]) -> Self {
        Self {
            directions: self.directions.select(Axis(0), clusters),
            sizes: self.sizes.select(Axis(0), clusters),
        }
    }
}

/// A partition of unit vectors into clusters, none of which is empty.
///
/// ```
/// use polysem_linalg::{SphericalClusters, select_kmeans_seeds};
///
/// let points = ndarray::array![[1.0, 0.0], [0.96, 0.28], [-1.0, 0.0]];
/// let seeds = select_kmeans_seeds(points.view(), 2);
/// let clusters = SphericalClusters::from_seeds(points.view(), seeds.view(), 5).assignments;
/// assert!(clusters[0] == clusters[1] && clusters[0] != clusters[2]);
/// ```
#[derive(Clone, Debug)]
pub struct SphericalClusters {
    /// The cluster of each point.
    pub assignments: Vec<usize>,
    /// For each cluster, the index of the seed or the label that it came from.
    pub source_indices: Vec<usize>,
    /// The centroids.
    pub centroids: ClusterCentroids,
}

impl SphericalClusters {
    /// Runs `iteration_count` iterations of Lloyd's algorithm from `seeds`, and at least one. A
    /// cluster that becomes empty is dropped. An iteration takes O(points × seeds × columns) time.
    ///
    /// # Panics
    ///
    /// Panics if `points` and `seeds` differ in their number of columns.
    pub fn from_seeds(
        points: ArrayView2<f32>,
        seeds: ArrayView2<f32>,
        iteration_count: usize,
    ) -> Self {
        let mut clusters = Self::assign_points(points, seeds);
        for _ in 1..iteration_count {
            let mut next = Self::assign_points(points, clusters.centroids.directions.view());
            for source_index in &mut next.source_indices {
                *source_index = clusters.source_indices[*source_index];
            }
            clusters = next;
        }
        clusters
    }

    fn assign_points(points: ArrayView2<f32>, centroids: ArrayView2<f32>) -> Self {
        Self::from_labels(points, &argmax_rows(compute_row_products(points, centroids).view()))
    }

    /// Returns one cluster for each distinct value in `labels`, which has a small integer for each
    /// of `points`. The clusters are in ascending order of label.
    pub fn from_labels(points: ArrayView2<f32>, labels: &[usize]) -> Self {
        let mut sizes = vec![0.0; labels.iter().max().map_or(0, |max_label| max_label + 1)];
        for &label in labels {
            sizes[label] += 1.0;
        }
        let source_indices: Vec<usize> =
            (0..sizes.len()).filter(|&label| sizes[label] > 0.0).collect();
        let mut cluster_of_label = vec![0; sizes.len()];
        for (cluster, &label) in source_indices.iter().enumerate() {
            cluster_of_label[label] = cluster;
        }
        let assignments: Vec<usize> = labels.iter().map(|&label| cluster_of_label[label]).collect();

        let mut directions = Array2::zeros((source_indices.len(), points.ncols()));
        let mut sums: Vec<_> =
            directions.outer_iter_mut().filter_map(|row| row.into_slice()).collect();
        for (point, &cluster) in iter_rows(points.as_standard_layout().view()).zip(&assignments) {
            add_scaled(sums[cluster], point, 1.0);
        }
        let sizes = source_indices.iter().map(|&label| sizes[label]).collect();
        normalize_rows(&mut directions);
        Self { assignments, source_indices, centroids: ClusterCentroids { directions, sizes } }
    }
}

/// Returns the column of each row's highest score. Ties go to the first.
pub fn argmax_rows(scores: ArrayView2<f32>) -> Vec<usize> {
    iter_rows(scores.as_standard_layout().view()).map(argmax).collect()
}

fn argmax(scores: &[f32]) -> usize {
    let max_score = scores.iter().fold(f32::NEG_INFINITY, |a, &b| if b > a { b } else { a });
    scores.iter().position(|&score| score == max_score).unwrap_or(0)
}

/// Returns up to `seed_count` of `points`, each drawn in proportion to its cosine distance from
/// those before it. This is k-means++ (Arthur and Vassilvitskii 2007) with a fixed random seed.
pub fn select_kmeans_seeds(points: ArrayView2<f32>, seed_count: usize) -> Array2<f32> {
    let points = points.as_standard_layout();
    let rows = Vec::from_iter(iter_rows(points.view()));
    let mut rng = fastrand::Rng::with_seed(0);
    let mut distances = Array1::<f32>::ones(rows.len());
    let mut seeds = Vec::new();
    while seeds.len() < seed_count {
        let mut remaining = rng.f32() * distances.sum();
        let sampled_index = distances.iter().position(|distance| {
            remaining -= distance;
            remaining < 0.0
        });
        let Some(seed) = sampled_index else { break };
        for (distance, row) in distances.iter_mut().zip(&rows) {
            *distance = distance.min(1.0 - dot(row, rows[seed])).max(0.0);
        }
        seeds.push(seed);
    }
    points.select(Axis(0), &seeds)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generate_unit_rows(row_count: usize, rng: &mut fastrand::Rng) -> Array2<f32> {
        let mut rows = Array2::from_shape_simple_fn((row_count, 3), || rng.f32() - 0.3);
        normalize_rows(&mut rows);
        rows
    }

    /// Returns the index of the seed of each point's cluster.
    fn cluster_naively(
        points: &Array2<f32>,
        seeds: &Array2<f32>,
        iteration_count: usize,
    ) -> Vec<usize> {
        let mut centroids = seeds.clone();
        let mut active_seeds = Vec::from_iter(0..seeds.nrows());
        let mut assignments = Vec::new();
        for _ in 0..iteration_count {
            assignments.clear();
            for point in points.rows() {
                let cosines =
                    active_seeds.iter().map(|&seed| (seed, point.dot(&centroids.row(seed))));
                let (nearest_seed, _) = cosines.max_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap();
                assignments.push(nearest_seed);
            }
            active_seeds.retain(|seed| assignments.contains(seed));
            centroids.fill(0.0);
            for (point, &seed) in points.rows().into_iter().zip(&assignments) {
                centroids.row_mut(seed).scaled_add(1.0, &point);
            }
            normalize_rows(&mut centroids);
        }
        assignments
    }

    #[test]
    fn from_seeds_matches_naive_kmeans() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let points = generate_unit_rows(30, &mut rng);
            let seeds = generate_unit_rows(9, &mut rng);
            let clusters = SphericalClusters::from_seeds(points.view(), seeds.view(), 3);
            let actual =
                clusters.assignments.iter().map(|&cluster| clusters.source_indices[cluster]);
            assert!(actual.eq(cluster_naively(&points, &seeds, 3)));
        }
    }
}
