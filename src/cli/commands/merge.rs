use std::path::PathBuf;

use crate::cli::args::storage::{StorageOptions, resolve_stored_destination};
use crate::cli::output::session::Session;
use crate::corpus::merge;
use crate::{Result, Source};

/// Merge models that were counted from shards of a corpus
#[derive(clap::Args)]
#[command(after_help = "\
The result equals the model of the whole corpus; the command fails if it would not. Count the \
shards with the same options and the same --vocab-file.

Example:
  polysem count sample.txt -o sample.psm
  polysem count part1/ --vocab-file sample.psm -o part1.psm
  polysem count part2/ --vocab-file sample.psm -o part2.psm
  polysem merge part1.psm part2.psm -o all.psm")]
pub struct Args {
    /// Models from `polysem count` or `polysem merge`
    #[arg(required = true)]
    models: Vec<PathBuf>,
    /// Output model file (.psm)
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    storage: StorageOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let sources: Vec<Source> = self.models.iter().map(Source::from).collect();
        let destination = resolve_stored_destination(&sources, &self.output, "psm")?;
        let options = self.storage.to_merge_options(&destination)?;
        session.save_model(&merge(&sources, &options, &session.progress)?, &destination)
    }
}
