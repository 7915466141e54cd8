//! Generation of new words by a character-level language model of a word list.

mod bigram;
mod elman;
mod generate;
mod train;

use std::collections::BTreeSet;

use polysem_io::{Error, Labels, Progress, Result};
use serde::{Deserialize, Serialize};

use crate::sampling::sample_softmax;
use bigram::BigramModel;
use elman::{BOUNDARY, ElmanNetwork};
pub use generate::{GeneratedWords, GenerationOptions};
use train::{compute_loss, train_network};

const MIN_WORD_COUNT: usize = 20;
const MAX_WORD_LENGTH: usize = 64;
const MAX_ALPHABET_SIZE: usize = 4000;
const MAX_HIDDEN_SIZE: usize = 1024;
const MAX_TEMPERATURE: f64 = 10.0;
/// The validation set and the test set each have `1 / HELD_OUT_DIVISOR` of the words, up to
/// [`MAX_HELD_OUT_WORDS`].
const HELD_OUT_DIVISOR: usize = 10;
const MAX_HELD_OUT_WORDS: usize = 2000;

/// The options of [`Coiner::train`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CoinerOptions {
    /// The number of hidden units of the network.
    pub hidden: usize,
    /// The random seed of the data split, the training and the sampling.
    pub seed: u64,
}

impl Default for CoinerOptions {
    fn default() -> Self {
        Self { hidden: 128, seed: 0 }
    }
}

/// The cross-entropy on the test set, in bits per symbol. The end of a word counts as a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct HeldOutEntropy {
    /// The number of words in the test set.
    pub words: usize,
    /// The cross-entropy of the network.
    pub network_bits: f64,
    /// The cross-entropy of a character bigram model with Kneser-Ney smoothing.
    pub bigram_bits: f64,
}

/// A word generator: a character-level recurrent network (Elman 1990) trained on a word list.
#[derive(Clone, Debug)]
pub struct Coiner {
    network: ElmanNetwork,
    /// The sorted characters. Symbol 0 is [`BOUNDARY`], and symbol *i* + 1 is character *i*.
    alphabet: Vec<char>,
    known_words: Labels,
    /// The pairs of kana at which a known word switches between hiragana and katakana.
    script_switches: BTreeSet<[char; 2]>,
    rng: fastrand::Rng,
    /// The cross-entropy on the test set, which was not used in training.
    pub held_out: HeldOutEntropy,
}

impl Coiner {
    /// Trains a network on the distinct `words`. A tenth of them are the validation set for early
    /// stopping, and a tenth are the test set, each up to 2,000 words.
    ///
    /// # Errors
    ///
    /// Fails if `hidden` is not from 1 to 1,024, if there are under 20 distinct words, if a word
    /// has over 64 characters or the list over 4,000 distinct ones, or on cancellation.
    pub fn train(words: &Labels, options: &CoinerOptions, progress: &Progress) -> Result<Self> {
        let known_words = Labels::from_distinct(words.iter());
        let alphabet = Vec::from_iter(BTreeSet::from_iter(known_words.iter().flat_map(str::chars)));
        validate_input(&known_words, alphabet.len(), options)?;
        let mut encoded: Vec<_> =
            known_words.iter().map(|word| encode_word(word, &alphabet)).collect();
        // Sorting makes the result independent of the order of `words`.
        encoded.sort();
        let mut rng = fastrand::Rng::with_seed(options.seed);
        rng.shuffle(&mut encoded);

        let sequences = Vec::from_iter(encoded.iter().map(Vec::as_slice));
        let held_out_count = (encoded.len() / HELD_OUT_DIVISOR).min(MAX_HELD_OUT_WORDS);
        let (test, remainder) = sequences.split_at(held_out_count);
        let (validation, training) = remainder.split_at(held_out_count);
        let symbol_count = alphabet.len() + 1;
        let network = ElmanNetwork::new(symbol_count, options.hidden, &mut rng);
        let network = train_network(network, training, validation, &mut rng, progress)?;

        // This divisor converts a total loss in nats to bits per symbol.
        let divisor =
            test.iter().map(|word| word.len() + 1).sum::<usize>() as f64 * std::f64::consts::LN_2;
        let baseline = BigramModel::new(training, symbol_count);
        let held_out = HeldOutEntropy {
            words: held_out_count,
            network_bits: compute_loss(&network, test) / divisor,
            bigram_bits: baseline.compute_loss(test, baseline.tune_discount(validation)) / divisor,
        };
        let script_switches = known_words.iter().flat_map(find_script_switches).collect();
        Ok(Self { network, alphabet, known_words, script_switches, rng, held_out })
    }

