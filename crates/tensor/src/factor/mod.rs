//! Decompositions of a tensor into a few components.

mod cp;
mod decomposition;
mod limits;
mod options;
mod poisson;
mod tucker;

pub use decomposition::{DecompositionFit, FactorComponent, TensorDecomposition};
pub use options::{FactorMethod, FactorOptions};

use polysem_io::{Progress, Result};

use crate::Tensor;

impl Tensor {
    /// Weights the tensor, and decomposes it by CP or Tucker. The result does not depend on the
    /// number of threads.
    ///
    /// ```
    /// use polysem_tensor::{FactorOptions, Tensor};
    ///
    /// let triples = [("otter", "eat", "eel", 3), ("heron", "stalk", "newt", 1)];
    /// let options = FactorOptions { rank: vec![2], ..FactorOptions::default() };
    /// let cp = Tensor::from_triples(triples)?.factor(&options, &Default::default())?;
    /// assert_eq!(format!("{:.2} {:.2}", cp.core, cp.fit.explained()), "[3.00, 1.00] 1.00");
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `InvalidParameter` or `DimensionMismatch` for invalid `options`, `LimitExceeded` if
    /// the factors or the core are too large, `Empty` if the weighting leaves no entry, and
    /// `Invalid` if allocation fails or CP overflows.
    pub fn factor(
        &self,
        options: &FactorOptions,
        progress: &Progress,
    ) -> Result<TensorDecomposition> {
        options.validate(self.order())?;
        let tensor = self.weigh(options.effective_weight(), 0.0)?;
        match options.method {
            FactorMethod::Cp => tensor.fit_cp(options, progress),
            FactorMethod::Tucker => tensor.fit_tucker(options, progress),
        }
    }
}
