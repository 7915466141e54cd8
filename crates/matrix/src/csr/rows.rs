//! Building a CSR matrix row by row, in parallel and within a memory budget.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Condvar, Mutex, PoisonError};

use rayon::prelude::*;

use super::values::ValueSpillBuffer;
use super::{CsrMatrix, CsrValue};
use polysem_io::internal::{IdArray, IdSpillBuffer};
use polysem_io::{MemoryBudget, Progress, Result};

/// The target cost of one parallel task, in entries.
const TASK_COST: usize = 1 << 17;
/// The approximate maximum size of a task's result.
const TASK_BYTES: usize = 8 * TASK_COST;
/// Results that wait for an earlier task may use 1 / `QUEUE_BUDGET_DIVISOR` of the memory budget.
const QUEUE_BUDGET_DIVISOR: usize = 16;

/// The entries of the rows built so far. Each row must be appended in column order.
#[derive(Debug, Default)]
pub struct RowBuffer<V> {
    /// The column of each entry.
    pub columns: Vec<u32>,
    /// The value of each entry.
    pub values: Vec<V>,
}

impl<V> RowBuffer<V> {
    /// Appends an entry.
    #[inline]
    pub fn push(&mut self, column: u32, value: V) {
        self.columns.push(column);
        self.values.push(value);
    }
}

/// Builds a [`CsrMatrix`] by computing its rows in parallel.
#[derive(Clone, Debug, Copy)]
pub struct RowwiseBuilder<'a> {
    /// The name of the progress stage.
    pub stage: &'a str,
    /// The shape of the result, `[row_count, column_count]`.
    pub shape: [usize; 2],
    /// The matrices whose row *i* is read to compute row *i*. Their rows are evicted after use.
    pub inputs: &'a [CsrMatrix],
    /// The memory budget of the result.
    pub budget: &'a MemoryBudget,
    /// The handle for progress reports and cancellation.
    pub progress: &'a Progress,
}

impl RowwiseBuilder<'_> {
    /// Returns the matrix. `fill_row` appends the nonzero entries of one row, and `create_scratch`
    /// creates its reusable state for each thread. The cost of a row is `row_cost` plus its number
    /// of entries in the inputs.
    ///
    /// # Errors
    ///
    /// Fails on cancellation, or if a temporary file cannot be written.
    pub fn build<V: CsrValue, S>(
        self,
        row_cost: impl Fn(u32) -> usize,
        create_scratch: impl Fn() -> S + Sync,
        fill_row: impl Fn(&mut S, u32, &mut RowBuffer<V>) + Sync,
    ) -> Result<CsrMatrix> {
        let [row_count, column_count] = self.shape;
        let tasks = split_into_tasks(row_count, |row| {
            row_cost(row) + self.inputs.iter().map(|input| input.row_len(row)).sum::<usize>()
        });
        self.progress
            .start_stage(self.stage, tasks.iter().map(|&(_, cost)| cost as u64).sum::<u64>());

        let build_part = |(scratch, buffer): &mut (S, RowBuffer<V>), task: usize| {
            let (rows, cost) = &tasks[task];
            buffer.columns.clear();
            buffer.values.clear();
            let mut offsets = vec![0];
            for row in rows.clone() {
                fill_row(scratch, row, buffer);
                offsets.push(buffer.columns.len() as u64);
            }
            for input in self.inputs {
                input.evict(rows.clone());
            }
            self.progress.advance(*cost as u64)?;
            let columns = IdArray::new(buffer.columns.iter().copied(), column_count);
            Ok(CsrMatrix {
                column_count,
                offsets: offsets.into(),
                columns,
                values: V::pack(&buffer.values),
            })
        };
        let mut offsets = vec![0];
        let mut columns = IdSpillBuffer::new(column_count, self.budget);
        let mut values = ValueSpillBuffer::new(self.budget);
        let append_part = |part: CsrMatrix| {
            let start = offsets[offsets.len() - 1];
            offsets.extend(part.offsets[1..].iter().map(|end| start + end));
            columns.extend(&part.columns)?;
            values.extend(&part.values)
        };
        let create_state = || (create_scratch(), RowBuffer::default());
        run_tasks_in_order(tasks.len(), self.budget, create_state, build_part, append_part)?;
        Ok(CsrMatrix {
            column_count,
            offsets: offsets.into(),
            columns: columns.finish()?,
            values: values.finish()?,
        })
    }
}

/// Returns consecutive ranges of rows whose total cost is about [`TASK_COST`], each with that cost.
pub(super) fn split_into_tasks(
    row_count: usize,
    cost: impl Fn(u32) -> usize,
) -> Vec<(Range<u32>, usize)> {
    let mut tasks: Vec<(Range<u32>, usize)> = Vec::new();
    for row in 0..row_count as u32 {
        match tasks.last_mut() {
            Some((rows, total)) if *total < TASK_COST => {
                rows.end = row + 1;
                *total += cost(row);
            }
            _ => tasks.push((row..row + 1, cost(row))),
        }
    }
    tasks
}

struct ReorderQueue<F> {
    started_count: usize,
    appended_count: usize,
    finished_parts: BTreeMap<usize, CsrMatrix>,
    append: F,
}

/// Runs the tasks in parallel and appends their results in order. A thread blocks when it is too
/// far ahead of the oldest unfinished task, which bounds the memory.
fn run_tasks_in_order<S>(
    task_count: usize,
    budget: &MemoryBudget,
    create_state: impl Fn() -> S + Sync,
    build: impl Fn(&mut S, usize) -> Result<CsrMatrix> + Sync,
    append: impl FnMut(CsrMatrix) -> Result<()> + Send,
) -> Result<()> {
    let thread_count = budget.max_thread_count().min(task_count);
    let max_lead = (budget.total_bytes() / QUEUE_BUDGET_DIVISOR / TASK_BYTES).max(2 * thread_count);
    let queue = Mutex::new(ReorderQueue {
        started_count: 0,
        appended_count: 0,
        finished_parts: BTreeMap::new(),
        append,
    });
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let queue_changed = Condvar::new();
    let run_worker = || {
        let mut state = create_state();
        loop {
            // Claim the next task.
            let exceeds_max_lead = |queue: &mut ReorderQueue<_>| {
                queue.started_count < task_count
                    && queue.started_count - queue.appended_count > max_lead
            };
            let mut queue = queue_changed
                .wait_while(lock(), exceeds_max_lead)
                .unwrap_or_else(PoisonError::into_inner);
            let task = queue.started_count;
            if task == task_count {
                return Ok(());
            }
            queue.started_count += 1;
            drop(queue);

            // Run it unlocked, and then append every result that is next in order.
            let part = build(&mut state, task)?;
            let ReorderQueue { appended_count, finished_parts, append, .. } = &mut *lock();
            finished_parts.insert(task, part);
            while let Some(part) = finished_parts.remove(appended_count) {
                append(part)?;
                *appended_count += 1;
            }
            queue_changed.notify_all();
        }
    };
    (0..thread_count).into_par_iter().try_for_each(|_| {
        // After an error or a panic, the other threads must not wait for this one's task.
        let _guard = scopeguard::guard((), |()| {
            lock().started_count = task_count;
            queue_changed.notify_all();
        });
        run_worker()
    })
}
