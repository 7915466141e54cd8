//! Vectors for the contexts of a tensor's words, from the words that have each context.

use ndarray::{Array1, Array2, s};
use polysem_io::{MemoryBudget, Progress, Result};
use polysem_linalg::{
    SparseOperator, SvdOptions, add_scaled, dot, iter_rows, normalize_vector, truncated_svd,
};
use polysem_matrix::internal::{RowBuffer, RowwiseBuilder, SparseAccumulator, select_top_k};
use polysem_matrix::{CsrMatrix, Mode};

use super::index::{Triple, TripleIndex};

pub const DIMENSIONS: usize = 48;
/// The numbers of most frequent words and contexts that are the input of the SVD.
const MAX_ROW_COUNT: usize = 10_000;
const MAX_COLUMN_COUNT: usize = 40_000;
/// The number of most frequent words among which substitutes are searched.
const CANDIDATE_COUNT: usize = 2000;
const MIN_SUBSTITUTE_COSINE: f32 = 0.2;
/// Substitutes are ranked by their cosine times this power of their frequency.
const FREQUENCY_EXPONENT: f64 = 0.1;
/// Is added to a context's frequency, which reduces the weight of rare contexts.
const CONTEXT_SMOOTHING: f64 = 5.0;
/// Whitening needs this many rows, and `MIN_ROWS_PER_DIMENSION` for each dimension. With fewer, it
/// would amplify noise.
const MIN_WHITENED_ROW_COUNT: usize = 200;
const MIN_ROWS_PER_DIMENSION: usize = 12;
/// The squared norm, relative to the context's, below which a residual is rounding error.
const MIN_RESIDUAL_RATIO: f32 = 1e-4;
/// Marks a word or a context that has no row or column.
const ABSENT: u32 = u32::MAX;

pub type ContextVector = [f32; DIMENSIONS];

/// The truncated SVD of verbs × their contexts, or of nouns × theirs.
#[derive(Debug)]
pub struct SubstituteSpace {
    /// The row of each word, and the column of each context.
    rows: Vec<u32>,
    columns: Vec<u32>,
    matrix: CsrMatrix,
    /// A vector for each row. A context's vector is their sum, weighted by its column of `matrix`.
    word_vectors: Array2<f32>,
    context_vectors: Array2<f32>,
    /// The words of the first rows, each with the factor on its cosine as a substitute.
    candidates: Vec<(u32, f64)>,
}

/// Returns the two contexts of the word in `mode` of `triple`, as indices below 3 × `word_count`.
/// A noun's contexts are the verb in that role, and the other noun in either role.
fn list_contexts(triple: Triple, mode: Mode, word_count: usize) -> [usize; 2] {
    let [subject, verb, object] = triple.map(|word| word as usize);
    let contexts = match mode {
        Mode::Subject => [(0, object), (1, verb)],
        Mode::Verb => [(0, subject), (1, object)],
        Mode::Object => [(0, subject), (2, verb)],
    };
    contexts.map(|(block, word)| {
        if word < word_count { 3 * word + block } else { SubstituteSpace::UNKNOWN_CONTEXT }
    })
}

/// Returns the indices of up to `limit` largest nonzero `frequencies`, and the rank of each index.
fn rank_frequencies(frequencies: &[f64], limit: usize) -> (Vec<u32>, Vec<u32>) {
    let nonzero = (0..).zip(frequencies.iter().copied()).filter(|&(_, frequency)| frequency > 0.0);
    let indices = Vec::from_iter(select_top_k(nonzero, limit).into_iter().map(|(index, _)| index));
    let mut ranks = vec![ABSENT; frequencies.len()];
    for (rank, &index) in (0..).zip(&indices) {
        ranks[index as usize] = rank;
    }
    (indices, ranks)
}

impl SubstituteSpace {
    /// The context of a word that the tensor lacks.
    pub const UNKNOWN_CONTEXT: usize = usize::MAX;

    /// Returns the space of the words of `modes`, in O(triples + nonzeros × dimensions) time.
    ///
    /// For *n* distinct triples with a word and a context, which have *r* and *c* in all, the
    /// matrix has √(*n* / √(*r* *c*)): the square root of the scaling of correspondence analysis.
    pub fn new(index: &TripleIndex, modes: &[Mode], progress: &Progress) -> Result<Self> {
        let word_count = index.words.len();
        let mut word_frequencies = vec![0.0; word_count];
        let mut context_frequencies = vec![0.0; 3 * word_count];
        for &mode in modes {
            for &triple in index.triples() {
                for context in list_contexts(triple, mode, word_count) {
                    word_frequencies[triple[mode as usize] as usize] += 1.0;
                    context_frequencies[context] += 1.0;
                }
            }
        }
        let (words, rows) = rank_frequencies(&word_frequencies, MAX_ROW_COUNT);
        let (contexts, columns) = rank_frequencies(&context_frequencies, MAX_COLUMN_COUNT);
        let column_sums = Vec::from_iter(
            contexts
                .iter()
                .map(|&context| context_frequencies[context as usize] + CONTEXT_SMOOTHING),
        );

        let shape = [words.len(), contexts.len()];
        let budget = &MemoryBudget::default();
        let matrix = RowwiseBuilder { stage: "Weighing", shape, inputs: &[], budget, progress }
            .build(
                |row| index.count_occurrences(words[row as usize], modes),
                || SparseAccumulator::new(contexts.len()),
                |counts, row, buffer: &mut RowBuffer<f32>| {
                    let word = words[row as usize];
                    for occurrence in index.iter_occurrences(word, modes) {
                        let triple = index.get_triple(occurrence.entry);
                        for context in list_contexts(triple, occurrence.mode, word_count) {
                            if columns[context] != ABSENT {
                                counts.add(columns[context], 1.0);
                            }
                        }
                    }
                    counts.drain(|column, count| {
                        let product =
                            word_frequencies[word as usize] * column_sums[column as usize];
                        buffer.push(column, (count / product.sqrt()).sqrt() as f32);
                    });
                },
            )?;

        let [word_vectors, context_vectors] = factor_matrix(&matrix, progress)?;
        let candidates = words.iter().take(CANDIDATE_COUNT);
        let candidates = Vec::from_iter(
            candidates
                .map(|&word| (word, word_frequencies[word as usize].powf(FREQUENCY_EXPONENT))),
        );
        Ok(Self { rows, columns, matrix, word_vectors, context_vectors, candidates })
    }

