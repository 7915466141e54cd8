//! Agglomerative clustering by weighted average linkage.

use ndarray::Array2;
use serde::Serialize;

/// One step of an agglomerative clustering.
///
/// With *n* leaves, nodes 0 to *n* − 1 are the leaves, and merge *i* creates node *n* + *i*.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ClusterMerge {
    /// The two nodes that are merged.
    pub nodes: [usize; 2],
    /// Their similarity.
    pub similarity: f64,
}

/// A term that is added to the similarity of two clusters. `()` adds nothing.
///
/// A cluster is identified by the index of its first leaf.
pub trait LinkageBonus {
    /// Returns the term for clusters `a` and `b`.
    fn compute_bonus(&self, a: usize, b: usize) -> f64;

    /// Updates the state after the cluster `source` is merged into `target`.
    fn merge_clusters(&mut self, target: usize, source: usize);
}

impl LinkageBonus for () {
    fn compute_bonus(&self, _: usize, _: usize) -> f64 {
        0.0
    }

    fn merge_clusters(&mut self, _: usize, _: usize) {}
}

/// Merges the two most similar clusters until one is left. Each cluster's best partner is cached,
/// so this usually takes O(*n*²) time, and O(*n*³) at worst.
///
/// The similarity of two clusters is the mean of their leaves' `similarities`, weighted by the
/// positive `weights` of the leaves, plus the `bonus`.
///
/// ```
/// use polysem_linalg::{compute_average_linkage, cut_dendrogram};
///
/// let similarities = ndarray::array![[1.0, 0.1, 0.9], [0.1, 1.0, 0.3], [0.9, 0.3, 1.0]];
/// let merges = compute_average_linkage(similarities, &[1.0; 3], &mut ());
/// assert_eq!(cut_dendrogram(3, &merges, 0.5), [vec![0, 2], vec![1]]);
/// ```
///
/// # Panics
///
/// Panics unless `similarities` has a row and a column for each weight.
pub fn compute_average_linkage(
    mut similarities: Array2<f64>,
    weights: &[f64],
    bonus: &mut dyn LinkageBonus,
) -> Vec<ClusterMerge> {
    let leaf_count = weights.len();
    let mut weights = weights.to_vec();
    let mut active_clusters = Vec::from_iter(0..leaf_count);
    let mut nodes = active_clusters.clone();
    // Only the upper triangle is used.
    let mut scores = Array2::from_shape_fn((leaf_count, leaf_count), |(a, b)| {
        if a < b { similarities[[a, b]] + bonus.compute_bonus(a, b) } else { 0.0 }
    });
    // For each cluster, the most similar of those with a higher index.
    let mut partners =
        Vec::from_iter((0..leaf_count).map(|a| find_partner(&scores, &active_clusters, a)));
    let mut merges = Vec::new();
    loop {
        let pairs = active_clusters.iter().filter_map(|&a| Some([a, partners[a]?]));
        let Some([a, b]) = pairs.min_by(|&x, &y| scores[y].total_cmp(&scores[x])) else {
            return merges;
        };
        merges.push(ClusterMerge { nodes: [nodes[a], nodes[b]], similarity: scores[[a, b]] });
        nodes[a] = leaf_count + merges.len() - 1;
        active_clusters.retain(|&cluster| cluster != b);
        bonus.merge_clusters(a, b);
        // The Lance-Williams update.
        for &other in active_clusters.iter().filter(|&&other| other != a) {
            let sum = weights[a] * similarities[[a, other]] + weights[b] * similarities[[b, other]];
            let mean = sum / (weights[a] + weights[b]);
            similarities[[a, other]] = mean;
            similarities[[other, a]] = mean;
            scores[[a.min(other), a.max(other)]] = mean + bonus.compute_bonus(a, other);
        }
        weights[a] += weights[b];
        for &cluster in &active_clusters {
            let Some(partner) = partners[cluster] else { continue };
            if cluster == a || partner == a || partner == b {
                partners[cluster] = find_partner(&scores, &active_clusters, cluster);
            } else if cluster < a && scores[[cluster, a]] > scores[[cluster, partner]] {
                partners[cluster] = Some(a);
            }
        }
    }
}

/// Returns the cluster in `active_clusters` that has the highest score with `cluster`, among those
/// with a higher index.
fn find_partner(scores: &Array2<f64>, active_clusters: &[usize], cluster: usize) -> Option<usize> {
    let later = &active_clusters[active_clusters.partition_point(|&other| other <= cluster)..];
    later.iter().copied().min_by(|&a, &b| scores[[cluster, b]].total_cmp(&scores[[cluster, a]]))
}

/// Returns the leaves of each cluster before the first merge whose similarity is below `threshold`.
///
/// # Panics
///
/// Panics if a merge has a node that does not exist yet.
pub fn cut_dendrogram(
    leaf_count: usize,
    merges: &[ClusterMerge],
    threshold: f64,
) -> Vec<Vec<usize>> {
    let mut clusters: Vec<Vec<usize>> = (0..leaf_count).map(|leaf| vec![leaf]).collect();
    for merge in merges.iter().take_while(|merge| merge.similarity >= threshold) {
        let mut leaves = merge.nodes.map(|node| std::mem::take(&mut clusters[node])).concat();
        leaves.sort_unstable();
        clusters.push(leaves);
    }
    clusters.retain(|leaves| !leaves.is_empty());
    clusters.sort_unstable();
    clusters
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_mean_similarity(
        similarities: &Array2<f64>,
        weights: &[f64],
        a: &[usize],
        b: &[usize],
    ) -> f64 {
        let mut sum = 0.0;
        let mut total_weight = 0.0;
        for &i in a {
            for &j in b {
                sum += weights[i] * weights[j] * similarities[[i, j]];
                total_weight += weights[i] * weights[j];
            }
        }
        sum / total_weight
    }

    /// Recomputes every mean similarity from the leaves.
    fn cluster_naively(
        similarities: &Array2<f64>,
        weights: &[f64],
        threshold: f64,
    ) -> Vec<Vec<usize>> {
        let mut clusters: Vec<Vec<usize>> = (0..weights.len()).map(|leaf| vec![leaf]).collect();
        while let Some((_, a, b)) = (0..clusters.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .map(|(a, b)| {
                (compute_mean_similarity(similarities, weights, &clusters[a], &clusters[b]), a, b)
            })
            .max_by(|x, y| x.0.total_cmp(&y.0))
            .filter(|best| best.0 >= threshold)
        {
            let leaves = clusters.remove(b);
            clusters[a].extend(leaves);
            clusters[a].sort_unstable();
        }
        clusters
    }

    #[test]
    fn compute_average_linkage_matches_naive_clustering() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let leaf_count = rng.usize(0..15);
            let asymmetric =
                Array2::from_shape_simple_fn((leaf_count, leaf_count), || rng.f64() / 2.0);
            let similarities = &asymmetric + &asymmetric.t();
            let weights: Vec<f64> = (0..leaf_count).map(|_| 0.1 + rng.f64()).collect();
            let threshold = rng.f64();
            let expected = cluster_naively(&similarities, &weights, threshold);
            let merges = compute_average_linkage(similarities, &weights, &mut ());
            assert_eq!(cut_dendrogram(leaf_count, &merges, threshold), expected);
        }
    }
}
