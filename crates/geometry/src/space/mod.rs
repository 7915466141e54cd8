//! Sparse or dense word vectors.

mod products;
mod reduce;
mod stored;

use ndarray::{Array1, Array2, ArrayView2};
use polysem_io::{Array, Error, Labels, Progress, Result};
use polysem_matrix::{CsrMatrix, Matrix, Model, Weighting};
use rayon::prelude::*;

pub use reduce::Reduction;

/// The maximum norm of a vector, which keeps dot products within `f32`. A norm below
/// `1 / MAX_NORM` is treated as zero.
const MAX_NORM: f64 = 1e18;

/// A vector for each word. Clones share their data, and threads can share a space.
///
/// Methods take a word by its index, which [`word`](Self::word) looks up. Those that return a
/// `Result` or an `Option` check the index, and the others panic if it is out of range.
///
/// ```
/// use ndarray::array;
/// use polysem_geometry::WordSpace;
///
/// let words = ["otter", "heron", "mink"].into_iter().collect();
/// let space = WordSpace::from_dense(words, array![[4.0, 0.0], [0.0, 1.0], [4.0, 3.0]].view())?;
/// let (nearest, cosine) = space.neighbours(space.word("Otter")?, 1)?[0];
/// assert_eq!(format!("{} {cosine:.2}", &space.words()[nearest]), "mink 0.80");
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct WordSpace {
    words: Labels,
    dimensions: usize,
    /// It has more rows than there are words if the vocabulary was truncated.
    storage: VectorStorage,
    norms: Array<f32>,
}

#[derive(Clone, Debug)]
enum VectorStorage {
    Sparse(CsrMatrix),
    /// The values in row-major order.
    Dense(Array<f32>),
}

impl WordSpace {
    /// Returns the sparse space of each word's top contexts by PPMI, which `model` caches. The
    /// dimensions are the contexts of `model`.
    ///
    /// # Errors
    ///
    /// Fails if the model's arrays are corrupt, or if it is cancelled.
    pub fn of_model(model: &Model, progress: &Progress) -> Result<Self> {
        Self::from_csr(model.words(), &model.top_ppmi_with_progress(progress)?.vectors)
    }

    /// Returns the sparse space of the counts of `model` under `weighting`.
    ///
    /// # Errors
    ///
    /// Fails if `weighting` is invalid, or if it is cancelled.
    pub fn from_weighted_model(
        model: &Model,
        weighting: &Weighting,
        progress: &Progress,
    ) -> Result<Self> {
        Self::from_matrix(&model.weigh(weighting, progress)?)
    }

    /// Returns the sparse space whose vectors are the rows of `matrix`.
    ///
    /// # Errors
    ///
    /// Fails if a vector is not finite, or has a norm above 1e18.
    pub fn from_matrix(matrix: &Matrix) -> Result<Self> {
        Self::from_csr(matrix.row_labels(), matrix.csr())
    }

    /// Returns a dense space with a copy of `vectors`, which has a row for each word.
    ///
    /// # Errors
    ///
    /// Fails as [`from_row_major`](Self::from_row_major) does.
    pub fn from_dense(words: Labels, vectors: ArrayView2<f32>) -> Result<Self> {
        Self::from_row_major(words, vectors.ncols(), vectors.iter().copied().collect())
    }

    /// Returns a dense space from `values` in row-major order.
    ///
    /// # Errors
    ///
    /// Fails unless there are `dimensions` values for each word, and each vector is finite with a
    /// norm of at most 1e18.
    pub fn from_row_major(words: Labels, dimensions: usize, values: Array<f32>) -> Result<Self> {
        let expected = words.len().saturating_mul(dimensions);
        if values.len() != expected {
            return Err(Error::dimension_mismatch("values", expected, values.len()));
        }
        Self::new(words, dimensions, VectorStorage::Dense(values))
    }

    fn from_csr(words: &Labels, matrix: &CsrMatrix) -> Result<Self> {
        let [_, column_count] = matrix.shape();
        Self::new(words.clone(), column_count, VectorStorage::Sparse(matrix.clone()))
    }

