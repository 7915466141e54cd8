//! Selects the vocabulary, and samples the paths of each training step.

use std::cmp::Reverse;

use fastrand::Rng;
use polysem_io::{Error, Result};

use super::batch::Batch;
use super::corpus::EncodedNode;
use super::{TrainOptions, TreeCorpus};
use crate::model::Lexicon;

/// The approximate number of nodes in one step.
const NODES_PER_STEP: usize = 2048;
const DEFAULT_EPOCHS: u64 = 5;
/// The minimum step count if `epochs` is `None`. A small corpus gets more epochs to reach it.
const MIN_DEFAULT_STEPS: u64 = 300;
/// The number of corpus nodes per unit of the default `min_word_count`.
const NODES_PER_MIN_COUNT: u64 = 200_000;
const MAX_DEFAULT_MIN_COUNT: u64 = 10;
/// The lower bound on the word count above which subsampling starts.
const MIN_SUBSAMPLING_THRESHOLD: f64 = 500.0;
/// The largest 64-bit prime. Multiplication by it permutes the steps of an epoch.
const PERMUTATION_PRIME: u128 = 0xffff_ffff_ffff_ffc5;

pub struct PathSampler {
    pub corpus: TreeCorpus,
    pub lexicon: Lexicon,
    pub step_count: u64,
    pub steps_per_epoch: u64,
    /// For each word of the corpus, its lexicon entry and the probability of keeping an occurrence.
    /// The probability is 0 for a word outside the vocabulary.
    word_map: Vec<(u32, f32)>,
    /// For each field of the corpus, its index in the lexicon.
    field_map: Vec<u32>,
    path_length: usize,
    has_exchange_pairs: bool,
}

/// The target node of a directed edge, and the fields at its source and its target.
pub type EncodedEdge = (usize, [u32; 2]);

impl PathSampler {
    pub fn new(corpus: &TreeCorpus, options: &TrainOptions) -> Result<Self> {
        let vocabulary = select_vocabulary(corpus, options)?;
        // Frequent words are subsampled as in word2vec (Mikolov et al. 2013).
        let threshold =
            (options.sample * corpus.node_count() as f64).max(MIN_SUBSAMPLING_THRESHOLD);
        let mut word_map = vec![(0, 0.0); corpus.words.len()];
        for (entry, &word) in (0..).zip(&vocabulary) {
            let count = corpus.usage[word as usize].total as f64;
            let keep_probability =
                if options.sample > 0.0 { (threshold / count).sqrt() } else { 1.0 };
            word_map[word as usize] = (entry, keep_probability as f32);
        }

        let fixed_count = Lexicon::FIXED_FIELDS.len();
        let mut fields = Vec::from_iter(0..corpus.fields.len() as u32);
        fields[fixed_count..].sort_by_key(|&field| Reverse(corpus.field_counts[field as usize]));
        fields.truncate(fixed_count + options.marked_fields);
        let mut field_map = vec![Lexicon::OTHER_FIELD; corpus.fields.len()];
        for (index, &field) in (0..).zip(&fields) {
            field_map[field as usize] = index;
        }

        let lexicon = Lexicon::new(
            vocabulary.iter().map(|&word| &corpus.words[word]).collect(),
            vocabulary.iter().map(|&word| corpus.usage[word as usize]),
            fields.iter().map(|&field| &corpus.fields[field]).collect(),
        );
        let steps_per_epoch =
            corpus.node_count().div_ceil(NODES_PER_STEP).min(corpus.tree_count()) as u64;
        let default_epochs = MIN_DEFAULT_STEPS.div_ceil(steps_per_epoch).max(DEFAULT_EPOCHS);
        Ok(Self {
            corpus: corpus.clone(),
            lexicon,
            step_count: steps_per_epoch * options.epochs.map_or(default_epochs, u64::from),
            steps_per_epoch,
            word_map,
            field_map,
            path_length: options.path_length,
            has_exchange_pairs: options.matrices && options.exchange > 0.0,
        })
    }

    /// Fills `batch` with the paths of `step`.
    pub fn sample_batch(&self, step: u64, rng: &mut Rng, batch: &mut Batch) {
        // The trees of a step are strided over the whole corpus, since they are each other's negative
        // samples. Each step of an epoch gets a distinct offset.
        let stride = self.steps_per_epoch;
        let offset = (u128::from(step % stride) * PERMUTATION_PRIME % u128::from(stride)) as u64;
        let mut adjacency = Vec::new();
        for index in (offset..self.corpus.tree_count() as u64).step_by(stride as usize) {
            let tree = self.corpus.tree(index as usize);
            self.fill_adjacency_list(tree, &mut adjacency);
            self.add_random_walks(tree, &adjacency, rng, batch);
            if self.has_exchange_pairs {
                self.add_exchange_pairs(tree, &adjacency, batch);
            }
        }
    }

