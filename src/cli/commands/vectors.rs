use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use crate::cli::args::space::SpaceOptions;
use crate::cli::output::session::Session;
use crate::geometry::{Reduction, VectorFormat};
use crate::io::Destination;
use crate::{Error, Result, WordSpace};

/// Compute dense vectors from a model by SVD, or convert vectors to another format
#[derive(clap::Args)]
#[command(after_help = "\
Without --rank, a model is reduced to 300 dimensions, and dense vectors keep their dimension.

Examples:
  polysem vectors corpus.psm -o corpus.psv
  polysem vectors corpus.psm --rank 100 -o corpus.vec
  polysem vectors glove.txt.gz --vocab 100000 -o glove.bin")]
pub struct Args {
    /// Input model or vectors; the same as --model
    #[arg(value_name = "FILE", conflicts_with = "model")]
    input: Option<PathBuf>,
    /// Output file: .psv (fastest to open), .txt or .vec (word2vec text) or .bin (word2vec binary),
    /// then optionally .gz, .bz2, .xz or .zst; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Output format [default: from the extension]
    #[arg(long, value_name = "FORMAT", value_parser = parse_writable_format())]
    to: Option<VectorFormat>,
    /// Number of passes of the randomised SVD; more passes make the last dimensions more accurate
    #[arg(long, value_name = "N", default_value_t = get_default_rounds())]
    rounds: NonZeroUsize,
    /// Random seed for the SVD
    #[arg(long, value_name = "N", default_value_t = Reduction::default().svd.seed)]
    seed: u64,
    #[command(flatten)]
    space: SpaceOptions,
}

fn parse_writable_format() -> impl TypedValueParser<Value = VectorFormat> {
    let names =
        VectorFormat::VARIANTS.iter().filter(|name| name.parse() != Ok(VectorFormat::Fasttext));
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

fn get_default_rounds() -> NonZeroUsize {
    NonZeroUsize::new(Reduction::default().svd.rounds).unwrap_or(NonZeroUsize::MIN)
}

/// Returns `to`, or else the format that the extension of `destination` implies.
fn select_format(to: Option<VectorFormat>, destination: &Destination) -> Result<VectorFormat> {
    to.or(VectorFormat::from_file_name(destination)).ok_or_else(|| {
        let message = "unknown format; use the extension .psv, .txt, .vec or .bin, or give --to";
        Error::in_file(destination.name(), message)
    })
}

impl Args {
    pub fn run(mut self, session: &Session) -> Result<()> {
        self.space.file.model = self.input.or(self.space.file.model);
        let destination = Destination::from(&self.output);
        self.space.file.check_vector_output(&destination)?;
        let format = select_format(self.to, &destination)?;
        let mut options = self.space.to_options();
        options.svd.rounds = self.rounds.get();
        options.svd.seed = self.seed;
        let space = WordSpace::from_source_dense(
            &self.space.open_source(session)?,
            &options,
            &session.progress,
        )?;
        // A progress bar would be drawn over the output.
        if destination.is_stdout() && session.is_terminal() {
            session.clear_progress();
            return space.save(destination, format, &session.progress.to_silent());
        }
        space.save(destination.clone(), format, &session.progress)?;
        if destination.is_stdout() {
            return Ok(());
        }
        let name = destination.name();
        let word_count = space.len();
        let dimensions = space.dimensions();
        session.print_note(&format!("Wrote {name}: {word_count} words × {dimensions} dimensions."));
        Ok(())
    }
}
