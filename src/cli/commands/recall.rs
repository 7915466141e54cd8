use std::path::PathBuf;

use crate::cli::args::projection::{CandidateOptions, ProjectionFlags};
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::subspace::AssociationModel;
use crate::tasks::{Recall, RecallSpace};
use crate::{Error, Result};

/// Simulate free recall, category fluency or letter fluency
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem recall dog
  polysem recall dog --span 0 --temperature 0.1
  polysem recall --among animals.txt --length 30 --model corpus.psv
  polysem recall --prefix f --seed 2")]
pub struct Args {
    /// Cue word to start from [default: any candidate]
    cue: Option<String>,
    /// Maximum number of words to generate, up to 100000
    #[arg(long, value_name = "N", default_value_t = Recall::default().length)]
    length: usize,
    /// Softmax temperature, at least 0; 0 always selects the nearest word [default: 0.02; 1 for a
    /// metric]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// Memory span: the number of most recent words that cannot be repeated [default: all]
    #[arg(long, value_name = "N")]
    span: Option<usize>,
    /// Sample each word conditional on the cue instead of the previous word
    #[arg(long, requires = "cue")]
    stay: bool,
    /// Random seed
    #[arg(long, value_name = "N", default_value_t = Recall::default().seed)]
    seed: u64,
    /// Use a metric from `polysem fit --measure metric` instead of a model
    #[arg(long, value_name = "FILE", conflicts_with_all = ["model", "within", "without", "senses", "from", "vocab", "rank", "power", "WeightingOptions"])]
    fitted: Option<PathBuf>,
    /// Print a line of JSON for each word, with its sampling probability
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    candidates: CandidateOptions,
    #[command(flatten)]
    projection: ProjectionFlags,
    #[command(flatten)]
    space: SpaceOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let Some(file) = &self.fitted else {
            let (space, model) = self.space.open_with_model(session)?;
            let projection =
                self.projection.build_projection(&space, model.as_ref(), &session.progress)?;
            return self.print_recall(
                &projection.view(&space, projection.projects_all_by_default()),
                session,
            );
        };
        let AssociationModel::Metric(metric) = AssociationModel::open(file)? else {
            return Err(Error::in_file(
                file.display(),
                "expected a metric, got word saliences; use `polysem fit --measure metric`",
            ));
        };
        self.print_recall(&*metric, session)
    }

    fn print_recall(&self, space: &dyn RecallSpace, session: &Session) -> Result<()> {
        // Report an unknown cue before the word lists are read.
        if let Some(cue) = &self.cue {
            space.words().require("word", cue)?;
        }
        let filter = self.candidates.read(space.words(), session)?;
        let Self { length, temperature, span, seed, .. } = *self;
        let recall = Recall { length, temperature, span, seed, stays_on_cue: self.stay };
        let steps =
            recall.generate_words(space, self.cue.as_deref(), &filter, &session.progress)?;
        if steps.len() < length {
            session
                .print_note(&format!("Stopped after {} words: no candidates remain.", steps.len()));
        }
        session.print(|output| {
            for step in &steps {
                if self.json {
                    write_json_line(output, step)?;
                } else {
                    writeln!(output, "{}", step.word)?;
                }
            }
            Ok(())
        })
    }
}
