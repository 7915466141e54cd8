//! The flags that select a model and configure sense induction.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::output::session::Session;
use crate::io::Destination;
use crate::senses::{OccurrenceEncoder, SenseOptions};
use crate::{Model, Progress, Result, SenseFinder, Source};

#[derive(clap::Args)]
pub struct ModelOption {
    /// Model to query [default: the bundled model of WordNet glosses]
    #[arg(long, short, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl ModelOption {
    /// Fails if `output` cannot be written, or would replace a model or one of `inputs`.
    pub fn check_output(&self, output: &Destination, inputs: &[Source]) -> Result<()> {
        output.check_text(&Vec::from_iter(
            self.model.iter().map(Source::from).chain(inputs.iter().cloned()),
        ))
    }

    /// Like [`check_output`](Self::check_output), but also accepts a stored vector file.
    pub fn check_vector_output(&self, output: &Destination) -> Result<()> {
        match output.extension().as_deref() {
            Some("psv") => output.check_writable(self.model.as_ref().map(Source::from).as_slice()),
            _ => self.check_output(output, &[]),
        }
    }

    pub fn open(&self, session: &Session) -> Result<Model> {
        self.model.as_ref().map(Model::open).unwrap_or_else(|| {
            session.print_note("Using the bundled WordNet model; choose another with --model.");
            crate::bundled_model()
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sense induction")]
pub struct FinderOptions {
    /// Sense granularity, from 0 (a single sense) to 5; higher values give finer senses
    #[arg(long, value_name = "X", default_value_t = SenseOptions::default().detail)]
    detail: f64,
    /// Maximum number of senses per word
    #[arg(long, value_name = "N", default_value_t = SenseOptions::default().max_senses)]
    max_senses: NonZeroUsize,
    /// Exact number of senses per word, instead of --detail
    #[arg(long, value_name = "K", conflicts_with_all = ["detail", "max_senses"])]
    senses: Option<NonZeroUsize>,
    /// Encode occurrences with a masked language model: a Hugging Face name such as
    /// distilbert/distilbert-base-uncased, which is downloaded once, or a directory [default: the
    /// model's counts]
    #[arg(long, value_name = "NAME")]
    pub transformer: Option<String>,
}

impl FinderOptions {
    pub fn to_options(&self) -> SenseOptions {
        SenseOptions { detail: self.detail, max_senses: self.max_senses, senses: self.senses }
    }

    /// Returns the finder of `model`, with the transformer if one is named.
    pub fn open_finder(&self, model: &Model, progress: &Progress) -> Result<SenseFinder> {
        let finder = SenseFinder::with_options(model, self.to_options(), progress)?;
        if self.transformer.is_some() {
            // Reject a model without an occurrence index before the download starts.
            finder.check_index("`transformer`")?;
        }
        match self.open_transformer(progress)? {
            Some(encoder) => finder.with_encoder(encoder),
            None => Ok(finder),
        }
    }

    pub fn open_transformer(
        &self,
        progress: &Progress,
    ) -> Result<Option<Arc<dyn OccurrenceEncoder>>> {
        self.transformer.as_ref().map(|name| open_transformer(name, progress)).transpose()
    }
}

#[cfg(feature = "transformer")]
fn open_transformer(name: &str, progress: &Progress) -> Result<Arc<dyn OccurrenceEncoder>> {
    Ok(Arc::new(crate::transformer::MaskedLanguageModel::open(name, progress)?))
}

#[cfg(not(feature = "transformer"))]
fn open_transformer(_: &str, _: &Progress) -> Result<Arc<dyn OccurrenceEncoder>> {
    Err(crate::Error::invalid(
        "`transformer` needs a build with the feature of that name: \
         cargo install --path . --features transformer",
    ))
}

#[derive(clap::Args)]
pub struct FormsOption {
    /// Other forms of the word, such as its plural, whose occurrences are pooled with it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub forms: Vec<String>,
}

impl FormsOption {
    /// Fails if there are forms, unless `word_count` is 1.
    pub fn check_word_count(&self, word_count: usize) -> Result<()> {
        if self.forms.is_empty() || word_count == 1 {
            return Ok(());
        }
        Err(crate::Error::invalid(format!("--forms requires exactly one word, got {word_count}")))
    }
}
