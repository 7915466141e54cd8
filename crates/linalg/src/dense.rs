//! Decompositions of small dense matrices, each in cubic time.

use faer::Mat;
use faer::linalg::solvers::Solve;
use ndarray::{Array2, ArrayView2};

fn to_faer(matrix: ArrayView2<f64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[[row, column]])
}

/// Returns the solution *x* of `matrix` × *x* = `rhs`, by LU decomposition with partial pivoting.
/// It is not finite if `matrix` is singular.
///
/// ```
/// let matrix = ndarray::array![[0.0, 2.0], [4.0, 0.0]];
/// assert_eq!(polysem_linalg::solve_linear_system(matrix.view(), &[6.0, 4.0]), [1.0, 3.0]);
/// ```
///
/// # Panics
///
/// Panics unless `matrix` is square and has a row for each element of `rhs`.
pub fn solve_linear_system(matrix: ArrayView2<f64>, rhs: &[f64]) -> Vec<f64> {
    let solution = to_faer(matrix).partial_piv_lu().solve(faer::ColRef::from_slice(rhs));
    solution.iter().copied().collect()
}

/// Returns the singular values of `matrix` in descending order, or none if the SVD does not
/// converge.
///
/// ```
/// let values = polysem_linalg::compute_singular_values(ndarray::array![[3.0, 4.0]].view());
/// assert!(values.len() == 1 && (values[0] - 5.0).abs() < 1e-12);
/// ```
pub fn compute_singular_values(matrix: ArrayView2<f64>) -> Vec<f64> {
    to_faer(matrix).singular_values().unwrap_or_default()
}

/// Returns all left singular vectors of `matrix` as columns, and their singular values in
/// descending order. The values beyond the rank are zero up to rounding error.
///
/// Returns `None` if an entry is not finite, or if the SVD does not converge.
///
/// ```
/// let matrix = ndarray::array![[3.0], [4.0]];
/// let (vectors, values) = polysem_linalg::compute_left_singular_vectors(matrix.view()).unwrap();
/// assert_eq!(format!("{values:.1?} {:.1}", vectors[[0, 1]].abs()), "[5.0, 0.0] 0.8");
/// ```
pub fn compute_left_singular_vectors(matrix: ArrayView2<f64>) -> Option<(Array2<f64>, Vec<f64>)> {
    // The transpose is padded with zero rows, so that its thin SVD has a square V.
    let row_count = matrix.nrows();
    let transposed = Mat::from_fn(matrix.ncols().max(row_count), row_count, |column, row| {
        matrix.get([row, column]).copied().unwrap_or(0.0)
    });
    if !transposed.is_all_finite() {
        return None;
    }
    let svd = transposed.thin_svd().ok()?;
    let vectors = Array2::from_shape_fn((row_count, row_count), |index| svd.V()[index]);
    Some((vectors, svd.S().column_vector().iter().copied().collect()))
}
