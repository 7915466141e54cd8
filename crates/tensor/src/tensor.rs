//! The sparse tensor and its accessors.

use polysem_io::{Array, Error, Labels, Result};
use polysem_matrix::Mode;

use crate::{ModeIndex, TensorAxis};

/// The maximum order of a tensor. Several steps take time or memory quadratic in the order.
pub(crate) const MAX_MODES: usize = 32;
/// Describes zero and `Marginals::COUNT_RANGE` in error messages.
pub(crate) const EXPECTED_WEIGHT: &str = "0 or a number from 1e-100 to 1e120";

/// A sparse array of positive weights, with up to 32 named modes.
///
/// With the modes subject, verb and object, it is the tensor *P* of Maeda (2023), chapter 5.
/// Each mode numbers its words separately, in order of first appearance. Cloning it copies no
/// entries.
///
/// ```
/// use polysem_tensor::{Mode, Tensor};
///
/// let tensor = Tensor::from_triples([
///     (["otter", "eat", "eel"], 2.0),
///     (["heron", "eat", "eel"], 1.0),
///     (["heron", "stalk", "newt"], 1.0),
/// ])?;
/// assert_eq!(tensor.shape(), [2, 2, 2]);
/// assert_eq!(tensor.slice(Mode::Verb, "eat")?.get(&["heron", "eel"])?, 1.0);
/// assert_eq!(tensor.unfold(Mode::Subject)?.matrix().get("otter", "eat eel")?, 2.0);
/// assert_eq!(tensor.compute_word_matrix()?.get("eat", "eel")?, 3.0);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tensor {
    pub(crate) axes: Vec<TensorAxis>,
    /// For each mode, the word of each entry. Entries are sorted and distinct, and use every word.
    pub(crate) coordinates: Vec<Array<u32>>,
    pub(crate) weights: Array<f64>,
    pub(crate) files: Vec<String>,
}

impl Tensor {
    /// Returns the number of modes.
    pub fn order(&self) -> usize {
        self.axes.len()
    }

    /// Returns the size of each mode.
    pub fn shape(&self) -> Vec<u64> {
        self.axes.iter().map(TensorAxis::size).collect()
    }

    /// Returns the number of entries.
    pub fn nonzero_count(&self) -> usize {
        self.weights.len()
    }

    /// Returns the sum of the weights.
    pub fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// Returns the name and the words of each mode.
    pub fn axes(&self) -> &[TensorAxis] {
        &self.axes
    }

