//! Scoring many pairs of words by many measures.

use std::collections::BTreeSet;
use std::sync::Arc;

use polysem_geometry::WordSpace;
use polysem_io::table::{Column, Schema, Table};
use polysem_io::{Labels, Progress, Result, Source};
use polysem_matrix::Origin;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use crate::association::Fitted;
use crate::lens::Lens;
use crate::measures::{Comparer, Measure};
use crate::metric::Metric;
use crate::scorer::{Scorer, Scores};

/// The maximum number of words that a warning or an explanation names.
const MAX_NAMED_WORDS: usize = 5;

const SCHEMA: Schema = Schema::new(&[
    Column::label(&["word1", "a", "worda", "w1", "cue", "first", "source", "prime", "stimulus"]),
    Column::label(&["word2", "b", "wordb", "w2", "target", "second", "response", "associate"]),
])
.with_extra_columns();

/// A list of pairs of words, which a vocabulary need not have. Clones share the list.
///
/// ```
/// use polysem_matrix::{Matrix, Model};
/// use polysem_subspace::{Comparer, Measure, Progress, WordPairs};
///
/// let counts = Matrix::from_labelled([("otter", "swims", 3.0), ("heron", "flies", 1.0)])?;
/// let comparer = Comparer::new(&Model::from_matrix(counts)?)?;
/// let pairs = WordPairs::from_iter([["otter", "heron"], ["otter", "yeti"]]);
/// let scores = comparer.compare_pairs(&pairs, &[Measure::Frequency], None, &Progress::default())?;
/// assert!(scores.rows().map(|row| row.forward).eq([Some(0.25), None]));
/// # Ok::<(), polysem_subspace::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordPairs(Arc<Vec<[String; 2]>>);

impl<S: Into<String>> FromIterator<[S; 2]> for WordPairs {
    fn from_iter<I: IntoIterator<Item = [S; 2]>>(pairs: I) -> Self {
        Self(Arc::new(pairs.into_iter().map(|pair| pair.map(S::into)).collect()))
    }
}

impl WordPairs {
    /// Reads the first two columns of a table, or those that its header names as cue and target.
    ///
    /// # Errors
    ///
    /// Fails if `source` cannot be read or is malformed.
    pub fn read(source: impl Into<Source>, progress: &Progress) -> Result<Self> {
        Self::from_table(&Table::open(source, progress)?, progress)
    }

    fn from_table(table: &Table, progress: &Progress) -> Result<Self> {
        let mut pairs = Vec::new();
        table.for_each_record(&SCHEMA, progress, |record| {
            pairs.push([record.read_label(0)?.into_owned(), record.read_label(1)?.into_owned()]);
            Ok(())
        })?;
        Ok(Self(pairs.into()))
    }

    /// Returns the pairs.
    pub fn as_slice(&self) -> &[[String; 2]] {
        &self.0
    }

    /// Returns the distinct words that `vocabulary` lacks, sorted.
    pub fn find_unknown_words(&self, vocabulary: &Labels) -> Vec<&str> {
        let words = self.0.iter().flatten().map(String::as_str);
        let unknown_words = words.filter(|word| vocabulary.find(word).is_none());
        Vec::from_iter(BTreeSet::from_iter(unknown_words))
    }
}

/// Pairs as indices in one vocabulary.
struct IndexedPairs {
    pairs: Vec<[Option<u32>; 2]>,
    /// The distinct indices, ascending.
    words: Vec<u32>,
}

impl IndexedPairs {
    fn new(pairs: &WordPairs, vocabulary: &Labels) -> Self {
        let labels = pairs.0.iter().map(<[String; 2]>::each_ref);
        let pairs = Vec::from_iter(labels.map(|pair| pair.map(|word| vocabulary.find(word))));
        let words = BTreeSet::from_iter(pairs.iter().flatten().flatten().copied());
        Self { words: Vec::from_iter(words), pairs }
    }

    fn score_pairs(
        &self,
        score_pair: &(dyn Fn(u32, u32) -> Option<Scores> + Sync),
    ) -> Vec<Option<Scores>> {
        self.pairs.par_iter().map(|&[a, b]| score_pair(a?, b?)).collect()
    }
}

/// The scores of some pairs by some measures. It serializes as the list of its
/// [`rows`](Self::rows).
#[derive(Clone, Debug)]
pub struct PairScores {
    pairs: WordPairs,
    columns: Vec<(Measure, Vec<Option<Scores>>)>,
}

/// One pair under one measure. It serializes as a line of `polysem similarity --json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PairScore<'a> {
    /// The first word.
    pub a: &'a str,
    /// The second word.
    pub b: &'a str,
    /// The measure.
    pub measure: Measure,
    /// The score with `a` as the cue, if it is defined.
    pub forward: Option<f64>,
    /// The score with `b` as the cue, if it is defined.
    pub backward: Option<f64>,
}

impl PairScores {
    /// Returns the pairs.
    pub fn pairs(&self) -> &WordPairs {
        &self.pairs
    }

    /// Returns each measure with the scores of all pairs, in order.
    pub fn columns(&self) -> &[(Measure, Vec<Option<Scores>>)] {
        &self.columns
    }

