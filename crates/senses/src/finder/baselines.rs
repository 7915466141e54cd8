//! Baseline methods of sense induction, for evaluation.

use ndarray::{Array1, Array2, ArrayView2};
use polysem_io::{Progress, Result};
use polysem_linalg::{ClusterCentroids, SphericalClusters, select_kmeans_seeds};
use polysem_matrix::internal::SparseAccumulator;
use strum::{IntoStaticStr, VariantArray};

use super::chinese_whispers::cluster_by_chinese_whispers;
use super::from_counts::ConceptClustering;
use super::from_text::ClusteredSample;
use super::profile::{compute_profiles, restrict_profiles};
use crate::induction::{Classifier, KMEANS_ITERATIONS, group_by_sense};
use crate::inventory::Evidence;
use crate::tagging::TaggingRule;
use crate::vector::add_scaled;
use crate::{Inventory, SenseFinder, SenseOptions, SenseTagger, WordConcept};

const BASELINE_KMEANS_ITERATIONS: usize = 3 * KMEANS_ITERATIONS;
const NEIGHBOUR_COUNT: usize = 200;
/// The minimum number of neighbours in a sense of Chinese Whispers.
const MIN_NEIGHBOUR_COUNT: usize = 5;

/// A method of sense induction. All but the first give senses without concepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[non_exhaustive]
pub enum InductionMethod {
    /// The method of [`SenseFinder::inventory`].
    #[strum(serialize = "polysem")]
    Concepts,
    /// The same clusters of occurrences at a tuned detail, or without text, clusters of single contexts.
    #[strum(serialize = "without concepts")]
    WithoutConcepts,
    /// Spherical k-means of the same occurrences, or of the contexts, with one k for all words.
    #[strum(serialize = "k-means")]
    KMeans,
    /// Chinese Whispers (Biemann 2006) on the word's 200 nearest neighbours, as in SenseGram.
    #[strum(serialize = "Chinese Whispers")]
    ChineseWhispers,
    /// A single sense for all occurrences.
    #[strum(serialize = "one sense")]
    OneSense,
}

impl InductionMethod {
    /// All methods.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// Returns the name of the method's hyperparameter and its candidate values, the most promising
    /// first, or `None` if it has none.
    pub fn parameter_grid(self) -> Option<(&'static str, &'static [f64])> {
        match self {
            Self::WithoutConcepts => {
                Some(("detail", &[1.0, 0.5, 0.7, 0.85, 1.15, 1.3, 1.6, 2.0, 2.5]))
            }
            Self::KMeans => Some(("k", &[2.0, 3.0, 4.0, 6.0])),
            Self::ChineseWhispers => {
                Some(("least cosine", &[0.08, 0.02, 0.05, 0.11, 0.15, 0.2, 0.25, 0.3]))
            }
            Self::Concepts | Self::OneSense => None,
        }
    }
}

impl SenseFinder {
    /// Returns the senses of `word` under each of [`InductionMethod::ALL`] at each value of its
    /// grid. All methods use the count encoder.
    ///
    /// # Errors
    ///
    /// Fails if `word` is out of range, or if the occurrence index is corrupt.
    pub fn induce_by_every_method(&self, word: u32) -> Result<Vec<Vec<Inventory>>> {
        let finder = Self { encoder: None, ..self.clone() };
        let inventory = finder.pool_inventory(word, &[], &Progress::default())?;
        let input = match &inventory.evidence {
            Evidence::Text(evidence) => BaselineInput::Sample(&evidence.sample),
            _ => BaselineInput::Contexts(
                self.cluster_concepts(word, self.list_single_contexts(word)),
            ),
        };
        let mut results = Vec::new();
        for method in InductionMethod::ALL {
            let grid = method.parameter_grid().map_or(&[][..], |(_, values)| values);
            results.push(match method {
                InductionMethod::Concepts => vec![inventory.clone()],
                InductionMethod::WithoutConcepts => grid
                    .iter()
                    .map(|&detail| self.cut_baseline_dendrogram(word, &input, detail))
                    .collect::<Result<_>>()?,
                InductionMethod::KMeans => grid
                    .iter()
                    .map(|&k| self.run_kmeans(word, &input, k as usize))
                    .collect::<Result<_>>()?,
                InductionMethod::ChineseWhispers => self.run_chinese_whispers(word, &input, grid),
                InductionMethod::OneSense => vec![self.cut_baseline_dendrogram(word, &input, 0.0)?],
            });
        }
        Ok(results)
    }

    fn list_single_contexts(&self, word: u32) -> Vec<WordConcept> {
        let top_ppmi = &self.space.top_ppmi;
        let concepts = top_ppmi.by_word.row(word).iter().map(|&column| WordConcept {
            extent: Vec::new(),
            intent: vec![column],
            gain: top_ppmi.vectors.get(word, column),
        });
        concepts.collect()
    }

