//! The upper and lower neighbours of one concept, computed without the lattice.

use std::cmp::Reverse;

use polysem_matrix::BinaryCsrMatrix;
use serde::Serialize;

use crate::concept::collect_indices;
use crate::derivation::{DerivationIndex, find_shortest_row};
use crate::{Concept, ConceptRef, Concepts, Context};

/// A concept with its neighbours in the lattice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ConceptNeighbourhood {
    /// The upper neighbours, in descending order of intent size.
    pub upper: Concepts,
    /// The concept.
    pub concept: Concept,
    /// The lower neighbours, in descending order of extent size.
    pub lower: Concepts,
}

impl Context {
    /// Returns `concept` with its upper and lower neighbours, without building the lattice.
    pub fn find_neighbourhood(&self, concept: Concept) -> ConceptNeighbourhood {
        ConceptNeighbourhood {
            upper: self.upper_neighbours(&concept),
            lower: self.lower_neighbours(&concept),
            concept,
        }
    }

    /// Returns the maximal proper subconcepts of `concept`, in descending order of extent size.
    /// Each call indexes the context, in time linear in the number of crosses.
    ///
    /// ```
    /// use bitvec::prelude::*;
    /// use polysem_concepts::Context;
    ///
    /// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("newt", "lays eggs")]);
    /// let swimmers = pond.concept_of_attributes(bits![1, 0]);
    /// assert_eq!(pond.lower_neighbours(&swimmers).get(0).unwrap().extent, [1]);
    /// assert!(pond.upper_neighbours(&swimmers).is_empty());
    /// ```
    pub fn lower_neighbours(&self, concept: &Concept) -> Concepts {
        let extent = collect_indices(&concept.extent, self.objects().len());
        let neighbours = find_lower_neighbours(self.crosses(), &extent);
        neighbours.iter().map(|[extent, intent]| ConceptRef { extent, intent }).collect()
    }

    /// Returns the minimal proper superconcepts of `concept`, in descending order of intent size.
    pub fn upper_neighbours(&self, concept: &Concept) -> Concepts {
        let intent = collect_indices(&concept.intent, self.attributes().len());
        let neighbours = find_lower_neighbours(&self.crosses().transpose(), &intent);
        neighbours.iter().map(|[intent, extent]| ConceptRef { extent, intent }).collect()
    }
}

/// Returns the rows and the columns of each lower neighbour of the concept with the extent `rows`.
fn find_lower_neighbours(crosses: &BinaryCsrMatrix, rows: &[u32]) -> Vec<[Vec<u32>; 2]> {
    let index = DerivationIndex::new(crosses);
    let subsets = ColumnCounter::default().count_columns(crosses, rows).into_maximal_subsets();
    subsets
        .into_iter()
        .map(|positions| {
            let rows: Vec<u32> = positions.into_iter().map(|i| rows[i as usize]).collect();
            let columns = index.find_common_columns(crosses, &rows);
            [rows, columns]
        })
        .collect()
}

/// Reusable buffers for counting the support of each column in a set of rows.
#[derive(Default)]
pub struct ColumnCounter {
    counts: Vec<u32>,
    /// The columns that occur in the last set of rows. All other counts are 0.
    touched_columns: Vec<u32>,
}

impl ColumnCounter {
    pub fn count_columns<'a>(
        &'a mut self,
        crosses: &'a BinaryCsrMatrix,
        rows: &'a [u32],
    ) -> ColumnSupports<'a> {
        for column in self.touched_columns.drain(..) {
            self.counts[column as usize] = 0;
        }
        self.counts.resize(crosses.shape()[1], 0);
        for &column in rows.iter().flat_map(|&row| crosses.row(row)) {
            if self.counts[column as usize] == 0 {
                self.touched_columns.push(column);
            }
            self.counts[column as usize] += 1;
        }
        ColumnSupports { counter: self, crosses, rows }
    }
}

/// The number of `rows` that have each column.
pub struct ColumnSupports<'a> {
    counter: &'a mut ColumnCounter,
    crosses: &'a BinaryCsrMatrix,
    pub rows: &'a [u32],
}

impl ColumnSupports<'_> {
    /// Returns the largest support below `rows.len()`, or `None` if every column has all the rows.
    pub fn find_max_partial_support(&self) -> Option<usize> {
        let ColumnCounter { counts, touched_columns } = &*self.counter;
        let supports = touched_columns.iter().map(|&column| counts[column as usize] as usize);
        let has_empty_column = !self.rows.is_empty() && touched_columns.len() < counts.len();
        supports
            .filter(|&support| support < self.rows.len())
            .max()
            .or(has_empty_column.then_some(0))
    }

    /// Returns the maximal proper subsets of `rows` that share a column, largest first, as
    /// positions in `rows`. If `rows` is an extent, they are the extents of its lower neighbours.
    pub fn into_maximal_subsets(self) -> Vec<Vec<u32>> {
        if self.find_max_partial_support() == Some(0) {
            return vec![Vec::new()];
        }
        // Rank the columns by descending support, and reuse `counts` for their ranks.
        let Self { counter: ColumnCounter { counts, touched_columns }, crosses, rows } = self;
        touched_columns.sort_unstable_by_key(|&column| (Reverse(counts[column as usize]), column));
        let supports: Vec<u32> =
            touched_columns.iter().map(|&column| counts[column as usize]).collect();
        let ranks = counts;
        for (rank, &column) in (0..).zip(&*touched_columns) {
            ranks[column as usize] = rank;
        }
        let get_row_ranks =
            |&row: &u32| crosses.row(row).iter().map(|&column| ranks[column as usize] as usize);
        let subsets = BinaryCsrMatrix::from_columns(rows.iter().map(get_row_ranks), &supports);

        // A subset is maximal unless an earlier maximal one contains it. The column of any superset
        // occurs in each of its rows, so only the shortest row is searched.
        let mut is_maximal = vec![false; supports.len()];
        for (rank, subset) in subsets.rows().enumerate() {
            if subset.len() >= rows.len() {
                continue;
            }
            let shortest_row = find_shortest_row(crosses, subset.iter().map(|&i| rows[i as usize]));
            is_maximal[rank] = !shortest_row.iter().flat_map(get_row_ranks).any(|other_rank| {
                is_maximal[other_rank] && {
                    let superset = subsets.row(other_rank as u32);
                    subset.iter().rev().all(|position| superset.binary_search(position).is_ok())
                }
            });
        }
        let maximal_subsets = subsets.rows().zip(is_maximal).filter(|&(_, is_maximal)| is_maximal);
        maximal_subsets.map(|(subset, _)| subset.to_vec()).collect()
    }
}
