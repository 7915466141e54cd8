//! Immutable arrays, backed by the heap or by a memory-mapped file.

use std::convert::Infallible;
use std::fmt;
use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::Pod;
use bytes::Bytes;
use memmap2::Mmap;

/// The maximum size of an aligned group of file pages that the kernel maps together.
const PAGE_GROUP_BYTES: usize = 2 << 20;

/// A reference-counted slice of numbers. Cloning it takes O(1) time.
#[derive(Clone, Default)]
pub struct Array<T> {
    bytes: Bytes,
    /// The memory map that contains `bytes`, if its pages may be evicted.
    file: Option<Arc<Mmap>>,
    element: PhantomData<T>,
}

impl<T: Pod + Send> Array<T> {
    /// Reinterprets `bytes`, a whole number of elements. Copies them only if they are misaligned.
    pub(crate) fn from_bytes(Array { bytes, file, .. }: Array<u8>) -> Self {
        match bytemuck::try_cast_slice::<u8, T>(&bytes) {
            Ok(_) => Self { bytes, file, element: PhantomData },
            Err(_) => bytemuck::pod_collect_to_vec(&bytes).into(),
        }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let bytes = self.bytes.slice(range.start * size_of::<T>()..range.end * size_of::<T>());
        Self { bytes, file: self.file.clone(), element: PhantomData }
    }

    /// Returns this array with eviction disabled.
    pub(crate) fn into_pinned(self) -> Self {
        Self { file: None, ..self }
    }

    pub(crate) fn from_owner(owner: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self { bytes: Bytes::from_owner(owner), file: None, element: PhantomData }
    }

    /// Memory-maps `file`, whose size must be a multiple of the element size.
    pub(crate) fn from_mapped_file(file: &File) -> io::Result<Self> {
        struct Owner(Arc<Mmap>);
        impl AsRef<[u8]> for Owner {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        // SAFETY: a temporary file is unnamed, so no other process can open it. polysem replaces
        // stored files by renaming, and the format's documentation requires the same of other
        // programs.
        #[allow(unsafe_code)]
        let map = Arc::new(unsafe { Mmap::map(file) }?);
        Ok(Self { file: Some(map.clone()), ..Self::from_owner(Owner(map)) })
    }

    pub(crate) fn to_bytes(&self) -> Array<u8> {
        Array { bytes: self.bytes.clone(), file: self.file.clone(), element: PhantomData }
    }

    pub(crate) fn into_bytes(self) -> Bytes {
        self.bytes
    }

    /// Releases the resident pages of `range`, if the array is memory-mapped and not pinned. The
    /// contents do not change.
    pub fn evict(&self, range: Range<usize>) {
        #[cfg(unix)]
        if let Some(file) = self.file.as_ref().filter(|_| !range.is_empty()) {
            let to_file_offset = |index: usize| {
                self.bytes.as_ptr().addr() - file.as_ptr().addr() + index * size_of::<T>()
            };
            let start = to_file_offset(range.start) / PAGE_GROUP_BYTES * PAGE_GROUP_BYTES;
            let end = to_file_offset(range.end).next_multiple_of(PAGE_GROUP_BYTES).min(file.len());
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the mapping is shared and read-only, so a later read reloads the same bytes.
            #[allow(unsafe_code)]
            let _ = unsafe {
                file.unchecked_advise_range(advice, start.min(end), end.saturating_sub(start))
            };
        }
    }

    /// Folds the elements into `state` in chunks, and evicts each chunk after `step`.
    #[doc(hidden)]
    pub fn fold_chunks<B>(&self, mut state: B, mut step: impl FnMut(&mut B, &[T])) -> B {
        let Ok(()) = self.try_for_each_chunk(|chunk| {
            step(&mut state, chunk);
            Ok::<_, Infallible>(())
        });
        state
    }

    /// Calls `visit` with consecutive chunks of the elements, and evicts each chunk afterwards.
    ///
    /// # Errors
    ///
    /// Returns the first error of `visit`.
    #[doc(hidden)]
    pub fn try_for_each_chunk<E>(
        &self,
        mut visit: impl FnMut(&[T]) -> Result<(), E>,
    ) -> Result<(), E> {
        let chunk_length = PAGE_GROUP_BYTES / size_of::<T>();
        for (start, chunk) in (0..).step_by(chunk_length).zip(self.chunks(chunk_length)) {
            visit(chunk)?;
            self.evict(start..start + chunk.len());
        }
        Ok(())
    }
}

impl<T: Pod + Send> From<Vec<T>> for Array<T> {
    fn from(elements: Vec<T>) -> Self {
        struct Owner<T>(Vec<T>);
        impl<T: Pod> AsRef<[u8]> for Owner<T> {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        Self::from_owner(Owner(elements))
    }
}

impl<T: Pod + Send> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // Empty bytes need not be aligned.
        if self.bytes.is_empty() { &[] } else { bytemuck::cast_slice(&self.bytes) }
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}]", std::any::type_name::<T>(), self.bytes.len() / size_of::<T>())
    }
}
