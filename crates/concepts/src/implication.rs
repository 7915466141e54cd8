//! Deriving and testing single implications, without computing a basis.

use polysem_io::Result;
use serde::{Serialize, Serializer};

use crate::concept::collect_indices;
use crate::{Context, Rule};

/// The outcome of [`Context::test_implication`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImplicationTest {
    /// Whether every object with the premise has the conclusion.
    pub holds: bool,
    /// The number of objects with both the premise and the conclusion.
    pub support: usize,
    /// The proportion of the objects with the premise that have the conclusion, or 1 if no object
    /// has the premise.
    #[serde(serialize_with = "serialize_confidence")]
    pub confidence: f64,
    /// The labels of the objects with the premise but not the conclusion.
    pub counterexamples: Vec<String>,
}

impl ImplicationTest {
    /// Returns the number of objects with the premise.
    pub fn premise_support(&self) -> usize {
        self.support + self.counterexamples.len()
    }
}

/// Serialises 0 and 1 as integers.
fn serialize_confidence<S: Serializer>(confidence: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if confidence.fract() == 0.0 {
        serializer.serialize_i64(*confidence as i64)
    } else {
        serializer.serialize_f64(*confidence)
    }
}

impl Context {
    /// Returns the implication from the attributes labelled `premise` to all others that they
    /// imply.
    ///
    /// # Errors
    ///
    /// Fails if a label is not that of an attribute.
    pub fn derive_implication(&self, premise: &[impl AsRef<str>]) -> Result<Rule> {
        let premise = self.select_attributes(premise)?;
        let concept = self.concept_of_attributes(&premise);
        Ok(Rule {
            premise: collect_indices(&premise, usize::MAX),
            conclusion: collect_indices(&(concept.intent ^ &premise), usize::MAX),
            support: concept.extent.count_ones(),
            confidence: 1.0,
        })
    }

    /// Tests whether the attributes labelled `premise` imply those labelled `conclusion`.
    ///
    /// ```
    /// use polysem_concepts::Context;
    ///
    /// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("newt", "lays eggs")]);
    /// assert!(pond.test_implication(&["lays eggs"], &["swims"])?.holds);
    /// assert_eq!(pond.test_implication(&["swims"], &["lays eggs"])?.counterexamples, ["otter"]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if a label is not that of an attribute.
    pub fn test_implication<L: AsRef<str>>(
        &self,
        premise: &[L],
        conclusion: &[L],
    ) -> Result<ImplicationTest> {
        let premise_extent = self.extent(&self.select_attributes(premise)?);
        let supporting_objects =
            self.extent(&self.select_attributes(conclusion)?) & &premise_extent;
        let premise_support = premise_extent.count_ones();
        let support = supporting_objects.count_ones();
        let counterexamples = collect_indices(&(premise_extent ^ supporting_objects), usize::MAX);
        Ok(ImplicationTest {
            holds: counterexamples.is_empty(),
            support,
            confidence: if premise_support == 0 {
                1.0
            } else {
                support as f64 / premise_support as f64
            },
            counterexamples: counterexamples
                .iter()
                .map(|&object| self.objects()[object].to_owned())
                .collect(),
        })
    }
}
