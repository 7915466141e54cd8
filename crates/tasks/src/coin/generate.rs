//! Samples distinct words that are not in the training list.

use foldhash::HashSet;
use polysem_io::{Progress, Result, normalize};
use serde::{Deserialize, Serialize};

use super::{Coiner, HeldOutEntropy};

/// The number of consecutive draws without a new word after which generation stops.
const MAX_FAILED_DRAWS: usize = 2000;

/// The options of [`Coiner::generate_words`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GenerationOptions {
    /// The maximum number of words.
    pub limit: usize,
    /// The prefix of every word.
    pub prefix: String,
    /// The softmax temperature, from 0 to 10. Lower values give more probable words.
    pub temperature: f64,
}

impl Default for GenerationOptions {
    fn default() -> Self {
        Self { limit: 20, prefix: String::new(), temperature: 1.0 }
    }
}

/// The result of [`Coiner::generate_words`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GeneratedWords {
    /// The distinct new words, in the order of sampling.
    pub words: Vec<String>,
    /// The number of draws.
    #[serde(rename = "draws")]
    pub draw_count: usize,
    /// The number of draws that were not in the training list, including duplicates.
    #[serde(rename = "new")]
    pub novel_count: usize,
    /// The cross-entropy of the network on held-out words.
    pub held_out: HeldOutEntropy,
}

impl Coiner {
    /// Samples up to `limit` distinct words that are not in the training list. It returns fewer
    /// after 2,000 consecutive draws that add none.
    ///
    /// # Errors
    ///
    /// Fails as [`sample_word`](Self::sample_word) does, or if `progress` is cancelled.
    pub fn generate_words(
        &mut self,
        options: &GenerationOptions,
        progress: &Progress,
    ) -> Result<GeneratedWords> {
        let prefix = normalize(&options.prefix);
        let mut result = GeneratedWords {
            words: Vec::new(),
            draw_count: 0,
            novel_count: 0,
            held_out: self.held_out,
        };
        let mut seen_words = HashSet::default();
        let mut failed_draws = 0;
        while result.words.len() < options.limit && failed_draws < MAX_FAILED_DRAWS {
            progress.advance(0)?;
            let word = self.sample_word(&prefix, options.temperature)?;
            let is_novel = !self.is_known_word(&word);
            result.draw_count += 1;
            result.novel_count += usize::from(is_novel);
            if is_novel && seen_words.insert(word.clone()) {
                result.words.push(word);
                failed_draws = 0;
            } else {
                failed_draws += 1;
            }
        }
        Ok(result)
    }
}
