//! The unfolding of a tensor into a matrix, and its inverse (Maeda 2023, section 5.3).

use polysem_io::{Error, Labels, Result};
use polysem_matrix::{CsrMatrix, Marginals, Matrix, Mode, Model, ModelParts, Origin};
use serde::{Deserialize, Serialize};

use crate::build::{gather, group_entries, sort_entries};
use crate::tensor::EXPECTED_WEIGHT;
use crate::{ModeIndex, Tensor, TensorAxis};

/// The options of [`Tensor::to_model_with`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UnfoldOptions {
    /// The mode whose words are the rows, by its name or its number from 1. `None` gives the
    /// [word-by-word matrix](Tensor::compute_word_matrix).
    pub mode: Option<String>,
    /// Whether the columns are the other modes' [single words](Tensor::compute_direct_sum) instead
    /// of their combinations. Requires `mode`.
    pub direct_sum: bool,
}

/// A tensor as a matrix of one mode's words × the combinations of the other modes' words.
///
/// Columns are in the order of Kolda and Bader (2009), where the earlier mode varies fastest.
/// Nearly all of a real unfolding's columns are empty, so only the non-empty ones are stored.
///
/// ```
/// use polysem_tensor::{Mode, Tensor};
///
/// let triples = [(["otter", "eat", "eel"], 2.0), (["heron", "stalk", "newt"], 1.0)];
/// let unfolding = Tensor::from_triples(triples)?.unfold(Mode::Verb)?;
/// assert_eq!(&unfolding.matrix().column_labels()[1], "heron newt");
/// assert_eq!(unfolding.compute_column_position(1), Some(3));
/// assert_eq!(unfolding.full_column_count(), Some(4));
/// assert_eq!(unfolding.refold()?.get(&["otter", "eat", "eel"])?, 2.0);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Unfolding {
    pub(super) matrix: Matrix,
    /// The other modes, each with its word for each column.
    pub(super) other_modes: Vec<(TensorAxis, Vec<u32>)>,
    mode: usize,
    axis: TensorAxis,
    files: Vec<String>,
}

impl Unfolding {
    /// Returns the non-empty columns, each labelled with its words.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// Returns the index in the full unfolding of a `column` of [`matrix`](Self::matrix), or `None`
    /// if that overflows `u64` or `column` is out of range.
    pub fn compute_column_position(&self, column: u32) -> Option<u64> {
        self.other_modes.iter().rev().try_fold(0u64, |position, (axis, ids)| {
            position
                .checked_mul(axis.size())?
                .checked_add(axis.compute_position(*ids.get(column as usize)?))
        })
    }

    /// Returns the number of columns including the empty ones, or `None` if that overflows `u64`.
    pub fn full_column_count(&self) -> Option<u64> {
        self.other_modes.iter().try_fold(1u64, |count, (axis, _)| count.checked_mul(axis.size()))
    }

    /// Returns the same unfolding with the entries of `csr`, such as the result of
    /// [`Matrix::weigh`].
    ///
    /// # Errors
    ///
    /// Fails if the shape of `csr` differs from that of [`matrix`](Self::matrix).
    pub fn with_csr(self, csr: CsrMatrix) -> Result<Self> {
        let rows = self.matrix.row_labels().clone();
        let columns = self.matrix.column_labels().clone();
        Ok(Self { matrix: Matrix::new(rows, columns, csr)?, ..self })
    }

    /// Returns the tensor of which this is the unfolding.
    ///
    /// # Errors
    ///
    /// Returns `InvalidEntry` for a negative weight, and `Empty` if all weights are zero.
    pub fn refold(&self) -> Result<Tensor> {
        let triplets = self.matrix.csr().entries();
        let (rows, columns, weights): (Vec<_>, Vec<_>, Vec<_>) =
            triplets.map(|(row, column, weight)| (row, column as usize, weight)).collect();
        if let Some(entry) =
            weights.iter().position(|weight| !Marginals::COUNT_RANGE.contains(weight))
        {
            let message = format!(
                "the weight of a tensor entry must be {EXPECTED_WEIGHT}, got {:e}",
                weights[entry]
            );
            return Err(Error::invalid_entry([rows[entry] as usize, columns[entry]], message));
        }
        let mut modes: Vec<_> = self
            .other_modes
            .iter()
            .map(|(axis, ids)| (axis.clone(), gather(ids, &columns)))
            .collect();
        modes.insert(self.mode, (self.axis.clone(), rows));
        Tensor::from_entries(modes, &weights, self.files.clone())
    }

    /// Returns a model of the matrix. If the full column count overflows `u64`, the model records
    /// the number of stored columns instead.
    ///
    /// # Errors
    ///
    /// Fails if a weight is not a valid count.
    pub fn into_model(self) -> Result<Model> {
        let full_width =
            self.full_column_count().unwrap_or(self.matrix.column_labels().len() as u64);
        let origin = Origin::Unfolding { files: self.files, mode: self.axis.name, full_width };
        build_model(self.matrix, origin, 1)
    }
}

