//! The masked language model as an encoder of occurrences for sense induction.

use polysem_io::{Progress, Result};
use polysem_senses::{ClusteringOptions, Encoding, OccurrenceEncoder, TextOccurrence};

use crate::MaskedLanguageModel;

/// The merge threshold for [`BASE_OCCURRENCE_COUNT`] occurrences.
const BASE_THRESHOLD: f64 = 0.224;
const BASE_OCCURRENCE_COUNT: f64 = 100.0;
/// The threshold is inversely proportional to `occurrence_count^THRESHOLD_EXPONENT`, with the count
/// clamped to `MIN_OCCURRENCE_COUNT..=MAX_OCCURRENCE_COUNT`.
const THRESHOLD_EXPONENT: f64 = 0.25;
const MIN_OCCURRENCE_COUNT: usize = 10;
const MAX_OCCURRENCE_COUNT: usize = 300;

impl OccurrenceEncoder for MaskedLanguageModel {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn encode(
        &self,
        word: &str,
        occurrences: &[TextOccurrence],
        progress: &Progress,
    ) -> Result<Encoding> {
        let spans = Vec::from_iter(
            occurrences.iter().map(|occurrence| (occurrence.text(), occurrence.span())),
        );
        progress.start_stage("Encoding occurrences", spans.len() as u64);
        let predictions =
            self.predict_substitutes(polysem_io::internal::strip_tag(word), &spans, progress)?;
        let labels = self.substitute_labels();
        Ok(Encoding::from_features(predictions.iter().map(|prediction| {
            prediction
                .substitutes
                .iter()
                .map(|substitute| (&labels[substitute.id as usize], substitute.weight))
        })))
    }

    fn select_clustering(&self, occurrence_count: usize) -> ClusteringOptions {
        // In a larger sample, rare substitutes have higher inverse document frequencies, which
        // lowers all cosines.
        let relative_count = occurrence_count.clamp(MIN_OCCURRENCE_COUNT, MAX_OCCURRENCE_COUNT)
            as f64
            / BASE_OCCURRENCE_COUNT;
        ClusteringOptions {
            threshold: BASE_THRESHOLD / relative_count.powf(THRESHOLD_EXPONENT),
            min_count: 2,
            min_share: 0.02,
            neighbour_weight: 0.5,
            min_score: 0.1,
            ..ClusteringOptions::default()
        }
    }
}
