//! Senses from a sample of a word's occurrences in the model's text.

use std::sync::Arc;

use polysem_io::{Progress, Result};
use polysem_linalg::{add_scaled, iter_rows, normalize_vector};
use polysem_matrix::internal::SparseAccumulator;

use crate::induction::{
    Clustering, FeatureContext, SensePartition, compute_proportions, group_by_sense, label_node,
};
use crate::inventory::Evidence;
use crate::tagging::{ContextWindow, TaggingRule};
use crate::{
    CountEncoder, Encoding, Inventory, OccurrenceEncoder, Sense, SenseFinder, SenseLabel,
    SenseOptions, SenseSplit, SenseTagger, WordConcept,
};

/// The sampled occurrences of a word, encoded and clustered.
#[derive(Debug)]
pub struct ClusteredSample {
    /// The word, and any forms that are pooled with it.
    pub forms: Vec<u32>,
    /// The position in the text and the form of each occurrence.
    pub positions: Vec<(u32, u32)>,
    pub windows: Vec<ContextWindow>,
    pub encoding: Encoding,
    pub clustering: Clustering,
}

/// A clustered sample, with its formal context and the labels of the inventory's level.
#[derive(Debug)]
pub struct TextEvidence {
    pub sample: ClusteredSample,
    pub context: FeatureContext,
    pub labels: Vec<SenseLabel>,
}

impl SenseFinder {
    /// Samples, encodes and clusters the occurrences of `forms`, or returns `None` if there
    /// is no occurrence index or the sample is too small.
    pub(super) fn cluster_sample(
        &self,
        forms: &[u32],
        progress: &Progress,
    ) -> Result<Option<ClusteredSample>> {
        let Some(counts) = &self.counts else { return Ok(None) };
        let encoder: &dyn OccurrenceEncoder = self.encoder.as_deref().unwrap_or(counts);
        // The fallback to counts supports neither a custom encoder nor pooled forms, so those have
        // no minimum sample size.
        let has_fallback = self.encoder.is_none() && forms.len() == 1;
        let min_count = if has_fallback { CountEncoder::MIN_OCCURRENCES } else { 0 };
        let positions = counts.sample_positions(forms, encoder.sample_size());
        if positions.len() < min_count {
            return Ok(None);
        }
        let windows = counts.read_windows(&positions);
        let encoding = match &self.encoder {
            None => Encoding::from_vectors(counts.embed(forms, &windows)),
            Some(encoder) => {
                let occurrences = self.read_occurrences(&positions)?;
                let encoding =
                    encoder.encode(&self.model().words()[forms[0]], &occurrences, progress)?;
                encoding.validate(occurrences.len())?;
                encoding
            }
        };
        let options = encoder.select_clustering(positions.len());
        options.validate()?;
        let clustering = Clustering::new(&encoding, None, options);
        let is_sufficient = clustering.rows.len() >= min_count;
        let sample =
            ClusteredSample { forms: forms.to_vec(), positions, windows, encoding, clustering };
        Ok(is_sufficient.then_some(sample))
    }

    pub(super) fn describe_sample(
        &self,
        sample: ClusteredSample,
        concepts: &[WordConcept],
        options: &SenseOptions,
    ) -> Result<Inventory> {
        let counts = self.require_index("describing occurrences")?;
        let SensePartition { nodes, classifier } = sample.clustering.partition(options);
        let labels = classifier.label_rows(&sample.encoding)?;
        let members = group_by_sense(&labels, nodes.len());
        let context = self.build_context(counts, &sample)?;
        let mut senses = self.describe_members(&sample, &members);

        let embeddings =
            self.encoder.as_ref().map(|_| counts.embed(&sample.forms, &sample.windows));
        let count_vectors = embeddings.as_ref().unwrap_or(&sample.encoding.vectors);
        let count_vectors = Vec::from_iter(iter_rows(count_vectors.view()));
        for ((sense, rows), &node) in senses.iter_mut().zip(&members).zip(&nodes) {
            sense.definition = context.define(rows);
            sense.centroid = Some(compute_centroid(&count_vectors, rows));
            sense.examples = self.select_examples(&sample.positions, &labels, rows)?;
            sense.is_name = self.is_name(&sample.positions, rows)?;
            sense.split = sample.clustering.dendrogram.find_split(node).map(|(detail, nodes)| {
                let parts = nodes.map(|node| label_node(&sample.clustering, &context, node));
                SenseSplit { detail, parts }
            });
        }
        self.assign_concepts(counts, sample.forms[0], concepts, &mut senses);

        let tagger = SenseTagger::new(sample.forms.clone(), TaggingRule::Nearest(classifier));
        let evidence = Evidence::Text(Arc::new(TextEvidence { sample, context, labels }));
        Ok(Inventory { nodes, evidence, ..Inventory::new(senses, tagger) })
    }

    /// Returns a sense with its share, contexts and similar words for each list of rows.
    pub(super) fn describe_members(
        &self,
        sample: &ClusteredSample,
        members: &[Vec<u32>],
    ) -> Vec<Sense> {
        let mut scratch = SparseAccumulator::new(self.model().contexts().len());
        let mut senses = Vec::new();
        for (rows, share) in members.iter().zip(compute_proportions(members)) {
            let sense = self.describe_windows(&sample.forms, &sample.windows, rows, &mut scratch);
            senses.push(Sense { share, ..sense });
        }
        senses
    }

    fn build_context(
        &self,
        counts: &CountEncoder,
        sample: &ClusteredSample,
    ) -> Result<FeatureContext> {
        let features = if self.encoder.is_none() {
            counts.predict_substitutes(
                &sample.forms,
                &sample.windows,
                sample.encoding.vectors.view(),
            )
        } else if sample.encoding.features.is_empty() {
            Encoding::from_context_words(&self.read_occurrences(&sample.positions)?)
        } else {
            sample.encoding.clone()
        };
        Ok(FeatureContext::new(features, sample.clustering.options.attribute_count))
    }
}

fn compute_centroid(vectors: &[&[f32]], rows: &[u32]) -> Vec<f32> {
    let mut sum = vec![0.0; vectors.first().map_or(0, |vector| vector.len())];
    for &row in rows {
        add_scaled(&mut sum, vectors[row as usize], 1.0);
    }
    normalize_vector(&mut sum);
    sum
}
