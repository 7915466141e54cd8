//! Subspaces, and the projections between them.

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use polysem_concepts::ConceptRef;
use polysem_io::{Error, Result};
use polysem_linalg::{compute_singular_values, orthonormal_basis};
use polysem_matrix::sprs::CsMatView;
use polysem_senses::Space;
use polysem_senses::internal::vector::{Vector, normalize};

/// The span of some sparse vectors, which represents a word in Maeda, Torii and Hidaka's model.
///
/// Below, *P*ₐ is the projection onto the subspace `self`, and *P*ᵦ that onto `other`. Every
/// measure is from 0 to 1, and takes `self` as the cue.
///
/// ```
/// use polysem_subspace::{Subspace, Vector};
///
/// let dense = |values: [f64; 3]| Vector::new(3, vec![0, 1, 2], values.to_vec());
/// let plane = Subspace::span(&[dense([1.0, 0.0, 0.0]), dense([0.0, 1.0, 0.0])])?;
/// let line = Subspace::span(&[dense([1.0, 0.0, 1.0])])?;
/// let state = dense([1.0, 1.0, 1.0]);
/// assert!((plane.compute_sequential_projection(&line, &state)? - 1.0 / 6.0).abs() < 1e-12);
/// assert!((line.compute_sequential_projection(&plane, &state)? - 1.0 / 3.0).abs() < 1e-12);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Subspace {
    /// The coordinates that the subspace uses, in ascending order.
    support: Vec<usize>,
    /// The row of `basis` for each coordinate of the support.
    row_indices: HashMap<u32, u32>,
    /// Orthonormal columns, with a row for each coordinate of the support.
    basis: Array2<f64>,
    centroid: Vector,
}

impl Subspace {
    /// The maximum number of concepts that span one word's subspace, which is computed densely.
    pub const MAX_CONCEPTS: usize = 50_000;

    /// Returns the span of `vectors`, which may overlap or be linearly dependent.
    ///
    /// The basis is stored densely over the union of their nonzero coordinates.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the vectors differ in dimension,
    /// [`Error::InvalidEntry`] if a norm is not finite, [`Error::LimitExceeded`] for 2³² dimensions
    /// or more, and [`Error::Empty`] if all are zero.
    pub fn span(vectors: &[Vector]) -> Result<Self> {
        let dimension = vectors.first().map_or(0, Vector::dim);
        if u32::try_from(dimension).is_err() {
            return Err(Error::limit_exceeded("the ambient dimension", u32::MAX, dimension));
        }
        for (index, vector) in vectors.iter().enumerate() {
            check_dimension("vectors", dimension, vector.dim())?;
            if !vector.squared_l2_norm().is_finite() {
                let message = format!("the norm of vector {index} is not finite");
                return Err(Error::invalid_entry([index], message));
            }
        }
        let mut support: Vec<usize> =
            vectors.iter().flat_map(|vector| vector.indices()).copied().collect();
        support.sort_unstable();
        support.dedup();
        let row_indices: HashMap<u32, u32> =
            support.iter().map(|&coordinate| coordinate as u32).zip(0..).collect();
        let mut unit_vectors = Array2::zeros((support.len(), vectors.len()));
        for (mut column, vector) in unit_vectors.columns_mut().into_iter().zip(vectors) {
            let vector = normalize(vector.clone());
            for (row, index) in intersect_support(&row_indices, vector.indices()) {
                column[row] = vector.data()[index];
            }
        }
        let basis = orthonormal_basis(unit_vectors.view());
        if basis.is_empty() {
            return Err(Error::empty("a subspace requires at least one nonzero vector"));
        }
        let sum = unit_vectors.sum_axis(Axis(1)).to_vec();
        Ok(Self {
            centroid: normalize(Vector::new(dimension, support.clone(), sum)),
            support,
            row_indices,
            basis,
        })
    }

