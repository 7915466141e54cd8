//! Formal contexts and their derivation operators.

use bitvec::prelude::*;
use polysem_io::internal::Interner;
use polysem_io::{Error, Labels, Result};
use polysem_matrix::BinaryCsrMatrix;

use crate::{Concept, ConceptRef};

/// A binary relation between objects and attributes. It is stored sparsely, and clones share data.
///
/// Sets of objects and of attributes are bit vectors. Bits that are out of range are ignored.
///
/// ```
/// use bitvec::prelude::*;
/// use polysem_concepts::Context;
///
/// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("newt", "lays eggs")]);
/// assert_eq!(pond.intent(bits![1, 1]), bits![1, 0]);
/// assert_eq!(pond.extent(bits![0, 1]), bits![0, 1]);
/// ```
#[derive(Clone, Debug)]
pub struct Context {
    objects: Labels,
    attributes: Labels,
    crosses: BinaryCsrMatrix,
}

impl Context {
    /// Returns the context whose rows are `objects` and whose columns are `attributes`.
    ///
    /// # Errors
    ///
    /// Fails if the numbers of labels do not match the shape of `crosses`.
    pub fn new(objects: Labels, attributes: Labels, crosses: BinaryCsrMatrix) -> Result<Self> {
        let [row_count, column_count] = crosses.shape();
        if objects.len() != row_count {
            return Err(Error::dimension_mismatch("objects", row_count, objects.len()));
        }
        if attributes.len() != column_count {
            return Err(Error::dimension_mismatch("attributes", column_count, attributes.len()));
        }
        Ok(Self { objects, attributes, crosses })
    }

    /// Like [`new`](Self::new), but panics if the dimensions do not match.
    pub(crate) fn from_parts(
        objects: Labels,
        attributes: Labels,
        crosses: BinaryCsrMatrix,
    ) -> Self {
        assert_eq!([objects.len(), attributes.len()], crosses.shape());
        Self { objects, attributes, crosses }
    }

    /// Builds a context from `(object, attribute)` pairs, indexing labels by first occurrence.
    pub fn from_crosses<'a>(crosses: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut objects = Interner::default();
        let mut attributes = Interner::default();
        let mut rows: Vec<Vec<u32>> = Vec::new();
        for (object, attribute) in crosses {
            let object = objects.intern(object) as usize;
            rows.resize_with(rows.len().max(object + 1), Vec::new);
            rows[object].push(attributes.intern(attribute));
        }
        let crosses = BinaryCsrMatrix::from_rows(rows, 0);
        Self { objects: objects.finish(), attributes: attributes.finish(), crosses }
    }

    /// Builds a context from one row of bits for each object, with one bit for each attribute.
    ///
    /// ```
    /// use polysem_concepts::bitvec::prelude::*;
    /// use polysem_concepts::{Context, Labels};
    ///
    /// let objects = Labels::from_iter(["otter", "newt"]);
    /// let attributes = Labels::from_iter(["swims", "lays eggs"]);
    /// let pond = Context::from_bit_rows(objects, attributes, [bitvec![1, 0], bitvec![1, 1]])?;
    /// assert_eq!(pond.crosses().row(1), [0, 1]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the number of rows or the length of a row does not match the labels.
    pub fn from_bit_rows<T: BitStore, O: BitOrder>(
        objects: Labels,
        attributes: Labels,
        rows: impl IntoIterator<Item = impl AsRef<BitSlice<T, O>>>,
    ) -> Result<Self> {
        let mut offsets = vec![0];
        let mut columns = Vec::new();
        for (row_index, row) in rows.into_iter().enumerate() {
            let row = row.as_ref();
            if row.len() != attributes.len() {
                let message = format!(
                    "row {row_index} has {} bits, but there are {} attributes",
                    row.len(),
                    attributes.len()
                );
                return Err(Error::invalid_entry([row_index], message));
            }
            columns.extend(row.iter_ones().map(|column| column as u32));
            offsets.push(columns.len() as u64);
        }
        let crosses = BinaryCsrMatrix::from_compressed(offsets, columns, attributes.len());
        Self::new(objects, attributes, crosses)
    }

    /// Returns the labels of the objects.
    pub fn objects(&self) -> &Labels {
        &self.objects
    }

    /// Returns the labels of the attributes.
    pub fn attributes(&self) -> &Labels {
        &self.attributes
    }

    /// Returns the incidence matrix, with a row of attribute indices for each object.
    pub fn crosses(&self) -> &BinaryCsrMatrix {
        &self.crosses
    }

    /// Returns the set of the objects with these `labels`.
    ///
    /// # Errors
    ///
    /// Fails if a label is not that of an object.
    pub fn select_objects(&self, labels: &[impl AsRef<str>]) -> Result<BitVec> {
        select_labels(&self.objects, "object", labels)
    }

    /// Returns the set of the attributes with these `labels`.
    ///
    /// # Errors
    ///
    /// Fails if a label is not that of an attribute.
    pub fn select_attributes(&self, labels: &[impl AsRef<str>]) -> Result<BitVec> {
        select_labels(&self.attributes, "attribute", labels)
    }

    /// Returns the attributes that all of `objects` have, in time linear in the number of crosses.
    pub fn intent(&self, objects: &BitSlice) -> BitVec {
        let mut supports = vec![0; self.attributes.len()];
        let mut object_count = 0;
        for (row, _) in self.crosses.rows().zip(objects).filter(|(_, bit)| **bit) {
            for &attribute in row {
                supports[attribute as usize] += 1;
            }
            object_count += 1;
        }
        supports.into_iter().map(|support| support == object_count).collect()
    }

    /// Returns the objects that have all of `attributes`, in time linear in the number of crosses.
    pub fn extent(&self, attributes: &BitSlice) -> BitVec {
        let required = &attributes[..attributes.len().min(self.attributes.len())];
        let is_required =
            |attribute: &&u32| required.get(**attribute as usize).is_some_and(|bit| *bit);
        let required_count = required.count_ones();
        self.crosses
            .rows()
            .map(|row| row.iter().filter(is_required).count() == required_count)
            .collect()
    }

    /// Returns the smallest concept whose extent contains `objects`.
    pub fn concept_of_objects(&self, objects: &BitSlice) -> Concept {
        let intent = self.intent(objects);
        Concept { extent: self.extent(&intent), intent }
    }

    /// Returns the largest concept whose intent contains `attributes`.
    pub fn concept_of_attributes(&self, attributes: &BitSlice) -> Concept {
        let extent = self.extent(attributes);
        Concept { intent: self.intent(&extent), extent }
    }
}

impl ConceptRef<'_> {
    /// Returns this concept as bit vectors over the objects and attributes of `context`.
    pub fn to_concept(&self, context: &Context) -> Concept {
        self.to_bit_vectors(context.crosses().shape())
    }
}

fn select_labels(
    labels: &Labels,
    kind: &'static str,
    selected: &[impl AsRef<str>],
) -> Result<BitVec> {
    let mut set = bitvec![0; labels.len()];
    for label in selected {
        set.set(labels.require(kind, label.as_ref())? as usize, true);
    }
    Ok(set)
}
