//! Word association norms.

use std::collections::BTreeMap;

use polysem_io::table::{Column, Schema, Table};
use polysem_io::{Error, Labels, Progress, Result, Source, case_fold};
use polysem_matrix::Model;

const NORMS_SCHEMA: Schema = Schema::new(&[
    Column::label(&["cue", "stimulus", "prime", "word1", "source"]),
    Column::label(&["target", "response", "associate", "word2"]),
    Column::number(&[
        "strength",
        "fsg",
        "r1strength",
        "r123strength",
        "probability",
        "prob",
        "proportion",
        "count",
        "frequency",
        "weight",
        "value",
    ]),
])
.with_extra_columns();

const FREQUENCY_SCHEMA: Schema =
    Schema::new(&[Column::label(&["word", "token", "lemma", "term"]), Column::VALUE])
        .with_extra_columns();

/// Free association norms: the strength of each target as a response to each cue. Words are in
/// lower case.
///
/// A word is *normed* if it was a cue. Only then are its strengths to other words known.
///
/// ```
/// use polysem_io::{Progress, Source};
/// use polysem_subspace::Norms;
///
/// let table = Source::text("cue,response,count\nOTTER,river,3\nOTTER,eel,1\nriver,bank,9");
/// let norms = Norms::read(&[table], &Progress::default())?;
/// assert_eq!(norms.strength("otter", "river"), Some(0.75));
/// assert_eq!(norms.strength("river", "otter"), Some(0.0));
/// assert_eq!(norms.strength("eel", "otter"), None);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Norms(BTreeMap<String, BTreeMap<String, f64>>);

/// The norms among the cues that are in a vocabulary. Pairs and responses are indices in `words`.
#[derive(Clone, Debug)]
pub struct IndexedNorms {
    /// The vocabulary index of each cue.
    pub words: Vec<u32>,
    /// The forward and the backward strength of each pair that has either. The lower index is first.
    pub pairs: BTreeMap<[usize; 2], [f64; 2]>,
    /// Each cue's most frequent response, if that is among `words`.
    pub top_responses: Vec<Option<usize>>,
}

impl Norms {
    /// Reads Appendix A of the USF norms as it is downloaded, or tables of `cue, target, strength`.
    /// If any strength is over 1 they are all counts, and are divided by their cue's sum.
    ///
    /// # Errors
    ///
    /// Fails if a source cannot be read or is malformed, if two have the same cue, or if all are
    /// empty.
    pub fn read(sources: &[Source], progress: &Progress) -> Result<Self> {
        let mut norms = Self::default();
        for source in Source::expand_directories(sources)? {
            for (cue, targets) in Self::read_file(&source, progress)?.0 {
                if norms.0.insert(cue.clone(), targets).is_some() {
                    return Err(Error::in_file(
                        source.name(),
                        format!(
                            "the cue {cue:?} is also in an earlier file; give one set of norms"
                        ),
                    ));
                }
            }
        }
        if norms.0.is_empty() {
            return Err(Error::empty("no norms were given"));
        }
        if norms.0.values().flat_map(BTreeMap::values).any(|&strength| strength > 1.0) {
            for targets in norms.0.values_mut() {
                let sum = targets.values().sum::<f64>().max(f64::MIN_POSITIVE);
                for count in targets.values_mut() {
                    *count /= sum;
                }
            }
        }
        Ok(norms)
    }

    /// Reads one file, without normalizing its strengths.
    fn read_file(source: &Source, progress: &Progress) -> Result<Self> {
        let mut norms = Self::default();
        let mut blank_count = 0;
        Table::open(source.clone(), progress)?.for_each_record(
            &NORMS_SCHEMA,
            progress,
            |record| {
                let cue = record.read_label(0)?;
                if record.is_filled(1) {
                    let targets = norms.0.entry(case_fold(&cue)).or_default();
                    *targets.entry(case_fold(&record.read_label(1)?)).or_default() +=
                        record.read_weight(2)?;
                } else if !cue.starts_with('<') {
                    // Appendix A has lines of HTML. Any other line must be a row with a strength.
                    record.read_weight(2)?;
                    blank_count += 1;
                }
                Ok(())
            },
        )?;
        if blank_count > 0 {
            progress
                .note(&format!("{}: rows with no response skipped: {blank_count}", source.name()));
        }
        Ok(norms)
    }

    /// Returns the number of normed words.
    pub fn cue_count(&self) -> usize {
        self.0.len()
    }

    /// Returns the proportion of responses to `cue` that are `target`, or `None` if `cue` is not normed.
    pub fn strength(&self, cue: &str, target: &str) -> Option<f64> {
        Some(self.0.get(cue)?.get(target).copied().unwrap_or(0.0))
    }

    /// Returns the forward and the backward strength of each listed target that is normed too.
    pub fn iter_strength_pairs(&self) -> impl Iterator<Item = [f64; 2]> {
        self.0.iter().flat_map(|(cue, targets)| {
            targets
                .iter()
                .filter_map(|(target, &forward)| Some([forward, self.strength(target, cue)?]))
        })
    }