    /// Returns the span of the rows of an ndarray matrix of `f32` or `f64`.
    ///
    /// # Errors
    ///
    /// Fails as [`span`](Self::span) does.
    pub fn from_dense<T: Copy + Into<f64>>(rows: ArrayView2<T>) -> Result<Self> {
        let mut entries = rows.indexed_iter().map(|(index, &value)| (index, value.into()));
        Self::from_entries(rows.dim(), &mut entries)
    }

    /// Returns the span of the rows of a sprs matrix of `f32` or `f64`, in either storage order.
    ///
    /// # Errors
    ///
    /// Fails as [`span`](Self::span) does.
    pub fn from_sprs<T: Copy + Into<f64>>(rows: CsMatView<T>) -> Result<Self> {
        let mut entries = rows.iter().map(|(&value, index)| (index, value.into()));
        Self::from_entries(rows.shape(), &mut entries)
    }

    /// Returns the span of the rows of a matrix, whose `entries` must ascend by column in each row.
    fn from_entries(
        (row_count, column_count): (usize, usize),
        entries: &mut dyn Iterator<Item = ((usize, usize), f64)>,
    ) -> Result<Self> {
        let mut vectors = vec![Vector::empty(column_count); row_count];
        for ((row, column), value) in entries.filter(|&(_, value)| value != 0.0) {
            vectors[row].append(column, value);
        }
        Self::span(&vectors)
    }

