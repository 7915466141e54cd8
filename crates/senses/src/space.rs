//! A model's words as weighted sparse vectors.

use std::sync::Arc;

use polysem_io::{Error, Progress, Result};
use polysem_matrix::internal::{SparseAccumulator, select_top_k_where};
use polysem_matrix::{BinaryCsrMatrix, CsrMatrix, Model, RowWeighter, TopPpmiIndex, Weighting};
use rayon::prelude::*;

use crate::vector::{self, Vector, normalize};

/// The words of a model as sparse vectors under its default weighting, which is usually PPMI.
///
/// It shares ownership of the model, so it is `Send + Sync + 'static` and cheap to clone.
#[derive(Clone, Debug)]
pub struct Space {
    pub(crate) model: Model,
    pub(crate) top_ppmi: TopPpmiIndex,
    /// Computes a word's whole weighted row. Its stored vector has only the largest entries.
    pub(crate) weighter: RowWeighter,
    /// The inverse norm of each word's stored vector, or zero if the vector is empty.
    inverse_norms: Arc<[f64]>,
    /// The sum of all word frequencies.
    pub(crate) token_count: f64,
    /// The sum of all counts.
    pub(crate) pair_count: f64,
}

impl Space {
    /// Returns the space of a model's default weighting.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    pub fn new(model: &Model) -> Result<Self> {
        Self::with_progress(model, &Progress::default())
    }

    /// Like [`new`](Self::new), and reports progress if the word vectors have to be computed.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt, or if `progress` is cancelled.
    pub fn with_progress(model: &Model, progress: &Progress) -> Result<Self> {
        let weighter =
            model.create_weighter(&Weighting { row_top: None, ..*model.default_weighting() })?;
        let top_ppmi = model.top_ppmi_with_progress(progress)?.clone();
        let words = (0..model.words().len() as u32).into_par_iter();
        let inverse_norms =
            words.map(|word| compute_inverse_norm(&top_ppmi.vectors, word)).collect();
        let token_count = model.frequencies().iter().sum();
        Ok(Self {
            model: model.clone(),
            top_ppmi,
            weighter,
            inverse_norms,
            token_count,
            pair_count: model.marginals().total(),
        })
    }

    /// Returns the model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Returns the model's default context and stored word vectors.
    pub fn top_ppmi(&self) -> &TopPpmiIndex {
        &self.top_ppmi
    }

    /// Returns the row weighter of [`compute_ppmi`](Self::compute_ppmi).
    pub fn weighter(&self) -> &RowWeighter {
        &self.weighter
    }

    /// Checks that `word` is the index of one of the model's words.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if it is out of range.
    pub fn check_word(&self, word: u32) -> Result<()> {
        let word_count = self.model.words().len();
        if (word as usize) < word_count {
            return Ok(());
        }
        Err(Error::invalid_parameter("word", word, format!("an index below {word_count}")))
    }

    /// Like [`compute_ppmi`](Self::compute_ppmi), or `None` if `word` is out of range.
    pub fn try_compute_ppmi(&self, word: u32) -> Option<Vector> {
        self.check_word(word).ok().map(|()| self.compute_ppmi(word))
    }

    /// Like [`compute_vector`](Self::compute_vector), or `None` if `word` is out of range.
    pub fn try_compute_vector(&self, word: u32) -> Option<Vector> {
        self.check_word(word).ok().map(|()| self.compute_vector(word))
    }

    /// Returns a word's weight in every context, which is its PPMI unless the model has another
    /// weighting.
    ///
    /// # Panics
    ///
    /// Panics if `word` is out of range.
    pub fn compute_ppmi(&self, word: u32) -> Vector {
        vector::from_entries(self.model.contexts().len(), self.weighter.weigh_row(word))
    }

    /// Returns the unit vector of a word's 1,000 largest weights.
    ///
    /// # Panics
    ///
    /// Panics if `word` is out of range.
    pub fn compute_vector(&self, word: u32) -> Vector {
        normalize(vector::from_entries(
            self.model.contexts().len(),
            self.top_ppmi.vectors.row(word),
        ))
    }

    /// Adds `weight` times the [unit vector](Self::compute_vector) of `word` to `sum`.
    pub(crate) fn add_word_vector(&self, sum: &mut SparseAccumulator, word: u32, weight: f64) {
        let scale = weight * self.inverse_norms[word as usize];
        self.top_ppmi.vectors.for_each_in_row(word, |column, value| sum.add(column, scale * value));
    }

    /// Returns the dot product of the [unit vector](Self::compute_vector) of `word` with `other`.
    pub(crate) fn dot(&self, word: u32, other: &SparseAccumulator) -> f64 {
        let mut product = 0.0;
        self.top_ppmi
            .vectors
            .for_each_in_row(word, |column, value| product += value * other.get(column));
        product * self.inverse_norms[word as usize]
    }

    /// Returns for each query the `limit` words with the highest positive cosine, best first, among
    /// those that pass `is_candidate(query_index, word)`. It scans all stored word vectors.
    pub fn find_nearest_words(
        &self,
        queries: &[Vector],
        limit: usize,
        is_candidate: impl Fn(usize, u32) -> bool + Sync,
    ) -> Vec<Vec<(u32, f64)>> {
        let queries: Vec<Vector> = queries.iter().cloned().map(normalize).collect();
        let products = vector::compute_products(&Vec::from_iter(&queries), &self.top_ppmi.vectors);
        let rankings = (0..queries.len()).into_par_iter().map(|query_index| {
            let row = products.row(query_index).into_iter().zip(self.inverse_norms.iter());
            let cosines = row.map(|(&product, inverse_norm)| f64::from(product) * inverse_norm);
            let positive = (0..).zip(cosines).filter(|&(_, cosine)| cosine > 0.0);
            let scored = positive.map(|(word, cosine)| (word, cosine.min(1.0)));
            select_top_k_where(scored, limit, |word| is_candidate(query_index, word))
        });
        rankings.collect()
    }
}

fn compute_inverse_norm(matrix: &CsrMatrix, row: u32) -> f64 {
    let mut squared_norm = 0.0;
    matrix.for_each_in_row(row, |_, value| squared_norm += value * value);
    if squared_norm > 0.0 { f64::sqrt(squared_norm).recip() } else { 0.0 }
}

/// Returns the columns common to all of `rows`, which is the derivation operator of formal concept
/// analysis, except that the result is empty if `rows` is.
pub fn intersect_rows(matrix: &BinaryCsrMatrix, rows: &[u32]) -> Vec<u32> {
    let Some(&first_row) = rows.first() else { return Vec::new() };
    let columns = matrix.row(first_row).iter().copied();
    columns
        .filter(|column| rows.iter().all(|&row| matrix.row(row).binary_search(column).is_ok()))
        .collect()
}