    fn new(words: Labels, dimensions: usize, storage: VectorStorage) -> Result<Self> {
        let space = Self { words, dimensions, storage, norms: Array::default() };
        let norms: Vec<f64> = (0..space.len() as u32)
            .into_par_iter()
            .map(|word| space.compute_squared_norm(word).sqrt())
            .collect();
        if let Some(index) = norms.iter().position(|norm| !(0.0..=MAX_NORM).contains(norm)) {
            let message = format!(
                "the vector of {:?} must have a finite norm of at most {MAX_NORM:e}, got {:e}",
                &space.words[index as u32], norms[index]
            );
            return Err(Error::invalid_entry([index], message));
        }
        let norms =
            norms.into_iter().map(|norm| if norm < MAX_NORM.recip() { 0.0 } else { norm as f32 });
        Ok(Self { norms: norms.collect(), ..space })
    }

    fn compute_squared_norm(&self, word: u32) -> f64 {
        // Four rotating accumulators break the dependency chain between additions.
        let mut sums = [0.0; 4];
        self.for_each_entry(word, |_, x| sums = [sums[1], sums[2], sums[3], sums[0] + x * x]);
        sums.iter().sum()
    }

    /// Returns the space of the first `word_count` words, which are usually the most frequent.
    pub fn truncate_vocabulary(&self, word_count: usize) -> Self {
        if word_count >= self.len() {
            return self.clone();
        }
        let norms = self.norms[..word_count].to_vec().into();
        Self { words: self.words.iter().take(word_count).collect(), norms, ..self.clone() }
    }

    /// Returns the space of `words`, in that order. An unknown word gets a zero vector.
    ///
    /// # Errors
    ///
    /// Fails if the new matrix exceeds the limits of a sparse matrix.
    pub fn select_words(&self, words: &Labels) -> Result<Self> {
        let known_words =
            (0..).zip(words.iter()).filter_map(|(row, word)| Some((row, self.words.find(word)?)));
        if self.as_dense().is_some() {
            let mut vectors = Array2::zeros((words.len(), self.dimensions));
            for (row, word) in known_words {
                vectors.row_mut(row as usize).assign(&self.vector(word));
            }
            return Self::from_dense(words.clone(), vectors.view());
        }
        let mut triplets = Vec::new();
        for (row, word) in known_words {
            self.for_each_entry(word, |column, value| triplets.push((row, column, value)));
        }
        Self::from_csr(words, &CsrMatrix::from_triplets([words.len(), self.dimensions], triplets)?)
    }

    /// Returns the vocabulary.
    pub fn words(&self) -> &Labels {
        &self.words
    }

    /// Returns the index of the word that matches `query`, as [`Labels::require`] does.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`], with similar spellings, if no word matches.
    pub fn word(&self, query: &str) -> Result<u32> {
        self.words.require("word", query)
    }

    /// Returns the number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Returns whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Returns the number of dimensions.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Returns the Euclidean norm of each vector. It is 0 for a word with no contexts.
    pub fn norms(&self) -> &[f32] {
        &self.norms
    }

