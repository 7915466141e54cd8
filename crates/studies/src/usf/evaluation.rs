//! The dev and test splits of the norms, and the evaluation of a measure on them.

use ndarray::ArrayView1;
use polysem_io::{Error, Result};
use polysem_matrix::Model;
use polysem_subspace::{IndexedNorms, Norms, Scorer};
use rayon::prelude::*;

use super::metrics::{CueRanking, UsfMetrics, UsfPair, compute_log_ratio};
use super::results::MeasureOutcome;
use crate::Split;
use crate::statistics::compute_mean;

/// The maximum number of cues per split from which the ranks of a slow measure are estimated.
const MAX_SAMPLED_CUES: usize = 200;
/// The maximum number of candidate responses among which those ranks are estimated.
const MAX_SAMPLED_CANDIDATES: usize = 600;

/// The norms of the words in a model, with the split of each normed word.
pub struct EvaluationSet<'a> {
    pub model: &'a Model,
    pub norms: IndexedNorms,
    splits: Vec<Split>,
}

impl<'a> EvaluationSet<'a> {
    pub fn new(model: &'a Model, norms: &Norms) -> Result<Self> {
        let norms = norms.index_by(model.words());
        let splits =
            norms.words.iter().map(|&word| Split::from_name(&model.words()[word])).collect();
        let set = Self { model, norms, splits };
        for split in Split::ALL {
            if set.iter_pairs(split).next().is_none() {
                return Err(Error::empty(format!(
                    "the model has {} of the normed words, and the {split} split has no associated \
                     pair of them",
                    set.norms.words.len()
                )));
            }
        }
        Ok(set)
    }

    /// Returns the models for scoring the dev and the test split, each fitted on the other split.
    pub fn cross_fit<T>(&self, fit: impl Fn(&IndexedNorms) -> Result<T>) -> Result<[T; 2]> {
        Ok([fit(&self.select_split(Split::Test))?, fit(&self.select_split(Split::Dev))?])
    }

    /// Returns the indices and the human strengths of each pair with both words in `split`.
    pub fn iter_pairs(&self, split: Split) -> impl Iterator<Item = ([usize; 2], [f64; 2])> {
        let pairs = self.norms.pairs.iter().map(|(&indices, &strengths)| (indices, strengths));
        pairs.filter(move |(indices, _)| indices.iter().all(|&index| self.splits[index] == split))
    }

    /// Returns the norms of the words in `split`, which are reindexed.
    fn select_split(&self, split: Split) -> IndexedNorms {
        self.norms.filter_words(|index| self.splits[index] == split)
    }

    /// Returns the pairs of `split` for which `scorer` has finite scores in both directions.
    pub fn score_pairs(&self, scorer: &dyn Scorer, split: Split) -> Vec<UsfPair> {
        Vec::from_iter(self.iter_pairs(split))
            .into_par_iter()
            .filter_map(|(words, human)| {
                let [a, b] = words.map(|index| self.norms.words[index]);
                let scores = scorer.score_both_directions(a, b)?;
                let frequencies = self.model.frequencies();
                let frequency_ratio =
                    compute_log_ratio(frequencies[b as usize], frequencies[a as usize]);
                let model = [scores.forward, scores.backward];
                let pair = UsfPair { words, human, model, frequency_ratio };
                model.iter().all(|score| score.is_finite()).then_some(pair)
            })
            .collect()
    }

