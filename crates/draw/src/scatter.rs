//! Square scatter plots with the same scale on both axes.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::svg::{
    Axis, GRID_COLOUR, MUTED_COLOUR, TEXT_COLOUR, build_svg, draw_line, draw_text,
    get_group_colour, round_px,
};

const SIZE: f64 = 220.0;
const MARGIN: f64 = 56.0;
const TITLE_HEIGHT: f64 = 26.0;
/// The number of points on one pixel at which the opacity saturates.
const MAX_POINTS_PER_PIXEL: u8 = 3;

/// Returns an SVG scatter plot of the finite `points`, with the diagonal y = x. Points on the same
/// pixel are drawn once, with a higher opacity.
pub fn draw_scatter_plot(
    points: &[[f64; 2]],
    title: &str,
    [x_title, y_title]: [&str; 2],
) -> Markup {
    let axis = Axis::new(points.iter().flatten().copied(), [MARGIN, MARGIN + SIZE]);
    let to_y = |value: f64| SIZE + MARGIN - axis.to_x(value);
    let mut point_counts: BTreeMap<[i32; 2], u8> = BTreeMap::new();
    for &[x, y] in points.iter().filter(|point| point.iter().all(|value| value.is_finite())) {
        let pixel = [axis.to_x(x), to_y(y)].map(|coordinate| coordinate.round() as i32);
        let count = point_counts.entry(pixel).or_default();
        *count = (*count + 1).min(MAX_POINTS_PER_PIXEL);
    }
    let body = html! {
        g font-weight="bold" { (draw_text([MARGIN + SIZE / 2.0, 10.0], "middle", TEXT_COLOUR, title)) }
        g transform={"translate(0 " (TITLE_HEIGHT) ")"} {
            (axis.draw(SIZE, x_title))
            @for (value, label) in axis.ticks() {
                (draw_line([MARGIN, to_y(value)], [MARGIN + SIZE, to_y(value)], GRID_COLOUR, 1.0))
                (draw_text([MARGIN - 5.0, to_y(value)], "end", MUTED_COLOUR, &label))
            }
            g transform={"translate(8 " (round_px(SIZE / 2.0)) ") rotate(-90)"} {
                (draw_text([0.0, 0.0], "middle", MUTED_COLOUR, y_title))
            }
            (draw_line([MARGIN, SIZE], [MARGIN + SIZE, 0.0], MUTED_COLOUR, 1.0))
            @for count in 1..=MAX_POINTS_PER_PIXEL {
                path d=(format_dots(&point_counts, count)) stroke=(get_group_colour(0)) stroke-width="2"
                    stroke-linecap="round" stroke-opacity=(round_px(0.3 * f64::from(count))) {}
            }
        }
    };
    build_svg([MARGIN + SIZE + 24.0, TITLE_HEIGHT + SIZE + Axis::LABEL_HEIGHT], title, body)
}

/// Returns SVG path data with a dot for each pixel that has `count` points.
fn format_dots(point_counts: &BTreeMap<[i32; 2], u8>, count: u8) -> String {
    let pixels = point_counts.iter().filter(|&(_, &point_count)| point_count == count);
    pixels.map(|([x, y], _)| format!("M{x} {y}h0")).collect()
}
