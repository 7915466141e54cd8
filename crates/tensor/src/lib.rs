//! Sparse tensors of any order: their files, their unfoldings and their decompositions.
//!
//! - [`Tensor`] holds weighted subject-verb-object triples, and unfolds and factors them.
//! - [`conllu`] reads dependency trees, and extracts triples from them.
//! - [`count`], [`merge`] and [`Tokenizer`] are those of `polysem-corpus`.

mod axis;
mod build;
mod direct_sum;
mod factor;
mod frostt;
mod read;
mod select;
mod stored;
mod table;
mod tensor;
mod triple;
mod unfold;
mod weight;

pub use axis::{ModeIndex, TensorAxis};
pub use build::TensorBuilder;
pub use factor::{
    DecompositionFit, FactorComponent, FactorMethod, FactorOptions, TensorDecomposition,
};
pub use read::TensorReadOptions;
pub use select::TensorSelectOptions;
pub use table::ColumnOrder;
pub use triple::{AsTriple, TripleCount};
pub use unfold::{UnfoldOptions, Unfolding};
pub use weight::TensorWeight;

pub use ndarray;
pub use polysem_corpus::{CountOptions, MergeOptions, Tokenizer, conllu, count, merge};
pub use polysem_io::store::StoreReader;
pub use polysem_io::table::{Schema, Separator, Table};
pub use polysem_io::{Destination, Error, Labels, Output, Progress, Result, Source};
pub use polysem_matrix::{CsrMatrix, Matrix, Mode, Model};
pub use tensor::Tensor;
