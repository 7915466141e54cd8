//! A small set of points in the coordinates of its principal axes, which preserve all distances.

use std::ops::RangeInclusive;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use polysem_io::{Error, Result};
use polysem_linalg::compute_left_singular_vectors;

/// The proportion of the spread below which a length is treated as zero.
pub const RELATIVE_TOLERANCE: f64 = 1e-12;
/// The maximum number of points. The SVD takes time quadratic in their number.
pub const MAX_POINTS: usize = 500;
/// The valid range of the largest singular value. Outside it, the fourth powers in the distance to
/// a tetrahedron underflow or overflow.
const SCALE_RANGE: RangeInclusive<f64> = 1e-60..=1e60;
/// The minimum magnitude of the weight that determines the sign of an affine dependence.
const MIN_SIGN_WEIGHT: f64 = 1e-9;

/// Centred points, in the coordinates of their principal axes.
///
/// Every distance to a shape is computed from these, and is therefore invariant under translation
/// and rotation.
#[derive(Clone, Debug)]
pub struct PrincipalCoordinates {
    /// A row for each point. Each column has norm 1 and sums to zero.
    left_vectors: Array2<f64>,
    singular_values: Vec<f64>,
}

impl PrincipalCoordinates {
    /// Computes the principal coordinates of `rows` by SVD, in O(points² × dimensions) time.
    ///
    /// # Errors
    ///
    /// Fails unless there are 2 to 500 finite rows that are not all equal, and their largest
    /// singular value after centring is from 1e-60 to 1e60.
    pub fn new(rows: ArrayView2<f64>) -> Result<Self> {
        let point_count = rows.nrows();
        if !(2..=MAX_POINTS).contains(&point_count) {
            let expected = format!("a list of 2 to {MAX_POINTS} points");
            return Err(Error::invalid_parameter("rows", point_count, expected));
        }
        let varying_columns = Vec::from_iter(
            (0..rows.ncols())
                .filter(|&column| rows.column(column).iter().any(|&x| x != rows[[0, column]])),
        );
        let varying = rows.select(Axis(1), &varying_columns);
        if varying.is_empty() {
            return Err(Error::empty("all the vectors are the same, so they have no shape"));
        }
        // The contrasts centre the points, and remove the singular value that centring makes zero.
        let contrasts = build_helmert_contrasts(point_count);
        let offsets = &varying - &varying.row(0);
        let (vectors, mut singular_values) =
            compute_left_singular_vectors(contrasts.t().dot(&offsets).view())
                .ok_or_else(|| Error::invalid("the vectors are not all finite"))?;
        let scale = singular_values[0];
        if !SCALE_RANGE.contains(&scale) {
            return Err(Error::invalid(format!(
                "the largest singular value of the centred points must be from {:e} to {:e}, got \
                 {scale:e}",
                SCALE_RANGE.start(),
                SCALE_RANGE.end()
            )));
        }
        for value in &mut singular_values {
            *value = snap_to_zero(*value, scale);
        }
        Ok(Self { left_vectors: contrasts.dot(&vectors), singular_values })
    }

    /// Returns the number of points.
    pub fn point_count(&self) -> usize {
        self.left_vectors.nrows()
    }

    /// Returns the singular values of the centred points, in descending order. There is one fewer
    /// than there are points.
    pub fn singular_values(&self) -> &[f64] {
        &self.singular_values
    }

    /// Returns the coordinates, with a row for each point and a column for each singular value.
    pub fn to_array(&self) -> Array2<f64> {
        &self.left_vectors * &Array1::from(self.singular_values.clone())
    }

    /// Returns the first three coordinates of each point, divided by the spread.
    pub fn project_to_3d(&self) -> Vec<[f64; 3]> {
        let coordinates = self.to_array() / self.spread();
        let rows = coordinates.outer_iter();
        rows.map(|row| [0, 1, 2].map(|axis| row.get(axis).copied().unwrap_or(0.0))).collect()
    }

    /// Returns the Frobenius norm of the centred points, which is *Z* in Maeda (2023).
    pub fn spread(&self) -> f64 {
        self.compute_residual_norm(0)
    }

    /// Returns the distance to the nearest affine subspace of `dimensions` dimensions: 1 for a line,
    /// 2 for a plane.
    pub fn compute_residual_norm(&self, dimensions: usize) -> f64 {
        self.singular_values.iter().skip(dimensions).fold(0.0, |norm, &value| norm.hypot(value))
    }

    /// Returns the proportion of the variance that the first `dimensions` principal axes explain.
    pub fn compute_explained_variance(&self, dimensions: usize) -> f64 {
        1.0 - (self.compute_residual_norm(dimensions) / self.spread()).powi(2)
    }

    /// Returns the weights that minimise the norm of the weighted sum of the points, among those
    /// that sum to 0 and have norm 1. The first nonzero weight is positive.
    pub fn compute_affine_dependence(&self) -> Vec<f64> {
        let weights = self.left_vectors.slice(s![.., -1]);
        let first_nonzero = weights.iter().find(|weight| weight.abs() > MIN_SIGN_WEIGHT);
        let sign = first_nonzero.map_or(1.0, |weight| weight.signum());
        weights.iter().map(|weight| sign * weight).collect()
    }

    /// Returns the distance of the Gram matrix from the nearest circulant matrix, relative to its
    /// norm. It is 0 if one rotation maps each point to the next.
    ///
    /// That holds for a regular polygon, but also for a pentagram and a regular simplex.
    pub fn compute_cycle_asymmetry(&self) -> f64 {
        let count = self.point_count();
        let normalized = self.to_array() / self.spread();
        let gram = normalized.dot(&normalized.t());
        let mut squared_distance = 0.0;
        for shift in 0..count {
            let diagonal = Array1::from_shape_fn(count, |row| gram[[row, (row + shift) % count]]);
            squared_distance += diagonal.var(0.0) * count as f64;
        }
        snap_to_zero((squared_distance / gram.pow2().sum()).sqrt(), 1.0)
    }
}

/// Returns zero if `length` is only rounding error relative to `scale`, or else `length`.
pub fn snap_to_zero(length: f64, scale: f64) -> f64 {
    if length < RELATIVE_TOLERANCE * scale { 0.0 } else { length }
}

/// Returns `count - 1` orthonormal columns that each sum to zero.
fn build_helmert_contrasts(count: usize) -> Array2<f64> {
    Array2::from_shape_fn((count, count - 1), |(row, column)| {
        let k = (column + 1) as f64;
        let value = if row <= column { 1.0 } else { -k * f64::from(row == column + 1) };
        value / (k * (k + 1.0)).sqrt()
    })
}
