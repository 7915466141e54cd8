//! Measures based on the context vectors or the counts of two words.

use std::sync::Arc;

use foldhash::HashMap;
use ndarray::{Array1, Array2};
use once_cell::race::OnceBox;
use polysem_io::Result;
use polysem_matrix::{CsrMatrix, Model};
use polysem_senses::Space;
use polysem_senses::internal::vector::{self, Vector, normalize, normalize_entries};
use rayon::prelude::*;

use super::measure::Measure;
use crate::lens::{Lens, ProjectedVector};
use crate::scorer::Scorer;

/// The weights α and β of the distinctive features of the cue and of the target in Tversky's
/// measures. The cue is the focus of the comparison, so it has the larger weight.
const TVERSKY_ALPHA: f64 = 0.8;
const TVERSKY_BETA: f64 = 0.2;
/// The pseudocount of [`Measure::Smoothed`].
const SMOOTHING: f64 = 1e-4;
/// The chunk size is fixed, so that the sum of all rows does not depend on the number of threads.
const ROWS_PER_CHUNK: usize = 1024;

/// Returns the contrast or the ratio model of Tversky (1977), from the number of `common` features
/// and those of each word alone.
pub fn compute_tversky(is_ratio: bool, common: f64, [cue_only, target_only]: [f64; 2]) -> f64 {
    let distinctive = TVERSKY_ALPHA * cue_only + TVERSKY_BETA * target_only;
    if is_ratio { common / (common + distinctive) } else { common - distinctive }
}

/// Scores by a measure that is a function of one dot product of sparse vectors.
pub struct FeatureScorer {
    measure: Measure,
    /// The words whose vector is not zero.
    words: HashMap<u32, WordFeatures>,
}

struct WordFeatures {
    cue_vector: Vector,
    target_vector: Vector,
    /// The sum of the cue vector, or for [`Measure::Luce`] of its dot products with all words.
    total: f64,
}

impl WordFeatures {
    fn new(
        measure: Measure,
        space: &Space,
        word: u32,
        row_sum: Option<&Array1<f64>>,
    ) -> Option<Self> {
        let cue_vector = match measure {
            Measure::Contrast | Measure::Ratio => vector::from_entries(
                space.model().contexts().len(),
                space.top_ppmi().by_word.row(word).iter().map(|&column| (column, 1.0)),
            ),
            Measure::Luce => normalize(space.compute_ppmi(word)),
            _ => space.compute_vector(word),
        };
        let total = match row_sum {
            Some(row_sum) => cue_vector.dot_dense(row_sum),
            None => cue_vector.data().iter().sum(),
        };
        let target_vector =
            if measure == Measure::Weeds { cue_vector.map(|_| 1.0) } else { cue_vector.clone() };
        (cue_vector.nnz() > 0).then_some(Self { cue_vector, target_vector, total })
    }
}

impl FeatureScorer {
    pub fn new(
        measure: Measure,
        space: &Space,
        words: &[u32],
        row_sum: &OnceBox<Array1<f64>>,
    ) -> Self {
        let row_sum =
            (measure == Measure::Luce).then(|| row_sum.get_or_init(|| sum_unit_rows(space).into()));
        let words = words
            .par_iter()
            .filter_map(|&word| Some((word, WordFeatures::new(measure, space, word, row_sum)?)));
        Self { measure, words: words.collect() }
    }

    fn compute_score(&self, product: f64, [cue_total, target_total]: [f64; 2]) -> f64 {
        match self.measure {
            Measure::Contrast | Measure::Ratio => compute_tversky(
                self.measure == Measure::Ratio,
                product,
                [cue_total - product, target_total - product],
            ),
            Measure::Luce | Measure::Weeds => (product / cue_total).min(1.0),
            _ => product.min(1.0),
        }
    }
}

