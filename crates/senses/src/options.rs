//! The options of sense induction.

use std::num::NonZeroUsize;

use polysem_io::{Error, Result};
use serde::{Deserialize, Serialize};

/// The largest valid [`SenseOptions::detail`].
pub(crate) const MAX_DETAIL: f64 = 5.0;

/// Selects the level of the cluster hierarchy whose clusters are the senses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SenseOptions {
    /// The factor on the merge threshold of clustering, from 0 to 5. A `detail` of 0 gives one
    /// sense, and larger values give finer senses.
    pub detail: f64,
    /// The maximum number of senses of a word.
    pub max_senses: NonZeroUsize,
    /// A fixed number of senses, which overrides `detail` and `max_senses`. A word has fewer only
    /// if it has too few distinct occurrences or concepts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub senses: Option<NonZeroUsize>,
}

impl Default for SenseOptions {
    fn default() -> Self {
        Self { detail: 1.0, max_senses: const { NonZeroUsize::new(8).unwrap() }, senses: None }
    }
}

impl SenseOptions {
    /// Checks the options.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if `detail` is not from 0 to 5.
    pub fn validate(&self) -> Result<()> {
        if (0.0..=MAX_DETAIL).contains(&self.detail) {
            return Ok(());
        }
        Err(Error::invalid_parameter("detail", self.detail, "from 0 to 5"))
    }
}
