//! Label placement, which scales a grid layout until no labels overlap.

use std::cmp::Ordering;

use polysem_io::Progress;
use rayon::prelude::*;
use unicode_width::UnicodeWidthChar;

use super::Diagram;
use super::anneal::anneal_layouts;
use super::layers::Graph;
use crate::svg::FONT_SIZE;

pub const NODE_RADIUS: f64 = 5.5;
const LINE_HEIGHT: f64 = 15.0;
const MIN_COLUMN_WIDTH: f64 = 27.0;
const MIN_LAYER_HEIGHT: f64 = 62.0;
const SPACING_GROWTH_FACTOR: f64 = 1.1;
/// The cost of an edge behind a label, in edge crossings.
const LABEL_CROSSING_COST: f64 = 1.2;
/// The cost of doubling the area, in edge crossings.
const AREA_DOUBLING_COST: f64 = 3.0;
/// The `area_ratio` above which the spacing grows only to remove overlaps.
const MAX_AREA_RATIO: f64 = 2.5;
/// The maximum ratio of the width of a diagram to its height.
const MAX_ASPECT_RATIO: f64 = 2.5;
const MARGIN: f64 = 10.0;
/// The minimum horizontal gap between labels.
const LABEL_PADDING: f64 = 4.0;
/// The minimum distance from a label to the centre of another node, which keeps it unambiguous.
const NODE_CLEARANCE: f64 = 2.0 * NODE_RADIUS + 3.0;
/// The distance by which an edge may enter a label without counting as a crossing.
const CROSSING_TOLERANCE: f64 = 1.5;
const CANDIDATE_COUNT: usize = 7;
const PLACEMENT_PASS_COUNT: usize = 3;

/// A rectangle as `[left, top, right, bottom]`.
type Rect = [f64; 4];

/// The pixel coordinates of the nodes and labels of a diagram.
#[derive(Default)]
pub struct Layout {
    pub size: [f64; 2],
    pub points: Vec<[f64; 2]>,
    pub edges: Vec<[usize; 2]>,
    pub labels: Vec<Label>,
}

#[derive(Clone)]
pub struct Label {
    pub node: usize,
    pub is_above: bool,
    pub lines: Vec<String>,
    pub bounds: Rect,
    /// The horizontal alignment of the lines: 0 is left, 0.5 is centred and 1 is right.
    pub alignment: f64,
    /// Whether an edge runs behind the label.
    pub is_crossed: bool,
}

impl Label {
    /// Returns each line with its anchor point, which is at the vertical centre of the line.
    pub fn anchored_lines(&self) -> impl Iterator<Item = ([f64; 2], &str)> {
        let [left, top, right, _] = self.bounds;
        let x = left + self.alignment * (right - left);
        let lines = self.lines.iter().enumerate();
        lines.map(move |(index, line)| ([x, top + (index as f64 + 0.5) * LINE_HEIGHT], &**line))
    }

    /// Returns the bounds and alignment of each position around a node, in order of preference.
    fn list_candidates(&self, [x, y]: [f64; 2]) -> [(Rect, f64); CANDIDATE_COUNT] {
        const NEAR: f64 = NODE_RADIUS + 2.0;
        const FAR: f64 = NODE_RADIUS + 12.0;
        let [left, top, right, bottom] = self.bounds;
        let width = right - left;
        let height = bottom - top;
        let offsets_and_alignments = [
            (0.0, NEAR, 0.5),
            (NEAR + 1.0, 0.0, 0.0),
            (-(NEAR + 1.0), 0.0, 1.0),
            (3.0, NEAR, 0.0),
            (-3.0, NEAR, 1.0),
            (FAR, 0.0, 0.0),
            (-FAR, 0.0, 1.0),
        ];
        offsets_and_alignments.map(|(dx, dy, alignment)| {
            let left = x + dx - alignment * width;
            let top = if self.is_above { y - dy - height } else { y + dy };
            ([left, top, left + width, top + height], alignment)
        })
    }
}

impl Diagram {
    /// Returns the annealed layout with the lowest cost after label placement.
    pub(super) fn compute_layout(&self) -> Layout {
        let mut labels = Vec::new();
        let mut label_widths = vec![[0.0; 2]; self.nodes.len()];
        for (node_index, node) in self.nodes.iter().enumerate() {
            for (side, lines) in self.format_labels(node).into_iter().enumerate() {
                if lines.is_empty() {
                    continue;
                }
                let width = lines.iter().map(|line| estimate_text_width(line)).fold(1.0, f64::max);
                labels.push(Label {
                    node: node_index,
                    is_above: side == 0,
                    bounds: [0.0, 0.0, width, lines.len() as f64 * LINE_HEIGHT],
                    lines,
                    alignment: 0.5,
                    is_crossed: false,
                });
                label_widths[node_index][side] =
                    ((width + 2.0 * LABEL_PADDING) / MIN_COLUMN_WIDTH) as f32;
            }
        }
        let graph = Graph::new(self.nodes.len(), self.collect_edges());
        let layouts: Vec<_> = anneal_layouts(&graph, &label_widths, &self.progress)
            .into_par_iter()
            .map(|(grid_cost, grid)| {
                let (label_cost, layout) = scale_grid(&grid, &graph.edges, &labels, &self.progress);
                (f64::from(grid_cost) + label_cost, layout)
            })
            .collect();
        let (_, layout) =
            layouts.into_iter().min_by(|(a, _), (b, _)| a.total_cmp(b)).unwrap_or_default();
        layout.crop_to_content()
    }
}

