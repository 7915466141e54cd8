//! Forest plots: one point estimate and its interval per row.

use maud::{Markup, html};

use crate::svg::{
    Axis, MUTED_COLOUR, TEXT_COLOUR, build_svg, draw_line, draw_text, estimate_label_width,
    get_group_colour, round_px,
};

const ROW_HEIGHT: f64 = 24.0;
const WIDTH: f64 = 420.0;

/// A row for [`draw_intervals`].
#[derive(Clone, Copy, Debug)]
pub struct IntervalPlotRow<'a> {
    /// The row's label.
    pub name: &'a str,
    /// The lower bound, the estimate and the upper bound.
    pub values: [f64; 3],
}

/// Returns an SVG of `rows` on one axis, with the first row highlighted. Values that are not finite
/// are omitted.
pub fn draw_intervals(rows: &[IntervalPlotRow], axis_title: &str) -> Markup {
    let left = estimate_label_width(rows.iter().map(|row| row.name));
    let bottom = rows.len() as f64 * ROW_HEIGHT;
    let axis = Axis::new(rows.iter().flat_map(|row| row.values), [left + 8.0, left + WIDTH]);
    let body = html! {
        (axis.draw(bottom, axis_title))
        @for (index, row) in rows.iter().enumerate() {
            @let y = (index as f64 + 0.5) * ROW_HEIGHT;
            @let [lower_x, estimate_x, upper_x] = row.values.map(|value| axis.to_x(value));
            @let colour = if index == 0 { get_group_colour(0) } else { MUTED_COLOUR };
            (draw_text([left - 4.0, y], "end", TEXT_COLOUR, row.name))
            @if lower_x.is_finite() && upper_x.is_finite() {
                (draw_line([lower_x, y], [upper_x, y], colour, 2.0))
            }
            @if estimate_x.is_finite() {
                circle cx=(round_px(estimate_x)) cy=(y) r="4" fill=(colour) {
                    title { (format!("{:.3}", row.values[1])) }
                }
            }
        }
    };
    build_svg([left + WIDTH + 24.0, bottom + Axis::LABEL_HEIGHT], axis_title, body)
}