    /// Returns the norms among the cues that are in `vocabulary`.
    pub fn index_by(&self, vocabulary: &Labels) -> IndexedNorms {
        let known_cues =
            self.0.keys().filter_map(|cue| Some((&cue[..], vocabulary.position(cue)?)));
        let (cues, words): (Vec<&str>, Vec<u32>) = known_cues.unzip();
        let mut pairs = BTreeMap::<_, [f64; 2]>::new();
        let mut top_responses = Vec::new();
        for (a, cue) in cues.iter().enumerate() {
            let targets =
                self.0[*cue].iter().filter(|&(target, &strength)| strength > 0.0 && target != cue);
            let top_response = targets.clone().min_by(|(_, x), (_, y)| y.total_cmp(x));
            top_responses.push(
                top_response.and_then(|(target, _)| cues.binary_search(&target.as_str()).ok()),
            );
            for (target, &strength) in targets {
                if let Ok(b) = cues.binary_search(&target.as_str()) {
                    pairs.entry([a.min(b), a.max(b)]).or_default()[usize::from(a > b)] = strength;
                }
            }
        }
        IndexedNorms { words, pairs, top_responses }
    }
}

impl IndexedNorms {
    /// Returns the norms among the words whose index in `words` passes `is_selected`.
    pub fn filter_words(&self, is_selected: impl Fn(usize) -> bool) -> Self {
        let selected = Vec::from_iter((0..self.words.len()).filter(|&index| is_selected(index)));
        let find_new_index = |index: usize| selected.binary_search(&index).ok();
        let pairs = self.pairs.iter().filter_map(|(&[a, b], &strengths)| {
            Some(([find_new_index(a)?, find_new_index(b)?], strengths))
        });
        Self {
            words: selected.iter().map(|&index| self.words[index]).collect(),
            pairs: pairs.collect(),
            top_responses: selected
                .iter()
                .map(|&index| find_new_index(self.top_responses[index]?))
                .collect(),
        }
    }

    /// Returns each cue's responses as indices in `words`, with strengths normalized to sum to 1.
    pub fn compute_response_distributions(&self) -> Vec<Vec<(usize, f64)>> {
        let mut distributions = vec![Vec::new(); self.words.len()];
        for (&[a, b], &[forward, backward]) in &self.pairs {
            distributions[a].extend((forward > 0.0).then_some((b, forward)));
            distributions[b].extend((backward > 0.0).then_some((a, backward)));
        }
        for distribution in &mut distributions {
            let sum: f64 = distribution.iter().map(|&(_, strength)| strength).sum();
            for (_, strength) in distribution {
                *strength /= sum;
            }
        }
        distributions
    }

    /// Checks the public fields, for a vocabulary of `word_count` words.
    pub(crate) fn validate(&self, word_count: usize) -> Result<()> {
        check_word_indices("norms.words", &self.words, word_count)?;
        let cue_count = self.words.len();
        if self.top_responses.len() != cue_count {
            return Err(Error::dimension_mismatch(
                "norms.top_responses",
                cue_count,
                self.top_responses.len(),
            ));
        }
        let Some(pair) = self.pairs.keys().find(|[a, b]| *a.max(b) >= cue_count) else {
            return Ok(());
        };
        Err(Error::invalid_entry(
            *pair,
            format!("the indices of the pair {pair:?} must be below {cue_count}"),
        ))
    }

    pub(crate) fn require_pairs(&self) -> Result<()> {
        if !self.pairs.is_empty() {
            return Ok(());
        }
        Err(Error::empty(format!(
            "the model has {} of the cues, and none is a response to another",
            self.words.len()
        )))
    }
}

/// Fails if one of `words`, the argument called `name`, is not below `word_count`.
pub fn check_word_indices(name: &str, words: &[u32], word_count: usize) -> Result<()> {
    let Some(index) = words.iter().position(|&word| word as usize >= word_count) else {
        return Ok(());
    };
    let message = format!("{name}[{index}] must be below {word_count}, got {}", words[index]);
    Err(Error::invalid_entry([index], message))
}

/// Returns the log frequency of each word of `model`, from a table of `word, count`. A word that is
/// not listed gets half the smallest positive count.
///
/// # Errors
///
/// Fails if `source` cannot be read, is malformed, or has no word of `model`.
pub fn read_log_frequencies(
    source: impl Into<Source>,
    model: &Model,
    progress: &Progress,
) -> Result<Vec<f64>> {
    let table = Table::open(source, progress)?;
    let mut counts = vec![0.0; model.words().len()];
    table.for_each_record(&FREQUENCY_SCHEMA, progress, |record| {
        let count = record.read_weight(1)?;
        if let Some(word) = model.words().find(&record.read_label(0)?) {
            counts[word as usize] += count;
        }
        Ok(())
    })?;
    let min_count = counts.iter().copied().filter(|&count| count > 0.0).min_by(f64::total_cmp);
    let min_count = min_count.ok_or_else(|| {
        Error::in_file(
            table.source().name(),
            "no word of the model has a positive count in this table",
        )
    })?;
    Ok(counts.iter().map(|count| count.max(min_count / 2.0).ln()).collect())
}
