//! A two-dimensional map of unit vectors that preserves neighbourhoods.

use ndarray::ArrayView2;
use polysem_matrix::internal::select_top_k;

use crate::{compute_row_products, iter_rows};

const NEIGHBOUR_COUNT: usize = 10;
const EPOCH_COUNT: usize = 120;
/// The number of random points that repel a point for each neighbour that attracts it.
const NEGATIVE_SAMPLE_COUNT: usize = 4;
/// The repulsion weight in the first `EARLY_EPOCH_COUNT` epochs. Weak repulsion lets each cluster
/// contract without splitting.
const EARLY_REPULSION: f32 = 0.1;
const EARLY_EPOCH_COUNT: usize = EPOCH_COUNT / 3;
/// Added to a squared distance, so that the repulsion of coincident points is finite.
const DISTANCE_EPSILON: f32 = 0.01;
const MAX_GRADIENT: f32 = 4.0;

/// Returns a position in the plane for each row of `points`, near those of its nearest neighbours
/// by cosine. Distances between separate groups have no meaning.
///
/// This is the objective of LargeVis (Tang and others 2016), with a fixed random seed. The exact
/// neighbour search takes O(*n*²) time and memory.
pub fn compute_neighbour_layout(points: ArrayView2<f32>) -> Vec<[f32; 2]> {
    let mut edges = Vec::new();
    for (point, cosines) in iter_rows(compute_row_products(points, points).view()).enumerate() {
        let similarities = (0..).zip(cosines.iter().map(|&cosine| f64::from(cosine)));
        let nearest =
            select_top_k(similarities.filter(|&(other, _)| other != point as u32), NEIGHBOUR_COUNT);
        edges.extend(nearest.into_iter().map(|(neighbour, _)| [point, neighbour as usize]));
    }
    let mut rng = fastrand::Rng::with_seed(0);
    let mut positions = Vec::from_iter((0..points.nrows()).map(|_| [rng.f32(), rng.f32()]));
    for epoch in 0..EPOCH_COUNT {
        let learning_rate = 1.0 - epoch as f32 / EPOCH_COUNT as f32;
        let repulsion = if epoch < EARLY_EPOCH_COUNT { EARLY_REPULSION } else { 1.0 };
        for &[point, neighbour] in &edges {
            let attract = |squared_distance: f32| -2.0 / (1.0 + squared_distance);
            apply_force(&mut positions, point, neighbour, learning_rate, attract);
            apply_force(&mut positions, neighbour, point, learning_rate, attract);
            for _ in 0..NEGATIVE_SAMPLE_COUNT {
                let repel = |squared_distance: f32| {
                    2.0 * repulsion
                        / ((DISTANCE_EPSILON + squared_distance) * (1.0 + squared_distance))
                };
                apply_force(
                    &mut positions,
                    point,
                    rng.usize(..points.nrows()),
                    learning_rate,
                    repel,
                );
            }
        }
    }
    positions
}

/// Moves `point` away from `other`, or towards it if the force is negative. `compute_force` takes
/// their squared distance.
fn apply_force(
    positions: &mut [[f32; 2]],
    point: usize,
    other: usize,
    learning_rate: f32,
    compute_force: impl Fn(f32) -> f32,
) {
    let offset = [0, 1].map(|axis| positions[point][axis] - positions[other][axis]);
    let force = compute_force(offset[0] * offset[0] + offset[1] * offset[1]);
    for (coordinate, offset) in positions[point].iter_mut().zip(offset) {
        *coordinate += learning_rate * (force * offset).clamp(-MAX_GRADIENT, MAX_GRADIENT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compute_neighbour_layout_preserves_planted_clusters() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut points = ndarray::Array2::from_shape_fn((90, 20), |(point, axis)| {
            f32::from(axis == point % 3) + 0.3 * (rng.f32() - 0.5)
        });
        crate::normalize_rows(&mut points);
        let positions = compute_neighbour_layout(points.view());
        for (point, [x, y]) in positions.iter().enumerate() {
            let distance = |other: usize| (positions[other][0] - x).hypot(positions[other][1] - y);
            let others = (0..90).filter(|&other| other != point);
            let nearest = others.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap();
            assert_eq!(nearest % 3, point % 3);
        }
    }
}
