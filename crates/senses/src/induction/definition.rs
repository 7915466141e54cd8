//! The formal context of occurrences and features, in which each sense is defined.

use polysem_concepts::ConceptSeparator;
use polysem_io::Labels;
use polysem_matrix::BinaryCsrMatrix;
use serde::{Serialize, Serializer};

use crate::Encoding;

/// The formal concept that defines a sense, in the context of occurrences × features.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SenseDefinition {
    /// All the features that the occurrences of the extent share, in descending order of weight.
    pub intent: Vec<String>,
    /// The indices of all the occurrences that have the whole intent. It serializes as their number.
    #[serde(rename = "support", serialize_with = "serialize_length")]
    pub extent: Vec<u32>,
    /// The proportion of the sense's occurrences that are in the extent.
    pub coverage: f64,
    /// The proportion of the extent that has the sense.
    pub precision: f64,
}

fn serialize_length<S: Serializer>(extent: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    extent.len().serialize(serializer)
}

/// A formal context whose objects are occurrences, each with its top-weighted features as attributes.
#[derive(Debug)]
pub struct FeatureContext {
    labels: Labels,
    /// The attributes of each occurrence and their weights, in ascending order of attribute.
    rows: Vec<Vec<(u32, f32)>>,
    separator: ConceptSeparator,
}

impl FeatureContext {
    pub fn new(encoding: Encoding, attribute_count: usize) -> Self {
        let row_count = encoding.row_count();
        let Encoding { feature_labels: labels, features: mut rows, .. } = encoding;
        rows.resize(row_count, Vec::new());
        for row in rows.iter_mut().filter(|row| row.len() > attribute_count) {
            row.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            row.truncate(attribute_count);
            row.sort_unstable_by_key(|&(attribute, _)| attribute);
        }
        let attributes = rows.iter().map(|row| row.iter().map(|&(attribute, _)| attribute));
        let separator =
            ConceptSeparator::new(&BinaryCsrMatrix::from_rows(attributes, labels.len()));
        Self { labels, rows, separator }
    }

    /// Returns the attributes of one occurrence, in descending order of weight.
    pub fn list_attributes(&self, row: usize) -> Vec<String> {
        self.sort_labels(self.rows[row].clone())
    }

    /// Returns the concept that best separates `members` from the other occurrences, unless they
    /// have no attributes.
    pub fn define(&self, members: &[u32]) -> Option<SenseDefinition> {
        let concept = self.separator.find_concept(members)?;
        let mut totals = Vec::from_iter(concept.intent.iter().map(|&attribute| (attribute, 0.0)));
        for &row in &concept.extent {
            let mut entries = self.rows[row as usize].iter();
            for (attribute, total) in &mut totals {
                *total += entries
                    .find(|(other, _)| other == attribute)
                    .map_or(0.0, |&(_, weight)| weight);
            }
        }
        Some(SenseDefinition {
            intent: self.sort_labels(totals),
            extent: concept.extent,
            coverage: concept.recall,
            precision: concept.precision,
        })
    }

    fn sort_labels(&self, mut weighted: Vec<(u32, f32)>) -> Vec<String> {
        weighted.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        weighted.into_iter().map(|(attribute, _)| self.labels[attribute].to_owned()).collect()
    }
}
