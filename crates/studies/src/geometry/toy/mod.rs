//! The toy corpora of chapters 3 and 5 of Maeda (2023).

mod cube;
mod kernel;
mod tensor;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, array};
use polysem_corpus::{CountOptions, count};
use polysem_geometry::{CornerOrder, Shape, ShapeFit, WordSpace};
use polysem_io::{Progress, Result, Source};
use polysem_matrix::Matrix;
use serde_json::{Value, json};

use super::tabular::{format_fixed, row};
use super::{ReportSection, TabularResults};
use crate::Report;

/// The corners of the parallelepiped, in order.
const SUBJECTS: [&str; 8] = ["king", "queen", "man", "woman", "kings", "queens", "men", "women"];
const ITEM_HEADER: [&str; 5] = ["corpus", "shape", "words", "distance", "normalized"];

/// The four corpora, with a sentence on each line. `polysem::TOY_CORPORA` has their text.
#[derive(Clone, Copy, Debug)]
pub struct ToyCorpora<'a> {
    /// A subject, a verb and an object on each line. The subjects are king, queen, man, woman and
    /// their plurals.
    pub parallelepiped: &'a str,
    /// Sentences that contain north, east, south and west.
    pub tetrahedron: &'a str,
    /// Sentences that contain the days from monday to friday.
    pub pentagon: &'a str,
    /// Sentences that contain go, goes, went, come, comes and came.
    pub prism: &'a str,
}

/// Computes the tables and figures of chapters 3 and 5 of Maeda (2023). `seed` is the random seed
/// for the corpora with random sentence counts.
///
/// # Errors
///
/// Fails if a corpus lacks the words that [`ToyCorpora`] lists.
pub fn study_toy(
    corpora: &ToyCorpora,
    seed: u64,
    progress: &Progress,
) -> Result<Report<TabularResults>> {
    let mut builder = ReportBuilder {
        report: Report::new("toy", TabularResults::new("Shapes in toy corpora", &ITEM_HEADER)),
        fit_rows: Vec::new(),
        fit_summaries: Vec::new(),
        progress,
    };
    let sentences: Vec<[&str; 3]> = corpora
        .parallelepiped
        .lines()
        .filter_map(|line| Vec::from_iter(line.split_whitespace()).try_into().ok())
        .collect();
    builder.add_uniform_corpus(corpora.parallelepiped, &sentences)?;
    builder.add_random_corpora(&sentences, seed)?;
    builder.add_conditions(&sentences)?;
    builder.add_other_shapes(corpora)?;
    builder.add_affine_dependence()?;
    builder.add_unfoldings(&sentences)?;
    builder.add_lemma(&sentences)?;

    let ReportBuilder { mut report, fit_rows, fit_summaries, .. } = builder;
    let description =
        "Every distance in this report. The vectors are rows of counts within sentences.";
    let section = ReportSection::new("Distances to the shapes", description)
        .with_table(["corpus", "shape", "distance", "normalised"], fit_rows);
    report.sections.insert(0, section);
    report.values["shapes"] = fit_summaries.into();
    Ok(report)
}

struct ReportBuilder<'a> {
    report: Report<TabularResults>,
    fit_rows: Vec<Vec<String>>,
    fit_summaries: Vec<Value>,
    progress: &'a Progress,
}

