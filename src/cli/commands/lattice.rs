use std::path::PathBuf;

use crate::cli::args::context::{ConceptFilterOptions, ContextOptions};
use crate::cli::args::dataset::DatasetOptions;
use crate::cli::args::parsers::parse_variant;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::concepts::{LatticeFormat, LatticeOptions, LatticeSize, ObjectLabels};
use crate::io::Destination;
use crate::{Context, Error, Lattice, Miner, Progress, Result, Source};

/// Draw a concept lattice, or write its concepts and edges
#[derive(clap::Args)]
#[command(after_help = "\
Attributes are written above the highest concept that has them, and objects below the lowest. With \
--min-extent this is an iceberg lattice. An edge joins two selected concepts if no other selected \
concept lies between them.

Examples:
  polysem lattice planets.cxt -o planets.svg
  polysem lattice baskets.dat --min-extent 500 --no-extents -o baskets.html
  polysem lattice animals.csv --scale nominal --top 30 --by stability -o zoo.tex
  polysem lattice mushroom.dat --no-extents -o mushroom.json")]
pub struct Args {
    #[command(flatten)]
    input: DatasetOptions,
    /// Output file: .svg, .html, .dot (Graphviz), .tex (TikZ) or .json; - is standard output
    #[arg(long, short, value_name = "FILE", required_unless_present_any = ["count", "to", "json"])]
    output: Option<PathBuf>,
    /// Output format [default: from the extension, or json for standard output]
    #[arg(long, value_name = "FORMAT", value_parser = parse_variant::<LatticeFormat>())]
    to: Option<LatticeFormat>,
    /// Write the size of each extent instead of its objects
    #[arg(long)]
    no_extents: bool,
    /// Write JSON; the same as --to json
    #[arg(long, conflicts_with = "to")]
    json: bool,
    /// Print only the numbers of concepts and of edges
    #[arg(long, conflicts_with_all = ["output", "to"])]
    count: bool,
    /// Fail if the lattice has more than N concepts [default: 1000 for a diagram, and otherwise
    /// 20000000]
    #[arg(long, value_name = "N")]
    max_concepts: Option<u64>,
    #[command(flatten)]
    filter: ConceptFilterOptions,
    #[command(flatten)]
    context: ContextOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = Source::from(&self.input.file);
        let destination = Destination::from(self.output.clone().unwrap_or_else(|| "-".into()));
        destination.check_text(std::slice::from_ref(&source))?;
        let format = match self.to.or(self.json.then_some(LatticeFormat::Json)) {
            Some(format) => format,
            None => LatticeFormat::from_destination(&destination)?,
        };
        let is_diagram = format.is_diagram();
        let context = self.context.open(&self.input, session)?;
        let result = self.build_lattice(&context, is_diagram, &session.progress);
        let lattice = result.map_err(|error| self.input.add_file_context(error))?;
        let size @ LatticeSize { concepts, edges } = lattice.size();
        if self.count {
            return session.print(|output| {
                if self.json {
                    write_json_line(output, &size)
                } else {
                    writeln!(output, "{concepts} concepts, {edges} edges")
                }
            });
        }
        if lattice.is_empty() && is_diagram {
            return Err(self
                .input
                .build_file_error("no concept matches the options, so there is nothing to draw"));
        }

        session.progress.start_stage(if is_diagram { "Drawing" } else { "Writing" }, None);
        if destination.is_stdout() {
            session.clear_progress();
        }
        let labels = if self.no_extents { ObjectLabels::Counts } else { ObjectLabels::Names };
        session.write(&destination, |output| {
            lattice.write(format, labels, &source.file_name(), output, &session.progress)
        })?;
        if !destination.is_stdout() {
            session.print_note(&format!(
                "Wrote {}: {concepts} concepts, {edges} edges.",
                destination.name()
            ));
        }
        Ok(())
    }

    fn build_lattice(
        &self,
        context: &Context,
        is_diagram: bool,
        progress: &Progress,
    ) -> Result<Lattice> {
        let default_max = if is_diagram {
            LatticeOptions::MAX_DRAWN_CONCEPTS
        } else {
            LatticeOptions::DEFAULT_MAX_CONCEPTS
        };
        let options = LatticeOptions {
            top: self.filter.top,
            rank: self.filter.by,
            max_concepts: self.max_concepts.unwrap_or(default_max),
        };
        let miner = Miner::with_options(context, &self.filter.to_options())?.progress(progress);
        Lattice::with_options(&miner, &options).map_err(|error| match error {
            Error::LimitExceeded { quantity, limit, .. }
                if quantity == LatticeOptions::CONCEPT_COUNT_QUANTITY =>
            {
                explain_concept_limit(limit, is_diagram)
            }
            other => other,
        })
    }
}

/// Returns the error for more than `limit` concepts, with the flags that avoid it.
fn explain_concept_limit(limit: u64, is_diagram: bool) -> Error {
    let (purpose, alternative) = if is_diagram {
        ("draw", "-o FILE.json writes them without a drawing")
    } else {
        ("hold in memory", "`polysem concepts` lists any number")
    };
    Error::invalid(format!(
        "there are over {limit} concepts: too many to {purpose}
  --min-extent N keeps those with many objects, and --min-intent N those with many attributes
  --top 30 --by stability keeps the most stable, and --top 30 the largest
  --object LABEL and --attribute LABEL keep those that contain the label
  --max-concepts N raises this limit, and {alternative}"
    ))
}
