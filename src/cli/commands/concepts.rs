use std::io;

use crate::cli::args::context::{ConceptFilterOptions, ContextOptions, parse_proportion};
use crate::cli::args::dataset::DatasetOptions;
use crate::cli::args::parsers::parse_variant;
use crate::cli::output::session::Session;
use crate::concepts::{Concepts, CoverOptions, Ladder, MiningOptions, Notation, Rank, Writer};
use crate::io::{Output, Partition};
use crate::{Context, Dataset, Error, Miner, Result, Weight, Weighting};

/// The maximum number of concepts that are printed to a terminal without `--limit` or `--top`.
pub const MAX_TERMINAL_CONCEPTS: u64 = 100_000;

/// List or count the formal concepts of a context, a matrix or a model
#[derive(clap::Args)]
#[command(after_help = "\
A context file is mined unchanged. For a model, its default context is mined unless a weighting \
option is given. A model of a real corpus has billions of concepts, so restrict them with \
--object, the size limits or --top.

Examples:
  polysem concepts baskets.dat --min-extent 10 --count
  polysem concepts corpus.psm --object bass --min-extent 5 --min-intent 20
  polysem concepts corpus.psm --threshold 5 --min-count 10 --top 20 --json
  polysem concepts animals.cxt --top 10 --by stability
  polysem concepts animals.cxt --cover --coverage 0.9
  polysem concepts ratings.tsv --levels 3,4,5 --min-extent 2")]
pub struct Args {
    #[command(flatten)]
    input: DatasetOptions,
    /// Print only the number of concepts
    #[arg(long)]
    count: bool,
    /// Output format
    #[arg(long, value_name = "FORMAT", value_parser = parse_variant::<Notation>(), default_value_t)]
    to: Notation,
    /// Print a line of JSON for each concept; the same as --to json
    #[arg(long, conflicts_with = "to")]
    json: bool,
    /// Print the size of each extent instead of its objects
    #[arg(long)]
    no_extents: bool,
    /// Also print the support, area, Δ and stability of each concept
    #[arg(long, group = "view", conflicts_with = "count")]
    stability: bool,
    /// Print a small set of concepts that covers every cross (Boolean matrix factorisation by
    /// GreConD)
    #[arg(long, group = "view", conflicts_with_all = SELECTION_FLAGS, conflicts_with_all = ["object", "attribute"])]
    cover: bool,
    /// Proportion of crosses at which --cover stops, from 0 to 1
    #[arg(long, value_name = "PROPORTION", value_parser = parse_proportion, default_value_t = 1.0, requires = "cover")]
    coverage: f64,
    /// Print the concept of the given objects or attributes, and its upper and lower neighbours
    #[arg(long, group = "view", conflicts_with_all = SELECTION_FLAGS, conflicts_with_all = ["count", "limit"])]
    neighbours: bool,
    /// Threshold a weighted matrix at each of these levels, and print each concept with its highest
    /// level
    #[arg(
        long,
        group = "view",
        value_name = "X,Y,...",
        value_delimiter = ',',
        allow_hyphen_values = true,
        conflicts_with_all = ["top", "part"]
    )]
    levels: Vec<f64>,
    #[command(flatten)]
    filter: ConceptFilterOptions,
    /// Mine only partition I of N, for a job array; each concept is in exactly one partition
    #[arg(long, value_name = "I/N", conflicts_with = "top", help_heading = "Concept selection")]
    part: Option<Partition>,
    #[command(flatten)]
    context: ContextOptions,
}

