//! Splits Japanese text into morphemes by MeCab's algorithm: the minimum-cost path through the
//! lattice of dictionary words (Kudo, Yamamoto and Matsumoto 2004), in time linear in the text.

use polysem_io::normalize;
use vibrato::dictionary::LexType;
use vibrato::token::Token;
use vibrato::tokenizer::worker::Worker;

/// The marks at which text is split into sentences, each of which is analyzed by itself.
pub const FULL_STOPS: [char; 2] = ['。', '．'];
/// A longer sentence is analyzed in parts, which bounds the lattice.
const MAX_SENTENCE_BYTES: usize = 4096;
/// The combining voiced and semi-voiced sound marks of decomposed kana.
const VOICING_MARKS: [char; 2] = ['\u{3099}', '\u{309a}'];

/// One thread's analyzer.
pub struct MorphemeSplitter<'a> {
    worker: Worker<'a>,
    /// The current sentence with its kana composed, and a final full stop.
    sentence: String,
    /// The byte offset in `sentence` of each voicing mark that composition removed.
    removed_marks: Vec<usize>,
}

/// A token of a [`MorphemeSplitter`], which may be punctuation.
pub struct Morpheme<'w, 'a> {
    token: Token<'w, 'a>,
    /// The byte offset of its end in the line.
    pub end: usize,
}

impl Morpheme<'_, '_> {
    /// Returns its index in the dictionary, or `None` if it is an unknown word.
    pub fn get_word_index(&self) -> Option<usize> {
        let index = self.token.word_idx();
        (index.lex_type != LexType::Unknown).then_some(index.word_id as usize)
    }

    /// Returns its form, its lemma and its tag. The lemma is empty if it equals the form.
    pub fn parse_fields(&self) -> [&str; 3] {
        let (tag, lemma) = self.token.feature().split_once(',').unwrap_or_default();
        // An unknown word may group a letter such as 々 with the punctuation around it.
        [self.token.surface().trim_matches(|c: char| !c.is_alphanumeric()), lemma, tag]
    }
}

impl<'a> MorphemeSplitter<'a> {
    pub fn new(analyzer: &'a vibrato::Tokenizer) -> Self {
        Self { worker: analyzer.new_worker(), sentence: String::new(), removed_marks: Vec::new() }
    }

    /// Calls `visit` with each morpheme of `line`.
    pub fn visit_morphemes(&mut self, line: &str, mut visit: impl FnMut(Morpheme)) {
        let mut offset = 0;
        for sentence in line.split_inclusive(FULL_STOPS) {
            let sentence_end = offset + sentence.len();
            let mut rest = sentence.strip_suffix(FULL_STOPS).unwrap_or(sentence);
            while !rest.is_empty() {
                let part;
                (part, rest) = rest.split_at(rest.floor_char_boundary(MAX_SENTENCE_BYTES));
                self.analyze_sentence(part);
                for token in self.worker.token_iter() {
                    let end = token.range_byte().end;
                    let mark_count = self.removed_marks.partition_point(|&mark| mark <= end);
                    let end = end + mark_count * VOICING_MARKS[0].len_utf8();
                    visit(Morpheme { token, end: offset + end.min(part.len()) });
                }
                offset += part.len();
            }
            offset = sentence_end;
        }
    }

    fn analyze_sentence(&mut self, text: &str) {
        self.sentence.clear();
        self.removed_marks.clear();
        for piece in text.split_inclusive(VOICING_MARKS) {
            let pair_start = piece.char_indices().nth_back(1).map_or(0, |(offset, _)| offset);
            let (head, pair) = piece.split_at(pair_start);
            let composed =
                if pair.ends_with(VOICING_MARKS) { normalize(pair) } else { pair.into() };
            self.sentence.extend([head, &composed]);
            if composed.len() < pair.len() {
                self.removed_marks.push(self.sentence.len());
            }
        }
        // A block of text may end just before a full stop, which must not change the analysis.
        self.sentence.push(FULL_STOPS[0]);
        self.worker.reset_sentence(&self.sentence);
        self.worker.tokenize();
    }
}
