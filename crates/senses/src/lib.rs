//! Word senses from formal concepts and occurrences.
//!
//! - [`SenseFinder`] finds a word's senses in a model, splits its vector among them, and says
//!   which sense a sentence uses. [`SenseReport`] is its result with labels, for serialization.
//! - [`induce`] finds senses among the caller's own sentences, and [`SentenceTable`] reads those.
//! - [`CorpusComparer`] finds joint senses in two corpora, and measures their change.
//! - An [`OccurrenceEncoder`] describes the occurrences for all three. [`CountEncoder`] is the default.
//! - [`TripleSenseFinder`] finds a word's senses among the triples of a tensor.
//! - [`Space`] has the words as vectors, and finds more words of a category.

mod compare;
mod complete;
mod cover;
mod custom_concepts;
mod decompose;
mod encoder;
mod export;
mod finder;
mod function_words;
mod induction;
mod inventory;
mod occurrence;
mod options;
mod page;
mod report;
mod sampling;
mod sentence_table;
mod space;
mod tagging;
mod triples;
mod vector;

pub use compare::{CorpusComparer, JointSense, SenseChange, WordComparison};
pub use complete::{CompletionMethod, CompletionOptions};
pub use cover::WordConcept;
pub use decompose::SenseDecomposition;
pub use encoder::{ClusteringOptions, CountEncoder, Encoding, Linkage, OccurrenceEncoder};
pub use export::SenseVectors;
pub use finder::{
    ConcordanceLine, InductionMethod, SenseFinder, select_known_words, select_word_indices,
    write_concordance,
};
pub use induction::{InducedSense, InducedSenses, SenseDefinition, SenseLabel, SenseSplit, induce};
pub use inventory::{Citation, Inventory, Sense, SenseExample};
pub use occurrence::TextOccurrence;
pub use options::SenseOptions;
pub use polysem_concepts::ConceptRef;
pub use polysem_geometry::WordSpace;
pub use polysem_io::table::Separator;
pub use polysem_io::{Error, Output, Partition, Progress, Result, Source};
pub use polysem_matrix::{Model, RowWeighter, ScoredWord, TopPpmiIndex, ndarray, sprs};
pub use report::{
    ContextWeights, SenseConcept, SenseFrame, SenseReport, SenseReportOptions, SenseSummary,
};
pub use sentence_table::{InducedWord, SentenceRow, SentenceTable, TableSenses};
pub use space::Space;
pub use tagging::{CorpusTagger, OccurrenceBatch, SavedInventory, SenseTagger, TaggedLine};
pub use triples::{TripleInventory, TripleSenseFinder, TripleSenseOptions, WordRole};
pub use vector::Vector;

/// Items that are public only for other polysem crates.
#[doc(hidden)]
pub mod internal {
    pub use crate::space::intersect_rows;

    /// Sparse vector arithmetic.
    pub mod vector {
        pub use crate::vector::{
            Vector, add_scaled, build_matrix, compute_gram_matrix, compute_products, from_dense,
            from_entries, from_word, normalize, normalize_entries, sample_unit_vector, stack_rows,
        };
    }
}
