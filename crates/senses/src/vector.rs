//! Sparse vector arithmetic, and batched dot products with the rows of a CSR matrix.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use ndarray::{Array2, ArrayView1, s};
use polysem_geometry::WordSpace;
use polysem_io::Progress;
use polysem_matrix::CsrMatrix;
use polysem_matrix::internal::{SparseAccumulator, retain_top_k};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

/// The number of queries in one pass over a matrix, one for each SIMD lane.
const BATCH_SIZE: usize = 16;
/// The maximum number of rows in a parallel task. Rows differ in length, so a few large tasks would
/// be unbalanced.
const MAX_ROWS_PER_TASK: usize = 1024;

/// A sparse vector over a model's contexts.
pub type Vector = sprs::CsVec<f64>;

/// The serialized form of a [`Vector`].
#[derive(Serialize)]
struct SparseEntries<'a> {
    dimension: usize,
    indices: &'a [usize],
    values: &'a [f64],
}

impl<'a> From<&'a Vector> for SparseEntries<'a> {
    fn from(vector: &'a Vector) -> Self {
        Self { dimension: vector.dim(), indices: vector.indices(), values: vector.data() }
    }
}

pub fn serialize<S: Serializer>(vector: &Vector, serializer: S) -> Result<S::Ok, S::Error> {
    SparseEntries::from(vector).serialize(serializer)
}

pub fn serialize_all<S: Serializer>(vectors: &[Vector], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(vectors.iter().map(SparseEntries::from))
}

/// Returns the vector with `entries`, which must be in ascending order of column.
pub fn from_entries(dimension: usize, entries: impl IntoIterator<Item = (u32, f64)>) -> Vector {
    let (columns, values) =
        entries.into_iter().map(|(column, value)| (column as usize, value)).unzip();
    Vector::new(dimension, columns, values)
}

/// Returns the nonzero entries of `values`.
pub fn from_dense(values: ArrayView1<f32>) -> Vector {
    from_entries(
        values.len(),
        (0..).zip(values.iter().map(|&value| value.into())).filter(|&(_, value)| value != 0.0),
    )
}

/// Returns the vector of `word` in `space`.
pub fn from_word(space: &WordSpace, word: u32) -> Vector {
    let mut entries = Vec::new();
    space.for_each_entry(word, |column, value| entries.push((column, value)));
    from_entries(space.dimensions(), entries)
}

/// Returns `vector` scaled to unit norm. A zero vector is returned unchanged.
pub fn normalize(mut vector: Vector) -> Vector {
    vector.unit_normalize();
    vector
}

/// Returns nonzero `entries` scaled to unit norm, without allocating a vector.
pub fn normalize_entries(entries: Vec<(u32, f64)>) -> impl Iterator<Item = (u32, f64)> {
    let scale = entries.iter().map(|(_, value)| value * value).sum::<f64>().sqrt().recip();
    entries.into_iter().map(move |(column, value)| (column, value * scale))
}

/// Returns the normalized vector of the `limit` largest entries of `vector`.
pub fn select_top_entries(vector: &Vector, limit: usize) -> Vector {
    let mut entries = vector.iter().map(|(column, &value)| (column as u32, value)).collect();
    retain_top_k(&mut entries, limit);
    normalize(from_entries(vector.dim(), entries))
}

/// Adds `scale` times `vector` to `sum`.
pub fn add_scaled(sum: &mut SparseAccumulator, vector: &Vector, scale: f64) {
    for (column, value) in vector.iter() {
        sum.add(column as u32, scale * value);
    }
}

/// Returns the normalized contents of `sum`, and resets it to zero.
pub fn take_normalized_sum(sum: &mut SparseAccumulator) -> Vector {
    let mut entries = Vec::new();
    sum.drain(|column, value| entries.push((column, value)));
    normalize(from_entries(sum.dimension(), entries))
}

/// Returns a unit vector drawn uniformly from the sphere.
pub fn sample_unit_vector(dimension: usize, rng: &mut fastrand::Rng) -> Vector {
    let entries = (0..dimension as u32).map(|column| (column, sample_standard_normal(rng)));
    normalize(from_entries(dimension, entries))
}

