//! Tagging every ambiguous token of a text.

use std::fmt::Write;

use polysem_io::{Progress, Result};
use rayon::prelude::*;

use super::{ContextWindow, check_min_score};
use crate::{SavedInventory, SenseFinder, SenseTagger, TextOccurrence};

const OCCURRENCES_PER_BATCH: usize = 1 << 13;

/// Rewrites text with `#` and the number of its sense after each content word that has several.
///
/// A word's senses are found at its first occurrence, so large blocks are faster than single lines.
#[derive(Clone, Debug)]
pub struct CorpusTagger {
    pub(super) finder: SenseFinder,
    saved: Option<SavedInventory>,
    min_score: Option<f32>,
    /// The state of each word of the model.
    states: Vec<WordState>,
}

#[derive(Clone, Debug)]
enum WordState {
    Unseen,
    Untagged,
    Ambiguous(Box<SenseTagger>),
}

/// A tokenized line.
struct Line<'a> {
    text: &'a str,
    token_indices: Vec<u32>,
    /// The tokens that are words of the model, outside URLs and e-mail addresses.
    tokens: Vec<Token>,
}

#[derive(Clone, Copy)]
struct Token {
    /// The index in the line's `token_indices`.
    index: u32,
    word: u32,
    /// The byte offset of the previous token's end.
    previous_end: usize,
    /// The byte offset of the token's end.
    end: usize,
}

impl CorpusTagger {
    /// Returns a tagger with the options and the encoder of `finder`.
    pub fn new(finder: &SenseFinder) -> Self {
        let states = vec![WordState::Unseen; finder.model().words().len()];
        Self { finder: finder.clone(), saved: None, min_score: None, states }
    }

    /// Returns a tagger that finds no senses, and tags only the words of `saved`.
    pub fn from_saved(finder: &SenseFinder, saved: SavedInventory) -> Self {
        Self { saved: Some(saved), ..Self::new(finder) }
    }

    /// Returns this tagger with one [minimum score](SenseTagger::with_min_score) for all words.
    ///
    /// # Errors
    ///
    /// Fails unless `min_score` is from -1 to 1.
    pub fn with_min_score(mut self, min_score: f32) -> Result<Self> {
        check_min_score(min_score)?;
        self.states.fill(WordState::Unseen);
        Ok(Self { min_score: Some(min_score), ..self })
    }

    /// Returns whole lines of `text` with the tags inserted. An occurrence that no sense fits is
    /// left untagged, and one that already has a tag keeps it.
    ///
    /// # Errors
    ///
    /// Fails if the encoder fails, if a saved tagger is malformed, or if `progress` is cancelled.
    pub fn tag(&mut self, text: &str, progress: &Progress) -> Result<String> {
        let progress = &progress.to_silent();
        let texts: Vec<&str> = text.split_inclusive('\n').collect();
        let lines: Vec<Line> = texts.par_iter().map(|text| self.tokenize_line(text)).collect();
        self.prepare_words(&lines, progress)?;

        // Each word's occurrences are tagged together, to amortize the word's setup cost.
        let mut locations = vec![Vec::new(); self.states.len()];
        for (line_index, line) in (0u32..).zip(&lines) {
            for (token_index, token) in (0u32..).zip(&line.tokens) {
                if matches!(self.states[token.word as usize], WordState::Ambiguous(_)) {
                    locations[token.word as usize].push([line_index, token_index]);
                }
            }
        }
        let senses = locations.par_iter().zip(&self.states).map(|(locations, state)| match state {
            WordState::Ambiguous(tagger) => self.tag_word(tagger, &lines, locations, progress),
            _ => Ok(Vec::new()),
        });
        Ok(insert_tags(&lines, senses.collect::<Result<_>>()?))
    }

