//! Dense vectors from the truncated SVD of a space.

use std::num::NonZeroUsize;

use ndarray::Array1;
use polysem_io::{Error, Progress, Result};
use polysem_linalg::{SparseOperator, Svd, SvdOptions, truncated_svd};
use polysem_matrix::{Model, Weight, Weighting};
use serde::{Deserialize, Serialize};

use super::{VectorStorage, WordSpace};

/// The upper bound on `min_count` in [`Reduction::default_weighting`].
const MIN_COUNT_CAP: u32 = 2;
/// The exponent that smooths the context distribution of PMI (Levy, Goldberg and Dagan 2015).
const CONTEXT_SMOOTHING: f64 = 0.75;

/// The options of [`WordSpace::reduce`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reduction {
    /// The number of dimensions to keep.
    pub rank: NonZeroUsize,
    /// The exponent *p* of the vectors *U* Σᵖ. At 1 they are orthogonal projections of the original
    /// vectors. A lower value gives more weight to the smaller singular values.
    pub power: f64,
    /// The options of the SVD.
    pub svd: SvdOptions,
}

impl Default for Reduction {
    fn default() -> Self {
        const DEFAULT_RANK: NonZeroUsize = NonZeroUsize::new(300).unwrap();
        Self { rank: DEFAULT_RANK, power: 0.5, svd: SvdOptions::default() }
    }
}

impl Reduction {
    /// Returns the default weighting of `model` for a reduction: smoothed PPMI, with more entries
    /// than the default sparse space keeps, since the SVD averages out their noise.
    pub fn default_weighting(model: &Model) -> Weighting {
        let base = *model.default_weighting();
        let min_count = base.min_count.min(MIN_COUNT_CAP);
        let smoothing =
            matches!(base.weight, Weight::Pmi | Weight::Ppmi).then_some(CONTEXT_SMOOTHING);
        Weighting { smoothing, min_count, drop_commonest: 0, row_top: None, ..base }
    }
}

impl WordSpace {
    /// Returns the dense space of the largest singular values, by [`truncated_svd`]. It has fewer
    /// than `rank` dimensions if the vectors span fewer.
    ///
    /// ```
    /// use polysem_geometry::{Reduction, WordSpace};
    /// use polysem_matrix::Matrix;
    /// use polysem_io::Progress;
    ///
    /// let entries = [("otter", "swims", 3.0), ("otter", "eats", 4.0), ("heron", "flies", 2.0)];
    /// let space = WordSpace::from_matrix(&Matrix::from_labelled(entries)?)?;
    /// let reduced = space.reduce(&Reduction { power: 1.0, ..Reduction::default() }, &Progress::default())?;
    /// assert_eq!(format!("{} {:.3?}", reduced.dimensions(), reduced.norms()), "2 [5.000, 2.000]");
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if `power` or the SVD options are out of range, if every vector is zero, or if it is
    /// cancelled.
    pub fn reduce(&self, reduction: &Reduction, progress: &Progress) -> Result<Self> {
        let &Reduction { rank, power, svd } = reduction;
        if !(0.0..=1.0).contains(&power) {
            return Err(Error::invalid_parameter("power", power, "from 0 to 1"));
        }
        let Svd { left, values, .. } = match &self.storage {
            VectorStorage::Sparse(matrix) => {
                let rows = SparseOperator::from_rows(matrix, 0..self.len() as u32);
                truncated_svd(&rows, rank.get(), &svd, progress)?
            }
            VectorStorage::Dense(values) => {
                truncated_svd(&self.view_as_matrix(values), rank.get(), &svd, progress)?
            }
        };
        if values.is_empty() {
            return Err(Error::empty("cannot reduce a space in which every vector is zero"));
        }
        let vectors = left * Array1::from_iter(values.iter().map(|value| value.powf(power) as f32));
        Self::from_dense(self.words.clone(), vectors.view())
    }
}
