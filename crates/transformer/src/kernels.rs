//! The `f32` operations of a transformer layer: normalization, activation and attention.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

/// The parameters of a layer normalization.
pub(crate) struct LayerNorm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl LayerNorm {
    /// Normalizes each row of the row-major matrix `rows` in place.
    pub(crate) fn apply(&self, rows: &mut [f32]) {
        dispatch!(Level::new(), simd => normalize_rows(simd, self, rows));
    }
}

#[simd]
fn normalize_rows<S: Simd>(simd: S, norm: &LayerNorm, rows: &mut [f32]) {
    let size = norm.weight.len();
    let ones = vec![1.0; size];
    for row in rows.chunks_exact_mut(size) {
        // Centre the row first, so that the variance has no cancellation error.
        let mean = compute_dot_product(simd, row, &ones) / size as f32;
        for value in row.iter_mut() {
            *value -= mean;
        }
        let variance = compute_dot_product(simd, row, row) / size as f32;
        let factor = (variance + norm.epsilon).sqrt().recip();
        for ((value, weight), bias) in row.iter_mut().zip(&norm.weight).zip(&norm.bias) {
            *value = *value * factor * weight + bias;
        }
    }
}

/// Returns the dot product of two slices of equal length.
#[inline(always)]
pub(crate) fn compute_dot_product<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let (left_chunks, left_remainder) = left.as_chunks();
    let (right_chunks, right_remainder) = right.as_chunks();
    let mut sums = f32x16::splat(simd, 0.0);
    for (left, right) in left_chunks.iter().zip(right_chunks) {
        sums += f32x16::load_array_ref(simd, left) * f32x16::load_array_ref(simd, right);
    }
    let mut sum = sums.reduce_sum();
    for (left, right) in left_remainder.iter().zip(right_remainder) {
        sum += left * right;
    }
    sum
}

/// Adds `factor * terms` to `sums`.
#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f32], terms: &[f32], factor: f32) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

/// Applies the Gaussian error linear unit, `x (1 + erf(x / sqrt 2)) / 2`, in place.
pub(crate) fn apply_gelu(values: &mut [f32]) {
    dispatch!(Level::new(), simd => apply_gelu_simd(simd, values));
}

#[simd]
fn apply_gelu_simd<S: Simd>(_simd: S, values: &mut [f32]) {
    /// Abramowitz and Stegun 7.1.28: `erfc(z) = p(z)^-16` within 3e-7. Highest degree first.
    const COEFFICIENTS: [f32; 6] =
        [2.765_672e-4, 1.520_143e-4, 9.270_527e-3, 4.228_201e-2, 7.052_308e-2, 1.0];
    const LEADING_COEFFICIENT: f32 = 4.306_38e-5;
    for value in values {
        let magnitude = value.abs();
        // The bound keeps the 16th power finite. `erfc(6)` is below 1e-16.
        let argument = (magnitude * FRAC_1_SQRT_2).min(6.0);
        let mut power = LEADING_COEFFICIENT;
        for coefficient in COEFFICIENTS {
            power = power * argument + coefficient;
        }
        for _ in 0..4 {
            power *= power;
        }
        // For either sign, gelu(x) = max(x, 0) - |x| erfc(|x| / sqrt 2) / 2.
        *value = 0.5 * (*value + magnitude - magnitude / power);
    }
}

/// Multi-head scaled dot-product attention within one sequence.
///
/// The last row of both matrices belongs to the mask token. Its query ignores the keys in `target`,
/// and the other queries ignore its key.
pub(crate) struct Attention<'a> {
    pub queries: &'a [f32],
    /// Each row is a key followed by a value, both of `hidden_size` components.
    pub keys_and_values: &'a [f32],
    pub target: Range<usize>,
    pub hidden_size: usize,
    pub head_size: usize,
}

impl Attention<'_> {
    /// Adds the result to `output`, which has the shape of `queries`.
    pub(crate) fn apply(&self, output: &mut [f32]) {
        dispatch!(Level::new(), simd => compute_attention(simd, self, output));
    }
}

#[simd]
fn compute_attention<S: Simd>(simd: S, attention: &Attention, output: &mut [f32]) {
    const MIN_EXPONENT: f32 = -30.0;
    let Attention { queries, keys_and_values, hidden_size, head_size, .. } = *attention;
    let scale = (head_size as f32).sqrt().recip();
    let rows = keys_and_values.chunks_exact(2 * hidden_size);
    let key_count = rows.len();
    let mut weights = vec![0.0; key_count];
    for head_start in (0..hidden_size).step_by(head_size) {
        for query_start in (head_start..queries.len()).step_by(hidden_size) {
            // Score each key.
            let query = &queries[query_start..][..head_size];
            for (weight, row) in weights.iter_mut().zip(rows.clone()) {
                *weight = scale * compute_dot_product(simd, query, &row[head_start..][..head_size]);
            }
            let is_mask = query_start + hidden_size >= queries.len();
            let ignored_keys =
                if is_mask { attention.target.clone() } else { key_count - 1..key_count };
            weights[ignored_keys].fill(f32::NEG_INFINITY);
            // Apply the softmax. The lower bound avoids subnormal numbers, which are slow.
            let max_score = weights.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            let mut total = 0.0;
            for weight in &mut weights {
                *weight = (*weight - max_score).max(MIN_EXPONENT).exp();
                total += *weight;
            }
            // Average the values.
            let context = &mut output[query_start..][..head_size];
            for (weight, row) in weights.iter().zip(rows.clone()) {
                add_scaled(context, &row[hidden_size + head_start..], weight / total);
            }
        }
    }
}
