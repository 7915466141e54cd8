mod dcs;
mod geometry;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::cli::args::model::FinderOptions;
use crate::cli::args::parsers::parse_variant;
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::studies::{
    self, OrderEffectStudy, Report, SenseProtocol, SenseStudy, StudyResults, UsfStudy,
};
use crate::subspace::{Norms, read_log_frequencies};
use crate::{Measure, Result, Source, WordSpace};

/// Run an experiment with its baselines, and write a report
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem study senses --model corpus.psm --data labelled.tsv -o senses/
  polysem study usf --model corpus.psm --data usf/ -o association/
  polysem study toy -o toy/")]
pub struct Args {
    #[command(subcommand)]
    study: Study,
}

#[derive(clap::Subcommand)]
enum Study {
    /// Evaluate sense induction on pseudo-words, tables of word, sense, sentence, DWUG, and sense
    /// inventories
    #[command(
        after_help = "Example:\n  polysem study senses -m corpus.psm --data labelled.tsv -o out/"
    )]
    Senses {
        #[command(flatten)]
        common: ModelStudyOptions,
        /// List of monosemous nouns, or a WordNet directory [default: the system's WordNet]
        #[arg(long, value_name = "PATH")]
        nouns: Option<PathBuf>,
        /// Maximum number of pseudo-words of each kind in each split (dev and test)
        #[arg(long, value_name = "N", default_value_t = SenseStudy::default().pseudo_words)]
        pseudo_words: NonZeroUsize,
        /// Evaluate only on labelled sentences, with this protocol [default: both; with
        /// --transformer, clustering]
        #[arg(long, value_name = "NAME", value_parser = parse_variant::<SenseProtocol>())]
        protocol: Option<SenseProtocol>,
        #[command(flatten)]
        finder: FinderOptions,
    },
    /// Evaluate category completion from two seed words, on tables of category, word
    #[command(
        after_help = "Example:\n  polysem study categories -m corpus.psm --data battig.csv -o out/"
    )]
    Categories {
        #[command(flatten)]
        common: ModelStudyOptions,
    },
    /// Evaluate each measure against the asymmetry of the USF norms, or of a table of cue, target,
    /// strength
    #[command(after_help = "Example:\n  polysem study usf -m corpus.psm --data usf/ -o out/")]
    Usf {
        #[command(flatten)]
        common: ModelStudyOptions,
        /// Measure to evaluate; may be repeated [default: all]
        #[arg(long, value_name = "NAME", value_parser = parse_variant::<Measure>())]
        measure: Vec<Measure>,
        /// Table of word, count from an external corpus, for the fitted measures
        #[arg(long, value_name = "FILE")]
        frequencies: Option<PathBuf>,
        /// Word vectors to train the metric on [default: the model's SVD]
        #[arg(long, value_name = "FILE")]
        vectors: Option<PathBuf>,
    },
    /// Evaluate each method of `polysem choose` on four-choice items sampled from association norms
    #[command(mut_arg("model", |model| model.required(true).help("A model, or a file of vectors")))]
    #[command(after_help = "Example:\n  polysem study choice -m corpus.psv --data usf/ -o out/")]
    Choice {
        #[command(flatten)]
        files: FileOptions,
        #[command(flatten)]
        space: SpaceOptions,
    },
    Phrases(dcs::PhrasesArgs),
    Entailment(dcs::EntailmentArgs),
    /// Simulate sequential projections between random subspaces; norms in --data add a plot of
    /// human data
    #[command(after_help = "Example:\n  polysem study order-effects --data usf/ -o out/")]
    OrderEffects {
        #[command(flatten)]
        files: FileOptions,
        /// Number of trials per simulation, from 1 to 1000000
        #[arg(long, value_name = "N", default_value_t = OrderEffectStudy::default().trials)]
        trials: usize,
        /// Random seed for the subspaces and the states
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    #[command(flatten)]
    Geometry(geometry::Study),
}

#[derive(clap::Args)]
struct ModelStudyOptions {
    /// Model to evaluate, or a tensor, whose word-by-word matrix is used
    #[arg(long, short, value_name = "FILE")]
    model: PathBuf,
    #[command(flatten)]
    files: FileOptions,
}

