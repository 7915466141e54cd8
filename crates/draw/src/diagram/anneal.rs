//! Simulated annealing of a grid layout.

use fastrand::Rng;
use polysem_io::Progress;
use rayon::prelude::*;

use super::layers::{Graph, MIN_NODE_DISTANCE};

// Costs are in units of one edge crossing.
/// The cost of an edge through an unrelated node, which looks like two other edges.
const NODE_CROSSING_COST: f32 = 8.0;
/// The weight of an edge's squared horizontal length per layer.
const HORIZONTAL_LENGTH_COST: f32 = 0.03;
/// The weight of the squared number of layers that an edge spans.
const VERTICAL_LENGTH_COST: f32 = 0.15;
/// The cost of a diamond that is not a parallelogram.
const SKEW_COST: f32 = 0.3;
/// The cost per grid column by which two labels of a layer overlap.
const LABEL_OVERLAP_COST: f32 = 0.25;

/// The distance, in grid columns, below which an edge is considered to pass through a node.
const NODE_CLEARANCE: f32 = 0.45;
/// The approximate height of a layer, in grid columns.
const ASPECT_RATIO: f32 = 2.4;
/// The budget of intersection tests for all runs together.
const MAX_INTERSECTION_TESTS: usize = 800_000_000;
const MOVES_PER_NODE: usize = 1500;
const MAX_RUNS: usize = 32;
const MAX_TEMPERATURE: f32 = 2.0;
/// The ratio of the final temperature to the initial one.
const COOLING_RATIO: f32 = 0.01;

type Segment = [[f32; 2]; 2];

/// Returns the cost and the layout of each of several independent annealing runs. A layout has the
/// integer grid column and layer of each node. `label_widths` has the widths of the labels above
/// and below each node, in grid columns.
pub fn anneal_layouts(
    graph: &Graph,
    label_widths: &[[f32; 2]],
    progress: &Progress,
) -> Vec<(f32, Vec<[f32; 2]>)> {
    let node_count = graph.node_count();
    let edge_count = graph.edges.len();
    if node_count == 0 {
        return Vec::new();
    }
    // A move computes the cost twice, and may move two nodes. Each computation tests the node and
    // its incident edges (the mean degree) against all edges and nodes.
    let tests_per_move = 4 * (2 * edge_count / node_count + 1) * (edge_count + node_count);
    let move_budget = MAX_INTERSECTION_TESTS / tests_per_move;
    let full_move_count = MOVES_PER_NODE * node_count;
    let run_count = (move_budget / full_move_count).clamp(1, MAX_RUNS);
    let move_count = full_move_count.min(move_budget);
    // With few moves, a high temperature would only degrade the initial layout.
    let initial_temperature =
        MAX_TEMPERATURE * (move_budget as f32 / full_move_count as f32).min(1.0).sqrt();
    let diamonds = find_diamonds(graph);
    (0..run_count)
        .into_par_iter()
        .map(|seed| {
            let mut rng = Rng::with_seed(seed as u64);
            let points = graph.compute_initial_layout(&mut rng);
            let mut annealer = Annealer::new(graph, label_widths, &diamonds, points);
            for move_index in (0..move_count).take_while(|_| !progress.is_cancelled()) {
                let cooling = COOLING_RATIO.powf(move_index as f32 / move_count as f32);
                annealer.try_move(&mut rng, initial_temperature * cooling);
            }
            let nodes = (0..node_count).take_while(|_| !progress.is_cancelled());
            let divide_among_nodes = true;
            let cost: f32 = nodes.map(|node| annealer.compute_cost(node, divide_among_nodes)).sum();
            (cost, annealer.points)
        })
        .collect()
}

/// Returns the diamonds of each node: the cycles `[top, left, right, bottom]` whose top and bottom
/// are joined by exactly two paths of length 2.
fn find_diamonds(graph: &Graph) -> Vec<Vec<[usize; 4]>> {
    let mut diamonds = vec![Vec::new(); graph.node_count()];
    for (top, children) in graph.lower_neighbours.iter().enumerate() {
        let mut paths = Vec::new();
        for &child in children {
            paths.extend(graph.lower_neighbours[child].iter().map(|&bottom| (bottom, child)));
        }
        paths.sort_unstable();
        for paths in paths.chunk_by(|(bottom_a, _), (bottom_b, _)| bottom_a == bottom_b) {
            if let &[(bottom, left), (_, right)] = paths {
                let diamond = [top, left, right, bottom];
                for node in diamond {
                    diamonds[node].push(diamond);
                }
            }
        }
    }
    diamonds
}

