//! The Adam optimizer (Kingma and Ba 2015).

use ndarray::{Array2, Zip};

const BETA1: f32 = 0.9;
const BETA2: f32 = 0.99;
/// Added to each squared gradient, so that the second moment is never zero.
const EPSILON: f32 = 1e-24;

/// The state of the Adam optimizer for one weight matrix.
#[derive(Clone, Debug)]
pub struct Adam {
    /// The exponential moving averages of the gradient and of its square.
    moments: [Array2<f32>; 2],
    step_count: i32,
}

impl Adam {
    /// Returns the initial state for a matrix of the shape of `weights`.
    pub fn new(weights: &Array2<f32>) -> Self {
        Self { moments: [(); 2].map(|()| Array2::zeros(weights.dim())), step_count: 0 }
    }

    /// Applies one descent step with `gradient` to `weights`. Each weight changes by at most about
    /// `learning_rate`.
    pub fn step(&mut self, weights: &mut Array2<f32>, gradient: &Array2<f32>, learning_rate: f32) {
        self.step_count += 1;
        let [first_correction, second_correction] =
            [BETA1, BETA2].map(|beta| 1.0 - beta.powi(self.step_count));
        let [first_moments, second_moments] = &mut self.moments;
        Zip::from(weights).and(gradient).and(first_moments).and(second_moments).for_each(
            |weight, &derivative, first, second| {
                *first += (1.0 - BETA1) * (derivative - *first);
                *second += (1.0 - BETA2) * (derivative * derivative + EPSILON - *second);
                *weight -= learning_rate * (*first / first_correction)
                    / (*second / second_correction).sqrt();
            },
        );
    }
}

/// Asserts that `gradient` matches the central differences of `compute_loss` at `weights`.
#[doc(hidden)]
pub fn assert_gradient(
    weights: &Array2<f32>,
    gradient: &Array2<f32>,
    compute_loss: impl Fn(Array2<f32>) -> f64,
) {
    const STEP: f32 = 0.01;
    const RELATIVE_TOLERANCE: f32 = 0.005;
    let max_norm = gradient.fold(0.0f32, |max, derivative| max.max(derivative.abs()));
    assert!(max_norm > 1e-3, "the gradient is too small to test: its largest entry is {max_norm}");
    for (index, &actual) in gradient.indexed_iter() {
        let [forward, backward] = [STEP, -STEP].map(|step| {
            let mut perturbed = weights.clone();
            perturbed[index] += step;
            compute_loss(perturbed)
        });
        let expected = (forward - backward) as f32 / (2.0 * STEP);
        assert!(
            (expected - actual).abs() < RELATIVE_TOLERANCE * max_norm,
            "gradient entry {index:?}: expected {expected}, got {actual}"
        );
    }
}
