//! The results of the study of association.

use std::{fmt, io};

use polysem_draw::{IntervalPlotRow, Markup, draw_intervals, draw_scatter_plot, html, page};
use polysem_io::table::{Separator, TableWriter};
use polysem_io::{Labels, Output};
use polysem_matrix::{Model, Origin};
use polysem_subspace::{CompareOptions, IndexedNorms, Norms};
use serde::Serialize;
use serde_json::{Value, json};

use super::metrics::{UsfMetrics, UsfPair, compute_symmetry};
use crate::{Estimate, Split, StudyResults};

/// The pairs of table 2 of Maeda, Torii and Hidaka.
const EXAMPLE_PAIRS: [[&str; 2]; 4] =
    [["girls", "boys"], ["king", "queen"], ["assist", "help"], ["japan", "china"]];

/// One set of subspace options, and its results on the dev split.
#[derive(Clone, Debug)]
pub struct SubspaceTrial {
    /// The options for building subspaces.
    pub options: CompareOptions,
    /// The [rho](UsfMetrics::rho) of the centroid projection.
    pub centroid_rho: Option<f64>,
    /// The [rho](UsfMetrics::rho) of the trace overlap.
    pub trace_rho: Option<f64>,
}

impl SubspaceTrial {
    /// Returns the larger rho, or -1 if neither is defined.
    pub(super) fn max_rho(&self) -> f64 {
        self.centroid_rho.into_iter().chain(self.trace_rho).fold(-1.0, f64::max)
    }
}

/// One measure's results.
#[derive(Clone, Debug, Serialize)]
pub struct MeasureOutcome {
    /// The name of the measure.
    #[serde(rename = "measure")]
    pub name: String,
    /// The proportion of the pairs that have scores.
    pub coverage: f64,
    /// The metrics on both splits.
    pub both: UsfMetrics,
    /// The metrics on the dev split.
    pub dev: UsfMetrics,
    /// The metrics on the test split.
    pub test: UsfMetrics,
    /// The scored pairs of both splits.
    #[serde(skip)]
    pub pairs: Vec<UsfPair>,
}

