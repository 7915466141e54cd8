//! Weighting schemes for the counts of a tensor.

use polysem_io::{Error, Result};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::Tensor;

/// A function from the count *n* of an entry to its weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum TensorWeight {
    /// *n* itself.
    #[default]
    Count,
    /// ln(1 + *n*).
    Log,
    /// 1 for every entry.
    Binary,
    /// [`Tensor::compute_pmi`] where it is positive.
    Ppmi,
}

impl Tensor {
    /// Returns the pointwise mutual information of each entry, in nats: for three modes,
    /// ln(*p*(*s*, *v*, *o*) / *p*(*s*) *p*(*v*) *p*(*o*)).
    ///
    /// ```
    /// use polysem_tensor::Tensor;
    ///
    /// let triples = [(["otter", "eat", "eel"], 1.0), (["heron", "stalk", "newt"], 1.0)];
    /// assert!((Tensor::from_triples(triples)?.compute_pmi()[0] - 4f64.ln()).abs() < 1e-12);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    pub fn compute_pmi(&self) -> Vec<f64> {
        let total = self.total();
        let mut pmi: Vec<f64> = self.weights.iter().map(|weight| (weight / total).ln()).collect();
        for mode in 0..self.order() {
            let log_probabilities: Vec<f64> =
                self.compute_sums(mode).iter().map(|sum| (sum / total).ln()).collect();
            for (value, &id) in pmi.iter_mut().zip(self.coordinates(mode)) {
                *value -= log_probabilities[id as usize];
            }
        }
        pmi
    }

    /// Returns the entries whose count is at least `min_count`, with `weight` applied. PMI is
    /// computed before entries are removed.
    ///
    /// # Errors
    ///
    /// Returns `Empty` if no entry remains.
    pub fn weigh(&self, weight: TensorWeight, min_count: f64) -> Result<Self> {
        /// A bound on the rounding error of a PMI that is exactly 0.
        const PMI_EPSILON: f64 = 1e-12;
        let counts = self.weights();
        let weights = match weight {
            TensorWeight::Count if min_count <= 0.0 => return Ok(self.clone()),
            TensorWeight::Count => counts.to_vec(),
            TensorWeight::Log => counts.iter().map(|n| n.ln_1p()).collect(),
            TensorWeight::Binary => vec![1.0; counts.len()],
            TensorWeight::Ppmi => self.compute_pmi(),
        };
        let threshold = if weight == TensorWeight::Ppmi { PMI_EPSILON } else { 0.0 };
        let is_retained = |entry: usize| counts[entry] >= min_count && weights[entry] > threshold;
        if !(0..self.nonzero_count()).any(is_retained) {
            return Err(Error::empty(match counts.iter().any(|&count| count >= min_count) {
                true => format!("no remaining entry has a positive {weight} weight"),
                false => format!("every count is below `min_count` {min_count}"),
            }));
        }
        self.filter_and_marginalize(&Vec::from_iter(0..self.order()), &weights, is_retained)
    }
}
