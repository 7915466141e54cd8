//! Fitting salience or a metric to association norms.

use polysem_geometry::WordSpace;
use polysem_io::store::StoreReader;
use polysem_io::{Destination, Progress, Result, Source};
use polysem_matrix::Model;
use serde::{Deserialize, Serialize};

use crate::association::{Association, Fitted};
use crate::metric::{Loss, Metric};
use crate::norms::{IndexedNorms, Norms};

/// The options of [`AssociationModel::fit_salience`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SalienceFitOptions {
    /// The log frequency of each of the model's words in another corpus, as
    /// [`read_log_frequencies`](crate::read_log_frequencies) returns it.
    pub log_frequencies: Option<Vec<f64>>,
    /// Words that can be responses, beside the 8,000 most frequent and the cues. Those that the
    /// model lacks are ignored.
    pub extra_responses: Vec<String>,
}

/// The number of cues and pairs that a fit used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FitSummary {
    /// The number of cues in the norms.
    pub cue_count: usize,
    /// The number of those that are in the vocabulary.
    pub known_cue_count: usize,
    /// The number of pairs of known cues that are associated in either direction.
    pub pair_count: usize,
}

impl FitSummary {
    fn new(norms: &Norms, indexed_norms: &IndexedNorms) -> Self {
        Self {
            cue_count: norms.cue_count(),
            known_cue_count: indexed_norms.words.len(),
            pair_count: indexed_norms.pairs.len(),
        }
    }
}

/// A measure that is fitted to association norms, as a `.psf` file stores it.
#[derive(Clone, Debug)]
pub enum AssociationModel {
    /// The salience of a model's words.
    Salience(Fitted),
    /// A metric, which has its own words.
    Metric(Box<Metric>),
}

impl AssociationModel {
    /// Fits the salience of the words of `model` to `norms`.
    ///
    /// # Errors
    ///
    /// Fails as [`Fitted::new`] does.
    pub fn fit_salience(
        model: &Model,
        norms: &Norms,
        options: &SalienceFitOptions,
        progress: &Progress,
    ) -> Result<(Self, FitSummary)> {
        let indexed_norms = norms.index_by(model.words());
        let mut extra_responses = indexed_norms.words.clone();
        for word in &options.extra_responses {
            extra_responses.extend(model.words().find(word));
        }
        let responses = Association::select_default_responses(model, &extra_responses);
        let log_frequencies = options.log_frequencies.as_deref();
        let fitted = Fitted::new(model, &indexed_norms, log_frequencies, &responses, progress)?;
        Ok((Self::Salience(fitted), FitSummary::new(norms, &indexed_norms)))
    }

    /// Fits a metric on the vectors of `space` to `norms`.
    ///
    /// # Errors
    ///
    /// Fails as [`Metric::learn`] does.
    pub fn fit_metric(
        space: &WordSpace,
        norms: &Norms,
        loss: Loss,
        progress: &Progress,
    ) -> Result<(Self, FitSummary)> {
        let indexed_norms = norms.index_by(space.words());
        let metric = Metric::learn(space, &indexed_norms, loss, progress)?;
        Ok((Self::Metric(metric.into()), FitSummary::new(norms, &indexed_norms)))
    }

    /// Writes the measure to `destination`.
    ///
    /// # Errors
    ///
    /// Fails if `destination` cannot be written, in which case an existing file is unchanged.
    pub fn save(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        match self {
            Self::Salience(fitted) => fitted.save(destination, progress),
            Self::Metric(metric) => metric.save(destination, progress),
        }
    }

    /// Opens a stored measure.
    ///
    /// # Errors
    ///
    /// Fails if `source` cannot be read, is of another kind, or is corrupt.
    pub fn open(source: impl Into<Source>) -> Result<Self> {
        Self::from_stored(&StoreReader::new(source.into().open()?)?)
    }

    /// Reads a measure from an open `file`.
    ///
    /// # Errors
    ///
    /// Fails if `file` is of another kind, or is corrupt.
    pub fn from_stored(file: &StoreReader) -> Result<Self> {
        match file.kind() {
            Metric::KIND => Metric::from_stored(file).map(|metric| Self::Metric(metric.into())),
            _ => Fitted::from_stored(file).map(Self::Salience),
        }
    }

    /// Returns the kind in the header of its file.
    pub fn kind(&self) -> &'static str {
        if self.salience().is_some() { Fitted::KIND } else { Metric::KIND }
    }

    /// Returns the fitted salience, or `None` for a metric.
    pub fn salience(&self) -> Option<&Fitted> {
        if let Self::Salience(fitted) = self { Some(fitted) } else { None }
    }
}
