//! The flags of a comparer.

use crate::cli::args::parsers::parse_variant;
use crate::cli::args::projection::ProjectionFlags;
use crate::subspace::{CompareOptions, SubspaceBasis};

#[derive(clap::Args)]
pub struct ComparerOptions {
    /// Vectors that span a word's subspace: its concepts, its concepts and its full vector (whole),
    /// or its senses
    #[arg(long, value_parser = parse_variant::<SubspaceBasis>(), default_value_t)]
    basis: SubspaceBasis,
    /// Minimum co-occurrence count of a context in a word's concept vectors [default: depends on
    /// the corpus size]
    #[arg(long, value_name = "N")]
    min_context_count: Option<u32>,
    /// Word whose vector is the initial state of the sequential projection [default: the neutral
    /// state]
    #[arg(long, value_name = "WORD")]
    state: Option<String>,
    #[command(flatten)]
    pub projection: ProjectionFlags,
}

impl ComparerOptions {
    pub fn to_options(&self) -> CompareOptions {
        CompareOptions {
            basis: self.basis,
            min_context_count: self.min_context_count,
            context: self.projection.to_terms(),
            state: self.state.clone(),
            ..CompareOptions::default()
        }
    }
}
