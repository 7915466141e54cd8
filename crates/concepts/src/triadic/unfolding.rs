//! The unfolding of a triadic context into a dyadic one.

use polysem_io::{Labels, Result};
use polysem_matrix::BinaryCsrMatrix;
use rayon::prelude::*;

use super::context::TriContext;
use crate::Context;

/// The dyadic context whose objects are the *members* of one side, and whose attributes are the
/// *pairs* of a row and a column from the other two.
pub struct Unfolding {
    /// For each side of the triadic context, its position here: 0 for members, 1 for rows and 2 for
    /// columns.
    pub side_positions: [usize; 3],
    /// The minimum numbers of members, rows and columns.
    pub min_sizes: [usize; 3],
    pub context: Context,
    /// The row and the column of each attribute, in ascending order.
    pub pairs: Vec<[u32; 2]>,
    members_by_pair: BinaryCsrMatrix,
}

impl Unfolding {
    /// Unfolds `context` along `sides[0]`. `min_sizes` is in the order of `context`.
    pub fn new(context: &TriContext, sides: [usize; 3], min_sizes: [usize; 3]) -> Result<Self> {
        let mut side_positions = [0; 3];
        for (position, &side) in sides.iter().enumerate() {
            side_positions[side] = position;
        }
        let min_sizes = sides.map(|side| min_sizes[side]);
        let mut triples: Vec<_> =
            context.triples.iter().map(|triple| sides.map(|side| triple[side])).collect();
        // A fibre is the set of triples that differ only on one side. Each triple of a selected
        // concept is in a fibre of the minimum size along every side, so remove the shorter fibres.
        // Side 0 is last and never skipped, which leaves the triples sorted by pair.
        for side in [1, 2, 0].into_iter().filter(|&side| side == 0 || min_sizes[side] > 1) {
            triples.par_sort_unstable_by_key(|triple| compute_fibre_key(triple, side));
            triples = triples
                .chunk_by(|a, b| compute_fibre_key(a, side) == compute_fibre_key(b, side))
                .filter(|fibre| fibre.len() >= min_sizes[side])
                .flatten()
                .copied()
                .collect();
        }
        let iter_fibres = || triples.chunk_by(|a, b| a[1..] == b[1..]);
        let members_by_pair = BinaryCsrMatrix::from_rows(
            iter_fibres().map(|fibre| fibre.iter().map(|triple| triple[0])),
            0,
        );
        let pairs =
            iter_fibres().map(|fibre| fibre[0]).map(|[_, row, column]| [row, column]).collect();
        let context = build_unlabelled_context(members_by_pair.transpose())?;
        Ok(Self { side_positions, min_sizes, context, pairs, members_by_pair })
    }

    /// Returns whether a member outside `extent` has all `pairs`, which every member of `extent`
    /// has.
    pub fn has_larger_extent(
        &self,
        pairs: impl Iterator<Item = u32> + Clone,
        extent: &[u32],
    ) -> bool {
        let iter_member_lists = || pairs.clone().map(|pair| self.members_by_pair.row(pair));
        let has_all_pairs =
            |member| iter_member_lists().all(|members| members.binary_search(member).is_ok());
        let is_outside = |member: &&u32| extent.binary_search(member).is_err();
        // Such a member is in every list, so only the shortest one is scanned.
        iter_member_lists().all(|members| members.len() > extent.len())
            && (iter_member_lists().min_by_key(|members| members.len()))
                .is_some_and(|shortest| shortest.iter().filter(is_outside).any(has_all_pairs))
    }
}

/// Returns the two indices of `triple` that are not on `side`, as one sort key.
#[inline(always)]
fn compute_fibre_key(triple: &[u32; 3], side: usize) -> u64 {
    u64::from(triple[(side + 1) % 3]) << 32 | u64::from(triple[(side + 2) % 3])
}

pub fn build_unlabelled_context(crosses: BinaryCsrMatrix) -> Result<Context> {
    let [objects, attributes] = crosses.shape().map(|count| std::iter::repeat_n("", count));
    Context::new(Labels::from_iter(objects), Labels::from_iter(attributes), crosses)
}