    /// Returns whether `word` is in the list that was passed to [`train`](Self::train).
    pub fn is_known_word(&self, word: &str) -> bool {
        self.known_words.contains(word)
    }

    /// Returns a random word that starts with `prefix`. It may be a known word. A `temperature`
    /// below 1 gives more probable words.
    ///
    /// It switches between hiragana and katakana only where a known word does, as at ッと.
    ///
    /// # Errors
    ///
    /// Fails if `temperature` is not from 0 to 10, or if `prefix` has a character that is in no
    /// known word.
    pub fn sample_word(&mut self, prefix: &str, temperature: f64) -> Result<String> {
        if !(0.0..=MAX_TEMPERATURE).contains(&temperature) {
            let expected = format!("from 0 to {MAX_TEMPERATURE}");
            return Err(Error::invalid_parameter("temperature", temperature, expected));
        }
        let mut state =
            self.network.advance_states(self.network.allocate_states(1).view(), &[BOUNDARY]);
        for character in prefix.chars() {
            let Ok(index) = self.alphabet.binary_search(&character) else {
                let expected = "made of characters that occur in the word list";
                return Err(Error::invalid_parameter("prefix", format!("{character:?}"), expected));
            };
            state = self.network.advance_states(state.view(), &[1 + index]);
        }
        let mut word = prefix.to_owned();
        for _ in 0..MAX_WORD_LENGTH {
            let logits =
                (0..).zip(self.network.compute_logits(state.view()).into_iter().map(f64::from));
            let last_kana = word.chars().rfind(|&character| classify_kana(character).is_some());
            let allowed_logits = logits
                .filter(|&(symbol, _): &(u32, f64)| {
                    match (self.decode_symbol(symbol as usize), last_kana) {
                        (None, _) => !word.is_empty(),
                        (Some(next), Some(last)) if is_script_switch([last, next]) => {
                            self.script_switches.contains(&[last, next])
                        }
                        _ => true,
                    }
                })
                .collect();
            let Some((symbol, _)) = sample_softmax(allowed_logits, temperature, &mut self.rng)
            else {
                break;
            };
            let Some(character) = self.decode_symbol(symbol as usize) else { break };
            word.push(character);
            state = self.network.advance_states(state.view(), &[symbol as usize]);
        }
        Ok(word)
    }

    /// Returns the character of `symbol`, or `None` for [`BOUNDARY`].
    fn decode_symbol(&self, symbol: usize) -> Option<char> {
        self.alphabet.get(symbol.checked_sub(1)?).copied()
    }
}

fn encode_word(word: &str, alphabet: &[char]) -> Vec<usize> {
    word.chars().map(|character| 1 + alphabet.partition_point(|&other| other < character)).collect()
}

/// Returns 0 for hiragana and 1 for katakana. The long vowel mark ー occurs in both, and is `None`.
fn classify_kana(character: char) -> Option<usize> {
    ['ぁ'..='ゖ', 'ァ'..='ヺ'].iter().position(|script| script.contains(&character))
}

fn is_script_switch([first, second]: [char; 2]) -> bool {
    classify_kana(first).zip(classify_kana(second)).is_some_and(|(first, second)| first != second)
}

/// Returns the consecutive kana of `word` that differ in script. Other characters are skipped.
fn find_script_switches(word: &str) -> impl Iterator<Item = [char; 2]> {
    let kana = word.chars().filter(|&character| classify_kana(character).is_some());
    kana.clone().zip(kana.skip(1)).map(Into::into).filter(|&pair| is_script_switch(pair))
}

fn validate_input(words: &Labels, alphabet_size: usize, options: &CoinerOptions) -> Result<()> {
    if let Some(word) = words.iter().find(|word| word.chars().count() > MAX_WORD_LENGTH) {
        let quantity = format!("the length of the word that starts \"{word:.20}\"");
        return Err(Error::limit_exceeded(quantity, MAX_WORD_LENGTH, word.chars().count()));
    }
    if words.len() < MIN_WORD_COUNT {
        let expected = format!("a list of at least {MIN_WORD_COUNT} distinct words");
        return Err(Error::invalid_parameter("words", words.len(), expected));
    }
    if alphabet_size > MAX_ALPHABET_SIZE {
        let quantity = "the number of distinct characters";
        return Err(Error::limit_exceeded(quantity, MAX_ALPHABET_SIZE, alphabet_size));
    }
    if !(1..=MAX_HIDDEN_SIZE).contains(&options.hidden) {
        let expected = format!("from 1 to {MAX_HIDDEN_SIZE}");
        return Err(Error::invalid_parameter("hidden", options.hidden, expected));
    }
    Ok(())
}
