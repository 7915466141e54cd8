//! The report of the study, and its comparison of the spaces: figure 4.1 and tables 4.1 and 4.2.

use polysem_draw::{Markup, draw_histograms};
use polysem_io::Labels;
use serde_json::{Value, json};

use super::contrast::{Contrast, Moments};
use super::sample::{AnalogySample, QuadrupleKind};
use super::{SpaceMeasurements, thesis};
use crate::Report;
use crate::geometry::tabular::{format_fixed, format_interval, format_with_precision, row};
use crate::geometry::{ReportSection, TabularResults};
use crate::statistics::compute_mean;

pub const ITEM_HEADER: [&str; 11] = [
    "space",
    "kind",
    "section",
    "a",
    "b",
    "c",
    "d",
    "distance",
    "normalized",
    "corrected",
    "pairing",
];
const MOMENT_HEADER: [&str; 7] =
    ["space", "quadruples", "mean", "variance", "thesis mean", "thesis variance", "corrected"];
const CONTRAST_HEADER: [&str; 10] =
    ["space", "control", "t", "thesis t", "df", "d", "AUC", "gap", "95% of the gap", "p"];

pub struct TableBuilder<'a> {
    pub sample: &'a AnalogySample,
    pub words: &'a Labels,
    /// Not empty. The items and the tables by section use the first space.
    pub spaces: &'a [SpaceMeasurements],
    /// The section whose best and worst analogies are listed.
    pub section_index: usize,
}

