//! Subcontexts, transposition, clarification and reduction.

use bitvec::prelude::*;
use foldhash::HashSet;
use polysem_io::Result;
use polysem_matrix::BinaryCsrMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Context;
use crate::concept::collect_indices;
use crate::derivation::DerivationIndex;

/// The steps of [`Context::reshape`], which apply in the order of the fields. The default changes
/// nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReshapeOptions {
    /// The labels of the only objects to keep. An empty list keeps all.
    pub keep_objects: Vec<String>,
    /// The labels of the only attributes to keep. An empty list keeps all.
    pub keep_attributes: Vec<String>,
    /// The labels of objects to remove.
    pub drop_objects: Vec<String>,
    /// The labels of attributes to remove.
    pub drop_attributes: Vec<String>,
    /// Whether to [`clarify`](Context::clarify).
    pub clarify: bool,
    /// Whether to [`reduce`](Context::reduce).
    pub reduce: bool,
    /// Whether to [`transpose`](Context::transpose).
    pub transpose: bool,
}

impl Context {
    /// Selects a subcontext by labels, and then clarifies, reduces or transposes it.
    ///
    /// # Errors
    ///
    /// Fails if a label in `options` is not in the context.
    pub fn reshape(&self, options: &ReshapeOptions) -> Result<Self> {
        let ReshapeOptions { keep_objects, keep_attributes, drop_objects, drop_attributes, .. } =
            options;
        let mut context = self.clone();
        if [keep_objects, keep_attributes, drop_objects, drop_attributes]
            .iter()
            .any(|labels| !labels.is_empty())
        {
            let objects = subtract_dropped(
                self.select_objects(keep_objects)?,
                self.select_objects(drop_objects)?,
            );
            let attributes = subtract_dropped(
                self.select_attributes(keep_attributes)?,
                self.select_attributes(drop_attributes)?,
            );
            context = self.subcontext(&objects, &attributes);
        }
        if options.reduce {
            context = context.reduce();
        } else if options.clarify {
            context = context.clarify();
        }
        Ok(if options.transpose { context.transpose() } else { context })
    }

    /// Returns the context with objects and attributes swapped, whose lattice is the dual.
    pub fn transpose(&self) -> Self {
        Self::from_parts(
            self.attributes().clone(),
            self.objects().clone(),
            self.crosses().transpose(),
        )
    }

    /// Returns the context restricted to `objects` and `attributes`, in their original order.
    pub fn subcontext(&self, objects: &BitSlice, attributes: &BitSlice) -> Self {
        let objects = collect_indices(objects, self.objects().len());
        let attributes = collect_indices(attributes, self.attributes().len());
        let mut new_indices = vec![None; self.attributes().len()];
        for (new_index, &attribute) in (0..).zip(&attributes) {
            new_indices[attribute as usize] = Some(new_index);
        }
        let rows = objects.iter().map(|&object| {
            self.crosses()
                .row(object)
                .iter()
                .filter_map(|&attribute| new_indices[attribute as usize])
        });
        Self::from_parts(
            objects.iter().map(|&object| &self.objects()[object]).collect(),
            attributes.iter().map(|&attribute| &self.attributes()[attribute]).collect(),
            BinaryCsrMatrix::from_rows(rows, attributes.len()),
        )
    }

    /// Returns the context with only the first of any duplicate rows or columns. Its lattice is
    /// isomorphic to the original.
    pub fn clarify(&self) -> Self {
        let objects = find_distinct_rows(self.crosses());
        let attributes = find_distinct_rows(&self.crosses().transpose());
        self.subcontext(&objects, &attributes)
    }

    /// Returns the smallest context with an isomorphic lattice: clarified, and without any row or
    /// column that is the intersection of others.
    ///
    /// ```
    /// use polysem_concepts::Context;
    ///
    /// let pond = Context::from_crosses([
    ///     ("otter", "swims"), ("otter", "breathes"), ("heron", "flies"), ("heron", "breathes"),
    /// ]);
    /// assert!(pond.reduce().attributes().iter().eq(["swims", "flies"]));
    /// ```
    pub fn reduce(&self) -> Self {
        let clarified = self.clarify();
        let crosses = clarified.crosses();
        let transposed = crosses.transpose();
        let index = DerivationIndex::new(crosses);
        let transposed_index = DerivationIndex::new(&transposed);
        clarified.subcontext(
            &find_irreducible_rows(crosses, &index, &transposed_index),
            &find_irreducible_rows(&transposed, &transposed_index, &index),
        )
    }
}

/// Returns `selected` without `dropped`, where an empty selection stands for all members.
fn subtract_dropped(selected: BitVec, dropped: BitVec) -> BitVec {
    if selected.any() { selected & !dropped } else { !dropped }
}

/// Returns the set of the rows that differ from all earlier rows.
fn find_distinct_rows(crosses: &BinaryCsrMatrix) -> BitVec {
    let mut distinct_rows = HashSet::default();
    crosses.rows().map(|row| distinct_rows.insert(row)).collect()
}

/// Returns the set of the rows that are not the intersection of their proper supersets. The rows
/// must be distinct. `index` is that of `crosses`, and `transposed_index` that of its transpose.
fn find_irreducible_rows(
    crosses: &BinaryCsrMatrix,
    index: &DerivationIndex,
    transposed_index: &DerivationIndex,
) -> BitVec {
    let [row_count, column_count] = crosses.shape();
    let is_irreducible: Vec<bool> = (0..row_count as u32)
        .into_par_iter()
        .map(|row| {
            let mut supersets = index.find_rows_with(crosses.row(row));
            supersets.retain(|&other| other != row);
            let intersection_size = if supersets.is_empty() {
                column_count
            } else {
                transposed_index.find_rows_with(&supersets).len()
            };
            crosses.row(row).len() < intersection_size
        })
        .collect();
    is_irreducible.into_iter().collect()
}
