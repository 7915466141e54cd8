//! Composes the vectors of trees, and scores their edges.

use polysem_io::table::Table;
use polysem_io::{Array, Error, Progress, Result, Source};
use rayon::prelude::*;
use serde::Serialize;

use super::{Model, Side, inverse_index, projection_index};
use crate::arithmetic::{add_scaled, cosine, dot, multiply_row_vector};
use crate::{Edge, Field, ScoredTriple, Tree, TripleRow, WordClass};

/// The maximum norm of a composed vector. The squared norm of a sum of two must fit in `f32`.
const MAX_NORM: f32 = 1e18;
const TRIPLES_PER_TASK: usize = 1024;
/// The minimum ratio of the frequency of `live_in` to that of `live` for it to be a phrasal verb.
const MIN_PHRASAL_VERB_RATIO: f64 = 0.02;

/// The result of [`Model::compare_trees`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TreeSimilarity {
    /// The first tree.
    pub a: Tree,
    /// The second tree.
    pub b: Tree,
    /// The cosine of their query vectors.
    pub cosine: f64,
}

impl Model {
    /// Returns the query vector of `tree` (Tian, Okazaki and Inui, equation 4): the vector of its
    /// root, plus the mean of its children's query vectors, each transformed by its edge. Word
    /// vectors are centred and normalised to length 1, and `?` has the zero vector.
    ///
    /// It takes O(nodes × dimension²) time.
    ///
    /// # Errors
    ///
    /// Fails if a word is unknown, if the tree has only `?`, or if it is so deep that its vector
    /// overflows.
    pub fn compose_query(&self, tree: &Tree) -> Result<Vec<f32>> {
        self.compose_vector(Side::Query, tree, &self.lexicon.require_entries(tree)?)
    }

    /// Like [`compose_query`](Self::compose_query), but an unknown word has the zero vector.
    ///
    /// # Errors
    ///
    /// Fails if the tree is so deep that its vector overflows.
    pub fn compose_partial_query(&self, tree: &Tree) -> Result<Vec<f32>> {
        self.compose_vector(Side::Query, tree, &self.lexicon.find_entries(tree))
    }

    /// Returns the cosine of the query vectors of two trees.
    ///
    /// # Errors
    ///
    /// Fails as [`compose_query`](Self::compose_query) does.
    pub fn similarity(&self, first: &Tree, second: &Tree) -> Result<f64> {
        Ok(cosine(&self.compose_query(first)?, &self.compose_query(second)?).into())
    }

    /// Returns the [`similarity`](Self::similarity) of two trees in a serialisable form.
    ///
    /// # Errors
    ///
    /// Fails as [`compose_query`](Self::compose_query) does.
    pub fn compare_trees(&self, a: Tree, b: Tree) -> Result<TreeSimilarity> {
        Ok(TreeSimilarity { cosine: self.similarity(&a, &b)?, a, b })
    }

    /// Returns the plausibility of `tree`, which is the sum of the scores of its edges.
    ///
    /// The score of an edge is the mean of its path scores in both directions. It estimates the
    /// pointwise mutual information of its two words in nats, so 0 means independence.
    ///
    /// # Errors
    ///
    /// Fails if a word is unknown, or is `?`.
    pub fn score(&self, tree: &Tree) -> Result<f64> {
        self.score_entries(tree, &self.lexicon.require_entries(tree)?).ok_or_else(|| {
            Error::invalid("a tree that contains ? cannot be scored; request its answers instead")
        })
    }

    /// Returns the [score](Self::score) of the [tree](Self::build_triple_tree) of `triple`, or
    /// `None` if a word is unknown.
    pub fn score_triple(&self, triple: &TripleRow) -> Option<f64> {
        let tree = self.build_triple_tree(triple);
        self.score_entries(&tree, &self.lexicon.find_entries(&tree))
    }

    /// Applies [`score_triple`](Self::score_triple) to each of `triples`, in parallel.
    ///
    /// # Errors
    ///
    /// Fails if it is cancelled.
    pub fn score_triples(
        &self,
        triples: &[TripleRow],
        progress: &Progress,
    ) -> Result<Vec<Option<f64>>> {
        progress.start_stage("Scoring", triples.len() as u64);
        let mut scores = vec![None; triples.len()];
        scores
            .par_chunks_mut(TRIPLES_PER_TASK)
            .zip(triples.par_chunks(TRIPLES_PER_TASK))
            .try_for_each(|(scores, triples)| {
                for (score, triple) in scores.iter_mut().zip(triples) {
                    *score = self.score_triple(triple);
                }
                progress.advance(triples.len() as u64)
            })?;
        Ok(scores)
    }

    /// Reads a table of subjects, verbs and objects, and [scores](Self::score_triple) each row.
    ///
    /// # Errors
    ///
    /// Fails if `source` is unreadable or malformed, or if it is cancelled.
    pub fn score_table(&self, source: Source, progress: &Progress) -> Result<Vec<ScoredTriple>> {
        let mut triples = Vec::new();
        TripleRow::for_each_row(&Table::open(source, progress)?, progress, |triple| {
            triples.push(triple)
        })?;
        let scores = self.score_triples(&triples, progress)?;
        Ok(triples
            .into_iter()
            .zip(scores)
            .map(|(triple, score)| ScoredTriple { triple, score })
            .collect())
    }

