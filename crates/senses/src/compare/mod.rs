//! The senses of a word in two corpora.

mod change;
mod joint_encoder;

use std::sync::Arc;

use polysem_io::{Error, Progress, Result};
use serde::Serialize;

pub use change::SenseChange;
use joint_encoder::JointEncoder;

use crate::{
    Citation, OccurrenceEncoder, SenseDefinition, SenseExample, SenseFinder, SenseLabel, induce,
};

/// Finds joint senses of words in two corpora or periods, and measures their change.
#[derive(Clone, Debug)]
pub struct CorpusComparer {
    finders: [SenseFinder; 2],
    encoder: Arc<dyn OccurrenceEncoder>,
}

/// One word in two corpora. It serializes as a line of `polysem compare --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WordComparison {
    /// The word.
    pub word: String,
    /// The number of sampled occurrences with a sense in each corpus.
    pub occurrences: [usize; 2],
    /// The measures of change.
    #[serde(flatten)]
    pub change: SenseChange,
    /// The joint senses, the most frequent first.
    pub senses: Vec<JointSense>,
}

/// One sense in a [`WordComparison`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointSense {
    /// The sense's proportion of the occurrences in each corpus.
    pub shares: [f64; 2],
    /// The sense's formal concept, over the occurrences of the first corpus and then of the second.
    pub definition: Option<SenseDefinition>,
    /// The sense's most typical occurrence in each corpus that has it, with the word in square brackets.
    pub examples: [Option<String>; 2],
    /// The location of each example.
    pub citations: [Option<Citation>; 2],
}

impl CorpusComparer {
    /// Returns a comparer of the models of two finders, with the options of `first`. It uses the
    /// [encoder](SenseFinder::with_encoder) of `first`, or else the counts of both models.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Empty`] if a model has no occurrence index.
    pub fn new(first: &SenseFinder, second: &SenseFinder) -> Result<Self> {
        let first_counts = first.require_index("`model`")?.clone();
        let second_counts = second.require_index("`against`")?.clone();
        let encoder = match &first.encoder {
            Some(encoder) => encoder.clone(),
            None => Arc::new(JointEncoder([first_counts, second_counts])),
        };
        Ok(Self { finders: [first.clone(), second.clone()], encoder })
    }

    /// Clusters a sample from each corpus together. `forms` are pooled with `word`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if a corpus has no occurrence of `word` or `forms` with a
    /// known context, and fails as [`induce`] does.
    pub fn compare(
        &self,
        word: &str,
        forms: &[String],
        progress: &Progress,
    ) -> Result<WordComparison> {
        let mut examples = Vec::new();
        let mut is_second = Vec::new();
        for corpus_index in 0..2 {
            examples.extend(self.sample_examples(corpus_index, word, forms)?);
            is_second.resize(examples.len(), corpus_index == 1);
        }
        let occurrences = Vec::from_iter(examples.iter().map(|example| example.occurrence.clone()));
        let induced =
            induce(word, &occurrences, &*self.encoder, self.finders[0].options, progress)?;
        let change = induced.compare_groups(&is_second).ok_or_else(|| Error::UnknownLabel {
            kind: "word in the text of both corpora",
            label: word.to_owned(),
            suggestions: Vec::new(),
        })?;

        let totals = change.compute_totals();
        let mut senses = Vec::new();
        for (index, (sense, counts)) in induced.senses.into_iter().zip(&change.counts).enumerate() {
            let best_examples = [false, true].map(|is_second_corpus| {
                let rows = (0..examples.len()).filter(|&row| is_second[row] == is_second_corpus);
                let row = find_best_row(&induced.labels, rows, index)?;
                Some(examples[row].clone().into_quotation())
            });
            senses.push(JointSense {
                shares: [0, 1].map(|corpus| counts[corpus] as f64 / totals[corpus] as f64),
                definition: sense.definition,
                examples: best_examples
                    .each_ref()
                    .map(|best| Some(best.as_ref()?.occurrence.to_string())),
                citations: best_examples.map(|best| best?.citation),
            });
        }
        Ok(WordComparison { word: word.to_owned(), occurrences: totals, change, senses })
    }

    /// Compares each of `words`, and warns of those that a corpus lacks.
    ///
    /// # Errors
    ///
    /// Fails as [`compare`](Self::compare) does, but for an unknown word only if all are unknown.
    pub fn compare_words(
        &self,
        words: &[String],
        forms: &[String],
        progress: &Progress,
    ) -> Result<Vec<WordComparison>> {
        progress.start_stage("Comparing", words.len() as u64);
        let compare_word = |word: &str| {
            progress.advance(1)?;
            self.compare(word, forms, &progress.to_silent())
        };
        crate::select_known_words(words, compare_word, progress)
    }

    fn sample_examples(
        &self,
        corpus_index: usize,
        word: &str,
        forms: &[String],
    ) -> Result<Vec<SenseExample>> {
        let finder = &self.finders[corpus_index];
        let words = finder.model().words();
        let labels = forms.iter().map(String::as_str).chain([word]);
        let mut indices = Vec::from_iter(labels.filter_map(|label| words.find(label)));
        if indices.is_empty() {
            words.require(
                ["word in the first corpus", "word in the second corpus"][corpus_index],
                word,
            )?;
        }
        indices.sort_unstable();
        indices.dedup();
        let limit = self.encoder.sample_size().div_ceil(2);
        finder.read_examples(&finder.require_index("`compare`")?.sample_positions(&indices, limit))
    }
}

fn find_best_row(
    labels: &[SenseLabel],
    rows: impl Iterator<Item = usize>,
    sense: usize,
) -> Option<usize> {
    let members = rows.filter(|&row| labels[row].sense == Some(sense));
    members.min_by(|&a, &b| labels[b].score.total_cmp(&labels[a].score))
}
