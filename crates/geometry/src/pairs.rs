//! Searches the vocabulary for word pairs that complete a parallelogram.

use std::num::NonZeroUsize;

use foldhash::HashSet;
use ndarray::{Array2, Axis};
use polysem_io::{Error, Progress, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Quadrilateral, WordSpace};

/// The proportion of the squared norms below which a squared distance is `f32` rounding error.
const RELATIVE_TOLERANCE: f32 = 1e-5;

/// The options of [`WordSpace::find_pairs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PairSearch {
    /// The maximum number of pairs.
    pub limit: usize,
    /// The number of candidates for each word of the pair. Each is tried with every other word, so
    /// the search is exhaustive if `candidates` is the size of the vocabulary.
    pub candidates: NonZeroUsize,
    /// Whether vectors are normalised to length 1. Their norms mostly reflect word frequency.
    pub unit: bool,
}

impl Default for PairSearch {
    fn default() -> Self {
        const DEFAULT_CANDIDATES: NonZeroUsize = NonZeroUsize::new(256).unwrap();
        Self { limit: 10, candidates: DEFAULT_CANDIDATES, unit: true }
    }
}

/// Two words, and their distance to a parallelogram with the given words *a* and *b*.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WordPair {
    /// The words that correspond to *a* and to *b*.
    pub words: [String; 2],
    /// The indices of `words` in the space.
    #[serde(skip)]
    pub indices: [u32; 2],
    /// The distance under the first pairing of a [`Quadrilateral`].
    pub distance: f64,
    /// `distance` divided by the spread.
    pub normalized: f64,
    /// The distance in units of the side lengths.
    pub corrected: f64,
}

/// The terms of the cost that depend on one word *w* only.
#[derive(Clone, Copy)]
struct WordTerms {
    /// |*w*|².
    squared_norm: f32,
    /// *w* · (*a* − *b*).
    offset_product: f32,
    /// 1 / |*w* − *a*| and 1 / |*w* − *b*|. They are infinite if *w* is excluded from the search.
    inverse_distances: [f32; 2],
}

/// The lowest cost so far for a candidate, and the partner word that has it.
type BestPartner = (f32, Option<u32>);

impl WordSpace {
    /// Returns the pairs *c*, *d* whose offset *c* − *d* is closest to *a* − *b*, among the words
    /// that pass `is_candidate`. No word is in two pairs.
    ///
    /// Pairs are sorted by the corrected distance (Maeda 2023, equation 4.11), since the uncorrected
    /// one favours any two words that are very close. The candidates for *c* are the nearest
    /// neighbours of *a*, and those for *d* are the nearest neighbours of *b*. Each gets its best
    /// partner from the whole vocabulary, which takes O(candidates × stored entries) time.
    ///
    /// ```
    /// use polysem_geometry::{PairSearch, WordSpaceOptions, WordSpace};
    /// use polysem_io::{Progress, Source};
    ///
    /// let text = Source::text("man 1 0 1\nwoman -1 0 1\nnewt 0 -1 0\nqueen -1 1 1\nking 1 1 1\n");
    /// let space = WordSpace::open(text, &WordSpaceOptions::default(), &Progress::default())?;
    /// let pairs = space.find_pairs([0, 1], &PairSearch::default(), |_| true, &Progress::default())?;
    /// assert_eq!(pairs[0].words, ["king", "queen"]);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if `a` or `b` is out of range or has a zero vector, if their vectors are equal, or if
    /// it is cancelled.
    pub fn find_pairs(
        &self,
        [a, b]: [u32; 2],
        search: &PairSearch,
        is_candidate: impl Fn(u32) -> bool,
        progress: &Progress,
    ) -> Result<Vec<WordPair>> {
        self.check_indices(&[a, b])?;
        let given = self.gather_search_points(&[a, b], search.unit)?;
        let squared_offset = (&given.row(0) - &given.row(1)).pow2().sum() as f32;
        if squared_offset <= RELATIVE_TOLERANCE * given.pow2().sum() as f32 {
            return Err(Error::empty("the two words have the same vector, so there is no offset"));
        }
        let is_allowed = |word| word != a && word != b && is_candidate(word);
        let terms = self.compute_word_terms(&given.mapv(|x| x as f32), search.unit, is_allowed);

        // Side 0 searches for a partner of each candidate for c, and side 1 for d.
        let mut scored_pairs = Vec::new();
        for (side, word) in [a, b].into_iter().enumerate() {
            let query = self.unit_vector(word)?;
            let neighbours = self.find_nearest(query.view(), search.candidates.get(), is_allowed);
            progress.start_stage("Searching", neighbours.len() as u64);
            let candidates = Vec::from_iter(neighbours.into_iter().map(|(word, _)| word));
            for batch in candidates.chunks(self.max_query_count()) {
                let partners =
                    self.find_best_partners(batch, search.unit, |candidate, partner, product| {
                        let [candidate, partner] = [candidate, partner].map(|word| &terms[word]);
                        if side == 0 {
                            compute_cost(squared_offset, candidate, partner, product)
                        } else {
                            compute_cost(squared_offset, partner, candidate, product)
                        }
                    });
                for (&candidate, (cost, partner)) in batch.iter().zip(partners) {
                    let Some(partner) = partner else { continue };
                    let pair = if side == 0 { [candidate, partner] } else { [partner, candidate] };
                    scored_pairs.push((cost, pair));
                }
                progress.advance(batch.len() as u64)?;
            }
        }
        scored_pairs.sort_by(|(cost_x, pair_x), (cost_y, pair_y)| {
            cost_x.total_cmp(cost_y).then(pair_x.cmp(pair_y))
        });

        // Select disjoint pairs greedily.
        let mut pairs = Vec::new();
        let mut used_words = HashSet::default();
        for (_, indices @ [c, d]) in scored_pairs {
            if pairs.len() < search.limit && !used_words.contains(&c) && !used_words.contains(&d) {
                used_words.extend(indices);
                let points = self.gather_search_points(&[a, b, c, d], search.unit)?;
                pairs.extend(self.measure_pair(indices, &points));
            }
        }
        // The search used single precision, so its order may differ from the final one.
        pairs.sort_by(|x, y| x.corrected.total_cmp(&y.corrected).then(x.indices.cmp(&y.indices)));
        Ok(pairs)
    }

