//! Dot products, cosines and exact nearest-neighbour search.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};
use polysem_io::{Error, Result};
use polysem_linalg::{AlignedMatrix, Operator, dot, multiply_sparse_rows};
use polysem_matrix::internal::select_top_k_where;
use rayon::prelude::*;

use super::{VectorStorage, WordSpace};

/// The number of words in one task, chosen so that their products stay in the cache.
const TILE_SIZE: usize = 256;
/// The number of `f32` values in a matrix of queries of 128 MB.
const MAX_QUERY_VALUES: usize = 32 << 20;
const MIN_QUERY_BATCH: usize = 16;
/// The maximum number of queries in a batch. A row stride of 1,024 would cause cache set conflicts.
const MAX_QUERY_BATCH: usize = 1008;

impl WordSpace {
    /// Returns the dot product of `query` with the vector of each word.
    ///
    /// # Panics
    ///
    /// Panics if the length of `query` differs from the dimension of the space.
    pub fn compute_dot_products(&self, query: ArrayView1<f32>) -> Vec<f32> {
        assert_eq!(query.len(), self.dimensions);
        let query = query.to_vec();
        // Frequent words come first and have longer rows, so a few large tasks would be unbalanced.
        (0..self.len())
            .into_par_iter()
            .with_min_len(TILE_SIZE)
            .with_max_len(4 * TILE_SIZE)
            .map(|word| match &self.storage {
                VectorStorage::Dense(values) => {
                    dot(&values[word * query.len()..][..query.len()], &query)
                }
                VectorStorage::Sparse(matrix) => {
                    // Four rotating accumulators break the dependency chain between additions.
                    let mut sums = [0.0; 4];
                    matrix.for_each_in_row(word as u32, |column, value| {
                        let sum = sums[0] + value as f32 * query[column as usize];
                        sums = [sums[1], sums[2], sums[3], sum];
                    });
                    sums.iter().sum()
                }
            })
            .collect()
    }

    /// Like [`compute_dot_products`](Self::compute_dot_products), with the length of `query` checked.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if it differs from the dimension of the space.
    pub fn try_compute_dot_products(&self, query: ArrayView1<f32>) -> Result<Vec<f32>> {
        if query.len() != self.dimensions {
            return Err(Error::dimension_mismatch("query", self.dimensions, query.len()));
        }
        Ok(self.compute_dot_products(query))
    }

    /// Returns the dot products of the vectors with the rows of `queries`, with a row for each word
    /// and a column for each query.
    ///
    /// Sixteen queries take about as long as one.
    ///
    /// # Panics
    ///
    /// Panics if the column count of `queries` differs from the dimension of the space.
    pub fn compute_dot_product_matrix(&self, queries: ArrayView2<f32>) -> Array2<f32> {
        let query_count = queries.nrows();
        let mut transposed = AlignedMatrix::zeros(self.dimensions, query_count);
        transposed.view_mut().slice_mut(s![.., ..query_count]).assign(&queries.t());
        let mut products = Array2::zeros((self.len(), query_count));
        let tiles = Vec::from_iter(
            self.iter_tiles().zip(products.axis_chunks_iter_mut(Axis(0), TILE_SIZE)),
        );
        tiles.into_par_iter().for_each(|(words, mut output)| {
            let tile_products = self.multiply_rows(words, &transposed);
            output.assign(&tile_products.view().slice(s![.., ..query_count]));
        });
        products
    }

    /// Returns the number of queries to multiply in one batch.
    pub(crate) fn max_query_count(&self) -> usize {
        (MAX_QUERY_VALUES / self.dimensions.max(1)).clamp(MIN_QUERY_BATCH, MAX_QUERY_BATCH)
    }

    /// Returns the vectors of `words` as columns, normalised to length 1 if `unit` is true.
    pub(crate) fn gather_queries(&self, words: &[u32], unit: bool) -> AlignedMatrix {
        let mut queries = AlignedMatrix::zeros(self.dimensions, words.len());
        let stride = queries.column_count();
        let values = queries.as_mut_slice();
        for (query, &word) in words.iter().enumerate() {
            let scale = if unit { self.inverse_norm(word as usize) } else { 1.0 };
            self.for_each_entry(word, |dimension, value| {
                values[dimension as usize * stride + query] = value as f32 * scale
            });
        }
        queries
    }

    /// Returns the reciprocal of the norm of `word`, or 0 for a zero vector.
    pub(crate) fn inverse_norm(&self, word: usize) -> f32 {
        if self.norms[word] > 0.0 { self.norms[word].recip() } else { 0.0 }
    }

