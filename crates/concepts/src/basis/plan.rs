//! The choice between one search of the whole context and one branch for each attribute.

use polysem_io::{Error, Progress, Result};
use polysem_matrix::BinaryCsrMatrix;

use super::branch::{Branch, MAX_ATTRIBUTES};
use super::implication_list::ImplicationList;
use super::search::search_branch;

/// The maximum number of cells of a branch, at two bits each.
const MAX_CELLS: u64 = 1 << 34;
/// The maximum ratio of cells to crosses for which a context is considered dense.
const MAX_DENSE_CELLS_PER_CROSS: usize = 16;
/// The maximum number of frequent attributes for which the search is never split into branches,
/// because an attribute set fits in one word.
const MAX_UNSPLIT_ATTRIBUTES: usize = 64;

/// Returns the implications of the canonical basis that have at least `min_support`.
pub fn find_implications(
    crosses: &BinaryCsrMatrix,
    min_support: usize,
    progress: &Progress,
) -> Result<ImplicationList> {
    let [object_count, attribute_count] = crosses.shape();
    let supports = crosses.count_column_nonzeros();
    let get_support = |attribute: &u32| supports[*attribute as usize] as usize;

    // Each frequent attribute gets a bit, in ascending order of support.
    let mut attributes = Vec::from_iter(0..attribute_count as u32);
    attributes.retain(|attribute| get_support(attribute) >= min_support);
    attributes.sort_by_key(get_support);
    let mut bit_indices = vec![None; attribute_count];
    for (bit, &attribute) in (0..).zip(&attributes) {
        bit_indices[attribute as usize] = Some(bit);
    }
    let root = Branch {
        crosses,
        objects: &Vec::from_iter(0..object_count as u32),
        attributes: &attributes,
        bit_indices: &bit_indices,
        first_free_bit: 0,
        premise: &[],
        inherited_implications: &[],
        min_support,
    };

    let cross_count: usize = attributes.iter().map(get_support).sum();
    let is_sparse = MAX_DENSE_CELLS_PER_CROSS * cross_count < object_count * attributes.len();
    let can_split = min_support > 0 && attributes.len() > MAX_UNSPLIT_ATTRIBUTES;
    let mut implications = ImplicationList::default();
    if can_split && (is_sparse || !root.is_within_limits()) {
        root.search_by_rarest_attribute(&mut implications, progress)?;
    } else if object_count >= min_support {
        root.search(&mut implications, progress)?;
    }
    Ok(implications)
}

impl Branch<'_> {
    fn cell_count(&self) -> u64 {
        self.objects.len() as u64 * self.attributes.len() as u64
    }

    fn is_within_limits(&self) -> bool {
        self.attributes.len() <= MAX_ATTRIBUTES && self.cell_count() <= MAX_CELLS
    }

    fn search(&self, implications: &mut ImplicationList, progress: &Progress) -> Result<()> {
        let attribute_count = self.attributes.len();
        if attribute_count > MAX_ATTRIBUTES {
            let quantity = "the number of attributes that meet `min_support`";
            return Err(Error::limit_exceeded(quantity, MAX_ATTRIBUTES, attribute_count));
        }
        if self.cell_count() > MAX_CELLS {
            let quantity = "the number of cells of the attributes that meet `min_support`";
            return Err(Error::limit_exceeded(quantity, MAX_CELLS, self.cell_count()));
        }
        let search = match attribute_count.div_ceil(64) {
            0..=1 => search_branch::<1>,
            2 => search_branch::<2>,
            3..=4 => search_branch::<4>,
            5..=8 => search_branch::<8>,
            9..=16 => search_branch::<16>,
            17..=64 => search_branch::<64>,
            _ => search_branch::<256>,
        };
        search(self, implications, progress)
    }

    /// Searches one branch for each attribute, with the premises in which it is the rarest. A
    /// branch needs only the attribute's extent and the attributes that are frequent in it. The
    /// implications are in the same order as those of [`search`](Self::search).
    fn search_by_rarest_attribute(
        &self,
        implications: &mut ImplicationList,
        progress: &Progress,
    ) -> Result<()> {
        let extents = self.crosses.transpose();
        let attribute_count = self.bit_indices.len();
        let root_count = self
            .attributes
            .partition_point(|&attribute| extents.row(attribute).len() < self.objects.len());
        let (roots, top_intent) = self.attributes.split_at(root_count);
        if !top_intent.is_empty() {
            implications.push([Vec::new(), top_intent.to_vec()], self.objects.len() as u32);
        }
        let mut counts = vec![0; attribute_count];
        let mut bit_indices = vec![None; attribute_count];
        let mut implication_ranges = vec![0..0; attribute_count];
        for &root in roots.iter().rev() {
            progress.advance(1)?;
            let objects = extents.row(root);
            let attributes = self.find_frequent_attributes(objects, &mut counts);
            for (bit, &attribute) in (0..).zip(&attributes) {
                bit_indices[attribute as usize] = Some(bit);
            }
            let first_free_bit =
                attributes.iter().take_while(|&&attribute| attribute != root).count();

            // An earlier implication can apply only if all its attributes are in the branch.
            let inherited_implications: Vec<usize> = attributes[first_free_bit..]
                .iter()
                .flat_map(|&attribute| implication_ranges[attribute as usize].clone())
                .filter(|&index| {
                    let mut attributes = implications.sides(index).into_iter().flatten();
                    attributes.all(|&attribute| bit_indices[attribute as usize].is_some())
                })
                .collect();
            let branch = Branch {
                objects,
                attributes: &attributes,
                bit_indices: &bit_indices,
                first_free_bit,
                premise: &[&[root], top_intent].concat(),
                inherited_implications: &inherited_implications,
                ..*self
            };
            let start = implications.len();
            branch.search(implications, progress)?;
            implication_ranges[root as usize] = start..implications.len();
            for attribute in attributes {
                bit_indices[attribute as usize] = None;
            }
        }
        Ok(())
    }

    /// Returns the attributes that at least `min_support` of `objects` have, in bit order. `counts`
    /// is a buffer that is all zeros before and after the call.
    fn find_frequent_attributes(&self, objects: &[u32], counts: &mut [usize]) -> Vec<u32> {
        let mut frequent_attributes = Vec::new();
        for &object in objects {
            for &attribute in self.crosses.row(object) {
                counts[attribute as usize] += 1;
                if counts[attribute as usize] == self.min_support {
                    frequent_attributes.push(attribute);
                }
            }
        }
        for &object in objects {
            for &attribute in self.crosses.row(object) {
                counts[attribute as usize] = 0;
            }
        }
        frequent_attributes.sort_unstable_by_key(|&attribute| self.bit_indices[attribute as usize]);
        frequent_attributes
    }
}
