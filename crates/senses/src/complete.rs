//! Set expansion: ranking the words that belong to the same category as some seed words.

use std::collections::BTreeSet;

use polysem_io::{Error, Result};
use polysem_matrix::ScoredWord;
use polysem_matrix::internal::{SparseAccumulator, select_top_k};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::Space;
use crate::space::intersect_rows;
use crate::vector::{self, Vector, normalize, take_normalized_sum};

/// The maximum ratio of the sparsest seed's nonzero count to a candidate's. A single common context
/// would give a sparser candidate a high cosine.
const MAX_NONZERO_RATIO: usize = 5;

/// The scoring method of [`Space::complete`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(Display, EnumString, IntoStaticStr, VariantArray, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum CompletionMethod {
    /// Cosine with the sum of the normalized [fuzzy intent](Space::compute_fuzzy_intent) and the
    /// normalized centroid of the seeds. The centroid stabilizes an intent with few contexts.
    #[default]
    Fuzzy,
    /// Cosine with the fuzzy intent alone.
    Intent,
    /// Cosine with the sum of the seeds' vectors.
    Cosine,
    /// The extent of the seeds' formal concept in the default context, which is seldom larger
    /// than the seeds. Its words all score 1.
    Closure,
}

impl CompletionMethod {
    /// All methods.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;
}

/// The options of [`Space::complete`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompletionOptions {
    /// How the words are scored.
    pub method: CompletionMethod,
    /// The maximum number of words to return. The default is 10.
    pub top: usize,
}

impl Default for CompletionOptions {
    fn default() -> Self {
        Self { method: CompletionMethod::default(), top: 10 }
    }
}

impl Space {
    /// Returns the words that best extend the set `seeds`, best first, with scores from 0 to 1.
    ///
    /// ```
    /// use polysem_io::{Progress, Source};
    /// use polysem_senses::{CompletionMethod, CompletionOptions, Space};
    ///
    /// let text = Source::text("bass swims\nbass sings\npike swims\npike stabs\ncarp swims\nalto sings");
    /// let model = polysem_corpus::count(&[text], &Default::default(), &Progress::default())?;
    /// let options = CompletionOptions { method: CompletionMethod::Intent, top: 10 };
    /// let ranking = Space::new(&model)?.complete(&["bass", "pike"], options)?;
    /// assert!(ranking.len() == 1 && ranking[0].word == "carp");
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if the model lacks a seed, and [`Error::InvalidParameter`]
    /// if `seeds` is empty.
    pub fn complete(&self, seeds: &[&str], options: CompletionOptions) -> Result<Vec<ScoredWord>> {
        let seeds: BTreeSet<u32> =
            seeds.iter().map(|seed| self.model.lookup_word(seed)).collect::<Result<_>>()?;
        if seeds.is_empty() {
            return Err(Error::invalid_parameter("seeds", "none", "at least one word"));
        }
        let seed_sets = [Vec::from_iter(seeds)];
        let ranking =
            self.complete_batch(&seed_sets, options.method, options.top, |_| true).concat();
        Ok(ScoredWord::from_ranking(self.model.words(), &ranking))
    }

    /// Returns the ranking of [`complete`](Self::complete) for each of `seed_sets`, by word index.
    /// It is much faster than separate calls. Only words that pass `is_candidate` are ranked.
    ///
    /// # Panics
    ///
    /// Panics if a word index is out of range.
    pub fn complete_batch(
        &self,
        seed_sets: &[Vec<u32>],
        method: CompletionMethod,
        limit: usize,
        is_candidate: impl Fn(u32) -> bool + Sync,
    ) -> Vec<Vec<(u32, f64)>> {
        // The seeds are ranked too, and are removed afterwards.
        let limit_with_seeds =
            limit.saturating_add(seed_sets.iter().map(Vec::len).max().unwrap_or(0));
        let mut rankings = if method == CompletionMethod::Closure {
            Vec::from_iter(seed_sets.iter().map(|seeds| {
                let extent = self.compute_closure(seeds).into_iter();
                let scored = extent.filter(|&word| is_candidate(word)).map(|word| (word, 1.0));
                select_top_k(scored, limit_with_seeds)
            }))
        } else {
            let queries =
                Vec::from_iter(seed_sets.iter().map(|seeds| self.build_query(seeds, method)));
            self.find_nearest_words(&queries, limit_with_seeds, |query_index, word| {
                is_candidate(word) && self.passes_nonzero_ratio(word, &seed_sets[query_index])
            })
        };
        for (ranking, seeds) in rankings.iter_mut().zip(seed_sets) {
            ranking.retain(|(word, _)| !seeds.contains(word));
            ranking.truncate(limit);
        }
        rankings
    }

    fn build_query(&self, seeds: &[u32], method: CompletionMethod) -> Vector {
        match method {
            CompletionMethod::Intent => self.compute_fuzzy_intent(seeds),
            CompletionMethod::Cosine => self.compute_centroid(seeds),
            _ => normalize(self.compute_fuzzy_intent(seeds)) + self.compute_centroid(seeds),
        }
    }

    fn passes_nonzero_ratio(&self, word: u32, seeds: &[u32]) -> bool {
        let vectors = &self.top_ppmi.vectors;
        seeds.iter().any(|&seed| vectors.row_len(seed) <= MAX_NONZERO_RATIO * vectors.row_len(word))
    }

    /// Returns the element-wise minimum of the PPMI rows of `words`: the intent of their fuzzy
    /// concept. No minimum count applies, since an entry must already occur in every row.
    ///
    /// # Panics
    ///
    /// Panics if a word index is out of range.
    pub fn compute_fuzzy_intent(&self, words: &[u32]) -> Vector {
        let dimension = self.model.contexts().len();
        let rows = words.iter().map(|&word| {
            vector::from_entries(dimension, self.weighter.weigh_row_with_min_count(word, 0))
        });
        rows.reduce(compute_elementwise_min).unwrap_or_else(|| Vector::empty(dimension))
    }

    fn compute_centroid(&self, words: &[u32]) -> Vector {
        let mut sum = SparseAccumulator::new(self.model.contexts().len());
        for &word in words {
            self.add_word_vector(&mut sum, word, 1.0);
        }
        take_normalized_sum(&mut sum)
    }

    /// Returns the extent of the concept of `words`. It is empty if they have no common attribute,
    /// since the true closure, the whole vocabulary, is uninformative.
    fn compute_closure(&self, words: &[u32]) -> Vec<u32> {
        let intent = intersect_rows(&self.top_ppmi.by_word, words);
        intersect_rows(&self.top_ppmi.by_column, &intent)
    }
}

fn compute_elementwise_min(a: Vector, b: Vector) -> Vector {
    let entries =
        a.iter().filter_map(|(column, value)| Some((column as u32, value.min(*b.get(column)?))));
    vector::from_entries(a.dim(), entries)
}