impl ReportBuilder<'_> {
    fn count_cooccurrences(&self, text: &str) -> Result<Matrix> {
        let model =
            count(&[Source::text(text)], &CountOptions::default(), &self.progress.to_silent())?;
        Ok(model.counts()?.clone())
    }

    /// Fits `shape` to `points` in their given order, and records the distance.
    fn record_fit(
        &mut self,
        corpus_name: &str,
        shape: &Shape,
        words: &[&str],
        points: &Array2<f64>,
    ) -> Result<ShapeFit> {
        let fit = shape.fit(points.view(), CornerOrder::Given)?;
        let ShapeFit { distance, normalized, .. } = fit;
        let shape_name = shape.to_string();
        let labels = [corpus_name, &shape_name, &words.join(" ")];
        self.report.add_item(&labels, &[Some(distance), Some(normalized)]);
        self.fit_rows.push(row![
            corpus_name,
            shape_name,
            format_fixed(distance),
            format_fixed(normalized)
        ]);
        let squares =
            Vec::from_iter(fit.points.singular_values().iter().map(|value| value * value));
        self.fit_summaries.push(json!({
            "corpus": corpus_name,
            "shape": shape_name,
            "words": words,
            "distance": distance,
            "normalized": normalized,
            "centred_squared_singular_values": squares,
        }));
        Ok(fit)
    }

    fn add_other_shapes(&mut self, corpora: &ToyCorpora) -> Result<()> {
        let cases = [
            (
                Shape::Tetrahedron,
                "3.8",
                corpora.tetrahedron,
                "north east south west",
                "Every two words are equally far apart.",
            ),
            (
                Shape::Pentagon,
                "3.10",
                corpora.pentagon,
                "monday tuesday wednesday thursday friday",
                "The picture is a regular pentagon, but the words span four dimensions and so are \
                 not one.",
            ),
            (
                Shape::Prism,
                "3.12",
                corpora.prism,
                "go goes went come comes came",
                "Each verb's forms make the same triangle.",
            ),
        ];
        for (shape, figure_number, text, words, summary) in cases {
            let counts = self.count_cooccurrences(text)?;
            let words = Vec::from_iter(words.split(' '));
            let points = select_vectors(&WordSpace::from_matrix(&counts)?, &words)?;
            let fit = self.record_fit(&shape.to_string(), &shape, &words, &points)?;
            let dimensions = shape.default_dimensions();
            let description = format!(
                "{summary} The figure holds {:.2}% of their variance. The corpus is: {}.",
                100.0 * fit.points.compute_explained_variance(dimensions),
                text.lines().join("; ")
            );
            let figure = fit.draw_wireframe(&words, dimensions, &format!("Figure {figure_number}"));
            let nonzero_columns: Vec<_> =
                (0..points.ncols()).filter(|&column| points.column(column).sum() > 0.0).collect();
            let contexts: Vec<_> = nonzero_columns
                .iter()
                .map(|&column| &counts.column_labels()[column as u32])
                .collect();
            let section = ReportSection::new(format!("The {shape}"), description)
                .with_figure(format!("figure-{figure_number}-{shape}"), figure)
                .with_matrix(words, &contexts, points.select(Axis(1), &nonzero_columns).view());
            self.report.sections.push(section.html_only());
        }
        Ok(())
    }

    fn add_affine_dependence(&mut self) -> Result<()> {
        let words = ["x1", "x2", "x3"];
        let points = array![[1.0, 2.0, 3.0], [3.0, 0.0, 3.0], [0.0, 3.0, 3.0]];
        let fit = self.record_fit("section 3.3.5", &Shape::Collinear, &words, &points)?;
        let weights = fit.points.compute_affine_dependence();
        let weights = Vec::from_iter(weights.iter().map(|weight| weight / weights[0]));
        let description = format!(
            "These three vectors lie on a line: with the weights {weights:.3?}, which add up to 0, \
             their sum is zero."
        );
        let section = ReportSection::new("Affine dependence", description);
        self.report.sections.push(section.with_matrix(words, &[""; 3], points.view()).html_only());
        self.report.values["affine_weights"] = weights.into();
        Ok(())
    }
}

/// Returns the vectors of `words` as the rows of a matrix.
fn select_vectors(space: &WordSpace, words: &[&str]) -> Result<Array2<f64>> {
    let indices: Vec<_> = words.iter().map(|word| space.word(word)).collect::<Result<_>>()?;
    Ok(space.gather_points(&indices))
}

fn select_submatrix(
    matrix: &Matrix,
    rows: &[&str],
    columns: &[impl AsRef<str>],
) -> Result<Array2<f64>> {
    let mut submatrix = Array2::zeros((rows.len(), columns.len()));
    for ((row, column), value) in submatrix.indexed_iter_mut() {
        *value = matrix.get(rows[row], columns[column].as_ref())?;
    }
    Ok(submatrix)
}

/// Returns the largest absolute difference between corresponding entries.
fn compute_max_difference(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    (a - b).fold(0.0, |max, difference| difference.abs().max(max))
}

fn to_json_rows(matrix: ArrayView2<f64>) -> Value {
    matrix.outer_iter().map(|row| row.to_vec()).collect()
}
