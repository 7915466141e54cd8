//! Reads the sentences of some target words from a text or a tensor.

use polysem_corpus::{Tokenizer, Tokens};
use polysem_io::{Error, Progress, Result, Source, case_fold};
use polysem_tensor::Tensor;

use super::Sentences;

const TENSOR_EXTENSIONS: [&str; 6] = ["pst", "tsv", "csv", "tab", "conllu", "tns"];

impl Sentences {
    /// Reads the sentences that contain exactly one of `targets`, ignoring case.
    ///
    /// A sentence is a weighted tensor entry if `source` has the extension of a tensor, a table or
    /// CoNLL-U. Otherwise it is a line of text.
    ///
    /// # Errors
    ///
    /// Fails if `source` is unreadable or malformed, if a target has no sentence, and as
    /// [`new`](Self::new) and [`add_sentence`](Self::add_sentence) do.
    pub fn read(source: &Source, targets: &[&str], progress: &Progress) -> Result<Self> {
        let mut sentences = Self::new(&Vec::from_iter(targets.iter().map(|word| case_fold(word))))?;
        if source.extension().is_some_and(|extension| TENSOR_EXTENSIONS.contains(&&*extension)) {
            sentences.add_tensor(&Tensor::read(std::slice::from_ref(source), progress)?)?;
        } else {
            sentences.add_text(source, progress)?;
        }
        for (index, target) in sentences.targets.iter().enumerate() {
            if sentences.distinct_sentences().iter().all(|sentence| sentence.target != index) {
                let message = format!("no sentence contains {target:?} as its only target word");
                return Err(Error::in_file(source.name(), message));
            }
        }
        Ok(sentences)
    }

    fn add_tensor(&mut self, tensor: &Tensor) -> Result<()> {
        for (entry, &weight) in tensor.weights().iter().enumerate() {
            self.add_sentence(&Vec::from_iter(tensor.entry(entry).map(case_fold)), weight)?;
        }
        Ok(())
    }

    fn add_text(&mut self, source: &Source, progress: &Progress) -> Result<()> {
        progress.start_stage("Reading", source.query_size()?);
        let mut reader = source.open()?.into_text(progress)?;
        let tokenizer = Tokenizer::new(Tokens::default());
        while let Some(chunk) = reader.next_lines()? {
            for line in chunk.lines() {
                self.add_sentence(&tokenizer.tokenize(line), 1.0)?;
            }
        }
        reader.require_content()
    }
}
