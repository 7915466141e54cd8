//! A count model: co-occurrence counts, and the data that queries derive from them.

mod counting;
mod forms;
mod index_file;
mod lookup;
mod origin;
mod profile;
mod stored;
mod top_ppmi;

use std::sync::Arc;

use once_cell::race::OnceBox;

pub use counting::{Boundary, Contexts, CooccurrenceOptions, Decay, Tokens, Window, WordUnit};
pub use forms::{FormEntry, FormTable};
pub use origin::{CountProvenance, Mode, Origin, PhraseSummary};
pub use profile::{WeightedContext, WordFrequency, WordProfile};
pub use top_ppmi::TopPpmiIndex;

use crate::{Marginals, Matrix, OccurrenceIndex, RowWeighter, TokenStream, Weight, Weighting};
use index_file::{IndexState, SampleBuilder};
use polysem_io::store::StoreReader;
use polysem_io::{Array, Error, Labels, MemoryBudget, Progress, Result};

/// A word-by-context count matrix, with its marginals and provenance. Clones share all data.
///
/// The large parts of a stored model are read and verified on first use, so their accessors can
/// fail.
///
/// ```
/// use polysem_matrix::{Matrix, Model, Weight, Weighting};
/// use polysem_io::Progress;
///
/// let entries = [("otter", "swims", 3.0), ("otter", "eats", 1.0), ("heron", "eats", 4.0)];
/// let model = Model::from_matrix(Matrix::from_labelled(entries)?)?;
/// let weighting = Weighting { weight: Weight::Pmi, ..Weighting::default() };
/// let pmi = model.weigh(&weighting, &Progress::default())?;
/// assert_eq!(pmi.get("otter", "swims")?, 2f64.ln());
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    words: Labels,
    contexts: Labels,
    frequencies: Array<f64>,
    marginals: Marginals,
    origin: Origin,
    forms: Option<FormTable>,
    weighting: Weighting,
    /// Whether `weighting` was replaced, which makes the derived arrays in `file` stale.
    is_reweighted: bool,
    counts: Arc<OnceBox<Matrix>>,
    top_ppmi: Arc<OnceBox<TopPpmiIndex>>,
    index: Arc<IndexState>,
    /// The word of each column.
    context_words: Arc<OnceBox<Vec<Option<u32>>>>,
    sample_builder: Option<SampleBuilder>,
    file: Option<Arc<StoreReader>>,
    budget: MemoryBudget,
}

/// The arguments of [`Model::new`].
#[derive(Debug)]
pub struct ModelParts {
    /// The word-by-context counts.
    pub counts: Matrix,
    /// The row and column sums of the counts, before any entry was pruned.
    pub marginals: Marginals,
    /// The frequency of each word.
    pub frequencies: Array<f64>,
    /// The provenance of the counts.
    pub origin: Origin,
    /// The text of the corpus, or a sample of it.
    pub index: Option<OccurrenceIndex>,
}

impl Model {
    /// Builds a model from its parts.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DimensionMismatch`] if a part does not match the shape of the counts.
    pub fn new(parts: ModelParts) -> Result<Self> {
        let ModelParts { counts, marginals, frequencies, origin, index } = parts;
        let model = Self {
            words: counts.row_labels().clone(),
            contexts: counts.column_labels().clone(),
            weighting: top_ppmi::choose_default_weighting(counts.csr(), marginals.total(), &origin),
            frequencies,
            marginals,
            origin,
            forms: None,
            counts: Arc::new(OnceBox::with_value(counts.into())),
            top_ppmi: Arc::default(),
            index: Arc::new(index.map_or(IndexState::None, IndexState::Open)),
            context_words: Arc::default(),
            is_reweighted: false,
            sample_builder: None,
            file: None,
            budget: MemoryBudget::default(),
        };
        model.check_sizes()?;
        Ok(model)
    }

