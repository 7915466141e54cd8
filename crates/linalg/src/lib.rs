//! Linear algebra for polysem, implemented with faer and exposed in ndarray's types.
//!
//! - [`truncated_svd`] computes the largest singular values and vectors of a [`SparseOperator`], or
//!   of any other [`Operator`].
//! - [`orthonormal_basis`] computes a basis of the span of a few dense vectors.
//! - [`SphericalClusters`] is k-means, and [`compute_average_linkage`] is agglomerative clustering.

mod adam;
mod aligned;
mod basis;
mod dense;
mod kmeans;
mod layout;
mod linkage;
mod operator;
mod products;
mod rows;
mod slices;
mod svd;

pub use adam::{Adam, assert_gradient};
pub use aligned::{AlignedMatrix, CacheLine, LANES};
pub use basis::orthonormal_basis;
pub use dense::{compute_left_singular_vectors, compute_singular_values, solve_linear_system};
pub use kmeans::{ClusterCentroids, SphericalClusters, argmax_rows, select_kmeans_seeds};
pub use layout::compute_neighbour_layout;
pub use linkage::{ClusterMerge, LinkageBonus, compute_average_linkage, cut_dendrogram};
pub use operator::{Operator, SparseOperator, multiply_sparse_rows};
pub use polysem_io::{Error, Progress, Result};
pub use polysem_matrix::CsrMatrix;
pub use products::compute_row_products;
pub use rows::{iter_rows, normalize_rows, normalize_vector};
pub use slices::{add_scaled, dot, fast_exp};
pub use svd::{Svd, SvdOptions, truncated_svd};
