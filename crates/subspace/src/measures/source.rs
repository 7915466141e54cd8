//! The stages from a word to its concepts and its subspace.

use std::sync::Arc;

use foldhash::HashMap;
use ndarray::Array1;
use once_cell::race::OnceBox;
use polysem_concepts::{ConceptRef, Concepts};
use polysem_io::{Error, Progress, Result};
use polysem_senses::{SenseFinder, Space, Vector, WordConcept};

use super::options::{CompareOptions, SubspaceBasis};
use crate::association::AssociationCache;
use crate::filter::ContextFilter;
use crate::lens::Lens;
use crate::subspace::Subspace;

/// Computes the concepts and the subspace of each word, or looks up the caller's.
#[derive(Clone, Debug)]
pub struct SubspaceSource {
    pub space: Space,
    pub lens: Arc<Lens>,
    pub custom_concepts: Option<Arc<ConceptIndex>>,
    pub custom_subspaces: Option<Arc<HashMap<u32, Subspace>>>,
    pub associations: Arc<AssociationCache>,
    /// The sum of all words' unit vectors, which Luce's rule normalizes by.
    pub row_sum: Arc<OnceBox<Array1<f64>>>,
    /// Built on the first use of [`SubspaceBasis::Senses`], and reused under later options.
    finder: Option<SenseFinder>,
    basis: SubspaceBasis,
    filter: ContextFilter,
}

/// The caller's concepts, with the indices of those whose extent has each word.
#[derive(Debug)]
pub struct ConceptIndex {
    concepts: Concepts,
    by_word: Vec<Vec<usize>>,
}

impl ConceptIndex {
    pub fn new(space: &Space, concepts: Concepts) -> Result<Self> {
        let mut by_word = vec![Vec::new(); space.model().words().len()];
        for (index, concept) in concepts.iter().enumerate() {
            space.check_concept(index, concept)?;
            for &word in concept.extent {
                by_word[word as usize].push(index);
            }
        }
        Ok(Self { concepts, by_word })
    }

    fn check_size(&self, basis: SubspaceBasis) -> Result<()> {
        let limit = match basis {
            SubspaceBasis::Senses => SenseFinder::MAX_CONCEPTS,
            _ => Subspace::MAX_CONCEPTS,
        };
        let max_count = self.by_word.iter().map(Vec::len).max().unwrap_or(0);
        if max_count > limit {
            return Err(Error::limit_exceeded("the number of a word's concepts", limit, max_count));
        }
        Ok(())
    }
}

impl SubspaceSource {
    pub fn new(space: Space) -> Self {
        Self {
            space,
            lens: Arc::default(),
            custom_concepts: None,
            custom_subspaces: None,
            associations: Arc::default(),
            row_sum: Arc::default(),
            finder: None,
            basis: SubspaceBasis::default(),
            filter: ContextFilter::default(),
        }
    }

    /// Applies `options` except their context, and resets the lens.
    pub fn configure(&mut self, options: &CompareOptions, progress: &Progress) -> Result<()> {
        let model = self.space.model();
        self.lens = Arc::default();
        self.basis = options.basis;
        self.filter = ContextFilter::for_model(model);
        if let Some(min_context_count) = options.min_context_count {
            self.filter.min_context_count = min_context_count;
        }
        self.filter.validate(model)?;
        if let Some(index) = &self.custom_concepts {
            index.check_size(options.basis)?;
        }
        if options.basis == SubspaceBasis::Senses {
            self.finder = Some(match &self.finder {
                Some(finder) => finder.configure(options.senses)?,
                None => SenseFinder::with_options(model, options.senses, progress)?,
            });
        }
        Ok(())
    }

    /// Returns whether `other`, a source for the same model, gives each word the same concepts.
    pub fn has_same_concepts(&self, other: &Self) -> bool {
        self.custom_concepts.as_ref().map(Arc::as_ptr)
            == other.custom_concepts.as_ref().map(Arc::as_ptr)
    }

    /// Returns the concepts of `word`, best first, or none if it is out of range.
    pub fn find_concepts(&self, word: u32) -> Vec<WordConcept> {
        let Some(index) = &self.custom_concepts else {
            return self.space.find_concepts(word);
        };
        let indices = index.by_word.get(word as usize).into_iter().flatten();
        let concepts = indices.filter_map(|&concept| index.concepts.get(concept));
        self.space.select_concepts(word, concepts).unwrap_or_default()
    }

    pub fn find_subspace(&self, word: u32) -> Option<Subspace> {
        match &self.custom_subspaces {
            Some(subspaces) => subspaces.get(&word).cloned(),
            None => self.span_concepts(word, &self.find_concepts(word)),
        }
    }

    /// Returns the span of the basis vectors of `word` after the lens, unless all are zero.
    pub fn span_concepts(&self, word: u32, concepts: &[WordConcept]) -> Option<Subspace> {
        let vectors = self.compute_basis_vectors(word, concepts).ok()?;
        let projected: Result<Vec<Vector>> =
            vectors.iter().map(|vector| self.lens.apply(vector)).collect();
        Subspace::span(&projected.ok()?).ok()
    }

    fn compute_basis_vectors(&self, word: u32, concepts: &[WordConcept]) -> Result<Vec<Vector>> {
        let concepts = concepts.iter().map(ConceptRef::from);
        let mut vectors = match (self.basis, &self.finder) {
            (SubspaceBasis::Senses, Some(finder)) => {
                let inventory = match self.custom_concepts {
                    Some(_) => finder.inventory_from_concepts(word, concepts.clone())?,
                    None => finder.inventory_by_index(word)?,
                };
                finder.decompose(&inventory).parts
            }
            _ => {
                let vectors = self.space.restrict_to_concepts(word, concepts.clone())?;
                self.filter.apply(&self.space, word, &vectors)?
            }
        };
        // A word that is too rare for the filter, or whose senses cover none of its attributes, is
        // represented by its best concept.
        if vectors.iter().all(|vector| vector.nnz() == 0) {
            vectors = self.space.restrict_to_concepts(word, concepts.take(1))?;
        }
        if self.basis == SubspaceBasis::Whole && !vectors.is_empty() {
            vectors.push(self.space.compute_vector(word));
        }
        Ok(vectors)
    }
}