    /// Returns the vectors as the rows of a matrix, or `None` if the space is sparse.
    pub fn as_dense(&self) -> Option<ArrayView2<'_, f32>> {
        let VectorStorage::Dense(values) = &self.storage else { return None };
        Some(self.view_as_matrix(values))
    }

    fn view_as_matrix<'a>(&self, values: &'a [f32]) -> ArrayView2<'a, f32> {
        ArrayView2::from_shape((self.len(), self.dimensions), values)
            .expect("the storage has a row for each word")
    }

    /// Calls `visit(column, value)` for each entry of a word's vector. A sparse space skips zeros.
    ///
    /// # Panics
    ///
    /// Panics if `word` is out of range.
    #[inline]
    pub fn for_each_entry(&self, word: u32, mut visit: impl FnMut(u32, f64)) {
        match &self.storage {
            VectorStorage::Sparse(matrix) => matrix.for_each_in_row(word, visit),
            VectorStorage::Dense(values) => {
                let row = &values[word as usize * self.dimensions..][..self.dimensions];
                (0..).zip(row).for_each(|(column, &value)| visit(column, value.into()));
            }
        }
    }

    /// Returns a dense copy of the vector of `word`.
    ///
    /// # Panics
    ///
    /// Panics if `word` is out of range.
    pub fn vector(&self, word: u32) -> Array1<f32> {
        let mut vector = Array1::zeros(self.dimensions);
        self.for_each_entry(word, |column, value| vector[column as usize] = value as f32);
        vector
    }

    /// Returns the vector of `word`, or `None` if the index is out of range.
    pub fn get_vector(&self, word: u32) -> Option<Array1<f32>> {
        self.has_indices(&[word]).then(|| self.vector(word))
    }

    /// Returns the vector of `word`, normalised to length 1.
    ///
    /// # Errors
    ///
    /// Fails as [`require_nonzero`](Self::require_nonzero) does.
    pub fn unit_vector(&self, word: u32) -> Result<Array1<f32>> {
        self.require_nonzero(word)?;
        Ok(self.vector(word) / self.norms[word as usize])
    }

    /// Returns the vectors of `words` as rows.
    ///
    /// # Panics
    ///
    /// Panics if a word index is out of range.
    pub fn gather_vectors(&self, words: &[u32]) -> Array2<f32> {
        self.gather_rows(words, |value| value as f32)
    }

    /// Returns the vectors of `words` as rows in double precision, which is the input of
    /// [`Shape::fit`](crate::Shape::fit).
    ///
    /// # Panics
    ///
    /// Panics if a word index is out of range.
    pub fn gather_points(&self, words: &[u32]) -> Array2<f64> {
        self.gather_rows(words, |value| value)
    }

    /// Like [`gather_vectors`](Self::gather_vectors), but returns `None` if an index is out of range.
    pub fn get_vectors(&self, words: &[u32]) -> Option<Array2<f32>> {
        self.has_indices(words).then(|| self.gather_vectors(words))
    }

    /// Like [`gather_points`](Self::gather_points), but returns `None` if an index is out of range.
    pub fn get_points(&self, words: &[u32]) -> Option<Array2<f64>> {
        self.has_indices(words).then(|| self.gather_points(words))
    }

    fn has_indices(&self, words: &[u32]) -> bool {
        words.iter().all(|&word| (word as usize) < self.len())
    }

    /// Checks that each of `words` is the index of a word.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] for the first index that is out of range.
    pub fn check_indices(&self, words: &[u32]) -> Result<()> {
        match words.iter().find(|&&word| word as usize >= self.len()) {
            Some(word) => {
                Err(Error::invalid_parameter("word", word, format!("less than {}", self.len())))
            }
            None => Ok(()),
        }
    }

    fn gather_rows<T: Clone + Default>(
        &self,
        words: &[u32],
        convert: impl Fn(f64) -> T,
    ) -> Array2<T> {
        let mut vectors = Array2::default((words.len(), self.dimensions));
        for (&word, mut row) in words.iter().zip(vectors.outer_iter_mut()) {
            self.for_each_entry(word, |column, value| row[column as usize] = convert(value));
        }
        vectors
    }

    /// Like [`gather_points`](Self::gather_points), with each row normalised to length 1.
    ///
    /// # Errors
    ///
    /// Fails if an index is out of range, or if its vector is zero.
    pub fn gather_unit_points(&self, words: &[u32]) -> Result<Array2<f64>> {
        self.check_indices(words)?;
        self.normalize_points(words, self.gather_points(words))
    }

    /// Like [`gather_points`](Self::gather_points), without the columns in which a sparse space has
    /// no entry for any of `words`. Distances and angles are the same.
    pub(crate) fn gather_compact_points(&self, words: &[u32]) -> Array2<f64> {
        let VectorStorage::Sparse(matrix) = &self.storage else { return self.gather_points(words) };
        let rows = Vec::from_iter(words.iter().map(|&word| matrix.row(word)));
        let mut columns = Vec::from_iter(rows.iter().flatten().map(|&(column, _)| column));
        columns.sort_unstable();
        columns.dedup();
        let mut points = Array2::zeros((words.len(), columns.len()));
        for (mut point, row) in points.outer_iter_mut().zip(rows) {
            for (column, value) in row {
                point[columns.partition_point(|&other| other < column)] = value;
            }
        }
        points
    }

    /// Scales the `points` of `words` to unit length.
    pub(crate) fn normalize_points(
        &self,
        words: &[u32],
        mut points: Array2<f64>,
    ) -> Result<Array2<f64>> {
        for &word in words {
            self.require_nonzero(word)?;
        }
        for mut point in points.outer_iter_mut() {
            point /= point.dot(&point).sqrt();
        }
        Ok(points)
    }

    /// Checks that `word` has a nonzero vector.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if the index is out of range, and [`Error::Empty`] if
    /// the vector is zero.
    pub fn require_nonzero(&self, word: u32) -> Result<()> {
        self.check_indices(&[word])?;
        if self.norms[word as usize] > 0.0 {
            return Ok(());
        }
        let reason =
            if self.as_dense().is_some() { "" } else { ": it has no context with a weight" };
        Err(Error::empty(format!("the vector of {:?} is zero{reason}", &self.words[word])))
    }
}
