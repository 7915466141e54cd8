//! A cluster hierarchy, and the cuts through it that give senses.

use polysem_linalg::ClusterMerge;

use crate::SenseOptions;
use crate::options::MAX_DETAIL;

/// A binary tree over weighted leaves. Merge *i* creates node *leaf count* + *i*.
///
/// A node is *large* if it has at least `min_weight`. Only large nodes become senses.
#[derive(Clone, Debug)]
pub struct Dendrogram {
    leaf_count: usize,
    /// In order of non-increasing similarity.
    merges: Vec<ClusterMerge>,
    weights: Vec<f64>,
    min_weight: f64,
    /// The similarity that corresponds to a detail of 1.
    threshold: f64,
}

impl Dendrogram {
    pub fn new(
        leaf_weights: &[f64],
        mut merges: Vec<ClusterMerge>,
        min_weight: f64,
        threshold: f64,
    ) -> Self {
        let mut weights = leaf_weights.to_vec();
        let mut min_similarity = f64::INFINITY;
        for merge in &mut merges {
            min_similarity = min_similarity.min(merge.similarity);
            merge.similarity = min_similarity;
            let [left, right] = merge.nodes;
            weights.push(weights[left] + weights[right]);
        }
        Self { leaf_count: leaf_weights.len(), merges, weights, min_weight, threshold }
    }

    /// Returns the same tree with other weights.
    pub fn with_weights(&self, leaf_weights: &[f64], min_weight: f64) -> Self {
        Self::new(leaf_weights, self.merges.clone(), min_weight, self.threshold)
    }

    pub fn leaf_count(&self) -> usize {
        self.leaf_count
    }

    /// Returns the proportion of the total weight that `node` has.
    pub fn compute_proportion(&self, node: usize) -> f64 {
        self.weights[node] / self.weights[self.weights.len() - 1]
    }

    /// Returns the nodes that are senses under `options`, in descending order of weight.
    pub fn select_nodes(&self, options: &SenseOptions) -> Vec<usize> {
        let mut nodes = match options.senses {
            Some(count) => self.cut_into(count.get()),
            None if options.detail == 0.0 => self.cut(f64::MIN, 1, self.min_weight),
            None => {
                self.cut(options.detail * self.threshold, options.max_senses.get(), self.min_weight)
            }
        };
        nodes.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        nodes
    }

    /// Undoes the merges below `similarity`, last first, while there are at most `max_count` large
    /// nodes, and returns those.
    fn cut(&self, similarity: f64, max_count: usize, min_weight: f64) -> Vec<usize> {
        let mut nodes = Vec::from_iter(self.weights.len().checked_sub(1));
        for (index, merge) in self.merges.iter().enumerate().rev() {
            if merge.similarity >= similarity {
                break;
            }
            let Some(position) = nodes.iter().position(|&node| node == self.leaf_count + index)
            else {
                continue;
            };
            let children = merge.nodes.into_iter().filter(|&node| self.weights[node] >= min_weight);
            let children = Vec::from_iter(children);
            if nodes.len() - 1 + children.len() > max_count {
                break;
            }
            // A large node stays whole if neither child is large, so a finer cut loses no sense.
            if !children.is_empty() {
                nodes.splice(position..=position, children);
            }
        }
        nodes
    }

    /// Returns `count` nodes if possible, halving the minimum weight until there are that many.
    fn cut_into(&self, count: usize) -> Vec<usize> {
        let positive_weights = self.weights.iter().copied().filter(|&weight| weight > 0.0);
        let smallest_weight = positive_weights.fold(f64::INFINITY, f64::min);
        let mut min_weight = self.min_weight.max(smallest_weight);
        loop {
            let similarities =
                self.list_splits(min_weight).into_iter().map(|(similarity, _)| similarity);
            let similarities = Vec::from_iter(similarities.take(count - 1));
            if similarities.len() == count - 1 || min_weight <= smallest_weight {
                let similarity = similarities.last().map_or(f64::MIN, |last| last.next_up());
                return self.cut(similarity, count, min_weight);
            }
            min_weight = (min_weight / 2.0).max(smallest_weight);
        }
    }

    /// Returns the similarity and the node of each merge of two large nodes, last first.
    fn list_splits(&self, min_weight: f64) -> Vec<(f64, usize)> {
        let mut splits = Vec::new();
        for (index, merge) in self.merges.iter().enumerate().rev() {
            if merge.nodes.iter().all(|&node| self.weights[node] >= min_weight) {
                splits.push((merge.similarity, self.leaf_count + index));
            }
        }
        splits
    }

    /// Returns the lowest detail, in hundredths, that undoes a merge of this `similarity`.
    fn compute_detail(&self, similarity: f64) -> f64 {
        ((100.0 * similarity / self.threshold).floor().max(0.0) + 1.0) / 100.0
    }

    /// Returns each valid detail at which a sense splits, in ascending order.
    pub fn list_split_details(&self) -> Vec<f64> {
        let splits = self.list_splits(self.min_weight).into_iter();
        let mut details =
            Vec::from_iter(splits.map(|(similarity, _)| self.compute_detail(similarity)));
        details.retain(|&detail| detail <= MAX_DETAIL);
        details.dedup();
        details
    }