    /// Returns the tree of `triple`. The `in` of `live_in` becomes the field of the object, unless
    /// the model has `live_in` as a sufficiently frequent phrasal verb.
    pub fn build_triple_tree(&self, triple: &TripleRow) -> Tree {
        if let Some((verb, field)) = triple.split_preposition() {
            let phrasal_count = self.lexicon.get_frequency(&triple.verb, WordClass::Verb) as f64;
            let verb_count = self.lexicon.get_frequency(verb, WordClass::Verb) as f64;
            if phrasal_count < MIN_PHRASAL_VERB_RATIO * verb_count {
                return triple.to_tree(verb, field);
            }
        }
        triple.to_tree(&triple.verb, Field::Comp)
    }

    /// Returns a copy in which every matrix is the identity, so that composition is additive.
    pub fn without_matrices(&self) -> Self {
        let mut model = Self { matrices: Array::default(), ..self.clone() };
        model.history.options.matrices = false;
        model
    }

    fn score_entries(&self, tree: &Tree, entries: &[Option<u32>]) -> Option<f64> {
        let edge_scores =
            tree.edges().map(|(child, Edge { parent, parent_field, child_field })| {
                let parent_entry = entries[*parent]?;
                let child_entry = entries[child]?;
                let down = self.score_path(parent_entry, [parent_field, child_field], child_entry);
                let up = self.score_path(child_entry, [child_field, parent_field], parent_entry);
                Some(f64::from(down.midpoint(up)))
            });
        // A tree of one unknown word has no edges, so the root is checked separately.
        entries[0].and(edge_scores.sum())
    }

    /// Returns the score of the one-edge path from `start` to `end` through `fields`.
    fn score_path(&self, start: u32, fields: [&Field; 2], end: u32) -> f32 {
        let query = self.transform_by_edge(Side::Query, self.query_vector(start), fields);
        dot(&query, self.answer_vector(end))
    }

    /// Applies equation 4 to query vectors, or its dual to answer vectors.
    pub(crate) fn compose_vector(
        &self,
        side: Side,
        tree: &Tree,
        entries: &[Option<u32>],
    ) -> Result<Vec<f32>> {
        let mut child_counts = vec![0.0f32; entries.len()];
        for (_, edge) in tree.edges() {
            child_counts[edge.parent] += 1.0;
        }
        let mut vectors = Vec::from_iter(entries.iter().map(|entry| match *entry {
            Some(entry) => self.compute_unit_vector(side, entry),
            None => vec![0.0; self.dimension()],
        }));
        // In reverse preorder, each subtree is complete before it is added to its parent.
        for (child, Edge { parent, parent_field, child_field }) in tree.edges().rev() {
            let transformed =
                self.transform_by_edge(side, &vectors[child], [child_field, parent_field]);
            add_scaled(&mut vectors[*parent], &transformed, child_counts[*parent].recip());
        }
        // The matrices can increase the norm at every level.
        let root_vector = vectors.swap_remove(0);
        if dot(&root_vector, &root_vector) < MAX_NORM.powi(2) {
            Ok(root_vector)
        } else {
            Err(Error::invalid(format!(
                "the tree is too deep: its vector overflows the norm limit of {MAX_NORM:e}"
            )))
        }
    }

    /// Returns the vector of `entry`, normalised to length 1. Query vectors share a large
    /// uninformative component, so their mean is subtracted first.
    pub(crate) fn compute_unit_vector(&self, side: Side, entry: u32) -> Vec<f32> {
        let mut vector = match side {
            Side::Query => self.query_vector(entry).to_vec(),
            Side::Answer => self.answer_vector(entry).to_vec(),
        };
        if side == Side::Query {
            add_scaled(&mut vector, self.get_mean_query(), -1.0);
        }
        let scale = dot(&vector, &vector).sqrt().max(f32::EPSILON).recip();
        for value in &mut vector {
            *value *= scale;
        }
        vector
    }

    fn get_mean_query(&self) -> &[f32] {
        self.mean_query.get_or_init(|| {
            let mut mean = vec![0.0; self.dimension()];
            let weight = (self.lexicon.len() as f32).recip();
            for query in self.queries.chunks(self.dimension()) {
                add_scaled(&mut mean, query, weight);
            }
            mean
        })
    }

    /// Transforms `vector` along an edge. A query vector is multiplied by the matrix of the source
    /// field, and then by the inverse of the target field. An answer vector traverses such a path
    /// in reverse.
    fn transform_by_edge(&self, side: Side, vector: &[f32], fields: [&Field; 2]) -> Vec<f32> {
        let [source, target] = fields.map(|field| self.lexicon.field_index(field));
        let matrix_indices = match side {
            Side::Query => [projection_index(source), inverse_index(target)],
            Side::Answer => [inverse_index(source), projection_index(target)],
        };
        let dimension = vector.len();
        let mut vector = vector.to_vec();
        for index in matrix_indices {
            // A model without matrices leaves the vector unchanged.
            if let Some(matrix) = self.matrices.chunks(dimension * dimension).nth(index as usize) {
                vector = match side {
                    Side::Query => multiply_row_vector(&vector, matrix),
                    Side::Answer => matrix.chunks(dimension).map(|row| dot(row, &vector)).collect(),
                };
            }
        }
        vector
    }
}
