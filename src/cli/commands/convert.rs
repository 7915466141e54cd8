use std::path::PathBuf;

use crate::cli::args::context::ContextOptions;
use crate::cli::args::dataset::DatasetOptions;
use crate::cli::args::parsers::parse_variant;
use crate::cli::output::session::Session;
use crate::io::Destination;
use crate::{Dataset, Error, OutputFormat, Result, Source, Weight};

/// Convert a model, a tensor, a matrix or a context to another format
#[derive(clap::Args)]
#[command(mut_args(DatasetOptions::describe_any_dataset))]
#[command(after_help = "\
The table of a matrix has the columns row, column and value. Unless a weighting option is given, a \
model is written as its counts in a matrix format, and as its default context in a context format. \
MatrixMarket and .npz files keep the labels, and SciPy reads both. A context is written to .csv as \
a cross table of X and blanks, or of 1 and 0 with --to bits.

Examples:
  polysem convert corpus.psm counts.tsv
  polysem convert corpus.psm ppmi.tsv.gz --weight ppmi --row-top 100
  polysem convert corpus.psm counts.npz
  polysem convert counts.csv counts.psm
  polysem convert animals.csv animals.cxt --scale nominal --reduce")]
pub struct Args {
    #[command(flatten)]
    input: DatasetOptions,
    /// Output file: .tsv, .csv, .mtx (MatrixMarket), .npz (SciPy), .dat (FIMI), .cxt (Burmeister),
    /// .edges, .psm (model), .pst (tensor) or .tns (FROSTT), then optionally .gz, .bz2, .xz or
    /// .zst; - is standard output
    output: PathBuf,
    /// Output format [default: from the extension, or tsv for standard output]
    #[arg(long, value_name = "FORMAT", value_parser = parse_variant::<OutputFormat>())]
    to: Option<OutputFormat>,
    #[command(flatten)]
    context: ContextOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let destination = Destination::from(&self.output);
        let format = match self.to {
            Some(format) => format,
            None => OutputFormat::from_destination(&destination)?,
        };
        let inputs = [Source::from(&self.input.file)];
        match format {
            OutputFormat::Model => destination.check_stored("psm", &inputs)?,
            OutputFormat::Tensor => destination.check_stored("pst", &inputs)?,
            _ => destination.check_text(&inputs)?,
        }
        let is_model_output = format == OutputFormat::Model;
        if is_model_output && self.context.weighting.changes_values() {
            return Err(Error::invalid(
                "--weight must be count when the output is a model; write other weights to a table",
            ));
        }
        let model_weight = if is_model_output { Weight::Count } else { Weight::Ppmi };
        let dataset = self.context.open_dataset(&self.input, model_weight, session)?;
        session.progress.start_stage("Writing", None);
        if destination.is_stdout() {
            session.clear_progress();
        }
        let result = dataset.save(destination.clone(), Some(format), &session.progress);
        result.map_err(|error| self.input.add_file_context(error))?;
        match &dataset {
            Dataset::Model(model) if is_model_output => session.report_index(model, &destination),
            _ => Ok(()),
        }
    }
}
