//! Context as projection, after Asakawa and Kondo.

mod neighbours;
mod sense_search;
mod terms;

use ndarray::Array1;
use polysem_geometry::WordSpace;
use polysem_io::{Error, Result};
use polysem_senses::internal::vector::{self, Vector, normalize};

pub use neighbours::{NeighbourList, NeighbourOptions, NeighbourRecord};
pub use sense_search::find_pairs_in_sense;
pub use terms::LensTerms;

use crate::Subspace;

/// The proportion of a vector's squared norm up to which its projection is treated as zero.
const ZERO_TOLERANCE: f64 = 1e-5;

/// An orthogonal projection that is applied to word vectors before they are compared (Asakawa and
/// Kondo, equation 1).
///
/// ```
/// use ndarray::array;
/// use polysem_geometry::WordSpace;
/// use polysem_subspace::{Lens, Subspace};
///
/// let words = ["mercury", "venus", "zinc"].into_iter().collect();
/// let space = WordSpace::from_dense(words, array![[2.0, 1.0], [1.0, 0.0], [0.0, 1.0]].view())?;
/// let no_planets = Lens::Without(Subspace::from_words(&space, &[1])?);
/// assert_eq!(no_planets.compute_cosine(&space, 0, 2), Some(1.0));
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub enum Lens {
    /// Leaves vectors unchanged.
    #[default]
    Identity,
    /// Projects onto the subspace.
    Within(Subspace),
    /// Projects onto the orthogonal complement of the subspace.
    Without(Subspace),
}

/// A vector and its coordinates in the basis of a lens's subspace. Together they represent its
/// projection, which would not be sparse.
pub(crate) struct ProjectedVector {
    vector: Vector,
    components: Array1<f64>,
    /// The squared norm of the projection.
    squared_norm: f64,
}

impl Subspace {
    /// Returns the span of the vectors of `words`.
    ///
    /// # Errors
    ///
    /// Fails if an index is out of range, if all vectors are zero, or if orthonormalising them
    /// would take over 2e10 operations.
    pub fn from_words(space: &WordSpace, words: &[u32]) -> Result<Self> {
        const MAX_COST: usize = 20_000_000_000;
        /// The estimated number of nonzeros in a sparse word vector.
        const NONZEROS_PER_WORD: usize = 1000;
        space.check_indices(words)?;
        let word_count = words.len();
        let dimension = space.dimensions();
        let cost = word_count.saturating_mul(
            word_count.min(dimension) * dimension.min(word_count * NONZEROS_PER_WORD),
        );
        if cost > MAX_COST {
            let quantity = format!(
                "the cost of orthonormalising {word_count} words in {dimension} dimensions"
            );
            return Err(Error::limit_exceeded(quantity, MAX_COST, cost));
        }
        Self::span(&Vec::from_iter(words.iter().map(|&word| vector::from_word(space, word))))
    }
}

impl Lens {
    /// Returns the projection of `vector`.
    ///
    /// # Errors
    ///
    /// Fails if `vector` has another dimension than the lens.
    pub fn apply(&self, vector: &Vector) -> Result<Vector> {
        let projected = match self {
            Self::Identity => return Ok(vector.clone()),
            Self::Within(subspace) => subspace.project(vector)?,
            Self::Without(subspace) => vector - &subspace.project(vector)?,
        };
        let is_zero = projected.squared_l2_norm() <= ZERO_TOLERANCE * vector.squared_l2_norm();
        Ok(if is_zero { Vector::empty(vector.dim()) } else { projected })
    }

    /// Returns the normalized projection of the vector of `word`.
    ///
    /// # Errors
    ///
    /// Fails if `word` is out of range, if its projection is zero, or if `space` has another
    /// dimension than the lens.
    pub fn compute_direction(&self, space: &WordSpace, word: u32) -> Result<Array1<f32>> {
        space.require_nonzero(word)?;
        let direction = normalize(self.apply(&vector::from_word(space, word))?);
        if direction.nnz() == 0 {
            return Err(Error::empty(format!(
                "the vector of {:?} is zero after the projection",
                &space.words()[word]
            )));
        }
        Ok(direction.to_dense().mapv(|value| value as f32))
    }

    /// Returns the cosine of the two words' projected vectors, or `None` if either is zero.
    pub fn compute_cosine(&self, space: &WordSpace, first: u32, second: u32) -> Option<f64> {
        let first = self.project_word(space, first)?;
        let second = self.project_word(space, second)?;
        Some(self.compute_projected_cosine(&first, &second))
    }

    fn project_word(&self, space: &WordSpace, word: u32) -> Option<ProjectedVector> {
        space.require_nonzero(word).ok()?;
        self.project_vector(vector::from_word(space, word))
    }

