use std::io;

use crate::Result;
use crate::cli::args::model::ModelOption;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::io::Output;
use crate::matrix::{WordFrequency, WordProfile};

const DEFAULT_CONTEXT_COUNT: usize = 20;

/// List the vocabulary with frequencies, or the highest-PPMI contexts of words
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem words --top 50 --model corpus.psm
  polysem words river")]
pub struct Args {
    /// Words whose contexts to print
    words: Vec<String>,
    #[command(flatten)]
    model: ModelOption,
    /// Number of words or contexts to print [default: every word, or 20 contexts]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print a line of JSON for each word
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let model = self.model.open(session)?;
        if self.words.is_empty() {
            let ranking = model.rank_words(self.top.unwrap_or(usize::MAX));
            return session.print(|output| {
                ranking.iter().try_for_each(|entry| self.write_frequency(output, entry))
            });
        }
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let profiles = model.profile_words(&words, self.top.unwrap_or(DEFAULT_CONTEXT_COUNT))?;
        session.print(|output| {
            profiles.iter().try_for_each(|profile| self.write_profile(output, profile))
        })
    }

    fn write_frequency(&self, output: &mut Output, entry: &WordFrequency) -> io::Result<()> {
        if self.json {
            return write_json_line(output, entry);
        }
        writeln!(output, "{:>10}  {}", format_count(entry.frequency), entry.word)
    }

    fn write_profile(&self, output: &mut Output, profile: &WordProfile) -> io::Result<()> {
        if self.json {
            return write_json_line(output, profile);
        }
        writeln!(output, "{} (frequency {})", profile.word, format_count(profile.frequency))?;
        writeln!(output, "   ppmi     count  context")?;
        for entry in &profile.contexts {
            let count = format_count(entry.count);
            writeln!(output, "{:>7.3} {count:>9}  {}", entry.ppmi, entry.context)?;
        }
        Ok(())
    }
}

/// Formats `count` as an integer, or with four decimals if distance weighting made it fractional.
fn format_count(count: f64) -> String {
    match count as u64 {
        integer if integer as f64 == count && integer < u64::MAX => integer.to_string(),
        _ if count.fract() == 0.0 => format!("{count:.0}"),
        _ => format!("{count:.4}"),
    }
}
