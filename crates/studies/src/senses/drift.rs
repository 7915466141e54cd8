//! A test of the claim in section 2.3 of Maeda, Torii and Hidaka: a word's subspace depends less
//! than its vector on the proportions of its senses.

use polysem_io::{Progress, Result};
use polysem_senses::{SenseFinder, Vector};
use polysem_subspace::{CompareOptions, Comparer, Subspace};
use rayon::prelude::*;

use super::SenseStudy;
use super::pseudo_words::{PseudoWord, SourceWordPool};
use super::rebuild::{SourceCorpus, format_label};
use crate::{MethodComparison, MethodScores};

/// The number of occurrences that each of three mixtures takes from two source words, relative to
/// the frequency of the rarer word. The second mixture repeats the first, and the third reverses it.
const MIXTURES: [[f64; 2]; 3] = [[0.4, 0.1], [0.4, 0.1], [0.1, 0.4]];
/// The multiplier of `pool.min_frequency`, since a mixture may take only a tenth of a source word.
const FREQUENCY_FACTOR: f64 = 2.0;
const REPRESENTATIONS: [&str; 4] =
    ["subspace of senses", "subspace of concepts", "PPMI vector", "count vector"];

/// For each representation, its drift from the first mixture to the second and to the third.
type Drifts = [[f64; 2]; REPRESENTATIONS.len()];

/// Returns three comparisons: the drift when the mixture is reversed, the drift due to sampling
/// alone, and the normalized difference between them.
pub fn evaluate_drift(
    corpus: &SourceCorpus,
    pool: &SourceWordPool,
    study: &SenseStudy,
    progress: &Progress,
) -> Result<[MethodComparison; 3]> {
    let min_frequency = FREQUENCY_FACTOR * pool.min_frequency;
    let pseudo_words = pool.build_pseudo_words(2, min_frequency, study.pseudo_words.get());
    let replacements = compute_replacements(corpus, pool, &pseudo_words);
    let mut rng = fastrand::Rng::with_seed(0);
    let model = corpus.rebuild_model(
        (MIXTURES.len() * pseudo_words.len()) as u32,
        |word| sample_replacement(&replacements[word as usize], &mut rng).unwrap_or(word),
        progress,
    )?;
    let finder = SenseFinder::with_options(&model, study.options, progress)?;
    let options = CompareOptions { min_context_count: Some(0), ..Default::default() };
    let comparer = Comparer::with_options(&model, &options)?;

    let (items, drifts): (Vec<_>, Vec<_>) = pseudo_words
        .par_iter()
        .enumerate()
        .filter_map(|(index, pseudo_word)| {
            let drifts = compute_drifts(&finder, &comparer, get_first_mixture(corpus, index))?;
            Some((pseudo_word.item.clone(), drifts))
        })
        .unzip();
    let build_comparison = |name, description, compute_score: fn([f64; 2]) -> f64| {
        let methods = REPRESENTATIONS.into_iter().enumerate().map(|(index, method)| MethodScores {
            method,
            setting: None,
            scores: drifts.iter().map(|drifts| compute_score(drifts[index])).collect(),
        });
        MethodComparison {
            items: items.clone(),
            methods: methods.collect(),
            ..MethodComparison::new(name, "drift, where lower is better", description)
        }
    };
    Ok([
        build_comparison(
            "drift",
            "Two nouns are mixed 4 to 1 as one pseudo-word, and 1 to 4 as another. Drift is 1 less \
             the trace of the product of their projections, over the larger dimension. For vectors \
             that is 1 less the squared cosine.",
            |[_, reversed]| reversed,
        ),
        build_comparison(
            "drift of the same mix",
            "The drift between two samples of one mix, which is noise.",
            |[same, _]| same,
        ),
        build_comparison(
            "drift beyond sampling",
            "With a the overlap (1 less the drift) of the same mix and b that of the reversed one, \
             this is (a − b) / (a + b). It is 0 for a form that ignores the mix, however noisy \
             that is.",
            |[same, reversed]| (reversed - same) / (2.0 - same - reversed).max(f64::EPSILON),
        ),
    ])
}

/// Returns the word index of the first of the consecutive mixtures of a pseudo-word.
fn get_first_mixture(corpus: &SourceCorpus, pseudo_word_index: usize) -> u32 {
    corpus.vocabulary_size() + (MIXTURES.len() * pseudo_word_index) as u32
}

/// Returns, for each word, the mixtures that can replace an occurrence, with their probabilities.
fn compute_replacements(
    corpus: &SourceCorpus,
    pool: &SourceWordPool,
    pseudo_words: &[PseudoWord],
) -> Vec<Vec<(u32, f64)>> {
    let mut replacements = vec![Vec::new(); corpus.vocabulary_size() as usize];
    for (index, PseudoWord { source_words, .. }) in pseudo_words.iter().enumerate() {
        let frequencies = [0, 1].map(|side| pool.frequencies[source_words[side] as usize]);
        let min_frequency = frequencies[0].min(frequencies[1]);
        for (side, &word) in source_words.iter().enumerate() {
            let probabilities =
                MIXTURES.map(|mixture| mixture[side] * min_frequency / frequencies[side]);
            replacements[word as usize] =
                (get_first_mixture(corpus, index)..).zip(probabilities).collect();
        }
    }
    replacements
}

/// Samples from `(word, probability)` entries. Returns `None` with the remaining probability.
fn sample_replacement(replacements: &[(u32, f64)], rng: &mut fastrand::Rng) -> Option<u32> {
    let mut remainder = rng.f64();
    for &(word, probability) in replacements {
        remainder -= probability;
        if remainder < 0.0 {
            return Some(word);
        }
    }
    None
}

fn compute_drifts(finder: &SenseFinder, comparer: &Comparer, first_mixture: u32) -> Option<Drifts> {
    let [first, same, reversed] = [0, 1, 2].map(|offset| {
        build_representations(finder, comparer, &format_label(first_mixture + offset))
    });
    let first = first?;
    let others = [same?, reversed?];
    let mut drifts = Drifts::default();
    for (index, representation_drifts) in drifts.iter_mut().enumerate() {
        for (drift, other) in representation_drifts.iter_mut().zip(&others) {
            let forward = first[index].compute_trace_overlap(&other[index]).ok()?;
            let backward = other[index].compute_trace_overlap(&first[index]).ok()?;
            *drift = 1.0 - forward.min(backward);
        }
    }
    Some(drifts)
}

/// Returns the [`REPRESENTATIONS`] of the word `label`, or `None` if it has no concept.
fn build_representations(
    finder: &SenseFinder,
    comparer: &Comparer,
    label: &str,
) -> Option<[Subspace; 4]> {
    let model = finder.model();
    let word = model.words().position(label)?;
    let decomposition = finder.decompose(&finder.inventory_by_index(word).ok()?);
    let row = model.counts().ok()?.csr().row(word);
    let (columns, counts) = row.into_iter().map(|(column, count)| (column as usize, count)).unzip();
    Some([
        Subspace::span(&decomposition.parts).ok()?,
        comparer.find_subspace(label).ok()??,
        Subspace::span(&[decomposition.whole]).ok()?,
        Subspace::span(&[Vector::new(model.contexts().len(), columns, counts)]).ok()?,
    ])
}
