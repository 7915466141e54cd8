//! The studies of a DCS model.

use std::path::PathBuf;

use super::{ModelStudyOptions, open_word_space};
use crate::Result;
use crate::cli::commands::dcs::open_model;
use crate::cli::output::session::Session;
use crate::studies::{self, PhraseStudy};

const MODEL_HELP: &str = "Model from `polysem dcs train`";

/// Evaluate DCS on phrase similarity ratings, RELPRON, and held-out triples against their
/// subject-object swaps
#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.help(MODEL_HELP)))]
#[command(after_help = "Example:\n  polysem study phrases -m trees.psm --data phrases/ -o out/")]
pub struct PhrasesArgs {
    #[command(flatten)]
    common: ModelStudyOptions,
    /// Baseline: a model of the same trees from `dcs train --no-matrices`
    #[arg(long, value_name = "FILE")]
    plain: Option<PathBuf>,
    /// Additive baseline: word vectors of the same corpus, or a count model
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
}

/// Evaluate DCS entailment on sentence pairs such as SICK; --data also accepts their parses as
/// CoNLL-U
#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.help(MODEL_HELP)))]
#[command(after_help = "Example:\n  polysem study entailment -m trees.psm --data sick/ -o out/")]
pub struct EntailmentArgs {
    #[command(flatten)]
    common: ModelStudyOptions,
}

impl PhrasesArgs {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let progress = &session.progress;
        let model = open_model(&self.common.model, session)?;
        let gold = self.common.prepare_files("phrases", &[&self.plain, &self.vectors], session)?;
        let study = PhraseStudy {
            gold,
            plain: self.plain.map(|path| open_model(&path, session)).transpose()?,
            vectors: self.vectors.map(|file| open_word_space(file, session)).transpose()?,
        };
        let report = studies::study_phrases(&model, &study, progress)?;
        self.common.files.write_report(&report, session)
    }
}

impl EntailmentArgs {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let model = open_model(&self.common.model, session)?;
        let gold = self.common.prepare_files("entailment", &[], session)?;
        let report = studies::study_entailment(&model, &gold, &session.progress)?;
        self.common.files.write_report(&report, session)
    }
}
