use std::path::PathBuf;

use crate::cli::args::model::{FinderOptions, FormsOption};
use crate::cli::output::json::to_json_line;
use crate::cli::output::senses::format_comparison;
use crate::cli::output::session::Session;
use crate::io::Destination;
use crate::senses::CorpusComparer;
use crate::{Model, Result, SenseFinder, Source};

const JSON_EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];

/// Compare the senses of words in two corpora or periods
#[derive(clap::Args)]
#[command(after_help = "\
Occurrences from both corpora are clustered together, and each sense is printed with its \
proportion in each corpus. The change is the Jensen-Shannon distance of these proportions: 0 if \
they are equal, and 1 if no sense is shared. p is its permutation p-value.

Example:
  polysem compare apple java --model old.psm --against new.psm")]
pub struct Args {
    /// Words to compare
    #[arg(required = true)]
    words: Vec<String>,
    /// Model of the first corpus
    #[arg(long, short, value_name = "FILE")]
    model: PathBuf,
    /// Model of the second corpus
    #[arg(long, value_name = "FILE")]
    against: PathBuf,
    #[command(flatten)]
    forms: FormsOption,
    /// Write JSON Lines (.json, .jsonl) or text to this file instead of standard output
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Print a line of JSON for each word
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    finder: FinderOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let progress = &session.progress;
        let destination = Destination::from(&self.output);
        destination.check_text(&[&self.model, &self.against].map(Source::from))?;
        destination.check_extension(&[&["txt"][..], &JSON_EXTENSIONS].concat())?;
        let is_json =
            self.json || JSON_EXTENSIONS.contains(&&*destination.extension().unwrap_or_default());
        self.forms.check_word_count(self.words.len())?;

        let second = SenseFinder::with_options(
            &Model::open(&self.against)?,
            self.finder.to_options(),
            progress,
        )?;
        second.check_index("`against`")?;
        let first = self.finder.open_finder(&Model::open(&self.model)?, progress)?;
        let comparer = CorpusComparer::new(&first, &second)?;
        let comparisons = comparer.compare_words(&self.words, &self.forms.forms, progress)?;
        let text = if is_json {
            comparisons.iter().map(to_json_line).collect::<Result<String>>()?
        } else {
            Vec::from_iter(comparisons.iter().map(format_comparison)).join("\n")
        };
        session.stream(&destination, |output| output(&text))
    }
}
