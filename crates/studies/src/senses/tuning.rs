//! Scoring every induction method on every item, and tuning the baselines by grid search.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use polysem_io::{Progress, Result, case_fold};
use polysem_matrix::Model;
use polysem_senses::{InductionMethod, Inventory, SenseFinder, TextOccurrence};
use rayon::prelude::*;

use super::gold::GoldSet;
use crate::statistics::compute_mean;
use crate::{MethodComparison, MethodScores, Split, StudyItem, compute_adjusted_rand_index};

/// The expected senses of a word.
pub enum GoldSenses {
    /// Exactly one sense.
    Monosemous,
    /// Occurrences, and the gold sense of each.
    Labelled(Vec<TextOccurrence>, Vec<u32>),
    /// The lexical substitutes of each sense.
    Substitutes(Vec<BTreeSet<String>>),
}

/// A comparison without scores, and the word and the gold senses of each of its items.
pub struct SenseTest {
    pub comparison: MethodComparison,
    pub words: Vec<(u32, GoldSenses)>,
}

/// The scores of one item, indexed by method and then by position in the method's parameter grid.
type GridScores = Vec<Vec<f64>>;

pub struct ScoredTest {
    comparison: MethodComparison,
    scores_by_item: Vec<GridScores>,
}

/// Returns the test of `set`, and appends to `notes` the numbers of skipped items.
pub fn build_test(set: &GoldSet, model: &Model, notes: &mut Vec<String>) -> SenseTest {
    let mut comparison = if set.is_inventory() {
        let description = "A sense that is found matches a listed one if one of its ten similar \
            words is a listed substitute. Senses are matched one to one.";
        MethodComparison::new(&set.name, "F1", description)
    } else {
        let description = "Each word's sentences are tagged with the senses found in the model, \
            and the tags are compared with the labels.";
        MethodComparison::new(&set.name, "adjusted Rand index", description)
    };
    let mut words = Vec::new();
    let mut unknown_count = 0;
    let mut unambiguous_count = 0;
    for item in &set.items {
        let Some(word) = model.words().find(&item.word) else {
            unknown_count += 1;
            continue;
        };
        if !item.substitutes.is_empty() {
            words.push((word, GoldSenses::Substitutes(item.substitutes.clone())));
        } else if item.has_several_senses() {
            let senses = item.list_main_senses().into_iter();
            let (occurrences, labels) =
                senses.map(|(index, sense)| (item.occurrences[index].clone(), sense)).unzip();
            words.push((word, GoldSenses::Labelled(occurrences, labels)));
        } else {
            unambiguous_count += 1;
            continue;
        }
        let split = Split::from_name(&item.word);
        comparison.items.push(StudyItem { split, name: item.name.clone() });
    }
    for (count, description) in [
        (unknown_count, "words that the model lacks"),
        (unambiguous_count, "words with only one sense labelled"),
    ] {
        if count > 0 {
            notes.push(format!("{}: left out {count} {description}.", set.name));
        }
    }
    SenseTest { comparison, words }
}

/// Scores every method, at every value of its grid, on each item of `tests`.
pub fn score_tests(
    finder: &SenseFinder,
    tests: Vec<SenseTest>,
    progress: &Progress,
) -> Result<Vec<ScoredTest>> {
    // Gold files share many words, so the senses of each word are induced only once.
    let mut items_by_word: BTreeMap<u32, Vec<[usize; 2]>> = BTreeMap::new();
    for (test_index, test) in tests.iter().enumerate() {
        for (item_index, &(word, _)) in test.words.iter().enumerate() {
            items_by_word.entry(word).or_default().push([test_index, item_index]);
        }
    }
    progress.start_stage("Scoring every method", items_by_word.len() as u64);
    let scores_by_word: Vec<_> = items_by_word
        .par_iter()
        .map(|(&word, items)| {
            let inventories = finder.induce_by_every_method(word)?;
            let mut scores = Vec::new();
            for &[test_index, item_index] in items {
                let (_, gold) = &tests[test_index].words[item_index];
                scores.push(([test_index, item_index], gold.score_grid(finder, &inventories)?));
            }
            progress.advance(1).map(|()| scores)
        })
        .collect::<Result<_>>()?;
    // Sorting by key restores the order of the tests and of their items.
    let mut scores = BTreeMap::from_iter(scores_by_word.into_iter().flatten()).into_values();
    let scored_tests = tests.into_iter().map(|SenseTest { comparison, words }| ScoredTest {
        comparison,
        scores_by_item: scores.by_ref().take(words.len()).collect(),
    });
    Ok(scored_tests.collect())
}

impl GoldSenses {
    fn score_grid(
        &self,
        finder: &SenseFinder,
        inventories: &[Vec<Inventory>],
    ) -> Result<GridScores> {
        match self {
            Self::Monosemous => {
                map_grid(inventories, |inventory| Ok(f64::from(inventory.senses.len() <= 1)))
            }
            Self::Substitutes(gold) => {
                map_grid(inventories, |inventory| Ok(compute_matching_f1(inventory, gold)))
            }
            Self::Labelled(occurrences, gold) => {
                let batch = finder.prepare_batch(occurrences);
                map_grid(inventories, |inventory| {
                    let tagger = inventory.tagger().clone().with_min_score(-1.0)?;
                    let labels = batch.label(&tagger, &Progress::default())?.into_iter();
                    // An occurrence without evidence gets the most frequent sense.
                    let senses = labels.map(|label| label.sense.unwrap_or(0));
                    Ok(compute_adjusted_rand_index(&Vec::from_iter(senses.zip(gold))))
                })
            }
        }
    }
}