    /// Writes the edges of each node into the first `tree.len()` lists of `adjacency`.
    pub fn fill_adjacency_list(&self, tree: &[EncodedNode], adjacency: &mut Vec<Vec<EncodedEdge>>) {
        adjacency.resize_with(adjacency.len().max(tree.len()), Vec::new);
        for edges in &mut adjacency[..tree.len()] {
            edges.clear();
        }
        for (child, &[_, parent, parent_field, child_field]) in tree.iter().enumerate().skip(1) {
            let parent_field = self.field_map[parent_field as usize];
            let child_field = self.field_map[child_field as usize];
            adjacency[child].push((parent as usize, [child_field, parent_field]));
            adjacency[parent as usize].push((child, [parent_field, child_field]));
        }
    }

    /// Returns the lexicon entry of a node, or `None` if its word is outside the vocabulary.
    pub fn get_entry(&self, &[word, ..]: &EncodedNode) -> Option<u32> {
        let (entry, keep_probability) = self.word_map[word as usize];
        (keep_probability > 0.0).then_some(entry)
    }

    /// Pairs the subject of each word with each of its other arguments.
    fn add_exchange_pairs(
        &self,
        tree: &[EncodedNode],
        adjacency: &[Vec<EncodedEdge>],
        batch: &mut Batch,
    ) {
        for (node, edges) in tree.iter().zip(adjacency) {
            let Some(word) = self.get_entry(node) else { continue };
            let arguments = edges
                .iter()
                .filter(|(_, [source_field, target_field])| {
                    *source_field != Lexicon::ARG_FIELD && *target_field == Lexicon::ARG_FIELD
                })
                .filter_map(|&(target, fields)| Some((self.get_entry(&tree[target])?, fields)));
            let Some(subject) = arguments.clone().find(is_subject) else { continue };
            for argument in arguments.filter(|argument| !is_subject(argument)) {
                batch.add_exchange_pair(word, [subject, argument]);
            }
        }
    }

    /// Starts a non-backtracking random walk along each edge of each node, and adds the path to
    /// every node that it visits. The number of paths is therefore linear in the number of edges.
    fn add_random_walks(
        &self,
        tree: &[EncodedNode],
        adjacency: &[Vec<EncodedEdge>],
        rng: &mut Rng,
        batch: &mut Batch,
    ) {
        let entries = Vec::from_iter(tree.iter().map(|&[word, ..]| {
            let (entry, keep_probability) = self.word_map[word as usize];
            (rng.f32() < keep_probability).then_some(entry)
        }));
        let mut fields = Vec::with_capacity(2 * self.path_length);
        for (start, &start_entry) in entries.iter().enumerate() {
            let Some(start_entry) = start_entry else { continue };
            for &first_edge in &adjacency[start] {
                fields.clear();
                let mut previous = start;
                let mut edge = first_edge;
                loop {
                    let (current, edge_fields) = edge;
                    fields.extend(edge_fields);
                    if let Some(end_entry) = entries[current] {
                        batch.add_path(start_entry, &fields, end_entry);
                    }
                    let Some((&last_edge, other_edges)) = adjacency[current].split_last() else {
                        break;
                    };
                    if other_edges.is_empty() || fields.len() == 2 * self.path_length {
                        break;
                    }
                    // Sample among all edges but the last, and substitute `last_edge` for the edge
                    // back to `previous`. This is uniform over the forward edges, without rejection.
                    let drawn_edge @ (drawn_target, _) =
                        other_edges[rng.usize(..other_edges.len())];
                    edge = if drawn_target == previous { last_edge } else { drawn_edge };
                    previous = current;
                }
            }
        }
    }
}

#[inline(always)]
fn is_subject((_, [source_field, _]): &(u32, [u32; 2])) -> bool {
    *source_field == Lexicon::SUBJ_FIELD
}

/// Returns the words of `corpus` that get vectors, by descending frequency.
fn select_vocabulary(corpus: &TreeCorpus, options: &TrainOptions) -> Result<Vec<u32>> {
    let default_min_count =
        (corpus.node_count() as u64 / NODES_PER_MIN_COUNT).clamp(1, MAX_DEFAULT_MIN_COUNT);
    let min_count = options.min_word_count.unwrap_or(default_min_count);
    let mut vocabulary = Vec::from_iter(
        (0..corpus.words.len() as u32)
            .filter(|&word| corpus.usage[word as usize].total >= min_count),
    );
    vocabulary.sort_by_key(|&word| Reverse(corpus.usage[word as usize].total));
    vocabulary.truncate(options.vocabulary);
    if vocabulary.len() < 2 {
        return Err(Error::empty(format!(
            "fewer than two words occur {min_count} times or more; reduce `min_word_count`"
        )));
    }
    Ok(vocabulary)
}
