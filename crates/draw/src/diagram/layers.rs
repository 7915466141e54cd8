//! The initial layout: layer assignment and Sugiyama's barycentre heuristic.

/// The number of barycentre sweeps over all layers.
const SWEEP_COUNT: usize = 24;
/// The factor that converts a barycentre to a fixed-point sort key.
const BARYCENTRE_SCALE: f32 = 1024.0;
/// The exponent of `size_ratio` in the spacing of a layer. Smaller layers get wider spacing, which
/// rounds the outline of the diagram.
const SPACING_EXPONENT: f32 = 0.4;
/// The minimum distance between two nodes of a layer, so that a node can be centred above a pair.
pub const MIN_NODE_DISTANCE: f32 = 2.0;

/// A directed acyclic graph whose nodes are in topological order from the top.
pub struct Graph {
    /// Each edge as `[upper, lower]`, in ascending order of `upper`.
    pub edges: Vec<[usize; 2]>,
    pub upper_neighbours: Vec<Vec<usize>>,
    pub lower_neighbours: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(node_count: usize, edges: Vec<[usize; 2]>) -> Self {
        let mut upper_neighbours = vec![Vec::new(); node_count];
        let mut lower_neighbours = vec![Vec::new(); node_count];
        for &[upper, lower] in &edges {
            lower_neighbours[upper].push(lower);
            upper_neighbours[lower].push(upper);
        }
        Self { edges, upper_neighbours, lower_neighbours }
    }

    pub fn node_count(&self) -> usize {
        self.upper_neighbours.len()
    }

    /// Returns the layer of each node, counted from the top: its longest-path depth, or, if there
    /// is a single sink, the middle of its feasible range of layers.
    pub fn assign_layers(&self) -> Vec<usize> {
        let mut depths = vec![0; self.node_count()];
        for &[upper, lower] in &self.edges {
            depths[lower] = depths[lower].max(depths[upper] + 1);
        }
        let mut heights = vec![0; self.node_count()];
        for &[upper, lower] in self.edges.iter().rev() {
            heights[upper] = heights[upper].max(heights[lower] + 1);
        }
        if self.lower_neighbours.iter().filter(|lower| lower.is_empty()).count() > 1 {
            return depths;
        }
        let max_depth = depths.iter().copied().max().unwrap_or(0);
        depths.iter().zip(heights).map(|(depth, height)| (depth + max_depth - height) / 2).collect()
    }

    /// Returns integer coordinates for each node, by barycentre sweeps from a random order.
    pub fn compute_initial_layout(&self, rng: &mut fastrand::Rng) -> Vec<[f32; 2]> {
        let node_layers = self.assign_layers();
        let mut layers = vec![Vec::new(); node_layers.iter().max().map_or(0, |last| last + 1)];
        for (node, &layer) in node_layers.iter().enumerate() {
            layers[layer].push(node);
        }
        let max_layer_size = layers.iter().map(Vec::len).max().unwrap_or(0);
        let mut points: Vec<_> = node_layers.iter().map(|&layer| [0.0, layer as f32]).collect();
        for layer in &mut layers {
            rng.shuffle(layer);
            space_evenly(layer, max_layer_size, &mut points);
        }
        for _ in 0..SWEEP_COUNT {
            for layer in &mut layers {
                layer.sort_by_cached_key(|&node| {
                    (BARYCENTRE_SCALE * self.compute_barycentre(node, &points)) as i64
                });
                space_evenly(layer, max_layer_size, &mut points);
            }
            // Sweeps alternate between downwards and upwards.
            layers.reverse();
        }
        points
    }

    /// Returns the mean x coordinate of the neighbours of `node`, or 0 if it has none.
    fn compute_barycentre(&self, node: usize, points: &[[f32; 2]]) -> f32 {
        let neighbours = self.upper_neighbours[node].iter().chain(&self.lower_neighbours[node]);
        let sum: f32 = neighbours.clone().map(|&neighbour| points[neighbour][0]).sum();
        sum / neighbours.count().max(1) as f32
    }
}

/// Assigns evenly spaced integer x coordinates, centred on 0, to the nodes of `layer` in order.
fn space_evenly(layer: &[usize], max_layer_size: usize, points: &mut [[f32; 2]]) {
    let size_ratio = max_layer_size as f32 / layer.len() as f32;
    let spacing = MIN_NODE_DISTANCE * size_ratio.powf(SPACING_EXPONENT);
    for (index, &node) in layer.iter().enumerate() {
        points[node][0] = (spacing * (index as f32 - (layer.len() - 1) as f32 / 2.0) + 0.5).floor();
    }
}
