//! Overlaid histograms.

use maud::{Markup, html};

use crate::svg::{Axis, TEXT_COLOUR, build_svg, draw_line, draw_text, get_group_colour, round_px};

const WIDTH: f64 = 430.0;
const HEIGHT: f64 = 170.0;
const MARGIN: f64 = 18.0;
const TITLE_HEIGHT: f64 = 26.0;
const BIN_COUNT: usize = 72;

/// Returns an SVG of overlaid histograms of the named `samples`, normalised to equal areas.
pub fn draw_histograms(samples: &[(&str, &[f64])], title: &str, axis_title: &str) -> Markup {
    let values = samples.iter().flat_map(|&(_, values)| values).copied();
    let axis = Axis::new(values, [MARGIN, MARGIN + WIDTH]);
    let histograms = Vec::from_iter(samples.iter().map(|(_, values)| compute_bins(values, &axis)));
    let max_proportion = histograms.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let body = html! {
        g font-weight="bold" { (draw_text([MARGIN + WIDTH / 2.0, 10.0], "middle", TEXT_COLOUR, title)) }
        g transform={"translate(0 " (TITLE_HEIGHT) ")"} {
            (axis.draw(HEIGHT, axis_title))
            @for (index, (bins, (name, _))) in histograms.iter().zip(samples).enumerate() {
                @let colour = get_group_colour(index);
                @let legend_y = 10.0 + 16.0 * index as f64;
                path d=(format_outline(bins, max_proportion)) stroke=(colour) stroke-width="1.5"
                    fill=(colour) fill-opacity="0.12" {}
                (draw_line([MARGIN + 6.0, legend_y], [MARGIN + 20.0, legend_y], colour, 3.0))
                (draw_text([MARGIN + 26.0, legend_y], "start", TEXT_COLOUR, name))
            }
        }
    };
    build_svg([WIDTH + 2.0 * MARGIN, TITLE_HEIGHT + HEIGHT + Axis::LABEL_HEIGHT], title, body)
}

/// Returns the proportion of `values` in each bin.
fn compute_bins(values: &[f64], axis: &Axis) -> [f64; BIN_COUNT] {
    let mut bins = [0.0; BIN_COUNT];
    for &value in values.iter().filter(|value| value.is_finite()) {
        let bin_index = (axis.to_x(value) - MARGIN) / WIDTH * BIN_COUNT as f64;
        bins[(bin_index as usize).min(BIN_COUNT - 1)] += 1.0 / values.len() as f64;
    }
    bins
}

/// Returns the SVG path data of a histogram in which `max_proportion` has the full height.
fn format_outline(bins: &[f64; BIN_COUNT], max_proportion: f64) -> String {
    let steps = (1..).zip(bins).map(|(bin_number, proportion)| {
        let top = HEIGHT * (1.0 - proportion / max_proportion);
        let right = MARGIN + WIDTH * f64::from(bin_number) / BIN_COUNT as f64;
        format!("V{}H{}", round_px(top), round_px(right))
    });
    format!("M{MARGIN} {HEIGHT}{}V{HEIGHT}", String::from_iter(steps))
}
