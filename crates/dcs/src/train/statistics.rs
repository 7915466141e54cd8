//! The corpus statistics that a model stores: frequent edges, and coordinated words.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::HashMap;

use super::corpus::EncodedNode;
use super::sampler::{EncodedEdge, PathSampler};
use crate::model::Lexicon;

const MAX_PHRASES: usize = 50_000;
/// The approximate number of nodes in which edges are counted.
const PHRASE_SAMPLE_SIZE: usize = 4_000_000;
/// The approximate number of nodes in which coordinations, which are rarer, are counted.
const COORDINATION_SAMPLE_SIZE: usize = 32_000_000;

impl PathSampler {
    /// Returns the most frequent edges, each as `[parent, child, parent_field, child_field]`.
    pub fn find_frequent_edges(&self) -> Vec<[u32; 4]> {
        let counts = self.count_keys(PHRASE_SAMPLE_SIZE, |tree, adjacency, emit| {
            // The first edge of every node except the root leads to its parent.
            for (node, edges) in tree.iter().zip(adjacency).skip(1) {
                let (parent, [child_field, parent_field]) = edges[0];
                if let Some(parent) = self.get_entry(&tree[parent])
                    && let Some(child) = self.get_entry(node)
                    && ![parent_field, child_field].contains(&Lexicon::OTHER_FIELD)
                {
                    emit([parent, child, parent_field, child_field]);
                }
            }
        });
        let mut edges = Vec::from_iter(counts.map(|(edge, count)| (Reverse(count), edge)));
        edges.sort_unstable();
        edges.into_iter().take(MAX_PHRASES).map(|(_, edge)| edge).collect()
    }

    /// Returns sorted `[a, b, count]` records, with `a <= b`, of two words that fill the same field
    /// of one word, as in "men and women".
    pub fn count_coordinations(&self) -> Vec<[u32; 3]> {
        let counts = self.count_keys(COORDINATION_SAMPLE_SIZE, |tree, adjacency, emit| {
            for edges in &adjacency[..tree.len()] {
                for (index, &(first, fields)) in edges.iter().enumerate() {
                    if let Some(&(second, _)) =
                        edges[index + 1..].iter().find(|(_, other)| *other == fields)
                        && let Some(a) = self.get_entry(&tree[first])
                        && let Some(b) = self.get_entry(&tree[second])
                    {
                        emit([a.min(b), a.max(b)]);
                    }
                }
            }
        });
        // The counts are extrapolated from the sample to the whole corpus.
        let stride = self.compute_stride(COORDINATION_SAMPLE_SIZE) as u32;
        let repeated = counts.filter(|&(_, count)| count > 1);
        let mut records =
            Vec::from_iter(repeated.map(|([a, b], count)| [a, b, count.saturating_mul(stride)]));
        records.sort_unstable();
        records
    }

    fn compute_stride(&self, sample_size: usize) -> usize {
        self.corpus.node_count().div_ceil(sample_size)
    }

    /// Counts the keys that `extract_keys` emits for evenly spaced trees with about `sample_size`
    /// nodes in total.
    fn count_keys<K: Hash + Eq>(
        &self,
        sample_size: usize,
        extract_keys: impl Fn(&[EncodedNode], &[Vec<EncodedEdge>], &mut dyn FnMut(K)),
    ) -> impl Iterator<Item = (K, u32)> {
        let mut counts = HashMap::default();
        let mut adjacency = Vec::new();
        for index in (0..self.corpus.tree_count()).step_by(self.compute_stride(sample_size)) {
            let tree = self.corpus.tree(index);
            self.fill_adjacency_list(tree, &mut adjacency);
            extract_keys(tree, &adjacency, &mut |key| *counts.entry(key).or_default() += 1);
        }
        counts.into_iter()
    }
}
