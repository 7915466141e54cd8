//! Four-term analogies: *a* is to *b* as *c* is to *x*.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use polysem_io::{Progress, Result};
use polysem_linalg::{AlignedMatrix, CacheLine, LANES};
use polysem_matrix::ScoredWord;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use crate::WordSpace;

/// Prevents division by zero in 3CosMul. gensim uses the same value.
const EPSILON: f32 = 1e-6;
/// The number of parallel tasks per thread. It is small because each task restarts from a best
/// score of −∞, which lets more words reach the scalar loop of [`update_best_answers`].
const TASKS_PER_THREAD: usize = 4;

/// The rule that scores a word *x* as the answer to an analogy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(Display, EnumString, IntoStaticStr, VariantNames)]
pub enum Analogy {
    /// 3CosAdd: the cosine of *x* with *b* − *a* + *c*, where *a*, *b* and *c* are unit vectors.
    #[default]
    #[serde(rename = "3cosadd")]
    #[strum(serialize = "3cosadd")]
    Add,
    /// 3CosMul: cos(*x*, *b*) cos(*x*, *c*) / cos(*x*, *a*), with each cosine rescaled to the range
    /// 0 to 1 (Levy and Goldberg 2014). No single term can then dominate the others.
    #[serde(rename = "3cosmul")]
    #[strum(serialize = "3cosmul")]
    Multiply,
}

/// The options of [`WordSpace::solve_analogy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AnalogyOptions {
    /// The scoring rule.
    pub method: Analogy,
    /// Whether the three given words can be answers.
    pub keep_given: bool,
    /// The maximum number of answers.
    pub top: usize,
}

impl Default for AnalogyOptions {
    fn default() -> Self {
        Self { method: Analogy::default(), keep_given: false, top: 10 }
    }
}

/// Computes the score from the cosines with the three words, as scalars or as SIMD vectors.
macro_rules! compute_score {
    ($method:expr, $a:expr, $b:expr, $c:expr) => {
        match $method {
            Analogy::Add => $b - $a + $c,
            // Each cosine is rescaled to (cosine + 1) / 2, and the constant factors are combined.
            Analogy::Multiply => ($b + 1.0) * ($c + 1.0) * 0.5 / ($a + (1.0 + 2.0 * EPSILON)),
        }
    };
}

/// The highest score so far for a question, and the word that has it.
type BestAnswer = (f32, Option<u32>);

impl WordSpace {
    /// Returns the answers to "*a* is to *b* as *c* is to *x*", by descending score.
    ///
    /// ```
    /// use polysem_geometry::{AnalogyOptions, Progress, Source, WordSpace, WordSpaceOptions};
    ///
    /// let text = Source::text("man 1 0 1\nwoman -1 0 1\nking 1 1 1\nqueen -1 1 1\nnewt 0 -1 0\n");
    /// let space = WordSpace::open(text, &WordSpaceOptions::default(), &Progress::default())?;
    /// let answers = space.solve_analogy(["man", "woman", "king"], &AnalogyOptions::default())?;
    /// assert_eq!(answers[0].word, "queen");
    /// # Ok::<(), polysem_geometry::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if a word is unknown or has a zero vector.
    pub fn solve_analogy(
        &self,
        [a, b, c]: [&str; 3],
        options: &AnalogyOptions,
    ) -> Result<Vec<ScoredWord>> {
        let given = [self.word(a)?, self.word(b)?, self.word(c)?];
        let is_candidate = |word| options.keep_given || !given.contains(&word);
        let ranking =
            self.rank_analogy_answers(given, options.method, options.top, is_candidate)?;
        Ok(ScoredWord::from_ranking(self.words(), &ranking))
    }

    /// Like [`solve_analogy`](Self::solve_analogy) for word indices: returns the `limit` best answers
    /// among the words that pass `is_candidate`.
    ///
    /// # Errors
    ///
    /// Fails if an index is out of range, or if its vector is zero.
    pub fn rank_analogy_answers(
        &self,
        [a, b, c]: [u32; 3],
        method: Analogy,
        limit: usize,
        is_candidate: impl Fn(u32) -> bool,
    ) -> Result<Vec<(u32, f64)>> {
        let [a, b, c] = [self.unit_vector(a)?, self.unit_vector(b)?, self.unit_vector(c)?];
        if method == Analogy::Add {
            return Ok(self.find_nearest((b - a + c).view(), limit, is_candidate));
        }
        let [a, b, c] = [a, b, c].map(|vector| self.compute_cosines(vector.view()));
        let scores = (0..self.len()).map(|word| compute_score!(method, a[word], b[word], c[word]));
        Ok(self.select_top_k(scores, limit, is_candidate))
    }

