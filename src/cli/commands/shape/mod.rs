mod find;

use std::io;
use std::path::PathBuf;

use serde_json::Value;
use strum::{EnumString, VariantNames};

use crate::cli::args::parsers::parse_variant;
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::geometry::{CornerOrder, Sentences, Shape, ShapeMeasurement, ShapeOptions};
use crate::io::{Destination, Output};
use crate::studies::describe_conditions;
use crate::{Error, Result, Source};

/// Measure the distance of word vectors from a geometric shape, and plot them
#[derive(clap::Args)]
#[command(override_usage = "\
polysem shape <SHAPE> <WORDS>... [OPTIONS]
       polysem shape --find <A> <B> [OPTIONS]")]
#[command(after_help = "\
The distance is the minimum displacement of the vectors that forms the shape. The normalized \
distance is scale-invariant, from 0 to 1; for a parallelogram in its best order it is at most \
0.577, and about 0.56 for random vectors.

Examples:
  polysem shape parallelogram man woman king queen
  polysem shape polygon spring summer autumn winter -m corpus.psv -o year.svg
  polysem shape linear cold warm hot --equation 1,-2,1 --model corpus.psm
  polysem shape prism go goes went come comes came --corpus sentences.txt
  polysem shape --find paris france --model corpus.psv")]
pub struct Args {
    /// Shape to fit; affine tests whether one word is a weighted mean of the others
    #[arg(value_parser = parse_variant::<Shape>(), required_unless_present = "find")]
    shape: Option<Shape>,
    /// Words at the corners of the shape
    #[arg(required_unless_present = "find", conflicts_with = "find")]
    words: Vec<String>,
    /// For the shape linear: one coefficient per word, of a weighted sum that should be zero; may
    /// be repeated
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true, value_parser = parse_weights, conflicts_with = "find")]
    equation: Vec<Weights>,
    /// Assignment of words to corners [default: best, but given for polygon and linear]
    #[arg(long, value_parser = parse_variant::<CornerOrder>(), conflicts_with = "find")]
    order: Option<CornerOrder>,
    /// Vector normalisation: given keeps the lengths, and unit scales to length 1 [default: given,
    /// but unit with --find]
    #[arg(long, value_parser = parse_variant::<Norm>())]
    norm: Option<Norm>,
    /// Write a plot to this .svg file; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Number of plot dimensions, 2 or 3 [default: depends on the shape]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=3), requires = "output")]
    axes: Option<u8>,
    /// Count the words in this file of sentences or triples, and print the constraints that the
    /// shape imposes on the counts
    #[arg(long, value_name = "FILE", conflicts_with_all = ["find", "norm", "model", "from", "vocab", "rank", "WeightingOptions"])]
    corpus: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: find::SearchOptions,
    #[command(flatten)]
    space: SpaceOptions,
}

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Norm {
    Given,
    Unit,
}

#[derive(Clone)]
struct Weights(Vec<f64>);

fn parse_weights(text: &str) -> Result<Weights, &'static str> {
    let fields = text.split([',', ' ']).filter(|field| !field.is_empty());
    let weights: Result<_, _> = fields.map(|field| field.replace('−', "-").parse()).collect();
    weights.map(Weights).map_err(|_| "expected comma-separated numbers, such as 1,-2,1")
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        if let Some(plot_file) = self.output.as_ref().map(Destination::from) {
            if !plot_file.is_stdout() && plot_file.extension().as_deref() != Some("svg") {
                return Err(Error::in_file(
                    plot_file.name(),
                    "the plot file must have the extension .svg",
                ));
            }
            self.space
                .file
                .check_output(&plot_file, &Vec::from_iter(self.corpus.iter().map(Source::from)))?;
        }
        let shape = self.build_shape()?;
        if !self.search.find.is_empty() {
            return find::run(&self, session);
        }
        shape.check_point_count(self.words.len())?;
        let words = Vec::from_iter(self.words.iter().map(String::as_str));
        if let Some(file) = &self.corpus {
            return self.run_on_corpus(&shape, &words, &session.configure_source(file), session);
        }
        let options = ShapeOptions { order: self.order, unit: self.norm == Some(Norm::Unit) };
        let space = self.space.open(session)?;
        let measurement = space.measure_shape(&shape, &words, &options, &session.progress)?;
        self.write_results(&measurement, session, |output| {
            if self.json {
                write_json_line(output, &measurement)
            } else {
                print_fields(output, &measurement)
            }
        })
    }

    fn run_on_corpus(
        &self,
        shape: &Shape,
        words: &[&str],
        source: &Source,
        session: &Session,
    ) -> Result<()> {
        // Reject an unsuitable shape before the corpus is read.
        shape.require_constraints(words.len())?;
        let sentences = Sentences::read(source, words, &session.progress)?;
        if sentences.skipped_count() > 0 {
            session.print_note(&format!(
                "Skipped sentences that contain more than one of the words: {}.",
                sentences.skipped_count()
            ));
        }
        if matches!(shape, Shape::Polygon | Shape::Pentagon) {
            session.print_note("These conditions define an affine image of a regular polygon.");
        }
        let result = sentences.measure_shape(shape, self.order, &session.progress)?;
        self.write_results(&result.measurement, session, |output| {
            if self.json {
                return write_json_line(output, &result);
            }
            print_fields(output, &result.measurement)?;
            print_field(output, "normalized_conditional", &result.normalized_conditional.into())?;
            for section in describe_conditions(&result.conditions) {
                write!(output, "\n{section}")?;
            }
            Ok(())
        })
    }

    fn build_shape(&self) -> Result<Shape> {
        let shape = self.shape.clone().unwrap_or(Shape::Parallelogram);
        if !self.search.find.is_empty() && shape != Shape::Parallelogram {
            return Err(Error::invalid(format!(
                "--find supports only the shape parallelogram, got {shape}"
            )));
        }
        if matches!(shape, Shape::Linear(_)) == self.equation.is_empty() {
            return Err(Error::invalid(
                "--equation is required for the shape linear, and invalid for other shapes",
            ));
        }
        if self.equation.is_empty() {
            return Ok(shape);
        }
        let equations = Vec::from_iter(self.equation.iter().map(|weights| weights.0.clone()));
        Shape::from_equations(&equations, self.words.len())
    }

    /// Writes the plot to `--output`, and calls `print` unless that is standard output.
    fn write_results(
        &self,
        measurement: &ShapeMeasurement,
        session: &Session,
        print: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> Result<()> {
        let Some(file) = self.output.as_ref().map(Destination::from) else {
            return session.print(print);
        };
        let svg = measurement.to_svg(self.axes.map(usize::from));
        session.clear_progress();
        session.write(&file, |output| writeln!(output, "{svg}"))?;
        if file.is_stdout() { Ok(()) } else { session.print(print) }
    }
}

/// Prints one line for each field of the JSON form of `measurement`.
fn print_fields(output: &mut Output, measurement: &ShapeMeasurement) -> io::Result<()> {
    for (key, value) in serde_json::to_value(measurement)?.as_object().into_iter().flatten() {
        print_field(output, key, value)?;
    }
    Ok(())
}

fn print_field(output: &mut Output, key: &str, value: &Value) -> io::Result<()> {
    writeln!(output, "{:24}{}", key.replace('_', " "), format_value(value))
}

fn format_value(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(format_value)).join(", "),
        _ if value.is_f64() => format!("{:.6}", value.as_f64().unwrap_or_default()),
        _ => value.to_string(),
    }
}
