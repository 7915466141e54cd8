//! The prepared responses of a model, shared by a comparer and its clones.

use std::collections::VecDeque;
use std::sync::RwLock;

use polysem_io::{Progress, Result};
use polysem_matrix::Model;

use super::{Association, Fitted};

const CAPACITY: usize = 3;

/// The most recent associations of one model, each with its fitted measure.
///
/// It never waits for its lock, which a forked process may have inherited in a locked state.
#[derive(Debug, Default)]
pub struct AssociationCache(RwLock<VecDeque<(Option<Fitted>, Association)>>);

impl AssociationCache {
    /// Returns the association of `model` under `fitted`, with no words to score.
    pub fn get_or_build(
        &self,
        model: &Model,
        fitted: Option<&Fitted>,
        progress: &Progress,
    ) -> Result<Association> {
        if let Ok(entries) = self.0.try_read()
            && let Some((_, association)) = entries.iter().find(|(key, _)| key.as_ref() == fitted)
        {
            return Ok(association.clone());
        }
        let association = Association::new(model, fitted, &[], progress)?;
        if let Ok(mut entries) = self.0.try_write() {
            entries.push_front((fitted.cloned(), association.clone()));
            entries.truncate(CAPACITY);
        }
        Ok(association)
    }
}
