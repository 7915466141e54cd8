//! Shapes that are defined by linear equations between their corners.

use std::f64::consts::TAU;

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView2, Axis, array};
use polysem_io::{Error, Result};
use polysem_linalg::orthonormal_basis;

/// The maximum `corner_count` for which all permutations are enumerated.
const MAX_PERMUTED_CORNERS: usize = 8;
/// The maximum `corner_count` for which all binary vectors are enumerated.
const MAX_BINARY_KERNEL_CORNERS: usize = 16;
/// The distance from the kernel below which a unit vector is considered to be in it.
const TOLERANCE: f64 = 1e-9;
/// Converts the entries of a projection matrix to comparable integers. It is not a round number,
/// which keeps simple fractions away from the rounding boundaries.
const QUANTIZATION_SCALE: f64 = 1_000_003.7;

/// The equations *R X* = 0, where *X* has a row for each corner.
///
/// Their solutions form a subspace, so the distance of some points to the shape is the norm of
/// their projection onto the row space of *R* (Maeda 2023, section 4.2.1).
///
/// ```
/// use ndarray::array;
/// use polysem_geometry::Constraints;
///
/// // The second point is the midpoint of the others.
/// let midpoint = Constraints::new(array![[1.0, -2.0, 1.0]])?;
/// assert!(midpoint.compute_distance(array![[0.0], [1.0], [2.0]].view()) < 1e-12);
/// assert_eq!(midpoint.enumerate_distinct_permutations().len(), 3);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constraints {
    equations: Array2<f64>,
    /// An orthonormal basis of the row space of `equations`, as columns.
    basis: Array2<f64>,
}

impl Constraints {
    /// Creates constraints from a matrix with a row for each equation.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] for a row that is zero or does not sum to zero. A shape is
    /// invariant under translation.
    pub fn new(equations: Array2<f64>) -> Result<Self> {
        for (index, row) in equations.outer_iter().enumerate() {
            let l1_norm = row.abs().sum();
            if !(1e-100..1e100).contains(&l1_norm) || row.sum().abs() > TOLERANCE * l1_norm {
                let message = format!(
                    "the weights of equation {} must sum to 0 and not all be 0, got {row}",
                    index + 1
                );
                return Err(Error::invalid_entry([index], message));
            }
        }
        Ok(Self::new_unchecked(equations))
    }

    fn new_unchecked(equations: Array2<f64>) -> Self {
        Self { basis: orthonormal_basis(equations.t()), equations }
    }

    /// Returns the equation *x*₁ − *x*₂ = *x*₃ − *x*₄.
    pub fn parallelogram() -> Self {
        Self::new_unchecked(array![[1., -1., -1., 1.]])
    }

    /// Returns the equations of a parallelepiped (Maeda 2023, equation 3.11). Corners whose
    /// zero-based indices differ in one bit share an edge.
    pub fn parallelepiped() -> Self {
        Self::from_parallelograms(
            8,
            &[[1, 2, 3], [1, 4, 5], [1, 6, 7], [2, 4, 6], [2, 5, 7], [3, 4, 7]],
        )
    }

    /// Returns the equations of a prism: the second `side_count` corners are a translation of the
    /// first.
    pub fn prism(side_count: usize) -> Self {
        let faces = Vec::from_iter((1..side_count).map(|i| [i, side_count, side_count + i]));
        Self::from_parallelograms(2 * side_count, &faces)
    }

    /// Returns an equation for each of `faces`: three corners that form a parallelogram with corner 0.
    fn from_parallelograms(corner_count: usize, faces: &[[usize; 3]]) -> Self {
        let mut equations = Array2::zeros((faces.len(), corner_count));
        for (mut row, &[b, c, d]) in equations.outer_iter_mut().zip(faces) {
            (row[0], row[b], row[c], row[d]) = (1.0, -1.0, -1.0, 1.0);
        }
        Self::new_unchecked(equations)
    }

    /// Returns the equations of an affine image of a regular polygon.
    pub fn affine_polygon(corner_count: usize) -> Self {
        let ratio = 1.0 + 2.0 * (TAU / corner_count as f64).cos();
        // A diagonal that skips two corners is `ratio` times the side between those two.
        let mut equations = Array2::zeros((corner_count.saturating_sub(3), corner_count));
        for (i, mut row) in equations.outer_iter_mut().enumerate() {
            (row[i], row[i + 1], row[i + 2], row[i + 3]) = (1.0, -ratio, ratio, -1.0);
        }
        Self::new_unchecked(equations)
    }

