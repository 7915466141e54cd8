//! The results of a study that scores several methods on the same items.

mod benchmark;
mod page;

use std::{fmt, io};

use itertools::Itertools;
use polysem_io::Output;
use polysem_io::table::{Separator, TableWriter};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

pub use benchmark::{Benchmark, BenchmarkMetric};

use crate::statistics::{Bootstrap, compute_mean};
use crate::{Estimate, Report, Split, StudyResults, compute_spearman};

const BOOTSTRAP: Bootstrap = Bootstrap::Serial(2000);
/// The minimum item count for a reliable bootstrap interval. With fewer, it is too narrow.
const MIN_RELIABLE_ITEMS: usize = 10;

/// The results of a study that compares methods.
#[derive(Clone, Debug)]
pub struct ComparisonResults {
    /// The provenance of the model, or null if the study has no model.
    pub origin: Value,
    /// One comparison for each test.
    pub comparisons: Vec<MethodComparison>,
    /// The official scores of labelled sentences, in a study of senses.
    pub benchmarks: Vec<Benchmark>,
}

/// Several methods, scored on the same items.
#[derive(Clone, Debug)]
pub struct MethodComparison {
    /// The name of the test.
    pub name: String,
    /// The name of the metric.
    pub metric: &'static str,
    /// A short description of the procedure.
    pub description: String,
    /// The scored items.
    pub items: Vec<StudyItem>,
    /// The scores of each method. The first method is the reference for the others.
    pub methods: Vec<MethodScores>,
    /// The human rating of each item. If present, the metric is Spearman's correlation of a
    /// method's scores with the ratings. Otherwise it is the mean of the scores.
    pub ratings: Option<Vec<f64>>,
    /// Each method's results on the dev and the test split. A result is `None` if the split is
    /// empty, or if a correlation is undefined because the ratings or the scores are constant.
    pub summaries: Vec<[Option<MethodSummary>; 2]>,
}

/// A scored item, such as a word or a pair of sentences.
#[derive(Clone, Debug, Serialize)]
pub struct StudyItem {
    /// The name of the item.
    pub name: String,
    /// The split that contains the item.
    #[serde(rename = "half")]
    pub split: Split,
}

impl StudyItem {
    /// Returns an item whose split is determined by its `name`.
    pub(crate) fn from_name(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { split: Split::from_name(&name), name }
    }
}

/// One method's scores.
#[derive(Clone, Debug, Serialize)]
pub struct MethodScores {
    /// The name of the method.
    pub method: &'static str,
    /// The setting that was selected on the dev split, if the method has one.
    pub setting: Option<String>,
    /// The score of each item.
    pub scores: Vec<f64>,
}

/// One method's result on one split.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MethodSummary {
    /// The mean score, or the correlation with the ratings.
    #[serde(flatten)]
    pub score: Estimate,
    /// The first method's score minus this one, paired by item. `None` if the first has no score.
    pub lead: Option<Estimate>,
}

impl MethodComparison {
    pub(crate) fn new(name: &str, metric: &'static str, description: &str) -> Self {
        Self {
            name: name.to_owned(),
            metric,
            description: description.to_owned(),
            items: Vec::new(),
            methods: Vec::new(),
            ratings: None,
            summaries: Vec::new(),
        }
    }

    /// Returns the number of items in `split`.
    pub fn count_items(&self, split: Split) -> usize {
        self.item_indices(split).count()
    }

    pub(crate) fn item_indices(&self, split: Split) -> impl Iterator<Item = usize> {
        self.items.iter().positions(move |item| item.split == split)
    }

    /// Returns the metric of `method` on the items at `indices`, or `None` if it is undefined.
    pub(crate) fn compute_metric(
        &self,
        method: &MethodScores,
        indices: impl Iterator<Item = usize>,
    ) -> Option<f64> {
        match &self.ratings {
            Some(ratings) => {
                let pairs = indices.map(|index| [ratings[index], method.scores[index]]);
                compute_spearman(&Vec::from_iter(pairs))
            }
            None => compute_mean(indices.map(|index| method.scores[index])),
        }
    }

    fn summarize_method(&self, method: &MethodScores, split: Split) -> Option<MethodSummary> {
        let reference = self.methods.first()?;
        let item_indices = Vec::from_iter(self.item_indices(split));
        let [score, lead] = BOOTSTRAP.compute_estimates(item_indices.len(), |resample| {
            let indices = resample.iter().map(|&index| item_indices[index]);
            let score = self.compute_metric(method, indices.clone());
            let reference_score = self.compute_metric(reference, indices);
            [score, reference_score.zip(score).map(|(reference, score)| reference - score)]
        });
        Some(MethodSummary { score: score?, lead })
    }

    /// Returns a note if the results on the test split are missing or unreliable.
    fn format_caveat(&self) -> Option<String> {
        let item_count = self.count_items(Split::Test);
        let reason = if item_count == 0 {
            "no item is in the test half".to_owned()
        } else if self.summaries.iter().any(|[_, test]| test.is_none()) {
            "there is no correlation where the ratings or the scores are all equal".to_owned()
        } else if item_count < MIN_RELIABLE_ITEMS {
            format!("with {item_count} test items, the intervals are too narrow to rely on")
        } else {
            return None;
        };
        Some(format!("{}: {reason}.", self.name))
    }

