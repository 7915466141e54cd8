//! The probability of a response given a cue in free association.

mod affinity;
mod cache;
mod column_index;
mod fitted;
mod salience;

use std::sync::Arc;

use foldhash::HashMap;
use ndarray::{ArcArray1, Array2};
use polysem_io::{Progress, Result};
use polysem_matrix::internal::select_top_k;
use polysem_matrix::{Model, ScoredWord};

pub use cache::AssociationCache;
pub use fitted::Fitted;

use crate::norms::check_word_indices;
use crate::scorer::{Scorer, Scores};
use affinity::{Affinity, AffinityTargets};

/// The number of most frequent words that are responses of a fitted measure by default.
pub const DEFAULT_RESPONSE_COUNT: usize = 8000;
/// The maximum number of affinities that are held while the normalizing sums are computed.
const MAX_TABLE_ENTRIES: usize = 1 << 24;

/// P(*b* | *a*) = affinity(*a*, *b*) × weight(*b*) / *Z*(*a*), where *Z* sums over the responses.
///
/// Affinity is symmetric, so all asymmetry is in one number for each word. With a [`Fitted`]
/// measure, ln P(*b* | *a*) − ln P(*a* | *b*) is the difference of the two words' saliences.
///
/// Without a fitted measure every word is a response. With one, a target outside its responses
/// has no score. Affinity comes from the counts, whatever the model's weighting.
///
/// It shares ownership of the model, so it is `Send + Sync + 'static` and cheap to clone.
///
/// ```
/// use polysem_io::{Progress, Source};
/// use polysem_subspace::Association;
///
/// let text = Source::text("otter river\notter river\nheron river\notter eel");
/// let progress = Progress::default();
/// let model = polysem_corpus::count(&[text], &Default::default(), &progress)?;
/// let otter = model.lookup_word("otter")?;
/// let ranked = Association::new(&model, None, &[otter], &progress)?.rank_associates(otter, 10);
/// assert!(ranked.len() == 3 && (ranked.iter().map(|(_, p)| p).sum::<f64>() - 1.0).abs() < 1e-6);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Association {
    affinity: Affinity,
    responses: Arc<AffinityTargets>,
    response_weights: ArcArray1<f32>,
    /// The weight of each word of the model, or NaN if it is not a response.
    weights_by_word: Arc<[f32]>,
    /// The words that can be scored.
    panel: Arc<AffinityTargets>,
    panel_indices: Arc<HashMap<u32, usize>>,
    /// The *Z* of each panel word.
    normalizers: Arc<[f32]>,
}

impl Association {
    /// Returns the sorted indices of the 8,000 most frequent words of `model` and of `extra_words`.
    pub fn select_default_responses(model: &Model, extra_words: &[u32]) -> Vec<u32> {
        let most_frequent =
            select_top_k((0..).zip(model.frequencies().iter().copied()), DEFAULT_RESPONSE_COUNT);
        let words =
            most_frequent.into_iter().map(|(word, _)| word).chain(extra_words.iter().copied());
        std::collections::BTreeSet::from_iter(words).into_iter().collect()
    }

    /// Prepares to score any pairs of `words`. Without `fitted`, a weight is a power of frequency.
    ///
    /// # Errors
    ///
    /// Fails if `model` has no counts, if `fitted` is of another vocabulary, if a word index is
    /// out of range, or if `progress` is cancelled.
    pub fn new(
        model: &Model,
        fitted: Option<&Fitted>,
        words: &[u32],
        progress: &Progress,
    ) -> Result<Self> {
        let affinity = Affinity::new(model)?;
        let fitted = fitted.map(|fitted| fitted.require_vocabulary(model)).transpose()?;
        let mut weights_by_word = vec![f32::NAN; model.words().len()];
        let responses: Vec<u32> = match fitted {
            Some(fitted) => fitted.responses.to_vec(),
            None => (0..model.words().len() as u32).collect(),
        };
        for (index, &word) in responses.iter().enumerate() {
            weights_by_word[word as usize] = match fitted {
                Some(fitted) => fitted.weights[index],
                None => model.frequencies()[word as usize].powf(fitted::FREQUENCY_EXPONENT),
            } as f32;
        }
        let response_weights: ArcArray1<f32> =
            responses.iter().map(|&word| weights_by_word[word as usize]).collect();
        let without_words = Self {
            responses: affinity.prepare_targets(&responses, progress)?.into(),
            panel: affinity.prepare_targets(&[], progress)?.into(),
            affinity,
            response_weights,
            weights_by_word: weights_by_word.into(),
            panel_indices: Arc::default(),
            normalizers: Arc::default(),
        };
        without_words.with_words(words, progress)
    }

