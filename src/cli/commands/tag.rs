use std::path::PathBuf;

use rayon::prelude::*;

use crate::cli::args::model::{FinderOptions, FormsOption, ModelOption};
use crate::cli::args::parsers::parse_variant;
use crate::cli::output::json::to_json_line;
use crate::cli::output::message::format_no_concept;
use crate::cli::output::session::Session;
use crate::corpus::{CorpusFormat, CorpusReadOptions};
use crate::io::Destination;
use crate::io::table::escape_label;
use crate::senses::{CorpusTagger, SavedInventory, SenseTagger, TaggedLine};
use crate::{Error, Result, SenseFinder, Source};

/// Tag each line of a text with the sense of one word, or tag all ambiguous words
#[derive(clap::Args)]
#[command(after_help = "\
Each line is printed after a sense number and a tab. The number is the sense of the word's first \
occurrence, as in `polysem senses`. 0 means that the word is absent, or that no sense matches.

Examples:
  echo 'We caught a bass in the lake' | polysem tag bass
  polysem tag --all corpus.txt --model corpus.psm -o tagged.txt")]
pub struct Args {
    /// Word to tag; omit it with --all
    #[arg(required_unless_present = "all")]
    word: Option<String>,
    /// Input text [default: standard input]
    file: Option<PathBuf>,
    /// Input format; of vertical, markup and aozora, only the running text is printed [default:
    /// detected from the file's name or contents]
    #[arg(long, value_name = "FORMAT", value_parser = parse_variant::<CorpusFormat>())]
    from: Option<CorpusFormat>,
    /// Column names of a vertical file in order, such as word,tag,lemma [default: detected]
    #[arg(long, value_name = "NAMES")]
    columns: Option<String>,
    /// Copy the text, appending #1, #2 and so on to each content word that has several senses
    #[arg(long, conflicts_with_all = ["json", "scores", "forms"])]
    all: bool,
    #[command(flatten)]
    model: ModelOption,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Print each line's score between its sense number and its text
    #[arg(long)]
    scores: bool,
    /// Minimum score for assigning a sense, from -1 to 1 [default: depends on the encoder]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    min_score: Option<f32>,
    /// Use the inventory from `senses --save-inventory` instead of inducing the senses again
    #[arg(long, value_name = "FILE", conflicts_with_all = ["detail", "max_senses", "senses", "forms"])]
    inventory: Option<PathBuf>,
    #[command(flatten)]
    forms: FormsOption,
    /// Print a line of JSON for each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    finder: FinderOptions,
}

/// How `tag WORD` writes a line with its sense number.
#[derive(Clone, Copy)]
enum LineFormat {
    Text,
    Tsv,
    Json,
}

impl LineFormat {
    fn format_line(self, tagged: &TaggedLine, has_score: bool) -> Result<String> {
        let TaggedLine { sense, score, line } = tagged;
        let score = if has_score { format!("{score}\t") } else { String::new() };
        match self {
            Self::Text => Ok(format!("{sense}\t{score}{line}\n")),
            Self::Tsv => {
                Ok(format!("{sense}\t{score}{}\n", escape_label(&line.replace('\t', " "))))
            }
            Self::Json => to_json_line(tagged),
        }
    }
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let (word, file) = match (self.all, &self.word, &self.file) {
            (true, _, Some(_)) => return Err(Error::invalid("--all accepts one file and no word")),
            (true, file, None) => (None, file.as_ref().map(PathBuf::from)),
            (false, word, file) => (word.as_ref(), file.clone()),
        };
        let progress = &session.progress;
        let source = session.configure_source(file.unwrap_or("-".into()));
        let destination = Destination::from(&self.output);
        let inventory_source = self.inventory.as_ref().map(Source::from);
        let inputs = Vec::from_iter(inventory_source.iter().chain([&source]).cloned());
        self.model.check_output(&destination, &inputs)?;
        let format = self.select_format(&source, &destination)?;
        let model = self.model.open(session)?;
        let finder = self.finder.open_finder(&model, progress)?;
        let saved = inventory_source
            .map(|file| SavedInventory::open(&file, &finder, progress))
            .transpose()?;
        let tagger = word
            .map(|word| self.find_tagger(word, &finder, saved.as_ref(), session))
            .transpose()?;

        let read_options = CorpusReadOptions {
            format: self.from,
            columns: self.columns.clone(),
            ..CorpusReadOptions::default()
        };
        // A progress bar would be drawn over interactive input.
        match source.query_size()? {
            Some(size) => progress.start_stage("Tagging", size),
            None => session.clear_progress(),
        }
        if let Some(tagger) = tagger {
            return session.stream(&destination, |output| {
                finder.tag_source_with_options(&tagger, &source, &read_options, progress, |lines| {
                    let texts = lines.par_iter().map(|line| format.format_line(line, self.scores));
                    output(&texts.collect::<Result<String>>()?)
                })
            });
        }
        let mut tagger = match saved {
            Some(saved) => CorpusTagger::from_saved(&finder, saved),
            None => CorpusTagger::new(&finder),
        };
        if let Some(min_score) = self.min_score {
            tagger = tagger.with_min_score(min_score)?;
        }
        session.stream(&destination, |output| {
            tagger.tag_source_with_options(&source, &read_options, progress, output)
        })
    }

    fn find_tagger(
        &self,
        word: &str,
        finder: &SenseFinder,
        saved: Option<&SavedInventory>,
        session: &Session,
    ) -> Result<SenseTagger> {
        let index = finder.model().lookup_word(word)?;
        let tagger = match saved {
            Some(saved) => saved
                .find_tagger(index)?
                .ok_or_else(|| Error::empty(format!("the saved inventory has no word {word:?}")))?,
            None => {
                let forms = finder.find_forms(&self.forms.forms, &session.progress);
                finder.build_tagger(index, &forms, &session.progress)?
            }
        };
        if tagger.sense_count() == 0 {
            session.print_note(&format_no_concept(word));
        }
        let min_score = self.min_score.unwrap_or(tagger.min_score());
        tagger.with_min_score(min_score)
    }

    /// Returns the line format for the flags and the output extension, or fails if they conflict.
    fn select_format(&self, source: &Source, destination: &Destination) -> Result<LineFormat> {
        const JSON_EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];
        let extension = destination.extension().unwrap_or_default();
        if self.all {
            // The output is a copy of plain text, and so may have its extension.
            let format = self.from.unwrap_or_else(|| CorpusFormat::detect(source, ""));
            if format != CorpusFormat::Text || source.extension() != destination.extension() {
                destination.check_extension(&["txt"])?;
            }
            Ok(LineFormat::Text)
        } else if self.json || JSON_EXTENSIONS.contains(&&*extension) {
            destination.check_extension(&JSON_EXTENSIONS)?;
            Ok(LineFormat::Json)
        } else {
            destination.check_extension(&["txt", "tsv", "tab", "jsonl"])?;
            let is_tsv = matches!(&*extension, "tsv" | "tab");
            Ok(if is_tsv { LineFormat::Tsv } else { LineFormat::Text })
        }
    }
}
