//! Row access and L2 normalisation of dense matrices.

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2, Axis};

use crate::slices::dot;

/// Scales `vector` to unit L2 norm, unless it is zero.
#[inline]
pub fn normalize_vector(vector: &mut [f32]) {
    let scale = dot(vector, vector).sqrt().recip();
    if scale.is_finite() {
        dispatch!(Level::new(), _simd => vector.iter_mut().for_each(|value| *value *= scale));
    }
}

/// Returns the rows of `matrix` as slices. It must be in standard (row-major) layout.
pub fn iter_rows(matrix: ArrayView2<'_, f32>) -> impl Iterator<Item = &[f32]> {
    matrix.to_slice().unwrap_or_default().chunks(matrix.ncols().max(1))
}

/// Scales each nonzero row of `matrix` to unit L2 norm. It must be in standard (row-major) layout.
pub fn normalize_rows(matrix: &mut Array2<f32>) {
    for row in matrix.axis_iter_mut(Axis(0)).filter_map(|row| row.into_slice()) {
        normalize_vector(row);
    }
}