    /// Returns the scores by pair, and within a pair by measure.
    pub fn rows(&self) -> impl Iterator<Item = PairScore<'_>> {
        self.pairs.0.iter().enumerate().flat_map(move |(index, [a, b])| {
            self.columns.iter().map(move |(measure, column)| PairScore {
                a,
                b,
                measure: *measure,
                forward: column[index].map(|scores| scores.forward).filter(|x| !x.is_nan()),
                backward: column[index].map(|scores| scores.backward).filter(|x| !x.is_nan()),
            })
        })
    }
}

impl Serialize for PairScores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

/// The reasons that some pairs of known words have no score.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MissingScoreReasons {
    /// A conditional probability is missing from an unfolding, which has no column for a word.
    pub lacks_word_columns: bool,
    /// The first five words, in sorted order, that have no concept where a measure needs one.
    pub words_without_concepts: Vec<String>,
    /// The words that have no association as targets, since the fitted responses exclude them.
    pub non_responses: Vec<String>,
}

impl Comparer {
    /// Scores `pairs` by `measures`, or by all that it [allows](Self::allows) if there are none.
    /// A pair with an unknown word has no scores. Without `fitted`, salience is derived from frequency.
    ///
    /// # Errors
    ///
    /// Fails as [`Panel::build_scorer`](crate::Panel::build_scorer) does.
    pub fn compare_pairs(
        &self,
        pairs: &WordPairs,
        measures: &[Measure],
        fitted: Option<&Fitted>,
        progress: &Progress,
    ) -> Result<PairScores> {
        let mut measures = measures.to_vec();
        if measures.is_empty() {
            measures.extend(Measure::ALL.iter().filter(|&&measure| self.allows(measure)));
        }
        let indexed_pairs = IndexedPairs::new(pairs, self.model().words());
        let panel = self.panel(&indexed_pairs.words);
        progress.start_stage("Comparing", measures.len() as u64);
        let mut columns = Vec::with_capacity(measures.len());
        for measure in measures {
            let scorer = panel.build_scorer(measure, fitted, progress)?;
            let score_pair = |a, b| {
                if progress.is_cancelled() { None } else { scorer.score_both_directions(a, b) }
            };
            columns.push((measure, indexed_pairs.score_pairs(&score_pair)));
            progress.advance(1)?;
        }
        Ok(PairScores { pairs: pairs.clone(), columns })
    }

    /// Explains the undefined scores in a result of [`compare_pairs`](Self::compare_pairs).
    pub fn explain_missing_scores(
        &self,
        scores: &PairScores,
        fitted: Option<&Fitted>,
    ) -> MissingScoreReasons {
        let model = self.model();
        let mut reasons = MissingScoreReasons::default();
        let mut unscored_words = BTreeSet::new();
        let mut needs_concepts = false;
        for (measure, column) in &scores.columns {
            for (pair, _) in
                scores.pairs.0.iter().zip(column).filter(|(_, scores)| scores.is_none())
            {
                unscored_words.extend(pair);
                needs_concepts |= measure.needs_concepts();
                reasons.lacks_word_columns |= *measure == Measure::Conditional
                    && matches!(model.origin(), Origin::Unfolding { .. });
            }
        }
        if needs_concepts {
            let words = unscored_words.into_iter();
            let words = words.filter(|word| matches!(self.find_subspace(word), Ok(None)));
            reasons.words_without_concepts.extend(words.take(MAX_NAMED_WORDS).cloned());
        }
        let has_association =
            scores.columns.iter().any(|&(measure, _)| measure == Measure::Association);
        if let Some(fitted) = fitted.filter(|_| has_association) {
            let responses = BTreeSet::from_iter(fitted.responses());
            for word in IndexedPairs::new(&scores.pairs, model.words()).words {
                if !responses.contains(&word) {
                    reasons.non_responses.push(model.words()[word].to_owned());
                }
            }
        }
        reasons
    }
}

impl Metric {
    /// Scores `pairs` by [`Measure::Metric`]. A pair with an unknown word has no scores.
    pub fn compare_pairs(&self, pairs: &WordPairs) -> PairScores {
        let indexed_pairs = IndexedPairs::new(pairs, self.mapped_space().words());
        let scorer = self.build_scorer(&indexed_pairs.words);
        let column = indexed_pairs.score_pairs(&|a, b| scorer.score_both_directions(a, b));
        PairScores { pairs: pairs.clone(), columns: vec![(Measure::Metric, column)] }
    }
}

impl Lens {
    /// Scores `pairs` by the [cosine](Self::compute_cosine) of their projected vectors in `space`. It
    /// warns of the first five words whose projection is zero.
    pub fn compare_pairs(
        &self,
        space: &WordSpace,
        pairs: &WordPairs,
        progress: &Progress,
    ) -> PairScores {
        let indexed_pairs = IndexedPairs::new(pairs, space.words());
        let zero_words = indexed_pairs
            .words
            .iter()
            .filter(|&&word| self.compute_cosine(space, word, word).is_none());
        for &word in zero_words.take(MAX_NAMED_WORDS) {
            if let Err(error) = self.compute_direction(space, word) {
                progress.warn(&error.to_string());
            }
        }
        let column = indexed_pairs.score_pairs(&|a, b| {
            self.compute_cosine(space, a, b)
                .map(|cosine| Scores { forward: cosine, backward: cosine })
        });
        PairScores { pairs: pairs.clone(), columns: vec![(Measure::Cosine, column)] }
    }
}
