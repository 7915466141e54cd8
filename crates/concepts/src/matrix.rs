//! Conversions between contexts and weighted matrices.

use polysem_io::Result;
use polysem_matrix::{CsrMatrix, Matrix, Model};

use crate::Context;

impl Context {
    /// Returns the context with a cross for each nonzero of `matrix`. To apply a threshold first,
    /// use [`Model::weigh`].
    pub fn from_matrix(matrix: &Matrix) -> Self {
        let objects = matrix.row_labels().clone();
        let attributes = matrix.column_labels().clone();
        Self::from_parts(objects, attributes, matrix.csr().to_binary())
    }

    /// Returns the default context of `model`, which sense induction uses.
    ///
    /// # Errors
    ///
    /// Fails if the stored model is corrupt.
    pub fn from_model(model: &Model) -> Result<Self> {
        let crosses = model.top_ppmi()?.by_word.clone();
        Self::new(model.words().clone(), model.contexts().clone(), crosses)
    }

    /// Returns the matrix with a 1 for each cross.
    ///
    /// # Errors
    ///
    /// Fails as [`CsrMatrix::from_triplets`] does.
    pub fn to_matrix(&self) -> Result<Matrix> {
        let rows = (0..).zip(self.crosses().rows());
        let triplets =
            rows.flat_map(|(row, columns)| columns.iter().map(move |&column| (row, column, 1.0)));
        let csr = CsrMatrix::from_triplets(self.crosses().shape(), triplets.collect())?;
        Matrix::new(self.objects().clone(), self.attributes().clone(), csr)
    }
}