    /// Returns *R*, which has a column for each corner.
    pub fn equations(&self) -> ArrayView2<'_, f64> {
        self.equations.view()
    }

    /// Returns the number of corners.
    pub fn corner_count(&self) -> usize {
        self.equations.ncols()
    }

    /// Returns the number of linearly independent equations.
    pub fn rank(&self) -> usize {
        self.basis.ncols()
    }

    /// Returns the Frobenius distance from `points`, in their given order, to the nearest solution.
    ///
    /// # Panics
    ///
    /// Panics unless `points` has a row for each corner.
    pub fn compute_distance(&self, points: ArrayView2<f64>) -> f64 {
        self.basis.t().dot(&points).pow2().sum().sqrt()
    }

    /// Returns the nearest points that satisfy the equations.
    ///
    /// # Panics
    ///
    /// Panics unless `points` has a row for each corner.
    pub fn project(&self, points: ArrayView2<f64>) -> Array2<f64> {
        &points - self.basis.dot(&self.basis.t().dot(&points))
    }

    /// Like [`compute_distance`](Self::compute_distance), with the number of points checked.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] unless `points` has a row for each corner.
    pub fn try_compute_distance(&self, points: ArrayView2<f64>) -> Result<f64> {
        self.check_point_count(points.nrows()).map(|()| self.compute_distance(points))
    }

    /// Like [`project`](Self::project), with the number of points checked.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] unless `points` has a row for each corner.
    pub fn try_project(&self, points: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.check_point_count(points.nrows()).map(|()| self.project(points))
    }

    fn check_point_count(&self, point_count: usize) -> Result<()> {
        if point_count != self.corner_count() {
            return Err(Error::dimension_mismatch("points", self.corner_count(), point_count));
        }
        Ok(())
    }

    /// Returns the assignments of points to corners that are distinct up to the symmetries of the
    /// shape. Each lists the index of the point at every corner.
    ///
    /// It tests all *n*! permutations, so for more than 8 corners it returns only the identity.
    pub fn enumerate_distinct_permutations(&self) -> Vec<Vec<usize>> {
        let corner_count = self.corner_count();
        if corner_count > MAX_PERMUTED_CORNERS {
            return vec![(0..corner_count).collect()];
        }
        // Two orders are equivalent if they permute the projection matrix to the same result.
        let projection =
            self.basis.dot(&self.basis.t()).mapv(|x| (x * QUANTIZATION_SCALE).round() as i32);
        (0..corner_count)
            .permutations(corner_count)
            .unique_by(|order| {
                let mut permuted = [[0; MAX_PERMUTED_CORNERS]; MAX_PERMUTED_CORNERS];
                for ((i, j), &value) in projection.indexed_iter() {
                    permuted[order[i]][order[j]] = value;
                }
                permuted
            })
            .collect()
    }

    /// Returns the nonzero binary vectors in the kernel, as rows in descending lexicographic order.
    /// They are the sets of corners that can share one context.
    ///
    /// It tests all 2ⁿ vectors, so for more than 16 corners it returns only the all-ones vector.
    pub fn compute_binary_kernel(&self) -> Array2<f64> {
        let corner_count = self.corner_count();
        if corner_count > MAX_BINARY_KERNEL_CORNERS {
            return Array2::ones((1, corner_count));
        }
        let vectors = (1..1_u32 << corner_count).rev().map(|mask| {
            Array1::from_shape_fn(corner_count, |i| f64::from(mask >> (corner_count - 1 - i) & 1))
        });
        let kernel = Vec::from_iter(
            vectors.filter(|vector| vector.dot(&self.basis).abs().sum() < TOLERANCE),
        );
        Array2::from_shape_fn((kernel.len(), corner_count), |(row, corner)| kernel[row][corner])
    }

    /// Returns *B*, a basis of the kernel as columns, with as many binary vectors as possible. For
    /// the parallelepiped this is equation 3.22 of Maeda (2023).
    pub(crate) fn compute_kernel_basis(&self) -> Array2<f64> {
        let binary_vectors = self.compute_binary_kernel();
        let projected_axes = self.project(Array2::eye(self.corner_count()).view());
        let mut basis = Array2::zeros((self.corner_count(), 0));
        // Keep each vector that is linearly independent of the previous ones.
        for vector in binary_vectors.outer_iter().chain(projected_axes.outer_iter()) {
            let span = orthonormal_basis(basis.view());
            if (&vector - span.dot(&vector.dot(&span))).abs().sum() > TOLERANCE {
                basis.push(Axis(1), vector).expect("the vector has an entry for each corner");
            }
        }
        basis
    }
}
