//! The size and the provenance of a dataset.

use serde::Serialize;

use super::contents::Dataset;
use crate::io::table::serialize_count;
use crate::matrix::{OccurrenceIndex, Origin};
use crate::subspace::{AssociationModel, Fitted, Loss, Metric};
use crate::{Error, Model, Result, Tensor, Weighting, WordSpace, dcs};
use polysem_corpus::internal::OccurrenceSample;

/// The kind, size and provenance of a [`Dataset`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DatasetSummary {
    /// See [`Dataset::kind`].
    pub kind: &'static str,
    /// The length of each dimension.
    pub shape: Vec<u64>,
    /// The number of nonzero entries.
    pub nonzeros: usize,
    /// The sum of all entries. For a DCS model, the number of training tokens.
    #[serde(serialize_with = "serialize_count")]
    pub total: f64,
    /// The fields that only this kind of dataset has.
    #[serde(flatten)]
    pub details: Option<DatasetDetails>,
}

/// The part of a [`DatasetSummary`] that depends on the kind of dataset.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum DatasetDetails {
    /// A count model.
    Model {
        /// The number of columns, excluding the empty columns of an unfolding.
        stored_columns: usize,
        /// The number of tokens in the occurrence index.
        kept_tokens: usize,
        /// The reason that the model's occurrence index is unavailable.
        #[serde(skip_serializing_if = "Option::is_none")]
        missing_index: Option<String>,
        /// How the model was counted.
        origin: Origin,
        /// The weighting of the default context.
        default_context: Weighting,
    },
    /// An occurrence index.
    OccurrenceIndex {
        /// Whether it has the verbatim text.
        verbatim: bool,
        /// The number of files that the verbatim text came from.
        source_count: Option<usize>,
    },
    /// A tensor.
    Tensor {
        /// The name of each mode.
        modes: Vec<String>,
        /// The files of its triples.
        origin: DatasetOrigin,
    },
    /// A fitted measure or a metric.
    Fitted {
        /// The norms that it was fitted to.
        origin: DatasetOrigin,
    },
    /// A DCS model.
    Dcs {
        /// The fields that have a matrix.
        fields: Vec<String>,
        /// How it was trained.
        origin: dcs::TrainingHistory,
    },
}

/// The input from which a tensor or a fitted measure was built.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "from")]
#[non_exhaustive]
pub enum DatasetOrigin {
    /// Files of triples.
    #[serde(rename = "triples")]
    Triples {
        /// Their names.
        files: Vec<String>,
    },
    /// Association norms, for the saliences of an [`AssociationModel`].
    #[serde(rename = "norms")]
    SalienceNorms {
        /// The number of cue-target pairs.
        pairs: usize,
    },
    /// Association norms, for a [`Metric`].
    #[serde(rename = "norms")]
    MetricNorms {
        /// The loss that was minimised.
        loss: Loss,
        /// The number of words that the metric maps.
        words: usize,
    },
}

impl Dataset {
    /// Reads and validates the whole dataset, and returns its summary.
    ///
    /// # Errors
    ///
    /// Fails if a part of its file is corrupt.
    pub fn summarize(&self) -> Result<DatasetSummary> {
        let kind = self.kind();
        match self {
            Self::Model(model) => summarize_model(model),
            Self::OccurrenceIndex(index) => summarize_index(index),
            Self::Tensor(tensor) => Ok(summarize_tensor(tensor)),
            Self::Dcs(model) => Ok(summarize_dcs(model)),
            Self::Vectors(space) => summarize_vectors(space),
            Self::AssociationModel(model) => match &**model {
                AssociationModel::Salience(fitted) => summarize_salience(fitted),
                AssociationModel::Metric(metric) => Ok(summarize_metric(metric)),
            },
            Self::Matrix(matrix) => {
                let entries = matrix.csr();
                Ok(DatasetSummary::new(
                    kind,
                    &entries.shape(),
                    entries.nonzero_count(),
                    entries.sum(),
                ))
            }
            Self::Context(context) => {
                let cross_count = context.crosses().nonzero_count();
                Ok(DatasetSummary::new(
                    kind,
                    &context.crosses().shape(),
                    cross_count,
                    cross_count as f64,
                ))
            }
        }
    }
}

