//! Dense vectors for all words, from the SVD of their PPMI.

use ndarray::{Array1, Array2, s};
use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::{Array, MemoryBudget, Progress, Result};
use polysem_linalg::{SparseOperator, SvdOptions, normalize_rows, normalize_vector, truncated_svd};
use polysem_matrix::internal::{RowBuffer, RowwiseBuilder};
use polysem_matrix::{CsrMatrix, Model};

use super::quantized::{DIMENSIONS, DenseVector, QuantizedVector, compute_weighted_sum, quantize};

/// The minimum ratio of words to SVD rank. Below it, whitening would make all vectors orthogonal.
const MIN_WORDS_PER_DIMENSION: usize = 24;
const MIN_RANK: usize = 4;
/// A row of the SVD's input has the norm `frequency.powf(FREQUENCY_EXPONENT)`, as frequent words
/// have less noisy rows.
const FREQUENCY_EXPONENT: f64 = 0.25;
/// The relative frequency at which a word's weight is half that of a very rare word.
const HALF_WEIGHT_FREQUENCY: f64 = 2e-4;

/// A table of dense vectors.
#[derive(Clone, Debug)]
pub struct WordVectors(Array<u8>);

impl WordVectors {
    /// Returns each word's row of the left singular vectors of the PPMI matrix, scaled to unit norm
    /// and then centred on the weighted mean of all words.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt, or on cancellation.
    pub fn new(model: &Model, progress: &Progress) -> Result<Self> {
        let ppmi = &model.top_ppmi_with_progress(progress)?.vectors;
        let matrix = SparseOperator::new(&scale_rows(ppmi, model.frequencies(), progress)?);

        let word_count = model.words().len();
        let nonempty_count = (0..word_count as u32).filter(|&word| ppmi.row_len(word) > 0).count();
        let rank = (nonempty_count / MIN_WORDS_PER_DIMENSION).clamp(MIN_RANK, DIMENSIONS);
        let options = SvdOptions { rounds: 3, oversampling: 0, ..SvdOptions::default() };
        let left = truncated_svd(&matrix, rank, &options, progress)?.left;
        let mut vectors = Array2::zeros((word_count, DIMENSIONS));
        vectors.slice_mut(s![.., ..left.ncols()]).assign(&left);
        normalize_rows(&mut vectors);

        let masses = compute_word_weights(model).into_iter().zip(model.frequencies());
        let masses =
            Array1::from_iter(masses.map(|(weight, &frequency)| weight * frequency as f32));
        let mean = masses.dot(&vectors) / masses.sum().max(f32::MIN_POSITIVE);
        for (word, mut vector) in (0..).zip(vectors.outer_iter_mut()) {
            if ppmi.row_len(word) > 0 {
                vector -= &mean;
            } else {
                vector.fill(0.0);
            }
        }
        Ok(Self(vectors.iter().copied().map(|value| quantize(value).cast_unsigned()).collect()))
    }

    pub(super) fn from_quantized(rows: Vec<QuantizedVector>) -> Self {
        Self(bytemuck::cast_vec(rows.into_flattened()).into())
    }

    /// Returns the vector of each word.
    pub fn rows(&self) -> &[QuantizedVector] {
        bytemuck::cast_slice(&self.0).as_chunks().0
    }

    /// Returns the weighted sum of `rows`, given as indices and weights, scaled to unit norm.
    pub fn compute_unit_sum(&self, rows: impl IntoIterator<Item = (u32, f64)>) -> DenseVector {
        let table = self.rows();
        let terms = Vec::from_iter(
            rows.into_iter().map(|(row, weight)| (&table[row as usize], weight as f32)),
        );
        let mut sum = compute_weighted_sum(&terms);
        normalize_vector(&mut sum);
        sum
    }
}

impl Stored for WordVectors {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        file.insert(name, &self.0);
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        file.read(name).map(Self)
    }
}

/// Scales each row of `ppmi` to a norm that grows with the frequency of its word.
fn scale_rows(ppmi: &CsrMatrix, frequencies: &[f64], progress: &Progress) -> Result<CsrMatrix> {
    let inputs = std::slice::from_ref(ppmi);
    let budget = &MemoryBudget::default();
    RowwiseBuilder { stage: "Weighing", shape: ppmi.shape(), inputs, budget, progress }.build(
        |_| 0,
        || (),
        |(): &mut (), word: u32, row: &mut RowBuffer<f32>| {
            let scale = ppmi.compute_inverse_norm(word)
                * frequencies[word as usize].powf(FREQUENCY_EXPONENT);
            ppmi.for_each_in_row(word, |column, value| row.push(column, (scale * value) as f32));
        },
    )
}

/// Returns the smooth inverse frequency weight of each word, for averaging word vectors (Arora,
/// Liang and Ma 2017).
pub fn compute_word_weights(model: &Model) -> Vec<f32> {
    let token_count: f64 = model.frequencies().iter().sum();
    let probabilities = model.frequencies().iter().map(|frequency| frequency / token_count);
    probabilities.map(|p| (HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + p)) as f32).collect()
}