impl TableBuilder<'_> {
    pub fn add_tables(&self, report: &mut Report<TabularResults>) {
        let AnalogySample { pairs, listed_pair_count, analogies, .. } = self.sample;
        report.notes.push(format!(
            "{} of {listed_pair_count} pairs of words can be used, and make {} analogies.",
            pairs.len(),
            analogies.len()
        ));
        report.values["pairs"] = json!({"listed": listed_pair_count, "used": pairs.len()});
        report.values["spaces"] = self.add_space_tables(report);
        report.values["sections"] = self.add_section_table(report);
        report.values["normalized"] = self.add_extremes_table(
            "Table 4.4: normalised",
            "The normalised distance favours long thin figures, as of a common pair with a rare one.",
            |quadrilateral| Some(quadrilateral.normalized_distance()),
            report,
        );
        report.sections.push(self.tabulate_reversals());
        report.values["corrected"] = self.add_extremes_table(
            "Table 4.7: corrected",
            "The corrected distance is in units of the sides. It has no value if a word is repeated.",
            |quadrilateral| quadrilateral.min_corrected_distance(),
            report,
        );
        self.add_items(report);
    }

    fn add_items(&self, report: &mut Report<TabularResults>) {
        let space = &self.spaces[0];
        for kind in QuadrupleKind::ALL {
            for (index, &(section_index, _)) in self.sample.analogies.iter().enumerate() {
                let (section, _) = &self.sample.sections[section_index];
                let [a, b, c, d] =
                    space.quadruples[kind as usize][index].map(|word| &self.words[word]);
                let numbers = match space.quadrilaterals[kind as usize][index] {
                    Some(quadrilateral) => [
                        Some(quadrilateral.min_distance()),
                        Some(quadrilateral.normalized_distance()),
                        quadrilateral.min_corrected_distance(),
                        Some(quadrilateral.best_pairing() as f64),
                    ],
                    None => [None; 4],
                };
                report.add_item(&[&space.name, &kind.to_string(), section, a, b, c, d], &numbers);
            }
        }
    }

    /// Adds figure 4.1 and tables 4.1 and 4.2 to `report`, and returns their values.
    fn add_space_tables(&self, report: &mut Report<TabularResults>) -> Value {
        let mut figure_section = ReportSection::new(
            "Figure 4.1: the normalised distance from a parallelogram",
            "A space has so many of the commonest words, and those of the analogies. Random \
             quadruples are drawn from all of these. Matched ones have, for each word of an \
             analogy, another that is about as frequent. Shuffled ones have the second words of \
             other pairs in the same section.",
        );
        let mut moment_rows = Vec::new();
        let mut contrast_rows = Vec::new();
        let mut summaries = Vec::new();
        for SpaceMeasurements { name, vocabulary_size, quadrilaterals, .. } in self.spaces {
            let distances_by_kind: [Vec<_>; 4] = quadrilaterals.each_ref().map(|quadrilaterals| {
                quadrilaterals.iter().map(|&shape| Some(shape?.normalized_distance())).collect()
            });
            let analogy_distances = &distances_by_kind[QuadrupleKind::Analogy as usize];
            let mut summary = json!({"name": name, "words": vocabulary_size});
            for (kind, distances) in QuadrupleKind::ALL.into_iter().zip(&distances_by_kind) {
                let moments = Moments::from_values(distances.iter().flatten().copied());
                let thesis_moments = thesis::get_moments(name, kind);
                let thesis_mean = thesis_moments.map(|[mean, _]| mean);
                let corrected_mean = compute_mean(
                    quadrilaterals[kind as usize]
                        .iter()
                        .filter_map(|&shape| shape?.min_corrected_distance()),
                );
                moment_rows.push(row![
                    name,
                    kind,
                    format_fixed(moments.mean),
                    format_with_precision(moments.variance, 4),
                    format_fixed(thesis_mean),
                    format_with_precision(thesis_moments.map(|[_, variance]| variance), 4),
                    format_fixed(corrected_mean)
                ]);
                let contrast = match kind {
                    QuadrupleKind::Analogy => None,
                    _ => Contrast::compute(self.sample, analogy_distances, distances),
                };
                if let Some(contrast) = &contrast {
                    contrast_rows.push(format_contrast(name, kind, contrast));
                }
                summary[kind.to_string()] = json!({
                    "count": moments.count,
                    "mean": moments.mean,
                    "variance": moments.variance,
                    "mean_corrected": corrected_mean,
                    "thesis_mean": thesis_mean,
                    "contrast": contrast,
                });
            }
            let figure = plot_distances(name, distances_by_kind);
            figure_section = figure_section.with_figure(format!("figure-4.1-{name}"), figure);
            summaries.push(summary);
        }
        let moment_section = ReportSection::new(
            "Table 4.1: the normalised distance from a parallelogram",
            "The thesis measured Google's analogies on 7.9 billion tokens of Wikipedia. A smaller \
             corpus has noisier vectors, and pure noise gives about 0.56. The last column is the \
             mean corrected distance.",
        );
        let contrast_section = ReportSection::new(
            "Table 4.2: the controls against the analogies",
            "Welch's t takes the quadruples to be independent, but they reuse the same pairs of \
             words. The interval and p therefore come from 1,000 resamples of the pairs, and p \
             cannot be under 0.001. The AUC is how often a control is farther from a parallelogram \
             than an analogy.",
        );
        report.sections.extend([
            figure_section,
            moment_section.with_table(MOMENT_HEADER, moment_rows),
            contrast_section.with_table(CONTRAST_HEADER, contrast_rows),
        ]);
        summaries.into()
    }
}

fn format_contrast(space_name: &str, kind: QuadrupleKind, contrast: &Contrast) -> Vec<String> {
    row![
        space_name,
        kind,
        format_with_precision(Some(contrast.t), 1),
        format_with_precision(thesis::get_t_statistic(space_name, kind), 1),
        contrast.degrees_of_freedom.round(),
        format_fixed(contrast.cohens_d),
        format_fixed(contrast.auc),
        format_fixed(contrast.difference.map(|difference| difference.mean)),
        format_interval(contrast.difference),
        format_fixed(contrast.p)
    ]
}

fn plot_distances(title: &str, distances_by_kind: [Vec<Option<f64>>; 4]) -> Markup {
    let names = QuadrupleKind::ALL.map(|kind| kind.to_string());
    let values = distances_by_kind.map(|distances| Vec::from_iter(distances.into_iter().flatten()));
    let series = names.iter().zip(&values).map(|(name, values)| (&name[..], &values[..]));
    draw_histograms(&Vec::from_iter(series), title, "normalised distance")
}
