//! Chinese Whispers (Biemann 2006).

use ndarray::ArrayView2;

const MAX_ITERATIONS: usize = 20;

/// Returns the nodes of each cluster of a graph, the largest cluster first. Two nodes have an edge
/// if their affinity is at least `threshold`.
///
/// Each node takes the label with the highest total edge weight among its neighbours, in a shuffled
/// order with a fixed seed, until no label changes. An iteration takes O(*n*²) time.
pub fn cluster_by_chinese_whispers(affinities: ArrayView2<f32>, threshold: f32) -> Vec<Vec<usize>> {
    let node_count = affinities.nrows();
    let mut labels = Vec::from_iter(0..node_count);
    let mut order = labels.clone();
    let mut rng = fastrand::Rng::with_seed(0);
    let mut label_weights = vec![0.0; node_count];
    for _ in 0..MAX_ITERATIONS {
        let previous_labels = labels.clone();
        rng.shuffle(&mut order);
        for &node in &order {
            label_weights.fill(0.0);
            for (other, &affinity) in affinities.row(node).iter().enumerate() {
                label_weights[labels[other]] +=
                    if other != node && affinity >= threshold { affinity } else { 0.0 };
            }
            // A tie keeps the current label.
            let mut best_label = labels[node];
            for label in 0..node_count {
                if label_weights[label] > label_weights[best_label] {
                    best_label = label;
                }
            }
            labels[node] = best_label;
        }
        if labels == previous_labels {
            break;
        }
    }
    let mut clusters = vec![Vec::new(); node_count];
    for (node, &label) in labels.iter().enumerate() {
        clusters[label].push(node);
    }
    clusters.retain(|members| !members.is_empty());
    clusters.sort_by_key(|members| std::cmp::Reverse(members.len()));
    clusters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_whispers_finds_cliques_joined_by_weak_edges() {
        let mut rng = fastrand::Rng::with_seed(1);
        let clique = |node: usize| usize::from(node >= 12) + usize::from(node >= 20);
        let affinities = ndarray::Array2::from_shape_fn((25, 25), |(a, b)| {
            if clique(a) == clique(b) { 0.6 + 0.4 * rng.f32() } else { 0.11 * rng.f32() }
        });
        assert_eq!(
            cluster_by_chinese_whispers(affinities.view(), 0.1),
            [0..12, 12..20, 20..25].map(Vec::from_iter)
        );
    }
}
