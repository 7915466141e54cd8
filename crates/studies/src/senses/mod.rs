//! Evaluation of word sense induction on pseudo-words, labelled sentences and sense inventories.

mod benchmark;
mod drift;
mod gold;
mod metrics;
mod nouns;
mod pseudo_words;
mod rebuild;
mod triples;
mod tuning;

use std::num::NonZeroUsize;
use std::sync::Arc;

use polysem_io::{Error, Labels, Progress, Result, Source};
use polysem_matrix::Model;
use polysem_senses::{CountEncoder, OccurrenceEncoder, SenseFinder, SenseOptions};
use polysem_tensor::Tensor;

pub use benchmark::SenseProtocol;
pub use nouns::{read_nouns, read_wordnet_nouns};

use crate::{ComparisonResults, MethodComparison, Report};
use gold::GoldSet;
use pseudo_words::{SourceWordPool, evaluate_pseudo_words};
use rebuild::SourceCorpus;

/// The options of [`study_senses`].
#[derive(Clone, Debug)]
pub struct SenseStudy<'a> {
    /// Tables of `word, sense, sentence`, inventories of `word, sense, substitutes`, and DWUG.
    pub gold: Vec<Source>,
    /// The source words of pseudo-words, which should be monosemous. `None` allows any word.
    pub nouns: Option<Labels>,
    /// The tensor that the word-by-word model was built from. It is used instead of the model's
    /// text.
    pub tensor: Option<&'a Tensor>,
    /// The maximum number of pseudo-words for each test and each split.
    pub pseudo_words: NonZeroUsize,
    /// The options of the evaluated method.
    pub options: SenseOptions,
    /// The encoder to use instead of the model's counts. The default protocol is then clustering.
    pub encoder: Option<Arc<dyn OccurrenceEncoder>>,
    /// The only protocol by which labelled sentences are scored. With this or with `encoder`, the
    /// study has neither pseudo-words nor tuned baselines.
    pub protocol: Option<SenseProtocol>,
}

impl Default for SenseStudy<'_> {
    fn default() -> Self {
        Self {
            gold: Vec::new(),
            nouns: None,
            tensor: None,
            pseudo_words: const { NonZeroUsize::new(200).unwrap() },
            options: SenseOptions::default(),
            encoder: None,
            protocol: None,
        }
    }
}

/// Scores [`SenseFinder`] and each of its [baselines](polysem_senses::InductionMethod).
///
/// The baselines are tuned on the dev split: once for the pseudo-words, and once for each gold
/// file. Labelled sentences also get their official scores under each [`SenseProtocol`].
///
/// # Errors
///
/// Returns `Io` or `Malformed` if a gold file cannot be read, and `Empty` if there is no item to
/// score.
pub fn study_senses(
    model: &Model,
    study: &SenseStudy,
    progress: &Progress,
) -> Result<Report<ComparisonResults>> {
    let mut report = Report::from_origin("senses", model.origin());
    let finder = SenseFinder::with_options(model, study.options, progress)?;
    // Errors in the files are reported before the long computation.
    let sets = gold::read_sets(&study.gold, &mut report.notes, progress)?;
    let only_protocol =
        study.protocol.or(study.encoder.as_ref().map(|_| SenseProtocol::Clustering));
    let protocols = match only_protocol {
        Some(protocol) => vec![protocol],
        None => {
            compare_methods(&finder, &sets, study, &mut report, progress)?;
            vec![SenseProtocol::Tagging, SenseProtocol::Clustering]
        }
    };
    let labelled_sets =
        sets.iter().filter(|set| set.items.iter().any(|item| !item.occurrences.is_empty()));
    let mut encoder = study.encoder.clone();
    let finder = match &study.encoder {
        Some(encoder) if protocols.contains(&SenseProtocol::Tagging) => {
            finder.with_encoder(encoder.clone())?
        }
        _ => finder,
    };
    for set in labelled_sets {
        let encoder = match &encoder {
            Some(encoder) => encoder,
            None => encoder.insert(Arc::new(CountEncoder::from_finder(&finder, progress)?)),
        };
        for &protocol in &protocols {
            let scores = benchmark::run_benchmark(set, protocol, &finder, &**encoder, progress)?;
            report.benchmarks.push(scores);
        }
    }
    if report.comparisons.is_empty() && report.benchmarks.is_empty() {
        if only_protocol.is_some() {
            let note = "`protocol` and `transformer` need labelled sentences as `data`.";
            report.notes.push(note.to_owned());
        }
        let reasons = report.notes.join("\n  ");
        return Err(Error::empty(format!("no item can be scored\n  {reasons}")));
    }
    Ok(report.finish())
}

/// Adds the comparisons with the tuned baselines to `report`.
fn compare_methods(
    finder: &SenseFinder,
    sets: &[GoldSet],
    study: &SenseStudy,
    report: &mut Report<ComparisonResults>,
    progress: &Progress,
) -> Result<()> {
    let Report { notes, results, .. } = report;
    let model = finder.model();
    let tests = Vec::from_iter(sets.iter().map(|set| tuning::build_test(set, model, notes)));
    let mut comparisons = compare_on_pseudo_words(finder, study, notes, progress)?;
    for test in tuning::score_tests(finder, tests, progress)? {
        comparisons.extend(tuning::select_settings(vec![test]));
    }
    for comparison in comparisons {
        if comparison.items.is_empty() {
            notes.push(format!("{}: the model has no words for this test.", comparison.name));
        } else {
            results.comparisons.push(comparison);
        }
    }
    Ok(())
}

/// Returns the comparisons of induction and of drift, or appends to `notes` why there are none.
fn compare_on_pseudo_words(
    finder: &SenseFinder,
    study: &SenseStudy,
    notes: &mut Vec<String>,
    progress: &Progress,
) -> Result<Vec<MethodComparison>> {
    let Some(corpus) = SourceCorpus::from_model(finder.model(), study.tensor)? else {
        let note = "There are no pseudo-words: they need a model of windows that keeps its text, \
            or a tensor in place of the model.";
        notes.push(note.to_owned());
        return Ok(Vec::new());
    };
    if study.nouns.is_none() {
        let note = "With no list of nouns, pseudo-words are made of any words, and many of those \
            are ambiguous.";
        notes.push(note.to_owned());
    }
    let pool = SourceWordPool::new(finder.space(), &corpus, study.nouns.as_ref())?;
    if pool.is_empty() {
        notes.push(format!("There are no pseudo-words: no noun has {} uses.", pool.min_frequency));
        return Ok(Vec::new());
    }
    let mut comparisons = evaluate_pseudo_words(&corpus, &pool, study, progress)?;
    comparisons.extend(drift::evaluate_drift(&corpus, &pool, study, progress)?);
    Ok(comparisons)
}
