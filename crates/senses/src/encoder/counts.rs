//! The default encoder: occurrence vectors from a model's own counts.

use std::sync::Arc;

use ndarray::Array2;
use polysem_corpus::Tokenizer;
use polysem_corpus::internal::{
    DIMENSIONS, DenseVector, FRAME_RADIUS, OccurrenceSample, QuantizedVector, WordVectors,
    compute_weighted_sum, prefetch_vector,
};
use polysem_io::{Progress, Result};
use polysem_linalg::{add_scaled, normalize_vector};
use polysem_matrix::{Model, TokenStream};

use super::{ClusteringOptions, Encoding, Linkage, OccurrenceEncoder};
use crate::sampling::sample_indices;
use crate::tagging::{ContextWindow, WINDOW_RADIUS};
use crate::{SenseFinder, Space, TextOccurrence};

/// The relative frequency at which a context word has half the weight of a rare one.
const HALF_WEIGHT_FREQUENCY: f64 = 6e-4;
/// A context word's weight is proportional to `BASE_WEIGHT + PPMI^PPMI_EXPONENT`.
const BASE_WEIGHT: f32 = 0.7;
const PPMI_EXPONENT: f32 = 0.75;
/// A context word's weight is proportional to `distance^DISTANCE_EXPONENT`.
const DISTANCE_EXPONENT: f32 = -0.35;
/// The weights of the frame and of each adjacent word, relative to a topic weight of 1.
const FRAME_WEIGHT: f32 = 0.5;
const ADJACENT_WEIGHT: f32 = 0.2;

/// Encodes an occurrence by the SVD vectors of the words around it. It needs no download.
///
/// An occurrence's vector is the sum of three parts:
///
/// - its *topic*: the words within 20 tokens, weighted by rarity, distance and PPMI with the word;
/// - its *frame*: the words that usually stand in its position, given each of the four nearest;
/// - the two adjacent words, with their coordinates rotated to mark the side (Sahlgren, Holst and
///   Kanerva 2008).
///
/// Its features are the words nearest to that vector.
#[derive(Clone, Debug)]
pub struct CountEncoder {
    pub(super) space: Space,
    pub(crate) word_vectors: WordVectors,
    /// The sampled positions and the text, if the model has an occurrence index.
    pub(crate) index: Option<(OccurrenceSample, TokenStream)>,
    rarities: Arc<[f32]>,
    tokenizer: Tokenizer,
}

impl CountEncoder {
    /// The [name](OccurrenceEncoder::name) of this encoder.
    pub const NAME: &str = "counts";
    /// The minimum number of occurrences for [`Linkage::Overlap`].
    pub(crate) const MIN_OCCURRENCES: usize = 50;

    /// Returns the encoder of `model`. Without an occurrence index, it computes word vectors, and
    /// has neither frames nor background occurrences.
    ///
    /// # Errors
    ///
    /// Fails if a file of the model is corrupt, or if `progress` is cancelled.
    pub fn new(model: &Model, progress: &Progress) -> Result<Self> {
        model.report_missing_index(progress);
        Self::from_space(&Space::with_progress(model, progress)?, progress)
    }

    /// Like [`new`](Self::new), and shares the data of `finder`.
    ///
    /// # Errors
    ///
    /// Fails as [`new`](Self::new) does.
    pub fn from_finder(finder: &SenseFinder, progress: &Progress) -> Result<Self> {
        finder.counts.clone().map_or_else(|| Self::from_space(&finder.space, progress), Ok)
    }

    pub(crate) fn from_space(space: &Space, progress: &Progress) -> Result<Self> {
        let model = &space.model;
        let index = match OccurrenceSample::get_token_stream(model)? {
            Some(text) => Some((OccurrenceSample::open(model, text, progress)?, text.clone())),
            None => None,
        };
        let word_vectors = match &index {
            Some((sample, _)) => sample.vectors.clone(),
            None => WordVectors::new(model, progress)?,
        };
        let half_count = HALF_WEIGHT_FREQUENCY * model.frequencies().iter().sum::<f64>();
        let frequencies = model.frequencies().iter();
        Ok(Self {
            space: space.clone(),
            word_vectors,
            index,
            rarities: frequencies.map(|count| (half_count / (half_count + count)) as f32).collect(),
            tokenizer: Tokenizer::for_model(model),
        })
    }