    /// Ranks the first associate among all normed words, for each cue that is in `split` together
    /// with its first associate.
    fn rank_first_associates(&self, scorer: &dyn Scorer, split: Split) -> Vec<CueRanking> {
        let split_norms = self.select_split(split);
        let words = &self.norms.words;
        let [max_cues, max_candidates] = if scorer.is_slow() {
            [MAX_SAMPLED_CUES, MAX_SAMPLED_CANDIDATES]
        } else {
            [usize::MAX; 2]
        };
        let items: Vec<_> = (split_norms.top_responses.iter().enumerate())
            .filter_map(|(cue_index, &associate_index)| Some([cue_index, associate_index?]))
            .collect();
        let items = sample_evenly(&items, max_cues);
        let cues = Vec::from_iter(items.iter().map(|&[cue_index, _]| split_norms.words[cue_index]));
        let candidates = sample_evenly(words, max_candidates);
        let is_sampled = candidates.len() < words.len();
        let score_matrix = scorer.score_matrix(&cues, &candidates);
        let responses = split_norms.compute_response_distributions();

        let rankings = items.par_iter().enumerate().filter_map(|(row, &indices)| {
            let [cue, associate] = indices.map(|index| split_norms.words[index]);
            let scores = score_matrix.row(row);
            let quantile = compute_rank_quantile(scorer, cue, associate, &candidates, scores)?;
            // The quantile is over all normed words except two: the cue and the associate.
            let rank = 1.0 + quantile * (words.len() - 2) as f64;
            let divergence = if is_sampled {
                f64::NAN
            } else {
                let split_scores: Vec<_> = (scores.iter().zip(&self.splits))
                    .filter(|&(_, &word_split)| word_split == split)
                    .map(|(&score, _)| f64::from(score))
                    .collect();
                let [cue_index, _] = indices;
                compute_divergence(cue_index, &responses[cue_index], &split_scores)
            };
            Some(CueRanking { rank, is_sampled, divergence })
        });
        rankings.collect()
    }

    /// Evaluates a measure, given its scorers for the dev split and for the test split.
    pub fn evaluate_measure(&self, name: String, scorers: [&dyn Scorer; 2]) -> MeasureOutcome {
        let [dev_scorer, test_scorer] = scorers;
        let dev_pairs = self.score_pairs(dev_scorer, Split::Dev);
        let dev_rankings = self.rank_first_associates(dev_scorer, Split::Dev);
        let test_pairs = self.score_pairs(test_scorer, Split::Test);
        let test_rankings = self.rank_first_associates(test_scorer, Split::Test);
        let pairs = [&dev_pairs[..], &test_pairs].concat();
        let listed_count =
            self.iter_pairs(Split::Dev).count() + self.iter_pairs(Split::Test).count();
        MeasureOutcome {
            name,
            coverage: pairs.len() as f64 / listed_count as f64,
            both: UsfMetrics::compute(&pairs, &[&dev_rankings[..], &test_rankings].concat()),
            dev: UsfMetrics::compute(&dev_pairs, &dev_rankings),
            test: UsfMetrics::compute(&test_pairs, &test_rankings),
            pairs,
        }
    }
}

/// Returns at most `limit` of the `values`, at a constant stride.
fn sample_evenly<T: Copy>(values: &[T], limit: usize) -> Vec<T> {
    values.iter().copied().step_by(values.len().div_ceil(limit).max(1)).collect()
}

/// Returns the proportion of the other `candidates` that outscore `associate`, with a half for each
/// tie. Returns `None` if `associate` or most of the candidates have no score.
fn compute_rank_quantile(
    scorer: &dyn Scorer,
    cue: u32,
    associate: u32,
    candidates: &[u32],
    scores: ArrayView1<f32>,
) -> Option<f64> {
    // Unscored candidates rank last, which would favour a measure that scores only normed pairs.
    if 2 * scores.iter().filter(|score| score.is_nan()).count() > scores.len() {
        return None;
    }
    let associate_score = match candidates.iter().position(|&word| word == associate) {
        Some(column) => scores[column],
        None => scorer.score(cue, associate)? as f32,
    };
    if associate_score.is_nan() {
        return None;
    }
    let losses = (candidates.iter().zip(scores))
        .filter(|(word, _)| ![cue, associate].contains(word))
        .map(|(_, &score)| {
            f64::from(score > associate_score) + 0.5 * f64::from(score == associate_score)
        });
    Some(compute_mean(losses).unwrap_or(0.0))
}

/// Returns the KL divergence D(`responses` ‖ `scores`), with both normalized over the words that
/// have a score. The result is NaN if a score is negative.
fn compute_divergence(cue_index: usize, responses: &[(usize, f64)], scores: &[f64]) -> f64 {
    let score_sum: f64 = scores
        .iter()
        .enumerate()
        .filter(|&(index, score)| index != cue_index && !score.is_nan())
        .map(|(_, &score)| if score < 0.0 { f64::NAN } else { score })
        .sum();
    let scored_responses = responses.iter().filter(|&&(index, _)| !scores[index].is_nan());
    let strength_sum: f64 = scored_responses.clone().map(|&(_, strength)| strength).sum();
    scored_responses
        .map(|&(index, strength)| {
            let probability = strength / strength_sum;
            probability * (probability * score_sum / scores[index]).ln()
        })
        .sum()
}
