use std::path::PathBuf;
use std::time::Duration;

use indicatif::HumanCount;

use crate::cli::args::storage::{MemoryOptions, resolve_stored_destination};
use crate::cli::output::session::Session;
use crate::dcs::{CheckpointOptions, Model, TrainOptions, Trainer, TrainingProgress, TreeCorpus};
use crate::{Result, Source};

/// Train word vectors and field matrices on parsed text
#[derive(clap::Args)]
#[command(after_help = "\
With --threads 1, the same trees and options always give the same model.

Examples:
  polysem dcs train corpus.conllu -o trees.psm
  polysem dcs train corpus.conllu -o trees.psm --resume")]
pub struct Args {
    /// CoNLL-U files or directories, or files of trees in DCS notation; - is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Output file (.psm) for the model and its checkpoints
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// Resume from the checkpoint in the output file, with its hyperparameters
    #[arg(long, conflicts_with = "Hyperparameters")]
    resume: bool,
    /// Interval between checkpoints, in seconds
    #[arg(long, value_name = "SECONDS", default_value_t = CheckpointOptions::default().interval.as_secs())]
    checkpoint_every: u64,
    /// Save a checkpoint and stop after about this many seconds of training
    #[arg(long, value_name = "SECONDS")]
    stop_after: Option<u64>,
    /// Skip malformed sentences with a warning
    #[arg(long)]
    skip_bad: bool,
    #[command(flatten)]
    memory: MemoryOptions,
    #[command(flatten)]
    hyperparameters: Hyperparameters,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Hyperparameters")]
struct Hyperparameters {
    /// Vector dimension, from 2 to 1024
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().dimension)]
    dimension: usize,
    /// Number of passes over the corpus, from 1 to 1000000 [default: 5, or more for a small corpus]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// Minimum frequency of a vocabulary word [default: 1 to 10, depending on the corpus size]
    #[arg(long, value_name = "N")]
    min_word_count: Option<u64>,
    /// Maximum vocabulary size, from 2 to 10000000
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().vocabulary)]
    vocab: usize,
    /// Number of most frequent prepositions and conjunctions with separate matrices, from 0 to 250
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().marked_fields)]
    fields: usize,
    /// Maximum number of edges in a training path, from 1 to 32
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().path_length)]
    path_length: usize,
    /// Noise ratio of noise-contrastive estimation (negative paths per observed path), from 0.1 to
    /// 1000
    #[arg(long, value_name = "K", default_value_t = TrainOptions::default().noise)]
    noise: f32,
    /// Weight of the negative examples that swap a subject with another argument, from 0 to 100
    #[arg(long, value_name = "X", default_value_t = TrainOptions::default().exchange)]
    exchange: f32,
    /// Relative frequency above which a word is subsampled, from 0 to 1; 0 disables subsampling
    #[arg(long, value_name = "X", default_value_t = TrainOptions::default().sample)]
    sample: f64,
    /// Initial learning rate of the vectors, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = TrainOptions::default().rate)]
    rate: f32,
    /// Initial learning rate of the matrices, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = TrainOptions::default().matrix_rate)]
    matrix_rate: f32,
    /// L2 weight decay of the vectors, from 0 to 100
    #[arg(long, value_name = "X", default_value_t = TrainOptions::default().weight_decay)]
    weight_decay: f32,
    /// Weight of the regulariser that keeps a field's two matrices mutually inverse, from 0 to 100
    #[arg(long, value_name = "X", default_value_t = TrainOptions::default().inverse_pull)]
    inverse_pull: f32,
    /// Train no field matrices, which gives an additive baseline
    #[arg(long)]
    no_matrices: bool,
    /// Random seed
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().seed)]
    seed: u64,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let sources = Source::expand_directories(&session.configure_sources(&self.files))?;
        let destination = resolve_stored_destination(&sources, &self.output, "psm")?;
        let options = self.hyperparameters.to_options();
        let budget = self.memory.to_budget(&destination)?;
        options.validate()?;
        let checkpoint = self.resume.then(|| Model::open(&self.output)).transpose()?;
        let corpus = TreeCorpus::read(&sources, self.skip_bad, &budget, &session.progress)?;
        let mut trainer = match checkpoint {
            Some(model) => Trainer::resume(&corpus, &model)?,
            None => Trainer::new(&corpus, &options)?,
        };
        let [tree_count, node_count] =
            [corpus.tree_count(), corpus.node_count()].map(|count| HumanCount(count as u64));
        session.print_note(&format!("Read {tree_count} trees of {node_count} content words."));
        let checkpoints = CheckpointOptions {
            interval: Duration::from_secs(self.checkpoint_every),
            time_limit: self.stop_after.map(Duration::from_secs),
        };
        let model = trainer.run_with_checkpoints(
            &destination,
            &checkpoints,
            &session.progress,
            &mut |report| {
                session.print_status(&format_report(report));
            },
        )?;
        let name = destination.name();
        let word_count = model.words().len();
        let field_count = model.fields().len();
        let suffix = if trainer.remaining_steps() > 0 {
            " It is a checkpoint; continue with --resume."
        } else {
            ""
        };
        session.print_note(&format!(
            "Wrote {name}: {word_count} words × {}, {field_count} fields.{suffix}",
            model.dimension()
        ));
        Ok(())
    }
}

fn format_report(report: &TrainingProgress) -> String {
    let TrainingProgress { epochs, loss, .. } = report;
    let percentage = 100.0 * report.completed;
    let speed = HumanCount((report.path_count as f64 / report.elapsed.as_secs_f64()) as u64);
    format!("{percentage:3.0}%  epoch {epochs:.1}  loss {loss:.3}  {speed} paths/s")
}

impl Hyperparameters {
    fn to_options(&self) -> TrainOptions {
        TrainOptions {
            dimension: self.dimension,
            epochs: self.epochs,
            min_word_count: self.min_word_count,
            vocabulary: self.vocab,
            marked_fields: self.fields,
            path_length: self.path_length,
            noise: self.noise,
            exchange: self.exchange,
            sample: self.sample,
            rate: self.rate,
            matrix_rate: self.matrix_rate,
            weight_decay: self.weight_decay,
            inverse_pull: self.inverse_pull,
            matrices: !self.no_matrices,
            seed: self.seed,
        }
    }
}
