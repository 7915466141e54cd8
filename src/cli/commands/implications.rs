use std::io;

use crate::Result;
use crate::cli::args::context::{ContextOptions, parse_proportion};
use crate::cli::args::dataset::DatasetOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::concepts::{ImplicationTest, RuleOptions, RuleSet, RuleWriter};
use crate::io::Output;

/// The maximum number of counterexamples in text output.
const MAX_PRINTED_COUNTEREXAMPLES: usize = 5;

/// List the implications that hold in a context, or its association rules
#[derive(clap::Args)]
#[command(after_help = "\
The canonical (Duquenne-Guigues) basis is a minimum set of implications that entails all others. \
A support of 0 means that no object has the premise; --min-support 1 excludes such implications.

Examples:
  polysem implications planets.cxt
  polysem implications baskets.dat --min-support 100 --min-confidence 0.8 --json
  polysem implications planets.cxt --if Large --then Moon")]
pub struct Args {
    #[command(flatten)]
    input: DatasetOptions,
    /// Minimum support of a rule, in objects [default: 0, or 1 with --min-confidence]
    #[arg(long, value_name = "N")]
    min_support: Option<usize>,
    /// Also list association rules with at least this confidence, from 0 to 1
    #[arg(long, value_name = "PROPORTION", value_parser = parse_proportion)]
    min_confidence: Option<f64>,
    /// Print only the attributes that this premise attribute implies; may be repeated
    #[arg(long = "if", value_name = "LABEL", conflicts_with_all = LISTING_FLAGS)]
    premise: Vec<String>,
    /// Test whether the premise implies this attribute; may be repeated
    #[arg(long = "then", value_name = "LABEL", conflicts_with_all = LISTING_FLAGS)]
    conclusion: Vec<String>,
    /// Print only the number of rules
    #[arg(long)]
    count: bool,
    /// Print a line of JSON for each rule
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    context: ContextOptions,
}

const LISTING_FLAGS: [&str; 3] = ["min_support", "min_confidence", "count"];

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        session.cancel_on_closed_pipe();
        let context = self.context.open(&self.input, session)?;
        if !self.conclusion.is_empty() {
            let test = context.test_implication(&self.premise, &self.conclusion)?;
            return session.print(|output| {
                if self.json { write_json_line(output, &test) } else { write_test(&test, output) }
            });
        }
        let writer =
            if self.json { RuleWriter::new_json(&context) } else { RuleWriter::new_text(&context) };
        if !self.premise.is_empty() {
            let rule = context.derive_implication(&self.premise)?;
            return session.print(|output| writer.write_all([rule], output));
        }
        let rules = RuleSet::new(&context, &self.to_options(), &session.progress)?;
        session.print(|output| {
            if self.count {
                writeln!(output, "{}", rules.count())
            } else {
                writer.write_all(rules.iter(), output)
            }
        })
    }

    fn to_options(&self) -> RuleOptions {
        RuleOptions { min_support: self.min_support, min_confidence: self.min_confidence }
    }
}

fn write_test(test: &ImplicationTest, output: &mut Output) -> io::Result<()> {
    let summary = format!("it holds for {} of {} objects", test.support, test.premise_support());
    if test.holds {
        return writeln!(output, "yes: {summary}");
    }
    let printed_count = test.counterexamples.len().min(MAX_PRINTED_COUNTEREXAMPLES);
    let labels = test.counterexamples[..printed_count].join(", ");
    let ellipsis = if printed_count < test.counterexamples.len() { ", ..." } else { "" };
    writeln!(output, "no: {summary}, and not for {labels}{ellipsis}")
}
