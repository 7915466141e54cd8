//! The factorisation *C* = *B A D U*ᵀ.

use ndarray::{Array1, Array2, Axis};
use polysem_linalg::solve_linear_system;

use crate::Constraints;

/// The distance from an integer below which a value is rounded to it.
const INTEGER_TOLERANCE: f64 = 1e-9;
/// The largest L1 residual of a phrase that is in the kernel.
const MAX_RESIDUAL: f64 = 1e3 * INTEGER_TOLERANCE;

/// The factors of equation 3.23 of Maeda (2023): *P* = *Q D* and *Q* = *B A*, so
/// *C* = *B A D U*ᵀ, where *U*ᵀ is the [encoding](super::Sentences::compute_encoding) of the phrases.
///
/// If the targets do not form the shape, the product is the nearest *C* that does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KernelFactors {
    /// *B*: a basis of the kernel of the shape's equations, as columns, with a row for each target.
    pub basis: Array2<f64>,
    /// *A*: the coordinates of each phrase in that basis, as columns.
    pub coordinates: Array2<f64>,
    /// The diagonal of *D*: the largest count of each phrase.
    pub scales: Array1<f64>,
    /// The indices of the phrases whose counts are not in the kernel. If there are none, the targets
    /// form the shape. They may also form it if such phrases share words and their residuals cancel.
    pub phrases_outside_kernel: Vec<usize>,
}

impl KernelFactors {
    pub(super) fn new(phrase_counts: Array2<f64>, constraints: &Constraints) -> Self {
        let scales = phrase_counts.fold_axis(Axis(0), 0.0, |max: &f64, &count| max.max(count));
        let scaled_counts = phrase_counts / scales.mapv(|scale| scale.max(f64::MIN_POSITIVE));

        // Least squares by the normal equations, for each phrase.
        let basis = constraints.compute_kernel_basis();
        let gram = basis.t().dot(&basis);
        let products = basis.t().dot(&scaled_counts);
        let mut coordinates = Array2::zeros(products.dim());
        for (mut column, products) in coordinates.columns_mut().into_iter().zip(products.columns())
        {
            let solution = solve_linear_system(gram.view(), &products.to_vec());
            column.assign(&Array1::from_iter(solution.into_iter().map(snap_to_integer)));
        }

        let residuals = (scaled_counts - basis.dot(&coordinates)).abs().sum_axis(Axis(0));
        let phrases_outside_kernel =
            (0..residuals.len()).filter(|&phrase| residuals[phrase] > MAX_RESIDUAL).collect();
        Self { basis, coordinates, scales, phrases_outside_kernel }
    }

    /// Returns *B A D*, whose product with *U*ᵀ is *C*.
    pub fn compute_product(&self) -> Array2<f64> {
        self.basis.dot(&self.coordinates) * &self.scales
    }
}

/// Returns the nearest integer if `value` differs from it only by rounding error, or else `value`.
pub fn snap_to_integer(value: f64) -> f64 {
    // Adding zero turns −0 into 0.
    if (value - value.round()).abs() < INTEGER_TOLERANCE { value.round() + 0.0 } else { value }
}
