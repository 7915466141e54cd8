//! The conditions on a corpus under which its word vectors form a shape (Maeda 2023, sections 3.2.4
//! to 3.2.8 and 5.4).

mod factors;
mod read;
mod solve;
mod summary;

use foldhash::HashMap;
use itertools::Itertools;
use ndarray::Array2;
use polysem_io::internal::Interner;
use polysem_io::{Error, Labels, Progress, Result};
use serde::Serialize;

pub use factors::KernelFactors;
pub use solve::{ProbabilityConditions, ProbabilityKind, SentenceGroup};
pub use summary::{CorpusConditions, CorpusShape};

use crate::Constraints;

/// The maximum number of distinct sentences. Solving for more would take gigabytes of memory.
const MAX_SENTENCES: usize = 4000;

/// The sentences that contain some target words, each stored as a target and a phrase.
///
/// A phrase is the multiset of the other words of a sentence. The vector of a target counts the
/// words of all its phrases.
///
/// ```
/// use polysem_geometry::{Constraints, ProbabilityKind, Progress, Sentences};
///
/// let mut sentences = Sentences::new(&["king", "queen", "man", "woman"])?;
/// for line in ["king rules", "queen rules", "man works", "woman works", "king snores"] {
///     sentences.add_sentence(&Vec::from_iter(line.split(' ')), 1.0)?;
/// }
/// let shape = Constraints::parallelogram();
/// let conditions = sentences.solve_conditions(&shape, ProbabilityKind::Joint, &Progress::default())?;
/// assert_eq!(conditions.freedom, 2);
/// assert_eq!(conditions.groups[0].sentences, [0, 1]);
/// assert_eq!(conditions.impossible, [4]);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Debug)]
pub struct Sentences {
    targets: Labels,
    contexts: Vec<String>,
    context_indices: Interner,
    /// The context indices of each phrase, in the word order of its first occurrence.
    phrases: Vec<Vec<usize>>,
    /// Maps sorted context indices to an index into `phrases`.
    phrase_indices: HashMap<Vec<usize>, usize>,
    sentences: Vec<TargetSentence>,
    skipped_count: usize,
}

/// A distinct pair of a target and a phrase.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TargetSentence {
    /// The words of its first occurrence.
    pub text: String,
    /// The index of its target.
    #[serde(skip)]
    pub target: usize,
    /// The index of its phrase.
    #[serde(skip)]
    pub phrase: usize,
    /// The number of its occurrences.
    pub count: f64,
}

impl Sentences {
    /// Creates an empty set of sentences for `targets`, which are in the order of a shape's corners.
    ///
    /// # Errors
    ///
    /// Fails if a target is repeated.
    pub fn new(targets: &[impl AsRef<str>]) -> Result<Self> {
        let distinct_targets = Labels::from_distinct(targets);
        if distinct_targets.len() < targets.len() {
            let words = Vec::from_iter(targets.iter().map(AsRef::<str>::as_ref));
            return Err(Error::invalid(format!(
                "the target words must be distinct to be measured in a corpus, got {words:?}"
            )));
        }
        Ok(Self {
            targets: distinct_targets,
            contexts: Vec::new(),
            context_indices: Interner::default(),
            phrases: Vec::new(),
            phrase_indices: HashMap::default(),
            sentences: Vec::new(),
            skipped_count: 0,
        })
    }

    /// Adds `count` occurrences of a sentence, if it has exactly one target and at least one other
    /// word. A `count` of 0 declares a possible sentence that did not occur.
    ///
    /// # Errors
    ///
    /// Fails if `count` is not from 0 to 1e100, or if there are over 4,000 distinct sentences.
    pub fn add_sentence(&mut self, words: &[impl AsRef<str>], count: f64) -> Result<()> {
        let words = Vec::from_iter(words.iter().map(AsRef::as_ref));
        let targets = Vec::from_iter(words.iter().filter_map(|word| self.targets.position(word)));
        self.skipped_count += usize::from(targets.len() > 1);
        if targets.len() != 1 || words.len() < 2 {
            return Ok(());
        }
        if !(0.0..=1e100).contains(&count) {
            return Err(Error::invalid_parameter("count", count, "from 0 to 1e100"));
        }
        let phrase = self.intern_phrase(&words, targets[0]);
        let target = targets[0] as usize;
        match self
            .sentences
            .iter()
            .position(|other| (other.target, other.phrase) == (target, phrase))
        {
            Some(index) => self.sentences[index].count += count,
            None if self.sentences.len() == MAX_SENTENCES => {
                let quantity = "the number of distinct sentences read with these words";
                return Err(Error::limit_exceeded(quantity, MAX_SENTENCES, MAX_SENTENCES + 1));
            }
            None => {
                self.sentences.push(TargetSentence { text: words.join(" "), target, phrase, count })
            }
        }
        Ok(())
    }

