//! Results that are a sequence of tables and figures.

use std::{fmt, io};

use itertools::Itertools;
use ndarray::ArrayView2;
use polysem_draw::{Markup, html, page};
use polysem_io::Output;
use polysem_io::table::{Separator, TableWriter};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::{Estimate, StudyResults};

/// The maximum column count at the normal font size. A wider table gets a smaller font.
const MAX_FULL_SIZE_COLUMNS: usize = 12;

/// The results of a study of geometry. `Display` prints the main tables.
#[derive(Clone, Debug)]
pub struct TabularResults {
    title: &'static str,
    /// The tables and figures.
    pub sections: Vec<ReportSection>,
    /// The values in the tables, as a JSON object.
    pub values: Value,
    item_header: Vec<&'static str>,
    items: Vec<(Vec<String>, Vec<Option<f64>>)>,
}

/// A heading with an optional description, figures and table. `Display` prints the heading and the
/// table.
#[derive(Clone, Debug, Default)]
pub struct ReportSection {
    heading: String,
    description: String,
    /// The file stem and the SVG of each figure.
    figures: Vec<(String, Markup)>,
    /// The first row is the header.
    rows: Vec<Vec<String>>,
    is_html_only: bool,
}

impl TabularResults {
    pub(super) fn new(title: &'static str, item_header: &[&'static str]) -> Self {
        Self {
            title,
            sections: Vec::new(),
            values: serde_json::json!({}),
            item_header: item_header.to_vec(),
            items: Vec::new(),
        }
    }

    pub(super) fn add_item(&mut self, labels: &[&str], numbers: &[Option<f64>]) {
        self.items.push((labels.iter().map(|&label| label.to_owned()).collect(), numbers.to_vec()));
    }
}

impl StudyResults for TabularResults {
    fn to_json_fields(&self, notes: &[String]) -> Value {
        let mut fields = self.values.clone();
        fields["notes"] = notes.into();
        fields
    }

    fn render_html(&self, _study: &str, notes: &[String]) -> String {
        let body = html! {
            @if !notes.is_empty() { ul { @for note in notes { li { (note) } } } }
            @for section in &self.sections { (section.render_html()) }
        };
        page(self.title, body).into_string()
    }

    fn list_figures(&self) -> Vec<(&str, &str)> {
        let figures = self.sections.iter().flat_map(|section| &section.figures);
        figures.map(|(stem, svg)| (stem.as_str(), svg.0.as_str())).collect()
    }

    fn write_items(&self, output: &mut Output) -> io::Result<()> {
        let mut table = TableWriter::new(output, Separator::Tab, &self.item_header)?;
        for (labels, numbers) in &self.items {
            table.write_record(&Vec::from_iter(labels.iter().map(String::as_str)), numbers)?;
        }
        table.finish()
    }
}

impl fmt::Display for TabularResults {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tables = self
            .sections
            .iter()
            .filter(|section| !section.is_html_only && !section.rows.is_empty());
        write!(f, "{}", tables.format("\n"))
    }
}

impl ReportSection {
    pub(super) fn new(heading: impl ToString, description: impl ToString) -> Self {
        Self {
            heading: heading.to_string(),
            description: description.to_string(),
            ..Self::default()
        }
    }

    pub(super) fn with_table(
        mut self,
        header: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        self.rows = vec![header.into_iter().map(|name| name.to_string()).collect()];
        self.rows.extend(rows);
        self
    }

    /// Sets the table to `matrix`, with labelled rows and columns.
    pub(super) fn with_matrix<'a>(
        self,
        row_labels: impl IntoIterator<Item = &'a str>,
        column_labels: &[impl AsRef<str>],
        matrix: ArrayView2<f64>,
    ) -> Self {
        let header = [""].into_iter().chain(column_labels.iter().map(AsRef::as_ref));
        let rows = row_labels.into_iter().zip(matrix.outer_iter()).map(|(label, values)| {
            let mut row = vec![label.to_owned()];
            row.extend(values.iter().copied().map(format_trimmed));
            row
        });
        self.with_table(header, rows)
    }

    pub(super) fn with_figure(mut self, file_stem: impl ToString, figure: Markup) -> Self {
        self.figures.push((file_stem.to_string(), figure));
        self
    }

    /// Omits the section from the `Display` output of [`TabularResults`].
    pub(super) fn html_only(self) -> Self {
        Self { is_html_only: true, ..self }
    }

    fn column_count(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// Returns whether a column contains only numbers, which are right-aligned.
    fn is_numeric(&self, column: usize) -> bool {
        let mut cells = self.rows[1..].iter().filter_map(|row| row.get(column));
        cells.all(|cell| {
            cell.is_empty() || cell.starts_with(|first: char| "0123456789-<".contains(first))
        })
    }

    fn render_html(&self) -> Markup {
        let column_styles: Vec<_> = (0..self.column_count())
            .map(|column| self.is_numeric(column).then_some("text-align: right"))
            .collect();
        let table_style =
            (self.column_count() > MAX_FULL_SIZE_COLUMNS).then_some("font-size: 0.75rem");
        html! {
            h2 { (self.heading) }
            @if !self.description.is_empty() { p { (self.description) } }
            @if !self.figures.is_empty() {
                figure { @for (_, figure) in &self.figures { (figure) " " } }
            }
            @if let Some((header, rows)) = self.rows.split_first() {
                figure { table style=[table_style] {
                    thead { tr { @for (name, style) in header.iter().zip(&column_styles) {
                        th style=[*style] { (name) }
                    } } }
                    tbody { @for row in rows { tr { @for (column, cell) in row.iter().enumerate() {
                        td style=[column_styles.get(column).copied().flatten()] { (cell) }
                    } } } }
                } }
            }
        }
    }
}

impl fmt::Display for ReportSection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        let layouts = Vec::from_iter((0..self.column_count()).map(|column| {
            let widths =
                self.rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width());
            (widths.max().unwrap_or(0), self.is_numeric(column))
        }));
        for row in &self.rows {
            let cells = row.iter().zip(&layouts).map(|(cell, &(width, is_numeric))| {
                let padding = " ".repeat(width - cell.width());
                if is_numeric { format!("  {padding}{cell}") } else { format!("  {cell}{padding}") }
            });
            writeln!(f, "{}", String::from_iter(cells).trim_end())?;
        }
        Ok(())
    }
}

/// Builds a table row from `Display` values.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

/// Formats a number with three decimals, or `None` as a dash.
pub fn format_fixed(value: impl Into<Option<f64>>) -> String {
    format_with_precision(value.into(), 3)
}

/// Formats a number with `precision` decimals, or `None` as a dash.
pub fn format_with_precision(value: Option<f64>, precision: usize) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.precision$}"))
}

/// Formats a number with at most three decimals and no trailing zeros.
pub fn format_trimmed(value: f64) -> String {
    // Adding 0 turns -0 into 0.
    ((value * 1e3).round() / 1e3 + 0.0).to_string()
}

pub fn format_interval(estimate: Option<Estimate>) -> String {
    estimate.map_or("-".to_owned(), |Estimate { low, high, .. }| format!("{low:.3} to {high:.3}"))
}
