//! The entry point for comparing words.

use std::sync::Arc;

use foldhash::HashMap;
use polysem_concepts::ConceptRef;
use polysem_geometry::WordSpace;
use polysem_io::{Error, Progress, Result};
use polysem_matrix::Model;
use polysem_senses::{Space, Vector};

use super::measure::Measure;
use super::options::CompareOptions;
use super::panel::{Panel, check_measure};
use super::source::{ConceptIndex, SubspaceSource};
use crate::association::{Association, Fitted};
use crate::lens::{Lens, LensTerms};
use crate::scorer::Scores;
use crate::subspace::Subspace;

/// Compares the words of a model. It shares ownership of the model, so it is
/// `Send + Sync + 'static` and cheap to clone.
///
/// A word's subspace comes from the stages below, each of which can be replaced.
///
/// | Stage | Default | Replace it with |
/// | --- | --- | --- |
/// | weights | PPMI | `Model::from_weights` or `Model::with_weighting` |
/// | concepts | [`Space::find_concepts`] | [`with_concepts`](Self::with_concepts) |
/// | filter | [`ContextFilter::for_model`](crate::ContextFilter::for_model) | [`CompareOptions::min_context_count`] |
/// | subspace | [`Subspace::span`] | [`with_subspaces`](Self::with_subspaces) |
///
/// ```
/// use polysem_concepts::{Context, Miner};
/// use polysem_matrix::{Matrix, Model};
/// use polysem_subspace::{Comparer, Measure};
///
/// let model = Model::from_weights(Matrix::from_labelled([
///     ("bass", "river", 0.5), ("bass", "fin", 0.5), ("bass", "band", 0.7), ("bass", "amp", 0.7),
///     ("trout", "river", 0.9), ("trout", "fin", 0.9),
///     ("guitar", "band", 0.8), ("guitar", "amp", 0.8),
/// ])?)?;
/// let concepts = Miner::new(&Context::from_model(&model)?).min_extent(2).collect()?;
/// let comparer = Comparer::new(&model)?.with_concepts(concepts.iter())?;
/// let scores = comparer.compare("trout", "bass", Measure::Trace)?.unwrap();
/// assert_eq!(format!("{:.2} {:.2}", scores.forward, scores.backward), "1.00 0.50");
/// # Ok::<(), polysem_subspace::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparer {
    source: SubspaceSource,
    state: Option<Arc<Vector>>,
    options: Arc<CompareOptions>,
}

