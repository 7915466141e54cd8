//! The loss of noise-contrastive estimation (Gutmann and Hyvärinen 2010) for a group of paths.
//!
//! `scores` is a square matrix of order `group_size`. Entry `(i, j)` joins the first half of path `i`
//! to the second half of path `j`. Diagonal entries are positive samples, and the rest are negative.

use fearless_simd::{Level, dispatch};
use polysem_linalg::fast_exp;

/// Returns the weight of an off-diagonal entry, so that each row has `noise` negative samples.
fn compute_negative_weight(group_size: usize, noise: f32) -> f32 {
    noise / (group_size - 1) as f32
}

/// Returns ln(1 + eˣ) without overflow.
pub fn softplus(x: f32) -> f32 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Returns the sum of the losses of the paths.
pub fn compute_loss(scores: &[f32], group_size: usize, noise: f32) -> f64 {
    let log_noise = noise.ln();
    let weight = compute_negative_weight(group_size, noise);
    let losses = scores.iter().enumerate().map(|(index, score)| match index % (group_size + 1) {
        0 => softplus(log_noise - score),
        _ => weight * softplus(score - log_noise),
    });
    losses.map(f64::from).sum()
}

/// Replaces each score with the partial derivative of the loss with respect to it.
pub fn replace_with_gradients(scores: &mut [f32], group_size: usize, noise: f32) {
    let weight = compute_negative_weight(group_size, noise);
    // Treat every entry as a negative sample, which vectorises, and then correct the diagonal.
    dispatch!(Level::new(), _simd => {
        scores.iter_mut().for_each(|score| *score = weight / (1.0 + noise * fast_exp(-*score)));
    });
    for gradient in scores.iter_mut().step_by(group_size + 1) {
        *gradient = *gradient / weight - 1.0;
    }
}