/// Returns the sum of the normalized, untruncated PPMI rows of all words.
fn sum_unit_rows(space: &Space) -> Array1<f64> {
    let context_count = space.model().contexts().len();
    let words = (0..space.model().words().len() as u32).into_par_iter();
    let partial_sums = words.fold_chunks(
        ROWS_PER_CHUNK,
        || Array1::zeros(context_count),
        |mut sum: Array1<f64>, word| {
            for (column, value) in normalize_entries(space.weighter().weigh_row(word)) {
                sum[column as usize] += value;
            }
            sum
        },
    );
    let partial_sums: Vec<_> = partial_sums.collect();
    partial_sums.iter().fold(Array1::zeros(context_count), |sum, partial_sum| sum + partial_sum)
}

impl Scorer for FeatureScorer {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        let cue = self.words.get(&cue)?;
        let target = self.words.get(&target)?;
        let product = cue.cue_vector.dot(&target.target_vector);
        Some(self.compute_score(product, [cue.total, target.total]))
    }

    fn score_matrix(&self, cues: &[u32], targets: &[u32]) -> Array2<f32> {
        let missing = WordFeatures {
            cue_vector: Vector::empty(0),
            target_vector: Vector::empty(0),
            total: f64::NAN,
        };
        let [cues, targets] = [cues, targets]
            .map(|words| words.iter().map(|word| self.words.get(word).unwrap_or(&missing)));
        let (cue_vectors, cue_totals): (Vec<_>, Vec<_>) =
            cues.map(|cue| (&cue.cue_vector, cue.total)).unzip();
        let (target_vectors, target_totals): (Vec<_>, Vec<_>) =
            targets.map(|target| (&target.target_vector, target.total)).unzip();
        let mut scores =
            vector::compute_products(&cue_vectors, &vector::stack_rows(&target_vectors));
        for ((row, column), value) in scores.indexed_iter_mut() {
            let totals = [cue_totals[row], target_totals[column]];
            *value = if totals.iter().any(|total| total.is_nan()) {
                f32::NAN
            } else {
                self.compute_score((*value).into(), totals) as f32
            };
        }
        scores
    }
}

/// Scores by the cosine of two words' vectors after the projection of a lens.
pub struct ProjectedCosineScorer {
    lens: Arc<Lens>,
    words: HashMap<u32, ProjectedVector>,
}

impl ProjectedCosineScorer {
    pub fn new(lens: &Arc<Lens>, space: &Space, words: &[u32]) -> Self {
        let words = words
            .par_iter()
            .filter_map(|&word| Some((word, lens.project_vector(space.compute_vector(word))?)));
        Self { lens: lens.clone(), words: words.collect() }
    }
}

impl Scorer for ProjectedCosineScorer {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        Some(self.lens.compute_projected_cosine(self.words.get(&cue)?, self.words.get(&target)?))
    }
}

/// Scores by the relative frequency of the target, or its probability given the cue.
pub struct CountScorer {
    model: Model,
    counts: CsrMatrix,
    /// The context columns that represent each word, or `None` for [`Measure::Frequency`].
    columns: Option<HashMap<u32, Vec<u32>>>,
    is_smoothed: bool,
    token_count: f64,
}

impl CountScorer {
    pub fn new(measure: Measure, model: &Model, words: &[u32]) -> Result<Self> {
        let columns = words.iter().map(|&word| (word, model.find_word_contexts(word)));
        Ok(Self {
            model: model.clone(),
            counts: model.counts()?.csr().clone(),
            columns: (measure != Measure::Frequency).then(|| columns.collect()),
            is_smoothed: measure == Measure::Smoothed,
            token_count: model.frequencies().iter().sum(),
        })
    }
}

impl Scorer for CountScorer {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        let model = &self.model;
        let Some(columns) = &self.columns else {
            let frequency = model.frequencies().get(target as usize)?;
            return (self.token_count > 0.0).then(|| frequency / self.token_count);
        };
        let columns = columns.get(&target)?;
        let row_sum = model.marginals().row_sums.get(cue as usize)?;
        let pair_count: f64 = columns.iter().map(|&column| self.counts.get(cue, column)).sum();
        let pseudocount = if self.is_smoothed { SMOOTHING } else { 0.0 };
        let total = row_sum + pseudocount * model.words().len() as f64;
        (!columns.is_empty() && total > 0.0).then(|| (pair_count + pseudocount) / total)
    }
}
