//! The root node, which is built once and shared by all threads.

use super::bit_matrix::BitMatrix;
use super::lists::SparseLists;
use super::selection::{Layout, NodeShape};
use super::weighted::{WeightedMatrix, column_bit};
use crate::mine::bounds::Bounds;

pub enum Root {
    Lists(SparseLists),
    BitMatrix(BitMatrix),
    Weighted(WeightedMatrix),
}

impl Root {
    /// Builds the root from `rows` of context indices. `ranks` maps each index to its column, or to
    /// a number past the last column if it is pruned.
    pub fn new<'a>(
        rows: impl ExactSizeIterator<Item = &'a [u32]>,
        ranks: &[u32],
        supports: &[u32],
        bounds: &Bounds,
    ) -> Self {
        let row_count = rows.len();
        let column_count = supports.len();
        let cross_count = supports.iter().map(|&support| support as usize).sum();
        let to_column = |&member: &u32| ranks[member as usize] as usize;
        let shape = NodeShape { row_count, column_count, supports: supports.iter().copied() };
        match shape.select_layout(cross_count, bounds.min_rows) {
            Layout::Lists => {
                let rows = rows.map(|row| row.iter().map(to_column));
                Self::Lists(SparseLists::new(rows, supports, bounds))
            }
            Layout::BitMatrix => {
                let crosses = (0..)
                    .zip(rows)
                    .flat_map(|(row, members)| {
                        members.iter().map(move |member| (row, to_column(member)))
                    })
                    .filter(|&(_, column)| column < column_count);
                Self::BitMatrix(BitMatrix::from_crosses(row_count, column_count, crosses))
            }
            Layout::Weighted => {
                let bits: Vec<u128> = ranks.iter().map(|&rank| column_bit(rank as usize)).collect();
                let masks = rows
                    .map(|row| row.iter().fold(0, |mask, &member| mask | bits[member as usize]));
                Self::Weighted(WeightedMatrix::new(
                    masks.collect(),
                    (0..row_count as u32).collect(),
                    (0..column_count as u32).collect(),
                    column_count,
                ))
            }
        }
    }

    /// Returns the minimum number of rows of a concept that the recursive search must visit.
    pub fn min_support(&self) -> usize {
        match self {
            Self::Lists(lists) if lists.separates_singletons() => 2,
            _ => 1,
        }
    }
}
