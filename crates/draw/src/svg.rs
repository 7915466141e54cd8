//! SVG primitives, colours and axes.

use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

use crate::text::sanitize_label;

pub const FONT_SIZE: f64 = 12.0;
pub const TEXT_COLOUR: &str = "#1c1e21";
pub const MUTED_COLOUR: &str = "#5b616b";
pub const GRID_COLOUR: &str = "#d8dbe0";

/// Returns the colour of the group with index `group`. The first seven are the colour-blind-safe
/// palette of Okabe and Ito, and the colours repeat after ten.
pub fn get_group_colour(group: usize) -> &'static str {
    const COLOURS: [&str; 10] = [
        "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#b8ac1e", "#6a3d9a",
        "#8c564b", "#404040",
    ];
    COLOURS[group % COLOURS.len()]
}

/// Returns a padded width that fits the longest of `labels` in any common sans-serif font.
pub fn estimate_label_width<'a>(labels: impl IntoIterator<Item = &'a str>) -> f64 {
    const EMS_PER_COLUMN: f64 = 0.68;
    let column_count = labels.into_iter().map(UnicodeWidthStr::width).max().unwrap_or(0);
    (column_count + 2) as f64 * EMS_PER_COLUMN * FONT_SIZE
}

/// Rounds `coordinate` to a tenth of a pixel.
pub fn round_px(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}

/// Wraps `body` in an `svg` element whose accessible name is `description`.
pub fn build_svg([width, height]: [f64; 2], description: &str, body: Markup) -> Markup {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(round_px(width)) height=(round_px(height))
            viewBox={"0 0 " (round_px(width)) " " (round_px(height))}
            role="img" aria-label=(sanitize_label(description))
            font-family="system-ui, sans-serif" font-size=(FONT_SIZE) fill=(TEXT_COLOUR) { (body) }
    }
}

/// Draws `text` vertically centred on `y`, with its `anchor` at `x`.
pub fn draw_text([x, y]: [f64; 2], anchor: &str, fill: &str, text: &str) -> Markup {
    html! {
        text x=(round_px(x)) y=(round_px(y)) dy="0.35em" text-anchor=(anchor) fill=(fill) {
            (sanitize_label(text))
        }
    }
}

pub fn draw_line([x1, y1]: [f64; 2], [x2, y2]: [f64; 2], stroke: &str, width: f64) -> Markup {
    html! {
        line x1=(round_px(x1)) y1=(round_px(y1)) x2=(round_px(x2)) y2=(round_px(y2))
            stroke=(stroke) stroke-width=(width) stroke-linecap="round" {}
    }
}

/// A horizontal linear axis, with ticks at multiples of 1, 2 or 5 times a power of ten.
pub struct Axis {
    /// The ticks, as multiples of `step`.
    ticks: std::ops::RangeInclusive<i64>,
    step: f64,
    /// The x coordinates of the first and the last tick.
    x_range: [f64; 2],
}

impl Axis {
    /// The height that [`draw`](Self::draw) needs below `bottom`.
    pub const LABEL_HEIGHT: f64 = 40.0;
    const TARGET_STEP_COUNT: f64 = 5.0;
    /// The lowest upper bound of an axis, which keeps its range from being empty.
    const MIN_UPPER_BOUND: f64 = 1e-12;

    /// Returns an axis that spans 0 and all finite `values`, with its minimum at `x_range[0]`.
    pub fn new(values: impl Iterator<Item = f64>, x_range: [f64; 2]) -> Self {
        let mut min = 0.0;
        let mut max = Self::MIN_UPPER_BOUND;
        for value in values.filter(|value| value.is_finite()) {
            min = value.min(min);
            max = value.max(max);
        }
        let min_step = (max - min) / Self::TARGET_STEP_COUNT;
        let power = 10f64.powf(min_step.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|digit| digit * power);
        let step = steps.into_iter().find(|&step| step >= min_step).unwrap_or(10.0 * power);
        Self { ticks: (min / step).floor() as i64..=(max / step).ceil() as i64, step, x_range }
    }

    pub fn to_x(&self, value: f64) -> f64 {
        let first_tick = *self.ticks.start() as f64;
        let last_tick = *self.ticks.end() as f64;
        let [start, end] = self.x_range;
        start + (value / self.step - first_tick) / (last_tick - first_tick) * (end - start)
    }

    /// Returns the value and the label of each tick.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimal_count = (-self.step.log10().floor()).max(0.0) as usize;
        self.ticks.clone().map(move |tick| {
            let value = tick as f64 * self.step;
            let label = match decimal_count {
                0..=3 => format!("{value:.decimal_count$}"),
                _ if value == 0.0 => "0".to_owned(),
                _ => format!("{value:.1e}"),
            };
            (value, label)
        })
    }

    /// Draws grid lines from y = 0 to `bottom`, with the tick labels and `title` below them.
    pub fn draw(&self, bottom: f64, title: &str) -> Markup {
        let centre_x = self.x_range[0].midpoint(self.x_range[1]);
        html! {
            @for (value, label) in self.ticks() {
                @let x = self.to_x(value);
                (draw_line([x, 0.0], [x, bottom], GRID_COLOUR, 1.0))
                (draw_text([x, bottom + 10.0], "middle", MUTED_COLOUR, &label))
            }
            (draw_text([centre_x, bottom + 28.0], "middle", MUTED_COLOUR, title))
        }
    }
}
