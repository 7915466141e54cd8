use std::path::PathBuf;

use crate::cli::args::storage::resolve_stored_destination;
use crate::cli::output::session::Session;
use crate::tensor::UnfoldOptions;
use crate::{Result, Tensor};

/// Unfold a tensor into a matrix, and save it as a model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem unfold triples.pst -o words.psm
  polysem unfold triples.pst --mode verb -o verbs.psm")]
pub struct Args {
    /// A stored tensor, a table of triples, CoNLL-U or a FROSTT .tns file
    tensor: PathBuf,
    /// Output model file (.psm)
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// Mode whose words are the rows: subject, verb, object or a number from 1. The columns are
    /// pairs of words of the other two modes [default: the word-by-word matrix]
    #[arg(long)]
    mode: Option<String>,
    /// Use single words of the other modes as columns instead of pairs, which is far less sparse
    #[arg(long, requires = "mode")]
    direct_sum: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let sources = [session.configure_source(&self.tensor)];
        let destination = resolve_stored_destination(&sources, &self.output, "psm")?;
        let tensor = Tensor::read(&sources, &session.progress)?;
        session.progress.start_stage("Unfolding", None);
        session.save_model(&tensor.to_model_with(&self.to_options())?, &destination)
    }

    fn to_options(&self) -> UnfoldOptions {
        UnfoldOptions { mode: self.mode.clone(), direct_sum: self.direct_sum }
    }
}
