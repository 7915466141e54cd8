//! The distance of word vectors to a shape (Maeda 2023, sections 3.3 and 4.2).

mod constraints;
mod draw;
mod measurement;
mod principal_coordinates;
mod quadrilateral;

use std::f64::consts::TAU;

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use polysem_io::{Error, Result};
use polysem_linalg::compute_singular_values;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub use constraints::Constraints;
pub use measurement::{ShapeDetails, ShapeMeasurement, ShapeOptions};
pub use principal_coordinates::PrincipalCoordinates;
use principal_coordinates::{MAX_POINTS, RELATIVE_TOLERANCE, snap_to_zero};
pub use quadrilateral::Quadrilateral;

/// An arrangement of points.
#[derive(Clone, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// Four points whose opposite sides are equal as vectors.
    Parallelogram,
    /// Eight points whose six faces are parallelograms.
    Parallelepiped,
    /// An even number of points, at least six, of which one side_count is a translation of the other.
    Prism,
    /// Three or more points that are the corners of a regular polygon in a plane.
    Polygon,
    /// A regular polygon with five corners.
    Pentagon,
    /// Four equidistant points.
    Tetrahedron,
    /// Three or more points of which one is an affine combination of the others.
    Affine,
    /// Three or more points on one line.
    Collinear,
    /// Four or more points in one plane.
    Coplanar,
    /// Any shape that linear equations define.
    Linear(Box<Constraints>),
}

/// The method of assigning points to corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CornerOrder {
    /// The points are in the order of the corners.
    Given,
    /// Every distinct assignment is evaluated, for up to 8 points.
    Best,
}

/// The result of [`Shape::fit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShapeFit {
    /// The Frobenius distance from the points to the nearest instance of the shape. For a tetrahedron
    /// it is the distance of the six squared edge lengths from their mean, as in Maeda (2023).
    pub distance: f64,
    /// The scale-invariant distance, from 0 to 1: `distance` divided by the
    /// [spread](PrincipalCoordinates::spread), or for a tetrahedron by the norm of the squared edge
    /// lengths.
    pub normalized: f64,
    /// The index of the point at each corner.
    pub order: Vec<usize>,
    /// The number of assignments of points to corners that were evaluated.
    pub assignment_count: usize,
    /// The edges of the shape, as pairs of point indices.
    pub edges: Vec<[usize; 2]>,
    /// The points, in their given order.
    pub points: PrincipalCoordinates,
}

/// A shape is serialised as its name.
impl Serialize for Shape {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Shape {
    /// Returns the [`Linear`](Self::Linear) shape in which each weighted sum of the corners is zero.
    ///
    /// # Errors
    ///
    /// Fails unless each of `equations` has `corner_count` weights, and as [`Constraints::new`] does.
    pub fn from_equations(equations: &[Vec<f64>], corner_count: usize) -> Result<Self> {
        if let Some(weights) = equations.iter().find(|weights| weights.len() != corner_count) {
            return Err(Error::dimension_mismatch("equations", corner_count, weights.len()));
        }
        let shape = (equations.len(), corner_count);
        let matrix = Array2::from_shape_fn(shape, |(row, column)| equations[row][column]);
        Ok(Self::Linear(Constraints::new(matrix)?.into()))
    }

    /// Returns [`CornerOrder::Given`] for custom equations and for a polygon, whose cyclic order is
    /// the hypothesis under test, and [`CornerOrder::Best`] otherwise.
    pub fn default_order(&self) -> CornerOrder {
        match self {
            Self::Polygon | Self::Pentagon | Self::Linear(_) => CornerOrder::Given,
            _ => CornerOrder::Best,
        }
    }

    /// Returns the distance of the rows of `points` to the shape, and their assignment to corners.
    ///
    /// ```
    /// use ndarray::array;
    /// use polysem_geometry::{CornerOrder, Shape};
    ///
    /// let square = array![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    /// let fit = Shape::Parallelogram.fit(square.view(), CornerOrder::Best)?;
    /// assert_eq!((fit.distance, fit.order), (0.0, vec![0, 1, 3, 2]));
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails as [`check_point_count`](Self::check_point_count) and [`PrincipalCoordinates::new`] do.
    pub fn fit(&self, points: ArrayView2<f64>, order: CornerOrder) -> Result<ShapeFit> {
        let point_count = points.nrows();
        self.check_point_count(point_count)?;
        let points = PrincipalCoordinates::new(points)?;
        let coordinates = points.to_array();
        let constraints = self.to_constraints(point_count);
        let orders = match &constraints {
            Some(constraints) if order == CornerOrder::Best => {
                constraints.enumerate_distinct_permutations()
            }
            _ => vec![(0..point_count).collect()],
        };
        let scale = match self {
            Self::Tetrahedron => compute_squared_distances(&coordinates).pow2().sum().sqrt(),
            _ => points.spread(),
        };
        let assignment_count = orders.len();
        let candidates = orders.into_iter().map(|order| {
            let distance = match (self, &constraints) {
                (_, Some(constraints)) => {
                    let corners = coordinates.select(Axis(0), &order);
                    let is_regular = matches!(self, Self::Polygon | Self::Pentagon);
                    let distortion = if is_regular { compute_distortion(&corners) } else { 0.0 };
                    constraints.compute_distance(corners.view()).hypot(distortion)
                }
                (Self::Tetrahedron, _) => {
                    // The norm of the deviations of the 6 squared edge lengths from their mean.
                    compute_squared_distances(&coordinates).std(0.0) * 6f64.sqrt()
                }
                (Self::Collinear, _) => points.compute_residual_norm(1),
                (Self::Coplanar, _) => points.compute_residual_norm(2),
                // Affinely dependent points span at most `point_count - 2` dimensions.
                _ => points.compute_residual_norm(point_count - 2),
            };
            (snap_to_zero(distance, scale), order)
        });
        // Ties, up to rounding error, go to the earlier order.
        let tolerance = RELATIVE_TOLERANCE * scale;
        let (distance, order) = candidates
            .reduce(|best, next| {
                let ((best_distance, _), (next_distance, _)) = (&best, &next);
                if *next_distance < best_distance - tolerance { next } else { best }
            })
            .unwrap_or_default();
        let edges = (self.list_edges(point_count).into_iter())
            .map(|edge| edge.map(|corner| order[corner]))
            .collect();
        let normalized = distance / scale;
        Ok(ShapeFit { distance, normalized, order, assignment_count, edges, points })
    }