impl Comparer {
    /// Returns a comparer with the default options.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    pub fn new(model: &Model) -> Result<Self> {
        Self::with_options(model, &CompareOptions::default())
    }

    /// Returns a comparer with `options`.
    ///
    /// # Errors
    ///
    /// Fails if an option is invalid for `model`, or names a word that is unknown or has no
    /// subspace, or if the model's file is corrupt.
    pub fn with_options(model: &Model, options: &CompareOptions) -> Result<Self> {
        Self::with_progress(model, options, &Progress::default())
    }

    /// Like [`with_options`](Self::with_options), and reports progress and a missing occurrence
    /// index.
    ///
    /// # Errors
    ///
    /// Fails as [`with_options`](Self::with_options) does, or if `progress` is cancelled.
    pub fn with_progress(
        model: &Model,
        options: &CompareOptions,
        progress: &Progress,
    ) -> Result<Self> {
        if options.uses_senses() {
            model.report_missing_index(progress);
        }
        let source = SubspaceSource::new(Space::with_progress(model, progress)?);
        Self::from_source(source, options, &progress.to_silent())
    }

    /// Returns a comparer with other `options`, for one query or many. It shares this one's word
    /// vectors, and any custom concepts or subspaces.
    ///
    /// # Errors
    ///
    /// Fails as [`with_options`](Self::with_options) does.
    pub fn configure(&self, options: &CompareOptions) -> Result<Self> {
        Self::from_source(self.source.clone(), options, &Progress::default())
    }

    /// Returns a comparer in which a word's concepts are those of `concepts` whose extent has it,
    /// as [`Space::select_concepts`] describes. The basis and the filter still apply.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] for a concept that fails [`Space::check_concept`], and
    /// [`Error::LimitExceeded`] if a word has more than [`Subspace::MAX_CONCEPTS`], or with a
    /// basis of senses more than [`SenseFinder::MAX_CONCEPTS`](crate::SenseFinder::MAX_CONCEPTS).
    pub fn with_concepts<'a>(
        &self,
        concepts: impl IntoIterator<Item = ConceptRef<'a>>,
    ) -> Result<Self> {
        let index = ConceptIndex::new(self.space(), concepts.into_iter().collect())?;
        let mut source = self.source.clone();
        source.custom_concepts = Some(index.into());
        Self::from_source(source, &self.options, &Progress::default())
    }

    /// Returns a comparer whose measures of subspaces use `subspaces` as they are, by word index.
    /// Other words have no subspace. The ambient space need not be that of the model's contexts.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if the subspaces differ in ambient dimension, and
    /// [`Error::InvalidParameter`] if a word index is out of range or the options have a context.
    pub fn with_subspaces(
        &self,
        subspaces: impl IntoIterator<Item = (u32, Subspace)>,
    ) -> Result<Self> {
        let mut by_word = HashMap::default();
        let mut first_dimension = None;
        for (word, subspace) in subspaces {
            self.space().check_word(word)?;
            let dimension = subspace.ambient_dimension();
            let expected = *first_dimension.get_or_insert(dimension);
            if dimension != expected {
                return Err(Error::dimension_mismatch("subspaces", expected, dimension));
            }
            by_word.insert(word, subspace);
        }
        let mut source = self.source.clone();
        source.custom_subspaces = Some(by_word.into());
        Self::from_source(source, &self.options, &Progress::default())
    }

    fn from_source(
        mut source: SubspaceSource,
        options: &CompareOptions,
        progress: &Progress,
    ) -> Result<Self> {
        source.configure(options, progress)?;
        let mut state = None;
        if let Some(word) = &options.state {
            let vector = source.space.compute_vector(source.space.model().lookup_word(word)?);
            if vector.nnz() == 0 {
                let expected = "a word whose vector is not zero";
                return Err(Error::invalid_parameter("state", format!("{word:?}"), expected));
            }
            state = Some(vector.into());
        }
        if !options.context.is_empty() {
            source.lens = build_lens(&source, &options.context)?.into();
        }
        Ok(Self { source, state, options: options.clone().into() })
    }

    /// Returns the model.
    pub fn model(&self) -> &Model {
        self.space().model()
    }

    /// Returns the space of weighted word vectors.
    pub fn space(&self) -> &Space {
        &self.source.space
    }

    /// Returns the options.
    pub fn options(&self) -> &CompareOptions {
        &self.options
    }

    /// Returns a word's subspace, or `None` if it has no concept.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if the model lacks `word`.
    pub fn find_subspace(&self, word: &str) -> Result<Option<Subspace>> {
        Ok(self.source.find_subspace(self.model().lookup_word(word)?))
    }

    /// Scores two words. The result is `None` where the measure is not defined: a word has no
    /// concept for a subspace, no context for a cosine, or no column for a probability.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if the model lacks a word, and [`Error::InvalidParameter`]
    /// unless the comparer [allows](Self::allows) `measure`.
    pub fn compare(&self, a: &str, b: &str, measure: Measure) -> Result<Option<Scores>> {
        let words = [self.model().lookup_word(a)?, self.model().lookup_word(b)?];
        let scorer = self.panel(&words).build_scorer(measure, None, &Progress::default())?;
        Ok(scorer.score_both_directions(words[0], words[1]))
    }

    /// Prepares to score any pairs of `words`, given by index.
    pub fn panel(&self, words: &[u32]) -> Panel {
        Panel::new(self.source.clone(), self.state.clone(), words.to_vec())
    }

    /// Prepares [`Measure::Association`] for many queries, and returns it. From then on, a cue or
    /// a pair takes milliseconds with this comparer and its clones, for 8 more bytes per nonzero.
    ///
    /// # Errors
    ///
    /// Fails as [`Association::new`] does.
    pub fn prepare_association(
        &self,
        fitted: Option<&Fitted>,
        progress: &Progress,
    ) -> Result<Association> {
        let association = self.source.associations.get_or_build(self.model(), fitted, progress)?;
        association.build_column_index();
        Ok(association)
    }

    /// Returns whether it can score by `measure`. A context allows only the cosine and the measures
    /// of subspaces, and a model of weights only those that [need no counts](Measure::needs_counts).
    pub fn allows(&self, measure: Measure) -> bool {
        check_measure(&self.source, measure).is_ok()
    }
}

impl Panel {
    /// Returns a panel of the words that pass `is_selected`, for a `comparer` of the same model. Their
    /// concepts are not computed again.
    pub fn select_words(&self, comparer: &Comparer, is_selected: impl Fn(u32) -> bool) -> Panel {
        self.select_into(comparer.panel(&[]), &is_selected)
    }
}

/// Returns the lens of `terms`, which are not empty. `source` must have no lens.
fn build_lens(source: &SubspaceSource, terms: &LensTerms) -> Result<Lens> {
    if source.custom_subspaces.is_some() {
        let expected = "empty with custom subspaces";
        return Err(Error::invalid_parameter("context", format!("{terms:?}"), expected));
    }
    let model = source.space.model();
    let words = Vec::from_iter(terms.within.iter().map(|term| model.words().find(term.trim())));
    match words[..] {
        [Some(word), ..]
            if terms.without.is_empty() && words.iter().all(|&other| other == Some(word)) =>
        {
            source.find_subspace(word).map(Lens::Within).ok_or_else(|| {
                let label = terms.within[0].trim();
                Error::empty(format!("{label:?} has no subspace, because it has no concept"))
            })
        }
        _ => terms.to_lens(&WordSpace::of_model(model, &Progress::default())?, Some(model)),
    }
}