/// Increases the spacing of `grid` until no labels overlap, and further while that can lower the
/// cost. Returns the cost and the layout.
fn scale_grid(
    grid: &[[f32; 2]],
    edges: &[[usize; 2]],
    labels: &[Label],
    progress: &Progress,
) -> (f64, Layout) {
    let [left, top, right, bottom] =
        compute_bounds(grid.iter().map(|&[x, y]| [x, y, x, y].map(f64::from)));
    let min_spacing_ratio = (right - left) / (bottom - top).max(2.0) / MAX_ASPECT_RATIO;
    let try_spacing = |[dx, dy]: [f64; 2]| {
        let dy = dy.max(dx * min_spacing_ratio);
        let points = grid.iter().map(|&[x, y]| [f64::from(x) * dx, f64::from(y) * dy]);
        let mut layout = Layout {
            size: [0.0; 2],
            points: points.collect(),
            edges: edges.into(),
            labels: labels.into(),
        };
        Trial { conflicts: layout.position_labels(), spacing: [dx, dy], layout }
    };
    let mut trial = try_spacing([MIN_COLUMN_WIDTH, MIN_LAYER_HEIGHT]);
    let mut best_cost = f64::INFINITY;
    let mut best_layout = Layout::default();
    loop {
        let Trial { conflicts, spacing: [dx, dy], layout } = trial;
        if progress.is_cancelled() {
            return (0.0, layout);
        }
        let area_ratio = dx * dy / (MIN_COLUMN_WIDTH * MIN_LAYER_HEIGHT);
        let area_cost = AREA_DOUBLING_COST * area_ratio.log2();
        let cost = LABEL_CROSSING_COST * conflicts.crossing_count as f64 + area_cost;
        if conflicts.overlap_count == 0 && cost < best_cost {
            best_cost = cost;
            best_layout = layout;
        }
        if best_cost.is_finite() && (area_ratio > MAX_AREA_RATIO || best_cost <= area_cost) {
            return (best_cost, best_layout);
        }

        // Grow along the axis that lowers the penalty more, or along both if neither lowers it.
        let wider = try_spacing([dx * SPACING_GROWTH_FACTOR, dy]);
        let taller = try_spacing([dx, dy * SPACING_GROWTH_FACTOR]);
        let penalty = conflicts.penalty();
        trial = match wider.conflicts.penalty().cmp(&taller.conflicts.penalty()) {
            Ordering::Less if wider.conflicts.penalty() < penalty => wider,
            Ordering::Greater | Ordering::Equal if taller.conflicts.penalty() < penalty => taller,
            _ => try_spacing([dx * SPACING_GROWTH_FACTOR, dy * SPACING_GROWTH_FACTOR]),
        };
    }
}

struct Trial {
    conflicts: Conflicts,
    spacing: [f64; 2],
    layout: Layout,
}

#[derive(Clone, Copy, Default)]
struct Conflicts {
    /// The number of overlaps with other labels and with nodes.
    overlap_count: usize,
    /// The number of crossings by edges.
    crossing_count: usize,
}

impl Conflicts {
    fn penalty(self) -> usize {
        const OVERLAP_WEIGHT: usize = 100;
        OVERLAP_WEIGHT * self.overlap_count + self.crossing_count
    }
}