    /// Returns the index of the mode called `name`. A number from 1 also identifies a mode.
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` if no mode matches `name`.
    pub fn find_mode(&self, name: &str) -> Result<usize> {
        if let Some(index) = self.axes.iter().position(|axis| axis.name() == name) {
            return Ok(index);
        }
        match name.parse::<usize>() {
            Ok(number) if (1..=self.order()).contains(&number) => Ok(number - 1),
            _ => {
                let expected = format!("one of {}", self.mode_names().join(", "));
                Err(Error::invalid_parameter("mode", format!("{name:?}"), expected))
            }
        }
    }

    /// Returns the indices of the modes named `subject`, `verb` and `object`, or `[0, 1, 2]` if one
    /// of these names is missing.
    pub fn find_triple_modes(&self) -> [usize; 3] {
        match ["subject", "verb", "object"].map(|name| self.find_mode(name)) {
            [Ok(subject), Ok(verb), Ok(object)] => [subject, verb, object],
            _ => [0, 1, 2],
        }
    }

    /// Returns the name and the words of `mode`, or `None` if it is out of range.
    pub fn get_axis(&self, mode: impl ModeIndex) -> Option<&TensorAxis> {
        self.axes.get(mode.index())
    }

    /// Returns the words of `mode`.
    ///
    /// # Panics
    ///
    /// Panics if `mode` is out of range. [`get_axis`](Self::get_axis) checks it.
    pub fn words(&self, mode: impl ModeIndex) -> &Labels {
        self.axes[mode.index()].words()
    }

    /// Returns each entry's word id in `mode`.
    ///
    /// # Panics
    ///
    /// Panics if `mode` is out of range.
    pub fn coordinates(&self, mode: impl ModeIndex) -> &[u32] {
        &self.coordinates[mode.index()]
    }

    /// Like [`coordinates`](Self::coordinates), but returns `None` if `mode` is out of range.
    pub fn get_coordinates(&self, mode: impl ModeIndex) -> Option<&[u32]> {
        self.coordinates.get(mode.index()).map(|ids| &ids[..])
    }

    /// Returns the weight of each entry. Entries are in ascending order of their coordinates.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Returns the words of the entry at index `entry`.
    ///
    /// # Panics
    ///
    /// The iterator panics if `entry` is out of range.
    pub fn entry(&self, entry: usize) -> impl Iterator<Item = &str> {
        self.axes.iter().zip(&self.coordinates).map(move |(axis, ids)| &axis.words()[ids[entry]])
    }

    /// Like [`entry`](Self::entry), but returns `None` if `entry` is out of range.
    pub fn get_entry(&self, entry: usize) -> Option<impl Iterator<Item = &str>> {
        (entry < self.nonzero_count()).then(|| self.entry(entry))
    }

    /// Returns the three word ids of each entry.
    ///
    /// # Errors
    ///
    /// Returns `DimensionMismatch` unless the tensor has three modes.
    pub fn to_triples(&self) -> Result<Vec<[u32; 3]>> {
        let [first, second, third] = &self.coordinates[..] else {
            return Err(Error::dimension_mismatch("modes", 3, self.order()));
        };
        let zipped = first.iter().zip(second.iter()).zip(third.iter());
        Ok(zipped.map(|((&a, &b), &c)| [a, b, c]).collect())
    }

    /// Returns the weight of the entry with `words`, one for each mode, or 0 if there is none.
    ///
    /// # Errors
    ///
    /// Returns `DimensionMismatch` unless there is one word for each mode, and `UnknownLabel` for
    /// an unknown word.
    pub fn get(&self, words: &[&str]) -> Result<f64> {
        if words.len() != self.order() {
            return Err(Error::dimension_mismatch("words", self.order(), words.len()));
        }
        // Narrow the range of sorted entries by a binary search in each mode.
        let mut entries = 0..self.nonzero_count();
        for (mode, word) in words.iter().enumerate() {
            let id = self.words(mode).require("word", word)?;
            let ids = &self.coordinates[mode][entries.clone()];
            entries = entries.start + ids.partition_point(|&other| other < id)
                ..entries.start + ids.partition_point(|&other| other <= id);
        }
        Ok(entries.next().map_or(0.0, |entry| self.weights[entry]))
    }

    /// Returns the names of the files that the entries were read from.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    pub(crate) fn mode_names(&self) -> Vec<&str> {
        self.axes.iter().map(TensorAxis::name).collect()
    }

    pub(crate) fn resolve_mode_index(&self, mode: impl ModeIndex) -> Result<usize> {
        let index = mode.index();
        if index >= self.order() {
            return Err(Error::invalid_parameter(
                "mode",
                index,
                format!("less than {}", self.order()),
            ));
        }
        Ok(index)
    }

    pub(crate) fn list_other_modes(&self, mode: usize) -> Vec<usize> {
        (0..self.order()).filter(|&other| other != mode).collect()
    }
}

pub(crate) fn check_order(order: usize) -> Result<()> {
    match order {
        0 => Err(Error::empty("a tensor requires at least 1 mode, got 0")),
        1..=MAX_MODES => Ok(()),
        _ => Err(Error::limit_exceeded("the number of modes", MAX_MODES, order)),
    }
}

/// Returns subject, verb and object for order 3, and otherwise `mode1`, `mode2` and so on.
pub(crate) fn create_default_names(order: usize) -> Vec<String> {
    match order {
        3 => Mode::ALL.iter().map(Mode::to_string).collect(),
        _ => (1..=order).map(|number| format!("mode{number}")).collect(),
    }
}
