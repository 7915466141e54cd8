//! Dependency trees in CoNLL-U, CoNLL-U Plus or CoreNLP's columns, with the labels of UD 1, UD 2,
//! SUD, spaCy, Stanford or TIGER.

mod clause;
mod columns;
mod labels;
mod lemmas;
mod read;
mod scheme;
mod stream;
mod tree;
mod triples;

pub use clause::GapRole;
pub(crate) use columns::ColumnLayout;
pub(crate) use read::find_last_split;
pub use read::{
    ConlluReader, ConlluSentence, ConlluWord, has_conllu_extension, starts_like_conllu,
};
pub use scheme::DependencyLink;
pub use stream::{ConlluSummary, read_sentences};
pub use tree::{DependencyTree, for_each_dependency};
pub use triples::{TripleOptions, read_triples};
