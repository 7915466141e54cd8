//! Building a lattice of bounded size.

use polysem_io::{Error, Result};
use serde::{Deserialize, Serialize};

use super::order::Lattice;
use crate::{Miner, Rank};

/// The options of [`Lattice::with_options`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LatticeOptions {
    /// The number of best concepts by `rank` to include, or `None` for all concepts.
    pub top: Option<u64>,
    /// The ranking of `top`.
    pub rank: Rank,
    /// The maximum number of concepts. A larger lattice is an error.
    pub max_concepts: u64,
}

impl LatticeOptions {
    /// The default limit for a diagram, whose layout takes quadratic time.
    pub const MAX_DRAWN_CONCEPTS: u64 = 1000;
    /// The default of `max_concepts`.
    pub const DEFAULT_MAX_CONCEPTS: u64 = 20_000_000;
    /// The `quantity` of the error for a lattice of more than `max_concepts` concepts. The count
    /// stops at the first concept past the limit.
    pub const CONCEPT_COUNT_QUANTITY: &str = "the partial count of concepts";
}

impl Default for LatticeOptions {
    fn default() -> Self {
        Self { top: None, rank: Rank::default(), max_concepts: Self::DEFAULT_MAX_CONCEPTS }
    }
}

impl Lattice {
    /// Returns the lattice of the concepts of `miner`, or of the `top` ones, after checking their
    /// count.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::LimitExceeded`] if there are more than `max_concepts` concepts, and
    /// otherwise as [`new`](Self::new) and [`Miner::top`] do.
    pub fn with_options(miner: &Miner, options: &LatticeOptions) -> Result<Self> {
        let limit = options.top.unwrap_or(miner.limit);
        if !miner.clone().limit(limit).has_at_most(options.max_concepts)? {
            return Err(Error::limit_exceeded(
                LatticeOptions::CONCEPT_COUNT_QUANTITY,
                options.max_concepts,
                options.max_concepts + 1,
            ));
        }
        match options.top {
            Some(top) => Self::of(miner.context, &miner.top(top, options.rank)?),
            None => Self::new(miner),
        }
    }
}
