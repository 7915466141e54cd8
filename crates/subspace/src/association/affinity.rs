//! The symmetric affinity of two words, from their cosine and their co-occurrence count.

use ndarray::Array2;
use once_cell::race::OnceBox;
use polysem_io::{Error, MemoryBudget, Progress, Result};
use polysem_matrix::internal::{RowBuffer, RowwiseBuilder};
use polysem_matrix::{CsrMatrix, Model, RowWeighter, Weighting};
use polysem_senses::internal::vector::{self, Vector, normalize_entries};
use rayon::prelude::*;

use super::column_index::ColumnIndex;

/// Affinity is (cosine + `COSINE_OFFSET`)^`COSINE_EXPONENT` × (observed / expected)^`COUNT_EXPONENT`.
const COSINE_OFFSET: f32 = 0.01;
const COSINE_EXPONENT: i32 = 4;
const COUNT_EXPONENT: f32 = 1.1;
/// Added to both counts, so that a pair that never co-occurs has a nonzero affinity.
const PSEUDOCOUNT: f32 = 0.1;
/// The context distribution smoothing of the PPMI vectors, and their maximum number of nonzeros.
const CONTEXT_SMOOTHING: f64 = 0.75;
const MAX_VECTOR_ENTRIES: usize = 1000;
/// The maximum total count for which affinities fit in `f32`.
const MAX_TOTAL_COUNT: f64 = 1e18;
/// The maximum number of cues for which the column index is faster than a pass over all vectors.
const MAX_INDEXED_CUES: usize = 8;

#[derive(Clone, Debug)]
pub struct Affinity {
    pub model: Model,
    pub counts: CsrMatrix,
    weighter: RowWeighter,
    total_count: f64,
}

/// Target words with the precomputed data for their affinity with any cue.
#[derive(Debug)]
pub struct AffinityTargets {
    pub words: Vec<u32>,
    vectors: CsrMatrix,
    /// The context columns that represent each word.
    columns: Vec<Vec<u32>>,
    /// The proportion of the total count that is in each word's columns.
    proportions: Vec<f32>,
    column_index: OnceBox<ColumnIndex>,
}

impl AffinityTargets {
    /// Indexes the vectors by column, which doubles their memory and speeds up single cues.
    pub fn build_column_index(&self) {
        self.column_index.get_or_init(|| Box::new(ColumnIndex::new(&self.vectors)));
    }
}

impl Affinity {
    pub fn new(model: &Model) -> Result<Self> {
        if !model.has_counts() {
            let expected = "a model of counts for association";
            return Err(Error::invalid_parameter("model", "a model of weights", expected));
        }
        let total_count = model.marginals().total();
        if total_count > MAX_TOTAL_COUNT {
            let quantity = "the total count for association";
            return Err(Error::limit_exceeded(
                quantity,
                MAX_TOTAL_COUNT as u64,
                total_count as u64,
            ));
        }
        let weighting = Weighting {
            smoothing: Some(CONTEXT_SMOOTHING),
            keep_commonest: model.default_weighting().keep_commonest,
            row_top: std::num::NonZeroUsize::new(MAX_VECTOR_ENTRIES),
            ..Weighting::default()
        };
        Ok(Self {
            model: model.clone(),
            counts: model.counts()?.csr().clone(),
            weighter: model.create_weighter(&weighting)?,
            total_count,
        })
    }

    /// Returns the unit vector of the largest smoothed PPMI values of `word`.
    pub fn compute_vector(&self, word: u32) -> Vector {
        vector::from_entries(
            self.model.contexts().len(),
            normalize_entries(self.weighter.weigh_row(word)),
        )
    }