struct Annealer<'a> {
    graph: &'a Graph,
    label_widths: &'a [[f32; 2]],
    diamonds: &'a [Vec<[usize; 4]>],
    points: Vec<[f32; 2]>,
    incident_edges: Vec<Vec<usize>>,
    /// The upper x, upper y, lower x and lower y of the edges, as separate arrays for
    /// vectorisation.
    edge_coordinates: [Vec<f32>; 4],
}

impl<'a> Annealer<'a> {
    fn new(
        graph: &'a Graph,
        label_widths: &'a [[f32; 2]],
        diamonds: &'a [Vec<[usize; 4]>],
        points: Vec<[f32; 2]>,
    ) -> Self {
        let mut incident_edges = vec![Vec::new(); graph.node_count()];
        for (edge_index, &edge) in graph.edges.iter().enumerate() {
            for node in edge {
                incident_edges[node].push(edge_index);
            }
        }
        let edge_coordinates = [(0, 0), (0, 1), (1, 0), (1, 1)]
            .map(|(end, axis)| graph.edges.iter().map(|edge| points[edge[end]][axis]).collect());
        Self { graph, label_widths, diamonds, points, incident_edges, edge_coordinates }
    }

    /// Moves a random node, or swaps it with the node at its destination. Reverts the move unless
    /// the Metropolis criterion accepts it.
    fn try_move(&mut self, rng: &mut Rng, temperature: f32) {
        let node = rng.usize(..self.points.len());
        let from @ [x, y] = self.points[node];
        // Propose an adjacent layer, the column of another node, or a nearby column.
        let to @ [to_x, to_y] = match rng.u8(..8) {
            0 => [x + rng.i8(-2..=2) as f32, y + if rng.bool() { 1.0 } else { -1.0 }],
            1 | 2 => [self.points[rng.usize(..self.points.len())][0], y],
            _ => [x + rng.i8(1..=3) as f32 * if rng.bool() { 1.0 } else { -1.0 }, y],
        };
        let upper = &self.graph.upper_neighbours[node];
        let lower = &self.graph.lower_neighbours[node];
        let preserves_order = upper.iter().all(|&other| self.points[other][1] < to_y)
            && lower.iter().all(|&other| self.points[other][1] > to_y);
        let colliding_node = (0..self.points.len()).find(|&other| {
            let [other_x, other_y] = self.points[other];
            other != node && other_y == to_y && (other_x - to_x).abs() < MIN_NODE_DISTANCE
        });
        // Swaps, sources and sinks stay within their layer.
        if !preserves_order
            || to == from
            || (to_y != y && (colliding_node.is_some() || upper.is_empty() || lower.is_empty()))
        {
            return;
        }
        let to = colliding_node.map_or(to, |other| self.points[other]);
        let mut cost_change = self.move_node(node, to);
        if let Some(other) = colliding_node {
            cost_change += self.move_node(other, from);
        }
        if cost_change > -temperature * rng.f32().ln() {
            self.set_position(node, from);
            if let Some(other) = colliding_node {
                self.set_position(other, to);
            }
        }
    }

    /// Moves `node`, and returns the change in cost.
    fn move_node(&mut self, node: usize, to: [f32; 2]) -> f32 {
        let divide_among_nodes = false;
        let old_cost = self.compute_cost(node, divide_among_nodes);
        self.set_position(node, to);
        self.compute_cost(node, divide_among_nodes) - old_cost
    }

    fn set_position(&mut self, node: usize, point @ [x, y]: [f32; 2]) {
        self.points[node] = point;
        for &edge in &self.incident_edges[node] {
            let [_, lower] = self.graph.edges[edge];
            let offset = 2 * usize::from(lower == node);
            self.edge_coordinates[offset][edge] = x;
            self.edge_coordinates[offset + 1][edge] = y;
        }
    }

