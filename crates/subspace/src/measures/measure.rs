//! The built-in measures.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// The built-in measures of a cue *a* and a target *b*. `docs/similarity.md` defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[derive(Display, EnumString, IntoStaticStr, VariantArray, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Measure {
    /// The cosine of the two words' PPMI vectors, which is symmetric.
    Cosine,
    /// The relative frequency of *b*.
    Frequency,
    /// The proportion of *a*'s co-occurrences that are with *b*.
    Conditional,
    /// [`Conditional`](Self::Conditional) with additive smoothing, so that words that never
    /// co-occur have asymmetric scores.
    Smoothed,
    /// Luce's choice rule: the cosine of the full PPMI rows, divided by its sum over all targets.
    Luce,
    /// Tversky's contrast model on the two words' attributes.
    Contrast,
    /// Tversky's ratio model on the two words' attributes.
    Ratio,
    /// Tversky's contrast model on the two words' concepts.
    ConceptContrast,
    /// Tversky's ratio model on the two words' concepts.
    ConceptRatio,
    /// Weeds and Weir's precision: the proportion of *a*'s PPMI that lies in *b*'s contexts.
    Weeds,
    /// The probability that a random walk from *a* reaches *b* through one of its concepts.
    Walk,
    /// [`Subspace::compute_centroid_projection`](crate::Subspace::compute_centroid_projection).
    Centroid,
    /// [`Subspace::compute_sequential_projection`](crate::Subspace::compute_sequential_projection),
    /// from the neutral state or from a given one.
    Sequential,
    /// [`Sequential`](Self::Sequential) from one random state.
    SequentialRandom,
    /// [`Subspace::compute_trace_overlap`](crate::Subspace::compute_trace_overlap).
    Trace,
    /// The mean cosine of the principal angles, over the dimensions of *a*.
    Angles,
    /// [`Subspace::compute_contraction`](crate::Subspace::compute_contraction).
    Blade,
    /// The centroid projection, weighted by the salience of *b*: a general measurement.
    WeightedCentroid,
    /// The trace overlap, weighted by the salience of *b* divided by its dimension.
    WeightedTrace,
    /// The probability of *b* as an [`Association`](crate::Association) of *a*.
    Association,
    /// The probability of *b* under a learned [`Metric`](crate::Metric), which is its own scorer.
    Metric,
}

impl Measure {
    /// All measures.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// Returns whether the measure compares subspaces.
    pub fn needs_subspace(self) -> bool {
        use Measure::*;
        matches!(
            self,
            Centroid
                | Sequential
                | SequentialRandom
                | Trace
                | Angles
                | Blade
                | WeightedCentroid
                | WeightedTrace
        )
    }

    /// Returns whether the measure is undefined for a word with no concept.
    pub fn needs_concepts(self) -> bool {
        self.needs_subspace()
            || matches!(self, Self::ConceptContrast | Self::ConceptRatio | Self::Walk)
    }

    /// Returns whether the measure uses counts or frequencies, which a model of weights lacks. Such
    /// a measure does not depend on the model's weighting, except through the subspaces.
    pub fn needs_counts(self) -> bool {
        self.can_be_fitted() || matches!(self, Self::Frequency | Self::Conditional | Self::Smoothed)
    }

    /// Returns whether the measure uses a salience that can be fitted to norms.
    pub fn can_be_fitted(self) -> bool {
        matches!(self, Self::WeightedCentroid | Self::WeightedTrace | Self::Association)
    }
}
