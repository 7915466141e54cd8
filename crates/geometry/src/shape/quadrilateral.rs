//! The distances of four points to a parallelogram (Maeda 2023, chapter 4).

use ndarray::ArrayView2;

use super::principal_coordinates::{RELATIVE_TOLERANCE, snap_to_zero};

/// The distances of four points to a parallelogram, under each of the three pairings.
///
/// Pairing 1 requires *x*₁ − *x*₂ = *x*₃ − *x*₄, as an analogy does. Pairing 2 reverses one of the
/// pairs, and pairing 3 makes the two pairs the diagonals.
///
/// ```
/// use ndarray::array;
/// use polysem_geometry::Quadrilateral;
///
/// let points = array![[0., 0.], [2., 0.], [0., 1.], [3., 2.]];
/// let quadrilateral = Quadrilateral::new(points.view()).unwrap();
/// assert_eq!(quadrilateral.best_pairing(), 1);
/// assert_eq!(format!("{:.6}", quadrilateral.normalized_distance()), "0.229416");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quadrilateral {
    /// For each pairing, the distance between the midpoints of its diagonals (equations 4.7 to 4.9).
    pub distances: [f64; 3],
    /// *Z*, the Euclidean norm of `distances`.
    pub spread: f64,
    /// The distances in units of the side lengths, which penalises elongated quadrilaterals: the
    /// square roots of equations 4.11 to 4.13. It is `None` if two points coincide.
    pub corrected_distances: Option<[f64; 3]>,
}

impl Quadrilateral {
    /// Measures the rows of `points`. Returns `None` unless there are four finite rows that are not
    /// all equal.
    pub fn new(points: ArrayView2<f64>) -> Option<Self> {
        let rows = Vec::from_iter(points.outer_iter().map(|row| row.to_vec()));
        let [a, b, c, d] = &rows[..] else { return None };
        // h[i] is the vector between the midpoints of pairing i. Each side is a sum or a difference
        // of two of them, so their squared norms and dot products determine all lengths.
        let mut squared_norms = [0.0; 3];
        let mut products = [0.0; 3];
        for (((a, b), c), d) in a.iter().zip(b).zip(c).zip(d) {
            let h = [(a - b) - (c - d), (a - b) + (c - d), (a - c) + (b - d)].map(|x| x / 2.0);
            for i in 0..3 {
                squared_norms[i] += h[i] * h[i];
                products[i] += h[(i + 1) % 3] * h[(i + 2) % 3];
            }
        }
        let total: f64 = squared_norms.iter().sum();
        if !total.is_normal() {
            return None;
        }
        // For each pairing, the product of the lengths of its two diagonals, unless one is zero.
        let diagonal_products = [0, 1, 2].map(|i| {
            let sum = squared_norms[(i + 1) % 3] + squared_norms[(i + 2) % 3];
            let cross_term = 2.0 * products[i].abs();
            (sum - cross_term > RELATIVE_TOLERANCE * total)
                .then(|| (sum - cross_term).sqrt() * (sum + cross_term).sqrt())
        });
        // The sides of one pairing are the diagonals of the other two.
        let corrected_distances = match diagonal_products {
            [Some(first), Some(second), Some(third)] => {
                let inverses = [first, second, third].map(f64::recip);
                Some([0, 1, 2].map(|i| {
                    let weight = inverses[(i + 1) % 3] + inverses[(i + 2) % 3];
                    snap_to_zero((2.0 * squared_norms[i] * weight).sqrt(), 1.0)
                }))
            }
            _ => None,
        };
        let spread = total.sqrt();
        let distances = squared_norms.map(|squared_norm| snap_to_zero(squared_norm.sqrt(), spread));
        Some(Self { distances, spread, corrected_distances })
    }

    /// Returns the minimum of the three distances.
    pub fn min_distance(&self) -> f64 {
        self.distances.into_iter().fold(f64::INFINITY, f64::min)
    }

    /// Returns the pairing with the minimum distance, from 1 to 3. Ties go to the first.
    pub fn best_pairing(&self) -> usize {
        let threshold = self.min_distance() + RELATIVE_TOLERANCE * self.spread;
        1 + self.distances.iter().take_while(|&&distance| distance > threshold).count()
    }

    /// Returns the minimum of the corrected distances. It has no upper bound.
    pub fn min_corrected_distance(&self) -> Option<f64> {
        self.corrected_distances?.into_iter().reduce(f64::min)
    }

    /// Returns the minimum distance divided by the spread, from 0 to 1/√3. A regular tetrahedron
    /// attains the maximum.
    pub fn normalized_distance(&self) -> f64 {
        self.min_distance() / self.spread
    }
}