#[derive(clap::Args)]
struct FileOptions {
    /// Gold-standard file, or a directory of such files; may be repeated
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
    /// Output directory for results.json, items.tsv and report.html
    #[arg(long, short, value_name = "DIRECTORY")]
    output: PathBuf,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let progress = &session.progress;
        match self.study {
            Study::Geometry(study) => study.run(session),
            Study::Phrases(args) => args.run(session),
            Study::Entailment(args) => args.run(session),
            Study::Usf { common, measure, frequencies, vectors } => {
                run_usf(&common, measure, frequencies, vectors, session)
            }
            Study::OrderEffects { files, trials, seed } => {
                let gold = files.prepare_files("usf", None, session)?;
                let norms = (!gold.is_empty()).then(|| Norms::read(&gold, progress)).transpose()?;
                let study = OrderEffectStudy { trials, seed };
                let report = studies::study_order_effects(norms.as_ref(), &study, progress)?;
                files.write_report(&report, session)
            }
            Study::Choice { files, space } => {
                let norms =
                    Norms::read(&files.prepare_files("usf", space.path(), session)?, progress)?;
                let report = studies::study_choice(&space.open(session)?, &norms, progress)?;
                files.write_report(&report, session)
            }
            Study::Categories { common } => {
                let (model, _) = studies::open_model_or_tensor(&common.model)?;
                let gold = common.prepare_files("categories", &[], session)?;
                let report = studies::study_categories(&model, &gold, progress)?;
                common.files.write_report(&report, session)
            }
            Study::Senses { common, nouns, pseudo_words, protocol, finder } => {
                let (model, tensor) = studies::open_model_or_tensor(&common.model)?;
                let study = SenseStudy {
                    gold: common.prepare_files("senses", &[&nouns], session)?,
                    nouns: studies::read_nouns(
                        nouns.map(|path| session.configure_source(path)),
                        progress,
                    )?,
                    tensor: tensor.as_ref(),
                    pseudo_words,
                    options: finder.to_options(),
                    encoder: finder.open_transformer(progress)?,
                    protocol,
                };
                let report = studies::study_senses(&model, &study, progress)?;
                common.files.write_report(&report, session)
            }
        }
    }
}

fn run_usf(
    common: &ModelStudyOptions,
    measures: Vec<Measure>,
    frequencies: Option<PathBuf>,
    vectors: Option<PathBuf>,
    session: &Session,
) -> Result<()> {
    let progress = &session.progress;
    let (model, _) = studies::open_model_or_tensor(&common.model)?;
    let gold = common.prepare_files("usf", &[&frequencies, &vectors], session)?;
    let study = UsfStudy {
        measures: if measures.is_empty() { Measure::ALL.to_vec() } else { measures },
        external_log_frequencies: frequencies
            .map(|file| read_log_frequencies(session.configure_source(file), &model, progress))
            .transpose()?,
        vectors: vectors.map(|file| open_word_space(file, session)).transpose()?,
        custom: Vec::new(),
    };
    let report = studies::study_usf(&model, &Norms::read(&gold, progress)?, &study, progress)?;
    common.files.write_report(&report, session)
}

impl FileOptions {
    /// Returns the gold files, and creates the output directory. Fails if the report cannot be
    /// written, or would overwrite a gold file or one of `other_inputs`.
    fn prepare_files<'a>(
        &self,
        study: &str,
        other_inputs: impl IntoIterator<Item = &'a PathBuf>,
        session: &Session,
    ) -> Result<Vec<Source>> {
        let gold = session.configure_sources(studies::list_gold_files(&self.data, study)?);
        studies::prepare_output_directory(
            &self.output,
            &[gold.clone(), session.configure_sources(other_inputs)].concat(),
        )?;
        Ok(gold)
    }

    /// Saves `report`, and prints its notes and its results.
    fn write_report(&self, report: &Report<impl StudyResults>, session: &Session) -> Result<()> {
        report.save(&self.output)?;
        for note in &report.notes {
            session.print_note(note);
        }
        session.print_note(&format!("Wrote {}.", self.output.join("report.html").display()));
        session.print(|output| {
            if self.json { write_json_line(output, report) } else { write!(output, "{report}") }
        })
    }
}

impl ModelStudyOptions {
    /// Calls [`FileOptions::prepare_files`] with the model as a further input.
    fn prepare_files(
        &self,
        study: &str,
        other_inputs: &[&Option<PathBuf>],
        session: &Session,
    ) -> Result<Vec<Source>> {
        self.files.prepare_files(
            study,
            other_inputs.iter().copied().flatten().chain([&self.model]),
            session,
        )
    }
}

fn open_word_space(file: PathBuf, session: &Session) -> Result<WordSpace> {
    WordSpace::open(session.configure_source(file), &Default::default(), &session.progress)
}
