//! Viewpoint selection and hidden-edge detection.

use std::f64::consts::TAU;

use super::{Point3, compute_segment_distance};

/// The number of azimuths to try.
const AZIMUTH_COUNT: u32 = 120;
/// The elevation of the viewpoint above the base, in radians.
const ELEVATION: f64 = 0.36;
/// The maximum number of points for which faces are drawn and the azimuth is optimised.
const MAX_SOLID_POINTS: usize = 12;
/// The ratio of `cost` to `best_cost` below which a view replaces the best one. It is less than 1,
/// so that rounding errors cannot decide between symmetric views.
const IMPROVEMENT_THRESHOLD: f64 = 0.999;
/// Added to each relative distance, so that an overlap has a finite cost.
const DISTANCE_SMOOTHING: f64 = 0.05;

// Coordinate planes, as pairs of axis indices.
const XY_PLANE: [usize; 2] = [0, 1];
const XZ_PLANE: [usize; 2] = [0, 2];
const YZ_PLANE: [usize; 2] = [1, 2];

/// Rotates `points` so that the first edge is parallel to the x axis and the second to the xy
/// plane. Then reflects them so that the centroid is on the positive y and z sides of the first
/// edge.
pub fn align_to_axes(points: &[Point3], edges: &[[usize; 2]]) -> Vec<Point3> {
    let mut points = points.to_vec();
    for (&[from, to], planes) in edges.iter().zip([&[XY_PLANE, XZ_PLANE][..], &[YZ_PLANE]]) {
        for &plane in planes {
            let [dx, dy] = plane.map(|axis| points[to][axis] - points[from][axis]);
            let angle = dy.atan2(dx);
            for point in &mut points {
                *point = rotate_point(*point, plane, -angle);
            }
        }
    }
    let origin = edges.first().map_or([0.0; 3], |&[from, _]| points[from]);
    for axis in [1, 2] {
        let sign = points.iter().map(|point| point[axis] - origin[axis]).sum::<f64>().signum();
        for point in &mut points {
            point[axis] *= sign;
        }
    }
    points
}

/// Returns `points` in view coordinates, with z towards the viewer, for the azimuth at which the
/// points and edges are farthest apart.
pub fn select_view(points: &[Point3], edges: &[[usize; 2]]) -> Vec<Point3> {
    let points = align_to_axes(points, edges);
    let view_count = if points.len() > MAX_SOLID_POINTS { 1 } else { AZIMUTH_COUNT };
    let mut best_view = Vec::new();
    let mut best_cost = f64::INFINITY;
    for view_index in 0..view_count {
        let azimuth = TAU * f64::from(view_index) / f64::from(AZIMUTH_COUNT);
        let view = Vec::from_iter(points.iter().map(|&point| {
            rotate_point(rotate_point(point, XY_PLANE, azimuth), YZ_PLANE, ELEVATION - TAU / 4.0)
        }));
        let cost = compute_overlap_cost(&view, edges);
        if view_index == 0 || cost < IMPROVEMENT_THRESHOLD * best_cost {
            best_view = view;
            best_cost = cost;
        }
    }
    best_view
}

/// Rotates `point` by `angle` radians in the plane of two axes.
fn rotate_point(mut point: Point3, [first_axis, second_axis]: [usize; 2], angle: f64) -> Point3 {
    let (sin, cos) = angle.sin_cos();
    let [a, b] = [point[first_axis], point[second_axis]];
    point[first_axis] = a * cos - b * sin;
    point[second_axis] = a * sin + b * cos;
    point
}

/// Returns the sum of the inverse fourth powers of the projected distances from each point to the
/// other points and edges.
fn compute_overlap_cost(points: &[Point3], edges: &[[usize; 2]]) -> f64 {
    let project = |index: usize| [points[index][0], points[index][1]];
    let scale = points.iter().flatten().map(|x| x.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let mut cost = 0.0;
    // A point is a segment of length 0.
    for segment in edges.iter().copied().chain((0..points.len()).map(|index| [index, index])) {
        for index in (0..points.len()).filter(|index| !segment.contains(index)) {
            let distance = compute_segment_distance(project(index), segment.map(project));
            cost += (distance / scale + DISTANCE_SMOOTHING).powi(-4);
        }
    }
    cost
}

/// Returns all triples of point indices, whose triangles cover the projected convex hull.
pub fn list_triangles(point_count: usize) -> Vec<[usize; 3]> {
    let count = if point_count > MAX_SOLID_POINTS { 0 } else { point_count };
    (0..count).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c]))).collect()
}

/// Returns whether the midpoint of `edge` is behind the triangle `face`, in view coordinates.
pub fn is_occluded(points: &[Point3], edge: &[usize; 2], face: &[usize; 3]) -> bool {
    const TOLERANCE: f64 = 1e-6;
    let midpoint = [0, 1, 2].map(|axis| points[edge[0]][axis].midpoint(points[edge[1]][axis]));
    let [a, b, c] = face.map(|index| [0, 1, 2].map(|axis| points[index][axis] - midpoint[axis]));
    // The barycentric coordinates of the projected midpoint interpolate the depth of the face.
    let areas = [[b, c], [c, a], [a, b]].map(|[p, q]| p[0] * q[1] - p[1] * q[0]);
    let weights = areas.map(|area| area / areas.iter().sum::<f64>());
    let depth = weights[0] * a[2] + weights[1] * b[2] + weights[2] * c[2];
    weights.iter().all(|&weight| weight > -TOLERANCE) && depth > TOLERANCE * a[0].hypot(a[1])
}
