//! Selecting the sense of new occurrences.

mod corpus;
mod saved;
mod stream;
mod votes;
mod window;

use std::cell::OnceCell;

use polysem_io::{Error, Progress, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use corpus::CorpusTagger;
pub use saved::SavedInventory;
pub use stream::TaggedLine;
pub use window::{ContextWindow, WINDOW_RADIUS, WindowReader};

use crate::induction::Classifier;
use crate::{Encoding, Inventory, SenseFinder, SenseLabel, TextOccurrence, Vector};

const LINES_PER_TASK: usize = 256;

/// The part of an [`Inventory`] that tags occurrences. It is valid only for its own model and encoder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SenseTagger {
    /// The word, and then any pooled forms.
    forms: Vec<u32>,
    rule: TaggingRule,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaggingRule {
    /// Selects the nearest centroid to an occurrence's encoding.
    Nearest(Classifier),
    /// Selects the sense whose `(column, weight)` entries sum highest over the context words.
    Votes { vectors: Vec<Vec<(u32, f32)>>, min_score: f32 },
}

impl TaggingRule {
    pub fn from_vectors(vectors: &[Vector]) -> Self {
        let vectors = vectors.iter().map(|vector| {
            vector.iter().map(|(column, &weight)| (column as u32, weight as f32)).collect()
        });
        Self::Votes { vectors: vectors.collect(), min_score: 0.0 }
    }
}

impl SenseTagger {
    pub(crate) fn new(forms: Vec<u32>, rule: TaggingRule) -> Self {
        Self { forms, rule }
    }

    /// Returns the index of the word.
    pub fn word(&self) -> u32 {
        self.forms.first().copied().unwrap_or(u32::MAX)
    }

    /// Returns the indices of the word and of the forms that are pooled with it.
    pub fn forms(&self) -> &[u32] {
        &self.forms
    }

    /// Returns the number of senses.
    pub fn sense_count(&self) -> usize {
        match &self.rule {
            TaggingRule::Nearest(classifier) => classifier.sense_count(),
            TaggingRule::Votes { vectors, .. } => vectors.len(),
        }
    }

    /// Returns the [score](SenseLabel::score) below which an occurrence has none of the senses.
    pub fn min_score(&self) -> f32 {
        match &self.rule {
            TaggingRule::Nearest(classifier) => classifier.min_score,
            TaggingRule::Votes { min_score, .. } => *min_score,
        }
    }

    /// Returns this tagger with another [`min_score`](Self::min_score). At -1 it rejects nothing.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] unless `min_score` is from -1 to 1.
    pub fn with_min_score(mut self, min_score: f32) -> Result<Self> {
        check_min_score(min_score)?;
        match &mut self.rule {
            TaggingRule::Nearest(classifier) => classifier.min_score = min_score,
            TaggingRule::Votes { min_score: field, .. } => *field = min_score,
        }
        Ok(self)
    }

    fn reject_low_scores(&self, mut labels: Vec<SenseLabel>) -> Vec<SenseLabel> {
        for label in labels.iter_mut().filter(|label| label.score < self.min_score()) {
            *label = SenseLabel { score: label.score, ..SenseLabel::default() };
        }
        labels
    }
}

fn check_min_score(min_score: f32) -> Result<()> {
    if (-1.0..=1.0).contains(&min_score) {
        return Ok(());
    }
    Err(Error::invalid_parameter("min_score", min_score, "from -1 to 1"))
}

/// Some occurrences of one word, which are encoded once for any number of that word's taggers.
#[derive(Debug)]
pub struct OccurrenceBatch<'a> {
    finder: &'a SenseFinder,
    occurrences: &'a [TextOccurrence],
    windows: Vec<ContextWindow>,
    encoding: OnceCell<Encoding>,
}

impl OccurrenceBatch<'_> {
    /// Returns the label of each occurrence.
    ///
    /// # Errors
    ///
    /// Fails if `tagger` does not fit the finder's model and encoder, if the encoder fails, or if
    /// `progress` is cancelled.
    pub fn label(&self, tagger: &SenseTagger, progress: &Progress) -> Result<Vec<SenseLabel>> {
        let finder = self.finder;
        finder.check_tagger(tagger)?;
        let (Some(encoder), TaggingRule::Nearest(classifier)) = (&finder.encoder, &tagger.rule)
        else {
            return Ok(tagger.reject_low_scores(finder.label_windows(tagger, &self.windows)?));
        };
        if self.encoding.get().is_none() && !self.occurrences.is_empty() && tagger.sense_count() > 0
        {
            let word = &finder.model().words()[tagger.word()];
            let encoding = encoder.encode(word, self.occurrences, progress)?;
            encoding.validate(self.occurrences.len())?;
            self.encoding.get_or_init(|| encoding);
        }
        match self.encoding.get() {
            Some(encoding) => Ok(tagger.reject_low_scores(classifier.label_rows(encoding)?)),
            None => Ok(vec![SenseLabel::default(); self.occurrences.len()]),
        }
    }
}

