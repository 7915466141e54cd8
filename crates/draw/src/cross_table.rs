//! Cross tables with coloured blocks.

use maud::{Markup, html};

use crate::svg::{
    GRID_COLOUR, TEXT_COLOUR, build_svg, draw_text, estimate_label_width, get_group_colour,
    round_px,
};
use crate::text::sanitize_label;

const CELL_SIZE: f64 = 14.0;

/// A set of rows and a set of columns of a [`CrossTablePlot`], with a cross in every cell.
#[derive(Clone, Debug)]
pub struct CrossTableBlock {
    /// Indices into [`CrossTablePlot::row_labels`].
    pub row_indices: Vec<usize>,
    /// Indices into [`CrossTablePlot::column_labels`].
    pub column_indices: Vec<usize>,
    /// The index for [`get_group_colour`].
    pub group: usize,
}

/// A cross table. A cross has the colour of the first block that contains it, or grey if none does.
#[derive(Clone, Debug)]
pub struct CrossTablePlot<'a> {
    /// The row labels. The first row is bold and followed by a gap.
    pub row_labels: Vec<&'a str>,
    /// The column labels.
    pub column_labels: Vec<&'a str>,
    /// The row index and the column index of each cross.
    pub crosses: Vec<[usize; 2]>,
    /// The blocks.
    pub blocks: Vec<CrossTableBlock>,
}

impl CrossTablePlot<'_> {
    /// Returns the table as SVG.
    ///
    /// # Panics
    ///
    /// Panics if an index in `crosses` is out of range.
    pub fn draw(&self, description: &str) -> Markup {
        let left = estimate_label_width(self.row_labels.iter().copied());
        let top = estimate_label_width(self.column_labels.iter().copied());
        let to_x = |column: usize| left + column as f64 * CELL_SIZE;
        let to_y =
            |row: usize| top + row as f64 * CELL_SIZE + if row > 0 { CELL_SIZE / 2.0 } else { 0.0 };
        let body = html! {
            @for (row, label) in self.row_labels.iter().enumerate() {
                g font-weight=[(row == 0).then_some("bold")] {
                    (draw_text([left - 5.0, to_y(row) + CELL_SIZE / 2.0], "end", TEXT_COLOUR, label))
                }
            }
            @for (column, label) in self.column_labels.iter().enumerate() {
                @let x = to_x(column) + CELL_SIZE / 2.0;
                g transform={"translate(" (round_px(x)) " " (round_px(top - 5.0)) ") rotate(-90)"} {
                    (draw_text([0.0, 0.0], "start", TEXT_COLOUR, label))
                }
            }
            @for &[row, column] in &self.crosses {
                rect x=(round_px(to_x(column))) y=(round_px(to_y(row)))
                    width=(CELL_SIZE - 1.0) height=(CELL_SIZE - 1.0) fill=(self.find_colour(row, column)) {
                    title {
                        (sanitize_label(self.row_labels[row])) " × " (sanitize_label(self.column_labels[column]))
                    }
                }
            }
        };
        let width = to_x(self.column_labels.len() + 1);
        let height = to_y(self.row_labels.len()) + CELL_SIZE / 2.0;
        build_svg([width, height], description, body)
    }

    fn find_colour(&self, row: usize, column: usize) -> &'static str {
        self.blocks
            .iter()
            .find(|block| {
                block.row_indices.contains(&row) && block.column_indices.contains(&column)
            })
            .map_or(GRID_COLOUR, |block| get_group_colour(block.group))
    }
}