fn map_grid(
    inventories: &[Vec<Inventory>],
    score_inventory: impl Fn(&Inventory) -> Result<f64>,
) -> Result<GridScores> {
    inventories.iter().map(|grid| grid.iter().map(&score_inventory).collect()).collect()
}

/// Returns the F1 of a greedy one-to-one matching of induced senses to gold senses. The weight of
/// a match is the number of similar words of the induced sense that are gold substitutes.
fn compute_matching_f1(inventory: &Inventory, gold: &[BTreeSet<String>]) -> f64 {
    let mut candidates = Vec::new();
    for (sense_index, sense) in inventory.senses.iter().enumerate() {
        let similar_words = BTreeSet::from_iter(sense.similar.iter().map(|word| case_fold(word)));
        for (gold_index, substitutes) in gold.iter().enumerate() {
            let overlap = substitutes.intersection(&similar_words).count();
            if overlap > 0 {
                candidates.push((overlap, sense_index, gold_index));
            }
        }
    }
    let mut match_count = 0;
    while let Some(&(_, matched_sense, matched_gold)) =
        candidates.iter().min_by_key(|(overlap, ..)| Reverse(*overlap))
    {
        candidates.retain(|&(_, sense, gold)| sense != matched_sense && gold != matched_gold);
        match_count += 1;
    }
    f64::from(2 * match_count) / (inventory.senses.len() + gold.len()) as f64
}

/// Returns the comparison of each test. Each method uses, in all `tests`, the one setting with the
/// best mean score on their dev splits.
pub fn select_settings(mut tests: Vec<ScoredTest>) -> Vec<MethodComparison> {
    for (method_index, &method) in InductionMethod::ALL.iter().enumerate() {
        let (grid_index, setting) = search_grid(&tests, method_index, method);
        for ScoredTest { comparison, scores_by_item } in &mut tests {
            let scores = scores_by_item.iter().map(|scores| scores[method_index][grid_index]);
            // If the senses of a tensor were scored first, those of its model are a baseline.
            let is_baseline = method_index == 0 && !comparison.methods.is_empty();
            comparison.methods.push(MethodScores {
                method: if is_baseline { "unfolded model" } else { method.into() },
                setting: setting.clone(),
                scores: scores.collect(),
            });
        }
    }
    tests.into_iter().map(|test| test.comparison).collect()
}

/// Returns the first grid index with the best mean dev score, and a description of its setting.
fn search_grid(
    tests: &[ScoredTest],
    method_index: usize,
    method: InductionMethod,
) -> (usize, Option<String>) {
    let Some((parameter, values)) = method.parameter_grid() else { return (0, None) };
    let dev_scores = Vec::from_iter((0..values.len()).map(|grid_index| {
        compute_mean(
            tests.iter().filter_map(|test| test.compute_dev_score(method_index, grid_index)),
        )
    }));
    let best_index = (0..values.len())
        .min_by(|&a, &b| dev_scores[b].unwrap_or(0.0).total_cmp(&dev_scores[a].unwrap_or(0.0)))
        .unwrap_or(0);
    let suffix = if dev_scores[0].is_some() { "" } else { ", untuned for want of dev items" };
    (best_index, Some(format!("{parameter} {}{suffix}", values[best_index])))
}

impl ScoredTest {
    /// Returns the mean score on the dev split, or `None` if that is empty.
    fn compute_dev_score(&self, method_index: usize, grid_index: usize) -> Option<f64> {
        let indices = self.comparison.item_indices(Split::Dev);
        compute_mean(indices.map(|index| self.scores_by_item[index][method_index][grid_index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns scores that are 0 except at `grid_index`.
    fn build_grid_scores(grid_index: usize, score: f64) -> GridScores {
        let scores = InductionMethod::ALL.iter().map(|method| {
            let grid_length = method.parameter_grid().map_or(1, |(_, values)| values.len());
            (0..grid_length).map(|index| if index == grid_index { score } else { 0.0 }).collect()
        });
        scores.collect()
    }

    #[test]
    fn select_settings_ignores_the_test_split() {
        let items = Split::ALL.map(|split| StudyItem { name: split.to_string(), split }).into();
        let test = ScoredTest {
            comparison: MethodComparison { items, ..MethodComparison::new("test", "score", "") },
            scores_by_item: vec![build_grid_scores(1, 0.1), build_grid_scores(2, 1.0)],
        };
        let k_means = &select_settings(vec![test])[0].methods[2];
        assert_eq!(k_means.setting.as_deref(), Some("k 3"));
        assert_eq!(k_means.scores, [0.1, 0.0]);
    }
}