    fn cut_baseline_dendrogram(
        &self,
        word: u32,
        input: &BaselineInput,
        detail: f64,
    ) -> Result<Inventory> {
        let options = SenseOptions { detail, senses: None, ..self.options };
        match input {
            BaselineInput::Sample(sample) => {
                self.describe_classifier(sample, sample.clustering.partition(&options).classifier)
            }
            BaselineInput::Contexts(contexts) => {
                let groups = contexts.select_groups(&options);
                Ok(self.describe_groups(&[word], &contexts.concepts, &contexts.profiles, &groups))
            }
        }
    }

    fn describe_classifier(
        &self,
        sample: &ClusteredSample,
        classifier: Classifier,
    ) -> Result<Inventory> {
        let labels = classifier.label_rows(&sample.encoding)?;
        let senses =
            self.describe_members(sample, &group_by_sense(&labels, classifier.sense_count()));
        let tagger = SenseTagger::new(sample.forms.clone(), TaggingRule::Nearest(classifier));
        Ok(Inventory::new(senses, tagger))
    }

    fn run_kmeans(&self, word: u32, input: &BaselineInput, k: usize) -> Result<Inventory> {
        match input {
            BaselineInput::Sample(sample) => {
                let centroids = compute_kmeans(sample.clustering.points.view(), k).centroids;
                self.describe_classifier(sample, sample.clustering.build_classifier(&centroids))
            }
            BaselineInput::Contexts(ConceptClustering { concepts, profiles, .. }) => {
                let clusters = compute_kmeans(
                    restrict_profiles(&self.space.compute_ppmi(word), profiles).view(),
                    k,
                );
                let mut groups = vec![Vec::new(); clusters.source_indices.len()];
                for (index, &cluster) in clusters.assignments.iter().enumerate() {
                    groups[cluster].push(index);
                }
                Ok(self.describe_groups(&[word], concepts, profiles, &groups))
            }
        }
    }

    fn run_chinese_whispers(
        &self,
        word: u32,
        input: &BaselineInput,
        thresholds: &[f64],
    ) -> Vec<Inventory> {
        let query = [self.space.compute_vector(word)];
        let neighbours = self
            .space
            .find_nearest_words(&query, NEIGHBOUR_COUNT, |_, other| other != word)
            .concat();
        let cosines = self.compute_neighbour_cosines(&neighbours);
        let concepts = Vec::from_iter(neighbours.iter().map(|&(other, gain)| WordConcept {
            extent: vec![other],
            intent: Vec::new(),
            gain,
        }));
        let profiles = compute_profiles(&self.space, word, &concepts);
        let mut inventories = Vec::new();
        for &threshold in thresholds {
            let mut groups = cluster_by_chinese_whispers(cosines.view(), threshold as f32);
            let large_count =
                groups.iter().filter(|group| group.len() >= MIN_NEIGHBOUR_COUNT).count();
            groups.truncate(large_count.clamp(1, self.options.max_senses.get()));
            let mut inventory = self.describe_groups(&[word], &concepts, &profiles, &groups);
            // With an occurrence index, tag by dense vectors, as the other methods do.
            if let (BaselineInput::Sample(sample), Some(counts)) = (input, &self.counts) {
                let directions = Vec::from_iter(groups.iter().map(|group| {
                    counts
                        .word_vectors
                        .compute_unit_sum(group.iter().map(|&index| neighbours[index]))
                }));
                let sizes = Array1::ones(groups.len());
                let centroids = ClusterCentroids { directions: directions.into(), sizes };
                let rule = TaggingRule::Nearest(sample.clustering.build_classifier(&centroids));
                inventory.tagger = SenseTagger::new(vec![word], rule);
            }
            inventories.push(inventory);
        }
        inventories
    }

    fn compute_neighbour_cosines(&self, neighbours: &[(u32, f64)]) -> Array2<f32> {
        let mut cosines = Array2::zeros([neighbours.len(); 2]);
        let mut vector = SparseAccumulator::new(self.model().contexts().len());
        for (row, &(word, _)) in neighbours.iter().enumerate() {
            add_scaled(&mut vector, &self.space.compute_vector(word), 1.0);
            for column in 0..row {
                cosines[[row, column]] = self.space.dot(neighbours[column].0, &vector) as f32;
            }
            vector.drain(|_, _| {});
        }
        &cosines + &cosines.t()
    }
}

/// The data that the baselines cluster.
enum BaselineInput<'a> {
    Sample(&'a ClusteredSample),
    Contexts(ConceptClustering),
}

fn compute_kmeans(points: ArrayView2<f32>, k: usize) -> SphericalClusters {
    SphericalClusters::from_seeds(
        points,
        select_kmeans_seeds(points, k).view(),
        BASELINE_KMEANS_ITERATIONS,
    )
}
