//! Specification of a lens by words, senses and concepts.

use std::collections::BTreeSet;

use polysem_geometry::WordSpace;
use polysem_io::{Error, Result};
use polysem_matrix::Model;
use polysem_senses::internal::intersect_rows;
use polysem_senses::internal::vector::{self, Vector};
use polysem_senses::{SenseFinder, Space};
use serde::{Deserialize, Serialize};

use super::Lens;
use super::sense_search::select_sense;
use crate::Subspace;

/// The number of nearest words that span the subspace of a sense or of a single word.
const NEIGHBOUR_COUNT: usize = 40;

/// The textual specification of a [`Lens`].
///
/// A term is a word, a sense such as `apple#2`, or the formal concept of some words, such as
/// `venus+mars`. A sense is spanned by its most similar words, and a concept by the words of its
/// extent and intent. A single word would span a line, on which all projections are parallel, so
/// if `within` has only one word, its nearest neighbours are added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LensTerms {
    /// The terms whose span vectors are projected onto.
    pub within: Vec<String>,
    /// The terms whose span is projected out, also from the span of `within`.
    pub without: Vec<String>,
}

impl LensTerms {
    /// Returns whether there are no terms.
    pub fn is_empty(&self) -> bool {
        self.within.is_empty() && self.without.is_empty()
    }

    /// Returns the lens on `space`. Senses and concepts are those of `model`, which need not be the
    /// source of `space`.
    ///
    /// # Errors
    ///
    /// Fails if a term is unknown or has no vector, if a sense or a concept is named without a
    /// `model`, or if `without` spans all of `within`.
    pub fn to_lens(&self, space: &WordSpace, model: Option<&Model>) -> Result<Lens> {
        let mut within = resolve_terms(&self.within, space, model)?;
        let without = resolve_terms(&self.without, space, model)?;
        if let [word] = within[..] {
            let neighbours = space.neighbours(word, NEIGHBOUR_COUNT.min(space.dimensions() / 2))?;
            within.extend(neighbours.iter().map(|&(neighbour, _)| neighbour));
        }
        let complement = match without[..] {
            [] => Lens::Identity,
            _ => Lens::Without(Subspace::from_words(space, &without)?),
        };
        if within.is_empty() {
            return Ok(complement);
        }
        let subspace = Subspace::from_words(space, &within)?;
        if without.is_empty() {
            return Ok(Lens::Within(subspace));
        }
        let residuals: Vec<Vector> = subspace
            .to_dense_basis()
            .outer_iter()
            .map(|basis_vector| complement.apply(&vector::from_dense(basis_vector)))
            .collect::<Result<_>>()?;
        Subspace::span(&residuals).map(Lens::Within).map_err(|_| {
            Error::empty("the projection is zero: the span of `without` contains that of `within`")
        })
    }

    /// Like [`to_lens`](Self::to_lens), and reports a missing occurrence index if a term names a sense.
    ///
    /// # Errors
    ///
    /// Fails as [`to_lens`](Self::to_lens) does.
    pub fn build_lens(
        &self,
        space: &WordSpace,
        model: Option<&Model>,
        progress: &polysem_io::Progress,
    ) -> Result<Lens> {
        let names_sense = self.within.iter().chain(&self.without).any(|term| term.contains('#'));
        if let Some(model) = model.filter(|_| names_sense) {
            model.report_missing_index(progress);
        }
        self.to_lens(space, model)
    }
}

/// Returns the sorted, distinct indices in `space` of the words of all `terms`.
fn resolve_terms(terms: &[String], space: &WordSpace, model: Option<&Model>) -> Result<Vec<u32>> {
    let mut words = BTreeSet::new();
    for term in terms {
        words.extend(resolve_term(term.trim(), space, model)?);
    }
    Ok(Vec::from_iter(words))
}

fn resolve_term(term: &str, space: &WordSpace, model: Option<&Model>) -> Result<Vec<u32>> {
    let sense = term.rsplit_once('#').and_then(|(word, number)| Some((word, number.parse().ok()?)));
    if space.words().find(term).is_some() || sense.is_none() && !term.contains('+') {
        let word = space.word(term)?;
        return space.require_nonzero(word).map(|()| vec![word]);
    }
    let model = model.ok_or_else(|| {
        Error::invalid(format!(
            "{term:?} is not in the vocabulary, and a sense or concept term requires a model of counts"
        ))
    })?;
    let words = match sense {
        Some((word, number)) => find_sense_words(model, word, number)?,
        None => find_concept_words(model, term)?,
    };
    let space_indices =
        Vec::from_iter(words.iter().filter_map(|&word| space.words().find(&model.words()[word])));
    if space_indices.is_empty() {
        return Err(Error::empty(format!("no word of {term:?} has a vector")));
    }
    Ok(space_indices)
}

/// Returns the words nearest to a sense, except `word` itself, whose vector mixes all its senses.
fn find_sense_words(model: &Model, word: &str, number: usize) -> Result<Vec<u32>> {
    let inventory = SenseFinder::new(model)?.inventory(word)?;
    let sense = select_sense(&inventory.senses, word, number)?;
    let is_other = |_, other| other != inventory.word;
    let nearest = Space::new(model)?.find_nearest_words(
        std::slice::from_ref(&sense.vector),
        NEIGHBOUR_COUNT,
        is_other,
    );
    Ok(nearest.concat().iter().map(|&(neighbour, _)| neighbour).collect())
}

/// Returns the words in the extent and the intent of the concept of a term such as `venus+mars`.
fn find_concept_words(model: &Model, term: &str) -> Result<Vec<u32>> {
    let words: Vec<u32> =
        term.split('+').map(|word| model.lookup_word(word.trim())).collect::<Result<_>>()?;
    let top_ppmi = model.top_ppmi()?;
    let intent = intersect_rows(&top_ppmi.by_word, &words);
    if intent.is_empty() {
        return Err(Error::empty(format!("the words of {term:?} have no context in common")));
    }
    let contexts = intent.iter().filter_map(|&column| model.find_context_word(column));
    Ok(intersect_rows(&top_ppmi.by_column, &intent).into_iter().chain(contexts).collect())
}