/// Returns a model in which a word's frequency is its row sum divided by `contexts_per_occurrence`.
pub(super) fn build_model(
    counts: Matrix,
    origin: Origin,
    contexts_per_occurrence: usize,
) -> Result<Model> {
    let marginals = Marginals::from_matrix(counts.csr());
    let frequencies =
        marginals.row_sums.iter().map(|sum| sum / contexts_per_occurrence as f64).collect();
    Model::new(ModelParts { counts, marginals, frequencies, origin, index: None })
}

impl Tensor {
    /// Returns the unfolding along `mode`. It takes O(order × entries) time, for any column count.
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` if `mode` is out of range, and `Invalid` if the tensor has one
    /// mode.
    pub fn unfold(&self, mode: impl ModeIndex) -> Result<Unfolding> {
        let mode = self.resolve_matrix_mode(mode)?;
        let rows = self.coordinates(mode);
        let weights = self.weights();
        let mut first_entries = Vec::new();
        let mut triplets = Vec::with_capacity(weights.len());
        self.for_each_fibre(mode, |entries| {
            let column = first_entries.len() as u32;
            first_entries.push(entries[0]);
            triplets.extend(entries.iter().map(|&entry| (rows[entry], column, weights[entry])));
        });
        let other_modes: Vec<_> = (self.list_other_modes(mode).into_iter())
            .map(|other| {
                (self.axes[other].clone(), gather(self.coordinates(other), &first_entries))
            })
            .collect();

        let axis = self.axes[mode].clone();
        let (csr, columns) = rayon::join(
            || CsrMatrix::from_triplets([axis.words.len(), first_entries.len()], triplets),
            || create_column_labels(&other_modes, first_entries.len()),
        );
        let matrix = Matrix::new(axis.words.clone(), columns, csr?)?;
        Ok(Unfolding { matrix, other_modes, mode, axis, files: self.files.clone() })
    }

    /// Returns a model of the unfolding along `mode`, or if that is `None`, of the word-by-word
    /// matrix.
    ///
    /// # Errors
    ///
    /// Fails as [`unfold`](Self::unfold) or [`compute_word_matrix`](Self::compute_word_matrix)
    /// does.
    pub fn to_model(&self, mode: Option<Mode>) -> Result<Model> {
        match mode {
            Some(mode) => self.unfold(mode)?.into_model(),
            None => self.build_word_model(self.compute_word_matrix()?),
        }
    }

    /// Returns a model of an unfolding, a direct sum or the word-by-word matrix.
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` if `mode` is unknown, or if it is `None` with `direct_sum`.
    /// Otherwise fails as [`to_model`](Self::to_model) does.
    pub fn to_model_with(&self, options: &UnfoldOptions) -> Result<Model> {
        match (&options.mode, options.direct_sum) {
            (None, false) => self.to_model(None),
            (None, true) => Err(Error::invalid_parameter("mode", "none", "set with `direct_sum`")),
            (Some(name), false) => self.unfold(self.find_mode(name)?)?.into_model(),
            (Some(name), true) => {
                self.build_word_model(self.compute_direct_sum(self.find_mode(name)?)?)
            }
        }
    }

    /// Calls `visit` with the entries in each non-empty column of the unfolding along `mode`.
    pub(super) fn for_each_fibre(&self, mode: usize, visit: impl FnMut(&[usize])) {
        let slowest_first = self.list_other_modes(mode).into_iter().rev();
        let keys: Vec<_> = slowest_first.map(|other| self.coordinates(other)).collect();
        group_entries(&sort_entries(&keys, self.nonzero_count()), &keys).for_each(visit);
    }

    pub(super) fn resolve_matrix_mode(&self, mode: impl ModeIndex) -> Result<usize> {
        if self.order() < 2 {
            return Err(Error::invalid("a matrix requires a tensor with at least 2 modes, got 1"));
        }
        self.resolve_mode_index(mode)
    }
}

fn create_column_labels(other_modes: &[(TensorAxis, Vec<u32>)], column_count: usize) -> Labels {
    // "a b" + "c" must not get the label of "a" + "b c".
    let mut leading_words =
        other_modes.iter().rev().skip(1).flat_map(|(axis, _)| axis.words.iter());
    let separator = if leading_words.any(|word| word.contains(' ')) { " | " } else { " " };
    let mut words = Vec::new();
    (0..column_count)
        .map(|column| {
            words.clear();
            words.extend(other_modes.iter().map(|(axis, ids)| &axis.words[ids[column]]));
            words.join(separator)
        })
        .collect()
}
