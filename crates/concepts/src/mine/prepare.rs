//! Construction of a [`Problem`], in the orientation that is cheaper to search.

use std::cmp::Reverse;

use polysem_io::{Partition, Result};

use super::bounds::Bounds;
use super::layouts::root::Root;
use super::miner::Miner;
use super::problem::Problem;
use super::prune::PrunedContext;
use super::schedule;

/// The cost of finding one concept, in enumerated subsets.
const STEPS_PER_CONCEPT: f64 = 50.0;
/// The estimated number of steps at which a transposed search is considered infeasible.
const MAX_SEARCH_COST: f64 = 1e13;
/// A trial search is limited to the estimated cost of the transposed search, in concepts, and to
/// `SHORT_TRIAL_CONCEPTS` plus that cost divided by [`LONG_TRIAL_DIVISOR`].
const SHORT_TRIAL_CONCEPTS: f64 = 4e6;
const LONG_TRIAL_DIVISOR: f64 = 100.0;

impl Problem {
    /// Returns the problem of `miner`, or `None` if its options select no concept. `count_only`
    /// allows removing duplicate objects, which preserves only the number of concepts.
    pub fn new(miner: &Miner, count_only: bool) -> Result<Option<Self>> {
        // A part must have the same concepts whether they are counted or enumerated.
        let count_only = count_only && miner.part == Partition::WHOLE;
        let Some(pruned) = PrunedContext::new(miner, count_only)?.filter(|_| miner.limit > 0)
        else {
            return Ok(None);
        };
        let is_transposed = estimate_cost(&pruned.attributes, &miner.bounds.transpose())
            < estimate_cost(&pruned.objects, &miner.bounds);
        let mut problem = Self::with_orientation(miner, &pruned, is_transposed);

        // `max_rows` prunes nothing, but after transposing it limits the depth of the search. So
        // run a trial search in this orientation, limited to the estimated cost of the transposed
        // search, and transpose if it reaches the limit.
        let bounds = problem.bounds;
        let column_degrees = if is_transposed { &pruned.objects } else { &pruned.attributes };
        if let Some(limit) = compute_trial_limit(column_degrees, bounds.max_rows) {
            let unbounded = Bounds { max_rows: usize::MAX, ..bounds };
            let trial =
                Self { bounds: unbounded, limit, progress: miner.progress.to_silent(), ..problem };
            problem = if schedule::count_concepts(&trial)? == limit {
                Self::with_orientation(miner, &pruned, !is_transposed)
            } else {
                Self { bounds, limit: miner.limit, progress: miner.progress.clone(), ..trial }
            };
        }
        Ok(Some(Self { part: miner.part, ..problem }))
    }

    fn with_orientation(miner: &Miner, pruned: &PrunedContext, is_transposed: bool) -> Self {
        let transposed;
        let (crosses, bounds, [row_degrees, column_degrees]) = if is_transposed {
            transposed = miner.context.crosses().transpose();
            (&transposed, miner.bounds.transpose(), [&pruned.attributes, &pruned.objects])
        } else {
            (miner.context.crosses(), miner.bounds, [&pruned.objects, &pruned.attributes])
        };
        let rows = collect_unpruned(row_degrees);
        let mut columns = collect_unpruned(column_degrees);
        let row_lists = rows.iter().map(|&row| crosses.row(row));

        // Pruning may stop before a fixed point, which leaves the degrees of the objects too high.
        // If they are the columns, count them again.
        let mut degrees: Vec<u32> =
            column_degrees.iter().map(|degree| degree.unwrap_or(0)).collect();
        if is_transposed {
            degrees.fill(0);
            for row in row_lists.clone() {
                for &member in row {
                    degrees[member as usize] += 1;
                }
            }
        }

        // Number the columns in descending order of support.
        columns.sort_by_key(|&member| Reverse(degrees[member as usize]));
        let supports: Vec<u32> = columns.iter().map(|&member| degrees[member as usize]).collect();
        let mut ranks = vec![u32::MAX; degrees.len()];
        for (rank, &member) in (0..).zip(&columns) {
            ranks[member as usize] = rank;
        }

        let has_full_row = row_lists.clone().any(|row| {
            row.len() >= columns.len()
                && row.iter().filter(|&&member| ranks[member as usize] != u32::MAX).count()
                    == columns.len()
        });
        Self {
            is_transposed,
            full_column_count: supports
                .iter()
                .take_while(|&&support| support as usize == rows.len())
                .count(),
            has_full_row,
            root: Root::new(row_lists, &ranks, &supports, &bounds),
            rows,
            columns,
            supports,
            bounds,
            limit: miner.limit,
            part: Partition::WHOLE,
            simd: miner.simd.clamp_to_cpu(),
            progress: miner.progress.clone(),
            stop_flag: miner.stop_flag.clone(),
        }
    }
}

/// Returns the indices at which `degrees` is `Some`.
fn collect_unpruned(degrees: &[Option<u32>]) -> Vec<u32> {
    (0..).zip(degrees).filter_map(|(index, degree)| degree.and(Some(index))).collect()
}

/// Returns the relative cost of a search: the number of column pairs over all rows, divided by
/// `min_rows`, which is the bound that prunes most.
fn estimate_cost(row_degrees: &[Option<u32>], bounds: &Bounds) -> f64 {
    let pair_count: f64 =
        row_degrees.iter().flatten().map(|&degree| f64::from(degree).powi(2)).sum();
    pair_count / bounds.min_rows.max(1) as f64
}

/// Returns the number of concepts after which a trial search is abandoned for the transposed search
/// to `max_depth`. Returns `None` if `max_depth` excludes nothing, or if that search is infeasible.
fn compute_trial_limit(column_degrees: &[Option<u32>], max_depth: usize) -> Option<u64> {
    let degrees = column_degrees.iter().flatten();
    if !degrees.clone().any(|&degree| degree as usize > max_depth) {
        return None;
    }
    let steps: f64 = degrees.map(|&degree| estimate_subset_count(degree, max_depth)).sum();
    let concepts = steps / STEPS_PER_CONCEPT;
    let limit = concepts.min(SHORT_TRIAL_CONCEPTS + concepts / LONG_TRIAL_DIVISOR);
    (steps < MAX_SEARCH_COST).then(|| limit as u64 + 1)
}

/// Returns the largest binomial coefficient C(`n`, *k*) for *k* up to `max_size`, which is clamped
/// to the range 2 to 64.
fn estimate_subset_count(n: u32, max_size: usize) -> f64 {
    let k = max_size.max(2).min(n as usize / 2).min(64) as u32;
    (0..k).map(|i| f64::from(n - i) / f64::from(i + 1)).product()
}