    /// Returns the two contexts of the word in `mode` of `triple`.
    pub fn list_contexts(&self, triple: Triple, mode: Mode) -> [usize; 2] {
        list_contexts(triple, mode, self.rows.len())
    }

    /// Returns the unit vector of `context`, unless no word but `word` has it. The term of `word`
    /// is subtracted, since it would make all of that word's triples similar.
    pub fn compute_residual(&self, word: u32, context: usize) -> Option<ContextVector> {
        let column = *self.columns.get(context).filter(|&&column| column != ABSENT)?;
        let mut vector: ContextVector =
            self.context_vectors.row(column as usize).to_slice()?.try_into().ok()?;
        let min_squared_norm = MIN_RESIDUAL_RATIO * dot(&vector, &vector);
        let row = self.rows[word as usize];
        if row != ABSENT {
            let weight = self.matrix.get(row, column) as f32;
            add_scaled(&mut vector, self.word_vectors.row(row as usize).to_slice()?, -weight);
        }
        let is_nonzero = dot(&vector, &vector) > min_squared_norm;
        normalize_vector(&mut vector);
        is_nonzero.then_some(vector)
    }

    /// Returns up to `limit` words other than `word` that are near to a unit vector, with scores.
    pub fn find_nearest_words(
        &self,
        word: u32,
        vector: &ContextVector,
        limit: usize,
    ) -> Vec<(u32, f64)> {
        let mut scored_words = Vec::new();
        for (&(other, prior), other_vector) in
            self.candidates.iter().zip(iter_rows(self.word_vectors.view()))
        {
            let cosine = dot(vector, other_vector) / dot(other_vector, other_vector).sqrt();
            if cosine >= MIN_SUBSTITUTE_COSINE && other != word {
                scored_words.push((other, f64::from(cosine) * prior));
            }
        }
        select_top_k(scored_words, limit)
    }
}

/// Returns vectors *W* for the rows of `matrix`, and `matrix`ᵀ *W* for its columns. For the SVD
/// *U* *S* *V*ᵀ, these are *U* *S*⁻¹ and *V*, or without whitening *U* and *V* *S*.
fn factor_matrix(matrix: &CsrMatrix, progress: &Progress) -> Result<[Array2<f32>; 2]> {
    let row_count = matrix.shape()[0];
    let is_whitened = row_count >= MIN_WHITENED_ROW_COUNT;
    let max_rank = if is_whitened { row_count / MIN_ROWS_PER_DIMENSION } else { row_count };
    let options = SvdOptions { rounds: 3, ..SvdOptions::default() };
    let mut svd =
        truncated_svd(&SparseOperator::new(matrix), max_rank.min(DIMENSIONS), &options, progress)?;
    let values = Array1::from_iter(svd.values.iter().map(|&value| value as f32));
    if is_whitened {
        svd.left /= &values;
    } else {
        svd.right *= &values;
    }
    Ok([svd.left, svd.right].map(|vectors| {
        let mut padded = Array2::zeros((vectors.nrows(), DIMENSIONS));
        padded.slice_mut(s![.., ..vectors.ncols()]).assign(&vectors);
        padded
    }))
}

#[cfg(test)]
mod tests {
    use polysem_tensor::Tensor;

    use super::*;

    #[test]
    fn compute_residual_equals_the_sum_over_the_other_words() {
        let mut rng = fastrand::Rng::with_seed(1);
        for verb_count in [5, 2 * MIN_WHITENED_ROW_COUNT] {
            let triples = (0..4 * verb_count)
                .map(|_| [verb_count, verb_count, 20].map(|bound| rng.usize(..bound).to_string()));
            let index = TripleIndex::new(&Tensor::from_triples(triples).unwrap()).unwrap();
            let space = SubstituteSpace::new(&index, &[Mode::Verb], &Progress::default()).unwrap();
            for &triple in index.triples().iter().take(50) {
                let word = triple[Mode::Verb as usize];
                for context in list_contexts(triple, Mode::Verb, index.words.len()) {
                    let mut expected = [0.0; DIMENSIONS];
                    for (row, vector) in (0..).zip(iter_rows(space.word_vectors.view())) {
                        if row != space.rows[word as usize] {
                            let weight = space.matrix.get(row, space.columns[context]);
                            add_scaled(&mut expected, vector, weight as f32);
                        }
                    }
                    normalize_vector(&mut expected);
                    match space.compute_residual(word, context) {
                        Some(vector) => assert!(dot(&vector, &expected) > 0.999),
                        None => assert_eq!(expected, [0.0; DIMENSIONS]),
                    }
                }
            }
        }
    }
}
