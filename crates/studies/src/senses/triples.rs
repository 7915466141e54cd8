//! Scoring the senses that are found among a tensor's triples.

use polysem_io::{Labels, Progress, Result};
use polysem_senses::{InductionMethod, SenseOptions, TripleSenseFinder, TripleSenseOptions};
use polysem_tensor::Tensor;

use super::tuning::GoldSenses;
use crate::{MethodScores, compute_adjusted_rand_index};

/// Returns the score of each of `items`: a word index in `vocabulary`, and its gold senses. The
/// context of a labelled occurrence is the two other words of its triple.
pub fn score_triple_senses(
    tensor: &Tensor,
    vocabulary: &Labels,
    items: &[(u32, GoldSenses)],
    level: SenseOptions,
    progress: &Progress,
) -> Result<MethodScores> {
    let finder = TripleSenseFinder::new(tensor)?;
    let options = TripleSenseOptions { role: None, level };
    progress.start_stage("Scoring triples", items.len() as u64);
    let mut scores = Vec::new();
    for (word, gold) in items {
        let word = &vocabulary[*word];
        let inventory = finder.inventory(word, &options, &progress.to_silent())?;
        scores.push(if let GoldSenses::Labelled(occurrences, gold) = gold {
            let triples = Vec::from_iter(occurrences.iter().map(|occurrence| {
                let before = occurrence.before().split_whitespace();
                let mut words = before.chain([word]).chain(occurrence.after().split_whitespace());
                [(); 3].map(|()| words.next().unwrap_or_default())
            }));
            // A triple without evidence gets the most frequent sense.
            let labels = inventory.label_triples(&triples).into_iter();
            let senses = labels.map(|label| label.sense.unwrap_or(0));
            compute_adjusted_rand_index(&Vec::from_iter(senses.zip(gold)))
        } else {
            f64::from(inventory.sense_count() <= 1)
        });
        progress.advance(1)?;
    }
    Ok(MethodScores { method: InductionMethod::Concepts.into(), setting: None, scores })
}
