//! The features of the count encoder: the words that fit each occurrence best.

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use polysem_corpus::internal::{DenseVector, FRAME_RADIUS, compute_weighted_sum};
use polysem_io::internal::strip_tag;
use polysem_linalg::{
    SphericalClusters, compute_row_products, dot, iter_rows, normalize_vector, select_kmeans_seeds,
};
use polysem_matrix::internal::{retain_top_k, select_top_k};

use super::{CountEncoder, Encoding};
use crate::sampling::sample_indices;
use crate::tagging::ContextWindow;

/// The maximum number of context words and associated words among which candidates are searched.
const MAX_POOL_SIZE: usize = 1000;
/// The minimum relative frequency of a candidate. Rarer words are too obscure to define a sense.
const MIN_FREQUENCY: f64 = 3e-6;
/// The range of the number of probes: k-means centroids whose nearest words are the candidates.
const MIN_PROBE_COUNT: usize = 6;
const MAX_PROBE_COUNT: usize = 16;
const MAX_PROBE_SAMPLE_SIZE: usize = 500;
const OCCURRENCES_PER_PROBE: usize = 40;
const CANDIDATES_PER_PROBE: usize = 16;
const PROBE_KMEANS_ITERATIONS: usize = 2;
/// The exclusive lower bound on a candidate's dot product with a probe.
const MIN_CANDIDATE_SCORE: f64 = 0.1;
/// The weight of the target word's own vector in a probe.
const TARGET_WEIGHT: f32 = 0.2;
/// The weight of the cosine of a candidate's frames with the target's, which favours its word class.
const WORD_CLASS_WEIGHT: f32 = 0.15;
const MAX_SUBSTITUTE_COUNT: usize = 24;

impl CountEncoder {
    /// Returns the substitutes of each occurrence of `forms`, given its window and its row of `vectors`.
    pub(crate) fn predict_substitutes(
        &self,
        forms: &[u32],
        windows: &[ContextWindow],
        vectors: ArrayView2<f32>,
    ) -> Encoding {
        let words = self.select_candidates(&self.collect_pool(forms, windows), forms, vectors);
        let target_frames = self.sum_adjacent_frames(forms);
        let biases = Array1::from_iter(words.iter().map(|&word| {
            let frames = self.sum_adjacent_frames(&[word]);
            WORD_CLASS_WEIGHT * dot(frames.as_flattened(), target_frames.as_flattened()) / 2.0
        }));
        let scores = compute_row_products(vectors, self.unpack_vectors(&words).view()) + biases;

        let substitute_count = words.len().div_ceil(4).min(MAX_SUBSTITUTE_COUNT);
        let mut features = vec![Vec::new(); vectors.nrows()];
        let mut buffer = Vec::new();
        for (row, scores) in iter_rows(scores.view()).enumerate() {
            if vectors.row(row).iter().any(|&value| value != 0.0) {
                features[row] = dispatch!(Level::new(), _simd => select_top_scores(scores, substitute_count, &mut buffer));
            }
        }
        let feature_labels = words.iter().map(|&word| &self.space.model.words()[word]).collect();
        Encoding { feature_labels, features, ..Encoding::default() }
    }

    /// Returns the most informative words of `windows`, and the contexts of `forms` in the model.
    fn collect_pool(&self, forms: &[u32], windows: &[ContextWindow]) -> Vec<u32> {
        let model = &self.space.model;
        let mut counts = vec![0.0f32; model.words().len()];
        for &word in windows.iter().flat_map(|window| window.0.as_flattened()) {
            if let Some(count) = counts.get_mut(word as usize) {
                *count += 1.0;
            }
        }
        for &form in forms.iter().filter(|_| model.origin().is_windowed()) {
            self.space
                .top_ppmi
                .vectors
                .for_each_in_row(form, |column, _| counts[column as usize] += 1.0);
        }
        // A word ranks by how far its count exceeds its frequency, as in a chi-squared test.
        let min_frequency = MIN_FREQUENCY * self.space.token_count;
        let mut scored = Vec::new();
        for ((word, &count), &frequency) in (0..).zip(&counts).zip(model.frequencies()) {
            if count > 0.0 && frequency >= min_frequency {
                scored.push((word, f64::from(count * count) / frequency));
            }
        }
        retain_top_k(&mut scored, MAX_POOL_SIZE);
        scored.into_iter().map(|(word, _)| word).collect()
    }

    /// Returns the unit vector of each of `words`.
    fn unpack_vectors(&self, words: &[u32]) -> Array2<f32> {
        let table = self.word_vectors.rows();
        let rows = words.iter().map(|&word| {
            let mut vector = compute_weighted_sum(&[(&table[word as usize], 1.0)]);
            normalize_vector(&mut vector);
            vector
        });
        Vec::from_iter(rows).into()
    }

