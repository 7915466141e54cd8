//! Contexts as bipartite graphs.

use petgraph::EdgeType;
use petgraph::graph::{Graph, IndexType, NodeIndex, UnGraph};
use petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoNodeReferences, NodeIndexable, NodeRef};
use polysem_io::{Error, Labels, Result};
use polysem_matrix::BinaryCsrMatrix;

use crate::Context;

/// A node of a context's bipartite graph, with its label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Vertex {
    /// An object.
    Object(String),
    /// An attribute.
    Attribute(String),
}

impl Context {
    /// Returns a graph whose nodes are the objects and then the attributes, with an edge for each
    /// cross. Its maximal bicliques are the concepts.
    ///
    /// ```
    /// use polysem_concepts::{Context, petgraph};
    ///
    /// let graph = Context::from_crosses([("otter", "swims"), ("heron", "flies")]).to_graph();
    /// assert_eq!(petgraph::algo::connected_components(&graph), 2);
    /// assert_eq!(Context::from_graph(&graph)?.crosses().nonzero_count(), 2);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    pub fn to_graph(&self) -> UnGraph<Vertex, ()> {
        let [object_count, attribute_count] = self.crosses().shape();
        let edge_count = self.crosses().nonzero_count();
        let mut graph = UnGraph::with_capacity(object_count + attribute_count, edge_count);
        for label in self.objects().iter() {
            graph.add_node(Vertex::Object(label.into()));
        }
        for label in self.attributes().iter() {
            graph.add_node(Vertex::Attribute(label.into()));
        }
        for (object, row) in self.crosses().rows().enumerate() {
            for &attribute in row {
                graph.add_edge(
                    NodeIndex::new(object),
                    NodeIndex::new(object_count + attribute as usize),
                    (),
                );
            }
        }
        graph
    }

    /// Inverts [`to_graph`](Self::to_graph), ignoring the directions and weights of edges.
    ///
    /// # Errors
    ///
    /// Fails on an edge between two objects or two attributes.
    pub fn from_graph<E, D: EdgeType, I: IndexType>(
        graph: &Graph<Vertex, E, D, I>,
    ) -> Result<Self> {
        Self::from_bipartite_graph(graph, |(_, vertex)| vertex.clone())
    }

    /// Builds a context from any bipartite petgraph graph. `classify_node` gives the side and the
    /// label of each node. Each edge is a cross, whatever its direction and weight.
    ///
    /// ```
    /// use polysem_concepts::petgraph::graph::UnGraph;
    /// use polysem_concepts::{Context, Vertex};
    ///
    /// let purchases = UnGraph::<(), ()>::from_edges([(0, 2), (1, 2), (1, 3)]);
    /// let context = Context::from_bipartite_graph(&purchases, |(node, _)| match node.index() {
    ///     index @ 0..2 => Vertex::Object(format!("customer {index}")),
    ///     index => Vertex::Attribute(format!("product {index}")),
    /// })?;
    /// assert_eq!(context.crosses().row(1), [0, 1]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails on an edge between two objects or two attributes, and gives its index.
    pub fn from_bipartite_graph<G>(
        graph: G,
        mut classify_node: impl FnMut(G::NodeRef) -> Vertex,
    ) -> Result<Self>
    where
        G: IntoNodeReferences + IntoEdgeReferences + NodeIndexable,
    {
        let nodes =
            graph.node_references().map(|node| (graph.to_index(node.id()), classify_node(node)));
        let mut edges = graph
            .edge_references()
            .map(|edge| [edge.source(), edge.target()].map(|id| graph.to_index(id)));
        build_context(graph.node_bound(), nodes.collect(), &mut edges)
    }
}

/// The side of a node, and its index on that side.
#[derive(Clone, Copy)]
enum Member {
    Object(usize),
    Attribute(usize),
}

/// Builds a context from nodes and edges that are identified by indices below `node_bound`.
fn build_context(
    node_bound: usize,
    nodes: Vec<(usize, Vertex)>,
    edges: &mut dyn Iterator<Item = [usize; 2]>,
) -> Result<Context> {
    let mut objects = Vec::new();
    let mut attributes = Vec::new();
    let mut members = vec![None; node_bound];
    for (node_index, vertex) in nodes {
        match vertex {
            Vertex::Object(label) => {
                members[node_index] = Some(Member::Object(objects.len()));
                objects.push(label);
            }
            Vertex::Attribute(label) => {
                members[node_index] = Some(Member::Attribute(attributes.len()));
                attributes.push(label);
            }
        }
    }
    let mut rows = vec![Vec::new(); objects.len()];
    for (edge_index, [source, target]) in edges.enumerate() {
        match (members[source], members[target]) {
            (Some(Member::Object(object)), Some(Member::Attribute(attribute)))
            | (Some(Member::Attribute(attribute)), Some(Member::Object(object))) => {
                rows[object].push(attribute as u32)
            }
            ends => {
                let [source, target] = [ends.0, ends.1].map(|member| match member {
                    Some(Member::Object(index)) => format!("object {:?}", objects[index]),
                    Some(Member::Attribute(index)) => format!("attribute {:?}", attributes[index]),
                    None => "an unknown node".to_owned(),
                });
                let message =
                    format!("the graph is not bipartite: an edge joins {source} to {target}");
                return Err(Error::invalid_entry([edge_index], message));
            }
        }
    }
    let crosses = BinaryCsrMatrix::from_rows(rows, attributes.len());
    Context::new(Labels::from_iter(objects), Labels::from_iter(attributes), crosses)
}