impl Layout {
    /// Moves each label in turn to its best candidate, in several passes. Returns the conflicts of
    /// the last pass.
    fn position_labels(&mut self) -> Conflicts {
        // Count each candidate's conflicts with nodes and edges, which do not move.
        let mut label_candidates = Vec::new();
        let mut regions = Vec::new();
        for label in &mut self.labels {
            let candidates = label.list_candidates(self.points[label.node]);
            (label.bounds, label.alignment) = candidates[0];
            let region = compute_bounds(candidates.iter().map(|&(bounds, _)| bounds));
            let region = pad_rect(region, LABEL_PADDING);
            let segments = self.edges.iter().map(|edge| edge.map(|node| self.points[node]));
            let segments: Vec<_> =
                segments.filter(|&segment| is_crossed(region, segment)).collect();
            let other_nodes =
                self.points.iter().enumerate().filter(|&(node, _)| node != label.node);
            let node_rects: Vec<_> = other_nodes
                .map(|(_, &[x, y])| pad_rect([x, y, x, y], NODE_CLEARANCE))
                .filter(|&rect| overlaps(rect, region))
                .collect();
            let fixed_conflicts = candidates.map(|(bounds, _)| Conflicts {
                overlap_count: node_rects.iter().filter(|&&rect| overlaps(rect, bounds)).count(),
                crossing_count: segments
                    .iter()
                    .filter(|&&segment| is_crossed(pad_rect(bounds, -CROSSING_TOLERANCE), segment))
                    .count(),
            });
            label_candidates.push((candidates, fixed_conflicts));
            regions.push(region);
        }

        // Two labels can overlap only if the regions of their candidates do.
        let mut nearby_labels: Vec<Vec<usize>> = Vec::with_capacity(regions.len());
        for (index, &region) in regions.iter().enumerate() {
            let others = (0..regions.len()).filter(|&other| other != index);
            nearby_labels.push(others.filter(|&other| overlaps(region, regions[other])).collect());
        }

        let mut total = Conflicts::default();
        for _ in 0..PLACEMENT_PASS_COUNT {
            total = Conflicts::default();
            for (index, (candidates, fixed_conflicts)) in label_candidates.iter().enumerate() {
                let (best_index, conflicts) = (0..CANDIDATE_COUNT)
                    .map(|candidate_index| {
                        let (bounds, _) = candidates[candidate_index];
                        let mut conflicts = fixed_conflicts[candidate_index];
                        conflicts.overlap_count +=
                            self.count_overlaps(bounds, &nearby_labels[index]);
                        (candidate_index, conflicts)
                    })
                    .min_by_key(|(_, conflicts)| conflicts.penalty())
                    .unwrap_or_default();
                let label = &mut self.labels[index];
                (label.bounds, label.alignment) = candidates[best_index];
                label.is_crossed = conflicts.crossing_count > 0;
                total.overlap_count += conflicts.overlap_count;
                total.crossing_count += conflicts.crossing_count;
            }
        }
        total
    }

    /// Counts the labels at `label_indices` that overlap a rectangle. Touching vertically is
    /// allowed.
    #[inline(always)]
    fn count_overlaps(&self, [left, top, right, bottom]: Rect, label_indices: &[usize]) -> usize {
        let padded = [left - LABEL_PADDING, top + 0.01, right + LABEL_PADDING, bottom - 0.01];
        label_indices.iter().filter(|&&index| overlaps(padded, self.labels[index].bounds)).count()
    }

    /// Sets `size` to that of the content plus the margins, and moves the origin to its top left.
    fn crop_to_content(mut self) -> Self {
        let node_rects = self.points.iter().map(|&[x, y]| pad_rect([x, y, x, y], NODE_RADIUS));
        let bounds = compute_bounds(node_rects.chain(self.labels.iter().map(|label| label.bounds)));
        let [left, top, right, bottom] = pad_rect(bounds, MARGIN);
        let corners = self.labels.iter_mut().flat_map(|label| label.bounds.as_chunks_mut::<2>().0);
        for point in corners.chain(&mut self.points) {
            *point = [point[0] - left, point[1] - top];
        }
        Self { size: [right - left, bottom - top], ..self }
    }
}

/// Returns an upper bound on the width of `text` in the common sans-serif fonts.
fn estimate_text_width(text: &str) -> f64 {
    let widths_in_ems = text.chars().map(|character| match character {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | '\'' => 0.32,
        'f' | 'r' | 't' | '-' | '(' | ')' | ':' | '/' => 0.41,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' | '0'..='9' => 0.63,
        'A'..='Z' => 0.76,
        _ => [0.0, 0.86, 1.08][character.width().unwrap_or(1).min(2)],
    });
    FONT_SIZE * widths_in_ems.sum::<f64>()
}

fn compute_bounds(rects: impl Iterator<Item = Rect>) -> Rect {
    rects
        .reduce(|[left, top, right, bottom], [x1, y1, x2, y2]| {
            [left.min(x1), top.min(y1), right.max(x2), bottom.max(y2)]
        })
        .unwrap_or_default()
}

fn pad_rect([left, top, right, bottom]: Rect, padding: f64) -> Rect {
    [left - padding, top - padding, right + padding, bottom + padding]
}

fn overlaps([left, top, right, bottom]: Rect, [x1, y1, x2, y2]: Rect) -> bool {
    left < x2 && x1 < right && top < y2 && y1 < bottom
}

/// Returns whether a segment, given from top to bottom, passes through a rectangle.
fn is_crossed([left, top, right, bottom]: Rect, segment: [[f64; 2]; 2]) -> bool {
    let [[from_x, from_y], [to_x, to_y]] = segment;
    let entry_y = top.max(from_y);
    let exit_y = bottom.min(to_y);
    let [entry_x, exit_x] =
        [entry_y, exit_y].map(|y| from_x + (to_x - from_x) * (y - from_y) / (to_y - from_y));
    entry_y < exit_y && entry_x.min(exit_x) < right && entry_x.max(exit_x) > left
}
