//! Occurrence encoders: the first stage of sense induction.

mod counts;
mod encoding;
mod substitutes;

use ndarray::Array2;
use polysem_io::{Error, Progress, Result};
use serde::{Deserialize, Serialize};

pub use counts::CountEncoder;
pub use encoding::Encoding;

use crate::TextOccurrence;

/// Describes the occurrences of a word by weighted features, by dense vectors, or by both.
///
/// Features are the attributes of the formal context in which senses are defined.
///
/// ```
/// use polysem_senses::{Encoding, OccurrenceEncoder, Progress, Result, TextOccurrence, induce};
///
/// /// Describes an occurrence by the word after it.
/// #[derive(Debug)]
/// struct NextWord;
///
/// impl OccurrenceEncoder for NextWord {
///     fn name(&self) -> String {
///         "next word".to_owned()
///     }
///
///     fn encode(&self, _: &str, occurrences: &[TextOccurrence], _: &Progress) -> Result<Encoding> {
///         let rows = occurrences.iter().map(|occurrence| occurrence.after().split_whitespace().take(1));
///         Ok(Encoding::from_features(rows.map(|words| words.map(|word| (word, 1.0)))))
///     }
/// }
///
/// let texts = ["a bass guitar", "bass fishing", "his bass guitar", "for bass fishing"];
/// let occurrences = texts.map(|text| TextOccurrence::find("bass", text).unwrap());
/// let bass = induce("bass", &occurrences, &NextWord, Default::default(), &Progress::default())?;
/// let sense = bass.labels[1].sense.unwrap();
/// assert_eq!(bass.senses[sense].definition.as_ref().unwrap().intent, ["fishing"]);
/// # Ok::<(), polysem_senses::Error>(())
/// ```
pub trait OccurrenceEncoder: std::fmt::Debug + Send + Sync {
    /// Returns the name that reports and saved inventories record.
    fn name(&self) -> String;

    /// Returns a row for each of `occurrences` of `word`. Encodings of different batches must be
    /// comparable, since senses that are found in one batch tag the others.
    ///
    /// # Errors
    ///
    /// An implementation's errors are passed to the caller unchanged.
    fn encode(
        &self,
        word: &str,
        occurrences: &[TextOccurrence],
        progress: &Progress,
    ) -> Result<Encoding>;

    /// Returns the vectors of further occurrences of `word`, which [`induce`](crate::induce)
    /// clusters together with `occurrences`. They are ignored if features are clustered.
    fn encode_background(&self, word: &str, occurrences: &[TextOccurrence]) -> Option<Array2<f32>> {
        let _ = (word, occurrences);
        None
    }

    /// Returns the clustering parameters for `occurrence_count` rows, background included.
    fn select_clustering(&self, occurrence_count: usize) -> ClusteringOptions {
        let _ = occurrence_count;
        ClusteringOptions::default()
    }

    /// Returns the maximum number of occurrences to sample from a corpus.
    fn sample_size(&self) -> usize {
        300
    }
}

/// The similarity of two clusters of occurrences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Linkage {
    /// The mean cosine of their occurrences.
    Average,
    /// The mean cosine of their k-means centroids, plus a term for the occurrences between them.
    /// This suits noisy vectors, and needs about 50 occurrences.
    Overlap,
}

/// The parameters of clustering that depend on the encoder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClusteringOptions {
    /// The similarity of two clusters.
    pub linkage: Linkage,
    /// The similarity down to which clusters are merged at a detail of 1.
    pub threshold: f64,
    /// Under [`Linkage::Average`], whether the threshold rises with the cosines of an encoding that
    /// has only vectors. The contextual vectors of one word all have high cosines.
    pub adapts_threshold: bool,
    /// Under [`Linkage::Average`], the weight of the mean of an occurrence's five nearest
    /// neighbours, which is added to it before clustering.
    pub neighbour_weight: f64,
    /// The weight of the features' cosine, from 0 to 1, if an encoding also has vectors.
    pub feature_weight: f32,
    /// The number of each occurrence's top-weighted features that are its formal attributes.
    pub attribute_count: usize,
    /// The minimum number of occurrences of a sense.
    pub min_count: usize,
    /// The minimum proportion of the occurrences that a sense has.
    pub min_share: f64,
    /// The weight of the logarithm of a sense's size, which is added to its cosine in tagging.
    pub prior_weight: f32,
    /// The minimum ratio of an alternative sense's score to that of the best sense.
    pub graded_ratio: f32,
    /// The minimum cosine with the best sense for a new occurrence to be tagged.
    pub min_score: f32,
}

impl Default for ClusteringOptions {
    fn default() -> Self {
        Self {
            linkage: Linkage::Average,
            threshold: 0.15,
            adapts_threshold: true,
            neighbour_weight: 0.0,
            feature_weight: 0.5,
            attribute_count: 50,
            min_count: 1,
            min_share: 0.04,
            prior_weight: 0.0,
            graded_ratio: 0.7,
            min_score: 0.05,
        }
    }
}

impl ClusteringOptions {
    /// Checks the options.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if a real parameter is not from 0 to 1.
    pub fn validate(&self) -> Result<()> {
        for (name, value) in [
            ("threshold", self.threshold),
            ("feature_weight", self.feature_weight.into()),
            ("neighbour_weight", self.neighbour_weight),
            ("min_share", self.min_share),
            ("prior_weight", self.prior_weight.into()),
            ("graded_ratio", self.graded_ratio.into()),
            ("min_score", self.min_score.into()),
        ] {
            if !(0.0..=1.0).contains(&value) {
                return Err(Error::invalid_parameter(name, value, "from 0 to 1"));
            }
        }
        Ok(())
    }
}
