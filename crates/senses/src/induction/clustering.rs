//! Hierarchical clustering of encoded occurrences, and its partition into senses.

use ndarray::{Array2, ArrayView2, Axis};
use polysem_linalg::{
    ClusterCentroids, SphericalClusters, compute_average_linkage, compute_row_products,
    select_kmeans_seeds,
};

use super::classifier::Classifier;
use super::dendrogram::Dendrogram;
use super::feature_space::FeatureSpace;
use super::overlap::Overlap;
use super::smoothing::{smooth_cosines, standardize_cosines};
use crate::sampling::sample_indices;
use crate::{ClusteringOptions, Encoding, Linkage, SenseOptions};

/// The maximum number of an encoding's rows that are clustered. The others are only classified.
const MAX_ROW_COUNT: usize = 1500;
/// The number of leaves under [`Linkage::Overlap`].
const KMEANS_CLUSTER_COUNT: usize = 32;
pub const KMEANS_ITERATIONS: usize = 4;

/// The cluster hierarchy of a word's occurrences.
#[derive(Debug)]
pub struct Clustering {
    pub options: ClusteringOptions,
    pub space: FeatureSpace,
    /// The encoding's row for each of the first points. Any further points are background.
    pub rows: Vec<usize>,
    pub points: Array2<f32>,
    /// The leaf of each point.
    leaves: Vec<usize>,
    pub dendrogram: Dendrogram,
}

/// The senses at one level of a [`Clustering`], in descending order of size.
pub struct SensePartition {
    /// The dendrogram node of each sense.
    pub nodes: Vec<usize>,
    pub classifier: Classifier,
}

impl Clustering {
    /// Clusters the rows of `encoding` that are not zero, together with the rows of `background`.
    pub fn new(
        encoding: &Encoding,
        background: Option<&Encoding>,
        options: ClusteringOptions,
    ) -> Self {
        let sample = sample_indices(encoding.row_count(), MAX_ROW_COUNT);
        let space = FeatureSpace::fit(encoding, &sample, options.feature_weight);
        let (rows, mut points) = project_nonzero_rows(&space, encoding, sample);
        if let Some(background) = background.filter(|_| !rows.is_empty()) {
            let all_rows = Vec::from_iter(0..background.row_count());
            let (_, other_points) = project_nonzero_rows(&space, background, all_rows);
            points = ndarray::concatenate![Axis(0), points, other_points];
        }
        let (leaves, dendrogram) = build_dendrogram(
            points.view(),
            &options,
            options.adapts_threshold && encoding.features.is_empty(),
        );
        Self { options, space, rows, points, leaves, dendrogram }
    }

    /// Returns the encoding's rows that were clustered under `node`.
    pub fn collect_rows(&self, node: usize) -> Vec<u32> {
        let assignments = self.dendrogram.assign_leaves(&[node]);
        let members = self.rows.iter().zip(&self.leaves);
        members
            .filter(|(_, leaf)| assignments[**leaf].is_some())
            .map(|(&row, _)| row as u32)
            .collect()
    }

    /// Returns the senses under `options`. Each is the best sense of some row of the encoding.
    pub fn partition(&self, options: &SenseOptions) -> SensePartition {
        let nodes = self.select_nodes(options);
        let leaf_senses = self.dendrogram.assign_leaves(&nodes);
        // The points outside all of `nodes` form one more cluster, which is then discarded.
        let labels = self.leaves.iter().map(|&leaf| leaf_senses[leaf].unwrap_or(nodes.len()));
        let clusters = SphericalClusters::from_labels(self.points.view(), &Vec::from_iter(labels));
        let initial = clusters.centroids.select(&Vec::from_iter(0..nodes.len()));
        if nodes.is_empty() {
            return SensePartition { classifier: self.build_classifier(&initial), nodes };
        }

        // One step of k-means gives every point a sense.
        let labels = self.build_classifier(&initial).assign_points(self.points.view());
        let refined = SphericalClusters::from_labels(self.points.view(), &labels);
        let refined_nodes =
            Vec::from_iter(refined.source_indices.iter().map(|&sense| nodes[sense]));
        let partition = self.sort_senses(&refined_nodes, &refined.centroids);
        if options.senses.is_none() || partition.nodes.len() == nodes.len() {
            return partition;
        }
        // The priors have emptied a sense although `options.senses` is set, so use uniform priors.
        let uniform = ClusterCentroids { sizes: initial.sizes.mapv(|_| 1.0), ..initial };
        self.sort_senses(&nodes, &uniform)
    }

