//! The serialisable results of measuring a shape in a corpus.

use ndarray::Array2;
use polysem_io::{Progress, Result};
use serde::{Serialize, Serializer};

use super::{ProbabilityConditions, ProbabilityKind, Sentences, TargetSentence};
use crate::{Constraints, CornerOrder, Shape, ShapeMeasurement};

/// The conditions under which a corpus has a shape, and the [factors](crate::KernelFactors) of
/// its counts. Matrices are serialised as lists of rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CorpusConditions {
    /// The target word at each corner.
    pub targets: Vec<String>,
    /// The distinct sentences, which `joint` and `conditional` refer to by index.
    pub sentences: Vec<TargetSentence>,
    /// *R*: the equations of the shape.
    #[serde(rename = "R", serialize_with = "serialize_rows")]
    pub equations: Array2<f64>,
    /// *B*: a basis of the kernel of *R*, as columns.
    #[serde(rename = "B", serialize_with = "serialize_rows")]
    pub basis: Array2<f64>,
    /// *A*: the coordinates of each phrase in that basis, as columns.
    #[serde(rename = "A", serialize_with = "serialize_rows")]
    pub coordinates: Array2<f64>,
    /// The diagonal of *D*: the largest count of each phrase.
    #[serde(rename = "D")]
    pub scales: Vec<f64>,
    /// The words of each phrase.
    pub phrases: Vec<Vec<String>>,
    /// The indices of the phrases whose counts are not in the kernel.
    pub phrases_outside_kernel: Vec<usize>,
    /// The conditions for vectors of counts.
    pub joint: ProbabilityConditions,
    /// The conditions for vectors of conditional probabilities.
    pub conditional: ProbabilityConditions,
}

/// The result of [`Sentences::measure_shape`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CorpusShape {
    /// The distance of the vectors of counts to the shape.
    #[serde(flatten)]
    pub measurement: ShapeMeasurement,
    /// The normalised distance of the vectors of conditional probabilities, at the same corners.
    /// It is `None` if they are all equal.
    pub normalized_conditional: Option<f64>,
    /// The conditions, with the targets in the order of the corners.
    pub conditions: CorpusConditions,
}

impl Sentences {
    /// Measures the distance of the targets' count vectors to `shape`, and solves for the conditions
    /// under which it is zero. The default `order` is [`Shape::default_order`].
    ///
    /// # Errors
    ///
    /// Fails as [`Shape::require_constraints`] and [`Shape::fit`] do, or if it is cancelled.
    pub fn measure_shape(
        self,
        shape: &Shape,
        order: Option<CornerOrder>,
        progress: &Progress,
    ) -> Result<CorpusShape> {
        let constraints = shape.require_constraints(self.targets.len())?;
        let targets = Vec::from_iter(self.targets.iter());
        let measurement =
            shape.measure(self.compute_vectors(ProbabilityKind::Joint).view(), &targets, order)?;
        let sentences = self.reorder_targets(&measurement.fit.order)?;
        let probabilities = sentences.compute_vectors(ProbabilityKind::Conditional);
        let conditional_fit = shape.fit(probabilities.view(), CornerOrder::Given);
        Ok(CorpusShape {
            measurement,
            normalized_conditional: conditional_fit.ok().map(|fit| fit.normalized),
            conditions: sentences.summarize_conditions(&constraints, progress)?,
        })
    }

    /// Returns the [factors](Self::compute_factors), and the [conditions](Self::solve_conditions)
    /// for both kinds of probability.
    ///
    /// # Errors
    ///
    /// Fails unless `constraints` has a corner for each target, or if it is cancelled.
    pub fn summarize_conditions(
        &self,
        constraints: &Constraints,
        progress: &Progress,
    ) -> Result<CorpusConditions> {
        let factors = self.compute_factors(constraints)?;
        let phrases = (self.format_phrases().iter())
            .map(|phrase| phrase.split(' ').map(str::to_owned).collect())
            .collect();
        Ok(CorpusConditions {
            targets: self.targets.iter().map(str::to_owned).collect(),
            sentences: self.sentences.clone(),
            equations: constraints.equations().to_owned(),
            basis: factors.basis,
            coordinates: factors.coordinates,
            scales: factors.scales.to_vec(),
            phrases,
            phrases_outside_kernel: factors.phrases_outside_kernel,
            joint: self.solve_conditions(constraints, ProbabilityKind::Joint, progress)?,
            conditional: self.solve_conditions(
                constraints,
                ProbabilityKind::Conditional,
                progress,
            )?,
        })
    }
}

fn serialize_rows<S: Serializer>(matrix: &Array2<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(matrix.outer_iter().map(|row| row.to_vec()))
}
