//! A simple recurrent network (Elman 1990) over the characters of words.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use polysem_linalg::{compute_row_products, fast_exp};

/// The symbol before and after each word.
pub const BOUNDARY: usize = 0;
/// The initial embeddings are uniform from `-EMBEDDING_SCALE` to `EMBEDDING_SCALE`.
const EMBEDDING_SCALE: f32 = 0.5;

/// The state is `hₜ = tanh(embedding[xₜ] + hₜ₋₁ recurrent)`, and the next symbol has the
/// distribution `softmax(hₜ outputᵀ + bias)`.
#[derive(Clone, Debug)]
pub struct ElmanNetwork {
    /// `[embedding, recurrent, output, bias]`.
    pub weights: [Array2<f32>; 4],
}

/// Returns tanh `x` to within 10⁻⁴, by Lambert's continued fraction. `f32::tanh` would dominate the
/// training time.
fn fast_tanh(x: f32) -> f32 {
    // The approximation exceeds 1 outside this range.
    let x = x.clamp(-4.97, 4.97);
    let square = x * x;
    x * evaluate_polynomial([1.0, 378.0, 17_325.0, 135_135.0], square)
        / evaluate_polynomial([28.0, 3150.0, 62_370.0, 135_135.0], square)
}

#[inline(always)]
fn evaluate_polynomial(coefficients: [f32; 4], x: f32) -> f32 {
    coefficients.into_iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// Returns the symbol of `word` at `index`, or [`BOUNDARY`] outside it.
fn get_symbol(word: &[usize], index: usize) -> usize {
    word.get(index).copied().unwrap_or(BOUNDARY)
}

impl ElmanNetwork {
    /// Returns a network with uniformly random weights and a zero bias.
    pub fn new(symbol_count: usize, hidden_size: usize, rng: &mut fastrand::Rng) -> Self {
        let fan_in_scale = (hidden_size as f32).sqrt().recip();
        let layers = [
            ([symbol_count, hidden_size], EMBEDDING_SCALE),
            ([hidden_size, hidden_size], fan_in_scale),
            ([symbol_count, hidden_size], fan_in_scale),
            ([1, symbol_count], 0.0),
        ];
        let weights = layers.map(|(shape, scale)| {
            Array2::from_shape_simple_fn(shape, || scale * (2.0 * rng.f32() - 1.0))
        });
        Self { weights }
    }

    /// Returns `row_count` zero vectors of the hidden size. Zero is the initial state.
    pub fn allocate_states(&self, row_count: usize) -> Array2<f32> {
        let [_, recurrent, ..] = &self.weights;
        Array2::zeros((row_count, recurrent.nrows()))
    }

    /// Returns the state that follows each row of `states` on its element of `symbols`.
    pub fn advance_states(&self, states: ArrayView2<f32>, symbols: &[usize]) -> Array2<f32> {
        let [embedding, recurrent, ..] = &self.weights;
        (compute_row_products(states, recurrent.t()) + embedding.select(Axis(0), symbols))
            .mapv_into(fast_tanh)
    }

    pub fn compute_logits(&self, states: ArrayView2<f32>) -> Array2<f32> {
        let [.., output, bias] = &self.weights;
        compute_row_products(states, output.view()) + bias
    }

    /// Returns the negative log-likelihood of `words` in nats, and its gradient for each of
    /// [`Self::weights`], by backpropagation through time.
    ///
    /// `words` must be in descending order of length. `sample_dropout` returns the factor of one
    /// hidden unit in the input of the output layer.
    pub fn compute_gradients(
        &self,
        words: &[&[usize]],
        mut sample_dropout: impl FnMut() -> f32,
    ) -> (f64, [Array2<f32>; 4]) {
        let [_, recurrent, output, _] = &self.weights;
        // Pack the sequences, with a row for each symbol in time-major order. The words that have
        // not ended at a time step are a prefix of `words`.
        let steps = 0..=words.first().map_or(0, |longest| longest.len());
        let batch_sizes =
            Vec::from_iter(steps.map(|step| words.partition_point(|word| word.len() >= step)));
        let (inputs, targets): (Vec<usize>, Vec<usize>) = batch_sizes
            .iter()
            .enumerate()
            .flat_map(|(step, &batch_size)| {
                words[..batch_size].iter().map(move |word| (*word, step))
            })
            .map(|(word, step)| (get_symbol(word, step.wrapping_sub(1)), get_symbol(word, step)))
            .unzip();

        // The forward pass stores the state before and after each input.
        let mut states = self.allocate_states(inputs.len());
        let mut previous_states = self.allocate_states(inputs.len());
        let mut current = self.allocate_states(words.len());
        let mut start = 0;
        for &batch_size in &batch_sizes {
            let rows = s![start..start + batch_size, ..];
            let previous = current.slice(s![..batch_size, ..]);
            previous_states.slice_mut(rows).assign(&previous);
            current = self.advance_states(previous, &inputs[start..start + batch_size]);
            states.slice_mut(rows).assign(&current);
            start += batch_size;
        }
        let dropout_mask = Array2::from_shape_simple_fn(states.dim(), &mut sample_dropout);
        let masked_states = &states * &dropout_mask;

        // Softmax cross-entropy. Each row of logits is replaced by its gradient.
        let mut logit_gradients = self.compute_logits(masked_states.view());
        let mut loss = 0.0;
        for (mut row, target) in logit_gradients.outer_iter_mut().zip(targets) {
            let max_logit = row.fold(f32::MIN, |max, &logit| max.max(logit));
            let target_logit = row[target] - max_logit;
            row.mapv_inplace(|logit| fast_exp(logit - max_logit));
            let sum = row.sum();
            loss += f64::from(sum.ln() - target_logit);
            row /= sum;
            row[target] -= 1.0;
        }

        // The backward pass adds the gradient from the next step, and applies the derivative of
        // tanh. That leaves the gradient of each pre-activation in `deltas`.
        let mut deltas = compute_row_products(logit_gradients.view(), output.t()) * dropout_mask;
        let mut from_next_step = self.allocate_states(0);
        let recurrent_transposed = recurrent.t().as_standard_layout().into_owned();
        for &batch_size in batch_sizes.iter().rev() {
            start -= batch_size;
            let rows = s![start..start + batch_size, ..];
            let mut step_deltas = deltas.slice_mut(rows);
            step_deltas
                .slice_mut(s![..from_next_step.nrows(), ..])
                .scaled_add(1.0, &from_next_step);
            step_deltas
                .zip_mut_with(&states.slice(rows), |delta, state| *delta *= 1.0 - state * state);
            from_next_step = compute_row_products(step_deltas.view(), recurrent_transposed.t());
        }
        let mut embedding_gradient = Array2::zeros(output.dim());
        for (&symbol, row) in inputs.iter().zip(deltas.outer_iter()) {
            embedding_gradient.row_mut(symbol).scaled_add(1.0, &row);
        }
        let bias_gradient: Array1<f32> = logit_gradients.sum_axis(Axis(0));
        let gradients = [
            embedding_gradient,
            compute_row_products(previous_states.t(), deltas.t()),
            compute_row_products(logit_gradients.t(), masked_states.t()),
            bias_gradient.insert_axis(Axis(0)),
        ];
        (loss, gradients)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use polysem_linalg::assert_gradient;

    const WORDS: [&[usize]; 4] = [&[1, 2, 1, 2], &[3, 1, 3], &[2, 2, 3], &[1]];

    fn run_with_fixed_dropout(network: &ElmanNetwork) -> (f64, [Array2<f32>; 4]) {
        let mut rng = fastrand::Rng::with_seed(2);
        network.compute_gradients(&WORDS, || f32::from(rng.u8(..3)))
    }

    #[test]
    fn fast_tanh_is_accurate_and_bounded() {
        for x in (-2000..2000).map(|step| step as f32 / 100.0) {
            assert!((fast_tanh(x) - x.tanh()).abs() < 1e-4 && fast_tanh(x).abs() <= 1.0, "{x}");
        }
    }

    #[test]
    fn compute_gradients_matches_finite_differences() {
        let network = ElmanNetwork::new(4, 5, &mut fastrand::Rng::with_seed(1));
        let (_, gradients) = run_with_fixed_dropout(&network);
        for (layer, gradient) in gradients.iter().enumerate() {
            assert_gradient(&network.weights[layer], gradient, |weights| {
                let mut perturbed = network.clone();
                perturbed.weights[layer] = weights;
                run_with_fixed_dropout(&perturbed).0
            });
        }
    }

    #[test]
    fn compute_gradients_returns_the_sum_of_unbatched_losses() {
        let network = ElmanNetwork::new(4, 5, &mut fastrand::Rng::with_seed(1));
        let mut expected = 0.0;
        for word in WORDS {
            let mut state = network.allocate_states(1);
            for pair in [&[BOUNDARY], word, &[BOUNDARY]].concat().windows(2) {
                state = network.advance_states(state.view(), &pair[..1]);
                let weights = network.compute_logits(state.view()).exp();
                expected -= f64::from(weights[[0, pair[1]]] / weights.sum()).ln();
            }
        }
        assert!((network.compute_gradients(&WORDS, || 1.0).0 - expected).abs() < 1e-4);
    }
}
