//! Wireframes: labelled points and edges in two or three dimensions.

mod labels;
mod view;

use maud::{Markup, html};

use crate::svg::{
    MUTED_COLOUR, TEXT_COLOUR, build_svg, draw_text, estimate_label_width, get_group_colour,
    round_px,
};

/// The length of the longer side of the points' bounding box, in pixels.
const SIZE: f64 = 240.0;
const TITLE_HEIGHT: f64 = 26.0;
const VERTICAL_MARGIN: f64 = 32.0;

type Point2 = [f64; 2];
type Point3 = [f64; 3];

#[derive(PartialEq)]
enum Style {
    Flat,
    /// Shaded faces, with hidden edges dashed.
    Solid,
}

/// A figure of labelled points and edges.
#[derive(Clone, Copy, Debug)]
pub struct Wireframe<'a> {
    /// The coordinates of the points, on any scale.
    pub points: &'a [[f64; 3]],
    /// The label of each point.
    pub labels: &'a [&'a str],
    /// The edges, as pairs of indices into `points`.
    pub edges: &'a [[usize; 2]],
}

impl Wireframe<'_> {
    /// Returns an SVG of the first two coordinates.
    pub fn draw_flat(&self, title: &str) -> Markup {
        self.draw(self.points, Style::Flat, title)
    }

    /// Returns an SVG of the first two coordinates, rotated so that the first edge is the base.
    pub fn draw_upright(&self, title: &str) -> Markup {
        let projected_points = Vec::from_iter(self.points.iter().map(|&[x, y, _]| [x, y, 0.0]));
        let base_edges = &self.edges[..self.edges.len().min(1)];
        self.draw(&view::align_to_axes(&projected_points, base_edges), Style::Flat, title)
    }

    /// Returns an SVG of the solid whose base contains the first two edges. Hidden edges are
    /// dashed.
    pub fn draw_solid(&self, title: &str) -> Markup {
        self.draw(&view::select_view(self.points, self.edges), Style::Solid, title)
    }

    fn draw(&self, points: &[Point3], style: Style, title: &str) -> Markup {
        let [min_x, max_x] = compute_range(points, 0);
        let [min_y, max_y] = compute_range(points, 1);
        let scale = SIZE / (max_x - min_x).max(max_y - min_y);
        // The scale is infinite if all points coincide.
        let scale = if scale.is_finite() { scale } else { 0.0 };
        let horizontal_margin = estimate_label_width(self.labels.iter().copied());
        let min_width = 0.85 * estimate_label_width([title]);
        let width = (scale * (max_x - min_x) + 2.0 * horizontal_margin).max(min_width);
        let height = TITLE_HEIGHT + scale * (max_y - min_y) + 2.0 * VERTICAL_MARGIN;
        let positions = Vec::from_iter(points.iter().map(|[x, y, _]| {
            [
                width / 2.0 + scale * (x - min_x.midpoint(max_x)),
                TITLE_HEIGHT + VERTICAL_MARGIN + scale * (max_y - y),
            ]
        }));
        let faces =
            if style == Style::Solid { view::list_triangles(points.len()) } else { Vec::new() };
        let label_centres = labels::position_labels(&positions, self.labels, self.edges);
        let colour = get_group_colour(0);
        let body = html! {
            rect width="100%" height="100%" fill="#fff" {}
            g font-weight="bold" { (draw_text([width / 2.0, 12.0], "middle", TEXT_COLOUR, title)) }
            g fill=(colour) stroke=(colour) opacity="0.08" {
                @for face in &faces { path d=(format_path(&positions, face)) {} }
            }
            @for edge in self.edges {
                @let path_data = format_path(&positions, edge);
                @if faces.iter().any(|face| view::is_occluded(points, edge, face)) {
                    path d=(path_data) stroke=(MUTED_COLOUR) stroke-dasharray="4 4" {}
                } @else {
                    path d=(path_data) stroke=(colour) stroke-width="2" stroke-linecap="round" {}
                }
            }
            @for &[x, y] in &positions {
                circle cx=(round_px(x)) cy=(round_px(y)) r="4" fill=(get_group_colour(1)) {}
            }
            g stroke="#fff" stroke-width="3" paint-order="stroke" {
                @for (centre, label) in label_centres.into_iter().zip(self.labels) {
                    (draw_text(centre, "middle", TEXT_COLOUR, label))
                }
            }
        };
        build_svg([width, height], title, body)
    }
}

/// Returns the SVG path data of the polyline through the `positions` at `indices`.
fn format_path(positions: &[Point2], indices: &[usize]) -> String {
    let mut path_data = "M".to_owned();
    for &index in indices {
        let [x, y] = positions[index].map(round_px);
        path_data += &format!("{x} {y} ");
    }
    path_data
}

/// Returns the minimum and the maximum coordinate along `axis`, or zeros if there are no points.
fn compute_range(points: &[Point3], axis: usize) -> [f64; 2] {
    let values = points.iter().map(|point| point[axis]);
    [values.clone().reduce(f64::min), values.reduce(f64::max)].map(Option::unwrap_or_default)
}

fn compute_segment_distance(point: Point2, [[from_x, from_y], to]: [Point2; 2]) -> f64 {
    let [[dx, dy], [offset_x, offset_y]] = [to, point].map(|[x, y]| [x - from_x, y - from_y]);
    let squared_length = (dx.powi(2) + dy.powi(2)).max(f64::MIN_POSITIVE);
    let dot_product = dx * offset_x + dy * offset_y;
    let t = (dot_product / squared_length).clamp(0.0, 1.0);
    (offset_x - t * dx).hypot(offset_y - t * dy)
}
