//! The input of a search: a pruned context, oriented and renumbered.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fearless_simd::Level;
use polysem_io::{Partition, Progress};

use super::bounds::Bounds;
use super::layouts::root::Root;

/// The search adds columns and loses rows, so its *intent* is always a set of columns. The columns
/// are in descending order of support.
pub struct Problem {
    /// Whether rows are attributes and columns are objects.
    pub is_transposed: bool,
    /// The context index of each row, in ascending order.
    pub rows: Vec<u32>,
    /// The context index of each column.
    pub columns: Vec<u32>,
    /// The number of rows of each column.
    pub supports: Vec<u32>,
    /// The number of columns that have every row. They come first.
    pub full_column_count: usize,
    /// Whether some row has every column.
    pub has_full_row: bool,
    pub root: Root,
    pub bounds: Bounds,
    pub limit: u64,
    pub part: Partition,
    pub simd: Level,
    pub progress: Progress,
    pub stop_flag: Option<Arc<AtomicBool>>,
}
