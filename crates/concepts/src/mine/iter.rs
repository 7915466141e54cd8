//! A lazy iterator over concepts.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, LazyLock};
use std::thread::{self, JoinHandle};

use polysem_io::{Error, Result};

use super::miner::Miner;
use crate::{Concept, ConceptRef, Concepts, Context};

/// The number of batches that may wait in the channel to the iterator.
const CHANNEL_CAPACITY: usize = 2;

/// The concepts of a [`Miner`], found as they are consumed. See [`Miner::iter`].
#[derive(Debug)]
pub struct ConceptIter {
    /// The numbers of objects and of attributes.
    shape: [usize; 2],
    batch: Concepts,
    /// The index in `batch` of the next concept.
    next_index: usize,
    /// `None` once the search has ended.
    receiver: Option<Receiver<Result<Concepts>>>,
    search_thread: Option<JoinHandle<()>>,
    stop_flag: Arc<AtomicBool>,
}

impl Miner<'_> {
    /// Returns an iterator over the concepts, in the order of [`for_each`](Self::for_each).
    ///
    /// The search runs in the background, on as many threads as the current rayon pool has. It
    /// blocks when a bounded buffer is full, and ends when the iterator is dropped. The iterator
    /// borrows nothing, and an error is its last item. On a target without threads, that error is
    /// the only item.
    ///
    /// ```
    /// use polysem_concepts::{Concepts, Context, Miner, Result};
    ///
    /// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("newt", "lays eggs")]);
    /// let first: Concepts = Miner::new(&pond).iter().take(1).collect::<Result<_>>()?;
    /// assert_eq!(first.get(0).unwrap().extent, [0, 1]);
    /// # Ok::<(), polysem_concepts::Error>(())
    /// ```
    pub fn iter(&self) -> ConceptIter {
        // The thread outlives the borrow of the context, so it owns a clone. The settings are
        // passed in a miner of a static empty context.
        static EMPTY_CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::from_crosses([]));
        let stop_flag = Arc::new(AtomicBool::new(false));
        let mut settings = self.clone_with_context(&EMPTY_CONTEXT);
        settings.stop_flag = Some(stop_flag.clone());
        let context = self.context.clone();
        let thread_count = rayon::current_num_threads();
        let (sender, receiver) = sync_channel(CHANNEL_CAPACITY);
        let thread_sender = sender.clone();
        let spawn_result = thread::Builder::new().spawn(move || {
            if let Err(error) =
                send_batches(&settings.clone_with_context(&context), thread_count, &thread_sender)
            {
                // This fails only if the iterator has been dropped.
                let _ = thread_sender.send(Err(error));
            }
        });
        let search_thread =
            spawn_result.map_err(|error| sender.send(Err(Error::invalid(error)))).ok();
        ConceptIter {
            shape: self.context.crosses().shape(),
            batch: Concepts::default(),
            next_index: 0,
            receiver: Some(receiver),
            search_thread,
            stop_flag,
        }
    }
}

/// Runs the search in a pool of `thread_count` threads, until it ends or the receiver is dropped.
/// It blocks on the channel, so it must not occupy the pool of the consumer.
fn send_batches(
    miner: &Miner,
    thread_count: usize,
    sender: &SyncSender<Result<Concepts>>,
) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count)
        .build()
        .map_err(Error::invalid)?;
    pool.install(|| {
        miner.for_each_batch(|batch| match sender.send(Ok(batch)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        })
    })
}

impl ConceptIter {
    /// Like [`next`](Iterator::next), but borrows the concept. This avoids allocating a bit for
    /// every object and attribute of the context.
    pub fn next_ref(&mut self) -> Option<Result<ConceptRef<'_>>> {
        if let Err(error) = self.fill_batch() {
            return Some(Err(error));
        }
        let concept = self.batch.get(self.next_index)?;
        self.next_index += 1;
        Some(Ok(concept))
    }

    /// Receives batches until there is an unread concept or the search has ended.
    fn fill_batch(&mut self) -> Result<()> {
        while self.next_index == self.batch.len()
            && let Some(receiver) = &self.receiver
        {
            let Ok(batch) = receiver.recv() else {
                self.receiver = None;
                // A panic of the search must not look like the end of the concepts.
                if let Some(Err(payload)) = self.search_thread.take().map(JoinHandle::join) {
                    std::panic::resume_unwind(payload);
                }
                break;
            };
            self.batch = batch?;
            self.next_index = 0;
        }
        Ok(())
    }
}

impl Iterator for ConceptIter {
    type Item = Result<Concept>;

    fn next(&mut self) -> Option<Self::Item> {
        let shape = self.shape;
        Some(self.next_ref()?.map(|concept| concept.to_bit_vectors(shape)))
    }
}

impl std::iter::FusedIterator for ConceptIter {}

impl Drop for ConceptIter {
    fn drop(&mut self) {
        // `stop_flag` ends a search that is not producing concepts. Dropping `receiver` unblocks a
        // search that is waiting to send a batch.
        self.stop_flag.store(true, Relaxed);
        self.receiver = None;
        if let Some(search_thread) = self.search_thread.take() {
            let _ = search_thread.join();
        }
    }
}
