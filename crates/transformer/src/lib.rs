//! Lexical substitutes from a masked language model, on the CPU.
//!
//! [`MaskedLanguageModel`] opens a BERT, DistilBERT, RoBERTa or XLM-R checkpoint, by its Hugging
//! Face name or from a directory. For each occurrence of a word it predicts the words that could
//! replace it. Occurrences of one sense have similar substitutes, so the model is an
//! [`OccurrenceEncoder`](polysem_senses::OccurrenceEncoder).
//!
//! ```no_run
//! use polysem_io::Progress;
//! use polysem_transformer::MaskedLanguageModel;
//!
//! let progress = Progress::default();
//! let model = MaskedLanguageModel::open("distilbert/distilbert-base-uncased", &progress)?;
//! let occurrences = [("He plays bass in a band.", 9..13), ("We fished for bass.", 14..18)];
//! for prediction in model.predict_substitutes("bass", &occurrences, &progress)? {
//!     let best = prediction.substitutes[0];
//!     println!("{}", model.substitute_labels()[best.id as usize]);
//! }
//! # Ok::<(), polysem_io::Error>(())
//! ```

mod checkpoint;
mod config;
mod encoder;
mod hub;
mod kernels;
mod lexicon;
mod linear;
mod load;
mod model;
mod network;
mod tokenizer;
mod window;

pub use hub::HubOptions;
pub use model::{Logits, MaskedLanguageModel, Prediction, Substitute};
