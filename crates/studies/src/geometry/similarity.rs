//! Correlation of cosine similarity with human ratings.

use polysem_draw::{Markup, draw_scatter_plot};
use polysem_geometry::WordSpace;
use polysem_io::table::{Column, Schema, Table};
use polysem_io::{Error, Progress, Result, Source, case_fold};
use serde_json::json;

use super::gold::CaseInsensitiveIndex;
use super::tabular::{format_fixed, format_interval, row};
use super::{ReportSection, TabularResults};
use crate::inputs::make_unique_names;
use crate::statistics::{Bootstrap, compute_ranks};
use crate::{Estimate, Report, Split, compute_spearman};

const SCHEMA: Schema = Schema::new(&[
    Column::label(&["word1", "a", "first", "w1", "term1", "cue"]),
    Column::label(&["word2", "b", "second", "w2", "term2", "target"]),
    Column::number(&[
        "score",
        "similarity",
        "sim",
        "rating",
        "mean",
        "humanmean",
        "human",
        "gold",
        "simlex999",
        "relatedness",
        "value",
    ]),
])
.with_extra_columns();

const ITEM_HEADER: [&str; 6] = ["test", "half", "a", "b", "rating", "cosine"];
const BOOTSTRAP: Bootstrap = Bootstrap::Parallel(400);

/// Computes Spearman's correlation of cosines with the ratings in tables of `word1, word2, score`.
///
/// Case is ignored, and a pair with an unknown word or a zero vector is skipped.
///
/// # Errors
///
/// Returns `Io` or `Malformed` if a gold file cannot be read, and `Empty` if there is no item to
/// score.
pub fn study_similarity(
    space: &WordSpace,
    files: &[Source],
    progress: &Progress,
) -> Result<Report<TabularResults>> {
    if files.is_empty() {
        return Err(Error::empty(
            "no gold file was given; expected a table of word1, word2, score",
        ));
    }
    let word_index = CaseInsensitiveIndex::new(space.words());
    let mut report = Report::new("similarity", TabularResults::new("Similarity", &ITEM_HEADER));
    let description = "Spearman's correlation of the cosine with people's ratings, on the pairs \
        whose words have vectors. Pairs are split in two by a hash of their first word.";
    let mut section = ReportSection::new("Rho", description);
    let mut rows = Vec::new();
    let mut tests = Vec::new();
    for (source, name) in files.iter().zip(make_unique_names(files)) {
        let mut listed_count = 0;
        let mut pairs_by_split = [Vec::new(), Vec::new()];
        Table::open(source.clone(), progress)?.for_each_record(&SCHEMA, progress, |record| {
            let words = [case_fold(&record.read_label(0)?), case_fold(&record.read_label(1)?)];
            let rating = record.read_number(2)?;
            let cosine = word_index.find_all(&words).and_then(|[a, b]| space.cosine(a, b));
            let split = Split::from_name(&words[0]);
            let labels: [&str; 4] = [&name, &split.to_string(), &words[0], &words[1]];
            report.add_item(&labels, &[Some(rating), cosine]);
            if let Some(cosine) = cosine {
                pairs_by_split[split as usize].push([rating, cosine]);
            }
            listed_count += 1;
            Ok(())
        })?;
        let pairs = pairs_by_split.concat();
        let scored_count = pairs.len();
        let Some(rho) = compute_spearman(&pairs) else {
            report.notes.push(format!(
                "{name}: there is no correlation on the {scored_count} of {listed_count} pairs \
                 that have vectors."
            ));
            continue;
        };
        if scored_count < listed_count {
            report.notes.push(format!(
                "{name}: {} of {listed_count} pairs have a word with no vector, and are left out.",
                listed_count - scored_count
            ));
        }
        let [dev, test] = pairs_by_split.each_ref().map(|pairs| estimate_spearman(pairs));
        rows.push(row![
            name,
            listed_count,
            scored_count,
            format_fixed(rho),
            format_fixed(dev.map(|dev| dev.mean)),
            format_fixed(test.map(|test| test.mean)),
            format_interval(test)
        ]);
        tests.push(json!({
            "name": name,
            "pairs": listed_count,
            "scored": scored_count,
            "spearman": rho,
            "dev": dev,
            "test": test,
        }));
        section = section.with_figure(format!("similarity-{name}"), plot_quantiles(&name, &pairs));
    }
    if tests.is_empty() {
        return Err(Error::empty(report.notes.join(" ")));
    }
    let header = ["test", "pairs", "scored", "all", "dev", "test", "95% on test"];
    report.sections.push(section.with_table(header, rows));
    report.values["space"] = json!({"words": space.len(), "dimensions": space.dimensions()});
    report.values["tests"] = tests.into();
    Ok(report)
}

fn estimate_spearman(pairs: &[[f64; 2]]) -> Option<Estimate> {
    let [estimate] = BOOTSTRAP.compute_estimates(pairs.len(), |resample| {
        [compute_spearman(&Vec::from_iter(resample.iter().map(|&index| pairs[index])))]
    });
    estimate
}

/// Returns a scatter plot of the quantiles of `[rating, cosine]` pairs.
fn plot_quantiles(title: &str, pairs: &[[f64; 2]]) -> Markup {
    let [rating_ranks, cosine_ranks] =
        [0, 1].map(|column| compute_ranks(pairs.iter().map(|pair| pair[column])));
    let points = rating_ranks
        .into_iter()
        .zip(cosine_ranks)
        .map(|(x, y)| [x, y].map(|rank| rank / pairs.len() as f64));
    draw_scatter_plot(
        &Vec::from_iter(points),
        title,
        ["quantile of the rating", "quantile of the cosine"],
    )
}
