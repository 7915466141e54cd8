//! Randomised truncated SVD.

use faer::{Mat, Side};
use ndarray::{Array2, s};
use polysem_io::{Error, Progress, Result};
use serde::{Deserialize, Serialize};

use crate::{AlignedMatrix, Operator};

/// The ratio to the largest singular value up to which a value is treated as zero, given single
/// precision.
const RANK_TOLERANCE: f64 = 1e-5;
/// The maximum `vector_count`, because the dense steps take quadratic and cubic time in it.
const MAX_VECTOR_COUNT: usize = 4096;

/// The options of [`truncated_svd`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SvdOptions {
    /// The number of power iterations, of which at least one is run. More iterations make the last
    /// vectors more accurate, and a flat spectrum needs more.
    pub rounds: usize,
    /// The minimum number of vectors beyond the rank, which also improve the accuracy.
    pub oversampling: usize,
    /// The random seed of the initial vectors.
    pub seed: u64,
}

impl Default for SvdOptions {
    fn default() -> Self {
        Self { rounds: 5, oversampling: 8, seed: 0 }
    }
}

/// *A* ≈ `left` × diag(`values`) × `right`ᵀ.
#[derive(Clone, Debug, PartialEq)]
pub struct Svd {
    /// Orthonormal columns, with a row for each row of *A*. In each column, the entry of largest
    /// magnitude is positive.
    pub left: Array2<f32>,
    /// The singular values, in descending order.
    pub values: Vec<f64>,
    /// Orthonormal columns, with a row for each column of *A*.
    pub right: Array2<f32>,
}

/// Returns the `rank` largest singular values of `matrix` and their vectors, or fewer if the rest
/// are zero.
///
/// This is the randomised subspace iteration of Halko, Martinsson and Tropp (2011). A block of *k*
/// random vectors is multiplied by *A* and by *A*ᵀ in turn, and orthonormalized after each product.
/// An iteration takes two products and O((rows + columns) *k*²) time. The result is the same on any
/// number of threads.
///
/// ```
/// use polysem_linalg::{SparseOperator, SvdOptions, truncated_svd};
/// use polysem_io::Progress;
/// use polysem_matrix::CsrMatrix;
///
/// let csr = CsrMatrix::from_triplets([3, 3], vec![(0, 0, 3.0), (0, 1, 4.0), (2, 2, 2.0)])?;
/// let matrix = SparseOperator::new(&csr);
/// let svd = truncated_svd(&matrix, 3, &SvdOptions::default(), &Progress::default())?;
/// assert_eq!(format!("{:.3?}", svd.values), "[5.000, 2.000]");
/// assert_eq!(format!("{:.1}", svd.right[[1, 0]]), "0.8");
/// # Ok::<(), polysem_io::Error>(())
/// ```
///
/// # Errors
///
/// Fails if `rank` plus the oversampling exceeds 4,096, if a value overflows single precision, or
/// on cancellation.
pub fn truncated_svd(
    matrix: &impl Operator,
    rank: usize,
    options: &SvdOptions,
    progress: &Progress,
) -> Result<Svd> {
    let [row_count, column_count] = matrix.shape();
    let rank = rank.min(row_count).min(column_count);
    let vector_count = rank.saturating_add(options.oversampling);
    if vector_count > MAX_VECTOR_COUNT {
        let quantity = "the rank of the SVD plus its oversampling";
        return Err(Error::limit_exceeded(quantity, MAX_VECTOR_COUNT, vector_count));
    }
    let mut left = AlignedMatrix::zeros(row_count, vector_count);
    let mut right = AlignedMatrix::zeros(column_count, vector_count);
    let mut rng = fastrand::Rng::with_seed(options.seed);
    right.as_mut_slice().fill_with(|| rng.f32() - 0.5);

    progress.start_stage("Finding singular vectors", options.rounds.max(1) as u64);
    for _ in 1..options.rounds {
        run_power_iteration(matrix, &mut left, &mut right, progress)?;
    }
    // The last step is the SVD of `Aᵀ × left`, whose right singular vectors rotate `left` into the
    // singular vectors of `A`.
    let (mut values, rotation) = run_power_iteration(matrix, &mut left, &mut right, progress)?;
    left.multiply_in_place(rotation.as_ref());
    values.truncate(rank);

    let [left, right] =
        [left, right].map(|vectors| vectors.view().slice(s![.., ..values.len()]).to_owned());
    Ok(Svd { left, values, right }.with_canonical_signs())
}

/// Updates `left` from `right` and then `right` from `left`. Returns the result of
/// [`orthonormalize`] for `right`.
fn run_power_iteration(
    matrix: &impl Operator,
    left: &mut AlignedMatrix,
    right: &mut AlignedMatrix,
    progress: &Progress,
) -> Result<(Vec<f64>, Mat<f32>)> {
    matrix.multiply(right, left);
    orthonormalize(left)?;
    matrix.multiply_transposed(left, right);
    progress.advance(1)?;
    orthonormalize(right)
}

/// Replaces `matrix` by its left singular vectors, with zero columns beyond its rank. Returns its
/// nonzero singular values and its right singular vectors.
fn orthonormalize(matrix: &mut AlignedMatrix) -> Result<(Vec<f64>, Mat<f32>)> {
    // For M = U S Vᵀ, the Gram matrix is V S² Vᵀ, and U = M V S⁻¹.
    let gram = matrix.compute_gram_matrix();
    if !gram.is_all_finite() {
        return Err(build_overflow_error());
    }
    let eigen = gram.self_adjoint_eigen(Side::Lower).map_err(|_| build_overflow_error())?;
    let eigenvalues = eigen.S().column_vector().reverse_rows();
    let eigenvectors = eigen.U().reverse_cols();
    let values: Vec<f64> = eigenvalues
        .iter()
        .map(|eigenvalue| eigenvalue.sqrt())
        .take_while(|&value| value > RANK_TOLERANCE * eigenvalues[0].sqrt())
        .collect();

    let size = matrix.column_count();
    let scaled_eigenvectors = Mat::from_fn(size, size, |row, column| {
        values.get(column).map_or(0.0, |value| (eigenvectors[(row, column)] / value) as f32)
    });
    matrix.multiply_in_place(scaled_eigenvectors.as_ref());
    Ok((values, Mat::from_fn(size, size, |row, column| eigenvectors[(row, column)] as f32)))
}

fn build_overflow_error() -> Error {
    Error::invalid("the matrix has values too large for single precision")
}

impl Svd {
    fn with_canonical_signs(mut self) -> Self {
        let extremes =
            self.left.fold_axis(
                ndarray::Axis(0),
                0.0,
                |&a: &f32, &b: &f32| if b.abs() > a.abs() { b } else { a },
            );
        let signs = extremes.mapv(f32::signum);
        self.left *= &signs;
        self.right *= &signs;
        self
    }
}
