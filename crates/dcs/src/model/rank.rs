//! Ranks the answers to a tree, and its nearest words and phrases.

use foldhash::HashSet;
use polysem_io::Result;
use polysem_matrix::ScoredWord;
use polysem_matrix::internal::select_top_k;
use rayon::prelude::*;
use serde::Serialize;

use super::{Model, Side};
use crate::arithmetic::{add_scaled, cosine};
use crate::{Field, Tree, WordClass};

/// The weight of a word's log frequency in its score, which penalises rare answers.
const FREQUENCY_WEIGHT: f32 = 0.02;

/// A word or a phrase with its score.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScoredTree {
    /// The word or the phrase.
    pub tree: Tree,
    /// The cosine with the query.
    pub score: f64,
}

/// A composed tree, against which candidate answers are scored.
#[derive(Clone, Debug)]
pub struct Question<'m> {
    model: &'m Model,
    /// The sum of the composed query vector and the composed answer vector.
    vector: Vec<f32>,
    entries: Vec<Option<u32>>,
    answer_class: WordClass,
}

impl Model {
    /// Returns the question of which words can replace the `?` of `tree`, or its root if it has no
    /// `?`. An unknown word has the zero vector.
    ///
    /// # Errors
    ///
    /// Fails if the tree has several `?`, or if its vector overflows.
    pub fn prepare_question(&self, tree: &Tree) -> Result<Question<'_>> {
        let root = tree.find_hole()?.unwrap_or(0);
        // Classes are inferred before rerooting, which can make a verb look like an adjective.
        let original_entries = self.lexicon.find_entries(tree);
        let answer_class = match original_entries[root] {
            Some(entry) => self.lexicon.parse_entry(entry).1,
            None => tree.infer_classes()[root],
        };
        let rerooted = tree.clone_with_positions().rooted_at(root);
        let entries =
            Vec::from_iter(rerooted.nodes().iter().map(|node| original_entries[node.position]));
        let mut vector = self.compose_vector(Side::Query, &rerooted, &entries)?;
        add_scaled(&mut vector, &self.compose_vector(Side::Answer, &rerooted, &entries)?, 1.0);
        Ok(Question { model: self, vector, entries, answer_class })
    }

    /// Returns the `limit` best answers to a [question](Self::prepare_question), among the words of
    /// the class that its position requires. The words of `tree` are excluded.
    ///
    /// # Errors
    ///
    /// Fails if a word is unknown, and as [`prepare_question`](Self::prepare_question) does.
    pub fn answers(&self, tree: &Tree, limit: usize) -> Result<Vec<ScoredWord>> {
        let lexicon = &self.lexicon;
        lexicon.require_entries(tree)?;
        let question = self.prepare_question(tree)?;
        let scores = (0..lexicon.len() as u32)
            .filter(|&entry| {
                lexicon.parse_entry(entry).1 == question.answer_class.to_lexicon_class()
                    && !question.entries.contains(&Some(entry))
            })
            .map(|entry| (entry, question.score_entry(entry)));
        Ok(select_top_k(scores, limit)
            .into_iter()
            .map(|(entry, score)| ScoredWord {
                word: lexicon.parse_entry(entry).0.to_owned(),
                score,
            })
            .collect())
    }

    /// Returns the `limit` words and frequent two-word phrases whose query vectors have the highest
    /// cosine with that of `tree`. The words and the edges of `tree` are excluded.
    ///
    /// # Errors
    ///
    /// Fails as [`compose_query`](Self::compose_query) does.
    pub fn neighbours(&self, tree: &Tree, limit: usize) -> Result<Vec<ScoredTree>> {
        let lexicon = &self.lexicon;
        let query = self.compose_query(tree)?;
        let entries = lexicon.find_entries(tree);
        let excluded_words =
            HashSet::from_iter(entries.iter().flatten().map(|&entry| lexicon.parse_entry(entry).0));
        let excluded_edges = HashSet::from_iter(tree.edges().filter_map(|(child, edge)| {
            let parent_field = lexicon.field_index(&edge.parent_field);
            let child_field = lexicon.field_index(&edge.child_field);
            Some([entries[edge.parent]?, entries[child]?, parent_field, child_field])
        }));
        // The candidates are the words, followed by the phrases.
        let phrases: &[[u32; 4]] = self.phrases.as_chunks().0;
        let get_phrase = |index: u32| Some(phrases[(index as usize).checked_sub(lexicon.len())?]);
        Ok(rank_by_cosine(
            &query,
            lexicon.len() + phrases.len(),
            limit,
            |index| match get_phrase(index) {
                None if excluded_words.contains(lexicon.parse_entry(index).0) => None,
                None => Some(self.compute_unit_vector(Side::Query, index)),
                Some(edge) if excluded_edges.contains(&edge) => None,
                Some(edge @ [parent, child, ..]) => {
                    let phrase = self.build_phrase_tree(edge);
                    self.compose_vector(Side::Query, &phrase, &[Some(parent), Some(child)]).ok()
                }
            },
            |index| match get_phrase(index) {
                None => self.build_word_tree(index),
                Some(edge) => self.build_phrase_tree(edge),
            },
        ))
    }

    /// Returns the `limit` `candidates` whose query vectors have the highest cosine with that of
    /// `tree`. It skips `tree` itself, and candidates that have `?` or no
    /// [query vector](Self::compose_query).
    ///
    /// # Errors
    ///
    /// Fails as [`compose_query`](Self::compose_query) does for `tree`.
    pub fn find_nearest(
        &self,
        tree: &Tree,
        candidates: &[Tree],
        limit: usize,
    ) -> Result<Vec<ScoredTree>> {
        let query = self.compose_query(tree)?;
        let query_entries = self.lexicon.find_entries(tree);
        Ok(rank_by_cosine(
            &query,
            candidates.len(),
            limit,
            |index| {
                let candidate = &candidates[index as usize];
                let entries = self.lexicon.find_entries(candidate);
                let is_query = entries == query_entries && candidate.edges().eq(tree.edges());
                if is_query || entries.contains(&None) {
                    return None;
                }
                self.compose_vector(Side::Query, candidate, &entries).ok()
            },
            |index| candidates[index as usize].clone(),
        ))
    }

    fn build_phrase_tree(&self, [parent, child, parent_field, child_field]: [u32; 4]) -> Tree {
        self.build_word_tree(parent).with_child(
            Field::from_name(&self.lexicon.fields[parent_field]),
            Field::from_name(&self.lexicon.fields[child_field]),
            self.build_word_tree(child),
        )
    }

    fn build_word_tree(&self, entry: u32) -> Tree {
        let (word, class) = self.lexicon.parse_entry(entry);
        Tree::from_word(word, class)
    }
}

