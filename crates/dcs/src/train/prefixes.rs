//! The forward and backward passes over one side of the paths of a batch.

use faer::{Accum, MatRef};
use foldhash::HashMap;

use super::parameters::{MatrixGradients, RowBuffer, SharedParameters};
use crate::arithmetic::{add_scaled, as_matrix, multiply_into};
use crate::model::Side;

/// The number of vectors in one matrix product, chosen so that they stay in the cache.
const CHUNK_SIZE: usize = 192;

/// A word, or a shorter prefix followed by one more matrix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Prefix {
    depth: u16,
    matrix: u16,
    /// The word at depth 0, and otherwise the ID of the shorter prefix.
    parent: u32,
}

/// A trie of half paths. Paths share their common prefixes, so each product is computed once.
/// Prefixes that end in the same matrix get adjacent rows, and form one matrix product.
pub struct PathPrefixes {
    side: Side,
    ids: HashMap<Prefix, u32>,
    /// Each prefix with its ID. After [`forward`](Self::forward), they are in row order.
    prefixes: Vec<(Prefix, u32)>,
    row_by_id: Vec<u32>,
    vectors: RowBuffer,
    gradients: RowBuffer,
    scratch: RowBuffer,
}

impl PathPrefixes {
    pub fn new(side: Side, dimension: usize) -> Self {
        Self {
            side,
            ids: HashMap::default(),
            prefixes: Vec::new(),
            row_by_id: Vec::new(),
            vectors: RowBuffer::zeros(CHUNK_SIZE, dimension),
            gradients: RowBuffer::zeros(CHUNK_SIZE, dimension),
            scratch: RowBuffer::zeros(CHUNK_SIZE, dimension),
        }
    }

    pub fn clear(&mut self) {
        self.ids.clear();
        self.prefixes.clear();
    }

    /// Returns the ID of the prefix that multiplies `word` by `matrices`.
    #[inline]
    pub fn insert(&mut self, word: u32, matrices: impl Iterator<Item = u32>) -> u32 {
        let root = self.intern(Prefix { depth: 0, matrix: 0, parent: word });
        (1..).zip(matrices).fold(root, |parent, (depth, matrix)| {
            self.intern(Prefix { depth, matrix: matrix as u16, parent })
        })
    }

    #[inline]
    fn intern(&mut self, prefix: Prefix) -> u32 {
        *self.ids.entry(prefix).or_insert_with(|| {
            let id = self.prefixes.len() as u32;
            self.prefixes.push((prefix, id));
            id
        })
    }

    #[inline]
    pub fn vector(&self, id: u32) -> &[f32] {
        self.vectors.rows(self.row_by_id[id as usize] as usize, 1)
    }

    #[inline]
    pub fn add_gradient(&mut self, id: u32, gradient: &[f32], weight: f32) {
        let row = self.row_by_id[id as usize] as usize;
        add_scaled(self.gradients.rows_mut(row, 1), gradient, weight);
    }

    /// Computes the vector of every prefix, and initialises the gradient of each word to
    /// `weight_decay` times its vector.
    pub fn forward(
        &mut self,
        word_vectors: &SharedParameters,
        matrices: &SharedParameters,
        weight_decay: f32,
    ) {
        // Sorting by depth puts each prefix after its parent.
        self.prefixes.sort_unstable_by_key(|(prefix, _)| (prefix.depth, prefix.matrix));
        self.row_by_id.resize(self.prefixes.len(), 0);
        for (row, &(_, id)) in (0..).zip(&self.prefixes) {
            self.row_by_id[id as usize] = row;
        }
        self.vectors.resize(self.prefixes.len());
        self.gradients.resize(self.prefixes.len());
        self.gradients.as_mut_slice().fill(0.0);

        for (row, word) in iter_words(&self.prefixes).enumerate() {
            word_vectors
                .read_row(word, |vector| self.vectors.rows_mut(row, 1).copy_from_slice(vector));
            add_scaled(self.gradients.rows_mut(row, 1), self.vectors.rows(row, 1), weight_decay);
        }

        let side = self.side;
        let dimension = self.vectors.column_count;
        for (matrix, first_row, row_count) in self.split_into_chunks() {
            self.gather_parents(first_row, row_count);
            let inputs = as_matrix(self.scratch.rows(0, row_count), dimension);
            let output = (self.vectors.rows_mut(first_row, row_count), Accum::Replace);
            matrices.read_row(matrix, |values| {
                multiply_into(output, inputs, side.orient_matrix(values, dimension), 1.0);
            });
        }
    }