    fn to_json(&self) -> Value {
        let methods = self.methods.iter().zip(&self.summaries).map(|(method, [dev, test])| {
            json!({"method": method.method, "setting": method.setting, "dev": dev, "test": test})
        });
        json!({
            "name": self.name,
            "metric": self.metric,
            "about": self.description,
            "items": {"dev": self.count_items(Split::Dev), "test": self.count_items(Split::Test)},
            "methods": Vec::from_iter(methods),
        })
    }
}

impl Report<ComparisonResults> {
    /// Returns a report without comparisons, for a model that `origin` describes.
    pub(crate) fn from_origin(study: &'static str, origin: impl Serialize) -> Self {
        Self::new(
            study,
            ComparisonResults {
                origin: json!(origin),
                comparisons: Vec::new(),
                benchmarks: Vec::new(),
            },
        )
    }

    /// Computes the summaries from the scores, after all comparisons have been added.
    pub(crate) fn finish(mut self) -> Self {
        for comparison in &mut self.results.comparisons {
            comparison.summaries = comparison
                .methods
                .par_iter()
                .map(|method| Split::ALL.map(|split| comparison.summarize_method(method, split)))
                .collect();
            self.notes.extend(comparison.format_caveat());
        }
        self
    }
}

impl StudyResults for ComparisonResults {
    fn to_json_fields(&self, notes: &[String]) -> Value {
        let tests = Vec::from_iter(self.comparisons.iter().map(MethodComparison::to_json));
        let mut fields = json!({"model": self.origin, "notes": notes, "tests": tests});
        if !self.benchmarks.is_empty() {
            fields["benchmarks"] = json!(self.benchmarks);
        }
        fields
    }

    fn render_html(&self, study: &str, notes: &[String]) -> String {
        page::render_page(self, study, notes).into_string()
    }

    fn write_items(&self, output: &mut Output) -> io::Result<()> {
        let header = ["test", "item", "half", "method", "score"];
        let mut table = TableWriter::new(output, Separator::Tab, &header)?;
        for MethodComparison { name, items, methods, ratings, .. } in &self.comparisons {
            for (index, item) in items.iter().enumerate() {
                let method_scores = methods.iter().map(|method| (method.method, &method.scores));
                let human_scores = ratings.iter().map(|ratings| ("people", ratings));
                for (method, scores) in method_scores.chain(human_scores) {
                    let labels = [name, &item.name, &item.split.to_string(), method];
                    table.write_record(&labels, &[scores.get(index).copied()])?;
                }
            }
        }
        table.finish()
    }
}

impl fmt::Display for ComparisonResults {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comparisons = self.comparisons.iter().map(ToString::to_string);
        let benchmarks = self.benchmarks.iter().map(ToString::to_string);
        write!(f, "{}", comparisons.chain(benchmarks).format("\n"))
    }
}

impl fmt::Display for MethodComparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, metric, .. } = self;
        let [dev_count, test_count] = Split::ALL.map(|split| self.count_items(split));
        writeln!(f, "{name}: {metric}, on {dev_count} dev and {test_count} test items")?;
        writeln!(f, "{:24}{:>6}{:>8}  95% on test", "", "dev", "test")?;
        for (method, summaries) in self.methods.iter().zip(&self.summaries) {
            let scores @ [_, test_score] =
                summaries.map(|summary| summary.map(|summary| summary.score));
            let [dev, test] = scores
                .map(|score| score.map_or("-".to_owned(), |score| format!("{:.3}", score.mean)));
            let interval = test_score
                .map(|score| format!("{:.2} to {:.2}", score.low, score.high))
                .unwrap_or_default();
            let setting = method.setting.as_deref().unwrap_or_default();
            let line = format!("  {:22}{dev:>6}{test:>8}  {interval:16}{setting}", method.method);
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finish_omits_only_the_summary_of_constant_scores() {
        let methods = [[0.0; 3], [1.0, 3.0, 2.0]].map(|scores| MethodScores {
            method: "",
            setting: None,
            scores: scores.into(),
        });
        let mut report = Report::from_origin("", Value::Null);
        report.comparisons.push(MethodComparison {
            items: vec![StudyItem { name: String::new(), split: Split::Test }; 3],
            methods: methods.into(),
            ratings: Some(vec![1.0, 2.0, 3.0]),
            ..MethodComparison::new("rated", "", "")
        });
        let report = report.finish();
        let [[None, None], [None, Some(summary)]] = report.comparisons[0].summaries[..] else {
            panic!("expected only a test summary of the second method, got {report:?}")
        };
        assert_eq!((summary.score.mean, summary.lead), (0.5, None));
        assert!(report.notes[0].starts_with("rated: there is no correlation"));
    }
}
