//! Corpus formats, tokenisation and co-occurrence counting.
//!
//! - [`count`] reads text and counts each word with its contexts, and [`merge`] sums shards.
//! - [`conllu`] reads dependency trees, and extracts triples from them.
//! - [`Tokenizer`] splits text as [`count`] does.

pub mod conllu;
mod count;
mod diagnostics;
mod extract;
mod function_words;
mod samples;
mod tokenize;

pub use count::{
    CorpusFormat, CorpusReadOptions, CountOptions, MecabDictionary, MergeOptions, Phrases,
    VocabularyFiles, VocabularyOptions, WordFrequencies, count, count_shard, count_texts,
    learn_phrases, merge, merge_models, split_into_shards,
};
pub use polysem_io::{
    Error, InputBlock, Labels, MemoryBudget, Progress, Result, Source, TextReader,
};
pub use polysem_matrix::{
    Boundary, Contexts, CooccurrenceOptions, Decay, Model, Tokens, Window, WordUnit,
};
pub use samples::sample_on_save;
pub use tokenize::Tokenizer;

/// Items that are public only for other polysem crates.
#[doc(hidden)]
pub mod internal {
    pub use crate::diagnostics::{create_sources_error, warn_on_duplicate_files};
    pub use crate::extract::{
        RunningText, RunningTextReader, detect_format, is_inferred_format, open_corpus_file,
        peek_sample, report_inferred_format,
    };
    pub use crate::function_words::is_english_function_word;
    pub use crate::samples::{
        DIMENSIONS, DenseVector, FRAME_RADIUS, OccurrenceSample, QuantizedVector, WordVectors,
    };
    pub use crate::samples::{compute_weighted_sum, compute_word_weights, prefetch_vector};
}
