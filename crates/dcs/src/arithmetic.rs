//! SIMD vector and matrix arithmetic on slices.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
pub use polysem_linalg::{add_scaled, dot};

/// Views row-major `values` as a matrix.
#[inline]
pub fn as_matrix(values: &[f32], column_count: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / column_count, column_count)
}

/// Adds `scale × left × right` to the row-major `product`, or replaces `product` with it.
#[inline]
pub fn multiply_into(
    (product, accumulate): (&mut [f32], Accum),
    left: MatRef<f32>,
    right: MatRef<f32>,
    scale: f32,
) {
    // The kernel is fastest for a column-major result, so this computes the transposed product.
    let product = MatMut::from_column_major_slice_mut(product, right.ncols(), left.nrows());
    matmul(product, accumulate, right.transpose(), left.transpose(), scale, Par::Seq);
}

/// Returns the product of a row vector with a square matrix.
pub fn multiply_row_vector(vector: &[f32], matrix: &[f32]) -> Vec<f32> {
    let dimension = vector.len();
    let mut product = vec![0.0; dimension];
    multiply_into(
        (&mut product, Accum::Replace),
        as_matrix(vector, dimension),
        as_matrix(matrix, dimension),
        1.0,
    );
    product
}

/// Returns the cosine of two vectors, or 0 if the product of their norms is zero or overflows.
pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let norm_product = dot(a, a).sqrt() * dot(b, b).sqrt();
    if norm_product.is_normal() { (dot(a, b) / norm_product).clamp(-1.0, 1.0) } else { 0.0 }
}
