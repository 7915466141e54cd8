//! The Tucker decomposition, by higher-order SVD.

use std::ops::Range;

use ndarray::{Array2, ArrayD, ArrayView1};
use polysem_io::{Error, Progress, Result};
use polysem_linalg::{SparseOperator, SvdOptions, truncated_svd};
use polysem_matrix::CsrMatrix;
use polysem_matrix::internal::select_top_k;

use super::decomposition::{DecompositionFit, FactorComponent, TensorDecomposition};
use super::limits::check_memory;
use super::options::FactorOptions;
use crate::Tensor;

const MAX_CORE_SIZE: usize = 1 << 24;

impl Tensor {
    /// Computes the higher-order SVD, truncated to the rank of each mode.
    pub(super) fn fit_tucker(
        &self,
        options: &FactorOptions,
        progress: &Progress,
    ) -> Result<TensorDecomposition> {
        let ranks = options.rank.repeat(self.order() / options.rank.len());
        let mut core_size = 1usize;
        for (&rank, axis) in ranks.iter().zip(&self.axes) {
            core_size = core_size.saturating_mul(rank.min(axis.words.len()));
        }
        if core_size > MAX_CORE_SIZE {
            return Err(Error::limit_exceeded("the size of the core", MAX_CORE_SIZE, core_size));
        }
        let norm = self.weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
        let svd_options = SvdOptions { seed: options.seed, ..SvdOptions::default() };
        let mut factors = Vec::new();
        for (mode, &rank) in ranks.iter().enumerate() {
            let matrix = self.build_compressed_unfolding(mode, norm)?;
            let [row_count, column_count] = matrix.shape();
            // The SVD copies both the left and the right singular vectors.
            let copy_count = 2;
            check_memory(row_count + column_count, rank.min(row_count), copy_count)?;
            let operator = SparseOperator::new(&matrix);
            drop(matrix);
            factors.push(truncated_svd(&operator, rank, &svd_options, progress)?.left);
        }
        progress.start_stage("Projecting", self.nonzero_count() as u64);
        let core = self.project_entries(&factors, 0, 0..self.nonzero_count(), progress)?;
        let explained = core.iter().map(|value| (value / norm).powi(2)).sum::<f64>().min(1.0);
        let shape: Vec<usize> = factors.iter().map(Array2::ncols).collect();
        let core = ArrayD::from_shape_vec(&shape[..], core).map_err(Error::invalid)?;
        Ok(TensorDecomposition {
            fit: DecompositionFit::Tucker {
                weight: options.effective_weight(),
                rank: shape,
                explained,
            },
            components: list_components(&core, &factors, explained, options.top),
            axes: self.axes.clone(),
            core,
            factors,
        })
    }

    /// Returns a smaller matrix that has the same left singular vectors as the unfolding along
    /// `mode`. Its entries are divided by `norm`.
    ///
    /// Most columns of the unfolding have one entry, and affect only the norm of its row. Those of
    /// each row are merged into one diagonal entry.
    fn build_compressed_unfolding(&self, mode: usize, norm: f64) -> Result<CsrMatrix> {
        let rows = self.coordinates(mode);
        let weights = self.weights();
        let row_count = self.words(mode).len();
        let mut diagonal_squares = vec![0.0f64; row_count];
        let mut triplets = Vec::new();
        let mut column_count = row_count;
        self.for_each_fibre(mode, |entries| match *entries {
            [entry] => diagonal_squares[rows[entry] as usize] += (weights[entry] / norm).powi(2),
            _ => {
                let column = column_count as u32;
                triplets.extend(
                    entries.iter().map(|&entry| (rows[entry], column, weights[entry] / norm)),
                );
                column_count += 1;
            }
        });
        triplets
            .extend((0..).zip(&diagonal_squares).map(|(row, square)| (row, row, square.sqrt())));
        CsrMatrix::from_triplets([row_count, column_count], triplets)
    }

