//! The truncated SVD against faer's dense SVD.

use ndarray::{Array1, Array2};
use polysem_io::{Error, Progress, Result};
use polysem_linalg::{SparseOperator, Svd, SvdOptions, truncated_svd};
use polysem_matrix::CsrMatrix;

fn compute_svd(dense: &Array2<f64>, rank: usize, rounds: usize) -> Result<Svd> {
    let triplets = dense.indexed_iter().map(|((i, j), &value)| (i as u32, j as u32, value));
    let matrix =
        SparseOperator::new(&CsrMatrix::from_triplets(dense.dim().into(), triplets.collect())?);
    let options = SvdOptions { rounds, ..SvdOptions::default() };
    truncated_svd(&matrix, rank, &options, &Progress::default())
}

fn generate_matrix(shape: (usize, usize), rng: &mut fastrand::Rng) -> Array2<f64> {
    Array2::from_shape_simple_fn(shape, || if rng.bool() { 0.0 } else { rng.f64() - 0.3 })
}

fn compute_exact_values(dense: &Array2<f64>) -> Vec<f64> {
    let matrix = faer::Mat::from_fn(dense.nrows(), dense.ncols(), |i, j| dense[[i, j]]);
    matrix.singular_values().unwrap()
}

fn assert_close(actual: &Array2<f64>, expected: &Array2<f64>) {
    let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(is_close, "expected {expected}, got {actual}");
}

#[test]
fn truncated_svd_at_full_rank_reconstructs_the_matrix() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let [row_count, max_rank, column_count] = [(); 3].map(|()| rng.usize(1..100));
        let dense = generate_matrix((row_count, max_rank), &mut rng)
            .dot(&generate_matrix((max_rank, column_count), &mut rng));
        let Svd { left, values, right } = compute_svd(&dense, 100, 2).unwrap();
        assert!(values.len() <= max_rank);
        assert!(values.iter().zip(compute_exact_values(&dense)).all(|(a, b)| (a - b).abs() < 1e-3));

        let [left, right] = [left, right].map(|vectors| vectors.mapv(f64::from));
        assert_close(&left.t().dot(&left), &Array2::eye(values.len()));
        assert_close(&right.t().dot(&right), &Array2::eye(values.len()));
        assert_close(&(left * Array1::from(values)).dot(&right.t()), &dense);
    }
}

#[test]
fn truncated_svd_converges_independently_of_thread_count() {
    let dense = generate_matrix((2500, 60), &mut fastrand::Rng::with_seed(2));
    let [sequential, parallel] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| compute_svd(&dense, 5, 60).unwrap())
    });
    assert_eq!(sequential, parallel);
    assert_eq!(sequential.values.len(), 5);
    let expected = compute_exact_values(&dense);
    assert!(sequential.values.iter().zip(expected).all(|(a, b)| (a / b - 1.0).abs() < 1e-3));
}

#[test]
fn truncated_svd_of_a_zero_matrix_has_no_values() {
    for shape in [(0, 0), (0, 3), (3, 0), (4, 2)] {
        assert_eq!(compute_svd(&Array2::zeros(shape), 2, 5).unwrap().left.dim(), (shape.0, 0));
    }
}

#[test]
fn truncated_svd_rejects_values_that_overflow_f32() {
    let error = compute_svd(&ndarray::array![[1e100]], 1, 5).unwrap_err();
    assert!(matches!(error, Error::Invalid(message) if message.contains("single precision")));
}