    fn gather_search_points(&self, words: &[u32], unit: bool) -> Result<Array2<f64>> {
        if unit { self.gather_unit_points(words) } else { Ok(self.gather_points(words)) }
    }

    /// Measures the rows *a*, *b*, *c*, *d* of `points`. Returns `None` if two of them coincide.
    fn measure_pair(&self, indices: [u32; 2], points: &Array2<f64>) -> Option<WordPair> {
        let quadrilateral = Quadrilateral::new(points.view())?;
        let corrected = quadrilateral.corrected_distances?[0];
        let distance = quadrilateral.distances[0];
        let normalized = distance / quadrilateral.spread;
        let words = indices.map(|word| self.words()[word].to_owned());
        Some(WordPair { words, indices, distance, normalized, corrected })
    }

    /// Returns the terms of every word. `given` has the rows *a* and *b*.
    fn compute_word_terms(
        &self,
        given: &Array2<f32>,
        unit: bool,
        is_allowed: impl Fn(u32) -> bool,
    ) -> Vec<WordTerms> {
        let all_products = self.compute_dot_product_matrix(given.view());
        let given_squared_norms = given.pow2().sum_axis(Axis(1));
        let terms = self.norms().iter().enumerate().map(|(word, &norm)| {
            let scale = if unit { self.inverse_norm(word) } else { 1.0 };
            let squared_norm = (norm * scale).powi(2);
            let products = [0, 1].map(|i| scale * all_products[[word, i]]);
            let squared_distances = [0, 1].map(|i| {
                (squared_norm + given_squared_norms[i]) * (1.0 - RELATIVE_TOLERANCE)
                    - 2.0 * products[i]
            });
            let is_usable =
                norm > 0.0 && is_allowed(word as u32) && squared_distances.iter().all(|&x| x > 0.0);
            let inverse_distances =
                squared_distances.map(|x| if is_usable { x.sqrt().recip() } else { f32::INFINITY });
            WordTerms { squared_norm, offset_product: products[0] - products[1], inverse_distances }
        });
        terms.collect()
    }

    /// Returns, for each candidate, the word that minimises
    /// `compute_pair_cost(candidate, word, dot_product)`.
    fn find_best_partners(
        &self,
        candidates: &[u32],
        unit: bool,
        compute_pair_cost: impl Fn(usize, usize, f32) -> f32 + Sync,
    ) -> Vec<BestPartner> {
        let queries = self.gather_queries(candidates, unit);
        let create_initial = || vec![(f32::INFINITY, None); candidates.len()];
        Vec::from_iter(self.iter_tiles())
            .into_par_iter()
            .map(|words| {
                let products = self.multiply_rows(words.clone(), &queries);
                let mut partners = create_initial();
                for (word, row) in words.zip(products.as_slice().chunks(products.column_count())) {
                    let scale = if unit { self.inverse_norm(word) } else { 1.0 };
                    for (((best_cost, best_word), product), &candidate) in
                        partners.iter_mut().zip(row).zip(candidates)
                    {
                        let cost = compute_pair_cost(candidate as usize, word, scale * product);
                        if cost < *best_cost {
                            *best_cost = cost;
                            *best_word = Some(word as u32);
                        }
                    }
                }
                partners
            })
            .reduce(create_initial, merge_partners)
    }
}

/// Keeps the partner with the lower cost for each candidate. Ties go to `earlier`.
fn merge_partners(earlier: Vec<BestPartner>, later: Vec<BestPartner>) -> Vec<BestPartner> {
    earlier
        .into_iter()
        .zip(later)
        .map(|(a @ (cost_a, _), b @ (cost_b, _))| if cost_b < cost_a { b } else { a })
        .collect()
}

/// Returns twice the squared corrected distance (Maeda 2023, equation 4.11), or infinity if *c* and
/// *d* coincide. `squared_offset` is |*a* − *b*|², and `product` is *c* · *d*.
#[inline]
fn compute_cost(squared_offset: f32, c: &WordTerms, d: &WordTerms, product: f32) -> f32 {
    let squared_side = c.squared_norm + d.squared_norm - 2.0 * product;
    if squared_side <= RELATIVE_TOLERANCE * (c.squared_norm + d.squared_norm) {
        return f32::INFINITY;
    }
    // |(a − b) − (c − d)|²
    let squared_residual =
        (squared_offset + squared_side - 2.0 * (c.offset_product - d.offset_product)).max(0.0);
    squared_residual
        * ((squared_offset.sqrt() * squared_side.sqrt()).recip()
            + c.inverse_distances[0] * d.inverse_distances[1])
}
