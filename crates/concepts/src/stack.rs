//! Stack growth for recursive searches, whose depth is the length of a chain of concepts.

/// Calls `search`, on a new 4 MiB stack segment if less than 256 KiB of stack is left. Without the
/// `growable-stack` feature, it always uses the current stack.
#[inline(always)]
pub fn ensure_sufficient_stack<T>(search: impl FnOnce() -> T) -> T {
    #[cfg(feature = "growable-stack")]
    return stacker::maybe_grow(256 << 10, 4 << 20, search);
    #[cfg(not(feature = "growable-stack"))]
    search()
}
