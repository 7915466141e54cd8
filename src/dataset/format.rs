//! The formats in which a dataset is read and written.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::io::Destination;
use crate::{Error, Result};

/// An input format. Stored models and tensors are detected from their contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// A line of attribute numbers for each object.
    Fimi,
    /// A context in Burmeister's format.
    Cxt,
    /// A cross table, with a row for each object and a column for each attribute.
    Cross,
    /// A table of `object, attribute`.
    Edges,
    /// A table of `row, column, value`.
    Cells,
    /// A table of `subject, verb, object`, with or without weights.
    Triples,
    /// A MatrixMarket file.
    Mtx,
    /// A SciPy sparse matrix.
    Npz,
    /// A FROSTT tensor.
    Tns,
    /// Dependency trees, from which triples are extracted.
    Conllu,
    /// Vectors of word2vec, GloVe or fastText.
    Vectors,
}

/// A format that [`Dataset::save`](crate::Dataset::save) writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum OutputFormat {
    /// A table of entries, separated by tabs.
    Tsv,
    /// A table of entries, separated by commas. A context is written as a cross table.
    Csv,
    /// A MatrixMarket file.
    Mtx,
    /// A SciPy sparse matrix.
    Npz,
    /// A line of attribute numbers for each object.
    Fimi,
    /// A context in Burmeister's format.
    Cxt,
    /// A cross table of X and blanks.
    Cross,
    /// A cross table of 1 and 0.
    Bits,
    /// A table of `object, attribute`.
    Edges,
    /// A stored model.
    Model,
    /// A stored tensor.
    Tensor,
    /// A FROSTT tensor.
    Tns,
}

impl OutputFormat {
    /// Returns the format for the extension of `destination`, or TSV for standard output.
    ///
    /// # Errors
    ///
    /// Fails on an unknown extension.
    pub fn from_destination(destination: &Destination) -> Result<Self> {
        match destination.extension().as_deref() {
            _ if destination.is_stdout() => Ok(Self::Tsv),
            Some("tsv" | "tab") => Ok(Self::Tsv),
            Some("csv") => Ok(Self::Csv),
            Some("mtx") => Ok(Self::Mtx),
            Some("npz") => Ok(Self::Npz),
            Some("dat" | "fimi") => Ok(Self::Fimi),
            Some("cxt") => Ok(Self::Cxt),
            Some("edges" | "edgelist") => Ok(Self::Edges),
            Some("psm") => Ok(Self::Model),
            Some("tns") => Ok(Self::Tns),
            Some("pst") => Ok(Self::Tensor),
            _ => Err(Error::in_file(
                destination.name(),
                "unknown format; use the extension .tsv, .csv, .mtx, .npz, .dat, .cxt, .edges, \
                 .psm, .pst or .tns, or give `output_format`. `polysem vectors` writes word \
                 vectors",
            )),
        }
    }
}
