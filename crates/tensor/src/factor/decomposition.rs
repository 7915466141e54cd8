//! The result of a decomposition, and its two serialisations.

use ndarray::{Array2, ArrayD};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::{TensorAxis, TensorWeight};

/// A CP or Tucker decomposition.
///
/// It serialises as the fit and each component's top words, as `polysem factor` prints them.
/// [`with_factors`](Self::with_factors) serialises the core and the factor matrices.
#[derive(Clone, Debug)]
pub struct TensorDecomposition {
    /// The method, the rank and the goodness of fit.
    pub fit: DecompositionFit,
    /// The components, by descending share. For Tucker, they are the largest entries of the core,
    /// as many as its largest dimension.
    pub components: Vec<FactorComponent>,
    /// The modes of the weighted tensor. Their words label the rows of `factors`.
    pub axes: Vec<TensorAxis>,
    /// For CP, a vector of the components' weights, which sum to the tensor's total. For Tucker,
    /// the core tensor.
    pub core: ArrayD<f64>,
    /// A word × component matrix for each mode. Its columns sum to 1 for CP, and are the leading
    /// left singular vectors of the mode's unfolding for Tucker.
    pub factors: Vec<Array2<f32>>,
}

/// The method, the rank and the goodness of fit of a [`TensorDecomposition`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "method", rename_all = "lowercase")]
pub enum DecompositionFit {
    /// A non-negative CP decomposition.
    Cp {
        /// The weighting of the counts.
        weight: TensorWeight,
        /// The number of components.
        rank: usize,
        /// The proportion of the deviance explained: 0 for independent modes, 1 for an exact fit.
        explained: f64,
        /// Σ (*x* ln *m* − *m*) over all entries *x* with modelled values *m*.
        log_likelihood: f64,
        /// The number of iterations of the best start.
        iterations: usize,
    },
    /// A Tucker decomposition.
    Tucker {
        /// The weighting of the counts.
        weight: TensorWeight,
        /// The shape of the core: the requested rank, or the multilinear rank where that is lower.
        rank: Vec<usize>,
        /// The proportion of the tensor's sum of squares that the core retains.
        explained: f64,
    },
}

impl DecompositionFit {
    /// Returns the explained proportion of the deviance for CP, or of the sum of squares for
    /// Tucker.
    pub fn explained(&self) -> f64 {
        match *self {
            Self::Cp { explained, .. } | Self::Tucker { explained, .. } => explained,
        }
    }
}

/// The top words of one component of a [`TensorDecomposition`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FactorComponent {
    /// The component's proportion of the tensor's total for CP, or of the sum of squares for Tucker.
    pub share: f64,
    /// For each mode, the indices of the top words with their values in the factor, in rank order.
    pub words: Vec<Vec<(u32, f64)>>,
}

impl TensorDecomposition {
    /// Returns a view that serialises as the fit, the row-major core, the modes' names and words,
    /// and the rows of each factor.
    pub fn with_factors(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct FactorsView<'a> {
            #[serde(flatten)]
            fit: &'a DecompositionFit,
            core: Vec<f64>,
            modes: Vec<&'a str>,
            words: Vec<Vec<&'a str>>,
            factors: Vec<FactorRows<'a>>,
        }
        FactorsView {
            fit: &self.fit,
            core: self.core.iter().copied().collect(),
            modes: self.axes.iter().map(TensorAxis::name).collect(),
            words: self.axes.iter().map(|axis| axis.words().iter().collect()).collect(),
            factors: self.factors.iter().map(FactorRows).collect(),
        }
    }
}

impl Serialize for TensorDecomposition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct SummaryView<'a> {
            #[serde(flatten)]
            fit: &'a DecompositionFit,
            components: Vec<LabelledComponent<'a>>,
        }
        let components = self
            .components
            .iter()
            .map(|component| LabelledComponent { component, axes: &self.axes });
        SummaryView { fit: &self.fit, components: components.collect() }.serialize(serializer)
    }
}

/// Serialises a matrix as a sequence of rows.
struct FactorRows<'a>(&'a Array2<f32>);

impl Serialize for FactorRows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.rows().into_iter().map(|row| row.to_vec()))
    }
}

/// Serialises a component as its share, and `[word, value]` pairs under each mode's name.
struct LabelledComponent<'a> {
    component: &'a FactorComponent,
    axes: &'a [TensorAxis],
}

impl Serialize for LabelledComponent<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(1 + self.axes.len()))?;
        map.serialize_entry("share", &self.component.share)?;
        for (axis, words) in self.axes.iter().zip(&self.component.words) {
            let pairs = words.iter().map(|&(word, value)| (&axis.words()[word], value));
            map.serialize_entry(axis.name(), &Vec::from_iter(pairs))?;
        }
        map.end()
    }
}