    /// Returns the linear equations of the shape with `corner_count` corners, if it has any. Those of
    /// a regular polygon are necessary but not sufficient: they also hold for its affine images.
    pub fn to_constraints(&self, corner_count: usize) -> Option<Constraints> {
        self.check_point_count(corner_count).ok()?;
        match self {
            Self::Parallelogram => Some(Constraints::parallelogram()),
            Self::Parallelepiped => Some(Constraints::parallelepiped()),
            Self::Prism => Some(Constraints::prism(corner_count / 2)),
            Self::Polygon | Self::Pentagon => Some(Constraints::affine_polygon(corner_count)),
            Self::Linear(constraints) => Some(Constraints::clone(constraints)),
            _ => None,
        }
    }

    /// Like [`to_constraints`](Self::to_constraints), but returns an error in place of `None`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if the shape cannot have `corner_count` corners, or if
    /// linear equations do not define it.
    pub fn require_constraints(&self, corner_count: usize) -> Result<Constraints> {
        self.check_point_count(corner_count)?;
        self.to_constraints(corner_count).ok_or_else(|| {
            Error::invalid_parameter(
                "shape",
                self,
                "defined by linear equations to be measured in a corpus",
            )
        })
    }

    /// Checks that the shape can have `count` points.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if it cannot.
    pub fn check_point_count(&self, count: usize) -> Result<()> {
        let (is_valid, expected) = match self {
            _ if count > MAX_POINTS => (false, format!("at most {MAX_POINTS}")),
            Self::Parallelogram | Self::Tetrahedron => (count == 4, "4".to_owned()),
            Self::Pentagon => (count == 5, "5".to_owned()),
            Self::Parallelepiped => (count == 8, "8".to_owned()),
            Self::Linear(constraints) => {
                (count == constraints.corner_count(), constraints.corner_count().to_string())
            }
            Self::Prism => (count >= 6 && count.is_multiple_of(2), "6, 8, 10 or more".to_owned()),
            Self::Polygon | Self::Affine | Self::Collinear => (count >= 3, "3 or more".to_owned()),
            Self::Coplanar => (count >= 4, "4 or more".to_owned()),
        };
        if is_valid {
            return Ok(());
        }
        Err(Error::invalid_parameter(
            "words",
            count,
            format!("a list of {expected} for this shape"),
        ))
    }

    fn list_edges(&self, corner_count: usize) -> Vec<[usize; 2]> {
        let pairs = (0..corner_count).tuple_combinations().map(|(a, b)| [a, b]);
        let side_count = corner_count / 2;
        match self {
            Self::Parallelogram | Self::Parallelepiped => {
                pairs.filter(|[a, b]| (a ^ b).is_power_of_two()).collect()
            }
            Self::Prism => iter_cycle_edges(0, side_count)
                .chain(iter_cycle_edges(side_count, side_count))
                .chain((0..side_count).map(|corner| [corner, side_count + corner]))
                .collect(),
            Self::Polygon | Self::Pentagon => iter_cycle_edges(0, corner_count).collect(),
            Self::Tetrahedron => pairs.collect(),
            _ => Vec::new(),
        }
    }
}

fn iter_cycle_edges(start: usize, length: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..length).map(move |i| [start + i, start + (i + 1) % length])
}

/// Returns the squared distance of each pair of rows.
fn compute_squared_distances(points: &Array2<f64>) -> Array1<f64> {
    points.outer_iter().tuple_combinations().map(|(a, b)| (&a - &b).pow2().sum()).collect()
}

/// Returns the distance from the ellipse through a cycle of points to the nearest circle. The axes
/// of the ellipse are the singular values of the first Fourier pair, and the circle has their mean.
fn compute_distortion(points: &Array2<f64>) -> f64 {
    let count = points.nrows() as f64;
    // Row 0 is the cosine, and row 1 is the sine.
    let fourier = Array2::from_shape_fn((2, points.nrows()), |(row, corner)| {
        (TAU * (corner as f64 / count - row as f64 / 4.0)).cos() * (2.0 / count).sqrt()
    });
    let axes = compute_singular_values(fourier.dot(points).view());
    match (axes.first(), axes.last()) {
        (Some(major), Some(minor)) => (major - minor) / 2f64.sqrt(),
        _ => 0.0,
    }
}
