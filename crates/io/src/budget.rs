//! A memory limit, and buffers that spill to disk to stay within it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::Pod;

use crate::{Array, Error, Result};

/// The memory limit of a job, and the directory of its temporary files. Clones share the limit.
///
/// After the program's fixed overhead, a quarter is for [`SpillBuffer`]s and a quarter for the
/// current step. The rest is for I/O buffers, and for memory that the allocator retains from
/// earlier steps.
#[derive(Clone, Debug)]
pub struct MemoryBudget {
    total_bytes: usize,
    spill_directory: Option<Arc<Path>>,
    /// The bytes that all spill buffers currently hold in memory.
    reserved_bytes: Arc<AtomicUsize>,
}

/// No limit.
impl Default for MemoryBudget {
    fn default() -> Self {
        usize::MAX.into()
    }
}

impl From<usize> for MemoryBudget {
    fn from(bytes: usize) -> Self {
        Self { total_bytes: bytes, spill_directory: None, reserved_bytes: Arc::default() }
    }
}

impl MemoryBudget {
    /// The smallest limit that can be met. A smaller budget gives the same results, but still uses
    /// about `MIN_BYTES`.
    pub const MIN_BYTES: usize = 64_000_000;
    const PROGRAM_BYTES: usize = Self::MIN_BYTES / 2;
    const BYTES_PER_THREAD: usize = 32 << 20;

    /// Returns this budget with temporary files in `spill_directory` instead of the system default.
    pub fn with_spill_directory(self, spill_directory: impl Into<PathBuf>) -> Self {
        Self { spill_directory: Some(spill_directory.into().into()), ..self }
    }

    /// Returns the limit in bytes.
    pub fn total_bytes(&self) -> usize {
        self.total_bytes
    }

    /// Returns the bytes that one step may allocate in addition to its spill buffers.
    #[doc(hidden)]
    pub fn working_bytes(&self) -> usize {
        (self.total_bytes - Self::PROGRAM_BYTES.min(self.total_bytes / 2)) / 4
    }

    /// Returns the smallest limit that provides these [`working_bytes`](Self::working_bytes).
    #[doc(hidden)]
    pub fn compute_required_bytes(working_bytes: usize) -> usize {
        working_bytes.saturating_mul(4).saturating_add(Self::PROGRAM_BYTES)
    }

    /// Returns the number of threads whose buffers fit in the budget.
    #[doc(hidden)]
    pub fn max_thread_count(&self) -> usize {
        rayon::current_num_threads().min((self.total_bytes / Self::BYTES_PER_THREAD).max(2))
    }

    /// Returns an empty buffer that counts against this budget.
    #[doc(hidden)]
    pub fn create_spill_buffer<T: Pod + Send>(&self) -> SpillBuffer<T> {
        let reservation = Reservation { budget: self.clone(), bytes: 0 };
        SpillBuffer {
            memory: ReservedVec { elements: Vec::new(), reservation },
            file: None,
            len: 0,
        }
    }

    fn spill_directory(&self) -> PathBuf {
        self.spill_directory.as_deref().map_or_else(std::env::temp_dir, Path::to_owned)
    }

    fn spill_error(&self, error: io::Error) -> Error {
        Error::io(format!("a temporary file in {}", self.spill_directory().display()), error)
    }
}

/// Bytes that are charged to a budget, and released on drop.
struct Reservation {
    budget: MemoryBudget,
    bytes: usize,
}

impl Reservation {
    /// Reserves `bytes` more, and returns whether all reservations still fit in the budget.
    fn grow(&mut self, bytes: usize) -> bool {
        self.bytes += bytes;
        self.budget.reserved_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes
            <= self.budget.working_bytes()
    }

    fn release(&mut self) {
        self.budget.reserved_bytes.fetch_sub(std::mem::take(&mut self.bytes), Ordering::Relaxed);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.release();
    }
}

struct ReservedVec<T> {
    elements: Vec<T>,
    reservation: Reservation,
}

impl<T: Pod> AsRef<[u8]> for ReservedVec<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.elements)
    }
}

/// An append-only array that is in memory while its [`MemoryBudget`] allows, and then in a
/// temporary file. The file is unnamed, so it is removed however the process exits.
///
/// ```
/// let mut buffer = polysem_io::MemoryBudget::from(100).create_spill_buffer::<u32>();
/// for number in 0..1000 {
///     buffer.extend(&[number])?;
/// }
/// assert_eq!(buffer.finish()?[999], 999);
/// # Ok::<(), polysem_io::Error>(())
/// ```
pub struct SpillBuffer<T> {
    memory: ReservedVec<T>,
    file: Option<BufWriter<File>>,
    len: usize,
}

impl<T> std::fmt::Debug for SpillBuffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SpillBuffer").field("len", &self.len).finish_non_exhaustive()
    }
}

impl<T: Pod + Send> SpillBuffer<T> {
    /// Returns the number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Appends `elements`.
    ///
    /// # Errors
    ///
    /// Fails if the temporary file cannot be created or written.
    pub fn extend(&mut self, elements: &[T]) -> Result<()> {
        self.len += elements.len();
        if elements.is_empty()
            || self.file.is_none() && self.memory.reservation.grow(size_of_val(elements))
        {
            self.memory.elements.extend_from_slice(elements);
            return Ok(());
        }
        self.write_to_file(elements)
            .map_err(|error| self.memory.reservation.budget.spill_error(error))
    }

    fn write_to_file(&mut self, elements: &[T]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                // The first spill moves the elements in memory to the file.
                let mut file = BufWriter::new(tempfile::tempfile_in(
                    self.memory.reservation.budget.spill_directory(),
                )?);
                file.write_all(self.memory.as_ref())?;
                self.memory.elements = Vec::new();
                self.memory.reservation.release();
                self.file.insert(file)
            }
        };
        file.write_all(bytemuck::cast_slice(elements))
    }

    /// Returns the elements as an array. If they were spilled, it is memory-mapped, and its pages
    /// stay resident until they are [evicted](Array::evict).
    ///
    /// # Errors
    ///
    /// Fails if a temporary file cannot be written.
    pub fn finish(self) -> Result<Array<T>> {
        let Some(file) = self.file else { return Ok(Array::from_owner(self.memory)) };
        let file = file.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| Array::from_mapped_file(&file))
            .map_err(|error| self.memory.reservation.budget.spill_error(error))
    }
}
