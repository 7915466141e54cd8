//! The pipeline from encoded occurrences to senses: clusters, a classifier, and definitions.

mod classifier;
mod clustering;
mod definition;
mod dendrogram;
mod feature_space;
mod overlap;
mod sentences;
mod smoothing;

use serde::Serialize;

pub use classifier::{Classifier, SenseLabel};
pub use clustering::{Clustering, KMEANS_ITERATIONS, SensePartition, compute_gram_matrix};
pub use definition::{FeatureContext, SenseDefinition};
pub use dendrogram::Dendrogram;
pub use feature_space::FeatureSpace;
pub use sentences::{InducedSense, InducedSenses, induce};

/// The number of words that label a part of a sense.
pub const PART_LABEL_COUNT: usize = 4;

/// How a sense divides at a higher detail.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SenseSplit {
    /// The lowest [`SenseOptions::detail`](crate::SenseOptions::detail) that divides it.
    pub detail: f64,
    /// For each of the two parts, the larger first, the words that describe it.
    pub parts: [Vec<String>; 2],
}

/// Returns the first words of the definition of the occurrences under `node`.
pub fn label_node(clustering: &Clustering, context: &FeatureContext, node: usize) -> Vec<String> {
    let definition = context.define(&clustering.collect_rows(node));
    definition.into_iter().flat_map(|definition| definition.intent).take(PART_LABEL_COUNT).collect()
}

/// Returns the indices of the `labels` of each of `sense_count` senses.
pub fn group_by_sense(labels: &[SenseLabel], sense_count: usize) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); sense_count];
    for (row, label) in (0..).zip(labels) {
        if let Some(sense) = label.sense {
            members[sense].push(row);
        }
    }
    members
}

/// Returns the proportion of all `members` that each sense has.
pub fn compute_proportions(members: &[Vec<u32>]) -> Vec<f64> {
    let total = members.iter().map(Vec::len).sum::<usize>().max(1);
    members.iter().map(|rows| rows.len() as f64 / total as f64).collect()
}
