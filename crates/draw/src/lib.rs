//! SVG plots and self-contained HTML pages.
//!
//! All output is built as [`Markup`], which escapes interpolated text.
//!
//! ```
//! use polysem_draw::{html, page};
//!
//! let text = page("<b>&", html! { p { "A heron." } }).into_string();
//! assert!(text.contains("<h1>&lt;b&gt;&amp;</h1><p>A heron.</p>"));
//! ```

mod cross_table;
mod dendrogram;
mod diagram;
mod histogram;
mod intervals;
mod page;
mod panels;
mod scatter;
mod svg;
mod text;
mod tree;
mod wireframe;

pub use cross_table::{CrossTableBlock, CrossTablePlot};
pub use dendrogram::{DendrogramPlot, DendrogramPlotLeaf, DendrogramPlotMerge};
pub use diagram::{Diagram, DiagramNode};
pub use histogram::draw_histograms;
pub use intervals::{IntervalPlotRow, draw_intervals};
pub use maud::{Markup, html};
pub use page::page;
pub use panels::draw_side_by_side;
pub use scatter::draw_scatter_plot;
pub use svg::get_group_colour;
pub use text::is_unprintable;
pub use tree::{TreePlotNode, draw_tree};
pub use wireframe::Wireframe;
