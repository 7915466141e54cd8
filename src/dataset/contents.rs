//! The contents of a file of any kind that polysem reads.

use crate::matrix::OccurrenceIndex;
use crate::subspace::AssociationModel;
use crate::{Context, Error, Matrix, Model, Progress, Result, Tensor, Weighting, WordSpace, dcs};

/// The contents of a file.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a program holds few datasets")]
pub enum Dataset {
    /// A stored model.
    Model(Box<Model>),
    /// The occurrence index of a model.
    OccurrenceIndex(Box<OccurrenceIndex>),
    /// A stored tensor, a table of triples, a FROSTT file or the triples of CoNLL-U.
    Tensor(Box<Tensor>),
    /// A table of entries, a MatrixMarket file or an `.npz` file.
    Matrix(Matrix),
    /// A FIMI file, a `.cxt` file, a cross table or an edge list.
    Context(Context),
    /// Word vectors, stored or from another program.
    Vectors(Box<WordSpace>),
    /// A stored association model: word saliences or a metric.
    AssociationModel(Box<AssociationModel>),
    /// The vectors and matrices of DCS.
    Dcs(Box<dcs::Model>),
}

impl Dataset {
    /// Returns a copy of a context, the default context of a model, or the context of the nonzero
    /// entries of a matrix.
    ///
    /// # Errors
    ///
    /// Fails for any other kind of dataset.
    pub fn to_context(&self) -> Result<Context> {
        let message = match self {
            Self::Model(model) => return Context::from_model(model),
            Self::Matrix(matrix) => return Ok(Context::from_matrix(matrix)),
            Self::Context(context) => return Ok(context.clone()),
            Self::Tensor(_) => {
                "expected a matrix, got triples; use `polysem tensor` and `polysem unfold`, or for \
                 a table of values give `Scaling`, with `has_row_names = false` if its first \
                 column holds values"
            }
            Self::OccurrenceIndex(_) => {
                "expected a matrix, got an occurrence index; use its model, the .psm file"
            }
            Self::Vectors(_) => "expected a matrix or a context, got word vectors",
            Self::Dcs(_) => "expected a matrix, got a dcs model; query it with `polysem dcs`",
            Self::AssociationModel(_) => "expected a matrix, got a fitted measure",
        };
        Err(Error::invalid(message))
    }

    /// Returns the weighted and thresholded counts of a model or a matrix.
    ///
    /// # Errors
    ///
    /// Fails for any other kind of dataset, or if `weighting` is invalid.
    pub fn weigh(&self, weighting: &Weighting, progress: &Progress) -> Result<Matrix> {
        match self {
            Self::Model(model) => model.weigh(weighting, progress),
            Self::Matrix(matrix) => matrix.weigh(weighting, progress),
            _ => Err(Error::invalid(format!(
                "weighting requires a model or a matrix, but the dataset kind is {:?}",
                self.kind()
            ))),
        }
    }

    /// Returns `model`, `occurrence index`, `tensor`, `vectors`, `matrix`, `context`, `fitted
    /// measure`, `metric` or `dcs model`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Model(_) => Model::KIND,
            Self::OccurrenceIndex(_) => OccurrenceIndex::KIND,
            Self::Tensor(_) => Tensor::KIND,
            Self::Vectors(_) => WordSpace::KIND,
            Self::Matrix(_) => "matrix",
            Self::Context(_) => "context",
            Self::AssociationModel(model) => model.kind(),
            Self::Dcs(_) => dcs::Model::KIND,
        }
    }
}