    /// Returns at most about `limit` occurrences of `forms` as `(position, form)`,
    /// in the order of the text. Each form's proportion is that of its frequency.
    pub(crate) fn sample_positions(&self, forms: &[u32], limit: usize) -> Vec<(u32, u32)> {
        let Some((sample, _)) = &self.index else { return Vec::new() };
        let frequencies = self.space.model.frequencies();
        let total: f64 = forms.iter().map(|&form| frequencies[form as usize]).sum();
        let mut occurrences = Vec::new();
        for &form in forms {
            let positions = sample.positions(form);
            let quota = (limit as f64 * frequencies[form as usize] / total).round() as usize;
            let indices = sample_indices(positions.len(), quota);
            occurrences.extend(indices.into_iter().map(|index| (positions[index], form)));
        }
        occurrences.sort_unstable();
        occurrences
    }

    /// Returns the context of each result of [`sample_positions`](Self::sample_positions).
    pub(crate) fn read_windows(&self, occurrences: &[(u32, u32)]) -> Vec<ContextWindow> {
        let Some((_, text)) = &self.index else { return Vec::new() };
        let positions = Vec::from_iter(occurrences.iter().map(|&(position, _)| position));
        text.gather_windows(&positions).into_iter().map(ContextWindow).collect()
    }

    /// Returns a unit row for each of `windows` around one of `forms`, or a zero row where no
    /// context word is known.
    pub(crate) fn embed(&self, forms: &[u32], windows: &[ContextWindow]) -> Array2<f32> {
        let weights = self.compute_word_weights(forms);
        let decay = std::array::from_fn(|gap| (gap as f32 + 1.0).powf(DISTANCE_EXPONENT));
        let mut rows = Vec::with_capacity(windows.len());
        let mut current = WeightedVectors::default();
        let mut next = WeightedVectors::default();
        // Each occurrence is summed while the vectors of the next are being prefetched.
        for (index, window) in windows.iter().enumerate() {
            self.gather_vectors(window, &weights, &decay, &mut next);
            if index > 0 {
                rows.push(current.sum());
            }
            std::mem::swap(&mut current, &mut next);
        }
        if !windows.is_empty() {
            rows.push(current.sum());
        }
        rows.into()
    }

    /// Returns the weight of each word as a context of `forms`, which have 0 themselves.
    fn compute_word_weights(&self, forms: &[u32]) -> Vec<f32> {
        let mut weights = Vec::from_iter(self.rarities.iter().map(|rarity| BASE_WEIGHT * rarity));
        // Column indices equal word indices only in a model of windows.
        if self.space.model.origin().is_windowed() {
            let frequencies = self.space.model.frequencies();
            let total: f64 = forms.iter().map(|&form| frequencies[form as usize]).sum();
            for &form in forms {
                let proportion = (frequencies[form as usize] / total) as f32;
                self.space.top_ppmi.vectors.for_each_in_row(form, |column, ppmi| {
                    let association = (ppmi.max(0.0) as f32).powf(PPMI_EXPONENT);
                    weights[column as usize] +=
                        proportion * self.rarities[column as usize] * association;
                });
            }
        }
        // A form's own vector mixes all of its senses.
        for &form in forms {
            weights[form as usize] = 0.0;
        }
        weights
    }

    fn gather_vectors<'a>(
        &'a self,
        window: &ContextWindow,
        weights: &[f32],
        decay: &[f32; WINDOW_RADIUS],
        output: &mut WeightedVectors<'a>,
    ) {
        let vectors = self.word_vectors.rows();
        let frames = self.index.as_ref().map_or(&[][..], |(sample, _)| sample.frames.rows());
        output.topic.clear();
        output.frame.clear();
        output.adjacent = [None; 2];
        for (side, words) in window.0.iter().enumerate() {
            for (gap, word) in words.iter().map(|&word| word as usize).enumerate() {
                let Some(&weight) = weights.get(word).filter(|&&weight| weight > 0.0) else {
                    continue;
                };
                output.topic.push((&vectors[word], weight * decay[gap]));
                prefetch_vector(&vectors[word]);
                if gap == 0 {
                    output.adjacent[side] = Some(&vectors[word]);
                }
                // `frames` has the shape [word, side, gap]. The target is on the opposite side of
                // the context word, hence `1 - side`.
                if gap < FRAME_RADIUS
                    && let Some(frame) = frames.get((2 * word + 1 - side) * FRAME_RADIUS + gap)
                {
                    output.frame.push((frame, 1.0));
                    prefetch_vector(frame);
                }
            }
        }
    }

    /// Returns the indices of `word` and of its forms in `occurrences` that the model has.
    fn find_forms(&self, word: &str, occurrences: &[TextOccurrence]) -> Vec<u32> {
        let words = self.space.model.words();
        if self.tokenizer.has_forms() {
            // A lemma has no other rows, except one for each of its parts of speech.
            let index = self.space.model.lookup_word(word);
            return index.map_or_else(|_| words.find_tagged(word), |index| vec![index]);
        }
        let labels = occurrences.iter().map(TextOccurrence::form).chain([word]);
        let mut forms = Vec::from_iter(labels.filter_map(|label| words.find(label)));
        forms.sort_unstable();
        forms.dedup();
        forms
    }

    fn tokenize_window(&self, occurrence: &TextOccurrence) -> ContextWindow {
        let [before, after] = [occurrence.before(), occurrence.after()].map(|text| {
            let mut indices = Vec::new();
            self.tokenizer.visit_tokens(text, |token| {
                indices.push(self.space.model.words().position(token).unwrap_or(u32::MAX));
            });
            indices
        });
        ContextWindow::new(&before, &after)
    }
}