    /// Multiplies `entries`, which are equal in all modes before `mode`, by the factors from `mode`
    /// on. Returns the dense result in row-major order.
    fn project_entries(
        &self,
        factors: &[Array2<f32>],
        mode: usize,
        entries: Range<usize>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        const MAX_TASK_ENTRIES: usize = 1024;
        // Each entry may need its own slice of the core, so large slices need small tasks.
        let slice_size: usize = factors[mode + 1..].iter().map(Array2::ncols).product();
        if entries.len() > MAX_TASK_ENTRIES.min(MAX_CORE_SIZE / slice_size) {
            let middle = entries.start.midpoint(entries.end);
            let project_range = |entries| self.project_entries(factors, mode, entries, progress);
            let (low, high) = rayon::join(
                || project_range(entries.start..middle),
                || project_range(middle..entries.end),
            );
            return Ok(low?.into_iter().zip(high?).map(|(low, high)| low + high).collect());
        }
        let ids = &self.coordinates(mode)[entries.clone()];
        let factor = &factors[mode];
        if mode + 1 == self.order() {
            let mut sums = vec![0.0; factor.ncols()];
            for (&id, weight) in ids.iter().zip(&self.weights[entries]) {
                let row = factor.row(id as usize);
                for (sum, &value) in sums.iter_mut().zip(row) {
                    *sum += weight * f64::from(value);
                }
            }
            return Ok(sums);
        }

        // Project each word's entries along the later modes, and then multiply by this factor.
        let mut words = Vec::new();
        let mut slices = Vec::new();
        let mut start = entries.start;
        for run in ids.chunk_by(|a, b| a == b) {
            words.push(run[0] as usize);
            slices.extend(self.project_entries(
                factors,
                mode + 1,
                start..start + run.len(),
                progress,
            )?);
            start += run.len();
        }
        progress.advance(if mode == 0 { ids.len() as u64 } else { 0 })?;
        let shape = (words.len(), slices.len() / words.len());
        let slices = Array2::from_shape_vec(shape, slices).map_err(Error::invalid)?;
        let rows = Array2::from_shape_fn((factor.ncols(), words.len()), |(column, row)| {
            f64::from(factor[[words[row], column]])
        });
        Ok(rows.dot(&slices).as_standard_layout().iter().copied().collect())
    }
}

/// Lists the largest entries of `core`, as many as its largest dimension. Each combines one column
/// of each factor, given by up to `top` words.
fn list_components(
    core: &ArrayD<f64>,
    factors: &[Array2<f32>],
    explained: f64,
    top: usize,
) -> Vec<FactorComponent> {
    let squares = core.iter().map(|value| value * value);
    let scale = explained / squares.clone().sum::<f64>().max(f64::MIN_POSITIVE);
    let component_count = core.shape().iter().copied().max().unwrap_or(0);
    let mut components = Vec::new();
    for (flat_index, square) in select_top_k((0..).zip(squares), component_count) {
        // In row-major order, the last mode varies fastest.
        let mut quotient = flat_index as usize;
        let mut words = Vec::new();
        for factor in factors.iter().rev() {
            words.push(select_top_words(factor.column(quotient % factor.ncols()), top));
            quotient /= factor.ncols();
        }
        words.reverse();
        components.push(FactorComponent { share: square * scale, words });
    }
    components
}

/// Ranks words by their absolute value in a singular `vector`.
fn select_top_words(vector: ArrayView1<f32>, top: usize) -> Vec<(u32, f64)> {
    const MIN_MAGNITUDE: f64 = 1e-4;
    let magnitudes = (0..).zip(vector.iter().map(|&value| f64::from(value).abs()));
    let top_words =
        select_top_k(magnitudes.filter(|&(_, magnitude)| magnitude > MIN_MAGNITUDE), top);
    top_words.into_iter().map(|(word, _)| (word, vector[word as usize].into())).collect()
}