    /// Returns the index of the phrase that consists of `words` without `target`.
    fn intern_phrase(&mut self, words: &[&str], target: u32) -> usize {
        let mut contexts = Vec::new();
        for &word in words.iter().filter(|&&word| word != &self.targets[target]) {
            let context = self.context_indices.intern(word) as usize;
            if context == self.contexts.len() {
                self.contexts.push(word.to_owned());
            }
            contexts.push(context);
        }
        let mut sorted_contexts = contexts.clone();
        sorted_contexts.sort_unstable();
        *self.phrase_indices.entry(sorted_contexts).or_insert_with(|| {
            self.phrases.push(contexts);
            self.phrases.len() - 1
        })
    }

    /// Permutes the targets into `order`, such as that of a [`ShapeFit`](crate::ShapeFit).
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] unless `order` lists each target's index once.
    pub fn reorder_targets(mut self, order: &[usize]) -> Result<Self> {
        let new_indices: Option<Vec<usize>> = (0..self.targets.len())
            .map(|old| order.iter().position(|&index| index == old))
            .collect();
        let Some(new_indices) = new_indices.filter(|indices| indices.len() == order.len()) else {
            let expected = "a permutation of the target indices";
            return Err(Error::invalid_parameter("order", format!("{order:?}"), expected));
        };
        self.targets = order.iter().map(|&target| &self.targets[target as u32]).collect();
        for sentence in &mut self.sentences {
            sentence.target = new_indices[sentence.target];
        }
        Ok(self)
    }

    /// Returns the target words.
    pub fn targets(&self) -> &Labels {
        &self.targets
    }

    /// Returns the context words, in order of first occurrence.
    pub fn contexts(&self) -> &[String] {
        &self.contexts
    }

    /// Returns the text of each phrase, in order of first occurrence.
    pub fn format_phrases(&self) -> Vec<String> {
        self.phrases
            .iter()
            .map(|phrase| phrase.iter().map(|&context| &self.contexts[context]).join(" "))
            .collect()
    }

    /// Returns the distinct sentences, in order of first occurrence.
    pub fn distinct_sentences(&self) -> &[TargetSentence] {
        &self.sentences
    }

    /// Returns the number of sentences that were skipped because they have more than one target.
    pub fn skipped_count(&self) -> usize {
        self.skipped_count
    }

    /// Returns *P*, the count of each target (row) with each phrase (column).
    pub fn compute_phrase_counts(&self) -> Array2<f64> {
        let mut counts = Array2::zeros((self.targets.len(), self.phrases.len()));
        for sentence in &self.sentences {
            counts[[sentence.target, sentence.phrase]] = sentence.count;
        }
        counts
    }

    /// Returns *U*ᵀ, the count of each context (column) in each phrase (row).
    pub fn compute_encoding(&self) -> Array2<f64> {
        let mut encoding = Array2::zeros((self.phrases.len(), self.contexts.len()));
        for (mut row, phrase) in encoding.outer_iter_mut().zip(&self.phrases) {
            for &context in phrase {
                row[context] += 1.0;
            }
        }
        encoding
    }

    /// Returns *C* = *P U*ᵀ, the vectors of the targets, as counts or as conditional probabilities.
    pub fn compute_vectors(&self, kind: ProbabilityKind) -> Array2<f64> {
        let mut vectors = Array2::<f64>::zeros((self.targets.len(), self.contexts.len()));
        for sentence in &self.sentences {
            for &context in &self.phrases[sentence.phrase] {
                vectors[[sentence.target, context]] += sentence.count;
            }
        }
        if kind == ProbabilityKind::Conditional {
            for mut row in vectors.outer_iter_mut() {
                row /= row.sum().max(f64::MIN_POSITIVE);
            }
        }
        vectors
    }

    /// Returns the conditions on the sentence probabilities under which the vectors of the targets
    /// satisfy `constraints`.
    ///
    /// It solves *R C* = 0 by sparse Gauss-Jordan elimination, in O(*m n*²) time at worst for *m*
    /// equations (one for each context and row of *R*) and *n* sentences.
    ///
    /// # Errors
    ///
    /// Fails unless `constraints` has a corner for each target, or if it is cancelled.
    pub fn solve_conditions(
        &self,
        constraints: &Constraints,
        kind: ProbabilityKind,
        progress: &Progress,
    ) -> Result<ProbabilityConditions> {
        self.check_corner_count(constraints)?;
        solve::solve_conditions(self, constraints, kind, progress)
    }

    /// Returns the factors of the nearest vectors that satisfy `constraints`.
    ///
    /// # Errors
    ///
    /// Fails unless `constraints` has a corner for each target.
    pub fn compute_factors(&self, constraints: &Constraints) -> Result<KernelFactors> {
        self.check_corner_count(constraints)?;
        Ok(KernelFactors::new(self.compute_phrase_counts(), constraints))
    }

    fn check_corner_count(&self, constraints: &Constraints) -> Result<()> {
        crate::Shape::Linear(constraints.clone().into()).check_point_count(self.targets.len())
    }
}