impl OccurrenceEncoder for CountEncoder {
    fn name(&self) -> String {
        Self::NAME.to_owned()
    }

    fn encode(&self, word: &str, occurrences: &[TextOccurrence], _: &Progress) -> Result<Encoding> {
        let forms = self.find_forms(word, occurrences);
        let windows =
            Vec::from_iter(occurrences.iter().map(|occurrence| self.tokenize_window(occurrence)));
        let vectors = self.embed(&forms, &windows);
        Ok(self.predict_substitutes(&forms, &windows, vectors.view()).with_vectors(vectors))
    }

    fn encode_background(&self, word: &str, occurrences: &[TextOccurrence]) -> Option<Array2<f32>> {
        let forms = self.find_forms(word, occurrences);
        let positions = self.sample_positions(&forms, self.sample_size());
        (positions.len() >= Self::MIN_OCCURRENCES)
            .then(|| self.embed(&forms, &self.read_windows(&positions)))
    }

    fn select_clustering(&self, occurrence_count: usize) -> ClusteringOptions {
        let options = ClusteringOptions {
            feature_weight: 0.0,
            adapts_threshold: false,
            ..ClusteringOptions::default()
        };
        if occurrence_count < Self::MIN_OCCURRENCES {
            return ClusteringOptions { threshold: 0.08, min_count: 2, ..options };
        }
        // The word vectors of a small corpus share more noise, so its occurrences look more alike.
        const LARGE_TOKEN_COUNT: f64 = 3e7;
        let token_count = self.space.token_count;
        let noise_factor = (LARGE_TOKEN_COUNT / token_count).powf(1.0 / 6.0).clamp(1.0, 1.5);
        ClusteringOptions {
            linkage: Linkage::Overlap,
            threshold: 0.27 * noise_factor,
            min_count: 10,
            min_share: 0.007,
            prior_weight: 0.035,
            ..options
        }
    }

    fn sample_size(&self) -> usize {
        1500
    }
}

/// The terms of one occurrence's vector.
#[derive(Default)]
struct WeightedVectors<'a> {
    topic: Vec<(&'a QuantizedVector, f32)>,
    frame: Vec<(&'a QuantizedVector, f32)>,
    adjacent: [Option<&'a QuantizedVector>; 2],
}

impl WeightedVectors<'_> {
    fn sum(&mut self) -> DenseVector {
        // Divide each frame by the square root of its norm, so that no single frame dominates.
        for (frame, weight) in &mut self.frame {
            let squared_norm: i32 = frame.iter().map(|&value| i32::from(value).pow(2)).sum();
            *weight = (squared_norm.max(1) as f32).sqrt().sqrt().recip();
        }
        let mut sum = compute_weighted_sum(&self.topic);
        let mut frame = compute_weighted_sum(&self.frame);
        normalize_vector(&mut sum);
        normalize_vector(&mut frame);
        add_scaled(&mut sum, &frame, FRAME_WEIGHT);
        for (side, vector) in self.adjacent.iter().enumerate() {
            if let Some(vector) = vector {
                let vector = compute_weighted_sum(&[(vector, 1.0)]);
                // Rotate the coordinates by one third for the left word, and two for the right.
                let shift = (side + 1) * DIMENSIONS / 3;
                let (head, tail) = vector.split_at(DIMENSIONS - shift);
                add_scaled(&mut sum[shift..], head, ADJACENT_WEIGHT);
                add_scaled(&mut sum[..shift], tail, ADJACENT_WEIGHT);
            }
        }
        normalize_vector(&mut sum);
        sum
    }
}