impl DatasetSummary {
    fn new(kind: &'static str, shape: &[usize], nonzeros: usize, total: f64) -> Self {
        let shape = shape.iter().map(|&length| length as u64).collect();
        Self { kind, shape, nonzeros, total, details: None }
    }

    fn with_details(self, details: DatasetDetails) -> Self {
        Self { details: Some(details), ..self }
    }
}

fn summarize_model(model: &Model) -> Result<DatasetSummary> {
    model.verify()?;
    OccurrenceSample::read_stored(model)?;
    let counts = model.counts()?.csr();
    Ok(DatasetSummary {
        kind: Model::KIND,
        shape: model.full_shape().to_vec(),
        nonzeros: counts.nonzero_count(),
        total: counts.sum(),
        details: Some(DatasetDetails::Model {
            stored_columns: model.contexts().len(),
            kept_tokens: model.token_stream()?.map_or(0, |text| text.count_tokens()),
            missing_index: model.missing_index_reason().map(String::from),
            origin: model.origin().clone(),
            default_context: *model.default_weighting(),
        }),
    })
}

fn summarize_index(index: &OccurrenceIndex) -> Result<DatasetSummary> {
    index.verify()?;
    let token_count = index.tokens()?.count_tokens();
    let source_count = index.source_text()?.map(|text| text.sources().len());
    let details =
        DatasetDetails::OccurrenceIndex { verbatim: source_count.is_some(), source_count };
    let summary =
        DatasetSummary::new(OccurrenceIndex::KIND, &[token_count], token_count, token_count as f64);
    Ok(summary.with_details(details))
}

fn summarize_tensor(tensor: &Tensor) -> DatasetSummary {
    let modes = tensor.axes().iter().map(|axis| axis.name().to_owned()).collect();
    let origin = DatasetOrigin::Triples { files: tensor.files().to_vec() };
    DatasetSummary {
        kind: Tensor::KIND,
        shape: tensor.shape(),
        nonzeros: tensor.nonzero_count(),
        total: tensor.total(),
        details: Some(DatasetDetails::Tensor { modes, origin }),
    }
}

fn summarize_dcs(model: &dcs::Model) -> DatasetSummary {
    let shape = [model.words().len(), model.dimension()];
    let fields = model.fields().map(|field| field.to_string()).collect();
    DatasetSummary::new(
        dcs::Model::KIND,
        &shape,
        shape[0] * shape[1],
        model.history().tokens as f64,
    )
    .with_details(DatasetDetails::Dcs { fields, origin: model.history().clone() })
}

fn summarize_vectors(space: &WordSpace) -> Result<DatasetSummary> {
    let mut nonzeros = 0;
    let mut total = 0.0;
    for &value in space.as_dense().into_iter().flatten() {
        nonzeros += usize::from(value != 0.0);
        total += f64::from(value);
    }
    require_finite(total.is_finite())?;
    Ok(DatasetSummary::new(WordSpace::KIND, &[space.len(), space.dimensions()], nonzeros, total))
}

fn summarize_salience(fitted: &Fitted) -> Result<DatasetSummary> {
    require_finite(fitted.is_finite())?;
    let word_count = fitted.salience().len();
    let origin = DatasetOrigin::SalienceNorms { pairs: fitted.pair_count };
    let summary = DatasetSummary::new(
        Fitted::KIND,
        &[word_count],
        word_count,
        fitted.salience().iter().sum(),
    );
    Ok(summary.with_details(DatasetDetails::Fitted { origin }))
}

fn summarize_metric(metric: &Metric) -> DatasetSummary {
    let matrix = metric.matrix();
    let nonzeros = matrix.iter().filter(|&&value| value != 0.0).count();
    let origin =
        DatasetOrigin::MetricNorms { loss: metric.loss, words: metric.mapped_space().len() };
    DatasetSummary::new(Metric::KIND, matrix.shape(), nonzeros, matrix.sum().into())
        .with_details(DatasetDetails::Fitted { origin })
}

fn require_finite(is_finite: bool) -> Result<()> {
    if is_finite {
        return Ok(());
    }
    Err(Error::invalid("the file is corrupt: it contains a NaN or an infinite value"))
}
