//! A table of official scores, which are totals over items and not means of them.

use std::fmt;

use polysem_draw::{Markup, html};
use serde::Serialize;

use crate::SenseProtocol;

const SUBSET_NAMES: [&str; 3] = ["dev", "test", "all"];

/// The scores of one set of labelled sentences under one protocol.
#[derive(Clone, Debug, Serialize)]
pub struct Benchmark {
    /// The name of the data set.
    pub name: String,
    /// The protocol that assigned senses to the sentences.
    pub protocol: SenseProtocol,
    /// The name of the occurrence encoder.
    pub encoder: String,
    /// The number of words.
    pub items: usize,
    /// One entry for each metric.
    pub metrics: Vec<BenchmarkMetric>,
}

/// One score of a [`Benchmark`], on the dev split, the test split and all items.
#[derive(Clone, Debug, Serialize)]
pub struct BenchmarkMetric {
    /// The name of the metric.
    pub name: &'static str,
    /// The scores of polysem.
    pub polysem: [Option<f64>; 3],
    /// The scores of the baseline that gives each word one sense.
    pub one_sense: [Option<f64>; 3],
}

impl Benchmark {
    fn format_title(&self) -> String {
        let Self { name, protocol, encoder, items, .. } = self;
        format!("{name}: {protocol} the sentences of {items} words, encoded by {encoder}")
    }

    pub(super) fn render_section(&self) -> Markup {
        html! {
            h2 { (self.format_title()) }
            table {
                thead {
                    tr { th {} th colspan="3" { "polysem" } th colspan="3" { "one sense" } }
                    tr { th { "Metric" } @for name in SUBSET_NAMES.repeat(2) { th { (name) } } }
                }
                tbody { @for metric in &self.metrics { tr {
                    th { (metric.name) }
                    @for score in metric.format_scores() { td { (score) } }
                } } }
            }
        }
    }
}

impl BenchmarkMetric {
    fn format_scores(&self) -> impl Iterator<Item = String> {
        let scores = self.polysem.into_iter().chain(self.one_sense);
        scores.map(|score| score.map_or("-".to_owned(), |score| format!("{score:.3}")))
    }
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n{:22}{:^24}{:>18}", self.format_title(), "", "polysem", "one sense")?;
        let header = String::from_iter(SUBSET_NAMES.map(|name| format!("{name:>8}")));
        writeln!(f, "{:22}{header}{header}", "")?;
        for metric in &self.metrics {
            let scores =
                String::from_iter(metric.format_scores().map(|score| format!("{score:>8}")));
            writeln!(f, "  {:20}{scores}", metric.name)?;
        }
        Ok(())
    }
}
