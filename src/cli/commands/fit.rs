use std::path::PathBuf;

use crate::cli::args::parsers::parse_variant;
use crate::cli::args::space::SpaceOptions;
use crate::cli::args::storage::resolve_stored_destination;
use crate::cli::output::session::Session;
use crate::subspace::{AssociationModel, Loss, Norms, SalienceFitOptions, read_log_frequencies};
use crate::{Error, Labels, Result, Source};

/// Fit word saliences or a distance metric to association norms
#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.required(true).help("A count model, or any word space for --measure metric")))]
#[command(after_help = "\
Examples:
  polysem fit usf/ --model corpus.psm -o usf.psf
  polysem associates japan --model corpus.psm --fitted usf.psf
  polysem fit usf/ --measure metric --model glove.txt -o metric.psf
  polysem recall japan --fitted metric.psf")]
pub struct Args {
    /// Association norms: USF Appendix A files, tables of cue, target, strength, or directories
    #[arg(required = true)]
    norms: Vec<PathBuf>,
    /// Measure to fit
    #[arg(long, value_name = "NAME", value_enum, default_value_t = FitMeasure::Association)]
    measure: FitMeasure,
    /// For association: a table of word, count from an external corpus, such as a speech corpus
    #[arg(long, value_name = "FILE")]
    frequencies: Option<PathBuf>,
    /// For association: a list or table of response words, in addition to the cues and the 8,000
    /// most frequent words
    #[arg(long, value_name = "FILE")]
    responses: Option<PathBuf>,
    /// For metric: the loss function [default: kl]
    #[arg(long, value_parser = parse_variant::<Loss>())]
    loss: Option<Loss>,
    /// Output file (.psf)
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    space: SpaceOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FitMeasure {
    Association,
    Metric,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let progress = &session.progress;
        let files = Source::expand_directories(&session.configure_sources(&self.norms))?;
        let other_inputs = self
            .frequencies
            .iter()
            .chain(&self.responses)
            .chain(self.space.path())
            .map(Source::from);
        let destination = resolve_stored_destination(
            &Vec::from_iter(files.iter().cloned().chain(other_inputs)),
            &self.output,
            "psf",
        )?;
        let norms = Norms::read(&files, progress)?;
        let (fitted, summary) = match self.measure {
            FitMeasure::Metric if self.frequencies.is_some() || self.responses.is_some() => {
                return Err(Error::invalid(
                    "--frequencies and --responses require --measure association",
                ));
            }
            FitMeasure::Metric => {
                let space = self.space.open_dense(session)?;
                AssociationModel::fit_metric(
                    &space,
                    &norms,
                    self.loss.unwrap_or_default(),
                    progress,
                )?
            }
            FitMeasure::Association
                if self.loss.is_some() || !self.space.uses_default_vectors() =>
            {
                return Err(Error::invalid(
                    "--loss and the word space options require --measure metric",
                ));
            }
            FitMeasure::Association => {
                let model = self.space.file.open(session)?;
                let mut options = SalienceFitOptions::default();
                if let Some(file) = &self.frequencies {
                    let source = session.configure_source(file);
                    options.log_frequencies = Some(read_log_frequencies(source, &model, progress)?);
                }
                if let Some(file) = &self.responses {
                    let words = Labels::read_all_words(session.configure_source(file), progress)?;
                    options.extra_responses.extend(words.iter().map(str::to_owned));
                }
                AssociationModel::fit_salience(&model, &norms, &options, progress)?
            }
        };
        fitted.save(destination.clone(), progress)?;
        session.print_note(&format!(
            "Wrote {}, from {} pairs of {} of the {} cues.",
            destination.name(),
            summary.pair_count,
            summary.known_cue_count,
            summary.cue_count
        ));
        Ok(())
    }
}
