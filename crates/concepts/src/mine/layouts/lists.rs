//! The sparse layout of the root node, and the detection of its concepts of one row.

use polysem_matrix::BinaryCsrMatrix;

use crate::mine::bounds::Bounds;

/// The maximum number of subset tests per cross for which singleton concepts are found separately.
const MAX_SUBSET_TESTS_PER_CROSS: usize = 256;

/// The whole problem as adjacency lists, in both orientations.
pub struct SparseLists {
    pub by_row: BinaryCsrMatrix,
    pub by_column: BinaryCsrMatrix,
    /// A 64-bit Bloom filter of the columns of each row, if singleton concepts are found
    /// separately.
    signatures: Option<Vec<u64>>,
}

impl SparseLists {
    /// Builds the lists from the columns of each row, and ignores those from `supports.len()` up.
    pub fn new(
        rows: impl Iterator<Item = impl Iterator<Item = usize>>,
        supports: &[u32],
        bounds: &Bounds,
    ) -> Self {
        let by_column = BinaryCsrMatrix::from_columns(rows, supports);
        let by_row = by_column.transpose();
        // In sparse data, most columns of a node have one row. The search can drop them all, if it
        // is cheap to compare each row with the other rows of its least frequent (last) column.
        let last_columns = by_row.rows().filter_map(<[u32]>::last);
        let test_count: usize =
            last_columns.map(|&column| supports[column as usize] as usize).sum();
        let signatures = (bounds.min_rows <= 1
            && test_count <= MAX_SUBSET_TESTS_PER_CROSS * by_row.nonzero_count())
        .then(|| by_row.rows().map(compute_signature).collect());
        Self { by_row, by_column, signatures }
    }

    pub fn separates_singletons(&self) -> bool {
        self.signatures.is_some()
    }

    /// Returns the rows whose last column is `column`, and that are a subset of no other row. Each
    /// is a concept by itself. There are none unless [`Self::separates_singletons`].
    pub fn find_singleton_rows(&self, column: u32) -> impl Iterator<Item = u32> {
        let rows = self.by_column.row(column);
        self.signatures.iter().flat_map(move |signatures| {
            rows.iter().copied().filter(move |&row| {
                let columns = self.by_row.row(row);
                let signature = signatures[row as usize];
                let is_superset = |&other: &u32| {
                    signatures[other as usize] & signature == signature
                        && other != row
                        && columns.iter().rev().all(|column| self.has_cross(other, column))
                };
                columns.last() == Some(&column) && !rows.iter().any(is_superset)
            })
        })
    }

    #[inline(always)]
    fn has_cross(&self, row: u32, column: &u32) -> bool {
        self.by_row.row(row).binary_search(column).is_ok()
    }
}

#[inline(always)]
fn compute_signature(columns: &[u32]) -> u64 {
    columns.iter().fold(0, |signature, column| signature | 1 << (column % 64))
}
