//! Conversion of a lattice to a line diagram.

use polysem_draw::{Diagram, DiagramNode};
use rayon::prelude::*;

use super::order::Lattice;

/// The label below each node of a diagram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ObjectLabels {
    /// The names of the objects that no lower node has.
    #[default]
    Names,
    /// The size of the extent, which suits an iceberg lattice.
    Counts,
}

impl Lattice {
    /// Returns the line diagram with reduced labelling: each node shows only the objects and
    /// attributes that it introduces. Its layout takes time quadratic in the number of edges.
    ///
    /// ```
    /// use polysem_concepts::{Context, Lattice, Miner, ObjectLabels};
    ///
    /// let pond = Context::from_crosses([("otter", "swims"), ("heron", "flies")]);
    /// let svg = Lattice::new(&Miner::new(&pond))?.diagram(ObjectLabels::Names).to_svg();
    /// assert!(svg.into_string().contains(">heron<"));
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    pub fn diagram(&self, labels: ObjectLabels) -> Diagram {
        let [objects, attributes] = [self.context.objects(), self.context.attributes()]
            .map(|labels| labels.iter().map(str::to_owned).collect());
        let nodes = self.indices().into_par_iter().map(|concept| DiagramNode {
            objects: self.find_introduced_objects(concept),
            attributes: self.find_introduced_attributes(concept),
            object_count: (labels == ObjectLabels::Counts).then(|| self.support(concept)),
            lower: self.lower(concept).to_vec(),
        });
        Diagram { objects, attributes, nodes: nodes.collect(), ..Diagram::default() }
    }
}
