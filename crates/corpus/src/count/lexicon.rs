//! Encodes text as codes, which number its distinct tokens in order of first occurrence.

use polysem_io::Labels;
use polysem_io::internal::Interner;
use polysem_matrix::WordUnit;

use super::analysis::AnalysisEncoder;
use super::morphemes::MorphemeSplitter;
use super::phrase_codes::PhraseEncoder;
use super::phrases::PhraseRules;
use super::piece_cache::{PieceCache, PieceKey};
use crate::tokenize::{Pieces, Tokenizer};

pub const UNIT_END_CODE: u32 = 0;
/// The cached code of a piece that has no token, or several, is this plus an index into
/// [`Encoder::sequences`]. It is never output.
const FIRST_SEQUENCE_CODE: u32 = 1 << 31;
/// The code of the first lexicon entry. Lower codes are reserved.
pub const FIRST_ENTRY_CODE: u32 = 1;

/// Separates the word and the relation of a dependency context. No word contains it.
pub const RELATION_SEPARATOR: char = '\t';

/// The number of pieces whose cache slots are prefetched together.
const PREFETCH_BATCH_SIZE: usize = 64;
/// The peak memory of a lexicon entry without its text, which is reached while the table grows.
pub const ENTRY_BYTES: usize = 64;

/// The distinct words, dependency contexts and form entries that an [`Encoder`] has seen.
pub struct Lexicon {
    pub entries: Labels,
    pub frequencies: Vec<u64>,
}

/// Converts text into codes, and builds their [`Lexicon`].
pub struct Encoder<'a> {
    tokenizer: Tokenizer,
    /// Present if the words are lemmas, or come from a dictionary.
    analyses: Option<Box<AnalysisEncoder>>,
    morphemes: Option<MorphemeSplitter<'a>>,
    pieces: Pieces,
    pub lexicon: LexiconBuilder,
    /// The code of each short piece, so that nearly every piece costs one lookup and is case-folded
    /// and segmented only once.
    cache: PieceCache,
    /// The codes of each cached piece that has several tokens, with their ends in the piece. The
    /// first sequence is empty.
    sequences: Vec<Box<[(u32, usize)]>>,
    phrases: PhraseEncoder,
    codes: Vec<u32>,
    /// For each code, the byte offset of its end in the verbatim text of the block.
    ends: Vec<u32>,
}

pub struct LexiconBuilder {
    interner: Interner,
    /// Indexed by code.
    pub frequencies: Vec<u64>,
    pub peak_bytes: usize,
}

impl LexiconBuilder {
    /// Returns the entry of `code`, which must have one.
    pub fn get_entry(&self, code: u32) -> &str {
        self.interner.get_label(code - FIRST_ENTRY_CODE)
    }

    /// Returns the code of `entry`, which is added if it is new.
    pub fn intern(&mut self, entry: &str) -> u32 {
        let code = self.interner.intern(entry) + FIRST_ENTRY_CODE;
        if code as usize == self.frequencies.len() {
            self.frequencies.push(0);
            self.peak_bytes += ENTRY_BYTES + 2 * entry.len();
        }
        code
    }
}