    /// Splits the word indices into ranges of [`TILE_SIZE`].
    pub(crate) fn iter_tiles(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.len()).step_by(TILE_SIZE).map(|start| start..self.len().min(start + TILE_SIZE))
    }

    /// Multiplies the vectors of `words` by `queries`, which has a column for each query.
    pub(crate) fn multiply_rows(
        &self,
        words: Range<usize>,
        queries: &AlignedMatrix,
    ) -> AlignedMatrix {
        match &self.storage {
            VectorStorage::Sparse(matrix) => {
                multiply_sparse_rows(matrix, words.start as u32..words.end as u32, queries)
            }
            VectorStorage::Dense(values) => {
                let mut products = AlignedMatrix::zeros(words.len(), queries.column_count());
                self.view_as_matrix(values).slice(s![words, ..]).multiply(queries, &mut products);
                products
            }
        }
    }

    /// Returns the cosine of `query` with the vector of each word, or 0 where either is zero.
    ///
    /// # Panics
    ///
    /// Panics if the length of `query` differs from the dimension of the space.
    pub fn compute_cosines(&self, query: ArrayView1<f32>) -> Vec<f32> {
        let query_norm = query.fold(0.0, |sum, &value| sum + f64::from(value).powi(2)).sqrt();
        let scale = if query_norm > 0.0 { query_norm.recip() } else { 0.0 };
        let unit_query = query.mapv(|x| (f64::from(x) * scale) as f32);
        let mut cosines = self.compute_dot_products(unit_query.view());
        for (cosine, &norm) in cosines.iter_mut().zip(self.norms()) {
            *cosine = if norm > 0.0 { (*cosine / norm).clamp(-1.0, 1.0) } else { 0.0 };
        }
        cosines
    }

    /// Returns the cosine of two words, or `None` if either has a zero vector or is out of range.
    pub fn cosine(&self, first: u32, second: u32) -> Option<f64> {
        if !self.has_indices(&[first, second]) {
            return None;
        }
        let mut first_entries = Vec::new();
        self.for_each_entry(first, |column, value| first_entries.push((column, value)));
        // Merge the two rows, which are both sorted by column.
        let mut first_entries = first_entries.into_iter().peekable();
        let mut product = 0.0;
        self.for_each_entry(second, |column, value| {
            while let Some((first_column, first_value)) =
                first_entries.next_if(|&(first_column, _)| first_column <= column)
            {
                product += if first_column == column { value * first_value } else { 0.0 };
            }
        });
        let norm_product =
            f64::from(self.norms[first as usize]) * f64::from(self.norms[second as usize]);
        (norm_product > 0.0).then(|| (product / norm_product).clamp(-1.0, 1.0))
    }

    /// Returns the `limit` words with the highest cosine with `query`, in descending order, among
    /// those that pass `is_candidate`. Ties go to the lower index. Words with zero vectors are
    /// excluded, and a zero `query` has no result.
    ///
    /// The search is exhaustive, and takes time linear in the number of stored entries.
    ///
    /// # Panics
    ///
    /// Panics if the length of `query` differs from the dimension of the space.
    pub fn find_nearest(
        &self,
        query: ArrayView1<f32>,
        limit: usize,
        is_candidate: impl Fn(u32) -> bool,
    ) -> Vec<(u32, f64)> {
        let limit = if query.iter().all(|&value| value == 0.0) { 0 } else { limit };
        self.select_top_k(self.compute_cosines(query), limit, is_candidate)
    }

    /// Returns the `limit` other words with the highest cosine with `word`, in descending order.
    ///
    /// # Errors
    ///
    /// Fails if `word` is out of range, or if its vector is zero.
    pub fn neighbours(&self, word: u32, limit: usize) -> Result<Vec<(u32, f64)>> {
        Ok(self.find_nearest(self.unit_vector(word)?.view(), limit, |other| other != word))
    }

    /// Like [`find_nearest`](Self::find_nearest), but ranks by `scores`, one for each word.
    ///
    /// # Panics
    ///
    /// Panics if there are more `scores` than words.
    pub fn select_top_k(
        &self,
        scores: impl IntoIterator<Item = f32>,
        limit: usize,
        is_candidate: impl Fn(u32) -> bool,
    ) -> Vec<(u32, f64)> {
        // Adding zero turns −0 into 0, so that the two tie.
        let scored = (0..).zip(scores.into_iter().map(|score| f64::from(score) + 0.0));
        select_top_k_where(scored, limit, |word| {
            self.norms[word as usize] > 0.0 && is_candidate(word)
        })
    }
}
