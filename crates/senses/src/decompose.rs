//! A word's vector as the sum of its senses: figure 1 of Maeda, Torii and Hidaka.

use crate::vector::{self, Vector};
use crate::{Inventory, Sense, SenseFinder};

/// The decomposition of a word vector by sense: ψ = φ₁ + … + φₙ + the remainder.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct SenseDecomposition {
    /// ψ: the word's PPMI in its attributes, which are its entries above the threshold.
    #[serde(serialize_with = "vector::serialize")]
    pub whole: Vector,
    /// φ for each sense: ψ restricted to the intents of its concepts. A context of several senses
    /// is divided equally among them.
    #[serde(serialize_with = "vector::serialize_all")]
    pub parts: Vec<Vector>,
    /// ψ restricted to the contexts that no sense has.
    #[serde(serialize_with = "vector::serialize")]
    pub remainder: Vector,
}

impl SenseDecomposition {
    /// Returns the proportion of |ψ|² in each part: φ · ψ / |ψ|².
    pub fn compute_proportions(&self) -> Vec<f64> {
        let squared_norm = self.whole.squared_l2_norm().max(f64::MIN_POSITIVE);
        self.parts.iter().map(|part| part.dot(&self.whole) / squared_norm).collect()
    }

    /// Returns the proportion of |ψ|² that the senses explain.
    pub fn compute_explained_proportion(&self) -> f64 {
        // `sum` would return -0.0 for a word without senses.
        self.compute_proportions().iter().fold(0.0, |sum, proportion| sum + proportion)
    }
}

impl SenseFinder {
    /// Returns the decomposition of the word's vector among the senses of `inventory`.
    ///
    /// # Panics
    ///
    /// Panics if `inventory` has an index that is out of range for this finder's model.
    pub fn decompose(&self, inventory: &Inventory) -> SenseDecomposition {
        let top_ppmi = &self.space.top_ppmi;
        let dimension = top_ppmi.by_word.shape()[1];
        let mut entries = Vec::new();
        let mut part_entries = vec![Vec::new(); inventory.senses.len()];
        let mut remainder_entries = Vec::new();
        let mut covering_senses = Vec::new();
        for &column in top_ppmi.by_word.row(inventory.word) {
            let ppmi = top_ppmi.vectors.get(inventory.word, column);
            entries.push((column, ppmi));
            covering_senses.clear();
            for (index, sense) in inventory.senses.iter().enumerate() {
                if covers_column(sense, column) {
                    covering_senses.push(index);
                }
            }
            for &index in &covering_senses {
                part_entries[index].push((column, ppmi / covering_senses.len() as f64));
            }
            if covering_senses.is_empty() {
                remainder_entries.push((column, ppmi));
            }
        }
        SenseDecomposition {
            whole: vector::from_entries(dimension, entries),
            parts: part_entries
                .into_iter()
                .map(|part| vector::from_entries(dimension, part))
                .collect(),
            remainder: vector::from_entries(dimension, remainder_entries),
        }
    }
}

fn covers_column(sense: &Sense, column: u32) -> bool {
    sense.concepts.iter().any(|concept| concept.intent.binary_search(&column).is_ok())
}