impl SenseFinder {
    /// Prepares to label `occurrences` of one word.
    pub fn prepare_batch<'a>(&'a self, occurrences: &'a [TextOccurrence]) -> OccurrenceBatch<'a> {
        let windows = occurrences.iter().map(|occurrence| self.reader.read_window(occurrence));
        OccurrenceBatch {
            finder: self,
            occurrences,
            windows: windows.collect(),
            encoding: OnceCell::new(),
        }
    }

    /// Returns for each line the index of the sense of the word's first occurrence. It is `None` if
    /// the word is absent, or if no sense fits.
    ///
    /// # Panics
    ///
    /// Panics where [`label_lines`](Self::label_lines), the checked form, fails.
    pub fn tag(&self, inventory: &Inventory, lines: &[&str]) -> Vec<Option<usize>> {
        match self.label_lines(&inventory.tagger, lines, &Progress::default()) {
            Ok(labels) => labels.into_iter().map(|label| label.sense).collect(),
            Err(error) => panic!("{error}"),
        }
    }

    /// Returns for each line the label of the first occurrence of the word or a pooled form.
    ///
    /// # Errors
    ///
    /// Fails as [`OccurrenceBatch::label`] does.
    pub fn label_lines(
        &self,
        tagger: &SenseTagger,
        lines: &[&str],
        progress: &Progress,
    ) -> Result<Vec<SenseLabel>> {
        self.check_tagger(tagger)?;
        if lines.len() <= LINES_PER_TASK {
            return self.label_chunk(tagger, lines, progress);
        }
        let chunks = lines.par_chunks(LINES_PER_TASK);
        let labels = chunks.map(|chunk| self.label_chunk(tagger, chunk, &progress.to_silent()));
        Ok(labels.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn label_chunk(
        &self,
        tagger: &SenseTagger,
        lines: &[&str],
        progress: &Progress,
    ) -> Result<Vec<SenseLabel>> {
        let forms = self.model().words().pick(&tagger.forms);
        let mut rows = Vec::new();
        let labels = if self.encoder.is_some() {
            let mut occurrences = Vec::new();
            for (row, line) in lines.iter().enumerate() {
                if let Some(occurrence) = self.reader.find_occurrence(&forms, line) {
                    rows.push(row);
                    occurrences.push(occurrence);
                }
            }
            self.prepare_batch(&occurrences).label(tagger, progress)?
        } else {
            let forms = Vec::from_iter(forms.iter().map(|form| self.reader.tokenize(form)));
            let mut windows = Vec::new();
            for (row, line) in lines.iter().enumerate() {
                if let Some(window) = self.reader.find_window(&forms, line) {
                    rows.push(row);
                    windows.push(window);
                }
            }
            tagger.reject_low_scores(self.label_windows(tagger, &windows)?)
        };
        let mut all_labels = vec![SenseLabel::default(); lines.len()];
        for (row, label) in rows.into_iter().zip(labels) {
            all_labels[row] = label;
        }
        Ok(all_labels)
    }

    /// Returns the label of each of `windows` from the model's counts, whatever its score.
    pub(crate) fn label_windows(
        &self,
        tagger: &SenseTagger,
        windows: &[ContextWindow],
    ) -> Result<Vec<SenseLabel>> {
        match &tagger.rule {
            TaggingRule::Votes { vectors, .. } => {
                Ok(self.count_votes(tagger.word(), vectors, windows))
            }
            TaggingRule::Nearest(classifier) => {
                let counts = self.require_index("tagging by senses that were found in text")?;
                classifier.label_rows(&Encoding::from_vectors(counts.embed(&tagger.forms, windows)))
            }
        }
    }

    /// Checks that the indices of `tagger`, which may have been deserialized, fit the model.
    fn check_tagger(&self, tagger: &SenseTagger) -> Result<()> {
        for &form in tagger.forms.iter().chain(&[tagger.word()]) {
            self.space.check_word(form)?;
        }
        let is_valid = match &tagger.rule {
            TaggingRule::Nearest(classifier) => classifier.is_valid(),
            TaggingRule::Votes { vectors, .. } => vectors.iter().all(|vector| {
                let is_in_range =
                    |&(column, _): &(u32, f32)| (column as usize) < self.model().contexts().len();
                vector.is_sorted_by(|(a, _), (b, _)| a < b) && vector.last().is_none_or(is_in_range)
            }),
        };
        let message = "the tagger's centroids or vectors do not match the model's dimensions";
        if is_valid { Ok(()) } else { Err(Error::invalid_entry([tagger.word() as usize], message)) }
    }
}