    /// Backpropagates the gradients of the prefixes to the matrices and the words.
    pub fn backward(
        &mut self,
        matrices: &SharedParameters,
        matrix_gradients: &mut MatrixGradients,
    ) {
        let side = self.side;
        let dimension = self.vectors.column_count;
        for (matrix, first_row, row_count) in self.split_into_chunks().into_iter().rev() {
            // The gradient of the matrix is inputsᵀ × gradients, transposed on the answer side.
            self.gather_parents(first_row, row_count);
            let gradients = as_matrix(self.gradients.rows(first_row, row_count), dimension);
            let inputs = as_matrix(self.scratch.rows(0, row_count), dimension);
            let [left, right] =
                if side == Side::Query { [inputs, gradients] } else { [gradients, inputs] };
            multiply_into(matrix_gradients.get_output(matrix), left.transpose(), right, 1.0);

            // The gradients of the inputs are computed in `scratch`, and added to the parents.
            let output = (self.scratch.rows_mut(0, row_count), Accum::Replace);
            matrices.read_row(matrix, |values| {
                let transposed = side.orient_matrix(values, dimension).transpose();
                multiply_into(output, gradients, transposed, 1.0);
            });
            for (index, (prefix, _)) in self.prefixes[first_row..][..row_count].iter().enumerate() {
                let parent_row = self.row_by_id[prefix.parent as usize] as usize;
                add_scaled(
                    self.gradients.rows_mut(parent_row, 1),
                    self.scratch.rows(index, 1),
                    1.0,
                );
            }
        }
    }

    /// Returns each word with its gradient.
    pub fn word_gradients(&self) -> impl Iterator<Item = (u32, &[f32])> {
        iter_words(&self.prefixes)
            .zip(self.gradients.as_slice().chunks(self.gradients.column_count))
    }

    /// Returns the last matrix of a random prefix, so that frequent matrices are sampled more often.
    pub fn sample_matrix(&self, rng: &mut fastrand::Rng) -> Option<u32> {
        let word_count = self.prefixes.partition_point(|(prefix, _)| prefix.depth == 0);
        rng.choice(&self.prefixes[word_count..]).map(|(prefix, _)| prefix.matrix.into())
    }

    /// Returns `(matrix, first_row, row_count)` for each chunk of rows that end in the same matrix.
    fn split_into_chunks(&self) -> Vec<(u32, usize, usize)> {
        self.prefixes
            .chunk_by(|(a, _), (b, _)| (a.depth, a.matrix) == (b.depth, b.matrix))
            .filter(|run| matches!(run, [(prefix, _), ..] if prefix.depth > 0))
            .flat_map(|run| run.chunks(CHUNK_SIZE))
            .map(|chunk| {
                let (prefix, id) = chunk[0];
                (prefix.matrix.into(), self.row_by_id[id as usize] as usize, chunk.len())
            })
            .collect()
    }

    /// Copies the parent vector of each row of a chunk into `scratch`.
    fn gather_parents(&mut self, first_row: usize, row_count: usize) {
        for (index, (prefix, _)) in self.prefixes[first_row..][..row_count].iter().enumerate() {
            let parent_row = self.row_by_id[prefix.parent as usize] as usize;
            self.scratch.rows_mut(index, 1).copy_from_slice(self.vectors.rows(parent_row, 1));
        }
    }
}

fn iter_words(sorted_prefixes: &[(Prefix, u32)]) -> impl Iterator<Item = u32> {
    let roots = sorted_prefixes.iter().take_while(|(prefix, _)| prefix.depth == 0);
    roots.map(|(prefix, _)| prefix.parent)
}

impl Side {
    /// Returns the matrix that multiplies row vectors of this side.
    fn orient_matrix(self, values: &[f32], dimension: usize) -> MatRef<'_, f32> {
        let matrix = as_matrix(values, dimension);
        if self == Self::Query { matrix } else { matrix.transpose() }
    }
}