    /// Returns the first merge of two large nodes at or below `node`.
    fn find_large_merge(&self, mut node: usize) -> Option<ClusterMerge> {
        loop {
            let mut merge = self.merges[node.checked_sub(self.leaf_count)?];
            merge.nodes.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
            let [larger, smaller] = merge.nodes;
            if self.weights[smaller] >= self.min_weight {
                return Some(merge);
            }
            node = larger;
        }
    }

    /// Returns the detail at which `node` splits, and the two parts, the larger first.
    pub fn find_split(&self, node: usize) -> Option<(f64, [usize; 2])> {
        let merge = self.find_large_merge(node)?;
        let detail = self.compute_detail(merge.similarity);
        (detail <= MAX_DETAIL).then_some((detail, merge.nodes))
    }

    pub fn collect_leaves(&self, node: usize) -> Vec<usize> {
        let mut leaves = Vec::new();
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            match node.checked_sub(self.leaf_count) {
                Some(index) => pending.extend(self.merges[index].nodes),
                None => leaves.push(node),
            }
        }
        leaves.sort_unstable();
        leaves
    }

    /// Returns for each leaf the index in `nodes` of the node that contains it.
    pub fn assign_leaves(&self, nodes: &[usize]) -> Vec<Option<usize>> {
        let mut assignments = vec![None; self.leaf_count];
        for (index, &node) in nodes.iter().enumerate() {
            for leaf in self.collect_leaves(node) {
                assignments[leaf] = Some(index);
            }
        }
        assignments
    }

    /// Returns the top of the tree without its small branches: at most `max_leaf_count` nodes, and
    /// the merges over their indices. A merge's `similarity` is the detail that undoes it.
    pub fn condense(&self, max_leaf_count: usize) -> (Vec<usize>, Vec<ClusterMerge>) {
        let mut leaves = Vec::from_iter(self.weights.len().checked_sub(1));
        let mut splits = Vec::new();
        while leaves.len() < max_leaf_count {
            let candidates = leaves.iter().filter_map(|&node| Some((node, self.find_split(node)?)));
            let coarsest_split = candidates.min_by(|(_, (a, _)), (_, (b, _))| a.total_cmp(b));
            let Some((parent, (detail, parts))) = coarsest_split else { break };
            leaves.retain(|&node| node != parent);
            leaves.extend(parts);
            splits.push((parent, detail, parts));
        }
        let mut nodes = leaves.clone();
        let mut merges = Vec::new();
        for (node, detail, parts) in splits.into_iter().rev() {
            let indices = parts.map(|part| nodes.iter().position(|&other| other == part));
            merges.push(ClusterMerge {
                nodes: indices.map(Option::unwrap_or_default),
                similarity: detail,
            });
            nodes.push(node);
        }
        (leaves, merges)
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use polysem_linalg::{compute_average_linkage, cut_dendrogram};

    use super::*;

    fn build_random_tree(rng: &mut fastrand::Rng, min_weight: f64) -> Dendrogram {
        let leaf_count = rng.usize(1..20);
        let half = ndarray::Array2::from_shape_simple_fn([leaf_count; 2], || rng.f64() / 2.0);
        let weights = Vec::from_iter((0..leaf_count).map(|_| f64::from(rng.u8(1..9))));
        let merges = compute_average_linkage(&half + &half.t(), &weights, &mut ());
        Dendrogram::new(&weights, merges, min_weight, 0.3)
    }

    #[test]
    fn select_nodes_equals_a_flat_cut_without_a_minimum_weight() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let tree = build_random_tree(&mut rng, 0.0);
            let detail = 0.1 + 3.0 * rng.f64();
            let options = SenseOptions { detail, max_senses: NonZeroUsize::MAX, senses: None };
            let nodes = tree.select_nodes(&options).into_iter();
            let mut clusters = Vec::from_iter(nodes.map(|node| tree.collect_leaves(node)));
            clusters.sort();
            assert_eq!(clusters, cut_dendrogram(tree.leaf_count, &tree.merges, 0.3 * detail));
        }
    }

    #[test]
    fn select_nodes_returns_a_fixed_count() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let tree = build_random_tree(&mut rng, 10.0);
            let count = rng.usize(1..10);
            let options = SenseOptions { senses: NonZeroUsize::new(count), ..Default::default() };
            assert_eq!(tree.select_nodes(&options).len(), count.min(tree.leaf_count));
        }
    }

    #[test]
    fn find_split_returns_the_lowest_detail_that_adds_a_sense() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let tree = build_random_tree(&mut rng, 6.0);
            let Some((detail, _)) = tree.find_split(tree.weights.len() - 1) else { continue };
            let [below, above] = [detail - 0.01, detail]
                .map(|detail| tree.select_nodes(&SenseOptions { detail, ..Default::default() }));
            assert!(below.len() == 1 && above.len() > 1);
        }
    }
}