    /// Returns the sum of the cost terms that involve `node`. With `divide_among_nodes`, each term
    /// is divided by the number of its nodes, so that the sum over all nodes is the total cost.
    fn compute_cost(&self, node: usize, divide_among_nodes: bool) -> f32 {
        let position = self.points[node];
        let [x1, y1, x2, y2] = &self.edge_coordinates;
        let iter_segments = || {
            (x1.iter().zip(y1).zip(x2.iter().zip(y2))).map(|((&a, &b), (&c, &d))| [[a, b], [c, d]])
        };

        // Edges through the node, and the crossings and lengths of its incident edges.
        let mut edge_crossing_count = 0;
        let mut node_crossing_count =
            count_true(iter_segments().map(|segment| passes_through(segment, position)));
        let mut length_cost = 0.0;
        for &edge in &self.incident_edges[node] {
            let segment @ [[from_x, from_y], [to_x, to_y]] =
                self.graph.edges[edge].map(|end| self.points[end]);
            edge_crossing_count +=
                count_true(iter_segments().map(|other| intersects(segment, other)));
            node_crossing_count +=
                count_true(self.points.iter().map(|&point| passes_through(segment, point)));
            length_cost += HORIZONTAL_LENGTH_COST * (to_x - from_x).powi(2) / (to_y - from_y)
                + VERTICAL_LENGTH_COST * (to_y - from_y).powi(2);
        }

        // Overlaps with the labels on the same side of the other nodes of the layer.
        let mut label_overlap = 0.0;
        for side in (0..2).filter(|&side| self.label_widths[node][side] > 0.0) {
            for (other, (point, widths)) in self.points.iter().zip(self.label_widths).enumerate() {
                if point[1] == position[1] && other != node && widths[side] > 0.0 {
                    let min_distance = widths[side].midpoint(self.label_widths[node][side]);
                    label_overlap += (min_distance - (point[0] - position[0]).abs()).max(0.0);
                }
            }
        }

        let skewed_count = count_true(self.diamonds[node].iter().map(|diamond| {
            let [top, left, right, bottom] = diamond.map(|corner| self.points[corner]);
            (0..2).any(|axis| top[axis] + bottom[axis] != left[axis] + right[axis])
        }));
        let costs_and_node_counts = [
            (edge_crossing_count as f32 + SKEW_COST * skewed_count as f32, 4.0),
            (NODE_CROSSING_COST * node_crossing_count as f32, 3.0),
            (length_cost + LABEL_OVERLAP_COST * label_overlap, 2.0),
        ];
        costs_and_node_counts
            .iter()
            .map(|&(cost, node_count)| if divide_among_nodes { cost / node_count } else { cost })
            .sum()
    }
}

#[inline(always)]
fn count_true(conditions: impl Iterator<Item = bool>) -> u32 {
    conditions.map(u32::from).sum()
}

/// Returns twice the signed area of the triangle of a segment and `point`.
#[inline(always)]
fn cross_product([[from_x, from_y], [to_x, to_y]]: Segment, [x, y]: [f32; 2]) -> f32 {
    (to_x - from_x) * (y - from_y) - (to_y - from_y) * (x - from_x)
}

#[inline(always)]
fn intersects(a: Segment, b: Segment) -> bool {
    (cross_product(a, b[0]) * cross_product(a, b[1]) < 0.0)
        & (cross_product(b, a[0]) * cross_product(b, a[1]) < 0.0)
}

#[inline(always)]
fn passes_through(segment: Segment, point @ [_, y]: [f32; 2]) -> bool {
    let [[from_x, from_y], [to_x, to_y]] = segment;
    let squared_length = ((to_x - from_x) / ASPECT_RATIO).powi(2) + (to_y - from_y).powi(2);
    (from_y < y)
        & (y < to_y)
        & (cross_product(segment, point).powi(2) < NODE_CLEARANCE.powi(2) * squared_length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anneal_layouts_draws_grid_graph_without_crossings() {
        let horizontal_edges = (0..12).filter(|node| node % 4 < 3).map(|node| [node, node + 1]);
        let mut edges: Vec<_> =
            horizontal_edges.chain((0..8).map(|node| [node, node + 4])).collect();
        edges.sort_unstable();
        let graph = Graph::new(12, edges);
        let layouts = anneal_layouts(&graph, &[[0.0; 2]; 12], &Progress::default());
        let (_, points) = layouts.iter().min_by(|(a, _), (b, _)| a.total_cmp(b)).unwrap();
        let segments: Vec<Segment> =
            graph.edges.iter().map(|edge| edge.map(|node| points[node])).collect();
        assert!(segments.iter().all(|[from, to]| from[1] < to[1]));
        assert!(segments.iter().all(|&a| segments.iter().all(|&b| !intersects(a, b))));
        assert!(intersects([[0.0, 0.0], [2.0, 1.0]], [[2.0, 0.0], [0.0, 1.0]]));
    }
}
