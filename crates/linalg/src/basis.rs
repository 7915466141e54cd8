//! Orthonormal bases.

use faer::Mat;
use ndarray::{Array2, ArrayView2};

/// The distance from the span of the other vectors up to which a unit vector is considered linearly
/// dependent. It exceeds the rounding error of single precision, in which vectors are stored.
const RANK_TOLERANCE: f64 = 1e-6;

/// Returns an orthonormal basis of the span of the columns of `vectors`, as columns.
///
/// The vectors may have any norm, including zero, and may be linearly dependent: the result has one
/// column for each dimension of their span. This is a QR decomposition with column pivoting, and
/// takes O(*m n*²) time for *n* vectors of *m* coordinates.
///
/// ```
/// use ndarray::array;
///
/// let parallel = array![[3.0, 6.0], [4.0, 8.0]];
/// let basis = polysem_linalg::orthonormal_basis(parallel.view());
/// assert_eq!(basis.dim(), (2, 1));
/// assert!((basis[[0, 0]].abs() - 0.6).abs() < 1e-12);
/// ```
pub fn orthonormal_basis(vectors: ArrayView2<f64>) -> Array2<f64> {
    let (dimension, vector_count) = vectors.dim();
    let norms: Vec<f64> = vectors.columns().into_iter().map(|v| v.dot(&v).sqrt()).collect();
    let normalized = Mat::from_fn(dimension, vector_count, |row, column| match norms[column] {
        0.0 => 0.0,
        norm => vectors[[row, column]] / norm,
    });
    let qr = normalized.col_piv_qr();
    let pivots = (0..dimension.min(vector_count)).map(|index| qr.thin_R()[(index, index)].abs());
    let rank = pivots.take_while(|&pivot| pivot > RANK_TOLERANCE).count();
    let q = qr.compute_thin_Q();
    Array2::from_shape_fn((dimension, rank), |(row, column)| q[(row, column)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(actual: &Array2<f64>, expected: &Array2<f64>) {
        let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8);
        assert!(is_close, "expected {expected}, got {actual}");
    }

    #[test]
    fn orthonormal_basis_spans_a_matrix_of_known_rank() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let dimension = rng.usize(0..12);
            let vector_count = rng.usize(0..12);
            let rank = rng.usize(0..=dimension.min(vector_count));
            let [left, right] = [(dimension, rank), (rank, vector_count)]
                .map(|shape| Array2::from_shape_simple_fn(shape, || rng.f64() - 0.5));
            let vectors = left.dot(&right);

            let basis = orthonormal_basis(vectors.view());
            assert_eq!(basis.dim(), (dimension, rank));
            assert_close(&basis.t().dot(&basis), &Array2::eye(rank));
            assert_close(&basis.dot(&basis.t()).dot(&vectors), &vectors);
        }
    }

    #[test]
    fn orthonormal_basis_counts_a_vector_of_tiny_norm() {
        let vectors = ndarray::array![[1e6, 0.0, 0.0], [0.0, 0.0, 1e-12]];
        assert_eq!(orthonormal_basis(vectors.view()).ncols(), 2);
    }
}
