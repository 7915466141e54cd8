//! An encoder over the counts of two corpora.

use ndarray::Axis;
use polysem_io::{Progress, Result};

use crate::{ClusteringOptions, CountEncoder, Encoding, OccurrenceEncoder, TextOccurrence};

/// Concatenates the vectors of two count encoders and sums their features, so that neither corpus
/// is described only in the other's terms.
#[derive(Debug)]
pub struct JointEncoder(pub [CountEncoder; 2]);

impl OccurrenceEncoder for JointEncoder {
    fn name(&self) -> String {
        CountEncoder::NAME.to_owned()
    }

    fn encode(
        &self,
        word: &str,
        occurrences: &[TextOccurrence],
        progress: &Progress,
    ) -> Result<Encoding> {
        let first = self.0[0].encode(word, occurrences, progress)?;
        let second = self.0[1].encode(word, occurrences, progress)?;
        let rows = (0..occurrences.len())
            .map(|row| first.iter_features(row).chain(second.iter_features(row)));
        let vectors = ndarray::concatenate![Axis(1), first.vectors, second.vectors];
        Ok(Encoding::from_features(rows).with_vectors(vectors))
    }

    fn select_clustering(&self, occurrence_count: usize) -> ClusteringOptions {
        let [first, second] =
            self.0.each_ref().map(|encoder| encoder.select_clustering(occurrence_count));
        ClusteringOptions { threshold: first.threshold.midpoint(second.threshold), ..first }
    }

    fn sample_size(&self) -> usize {
        self.0[0].sample_size()
    }
}
