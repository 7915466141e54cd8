//! Products of dense matrices.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array2, ArrayView2};

/// Returns the dot product of each row of `left` with each row of `right`, computed on this thread.
///
/// This is `left.dot(&right.t())`, with the widest SIMD instructions that the CPU supports.
///
/// ```
/// use ndarray::array;
///
/// let left = array![[1.0, 2.0]];
/// let right = array![[3.0, 4.0], [0.0, 1.0]];
/// assert_eq!(polysem_linalg::compute_row_products(left.view(), right.view()), array![[11.0, 2.0]]);
/// ```
///
/// # Panics
///
/// Panics if `left` and `right` differ in their number of columns.
pub fn compute_row_products(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Array2<f32> {
    let (left_count, dimension) = left.dim();
    let right_count = right.nrows();
    // faer's kernel is fastest if its first factor and its result are column-major, so this
    // computes the transposed product.
    let left = left.as_standard_layout();
    let right = right.t().as_standard_layout().into_owned();
    let mut products = Array2::zeros((left_count, right_count));
    if let (Some(left), Some(right), Some(products)) =
        (left.as_slice(), right.as_slice(), products.as_slice_mut())
    {
        matmul(
            MatMut::from_column_major_slice_mut(products, right_count, left_count),
            Accum::Replace,
            MatRef::from_column_major_slice(right, right_count, dimension),
            MatRef::from_column_major_slice(left, dimension, left_count),
            1.0,
            Par::Seq,
        );
    }
    products
}