    /// Builds a model from a matrix of raw counts. A word's frequency is the sum of its row.
    ///
    /// # Errors
    ///
    /// Fails on a value that is negative or not an integer. A model applies PPMI itself, so a
    /// matrix of weights would be weighted twice. For those, use
    /// [`from_weights`](Self::from_weights), and for fractional counts
    /// [`from_fractional_counts`](Self::from_fractional_counts).
    pub fn from_matrix(counts: Matrix) -> Result<Self> {
        let model = Self::from_fractional_counts(counts.clone())?;
        let Some((index, fraction)) = counts.describe_first_non_integer() else { return Ok(model) };
        let message = format!(
            "expected integer counts, got {fraction}; a model applies PPMI itself, so call \
             `Model::from_weights` for weights, or `Model::from_fractional_counts` for such counts"
        );
        Err(Error::invalid_entry(index, message))
    }

    /// Like [`from_matrix`](Self::from_matrix), for counts that need not be integers, such as
    /// those weighted by distance.
    ///
    /// # Errors
    ///
    /// Fails on a negative value, and on a result of [`Matrix::weigh`] or [`Model::weigh`] whose
    /// weight is not [`Weight::Count`].
    pub fn from_fractional_counts(counts: Matrix) -> Result<Self> {
        if counts.weight != Weight::Count {
            return Err(Error::invalid(format!(
                "expected raw counts, got a matrix of {} weights; a model applies PPMI itself",
                counts.weight
            )));
        }
        let marginals = counts.compute_count_marginals()?;
        let frequencies = marginals.row_sums.clone();
        Self::new(ModelParts {
            counts,
            marginals,
            frequencies,
            origin: Origin::Matrix,
            index: None,
        })
    }

    /// Builds a model from a matrix of weights, which are used unchanged instead of PPMI. A word's
    /// frequency is the sum of its row.
    ///
    /// ```
    /// use polysem_matrix::{Matrix, Model};
    ///
    /// let weights = Matrix::from_labelled([("otter", "swims", 0.75), ("heron", "flies", 0.5)])?;
    /// let model = Model::from_weights(weights)?;
    /// assert_eq!(model.top_ppmi()?.vectors.row(0), [(0, 0.75)]);
    /// # Ok::<(), polysem_matrix::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] for a weight that is negative or beyond single precision.
    pub fn from_weights(weights: Matrix) -> Result<Self> {
        let valid_range = f64::from(f32::MIN_POSITIVE)..=f64::from(f32::MAX);
        weights.check_range(valid_range, "is not a positive weight in single precision")?;
        let marginals = Marginals::from_matrix(weights.csr());
        let frequencies = marginals.row_sums.clone();
        let origin = Origin::Weights;
        Self::new(ModelParts { counts: weights, marginals, frequencies, origin, index: None })
    }

    /// Returns a model that shares these counts, and whose senses, subspaces and measures use
    /// `weighting` in place of the [default](Self::default_weighting).
    ///
    /// A word's vector has its 1,000 largest weights, and the `row_top` largest of those are its
    /// attributes in the formal context. The word vectors that encode occurrences in the text keep
    /// the default weighting.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidParameter`] if `weighting` is invalid, or could keep a negative
    /// weight.
    pub fn with_weighting(&self, weighting: Weighting) -> Result<Self> {
        self.check_weighting(&weighting)?;
        if weighting.weight == Weight::Pmi && weighting.threshold.is_none_or(|min| min < 0.0) {
            let expected = "a scheme without negative values, or have a `threshold` of at least 0";
            return Err(Error::invalid_parameter("weight", weighting.weight, expected));
        }
        Ok(Self { weighting, is_reweighted: true, top_ppmi: Arc::default(), ..self.clone() })
    }

    /// Returns the model under the weighting that its counts have by default.
    #[doc(hidden)]
    pub fn with_default_weighting(&self) -> Result<Self> {
        let counts = self.counts()?.csr();
        let weighting =
            top_ppmi::choose_default_weighting(counts, self.marginals.total(), &self.origin);
        if weighting == self.weighting { Ok(self.clone()) } else { self.with_weighting(weighting) }
    }

