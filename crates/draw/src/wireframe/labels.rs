//! Greedy placement of point labels.

use std::f64::consts::TAU;

use super::{Point2, compute_segment_distance};
use crate::svg::{FONT_SIZE, estimate_label_width};

const DIRECTION_COUNT: u32 = 8;
/// The distance between a point and its label.
const LABEL_DISTANCE: f64 = 7.0;
/// Scales the cost of a label at the same height as its point, where it is least ambiguous.
const HORIZONTAL_COST_FACTOR: f64 = 0.7;
/// Added to each distance, so that an overlap has a finite cost.
const DISTANCE_SMOOTHING: f64 = 2.0;

/// Returns the centre of each label. Of the candidates around its point, each label takes the one
/// farthest from the edges, the other points and the earlier labels.
pub fn position_labels(points: &[Point2], labels: &[&str], edges: &[[usize; 2]]) -> Vec<Point2> {
    // Obstacles are segments, and a point is a segment of length 0.
    let mut obstacles = Vec::from_iter(edges.iter().map(|edge| edge.map(|index| points[index])));
    obstacles.extend(points.iter().map(|&point| [point; 2]));
    let mut centres = Vec::new();
    for (&point @ [x, y], &label) in points.iter().zip(labels) {
        // `estimate_label_width([])` is the padding alone, so the difference is the text width.
        let half_width = 0.48 * (estimate_label_width([label]) - estimate_label_width([]));
        let candidates = (0..DIRECTION_COUNT).map(|direction| {
            let (sin, cos) = (TAU * f64::from(direction) / f64::from(DIRECTION_COUNT)).sin_cos();
            let centre = [
                x + cos.round() * half_width + cos * LABEL_DISTANCE,
                y + sin.round() * FONT_SIZE / 2.0 + sin * LABEL_DISTANCE,
            ];
            (compute_cost(point, centre, half_width, &obstacles), centre)
        });
        let centre =
            candidates.min_by(|(a, _), (b, _)| a.total_cmp(b)).map_or(point, |(_, centre)| centre);

        // The top and the bottom of the text are obstacles for later labels.
        let [left, .., right] = sample_midline(centre, half_width);
        for offset in [-0.3, 0.3] {
            obstacles.push([left, right].map(|[x, y]| [x, y + offset * FONT_SIZE]));
        }
        centres.push(centre);
    }
    centres
}

/// Returns the sum of the inverse squared distances from the label of `point` to `obstacles`.
fn compute_cost(point: Point2, centre: Point2, half_width: f64, obstacles: &[[Point2; 2]]) -> f64 {
    let mut cost = 0.0;
    for sample in sample_midline(centre, half_width) {
        for &segment in obstacles.iter().filter(|&&segment| segment != [point; 2]) {
            cost += (compute_segment_distance(sample, segment) + DISTANCE_SMOOTHING).powi(-2);
        }
    }
    if (centre[1] - point[1]).abs() < 1.0 { HORIZONTAL_COST_FACTOR * cost } else { cost }
}

/// Returns evenly spaced points on the horizontal midline of a label.
fn sample_midline([x, y]: Point2, half_width: f64) -> [Point2; 5] {
    [-1.0, -0.5, 0.0, 0.5, 1.0].map(|t| [x + t * half_width, y])
}
