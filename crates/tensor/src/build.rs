//! Builds a tensor from unsorted entries.

use polysem_io::internal::Interner;
use polysem_io::{Array, Error, Result, normalize};
use polysem_matrix::Marginals;
use rayon::prelude::*;

use crate::tensor::{EXPECTED_WEIGHT, check_order, create_default_names};
use crate::{Tensor, TensorAxis};

/// Sums entries or whole tensors, matching them by their words.
///
/// ```
/// use polysem_tensor::TensorBuilder;
///
/// let mut builder = TensorBuilder::new(["animal", "food", "place", "season"]);
/// builder.add(&["otter", "eel", "river", "spring"], 1.0)?;
/// builder.add(&["otter", "eel", "river", "spring"], 2.0)?;
/// let tensor = builder.finish()?;
/// assert_eq!((tensor.order(), tensor.nonzero_count(), tensor.total()), (4, 1, 3.0));
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Debug)]
pub struct TensorBuilder {
    modes: Vec<ModeBuilder>,
    weights: Vec<f64>,
    /// The number of calls to `add`, including those with weight zero.
    input_count: usize,
    files: Vec<String>,
}

#[derive(Debug, Default)]
struct ModeBuilder {
    name: String,
    words: Interner,
    index_count: Option<u64>,
    ids: Vec<u32>,
}

/// A builder with the modes subject, verb and object.
impl Default for TensorBuilder {
    fn default() -> Self {
        Self::new(create_default_names(3))
    }
}

impl TensorBuilder {
    /// Returns an empty builder with a mode for each of `names`.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let modes = names
            .into_iter()
            .map(|name| ModeBuilder { name: name.into(), ..ModeBuilder::default() })
            .collect();
        Self { modes, weights: Vec::new(), input_count: 0, files: Vec::new() }
    }

    /// Adds `weight` to the entry with these words, one for each mode. They are normalised to
    /// Unicode NFC.
    ///
    /// # Errors
    ///
    /// Returns `InvalidEntry` with the index of this call if `weight` is negative or not finite,
    /// `DimensionMismatch` unless there is one word for each mode, and `Invalid` if the builder
    /// has unlabelled modes.
    #[inline]
    pub fn add(&mut self, words: &[&str], weight: f64) -> Result<()> {
        let input_index = self.input_count;
        self.input_count += 1;
        if weight != 0.0 && !Marginals::COUNT_RANGE.contains(&weight) {
            let message =
                format!("the weight of {words:?} must be {EXPECTED_WEIGHT}, got {weight:e}");
            return Err(Error::invalid_entry([input_index], message));
        }
        self.check_modes(words.iter().map(|_| false))?;
        if weight > 0.0 {
            for (mode, word) in self.modes.iter_mut().zip(words) {
                mode.ids.push(mode.words.intern(&normalize(word)));
            }
            self.weights.push(weight);
        }
        Ok(())
    }

    /// Adds every entry of `tensor`, whose modes must be those of the builder.
    ///
    /// # Errors
    ///
    /// Returns `DimensionMismatch` if the number of modes differs, and `Invalid` if their names
    /// differ, or if a mode is labelled in only one of them.
    pub fn add_tensor(&mut self, tensor: &Tensor) -> Result<()> {
        self.check_modes(tensor.axes.iter().map(|axis| axis.index_count.is_some()))?;
        self.check_names(&tensor.mode_names())?;
        for (index, (mode, axis)) in self.modes.iter_mut().zip(&tensor.axes).enumerate() {
            let new_ids: Vec<u32> = axis.words.iter().map(|word| mode.words.intern(word)).collect();
            mode.ids.extend(tensor.coordinates(index).iter().map(|&id| new_ids[id as usize]));
            mode.index_count = mode.index_count.max(axis.index_count);
        }
        self.weights.extend(tensor.weights());
        self.files.extend_from_slice(&tensor.files);
        Ok(())
    }

    pub(super) fn add_file_name(&mut self, name: String) {
        self.files.push(name);
    }

    /// Returns the tensor.
    ///
    /// # Errors
    ///
    /// Returns `Empty` if no weight is positive, `InvalidParameter` if two modes have the same
    /// name, and `LimitExceeded` for more than 32 modes.
    pub fn finish(self) -> Result<Tensor> {
        let mut modes = Vec::new();
        for ModeBuilder { name, words, index_count, ids } in self.modes {
            modes.push((TensorAxis { name, words: words.finish(), index_count }, ids));
        }
        Tensor::from_entries(modes, &self.weights, self.files)
    }

    pub(super) fn mode_names(&self) -> Vec<&str> {
        self.modes.iter().map(|mode| &mode.name[..]).collect()
    }

    pub(super) fn check_names(&self, names: &[&str]) -> Result<()> {
        if names == self.mode_names() {
            return Ok(());
        }
        let actual = names.join(", ");
        let expected = self.mode_names().join(", ");
        Err(Error::invalid(format!("expected the modes {expected}, got {actual}")))
    }

    /// Fails unless `are_unlabelled` has one flag for each mode, and agrees with earlier entries.
    #[inline]
    fn check_modes(&self, are_unlabelled: impl ExactSizeIterator<Item = bool>) -> Result<()> {
        if are_unlabelled.len() != self.modes.len() {
            return Err(Error::dimension_mismatch("modes", self.modes.len(), are_unlabelled.len()));
        }
        let existing_are_unlabelled = self.modes.iter().map(|mode| mode.index_count.is_some());
        if !self.weights.is_empty() && existing_are_unlabelled.ne(are_unlabelled) {
            return Err(Error::invalid(
                "a mode of words cannot be added to a mode of unlabelled indices",
            ));
        }
        Ok(())
    }
}

