//! A word's senses with labels in place of indices.

use polysem_matrix::Model;
use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Citation, Inventory, SenseDefinition, SenseFinder, SenseSplit, Vector, WordConcept, WordRole,
};

/// What a [`SenseReport`] includes. The default is everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SenseReportOptions {
    /// Lists every concept of a sense, and not only the first.
    pub all_concepts: bool,
    /// Lists each sense's part of the word's vector, and the remainder.
    pub vector_parts: bool,
}

impl Default for SenseReportOptions {
    fn default() -> Self {
        Self { all_concepts: true, vector_parts: true }
    }
}

/// The senses of one word. It serializes as a line of `polysem senses --json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SenseReport {
    /// The word.
    pub word: String,
    /// The other forms that are pooled with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forms: Vec<String>,
    /// The word's role, if it is a word of a tensor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<WordRole>,
    /// The number of distinct triples in which it has that role.
    #[serde(rename = "triples", skip_serializing_if = "Option::is_none")]
    pub triple_count: Option<usize>,
    /// The word's senses, the largest share first.
    pub senses: Vec<SenseSummary>,
    /// The proportion of the word vector's squared norm that `senses` explain, or `None` if there
    /// are no senses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explained: Option<f64>,
    /// The word's weights in the contexts that no sense has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remainder: Option<ContextWeights>,
}

/// One sense in a [`SenseReport`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SenseSummary {
    /// See [`Sense::share`](crate::Sense::share).
    pub share: f64,
    /// See [`Sense::definition`](crate::Sense::definition).
    pub definition: Option<SenseDefinition>,
    /// See [`Sense::is_name`](crate::Sense::is_name).
    pub is_name: bool,
    /// The sense's most characteristic contexts, best first.
    pub contexts: Vec<String>,
    /// The most similar words, best first.
    pub similar: Vec<String>,
    /// The sense's concepts of words × contexts, the characteristic ones first.
    pub concepts: Vec<SenseConcept>,
    /// In a tensor, the typical words of its triples, for each mode in which it has the word.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<SenseFrame>,
    /// In a tensor, the triadic concept that defines it. The `definition` measures this concept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triconcept: Option<SenseFrame>,
    /// Typical occurrences, with the word in square brackets.
    pub examples: Vec<String>,
    /// The location of each example, if the model has verbatim text.
    pub citations: Vec<Citation>,
    /// How the sense splits at a higher `detail`, or `None` if it does not split.
    pub split: Option<SenseSplit>,
    /// The proportion of the squared norm of the word's vector that it explains, in a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explained: Option<f64>,
    /// The sense's part of the word's vector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<ContextWeights>,
}

/// Some words for each mode of a tensor, the most typical first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SenseFrame {
    /// The subjects.
    pub subject: Vec<String>,
    /// The verbs.
    pub verb: Vec<String>,
    /// The objects.
    pub object: Vec<String>,
}

impl From<[Vec<String>; 3]> for SenseFrame {
    fn from([subject, verb, object]: [Vec<String>; 3]) -> Self {
        Self { subject, verb, object }
    }
}

/// A [`WordConcept`] with labels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SenseConcept {
    /// The words.
    pub extent: Vec<String>,
    /// The contexts that they all have.
    pub intent: Vec<String>,
    /// See [`WordConcept::gain`].
    pub gain: f64,
    /// Whether it describes its sense and no other.
    pub is_characteristic: bool,
}

/// A sparse vector as `(context, weight)` pairs in column order. It serializes as a map.
#[derive(Clone, Debug, PartialEq)]
pub struct ContextWeights(pub Vec<(String, f64)>);

impl Serialize for ContextWeights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(context, weight)| (context, weight)))
    }
}

impl SenseFinder {
    /// Labels the senses of `inventory`, and decomposes the word's vector among them.
    ///
    /// # Panics
    ///
    /// Panics if `inventory` has an index that is out of range for this finder's model.
    pub fn build_report(&self, inventory: &Inventory, options: SenseReportOptions) -> SenseReport {
        let model = self.model();
        let word = &model.words()[inventory.word];
        let decomposition = self.decompose(inventory);
        let explained_proportions = decomposition.compute_proportions();
        let concept_limit = if options.all_concepts { usize::MAX } else { 1 };
        let mut senses = Vec::with_capacity(inventory.senses.len());
        for (index, sense) in inventory.senses.iter().enumerate() {
            let mut concepts = Vec::new();
            for (rank, concept) in sense.concepts.iter().take(concept_limit).enumerate() {
                concepts.push(label_concept(model, concept, rank < sense.characteristic_count));
            }
            let examples = sense.examples.iter();
            senses.push(SenseSummary {
                share: sense.share,
                contexts: sense.contexts.clone(),
                similar: sense.similar.clone(),
                definition: sense.definition.clone(),
                is_name: sense.is_name,
                concepts,
                examples: examples.clone().map(|example| example.occurrence.to_string()).collect(),
                citations: examples.filter_map(|example| example.citation.clone()).collect(),
                split: sense.split.clone(),
                explained: Some(explained_proportions[index]),
                part: options
                    .vector_parts
                    .then(|| label_vector(model, &decomposition.parts[index])),
                ..SenseSummary::default()
            });
        }
        let other_forms = inventory.tagger.forms()[1..].iter();
        let has_senses = !senses.is_empty();
        SenseReport {
            word: word.to_owned(),
            forms: other_forms.map(|&form| model.words()[form].to_owned()).collect(),
            senses,
            explained: has_senses.then(|| decomposition.compute_explained_proportion()),
            remainder: (has_senses && options.vector_parts)
                .then(|| label_vector(model, &decomposition.remainder)),
            ..SenseReport::default()
        }
    }
}

fn label_concept(model: &Model, concept: &WordConcept, is_characteristic: bool) -> SenseConcept {
    let [extent, intent] =
        concept.to_labels(model).map(|labels| labels.into_iter().map(str::to_owned).collect());
    SenseConcept { extent, intent, gain: concept.gain, is_characteristic }
}

fn label_vector(model: &Model, vector: &Vector) -> ContextWeights {
    let contexts = vector.indices().iter().map(|&column| &model.contexts()[column as u32]);
    ContextWeights(contexts.map(str::to_owned).zip(vector.data().iter().copied()).collect())
}
