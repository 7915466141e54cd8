//! Co-occurrence matrices from a tensor, by the direct sum of Maeda (2023), section 5.4.

use polysem_io::internal::Interner;
use polysem_io::{Error, Labels, Result};
use polysem_matrix::{CsrMatrix, Matrix, Mode, Model, Origin};

use crate::unfold::build_model;
use crate::{ModeIndex, Tensor, TensorAxis, Unfolding};

/// The words of several modes, concatenated as columns.
struct DirectSum {
    columns: Labels,
    /// The first column of each mode.
    offsets: Vec<u32>,
    /// The distinct words of all modes.
    words: Labels,
    /// For each mode, the index in `words` of each of its words.
    word_ids: Vec<Vec<u32>>,
}

impl DirectSum {
    /// Concatenates the words of `axes`. A word that is in several modes gets columns such as
    /// `play/verb` and `play/object`.
    fn new<'a>(axes: impl Iterator<Item = &'a TensorAxis> + Clone) -> Self {
        let mut words = Interner::default();
        let mut word_ids: Vec<Vec<u32>> = Vec::new();
        let mut offsets = Vec::new();
        let mut column_count = 0;
        for axis in axes.clone() {
            word_ids.push(axis.words.iter().map(|word| words.intern(word)).collect());
            offsets.push(column_count);
            column_count += axis.words.len() as u32;
        }
        let words = words.finish();
        let mut mode_counts = vec![0u32; words.len()];
        for &id in word_ids.iter().flatten() {
            mode_counts[id as usize] += 1;
        }

        let columns = axes
            .zip(&word_ids)
            .flat_map(|(axis, ids)| ids.iter().map(move |&id| (axis, id)))
            .map(|(axis, id)| {
                let word = &words[id];
                let is_unambiguous =
                    mode_counts[id as usize] == 1 && Mode::strip_suffix(word) == word;
                if is_unambiguous { word.to_owned() } else { format!("{word}/{}", axis.name) }
            })
            .collect();
        Self { columns, offsets, words, word_ids }
    }

    fn build_matrix(&self, rows: &Labels, triplets: Vec<(u32, u32, f64)>) -> Result<Matrix> {
        let csr = CsrMatrix::from_triplets([rows.len(), self.columns.len()], triplets)?;
        Matrix::new(rows.clone(), self.columns.clone(), csr)
    }
}

impl Unfolding {
    /// Returns the matrix *V* ⊕ *O* of Maeda (2023), without the rows for empty columns. For each
    /// column of the unfolding, it has a row with a 1 for each of that column's words.
    ///
    /// # Errors
    ///
    /// Fails if the matrix exceeds the size limits of a sparse matrix.
    pub fn compute_encoding_matrix(&self) -> Result<Matrix> {
        let sum = DirectSum::new(self.other_modes.iter().map(|(axis, _)| axis));
        let ones = self.other_modes.iter().zip(&sum.offsets).flat_map(|((_, ids), offset)| {
            (0..).zip(ids).map(move |(row, id)| (row, offset + id, 1.0))
        });
        sum.build_matrix(self.matrix.column_labels(), ones.collect())
    }
}

impl Tensor {
    /// Returns the matrix of the words of `mode` × the single words of the other modes. This is the
    /// unfolding times its [encoding matrix](Unfolding::compute_encoding_matrix): for subjects,
    /// *C*ₛ = *P*₍₁₎(*V* ⊕ *O*).
    ///
    /// ```
    /// use polysem_tensor::{Mode, Tensor};
    ///
    /// let triples = [(["otter", "eat", "eel"], 2.0), (["otter", "eat", "newt"], 1.0)];
    /// let subjects = Tensor::from_triples(triples)?.compute_direct_sum(Mode::Subject)?;
    /// assert!(subjects.column_labels().iter().eq(["eat", "eel", "newt"]));
    /// assert_eq!(subjects.to_dense(), ndarray::array![[3.0, 2.0, 1.0]]);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` if `mode` is out of range, and `Invalid` if the tensor has one
    /// mode.
    pub fn compute_direct_sum(&self, mode: impl ModeIndex) -> Result<Matrix> {
        let mode = self.resolve_matrix_mode(mode)?;
        let other_modes = self.list_other_modes(mode);
        let sum = DirectSum::new(other_modes.iter().map(|&other| &self.axes[other]));
        let triplets = (other_modes.iter().zip(&sum.offsets))
            .flat_map(|(&other, &offset)| self.iter_triplets(mode, other, offset));
        sum.build_matrix(self.words(mode), triplets.collect())
    }

    /// Returns the word × word matrix of the total weight of the entries that contain both words.
    ///
    /// There is one row for each word, and one column for each word in each role that it has. If no
    /// word has several, the matrix is symmetric, and equals the counts of the triples read as
    /// sentences.
    ///
    /// # Errors
    ///
    /// Returns `Invalid` if the tensor has one mode, or has unlabelled modes, whose indices are not
    /// comparable across modes.
    pub fn compute_word_matrix(&self) -> Result<Matrix> {
        self.resolve_matrix_mode(0)?;
        if self.axes.iter().any(|axis| axis.index_count.is_some()) {
            return Err(Error::invalid(
                "a word-by-word matrix requires labelled modes, got unlabelled indices; choose a mode",
            ));
        }
        let sum = DirectSum::new(self.axes.iter());
        let mut triplets =
            Vec::with_capacity(self.order() * (self.order() - 1) * self.nonzero_count());
        for (mode, rows) in sum.word_ids.iter().enumerate() {
            for other in self.list_other_modes(mode) {
                let pairs = self.iter_triplets(mode, other, sum.offsets[other]);
                triplets
                    .extend(pairs.map(|(id, column, weight)| (rows[id as usize], column, weight)));
            }
        }
        sum.build_matrix(&sum.words, triplets)
    }

    pub(super) fn build_word_model(&self, counts: Matrix) -> Result<Model> {
        build_model(counts, Origin::Tensor { files: self.files.clone() }, self.order() - 1)
    }

    /// Projects each entry onto two modes as a triplet, with `offset` added to its column.
    fn iter_triplets(
        &self,
        row_mode: usize,
        column_mode: usize,
        offset: u32,
    ) -> impl Iterator<Item = (u32, u32, f64)> {
        let ids = self.coordinates(row_mode).iter().zip(self.coordinates(column_mode));
        ids.zip(self.weights()).map(move |((&row, &id), &weight)| (row, offset + id, weight))
    }
}
