use std::path::PathBuf;

use super::{ModelOption, open_model};
use crate::Result;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::dcs::TripleRow;
use crate::io::table::{Separator, TableWriter};

/// Score the plausibility of subject-verb-object triples, and print TSV
#[derive(clap::Args)]
#[command(after_help = "\
A score estimates pointwise mutual information in nats, so 0 means independence. It is empty if a \
word is unknown.

Example:
  polysem dcs score triples.tsv --model trees.psm > scores.tsv")]
pub struct Args {
    /// A table of subject, verb, object; - is standard input
    triples: PathBuf,
    #[command(flatten)]
    model: ModelOption,
    /// Print a line of JSON for each triple
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let model = open_model(&self.model.model, session)?;
        let rows = model.score_table(session.configure_source(&self.triples), &session.progress)?;
        let unscored_count = rows.iter().filter(|row| row.score.is_none()).count();
        if unscored_count > 0 {
            session.print_note(&format!(
                "{unscored_count} of {} triples contain a word that is not in the model.",
                rows.len()
            ));
        }
        session.print(|output| {
            if self.json {
                return rows.iter().try_for_each(|row| write_json_line(output, row));
            }
            let header = ["subject", "verb", "object", "score"];
            let mut table = TableWriter::new(output, Separator::Tab, &header)?;
            for row in &rows {
                let TripleRow { subject, verb, object } = &row.triple;
                table.write_record(&[subject, verb, object], &[row.score])?;
            }
            table.finish()
        })
    }
}
