use std::path::PathBuf;

use crate::Result;
use crate::cli::args::model::ModelOption;
use crate::cli::args::ranking::RankingOptions;
use crate::cli::output::session::Session;
use crate::subspace::{Association, AssociationModel};

/// Rank the associates of a cue word by response probability
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem associates river
  polysem associates japan --model corpus.psm --fitted usf.psf")]
pub struct Args {
    /// Cue word
    word: String,
    #[command(flatten)]
    model: ModelOption,
    /// Association model from `polysem fit` [default: word frequency as salience]
    #[arg(long, value_name = "FILE")]
    fitted: Option<PathBuf>,
    #[command(flatten)]
    ranking: RankingOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let top = self.ranking.top;
        let fitted = self.fitted.map(AssociationModel::open).transpose()?;
        if let Some(AssociationModel::Metric(metric)) = &fitted {
            return self.ranking.print(&metric.find_associates(&self.word, top)?, session);
        }
        let model = self.model.open(session)?;
        // An unknown cue is reported before the responses are prepared.
        model.lookup_word(&self.word)?;
        let salience = fitted.as_ref().and_then(AssociationModel::salience);
        let association = Association::new(&model, salience, &[], &session.progress)?;
        let ranking = association.find_associates(&self.word, top)?;
        if ranking.is_empty() && top > 0 {
            session.print_note("No candidate responses remain.");
        }
        self.ranking.print(&ranking, session)
    }
}
