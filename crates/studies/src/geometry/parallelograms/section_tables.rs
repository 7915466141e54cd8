//! Tables 4.3 to 4.7, which break down the analogies of the first space by section.

use itertools::Itertools;
use polysem_geometry::Quadrilateral;
use serde_json::{Value, json};

use super::sample::QuadrupleKind;
use super::tables::TableBuilder;
use super::thesis;
use crate::Report;
use crate::geometry::tabular::{format_fixed, row};
use crate::geometry::{ReportSection, TabularResults};
use crate::statistics::compute_mean;

/// The number of best analogies that are listed, and the number of worst.
const EXTREME_COUNT: usize = 5;
/// The number of forward pairs that are listed for a section, and the number of reversed pairs.
const EXAMPLE_COUNT: usize = 2;
/// The pairing in which one word pair is reversed.
const REVERSED_PAIRING: usize = 2;

impl TableBuilder<'_> {
    /// Returns the section index, the pair indices and the quadrilateral of each analogy that has
    /// a quadrilateral in the first space.
    fn iter_analogies(&self) -> impl Iterator<Item = (usize, [usize; 2], Quadrilateral)> {
        let quadrilaterals = &self.spaces[0].quadrilaterals[QuadrupleKind::Analogy as usize];
        let analogies = self.sample.analogies.iter().zip(quadrilaterals);
        analogies.filter_map(|(&(section, pairs), &shape)| Some((section, pairs, shape?)))
    }

    /// Adds tables 4.3 and 4.5 to `report` as one table, and returns their values.
    pub(super) fn add_section_table(&self, report: &mut Report<TabularResults>) -> Value {
        let mut quadrilaterals_by_section = vec![Vec::new(); self.sample.sections.len()];
        for (section_index, _, shape) in self.iter_analogies() {
            quadrilaterals_by_section[section_index].push(shape);
        }
        let all_shapes = quadrilaterals_by_section.concat();
        let names = self.sample.sections.iter().map(|(name, _)| name.as_str());
        let mut rows = Vec::new();
        let mut summaries = Vec::new();
        for (name, shapes) in names.zip(quadrilaterals_by_section).chain([("all", all_shapes)]) {
            let mean_distance = compute_mean(shapes.iter().map(Quadrilateral::normalized_distance));
            let proportions = [1, 2, 3].map(|pairing| {
                compute_mean(shapes.iter().map(|shape| f64::from(shape.best_pairing() == pairing)))
            });
            let thesis_results = thesis::get_section_results(name);
            rows.push(row![
                name,
                shapes.len(),
                format_fixed(mean_distance),
                format_fixed(thesis_results.map(|[mean, _]| mean)),
                format_fixed(proportions[0]),
                format_fixed(proportions[1]),
                format_fixed(proportions[2]),
                format_fixed(thesis_results.map(|[_, proportion]| proportion))
            ]);
            summaries.push(json!({
                "name": name,
                "count": shapes.len(),
                "mean": mean_distance,
                "pairings": proportions,
            }));
        }
        let heading = format!(
            "Tables 4.3 and 4.5: each section's mean and winning pairings in {}",
            self.spaces[0].name
        );
        let description = "Pairing 1 is the analogy as it is listed. In pairing 2 one pair is \
            turned round, and in pairing 3 the pairs are the diagonals. The thesis's figures are \
            for logfreq10000.";
        let header = [
            "section",
            "analogies",
            "mean",
            "thesis mean",
            "pairing 1",
            "pairing 2",
            "pairing 3",
            "thesis 1",
        ];
        report.sections.push(ReportSection::new(heading, description).with_table(header, rows));
        summaries.into()
    }

    /// Adds the best and the worst analogies of the selected section to `report`, and returns them.
    pub(super) fn add_extremes_table(
        &self,
        title: &str,
        description: &str,
        compute_distance: fn(Quadrilateral) -> Option<f64>,
        report: &mut Report<TabularResults>,
    ) -> Value {
        let mut ranking: Vec<_> = self
            .iter_analogies()
            .filter(|&(section_index, ..)| section_index == self.section_index)
            .filter_map(|(_, pairs, shape)| Some((compute_distance(shape)?, pairs)))
            .collect();
        ranking.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let mut rows = Vec::new();
        let mut summaries = Vec::new();
        for (rank, &(distance, pairs)) in (1..).zip(&ranking) {
            if rank <= EXTREME_COUNT || rank + EXTREME_COUNT > ranking.len() {
                let words = pairs.map(|pair| self.get_pair_words(pair)).concat();
                rows.push(row![rank, format_fixed(distance), words.join(", ")]);
                summaries.push(json!({"rank": rank, "distance": distance, "words": words}));
            }
        }
        let (section_name, _) = &self.sample.sections[self.section_index];
        let heading = format!("{title} distances, the best and the worst of {section_name}");
        let section = ReportSection::new(heading, description);
        report.sections.push(section.with_table(["rank", "distance", "words"], rows).html_only());
        summaries.into()
    }

    /// Returns table 4.6: the pairs of each section that are least and most often reversed.
    pub(super) fn tabulate_reversals(&self) -> ReportSection {
        let mut reversals_by_pair = vec![Vec::new(); self.sample.pairs.len()];
        for (_, pairs, shape) in self.iter_analogies() {
            for pair in pairs {
                reversals_by_pair[pair].push(f64::from(shape.best_pairing() == REVERSED_PAIRING));
            }
        }
        let rows = self.sample.sections.iter().map(|(name, pairs)| {
            let (forward, reversed): (Vec<_>, Vec<_>) = pairs
                .clone()
                .filter_map(|pair| {
                    Some((compute_mean(reversals_by_pair[pair].iter().copied())?, pair))
                })
                .sorted_by(|(a, _), (b, _)| a.total_cmp(b))
                .partition(|&(proportion, _)| proportion <= 0.5);
            row![
                name,
                self.format_examples(forward.into_iter()),
                self.format_examples(reversed.into_iter().rev())
            ]
        });
        let description = "Each pair has the share of its analogies in which pairing 2 wins. A pair \
            is reversed if that is most of them: its offset then points against those of the other \
            pairs.";
        ReportSection::new("Table 4.6: pairs that point forward and in reverse", description)
            .with_table(["section", "forward", "reversed"], rows)
            .html_only()
    }

    /// Formats the first few `(proportion of reversals, pair index)` entries.
    fn format_examples(&self, examples: impl Iterator<Item = (f64, usize)>) -> String {
        examples
            .take(EXAMPLE_COUNT)
            .map(|(proportion, pair)| {
                format!("{} ({:.0}%)", self.get_pair_words(pair).join("–"), 100.0 * proportion)
            })
            .join(", ")
    }

    fn get_pair_words(&self, pair_index: usize) -> [&str; 2] {
        self.sample.pairs[pair_index].map(|word| &self.words[word])
    }
}
