//! The senses of a model's words.

mod baselines;
mod chinese_whispers;
mod concordance;
mod describe;
mod from_counts;
mod from_text;
mod profile;
mod query;
mod quote;

use std::sync::{Arc, OnceLock};

use polysem_corpus::internal::OccurrenceSample;
use polysem_io::{Error, Progress, Result};
use polysem_matrix::Model;

pub use baselines::InductionMethod;
pub use concordance::{ConcordanceLine, write_concordance};
pub use from_text::TextEvidence;
pub use query::{for_each_word, select_known_words, select_label_indices, select_word_indices};

use crate::tagging::WindowReader;
use crate::{CountEncoder, OccurrenceEncoder, SenseOptions, Space};

/// Finds the senses of a model's words. It shares ownership of the model, so it is
/// `Send + Sync + 'static` and cheap to clone.
///
/// If the model has an occurrence index, a sample of the word's occurrences is encoded and
/// clustered, and each cluster is defined by a formal concept. Otherwise the word's contexts are
/// covered with formal concepts, and those are clustered.
///
/// ```
/// use polysem_io::{Progress, Source};
/// use polysem_senses::SenseFinder;
///
/// let mut text = String::new();
/// for fish in ["bass", "trout", "perch", "carp"] {
///     text += &format!("{fish} swim lake river\n");
/// }
/// for instrument in ["bass", "guitar", "cello", "banjo"] {
///     text += &format!("{instrument} play band strings\n");
/// }
/// let model = polysem_corpus::count(&[Source::text(text)], &Default::default(), &Progress::default())?;
///
/// let finder = SenseFinder::new(&model)?;
/// let bass = finder.inventory("bass")?;
/// assert_eq!(bass.senses.len(), 2);
/// let sense = finder.tag(&bass, &["We caught a bass in the lake."])[0].unwrap();
/// assert!(bass.senses[sense].similar.contains(&"trout".to_owned()));
/// assert_eq!(finder.decompose(&bass).compute_explained_proportion(), 1.0);
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SenseFinder {
    pub(crate) space: Space,
    pub(crate) options: SenseOptions,
    pub(crate) reader: WindowReader,
    /// The count encoder, if the model has an occurrence index.
    pub(crate) counts: Option<CountEncoder>,
    /// The encoder that replaces `counts` in clustering and tagging.
    pub(crate) encoder: Option<Arc<dyn OccurrenceEncoder>>,
    /// Whether the corpus capitalizes common nouns, as German does.
    capitalizes_nouns: Arc<OnceLock<bool>>,
}

impl SenseFinder {
    /// Returns a finder with the default options.
    ///
    /// # Errors
    ///
    /// Fails if the file of the model or of its occurrence index is corrupt.
    pub fn new(model: &Model) -> Result<Self> {
        Self::with_options(model, SenseOptions::default(), &Progress::default())
    }

    /// Returns a finder with `options`.
    ///
    /// It indexes the model's text, unless that was [saved](Model::save) with the model.
    ///
    /// # Errors
    ///
    /// Fails as [`new`](Self::new) does, if `options` are invalid, or if `progress` is cancelled.
    pub fn with_options(model: &Model, options: SenseOptions, progress: &Progress) -> Result<Self> {
        options.validate()?;
        model.report_missing_index(progress);
        let (space, text) = rayon::join(
            || Space::with_progress(model, progress),
            || OccurrenceSample::get_token_stream(model),
        );
        let space = space?;
        let counts = text?.map(|_| CountEncoder::from_space(&space, progress)).transpose()?;
        Ok(Self {
            reader: WindowReader::new(&space),
            space,
            options,
            counts,
            encoder: None,
            capitalizes_nouns: Arc::default(),
        })
    }

    /// Returns a finder that describes occurrences with `encoder` instead of the model's counts.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Empty`] if the model has no occurrence index.
    pub fn with_encoder(&self, encoder: Arc<dyn OccurrenceEncoder>) -> Result<Self> {
        self.require_index(&format!("the encoder {}", encoder.name()))?;
        Ok(Self { encoder: Some(encoder), ..self.clone() })
    }

    /// Returns the [name](OccurrenceEncoder::name) of the encoder.
    pub fn encoder_name(&self) -> String {
        self.encoder.as_ref().map_or(CountEncoder::NAME.to_owned(), |encoder| encoder.name())
    }

    /// Checks that the model has the occurrence index that `purpose` needs.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Empty`], with a message that names `purpose`, if it has none.
    pub fn check_index(&self, purpose: &str) -> Result<()> {
        self.require_index(purpose).map(drop)
    }

    /// Returns the count encoder, or an error that says that `purpose` needs the model's text.
    pub(crate) fn require_index(&self, purpose: &str) -> Result<&CountEncoder> {
        self.counts.as_ref().ok_or_else(|| {
            Error::empty(format!(
                "{purpose} needs a model of word windows with its occurrence index (.psi), which \
                 `polysem count` writes by default; this is another kind of model, or has no index"
            ))
        })
    }

    /// Returns a finder with other `options` that shares all data with this one.
    ///
    /// # Errors
    ///
    /// Fails if `options` are invalid.
    pub fn configure(&self, options: SenseOptions) -> Result<Self> {
        options.validate()?;
        Ok(Self { options, ..self.clone() })
    }

    /// Returns the model.
    pub fn model(&self) -> &Model {
        &self.space.model
    }

    /// Returns the space of weighted word vectors.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Returns the default options of a query.
    pub fn options(&self) -> SenseOptions {
        self.options
    }
}