    /// Returns the content words of `pool` that are nearest to some cluster of `vectors`.
    fn select_candidates(&self, pool: &[u32], forms: &[u32], vectors: ArrayView2<f32>) -> Vec<u32> {
        if vectors.is_empty() || pool.is_empty() {
            return Vec::new();
        }
        let probe_count =
            (vectors.nrows() / OCCURRENCES_PER_PROBE).clamp(MIN_PROBE_COUNT, MAX_PROBE_COUNT);
        let sample =
            vectors.select(Axis(0), &sample_indices(vectors.nrows(), MAX_PROBE_SAMPLE_SIZE));
        let seeds = select_kmeans_seeds(sample.view(), probe_count);
        let mut probes =
            SphericalClusters::from_seeds(sample.view(), seeds.view(), PROBE_KMEANS_ITERATIONS)
                .centroids
                .directions;
        let target = self.word_vectors.compute_unit_sum(forms.iter().map(|&form| (form, 1.0)));
        probes.scaled_add(TARGET_WEIGHT, &ndarray::aview1(&target));

        let scores = compute_row_products(self.unpack_vectors(pool).view(), probes.view());
        let mut words = Vec::new();
        for column in scores.columns() {
            let scored = pool.iter().zip(column).map(|(&word, &score)| (word, f64::from(score)));
            let nearest = select_top_k(
                scored.filter(|&(_, score)| score > MIN_CANDIDATE_SCORE),
                CANDIDATES_PER_PROBE,
            );
            words.extend(nearest.into_iter().map(|(word, _)| word));
        }
        words.sort_unstable();
        words.dedup();
        let labels = self.space.model.words();
        // A label of one byte is an initial or a symbol.
        words.retain(|&word| {
            strip_tag(&labels[word]).len() > 1
                && !self.space.is_function_word(word)
                && forms
                    .iter()
                    .all(|&form| !is_inflection(strip_tag(&labels[word]), strip_tag(&labels[form])))
        });
        words
    }

    /// Returns the unit mean vectors of the words just before `words`, and just after them.
    fn sum_adjacent_frames(&self, words: &[u32]) -> [DenseVector; 2] {
        let frames = self.index.as_ref().map_or(&[][..], |(sample, _)| sample.frames.rows());
        [0, 1].map(|side| {
            let rows = words.iter().map(|&word| (2 * word as usize + side) * FRAME_RADIUS);
            let terms = Vec::from_iter(rows.filter_map(|row| Some((frames.get(row)?, 1.0))));
            let mut sum = compute_weighted_sum(&terms);
            normalize_vector(&mut sum);
            sum
        })
    }
}

/// Returns whether the two words are equal, or differ only by a short suffix of letters.
fn is_inflection(first: &str, second: &str) -> bool {
    let suffix = first.strip_prefix(second).or_else(|| second.strip_prefix(first));
    suffix.is_some_and(|suffix| suffix.len() <= 2 && !suffix.contains(char::is_numeric))
}

/// Returns the `count` highest of `scores` in ascending order of index, with any that are within
/// 1/512 of the last. `buffer` is scratch space.
#[inline(always)]
fn select_top_scores(
    scores: &[f32],
    count: usize,
    buffer: &mut Vec<(u32, f32)>,
) -> Vec<(u32, f32)> {
    // Bisection on the threshold has no unpredictable branch, unlike a partial sort.
    // Eleven steps narrow the range from -2 to 2 down to 1/512.
    let mut threshold = -2.0;
    for step in (0..11).map(|halving_count| 2.0 / (1 << halving_count) as f32) {
        let above_count: u32 =
            scores.iter().map(|&score| u32::from(score >= threshold + step)).sum();
        threshold += step * f32::from(above_count as usize >= count);
    }
    buffer.resize(scores.len(), (0, 0.0));
    let mut length = 0;
    for (index, &score) in (0..).zip(scores) {
        buffer[length] = (index, score);
        length += usize::from(score >= threshold);
    }
    buffer[..length].to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn select_top_scores_equals_sorting() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut scores =
                Vec::from_iter((-60..rng.i8(-59..60)).map(|step| f32::from(step) / 50.0));
            let count = rng.usize(1..=scores.len());
            let min_score = scores[scores.len() - count];
            rng.shuffle(&mut scores);
            let expected = (0..).zip(scores.clone()).filter(|&(_, score)| score >= min_score);
            assert_eq!(
                select_top_scores(&scores, count, &mut Vec::new()),
                Vec::from_iter(expected)
            );
        }
    }
}