/// The flags that select concepts by size, rank or partition.
const SELECTION_FLAGS: [&str; 7] =
    ["min_extent", "min_intent", "max_extent", "max_intent", "min_area", "top", "part"];

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        session.cancel_on_closed_pipe();
        let has_extra_fields =
            self.stability || self.cover || self.neighbours || !self.levels.is_empty();
        if has_extra_fields && self.to == Notation::Fimi {
            return Err(Error::invalid(
                "--to must be text or json with --stability, --cover, --neighbours or --levels, \
                 got fimi",
            ));
        }
        if !self.levels.is_empty() {
            return self.print_levels(session);
        }
        let context = self.context.open(&self.input, session)?;
        if self.cover {
            return self.print_cover(&context, session);
        }
        if self.neighbours {
            return self.print_neighbours(&context, session);
        }
        let miner = Miner::with_options(&context, &self.to_options())?.progress(&session.progress);
        if self.count {
            let count = miner.count()?;
            return session.print(|output| writeln!(output, "{count}"));
        }
        let writer = self.create_writer(&context);
        if let Some(top) = self.filter.top {
            let concepts = miner.top(top, self.filter.by)?;
            let is_ranked_by_stability = matches!(self.filter.by, Rank::Stability | Rank::Delta);
            if self.stability || (is_ranked_by_stability && self.to != Notation::Fimi) {
                return print_stabilities(&context, &concepts, &writer, session);
            }
            return session.print(|output| writer.write_all(concepts.iter(), output));
        }
        let miner = self.prepare_for_terminal(miner, session)?;
        print_stream(session, |output| {
            if self.stability {
                writer.stream_with_stability(&miner, output)
            } else {
                writer.stream(&miner, output)
            }
        })
    }

    fn to_options(&self) -> MiningOptions {
        MiningOptions { part: self.part, ..self.filter.to_options() }
    }

    fn print_cover(&self, context: &Context, session: &Session) -> Result<()> {
        let options = CoverOptions { coverage: self.coverage, limit: self.filter.limit };
        let cover = context.find_cover(&options, &session.progress)?;
        session.print(|output| {
            if self.count {
                writeln!(output, "{}", cover.len())
            } else {
                self.create_writer(context).write_cover(&cover, output)
            }
        })
    }

    fn print_neighbours(&self, context: &Context, session: &Session) -> Result<()> {
        let concept = match (&self.filter.object[..], &self.filter.attribute[..]) {
            ([], labels) => context.concept_of_attributes(&context.select_attributes(labels)?),
            (labels, []) => context.concept_of_objects(&context.select_objects(labels)?),
            _ => {
                return Err(Error::invalid(
                    "--neighbours accepts --object or --attribute, but not both",
                ));
            }
        };
        let neighbourhood = context.find_neighbourhood(concept);
        session
            .print(|output| self.create_writer(context).write_neighbourhood(&neighbourhood, output))
    }

    fn print_levels(&self, session: &Session) -> Result<()> {
        let weights = match self.context.open_dataset(&self.input, Weight::Ppmi, session)? {
            Dataset::Matrix(matrix) => matrix,
            Dataset::Model(model) => {
                let weight = model.default_weighting().weight;
                model.weigh(&Weighting { weight, ..Weighting::default() }, &session.progress)?
            }
            other => {
                return Err(self.input.build_file_error(format!(
                    "--levels requires a matrix or a model, but the dataset kind is {:?}",
                    other.kind()
                )));
            }
        };
        let ladder = Ladder::new(&weights, &self.levels, &session.progress)?;
        let miner = Miner::with_options(ladder.lowest_cut(), &self.to_options())?
            .progress(&session.progress);
        if self.count {
            let count = ladder.count(&miner)?;
            return session.print(|output| writeln!(output, "{count}"));
        }
        let miner = self.prepare_for_terminal(miner, session)?;
        print_stream(session, |output| {
            self.create_writer(ladder.lowest_cut()).stream_levels(&ladder, &miner, output)
        })
    }

    /// If the output is a terminal, checks the number of concepts and hides the progress bar, which
    /// would be drawn between them.
    fn prepare_for_terminal<'a>(&self, miner: Miner<'a>, session: &Session) -> Result<Miner<'a>> {
        if !session.is_terminal() {
            return Ok(miner);
        }
        if self.filter.limit.is_none() {
            check_output_size(&miner)?;
        }
        Ok(miner.progress(&session.progress.to_silent()))
    }

    fn create_writer(&self, context: &Context) -> Writer {
        Writer::new(context, if self.json { Notation::Json } else { self.to })
            .with_extents(!self.no_extents)
    }
}

/// Prints the output of `search`, whose outer result is that of mining and whose inner result is
/// that of writing.
pub fn print_stream(
    session: &Session,
    search: impl FnOnce(&mut Output) -> Result<io::Result<()>>,
) -> Result<()> {
    let mut search_result = Ok(());
    session.print(|output| {
        search(output).unwrap_or_else(|error| {
            search_result = Err(error);
            Ok(())
        })
    })?;
    search_result
}

fn print_stabilities(
    context: &Context,
    concepts: &Concepts,
    writer: &Writer,
    session: &Session,
) -> Result<()> {
    let stabilities = context.compute_stabilities(concepts, &session.progress)?;
    let mut concept_stabilities = concepts.iter().zip(stabilities);
    session.print(|output| {
        concept_stabilities.try_for_each(|(concept, stability)| {
            writer.write_with_stability(concept, stability, output)
        })
    })
}

fn check_output_size(miner: &Miner) -> Result<()> {
    if miner.has_at_most(MAX_TERMINAL_CONCEPTS)? {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "there are over {MAX_TERMINAL_CONCEPTS} concepts, perhaps billions: too many for a terminal
  --top 20 shows the largest, and --limit 20 the first
  --min-extent N, --min-intent N, --object LABEL and --attribute LABEL filter them
  --count counts them, and `> FILE` writes them all"
    )))
}
