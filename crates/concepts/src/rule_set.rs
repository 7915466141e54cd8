//! The canonical basis together with the association rules of a minimum confidence.

use polysem_io::{Error, Progress, Result};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Basis, Context, Lattice, LatticeOptions, Miner, Rule};

/// The thresholds of a [`RuleSet`]. The default selects the whole canonical basis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RuleOptions {
    /// The minimum support of a rule. The default is 1 if `min_confidence` is set, and otherwise 0.
    pub min_support: Option<usize>,
    /// The minimum confidence, from 0 to 1. A value below 1 adds association rules.
    pub min_confidence: Option<f64>,
}

/// The implications of a [`Basis`], followed by the association rules of [`Lattice::rules`]. It
/// serialises as a sequence of [`Rule`].
#[derive(Clone, Debug)]
pub struct RuleSet {
    basis: Basis,
    /// The iceberg lattice, if `min_confidence` is below 1.
    lattice: Option<Lattice>,
    min_confidence: f64,
}

impl RuleSet {
    /// Finds the rules of `context` that meet the thresholds of `options`.
    ///
    /// # Errors
    ///
    /// Fails if `min_confidence` is not between 0 and 1, or as [`Basis::new`] does. Association
    /// rules also fail if more than [`LatticeOptions::DEFAULT_MAX_CONCEPTS`] concepts have the
    /// minimum support.
    pub fn new(context: &Context, options: &RuleOptions, progress: &Progress) -> Result<Self> {
        let min_support = options.min_support.unwrap_or(options.min_confidence.is_some().into());
        let min_confidence = options.min_confidence.unwrap_or(1.0);
        if !(0.0..=1.0).contains(&min_confidence) {
            return Err(Error::invalid_parameter(
                "min_confidence",
                min_confidence,
                "between 0 and 1",
            ));
        }
        let miner = Miner::new(context).min_extent(min_support).progress(progress);
        let max_concepts = LatticeOptions::DEFAULT_MAX_CONCEPTS;
        if min_confidence < 1.0 && !miner.has_at_most(max_concepts)? {
            let quantity = "the partial count of concepts that meet `min_support`";
            return Err(Error::limit_exceeded(quantity, max_concepts, max_concepts + 1));
        }
        let basis = Basis::new(context, min_support, progress)?;
        let lattice = (min_confidence < 1.0).then(|| Lattice::new(&miner)).transpose()?;
        Ok(Self { basis, lattice, min_confidence })
    }

    /// Returns the implications.
    pub fn basis(&self) -> &Basis {
        &self.basis
    }

    /// Counts the rules, in time linear in the edges of the lattice.
    pub fn count(&self) -> usize {
        self.basis.len() + self.association_rules().count()
    }

    /// Returns the implications, and then the association rules.
    pub fn iter(&self) -> impl Iterator<Item = Rule> {
        self.basis.iter().chain(self.association_rules())
    }

    /// Returns the rules with a confidence below 1.
    pub fn association_rules(&self) -> impl Iterator<Item = Rule> {
        self.lattice.iter().flat_map(|lattice| lattice.rules(self.min_confidence))
    }
}

impl Serialize for RuleSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