impl Tensor {
    /// Sorts the entries, sums duplicates and drops unused words. Each of `modes` has the word id
    /// of every entry.
    pub(super) fn from_entries(
        mut modes: Vec<(TensorAxis, Vec<u32>)>,
        weights: &[f64],
        files: Vec<String>,
    ) -> Result<Self> {
        check_order(modes.len())?;
        let names: Vec<&str> = modes.iter().map(|(axis, _)| axis.name()).collect();
        if let Some(name) = find_duplicate(&names) {
            return Err(Error::invalid_parameter("modes", format!("{name:?} twice"), "distinct"));
        }
        if weights.is_empty() {
            return Err(Error::empty("expected at least 1 entry with a positive weight, got 0"));
        }
        modes.par_iter_mut().for_each(|(axis, ids)| axis.remove_unused_words(ids));
        let (axes, unsorted_ids): (Vec<_>, Vec<_>) = modes.into_iter().unzip();
        let keys: Vec<&[u32]> = unsorted_ids.iter().map(Vec::as_slice).collect();
        let sorted = sort_entries(&keys, weights.len());
        let (first_entries, sums): (Vec<usize>, Vec<f64>) = group_entries(&sorted, &keys)
            .map(|run| (run[0], run.iter().map(|&entry| weights[entry]).sum::<f64>()))
            .unzip();
        let coordinates =
            keys.par_iter().map(|ids| Array::from(gather(ids, &first_entries))).collect();
        Ok(Self { axes, coordinates, weights: sums.into(), files })
    }
}

fn find_duplicate<'a>(names: &[&'a str]) -> Option<&'a str> {
    let index = (1..names.len()).find(|&index| names[..index].contains(&names[index]))?;
    Some(names[index])
}

/// Returns the indices of the entries, in lexicographic order of `keys`.
///
/// This LSD radix sort takes O(keys × entries) time. It is stable, which fixes the order of
/// additions.
pub(super) fn sort_entries(keys: &[&[u32]], entry_count: usize) -> Vec<usize> {
    let mut sorted: Vec<usize> = (0..entry_count).collect();
    let mut previous = vec![0; entry_count];
    for key in keys.iter().rev() {
        let mut cursors = compute_offsets(key);
        std::mem::swap(&mut sorted, &mut previous);
        for (&entry, id) in previous.iter().zip(gather(key, &previous)) {
            sorted[cursors[id as usize]] = entry;
            cursors[id as usize] += 1;
        }
    }
    sorted
}

/// Returns the CSR offsets of each word's entries after a sort by `ids`.
pub(super) fn compute_offsets(ids: &[u32]) -> Vec<usize> {
    let word_count = ids.iter().max().map_or(0, |&max_id| max_id as usize + 1);
    let mut offsets = vec![0; word_count + 1];
    for &id in ids {
        offsets[id as usize + 1] += 1;
    }
    for word in 0..word_count {
        offsets[word + 1] += offsets[word];
    }
    offsets
}

/// Returns the runs of `sorted` entries that are equal in every key.
pub(super) fn group_entries<'a>(
    sorted: &'a [usize],
    keys: &[&[u32]],
) -> impl Iterator<Item = &'a [usize]> {
    sorted.chunk_by(|&a, &b| keys.iter().all(|key| key[a] == key[b]))
}

pub(super) fn gather<T: Copy>(values: &[T], entries: &[usize]) -> Vec<T> {
    entries.iter().map(|&entry| values[entry]).collect()
}
