//! The serialisable result of fitting labelled points to a shape.

use ndarray::ArrayView2;
use polysem_io::{Error, Progress, Result};
use serde::{Deserialize, Serialize};

use super::{CornerOrder, Quadrilateral, Shape, ShapeFit};
use crate::WordSpace;

/// The options of [`WordSpace::measure_shape`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShapeOptions {
    /// The method by which words are assigned to corners. The default is [`Shape::default_order`].
    pub order: Option<CornerOrder>,
    /// Whether vectors are normalised to length 1.
    pub unit: bool,
}

/// The distance of some words to a [`Shape`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShapeMeasurement {
    /// The shape.
    pub shape: Shape,
    /// The words, in the given order.
    pub words: Vec<String>,
    /// See [`ShapeFit::distance`].
    pub distance: f64,
    /// See [`ShapeFit::normalized`].
    pub normalized: f64,
    /// The statistics that are specific to the shape, if it has any.
    #[serde(flatten)]
    pub details: Option<ShapeDetails>,
    /// The [spread](crate::PrincipalCoordinates::spread).
    pub spread: f64,
    /// The word at each corner.
    pub corners: Vec<String>,
    /// The number of assignments of words to corners that were evaluated.
    pub assignments: usize,
    /// The underlying fit, with the coordinates and the edges.
    #[serde(skip)]
    pub fit: ShapeFit,
}

/// The statistics that are specific to one kind of shape.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum ShapeDetails {
    /// For a parallelogram. See [`Quadrilateral`].
    Parallelogram {
        /// The distance in units of the sides, or `None` if two points coincide.
        corrected: Option<f64>,
        /// The distance under each of the three pairings.
        distances: [f64; 3],
        /// The selected pairing, from 1.
        pairing: usize,
    },
    /// For a polygon or a pentagon.
    Polygon {
        /// The proportion of the variance that the first two principal axes explain.
        share_in_a_plane: f64,
        /// The [cycle asymmetry](crate::PrincipalCoordinates::compute_cycle_asymmetry).
        asymmetry_of_cycle: f64,
    },
    /// For an affine dependence.
    Affine {
        /// The weights of the [affine dependence](crate::PrincipalCoordinates::compute_affine_dependence).
        weights: Vec<f64>,
    },
}

impl Shape {
    /// Fits the rows of `points`, which `words` label. The default `order` is
    /// [`default_order`](Self::default_order).
    ///
    /// # Errors
    ///
    /// Fails unless there is one word for each point, and as [`fit`](Self::fit) does.
    pub fn measure(
        &self,
        points: ArrayView2<f64>,
        words: &[&str],
        order: Option<CornerOrder>,
    ) -> Result<ShapeMeasurement> {
        if words.len() != points.nrows() {
            return Err(Error::dimension_mismatch("words", points.nrows(), words.len()));
        }
        let fit = self.fit(points, order.unwrap_or(self.default_order()))?;
        Ok(ShapeMeasurement {
            shape: self.clone(),
            words: words.iter().map(|&word| word.to_owned()).collect(),
            distance: fit.distance,
            normalized: fit.normalized,
            details: self.compute_details(points, &fit),
            spread: fit.points.spread(),
            corners: fit.order.iter().map(|&point_index| words[point_index].to_owned()).collect(),
            assignments: fit.assignment_count,
            fit,
        })
    }

    fn compute_details(&self, points: ArrayView2<f64>, fit: &ShapeFit) -> Option<ShapeDetails> {
        match self {
            Self::Parallelogram => {
                let quadrilateral = Quadrilateral::new(points)?;
                // The given order is the first pairing.
                let (corrected, pairing) = if fit.assignment_count == 1 {
                    (quadrilateral.corrected_distances.map(|[first, ..]| first), 1)
                } else {
                    (quadrilateral.min_corrected_distance(), quadrilateral.best_pairing())
                };
                let distances = quadrilateral.distances;
                Some(ShapeDetails::Parallelogram { corrected, distances, pairing })
            }
            Self::Polygon | Self::Pentagon => Some(ShapeDetails::Polygon {
                share_in_a_plane: fit.points.compute_explained_variance(2),
                asymmetry_of_cycle: fit.points.compute_cycle_asymmetry(),
            }),
            Self::Affine => {
                Some(ShapeDetails::Affine { weights: fit.points.compute_affine_dependence() })
            }
            _ => None,
        }
    }
}

impl WordSpace {
    /// Measures the distance of `words` to `shape`. Warns of zero vectors and of a repeated word.
    ///
    /// # Errors
    ///
    /// Fails if a word is unknown, if a zero vector must be normalised, and as [`Shape::fit`] does.
    pub fn measure_shape(
        &self,
        shape: &Shape,
        words: &[&str],
        options: &ShapeOptions,
        progress: &Progress,
    ) -> Result<ShapeMeasurement> {
        shape.check_point_count(words.len())?;
        let indices: Vec<u32> = words.iter().map(|word| self.word(word)).collect::<Result<_>>()?;
        let mut points = self.gather_compact_points(&indices);
        if options.unit {
            points = self.normalize_points(&indices, points)?;
        }
        for error in indices.iter().filter_map(|&word| self.require_nonzero(word).err()) {
            progress.warn(&error.to_string());
        }
        let labels = self.words().pick(&indices);
        if let Some(corner) = (0..indices.len()).find(|&i| indices[..i].contains(&indices[i])) {
            progress.warn(&format!("{:?} is at more than one corner", labels[corner]));
        }
        shape.measure(points.view(), &labels, options.order)
    }
}
