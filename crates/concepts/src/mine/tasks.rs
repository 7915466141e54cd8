//! The division of a search into tasks.

use std::ops::Range;

use polysem_io::Partition;

use super::problem::Problem;

/// The total support at which a group of consecutive branches becomes one task.
const TASK_SUPPORT: u32 = 256;
/// The minimum number of tasks, if there are as many branches.
const MIN_TASK_COUNT: usize = 128;
/// The maximum `branch_count` for which each task may be split into [`SHARD_COUNT`] shards.
const MAX_SHARDED_BRANCHES: usize = 256;
const SHARD_COUNT: usize = 16;

#[derive(Clone)]
pub enum Task {
    /// The concept with every row.
    Top,
    /// One shard of each branch that adds one of these columns to the root.
    Branches(Range<usize>, Shard),
    /// The concept with no row, which the recursive search never reaches.
    Bottom,
}

/// One of `count` equal ranges of the children of the first node of a branch.
#[derive(Clone, Copy)]
pub struct Shard {
    pub index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    #[inline(always)]
    pub fn to_range(self, child_count: usize) -> Range<usize> {
        if self.count == 1 {
            return 0..child_count;
        }
        child_count * self.index / self.count..child_count * (self.index + 1) / self.count
    }
}

/// Returns the tasks of `problem.part`, in output order.
///
/// With `use_shards`, a few large branches become many tasks. Each shard rebuilds the first node of
/// its branch, so this is faster only if threads would otherwise wait for the output of an earlier
/// task, or if the tasks are distributed over several machines.
pub fn plan_tasks(problem: &Problem, use_shards: bool) -> Vec<Task> {
    let first_column = problem.full_column_count;
    let branch_count =
        problem.supports[first_column..].iter().take_while(|&&support| support > 0).count();
    let end_column = first_column + branch_count;
    let is_sharded =
        (use_shards || problem.part != Partition::WHOLE) && branch_count <= MAX_SHARDED_BRANCHES;
    let shard_count = if is_sharded { SHARD_COUNT } else { 1 };
    let max_branches_per_task = (branch_count / MIN_TASK_COUNT).max(1);

    let mut tasks = vec![Task::Top];
    let mut start = first_column;
    let mut total_support = 0;
    for column in first_column..end_column {
        total_support += problem.supports[column].min(TASK_SUPPORT);
        let end = column + 1;
        if total_support >= TASK_SUPPORT
            || end - start == max_branches_per_task
            || end == end_column
        {
            let shards = (0..shard_count).map(|index| Shard { index, count: shard_count });
            tasks.extend(shards.map(|shard| Task::Branches(start..end, shard)));
            start = end;
            total_support = 0;
        }
    }
    tasks.push(Task::Bottom);
    (0..)
        .zip(tasks)
        .filter(|&(index, _)| problem.part.contains_task(index))
        .map(|(_, task)| task)
        .collect()
}
