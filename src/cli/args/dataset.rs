//! The flags that open a dataset and weight its counts.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::parsers::parse_variant;
use crate::cli::output::session::Session;
use crate::{Context, Dataset, Error, Format, Matrix, Progress, Result, Source, Weight, Weighting};

#[derive(clap::Args)]
pub struct DatasetOptions {
    /// A context (.cxt, FIMI), a table (.tsv, .csv), a matrix (.mtx, .npz) or a model; - is
    /// standard input
    pub file: PathBuf,
    /// Input format [default: detected from the extension and the columns]
    #[arg(long, value_name = "FORMAT", value_parser = parse_variant::<Format>())]
    pub from: Option<Format>,
}

impl DatasetOptions {
    /// Replaces the help of `file`, for a command that accepts every kind of dataset.
    pub fn describe_any_dataset(argument: clap::Arg) -> clap::Arg {
        let help = "A model, a tensor, a table, a matrix, a context or \
                    any other supported file; - is standard input";
        if argument.get_id() == "file" { argument.help(help) } else { argument }
    }

    pub fn open(&self, session: &Session) -> Result<Dataset> {
        Dataset::open(session.configure_source(&self.file), self.from, &session.progress)
    }

    pub fn convert_to_context(&self, dataset: &Dataset) -> Result<Context> {
        dataset.to_context().map_err(|error| self.add_file_context(error))
    }

    /// Adds the input file name to an error that has none.
    pub fn add_file_context(&self, error: Error) -> Error {
        error.with_file_context(Source::from(&self.file).name())
    }

    pub fn build_file_error(&self, message: impl ToString) -> Error {
        Error::in_file(Source::from(&self.file).name(), message)
    }
}

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
#[command(next_help_heading = "Weighting")]
pub struct WeightingOptions {
    /// Weighting scheme [default: ppmi from a model, count from a table or to a model]
    #[arg(long, value_parser = parse_variant::<Weight>())]
    weight: Option<Weight>,
    /// Smoothing exponent for the column sums in PMI, from 0 to 1; 0.75 is typical
    #[arg(long, value_name = "POWER")]
    smoothing: Option<f64>,
    /// Subtract ln K from PMI, like K negative samples in word2vec; from 1e-9 to 1e9
    #[arg(long, value_name = "K")]
    shift: Option<f64>,
    /// Minimum weight of an entry; PMI is in nats
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Keep the N largest entries of each row
    #[arg(long, value_name = "N")]
    row_top: Option<NonZeroUsize>,
    /// Minimum count of an entry
    #[arg(long, value_name = "N")]
    min_count: Option<u32>,
    /// Remove the N most frequent columns
    #[arg(long, value_name = "N")]
    drop_commonest: Option<usize>,
    /// Keep only the N most frequent columns
    #[arg(long, value_name = "N")]
    keep_commonest: Option<NonZeroUsize>,
}

impl WeightingOptions {
    /// Returns whether the resulting entries are weights instead of counts.
    pub fn changes_values(&self) -> bool {
        self.weight.is_some_and(|weight| weight != Weight::Count)
    }

    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn to_weighting(self, default_weight: Weight) -> Weighting {
        Weighting {
            weight: self.weight.unwrap_or(default_weight),
            smoothing: self.smoothing,
            shift: self.shift,
            min_count: self.min_count.unwrap_or(0),
            drop_commonest: self.drop_commonest.unwrap_or(0),
            keep_commonest: self.keep_commonest,
            threshold: self.threshold,
            row_top: self.row_top,
        }
    }

    /// Opens the dataset, and converts it to a weighted matrix if any weighting flag is given.
    /// `model_weight` is the default `--weight` for a model.
    pub fn open_weighted(
        &self,
        input: &DatasetOptions,
        model_weight: Weight,
        session: &Session,
    ) -> Result<Dataset> {
        let dataset = input.open(session)?;
        if !self.is_given() {
            return Ok(dataset);
        }
        let weighted = self.weigh(&dataset, model_weight, &session.progress);
        weighted.map(Dataset::Matrix).map_err(|error| input.add_file_context(error))
    }

    pub fn weigh(
        &self,
        dataset: &Dataset,
        model_weight: Weight,
        progress: &Progress,
    ) -> Result<Matrix> {
        let is_model = matches!(dataset, Dataset::Model(_));
        dataset.weigh(
            &self.to_weighting(if is_model { model_weight } else { Weight::Count }),
            progress,
        )
    }
}
