//! The subproblem of one search for pseudo-intents.

use polysem_matrix::BinaryCsrMatrix;

/// The maximum number of attributes of a branch.
pub const MAX_ATTRIBUTES: usize = 64 * 256;

/// The attribute sets that contain `premise`, and otherwise only `attributes[first_free_bit..]`.
pub struct Branch<'a> {
    pub crosses: &'a BinaryCsrMatrix,
    /// The extent of `premise`.
    pub objects: &'a [u32],
    /// The attribute of each bit of the search's bit sets.
    pub attributes: &'a [u32],
    /// The inverse of `attributes`.
    pub bit_indices: &'a [Option<u32>],
    pub first_free_bit: usize,
    pub premise: &'a [u32],
    /// The indices of the implications from earlier branches that can apply in this one.
    pub inherited_implications: &'a [usize],
    pub min_support: usize,
}
