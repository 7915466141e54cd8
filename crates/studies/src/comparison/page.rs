//! The HTML page of a comparison of methods.

use polysem_draw::{IntervalPlotRow, Markup, draw_intervals, html, page};

use super::{ComparisonResults, MethodComparison};
use crate::{Estimate, Split};

pub fn render_page(results: &ComparisonResults, study: &str, notes: &[String]) -> Markup {
    let body = html! {
        p {
            "Items are split in two by a hash of their words. Settings are chosen on the dev half, "
            "and results are read from the test half. Intervals are 95% bootstrap intervals over "
            "items. A " em { "lead" } " is the first method's score less this one's, item by item."
        }
        details {
            summary { "How the model was made" }
            pre { (format!("{:#}", results.origin)) }
        }
        @if !notes.is_empty() { ul { @for note in notes { li { (note) } } } }
        @for comparison in &results.comparisons { (render_section(comparison)) }
        @for benchmark in &results.benchmarks { (benchmark.render_section()) }
    };
    page(&format!("Study of {study}"), body)
}

fn render_section(comparison: &MethodComparison) -> Markup {
    let rows = Vec::from_iter(comparison.methods.iter().zip(&comparison.summaries));
    let bars = Vec::from_iter(rows.iter().filter_map(|(method, [_, test])| {
        let Estimate { mean, low, high } = test.as_ref()?.score;
        Some(IntervalPlotRow { name: method.method, values: [low, mean, high] })
    }));
    let is_tuned = comparison.methods.iter().any(|method| method.setting.is_some());
    html! {
        h2 { (comparison.name) }
        p { (comparison.description) }
        @if !bars.is_empty() {
            figure { (draw_intervals(&bars, &format!("{}, on the test half", comparison.metric))) }
        }
        table {
            thead { tr {
                th { "Method" }
                @if is_tuned { th { "Setting" } }
                th { "Dev, " (comparison.count_items(Split::Dev)) " items" }
                th { "Test, " (comparison.count_items(Split::Test)) " items" }
                th { "Lead on test" }
            } }
            tbody { @for (index, (method, [dev, test])) in rows.iter().enumerate() { tr {
                th { (method.method) }
                @if is_tuned { td { (method.setting.as_deref().unwrap_or_default()) } }
                (render_estimate(dev.map(|dev| dev.score)))
                (render_estimate(test.map(|test| test.score)))
                (render_estimate(test.filter(|_| index > 0).and_then(|test| test.lead)))
            } } }
        }
    }
}

fn render_estimate(estimate: Option<Estimate>) -> Markup {
    html! {
        td {
            @if let Some(Estimate { mean, low, high }) = estimate {
                (format!("{mean:.3} ")) span.quiet { (format!("{low:.3} to {high:.3}")) }
            }
        }
    }
}
