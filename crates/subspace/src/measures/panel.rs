//! Preparing a list of words for any measure.

use std::sync::Arc;

use foldhash::HashMap;
use once_cell::race::OnceBox;
use polysem_io::{Error, Progress, Result};
use polysem_senses::{Vector, WordConcept};
use rayon::prelude::*;

use super::concepts::{ConceptMembership, ConceptScorer};
use super::features::{CountScorer, FeatureScorer, ProjectedCosineScorer};
use super::measure::Measure;
use super::source::SubspaceSource;
use super::subspaces::{SubspaceScorer, create_random_state};
use crate::association::Fitted;
use crate::lens::Lens;
use crate::scorer::Scorer;
use crate::subspace::Subspace;

/// A list of words with their concepts and subspaces, each computed when a measure first needs it.
/// It is `Send + Sync + 'static`.
#[derive(Debug)]
pub struct Panel {
    source: SubspaceSource,
    state: Option<Arc<Vector>>,
    words: Vec<u32>,
    // A blocking cell could deadlock, since its initializer runs on the rayon pool.
    concepts: OnceBox<Vec<Vec<WordConcept>>>,
    memberships: OnceBox<Arc<HashMap<u32, ConceptMembership>>>,
    subspaces: OnceBox<Arc<HashMap<u32, Subspace>>>,
}

impl Panel {
    pub(super) fn new(source: SubspaceSource, state: Option<Arc<Vector>>, words: Vec<u32>) -> Self {
        Self {
            source,
            state,
            words,
            concepts: OnceBox::new(),
            memberships: OnceBox::new(),
            subspaces: OnceBox::new(),
        }
    }

    /// Returns `empty_panel` with the words of this one that pass `is_selected`, and their concepts.
    pub(super) fn select_into(&self, empty_panel: Self, is_selected: &dyn Fn(u32) -> bool) -> Self {
        let indices = Vec::from_iter((0..self.words.len()).filter(|&i| is_selected(self.words[i])));
        let words = indices.iter().map(|&index| self.words[index]).collect();
        let has_same_concepts = self.source.has_same_concepts(&empty_panel.source);
        let Some(Ok(concepts)) =
            has_same_concepts.then(|| self.find_concepts(&Progress::default()))
        else {
            return Self { words, ..empty_panel };
        };
        let concepts = indices.iter().map(|&index| concepts[index].clone()).collect();
        Self { words, concepts: OnceBox::with_value(Box::new(concepts)), ..empty_panel }
    }

    /// Returns a scorer of these words by `measure`. It owns its data, so it can outlive the panel.
    /// Without `fitted`, salience is derived from frequency.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if the comparer does not
    /// [allow](crate::Comparer::allows) `measure`, or if a word index is out of range. Also fails
    /// if `fitted` is of another vocabulary, or if `progress` is cancelled.
    pub fn build_scorer(
        &self,
        measure: Measure,
        fitted: Option<&Fitted>,
        progress: &Progress,
    ) -> Result<Box<dyn Scorer + Send>> {
        let SubspaceSource { space, lens, associations, .. } = &self.source;
        check_measure(&self.source, measure)?;
        for &word in &self.words {
            space.check_word(word)?;
        }
        progress.advance(0)?;
        Ok(match measure {
            Measure::Association => {
                let association = associations.get_or_build(space.model(), fitted, progress)?;
                Box::new(association.with_words(&self.words, progress)?)
            }
            Measure::Frequency | Measure::Conditional | Measure::Smoothed => {
                Box::new(CountScorer::new(measure, space.model(), &self.words)?)
            }
            _ if measure.needs_subspace() => {
                Box::new(self.build_subspace_scorer(measure, fitted, progress)?)
            }
            _ if measure.needs_concepts() => {
                let memberships = self
                    .memberships
                    .get_or_try_init(|| self.map_words(ConceptMembership::new, progress))?;
                Box::new(ConceptScorer { measure, memberships: memberships.clone() })
            }
            _ if matches!(**lens, Lens::Identity) => {
                Box::new(FeatureScorer::new(measure, space, &self.words, &self.source.row_sum))
            }
            _ => Box::new(ProjectedCosineScorer::new(lens, space, &self.words)),
        })
    }

    fn build_subspace_scorer(
        &self,
        measure: Measure,
        fitted: Option<&Fitted>,
        progress: &Progress,
    ) -> Result<SubspaceScorer> {
        let model = self.source.space.model();
        let weights = measure
            .can_be_fitted()
            .then(|| Fitted::compute_target_weights(fitted, model))
            .transpose()?;
        let subspaces = match &self.source.custom_subspaces {
            Some(subspaces) => subspaces,
            None => self.subspaces.get_or_try_init(|| {
                self.map_words(|word, concepts| self.source.span_concepts(word, concepts), progress)
            })?,
        };
        let state = match measure {
            Measure::Sequential => self.state.clone(),
            Measure::SequentialRandom => {
                let dimension = subspaces.values().next().map_or(0, Subspace::ambient_dimension);
                Some(create_random_state(dimension).into())
            }
            _ => None,
        };
        let mut states = None;
        if let Some(state) = state {
            let projections = states.insert(HashMap::default());
            for word in &self.words {
                progress.advance(0)?;
                if let Some(subspace) = subspaces.get(word) {
                    projections.insert(*word, subspace.project(&state)?);
                }
            }
        }
        Ok(SubspaceScorer { measure, subspaces: subspaces.clone(), states, weights })
    }

    /// Computes the concepts of the words eagerly. [`select_words`](Self::select_words) would
    /// otherwise compute them without a way to cancel.
    ///
    /// # Errors
    ///
    /// Fails if `progress` is cancelled.
    pub fn prepare_concepts(&self, progress: &Progress) -> Result<()> {
        self.find_concepts(progress).map(drop)
    }

    fn find_concepts(&self, progress: &Progress) -> Result<&Vec<Vec<WordConcept>>> {
        self.concepts.get_or_try_init(|| {
            let find_word_concepts =
                |&word| progress.advance(0).map(|()| self.source.find_concepts(word));
            self.words.par_iter().map(find_word_concepts).collect::<Result<_>>().map(Box::new)
        })
    }

    /// Applies `compute` to each word and its concepts in parallel.
    #[expect(clippy::redundant_allocation, reason = "`OnceBox` takes a `Box`")]
    fn map_words<T: Send>(
        &self,
        compute: impl Fn(u32, &[WordConcept]) -> Option<T> + Sync,
        progress: &Progress,
    ) -> Result<Box<Arc<HashMap<u32, T>>>> {
        let words = self.words.par_iter().zip(self.find_concepts(progress)?);
        let words = words.filter(|_| !progress.is_cancelled());
        let values = words.filter_map(|(&word, concepts)| Some((word, compute(word, concepts)?)));
        let values = Arc::new(values.collect());
        progress.advance(0)?;
        Ok(Box::new(values))
    }
}

/// Fails unless words from `source` can be scored by `measure`.
pub fn check_measure(source: &SubspaceSource, measure: Measure) -> Result<()> {
    let is_projectable = measure == Measure::Cosine || measure.needs_subspace();
    let expected = if measure == Measure::Metric {
        "a measure of a model, since a metric has to be fitted first"
    } else if !is_projectable && !matches!(*source.lens, Lens::Identity) {
        "cosine or a measure of subspaces in a context"
    } else if measure.needs_counts() && !source.space.model().has_counts() {
        "a measure that needs no counts, since the model has only weights"
    } else {
        return Ok(());
    };
    Err(Error::invalid_parameter("measure", measure, expected))
}
