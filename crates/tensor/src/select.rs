//! Slices and marginals of a tensor.

use polysem_io::{Error, Result};
use polysem_matrix::internal::select_top_k;
use serde::{Deserialize, Serialize};

use crate::build::gather;
use crate::{ModeIndex, Tensor, TensorWeight};

/// The options of [`Tensor::select`]. A mode is given by its name, or by its number from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TensorSelectOptions {
    /// Pairs of a mode and a word. Each keeps the entries with that word, and drops the mode.
    pub slices: Vec<(String, String)>,
    /// The modes to keep, in order. The others are summed out. An empty list keeps every mode.
    pub keep: Vec<String>,
    /// The weighting of the counts.
    pub weight: TensorWeight,
    /// The minimum count of an entry, after summing.
    pub min_count: f64,
}

impl TensorSelectOptions {
    /// Adds a slice that is written as `MODE=WORD`.
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` if `assignment` has no `=`.
    pub fn add_slice(&mut self, assignment: &str) -> Result<()> {
        let (mode, word) = assignment.split_once('=').ok_or_else(|| {
            Error::invalid_parameter("slice", format!("{assignment:?}"), "MODE=WORD")
        })?;
        self.slices.push((mode.to_owned(), word.to_owned()));
        Ok(())
    }
}

impl Tensor {
    /// Sums out modes, weights the counts, and takes slices, in that order. PMI therefore compares
    /// a slice with the whole tensor.
    ///
    /// ```
    /// use polysem_tensor::{Tensor, TensorSelectOptions};
    ///
    /// let tensor = Tensor::from_triples([["otter", "eat", "eel"], ["heron", "eat", "eel"]])?;
    /// let options = TensorSelectOptions {
    ///     slices: vec![("verb".into(), "eat".into())],
    ///     keep: vec!["object".into()],
    ///     ..Default::default()
    /// };
    /// assert_eq!(tensor.select(&options)?.get(&["eel"])?, 2.0);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` for an unknown or repeated mode, `UnknownLabel` for an unknown
    /// word, and `Empty` if no entry or no mode remains.
    pub fn select(&self, options: &TensorSelectOptions) -> Result<Self> {
        // Resolve words before filtering, or a removed `Bush` would match `bush`.
        let mut slices = Vec::new();
        for (mode, word) in &options.slices {
            let mode = self.find_mode(mode)?;
            let words = self.words(mode);
            slices.push((mode, &words[words.require("word", word)?]));
        }
        let mut tensor = self.clone();
        if !options.keep.is_empty() {
            let mut retained_modes: Vec<usize> =
                options.keep.iter().map(|name| self.find_mode(name)).collect::<Result<_>>()?;
            for (mode, _) in &slices {
                if !retained_modes.contains(mode) {
                    retained_modes.push(*mode);
                }
            }
            tensor = tensor.marginalize(&retained_modes)?;
        }
        tensor = tensor.weigh(options.weight, options.min_count)?;
        for (original_mode, word) in slices {
            // Indices shift as modes are dropped, and names do not.
            let name = self.axes[original_mode].name();
            let mode = tensor.find_mode(name)?;
            if !tensor.words(mode).contains(word) {
                return Err(Error::empty(format!(
                    "no entry with the {name} {word:?} remains after filtering"
                )));
            }
            tensor = tensor.slice(mode, word)?;
        }
        Ok(tensor)
    }

    /// Returns the indices of the `count` entries with the largest weights, in descending order.
    pub fn find_top_entries(&self, count: usize) -> Vec<usize> {
        let top_entries = select_top_k((0..).zip(self.weights().iter().copied()), count);
        top_entries.into_iter().map(|(entry, _)| entry as usize).collect()
    }

    /// Returns the entries that have `word` in `mode`, without that mode.
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` if `mode` is out of range, `UnknownLabel` for an unknown `word`,
    /// and `Empty` if it is the only mode.
    pub fn slice(&self, mode: impl ModeIndex, word: &str) -> Result<Self> {
        let mode = self.resolve_mode_index(mode)?;
        let id = self.words(mode).require("word", word)?;
        let ids = self.coordinates(mode);
        self.filter_and_marginalize(&self.list_other_modes(mode), self.weights(), |entry| {
            ids[entry] == id
        })
    }

    /// Sums out all modes except `modes`, and returns the tensor of those in the order given.
    ///
    /// ```
    /// use polysem_tensor::{Mode, Tensor};
    ///
    /// let triples = [(["otter", "eat", "eel"], 2.0), (["heron", "eat", "eel"], 1.0)];
    /// let phrases = Tensor::from_triples(triples)?.marginalize(&[Mode::Object, Mode::Verb])?;
    /// assert_eq!(phrases.get(&["eel", "eat"])?, 3.0);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` if a mode is out of range or repeated, and `Empty` if `modes` is
    /// empty.
    pub fn marginalize(&self, modes: &[impl ModeIndex]) -> Result<Self> {
        let modes =
            modes.iter().map(|&mode| self.resolve_mode_index(mode)).collect::<Result<Vec<_>>>()?;
        self.filter_and_marginalize(&modes, self.weights(), |_| true)
    }

    /// Returns the total weight of each word of `mode`.
    ///
    /// # Panics
    ///
    /// Panics if `mode` is out of range.
    pub fn compute_sums(&self, mode: impl ModeIndex) -> Vec<f64> {
        let mut sums = vec![0.0; self.words(mode).len()];
        for (&id, weight) in self.coordinates(mode).iter().zip(self.weights()) {
            sums[id as usize] += weight;
        }
        sums
    }

    /// Like [`compute_sums`](Self::compute_sums), but returns `None` if `mode` is out of range.
    pub fn try_compute_sums(&self, mode: impl ModeIndex) -> Option<Vec<f64>> {
        self.get_axis(mode).map(|_| self.compute_sums(mode))
    }

    /// Returns the selected entries with new `weights`, summed over all modes but `modes`.
    pub(super) fn filter_and_marginalize(
        &self,
        modes: &[usize],
        weights: &[f64],
        is_selected: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let entries: Vec<usize> =
            (0..self.nonzero_count()).filter(|&entry| is_selected(entry)).collect();
        let modes = modes
            .iter()
            .map(|&mode| (self.axes[mode].clone(), gather(self.coordinates(mode), &entries)))
            .collect();
        Self::from_entries(modes, &gather(weights, &entries), self.files.clone())
    }
}
