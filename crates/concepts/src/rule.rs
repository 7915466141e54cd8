//! Implications and association rules.

use serde::{Deserialize, Serialize};

/// An association rule from a premise to a conclusion. It is an *implication* if every object with
/// the premise has the conclusion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// Attribute indices, in ascending order.
    pub premise: Vec<u32>,
    /// Attribute indices, in ascending order and disjoint from the premise.
    pub conclusion: Vec<u32>,
    /// The number of objects with both the premise and the conclusion.
    pub support: usize,
    /// The proportion of the objects with the premise that have the conclusion. It is 1 for an
    /// implication, even if no object has its premise.
    pub confidence: f64,
}