    fn select_nodes(&self, options: &SenseOptions) -> Vec<usize> {
        if options.senses.is_none() || self.rows.len() == self.points.nrows() {
            return self.dendrogram.select_nodes(options);
        }
        // `options.senses` counts only senses with foreground rows, so the background gets no weight.
        let mut weights = vec![0.0; self.dendrogram.leaf_count()];
        for &leaf in &self.leaves[..self.rows.len()] {
            weights[leaf] += 1.0;
        }
        let min_weight = (self.options.min_share * self.rows.len() as f64).max(2.0);
        self.dendrogram.with_weights(&weights, min_weight).select_nodes(options)
    }

    /// Orders the senses by their number of rows, and drops those without any.
    fn sort_senses(&self, nodes: &[usize], centroids: &ClusterCentroids) -> SensePartition {
        let foreground_points = self.points.slice(ndarray::s![..self.rows.len(), ..]);
        let mut sizes = vec![0usize; nodes.len()];
        for sense in self.build_classifier(centroids).assign_points(foreground_points) {
            sizes[sense] += 1;
        }
        let mut order = Vec::from_iter((0..nodes.len()).filter(|&sense| sizes[sense] > 0));
        order.sort_by_key(|&sense| std::cmp::Reverse(sizes[sense]));
        SensePartition {
            nodes: order.iter().map(|&sense| nodes[sense]).collect(),
            classifier: self.build_classifier(&centroids.select(&order)),
        }
    }

    pub fn build_classifier(&self, centroids: &ClusterCentroids) -> Classifier {
        Classifier::new(self.space.clone(), centroids, &self.options)
    }
}

fn project_nonzero_rows(
    space: &FeatureSpace,
    encoding: &Encoding,
    rows: Vec<usize>,
) -> (Vec<usize>, Array2<f32>) {
    let points = space.project(encoding, &rows);
    let is_nonzero = |&index: &usize| points.row(index).iter().any(|&value| value != 0.0);
    let indices = Vec::from_iter((0..rows.len()).filter(is_nonzero));
    if indices.len() == rows.len() {
        return (rows, points);
    }
    (indices.iter().map(|&index| rows[index]).collect(), points.select(Axis(0), &indices))
}

/// Returns the leaf of each point, and the tree over the leaves.
fn build_dendrogram(
    points: ArrayView2<f32>,
    options: &ClusteringOptions,
    adapts_threshold: bool,
) -> (Vec<usize>, Dendrogram) {
    let point_count = points.nrows();
    let min_weight = (options.min_share * point_count as f64).max(options.min_count as f64);
    if options.linkage == Linkage::Average || point_count == 0 {
        let weights = vec![1.0; point_count];
        let mut cosines = smooth_cosines(compute_gram_matrix(points), options.neighbour_weight);
        if adapts_threshold {
            standardize_cosines(&mut cosines, options.threshold);
        }
        let merges = compute_average_linkage(cosines, &weights, &mut ());
        let dendrogram = Dendrogram::new(&weights, merges, min_weight, options.threshold);
        return (Vec::from_iter(0..point_count), dendrogram);
    }
    let seeds = select_kmeans_seeds(points, KMEANS_CLUSTER_COUNT);
    let clusters = SphericalClusters::from_seeds(points, seeds.view(), KMEANS_ITERATIONS);
    let weights = Vec::from_iter(clusters.centroids.sizes.iter().map(|&size| f64::from(size)));
    let cosines = compute_gram_matrix(clusters.centroids.directions.view());
    let merges = compute_average_linkage(cosines, &weights, &mut Overlap::new(points, &clusters));
    (clusters.assignments, Dendrogram::new(&weights, merges, min_weight, options.threshold))
}

pub fn compute_gram_matrix(rows: ArrayView2<f32>) -> Array2<f64> {
    compute_row_products(rows, rows).mapv(f64::from)
}
