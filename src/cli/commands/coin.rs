use std::path::PathBuf;

use crate::Result;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::io::Labels;
use crate::tasks::{Coiner, CoinerOptions, GeneratedWords, GenerationOptions, HeldOutEntropy};

/// Train a character-level language model on a word list, and generate new words
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  polysem coin onomatopoeia.txt --limit 30 --prefix ポ")]
pub struct Args {
    /// Word list; - is standard input
    list: PathBuf,
    /// Maximum number of words to generate, up to 100000
    #[arg(long, value_name = "N", default_value_t = GenerationOptions::default().limit as u32, value_parser = clap::value_parser!(u32).range(..=100_000))]
    limit: u32,
    /// Prefix of every generated word
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    prefix: String,
    /// Sampling temperature, from 0 to 10; lower values give more probable words
    #[arg(long, value_name = "T", default_value_t = GenerationOptions::default().temperature)]
    temperature: f64,
    /// Number of hidden units, from 1 to 1024
    #[arg(long, value_name = "N", default_value_t = CoinerOptions::default().hidden)]
    hidden: usize,
    /// Random seed for the held-out split, training and sampling
    #[arg(long, value_name = "N", default_value_t = CoinerOptions::default().seed)]
    seed: u64,
    /// Print one JSON object with the words and the scores
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let list = Labels::read_words(session.configure_source(&self.list), &session.progress)?;
        let options = CoinerOptions { hidden: self.hidden, seed: self.seed };
        let mut coiner = Coiner::train(&list, &options, &session.progress)?;
        let options = GenerationOptions {
            limit: self.limit as usize,
            prefix: self.prefix,
            temperature: self.temperature,
        };
        let generated = coiner.generate_words(&options, &session.progress)?;
        if self.json {
            return session.print(|output| write_json_line(output, &generated));
        }
        let GeneratedWords { words, draw_count, novel_count, held_out, .. } = generated;
        let HeldOutEntropy { words: held_out_count, network_bits, bigram_bits } = held_out;
        session.print_note(&format!(
            "Cross-entropy on {held_out_count} held-out words: {network_bits:.2} bits per \
             character (bigram baseline: {bigram_bits:.2})."
        ));
        session.print_note(&format!("{novel_count} of {draw_count} samples were not in the list."));
        session.print(|output| words.iter().try_for_each(|word| writeln!(output, "{word}")))
    }
}