    fn tokenize_line<'a>(&self, text: &'a str) -> Line<'a> {
        let reader = &self.finder.reader;
        let has_address = contains_address(text);
        let mut line = Line { text, token_indices: Vec::new(), tokens: Vec::new() };
        let mut previous_end = 0;
        reader.tokenizer.visit_tokens_with_ends(text, |token, end| {
            let token_index = reader.find_token_index(token);
            let word = if reader.uses_word_indices() {
                Some(token_index).filter(|&word| word != u32::MAX)
            } else {
                self.finder.model().words().position(token)
            };
            if let (Some(word), Some(end)) = (word, end)
                && !(has_address && is_in_address(text, end))
            {
                line.tokens.push(Token {
                    index: line.token_indices.len() as u32,
                    word,
                    previous_end,
                    end,
                });
            }
            line.token_indices.push(token_index);
            previous_end = end.unwrap_or(previous_end);
        });
        line
    }

    /// Finds the tagger of each word in `lines` that has not been seen.
    fn prepare_words(&mut self, lines: &[Line], progress: &Progress) -> Result<()> {
        let mut is_new = vec![false; self.states.len()];
        for token in lines.iter().flat_map(|line| &line.tokens) {
            is_new[token.word as usize] =
                matches!(self.states[token.word as usize], WordState::Unseen);
        }
        let words = Vec::from_iter((0..is_new.len() as u32).filter(|&word| is_new[word as usize]));
        let states = words.par_iter().map(|&word| self.prepare_word(word, progress));
        for (word, state) in words.iter().zip(states.collect::<Result<Vec<_>>>()?) {
            self.states[*word as usize] = state;
        }
        Ok(())
    }

    fn prepare_word(&self, word: u32, progress: &Progress) -> Result<WordState> {
        progress.advance(0)?;
        let tagger = match &self.saved {
            _ if self.finder.space.is_function_word(word) => None,
            Some(saved) => saved.find_tagger(word)?,
            None => Some(self.finder.build_tagger(word, &[], progress)?),
        };
        let Some(tagger) = tagger.filter(|tagger| tagger.sense_count() > 1) else {
            return Ok(WordState::Untagged);
        };
        self.finder.check_tagger(&tagger)?;
        let min_score = self.min_score.unwrap_or(tagger.min_score());
        Ok(WordState::Ambiguous(tagger.with_min_score(min_score)?.into()))
    }

    /// Returns the sense at each of `locations`, which index a line and one of its tokens.
    fn tag_word(
        &self,
        tagger: &SenseTagger,
        lines: &[Line],
        locations: &[[u32; 2]],
        progress: &Progress,
    ) -> Result<Vec<Option<usize>>> {
        let mut senses = Vec::with_capacity(locations.len());
        for batch in locations.chunks(OCCURRENCES_PER_BATCH) {
            let tokens = batch.iter().map(|&[line, token]| {
                (&lines[line as usize], lines[line as usize].tokens[token as usize])
            });
            let labels = if self.finder.encoder.is_some() {
                let occurrences = Vec::from_iter(tokens.map(|(line, token)| {
                    let form = &self.finder.model().words()[token.word];
                    TextOccurrence::from_token(line.text, token.previous_end..token.end, form)
                }));
                self.finder.prepare_batch(&occurrences).label(tagger, progress)?
            } else {
                let windows = Vec::from_iter(tokens.map(|(line, token)| {
                    let (before, rest) = line.token_indices.split_at(token.index as usize);
                    ContextWindow::new(before, &rest[1..])
                }));
                tagger.reject_low_scores(self.finder.label_windows(tagger, &windows)?)
            };
            senses.extend(labels.into_iter().map(|label| label.sense));
        }
        Ok(senses)
    }
}

fn contains_address(text: &str) -> bool {
    text.contains('@') || text.contains("://") || text.contains("www.")
}

/// Returns whether the byte `offset` is in a URL or an e-mail address, which a tag would break.
fn is_in_address(text: &str, offset: usize) -> bool {
    const MAX_RADIUS: usize = 500;
    let before = text[..offset].bytes().rev().take(MAX_RADIUS).take_while(u8::is_ascii_graphic);
    let after = text[offset..].bytes().take(MAX_RADIUS).take_while(u8::is_ascii_graphic);
    contains_address(&text[offset - before.count()..offset + after.count()])
}

/// Returns the text of `lines` with tags. `senses[word]` has the sense of each occurrence of
/// `word` in order, and is empty for an untagged word.
fn insert_tags(lines: &[Line], senses: Vec<Vec<Option<usize>>>) -> String {
    let mut senses = Vec::from_iter(senses.into_iter().map(Vec::into_iter));
    let byte_count: usize = lines.iter().map(|line| line.text.len()).sum();
    // Reserve 25% more for the tags.
    let mut output = String::with_capacity(byte_count / 4 * 5);
    for line in lines {
        let mut start = 0;
        for token in &line.tokens {
            if let Some(sense) = senses[token.word as usize].next().flatten()
                && !matches!(line.text.as_bytes()[token.end..], [b'#', b'0'..=b'9', ..])
            {
                output.push_str(&line.text[start..token.end]);
                start = token.end;
                let _ = write!(output, "#{}", sense + 1);
            }
        }
        output.push_str(&line.text[start..]);
    }
    output
}
