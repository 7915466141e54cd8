//! The selection of concepts as plain data, with objects and attributes by label.

use polysem_io::{Partition, Result};
use serde::{Deserialize, Serialize};

use super::miner::Miner;
use crate::{Context, SimdLevel};

/// The settings of a [`Miner`]. The default selects every concept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MiningOptions {
    /// The minimum number of objects of a concept.
    pub min_extent: usize,
    /// The minimum number of attributes of a concept.
    pub min_intent: usize,
    /// The maximum number of objects of a concept.
    pub max_extent: Option<usize>,
    /// The maximum number of attributes of a concept.
    pub max_intent: Option<usize>,
    /// The minimum product of the numbers of objects and of attributes.
    pub min_area: u64,
    /// The labels of objects that every concept must have.
    pub objects: Vec<String>,
    /// The labels of attributes that every concept must have.
    pub attributes: Vec<String>,
    /// The maximum number of concepts.
    pub limit: Option<u64>,
    /// The part of the concepts to find, in a distributed job.
    pub part: Option<Partition>,
    /// The highest level of vector instructions to use.
    pub max_simd: Option<SimdLevel>,
}

impl<'a> Miner<'a> {
    /// Returns a miner of the concepts of `context` that `options` select.
    ///
    /// # Errors
    ///
    /// Fails if a label in `objects` or `attributes` is not in `context`.
    pub fn with_options(context: &'a Context, options: &MiningOptions) -> Result<Self> {
        let mut miner = Self::new(context)
            .min_extent(options.min_extent)
            .min_intent(options.min_intent)
            .max_extent(options.max_extent.unwrap_or(usize::MAX))
            .max_intent(options.max_intent.unwrap_or(usize::MAX))
            .min_area(options.min_area)
            .limit(options.limit.unwrap_or(u64::MAX))
            .part(options.part.unwrap_or(Partition::WHOLE));
        for label in &options.objects {
            miner = miner.with_object(context.objects().require("object", label)?);
        }
        for label in &options.attributes {
            miner = miner.with_attribute(context.attributes().require("attribute", label)?);
        }
        if let Some(level) = options.max_simd {
            miner = miner.max_simd(level);
        }
        Ok(miner)
    }
}
