//! Sense induction among the caller's own occurrences.

use polysem_io::{Progress, Result};
use serde::Serialize;

use super::{
    Clustering, FeatureContext, SenseDefinition, SenseLabel, compute_proportions, group_by_sense,
};
use crate::{Encoding, OccurrenceEncoder, SenseOptions, TextOccurrence};

/// The senses that [`induce`] finds, and the label of each occurrence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InducedSenses {
    /// The senses, the largest share first.
    pub senses: Vec<InducedSense>,
    /// A label for each occurrence, in order.
    pub labels: Vec<SenseLabel>,
    /// The index of each occurrence that was clustered.
    #[serde(skip)]
    pub(crate) clustered_rows: Vec<usize>,
    /// The point in feature space of each of `clustered_rows`.
    #[serde(skip)]
    pub(crate) points: ndarray::Array2<f32>,
}

/// One of [`InducedSenses`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InducedSense {
    /// The sense's proportion of the occurrences that have a sense.
    pub share: f64,
    /// The sense's formal concept, unless its occurrences have no features.
    pub definition: Option<SenseDefinition>,
}

/// Finds the senses among `occurrences` of `word`, and labels each occurrence.
///
/// A sample of up to 1,500 occurrences is clustered, with any
/// [background](OccurrenceEncoder::encode_background) of the encoder, and all are then classified.
/// Clustering is agglomerative with average linkage, over the occurrences or their k-means centroids.
/// [`OccurrenceEncoder`] has an example.
///
/// # Errors
///
/// Fails if `options` or the encoder's clustering options are invalid, if the encoder fails, or if
/// its output does not have a finite row for each occurrence.
pub fn induce(
    word: &str,
    occurrences: &[TextOccurrence],
    encoder: &dyn OccurrenceEncoder,
    options: SenseOptions,
    progress: &Progress,
) -> Result<InducedSenses> {
    options.validate()?;
    let mut encoding = encoder.encode(word, occurrences, progress)?;
    encoding.validate(occurrences.len())?;

    let mut clustering = match cluster_with_background(word, occurrences, encoder, &encoding)? {
        Some(clustering) => clustering,
        None => cluster_alone(encoder, &encoding)?,
    };
    let mut partition = clustering.partition(&options);
    // If `occurrences` fall into fewer than `options.senses` clusters, retry without the background.
    let has_background = clustering.rows.len() < clustering.points.nrows();
    if has_background && options.senses.is_some_and(|count| partition.nodes.len() < count.get()) {
        clustering = cluster_alone(encoder, &encoding)?;
        partition = clustering.partition(&options);
    }
    let labels = partition.classifier.label_rows(&encoding)?;

    if encoding.features.is_empty() {
        encoding = Encoding::from_context_words(occurrences);
    }
    let context = FeatureContext::new(encoding, clustering.options.attribute_count);
    let members = group_by_sense(&labels, partition.nodes.len());
    let mut senses = Vec::new();
    for (rows, share) in members.iter().zip(compute_proportions(&members)) {
        senses.push(InducedSense { share, definition: context.define(rows) });
    }
    let foreground_points =
        clustering.points.slice(ndarray::s![..clustering.rows.len(), ..]).to_owned();
    Ok(InducedSenses { senses, labels, clustered_rows: clustering.rows, points: foreground_points })
}

fn cluster_with_background(
    word: &str,
    occurrences: &[TextOccurrence],
    encoder: &dyn OccurrenceEncoder,
    encoding: &Encoding,
) -> Result<Option<Clustering>> {
    let Some(vectors) = encoder.encode_background(word, occurrences) else { return Ok(None) };
    let background = Encoding::from_vectors(vectors);
    background.validate(background.row_count())?;
    let options = encoder.select_clustering(encoding.row_count() + background.row_count());
    options.validate()?;
    if options.feature_weight > 0.0 && !encoding.features.is_empty() {
        return Ok(None);
    }
    super::FeatureSpace::from_vector_length(encoding.vectors.ncols())
        .check_encoding(&background)?;
    Ok(Some(Clustering::new(encoding, Some(&background), options)))
}

fn cluster_alone(encoder: &dyn OccurrenceEncoder, encoding: &Encoding) -> Result<Clustering> {
    let options = encoder.select_clustering(encoding.row_count());
    options.validate()?;
    Ok(Clustering::new(encoding, None, options))
}
