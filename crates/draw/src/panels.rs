//! Multi-panel figures.

use maud::{Markup, html};

use crate::svg::{MUTED_COLOUR, build_svg, round_px};

/// Returns one SVG with `panels` from left to right. Each must be an SVG drawn by this crate.
pub fn draw_side_by_side(panels: &[Markup], description: &str) -> Markup {
    let mut offsets = Vec::new();
    let mut width = 0.0;
    let mut height = 0.0;
    for panel in panels {
        let [panel_width, panel_height] = parse_size(panel);
        offsets.push(round_px(width));
        width += panel_width;
        height = panel_height.max(height);
    }
    let body = html! {
        rect width="100%" height="100%" fill="#fff" {}
        @for (index, (panel, x)) in panels.iter().zip(offsets).enumerate() {
            g transform={"translate(" (x) ")"} { (panel) }
            @if index > 0 { line x1=(x) x2=(x) y2="100%" stroke=(MUTED_COLOUR) stroke-width="0.5" {} }
        }
    };
    build_svg([width, height], description, body)
}

/// Returns the first `width` and `height` attributes of `svg`, or 0 for a missing one.
fn parse_size(svg: &Markup) -> [f64; 2] {
    [" width=\"", " height=\""].map(|prefix| {
        let value = svg.0.split_once(prefix).and_then(|(_, rest)| rest.split_once('"'));
        value.and_then(|(number, _)| number.parse().ok()).unwrap_or(0.0)
    })
}
