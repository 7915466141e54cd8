//! Hash keys that identify concepts, and the edges between the concepts with those keys.

use std::ops::Range;

use fearless_simd::dispatch;
use polysem_io::Result;
use polysem_matrix::BinaryCsrMatrix;
use rayon::prelude::*;

use super::key_index::KeyIndex;
use super::submatrix::Submatrix;
use super::traversal::{Node, Traversal, compute_min_support};
use crate::mine::miner::Miner;
use crate::mine::problem::Problem;
use crate::mine::view::ConceptView;

/// Maps each concept of a miner to a 64-bit key, which is the sum of the hashes of its columns.
pub struct ConceptHasher {
    problem: Problem,
    seed: u64,
}

impl Miner<'_> {
    /// Returns a hasher for the selected concepts, or `None` if the options select none.
    pub(crate) fn build_concept_hasher(&self, seed: u64) -> Result<Option<ConceptHasher>> {
        let count_only = false;
        Ok(Problem::new(self, count_only)?.map(|problem| ConceptHasher { problem, seed }))
    }

    /// Returns whether every concept between two selected concepts is selected too.
    pub(crate) fn is_convex(&self) -> bool {
        self.limit == u64::MAX && self.bounds.min_area == 0 && self.part == crate::Partition::WHOLE
    }
}

impl ConceptHasher {
    /// Returns the key of `concept`, whose `intent` the caller has already computed.
    pub fn compute_key(&self, concept: &mut ConceptView, intent: &[u32]) -> u64 {
        self.sum_hashes(if self.problem.is_transposed { concept.extent() } else { intent })
    }

    fn sum_hashes(&self, members: &[u32]) -> u64 {
        members.iter().fold(0, |sum, &member| sum.wrapping_add(self.hash_member(member)))
    }

    fn hash_member(&self, member: u32) -> u64 {
        mix_bits(mix_bits(self.seed << 32 | u64::from(member)))
    }

    /// Returns every edge of the cover relation as `[upper, lower]`. These are indices into `keys`,
    /// which has the key of each concept of `crosses`.
    ///
    /// Returns `None` if two keys collide, in which case the caller must retry with another seed.
    pub fn compute_cover_edges(
        &self,
        crosses: &BinaryCsrMatrix,
        keys: &[u64],
    ) -> Result<Option<Vec<[u32; 2]>>> {
        let problem = &self.problem;
        problem.progress.start_stage("Linking", keys.len() as u64);
        let (key_index, (root_matrix, root, singletons)) =
            rayon::join(|| KeyIndex::new(keys), || self.build_root(crosses));
        let Some(key_index) = key_index else { return Ok(None) };
        let mut traversal = Traversal::new(problem, &key_index, &singletons);
        if root.row_count >= traversal.min_support {
            dispatch!(problem.simd, simd => traversal.visit_node(simd, &root_matrix, root, 0))?;
        }
        let mut edges = traversal.into_edges()?;

        // No column generates a bottom concept without rows. It is the lower neighbour of every
        // concept that has no other.
        if problem.bounds.accepts(0, problem.columns.len()) && !problem.has_full_row {
            let bottom = key_index.get_index(self.sum_hashes(&problem.columns));
            let mut is_minimal = vec![true; keys.len()];
            for &[upper, _] in &edges {
                is_minimal[upper as usize] = false;
            }
            let minimal = (0..keys.len() as u32)
                .filter(|&index| is_minimal[index as usize] && index != bottom);
            edges.extend(minimal.map(|upper| [upper, bottom]));
        }
        if problem.is_transposed {
            edges.par_iter_mut().for_each(|edge| edge.reverse());
        }
        Ok(Some(edges))
    }

    /// Returns the submatrix and the node of the root, and the singleton node of each row.
    fn build_root(&self, crosses: &BinaryCsrMatrix) -> (Submatrix, Node, Vec<Node>) {
        let problem = &self.problem;
        let crosses = if problem.is_transposed { crosses.transpose() } else { crosses.clone() };
        let mut ranks = vec![None; crosses.shape()[1]];
        for (rank, &member) in (0..).zip(&problem.columns) {
            ranks[member as usize] = Some(rank);
        }
        let keys: Vec<u64> =
            problem.columns.iter().map(|&member| self.hash_member(member)).collect();
        let iter_columns =
            |&row: &u32| crosses.row(row).iter().filter_map(|&member| ranks[member as usize]);
        let with_column = |mut node: Node, column: usize| {
            node.add_column(keys[column]);
            node
        };
        let singletons = problem
            .rows
            .iter()
            .map(|row| {
                iter_columns(row).fold(Node { row_count: 1, ..Node::default() }, with_column)
            })
            .collect();

        // The columns are sorted by support, so the partial ones are a range.
        let full_count = problem.full_column_count;
        let min_support = compute_min_support(problem);
        let frequent_count =
            problem.supports.partition_point(|&support| support as usize >= min_support);
        let partial: Range<usize> = full_count..frequent_count.max(full_count);
        let root = Node {
            row_count: problem.rows.len(),
            candidate_count: partial.len(),
            ..Node::default()
        };
        let matrix = Submatrix::new(
            (0..root.row_count as u32).collect(),
            keys[partial.clone()].to_vec(),
            problem.supports[partial.clone()].to_vec(),
            problem.rows.iter().map(|row| {
                iter_columns(row)
                    .filter(|column| partial.contains(column))
                    .map(|column| column - partial.start)
            }),
        );
        (matrix, (0..full_count).fold(root, with_column), singletons)
    }
}

/// Returns one round of a folded multiplication. The constants are from π and the golden ratio.
#[inline(always)]
fn mix_bits(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
