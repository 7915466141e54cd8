//! The flags that open `--model` as a word space.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::cli::args::dataset::WeightingOptions;
use crate::cli::args::model::ModelOption;
use crate::cli::args::parsers::parse_variant;
use crate::cli::output::session::Session;
use crate::geometry::{Reduction, VectorFormat, VectorSource, WordSpaceOptions};
use crate::{Model, Result, Weight, WordSpace};

/// Flatten this last, because its help headings also apply to the flags that follow it.
#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.help(MODEL_HELP)))]
pub struct SpaceOptions {
    #[command(flatten)]
    pub file: ModelOption,
    /// Format of the vector file [default: detected from the contents]
    #[arg(long, value_name = "FORMAT", value_parser = parse_variant::<VectorFormat>())]
    #[arg(help_heading = "Word space")]
    from: Option<VectorFormat>,
    /// Use only the first N words, which are usually the most frequent
    #[arg(long, value_name = "N", help_heading = "Word space")]
    pub vocab: Option<NonZeroUsize>,
    /// Reduce the vectors to N dimensions by truncated SVD
    #[arg(long, value_name = "N", help_heading = "Word space")]
    pub rank: Option<NonZeroUsize>,
    #[arg(long, value_name = "P", help_heading = "Word space")]
    #[arg(help = format!("{POWER_HELP} [default: {}]", Reduction::default().power))]
    power: Option<f64>,
    #[command(flatten)]
    pub weighting: WeightingOptions,
}

const POWER_HELP: &str = "Exponent of the singular values that scale the SVD dimensions, from 0 \
    to 1; 1 preserves distances";
const MODEL_HELP: &str = "A model, or vectors from `polysem vectors`, word2vec, GloVe or fastText \
    [default: the bundled model of WordNet glosses]";

impl SpaceOptions {
    pub fn to_options(&self) -> WordSpaceOptions {
        WordSpaceOptions {
            format: self.from,
            max_words: self.vocab,
            weighting: self.weighting.is_given().then(|| self.weighting.to_weighting(Weight::Ppmi)),
            rank: self.rank,
            power: self.power,
            ..WordSpaceOptions::default()
        }
    }

    /// Opens `--model`, or the bundled model.
    pub fn open_source(&self, session: &Session) -> Result<VectorSource> {
        match self.path() {
            Some(file) => VectorSource::open(
                session.configure_source(file),
                &self.to_options(),
                &session.progress,
            ),
            None => Ok(VectorSource::Model(self.file.open(session)?.into())),
        }
    }

    pub fn open(&self, session: &Session) -> Result<WordSpace> {
        self.open_with_model(session).map(|(space, _)| space)
    }

    /// Returns the space, and the model if it was built from one.
    pub fn open_with_model(&self, session: &Session) -> Result<(WordSpace, Option<Model>)> {
        self.build_space(self.open_source(session)?, session)
    }

    /// Like [`open_with_model`](Self::open_with_model), for a `source` that is already open.
    pub fn build_space(
        &self,
        source: VectorSource,
        session: &Session,
    ) -> Result<(WordSpace, Option<Model>)> {
        let space = WordSpace::from_source(&source, &self.to_options(), &session.progress)?;
        Ok((space, source.into_model()))
    }

    /// Like [`open`](Self::open), but a model is always reduced.
    pub fn open_dense(&self, session: &Session) -> Result<WordSpace> {
        WordSpace::from_source_dense(
            &self.open_source(session)?,
            &self.to_options(),
            &session.progress,
        )
    }

    pub fn uses_default_vectors(&self) -> bool {
        self.to_options().uses_default_vectors()
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.file.model.as_ref()
    }
}
