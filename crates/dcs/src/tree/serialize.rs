//! The serialised forms of trees.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{LocatedTree, Node, Tree};

/// A tree is serialised as its notation, without word classes.
impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let operators = Vec::from_iter(self.operators.iter().map(|operator| operator.as_str()));
        let fields =
            self.edge.as_ref().map(|edge| [edge.parent_field.as_str(), edge.child_field.as_str()]);
        let mut record = serializer.serialize_struct("Node", 5)?;
        record.serialize_field("word", &self.word)?;
        record.serialize_field("class", &self.class.map(<&str>::from))?;
        record.serialize_field("operators", &operators)?;
        record.serialize_field("parent", &self.parent())?;
        record.serialize_field("fields", &fields)?;
        record.end()
    }
}

/// The form of `polysem dcs tree --json`: the text, the notation and the nodes.
impl Serialize for LocatedTree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("LocatedTree", 3)?;
        record.serialize_field("text", &self.text)?;
        record.serialize_field("tree", &self.tree)?;
        record.serialize_field("nodes", self.tree.nodes())?;
        record.end()
    }
}
