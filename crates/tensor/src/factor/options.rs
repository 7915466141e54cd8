//! The options of a decomposition.

use polysem_io::{Error, Result};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::TensorWeight;

const MAX_RANK: usize = 2048;

/// A decomposition algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum FactorMethod {
    /// Non-negative CP with a Poisson likelihood: CP-APR (Chi and Kolda 2012), fitted to a local
    /// optimum by multiplicative updates. An iteration takes O(order² × entries × rank) time.
    #[default]
    Cp,
    /// The truncated higher-order SVD (De Lathauwer, De Moor and Vandewalle 2000). It takes one SVD
    /// for each mode, and O(entries × core size) time at worst.
    Tucker,
}

/// The options of [`Tensor::factor`](crate::Tensor::factor).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FactorOptions {
    /// The algorithm.
    pub method: FactorMethod,
    /// One rank for all modes, from 1 to 2048. Tucker also takes one rank for each mode.
    pub rank: Vec<usize>,
    /// The weighting of the counts. `None` means `Count` for CP and `Log` for Tucker.
    pub weight: Option<TensorWeight>,
    /// The maximum number of words of each mode in a [component](crate::FactorComponent).
    pub top: usize,
    /// The maximum number of CP iterations from one start.
    pub iterations: usize,
    /// The log-likelihood gain of an iteration below which CP stops, in nats per unit of weight.
    pub tolerance: f64,
    /// The number of random starts of CP. `None` means 1, or up to 64 for a small tensor.
    pub starts: Option<usize>,
    /// The random seed.
    pub seed: u64,
}

impl Default for FactorOptions {
    fn default() -> Self {
        Self {
            method: FactorMethod::Cp,
            rank: vec![10],
            weight: None,
            top: 8,
            iterations: 200,
            tolerance: 1e-4,
            starts: None,
            seed: 0,
        }
    }
}

impl FactorOptions {
    pub(super) fn effective_weight(&self) -> TensorWeight {
        self.weight.unwrap_or(match self.method {
            FactorMethod::Cp => TensorWeight::Count,
            FactorMethod::Tucker => TensorWeight::Log,
        })
    }

    /// Checks the options for a tensor with `mode_count` modes.
    pub(super) fn validate(&self, mode_count: usize) -> Result<()> {
        if let Some(rank) = self.rank.iter().find(|rank| !(1..=MAX_RANK).contains(rank)) {
            return Err(Error::invalid_parameter("rank", rank, format!("from 1 to {MAX_RANK}")));
        }
        match self.method {
            FactorMethod::Cp => self.validate_cp(),
            FactorMethod::Tucker if [1, mode_count].contains(&self.rank.len()) => Ok(()),
            FactorMethod::Tucker => {
                Err(Error::dimension_mismatch("rank", mode_count, self.rank.len()))
            }
        }
    }

    fn validate_cp(&self) -> Result<()> {
        if self.rank.len() != 1 {
            let ranks = format!("{:?}", self.rank);
            return Err(Error::invalid_parameter("rank", ranks, "one number for CP"));
        }
        if self.starts == Some(0) {
            return Err(Error::invalid_parameter("starts", 0, "at least 1"));
        }
        if self.iterations == 0 {
            return Err(Error::invalid_parameter("iterations", 0, "at least 1"));
        }
        if self.tolerance.is_nan() {
            return Err(Error::invalid_parameter("tolerance", self.tolerance, "a number"));
        }
        Ok(())
    }
}