/// Samples from N(0, 1) by the Box-Muller transform.
fn sample_standard_normal(rng: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Returns the dense matrix of `shape` with the row-major `values`.
///
/// # Panics
///
/// Panics if the length of `values` does not match `shape`.
pub fn build_matrix(shape: [usize; 2], values: Vec<f32>) -> Array2<f32> {
    Array2::from_shape_vec(shape, values).expect("the length of `values` matches `shape`")
}

/// Returns the CSR matrix with `rows`, whose column count is their largest dimension.
///
/// # Panics
///
/// Panics if a value is not finite.
pub fn stack_rows(rows: &[&Vector]) -> CsrMatrix {
    let mut offsets = vec![0];
    let mut columns = Vec::new();
    let mut values = Vec::new();
    for row in rows {
        columns.extend(row.indices().iter().map(|&column| column as u32));
        values.extend_from_slice(row.data());
        offsets.push(values.len() as u64);
    }
    let column_count = rows.iter().map(|row| row.dim()).max().unwrap_or(0);
    CsrMatrix::from_compressed(column_count, offsets, columns, values)
        .expect("the vectors are finite and their indices are below `column_count`")
}

/// Returns the dot product of each of `queries` with each of `rows`, in
/// O(⌈queries / 16⌉ × nonzeros of `rows`) SIMD operations.
pub fn compute_products(queries: &[&Vector], rows: &CsrMatrix) -> Array2<f32> {
    compute_leading_products(queries, rows, |_| rows.shape()[0])
}

/// Returns the Gram matrix of `vectors`, which `rows` must hold too. By symmetry it takes half the
/// time of [`compute_products`]. The result is incomplete if `progress` is cancelled.
pub fn compute_gram_matrix(
    vectors: &[&Vector],
    rows: &CsrMatrix,
    progress: &Progress,
) -> Array2<f32> {
    let size = vectors.len();
    // Compute the blocks on and below the diagonal.
    let mut gram = compute_leading_products(vectors, rows, |batch_index| {
        if progress.is_cancelled() { 0 } else { size.min(BATCH_SIZE * (batch_index + 1)) }
    });
    // Mirror them into the upper triangle.
    for end in (BATCH_SIZE..size).step_by(BATCH_SIZE) {
        let batch = end - BATCH_SIZE..end;
        let (mut upper, lower) = gram.multi_slice_mut((s![batch.clone(), end..], s![end.., batch]));
        for (mut column, row) in upper.columns_mut().into_iter().zip(lower.rows()) {
            column.assign(&row);
        }
    }
    gram
}

/// Returns the dot products of each batch of `queries` with the first `get_row_limit(batch_index)`
/// of `rows`. The other products are zero.
fn compute_leading_products(
    queries: &[&Vector],
    rows: &CsrMatrix,
    get_row_limit: impl Fn(usize) -> usize + Sync,
) -> Array2<f32> {
    let [row_count, column_count] = rows.shape();
    let level = Level::new();
    let mut products = vec![0.0; queries.len() * row_count];
    let batches =
        queries.par_chunks(BATCH_SIZE).zip(products.par_chunks_mut(BATCH_SIZE * row_count.max(1)));
    batches.enumerate().for_each(|(batch_index, (queries, products))| {
        // Scatter the queries into a dense table with a lane for each.
        let mut query_table = vec![[0.0; BATCH_SIZE]; column_count];
        for (lane, query) in queries.iter().enumerate() {
            for (column, &value) in query.iter().take_while(|&(column, _)| column < column_count) {
                query_table[column][lane] = value as f32;
            }
        }
        // Multiply each row by all lanes at once.
        let multiply_row = |row: u32| {
            dispatch!(level, simd => {
                let mut sums = f32x16::splat(simd, 0.0);
                rows.for_each_in_row(row, #[inline(always)] |column, value| {
                    sums += f32x16::load_array_ref(simd, &query_table[column as usize]) * value as f32;
                });
                *sums
            })
        };
        let sums: Vec<[f32; BATCH_SIZE]> = (0..get_row_limit(batch_index) as u32)
            .into_par_iter()
            .with_max_len(MAX_ROWS_PER_TASK)
            .map(multiply_row)
            .collect();
        // Transpose the lanes into one output row for each query.
        for (lane, output) in products.chunks_mut(row_count).enumerate() {
            for (product, lanes) in output.iter_mut().zip(&sums) {
                *product = lanes[lane];
            }
        }
    });
    build_matrix([queries.len(), row_count], products)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compute_gram_matrix_equals_pairwise_dot_products() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in [1, 16, 17, 50] {
            let vectors = Vec::from_iter((0..size).map(|_| sample_unit_vector(7, &mut rng)));
            let vectors = Vec::from_iter(&vectors);
            for ((a, b), &product) in
                compute_gram_matrix(&vectors, &stack_rows(&vectors), &Progress::default())
                    .indexed_iter()
            {
                assert!((f64::from(product) - vectors[a].dot(vectors[b])).abs() < 1e-6);
            }
        }
    }
}