    /// Fails if `weighting` is invalid, or would weigh a model of weights a second time.
    fn check_weighting(&self, weighting: &Weighting) -> Result<()> {
        if !self.has_counts() && weighting.weight != Weight::Count {
            let expected = "count for a model of weights, which are used as they are";
            return Err(Error::invalid_parameter("weight", weighting.weight, expected));
        }
        weighting.validate()
    }

    /// Returns whether [`counts`](Self::counts) has counts, and not the values of
    /// [`from_weights`](Self::from_weights).
    pub fn has_counts(&self) -> bool {
        self.origin != Origin::Weights
    }

    /// Builds a model from the matrix of a file or of another program, whose values may be counts
    /// or weights. They are read as counts, with a warning if one is not an integer.
    ///
    /// # Errors
    ///
    /// See [`from_fractional_counts`](Self::from_fractional_counts).
    pub fn import(matrix: Matrix, progress: &Progress) -> Result<Self> {
        let fraction = matrix.describe_first_non_integer();
        let model = Self::from_fractional_counts(matrix)?;
        if let Some((_, fraction)) = fraction {
            progress.warn(&format!(
                "{fraction} is read as a count; a model applies PPMI itself, so its input must be \
                 raw counts and not weights"
            ));
        }
        Ok(model)
    }

    /// Limits the memory for computing derived data and for saving to `budget`.
    pub fn with_budget(self, budget: &MemoryBudget) -> Self {
        Self { budget: budget.clone(), ..self }
    }

    /// Returns whether the budget allows a step of `bytes`, if no other step is running.
    #[doc(hidden)]
    pub fn fits_in_budget(&self, bytes: usize) -> bool {
        bytes / 2 <= self.budget.working_bytes()
    }

    /// Returns an upper bound on the number of entries in the word vectors, without computing them.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    #[doc(hidden)]
    pub fn count_max_vector_entries(&self) -> Result<usize> {
        Ok(top_ppmi::count_top_k_entries(self.counts()?.csr(), top_ppmi::MAX_VECTOR_ENTRIES))
    }

    fn check_sizes(&self) -> Result<()> {
        let lengths = [
            ("frequencies", self.words.len(), self.frequencies.len()),
            ("marginals.row_sums", self.words.len(), self.marginals.row_sums.len()),
            ("marginals.column_sums", self.contexts.len(), self.marginals.column_sums.len()),
        ];
        for (name, expected, actual) in lengths {
            if expected != actual {
                return Err(Error::dimension_mismatch(name, expected, actual));
            }
        }
        Ok(())
    }

    /// Returns the row labels. A vocabulary that was selected by frequency is sorted by descending
    /// frequency.
    pub fn words(&self) -> &Labels {
        &self.words
    }

    /// Returns the column labels.
    pub fn contexts(&self) -> &Labels {
        &self.contexts
    }

    /// Returns `[row_count, column_count]`, including the empty columns of an unfolding.
    pub fn full_shape(&self) -> [u64; 2] {
        let column_count = match self.origin {
            Origin::Unfolding { full_width, .. } => full_width,
            _ => self.contexts.len() as u64,
        };
        [self.words.len() as u64, column_count]
    }

    /// Returns the forms of the words, if those are lemmas or come from a dictionary.
    #[doc(hidden)]
    pub fn forms(&self) -> Option<&FormTable> {
        self.forms.as_ref()
    }

    /// Returns this model with the table of its [`forms`](Self::forms).
    #[doc(hidden)]
    pub fn with_forms(self, forms: Option<FormTable>) -> Self {
        Self { forms, ..self }
    }

    /// Returns the frequency of each word.
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// Returns the row and column sums of the counts, before any entry was pruned.
    pub fn marginals(&self) -> &Marginals {
        &self.marginals
    }

    /// Returns the provenance of the counts.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Returns the weighting of the default formal context.
    pub fn default_weighting(&self) -> &Weighting {
        &self.weighting
    }

