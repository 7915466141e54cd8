use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::args::model::{FinderOptions, ModelOption};
use crate::cli::output::json::write_json_line;
use crate::cli::output::senses::{format_induced_word, select_separator};
use crate::cli::output::session::Session;
use crate::io::Destination;
use crate::senses::{CountEncoder, SentenceTable};
use crate::{Model, Result};

/// Induce word senses by clustering a table of sentences
#[derive(clap::Args)]
#[command(after_help = "\
The table has the columns word and sentence, and optionally position (character offsets such as \
4,9), id and group. The output has each row with its sense number, from 1, and its score. \
Sense 0 means that the sentence does not contain the word, or has no known context word. If a word \
has two groups, their sense distributions are compared.

Examples:
  polysem induce sentences.tsv --model corpus.psm -o induced.tsv
  polysem induce sentences.tsv --model corpus.psm --senses 3")]
pub struct Args {
    /// Table of sentences
    table: PathBuf,
    #[command(flatten)]
    model: ModelOption,
    /// Write the labelled rows to a file (.tsv, .csv), and print each word's senses
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Print a line of JSON with each word's senses
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    finder: FinderOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let progress = &session.progress;
        let source = session.configure_source(&self.table);
        let destination = Destination::from(&self.output);
        self.model.check_output(&destination, std::slice::from_ref(&source))?;
        let separator = select_separator(&destination)?;
        self.finder.to_options().validate()?;

        let model = self.model.model.as_ref().map(Model::open).transpose()?;
        let table = SentenceTable::read_with(&source, model.as_ref(), progress)?;
        let encoder = match self.finder.open_transformer(progress)? {
            Some(encoder) => encoder,
            None => {
                let model = model.map_or_else(|| self.model.open(session), Ok)?;
                Arc::new(CountEncoder::new(&model, progress)?)
            }
        };
        let senses = table.induce(&*encoder, self.finder.to_options(), progress)?;
        session.clear_progress();
        if !(self.json && destination.is_stdout()) {
            session.write(&destination, |output| table.write(output, separator, &senses))?;
        }
        if self.json {
            session.print(|output| {
                senses.words.iter().try_for_each(|word| write_json_line(output, word))
            })
        } else if destination.is_stdout() {
            Ok(())
        } else {
            let texts = Vec::from_iter(senses.words.iter().map(format_induced_word));
            session.print(|output| output.write_all(texts.join("\n").as_bytes()))
        }
    }
}
