//! Builds a word space from a count model or from a file of vectors.

use std::num::NonZeroUsize;

use polysem_io::store::StoreReader;
use polysem_io::{Error, Input, Progress, Result, Source};
use polysem_linalg::SvdOptions;
use polysem_matrix::{Model, Weighting};
use serde::{Deserialize, Serialize};

use crate::files::read_vectors;
use crate::{Reduction, VectorFormat, WordSpace};

/// The options of [`WordSpace::open`] and [`WordSpace::from_source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WordSpaceOptions {
    /// The format of a file of vectors. By default it is detected from the contents.
    pub format: Option<VectorFormat>,
    /// The maximum number of words. The first ones, usually the most frequent, are kept.
    pub max_words: Option<NonZeroUsize>,
    /// The weighting of a model's counts. The default is [`Reduction::default_weighting`] if there
    /// is a `rank`, and otherwise that of [`WordSpace::of_model`].
    pub weighting: Option<Weighting>,
    /// The number of dimensions after reduction by SVD. `None` leaves the vectors unreduced.
    pub rank: Option<NonZeroUsize>,
    /// Overrides the default [`Reduction::power`]. It requires a `rank`.
    pub power: Option<f64>,
    /// The options of the SVD.
    pub svd: SvdOptions,
}

impl WordSpaceOptions {
    /// Returns whether these options leave a model's default sparse vectors unchanged.
    pub fn uses_default_vectors(&self) -> bool {
        self.rank.or(self.max_words).is_none() && self.power.is_none() && self.weighting.is_none()
    }

    fn word_limit(&self) -> usize {
        self.max_words.map_or(usize::MAX, NonZeroUsize::get)
    }

    fn validate_weighting(&self, source: &VectorSource) -> Result<()> {
        if self.weighting.is_some() && source.model().is_none() {
            return Err(Error::invalid(
                "a weighting requires a model with counts, but the source has vectors",
            ));
        }
        Ok(())
    }
}

/// The data that a [`WordSpace`] is built from.
#[derive(Debug)]
pub enum VectorSource {
    /// Unweighted counts.
    Model(Box<Model>),
    /// Vectors.
    Vectors(Box<WordSpace>),
}

impl VectorSource {
    /// Opens a stored model, or vectors in any format. Of `options`, it applies `format` and
    /// `max_words` to vectors, and leaves the rest to [`WordSpace::from_source`].
    ///
    /// # Errors
    ///
    /// Fails if the file is unreadable or malformed, or if it holds vectors and `options` has a
    /// `weighting`.
    pub fn open(
        source: impl Into<Source>,
        options: &WordSpaceOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let source = source.into();
        let contents = Self::read(source.open()?, options, progress)?;
        options
            .validate_weighting(&contents)
            .map_err(|error| error.with_file_context(source.name()))?;
        Ok(contents)
    }

    fn read(input: Input, options: &WordSpaceOptions, progress: &Progress) -> Result<Self> {
        let limit = options.word_limit();
        if !input.is_stored() {
            return Ok(Self::Vectors(read_vectors(input, options.format, limit, progress)?.into()));
        }
        let reader = StoreReader::new(input)?;
        Ok(match reader.kind() {
            WordSpace::KIND => {
                Self::Vectors(WordSpace::from_stored(&reader)?.truncate_vocabulary(limit).into())
            }
            _ => Self::Model(Model::from_stored(reader)?.into()),
        })
    }

    /// Returns the model, or `None` for vectors.
    pub fn model(&self) -> Option<&Model> {
        match self {
            Self::Model(model) => Some(model),
            Self::Vectors(_) => None,
        }
    }

    /// Converts into the model, or `None` for vectors.
    pub fn into_model(self) -> Option<Model> {
        match self {
            Self::Model(model) => Some(*model),
            Self::Vectors(_) => None,
        }
    }
}

impl WordSpace {
    /// Opens vectors in any format, or a stored model, as [`from_source`](Self::from_source) does.
    ///
    /// If a word has several entries, the first is kept, with a warning.
    ///
    /// ```
    /// use polysem_geometry::{Progress, Source, WordSpace, WordSpaceOptions};
    ///
    /// let glove = Source::text("otter 1 0\ngrey heron 0.5 -2\n");
    /// let space = WordSpace::open(glove, &WordSpaceOptions::default(), &Progress::default())?;
    /// assert_eq!(space.vector(space.word("grey heron")?), ndarray::array![0.5, -2.0]);
    /// # Ok::<(), polysem_geometry::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails as [`VectorSource::open`] and [`from_source`](Self::from_source) do.
    pub fn open(
        source: impl Into<Source>,
        options: &WordSpaceOptions,
        progress: &Progress,
    ) -> Result<Self> {
        Self::from_source(&VectorSource::open(source, options, progress)?, options, progress)
    }

    /// Like [`open`](Self::open), for an opened file of vectors.
    ///
    /// # Errors
    ///
    /// Fails as [`open`](Self::open) does, or if `input` is a model.
    pub fn read(input: Input, options: &WordSpaceOptions, progress: &Progress) -> Result<Self> {
        let space = read_vectors(input, options.format, options.word_limit(), progress)?;
        Self::from_source(&VectorSource::Vectors(space.into()), options, progress)
    }

    /// Weights a model's counts, keeps the first `max_words`, and reduces them if there is a `rank`.
    ///
    /// Words keep the indices that they have in `source`. Without a `rank`, the coordinates of a
    /// model's space are its contexts.
    ///
    /// # Errors
    ///
    /// Fails if `options` has a `power` without a `rank`, or a `weighting` for vectors, and as
    /// [`from_weighted_model`](Self::from_weighted_model) and [`reduce`](Self::reduce) do.
    pub fn from_source(
        source: &VectorSource,
        options: &WordSpaceOptions,
        progress: &Progress,
    ) -> Result<Self> {
        options.validate_weighting(source)?;
        if let (Some(power), None) = (options.power, options.rank) {
            return Err(Error::invalid_parameter("power", power, "omitted unless `rank` is given"));
        }
        let space = match source {
            VectorSource::Vectors(space) => Self::clone(space),
            VectorSource::Model(model) => match (options.weighting, options.rank) {
                (Some(weighting), _) => Self::from_weighted_model(model, &weighting, progress)?,
                (None, Some(_)) => Self::from_weighted_model(
                    model,
                    &Reduction::default_weighting(model),
                    progress,
                )?,
                (None, None) => Self::of_model(model, progress)?,
            },
        };
        let space = space.truncate_vocabulary(options.word_limit());
        let Some(rank) = options.rank else { return Ok(space) };
        let power = options.power.unwrap_or(Reduction::default().power);
        space.reduce(&Reduction { rank, power, svd: options.svd }, progress)
    }

    /// Like [`from_source`](Self::from_source), but a model without a `rank` is reduced to the
    /// default [`Reduction::rank`].
    ///
    /// # Errors
    ///
    /// Fails as [`from_source`](Self::from_source) does.
    pub fn from_source_dense(
        source: &VectorSource,
        options: &WordSpaceOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let rank = options.rank.or(source.model().map(|_| Reduction::default().rank));
        Self::from_source(source, &WordSpaceOptions { rank, ..*options }, progress)
    }
}