/// Returns the `limit` candidates with the highest cosine with `query`. `compute_vector` and
/// `build_tree` take a candidate index. A candidate is skipped if its vector is `None`.
fn rank_by_cosine(
    query: &[f32],
    candidate_count: usize,
    limit: usize,
    compute_vector: impl Fn(u32) -> Option<Vec<f32>> + Sync,
    build_tree: impl Fn(u32) -> Tree,
) -> Vec<ScoredTree> {
    let scores: Vec<(u32, f64)> = (0..candidate_count as u32)
        .into_par_iter()
        .filter_map(|index| Some((index, cosine(query, &compute_vector(index)?).into())))
        .collect();
    let ranking = select_top_k(scores, limit).into_iter();
    ranking.map(|(index, score)| ScoredTree { tree: build_tree(index), score }).collect()
}

impl Question<'_> {
    /// Returns the score of `word` as an answer, or `None` if it is unknown. It is the mean cosine
    /// of the word's two vectors with the question, plus a small multiple of its log frequency.
    pub fn score(&self, word: &str) -> Option<f64> {
        let entry = self.model.lexicon.find_entries(&Tree::from_word(word, self.answer_class))[0]?;
        Some(self.score_entry(entry))
    }

    fn score_entry(&self, entry: u32) -> f64 {
        let frequency = self.model.lexicon.usage(entry).total as f32;
        let [query_cosine, answer_cosine] = [Side::Query, Side::Answer]
            .map(|side| cosine(&self.vector, &self.model.compute_unit_vector(side, entry)));
        (query_cosine.midpoint(answer_cosine) + FREQUENCY_WEIGHT * frequency.ln()).into()
    }
}
