//! Parallel execution of the tasks of a search, with the results in task order.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex, PoisonError};

use polysem_io::{Error, Result};

use super::layouts::root::Root;
use super::problem::Problem;
use super::search::{Flow, Search, SharedState, Visitor};
use super::tasks::{Task, plan_tasks};
use super::view::ConceptView;

/// The minimum number of crosses for a parallel search. A smaller search takes less time than
/// starting threads.
const MIN_PARALLEL_CROSSES: usize = 300;
/// The `batch_size`, in concepts plus their members, at which a batch is sent.
const BATCH_SIZE: usize = 1 << 15;
/// The number of batches of one task that may wait for the sink.
const MAX_PENDING_BATCHES: usize = 48;
/// The number of started tasks per thread that may wait for the sink.
const MAX_PENDING_TASKS: usize = 4;

fn is_small(problem: &Problem) -> bool {
    problem.supports.iter().map(|&support| support as usize).sum::<usize>() < MIN_PARALLEL_CROSSES
}

/// Returns the tasks, and starts their progress stage.
fn start_search(problem: &Problem, use_shards: bool) -> Vec<Task> {
    let tasks = plan_tasks(problem, use_shards);
    problem.progress.start_stage("Mining", tasks.len() as u64);
    tasks
}

/// Returns the number of concepts, or an error if the search was cancelled.
fn finish_search(problem: &Problem, shared: SharedState) -> Result<u64> {
    problem.progress.advance(0)?;
    Ok(shared.concept_count.into_inner().min(problem.limit))
}

pub fn count_concepts(problem: &Problem) -> Result<u64> {
    struct NoopVisitor;
    impl Visitor for NoopVisitor {}

    let use_shards = false;
    let mut tasks = start_search(problem, use_shards);
    // The load is balanced if the most expensive branches start first. In sparse data these are the
    // first branches, which have the most rows. In dense data they are the last, which have the
    // most candidates. A count with a limit needs no balancing.
    if !matches!(problem.root, Root::Lists(_)) && problem.limit == u64::MAX {
        tasks.reverse();
    }
    let next_index = AtomicUsize::new(0);
    let shared = SharedState::default();
    let run_worker = || {
        let mut search = Search::<false>::new(problem, &shared);
        while let Some(task) = tasks.get(next_index.fetch_add(1, Relaxed)) {
            if search.run_task(task, &mut NoopVisitor).is_break() {
                break;
            }
        }
    };
    let thread_count = if is_small(problem) { 1 } else { rayon::current_num_threads() };
    if thread_count == 1 {
        run_worker();
    } else {
        rayon::scope(|scope| {
            for _ in 0..thread_count {
                scope.spawn(|_| run_worker());
            }
        });
    }
    finish_search(problem, shared)
}

/// A visitor that adds concepts to a batch with `record`, and passes each full batch to `send`.
struct Batcher<'a, B, R, S> {
    record: &'a R,
    send: S,
    batch: B,
    /// The number of concepts in `batch`, plus that of their computed members.
    batch_size: usize,
    /// The number of concepts until the limit.
    remaining: u64,
}

impl<'a, B: Default, R, S> Batcher<'a, B, R, S> {
    fn new(record: &'a R, send: S, problem: &Problem) -> Self {
        Self { record, send, batch: B::default(), batch_size: 0, remaining: problem.limit }
    }
}

impl<B: Default, R: Fn(&mut B, &mut ConceptView), S: FnMut(B) -> Flow> Visitor
    for Batcher<'_, B, R, S>
{
    fn visit(&mut self, concept: &mut ConceptView) -> Flow {
        (self.record)(&mut self.batch, concept);
        self.batch_size += 1 + concept.collected_len();
        self.remaining -= 1;
        if self.batch_size >= BATCH_SIZE || self.remaining == 0 {
            self.flush()?;
        }
        if self.remaining == 0 { Flow::Break(()) } else { Flow::Continue(()) }
    }

    fn flush(&mut self) -> Flow {
        if std::mem::take(&mut self.batch_size) > 0 {
            (self.send)(std::mem::take(&mut self.batch))?;
        }
        Flow::Continue(())
    }
}

/// Passes the batches of `problem` to `sink` in order. Returns the number of concepts, which is
/// approximate if `sink` breaks.
pub fn stream_concepts<B: Default + Send>(
    problem: &Problem,
    record: &(impl Fn(&mut B, &mut ConceptView) + Sync),
    mut sink: impl FnMut(B) -> ControlFlow<()>,
) -> Result<u64> {
    // A batch cannot be truncated, so only a single thread can stop exactly at a limit.
    let is_parallel = problem.limit == u64::MAX && !is_small(problem);
    let thread_count = if is_parallel { rayon::current_num_threads() } else { 1 };
    // Sharding changes the order of the concepts, so a single thread uses shards too.
    let tasks = start_search(problem, !is_small(problem));
    let shared = SharedState::default();
    if thread_count == 1 {
        let mut search = Search::<true>::new(problem, &shared);
        let mut batcher = Batcher::new(record, sink, problem);
        let _ = tasks.iter().try_for_each(|task| search.run_task(task, &mut batcher));
        problem.progress.advance(0)?;
        return Ok(problem.limit - batcher.remaining);
    }

    // Each task has its own channel of batches. A worker sends the receiver while it holds the lock
    // of the task queue, so the sink drains the channels in task order.
    let (channel_sender, channels) = sync_channel(MAX_PENDING_TASKS * thread_count);
    let queue = Mutex::new((tasks.iter(), channel_sender));
    // The workers own the queue, so `channels` closes when the last of them returns or panics.
    let run_worker = {
        let shared = &shared;
        move || {
            let claim_task = || {
                let (tasks, channel_sender) =
                    &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
                let (sender, receiver) = sync_channel(MAX_PENDING_BATCHES);
                let task = tasks.next()?;
                channel_sender.send(receiver).ok().map(|()| (task, sender))
            };
            let mut search = Search::<true>::new(problem, shared);
            while let Some((task, sender)) = claim_task() {
                let send = |batch| sender.send(batch).map_or(Flow::Break(()), Flow::Continue);
                if search.run_task(task, &mut Batcher::new(record, send, problem)).is_break() {
                    break;
                }
            }
        }
    };
    // The workers block on the sink, which may use the caller's pool, so they get a separate one.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count)
        .build()
        .map_err(Error::invalid)?;
    pool.in_place_scope(|scope| {
        for run_worker in std::iter::repeat_n(Arc::new(run_worker), thread_count) {
            scope.spawn(move |_| run_worker());
        }
        let _ = channels.into_iter().flatten().try_for_each(&mut sink);
        shared.is_stopped.store(true, Relaxed);
    });
    finish_search(problem, shared)
}