    /// Returns the count matrix.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    pub fn counts(&self) -> Result<&Matrix> {
        self.counts.get_or_try_init(|| self.read_counts().map(Box::new))
    }

    /// Returns the token stream of the [occurrence index](Self::occurrence_index), if there is one.
    ///
    /// # Errors
    ///
    /// Fails if the index is corrupt.
    pub fn token_stream(&self) -> Result<Option<&TokenStream>> {
        self.occurrence_index()?.map(OccurrenceIndex::tokens).transpose()
    }

    /// Returns the word vectors and the default formal context, which are read or computed on first
    /// use.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt.
    pub fn top_ppmi(&self) -> Result<&TopPpmiIndex> {
        self.top_ppmi_with_progress(&Progress::default())
    }

    /// Like [`top_ppmi`](Self::top_ppmi), but reports the computation to `progress`.
    ///
    /// # Errors
    ///
    /// Fails if the model's file is corrupt, or on cancellation.
    pub fn top_ppmi_with_progress(&self, progress: &Progress) -> Result<&TopPpmiIndex> {
        self.top_ppmi.get_or_try_init(|| {
            if let Some(stored_index) = self.read_top_ppmi()? {
                return Ok(Box::new(stored_index));
            }
            let row_top = Some(top_ppmi::MAX_VECTOR_ENTRIES);
            let weighter = self.create_weighter(&Weighting { row_top, ..self.weighting })?;
            TopPpmiIndex::compute(&weighter, &self.weighting, progress).map(Box::new)
        })
    }

    /// Returns a weighter that applies `weighting` to single rows.
    ///
    /// # Errors
    ///
    /// Fails if `weighting` is invalid, or the model's file is corrupt.
    pub fn create_weighter(&self, weighting: &Weighting) -> Result<RowWeighter> {
        self.check_weighting(weighting)?;
        let weighter = RowWeighter::new(*weighting, self.counts()?.csr(), &self.marginals)?;
        Ok(weighter.with_budget(&self.budget))
    }

    /// Returns the count matrix with `weighting` applied.
    ///
    /// # Errors
    ///
    /// Fails if `weighting` is invalid, or the model's file is corrupt.
    pub fn weigh(&self, weighting: &Weighting, progress: &Progress) -> Result<Matrix> {
        self.check_weighting(weighting)?;
        self.counts()?.weigh_with_marginals(weighting, &self.marginals, progress)
    }

    /// Returns the word that `column` represents, or `None` if it is not a word.
    pub fn find_context_word(&self, column: u32) -> Option<u32> {
        let label = &self.contexts[column];
        match &self.origin {
            Origin::Text(provenance) => match provenance.options.contexts {
                Contexts::Words => Some(column),
                Contexts::Documents => None,
                Contexts::Dependencies => self.words.position(label.rsplit_once('/')?.0),
            },
            Origin::Unfolding { .. } => None,
            _ => self
                .words
                .position(label)
                .or_else(|| self.words.position(Mode::strip_suffix(label))),
        }
    }

    /// Returns the columns that represent `word`, one for each of its roles.
    pub fn find_word_contexts(&self, word: u32) -> Vec<u32> {
        if self.origin.contexts() == Some(Contexts::Dependencies) {
            let context_words = self.context_words.get_or_init(|| {
                let columns = 0..self.contexts.len() as u32;
                Box::new(columns.map(|column| self.find_context_word(column)).collect())
            });
            // Dependency columns are sorted by word.
            let [start, end] = [word, word + 1]
                .map(|bound| context_words.partition_point(|&other| other < Some(bound)) as u32);
            return (start..end).collect();
        }
        let label = &self.words[word];
        let labels =
            Mode::ALL.iter().map(|mode| mode.format_label(label)).chain([label.to_owned()]);
        let columns = labels.filter_map(|label| self.contexts.position(&label));
        columns.filter(|&column| self.find_context_word(column) == Some(word)).collect()
    }
}