    /// Returns the projection of `vector`, or `None` if that is zero or the dimensions differ.
    pub(crate) fn project_vector(&self, vector: Vector) -> Option<ProjectedVector> {
        let components = match self {
            Self::Identity => Array1::zeros(0),
            Self::Within(subspace) | Self::Without(subspace)
                if subspace.ambient_dimension() != vector.dim() =>
            {
                return None;
            }
            Self::Within(subspace) | Self::Without(subspace) => {
                subspace.compute_components(&vector)
            }
        };
        let full_squared_norm = vector.squared_l2_norm();
        let squared_norm = self.project_product(full_squared_norm, components.dot(&components));
        (squared_norm > ZERO_TOLERANCE * full_squared_norm).then_some(ProjectedVector {
            vector,
            components,
            squared_norm,
        })
    }

    pub(crate) fn compute_projected_cosine(&self, a: &ProjectedVector, b: &ProjectedVector) -> f64 {
        let product =
            self.project_product(a.vector.dot(&b.vector), a.components.dot(&b.components));
        (product / (a.squared_norm * b.squared_norm).sqrt()).clamp(-1.0, 1.0)
    }

    /// Returns the dot product of two projected vectors, given that of the original vectors and
    /// that of their components in the subspace.
    fn project_product(&self, full_product: f64, subspace_product: f64) -> f64 {
        if matches!(self, Self::Within(_)) {
            subspace_product
        } else {
            full_product - subspace_product
        }
    }

    /// Returns whether neighbour queries should project all words, and not only the query. This is
    /// false for [`Within`](Self::Within): in a small subspace, a word with a negligible projection
    /// can still have a high cosine.
    pub fn projects_all_by_default(&self) -> bool {
        !matches!(self, Self::Within(_))
    }

    /// Returns a view that ranks the whole vocabulary. With `projects_all`, scores are those of
    /// [`compute_cosine`](Self::compute_cosine). Otherwise only the query is projected.
    ///
    /// # Panics
    ///
    /// Panics if `projects_all` is set and `space` has another dimension than the lens.
    pub fn view(&self, space: &WordSpace, projects_all: bool) -> LensView {
        let mut norms = space.norms().to_vec();
        if let (Self::Within(subspace) | Self::Without(subspace), true) = (self, projects_all) {
            let components = space.compute_dot_product_matrix(subspace.to_dense_basis().view());
            for (norm, components) in norms.iter_mut().zip(components.outer_iter()) {
                let full_squared_norm = f64::from(*norm).powi(2);
                let squared_norm =
                    self.project_product(full_squared_norm, components.dot(&components).into());
                *norm = if squared_norm > ZERO_TOLERANCE * full_squared_norm {
                    squared_norm.sqrt() as f32
                } else {
                    0.0
                };
            }
        }
        LensView { lens: self.clone(), space: space.clone(), norms }
    }
}

/// A word space under the projection of a [`Lens`].
#[derive(Clone, Debug)]
pub struct LensView {
    lens: Lens,
    space: WordSpace,
    /// The norm that divides each word's dot product with a query, or 0 if its projection is zero.
    norms: Vec<f32>,
}

impl LensView {
    /// Returns the underlying space.
    pub fn space(&self) -> &WordSpace {
        &self.space
    }

    /// Returns each word's cosine with `word`, or NaN where its vector is zero.
    ///
    /// # Errors
    ///
    /// Fails as [`Lens::compute_direction`] does.
    pub fn compute_cosines(&self, word: u32) -> Result<Vec<f32>> {
        // Since P x · P y = P x · y, only the query has to be projected.
        let query = self.lens.compute_direction(&self.space, word)?;
        let mut products = self.space.compute_dot_products(query.view());
        for (product, &norm) in products.iter_mut().zip(&self.norms) {
            *product = if norm > 0.0 { (*product / norm).clamp(-1.0, 1.0) } else { f32::NAN };
        }
        Ok(products)
    }

    /// Returns the `limit` other words that are nearest to `word`, among those that pass `is_candidate`.
    ///
    /// # Errors
    ///
    /// Fails as [`Lens::compute_direction`] does.
    pub fn find_neighbours(
        &self,
        word: u32,
        limit: usize,
        is_candidate: impl Fn(u32) -> bool,
    ) -> Result<Vec<(u32, f64)>> {
        let is_eligible =
            |other: u32| other != word && self.norms[other as usize] > 0.0 && is_candidate(other);
        Ok(self.space.select_top_k(self.compute_cosines(word)?, limit, is_eligible))
    }
}
