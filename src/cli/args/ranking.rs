//! The flags of commands that print a ranking of words.

use crate::Result;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::matrix::ScoredWord;

#[derive(clap::Args)]
pub struct RankingOptions {
    /// Number of words to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    /// Print a line of JSON for each word
    #[arg(long)]
    json: bool,
}

impl RankingOptions {
    pub fn print(&self, ranking: &[ScoredWord], session: &Session) -> Result<()> {
        session.print(|output| {
            ranking.iter().try_for_each(|scored| {
                if self.json {
                    write_json_line(output, scored)
                } else {
                    writeln!(output, "{:.4}  {}", scored.score, scored.word)
                }
            })
        })
    }
}