    pub fn prepare_targets(&self, words: &[u32], progress: &Progress) -> Result<AffinityTargets> {
        let builder = RowwiseBuilder {
            stage: "Weighing",
            shape: [words.len(), self.model.contexts().len()],
            inputs: &[],
            budget: &MemoryBudget::default(),
            progress: &progress.to_silent(),
        };
        let vectors = builder.build(
            |index| self.counts.row_len(words[index as usize]),
            || (),
            |(): &mut (), index: u32, row: &mut RowBuffer<f32>| {
                for (column, value) in
                    normalize_entries(self.weighter.weigh_row(words[index as usize]))
                {
                    row.push(column, value as f32);
                }
            },
        )?;
        let columns = Vec::from_iter(words.iter().map(|&word| self.model.find_word_contexts(word)));
        Ok(AffinityTargets {
            words: words.to_vec(),
            vectors,
            proportions: columns.iter().map(|columns| self.compute_proportion(columns)).collect(),
            columns,
            column_index: OnceBox::new(),
        })
    }

    /// Returns the proportion of the total count that is in `columns`.
    fn compute_proportion(&self, columns: &[u32]) -> f32 {
        let column_sums = &self.model.marginals().column_sums;
        let total_count = self.total_count.max(f64::MIN_POSITIVE);
        columns.iter().map(|&column| column_sums[column as usize] / total_count).sum::<f64>() as f32
    }

    /// Returns the affinity of the two words at `cue_index` and `target_index` of `targets`.
    pub fn compute_pair(
        &self,
        targets: &AffinityTargets,
        [cue_index, target_index]: [usize; 2],
    ) -> f32 {
        let [cue_vector, target_vector] = [cue_index, target_index].map(|index| {
            vector::from_entries(targets.vectors.shape()[1], targets.vectors.row(index as u32))
        });
        let cue = targets.words[cue_index];
        let cosine = cue_vector.dot(&target_vector) as f32;
        self.compute_from_cosine(cue, targets, target_index, cosine, |column| {
            self.counts.get(cue, column) as f32
        })
    }

    /// Returns the affinity of each cue with each target. The result is incomplete if `progress` is
    /// cancelled.
    pub fn compute_table(
        &self,
        cues: &[u32],
        targets: &AffinityTargets,
        progress: &Progress,
    ) -> Array2<f32> {
        let vectors: Vec<Vector> = cues.par_iter().map(|&cue| self.compute_vector(cue)).collect();
        let vectors = Vec::from_iter(&vectors);
        let mut table = match targets.column_index.get() {
            Some(index) if cues.len() <= MAX_INDEXED_CUES => index.compute_products(&vectors),
            _ if cues == targets.words => {
                vector::compute_gram_matrix(&vectors, &targets.vectors, progress)
            }
            _ => vector::compute_products(&vectors, &targets.vectors),
        };
        // Convert each cosine to an affinity in place.
        let rows: Vec<_> = table.outer_iter_mut().zip(cues).collect();
        rows.into_par_iter().filter(|_| !progress.is_cancelled()).for_each(|(mut row, &cue)| {
            let mut counts = vec![0.0; self.counts.shape()[1]];
            self.counts
                .for_each_in_row(cue, |column, count| counts[column as usize] = count as f32);
            // ndarray's `for_each` is faster than a `for` loop over this iterator.
            row.indexed_iter_mut().for_each(|(target_index, value)| {
                *value = self.compute_from_cosine(cue, targets, target_index, *value, |column| {
                    counts[column as usize]
                });
            });
        });
        table
    }

    /// Returns the affinity of one pair. `get_count` returns the cue's count in a column.
    fn compute_from_cosine(
        &self,
        cue: u32,
        targets: &AffinityTargets,
        target_index: usize,
        cosine: f32,
        get_count: impl Fn(u32) -> f32,
    ) -> f32 {
        if cue == targets.words[target_index] {
            return 0.0;
        }
        let observed: f32 = targets.columns[target_index].iter().copied().map(get_count).sum();
        let expected = self.model.marginals().row_sums[cue as usize] as f32
            * targets.proportions[target_index];
        (cosine + COSINE_OFFSET).powi(COSINE_EXPONENT)
            * ((observed + PSEUDOCOUNT) / (expected + PSEUDOCOUNT)).powf(COUNT_EXPONENT)
    }
}
