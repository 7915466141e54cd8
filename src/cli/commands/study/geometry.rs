//! The studies of word spaces and shapes.

use std::num::NonZeroUsize;

use super::FileOptions;
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::session::Session;
use crate::studies::{self, ParallelogramStudy, Report, TabularResults};
use crate::{Error, Result, Source};

#[derive(clap::Subcommand)]
pub enum Study {
    /// Evaluate 3CosAdd and 3CosMul on files of four words per line, such as the Google analogy set
    #[command(
        after_help = "Example:\n  polysem study analogy -m corpus.psv --data analogies.txt -o out/"
    )]
    Analogy(SpaceStudyOptions),
    /// Correlate cosine similarity with human ratings, from tables of word1, word2, score
    #[command(
        after_help = "Example:\n  polysem study similarity -m corpus.psv --data ratings/ -o out/"
    )]
    Similarity(SpaceStudyOptions),
    /// Measure the distance of analogies from parallelograms, against three controls; --weight
    /// defaults to log
    #[command(
        after_help = "Example:\n  polysem study parallelograms -m corpus.psm --data analogies.txt -o out/"
    )]
    Parallelograms {
        /// Vocabulary sizes, in most frequent words; the first is analysed in detail
        #[arg(long, value_name = "N,..", value_delimiter = ',', default_values_t = ParallelogramStudy::default().sizes)]
        sizes: Vec<NonZeroUsize>,
        /// Section whose best and worst analogies are listed [default: family, or the first]
        #[arg(long, value_name = "NAME")]
        section: Option<String>,
        /// Random seed for the controls
        #[arg(long, value_name = "N", default_value_t = ParallelogramStudy::default().seed)]
        seed: u64,
        #[command(flatten)]
        common: SpaceStudyOptions,
    },
    /// Measure the shapes of the four toy corpora, and derive their constraints on sentence
    /// frequencies
    #[command(after_help = "Example:\n  polysem study toy -o out/")]
    Toy(ToyArgs),
}

#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.hide(true)))]
pub struct ToyArgs {
    #[command(flatten)]
    files: FileOptions,
    /// Random seed for the generated corpora
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.required(true).help(MODEL_HELP)))]
pub struct SpaceStudyOptions {
    #[command(flatten)]
    files: FileOptions,
    #[command(flatten)]
    space: SpaceOptions,
}

const MODEL_HELP: &str = "A model, or vectors from `polysem vectors`, word2vec, GloVe or fastText";

impl Study {
    pub fn run(self, session: &Session) -> Result<()> {
        let progress = &session.progress;
        let (report, files) = match self {
            Self::Analogy(common) => {
                let gold = common.prepare_files("analogy", session)?;
                let space = common.space.open(session)?;
                (studies::study_analogy(&space, &gold, progress)?, common.files)
            }
            Self::Similarity(common) => {
                let gold = common.prepare_files("similarity", session)?;
                let space = common.space.open(session)?;
                (studies::study_similarity(&space, &gold, progress)?, common.files)
            }
            Self::Parallelograms { sizes, section, seed, common } => {
                let study =
                    ParallelogramStudy { sizes, section, seed, ..ParallelogramStudy::default() };
                (run_parallelograms(study, &common, session)?, common.files)
            }
            Self::Toy(ToyArgs { files, seed }) => {
                if !files.data.is_empty() {
                    return Err(Error::invalid(
                        "the toy study does not accept --data; use `polysem shape --corpus`",
                    ));
                }
                studies::prepare_output_directory(&files.output, &[])?;
                (studies::study_toy(&crate::TOY_CORPORA, seed, progress)?, files)
            }
        };
        files.write_report(&report, session)
    }
}

fn run_parallelograms(
    mut study: ParallelogramStudy,
    common: &SpaceStudyOptions,
    session: &Session,
) -> Result<Report<TabularResults>> {
    let gold = common.prepare_files("analogy", session)?;
    let mut options = common.space.to_options();
    options.weighting = Some(common.space.weighting.to_weighting(study.weighting.weight));
    let source = common.space.open_source(session)?;
    let source = study.apply_space_options(source, &options, &session.progress)?;
    studies::study_parallelograms(&source, &gold, &study, &session.progress)
}

impl SpaceStudyOptions {
    fn prepare_files(&self, study: &str, session: &Session) -> Result<Vec<Source>> {
        self.files.prepare_files(study, self.space.path(), session)
    }
}
