//! Vectors quantised to 8 bits, and their weighted sums in SIMD.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};
use fearless_simd_macros::simd;
use prefetch_index::prefetch_index;

/// The length of every dense vector. A small vocabulary leaves the last coordinates at zero.
pub const DIMENSIONS: usize = 192;

/// A vector in single precision.
pub type DenseVector = [f32; DIMENSIONS];
/// A vector with one byte for each coordinate, which is precise enough and keeps a table in cache.
pub type QuantizedVector = [i8; DIMENSIONS];
/// Maps ±0.5 to ±127. Few coordinates of a unit vector are larger, and those saturate.
const QUANTIZATION_SCALE: f32 = 254.0;

pub fn quantize(value: f32) -> i8 {
    (value * QUANTIZATION_SCALE).round() as i8
}

/// Prefetches every cache line of `vector`.
#[inline]
pub fn prefetch_vector(vector: &QuantizedVector) {
    const CACHE_LINE_BYTES: usize = 64;
    for offset in (0..DIMENSIONS).step_by(CACHE_LINE_BYTES) {
        prefetch_index(vector, offset);
    }
    prefetch_index(vector, DIMENSIONS - 1);
}

/// Returns the dequantised sum of the vectors in `terms`, each multiplied by its weight.
#[inline]
pub fn compute_weighted_sum(terms: &[(&QuantizedVector, f32)]) -> DenseVector {
    dispatch!(Level::new(), simd => compute_weighted_sum_simd(simd, terms))
}

#[simd]
fn compute_weighted_sum_simd<S: Simd>(simd: S, terms: &[(&QuantizedVector, f32)]) -> DenseVector {
    let mut sums = [f32x16::splat(simd, 0.0); DIMENSIONS / 16];
    for &(vector, weight) in terms {
        for (sum, components) in sums.iter_mut().zip(vector.as_chunks::<16>().0) {
            let components: f32x16<S> =
                i32x16::from_fn(simd, |lane| components[lane].into()).to_float();
            *sum = components.mul_add(weight, *sum);
        }
    }
    let mut dense = [0.0; DIMENSIONS];
    for (sum, lanes) in sums.into_iter().zip(dense.as_chunks_mut().0) {
        (sum * QUANTIZATION_SCALE.recip()).store_array(lanes);
    }
    dense
}
