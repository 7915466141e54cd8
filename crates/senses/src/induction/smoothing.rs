//! Smoothing of occurrences by their nearest neighbours, before they are clustered.

use ndarray::{Array2, ArrayView2};
use polysem_matrix::internal::select_top_k;

const MAX_NEIGHBOUR_COUNT: usize = 5;
/// The neighbour count is `point_count / POINTS_PER_NEIGHBOUR`, from 1 to `MAX_NEIGHBOUR_COUNT`.
const POINTS_PER_NEIGHBOUR: usize = 5;

/// The distance of the threshold below the mean cosine, in standard deviations.
const THRESHOLD_DEVIATIONS: f64 = 0.5;
/// The standard deviation up to which cosines differ only by rounding error.
const MIN_DEVIATION: f64 = 1e-5;

/// Rescales `cosines` so that `threshold` lies just below their mean, unless it already lies above
/// that. Twice the threshold is then two standard deviations higher.
pub fn standardize_cosines(cosines: &mut Array2<f64>, threshold: f64) {
    let pairs = cosines.indexed_iter().filter(|((row, column), _)| row < column);
    let values = ndarray::Array1::from_iter(pairs.map(|(_, &cosine)| cosine));
    let Some(mean) = values.mean() else { return };
    let deviation = values.std(0.0);
    let cut = mean - THRESHOLD_DEVIATIONS * deviation;
    if cut > threshold && deviation > MIN_DEVIATION {
        cosines.mapv_inplace(|cosine| threshold * (1.0 + (cosine - cut) / (2.0 * deviation)));
    }
}

/// Returns the cosines of the points whose products are `gram`, after each has had the weighted
/// mean of its nearest neighbours added, times `neighbour_weight`. Takes O(*n*²) time.
pub fn smooth_cosines(gram: Array2<f64>, neighbour_weight: f64) -> Array2<f64> {
    if neighbour_weight == 0.0 {
        return gram;
    }
    let neighbour_count = (gram.nrows() / POINTS_PER_NEIGHBOUR).clamp(1, MAX_NEIGHBOUR_COUNT);
    let mut neighbours = Vec::new();
    for (point, products) in (0..).zip(gram.outer_iter()) {
        let others = (0..).zip(products.iter().copied());
        let positive = others.filter(|&(other, product)| other != point && product > 0.0);
        let mut nearest = select_top_k(positive, neighbour_count);
        let total: f64 = nearest.iter().map(|&(_, product)| product).sum();
        for (_, weight) in &mut nearest {
            *weight *= neighbour_weight / total;
        }
        neighbours.push(nearest);
    }
    // With the smoothing matrix S, the new products are S G Sᵀ = S (S G)ᵀ.
    let smoothed =
        add_neighbour_rows(add_neighbour_rows(gram.view(), &neighbours).t(), &neighbours);
    let norms = smoothed.diag().mapv(f64::sqrt);
    Array2::from_shape_fn(smoothed.dim(), |(a, b)| smoothed[[a, b]] / (norms[a] * norms[b]))
}

fn add_neighbour_rows(matrix: ArrayView2<f64>, neighbours: &[Vec<(u32, f64)>]) -> Array2<f64> {
    let mut sums = matrix.to_owned();
    for (mut sum, nearest) in sums.outer_iter_mut().zip(neighbours) {
        for &(other, weight) in nearest {
            sum.scaled_add(weight, &matrix.row(other as usize));
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smooth_cosines_equals_moving_the_points() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (point_count, neighbour_count) in [(2, 1), (12, 2), (40, 5)] {
            let points = Array2::from_shape_simple_fn((point_count, 6), || rng.f64());
            let gram = points.dot(&points.t());
            let mut moved = points.clone();
            for (point, mut row) in moved.outer_iter_mut().enumerate() {
                let mut others = Vec::from_iter((0..point_count).filter(|&other| other != point));
                others.sort_by(|&a, &b| gram[[point, b]].total_cmp(&gram[[point, a]]));
                others.truncate(neighbour_count);
                let total: f64 = others.iter().map(|&other| gram[[point, other]]).sum();
                for other in others {
                    row.scaled_add(0.5 * gram[[point, other]] / total, &points.row(other));
                }
                row /= row.dot(&row).sqrt();
            }
            let errors = smooth_cosines(gram, 0.5) - moved.dot(&moved.t());
            assert!(errors.iter().all(|error| error.abs() < 1e-12));
        }
    }
}