/// The results of [`study_usf`](super::study_usf).
#[derive(Clone, Debug)]
pub struct UsfResults {
    origin: Origin,
    /// The normed words that are in the model.
    words: Labels,
    cue_count: usize,
    human_strengths: Vec<[f64; 2]>,
    examples: Vec<([&'static str; 2], [f64; 2])>,
    /// The subspace options that were evaluated on the dev split.
    pub trials: Vec<SubspaceTrial>,
    /// The options with which the subspace measures were scored.
    pub selected_options: CompareOptions,
    /// The results of each measure.
    pub outcomes: Vec<MeasureOutcome>,
}

impl UsfResults {
    pub(super) fn new(
        model: &Model,
        norms: &Norms,
        indexed_norms: &IndexedNorms,
        trials: Vec<SubspaceTrial>,
        selected_options: CompareOptions,
        outcomes: Vec<MeasureOutcome>,
    ) -> Self {
        let examples = EXAMPLE_PAIRS
            .into_iter()
            .filter_map(|[a, b]| Some(([a, b], [norms.strength(a, b)?, norms.strength(b, a)?])));
        Self {
            origin: model.origin().clone(),
            words: indexed_norms.words.iter().map(|&word| &model.words()[word]).collect(),
            cue_count: norms.cue_count(),
            human_strengths: indexed_norms.pairs.values().copied().collect(),
            examples: examples.collect(),
            trials,
            selected_options,
            outcomes,
        }
    }

    fn compute_human_symmetry(&self) -> Option<f64> {
        compute_symmetry(self.human_strengths.iter().copied())
    }

    fn render_metrics_table(&self, get_metrics: fn(&MeasureOutcome) -> &UsfMetrics) -> Markup {
        let header = [
            "Measure",
            "Direction",
            "Rho",
            "Partial",
            "Rank",
            "KL",
            "Symmetry",
            "Ties",
            "Coverage",
        ];
        html! { figure { table {
            thead { tr { @for name in header { th { (name) } } } }
            tbody { @for outcome in &self.outcomes { @let metrics = get_metrics(outcome); tr {
                th { (outcome.name) }
                (render_estimate(metrics.direction))
                (render_estimate(metrics.rho))
                (render_estimate(metrics.partial))
                td title={(metrics.ranked_cues) " cues"} { (format_number(metrics.rank, 0)) }
                td { (format_number(metrics.divergence, 2)) }
                td { (format_number(metrics.symmetry, 2)) }
                td { (format_number(metrics.ties, 2)) }
                td { (format_number(Some(outcome.coverage), 2)) }
            } } }
        } } }
    }

    fn render_rank_section(&self) -> Markup {
        let header = ["Measure", "1", "2 to 10", "11 to 100", "past 100", "Cues"];
        html! {
            h2 { "The rank of the first associate" }
            p { "The share of the cues in each bin of Asakawa and Kondo's table 1. A slow measure is left out, as its ranks are estimated from a sample of the words." }
            table {
                thead { tr { @for name in header { th { (name) } } } }
                @for MeasureOutcome { name, both, .. } in &self.outcomes {
                    @if let Some(bins) = both.rank_bins { tr {
                        th { (name) }
                        @for count in bins {
                            td { (format!("{:.3}", count as f64 / both.ranked_cues.max(1) as f64)) }
                        }
                        td { (both.ranked_cues) }
                    } }
                }
            }
        }
    }

    fn render_subspace_section(&self) -> Markup {
        html! {
            h2 { "Subspaces" }
            p {
                "The rho of each construction on the dev half. The tables use "
                (format_options(&self.selected_options)) "."
            }
            table {
                thead { tr { th { "Spanned by" } th { "centroid" } th { "trace" } } }
                @for trial in &self.trials { tr {
                    td { (format_options(&trial.options)) }
                    td { (format_number(trial.centroid_rho, 3)) }
                    td { (format_number(trial.trace_rho, 3)) }
                } }
            }
        }
    }

    fn render_example_section(&self) -> Markup {
        html! {
            h2 { "Table 2 of the paper, from these norms" }
            table {
                thead { tr { th { "A" } th { "B" } th { "A → B" } th { "B → A" } } }
                @for ([a, b], [forward, backward]) in &self.examples { tr {
                    td { (a) }
                    td { (b) }
                    td { (format!("{forward:.3}")) }
                    td { (format!("{backward:.3}")) }
                } }
            }
        }
    }
}

impl StudyResults for UsfResults {
    fn to_json_fields(&self, _notes: &[String]) -> Value {
        let examples = self.examples.iter().map(|([a, b], [forward, backward])| {
            json!({"a": a, "b": b, "forward": forward, "backward": backward})
        });
        let trials = self.trials.iter().map(|trial| {
            json!({
                "subspaces": format_options(&trial.options),
                "centroid": trial.centroid_rho,
                "trace": trial.trace_rho,
            })
        });
        json!({
            "model": self.origin,
            "normed_words": self.cue_count,
            "normed_words_in_model": self.words.len(),
            "human_symmetry": self.compute_human_symmetry(),
            "examples": Vec::from_iter(examples),
            "subspaces": format_options(&self.selected_options),
            "dev_rho_of_subspaces": Vec::from_iter(trials),
            "measures": self.outcomes,
        })
    }

    fn write_items(&self, output: &mut Output) -> io::Result<()> {
        let header =
            ["a", "b", "half", "measure", "human_forward", "human_backward", "forward", "backward"];
        let mut table = TableWriter::new(output, Separator::Tab, &header)?;
        for MeasureOutcome { name, pairs, .. } in &self.outcomes {
            for UsfPair { words, human, model, .. } in pairs {
                let [a, b] = words.map(|index| &self.words[index as u32]);
                table.write_record(
                    &[a, b, &Split::from_name(a).to_string(), name],
                    &[human[0], human[1], model[0], model[1]].map(Some),
                )?;
            }
        }
        table.finish()
    }

    fn render_html(&self, _study: &str, _notes: &[String]) -> String {
        let mut bars = Vec::new();
        for MeasureOutcome { name, both, .. } in &self.outcomes {
            if let Some(Estimate { mean, low, high }) = both.rho {
                bars.push(IntervalPlotRow { name, values: [low, mean, high] });
            }
        }
        let body = html! {
            p {
                "The model has " (self.words.len()) " of the " (self.cue_count) " normed words. They are split in two by a hash, "
                "and pairs wholly in one half are scored. A fitted measure has learned only from the other half. "
                "Intervals are 95% bootstrap intervals over words."
            }
            p {
                b { "Rho" } " is Spearman's correlation of a measure's log ratios with people's, on pairs produced both ways. "
                b { "Partial" } " controls for word frequency. "
                b { "Direction" } " is the accuracy where people lean two to one. "
                b { "Rank" } " is the median rank of people's first associate. "
                b { "KL" } " is the divergence from people's answers, where every answer has a chance. "
                b { "Symmetry" } " is the correlation of the raw forward and backward scores; people have "
                (format_number(self.compute_human_symmetry(), 2)) "."
            }
            @if !bars.is_empty() { figure { (draw_intervals(&bars, "rho, on both halves")) } }
            h2 { "Both halves" }
            (self.render_metrics_table(|outcome| &outcome.both))
            h2 { "The test half" }
            (self.render_metrics_table(|outcome| &outcome.test))
            (self.render_rank_section())
            @if !self.trials.is_empty() { (self.render_subspace_section()) }
            @if !self.examples.is_empty() { (self.render_example_section()) }
            h2 { "Forward against backward" }
            figure {
                (plot_directions("people", self.human_strengths.iter().copied()))
                @for outcome in &self.outcomes {
                    (plot_directions(&outcome.name, outcome.pairs.iter().map(|pair| pair.model)))
                }
            }
        };
        page("Study of word association", body).into_string()
    }
}

impl fmt::Display for UsfResults {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:44}", "on both halves")?;
        for heading in ["direction", "rho", "partial", "rank", "KL", "symmetry"] {
            write!(f, "{heading:>10}")?;
        }
        writeln!(f)?;
        for MeasureOutcome { name, both, .. } in &self.outcomes {
            write!(f, "{name:44}")?;
            let means = [both.direction, both.rho, both.partial]
                .map(|estimate| (estimate.map(|estimate| estimate.mean), 3));
            let statistics = [(both.rank, 0), (both.divergence, 2), (both.symmetry, 2)];
            for (value, precision) in means.into_iter().chain(statistics) {
                match value {
                    Some(value) => write!(f, "{value:>10.precision$}")?,
                    None => write!(f, "{:>10}", "-")?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn render_estimate(estimate: Option<Estimate>) -> Markup {
    html! {
        td {
            @if let Some(Estimate { mean, low, high }) = estimate {
                (format!("{mean:.2} ")) span.quiet.interval { (format!("{low:.2} to {high:.2}")) }
            }
        }
    }
}

/// Returns a scatter plot of `[forward, backward]` scores, with each pair in both orientations.
fn plot_directions(title: &str, pairs: impl Iterator<Item = [f64; 2]>) -> Markup {
    let points = Vec::from_iter(pairs.flat_map(|[x, y]| [[x, y], [y, x]]));
    draw_scatter_plot(&points, title, ["forward", "backward"])
}

fn format_options(options: &CompareOptions) -> String {
    match options.min_context_count {
        Some(min_count) => format!("{}, least count {min_count}", options.basis),
        None => options.basis.to_string(),
    }
}

fn format_number(value: Option<f64>, precision: usize) -> String {
    value.map(|value| format!("{value:.precision$}")).unwrap_or_default()
}