    /// Returns the subspace of `word` as Maeda, Torii and Hidaka define it: the span of its weighted
    /// row, [restricted](Space::restrict_to_concepts) to each of `concepts` whose extent has the
    /// word. No [`ContextFilter`](crate::ContextFilter) applies.
    ///
    /// # Errors
    ///
    /// Fails as [`Space::restrict_to_concepts`] does. Returns [`Error::Empty`] if the word has no
    /// concept, and [`Error::LimitExceeded`] if it has over [`MAX_CONCEPTS`](Self::MAX_CONCEPTS).
    pub fn from_concepts<'a>(
        space: &Space,
        word: u32,
        concepts: impl IntoIterator<Item = ConceptRef<'a>>,
    ) -> Result<Self> {
        let vectors = space.restrict_to_concepts(word, concepts)?;
        if vectors.is_empty() {
            let label = &space.model().words()[word];
            return Err(Error::empty(format!(
                "{label:?} has no subspace, because it has no concept"
            )));
        }
        if vectors.len() > Self::MAX_CONCEPTS {
            let quantity = "the number of a word's concepts";
            return Err(Error::limit_exceeded(quantity, Self::MAX_CONCEPTS, vectors.len()));
        }
        Self::span(&vectors)
    }

    /// Returns the dimension of the subspace.
    pub fn dimension(&self) -> usize {
        self.basis.ncols()
    }

    /// Returns the dimension of the space that contains the subspace.
    pub fn ambient_dimension(&self) -> usize {
        self.centroid.dim()
    }

    /// Returns the normalized sum of the normalized spanning vectors.
    pub fn centroid(&self) -> &Vector {
        &self.centroid
    }

    /// Returns an orthonormal basis as the rows of a dense matrix.
    pub fn to_dense_basis(&self) -> Array2<f32> {
        let mut dense_basis = Array2::zeros((self.dimension(), self.centroid.dim()));
        for (&coordinate, values) in self.support.iter().zip(self.basis.outer_iter()) {
            dense_basis
                .column_mut(coordinate)
                .zip_mut_with(&values, |entry, &value| *entry = value as f32);
        }
        dense_basis
    }

    /// Returns the orthogonal projection of `vector` onto the subspace.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the ambient dimensions differ.
    pub fn project(&self, vector: &Vector) -> Result<Vector> {
        check_dimension("vector", self.ambient_dimension(), vector.dim())?;
        let values = self.basis.dot(&self.compute_components(vector));
        Ok(Vector::new(self.ambient_dimension(), self.support.clone(), values.to_vec()))
    }

    /// Returns |*P*ᵦ *x*|² for this subspace's centroid *x* (Maeda, Torii and Hidaka, simulation 3).
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the ambient dimensions differ.
    pub fn compute_centroid_projection(&self, other: &Self) -> Result<f64> {
        check_dimension("other", self.ambient_dimension(), other.ambient_dimension())?;
        Ok(other.compute_probability(&self.centroid))
    }

    /// Returns |*P*ᵦ *P*ₐ ψ|² for the normalized `state` ψ (Maeda, Torii and Hidaka, equation 1).
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the ambient dimensions differ.
    pub fn compute_sequential_projection(&self, other: &Self, state: &Vector) -> Result<f64> {
        check_dimension("other", self.ambient_dimension(), other.ambient_dimension())?;
        Ok(other.compute_probability(&self.project(&normalize(state.clone()))?))
    }

    /// Returns tr(*P*ₐ *P*ᵦ) / dim *a*: the mean of |*P*ᵦ *x*|² over the unit vectors *x* of this
    /// subspace.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the ambient dimensions differ.
    pub fn compute_trace_overlap(&self, other: &Self) -> Result<f64> {
        let sum_of_squares =
            self.compute_basis_cosines(other)?.fold(0.0, |sum, cosine| sum + cosine * cosine);
        Ok((sum_of_squares / self.dimension() as f64).min(1.0))
    }

    /// Returns the cosines of the principal angles in descending order, from the SVD of the product
    /// of the two bases (Björck and Golub 1973). Right angles may be omitted.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the ambient dimensions differ.
    pub fn compute_principal_cosines(&self, other: &Self) -> Result<Vec<f64>> {
        let cosines = self.compute_basis_cosines(other)?;
        if cosines.iter().all(|&cosine| cosine == 0.0) {
            return Ok(Vec::new());
        }
        Ok(compute_singular_values(cosines.view())
            .into_iter()
            .map(|cosine| cosine.min(1.0))
            .collect())
    }

    /// Returns the norm of the left contraction of this subspace's unit blade onto that of `other`:
    /// the product of the principal cosines, or 0 if `other` has fewer dimensions.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the ambient dimensions differ.
    pub fn compute_contraction(&self, other: &Self) -> Result<f64> {
        /// The largest cosine that is treated as zero.
        const COSINE_TOLERANCE: f64 = 1e-9;
        check_dimension("other", self.ambient_dimension(), other.ambient_dimension())?;
        if self.dimension()
            > other.dimension().min(intersect_support(&self.row_indices, &other.support).count())
        {
            return Ok(0.0);
        }
        let cosines = self.compute_principal_cosines(other)?;
        let has_right_angle = cosines.last().is_none_or(|&smallest| smallest <= COSINE_TOLERANCE);
        Ok(if has_right_angle { 0.0 } else { cosines.iter().product() })
    }

    /// Returns the cosine of each basis vector of `self` with each of `other`.
    fn compute_basis_cosines(&self, other: &Self) -> Result<Array2<f64>> {
        check_dimension("other", self.ambient_dimension(), other.ambient_dimension())?;
        let (rows, other_rows): (Vec<_>, Vec<_>) =
            intersect_support(&self.row_indices, &other.support).unzip();
        let basis = self.basis.select(Axis(0), &rows);
        let other_basis = other.basis.select(Axis(0), &other_rows);
        Ok(basis.t().dot(&other_basis))
    }

    /// Returns a unit state ψ that is equally close to this subspace and to `other`: the linear
    /// combination of the two centroids for which |*P*ₐ ψ| = |*P*ᵦ ψ|.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the ambient dimensions differ.
    pub fn compute_neutral_state(&self, other: &Self) -> Result<Vector> {
        /// The squared residual up to which a centroid is treated as lying in the other subspace.
        const RESIDUAL_TOLERANCE: f64 = 1e-12;
        // For ψ = α a + β b the cross terms cancel, which leaves α² residual(a) = β² residual(b).
        let residuals =
            [other.compute_centroid_projection(self)?, self.compute_centroid_projection(other)?]
                .map(
                    |projection| {
                        if 1.0 - projection > RESIDUAL_TOLERANCE { 1.0 - projection } else { 0.0 }
                    },
                );
        let [self_weight, other_weight] =
            if residuals == [0.0; 2] { [1.0; 2] } else { residuals.map(f64::sqrt) };
        let scaled_self = self.centroid.map(|value| self_weight * value);
        let scaled_other = other.centroid.map(|value| other_weight * value);
        Ok(normalize(scaled_self + scaled_other))
    }

    /// Returns the coordinates of a vector's projection in the basis.
    pub(crate) fn compute_components(&self, vector: &Vector) -> Array1<f64> {
        let mut components = Array1::zeros(self.dimension());
        for (row, index) in intersect_support(&self.row_indices, vector.indices()) {
            components.scaled_add(vector.data()[index], &self.basis.row(row));
        }
        components
    }

    /// Returns the squared norm of the projection of `vector`, whose norm must be at most 1.
    pub(crate) fn compute_probability(&self, vector: &Vector) -> f64 {
        let components = self.compute_components(vector);
        components.dot(&components).min(1.0)
    }

    /// Returns the [probability](Self::compute_probability) of each of `vector_count` vectors.
    /// `postings` lists, for each coordinate, the index and value of each vector that is nonzero there.
    pub(crate) fn compute_probabilities(
        &self,
        postings: &[Vec<(u32, f32)>],
        vector_count: usize,
    ) -> Vec<f32> {
        const LANE_COUNT: usize = 16;

        /// A SIMD vector that straddles two cache lines takes twice as long to load and to store.
        #[derive(Clone, Copy, Default)]
        #[repr(align(64))]
        struct CacheLine([f32; LANE_COUNT]);

        let line_count = self.dimension().div_ceil(LANE_COUNT);
        let mut components = vec![CacheLine::default(); vector_count * line_count];
        let mut row = vec![CacheLine::default(); line_count];
        dispatch!(Level::new(), _simd => {
            let support_postings = self.support.iter().map_while(|&coordinate| postings.get(coordinate));
            for (entries, basis_row) in support_postings.zip(self.basis.outer_iter()) {
                if entries.is_empty() {
                    continue;
                }
                // Convert this coordinate's basis row to aligned `f32` lanes.
                basis_row.iter().enumerate().for_each(|(index, &value)| {
                    row[index / LANE_COUNT].0[index % LANE_COUNT] = value as f32;
                });
                // Add it, scaled, to the components of each vector that has the coordinate.
                for &(vector_index, value) in entries {
                    let start = vector_index as usize * line_count;
                    for (sums, row) in components[start..][..line_count].iter_mut().zip(&row) {
                        sums.0 = std::array::from_fn(|lane| sums.0[lane] + value * row.0[lane]);
                    }
                }
            }
        });
        let probabilities = components.chunks(line_count).map(|lines| {
            let views = lines.iter().map(|line| ArrayView1::from(&line.0));
            views.map(|view| view.dot(&view)).sum::<f32>().min(1.0)
        });
        probabilities.collect()
    }
}

fn check_dimension(name: &'static str, expected: usize, actual: usize) -> Result<()> {
    if expected == actual { Ok(()) } else { Err(Error::dimension_mismatch(name, expected, actual)) }
}

/// Returns the basis row and the index in `coordinates` of each coordinate that is in the support.
fn intersect_support(
    row_indices: &HashMap<u32, u32>,
    coordinates: &[usize],
) -> impl Iterator<Item = (usize, usize)> {
    coordinates.iter().enumerate().filter_map(move |(index, &coordinate)| {
        let row = row_indices.get(&u32::try_from(coordinate).ok()?)?;
        Some((*row as usize, index))
    })
}
