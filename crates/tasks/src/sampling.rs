//! Sampling from a softmax distribution.

/// Samples one of `scored` from the softmax of score / `temperature`, and returns it with its
/// probability. Returns `None` if `scored` is empty.
pub(crate) fn sample_softmax(
    mut scored: Vec<(u32, f64)>,
    temperature: f64,
    rng: &mut fastrand::Rng,
) -> Option<(u32, f64)> {
    let max_score = scored.iter().map(|&(_, score)| score).reduce(f64::max)?;
    for (_, score) in &mut scored {
        // The first branch avoids 0 / 0 at temperature 0.
        *score = if *score == max_score { 1.0 } else { ((*score - max_score) / temperature).exp() };
    }
    let total: f64 = scored.iter().map(|&(_, weight)| weight).sum();
    let threshold = rng.f64() * total;
    let mut cumulative = 0.0;
    for (item, weight) in scored {
        cumulative += weight;
        if cumulative > threshold {
            return Some((item, weight / total));
        }
    }
    None
}
