//! Free recall: a random walk from word to word.

use polysem_geometry::CandidateFilter;
use polysem_io::{Error, Labels, Progress, Result};
use polysem_subspace::{LensView, Metric};
use serde::{Deserialize, Serialize};

use crate::sampling::sample_softmax;

/// The upper bound on `length`. With a finite `span`, a walk never runs out of candidates.
const MAX_LENGTH: usize = 100_000;

/// A vocabulary with a similarity function, on which [`Recall`] walks.
pub trait RecallSpace {
    /// Returns the vocabulary.
    fn words(&self) -> &Labels;

    /// Returns the temperature that suits the scale of the similarities.
    fn default_temperature(&self) -> f64;

    /// Returns the candidates under the default [`CandidateFilter`], or `None` for all words.
    fn default_candidates(&self) -> Option<&[u32]> {
        None
    }

    /// Returns the similarity of each word to `word`, with NaN where it is undefined.
    ///
    /// # Errors
    ///
    /// Fails if `word` cannot be a cue, as when its vector is zero.
    fn compute_similarities(&self, word: u32) -> Result<Vec<f32>>;
}

impl RecallSpace for LensView {
    fn words(&self) -> &Labels {
        self.space().words()
    }

    fn default_temperature(&self) -> f64 {
        0.02
    }

    fn compute_similarities(&self, word: u32) -> Result<Vec<f32>> {
        self.compute_cosines(word)
    }
}

impl RecallSpace for Metric {
    fn words(&self) -> &Labels {
        self.mapped_space().words()
    }

    fn default_temperature(&self) -> f64 {
        1.0
    }

    fn default_candidates(&self) -> Option<&[u32]> {
        Some(self.responses())
    }

    fn compute_similarities(&self, word: u32) -> Result<Vec<f32>> {
        self.compute_negated_distances(word)
    }
}

/// One step of a [`Recall`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RecalledWord {
    /// The word.
    pub word: String,
    /// The probability with which it was sampled.
    #[serde(rename = "chance")]
    pub probability: f64,
}

/// A random walk by equation 4 of Asakawa and Kondo. Each word is sampled with a probability
/// proportional to exp(similarity to the previous word / temperature), from the candidates that are
/// not in memory. A step computes the similarity to every word of the vocabulary.
///
/// ```
/// use ndarray::array;
/// use polysem_geometry::WordSpace;
/// use polysem_subspace::Lens;
/// use polysem_tasks::Recall;
///
/// let words = ["dog", "wolf", "bear"].into_iter().collect();
/// let space = WordSpace::from_dense(words, array![[1.0, 0.0], [2.0, 1.0], [1.0, 2.0]].view())?;
/// let recall = Recall { temperature: Some(0.0), ..Recall::default() };
/// let view = Lens::Identity.view(&space, true);
/// assert_eq!(recall.sample_sequence(&view, Some(0), &[0, 1, 2])?, [(1, 1.0), (2, 1.0)]);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recall {
    /// The maximum number of words to generate, up to 100,000.
    pub length: usize,
    /// The softmax temperature. At 0, the most similar word is always selected. The default is that
    /// of the [`RecallSpace`].
    pub temperature: Option<f64>,
    /// The memory span: the number of most recent words, including the cue, that cannot be
    /// repeated. By default, no word is repeated.
    pub span: Option<usize>,
    /// Whether every step uses the similarity to the cue instead of to the previous word.
    pub stays_on_cue: bool,
    /// The random seed.
    pub seed: u64,
}

impl Default for Recall {
    fn default() -> Self {
        Self { length: 15, temperature: None, span: None, stays_on_cue: false, seed: 0 }
    }
}

impl Recall {
    /// Like [`sample_sequence`](Self::sample_sequence), with words given and returned by their
    /// labels.
    ///
    /// # Errors
    ///
    /// Fails if `cue` is unknown, if `filter` accepts no word, and as
    /// [`sample_sequence`](Self::sample_sequence) does.
    pub fn generate_words(
        &self,
        space: &dyn RecallSpace,
        cue: Option<&str>,
        filter: &CandidateFilter,
        progress: &Progress,
    ) -> Result<Vec<RecalledWord>> {
        let words = space.words();
        let cue = cue.map(|cue| words.require("word", cue)).transpose()?;
        let candidates = match space.default_candidates() {
            Some(candidates) if *filter == CandidateFilter::default() => candidates.to_vec(),
            _ => {
                let mask = filter.to_mask(words)?;
                (0..words.len() as u32).filter(|&word| mask[word as usize]).collect()
            }
        };
        let steps = self.sample_with_progress(space, cue, &candidates, progress)?.into_iter();
        Ok(steps
            .map(|(word, probability)| RecalledWord { word: words[word].to_owned(), probability })
            .collect())
    }

    /// Returns the indices of the sampled words, each with its probability. The sequence ends early
    /// if no candidate is left. Without a `cue`, the first word is uniform over `candidates`.
    ///
    /// # Errors
    ///
    /// Fails if `temperature`, `length` or a word index is out of range, or if `space` rejects
    /// `cue`.
    pub fn sample_sequence(
        &self,
        space: &dyn RecallSpace,
        cue: Option<u32>,
        candidates: &[u32],
    ) -> Result<Vec<(u32, f64)>> {
        self.sample_with_progress(space, cue, candidates, &Progress::default())
    }

    fn sample_with_progress(
        &self,
        space: &dyn RecallSpace,
        cue: Option<u32>,
        candidates: &[u32],
        progress: &Progress,
    ) -> Result<Vec<(u32, f64)>> {
        let temperature = self.temperature.unwrap_or(space.default_temperature());
        if !(0.0..f64::INFINITY).contains(&temperature) {
            return Err(Error::invalid_parameter(
                "temperature",
                temperature,
                "finite and at least 0",
            ));
        }
        if self.length > MAX_LENGTH {
            return Err(Error::invalid_parameter(
                "length",
                self.length,
                format!("at most {MAX_LENGTH}"),
            ));
        }
        let word_count = space.words().len();
        if let Some(word) = cue.iter().chain(candidates).find(|&&word| word as usize >= word_count)
        {
            return Err(Error::invalid_parameter("word", word, format!("less than {word_count}")));
        }
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let mut history = Vec::from_iter(cue);
        let mut steps = Vec::new();
        progress.start_stage("Recalling", self.length as u64);
        if cue.is_none() && self.length > 0 {
            let mut shuffled = candidates.to_vec();
            rng.shuffle(&mut shuffled);
            if let Some(&first) =
                shuffled.iter().find(|&&word| space.compute_similarities(word).is_ok())
            {
                history.push(first);
                steps.push((first, (candidates.len() as f64).recip()));
            }
        }
        while steps.len() < self.length
            && let Some(&current) = if self.stays_on_cue { history.first() } else { history.last() }
        {
            progress.advance(1)?;
            let mut similarities = space.compute_similarities(current)?;
            if similarities.len() != word_count {
                return Err(Error::dimension_mismatch(
                    "similarities",
                    word_count,
                    similarities.len(),
                ));
            }
            for &word in history.iter().rev().take(self.span.unwrap_or(usize::MAX)) {
                similarities[word as usize] = f32::NAN;
            }
            let scored =
                candidates.iter().map(|&word| (word, f64::from(similarities[word as usize])));
            let available_words = scored.filter(|(_, similarity)| !similarity.is_nan()).collect();
            let Some((word, probability)) = sample_softmax(available_words, temperature, &mut rng)
            else {
                break;
            };
            history.push(word);
            steps.push((word, probability));
        }
        Ok(steps)
    }
}
