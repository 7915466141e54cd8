//! Restricts the search for parallelograms to the subspace of one sense.

use std::num::NonZeroUsize;

use foldhash::HashSet;
use polysem_geometry::{PairSearch, WordPair, WordSpace};
use polysem_io::{Error, Progress, Result};
use polysem_matrix::Model;
use polysem_matrix::internal::select_top_k;
use polysem_senses::{Sense, SenseFinder, SenseOptions, Vector};
use rayon::prelude::*;

use crate::Subspace;

/// Like [`WordSpace::find_pairs`], among the `search.candidates` words that have the largest
/// projections onto the span of one sense of the first given word.
///
/// `given` are indices in `space`. Senses are those of `model`, numbered from 1.
///
/// # Errors
///
/// Fails if `model` lacks the word or that sense, and as [`WordSpace::find_pairs`] does.
pub fn find_pairs_in_sense(
    space: &WordSpace,
    model: &Model,
    given: [u32; 2],
    sense: NonZeroUsize,
    search: &PairSearch,
    progress: &Progress,
) -> Result<Vec<WordPair>> {
    space.check_indices(&given)?;
    let word = model.lookup_word(&space.words()[given[0]])?;
    let ranking = rank_by_projection(model, word, sense, search.candidates.get(), progress)?;
    let candidates: HashSet<u32> = ranking
        .iter()
        .filter_map(|&(word, _)| space.words().position(&model.words()[word]))
        .collect();
    space.find_pairs(given, search, |word| candidates.contains(&word), progress)
}

/// Returns the `limit` words with the largest nonzero projections onto the span of a sense's concepts.
fn rank_by_projection(
    model: &Model,
    word: u32,
    sense: NonZeroUsize,
    limit: usize,
    progress: &Progress,
) -> Result<Vec<(u32, f64)>> {
    let finder = SenseFinder::with_options(model, SenseOptions::default(), progress)?;
    let senses = finder.inventory_by_index(word)?.senses;
    let sense = select_sense(&senses, &model.words()[word], sense.get())?;
    let space = finder.space();
    let word_vector = space.compute_vector(word);
    let concept_vectors = Vec::from_iter(
        sense.concepts.iter().map(|concept| restrict_to_columns(&word_vector, &concept.intent)),
    );
    let subspace = Subspace::span(&concept_vectors)?;
    let projections: Vec<(u32, f64)> = (0..model.words().len() as u32)
        .into_par_iter()
        .map(|word| Ok((word, subspace.project(&space.compute_vector(word))?.squared_l2_norm())))
        .collect::<Result<_>>()?;
    Ok(select_top_k(projections.into_iter().filter(|&(_, squared_norm)| squared_norm > 0.0), limit))
}

fn restrict_to_columns(vector: &Vector, columns: &[u32]) -> Vector {
    let entries = vector.iter().filter(|&(column, _)| columns.contains(&(column as u32)));
    let (indices, values) = entries.map(|(column, &value)| (column, value)).unzip();
    Vector::new(vector.dim(), indices, values)
}

/// Returns the sense of `word` that has this `number`, from 1.
pub(super) fn select_sense<'a>(
    senses: &'a [Sense],
    word: &str,
    number: usize,
) -> Result<&'a Sense> {
    senses.get(number.wrapping_sub(1)).ok_or_else(|| {
        let expected = format!("one of the {} senses of {word:?}", senses.len());
        Error::invalid_parameter("sense", number, expected)
    })
}
