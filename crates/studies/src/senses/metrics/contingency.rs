//! The sparse contingency table of two hard labellings.

use std::collections::BTreeMap;

use super::assert_equal_lengths;

/// A nonzero entry of a [`ContingencyTable`], with its marginals.
pub(super) struct Entry {
    /// The number of instances that are in both the sense and the cluster.
    pub count: usize,
    pub sense_size: usize,
    pub cluster_size: usize,
}

/// Instance counts by gold sense and predicted cluster.
pub(super) struct ContingencyTable {
    pub entries: Vec<Entry>,
    pub sense_sizes: Vec<usize>,
    pub cluster_sizes: Vec<usize>,
}

impl ContingencyTable {
    /// Counts the instances. Ordered maps make the order of later summations deterministic.
    pub fn new(gold: &[u32], predicted: &[u32]) -> Self {
        assert_equal_lengths(gold, predicted);
        let mut joint_counts = BTreeMap::new();
        let mut sense_sizes = BTreeMap::new();
        let mut cluster_sizes = BTreeMap::new();
        for (&sense, &cluster) in gold.iter().zip(predicted) {
            *joint_counts.entry((sense, cluster)).or_insert(0) += 1;
            *sense_sizes.entry(sense).or_insert(0) += 1;
            *cluster_sizes.entry(cluster).or_insert(0) += 1;
        }
        let mut entries = Vec::with_capacity(joint_counts.len());
        for ((sense, cluster), count) in joint_counts {
            entries.push(Entry {
                count,
                sense_size: sense_sizes[&sense],
                cluster_size: cluster_sizes[&cluster],
            });
        }
        Self {
            entries,
            sense_sizes: sense_sizes.into_values().collect(),
            cluster_sizes: cluster_sizes.into_values().collect(),
        }
    }
}
