//! Pseudo-words: unrelated nouns merged into one word, whose senses are therefore known.

use itertools::Itertools;
use polysem_io::{Labels, Progress, Result};
use polysem_matrix::internal::select_top_k;
use polysem_senses::{SenseFinder, Space, TextOccurrence};

use super::SenseStudy;
use super::rebuild::{SourceCorpus, format_label, rebuild_tensor};
use super::triples::score_triple_senses;
use super::tuning::{self, GoldSenses, ScoredTest, SenseTest};
use crate::{MethodComparison, Split, StudyItem};

/// The exclusive upper bound on the cosine between two source words of a pseudo-word.
const MAX_COSINE: f64 = 0.05;
const MAX_FREQUENCY_RATIO: f64 = 8.0;
/// The ratio of the token count to the minimum frequency of a source word, before clamping to
/// [`MIN_FREQUENCY_BOUNDS`].
const MIN_FREQUENCY_DIVISOR: f64 = 1e5;
const MIN_FREQUENCY_BOUNDS: [f64; 2] = [100.0, 600.0];
/// The upper bound on the number of most frequent words that are excluded as function words, even
/// if `nouns` has them. That number is the vocabulary size divided by [`FUNCTION_WORD_DIVISOR`].
const MAX_FUNCTION_WORDS: usize = 150;
const FUNCTION_WORD_DIVISOR: usize = 200;
/// The maximum number of held-out occurrences that are tagged for one pseudo-word.
const MAX_HELD_OUT: usize = 500;

/// The candidate source words of pseudo-words.
pub struct SourceWordPool<'a> {
    space: &'a Space,
    /// The frequency of every word in the vocabulary.
    pub frequencies: Vec<f64>,
    pub min_frequency: f64,
    shuffled_words: Vec<u32>,
}

/// The source words of one pseudo-word, which all belong to the split of `item`.
pub struct PseudoWord {
    pub item: StudyItem,
    pub source_words: Vec<u32>,
}

impl<'a> SourceWordPool<'a> {
    pub fn new(space: &'a Space, corpus: &SourceCorpus, nouns: Option<&Labels>) -> Result<Self> {
        let frequencies = corpus.count_frequencies()?;
        let labels = space.model().words();
        let token_count: f64 = frequencies.iter().sum();
        let [lower_bound, upper_bound] = MIN_FREQUENCY_BOUNDS;
        let min_frequency =
            (token_count / MIN_FREQUENCY_DIVISOR).ceil().clamp(lower_bound, upper_bound);
        let known_nouns = nouns.map(|nouns| {
            Labels::from_iter(nouns.iter().filter_map(|noun| Some(&labels[labels.find(noun)?])))
        });
        let mut shuffled_words: Vec<u32> =
            select_top_k((0..).zip(frequencies.iter().copied()), usize::MAX)
                .into_iter()
                .skip(MAX_FUNCTION_WORDS.min(labels.len() / FUNCTION_WORD_DIVISOR))
                .filter(|&(_, frequency)| frequency >= min_frequency)
                .map(|(word, _)| word)
                .collect();
        if let Some(nouns) = known_nouns {
            shuffled_words.retain(|&word| nouns.contains(&labels[word]));
        }
        fastrand::Rng::with_seed(0).shuffle(&mut shuffled_words);
        Ok(Self { space, frequencies, min_frequency, shuffled_words })
    }

    pub fn is_empty(&self) -> bool {
        self.shuffled_words.is_empty()
    }

    /// Returns up to `limit` pseudo-words for each split, as disjoint sets of `source_count` words.
    pub fn build_pseudo_words(
        &self,
        source_count: usize,
        min_frequency: f64,
        limit: usize,
    ) -> Vec<PseudoWord> {
        let labels = self.space.model().words();
        let mut pseudo_words = Vec::new();
        for split in Split::ALL {
            let candidates = self.shuffled_words.iter().copied().filter(|&word| {
                Split::from_name(&labels[word]) == split
                    && self.frequencies[word as usize] >= min_frequency
            });
            for source_words in self.group_words(candidates, source_count, limit) {
                let name = source_words.iter().map(|&word| &labels[word]).join("+");
                pseudo_words.push(PseudoWord { item: StudyItem { name, split }, source_words });
            }
        }
        pseudo_words
    }

