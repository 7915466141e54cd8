//! Four-choice items from association norms.

use polysem_geometry::WordSpace;
use polysem_io::{Error, Progress, Result};
use polysem_matrix::internal::select_top_k;
use polysem_subspace::{IndexedNorms, Norms};
use polysem_tasks::{Choice, ChoiceMethod};
use rayon::prelude::*;

use crate::{ComparisonResults, MethodComparison, MethodScores, Report, StudyItem};

const DISTRACTOR_COUNT: usize = 3;
/// The score of a method that selects no option.
const CHANCE_ACCURACY: f64 = 1.0 / (DISTRACTOR_COUNT + 1) as f64;
/// The number of nearest neighbours of the answer that are candidate distractors.
const NEIGHBOUR_COUNT: usize = 100;

/// Scores each [`ChoiceMethod`] at selecting a cue's first associate from four options.
///
/// The three distractors are normed words that are associated with the cue in neither direction.
/// In one comparison they are random. In the other they are the nearest neighbours of the answer,
/// because the options of an item of Asakawa and Kondo all belong to one category.
///
/// # Errors
///
/// Returns `Empty` if too few of the normed words have vectors.
pub fn study_choice(
    space: &WordSpace,
    norms: &Norms,
    progress: &Progress,
) -> Result<Report<ComparisonResults>> {
    let norms = norms.index_by(space.words());
    let norms = norms.filter_words(|index| space.norms()[norms.words[index] as usize] > 0.0);
    let mut report = Report::from_origin("choice", serde_json::Value::Null);
    progress.start_stage("Choosing", None);
    let description =
        "For each cue, the first associate and three normed words that are not linked with the cue";
    report.comparisons.push(compare_methods(
        space,
        &norms,
        "unrelated options",
        &format!("{description}, at random."),
        |cue, _| generate_permutation(norms.words.len(), cue as u64),
    )?);
    progress.advance(0)?;

    let normed_space =
        space.select_words(&norms.words.iter().map(|&word| &space.words()[word]).collect())?;
    report.comparisons.push(compare_methods(
        space,
        &norms,
        "options of one kind",
        &format!("{description}, and are nearest to that associate."),
        |_, answer| find_neighbours(&normed_space, answer),
    )?);
    Ok(report.finish())
}

fn generate_permutation(length: usize, seed: u64) -> Vec<usize> {
    let mut permutation = Vec::from_iter(0..length);
    fastrand::Rng::with_seed(seed).shuffle(&mut permutation);
    permutation
}

fn find_neighbours(space: &WordSpace, word: usize) -> Vec<usize> {
    let cosines = space.compute_cosines(space.vector(word as u32).view());
    let neighbours = select_top_k((0..).zip(cosines.into_iter().map(f64::from)), NEIGHBOUR_COUNT);
    neighbours.into_iter().map(|(index, _)| index as usize).collect()
}

/// Scores each method on one item per cue. `rank_distractors(cue, answer)` returns the candidate
/// distractors in order of preference. Its arguments and results index the words of `norms`.
fn compare_methods(
    space: &WordSpace,
    norms: &IndexedNorms,
    name: &str,
    description: &str,
    rank_distractors: impl Fn(usize, usize) -> Vec<usize> + Sync,
) -> Result<MethodComparison> {
    let (items, scores_by_item): (Vec<_>, Vec<_>) = norms
        .top_responses
        .par_iter()
        .enumerate()
        .filter_map(|(cue, &answer)| {
            let answer = answer?;
            score_item(space, norms, cue, answer, rank_distractors(cue, answer))
        })
        .unzip();
    if items.is_empty() {
        return Err(Error::empty(format!(
            "too few of the normed words have vectors to make a four-choice item: got {}",
            norms.words.len()
        )));
    }
    let methods = ChoiceMethod::ALL.iter().enumerate().map(|(index, &method)| MethodScores {
        method: method.into(),
        setting: None,
        scores: scores_by_item.iter().map(|scores| scores[index]).collect(),
    });
    Ok(MethodComparison {
        items,
        methods: methods.collect(),
        ..MethodComparison::new(name, "accuracy", description)
    })
}

/// Returns the item of `cue` and each method's score, or `None` if there are too few distractors.
fn score_item(
    space: &WordSpace,
    norms: &IndexedNorms,
    cue: usize,
    answer: usize,
    candidates: Vec<usize>,
) -> Option<(StudyItem, Vec<f64>)> {
    let distractors = candidates
        .into_iter()
        .filter(|&word| word != cue && !norms.pairs.contains_key(&[cue.min(word), cue.max(word)]))
        .take(DISTRACTOR_COUNT);
    // The answer is the last option, so that it loses every tie.
    let options = Vec::from_iter(distractors.chain([answer]).map(|index| norms.words[index]));
    if options.len() <= DISTRACTOR_COUNT {
        return None;
    }
    let choice = Choice::new(space, norms.words[cue], &options).ok()?;
    let scores = ChoiceMethod::ALL.iter().map(|&method| match choice.select_best(method) {
        Some(selected_index) => f64::from(selected_index == DISTRACTOR_COUNT),
        None => CHANCE_ACCURACY,
    });
    Some((StudyItem::from_name(&space.words()[norms.words[cue]]), scores.collect()))
}
