//! Recounting a corpus with some words replaced, and with a tenth of it held out.

use polysem_corpus::{CountOptions, VocabularyOptions, count};
use polysem_io::{Labels, Progress, Result, Source};
use polysem_matrix::{CooccurrenceOptions, CountProvenance, Model, Origin, TokenStream, Tokens};
use polysem_tensor::Tensor;

/// The token count of a held-out chunk. It is large, so that few documents are divided.
const CHUNK_LENGTH: usize = 5000;
/// The number of chunks or triples per held-out one.
const HOLDOUT_PERIOD: usize = 10;
/// The number of context tokens on each side of a held-out occurrence.
const WINDOW_RADIUS: usize = 10;
/// An out-of-vocabulary token and its separator.
const UNKNOWN_TOKEN: &str = "? ";

/// The data that a model was counted from, with the word indices of that model.
pub enum SourceCorpus<'a> {
    Text(&'a Model, &'a CountProvenance, &'a TokenStream),
    Triples(&'a Model, Vec<([u32; 3], f64)>),
}

pub struct HeldOutOccurrence {
    /// The index of the word before replacement.
    pub word: u32,
    /// The left and the right context, with the word labels of a rebuilt model.
    pub contexts: [String; 2],
}

/// Returns the label of `word` in a rebuilt model. Tokenization and case folding do not change it.
pub fn format_label(word: u32) -> String {
    format!("w{word}")
}

fn is_held_out(index: usize) -> bool {
    index % HOLDOUT_PERIOD == HOLDOUT_PERIOD - 1
}

impl<'a> SourceCorpus<'a> {
    /// Returns `None` if there is no `tensor`, and `model` has no token stream or no word windows.
    pub fn from_model(model: &'a Model, tensor: Option<&Tensor>) -> Result<Option<Self>> {
        if let Some(tensor) = tensor {
            let triples = tensor.to_triples()?;
            let mut words_by_mode: [Vec<u32>; 3] = Default::default();
            for (mode, words) in words_by_mode.iter_mut().enumerate() {
                for label in tensor.words(mode).iter() {
                    words.push(model.lookup_word(label)?);
                }
            }
            let modes = tensor.find_triple_modes();
            let weighted_triples = triples
                .into_iter()
                .map(|triple| modes.map(|mode| words_by_mode[mode][triple[mode] as usize]))
                .zip(tensor.weights().iter().copied());
            return Ok(Some(Self::Triples(model, weighted_triples.collect())));
        }
        Ok(match (model.origin(), model.token_stream()?) {
            (origin @ Origin::Text(provenance), Some(stream)) if origin.is_windowed() => {
                Some(Self::Text(model, provenance, stream))
            }
            _ => None,
        })
    }

    pub fn vocabulary_size(&self) -> u32 {
        let (Self::Text(model, ..) | Self::Triples(model, _)) = self;
        model.words().len() as u32
    }

    pub fn count_frequencies(&self) -> Result<Vec<f64>> {
        let mut frequencies = vec![0.0; self.vocabulary_size() as usize];
        match self {
            Self::Text(.., stream) => stream.try_for_each_chunk(|tokens| {
                for &token in tokens {
                    // Unknown words and line ends have indices beyond the vocabulary.
                    if let Some(frequency) = frequencies.get_mut(token as usize) {
                        *frequency += 1.0;
                    }
                }
                Ok(())
            })?,
            Self::Triples(_, triples) => {
                for (triple, weight) in triples {
                    for &word in triple {
                        frequencies[word as usize] += weight;
                    }
                }
            }
        }
        Ok(frequencies)
    }

    /// Counts a model of the data that are not held out, with each token mapped by `replace_word`.
    /// A replacement may be one of `new_word_count` indices that follow the vocabulary.
    pub fn rebuild_model(
        &self,
        new_word_count: u32,
        mut replace_word: impl FnMut(u32) -> u32,
        progress: &Progress,
    ) -> Result<Model> {
        let vocabulary_size = self.vocabulary_size();
        let labels = Labels::from_iter((0..vocabulary_size + new_word_count).map(format_label));
        match self {
            Self::Triples(_, triples) => rebuild_tensor(triples, replace_word)?.to_model(None),
            Self::Text(_, provenance, stream) => {
                let mut text = String::new();
                let mut position = 0;
                stream.try_for_each_chunk(|tokens| {
                    for &token in tokens {
                        if is_held_out(position / CHUNK_LENGTH) {
                            // A line break keeps windows from spanning the held-out chunk.
                            if position % CHUNK_LENGTH == 0 {
                                text.push('\n');
                            }
                        } else if token < vocabulary_size {
                            text.extend([&labels[replace_word(token)], " "]);
                        } else if token == vocabulary_size {
                            text.push_str(UNKNOWN_TOKEN);
                        } else {
                            text.push('\n');
                        }
                        position += 1;
                    }
                    progress.advance(0)
                })?;
                let options = CountOptions {
                    rules: CooccurrenceOptions {
                        tokens: Tokens::Whitespace,
                        window: provenance.options.window,
                        decay: provenance.options.decay,
                        ..CooccurrenceOptions::default()
                    },
                    words: VocabularyOptions {
                        fixed: Some(labels),
                        ..VocabularyOptions::default()
                    },
                    min_count: provenance.min_count,
                    keep_text: u64::MAX,
                    ..CountOptions::default()
                };
                count(&[Source::text(text)], &options, progress)
            }
        }
    }

    /// Returns the held-out occurrences of each word `w` with `replacements[w] != w`. The words in
    /// their contexts are replaced too.
    pub fn collect_held_out(&self, replacements: &[u32]) -> Result<Vec<HeldOutOccurrence>> {
        let mut occurrences = Vec::new();
        match self {
            Self::Triples(_, triples) => {
                let held_out = triples.iter().enumerate().filter(|&(index, _)| is_held_out(index));
                for (_, (triple, _)) in held_out {
                    for (mode, &word) in triple.iter().enumerate() {
                        if is_replaced(word, replacements) {
                            let contexts = [&triple[..mode], &triple[mode + 1..]]
                                .map(|tokens| format_context(tokens.iter(), replacements));
                            occurrences.push(HeldOutOccurrence { word, contexts });
                        }
                    }
                }
            }
            Self::Text(.., stream) => {
                let mut positions = Vec::new();
                let mut words = Vec::new();
                let mut next_positions = 0..u32::MAX;
                stream.try_for_each_chunk(|tokens| {
                    for (&token, position) in tokens.iter().zip(&mut next_positions) {
                        if is_held_out(position as usize / CHUNK_LENGTH)
                            && is_replaced(token, replacements)
                        {
                            positions.push(position);
                            words.push(token);
                        }
                    }
                    Ok(())
                })?;
                let windows = stream.gather_windows::<WINDOW_RADIUS>(&positions);
                occurrences.extend(words.into_iter().zip(windows).map(|(word, [left, right])| {
                    // A window lists its nearest token first.
                    let contexts = [
                        format_context(left.iter().rev(), replacements),
                        format_context(right.iter(), replacements),
                    ];
                    HeldOutOccurrence { word, contexts }
                }));
            }
        }
        Ok(occurrences)
    }
}

/// Returns the tensor of the `triples` that are not held out, with each word mapped by
/// `replace_word`.
pub fn rebuild_tensor(
    triples: &[([u32; 3], f64)],
    mut replace_word: impl FnMut(u32) -> u32,
) -> Result<Tensor> {
    let training_triples = triples.iter().enumerate().filter(|&(index, _)| !is_held_out(index));
    Tensor::from_triples(training_triples.map(|(_, &(triple, weight))| {
        (triple.map(|word| format_label(replace_word(word))), weight)
    }))
}

fn is_replaced(token: u32, replacements: &[u32]) -> bool {
    replacements.get(token as usize).is_some_and(|&replacement| replacement != token)
}

fn format_context<'a>(tokens: impl Iterator<Item = &'a u32>, replacements: &[u32]) -> String {
    tokens
        .map(|&token| match replacements.get(token as usize) {
            Some(&word) => format_label(word) + " ",
            None => UNKNOWN_TOKEN.to_owned(),
        })
        .collect()
}