impl<'a> Encoder<'a> {
    /// With an `analyzer`, running text is split into its morphemes.
    pub fn new(
        tokenizer: Tokenizer,
        unit: WordUnit,
        analyzer: Option<&'a vibrato::Tokenizer>,
    ) -> Self {
        let has_analyses = unit != WordUnit::Form || analyzer.is_some();
        let analyses = has_analyses.then(|| AnalysisEncoder::new(tokenizer.clone(), unit).into());
        let morphemes = analyzer.map(MorphemeSplitter::new);
        let mut cache = PieceCache::new();
        cache.insert(&cache.prepare_key(b"\n", 0..1), UNIT_END_CODE);
        let lexicon = LexiconBuilder {
            interner: Interner::default(),
            frequencies: vec![0; FIRST_ENTRY_CODE as usize],
            peak_bytes: 0,
        };
        let pieces = Pieces::default();
        Self {
            tokenizer,
            analyses,
            morphemes,
            pieces,
            lexicon,
            cache,
            sequences: vec![Box::default()],
            phrases: PhraseEncoder::default(),
            codes: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// Adds the tokens of `text`, where each line break ends a unit. The text starts at the byte
    /// `offset` of the block's verbatim text.
    pub fn add_text(&mut self, text: &str, offset: usize) {
        if self.morphemes.is_some() {
            return self.add_morphemes(text, offset);
        }
        let Self { tokenizer, pieces, lexicon, cache, sequences, codes, ends, .. } = self;
        tokenizer.find_pieces(text, pieces);
        let mut lookahead = pieces.iter();
        let mut keys = [PieceKey::default(); PREFETCH_BATCH_SIZE];
        for (index, piece) in pieces.iter().enumerate() {
            // Hash a batch of pieces before they are looked up, so that cache misses overlap.
            if index % PREFETCH_BATCH_SIZE == 0 {
                for (key, next_piece) in keys.iter_mut().zip(&mut lookahead) {
                    *key = cache.prepare_key(text.as_bytes(), next_piece);
                }
            }
            let key = &keys[index % PREFETCH_BATCH_SIZE];
            let piece_end = (offset + piece.end) as u32;
            if let Some(code) = cache.get(key) {
                let Some(sequence_index) = code.checked_sub(FIRST_SEQUENCE_CODE) else {
                    codes.push(code);
                    ends.push(piece_end);
                    continue;
                };
                for &(code, end) in &sequences[sequence_index as usize] {
                    codes.push(code);
                    ends.push((offset + piece.start + end) as u32);
                }
                continue;
            }

            // The piece is not cached: tokenise it, and cache it unless it is too long.
            let first_code_index = codes.len();
            let piece_start = offset + piece.start;
            tokenizer.split_piece(&text[piece], |token, end| {
                codes.push(lexicon.intern(token));
                ends.push((piece_start + end) as u32);
            });
            match codes[first_code_index..] {
                [] => cache.insert(key, FIRST_SEQUENCE_CODE),
                [code] => {
                    cache.insert(key, code);
                    // The end must not depend on whether this thread has seen the piece before.
                    ends[first_code_index] = piece_end;
                }
                _ if key.is_cacheable() => {
                    cache.insert(key, FIRST_SEQUENCE_CODE + sequences.len() as u32);
                    let tokens = codes[first_code_index..].iter().zip(&ends[first_code_index..]);
                    sequences.push(
                        tokens.map(|(&code, &end)| (code, end as usize - piece_start)).collect(),
                    );
                    lexicon.peak_bytes += 2 * ENTRY_BYTES;
                }
                _ => {}
            }
        }
    }

    /// Like [`add_text`](Self::add_text), for Japanese.
    fn add_morphemes(&mut self, text: &str, mut offset: usize) {
        let Self {
            morphemes: Some(morphemes), analyses: Some(analyses), lexicon, codes, ends, ..
        } = self
        else {
            return;
        };
        for line in text.split_inclusive('\n') {
            morphemes.visit_morphemes(line.trim_end(), |morpheme| {
                if let Some(code) = analyses.encode_morpheme(&morpheme, lexicon) {
                    codes.push(code);
                    ends.push((offset + morpheme.end) as u32);
                }
            });
            offset += line.len();
            if line.ends_with('\n') {
                codes.push(UNIT_END_CODE);
                ends.push(offset as u32);
            }
        }
    }

    /// Adds a token of an annotated corpus that ends at the byte offset `end`. `lemma` and `tag`
    /// are the corpus's own, and may be empty.
    pub fn add_analysis(&mut self, form: &str, lemma: &str, tag: &str, end: usize) {
        let code = match &mut self.analyses {
            Some(analyses) => analyses.encode_fields([form, lemma, tag], &mut self.lexicon),
            None => self.tokenizer.normalize_word(form).map(|word| self.lexicon.intern(&word)),
        };
        if let Some(code) = code {
            self.push_code(code, end);
        }
    }

    /// Adds a dependency context, whose word has these `[form, lemma, tag]` fields.
    pub fn add_dependency(&mut self, fields: [&str; 3], relation: &str) {
        let word = match &self.analyses {
            Some(analyses) => analyses.format_word(fields).map(Into::into),
            None => self.tokenizer.normalize_word(fields[0]),
        };
        if let Some(word) = word {
            let code = self.lexicon.intern(&format!("{word}{RELATION_SEPARATOR}{relation}"));
            self.push_code(code, 0);
        }
    }

    /// Ends a sentence of an annotated corpus, whether or not a unit ends.
    pub fn end_sentence(&mut self) {
        if let Some(analyses) = &mut self.analyses {
            analyses.end_sequence();
        }
    }

    /// Ends a unit at the byte offset `end`.
    pub fn end_unit(&mut self, end: usize) {
        self.end_sentence();
        self.push_code(UNIT_END_CODE, end);
    }

    fn push_code(&mut self, code: u32, end: usize) {
        self.codes.push(code);
        self.ends.push(end as u32);
    }

    /// Applies `rules` to the codes since the last flush, whose verbatim text is `text`.
    pub fn apply_phrase_rules(&mut self, rules: &PhraseRules, text: &str) {
        self.phrases.apply_rules(rules, text, &mut self.codes, &mut self.ends, &mut self.lexicon);
    }

    /// Calls `consume` with the codes added since the last call, and their end offsets.
    pub fn flush<T>(&mut self, consume: impl FnOnce(&[u32], &[u32]) -> T) -> T {
        let frequencies = &mut self.lexicon.frequencies[..];
        for &code in &self.codes {
            frequencies[code as usize] += 1;
        }
        let result = consume(&self.codes, &self.ends);
        self.end_sentence();
        self.codes.clear();
        self.ends.clear();
        result
    }

    /// Returns the approximate peak memory of the lexicon and the cache.
    pub fn estimate_peak_bytes(&self) -> usize {
        self.lexicon.peak_bytes + self.cache.peak_bytes()
    }

    pub fn finish(mut self) -> Lexicon {
        if let Some(analyses) = self.analyses {
            analyses.finish(&mut self.lexicon);
        }
        let LexiconBuilder { interner, mut frequencies, .. } = self.lexicon;
        frequencies.drain(..FIRST_ENTRY_CODE as usize);
        Lexicon { entries: interner.finish(), frequencies }
    }
}