    /// Returns an association that scores any pairs of `words`, and shares these responses.
    ///
    /// # Errors
    ///
    /// Fails if a word index is out of range, or if `progress` is cancelled.
    pub fn with_words(&self, words: &[u32], progress: &Progress) -> Result<Self> {
        check_word_indices("words", words, self.weights_by_word.len())?;
        let mut normalizers = Vec::with_capacity(words.len());
        for cues in words.chunks(MAX_TABLE_ENTRIES.div_ceil(self.response_weights.len().max(1))) {
            let affinities = self.affinity.compute_table(cues, &self.responses, progress);
            progress.advance(0)?;
            normalizers.extend(affinities.dot(&self.response_weights));
        }
        Ok(Self {
            panel: self.affinity.prepare_targets(words, progress)?.into(),
            panel_indices: Arc::new(words.iter().copied().zip(0..).collect()),
            normalizers: normalizers.into(),
            ..self.clone()
        })
    }

    /// Indexes the responses by context, for this association and all that share its responses.
    pub(crate) fn build_column_index(&self) {
        self.responses.build_column_index();
    }

    /// Like [`rank_associates`](Self::rank_associates), by label.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`](crate::Error::UnknownLabel) if the model lacks `cue`.
    pub fn find_associates(&self, cue: &str, limit: usize) -> Result<Vec<ScoredWord>> {
        let model = &self.affinity.model;
        Ok(ScoredWord::from_ranking(
            model.words(),
            &self.rank_associates(model.lookup_word(cue)?, limit),
        ))
    }

    /// Returns the `limit` most probable responses to the word index `cue`, with their probabilities.
    ///
    /// # Panics
    ///
    /// Panics if `cue` is out of range.
    pub fn rank_associates(&self, cue: u32, limit: usize) -> Vec<(u32, f64)> {
        let affinities = self.affinity.compute_table(&[cue], &self.responses, &Progress::default());
        let row = &affinities.row(0) * &self.response_weights;
        let sum = row.sum();
        let scored = self.responses.words.iter().zip(row).filter(|&(_, score)| score > 0.0);
        select_top_k(scored.map(|(&word, score)| (word, (score / sum).into())), limit)
    }

    /// Normalizes the `affinity` of two panel words. The result is NaN if it is undefined.
    fn compute_probability(&self, affinity: f32, cue_index: usize, target_index: usize) -> f32 {
        let target = self.panel.words[target_index];
        affinity * self.weights_by_word[target as usize] / self.normalizers[cue_index]
    }
}

impl Scorer for Association {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        let cue_index = *self.panel_indices.get(&cue)?;
        let target_index = *self.panel_indices.get(&target)?;
        let affinity = self.affinity.compute_pair(&self.panel, [cue_index, target_index]);
        let probability = self.compute_probability(affinity, cue_index, target_index);
        // Rounding can take the probability of a cue's only response past 1.
        probability.is_finite().then(|| probability.min(1.0).into())
    }

    fn score_matrix(&self, cues: &[u32], targets: &[u32]) -> Array2<f32> {
        let affinities = self.affinity.compute_table(cues, &self.panel, &Progress::default());
        let [cue_indices, target_indices] = [cues, targets]
            .map(|words| Vec::from_iter(words.iter().map(|word| self.panel_indices.get(word))));
        Array2::from_shape_fn((cues.len(), targets.len()), |(row, column)| {
            match (cue_indices[row], target_indices[column]) {
                (Some(&cue), Some(&target)) => {
                    self.compute_probability(affinities[[row, target]], cue, target)
                }
                _ => f32::NAN,
            }
        })
    }

    /// If only one of the words is a response, the other direction is NaN.
    fn score_both_directions(&self, a: u32, b: u32) -> Option<Scores> {
        match (self.score(a, b), self.score(b, a)) {
            (None, None) => None,
            (forward, backward) => Some(Scores {
                forward: forward.unwrap_or(f64::NAN),
                backward: backward.unwrap_or(f64::NAN),
            }),
        }
    }
}
