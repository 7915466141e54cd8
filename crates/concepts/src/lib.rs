//! Formal concept analysis: contexts, a fast miner, lattices, diagrams and implications.
//!
//! A *context* is a binary relation between objects and attributes, whose pairs are *crosses*. A
//! *concept* is a set of objects (its extent) and a set of attributes (its intent), where the
//! intent is the attributes common to the extent, and the extent is the objects with the whole
//! intent. Concepts are also known as closed itemsets or maximal bicliques.
//!
//! |       | swims | flies | lays eggs |
//! |-------|-------|-------|-----------|
//! | otter | ×     |       |           |
//! | heron |       | ×     | ×         |
//! | newt  | ×     |       | ×         |
//!
//! ```
//! use polysem_concepts::{Context, Miner};
//!
//! let pond = Context::from_crosses([
//!     ("otter", "swims"),
//!     ("heron", "flies"),
//!     ("heron", "lays eggs"),
//!     ("newt", "swims"),
//!     ("newt", "lays eggs"),
//! ]);
//! assert_eq!(Miner::new(&pond).count()?, 6);
//!
//! let concepts = Miner::new(&pond).min_extent(2).min_intent(1).collect()?;
//! let swimmers = concepts.iter().find(|concept| concept.intent == [0]).unwrap();
//! assert_eq!(swimmers.extent, [0, 2]);
//! # Ok::<(), polysem_concepts::Error>(())
//! ```
//!
//! | Task | Type |
//! | --- | --- |
//! | files, subcontexts, graphs, neighbours and factors | [`Context`] |
//! | listing, counting and ranking concepts | [`Miner`] |
//! | the few concepts that best cover one object | [`LatticeDescent`] |
//! | the concept that best describes a set of objects | [`ConceptSeparator`] |
//! | the order of concepts, and diagrams | [`Lattice`] |
//! | implications and association rules | [`Basis`], [`RuleSet`] |
#![cfg_attr(feature = "files", doc = "| many-valued tables | [`Scaling`] |")]
#![cfg_attr(feature = "files", doc = "| weighted matrices | [`Ladder`] |")]
//!
//! A concept is borrowed as a [`ConceptRef`] and owned as a [`Concept`]. [`Concepts`] is a packed
//! list.
//!
//! # Features
//!
//! All are on by default. Without them, the crate is pure Rust and compiles to WebAssembly.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `diagrams` | line diagrams of lattices |
//! | `files` | file formats, scaling, text writers, `FromStr` for enums, and weighted matrices. It enables `diagrams` |
//! | `growable-stack` | a stack that grows on demand, which needs a C compiler. Without it, a chain of thousands of concepts overflows the stack unless the threads have a large one |

mod basis;
mod concept;
mod context;
mod cover;
mod derivation;
mod descent;
mod factor;
#[cfg(feature = "files")]
mod formats;
mod graph;
mod implication;
#[cfg(feature = "files")]
mod ladder;
mod lattice;
#[cfg(feature = "files")]
mod matrix;
mod mine;
mod neighbours;
mod reshape;
mod rule;
mod rule_set;
mod separator;
mod simd;
mod stability;
mod stack;
mod triadic;
#[cfg(feature = "files")]
mod write;

pub use basis::Basis;
pub use bitvec;
pub use concept::{Concept, ConceptRef, Concepts};
pub use context::Context;
pub use cover::{ConceptCover, CoverStep};
pub use descent::{DescentOptions, LatticeDescent};
pub use factor::{CoverOptions, Factor, FactorIter};
pub use graph::Vertex;
pub use implication::ImplicationTest;
pub use lattice::{Lattice, LatticeOptions, LatticeSize};
pub use mine::{ConceptIter, ConceptView, Miner, MiningOptions, Rank};
pub use neighbours::ConceptNeighbourhood;
pub use petgraph;
pub use polysem_io::{Error, Labels, Observer, Partition, Progress, Result};
pub use polysem_matrix::BinaryCsrMatrix;
pub use reshape::ReshapeOptions;
pub use rule::Rule;
pub use rule_set::{RuleOptions, RuleSet};
pub use separator::{ConceptSeparator, SeparatingConcept};
pub use simd::SimdLevel;
pub use stability::Stability;
pub use triadic::{TriContext, TriMiner, Triconcept};
#[cfg(feature = "files")]
pub use {
    formats::{Scale, Scaling, XMeaning},
    ladder::Ladder,
    lattice::LatticeFormat,
    polysem_io::table::{Schema, Separator, Table},
    polysem_io::{Output, Source},
    polysem_matrix::{Matrix, Model},
    serde_json,
    write::{Notation, RuleWriter, Writer},
};
#[cfg(feature = "diagrams")]
pub use {
    lattice::ObjectLabels,
    polysem_draw::{Diagram, DiagramNode},
};
