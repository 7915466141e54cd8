//! A tensor's triples over one vocabulary, indexed by word.

use std::collections::BTreeMap;

use polysem_io::internal::Interner;
use polysem_io::{Error, Labels, Result};
use polysem_matrix::{BinaryCsrMatrix, Mode};
use polysem_tensor::Tensor;

/// The word indices of a subject, a verb and an object.
pub type Triple = [u32; 3];

/// A word's position in one triple.
#[derive(Clone, Copy, Debug)]
pub struct TripleOccurrence {
    pub entry: u32,
    pub mode: Mode,
}

#[derive(Debug)]
pub struct TripleIndex {
    pub tensor: Tensor,
    /// The distinct words of all modes.
    pub words: Labels,
    triples: Vec<Triple>,
    /// For each mode, the entries of each word.
    entries: [BinaryCsrMatrix; 3],
}

impl TripleIndex {
    /// Indexes `tensor` by counting sort, in O(entries + words) time.
    pub fn new(tensor: &Tensor) -> Result<Self> {
        if tensor.order() != 3 {
            return Err(Error::dimension_mismatch("modes", 3, tensor.order()));
        }
        if !tensor.axes().iter().all(|axis| axis.is_labelled()) {
            return Err(Error::invalid("senses require labelled modes, got unlabelled indices"));
        }
        let axes = tensor.find_triple_modes();
        let mut interner = Interner::default();
        let mut triples = vec![[0; 3]; tensor.nonzero_count()];
        for (mode, axis) in axes.into_iter().enumerate() {
            let words = Vec::from_iter(tensor.words(axis).iter().map(|word| interner.intern(word)));
            for (triple, &id) in triples.iter_mut().zip(tensor.coordinates(axis)) {
                triple[mode] = words[id as usize];
            }
        }
        let words = interner.finish();
        let entries = [0, 1, 2].map(|mode| {
            let mut counts = vec![0; words.len()];
            for triple in &triples {
                counts[triple[mode] as usize] += 1;
            }
            let columns = triples.iter().map(|triple| std::iter::once(triple[mode] as usize));
            BinaryCsrMatrix::from_columns(columns, &counts)
        });
        Ok(Self { tensor: tensor.clone(), words, triples, entries })
    }

    pub fn triples(&self) -> &[Triple] {
        &self.triples
    }

    pub fn get_triple(&self, entry: u32) -> Triple {
        self.triples[entry as usize]
    }

    /// Returns the triple and the mode of each of `occurrences`.
    pub fn list_triples(
        &self,
        occurrences: impl Iterator<Item = TripleOccurrence>,
    ) -> Vec<(Triple, Mode)> {
        occurrences.map(|occurrence| (self.get_triple(occurrence.entry), occurrence.mode)).collect()
    }

    pub fn get_weight(&self, entry: u32) -> f64 {
        self.tensor.weights()[entry as usize]
    }

    /// Returns the number of triples that have `word`, summed over `modes`.
    pub fn count_occurrences(&self, word: u32, modes: &[Mode]) -> usize {
        modes.iter().map(|&mode| self.entries[mode as usize].row(word).len()).sum()
    }

    pub fn iter_occurrences(
        &self,
        word: u32,
        modes: &[Mode],
    ) -> impl Iterator<Item = TripleOccurrence> {
        modes.iter().flat_map(move |&mode| {
            let entries = self.entries[mode as usize].row(word).iter();
            entries.map(move |&entry| TripleOccurrence { entry, mode })
        })
    }

    /// Returns the words of `mode` that form a triple with every pair from the other two of `sets`,
    /// which must be sorted and not empty. This is a derivation operator of triadic concept
    /// analysis (Lehmann and Wille 1995). It scans the triples of the words of one set.
    pub fn derive_words(&self, sets: &[Vec<u32>; 3], mode: Mode) -> Vec<u32> {
        let mut other_modes = list_other_modes(mode);
        other_modes.sort_by_cached_key(|&other| -> usize {
            sets[other as usize].iter().map(|&word| self.count_occurrences(word, &[other])).sum()
        });
        let [scanned, tested] = other_modes.map(|other| other as usize);
        let mut counts = BTreeMap::new();
        for &entry in sets[scanned].iter().flat_map(|&word| self.entries[scanned].row(word)) {
            let triple = self.get_triple(entry);
            if sets[tested].binary_search(&triple[tested]).is_ok() {
                *counts.entry(triple[mode as usize]).or_insert(0) += 1;
            }
        }
        counts.retain(|_, count| *count == sets[scanned].len() * sets[tested].len());
        counts.into_keys().collect()
    }
}

pub fn list_other_modes(mode: Mode) -> [Mode; 2] {
    match mode {
        Mode::Subject => [Mode::Verb, Mode::Object],
        Mode::Verb => [Mode::Subject, Mode::Object],
        Mode::Object => [Mode::Subject, Mode::Verb],
    }
}
