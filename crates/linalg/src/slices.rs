//! SIMD arithmetic on short vectors.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

/// Adds `weight` times `vector` to `sum`.
#[inline]
pub fn add_scaled(sum: &mut [f32], vector: &[f32], weight: f32) {
    dispatch!(Level::new(), simd => add_scaled_simd(simd, sum, vector, weight));
}

#[simd]
fn add_scaled_simd<S: Simd>(simd: S, sum: &mut [f32], vector: &[f32], weight: f32) {
    let (sum_chunks, sum_tail) = sum.as_chunks_mut();
    let (chunks, tail) = vector.as_chunks();
    for (sum, term) in sum_chunks.iter_mut().zip(chunks) {
        (f32x16::load_array_ref(simd, term) * weight + f32x16::load_array_ref(simd, sum))
            .store_array(sum);
    }
    for (sum, term) in sum_tail.iter_mut().zip(tail) {
        *sum += weight * term;
    }
}

/// Returns the dot product of two vectors of equal length.
///
/// ```
/// assert_eq!(polysem_linalg::dot(&[2.0; 20], &[0.5; 20]), 20.0);
/// ```
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => dot_simd(simd, a, b))
}

#[simd]
fn dot_simd<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (a_chunks, a_tail) = a.as_chunks();
    let (b_chunks, b_tail) = b.as_chunks();
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
    }
    a_tail.iter().zip(b_tail).fold(sums.reduce_sum(), |sum, (a, b)| sum + a * b)
}

/// Returns eˣ to five significant digits, with `x` clamped to ±30. It is branchless, so a loop that
/// calls it can be vectorized.
///
/// ```
/// for x in [-29.5, -1.0, 0.0, 0.34, 20.0_f32] {
///     assert!((polysem_linalg::fast_exp(x) / x.exp() - 1.0).abs() < 1e-5);
/// }
/// ```
#[inline(always)]
pub fn fast_exp(x: f32) -> f32 {
    /// 1.5 × 2²³. Adding it rounds a number to an integer, in the low bits of the mantissa.
    const ROUNDING_BIAS: f32 = 12_582_912.0;
    // Range reduction: eˣ = 2ⁿ eʳ for an integer n, with |r| ≤ ln 2 / 2.
    let exponent = x.clamp(-30.0, 30.0) * std::f32::consts::LOG2_E;
    let biased = exponent + ROUNDING_BIAS;
    let remainder = (exponent - (biased - ROUNDING_BIAS)) * std::f32::consts::LN_2;
    // The Taylor polynomial of eʳ of degree 5, by Horner's method.
    let factorials = [24.0, 6.0, 2.0, 1.0, 1.0f32];
    let polynomial =
        factorials.iter().fold(1.0 / 120.0, |sum, factorial| sum * remainder + factorial.recip());
    // Adding n to the exponent field multiplies by 2ⁿ.
    f32::from_bits(polynomial.to_bits().wrapping_add(biased.to_bits() << 23))
}