    /// Returns the best answer to each question, among the words that pass
    /// `is_candidate(question_index, word)`. A word with a zero vector is never an answer, and has
    /// the cosine 0 in a question.
    ///
    /// The questions of a benchmark share few distinct words. The space is multiplied by each of
    /// those once, and a question then takes O(words) time, independent of the dimension.
    ///
    /// # Errors
    ///
    /// Fails if a word index is out of range, or if it is cancelled.
    pub fn solve_analogies(
        &self,
        questions: &[(Analogy, [u32; 3])],
        is_candidate: impl Fn(usize, u32) -> bool + Sync,
        progress: &Progress,
    ) -> Result<Vec<Option<u32>>> {
        for (_, question) in questions {
            self.check_indices(question)?;
        }
        let batches = split_into_batches(questions, self.max_query_count());
        let tiles = Vec::from_iter(self.iter_tiles());
        progress.start_stage("Answering", (batches.len() * tiles.len()) as u64);
        let mut answers = Vec::new();
        for QuestionBatch { words, questions } in batches {
            let unit = true;
            let queries = self.gather_queries(&words, unit);
            let first_question = answers.len();
            let is_allowed = |question_index, word: u32| {
                self.norms().get(word as usize).is_some_and(|&norm| norm > 0.0)
                    && is_candidate(first_question + question_index, word)
            };
            let create_initial = || vec![(f32::NEG_INFINITY, None); questions.len()];
            let tiles_per_task =
                tiles.len().div_ceil(TASKS_PER_THREAD * rayon::current_num_threads()).max(1);
            let best_answers: Result<Vec<BestAnswer>> = tiles
                .par_chunks(tiles_per_task)
                .map(|tiles| {
                    let mut best_answers = create_initial();
                    for tile in tiles {
                        let cosines = self.compute_tile_cosines(tile.clone(), &queries);
                        let first_word = tile.start as u32;
                        dispatch!(Level::new(), simd => update_best_answers(
                            simd, &questions, &cosines, first_word, &mut best_answers, &is_allowed
                        ));
                        progress.advance(1)?;
                    }
                    Ok(best_answers)
                })
                .try_reduce(create_initial, |earlier, later| Ok(merge_answers(earlier, later)));
            answers.extend(best_answers?.into_iter().map(|(_, word)| word));
        }
        Ok(answers)
    }

    /// Returns the cosines of unit `queries` with a range of words, with a row for each query.
    fn compute_tile_cosines(&self, words: Range<usize>, queries: &AlignedMatrix) -> AlignedMatrix {
        let products = self.multiply_rows(words.clone(), queries);
        let mut cosines = AlignedMatrix::zeros(products.column_count(), words.len());
        let stride = cosines.column_count();
        let scales = Vec::from_iter(words.map(|word| self.inverse_norm(word)));
        // Transposes one cache line of each row at a time, so that both matrices stay in the cache.
        for (line_index, rows) in cosines.as_mut_slice().chunks_mut(LANES * stride).enumerate() {
            let lines = products.cache_lines()[line_index..]
                .iter()
                .step_by(products.column_count() / LANES);
            for (word, (products, scale)) in lines.zip(&scales).enumerate() {
                for lane in 0..LANES {
                    rows[lane * stride + word] = products[lane] * scale;
                }
            }
        }
        cosines
    }
}

/// Consecutive questions whose distinct words fit in one matrix of queries.
#[derive(Default)]
struct QuestionBatch {
    words: Vec<u32>,
    /// The scoring rule of each question, and its three indices into `words`.
    questions: Vec<(Analogy, [usize; 3])>,
}

fn split_into_batches(questions: &[(Analogy, [u32; 3])], max_words: usize) -> Vec<QuestionBatch> {
    let mut batches = Vec::<QuestionBatch>::new();
    let mut index_by_word = foldhash::HashMap::default();
    for &(method, question) in questions {
        if batches.last().is_none_or(|batch| batch.words.len() + 3 > max_words) {
            batches.push(QuestionBatch::default());
            index_by_word.clear();
        }
        let Some(QuestionBatch { words, questions }) = batches.last_mut() else { continue };
        let indices = question.map(|word| {
            *index_by_word.entry(word).or_insert_with(|| {
                words.push(word);
                words.len() - 1
            })
        });
        questions.push((method, indices));
    }
    batches
}

/// Keeps the answer with the higher score for each question. Ties go to `earlier`.
fn merge_answers(earlier: Vec<BestAnswer>, later: Vec<BestAnswer>) -> Vec<BestAnswer> {
    earlier
        .into_iter()
        .zip(later)
        .map(|(a @ (score_a, _), b @ (score_b, _))| if score_b > score_a { b } else { a })
        .collect()
}

/// Scores the words of the tile that starts at `first_word` as answers to every question.
#[simd]
fn update_best_answers<S: Simd>(
    simd: S,
    questions: &[(Analogy, [usize; 3])],
    cosines: &AlignedMatrix,
    first_word: u32,
    best_answers: &mut [BestAnswer],
    is_allowed: &impl Fn(usize, u32) -> bool,
) {
    let lines = cosines.cache_lines();
    let stride = cosines.column_count() / LANES;
    let get_row = |query: usize| -> &[CacheLine] { &lines[query * stride..][..stride] };
    for (index, (&(method, [a, b, c]), (best_score, best_word))) in
        questions.iter().zip(best_answers).enumerate()
    {
        for (line_index, ((a, b), c)) in
            get_row(a).iter().zip(get_row(b)).zip(get_row(c)).enumerate()
        {
            let a = f32x16::load_array_ref(simd, a);
            let b = f32x16::load_array_ref(simd, b);
            let c = f32x16::load_array_ref(simd, c);
            let scores = compute_score!(method, a, b, c);
            // Few cache lines improve on the best score, so the scalar loop is rarely reached.
            if !scores.simd_gt(*best_score).any_true() {
                continue;
            }
            for (word, &score) in (first_word + (line_index * LANES) as u32..).zip(scores.iter()) {
                if score > *best_score && is_allowed(index, word) {
                    *best_score = score;
                    *best_word = Some(word);
                }
            }
        }
    }
}
