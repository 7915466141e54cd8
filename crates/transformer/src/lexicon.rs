//! Maps the tokens of a vocabulary to substitutes: whole words, without case or inflection.

use foldhash::HashMap;
use unicode_normalization::char::is_combining_mark;

use crate::network::Network;
use crate::tokenizer::Tokenizer;

/// English inflectional suffixes and their replacements, in order of precedence.
const SUFFIX_RULES: [(&str, &str); 7] =
    [("ies", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")];
/// The length in characters of the shortest stem.
const MIN_STEM_LENGTH: usize = 3;
/// The minimum cosine between the input embeddings of a word and its stem. It rejects pairs such as
/// "james" and "jam", and most matches in other languages.
const MIN_STEM_COSINE: f32 = 0.42;

pub(crate) struct Lexicon {
    /// The label of each substitute id.
    labels: Vec<String>,
    /// The substitute id of each lowercase word in the vocabulary.
    word_ids: HashMap<String, u32>,
    /// Each token that is a word, with its substitute id.
    candidates: Vec<(u32, u32)>,
}

impl Lexicon {
    pub(crate) fn new(tokenizer: &Tokenizer, network: &Network) -> Self {
        // Collect the tokens that are words. A word's embedding is that of its lowercase token.
        let mut words = Vec::new();
        let mut embeddings = HashMap::default();
        for token_id in 0..network.config.vocabulary_size as u32 {
            let Some(text) = tokenizer.decode_word(token_id).filter(|text| is_word(text)) else {
                continue;
            };
            let word = text.to_lowercase();
            if word == text || !embeddings.contains_key(&word) {
                embeddings.insert(word.clone(), network.get_word_embedding(token_id));
            }
            words.push((token_id, word));
        }

        // Number the stems in token order.
        let mut labels = Vec::new();
        let mut stem_ids = HashMap::default();
        let mut word_ids = HashMap::default();
        let mut candidates = Vec::new();
        for (token_id, word) in words {
            let stem = find_stem(&word, &embeddings).unwrap_or_else(|| word.clone());
            let substitute_id = *stem_ids.entry(stem).or_insert_with_key(|stem| {
                labels.push(stem.clone());
                labels.len() as u32 - 1
            });
            word_ids.insert(word, substitute_id);
            candidates.push((token_id, substitute_id));
        }
        Self { labels, word_ids, candidates }
    }

    pub(crate) fn labels(&self) -> &[String] {
        &self.labels
    }

    pub(crate) fn find_substitute(&self, word: &str) -> Option<u32> {
        self.word_ids.get(&word.trim().to_lowercase()).copied()
    }

    /// Returns the logits and ids of the best `count` substitutes outside `excluded_ids`, in
    /// descending order. The logit of a substitute is the maximum over its tokens.
    pub(crate) fn rank_substitutes(
        &self,
        logits: &[f32],
        excluded_ids: &[Option<u32>],
        count: usize,
    ) -> Vec<(f32, u32)> {
        let mut ranking: Vec<(f32, u32)> =
            (0..self.labels.len() as u32).map(|id| (f32::NEG_INFINITY, id)).collect();
        for &(token_id, substitute_id) in &self.candidates {
            let (logit, _) = &mut ranking[substitute_id as usize];
            *logit = logit.max(logits[token_id as usize]);
        }
        ranking.retain(|&(_, id)| !excluded_ids.contains(&Some(id)));
        if count < ranking.len() {
            ranking.select_nth_unstable_by(count, compare_by_descending_logit);
            ranking.truncate(count);
        }
        ranking.sort_unstable_by(compare_by_descending_logit);
        ranking
    }
}

/// Orders by descending logit, and then by id.
fn compare_by_descending_logit(
    (left_logit, left_id): &(f32, u32),
    (right_logit, right_id): &(f32, u32),
) -> std::cmp::Ordering {
    right_logit.total_cmp(left_logit).then(left_id.cmp(right_id))
}

/// Returns whether `text` is two or more letters, or one CJK ideograph.
fn is_word(text: &str) -> bool {
    let mut characters = text.chars();
    match characters.next() {
        Some('\u{3400}'..='\u{9fff}') if characters.as_str().is_empty() => true,
        Some(first) if first.is_alphabetic() && !characters.as_str().is_empty() => {
            characters.all(|character| character.is_alphabetic() || is_combining_mark(character))
        }
        _ => false,
    }
}

/// Applies the first suffix rule that gives a word of the vocabulary with a similar embedding.
fn find_stem(word: &str, embeddings: &HashMap<String, &[f32]>) -> Option<String> {
    if word.ends_with("ss") {
        return None;
    }
    let mut stems = Vec::new();
    for (suffix, replacement) in SUFFIX_RULES {
        let Some(base) = word.strip_suffix(suffix) else { continue };
        stems.push(format!("{base}{replacement}"));
        // Undo the doubling of a final consonant, as in "pinned".
        if let [.., previous, last] = base.as_bytes()
            && previous == last
            && last.is_ascii()
        {
            stems.push(base[..base.len() - 1].to_owned());
        }
    }
    let embedding = embeddings.get(word)?;
    stems.into_iter().filter(|stem| stem.chars().count() >= MIN_STEM_LENGTH).find(|stem| {
        embeddings
            .get(stem)
            .is_some_and(|other| compute_cosine(embedding, other) >= MIN_STEM_COSINE)
    })
}

fn compute_cosine(left: &[f32], right: &[f32]) -> f32 {
    let mut product = 0.0;
    let mut left_square = 0.0;
    let mut right_square = 0.0;
    for (left, right) in left.iter().zip(right) {
        product += left * right;
        left_square += left * left;
        right_square += right * right;
    }
    product / f32::sqrt(left_square * right_square)
}