    /// Returns up to `limit` groups of `group_size` pairwise compatible words. Each word greedily
    /// joins the most recently extended group that accepts it.
    fn group_words(
        &self,
        words: impl Iterator<Item = u32>,
        group_size: usize,
        limit: usize,
    ) -> Vec<Vec<u32>> {
        let mut complete_groups = Vec::new();
        let mut partial_groups: Vec<Vec<u32>> = Vec::new();
        for word in words {
            let group_index = partial_groups
                .iter()
                .position(|group| group.iter().all(|&other| self.are_compatible(word, other)));
            let mut group = match group_index {
                Some(index) => partial_groups.remove(index),
                None => Vec::new(),
            };
            group.push(word);
            if group.len() == group_size {
                complete_groups.push(group);
            } else {
                partial_groups.insert(0, group);
            }
            if complete_groups.len() == limit {
                break;
            }
        }
        complete_groups
    }

    fn are_compatible(&self, a: u32, b: u32) -> bool {
        let ratio = self.frequencies[a as usize] / self.frequencies[b as usize];
        ratio.max(ratio.recip()) <= MAX_FREQUENCY_RATIO
            && self.space.compute_vector(a).dot(&self.space.compute_vector(b)) < MAX_COSINE
    }
}

/// Returns the comparisons on pseudo-words of one, two and three source words.
pub fn evaluate_pseudo_words(
    corpus: &SourceCorpus,
    pool: &SourceWordPool,
    study: &SenseStudy,
    progress: &Progress,
) -> Result<Vec<MethodComparison>> {
    let mut tests = Vec::new();
    for source_count in 1..=3 {
        let pseudo_words =
            pool.build_pseudo_words(source_count, pool.min_frequency, study.pseudo_words.get());
        let comparison = create_comparison(source_count, pool.min_frequency);
        tests.extend(score_pseudo_words(corpus, pseudo_words, comparison, study, progress)?);
    }
    Ok(tuning::select_settings(tests))
}

fn create_comparison(source_count: usize, min_frequency: f64) -> MethodComparison {
    if source_count == 1 {
        let description = format!(
            "Nouns of at least {min_frequency} uses are left as they are. Each should get one sense."
        );
        return MethodComparison::new("single nouns", "share left unsplit", &description);
    }
    let description = format!(
        "Each is {source_count} unrelated nouns of at least {min_frequency} uses, written as one \
         word. Senses are found in nine tenths of the corpus. The uses in the other tenth are \
         tagged, and the tags are compared with the nouns that they were."
    );
    let name = format!("pseudo-words of {source_count}");
    MethodComparison::new(&name, "adjusted Rand index", &description)
}

fn score_pseudo_words(
    corpus: &SourceCorpus,
    pseudo_words: Vec<PseudoWord>,
    mut comparison: MethodComparison,
    study: &SenseStudy,
    progress: &Progress,
) -> Result<Vec<ScoredTest>> {
    // The indices of the pseudo-words follow those of the vocabulary.
    let first_new_word = corpus.vocabulary_size();
    let mut replacements: Vec<u32> = (0..first_new_word).collect();
    for (new_word, pseudo_word) in (first_new_word..).zip(&pseudo_words) {
        for &source_word in &pseudo_word.source_words {
            replacements[source_word as usize] = new_word;
        }
    }
    let new_word_count = pseudo_words.len() as u32;
    let model =
        corpus.rebuild_model(new_word_count, |word| replacements[word as usize], progress)?;
    let finder = SenseFinder::with_options(&model, study.options, progress)?;
    let mut held_out: Vec<_> = pseudo_words.iter().map(|_| Vec::new()).collect();
    for occurrence in corpus.collect_held_out(&replacements)? {
        let new_word = replacements[occurrence.word as usize];
        held_out[(new_word - first_new_word) as usize].push(occurrence);
    }

    let mut words = Vec::new();
    for ((new_word, pseudo_word), held_out) in (first_new_word..).zip(pseudo_words).zip(held_out) {
        let (occurrences, labels): (Vec<_>, Vec<_>) = held_out
            .iter()
            .step_by(held_out.len().div_ceil(MAX_HELD_OUT).max(1))
            .map(|occurrence| {
                let [left, right] = &occurrence.contexts;
                (TextOccurrence::new(left, " ", right), occurrence.word)
            })
            .unzip();
        let gold = if pseudo_word.source_words.len() == 1 {
            GoldSenses::Monosemous
        } else if pseudo_word.source_words.iter().all(|word| labels.contains(word)) {
            GoldSenses::Labelled(occurrences, labels)
        } else {
            continue;
        };
        let Some(word) = model.words().position(&format_label(new_word)) else { continue };
        comparison.items.push(pseudo_word.item);
        words.push((word, gold));
    }
    if let SourceCorpus::Triples(_, triples) = corpus {
        let tensor = rebuild_tensor(triples, |word| replacements[word as usize])?;
        let scores = score_triple_senses(&tensor, model.words(), &words, study.options, progress)?;
        comparison.methods.push(scores);
    }
    tuning::score_tests(&finder, vec![SenseTest { comparison, words }], progress)
}
