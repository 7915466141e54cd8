//! Training of the network by AdamW, with dropout and early stopping.

use std::cmp::Reverse;

use polysem_io::{Progress, Result};
use polysem_linalg::Adam;

use super::elman::ElmanNetwork;

const BATCH_SIZE: usize = 32;
const EVALUATION_BATCH_SIZE: usize = 256;
const INITIAL_LEARNING_RATE: f32 = 0.004;
const MIN_LEARNING_RATE: f32 = INITIAL_LEARNING_RATE / 8.0;
const WEIGHT_DECAY: f32 = 0.1;
const DROPOUT_RATE: f32 = 0.4;
const MAX_BATCHES_PER_EPOCH: usize = 100;
const MAX_EPOCHS: usize = 100;
/// The maximum number of consecutive epochs without a lower validation loss. Exceeding it halves
/// the learning rate, or stops the training at `MIN_LEARNING_RATE`.
const MAX_STALLED_EPOCHS: usize = 3;

fn sort_by_descending_length<'a>(words: &[&'a [usize]]) -> Vec<&'a [usize]> {
    let mut sorted = words.to_vec();
    sorted.sort_by_key(|word| Reverse(word.len()));
    sorted
}

/// Returns the negative log-likelihood of `words` in nats, without dropout.
pub fn compute_loss(network: &ElmanNetwork, words: &[&[usize]]) -> f64 {
    words
        .chunks(EVALUATION_BATCH_SIZE)
        .map(|batch| network.compute_gradients(&sort_by_descending_length(batch), || 1.0).0)
        .sum()
}

/// Trains `network`, and returns it as of the epoch with the lowest loss on `validation`.
pub fn train_network(
    mut network: ElmanNetwork,
    training: &[&[usize]],
    validation: &[&[usize]],
    rng: &mut fastrand::Rng,
    progress: &Progress,
) -> Result<ElmanNetwork> {
    let mut optimizers = network.weights.each_ref().map(Adam::new);
    let mut words = training.to_vec();
    let mut best_network = network.clone();
    let mut best_loss = f64::INFINITY;
    let mut learning_rate = INITIAL_LEARNING_RATE;
    let mut stalled_epochs = 0;
    progress.start_stage("Learning the words", None);
    for _ in 0..MAX_EPOCHS {
        rng.shuffle(&mut words);
        for batch in words.chunks(BATCH_SIZE).take(MAX_BATCHES_PER_EPOCH) {
            let (_, gradients) = network
                .compute_gradients(&sort_by_descending_length(batch), || {
                    f32::from(rng.f32() >= DROPOUT_RATE) / (1.0 - DROPOUT_RATE)
                });
            for ((weights, gradient), optimizer) in
                network.weights.iter_mut().zip(&gradients).zip(&mut optimizers)
            {
                *weights *= 1.0 - learning_rate * WEIGHT_DECAY;
                optimizer.step(weights, gradient, learning_rate);
            }
        }
        progress.advance(0)?;
        let loss = compute_loss(&network, validation);
        if loss < best_loss {
            best_network = network.clone();
            best_loss = loss;
            stalled_epochs = 0;
        } else if stalled_epochs < MAX_STALLED_EPOCHS {
            stalled_epochs += 1;
        } else if learning_rate > MIN_LEARNING_RATE {
            learning_rate /= 2.0;
            stalled_epochs = 0;
        } else {
            break;
        }
    }
    Ok(best_network)
}
