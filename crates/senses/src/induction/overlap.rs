//! The term that is added to the cosine of two clusters under `Linkage::Overlap`.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use polysem_linalg::{LinkageBonus, SphericalClusters, compute_row_products};

/// A point lies between two groups if its cosines with them differ by less than `MAX_DIFFERENCE`
/// and sum to more than `MIN_SUM`.
const MAX_DIFFERENCE: f32 = 0.15;
const MIN_SUM: f32 = 0.3;
/// The weight and the upper bound of the overlap: `between_count` over the smaller group's size.
const OVERLAP_WEIGHT: f64 = 0.12;
const MAX_OVERLAP: f64 = 1.5;
/// Noise lowers the cosines of a group of *n* points by about `NOISE_CORRECTION / n`.
const NOISE_CORRECTION: f64 = 2.0;

/// Measures how many points lie between two groups of clusters. Many lie between two topics of one
/// sense, and few between two senses.
pub struct Overlap {
    /// The product of each group's sum with each point. Points are ordered by cluster.
    products: Array2<f32>,
    /// The points of each cluster in a group.
    members: Vec<Vec<Range<usize>>>,
    sizes: Vec<f64>,
    /// The norm of each group's sum.
    norms: Vec<f32>,
}

impl Overlap {
    pub fn new(points: ArrayView2<f32>, clusters: &SphericalClusters) -> Self {
        let mut order = Vec::from_iter(0..points.nrows());
        order.sort_by_key(|&point| clusters.assignments[point]);
        let cosines = compute_row_products(points, clusters.centroids.directions.view());
        let mut products = Array2::from_shape_fn(cosines.t().dim(), |(cluster, index)| {
            cosines[[order[index], cluster]]
        });

        let mut members = Vec::new();
        let mut norms = Vec::new();
        let mut start = 0;
        for (mut row, &size) in products.outer_iter_mut().zip(&clusters.centroids.sizes) {
            let range = start..start + size as usize;
            // For s = Σ x with unit direction u, |s| = u · s = Σ u · x.
            let norm = row.slice(ndarray::s![range.clone()]).sum();
            row *= norm;
            start = range.end;
            members.push(vec![range]);
            norms.push(norm);
        }
        let sizes = clusters.centroids.sizes.iter().map(|&size| size.into()).collect();
        Self { products, members, sizes, norms }
    }

    fn get_products(&self, group: usize, points: &Range<usize>) -> &[f32] {
        &self.products.row(group).to_slice().unwrap_or_default()[points.clone()]
    }
}

impl LinkageBonus for Overlap {
    fn compute_bonus(&self, a: usize, b: usize) -> f64 {
        let [scale_a, scale_b] = [a, b].map(|group| self.norms[group].recip());
        let mut between_count = 0u32;
        for points in self.members[a].iter().chain(&self.members[b]) {
            for (x, y) in self.get_products(a, points).iter().zip(self.get_products(b, points)) {
                let (x, y) = (x * scale_a, y * scale_b);
                between_count += u32::from(((x - y).abs() < MAX_DIFFERENCE) & (x + y > MIN_SUM));
            }
        }
        let size = self.sizes[a].min(self.sizes[b]);
        OVERLAP_WEIGHT * (f64::from(between_count) / size).min(MAX_OVERLAP)
            + NOISE_CORRECTION / size
    }

    fn merge_clusters(&mut self, target: usize, source: usize) {
        let source_products: Array1<f32> = self.products.index_axis(Axis(0), source).to_owned();
        self.products.row_mut(target).scaled_add(1.0, &source_products);
        let source_members = std::mem::take(&mut self.members[source]);
        self.members[target].extend(source_members);
        self.sizes[target] += self.sizes[source];
        let products =
            self.members[target].iter().flat_map(|points| self.get_products(target, points));
        self.norms[target] = products.sum::<f32>().max(0.0).sqrt();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compute_bonus_equals_a_recount_after_every_merge() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let mut points = Array2::from_shape_simple_fn((60, 4), || rng.f32() - 0.3);
            polysem_linalg::normalize_rows(&mut points);
            let mut groups: Vec<usize> =
                (0..60).map(|point| if point < 5 { point } else { rng.usize(..5) }).collect();
            let clusters = SphericalClusters::from_labels(points.view(), &groups);
            let mut overlap = Overlap::new(points.view(), &clusters);
            for source in [4, 3, 2] {
                let target = rng.usize(..source);
                overlap.merge_clusters(target, source);
                for group in groups.iter_mut().filter(|group| **group == source) {
                    *group = target;
                }

                let centroids = SphericalClusters::from_labels(points.view(), &groups).centroids;
                let cosines = points.dot(&centroids.directions.t());
                let is_between = |&point: &usize| {
                    let (x, y) = (cosines[[point, 0]], cosines[[point, 1]]);
                    groups[point] < 2 && (x - y).abs() < MAX_DIFFERENCE && x + y > MIN_SUM
                };
                let between_count = (0..60).filter(is_between).count() as f64;
                let size = f64::from(centroids.sizes[0].min(centroids.sizes[1]));
                let expected = OVERLAP_WEIGHT * (between_count / size).min(MAX_OVERLAP)
                    + NOISE_CORRECTION / size;
                assert!((overlap.compute_bonus(0, 1) - expected).abs() < 1e-9);
            }
        }
    }
}
